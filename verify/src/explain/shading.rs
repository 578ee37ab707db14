//! One stage of one pass on one side, ready to be traced.

use super::Error;
use super::bytecode::{self, Entry, Pixel};
use crate::engine::{self, Engine, Event, Probe, Request, Watch};
use crate::judge::Observed;
use d3d11::{Binding, Bound, Contents, Cull, Draw, Pass, Register, Scene, Stage};
use interpreter::Interpreter;
use shaders::Shader;
use shaders::dataflow::{self, Readings, Trace, Wiring};
use std::sync::Arc;
use translator::{Dxbc, Family};

/// The most invocations that are traced on one pixel.
pub const MAX_OVERDRAW: u32 = 64;
/// The words of log for each invocation.
const LOG_WORDS: u32 = 1 << 14;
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
        let scene = super::passes::alone(engine, &observed.setup, pass)?;
        Ok(Self { engine, observed, pass, scene, slot })
    }

    /// The same with no primitive culled, unless none is.
    pub fn unculled(&self) -> Option<Self> {
        let mut scene = self.scene.clone();
        let Pass::Draw { draw, .. } = &mut scene.passes[0] else { return None };
        (std::mem::replace(&mut draw.rasterizer.cull, Cull::None) != Cull::None)
            .then_some(Self { scene, ..*self })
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

    /// An interpreter of the shader, with the pass's resources bound.
    pub fn interpreter(&self, dxbc: &Dxbc) -> Result<Interpreter, interpreter::Error> {
        let mut interpreter = Interpreter::new(dxbc)?;
        interpreter.step_limit = STEP_LIMIT;
        interpreter.bind(&self.scene.resources, &self.bound().bindings)?;
        Ok(interpreter)
    }

    /// Traces what [`Probe::invocation`] names, to be held against a trace of `other`.
    pub fn trace(&self, at: [u32; 3], other: &Shader) -> Result<Vec<Trace>, Error> {
        let Some(dxbc) = self.shader().dxbc() else { return self.retrace(at) };
        let traced = |entry| bytecode::trace(self.interpreter(dxbc)?, dxbc, entry);
        Ok(self.entries(dxbc, at, other)?.into_iter().map(traced).collect::<Result<_, _>>()?)
    }

    fn entries(&self, dxbc: &Dxbc, at: [u32; 3], other: &Shader) -> Result<Vec<Entry>, Error> {
        Ok(match (self.bound().stage, self.draw()) {
            (Stage::Vertex, Some(draw)) => {
                let inputs =
                    interpreter::fetch_vertex(dxbc, draw, &self.scene.resources, at[0], at[1])?;
                Vec::from_iter(inputs.map(|it| Entry::Vertex(Box::new(it))))
            }
            (Stage::Pixel, Some(draw)) => {
                let mut code = dxbc.program.instructions.iter();
                let shares_texels =
                    other.dxbc().is_none() && code.any(|it| it.opcode.family() == Family::Sample);
                self.pixels(draw, at, if shares_texels { Watch::Samples } else { Watch::Inputs })?
            }
            _ => {
                let size = self.shader().interface().threads.unwrap_or([1; 3]);
                let [x, y, z] = [0, 1, 2].map(|axis| at[axis] % size[axis]);
                let group = [0, 1, 2].map(|axis| at[axis] / size[axis]);
                vec![Entry::Thread(group, (z * size[1] + y) * size[0] + x)]
            }
        })
    }

    fn pixels(&self, draw: &Draw, at: [u32; 3], watch: Watch) -> Result<Vec<Entry>, Error> {
        let target = draw.targets.values().next();
        let target = target.and_then(|it| self.scene.resources[it.view.resource.0].contents.desc());
        let (log, wiring) = (self.probe(watch, at)?, self.wiring());
        let samples = target.map_or(1, |desc| desc.samples);
        let pixel =
            |events: Vec<Event>| Pixel::new(&wiring, log.sites(), &events, [at[0], at[1]], samples);
        Ok(log.invocations().into_iter().map(|it| Entry::Pixel(Box::new(pixel(it)))).collect())
    }

    fn retrace(&self, at: [u32; 3]) -> Result<Vec<Trace>, Error> {
        let (log, wiring) = (self.probe(Watch::Reads, at)?, self.wiring());
        let traced = |events: &Vec<Event>| {
            let readings = Readings { sites: log.sites(), events, constants: &|it| self.bytes(it) };
            Ok(dataflow::retrace(&log.plain, &wiring, &readings).map_err(engine::Error::from)?)
        };
        log.invocations().iter().map(traced).collect()
    }

    fn bytes(&self, register: Register) -> Option<&[u8]> {
        let Binding::Buffer(view) = self.bound().bindings.get(&register)? else { return None };
        match &self.scene.resources[view.resource.0].contents {
            Contents::Buffer(bytes) => bytes.get(view.bytes.start..view.bytes.end.min(bytes.len())),
            _ => None,
        }
    }

    fn wiring(&self) -> Wiring<'_> {
        let before = self.scene.passes[0].stages()[..self.slot].last();
        Wiring::new(self.shader(), before.map(|it| &*it.shader))
    }

    fn probe(&self, watch: Watch, invocation: [u32; 3]) -> Result<engine::ProbeLog, Error> {
        let (stage, mut scene) = (self.bound().stage, self.scene.clone());
        // An indexed draw may run a vertex many times, but all alike.
        let invocations = if stage == Stage::Pixel { MAX_OVERDRAW } else { 1 };
        if let (Stage::Pixel, Pass::Draw { draw, .. }) = (stage, &mut scene.passes[0]) {
            let [x, y] = [invocation[0] & !1, invocation[1] & !1];
            let [left, top, right, bottom] =
                draw.rasterizer.scissor.unwrap_or([0, 0, u32::MAX, u32::MAX]);
            draw.rasterizer.scissor =
                Some([left.max(x), top.max(y), right.min(x + 2), bottom.min(y + 2)]);
        }
        let probe = Probe { pass: 0, stage, watch, invocation, invocations, log_words: LOG_WORDS };
        let request = Request { probe: Some(probe), ..Request::new(&scene, Vec::new()) };
        self.engine.run(&[request])?.remove(0).trace.ok_or(Error::NoStage(stage))
    }
}
