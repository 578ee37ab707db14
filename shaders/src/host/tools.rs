//! Runs outside programs, each in a folder of its own and under a time limit.

use super::installers;
use std::{
    collections::BTreeMap,
    env,
    ffi::{OsStr, OsString},
    fs::{self, File},
    io, iter,
    path::{self, Path, PathBuf},
    process::{Command, Stdio},
    time::{Duration, SystemTime},
};
use tempfile::TempDir;
use wait_timeout::ChildExt;

/// Generous, since fxc takes minutes to unroll some shaders, and Wine to start for the first time.
const DEFAULT_LIMIT: Duration = Duration::from_secs(180);

/// A program below this size is read, in case it is a script.
const SCRIPT_BYTES: u64 = 64 << 10;

/// An outside program.
#[derive(Debug)]
pub struct Tool {
    /// The names that it may have on `PATH`.
    names: &'static [&'static str],
    /// The environment variable that names it instead.
    variable: &'static str,
    /// Where its installers put it.
    installed: fn() -> Vec<PathBuf>,
    advice: &'static str,
}

const IN_VULKAN_SDK: &str = "It comes with the Vulkan SDK, from vulkan.lunarg.com";

pub(crate) const FXC: Tool = Tool {
    names: &["fxc"],
    variable: "DXPARITY_FXC",
    installed: installers::windows_sdk,
    advice: if cfg!(windows) {
        "It comes with the Windows SDK. Or set DXPARITY_D3DCOMPILER to a 64-bit d3dcompiler_47.dll"
    } else {
        "dxparity's tools/fxc runs your own d3dcompiler_47.dll under Wine. Or compile the shader \
         elsewhere, and pass its bytecode"
    },
};

pub(crate) const GLSLANG: Tool = Tool {
    names: &["glslangValidator", "glslang"],
    variable: "DXPARITY_GLSLANG",
    installed: installers::vulkan_sdk,
    advice: if cfg!(windows) {
        IN_VULKAN_SDK
    } else {
        "It is in Debian's glslang-tools and in the Vulkan SDK"
    },
};

#[cfg(not(feature = "bundled"))]
pub(crate) const SPIRV_VAL: Tool = Tool {
    names: &["spirv-val"],
    variable: "DXPARITY_SPIRV_VAL",
    installed: installers::vulkan_sdk,
    advice: if cfg!(windows) {
        IN_VULKAN_SDK
    } else {
        "It is in Debian's spirv-tools and in the Vulkan SDK; or build dxparity with `--features bundled`"
    },
};

/// Why an outside program gave no answer.
#[derive(Debug, thiserror::Error)]
pub enum ToolError {
    /// It is not installed.
    #[error("cannot find {}: put it on PATH, or its path in {}. {}", .0.names[0], .0.variable, .0.advice)]
    Missing(&'static Tool),
    /// Its variable names no program.
    #[error("cannot find {}: {} is {:?}, which is no file and not on PATH. {}", .0.names[0], .0.variable, .1, .0.advice)]
    Misnamed(&'static Tool, OsString),
    /// It could not be started, or its files could not be written.
    #[error("cannot run {0}: {1}")]
    Io(PathBuf, io::Error),
    /// The HLSL compiler's DLL could not be loaded.
    #[error("cannot load {0}: {1}; DXPARITY_D3DCOMPILER names another")]
    Library(PathBuf, d3dcompiler::Error),
    /// It ran past the time limit.
    #[error("{0} did not finish in {1:?}; DXPARITY_TOOL_SECONDS sets that limit")]
    TimedOut(PathBuf, Duration),
}

impl Tool {
    /// The path or name that its variable gives.
    pub(crate) fn stated(&self) -> Option<OsString> {
        env::var_os(self.variable).filter(|name| !name.is_empty())
    }

    /// At the stated path, or else on `PATH`, or else where its installers put it.
    fn locate(&'static self) -> Result<PathBuf, ToolError> {
        let stated = self.stated();
        let names =
            stated.as_deref().map_or(self.names.iter().map(OsStr::new).collect(), |it| vec![it]);
        let path = env::var_os("PATH").unwrap_or_default();
        // An empty folder would be the current one, whose files the user may not trust.
        let on_path = env::split_paths(&path).filter(|folder| !folder.as_os_str().is_empty());
        let folders = stated.iter().map(|_| PathBuf::new()).chain(on_path);
        let folders = folders.chain(iter::once_with(self.installed).flatten());
        let files = folders.flat_map(|folder| names.iter().map(move |name| folder.join(name)));
        let mut files =
            files.flat_map(|it| [it.with_added_extension(env::consts::EXE_EXTENSION), it]);
        let found = files.find(|path| path.is_file()).and_then(|path| path::absolute(path).ok());
        found.ok_or(
            stated.clone().map_or(ToolError::Missing(self), |it| ToolError::Misnamed(self, it)),
        )
    }

    /// A text that changes whenever the tool may give other results: it covers the program, a
    /// `library` beside it, and the environment by which a wrapper may pick either. That is each
    /// variable that has one of `words` in its name, or that the program reads if it is a script.
    pub(crate) fn identity(
        &'static self,
        library: &str,
        words: &[&str],
    ) -> Result<String, ToolError> {
        let program = self.locate()?;
        let is_small = program.metadata().is_ok_and(|file| file.len() < SCRIPT_BYTES);
        let script = is_small.then(|| fs::read_to_string(&program).ok()).flatten();
        let script = script.unwrap_or_default().replace("${", "$");
        let steers = |name: &str| {
            words.iter().any(|word| name.contains(word)) || script.contains(&format!("${name}"))
        };
        let variables: BTreeMap<_, _> =
            env::vars_os().filter(|(name, _)| name.to_str().is_some_and(steers)).collect();
        let files = [program.with_file_name(library), program].into_iter();
        let files = files.chain(variables.values().map(PathBuf::from));
        Ok(format!("{variables:?} {:?}", Vec::from_iter(files.filter_map(stamp))))
    }
}

/// What changes when a file does.
pub(crate) fn stamp(path: PathBuf) -> Option<(PathBuf, u64, Option<SystemTime>)> {
    let file = path.metadata().ok().filter(fs::Metadata::is_file)?;
    Some((path, file.len(), file.modified().ok()))
}

/// How long a tool may run.
pub(crate) fn time_limit() -> Duration {
    let seconds = env::var("DXPARITY_TOOL_SECONDS").ok().and_then(|text| text.parse().ok());
    seconds.map_or(DEFAULT_LIMIT, Duration::from_secs)
}

/// A temporary folder in which a tool runs. Relative names within it mean the same under Wine.
pub(crate) struct Workshop {
    program: PathBuf,
    folder: TempDir,
}

/// How a tool ended.
pub(crate) struct Ran {
    pub succeeded: bool,
    /// Both of its output streams.
    pub messages: String,
}

impl Workshop {
    pub fn new(tool: &'static Tool) -> Result<Self, ToolError> {
        let program = tool.locate()?;
        match TempDir::with_prefix("dxparity-") {
            Ok(folder) => Ok(Self { program, folder }),
            Err(error) => Err(ToolError::Io(program, error)),
        }
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<(), ToolError> {
        fs::write(self.folder.path().join(name), bytes).map_err(|error| self.failed(error))
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>, ToolError> {
        fs::read(self.folder.path().join(name)).map_err(|error| self.failed(error))
    }

    pub fn run(&self, arguments: &[impl AsRef<OsStr>]) -> Result<Ran, ToolError> {
        let limit = time_limit();
        let mut command = Command::new(&self.program);
        command.args(arguments).current_dir(self.folder.path());
        // A file cannot fill up as a pipe can, nor be held open by what the tool leaves running.
        let log = self.folder.path().join("messages.log");
        let status = run(command, &log, limit).map_err(|error| self.failed(error))?;
        let succeeded = status.ok_or_else(|| ToolError::TimedOut(self.program.clone(), limit))?;
        let messages = super::decode_text(&self.read("messages.log")?).trim().to_owned();
        Ok(Ran { succeeded, messages })
    }

    fn failed(&self, error: io::Error) -> ToolError {
        ToolError::Io(self.program.clone(), error)
    }
}

/// Whether the command succeeded, if it ended in time.
fn run(mut command: Command, log: &Path, limit: Duration) -> io::Result<Option<bool>> {
    let log = File::create(log)?;
    let mut child = command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).spawn()?;
    let status = child.wait_timeout(limit)?;
    if status.is_none() {
        child.kill()?;
        child.wait()?;
    }
    Ok(status.map(|status| status.success()))
}
