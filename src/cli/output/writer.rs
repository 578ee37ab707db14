//! Files that are written whole or not at all.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::{self, Write},
    path::{Component, Path, PathBuf},
    sync::OnceLock,
};

/// Why a file was not written.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error("{0} is an input of this command; choose another place for the output")]
    Input(PathBuf),
    #[error(
        "{0} is not dxparity's to replace: it did not write that file, or the file has changed \
         since; move it away, or choose another folder for the output"
    )]
    NotOwn(PathBuf),
    #[error("{0} exists; pass --force to replace it")]
    Exists(PathBuf),
    #[error("cannot write {0}: {1}")]
    Io(PathBuf, io::Error),
}

/// Writes output files, never over an input. A file whose name the user did not give goes through
/// [`OwnFiles`](super::OwnFiles).
pub struct Writer {
    inputs: Vec<PathBuf>,
    /// Where they really are, which matters only once an output exists.
    real_inputs: OnceLock<HashSet<PathBuf>>,
}

impl Writer {
    pub fn protecting(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let inputs = inputs.into_iter().map(|path| path.as_ref().to_owned()).collect();
        Self { inputs, real_inputs: OnceLock::new() }
    }

    /// The file that `path` leads to, unless that is an input.
    pub fn check(&self, path: &Path) -> Result<PathBuf, WriteError> {
        let real = destination(path);
        let follow = || self.inputs.iter().filter_map(|it| fs::canonicalize(it).ok()).collect();
        let is_input = real.exists() && self.real_inputs.get_or_init(follow).contains(&real);
        if is_input { Err(WriteError::Input(path.to_owned())) } else { Ok(real) }
    }

    /// Replaces `path` in one step, so that a full disk or Ctrl-C leaves the old file whole.
    pub fn write(&self, path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), WriteError> {
        let real = self.check(path)?;
        replace(&real, bytes.as_ref()).map_err(|error| WriteError::Io(path.to_owned(), error))
    }

    /// Copies the file that `bytes` are about to replace to `NAME.bak`, or to the first free one of
    /// `NAME.2.bak`, `NAME.3.bak`…, and returns where. A file that holds them already needs no copy.
    pub fn back_up(&self, path: &Path, bytes: &[u8]) -> Result<Option<PathBuf>, WriteError> {
        if !path.is_file() {
            return Ok(None);
        }
        let old = fs::read(path).map_err(|error| WriteError::Io(path.to_owned(), error))?;
        let endings = ["bak".into()].into_iter().chain((2..).map(|nth| format!("{nth}.bak")));
        let mut names = endings.map(|it| path.with_added_extension(it));
        let backup = names.find(|it| it.symlink_metadata().is_err()).filter(|_| old != bytes);
        backup.map(|it| self.write(&it, old).map(|()| it)).transpose()
    }

    /// As [`Self::write`], for a file that becomes the user's at once. One that is there stays.
    pub fn create(&self, path: &Path, bytes: &[u8]) -> Result<(), WriteError> {
        match self.check(path)?.is_file() {
            true if fs::read(path).is_ok_and(|old| old == bytes) => Ok(()),
            true => Err(WriteError::Exists(path.to_owned())),
            false => self.write(path, bytes),
        }
    }
}

/// Where a file at `path` would be once its folders are made: `new/../a` is `a`.
pub fn destination(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir && plain.file_name().is_some() && !plain.exists() {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    fs::canonicalize(&plain).unwrap_or(plain)
}

/// Creates a file, and its folder first if that turns out to be missing.
pub fn in_new_folder<T>(folder: &Path, create: impl Fn() -> io::Result<T>) -> io::Result<T> {
    create().or_else(|_| fs::create_dir_all(folder).and_then(|()| create()))
}

/// Writes a file beside `path`, making its folders, and renames it.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Renaming over a device or a pipe, such as /dev/null, would destroy it.
    if path.exists() && !path.is_file() {
        return fs::write(path, bytes);
    }
    let folder = path.parent().unwrap_or(Path::new(""));
    // `make_in` gives the file ordinary permissions, where a temporary file would be private.
    let create = || tempfile::Builder::new().make_in(folder, |path| File::create_new(path));
    let mut file = in_new_folder(folder, create)?;
    file.as_file_mut().write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}
