//! Where results go: standard output, files and folders.

mod console;
mod pending;
mod writer;

pub use console::Console;
pub use pending::Pending;
pub use writer::{WriteError, Writer, destination};
