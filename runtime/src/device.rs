//! An open device, and what the threads that use it share.

use crate::{
    Adapter, Clock, DeviceKind, Error, Identity, Job, Options, Result, Timing,
    execute::{Executor, Shared, processor_time},
    plan::{Progress, plan},
    vulkan::{Context, Instance, Physical, lock},
};
use d3d11::Bytes;
use std::sync::{Arc, Mutex, OnceLock};

/// Every Vulkan device of this machine.
pub fn adapters() -> Result<Vec<Adapter>> {
    let instance = Instance::new(false)?;
    let devices = Physical::all(&instance)?;
    let default = Physical::choose(&devices, None).ok();
    let numbered = devices.iter().enumerate();
    Ok(numbered.map(|(number, device)| device.describe(Some(number) == default)).collect())
}

/// An open Vulkan device. Several threads may run jobs on it at once.
pub struct Device {
    shared: Arc<Shared>,
    /// Executors that no thread is using. The last one has the warmest caches.
    idle: Mutex<Vec<Executor>>,
    /// Why the device can no longer be used.
    failure: OnceLock<Error>,
}

impl Device {
    /// Opens a device.
    pub fn open(options: &Options) -> Result<Self> {
        let instance = Instance::new(options.validate)?;
        let mut devices = Physical::all(&instance)?;
        let chosen = Physical::choose(&devices, options.selector.as_deref())?;
        let is_metered =
            devices[chosen].identity.kind == DeviceKind::Cpu && processor_time().is_some();
        let shared = Arc::new(Shared {
            context: Context::new(instance, devices.swap_remove(chosen))?,
            shaders: Default::default(),
            pipelines: Default::default(),
            time_limit: options.time_limit,
            short_submissions: options.short_submissions,
            clock: if is_metered { options.clock } else { Clock::Device },
        });
        Ok(Self { shared, idle: Mutex::default(), failure: OnceLock::new() })
    }

    /// Which device and driver this is.
    pub fn identity(&self) -> &Identity {
        &self.shared.context.physical.identity
    }

    /// What its times are measured by, which is the clock that was asked for where that works.
    pub fn clock(&self) -> Clock {
        self.shared.clock
    }

    /// Whether the driver has given up on the device.
    pub fn is_lost(&self) -> bool {
        matches!(self.failure.get(), Some(Error::Lost))
    }

    /// Runs each job from its scene's stated contents, and returns the resources that it lists, in
    /// their own Direct3D format and layout. Every job is checked before any runs.
    ///
    /// One call with many jobs is much faster than many calls. Jobs that share a clone of the same
    /// [`Bytes`] share its upload.
    pub fn run(&self, jobs: &[Job]) -> Result<Vec<Vec<Bytes>>> {
        Ok(self.run_timed(jobs)?.0)
    }

    /// [`Self::run`], with the time that it took.
    pub fn run_timed(&self, jobs: &[Job]) -> Result<(Vec<Vec<Bytes>>, Timing)> {
        if let Some(failure) = self.failure.get() {
            return Err(failure.clone());
        }
        let Shared { context, shaders, pipelines, .. } = &*self.shared;
        shaders.trim();
        pipelines.trim();
        let start = |job| Progress::new(job, plan(&context.physical, shaders, job.scene)?);
        let mut jobs = jobs.iter().map(start).collect::<Result<Vec<_>>>()?;
        let idle = lock(&self.idle).pop();
        let mut executor = idle.map_or_else(|| Executor::new(&self.shared), Ok)?;
        match executor.run(&mut jobs) {
            Ok(timing) => {
                lock(&self.idle).push(executor);
                Ok((jobs.into_iter().map(Progress::finish).collect(), timing))
            }
            Err(error @ (Error::TimedOut(_) | Error::Lost)) => {
                // The device may still be using its objects.
                std::mem::forget(executor);
                Err(self.failure.get_or_init(|| error).clone())
            }
            // Its caches describe commands that never ran, so it is not kept.
            Err(error) => Err(error),
        }
    }
}
