//! The `dxparity` command.

#![forbid(unsafe_code)]

mod cli;

use std::{process::ExitCode, thread};

/// What Linux gives a main thread. Windows gives an eighth of it.
const STACK_BYTES: usize = 8 << 20;

fn main() -> ExitCode {
    let thread =
        cfg!(windows).then(|| thread::Builder::new().stack_size(STACK_BYTES).spawn(cli::main));
    match thread {
        Some(Ok(thread)) => thread.join().unwrap_or(verify::Verdict::Error.code().into()),
        _ => cli::main(),
    }
}
