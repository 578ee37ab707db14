//! Runs Direct3D 11 draws and dispatches on headless Vulkan 1.3.

mod error;
mod identity;

pub use error::{Error, Result};
pub use identity::{Adapter, DeviceKind, Identity, Workaround};

use d3d11::{Bytes, Module, ResourceId, Scene};
use std::{sync::Arc, time::Duration};

/// How to open a [`Device`].
#[derive(Clone, Debug)]
pub struct Options {
    /// A device's number in [`adapters`], or part of its name or its driver's. Without one, lavapipe
    /// is preferred, because its results repeat.
    pub selector: Option<String>,
    /// Turns on the validation layer, whose errors then fail the run that caused them.
    pub validate: bool,
    /// The longest wait for one submission.
    pub time_limit: Duration,
}

impl Default for Options {
    /// Validates if `DXPARITY_VALIDATE` is 1.
    fn default() -> Self {
        let validate = std::env::var_os("DXPARITY_VALIDATE").is_some_and(|value| value == "1");
        Self { selector: None, validate, time_limit: Duration::from_secs(120) }
    }
}

/// A scene to run, and the resources to read back afterwards.
#[derive(Clone, Copy, Debug)]
pub struct Job<'a> {
    /// The work.
    pub scene: &'a Scene<Arc<Module>>,
    /// The resources wanted.
    pub read: &'a [ResourceId],
}

/// Where the time of a run went.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    /// Building pipelines that were not cached.
    pub compile: Duration,
    /// The passes on the device, without uploads and readback.
    pub device: Duration,
}

/// Every Vulkan device of this machine.
pub fn adapters() -> Result<Vec<Adapter>> {
    Err(Error::NoDriver("the runtime is not built yet".into()))
}

/// An open Vulkan device.
pub struct Device {
    identity: Identity,
}

impl Device {
    /// Opens a device.
    pub fn open(_: &Options) -> Result<Self> {
        Err(Error::NoDriver("the runtime is not built yet".into()))
    }

    /// Which device and driver this is.
    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    /// Runs each job from its scene's stated contents, and returns the resources that it lists, in
    /// their own Direct3D format and layout.
    pub fn run(&self, jobs: &[Job]) -> Result<Vec<Vec<Bytes>>> {
        Ok(self.run_timed(jobs)?.0)
    }

    /// [`Self::run`], with the time that it took.
    pub fn run_timed(&self, _: &[Job]) -> Result<(Vec<Vec<Bytes>>, Timing)> {
        Err(Error::NoDriver("the runtime is not built yet".into()))
    }
}
