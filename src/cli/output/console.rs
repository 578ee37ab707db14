//! Standard output and standard error.

use crate::cli::{Fallible, Outcome};
use dxparity::report::Document;
use runtime::CrashMessage;
use serde::Serialize;
use serde_json::json;
use std::{
    fmt::Display,
    io::{self, Write},
};
use verify::Verdict;

/// Standard output, as text or as one JSON document.
#[derive(Clone, Copy)]
pub struct Console {
    pub json: bool,
}

impl Console {
    /// Prints `body` under `--json`, and else `text`.
    pub fn report(self, verdict: Verdict, body: &impl Serialize, text: impl Display) -> Outcome {
        if self.json {
            self.print(serde_json::to_string_pretty(&Document::new(verdict, body))? + "\n")?;
        } else {
            self.print(text)?;
        }
        Ok(verdict)
    }

    /// Prints `text` if writing the files of a result failed, since the result is still worth having.
    pub fn salvage(self, written: Fallible<()>, text: impl Display) -> Fallible<()> {
        if written.is_err() && !self.json {
            self.print(text)?;
        }
        written
    }

    /// Prints text as it is. A reader that has gone away, such as `head`, is no error.
    pub fn print(self, text: impl Display) -> io::Result<()> {
        let mut out = io::BufWriter::new(io::stdout().lock());
        match write!(out, "{text}").and_then(|()| out.flush()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            result => result.map_err(|error| {
                io::Error::new(error.kind(), format!("cannot write to standard output: {error}"))
            }),
        }
    }

    /// Names an error on standard error. The exit code still tells when that cannot be written.
    pub fn complain(message: &str) {
        writeln!(io::stderr(), "error: {message}").ok();
    }

    /// Reports an error that ends the command.
    pub fn fail(self, error: &impl Display) -> Verdict {
        let message = error.to_string();
        let message = message.trim_start_matches("error: ").trim_end();
        Self::complain(message);
        self.report(Verdict::Error, &json!({ "error": message }), "").ok();
        Verdict::Error
    }

    /// Makes a crash, which ends the process on the spot, look like any other error.
    pub fn report_crashes(self) {
        runtime::on_crash(Verdict::Error.code(), |crash| {
            let document = Document::new(Verdict::Error, json!({ "error": crash.to_string() }));
            let stdout = serde_json::to_string_pretty(&document).ok().filter(|_| self.json);
            CrashMessage {
                stdout: stdout.map_or_else(String::new, |text| text + "\n"),
                stderr: format!("error: {crash}\n"),
            }
        });
    }
}
