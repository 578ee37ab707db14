//! Tells the files that dxparity wrote from the user's.
//!
//! The user names a folder and dxparity the files in it, so the folder keeps a list of what was
//! written there. A file may be replaced only while it still has a hash from that list.

use super::{
    WriteError, Writer, unlisted,
    writer::{in_new_folder, replace},
};
use std::{
    collections::HashSet,
    fs::{self, OpenOptions},
    io::Write,
    path::{Path, PathBuf},
};
use walkdir::WalkDir;

/// The files of a folder that dxparity wrote, and that nobody has changed since.
pub struct OwnFiles {
    folder: PathBuf,
    /// The lines of the list, each a [`fingerprint`] and a name within the folder.
    listed: HashSet<String>,
}

impl OwnFiles {
    /// The list's name. It only ever grows, so that commands can share a folder and be killed.
    pub const LIST: &str = ".dxparity-files";

    pub fn of(folder: &Path) -> Self {
        let text = shaders::read_text(&folder.join(Self::LIST)).unwrap_or_default();
        Self { folder: folder.to_owned(), listed: text.lines().map(String::from).collect() }
    }

    /// As [`Self::of`], after listing a report that was written without a list.
    pub fn with_report(folder: &Path) -> Result<Self, WriteError> {
        let own = Self::of(folder);
        if !own.listed.is_empty() {
            return Ok(own);
        }
        let names = unlisted::untouched_report(folder);
        own.list(names.iter().filter_map(|name| own.present_line(name)))?;
        Ok(Self::of(folder))
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.join(name)
    }

    /// Fails if replacing `name` would lose a file of the user's.
    pub fn check(&self, name: &Path) -> Result<(), WriteError> {
        let path = self.path(name);
        // A device behind a link is written to, and not replaced.
        let holds_nothing = path.symlink_metadata().is_err() || path.exists() && !path.is_file();
        let is_own = || self.present_line(name).is_some_and(|line| self.listed.contains(&line));
        if holds_nothing || is_own() { Ok(()) } else { Err(WriteError::NotOwn(path)) }
    }

    /// Whether a subfolder holds nothing of the user's.
    pub fn has_all_in(&self, subfolder: &Path) -> bool {
        let mut entries = WalkDir::new(self.path(subfolder)).into_iter().flatten();
        entries.all(|entry| {
            entry.path().strip_prefix(&self.folder).is_ok_and(|name| self.check(name).is_ok())
        })
    }

    /// Lists files that are about to be written, each with its [`fingerprint`], unless one of them would
    /// replace a file of the user's that has other contents.
    pub fn claim(&self, files: &[(&Path, String)]) -> Result<(), WriteError> {
        for (name, hash) in files {
            let is_same = || self.present_line(name) == Some(line(name, hash));
            self.check(name).or_else(|error| if is_same() { Ok(()) } else { Err(error) })?;
        }
        self.list(files.iter().map(|(name, hash)| line(name, hash)))
    }

    /// Claims one file, and writes it.
    pub fn write(&self, writer: &Writer, name: &Path, bytes: &[u8]) -> Result<(), WriteError> {
        let path = self.path(name);
        let real = writer.check(&path)?;
        self.claim(&[(name, fingerprint(bytes))])?;
        replace(&real, bytes).map_err(|error| WriteError::Io(path, error))
    }

    fn present_line(&self, name: &Path) -> Option<String> {
        Some(line(name, &fingerprint(&fs::read(self.path(name)).ok()?)))
    }

    pub(super) fn list(&self, lines: impl Iterator<Item = String>) -> Result<(), WriteError> {
        // The line end comes first, in case a full disk has cut the last line short.
        let new = lines.filter(|line| !self.listed.contains(line));
        let text: String = new.map(|line| format!("\n{line}")).collect();
        if text.is_empty() {
            return Ok(());
        }
        let path = self.path(Self::LIST);
        in_new_folder(&self.folder, || OpenOptions::new().append(true).create(true).open(&path))
            .and_then(|mut file| file.write_all(text.as_bytes()))
            .map_err(|error| WriteError::Io(path, error))
    }
}

/// Tells contents apart. It guards against accidents, for which SHA-256 would be needlessly slow.
pub fn fingerprint(bytes: &[u8]) -> String {
    format!("{:032x}", twox_hash::XxHash3_128::oneshot(bytes))
}

pub fn line(name: &Path, hash: &str) -> String {
    let parts: Vec<_> = name.iter().map(|part| part.to_string_lossy()).collect();
    format!("{hash}  {}", parts.join("/").replace(['\r', '\n'], " "))
}
