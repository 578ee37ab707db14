//! Files that belong together, and so replace their earlier versions together.

use super::{OwnFiles, WriteError, Writer, own_files::fingerprint, writer::replace};
use std::{
    fs, io,
    path::{Path, PathBuf},
};
use walkdir::WalkDir;

/// The subfolder in which the files wait.
const WAITING: &str = ".dxparity-pending";

/// New files for a folder. Until [`Self::commit`], whatever ends the command leaves the old ones.
pub struct Pending {
    own: OwnFiles,
    /// Whether this process, and not the one that started it, commits the files or drops them.
    is_owner: bool,
}

impl Pending {
    /// Starts with no files, whatever an interrupted command has left waiting.
    pub fn start(folder: &Path) -> Result<Self, WriteError> {
        let pending = Self { own: OwnFiles::with_report(folder)?, is_owner: true };
        pending.clear().map_err(|error| WriteError::Io(pending.waiting(), error))?;
        Ok(pending)
    }

    /// Adds to the files that another process has started.
    pub fn join(folder: &Path) -> Self {
        Self { own: OwnFiles::of(folder), is_owner: false }
    }

    /// Where a file will be.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.own.path(name)
    }

    /// The files that are there now, and may be replaced.
    pub fn own(&self) -> &OwnFiles {
        &self.own
    }

    /// Adds files, each with its name within the folder.
    pub fn add(
        &self,
        writer: &Writer,
        files: impl IntoIterator<Item = (impl AsRef<Path>, Vec<u8>)>,
    ) -> Result<(), WriteError> {
        files.into_iter().try_for_each(|(name, bytes)| {
            let path = self.path(&name);
            writer.check(&path)?;
            replace(&self.waiting().join(name), &bytes).map_err(|error| WriteError::Io(path, error))
        })
    }

    /// Moves the files into place, unless one would replace an input or a file of the user's.
    pub fn commit(self, writer: &Writer) -> Result<(), WriteError> {
        let (waiting, mut names) = (self.waiting(), Vec::new());
        for entry in WalkDir::new(&waiting).sort_by_file_name() {
            let entry = entry.map_err(|error| WriteError::Io(waiting.clone(), error.into()))?;
            if let (true, Ok(name)) =
                (entry.file_type().is_file(), entry.path().strip_prefix(&waiting))
            {
                names.push(name.to_owned());
            }
        }
        let (mut moves, mut claims) = (Vec::new(), Vec::new());
        for name in &names {
            let from = waiting.join(name);
            claims.push((name.as_path(), fingerprint(&read(&from)?)));
            moves.push((writer.check(&self.path(name))?, from));
        }
        self.own.claim(&claims)?;
        // New folders take room, so they are all made before the first file is replaced.
        for folder in moves.iter().filter_map(|(to, _)| to.parent()) {
            fs::create_dir_all(folder).map_err(|error| WriteError::Io(folder.to_owned(), error))?;
        }
        for (to, from) in moves {
            // A link may lead to a device, which must stay one, or to another disk.
            if to.exists() && !to.is_file() || fs::rename(&from, &to).is_err() {
                writer.write(&to, read(&from)?)?;
            }
        }
        Ok(())
    }

    fn waiting(&self) -> PathBuf {
        self.path(WAITING)
    }

    fn clear(&self) -> io::Result<()> {
        if self.waiting().exists() { fs::remove_dir_all(self.waiting()) } else { Ok(()) }
    }
}

fn read(path: &Path) -> Result<Vec<u8>, WriteError> {
    fs::read(path).map_err(|error| WriteError::Io(path.to_owned(), error))
}

impl Drop for Pending {
    fn drop(&mut self) {
        if self.is_owner {
            // What cannot be removed now is an error for the next command that starts here.
            self.clear().ok();
        }
    }
}
