//! Runs the binary as a user would.

use std::{ffi::OsStr, path::PathBuf, process::Command};

/// How a run of the binary ended.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that either stream holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let said = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(said, "no {text:?} in:\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).expect("standard output is one JSON document")
    }
}

/// The binary, set to run in the project's root with the validation layer on.
pub fn command() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dxparity"));
    command.current_dir(env!("CARGO_MANIFEST_DIR")).env("DXPARITY_VALIDATE", "1");
    command
}

pub fn finish(command: &mut Command) -> Ran {
    let output = command.output().expect("the binary starts");
    let text = |bytes| String::from_utf8(bytes).expect("output is UTF-8");
    let (stdout, stderr) = (text(output.stdout), text(output.stderr));
    let code = output.status.code().unwrap_or_else(|| panic!("killed by a signal:\n{stderr}"));
    Ran { code, stdout, stderr }
}

pub fn dxparity(args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Ran {
    finish(command().args(args))
}

/// A path in the folder of outside test files, for tests that are ignored by default.
pub fn fixture(path: &str) -> PathBuf {
    let root = std::env::var_os("DXPARITY_FIXTURES").expect("DXPARITY_FIXTURES names a folder");
    PathBuf::from(root).join(path)
}

/// A temporary folder that holds these files.
pub fn folder_of(files: &[(&str, &str)]) -> tempfile::TempDir {
    let root = tempfile::TempDir::new().unwrap();
    for (name, contents) in files {
        let path = root.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }
    root
}
