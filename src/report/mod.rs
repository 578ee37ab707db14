//! Results as people and programs read them.

mod document;
mod pictures;
pub mod terminal;

pub use document::Document;
pub use pictures::{File, picture_files};
