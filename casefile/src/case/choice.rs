//! Which ports take part in a command.

use super::Case;
use crate::{Error, Expect, Result, Side};
use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

/// A choice among a case's ports.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Ports {
    /// All but those that run on request.
    #[default]
    Usual,
    /// Those too.
    All,
    /// Ports by name, and shader files that together make one more. The verdict is theirs alone,
    /// whatever the case expects of them.
    Picked(Vec<String>),
}

impl Ports {
    /// The choice that `--port` and `--all-ports` make.
    pub fn new(picked: &[String], all: bool) -> Self {
        match (all, picked) {
            (true, _) => Self::All,
            (false, []) => Self::Usual,
            (false, picked) => Self::Picked(picked.to_vec()),
        }
    }
}

/// A port that takes part, or is listed as skipped.
#[derive(Clone, Copy, Debug)]
pub struct Chosen {
    /// Its index in [`Case::ports`].
    pub port: usize,
    /// The verdict that it should get under this choice.
    pub expect: Expect,
    /// Why it does not run.
    pub skipped: Option<&'static str>,
}

impl Case {
    /// The ports to report on. Files among the picked ones are added to the case.
    pub fn choose(&mut self, ports: &Ports) -> Result<Vec<Chosen>> {
        let Ports::Picked(picks) = ports else {
            let chosen = self.ports.iter().enumerate().map(|(port, own)| {
                let waits = own.on_request && *ports == Ports::Usual;
                let skipped = waits.then_some("runs on request, with --port or --all-ports");
                Chosen { port, expect: own.expect, skipped }
            });
            return Ok(chosen.collect());
        };
        let is_file = |pick: &&String| self.side(pick).is_err() && looks_like_file(pick.as_ref());
        let (files, names): (Vec<_>, Vec<_>) = picks.iter().partition(is_file);
        let mut sides =
            names.iter().map(|name| self.side(name)).collect::<Result<BTreeSet<_>>>()?;
        if !files.is_empty() {
            sides.insert(self.add_port(&files.iter().map(PathBuf::from).collect::<Vec<_>>())?);
        }
        let chosen = |side| match side {
            Side::Port(port) => Ok(Chosen { port, expect: Expect::Equal, skipped: None }),
            Side::Original => Err(Error::new(
                &self.path,
                None,
                "--port takes a port, and the original is none; `dxparity run` runs it alone",
            )),
        };
        sides.into_iter().map(chosen).collect()
    }
}

/// A mistyped name should be answered with the case's ports, and a mistyped path with "no such file".
fn looks_like_file(pick: &Path) -> bool {
    pick.is_file() || pick.extension().is_some() || pick.components().count() > 1
}
