//! Results as people and programs read them.

pub mod bench;
pub mod diff;
mod document;
mod folder;
mod generated;
mod html;
mod junit;
mod markdown;
mod markup;
mod outline;
mod pictures;
mod private;
mod proof;
pub mod sweep;
pub mod terminal;

pub use document::{Document, schema};
pub use folder::Folder;
pub use html::Gallery;
pub use junit::junit;
pub use markdown::markdown;
pub use outline::problems;
pub use pictures::picture_files;
pub use private::{redact, redact_run};

/// A file's path within a folder, with forward slashes, and its contents.
pub type File = (String, Vec<u8>);
