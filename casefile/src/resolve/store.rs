//! What the sides and runs of a case share, so that it is read or built once.

use super::resource::Loaded;
use crate::{Error, InputFile, Result, document::Text, syntax::Pin};
use d3d11::Bytes;
use shaders::{Shader, Source};
use std::{
    collections::HashMap,
    env,
    hash::Hash,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

/// Resources are forgotten past this many bytes, so that memory does not grow with the runs.
const KEPT_BYTES: usize = 512 << 20;

/// Results by key, for any thread.
pub struct Memo<K, V>(Mutex<HashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    fn lock(&self) -> MutexGuard<'_, HashMap<K, V>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn find(&self, key: &K) -> Option<V> {
        self.lock().get(key).cloned()
    }

    /// The result for a key. `make` runs unlocked, so it may ask for others.
    pub fn get<E>(
        &self,
        key: K,
        make: impl FnOnce() -> std::result::Result<V, E>,
    ) -> std::result::Result<V, E> {
        if let Some(found) = self.find(&key) {
            return Ok(found);
        }
        let made = make()?;
        Ok(self.lock().entry(key).or_insert(made).clone())
    }
}

#[derive(Default)]
pub struct Store {
    files: Memo<PathBuf, (Bytes, InputFile)>,
    /// By source, the address of their original, and whether they are bound to it yet.
    pub shaders: Memo<(Source, Option<usize>, bool), Arc<Shader>>,
    /// By a fingerprint of all that they depend on.
    pub resources: Memo<u64, Arc<Loaded>>,
    kept_bytes: Mutex<usize>,
}

impl Store {
    pub fn keep(&self, key: u64, loaded: &Arc<Loaded>) {
        let mut kept = self.kept_bytes.lock().unwrap_or_else(PoisonError::into_inner);
        if *kept > KEPT_BYTES {
            self.resources.lock().clear();
            self.files.lock().clear();
            *kept = 0;
        }
        *kept += loaded.bytes().map_or(0, |bytes| bytes.len());
        self.resources.lock().insert(key, loaded.clone());
    }

    pub fn read(&self, path: &Path) -> std::result::Result<(Bytes, InputFile), shaders::ReadError> {
        self.files.get(path.to_owned(), || {
            let bytes = shaders::read_bytes(path)?;
            Ok((
                bytes[..].into(),
                InputFile { path: path.to_owned(), sha256: shaders::sha256(&bytes) },
            ))
        })
    }

    /// The file that a case names, if it is what the case expects.
    pub fn file(&self, name: &Text, pin: &Pin) -> Result<(Bytes, InputFile)> {
        let is_optional = pin.optional == Some(true);
        let path = match locate(name) {
            Err(_) if is_optional => return Err(Error::Skipped(PathBuf::from(&**name))),
            Ok(path) if is_optional && !path.exists() => return Err(Error::Skipped(path)),
            path => path?,
        };
        let (bytes, file) = self.read(&path).map_err(|error| name.error(error))?;
        match &pin.sha256 {
            Some(pinned) if !pinned.trim().eq_ignore_ascii_case(&file.sha256) => Err(pinned.error(format!(
                "{} is not the file that this case was written for: its SHA-256 is {}, not {pinned}; \
                 restore the file, or update `sha256` if the change is intended",
                path.display(),
                file.sha256,
            ))),
            _ => Ok((bytes, file)),
        }
    }
}

/// The file that a path in a case stands for. Either slash separates folders, on any system.
pub fn locate(name: &Text) -> Result<PathBuf> {
    let path = if cfg!(windows) { name.to_string() } else { name.replace('\\', "/") };
    let Some(rest) = path.strip_prefix('$') else { return Ok(name.origin.folder().join(path)) };
    let (variable, rest) = rest.split_once(['/', '\\']).unwrap_or((rest, ""));
    match env::var_os(variable).filter(|folder| !folder.is_empty()) {
        Some(folder) => Ok(Path::new(&folder).join(rest)),
        None => Err(name.error(format!(
            "set the environment variable {variable} to the folder that holds {rest}"
        ))),
    }
}
