//! Times the passes of a submission.

use crate::{Result, vulkan::Recorder};
use std::time::Duration;

/// What the passes are timed by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Clock {
    /// The device's timestamps, which cost nothing.
    #[default]
    Device,
    /// Under a software rasteriser on Unix, the processor time of this whole process, which other
    /// programs hardly disturb. It costs two more submissions. Elsewhere it is [`Self::Device`].
    Processor,
}

/// Runs what has been recorded, then `passes` alone, and gives the processor time of those.
pub fn on_processor(
    recorder: &mut Recorder,
    limit: Duration,
    passes: impl FnOnce(&Recorder),
) -> Result<Duration> {
    recorder.submit(limit)?;
    recorder.begin()?;
    passes(recorder);
    let start = processor_time().unwrap_or_default();
    recorder.submit(limit)?;
    let end = processor_time().unwrap_or_default();
    recorder.begin()?;
    Ok(end.saturating_sub(start))
}

/// What all threads of this process have used. Windows counts it in steps that are too coarse.
pub fn processor_time() -> Option<Duration> {
    #[cfg(unix)]
    {
        // SAFETY: all zeros are a valid `timespec`, and the call only writes to it.
        unsafe {
            let mut time: libc::timespec = std::mem::zeroed();
            let status = libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time);
            (status == 0).then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
        }
    }
    #[cfg(not(unix))]
    None
}
