//! A git revision, copied to a temporary folder.
//!
//! git is only asked for objects. So it writes neither to the work tree nor to the index, and runs
//! no filter or hook.

use rustc_hash::FxHashSet;
use shaders::{Language, Outline, decode_text, read_bytes};
use std::{
    ffi::OsStr,
    fs,
    io::{self, BufRead, BufReader, Read, Seek, Write},
    path::{Component, Path, PathBuf},
    process::{Command, Stdio},
};
use tempfile::TempDir;

/// A larger file is taken for an asset, and is not copied unless it is one of the shaders.
const MAX_SOURCE_BYTES: u64 = 2 << 20;

/// The files of a repository as they were.
pub struct Revision {
    /// The repository's work tree, without links.
    pub root: PathBuf,
    folder: TempDir,
    /// The names, in lower case, of the files that the work tree lacks or has with other contents.
    changed: FxHashSet<String>,
}

/// Why a revision cannot be read.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum RevisionError {
    #[error("cannot run git, which --against needs: {0}")]
    Start(io::Error),
    #[error("git cannot read the repository of {0}: {1}")]
    Refused(PathBuf, String),
    #[error("{1} has no revision `{0}`; if the clone is shallow, fetch that revision first")]
    Unknown(String, PathBuf),
    #[error("cannot copy the revision: {0}")]
    Io(#[from] io::Error),
}

/// A line of `git ls-tree`.
struct Entry {
    mode: String,
    object: String,
    bytes: u64,
    path: PathBuf,
}

impl Revision {
    /// Copies a revision of the repository that holds the folder `inside`. `shaders` are copied
    /// whatever their size.
    pub fn copy(name: &str, inside: &Path, shaders: &[PathBuf]) -> Result<Self, RevisionError> {
        let root = git(inside, &["rev-parse", "--show-toplevel"])?;
        let root = fs::canonicalize(root.trim_end_matches('\n'))?;
        let wanted = format!("{name}^{{commit}}");
        let commit = git(&root, &["rev-parse", "--verify", "--end-of-options", &wanted]);
        let commit = commit.map_err(|_| RevisionError::Unknown(name.into(), root.clone()))?;
        let folder = TempDir::with_prefix("dxparity-")?;
        let mut revision = Self { root, folder, changed: FxHashSet::default() };
        let shaders = shaders.iter().filter_map(|it| fs::canonicalize(it).ok()).collect();
        let mut links = Vec::new();
        revision.add_tree(Path::new(""), commit.trim(), &shaders, &mut links)?;
        // Links come last, so that no file is written through one.
        for (path, target) in links {
            link(&revision.target_in_copy(&path, target.as_ref()), &path, revision.folder())?;
        }
        Ok(revision)
    }

    /// The folder of the copy.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Whether a shader, or anything that it includes, may have changed from `then` to `now`.
    pub fn has_changed(&self, then: &Outline, now: &Outline) -> bool {
        let is_touched = |include: &String| {
            let name = include.rsplit(['/', '\\']).next().unwrap_or_default();
            self.changed.contains(&name.to_lowercase())
        };
        let is_same = |(then, now): (&PathBuf, &PathBuf)| {
            read_bytes(then).is_ok_and(|bytes| has_contents(now, &bytes))
        };
        then.files.len() != now.files.len()
            || !then.files.iter().zip(&now.files).all(is_same)
            || now.unfound.iter().any(is_touched)
            || (now.is_open && !self.changed.is_empty())
    }

    /// What a link of the copy has to say to lead where it did: into the copy, and not back into the
    /// work tree, or else to the same place outside.
    fn target_in_copy(&self, link: &Path, target: &Path) -> PathBuf {
        let within = link.parent().and_then(|it| it.strip_prefix(self.folder()).ok());
        let mut place = self.root.join(within.unwrap_or(link));
        for part in target.components() {
            match part {
                Component::ParentDir => _ = place.pop(),
                _ => place.push(part),
            }
        }
        match place.strip_prefix(&self.root) {
            Ok(_) if target.is_relative() => target.to_owned(),
            Ok(within) => self.folder().join(within),
            Err(_) => in_copy(&place, [&self.root, self.folder()]),
        }
    }

    fn add_tree(
        &mut self,
        within: &Path,
        commit: &str,
        shaders: &FxHashSet<PathBuf>,
        links: &mut Vec<(PathBuf, String)>,
    ) -> Result<(), RevisionError> {
        let repository = self.root.join(within);
        let listing = git(&repository, &["ls-tree", "-r", "-l", "-z", "--full-tree", commit])?;
        let entries = listing.split('\0').filter_map(|line| Entry::parse(line, within));
        let (modules, mut files): (Vec<_>, Vec<_>) = entries.partition(|it| it.mode == "160000");
        files.retain(|it| {
            it.bytes <= MAX_SOURCE_BYTES || shaders.contains(&self.root.join(&it.path))
        });
        read_blobs(&repository, &files, |entry, bytes| {
            let path = self.folder.path().join(&entry.path);
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            if entry.mode == "120000" {
                links.push((path, decode_text(&bytes)));
                return Ok(());
            }
            if !has_contents(&self.root.join(&entry.path), &bytes) {
                let name = path.file_name().unwrap_or_default();
                self.changed.insert(name.to_string_lossy().to_lowercase());
            }
            fs::write(path, bytes)
        })?;
        for module in modules {
            // A submodule may not be checked out. A shader that needs it then fails to compile.
            if self.root.join(&module.path).join(".git").exists() {
                self.add_tree(&module.path, &module.object, shaders, links)?;
            }
        }
        Ok(())
    }
}

/// Where a file of the work tree at `root` is in a copy. A file outside has no past, and stays.
///
/// A link within the work tree may have led elsewhere, so the copy's own links are followed.
pub fn in_copy(path: &Path, [root, copy]: [&Path; 2]) -> PathBuf {
    let moved =
        |path: &Path| Some(copy.join(fs::canonicalize(path).ok()?.strip_prefix(root).ok()?));
    let whole = std::path::absolute(path).unwrap_or_default();
    let by_links = Vec::from_iter(whole.ancestors()).into_iter().rev().find_map(|start| {
        let rest = whole.strip_prefix(start).ok().filter(|it| is_downward(it))?;
        Some(moved(start)?.join(rest))
    });
    by_links.filter(|it| it.exists()).or_else(|| moved(path)).unwrap_or_else(|| path.to_owned())
}

fn is_downward(path: &Path) -> bool {
    path.components().all(|it| matches!(it, Component::Normal(_)))
}

impl Entry {
    fn parse(line: &str, within: &Path) -> Option<Self> {
        let (fields, path) = line.split_once('\t')?;
        let [mode, _, object, bytes] = Vec::from_iter(fields.split_whitespace())[..] else {
            return None;
        };
        let is_inside = is_downward(path.as_ref());
        let (bytes, path) = (bytes.parse().unwrap_or(0), within.join(path));
        is_inside.then(|| Self { mode: mode.into(), object: object.into(), bytes, path })
    }
}

/// Line ends do not count in text, since git may change them on checkout.
fn has_contents(file: &Path, bytes: &[u8]) -> bool {
    let is_text = || !matches!(Language::of_file(file), Some(Language::Dxbc | Language::Spirv));
    read_bytes(file)
        .is_ok_and(|own| own == bytes || (is_text() && decode_text(&own) == decode_text(bytes)))
}

#[cfg(unix)]
fn link(target: &Path, path: &Path, copy: &Path) -> io::Result<()> {
    let folder = fs::canonicalize(path.parent().unwrap_or(path))?;
    match folder.starts_with(fs::canonicalize(copy)?) {
        true => std::os::unix::fs::symlink(target, path),
        false => Ok(()),
    }
}

/// As git does by default, where there are no links.
#[cfg(not(unix))]
fn link(target: &Path, path: &Path, _: &Path) -> io::Result<()> {
    fs::write(path, target.as_os_str().as_encoded_bytes())
}

fn command(folder: &Path, arguments: &[impl AsRef<OsStr>]) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(dunce::simplified(folder)).args(arguments);
    command
}

fn git(folder: &Path, arguments: &[&str]) -> Result<String, RevisionError> {
    let output = command(folder, arguments).output().map_err(RevisionError::Start)?;
    if !output.status.success() {
        let message = String::from_utf8_lossy(&output.stderr).trim().to_owned();
        return Err(RevisionError::Refused(folder.into(), message));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn read_blobs(
    repository: &Path,
    entries: &[Entry],
    mut take: impl FnMut(&Entry, Vec<u8>) -> io::Result<()>,
) -> io::Result<()> {
    // A file cannot fill up while git waits for its answers to be read, as a pipe can.
    let mut objects = tempfile::tempfile()?;
    objects
        .write_all(String::from_iter(entries.iter().map(|it| it.object.clone() + "\n")).as_ref())?;
    objects.rewind()?;
    let mut command = command(repository, &["cat-file", "--batch"]);
    let mut child = command.stdin(objects).stdout(Stdio::piped()).spawn()?;
    let mut output = BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
    let copied = entries.iter().try_for_each(|entry| {
        let mut header = String::new();
        output.read_line(&mut header)?;
        if header != format!("{} blob {}\n", entry.object, entry.bytes) {
            return Err(io::Error::other(format!("git cannot read {}", entry.path.display())));
        }
        let mut bytes = vec![0; entry.bytes as usize + 1];
        output.read_exact(&mut bytes)?;
        bytes.pop();
        take(entry, bytes)
    });
    drop(output);
    child.wait()?;
    copied
}
