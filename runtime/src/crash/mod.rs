//! A last message from a process that cannot go on.
//!
//! When memory runs out, Rust aborts, and a driver aborts or uses the null pointer that it got. No
//! error comes back from either, so the system's handler is the only place to say what happened.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::{
    sync::{
        OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

/// Why a process cannot go on.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Crash {
    /// The system refused memory just before.
    #[error(
        "out of memory; use smaller targets, textures or buffers, or give dxparity more memory"
    )]
    Memory,
    /// Anything else.
    #[error(
        "dxparity or the Vulkan driver crashed; if memory is not short, try another driver with \
         --device, and report it"
    )]
    Fault,
}

/// What a crash prints.
#[derive(Debug)]
pub struct CrashMessage {
    /// On standard output.
    pub stdout: String,
    /// On standard error.
    pub stderr: String,
}

/// The exit code, and the words for [`Crash::Memory`] and for [`Crash::Fault`]. They are made
/// beforehand, since a handler may not allocate.
static ENDING: OnceLock<(u8, CrashMessage, CrashMessage)> = OnceLock::new();

/// From now on, a crash prints its `words` and exits with `code`. Only the first call counts.
pub fn on_crash(code: u8, words: impl Fn(Crash) -> CrashMessage) {
    ENDING.get_or_init(|| (code, words(Crash::Memory), words(Crash::Fault)));
    system::install();
}

/// Returns to one thread only, since memory runs out for several at once.
fn last_words(crash: Crash) -> (u8, &'static CrashMessage) {
    static IS_ENDING: AtomicBool = AtomicBool::new(false);
    while IS_ENDING.swap(true, Ordering::Relaxed) {
        thread::sleep(Duration::from_secs(1));
    }
    let (code, memory, fault) = ENDING.wait();
    match crash {
        Crash::Memory => (*code, memory),
        Crash::Fault => (*code, fault),
    }
}
