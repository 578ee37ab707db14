//! Runs trials on the CPU, in the interpreter, to find what Direct3D leaves undefined.
//!
//! No verdict rests on these results: they only leave samples out.

mod definedness;
mod feed;
mod holes;
mod nudge;
mod order;
mod screen;

pub use definedness::Definedness;
pub use holes::Screened;
pub use nudge::Nudger;
pub use screen::{Reached, Screen, poison};

use super::{
    inputs::Inputs,
    plan::{Plan, Role},
    scene::{self, SIDE},
};
use crate::scene::Bindings;
use d3d11::{Binding, Scalar, Stage};
use feed::Feed;
use interpreter::{Error, Interpreter, Observer, Outputs, Quad, Step, Vector};
use translator::{Dxbc, Mask};

/// The steps after which a vertex, quad or group is taken not to end; and those that each thread
/// of a large group may take.
const STEP_LIMIT: u64 = 1 << 20;
const THREAD_STEPS: u64 = 1 << 12;

/// One side's bytecode, ready to run on a plan's inputs.
pub struct Model<'a> {
    pub plan: &'a Plan,
    interpreter: Interpreter,
    feed: Feed,
    /// For each output that the plan's guide has, this side's register and its components.
    outputs: Vec<(Option<usize>, Mask, Scalar)>,
    /// The instructions run so far: the measure of a trial's cost.
    pub steps: u64,
}

/// What runs of a trial.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    /// One vertex or pixel, or a whole dispatch.
    Watched,
    Whole,
    /// The whole once more, knowing which reads race with later writes.
    Replay,
    /// A whole dispatch, with the last thread first.
    Backwards,
}

/// One vertex or pixel of a trial.
#[derive(Clone, Copy, Debug)]
pub struct Invocation {
    /// The pixel within the square, or the vertex and the instance.
    pub at: [u32; 2],
}

/// The results of a trial's first invocation, or of all threads of a dispatch, as words.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Results {
    /// `None` where undefined.
    pub words: Vec<Option<u32>>,
    pub is_float: Vec<bool>,
}

fn step_limit(plan: &Plan) -> u64 {
    STEP_LIMIT.max(plan.threads().into_iter().map(u64::from).product::<u64>() * THREAD_STEPS)
}

impl<'a> Model<'a> {
    pub fn new(plan: &'a Plan, dxbc: &Dxbc) -> Result<Self, Error> {
        let mut interpreter = Interpreter::new(dxbc)?;
        interpreter.step_limit = step_limit(plan);
        let own = |wanted: &shaders::Varying| {
            let own = dxbc.signatures.outputs.iter().find(|it| it.semantic() == wanted.semantic);
            (
                own.map(|it| it.register as usize),
                own.map_or(Mask(wanted.mask), |it| it.mask),
                wanted.scalar,
            )
        };
        let outputs = plan.guide().interface().outputs.iter().filter(|it| it.location.is_some());
        Ok(Self {
            plan,
            interpreter,
            feed: Feed::new(plan, dxbc),
            outputs: outputs.map(own).collect(),
            steps: 0,
        })
    }

    /// Has a vertex, quad or group given up after some steps, unless that is later than usual.
    pub fn limit_steps(&mut self, steps: u64) {
        self.interpreter.step_limit = step_limit(self.plan).min(steps);
    }

    /// Whether the last run stands for the device's: it met no race, and no pixel or vertex that it
    /// left out could have written memory.
    pub fn is_repeatable(&self) -> bool {
        let writes = self.interpreter.written().next().is_some();
        self.interpreter.hazards().is_empty() && (self.plan.stage == Stage::Compute || !writes)
    }

    /// Runs one vertex or pixel of a trial, or its whole dispatch; `None` if it does not end.
    pub fn probe(&mut self, inputs: &Inputs, observer: &mut dyn Observer) -> Option<Results> {
        let bindings = scene::bindings(self.plan, inputs);
        let mut results = Results::default();
        let mut first = None;
        self.run(inputs, &bindings, Extent::Watched, observer, &mut |_, outputs| {
            first = Some(*outputs)
        })
        .ok()?;
        if let Some(outputs) = first {
            self.push_outputs(&outputs, &mut results);
        }
        self.push_memory(&bindings, &mut results);
        Some(results)
    }

    fn run(
        &mut self,
        inputs: &Inputs,
        bindings: &Bindings,
        extent: Extent,
        observer: &mut dyn Observer,
        finished: &mut dyn FnMut(Invocation, &Outputs),
    ) -> Result<(), Error> {
        let Self { plan, interpreter, feed, steps, .. } = self;
        // Making the inputs costs about a step for every sixteen words.
        *steps += 16 + plan.words() as u64 / 16;
        let observer = &mut |step: &mut Step| {
            *steps += 1;
            observer.observe(step);
        };
        match extent {
            Extent::Replay => interpreter.rewind(&bindings.resources, &bindings.slots)?,
            _ => interpreter.bind(&bindings.resources, &bindings.slots)?,
        }
        let is_whole = extent != Extent::Watched;
        match plan.stage {
            Stage::Pixel => {
                let quads = if is_whole { SIDE / 2 } else { 1 };
                let samples = if is_whole && feed.has_sample_index() { plan.samples } else { 1 };
                for (quad, sample) in
                    (0..quads * quads * samples).map(|it| (it / samples, it % samples))
                {
                    let pixels = [0, 1, 2, 3]
                        .map(|at| [quad % quads * 2 + at % 2, quad / quads * 2 + at / 2]);
                    let covered = [0, 1, 2, 3].map(|at| is_whole || at == 0);
                    let quad = Quad {
                        pixels: pixels.map(|at| feed.pixel(plan, inputs, at, sample)),
                        covered,
                        samples: plan.samples,
                    };
                    for ((outputs, at), _) in interpreter
                        .quad(&quad, observer)?
                        .iter()
                        .zip(pixels)
                        .zip(covered)
                        .filter(|it| it.1)
                    {
                        finished(Invocation { at }, outputs);
                    }
                }
            }
            Stage::Vertex => {
                let instances = plan.instances(inputs);
                let (vertices, first) =
                    if is_whole { (plan.vertices(), 0) } else { (1, instances - 1) };
                for at in (first..instances)
                    .flat_map(|instance| (0..vertices).map(move |vertex| [vertex, instance]))
                {
                    finished(
                        Invocation { at },
                        &interpreter.vertex(&feed.vertex(plan, inputs, at), observer)?,
                    );
                }
            }
            _ if extent == Extent::Backwards => {
                interpreter.dispatch_backwards(scene::groups(inputs), observer)?
            }
            _ => interpreter.dispatch(scene::groups(inputs), observer)?,
        }
        Ok(())
    }

    fn push_outputs(&self, outputs: &Outputs, results: &mut Results) {
        let mut push = |vector: &Vector, lane: usize, is_float| {
            let is_defined = vector.undefined[lane].is_none();
            results
                .words
                .push(is_defined.then_some(vector.bits[lane]).filter(|_| !outputs.discarded));
            results.is_float.push(is_float);
        };
        for &(register, mask, scalar) in &self.outputs {
            let vector =
                register.and_then(|it| outputs.registers.get(it)).copied().unwrap_or_default();
            let first = mask.0.trailing_zeros() as usize;
            (first..first + 4).for_each(|lane| push(&vector, lane.min(3), scalar == Scalar::Float));
        }
        // Only what a target keeps can show.
        let depth = Vector {
            bits: outputs.depth.floats().map(|it| it.clamp(0.0, 1.0).to_bits()),
            ..outputs.depth
        };
        push(&depth, 0, true);
        for (vector, kept) in [(outputs.coverage, 0xF), (outputs.stencil_ref, 0xFF)] {
            push(&Vector { bits: vector.bits.map(|it| it & kept), ..vector }, 0, false);
        }
        results.words.push(outputs.derailed.is_none().then_some(outputs.discarded.into()));
        results.is_float.push(false);
    }

    fn push_memory(&self, bindings: &Bindings, results: &mut Results) {
        for source in &self.plan.sources {
            let Some(register) =
                source.role.register().filter(|it| it.class == d3d11::RegisterClass::Unordered)
            else {
                continue;
            };
            let resource = match &bindings.slots[&register] {
                Binding::Buffer(view) => view.resource,
                Binding::Texture(view) => view.resource,
                Binding::Sampler(_) => continue,
            };
            let Some(written) = self.interpreter.written().find(|it| it.resource == resource)
            else {
                continue;
            };
            let start = results.words.len();
            results.words.extend(
                written.bytes().as_chunks().0.iter().map(|&word| Some(u32::from_le_bytes(word))),
            );
            for (bytes, _) in written.undefined() {
                let end = (start + bytes.end.div_ceil(4)).min(results.words.len());
                results.words[start + bytes.start / 4..end].fill(None);
            }
            let is_packed = matches!(source.role, Role::Texture { desc, .. } if desc.format.block_bytes() != 4 * desc.format.channel_count());
            let floats =
                source.kinds.iter().map(|kind| kind.compared_as() == Scalar::Float && !is_packed);
            results.is_float.extend(floats.cycle().take(results.words.len() - start));
        }
    }
}

impl Results {
    /// How far each word is from the other's, in units in the last place; infinite between
    /// integers that differ, and 0 where either is undefined.
    pub fn gaps<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = f64> + 'a {
        self.words.iter().zip(&other.words).zip(&self.is_float).map(|((a, b), is_float)| {
            match (*a, *b) {
                (Some(a), Some(b)) if a != b => {
                    let [a, b] = [a, b].map(|bits| f64::from(f32::from_bits(bits)));
                    match (b - a) / a.abs().max(b.abs()) / f64::from(f32::EPSILON) {
                        _ if !is_float => f64::INFINITY,
                        _ if a == b || (a.is_nan() && b.is_nan()) => 0.0,
                        gap if gap.is_nan() => f64::INFINITY,
                        gap => gap,
                    }
                }
                _ => 0.0,
            }
        })
    }

    pub fn differ(&self, other: &Self) -> bool {
        self.gaps(other).any(|gap| gap != 0.0)
    }
}
