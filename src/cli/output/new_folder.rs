//! A folder of results that does not exist yet.

use super::{
    OwnFiles, WriteError, Writer,
    own_files::{fingerprint, line},
    writer::{destination, in_new_folder},
};
use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Mutex, OnceLock},
};
use tempfile::TempDir;

/// It is filled under another name, and then renamed. Nothing in it can be the user's, so its files
/// need no check and no rename of their own, which take longer than a small file's writing does.
pub struct NewFolder {
    path: PathBuf,
    /// It is made for the first file.
    waiting: OnceLock<io::Result<TempDir>>,
    /// Each file's name, and its line for the list of [`OwnFiles`].
    written: Mutex<Vec<(PathBuf, String)>>,
}

impl NewFolder {
    /// `None` if something is at the path.
    pub fn at(path: &Path) -> Option<Self> {
        let path = destination(path);
        let is_free = path.symlink_metadata().is_err() && path.file_name().is_some();
        is_free.then(|| Self { path, waiting: OnceLock::new(), written: Mutex::default() })
    }

    pub fn write(&self, name: &Path, bytes: &[u8]) -> Result<(), WriteError> {
        let failed = |error| WriteError::Io(self.path.join(name), error);
        let parent = self.path.parent().unwrap_or(Path::new(""));
        let make = || tempfile::Builder::new().prefix(".dxparity-").tempdir_in(parent);
        let waiting = self.waiting.get_or_init(|| in_new_folder(parent, make)).as_ref();
        let waiting = waiting.map_err(|it| failed(io::Error::new(it.kind(), it.to_string())))?;
        let path = waiting.path().join(name);
        let file = in_new_folder(path.parent().unwrap_or(&path), || File::create_new(&path));
        file.map_err(failed)?.write_all(bytes).map_err(|error| {
            fs::remove_file(&path).ok();
            failed(error)
        })?;
        let entry = (name.to_owned(), line(name, &fingerprint(bytes)));
        self.written.lock().expect("no writer panics").push(entry);
        Ok(())
    }

    /// Gives the folder its name, unless no file was written.
    pub fn commit(self, writer: &Writer) -> Result<(), WriteError> {
        let Some(Ok(waiting)) = self.waiting.into_inner() else { return Ok(()) };
        let written = self.written.into_inner().expect("no writer panics");
        OwnFiles::of(waiting.path()).list(written.iter().map(|it| it.1.clone()))?;
        if self.path.symlink_metadata().is_err() && fs::rename(&waiting, &self.path).is_ok() {
            return Ok(());
        }
        // Another command has made the folder meanwhile, or Windows holds one of the files open.
        let own = OwnFiles::of(&self.path);
        written.iter().try_for_each(|(name, _)| {
            let bytes = fs::read(waiting.path().join(name));
            own.write(writer, name, &bytes.map_err(|error| WriteError::Io(own.path(name), error))?)
        })
    }
}

#[test]
fn a_folder_that_appears_meanwhile_keeps_its_files() {
    let parent = TempDir::new().unwrap();
    let (path, writer) = (parent.path().join("out"), Writer::protecting([""; 0]));
    let folder = NewFolder::at(&path).unwrap();
    ["a", "b"].iter().for_each(|name| folder.write(name.as_ref(), b"new").unwrap());
    fs::create_dir(&path).unwrap();
    fs::write(path.join("b"), "the user's").unwrap();
    assert!(matches!(folder.commit(&writer), Err(WriteError::NotOwn(_))));
    let texts = ["a", "b"].map(|name| fs::read_to_string(path.join(name)).unwrap());
    assert_eq!(texts, ["new", "the user's"]);
    assert_eq!(fs::read_dir(&parent).unwrap().count(), 1);
}
