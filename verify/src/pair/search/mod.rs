//! Chooses the inputs that are worth running on the device.
//!
//! Random inputs come first. `steer` then solves for each comparison of either side, and `rivals`
//! looks for inputs that tell the original from the port, and from every small fault of its own.

mod arena;
mod bytecode;
mod device;
mod rivals;
mod sites;
mod steer;
mod substitutes;
mod watcher;

pub use watcher::Whereabouts;

use super::{
    Error,
    inputs::{Generator, Inputs, Knob, Mood},
    model::{Model, Results},
    plan::Plan,
    scene::Stager,
};
use crate::engine::Engine;
use bytecode::BytecodeWatcher;
use device::DeviceWatcher;
use std::collections::BTreeSet;

/// The steps that the interpreter may spend on one side's comparisons, and then on rivals: so many
/// in any case, and so many for each instruction.
const STEERING_STEPS: (u64, u64) = (600_000, 8_000);
const RIVAL_STEPS: (u64, u64) = (2_000_000, 40_000);
/// The most instructions that earn steps.
const COUNTED_INSTRUCTIONS: usize = 2_000;
/// The random inputs that the search starts from, besides those that were run.
const SPARE_INPUTS: usize = 48;

/// Inputs that a search has come across.
#[derive(Default)]
pub struct Pool {
    pub entries: Vec<Entry>,
}

pub struct Entry {
    pub inputs: Inputs,
    /// Whether it is to run on the device.
    pub is_kept: bool,
    /// Whether the port is likely to differ on it, so that it runs however few others can.
    pub is_urgent: bool,
}

impl Pool {
    fn add(&mut self, inputs: Inputs, is_kept: bool) {
        self.entries.push(Entry { inputs, is_kept, is_urgent: false });
    }
}

/// What a search found.
#[derive(Default)]
pub struct Found {
    /// The most promising come first.
    pub inputs: Vec<Inputs>,
    /// For each side, the comparisons that never went one of their ways.
    pub one_sided: [Vec<Whereabouts>; 2],
}

/// Finds inputs that add to `tried`.
pub fn search(
    engine: &Engine,
    plan: &Plan,
    stager: &Stager,
    generator: &mut Generator,
    tried: &[Inputs],
) -> Result<Found, Error> {
    let mut pool = Pool::default();
    tried.iter().for_each(|inputs| pool.add(inputs.clone(), true));
    (0..SPARE_INPUTS.min(tried.len())).for_each(|_| pool.add(generator.next(), false));
    for halvings in [6, 8, 8, 10, 14, 18, 22] {
        pool.add(generator.in_mood(Mood::Minute(halvings)), false);
    }

    let mut found = Found::default();
    let is_same = matches!(plan.sides.each_ref().map(|it| it.dxbc()), [Some(a), Some(b)] if a.program == b.program);
    for (side, shader) in plan.sides.iter().enumerate().take(if is_same { 1 } else { 2 }) {
        found.one_sided[side] = match shader.dxbc() {
            Some(dxbc) => {
                let mut watcher = BytecodeWatcher::new(plan, dxbc, budget(dxbc, STEERING_STEPS))?;
                steer::steer(&mut watcher, plan, generator, &mut pool)?
            }
            None => match DeviceWatcher::new(engine, plan, stager, shader, &tried[0])? {
                Some(mut watcher) => steer::steer(&mut watcher, plan, generator, &mut pool)?,
                None => Vec::new(),
            },
        };
    }
    if let Some(dxbc) = plan.guide().dxbc() {
        let port = plan.sides[0].dxbc().and(plan.sides[1].dxbc()).filter(|_| !is_same);
        rivals::distinguish(plan, dxbc, port, generator, &mut pool, budget(dxbc, RIVAL_STEPS))?;
    }
    let mut added = pool.entries.split_off(tried.len());
    added.sort_by_key(|it| !it.is_urgent);
    found.inputs = added.into_iter().filter(|it| it.is_kept).map(|it| it.inputs).collect();
    Ok(found)
}

fn budget(dxbc: &translator::Dxbc, (fixed, each): (u64, u64)) -> u64 {
    fixed + each * dxbc.program.instructions.len().min(COUNTED_INSTRUCTIONS) as u64
}

/// The inputs that the bytecode names, but that changed no result in any of `trials`.
pub fn idle_knobs(
    plan: &Plan,
    generator: &mut Generator,
    trials: &[Inputs],
) -> Result<Vec<Knob>, Error> {
    let Some(dxbc) = plan.guide().dxbc() else { return Ok(Vec::new()) };
    let mut model = Model::new(plan, dxbc)?;
    let is_input = |knob: &Knob| {
        let source = &plan.sources[knob.source];
        let is_system = knob.source == super::plan::PLACEMENT
            || (knob.source == super::plan::ATTRIBUTES
                && plan.attributes.first().is_none_or(|it| knob.column < it.column));
        plan.is_free(*knob)
            && !is_system
            && source.role.register().is_none_or(|it| it.class != d3d11::RegisterClass::Unordered)
    };
    let mut idle: BTreeSet<_> = plan.named.iter().copied().filter(is_input).collect();
    // The search's finds come last, and reach furthest.
    for inputs in trials.iter().zip(trials.iter().rev()).flat_map(<[_; 2]>::from) {
        if idle.is_empty() {
            break;
        } else if model.steps > budget(dxbc, STEERING_STEPS) {
            // Too few trials were tried to call anything idle.
            return Ok(Vec::new());
        }
        let Some(before) = model.probe(inputs, &mut ()) else { continue };
        let changes = |results: Option<Results>| results.is_some_and(|it| it.differ(&before));
        idle.retain(|&knob| !changes(model.probe(&generator.varied(inputs, knob), &mut ())));
    }
    Ok(idle.into_iter().collect())
}
