//! Catches the signals of a crash.

use super::{Crash, CrashMessage, last_words};
use std::{ffi::c_int, io};

pub fn install() {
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
    let is_memory = io::Error::last_os_error().raw_os_error() == Some(libc::ENOMEM);
    let (code, CrashMessage { stdout, stderr }) =
        last_words(if is_memory { Crash::Memory } else { Crash::Fault });
    // SAFETY: these calls are safe within a handler, and the strings live for ever.
    unsafe {
        libc::write(libc::STDERR_FILENO, stderr.as_ptr().cast(), stderr.len());
        libc::write(libc::STDOUT_FILENO, stdout.as_ptr().cast(), stdout.len());
        libc::_exit(code.into());
    }
}
