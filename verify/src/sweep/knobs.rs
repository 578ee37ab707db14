//! The trials of a sweep as the IR's search sees them: each variable is one knob.

use super::space::{Dimension, Point, Space};
use crate::wiring::{Swept, VARIABLES};
use analysis::search::{self, Knob, Trial};
use casefile::Encoding;
use d3d11::{Register, Texel};
use ir::{
    Input, Memory, Query, Sampling, TRUE,
    eval::{Fetched, Lookup, World},
};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// The sources of a trial: the bits of each variable, and three numbers that pick an invocation.
const VALUES: usize = 0;
const FOCUS: usize = 1;
/// The pixels along each edge of the triangle, as far as derivatives go.
const EDGE: u32 = 64;

pub struct Knobs<'a> {
    space: &'a Space,
    stage: &'a Swept,
    rng: Xoshiro256PlusPlus,
}

struct Trials<'a> {
    stage: &'a Swept,
    trials: &'a [Trial],
    team: usize,
}

impl<'a> Knobs<'a> {
    pub fn new(space: &'a Space, stage: &'a Swept, seed: u64) -> Self {
        Self { space, stage, rng: Xoshiro256PlusPlus::seed_from_u64(seed) }
    }

    pub fn point(&self, trial: &Trial) -> Point {
        let mut point = self.space.base.clone();
        for (dimension, &bits) in self.space.dimensions.iter().zip(trial.sources[VALUES].words()) {
            let is_varied = self.space.together || bits != self.own(dimension);
            // A double is no knob, and keeps a value of its domain.
            let bits = if is_wide(dimension) { dimension.axis.nth(0) } else { bits.into() };
            if is_varied {
                self.space.set_all(&mut point, dimension, bits);
            }
        }
        point
    }

    fn own(&self, dimension: &Dimension) -> u32 {
        self.space.own(dimension, dimension.record.unwrap_or(0)) as u32
    }

    fn dimension(&self, knob: Knob) -> Option<(usize, &'a Dimension)> {
        let Knob::Word(Memory::View(VARIABLES), nth) = knob else { return None };
        let dimension = self.space.dimensions.get(nth as usize).filter(|it| !is_wide(it))?;
        Some((nth as usize, dimension))
    }
}

fn is_wide(dimension: &Dimension) -> bool {
    dimension.axis.component.bits > 32
}

impl search::Space for Knobs<'_> {
    fn draw(&mut self) -> Trial {
        let mut values = Vec::from_iter(self.space.dimensions.iter().map(|it| self.own(it)));
        for nth in self.space.choose(&mut self.rng) {
            values[nth] = self.space.dimensions[nth].axis.random(&mut self.rng) as u32;
        }
        Trial { sources: vec![values.into(), self.rng.random::<[u32; 3]>().to_vec().into()] }
    }

    fn world<'a>(&'a self, trials: &'a [Trial], team: usize) -> Box<dyn World + 'a> {
        Box::new(Trials { stage: self.stage, trials, team })
    }

    /// Unless the variables vary together, one is free only while the others have the run's values.
    fn get(&self, trial: &Trial, knob: Knob) -> Option<u32> {
        let (nth, values) = (self.dimension(knob)?.0, trial.sources[VALUES].words());
        let mut others = self.space.dimensions.iter().enumerate().filter(|it| it.0 != nth);
        (self.space.together || others.all(|(at, it)| values[at] == self.own(it)))
            .then_some(values[nth])
    }

    fn turned(&self, trial: &Trial, knob: Knob, bits: u32) -> Option<Trial> {
        let (nth, dimension) = self.get(trial, knob).and(self.dimension(knob))?;
        let mut values = trial.sources[VALUES].words().to_vec();
        values[nth] = dimension.axis.nearest(bits.into()) as u32;
        Some(Trial { sources: vec![values.into(), trial.sources[FOCUS].clone()] })
    }

    fn random(&mut self, knob: Knob) -> u32 {
        self.dimension(knob).map_or(0, |it| it.1.axis.random(&mut self.rng) as u32)
    }

    fn is_float(&self, knob: Knob) -> bool {
        let component = self.dimension(knob).map(|it| it.1.axis.component);
        component.is_some_and(|it| (it.encoding, it.bits) == (Encoding::Float, 32))
    }

    fn is_costly(&self, _: &Trial) -> bool {
        false
    }
}

impl World for Trials<'_> {
    fn input(&self, lane: usize, input: Input, _: &[u32]) -> u32 {
        let (focus, [origin, size]) =
            (self.trials[lane / self.team].sources[FOCUS].words(), self.stage.extent);
        let (nth, threads) = ((lane % self.team) as u32, self.stage.programs[0].header.threads);
        let index = if self.team > 1 { nth } else { focus[2] >> 16 };
        let index = index % threads.iter().product::<u32>();
        let local = |axis: usize| index / threads[..axis].iter().product::<u32>() % threads[axis];
        let group = |axis: usize| focus[axis] % size[axis].max(1);
        let pixel = |axis: usize, length: u32| (focus[axis] % length.max(1)) & !1 | nth >> axis & 1;
        let centre = |pixel: u32| pixel as f32 + 0.5;
        match input {
            Input::Varying(weight, _) => {
                (centre(pixel(weight.component.into(), EDGE / 2)) / EDGE as f32).to_bits()
            }
            Input::Position(axis @ (0 | 1)) | Input::SamplePosition(axis) => {
                let axis = usize::from(axis);
                centre(origin[axis] + pixel(axis, size[axis])).to_bits()
            }
            Input::Position(_) => 1f32.to_bits(),
            Input::IsFrontFace => TRUE,
            Input::Coverage | Input::SampleCount => 1,
            Input::ThreadId(axis) => {
                let axis = usize::from(axis);
                group(axis) * threads[axis] + local(axis)
            }
            Input::GroupId(axis) => group(axis.into()),
            Input::LocalId(axis) => local(axis.into()),
            Input::LocalIndex => index,
            Input::GroupCount(axis) => size[usize::from(axis)],
            _ => 0,
        }
    }

    fn word(&self, lane: usize, memory: Memory, index: u32) -> Option<u32> {
        let values = self.trials[lane / self.team].sources[VALUES].words();
        match memory {
            Memory::View(VARIABLES) => values.get(index as usize).copied(),
            _ => self.stage.views.word(memory, index),
        }
    }

    fn texel(&self, _: usize, view: Register, address: &[u32]) -> Fetched {
        self.stage.views.texel(view, address)
    }

    fn stored(&self, view: Register, texel: Texel) -> Texel {
        self.stage.views.stored(view, texel)
    }

    fn sample(&self, _: usize, sampling: Sampling, lookup: &Lookup) -> Texel {
        self.stage.views.sample(sampling, lookup)
    }

    fn query(&self, _: usize, view: Register, query: Query, mip: u32) -> u32 {
        self.stage.views.query(view, query, mip)
    }
}
