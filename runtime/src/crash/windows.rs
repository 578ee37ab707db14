//! Catches exceptions that nothing else handles, and calls of `abort`.

use super::{Crash, last_words};
use libloading::Library;
use std::{ffi::c_int, ptr};
use windows_sys::Win32::{
    Foundation::{ERROR_COMMITMENT_LIMIT, ERROR_NOT_ENOUGH_MEMORY, GetLastError},
    Storage::FileSystem::WriteFile,
    System::{
        Console::{GetStdHandle, STD_ERROR_HANDLE, STD_OUTPUT_HANDLE},
        Diagnostics::Debug::{EXCEPTION_POINTERS, SetUnhandledExceptionFilter},
        Threading::{GetCurrentProcess, TerminateProcess},
    },
};

const SIGABRT: c_int = 22;

type Signal = unsafe extern "C" fn(c_int, extern "C" fn(c_int)) -> usize;

pub fn install() {
    // SAFETY: the filter lives for ever.
    unsafe { SetUnhandledExceptionFilter(Some(on_exception)) };
    // A driver may use either C library. Left alone, `abort` can exit with 3, which is a verdict.
    for name in ["ucrtbase.dll", "msvcrt.dll"] {
        // SAFETY: both are parts of Windows, with C's `signal`, and are never unloaded.
        unsafe {
            let Ok(library) = Library::new(name) else { continue };
            if let Ok(signal) = library.get::<Signal>(b"signal") {
                signal(SIGABRT, on_abort);
            }
            std::mem::forget(library);
        }
    }
}

extern "system" fn on_exception(_: *const EXCEPTION_POINTERS) -> i32 {
    end()
}

extern "C" fn on_abort(_signal: c_int) {
    end()
}

fn end() -> ! {
    // SAFETY: it only reads this thread's own state.
    let is_memory =
        matches!(unsafe { GetLastError() }, ERROR_NOT_ENOUGH_MEMORY | ERROR_COMMITMENT_LIMIT);
    let (code, words) = last_words(if is_memory { Crash::Memory } else { Crash::Fault });
    // SAFETY: the strings live for ever. Unlike an exit, this runs none of the broken driver's code.
    unsafe {
        for (stream, text) in
            [(STD_ERROR_HANDLE, &words.stderr), (STD_OUTPUT_HANDLE, &words.stdout)]
        {
            let length = text.len() as u32;
            WriteFile(GetStdHandle(stream), text.as_ptr(), length, &mut 0, ptr::null_mut());
        }
        TerminateProcess(GetCurrentProcess(), code.into());
    }
    std::process::abort()
}
