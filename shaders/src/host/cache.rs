//! Results kept on disk from one run to the next.

use sha2::{Digest, Sha256};
use std::{env, fs, io, io::Write, path::Path, path::PathBuf};

/// The folder for one kind of cached result, under `DXPARITY_CACHE` or else the user's cache folder.
/// It may not exist yet.
pub fn cache_folder(kind: &str) -> Option<PathBuf> {
    let root = env::var_os("DXPARITY_CACHE").map(PathBuf::from);
    Some(root.or_else(|| Some(dirs::cache_dir()?.join("dxparity")))?.join(kind))
}

/// What `make` returns, from the cache if it has been made before for the same `key` by this version.
///
/// Processes may share the cache. An entry that is damaged or cannot be written is only a miss.
pub fn cached<E>(
    kind: &str,
    key: impl AsRef<[u8]>,
    make: impl FnOnce() -> Result<Vec<u8>, E>,
) -> Result<Vec<u8>, E> {
    let Some(folder) = cache_folder(kind) else { return make() };
    let name = Sha256::new().chain_update(env!("CARGO_PKG_VERSION")).chain_update(key).finalize();
    let path = folder.join(crate::hex(&name));
    if let Some(bytes) = load(&path) {
        return Ok(bytes);
    }
    let bytes = make()?;
    store(&folder, &path, &bytes).ok();
    Ok(bytes)
}

/// An entry is its bytes followed by their SHA-256.
fn load(path: &Path) -> Option<Vec<u8>> {
    let mut bytes = fs::read(path).ok()?;
    let digest = bytes.split_off(bytes.len().checked_sub(Sha256::output_size())?);
    (Sha256::digest(&bytes)[..] == digest).then_some(bytes)
}

fn store(folder: &Path, path: &Path, bytes: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.write_all(&Sha256::digest(bytes))?;
    file.persist(path)?;
    Ok(())
}
