//! The trials of a plan, as a search draws them.

use super::{Watched, world::Trials};
use crate::pair::{
    inputs::{Distribution, Generator, Inputs, USUAL_PIXELS},
    plan::{MAX_WORDS, Plan, Role},
    scene::{self, SIDE},
};
use analysis::search::{Knob, Space, Trial};
use d3d11::{Register, Shape, Stage};
use ir::{Input, Lane, Op, Program, Query, eval::World};
use rand::{RngExt, seq::IndexedRandom};
use std::collections::BTreeMap;

/// The words that are generated for all draws. Later draws mix the sources of earlier ones.
const FRESH_WORDS: usize = 1 << 20;
/// The length of a long resource, dispatch or list of instances. It is odd, and fills no whole group.
const LONG: u32 = 301;
/// The most samples of a target: more than a screen of 2,560 by 1,440 has.
const MAX_PIXELS: usize = 1 << 22;
/// The most nodes that all invocations of a trial compute. The interpreter has to screen them.
const MAX_WORK: usize = 1 << 24;
/// A trial may always have this many invocations.
const LEAST_INVOCATIONS: usize = 1 << 11;

pub struct Scenes<'a> {
    pub plan: &'a Plan,
    pub generator: Generator<'a>,
    /// The column among the attributes of each lane that the programs read.
    pub columns: BTreeMap<Lane, usize>,
    /// Whether either program reads a pixel's clip w.
    pub reads_w: bool,
    nodes: usize,
    registers: Vec<(Register, usize)>,
    stock: Vec<Inputs>,
    drawn: usize,
}

impl<'a> Scenes<'a> {
    pub fn new(plan: &'a Plan, generator: Generator<'a>, programs: Option<[&Program; 2]>) -> Self {
        let mut nodes = programs.into_iter().flatten().flat_map(|it| &it.nodes);
        let registers =
            plan.sources.iter().enumerate().filter_map(|(at, it)| Some((it.role.register()?, at)));
        let fed = shaders::input_lanes(plan.sides.each_ref().map(|it| &**it));
        let column = |(lane, (semantic, nth)): (Lane, (_, usize))| {
            let is_shared = |it: &&crate::pair::plan::Attribute| {
                it.varying.semantic == semantic && nth < it.varying.width() as usize
            };
            Some((lane, plan.attributes.iter().find(is_shared)?.column + nth))
        };
        // Bytecode is fed by register, also where only the port declares a lane.
        let by_register = plan.attributes.iter().flat_map(|it| it.varying.lanes().zip(it.column..));
        Self {
            plan,
            generator,
            columns: by_register.chain(fed.into_iter().filter_map(column)).collect(),
            nodes: nodes.clone().count().max(1),
            reads_w: nodes.any(|it| it.op == Op::Input(Input::Position(3))),
            registers: registers.collect(),
            stock: Vec::new(),
            drawn: 0,
        }
    }

    /// The source that is bound to a register.
    pub fn source_at(&self, register: Register) -> Option<usize> {
        for &(own, source) in &self.registers {
            if own.index == register.index && own == register {
                return Some(source);
            }
        }
        None
    }

    /// Inputs with one of their first invocations watched.
    pub fn watch(&mut self, inputs: Inputs) -> Watched {
        let counts = match self.plan.stage {
            Stage::Pixel => [2, 2, self.plan.samples],
            Stage::Vertex => [self.plan.vertices(), self.plan.instances(&inputs), 1],
            _ => self.plan.threads().map(|it| it.min(4)),
        };
        Watched { inputs, focus: counts.map(|it| self.generator.rng.random_range(0..it)) }
    }

    pub fn draw_usual(&mut self) -> Watched {
        self.drawn += 1;
        if self.stock.len() < 8 || self.stock.len() * self.plan.words() < FRESH_WORDS {
            let fresh = match self.drawn % 16 {
                0 => self
                    .generator
                    .in_distribution(Distribution::Minute(6 + 4 * (self.drawn / 16 % 5) as u8)),
                _ => self.generator.next(),
            };
            self.stock.push(fresh.clone());
            return self.watch(fresh);
        }
        let mixed = (0..self.plan.sources.len())
            .filter_map(|at| Some(self.stock.choose(&mut self.generator.rng)?.sources[at].clone()));
        let inputs = Inputs { sources: mixed.collect() };
        self.watch(inputs)
    }

    /// A trial whose resources are long along one axis, and which is watched near their end.
    pub fn draw_large(&mut self) -> Watched {
        let (plan, mut watched) = (self.plan, self.draw_usual());
        let rng = &mut self.generator.rng;
        let (axis, last) = (rng.random_range(0..2_u8), LONG - rng.random_range(1..=3));
        watched.inputs = watched.inputs.with(
            plan,
            plan.point_samplers(),
            u32::from(!plan.samplers.is_empty() && rng.random()),
        );
        let mut turns = vec![
            (Input::ThreadId(axis), last),
            (Input::Position(axis), (last as f32).to_bits()),
            (Input::InstanceId, last),
            // Past what 16 bits hold.
            (Input::VertexId, 65_540),
        ]
        .into_iter()
        .map(|(input, bits)| (Knob::Input(input), bits))
        .collect::<Vec<_>>();
        for source in &plan.sources {
            let mut size = |view, query, size| turns.push((Knob::Size(view, query), size));
            match source.role {
                Role::Buffer { register, .. } => size(register, Query::Elements, 4 * LONG + 1),
                Role::Texture { register, desc }
                    if matches!(desc.shape, Shape::Cube | Shape::CubeArray) =>
                {
                    size(register, Query::Size(0), [17, 65, 129][self.drawn / 5 % 3]);
                }
                Role::Texture { register, desc } => {
                    size(register, Query::Size(1 - axis), desc.size[usize::from(1 - axis)] | 1);
                    size(register, Query::Size(axis), LONG);
                }
                _ => {}
            }
        }
        turns
            .into_iter()
            .fold(watched, |it, (knob, bits)| self.turn(it.clone(), knob, bits).unwrap_or(it))
    }

    /// The words of a trial's resources, the samples of its target, and its invocations.
    fn extent(&self, inputs: &Inputs) -> [usize; 3] {
        let plan = self.plan;
        let words = (0..plan.sources.len())
            .map(|it| plan.records(it, inputs) * plan.sources[it].kinds.len());
        let product = |sizes: &[u32]| sizes.iter().map(|&it| it as usize).product::<usize>();
        let [x, y] = scene::origin(inputs);
        let invocations = match plan.stage {
            Stage::Compute => product(&scene::groups(inputs)) * product(&plan.threads()),
            _ => product(&[plan.vertices(), plan.instances(inputs)]),
        };
        [words.sum(), product(&[x + SIDE, y + SIDE, plan.samples]), invocations]
    }

    /// Whether a trial can be run, given that one which was `before` can.
    pub fn fits(&self, inputs: &Inputs, before: &Inputs) -> bool {
        let limits =
            [MAX_WORDS, MAX_PIXELS, LEAST_INVOCATIONS.max(MAX_WORK / self.nodes).min(1 << 17)];
        let [now, before] = [inputs, before].map(|it| self.extent(it));
        (0..3).all(|at| now[at] <= limits[at].max(before[at]))
    }
}

impl Space for Scenes<'_> {
    fn draw(&mut self) -> Trial {
        if self.drawn % 5 == 4 { self.draw_large() } else { self.draw_usual() }.into()
    }

    fn world<'a>(&'a self, trials: &'a [Trial], team: usize) -> Box<dyn World + 'a> {
        Box::new(Trials::new(self, trials, team))
    }

    fn get(&self, trial: &Trial, knob: Knob) -> Option<u32> {
        self.read(trial, self.placed(trial, knob)?)
    }

    fn turned(&self, trial: &Trial, knob: Knob, bits: u32) -> Option<Trial> {
        self.turn(trial.into(), self.placed(trial, knob)?, bits).map(Trial::from)
    }

    fn random(&mut self, knob: Knob) -> u32 {
        self.any_value(knob)
    }

    fn is_float(&self, knob: Knob) -> bool {
        self.holds_floats(knob)
    }

    fn is_costly(&self, trial: &Trial) -> bool {
        let Watched { inputs, .. } = trial.into();
        let [words, pixels, invocations] = self.extent(&inputs);
        // The driver compiles the shaders anew for other samplers.
        words > self.plan.words() + (1 << 17)
            || pixels > 4 * USUAL_PIXELS as usize
            || invocations * self.nodes > MAX_WORK / 8
            || inputs.get(self.plan.point_samplers()) != 0
    }
}
