//! Runs Direct3D 11 draws and dispatches on headless Vulkan 1.3.
//!
//! A job passes through two stages. `plan` checks its scene against Direct3D's rules and the
//! device's features without calling the driver; every `unsafe` call relies on those checks.
//! `execute` then packs the planned passes of many jobs into few submissions. Between submissions
//! a resource is plain bytes in its Direct3D layout, so any view can follow any other.

mod cache;
mod crash;
mod device;
mod error;
mod execute;
mod format;
mod identity;
mod lavapipe;
mod pipeline;
mod plan;
mod shader;
mod vulkan;

pub use crash::{Crash, CrashMessage, on_crash};
pub use device::{Device, adapters};
pub use error::{Error, Result};
pub use execute::Clock;
pub use identity::{Adapter, DeviceKind, Identity, Workaround};
pub use lavapipe::favour_compile_time;

use d3d11::{Module, ResourceId, Scene};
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
    /// Puts only as many passes in a submission as must end soon, since Windows resets a GPU that
    /// takes two seconds over one. It is on by default there.
    pub short_submissions: bool,
    /// What [`Timing::device`] is measured by.
    pub clock: Clock,
}

impl Default for Options {
    /// Validates if `DXPARITY_VALIDATE` is 1.
    fn default() -> Self {
        let validate = std::env::var_os("DXPARITY_VALIDATE").is_some_and(|value| value == "1");
        Self {
            selector: None,
            validate,
            time_limit: Duration::from_secs(120),
            short_submissions: cfg!(windows),
            clock: Clock::Device,
        }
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
