//! Results as people and programs read them.

mod document;
pub mod terminal;

pub use document::Document;
