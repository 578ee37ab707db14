//! A setting that lavapipe takes only from the environment.

use std::{env, fs};

const VARIABLE: &str = "GALLIVM_PERF";

/// Has lavapipe compile without optimising, here and in child processes, unless `GALLIVM_PERF` is
/// set. That pays where each shader runs on few pixels, as generated inputs do. It must come before
/// any device is opened.
///
/// Outside Windows, the environment cannot be changed safely while another thread may read it, so
/// this then does nothing. Tests run on threads; they get the setting from `.cargo/config.toml`:
///
/// ```toml
/// [env]
/// GALLIVM_PERF = "nopt"
/// ```
pub fn favour_compile_time() {
    if env::var_os(VARIABLE).is_none() && (cfg!(windows) || is_only_thread()) {
        // SAFETY: Windows locks its environment. Elsewhere there is no other thread, and only this
        // one could start one.
        unsafe { env::set_var(VARIABLE, "nopt") };
    }
}

/// Linux counts a process's threads in one step, where a list of them could miss one.
fn is_only_thread() -> bool {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().any(|line| line == "Threads:\t1")
}

#[test]
fn a_second_thread_is_noticed() {
    assert!(!std::thread::spawn(is_only_thread).join().unwrap());
}
