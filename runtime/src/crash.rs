//! A last message from a process that cannot go on.
//!
//! When memory runs out, Rust aborts, and a driver aborts or uses the null pointer that it got. No
//! error comes back from either, so the signal is the only place to say what happened.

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
pub struct LastWords {
    /// On standard output.
    pub stdout: String,
    /// On standard error.
    pub stderr: String,
}

/// From now on, a crash prints its `words` and exits with `code`. It works on Unix, and only the
/// first call counts.
pub fn on_crash(code: u8, words: impl Fn(Crash) -> LastWords) {
    #[cfg(unix)]
    unix::install(code, words(Crash::Memory), words(Crash::Fault));
    #[cfg(not(unix))]
    let _ = (code, words);
}

#[cfg(unix)]
mod unix {
    use super::LastWords;
    use std::{
        ffi::c_int,
        io,
        sync::{
            OnceLock,
            atomic::{AtomicBool, Ordering},
        },
    };

    /// Made beforehand, since a signal handler may not allocate.
    static ENDING: OnceLock<(u8, LastWords, LastWords)> = OnceLock::new();

    pub fn install(code: u8, memory: LastWords, fault: LastWords) {
        ENDING.get_or_init(|| (code, memory, fault));
        // SAFETY: all zeros are a valid `sigaction`, and `end` does only what a handler may.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = end as extern "C" fn(c_int) as libc::sighandler_t;
            // After a stack overflow, only the spare stack has room.
            action.sa_flags = libc::SA_ONSTACK;
            for signal in [libc::SIGABRT, libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE] {
                libc::sigaction(signal, &action, std::ptr::null_mut());
            }
        }
    }

    extern "C" fn end(_signal: c_int) {
        static IS_ENDING: AtomicBool = AtomicBool::new(false);
        let is_memory = io::Error::last_os_error().raw_os_error() == Some(libc::ENOMEM);
        let (code, memory, fault) = ENDING.wait();
        let LastWords { stdout, stderr } = if is_memory { memory } else { fault };
        // SAFETY: these calls are safe within a handler, and the strings live for ever.
        unsafe {
            // Memory runs out for several threads at once, and only one may speak.
            while IS_ENDING.swap(true, Ordering::Relaxed) {
                libc::pause();
            }
            libc::write(libc::STDERR_FILENO, stderr.as_ptr().cast(), stderr.len());
            libc::write(libc::STDOUT_FILENO, stdout.as_ptr().cast(), stdout.len());
            libc::_exit((*code).into());
        }
    }
}
