//! One stage of one pass on one side, ready to be traced.

use super::trace::{self, Entry, Run, Trace};
use super::{Error, passes};
use crate::engine::{self, Engine, Event, Probe, Request, SiteKind, Watch};
use crate::judge::Observed;
use d3d11::{Bound, Draw, Pass, Scene, Stage};
use interpreter::{Inputs, Interpreter, Quad, REGISTERS};
use shaders::{Shader, SystemValue, Varying};
use std::{cell::RefCell, sync::Arc};
use translator::{Dxbc, Family};

/// The most invocations that are traced on one pixel.
pub const MAX_OVERDRAW: u32 = 64;
/// The words of log that all traced invocations share.
const LOG_WORDS: u32 = 1 << 20;
/// The interpreter's steps for one vertex, quad or group: a few hundredths of a second.
const STEP_LIMIT: u64 = 1 << 20;

pub struct Shading<'a> {
    engine: &'a Engine,
    pub observed: &'a Observed,
    pub pass: usize,
    /// That pass alone, over what the earlier ones left.
    pub scene: Scene<Arc<Shader>>,
    /// The position of the stage in the pass.
    slot: usize,
    /// For each input that linking moved, its own place and its place in the module.
    moved: Vec<[(u32, u32); 2]>,
    interpreter: RefCell<Option<Interpreter>>,
}

/// A traced invocation; that of bytecode can be run again.
pub struct Invocation<'a> {
    pub trace: Trace,
    pub run: Option<Run<'a>>,
}

impl<'a> Shading<'a> {
    pub fn new(
        engine: &'a Engine,
        observed: &'a Observed,
        pass: usize,
        stage: Stage,
    ) -> Result<Self, Error> {
        let stages = observed.setup.scene.passes[pass].stages();
        let slot = stages.iter().position(|it| it.stage == stage).ok_or(Error::NoStage(stage))?;
        let before = slot.checked_sub(1).map(|before| &stages[before].shader);
        let moved = before.map(|before| shaders::moved_inputs(before, &stages[slot].shader));
        Ok(Self {
            engine,
            observed,
            pass,
            scene: passes::alone(engine, &observed.setup, pass)?,
            slot,
            moved: moved.unwrap_or_default(),
            interpreter: RefCell::default(),
        })
    }

    pub fn bound(&self) -> &Bound<Arc<Shader>> {
        &self.scene.passes[0].stages()[self.slot]
    }

    pub fn shader(&self) -> &Shader {
        &self.bound().shader
    }

    pub fn draw(&self) -> Option<&Draw> {
        match &self.scene.passes[0] {
            Pass::Draw { draw, .. } => Some(draw),
            Pass::Dispatch { .. } | Pass::Copy { .. } => None,
        }
    }

    /// The input that a logged lane belongs to, and which of its lanes that is.
    pub fn input(&self, kind: &SiteKind, lane: usize) -> Option<(&Varying, usize)> {
        let mut inputs = self.shader().interface().inputs.iter();
        match *kind {
            SiteKind::System(system) => Some((inputs.find(|it| it.system == Some(system))?, lane)),
            SiteKind::Input(location, first) => {
                let moved = self.moved.iter().find(|[_, to]| *to == (location, first));
                let (location, first) = moved.map_or((location, first), |[from, _]| *from);
                let component = first + lane as u32;
                let own = inputs
                    .find(|it| it.location == Some(location) && it.mask >> component & 1 != 0)?;
                Some((own, (component - own.component()) as usize))
            }
            _ => None,
        }
    }

    /// Gives `work` an interpreter of the shader, with the pass's resources freshly bound.
    pub fn interpret<T>(
        &self,
        dxbc: &Dxbc,
        work: impl FnOnce(&mut Interpreter) -> Result<T, interpreter::Error>,
    ) -> Result<T, interpreter::Error> {
        let mut kept = self.interpreter.borrow_mut();
        let interpreter = match &mut *kept {
            Some(interpreter) => interpreter,
            none => none.insert(Interpreter::new(dxbc)?),
        };
        interpreter.step_limit = STEP_LIMIT;
        interpreter.bind(&self.scene.resources, &self.bound().bindings)?;
        work(interpreter)
    }

    /// Traces what [`Probe::invocation`] names, to be held against a trace of `other`.
    pub fn trace(&'a self, at: [u32; 3], other: &Shader) -> Result<Vec<Invocation<'a>>, Error> {
        let Some(dxbc) = self.shader().dxbc() else {
            // Where the other side is bytecode, its slack is measured and serves for both.
            let ulps = if other.dxbc().is_some() { 2.0 } else { 16.0 };
            let log = self.probe(Watch::Results, at)?;
            let traced = |events: Vec<Event>| Invocation {
                trace: trace::from_log(self, log.sites(), &events, ulps),
                run: None,
            };
            return Ok(log.invocations().into_iter().map(traced).collect());
        };
        let run = |entry, samples| Run { shading: self, dxbc, entry, samples };
        let runs = match (self.bound().stage, self.draw()) {
            (Stage::Vertex, Some(draw)) => {
                let inputs =
                    interpreter::fetch_vertex(dxbc, draw, &self.scene.resources, at[0], at[1])?;
                Vec::from_iter(inputs.map(|it| run(Entry::Vertex(Box::new(it)), Vec::new())))
            }
            (Stage::Pixel, _) => {
                let samples = other.dxbc().is_none()
                    && dxbc
                        .program
                        .instructions
                        .iter()
                        .any(|it| it.opcode.family() == Family::Sample);
                let log = self.probe(if samples { Watch::Samples } else { Watch::Inputs }, at)?;
                let pixel = |events: Vec<Event>| {
                    let is_read =
                        |event: &&Event| matches!(log.sites()[event.0].kind, SiteKind::Result(..));
                    let samples = events.iter().filter(is_read).map(|it| it.1.to_vec()).collect();
                    run(self.quad(log.sites(), &events, at), samples)
                };
                log.invocations().into_iter().map(pixel).collect()
            }
            _ => {
                let size = self.shader().interface().threads.unwrap_or([1; 3]);
                let [x, y, z] = [0, 1, 2].map(|axis| at[axis] % size[axis]);
                let group = [0, 1, 2].map(|axis| at[axis] / size[axis]);
                vec![run(Entry::Thread(group, (z * size[1] + y) * size[0] + x), Vec::new())]
            }
        };
        runs.into_iter()
            .map(|mut run| Ok(Invocation { trace: run.trace()?, run: Some(run) }))
            .collect()
    }

    /// The words of log for each invocation.
    pub fn log_words(&self) -> u32 {
        // An indexed draw may run a vertex many times, but all alike.
        LOG_WORDS / if self.bound().stage == Stage::Pixel { MAX_OVERDRAW } else { 1 }
    }

    fn probe(&self, watch: Watch, invocation: [u32; 3]) -> Result<engine::Trace, Error> {
        let (stage, log_words) = (self.bound().stage, self.log_words());
        let invocations = LOG_WORDS / log_words;
        let probe = Some(Probe { pass: 0, stage, watch, invocation, invocations, log_words });
        let request = Request { probe, ..Request::new(&self.scene, Vec::new()) };
        self.engine.run(&[request])?.remove(0).trace.ok_or(Error::NoStage(stage))
    }

    /// The quad around a pixel, from the inputs and slopes that the pixel logged.
    fn quad(&self, sites: &[engine::Site], events: &[Event], [x, y, _]: [u32; 3]) -> Entry {
        let mut quad = Quad::new([Inputs::default(); 4]);
        let mut depth = None;
        for (index, &(site, words)) in events.iter().enumerate() {
            let kind = &sites[site].kind;
            let slopes = events.get(index + 1).filter(|it| sites[it.0].kind == SiteKind::Slopes);
            let is_position = *kind == SiteKind::System(SystemValue::Position);
            if is_position {
                depth = Some([words[2], words[3]].map(f32::from_bits));
            }
            for (lane, &word) in words.iter().enumerate() {
                let Some((input, own_lane)) = self.input(kind, lane) else { continue };
                let Some(register) = input.location.filter(|&it| it < REGISTERS as u32) else {
                    continue;
                };
                for (pixel, inputs) in (0..).zip(&mut quad.pixels) {
                    let steps = [pixel % 2 - x as i32 % 2, pixel / 2 - y as i32 % 2];
                    let slopes = slopes.map(|it| [0, 1, 2].map(|n| it.1[n * words.len() + lane]));
                    let word = slopes.map_or(word, |slopes| neighbour(word, slopes, steps));
                    let w = || f32::from_bits(word).recip().to_bits();
                    let component = (input.component() as usize + own_lane) % 4;
                    inputs.registers[register as usize][component] =
                        if is_position && lane == 3 { w() } else { word };
                }
            }
        }
        let target = self.draw().and_then(|draw| draw.targets.values().next());
        let target = target.and_then(|it| self.scene.resources[it.view.resource.0].contents.desc());
        quad.samples = target.map_or(1, |desc| desc.samples);
        Entry::Pixel { quad: Box::new(quad), traced: y % 2 * 2 + x % 2, depth }
    }
}

/// An input's value some steps along x and y.
fn neighbour(word: u32, slopes: [u32; 3], steps: [i32; 2]) -> u32 {
    let ([along_x, along_y, along_both], [x, y]) =
        (slopes.map(f32::from_bits), steps.map(|it| it as f32));
    match steps {
        [0, 0] => word,
        _ => (f32::from_bits(word) + y * along_y + x * (along_x + y * along_both)).to_bits(),
    }
}
