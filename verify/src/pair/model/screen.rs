//! Finds the samples of a trial that must not count, and the instructions that it runs.
//!
//! A sample does not count if Direct3D leaves it undefined, or if it needs an input that the
//! generator did not mean: an integer read as a NaN or a denormal, or an index outside an array
//! whose bounds a port's language keeps in its own way.

use super::{Definedness, Extent, Model, Screened};
use crate::{
    pair::{inputs::Inputs, plan::Plan, scene::bindings},
    scene::Bindings,
};
use d3d11::{Register, RegisterClass, Stage};
use interpreter::{Branch, HazardKind, Observer, Reason, Step, Undefined};
use rustc_hash::{FxHashMap, FxHashSet};
use std::{collections::BTreeSet, ops::Range};
use translator::{Dxbc, Family, Opcode, OperandKind, ValueType};

/// An invocation, a temporary register, and a lane of that.
type Temp = (u32, u32, usize);

/// Screens trials for one side.
pub struct Screen<'a> {
    pub model: Model<'a>,
    dxbc: &'a Dxbc,
    /// The vectors of each array of constants; `None` if both sides are bytecode, and so agree on
    /// what lies outside one.
    arrays: Option<Vec<(Register, Range<u32>)>>,
    /// The buffers whose elements a port finds by their bytes, though the original counts them.
    strided: Vec<Register>,
    pub reached: Reached,
}

/// What has run of a side.
pub struct Reached {
    /// Whether each instruction has run.
    pub ran: Vec<bool>,
    /// The ways that each conditional instruction has gone.
    pub branches: BTreeSet<(u32, Branch)>,
    pub results: Definedness,
}

impl<'a> Screen<'a> {
    pub fn new(plan: &'a Plan, dxbc: &'a Dxbc) -> Result<Self, interpreter::Error> {
        let ported = plan.sides.iter().find(|side| side.dxbc().is_none());
        Ok(Self {
            model: Model::new(plan, dxbc)?,
            dxbc,
            // A port's array may be too short, so the original's count wherever it declares any.
            arrays: ported.map(|side| {
                let [mut own, theirs] = [side, &plan.sides[0]].map(|it| arrays(it.interface()));
                own.retain(|(register, _)| theirs.iter().all(|it| it.0 != *register));
                [theirs, own].concat()
            }),
            strided: plan.strided(),
            reached: Reached {
                ran: vec![false; dxbc.program.instructions.len()],
                branches: BTreeSet::new(),
                results: Definedness::default(),
            },
        })
    }

    /// `None` if the trial does not end. With `is_special`, NaN and denormal inputs are meant.
    pub fn screen(&mut self, inputs: &Inputs, is_special: bool) -> Option<Screened> {
        let bindings = bindings(self.model.plan, inputs);
        let mut screened = self.pass(inputs, &bindings, Extent::Whole, is_special, &mut ())?;
        let hazards = self.model.interpreter.hazards();
        let of_kind =
            |kind| hazards.iter().filter(move |it| it.kind == kind).flat_map(|it| it.instructions);

        // An invocation that came first here could have seen what a later one wrote.
        let mut unordered: BTreeSet<_> = of_kind(HazardKind::AtomicResult).collect();
        // A dispatch can show in another order how much of it really depends on that.
        let is_reordered = !unordered.is_empty() && self.model.plan.stage == Stage::Compute;
        unordered.retain(|_| !is_reordered);
        if !unordered.is_empty() || of_kind(HazardKind::ReadWrite).next().is_some() {
            let distrust = &mut |step: &mut Step| {
                if unordered.contains(&step.instruction) {
                    poison(step, Reason::AtomicOrder);
                }
            };
            screened = self.pass(inputs, &bindings, Extent::Replay, is_special, distrust)?;
        }
        if is_reordered {
            let bound = self.model.order_bound(inputs, &bindings)?;
            screened.reasons.extend(bound.first().map(|_| Reason::AtomicOrder));
            screened.memory.extend(bound);
        }
        if of_kind(HazardKind::Counter).next().is_some()
            && self.model.depends_on_tickets(self.dxbc, inputs, &bindings)?
        {
            screened.is_ruined = true;
            screened.reasons.insert(Reason::AtomicOrder);
        }
        if !is_special {
            self.reached.results.merge(&screened.results);
        }
        Some(screened)
    }

    fn pass(
        &mut self,
        inputs: &Inputs,
        bindings: &Bindings,
        extent: Extent,
        is_special: bool,
        more: &mut dyn Observer,
    ) -> Option<Screened> {
        let Self { model, dxbc, arrays, strided, reached: Reached { ran, branches, .. } } = self;
        let (mut screened, before) = (Screened::default(), model.steps);
        let mut results = Definedness::default();
        let (mut has_overflowed, mut wraps) = (is_special, false);
        let mut wrapped = FxHashSet::default();
        // Only an index into the immediate constant buffer has to be looked up afterwards.
        let (mut temps, needs_temps) =
            (FxHashMap::default(), !dxbc.program.immediate_buffer().is_empty());
        let observer = &mut |step: &mut Step| {
            let instruction = &dxbc.program.instructions[step.instruction as usize];
            if !step.helper {
                ran[step.instruction as usize] = true;
                branches.extend(step.branch.map(|branch| (step.instruction, branch)));
            }
            let floats = instruction
                .sources()
                .zip(step.sources())
                .filter(|((read, _), _)| *read == ValueType::Float);
            let mut floats =
                floats.flat_map(|(_, it)| it.mask.lanes().map(|lane| it.vector.floats()[lane]));
            if !is_special
                && floats.any(|it| it.is_subnormal() || !(it.is_finite() || has_overflowed))
            {
                poison(step, Reason::UnmeantFloat);
            }
            has_overflowed = has_overflowed
                || step.made_non_finite()
                || matches!(step.opcode.family(), Family::Double | Family::Query)
                || step.opcode == Opcode::Lod;
            if let Some(arrays) = arrays {
                wraps |= is_vast(dxbc, strided, step);
                if strays(dxbc, arrays, step, &temps, &wrapped) {
                    poison(step, Reason::ConstantIndex);
                }
                let written = instruction.destinations().zip(step.results());
                for ((_, to), result) in written.filter(|it| it.0.1.kind == OperandKind::Temp) {
                    for lane in result.mask.lanes() {
                        let place = (step.lane, to.index(0), lane);
                        temps.extend(needs_temps.then_some((place, result.vector.bits[lane])));
                        if has_wrapped(step, lane) {
                            wrapped.insert(place);
                        } else if !wrapped.is_empty() {
                            wrapped.remove(&place);
                        }
                    }
                }
            }
            more.observe(step);
            results.observe(instruction, step);
        };
        model
            .run(inputs, bindings, extent, observer, &mut |at, outputs| {
                screened.invocations.push((at, *outputs))
            })
            .ok()?;
        (screened.steps, screened.results) = (model.steps - before, results);

        screened.is_ruined = wraps;
        screened.reasons.extend(wraps.then_some(Reason::VastIndex));
        for (_, outputs) in
            screened.invocations.iter().filter(|(_, it)| !it.discarded || it.derailed.is_some())
        {
            let vectors = outputs.registers.iter().chain([
                &outputs.depth,
                &outputs.coverage,
                &outputs.stencil_ref,
            ]);
            let causes = vectors.flat_map(|it| it.undefined).chain([outputs.derailed]).flatten();
            screened
                .reasons
                .extend(causes.filter(|it| it.instruction().is_some()).map(Undefined::reason));
        }
        for written in model.interpreter.written() {
            for (bytes, why) in written.undefined() {
                screened.reasons.insert(why.reason());
                screened.memory.push((written.resource, bytes));
            }
        }
        Some(screened)
    }
}

/// Whether an index times a stride, which is at most 2,048, could come back into a buffer.
fn is_vast(dxbc: &Dxbc, strided: &[Register], step: &Step) -> bool {
    let is_strided = |it: &translator::Operand| {
        let kind = |own: &Register| match own.class {
            RegisterClass::Unordered => OperandKind::Uav,
            _ => OperandKind::Resource,
        };
        strided.iter().any(|own| it.kind == kind(own) && dxbc.program.slot_of(it) == own.index)
    };
    let operands = &dxbc.program.instructions[step.instruction as usize].operands;
    let index = step.sources().first().map_or(0, |it| it.vector.bits[0].cast_signed());
    matches!(step.opcode.family(), Family::Load | Family::Store | Family::Atomic)
        && index.unsigned_abs() >= 1 << 21
        && (matches!(step.opcode, Opcode::LdStructured | Opcode::StoreStructured)
            || operands.iter().any(is_strided))
}

/// Makes the results of a step undefined.
pub fn poison(step: &mut Step, reason: Reason) {
    let why = Undefined::new(reason, step.instruction);
    step.results_mut()
        .iter_mut()
        .for_each(|it| it.vector.undefined = it.vector.undefined.map(|own| own.or(Some(why))));
}

/// Whether a lane of a step is a product that has wrapped around. FXC scales the index of an element
/// so, and a port has that index whole.
fn has_wrapped(step: &Step, lane: usize) -> bool {
    let operand = |at: usize| step.sources()[at].vector.bits[lane].cast_signed();
    match step.opcode {
        Opcode::Ishl => operand(0).checked_mul(1 << (operand(1) & 31).min(30)).is_none(),
        Opcode::Imul => operand(0).checked_mul(operand(1)).is_none(),
        _ => false,
    }
}

/// The vectors of each member of a constant buffer that has several, with arrays of structures whole.
fn arrays(interface: &shaders::Interface) -> Vec<(Register, Range<u32>)> {
    let buffers =
        interface.resources.iter().filter(|it| it.register.class == RegisterClass::Constants);
    let stem = |member: &shaders::Member| member.name.split('[').next().map(String::from);
    let extents = buffers.flat_map(|buffer| {
        buffer.members.chunk_by(move |a, b| stem(a) == stem(b)).filter_map(|parts| {
            Some((buffer.register, parts[0].offset / 16..parts.last()?.end()?.div_ceil(16)))
        })
    });
    extents.filter(|(_, vectors)| vectors.len() > 1).collect()
}

/// Whether a run-time index leaves the array of constants that it starts in.
fn strays(
    dxbc: &Dxbc,
    arrays: &[(Register, Range<u32>)],
    step: &Step,
    temps: &FxHashMap<Temp, u32>,
    wrapped: &FxHashSet<Temp>,
) -> bool {
    let program = &dxbc.program;
    let mut sources = program.instructions[step.instruction as usize].sources().enumerate();
    sources.any(|(nth, (_, operand))| {
        let at = usize::from(operand.index_count).saturating_sub(1);
        let Some(index) = operand.relative(at) else { return false };
        let place = (step.lane, index.index(0), index.swizzle().get(0));
        match step.reads.iter().find(|read| read.source == Some(nth)) {
            Some(read) => {
                let array = arrays.iter().find(|(register, vectors)| {
                    *register == read.register && vectors.end > operand.index(at)
                });
                array.is_some_and(|(_, vectors)| {
                    !u32::try_from(read.offset / 16).is_ok_and(|it| vectors.contains(&it))
                        || (index.kind == OperandKind::Temp && wrapped.contains(&place))
                })
            }
            None if operand.kind == OperandKind::ImmediateConstantBuffer => {
                let value = temps.get(&place);
                value.is_some_and(|it| {
                    it.wrapping_add(operand.index(at)) as usize >= program.immediate_buffer().len()
                })
            }
            None => false,
        }
    })
}
