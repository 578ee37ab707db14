//! One stage of one pass on one side.

use super::Error;
use crate::engine::{Engine, Probe, ProbeLog, Request, Watch};
use crate::judge::Observed;
use d3d11::{Bound, Cull, Draw, Pass, Scene, Stage};
use shaders::Shader;
use std::sync::Arc;

/// The most primitives that are followed on one pixel.
pub const MAX_OVERDRAW: u32 = 64;
/// The words of log for each, which hold all inputs with their slopes.
const LOG_WORDS: u32 = 1 << 11;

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

    /// The shader of the stage before.
    pub fn before(&self) -> Option<&Shader> {
        self.scene.passes[0].stages()[..self.slot].last().map(|it| &*it.shader)
    }

    /// Has the device log what the pixel shader is given at each of some pixels.
    pub fn probe(&self, pixels: &[[u32; 3]]) -> Result<Vec<ProbeLog>, Error> {
        let scissored = |&[x, y, _]: &[u32; 3]| {
            let (mut scene, [x, y]) = (self.scene.clone(), [x & !1, y & !1]);
            if let Pass::Draw { draw, .. } = &mut scene.passes[0] {
                let [left, top, right, bottom] =
                    draw.rasterizer.scissor.unwrap_or([0, 0, u32::MAX, u32::MAX]);
                draw.rasterizer.scissor =
                    Some([left.max(x), top.max(y), right.min(x + 2), bottom.min(y + 2)]);
            }
            scene
        };
        let (scenes, stage) = (Vec::from_iter(pixels.iter().map(scissored)), Stage::Pixel);
        let requests = scenes.iter().zip(pixels).map(|(scene, &invocation)| {
            let (invocations, log_words) = (MAX_OVERDRAW, LOG_WORDS);
            let probe =
                Probe { pass: 0, stage, watch: Watch::Inputs, invocation, invocations, log_words };
            Request { probe: Some(probe), ..Request::new(scene, Vec::new()) }
        });
        let readbacks = self.engine.run(&Vec::from_iter(requests))?;
        readbacks.into_iter().map(|it| it.trace.ok_or(Error::NoStage(stage))).collect()
    }
}
