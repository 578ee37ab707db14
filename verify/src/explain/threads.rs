//! Which thread of a dispatch wrote a sample.

use super::{Error, passes::Difference, shading::Shading, trace::gap};
use crate::judge::Origin;
use d3d11::{Binding, Pass, RegisterClass};
use interpreter::Step;
use rustc_hash::{FxHashMap, FxHasher};
use std::hash::{Hash, Hasher};
use translator::{Dxbc, Family, OperandKind};

/// The steps after which the search gives up on further groups: about a quarter of a second.
const STEP_BUDGET: u64 = 1 << 22;

/// What one thread wrote.
#[derive(Default)]
struct Writes {
    /// 2 if it wrote at the sample's place, and 1 more if it wrote the sample's value.
    evidence: u32,
    all: FxHasher,
}

/// The dispatch ID of the thread that most likely wrote the sample. Only bytecode can be watched
/// across a whole dispatch; without any, a thread is taken to write the element of its own number.
pub fn writer(sides: [&Shading; 2], difference: &Difference) -> Result<[u32; 3], Error> {
    let [original, port] = [0, 1].map(|side| {
        let dxbc = sides[side].shader().dxbc();
        dxbc.map(|dxbc| watch(sides[side], dxbc, difference, side)).transpose()
    });
    let watched = [original?, port?];
    let rank = |thread: &[u32; 3]| {
        let [a, b] = watched.each_ref().map(|side| side.as_ref()?.get(thread));
        let differs = watched.iter().all(Option::is_some)
            && a.map(|it| it.all.finish()) != b.map(|it| it.all.finish());
        let evidence = a.into_iter().chain(b).map(|it| it.evidence).max();
        (differs, evidence, std::cmp::Reverse(*thread))
    };
    let threads = watched.iter().flatten().flat_map(|side| side.keys().copied());
    let own_number = match difference.compared.original.origin {
        Origin::Field { .. } => [difference.sample.y, 0, 0],
        _ => [difference.sample.x, difference.sample.y, 0],
    };
    Ok(threads.max_by_key(rank).unwrap_or(own_number))
}

fn watch(
    shading: &Shading,
    dxbc: &Dxbc,
    difference: &Difference,
    side: usize,
) -> Result<FxHashMap<[u32; 3], Writes>, Error> {
    let (Pass::Dispatch { groups: [across, down, deep], .. }, Some(resources)) =
        (&shading.scene.passes[0], difference.resources)
    else {
        return Err(Error::NoWriter);
    };
    let (resource, sample) = (resources[side], difference.sample);
    let value = [sample.original, sample.port][side];
    let records = shading.observed.setup.records.get(&resource);
    let stride = records.map_or(1, |it| it.layout.stride.max(1));
    let holds_sample = |slot: u32| {
        let register = d3d11::Register::new(RegisterClass::Unordered, slot);
        match shading.bound().bindings.get(&register) {
            Some(Binding::Buffer(view)) => view.resource == resource,
            Some(Binding::Texture(view)) => view.resource == resource,
            _ => false,
        }
    };
    let raw: Vec<_> = dxbc
        .program
        .declarations()
        .filter_map(|it| match it {
            translator::Declaration::Uav { slots, layout: translator::Layout::Raw, .. } => {
                Some(slots.id)
            }
            _ => None,
        })
        .collect();

    let size = shading.shader().interface().threads.unwrap_or([1; 3]);
    let mut threads: FxHashMap<_, Writes> = FxHashMap::default();
    let mut steps = 0;
    let mut observe = |group: [u32; 3], step: &Step| {
        let instruction = &dxbc.program.instructions[step.instruction as usize];
        let writes = matches!(step.opcode.family(), Family::Store | Family::Atomic);
        let memory = instruction.operands.iter().find(|it| it.kind == OperandKind::Uav);
        let (true, [address, .., data]) = (writes, step.sources()) else { return };
        let within =
            [step.lane % size[0], step.lane / size[0] % size[1], step.lane / size[0] / size[1]];
        let thread = threads.entry([0, 1, 2].map(|n| group[n] * size[n] + within[n])).or_default();
        let words = |value: &interpreter::Value| {
            value.mask.lanes().map(|lane| value.vector.bits[lane]).collect::<Vec<_>>()
        };
        step.sources().iter().for_each(|source| words(source).hash(&mut thread.all));
        let Some(memory) = memory else { return };
        let slot = memory.index(usize::from(dxbc.program.model.has_ranges()));
        let [x, y, ..] = address.vector.bits;
        let is_there = match difference.compared.original.origin {
            Origin::Field { .. } if raw.contains(&memory.index(0)) => {
                x as usize / stride == sample.y as usize
            }
            Origin::Field { .. } => x == sample.y,
            _ => x == sample.x && (y == sample.y || !address.mask.has(1)),
        };
        let is_that =
            words(data).into_iter().any(|bits| gap(value, diff::Value { bits, ..value }) < 1e-5);
        if holds_sample(slot) {
            thread.evidence = thread.evidence.max(2 * u32::from(is_there) + u32::from(is_that));
        }
    };
    shading.interpret(dxbc, |interpreter| {
        let groups = (0..*deep)
            .flat_map(|z| (0..*down).flat_map(move |y| (0..*across).map(move |x| [x, y, z])));
        for group in groups {
            if steps < STEP_BUDGET {
                interpreter.group(group, &mut |step: &mut Step| {
                    steps += 1;
                    observe(group, step);
                })?;
            }
        }
        Ok(())
    })?;
    Ok(threads)
}
