//! The check of each port, and what is said of it.

use super::Task;
use crate::cli::{Fallible, output::Console};
use serde::{Deserialize, Serialize};
use std::{
    env,
    ffi::OsString,
    io::{Seek, Write},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};
use verify::Verdict;
use wait_timeout::ChildExt;

/// What became of one shader. `check --json` gives the first three fields.
#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub verdict: Verdict,
    #[serde(default)]
    pub proved: bool,
    pub error: Option<String>,
    #[serde(skip_deserializing)]
    pub original: String,
    /// `None` if no file was written.
    #[serde(skip_deserializing)]
    pub port: Option<PathBuf>,
    /// The command that checks the port again.
    #[serde(skip_deserializing)]
    pub command: Option<String>,
    #[serde(skip_deserializing)]
    pub notes: Vec<&'static str>,
}

impl Entry {
    /// Runs `check` in a process of its own, since a driver that crashes takes its process with it.
    pub fn checked(
        task: &Task,
        port: &Path,
        options: &[OsString],
        timeout: Duration,
    ) -> Fallible<Self> {
        let mut copy = tempfile::Builder::new().suffix(".dxbc").tempfile()?;
        copy.write_all(&task.found.bytes)?;
        let mut output = tempfile::tempfile()?;
        let mut command = Command::new(env::current_exe()?);
        command
            .args(["check", "--json"])
            .args(options)
            .arg("--")
            .args([task.file.as_deref().unwrap_or(copy.path()), port]);
        let mut child = command
            .stdin(Stdio::null())
            .stdout(output.try_clone()?)
            .stderr(Stdio::null())
            .spawn()?;
        let Some(status) = child.wait_timeout(timeout)? else {
            child.kill().and_then(|()| child.wait())?;
            return Err(format!(
                "the check did not end in {} s; --timeout sets that limit",
                timeout.as_secs()
            )
            .into());
        };
        output.rewind()?;
        serde_json::from_reader(std::io::BufReader::new(output))
            .map_err(|_| format!("the check ended with {status}").into())
    }

    pub fn failed(error: impl ToString) -> Self {
        let (verdict, error) = (Verdict::Error, Some(error.to_string()));
        Self {
            verdict,
            proved: false,
            error,
            original: String::new(),
            port: None,
            command: None,
            notes: Vec::new(),
        }
    }

    fn outcome(&self) -> &'static str {
        match self.verdict {
            Verdict::Equal if self.proved => "equal, proved",
            Verdict::Equal => "equal, tested",
            Verdict::Different => "DIFFERENT",
            Verdict::Inconclusive => "INCONCLUSIVE",
            Verdict::Error if self.port.is_some() => "NOT CHECKED",
            Verdict::Error => "not written",
        }
    }
}

pub fn summary(entries: &[Entry]) -> String {
    let (mut text, mut counts) = (String::new(), std::collections::BTreeMap::new());
    for entry in entries {
        *counts.entry((entry.verdict, !entry.proved, entry.outcome())).or_insert(0) += 1;
        let Some(port) = &entry.port else {
            entry.error.iter().for_each(|it| Console::complain(it));
            continue;
        };
        text += &format!("{}: {}\n", port.display(), entry.outcome());
        let lines = entry.notes.iter().copied().chain(entry.error.iter().flat_map(|it| it.lines()));
        text.extend(lines.map(|it| format!("  {it}\n")));
        text.extend(
            entry
                .command
                .iter()
                .filter(|_| !entry.proved)
                .map(|it| format!("  For the full report: {it}\n")),
        );
    }
    let counts = Vec::from_iter(
        counts.into_iter().map(|((.., outcome), count)| format!("{count} {outcome}")),
    );
    text.extend(
        (entries.len() > 1).then(|| format!("{} shaders: {}\n", entries.len(), counts.join("; "))),
    );
    text
}
