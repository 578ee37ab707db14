//! The trace of bytecode, from the interpreter.

use super::{Node, Site, Trace, float, recorder::Recorder, ulp};
use crate::explain::shading::Shading;
use d3d11::Scalar;
use interpreter::{Error, Inputs, Quad, REGISTERS, Step};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::FxHashSet;
use translator::{Dxbc, Family, Opcode, Role};

/// The runs with rounding errors that each value's slack is measured by.
const NOISY_RUNS: u64 = 6;

/// How far apart rounding may put the two sides' interpolated inputs, and their filtered texels.
const INPUT_LEEWAY: f32 = 1e-3;
const TEXEL_LEEWAY: f32 = 1.0 / 256.0;

/// What an invocation starts from.
#[derive(Clone)]
pub enum Entry {
    Vertex(Box<Inputs>),
    /// A quad, the pixel of it that is traced, and that pixel's [`Trace::depth`].
    Pixel {
        quad: Box<Quad>,
        traced: u32,
        depth: Option<[f32; 2]>,
    },
    /// A group, and the flattened thread of it that is traced.
    Thread([u32; 3], u32),
}

/// An invocation that can be run again and again.
#[derive(Clone)]
pub struct Run<'a> {
    pub shading: &'a Shading<'a>,
    pub dxbc: &'a Dxbc,
    pub entry: Entry,
    /// What the device read through samplers, in order. Its filtering is not the interpreter's.
    pub samples: Vec<Vec<u32>>,
}

impl Run<'_> {
    /// The trace, with no slack yet.
    pub fn trace(&mut self) -> Result<Trace, Error> {
        let mut reads = 0;
        let trace = self.record(|step| reads += usize::from(reads_texel(step)))?;
        // Reads are paired by their order, which holds only if the device went the same way.
        if self.samples.is_empty() || reads == self.samples.len() {
            return Ok(trace);
        }
        self.samples.clear();
        self.record(|_| {})
    }

    /// Takes the other side's inputs and texels where they are nearly its own, so that rounding in
    /// an earlier stage does not make every value differ.
    pub fn borrow_from(&mut self, other: &Trace) {
        let Entry::Pixel { quad, traced, .. } = &mut self.entry else { return };
        let given = |wanted: &dyn Fn(&Site) -> bool, own: f32, leeway: f32| {
            let nodes = other.nodes.iter().filter(|node| wanted(&node.site));
            let gaps = nodes.filter_map(|node| float(node.value)).map(|it| (it, (it - own).abs()));
            let close = gaps.filter(|&(_, gap)| gap <= leeway * own.abs().max(1.0));
            close.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(own, |(theirs, _)| theirs)
        };
        let inputs = self.dxbc.signatures.inputs.iter();
        for element in inputs.filter(|it| it.scalar == Scalar::Float) {
            let register = element.register as usize;
            for (lane, at) in element.mask.lanes().enumerate().filter(|_| register < REGISTERS) {
                let site = Site::Input((element.semantic(), lane));
                let own = f32::from_bits(quad.pixels[*traced as usize].registers[register][at]);
                let theirs = given(&|it| *it == site, own, INPUT_LEEWAY);
                for pixel in quad.pixels.iter_mut().filter(|_| own != theirs && !own.is_nan()) {
                    let bits = &mut pixel.registers[register][at];
                    *bits = (f32::from_bits(*bits) - own + theirs).to_bits();
                }
            }
        }
        for bits in self.samples.iter_mut().flatten().filter(|it| f32::from_bits(**it).is_normal())
        {
            *bits = given(&Site::reads_texture, f32::from_bits(*bits), TEXEL_LEEWAY).to_bits();
        }
    }

    /// Gives each value the spread that rounding errors cause in it. Values that the other side has
    /// bit for bit carry no error onward.
    pub fn measure_slack(&self, trace: &mut Trace, shared: &FxHashSet<u32>) -> Result<(), Error> {
        for seed in 0..NOISY_RUNS {
            let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
            let noisy = self.record(|step| perturb(step, shared, &mut random))?;
            let pairs = trace.nodes.iter_mut().zip(&noisy.nodes);
            for (node, noisy) in pairs.take_while(|(node, noisy)| node.site == noisy.site) {
                let [a, b] = [node.value, noisy.value].map(|it| f32::from_bits(it.bits));
                if node.value.scalar == Scalar::Float && (a - b).is_finite() {
                    node.slack = node.slack.max(2.0 * (a - b).abs());
                }
            }
        }
        Ok(())
    }

    /// What `watched` becomes when `changed` is given another value, if the flow stays the same.
    pub fn with_value(&self, changed: &Node, value: f32, watched: &Node) -> Option<f32> {
        let (mut steps, mut seen) = (0, None);
        let ran = self.execute(|step| {
            let lane_of = |node: &Node| {
                let is_here =
                    *node.site == Site::Instruction(step.instruction as usize, step.opcode);
                (is_here && node.spot[0] == steps).then_some((node.spot[1], node.spot[2]))
            };
            let (changed, watched) = (lane_of(changed), lane_of(watched));
            if let Some((result, lane)) = changed {
                step.results_mut()[result].vector.bits[lane] = value.to_bits();
            }
            seen =
                seen.or(watched.map(|(result, lane)| step.results()[result].vector.floats()[lane]));
            steps += 1;
        });
        ran.ok().and(seen)
    }

    /// Runs once, with `change` applied to each step.
    fn record(&self, mut change: impl FnMut(&mut Step)) -> Result<Trace, Error> {
        let mut recorder = Recorder::new(self.dxbc);
        match &self.entry {
            Entry::Vertex(inputs) => recorder.inputs(inputs),
            Entry::Pixel { quad, traced, depth } => {
                recorder.trace.depth = *depth;
                recorder.inputs(&quad.pixels[*traced as usize]);
            }
            Entry::Thread(..) => {}
        }
        let discarded = self.execute(|step| {
            change(step);
            recorder.step(step);
        });
        match discarded {
            Err(Error::StepLimit { .. }) => recorder.trace.is_cut = true,
            Ok(false) if !recorder.trace.is_cut => recorder.outputs(),
            discarded => recorder.trace.is_discarded = discarded?,
        }
        Ok(recorder.trace)
    }

    /// Shows `each` the steps of the traced lane, and returns whether that was discarded.
    fn execute(&self, mut each: impl FnMut(&mut Step)) -> Result<bool, Error> {
        let lane = match self.entry {
            Entry::Vertex(_) => 0,
            Entry::Pixel { traced, .. } | Entry::Thread(_, traced) => traced,
        };
        let mut samples = self.samples.iter();
        let observer = &mut |step: &mut Step| {
            if step.lane == lane && !step.helper {
                if let Some(texel) = reads_texel(step).then(|| samples.next()).flatten() {
                    self.substitute(step, texel);
                }
                each(step);
            }
        };
        self.shading.interpret(self.dxbc, |interpreter| match &self.entry {
            Entry::Vertex(inputs) => interpreter.vertex(inputs, observer).map(|_| false),
            Entry::Pixel { quad, .. } => {
                interpreter.quad(quad, observer).map(|all| all[lane as usize].discarded)
            }
            Entry::Thread(group, _) => interpreter.group(*group, observer).map(|()| false),
        })
    }

    fn substitute(&self, step: &mut Step, texel: &[u32]) {
        let instruction = &self.dxbc.program.instructions[step.instruction as usize];
        let resource = instruction.roles().find(|(role, _)| *role == Role::Resource);
        if let Some((_, resource)) = resource.filter(|_| !instruction.saturate) {
            let picked = resource.swizzle().components();
            step.results_mut()[0].vector.bits = picked.map(|at| texel[at.min(texel.len() - 1)]);
        }
    }
}

fn reads_texel(step: &Step) -> bool {
    step.opcode.family() == Family::Sample && step.opcode != Opcode::Lod
}

/// Moves the results of float arithmetic by as much as another way of computing them might.
fn perturb(step: &mut Step, shared: &FxHashSet<u32>, random: &mut Xoshiro256PlusPlus) {
    use Opcode::*;
    let source = |position: usize, lane: usize| step.sources()[position].vector.floats()[lane];
    let product = |lane| (source(0, lane) * source(1, lane)).abs();
    // The ULP by which a result may be off, and the least size that they are ULP of.
    let (ulps, sizes): (f32, [f32; 4]) = match step.opcode {
        Add | Mul => (1.0, [0.0; 4]),
        Mad => (1.0, std::array::from_fn(product)),
        Dp2 | Dp3 | Dp4 => (1.0, [step.sources()[0].mask.lanes().map(product).sum(); 4]),
        Div | Rcp | Rsq | Sqrt => (2.0, [0.0; 4]),
        Exp => (6.0, [0.0; 4]),
        Log | Sincos => (4.0, [0.5; 4]),
        _ => return,
    };
    for result in step.results_mut() {
        for lane in result.mask.lanes() {
            let bits = &mut result.vector.bits[lane];
            let value = f32::from_bits(*bits);
            let error = ulps * ulp(value.abs().max(sizes[lane]));
            if !shared.contains(&(*bits & !(1 << 31))) {
                *bits = (value + if random.random() { error } else { -error }).to_bits();
            }
        }
    }
}
