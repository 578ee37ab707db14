//! One run of the binary that is measured.

#[path = "../../clock.rs"]
mod clock;

use dxparity::verify::report::command_line;
use std::{
    fmt,
    io::{Read, Seek},
    path::Path,
    process::{Command, Stdio},
    time::{Duration, Instant},
};
use wait_timeout::ChildExt;

const POLL: Duration = Duration::from_millis(200);
/// A check that takes this many times its limit by the clock is taken to hang.
const MOST_LOAD: u32 = 10;

/// How a check ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Proved,
    Equal,
    /// The same, and proved as long as no value is NaN or infinite.
    ButForNan,
    Different,
    Inconclusive,
    /// An error, or a crash.
    Error,
    Stopped,
}

impl Outcome {
    pub fn is_equal(self) -> bool {
        matches!(self, Self::Proved | Self::Equal | Self::ButForNan)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

pub struct Ran {
    pub outcome: Outcome,
    /// Its processor time on Linux, and elsewhere its wall time.
    pub time: Duration,
    /// What repeats it in a shell.
    pub command: String,
    /// The port's line, or else its instruction, in each suspect of the explanation.
    pub suspects: Vec<Option<usize>>,
}

/// Runs the binary with the driver's cache off. The arguments start with `check`, the original and the port.
pub fn run(binary: &Path, arguments: &[String], limit: Duration) -> Ran {
    let mut output = tempfile::tempfile().expect("a temporary file");
    let (start, spent) = (Instant::now(), clock::of_children());
    let mut child = Command::new(binary)
        .args(arguments)
        .arg("--json")
        .env("MESA_SHADER_CACHE_DISABLE", "true")
        .env_remove("DXPARITY_VALIDATE")
        .stdout(output.try_clone().unwrap())
        .stderr(Stdio::null())
        .spawn()
        .expect("the binary starts");
    let status = loop {
        let status = child.wait_timeout(POLL).expect("the check can be awaited");
        let time = clock::of_process(child.id()).unwrap_or(start.elapsed());
        if status.is_some() || time > limit || start.elapsed() > limit * MOST_LOAD {
            break status;
        }
    };
    if status.is_none() {
        child.kill().and_then(|()| child.wait()).expect("the check can be stopped");
    }
    let time = clock::of_children().zip(spent).map_or(start.elapsed(), |(now, then)| now - then);
    let mut text = String::new();
    output.rewind().and_then(|()| output.read_to_string(&mut text)).expect("the report is text");
    let report: serde_json::Value = serde_json::from_str(&text).unwrap_or_default();
    let port = &report["cases"][0]["ports"][0];
    let outcome = match status.map(|status| status.code()) {
        Some(Some(0)) if report["proved"] == true => Outcome::Proved,
        Some(Some(0)) if port["proofs"][0]["open_only_for_nan"] == true => Outcome::ButForNan,
        Some(Some(0)) => Outcome::Equal,
        Some(Some(1)) => Outcome::Different,
        Some(Some(3)) => Outcome::Inconclusive,
        Some(_) => Outcome::Error,
        None => Outcome::Stopped,
    };
    let command = command_line(arguments).replacen("dxparity", &binary.to_string_lossy(), 1);
    let suspects = port["runs"][0]["explanation"]["suspects"].as_array();
    let suspects = suspects.into_iter().flatten().map(|suspect| {
        let code = &suspect["port"]["code"];
        // A line of an included file is not the port's line of that number.
        let is_own = code["source"][0].as_str().is_none_or(|it| arguments[2].ends_with(it));
        Some(code["source"][1].as_u64().or(code["instruction"].as_u64()).filter(|_| is_own)?
            as usize)
    });
    Ran { outcome, time, command, suspects: suspects.collect() }
}
