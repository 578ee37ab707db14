//! Runs the binary as a user would.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
    process::Command,
};

/// A vertex shader whose one triangle covers the viewport.
pub const COVER: &str = "vs_5_0
    dcl_input_sgv v0.x, vertex_id
    dcl_output_siv o0.xyzw, position
    ieq r0.xy, v0.xxxx, l(1, 2, 0, 0)
    movc o0.xy, r0.yxyy, l(3.0), l(-1.0)
    mov o0.zw, l(1.0)
    ret";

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

/// Runs `check` in a folder, with arguments that are split at spaces.
pub fn check(root: impl AsRef<Path>, arguments: &str) -> Ran {
    finish(command().current_dir(root).arg("check").args(arguments.split(' ')))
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
