//! Runs one shader, or one side of a case, on either engine, and shows what it computed.

mod case;
mod cpu;
mod lone;
mod outputs;
mod report;
mod vulkan;

pub use report::*;

use crate::{
    assignment,
    engine::{self, CutOff, Engine, Readback},
};
use d3d11::{ResourceId, Scene, Stage};
use interpreter::Inputs;
use outputs::Holes;
use shaders::Shader;
use std::sync::Arc;

/// Why a run was not made, or did not end.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error(transparent)]
    Assignment(#[from] assignment::Error),
    #[error(transparent)]
    Case(#[from] casefile::Error),
    #[error(transparent)]
    Engine(#[from] engine::Error),
    #[error("{0}: {1}")]
    Interpreter(String, interpreter::Error),
    #[error("{0} is a {1} shader, which cannot run alone; `dxparity init` writes a case for it")]
    NotAlone(String, Stage),
    #[error("{0} is {1}, and the CPU engine runs bytecode; use --engine vulkan")]
    NotBytecode(String, shaders::Language),
    #[error("the CPU engine cannot run {0}; use --engine vulkan")]
    BeyondCpu(&'static str),
    #[error("{0}")]
    Focus(String),
    /// The run shows nothing, which is no fault of the user's.
    #[error("{0}: {why}", why = .0.explanation())]
    CutOff(CutOff),
}

impl From<shaders::Error> for Error {
    fn from(error: shaders::Error) -> Self {
        Self::Engine(error.into())
    }
}

impl Error {
    /// Whether the shader ran, but gave no answer that is Direct3D's.
    pub fn is_inconclusive(&self) -> bool {
        matches!(self, Self::CutOff(_) | Self::Interpreter(_, interpreter::Error::StepLimit { .. }))
    }
}

/// What a run gave, unless it was cut off.
fn finished(readback: Readback) -> Result<Readback, Error> {
    readback.cut_off.map_or(Ok(readback), |cause| Err(Error::CutOff(cause)))
}

/// Which invocations to look at.
#[derive(Clone, Copy, Debug, Default)]
pub struct Focus {
    /// A pixel of each draw, and the thread of each dispatch that has this x and y.
    pub pixel: Option<[u32; 2]>,
    /// A vertex of each draw, by its place in the call and its instance.
    pub vertex: Option<[u32; 2]>,
    /// Whether to list what they execute.
    pub trace: bool,
}

impl Focus {
    /// The invocation of a stage that is looked at.
    fn invocation(self, stage: Stage) -> Option<[u32; 3]> {
        let [a, b] = match stage {
            Stage::Vertex => self.vertex,
            Stage::Pixel => self.pixel,
            Stage::Compute => self.pixel.or(Some([0; 2])),
            _ => None,
        }?;
        Some([a, b, 0])
    }
}

/// A scene that is ready for either engine.
pub struct Job {
    scene: Scene<Arc<Shader>>,
    pass_names: Vec<String>,
    /// The resources to show, each with its name.
    shown: Vec<(String, ResourceId)>,
    focus: Focus,
    lone_pixel: Option<LonePixel>,
}

/// The one pixel of a pixel shader that runs alone, which needs no rasteriser.
struct LonePixel {
    inputs: Inputs,
    /// The depth-stencil target, whose stencil counts the pixel unless it is discarded.
    depth: ResourceId,
}

impl Job {
    /// Whether every shader is bytecode, as the CPU engine needs.
    pub fn is_bytecode(&self) -> bool {
        self.scene.stages().all(|bound| bound.shader.dxbc().is_some())
    }

    /// Names the device in a report, and says where its blending cannot be Direct3D's.
    fn credit(&self, engine: &Engine, report: &mut Report) -> Result<(), Error> {
        report.device = Some(engine.device().identity().clone());
        report.reason = engine.overdraw(&self.scene, self.focus.pixel)?.map(|it| it.to_string());
        Ok(())
    }

    /// What a trace or a list of outputs calls an invocation.
    fn title(&self, pass: usize, stage: Stage, [a, b, _]: [u32; 3]) -> String {
        let invocation = match stage {
            Stage::Vertex if b == 0 => format!("vertex {a}"),
            Stage::Vertex => format!("vertex {a} of instance {b}"),
            Stage::Pixel => format!("pixel {a},{b}"),
            _ => format!("thread {a},{b},0"),
        };
        match self.pass_names.get(pass) {
            Some(name) if self.pass_names.len() > 1 => format!("pass {name}, {invocation}"),
            _ => invocation,
        }
    }
}
