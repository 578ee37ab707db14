//! Microsoft's HLSL compiler: `fxc` in a process of its own, or its DLL in this one.

use super::includes::{Bundle, find};
use crate::{
    ToolError, decode_text,
    host::{FXC, Workshop, stamp, time_limit},
    read_text,
};
use d3dcompiler::{Compiler, Options};
use std::{
    env, io,
    path::{self, Path, PathBuf},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
};

const DLL: &str = "d3dcompiler_47.dll";

/// The compiler recurses over expressions and statements.
const STACK_BYTES: usize = 64 << 20;

pub(super) enum Fxc {
    Program,
    Library(PathBuf),
}

/// How a compilation ended.
pub(super) struct Answer {
    /// The container, unless the source was refused.
    pub code: Option<Vec<u8>>,
    pub messages: String,
}

impl Fxc {
    /// On Windows a DLL, unless a program is asked for: the stated one, or else the system's.
    pub fn choose() -> Self {
        if !cfg!(windows) || FXC.stated().is_some() {
            return Self::Program;
        }
        let stated = env::var_os("DXPARITY_D3DCOMPILER").and_then(|it| path::absolute(it).ok());
        let own = || Some(Path::new(&env::var_os("SystemRoot")?).join("System32").join(DLL));
        stated.or_else(|| own().filter(|it| it.is_file())).map_or(Self::Program, Self::Library)
    }

    /// A text that changes whenever the compiler may give other results.
    pub fn identity(&self) -> Result<String, ToolError> {
        match self {
            Self::Program => FXC.identity(DLL, &["FXC", "D3DCOMPILER"]),
            Self::Library(dll) => Ok(format!("{:?}", stamp(dll.clone()))),
        }
    }

    pub fn run(&self, bundle: &Bundle, options: &Options) -> Result<Answer, ToolError> {
        match self {
            Self::Program => run_program(bundle, options),
            Self::Library(dll) => run_library(dll, bundle, options),
        }
    }
}

fn run_program(bundle: &Bundle, options: &Options) -> Result<Answer, ToolError> {
    let Options { profile, entry, flags, definitions } = options;
    let mut arguments = ["-nologo", "-T", profile, "-E", entry].map(String::from).to_vec();
    arguments.extend(flags.iter().map(|flag| format!("-{flag}")));
    arguments.extend(definitions.iter().flat_map(|it| ["-D".into(), it.clone()]));
    arguments.extend(bundle.folders.iter().flat_map(|it| ["-I".into(), it.display().to_string()]));
    arguments.extend(["-Fo".into(), "shader.dxbc".into(), Bundle::name(0)]);
    let workshop = Workshop::new(&FXC)?;
    bundle.write(&workshop)?;
    let mut ran = workshop.run(&arguments)?;
    // The compiler numbers each of its errors. A failure with no number may be Wine's, which now
    // and then meets a server that is just shutting down.
    if !ran.succeeded && !ran.messages.contains("error X") {
        ran = workshop.run(&arguments)?;
    }
    let code = ran.succeeded.then(|| workshop.read("shader.dxbc")).transpose()?;
    Ok(Answer { code, messages: ran.messages })
}

/// A call cannot be stopped, so it gets a thread, which is left behind if time runs out.
fn run_library(dll: &Path, bundle: &Bundle, options: &Options) -> Result<Answer, ToolError> {
    let compiler = Compiler::load(dll).map_err(|error| ToolError::Library(dll.into(), error))?;
    let (bundle, options) = (bundle.clone(), options.clone());
    let (sender, answer) = mpsc::channel();
    let compile = move || {
        let include = |name: &str, parent: Option<&Path>| include(&bundle, name, parent);
        sender.send(compiler.compile(&Bundle::name(0), &bundle.files[0].1, &options, &include)).ok()
    };
    let failed = |error| ToolError::Io(dll.into(), error);
    thread::Builder::new().stack_size(STACK_BYTES).spawn(compile).map_err(failed)?;
    let compiled = answer.recv_timeout(time_limit()).map_err(|error| match error {
        RecvTimeoutError::Timeout => ToolError::TimedOut(dll.into(), time_limit()),
        RecvTimeoutError::Disconnected => failed(io::Error::other("it crashed")),
    })?;
    let compiled = compiled.map_err(|error| failed(io::Error::other(error)))?;
    Ok(Answer { code: compiled.code, messages: decode_text(&compiled.messages).trim().to_owned() })
}

/// One of the bundle's files, or else one on disk, where `fxc` would look for it.
fn include(bundle: &Bundle, name: &str, parent: Option<&Path>) -> Option<(PathBuf, String)> {
    if let Some(index) = (0..bundle.files.len()).find(|&index| Bundle::name(index) == name) {
        return Some(bundle.files[index].clone());
    }
    let folders = parent.and_then(Path::parent).into_iter();
    let mut folders = folders.chain(bundle.folders.iter().map(PathBuf::as_path));
    let path = folders.find_map(|folder| find(folder, name));
    let path = path.or_else(|| Some(PathBuf::from(name)).filter(|it| it.is_absolute()))?;
    Some((path.clone(), read_text(&path).ok()?))
}
