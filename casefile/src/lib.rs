//! Reads and writes case files.
//!
//! TOML becomes a tree that knows its lines (`document`), and is read as typed tables (`syntax`). A
//! [`Case`] lays runs and ports over the original (`plan`), and resolves each side of each run
//! (`resolve`) into a [`Setup`] that can be executed. [`Replay`] goes the other way (`write`), and
//! [`Init`] drafts a first case from shaders or a frame dump (`init`).

#![forbid(unsafe_code)]

mod case;
mod document;
mod error;
mod formula;
mod holdings;
mod init;
mod limits;
mod model;
mod number;
mod plan;
mod project;
mod record;
mod resolve;
mod syntax;
mod write;

pub use case::{Case, Chosen, Ports, has_name, is_case_file};
pub use error::{Error, Mistake, Result};
pub use formula::{Condition, Form, Term, member_formula};
pub use init::{Draft, Dump, Init};
pub use model::*;
pub use plan::runs::ONLY_RUN;
pub use project::{OptionKey, PairTerms, Project, ProjectDraft, Setting, Takes};
pub use record::{Component, Encoding, Field, Layout, Records};
pub use syntax::FILE_NAME;
pub use write::Replay;

/// The JSON Schema of a case file.
pub fn schema() -> schemars::Schema {
    schemars::schema_for!(syntax::Case)
}
