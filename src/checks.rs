//! Checks in one line, for a Rust project's own tests.

use crate::report::{
    sweep::as_check,
    terminal::{Errors, Summary},
};
use shaders::Source;
use std::{
    env, fmt,
    path::{Path, PathBuf},
    sync::LazyLock,
};
use verify::{
    Verdict, case,
    engine::LazyEngine,
    pair,
    report::{CaseReport, Report},
    sweep,
};

/// Starts a check of two shaders, as `dxparity check ORIGINAL PORT` makes it.
///
/// ```
/// # let pairs = std::path::Path::new("tests/pairs");
/// # let (original, port) = (pairs.join("originals/fxaa.dxbc"), pairs.join("ports/fxaa.frag"));
/// dxparity::check(original, port).run()?.assert_equal();
/// # Ok::<(), dxparity::Error>(())
/// ```
pub fn check(original: impl AsRef<Path>, port: impl AsRef<Path>) -> PairCheck {
    let sources = [original.as_ref(), port.as_ref()].map(Source::new);
    PairCheck { sources, options: pair::Options::default() }
}

/// Starts a check of a case file or its folder, as `dxparity check CASE` makes it.
///
/// ```
/// dxparity::check_case("corpus/plane").run()?.assert_proved();
/// # Ok::<(), dxparity::Error>(())
/// ```
pub fn check_case(path: impl Into<PathBuf>) -> CaseCheck {
    CaseCheck { path: path.into(), options: case::Options::default() }
}

/// Starts a sweep of a case, as `dxparity sweep CASE` makes it. Failures are reported, and not saved.
///
/// ```
/// let sweep = dxparity::sweep("corpus/dust").with(|it| {
///     it.vary.push("particle.POSITION1.x=0..2".into());
///     it.trials = Some(16);
/// });
/// sweep.run()?.assert_equal();
/// # Ok::<(), dxparity::Error>(())
/// ```
pub fn sweep(path: impl Into<PathBuf>) -> Sweep {
    Sweep { path: path.into(), options: sweep::Options::default() }
}

/// A check of two shaders that is yet to run.
#[must_use]
pub struct PairCheck {
    sources: [Source; 2],
    options: pair::Options,
}

/// A check of a case that is yet to run.
#[must_use]
pub struct CaseCheck {
    path: PathBuf,
    options: case::Options,
}

/// A sweep that is yet to run.
#[must_use]
pub struct Sweep {
    path: PathBuf,
    options: sweep::Options,
}

/// What a check or a sweep found. It displays as the command prints it.
#[must_use]
pub struct Checked(pub Report);

/// Why nothing could be checked.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error(transparent)]
    Device(#[from] runtime::Error),
    #[error(transparent)]
    Pair(#[from] pair::Error),
    #[error(transparent)]
    Sweep(#[from] sweep::Error),
}

impl PairCheck {
    /// Changes the options.
    pub fn with(mut self, change: impl FnOnce(&mut pair::Options)) -> Self {
        change(&mut self.options);
        self
    }

    /// Changes how the port is compiled and bound.
    pub fn port(mut self, change: impl FnOnce(&mut Source)) -> Self {
        change(&mut self.sources[1]);
        self
    }

    /// Runs it. Shaders that do the same operations need no device.
    ///
    /// On Linux, tests run sooner with the setting that [`runtime::favour_compile_time`] describes.
    pub fn run(self) -> Result<Checked, Error> {
        runtime::favour_compile_time();
        let stages = [pair::load(&self.sources)?];
        let case = pair::check_lazily(&|| ENGINE.get(), &stages, &self.options)?;
        Ok(Checked::of(case, self.options.seed))
    }
}

impl CaseCheck {
    /// Changes the options.
    pub fn with(mut self, change: impl FnOnce(&mut case::Options)) -> Self {
        change(&mut self.options);
        self
    }

    /// Runs it. A case that cannot be read has the verdict of an error, and says why.
    pub fn run(self) -> Result<Checked, Error> {
        let case = case::check(ENGINE.get()?, &self.path, &self.options);
        Ok(Checked::of(case, self.options.mutants.unwrap_or(0)))
    }
}

impl Sweep {
    /// Changes the options.
    pub fn with(mut self, change: impl FnOnce(&mut sweep::Options)) -> Self {
        change(&mut self.options);
        self
    }

    /// Runs it.
    pub fn run(self) -> Result<Checked, Error> {
        Ok(Checked(as_check(&sweep::run(ENGINE.get()?, &self.path, &self.options, &())?)))
    }
}

impl Checked {
    fn of(case: CaseReport, seed: u64) -> Self {
        Self(Report::new(case.command.clone(), ENGINE.identity(), seed, vec![case]))
    }

    /// The verdict.
    pub fn verdict(&self) -> Verdict {
        self.0.verdict()
    }

    /// Panics with the report, unless the verdict is "equal".
    #[track_caller]
    pub fn assert_equal(&self) {
        assert!(self.verdict() == Verdict::Equal, "{self}");
    }

    /// Panics with the report, unless the verdict is "equal, proved".
    #[track_caller]
    pub fn assert_proved(&self) {
        assert!(self.0.proved, "not proved:\n{self}");
    }
}

impl fmt::Display for Checked {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.cases.iter().try_for_each(|it| write!(f, "{}", Errors(it)))?;
        write!(f, "{}", Summary(&self.0))
    }
}

/// One device serves all tests of a process. `DXPARITY_DEVICE` picks it, as for the command.
static ENGINE: LazyLock<LazyEngine> = LazyLock::new(|| {
    let selector = env::var("DXPARITY_DEVICE").ok();
    LazyEngine::new(runtime::Options { selector, ..runtime::Options::default() }, true)
});
