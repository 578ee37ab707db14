//! Which thread of a dispatch is behind a sample.

use super::{Error, edits::shader_edits, passes::Difference, shading::Shading};
use crate::judge::PlaneKind;
use d3d11::{Binding, Pass, Register, RegisterClass, ResourceId};
use interpreter::Step;
use rustc_hash::FxBuildHasher;
use shaders::dataflow::gap;
use std::{cmp::Reverse, hash::BuildHasher};
use translator::{Declaration, Dxbc, Family, Layout, OperandKind};

/// The steps after which no further group is watched: about a quarter of a second.
const STEP_BUDGET: u64 = 1 << 22;

/// One store or atomic.
struct Write {
    thread: [u32; 3],
    /// A hash of its address and data.
    what: u64,
    /// 2 if it is at the sample's place, and 1 more if it has the sample's value.
    evidence: u32,
}

/// The dispatch ID of the thread to trace. Only bytecode can be watched across a whole dispatch;
/// without any, a thread is taken to write the element of its own number.
pub fn culprit(sides: [&Shading; 2], difference: &Difference) -> Result<[u32; 3], Error> {
    let [original, port] = [0, 1].map(|side| match sides[side].shader().dxbc() {
        Some(dxbc) => writes(sides[side], dxbc, difference, side),
        None => Ok(Vec::new()),
    });
    let (original, port) = (original?, port?);
    // Two versions of one program write in the same order, so the first write that differs is
    // nearer to the fault than the sample's, which may only sum up those of other threads.
    let mut pairs = original.iter().zip(&port);
    let first_differing = shader_edits(sides.map(Shading::shader))
        .and_then(|_| pairs.find(|(a, b)| a.thread == b.thread && a.what != b.what));
    let likeliest = original.iter().chain(&port).min_by_key(|write| Reverse(write.evidence));
    let own_number = match difference.compared.original.origin {
        PlaneKind::Field { .. } => [difference.sample.y, 0, 0],
        _ => [difference.sample.x, difference.sample.y, 0],
    };
    Ok(first_differing.map(|it| it.0).or(likeliest).map_or(own_number, |write| write.thread))
}

fn writes(
    shading: &Shading,
    dxbc: &Dxbc,
    difference: &Difference,
    side: usize,
) -> Result<Vec<Write>, Error> {
    let (&Pass::Dispatch { groups: [across, down, deep], .. }, Some(resources)) =
        (&shading.scene.passes[0], difference.resources)
    else {
        return Err(Error::NoWriter);
    };
    let sought = Sought { shading, dxbc, difference, side, resource: resources[side] };
    let size = shading.shader().interface().threads.unwrap_or([1; 3]);
    let groups =
        (0..deep).flat_map(|z| (0..down).flat_map(move |y| (0..across).map(move |x| [x, y, z])));
    let (mut writes, mut steps) = (Vec::new(), 0);
    let mut interpreter = shading.interpreter(dxbc)?;
    for group in groups {
        interpreter.group(group, &mut |step: &mut Step| {
            steps += 1;
            if matches!(step.opcode.family(), Family::Store | Family::Atomic) {
                let within = [step.lane, step.lane / size[0], step.lane / size[0] / size[1]];
                writes.push(Write {
                    thread: [0, 1, 2].map(|n| group[n] * size[n] + within[n] % size[n]),
                    what: FxBuildHasher
                        .hash_one(Vec::from_iter(step.sources().iter().flat_map(words))),
                    evidence: sought.evidence(step).unwrap_or(0),
                });
            }
        })?;
        if steps > STEP_BUDGET {
            break;
        }
    }
    Ok(writes)
}

fn words(value: &interpreter::Value) -> impl Iterator<Item = u32> {
    value.mask.lanes().map(|lane| value.vector.bits[lane])
}

/// The sample, as one side has it.
struct Sought<'a> {
    shading: &'a Shading<'a>,
    dxbc: &'a Dxbc,
    difference: &'a Difference,
    side: usize,
    resource: ResourceId,
}

impl Sought<'_> {
    /// [`Write::evidence`], if the step writes to the sample's resource.
    fn evidence(&self, step: &Step) -> Option<u32> {
        let (program, sample) = (&self.dxbc.program, self.difference.sample);
        let mut operands = program.instructions[step.instruction as usize].operands.iter();
        let memory = operands.find(|it| it.kind == OperandKind::Uav)?;
        let slot = program.slot_of(memory);
        match self.shading.bound().bindings.get(&Register::new(RegisterClass::Unordered, slot))? {
            Binding::Buffer(view) if view.resource == self.resource => {}
            Binding::Texture(view) if view.resource == self.resource => {}
            _ => return None,
        }
        let is_raw = |it: &Declaration| matches!(it, Declaration::Uav { slots, layout: Layout::Raw, .. } if slots.id == memory.index(0));
        let [address, .., data] = step.sources() else { return None };
        let [x, y, ..] = address.vector.bits;
        let is_there = match self.difference.compared.original.origin {
            PlaneKind::Field { .. } if program.declarations().any(is_raw) => {
                let records = self.shading.observed.setup.records.get(&self.resource)?;
                (x as usize).checked_div(records.layout.stride) == Some(sample.y as usize)
            }
            PlaneKind::Field { .. } => x == sample.y,
            _ => x == sample.x && (y == sample.y || !address.mask.has(1)),
        };
        let value = [sample.original, sample.port][self.side];
        let is_that = words(data).any(|bits| gap(value, diff::Value { bits, ..value }) < 1e-5);
        Some(2 * u32::from(is_there) + u32::from(is_that))
    }
}
