//! Runs scenes of loaded shaders on Vulkan, with the instruments that a check needs.

mod lazy;
mod overdraw;
mod prepare;
mod twin;
mod vertices;
mod workarounds;

pub use lazy::LazyEngine;
pub use overdraw::Overdraw;
pub(crate) use overdraw::blends_finely;
pub use shaders::instrument::{
    CapturedWord, Event, LogPoint, LogPointKind, Nudge, Perturbation, Place, ThreadOrder, Watch,
};
pub(crate) use vertices::Span;
pub use vertices::Vertices;

use d3d11::{Bytes, Module, ResourceId, Scene, Stage};
use runtime::{Device, Job, Timing};
use rustc_hash::FxHashMap;
use shaders::{
    Shader,
    instrument::{self, InstrumentError, Instrumented, Instruments},
};
use std::sync::{Arc, Mutex, PoisonError};
use translator::lift::Flush;
use twin::Twin;

/// The loop turns that one invocation may take, unless a request says otherwise.
pub const LOOP_LIMIT: u32 = 1 << 20;

/// The instrumented modules kept for reuse.
const CACHED_MODULES: usize = 256;

/// Why a scene did not run.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error(transparent)]
    Shader(#[from] shaders::Error),
    #[error(transparent)]
    Instrument(#[from] InstrumentError),
    #[error(transparent)]
    Runtime(#[from] runtime::Error),
    #[error(
        "a draw spans {0} vertices, too many to compare one by one; set `vertex_outputs.skip = true`"
    )]
    TooManyVertices(u64),
}

/// A scene to run, and what to learn from it. Start from [`Request::new`].
#[derive(Clone, Debug)]
pub struct Request<'a> {
    /// The work.
    pub scene: &'a Scene<Arc<Shader>>,
    /// The resources to read back.
    pub read: Vec<ResourceId>,
    /// Whether to capture the vertex shader's outputs in each draw.
    pub capture: bool,
    /// A change to how every shader runs.
    pub perturbation: Option<Perturbation>,
    /// The directions of a [`Perturbation::Rounding`].
    pub nudge: Nudge,
    /// The order of a [`Perturbation::Shuffle`].
    pub order: ThreadOrder,
    /// An invocation to trace.
    pub probe: Option<Probe>,
    /// The loop turns after which an invocation is cut off.
    pub loop_limit: u32,
    /// How closely lifted code keeps to Direct3D's flushing of denormals.
    pub flush: Flush,
}

impl<'a> Request<'a> {
    /// A plain run.
    pub fn new(scene: &'a Scene<Arc<Shader>>, read: Vec<ResourceId>) -> Self {
        Self {
            scene,
            read,
            capture: false,
            perturbation: None,
            nudge: Nudge::default(),
            order: ThreadOrder::default(),
            probe: None,
            loop_limit: LOOP_LIMIT,
            flush: Flush::Everything,
        }
    }
}

/// Which invocations to trace. Only `watch` takes a pipeline of its own.
#[derive(Clone, Copy, Debug)]
pub struct Probe {
    /// The index of the pass.
    pub pass: usize,
    /// The stage in that pass.
    pub stage: Stage,
    /// What to log.
    pub watch: Watch,
    /// A pixel's x and y; a thread's dispatch ID; or a vertex's place in the draw call (in the index
    /// list, if there is one) and its instance, both from 0. Other stages trace every invocation.
    pub invocation: [u32; 3],
    /// How many invocations to keep, where several primitives cover a pixel. Their order is the driver's.
    pub invocations: u32,
    /// The words of log for each: one for each value, and up to four more for each event.
    pub log_words: u32,
}

/// What a run gave.
#[derive(Clone, Debug)]
pub struct Readback {
    /// The resources that were asked for.
    pub resources: Vec<Bytes>,
    /// The captured outputs of each draw.
    pub vertices: Vec<Vertices>,
    /// What the probe logged.
    pub trace: Option<ProbeLog>,
    /// Why the results mean nothing, if they do not.
    pub cut_off: Option<CutOff>,
}

/// What keeps a run from giving Direct3D's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum CutOff {
    #[error("a loop was cut off")]
    LongLoop,
    #[error("a denormal double arose")]
    DenormalDouble,
}

impl CutOff {
    /// Why that spoils a run.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::LongLoop => {
                "it ran past the limit, or past the 65,535 turns that lavapipe 22 allows"
            }
            Self::DenormalDouble => "Direct3D keeps those, and lavapipe does not",
        }
    }
}

/// The log of a [`Probe`].
#[derive(Clone, Debug)]
pub struct ProbeLog {
    module: Arc<Instrumented>,
    log: Bytes,
    log_words: u32,
}

impl ProbeLog {
    /// The places that log, by the numbers that events use.
    pub fn sites(&self) -> &[LogPoint] {
        &self.module.sites
    }

    /// Whether each traced invocation may have run on after its log was full.
    pub fn are_cut(&self) -> impl Iterator<Item = bool> {
        instrument::are_full(self.log.words(), self.log_words)
    }

    /// The events of each traced invocation, in order.
    pub fn invocations(&self) -> Vec<Vec<Event<'_>>> {
        instrument::read_log(self.sites(), self.log.words(), self.log_words)
    }
}

/// A Vulkan device that runs shaders of any language, and never loops for ever.
pub struct Engine {
    device: Device,
    twin: Option<Twin>,
    /// Each entry keeps its source alive, so that the address in its key stays unique.
    instrumented: Mutex<FxHashMap<(usize, Instruments), CacheEntry>>,
}

type CacheEntry = (Arc<Module>, Arc<Instrumented>);

impl Engine {
    /// An engine on an open device.
    pub fn new(device: Device) -> Self {
        Self { device, twin: None, instrumented: Mutex::default() }
    }

    /// Adds the same device, opened once more, for every other shader. Lavapipe compiles one
    /// pipeline at a time for each, and that is most of a check on small inputs.
    pub fn with_twin(self, device: Device) -> Self {
        Self { twin: Some(Twin::new(device)), ..self }
    }

    /// Whether the driver has given up, so that nothing more can run.
    pub fn is_lost(&self) -> bool {
        self.device.is_lost() || self.twin.as_ref().is_some_and(|twin| twin.device.is_lost())
    }

    /// The device.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Runs all requests together, each from its scene's stated contents.
    pub fn run(&self, requests: &[Request]) -> Result<Vec<Readback>, Error> {
        Ok(self.run_timed(requests)?.0)
    }

    /// [`Self::run`], with the device's timing.
    pub fn run_timed(&self, requests: &[Request]) -> Result<(Vec<Readback>, Timing), Error> {
        let prepared = requests.iter().map(|request| prepare::prepare(self, request));
        let prepared = prepared.collect::<Result<Vec<_>, _>>()?;
        let jobs: Vec<_> =
            prepared.iter().map(|it| Job { scene: &it.scene, read: &it.read }).collect();
        let (results, timing) = match &self.twin {
            Some(twin) => twin.share(&self.device, requests, &jobs)?,
            None => self.device.run_timed(&jobs)?,
        };
        Ok((
            prepared.into_iter().zip(results).map(|(it, bytes)| it.read_back(bytes)).collect(),
            timing,
        ))
    }

    fn instrument(
        &self,
        module: &Arc<Module>,
        instruments: Instruments,
    ) -> Result<Arc<Instrumented>, Error> {
        let mut cache = self.instrumented.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (Arc::as_ptr(module).addr(), instruments);
        if let Some((_, instrumented)) = cache.get(&key) {
            return Ok(instrumented.clone());
        }
        let instrumented = Arc::new(instrument::instrument(module, &key.1)?);
        if cache.len() >= CACHED_MODULES {
            cache.clear();
        }
        cache.insert(key, (module.clone(), instrumented.clone()));
        Ok(instrumented)
    }
}
