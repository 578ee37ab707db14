//! Where results go: standard output, files and folders.

mod console;
mod new_folder;
mod own_files;
mod pending;
mod unlisted;
mod writer;

pub use console::Console;
pub use new_folder::NewFolder;
pub use own_files::OwnFiles;
pub use pending::Pending;
pub use writer::{WriteError, Writer, destination};
