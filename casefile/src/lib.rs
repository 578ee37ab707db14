//! Reads and writes case files.

#![forbid(unsafe_code)]
#![allow(unused, reason = "the loader is on its way")]

mod model;
mod record;
pub mod stub;

pub use model::*;
pub use record::*;

use crate::stub::Shader;
use d3d11::{Bytes, Scene};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

/// A result with this crate's error.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a case cannot be used.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// A mistake, with its file, line and cause.
    #[error("{0}")]
    Invalid(String),
    /// A file marked `optional` is absent: the side is to be shown as skipped.
    #[error("skipped: {0} is absent")]
    Skipped(PathBuf),
}

/// A case file. Nothing but TOML is read until a side is resolved. `Send + Sync`.
pub struct Case {
    /// The file.
    pub path: PathBuf,
    /// What reports call it.
    pub name: String,
    /// What it says about itself.
    pub description: Option<String>,
    /// Its labels, in the order written.
    pub labels: Vec<(String, Label)>,
    /// Where its inputs come from.
    pub marks: Vec<(String, Mark)>,
    /// Its runs; at least one.
    pub runs: Vec<Run>,
    /// Its ports.
    pub ports: Vec<Port>,
    /// Its measurements, in the order written.
    pub measurements: Vec<Measurement>,
}

fn pending<T>() -> Result<T> {
    Err(Error::Invalid("case files cannot be read yet".into()))
}

impl Case {
    /// Reads a case file, or the `case.toml` of a folder.
    pub fn load(path: &Path) -> Result<Self> {
        pending()
    }
    /// Reads the text of a case file that lies at `path`.
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        pending()
    }
    /// The case file and those that it extends.
    pub fn sources(&self) -> Vec<PathBuf> {
        Vec::new()
    }
    /// The index of the run with a name.
    pub fn run(&self, name: &str) -> Result<usize> {
        pending()
    }
    /// The original or the port with a name.
    pub fn side(&self, name: &str) -> Result<Side> {
        pending()
    }
    /// Adds a port from shader files, with the settings of a fitting port or else of the original.
    pub fn add_port(&mut self, files: &[PathBuf]) -> Result<Side> {
        pending()
    }
    /// One side of one run. Whatever sides and runs have in common is loaded once, and shared.
    pub fn resolve(&self, run: usize, side: Side) -> Result<Setup> {
        pending()
    }
    /// The same with changes, of which nothing is kept.
    pub fn resolve_with(&self, run: usize, side: Side, overrides: &Overrides) -> Result<Setup> {
        pending()
    }
    /// The records of a buffer on a side, whether or not a pass uses it.
    pub fn records(
        &self,
        run: usize,
        side: Side,
        buffer: &str,
        overrides: &Overrides,
    ) -> Result<Records> {
        pending()
    }
    /// The numbers of a named value in a run.
    pub fn value(&self, run: usize, name: &str) -> Result<Vec<f64>> {
        pending()
    }
    /// What a measurement, by index, reads on one side of one run.
    pub fn quantity(&self, measurement: usize, run: usize, side: Side) -> Result<Quantity> {
        pending()
    }
    /// What a measurement is expected to be in a run, given the results of earlier ones.
    pub fn limits(
        &self,
        measurement: usize,
        run: usize,
        earlier: &[(String, Vec<f64>)],
    ) -> Result<Option<Limits>> {
        pending()
    }
    /// The sweeps that the case declares.
    pub fn sweeps(&self) -> Result<Vec<Sweep>> {
        pending()
    }
    /// The variables of `NAME=DOMAIN`, where a domain is `all`, `special`, `1,2,3`, `0..6.28` or `log:1..1e6`.
    pub fn vary(&self, run: usize, text: &str) -> Result<Vec<Variable>> {
        pending()
    }
    /// The text of a case, to be saved in `folder`, that checks one side of one run with overrides.
    pub fn save_focus(
        &self,
        folder: &Path,
        run: usize,
        side: Side,
        overrides: &Overrides,
        property: Option<&Property>,
    ) -> Result<String> {
        pending()
    }
    /// For a case that [`Self::save_focus`] wrote, the overrides of its one run.
    pub fn focus(&self) -> Result<Option<Overrides>> {
        pending()
    }
}

/// Two scenes to be written as a case.
pub struct Replay<'a> {
    /// What the case says about itself.
    pub description: &'a str,
    /// The original's scene.
    pub original: &'a Scene<Arc<Shader>>,
    /// The port's scene, if there is a port.
    pub port: Option<&'a Scene<Arc<Shader>>>,
    /// The original's resources to compare, each with the port's of the same name.
    pub outputs: &'a [d3d11::ResourceId],
}

impl Replay<'_> {
    /// `case.toml` and the files that it needs, by paths relative to its folder.
    pub fn files(&self) -> Result<Vec<(PathBuf, Vec<u8>)>> {
        pending()
    }
}
