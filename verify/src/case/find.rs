//! Finds the case files in a folder.

use casefile::{FILE_NAME, is_case_file};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// Why a folder could not be searched.
#[derive(Debug, thiserror::Error)]
#[error("cannot search for case files: {0}")]
pub struct FindError(#[from] walkdir::Error);

/// The cases in a folder and below it, by name. Anything but a folder is returned as it is.
///
/// A folder with a `case.toml` is that one case. Elsewhere, a case is a TOML file with a top-level
/// `version`, which leaves out manifests and the files that cases only extend.
pub fn find(path: &Path) -> Result<Vec<PathBuf>, FindError> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut cases = Vec::new();
    let mut entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    while let Some(entry) = entries.next() {
        let path = match entry {
            // A link that leads nowhere, or back, holds no case unless it is named as one.
            Err(error) if error.path().is_some_and(|it| it.is_symlink() && !is_case_file(it)) => {
                continue;
            }
            entry => entry?.into_path(),
        };
        if path.join(FILE_NAME).is_file() {
            cases.push(path);
            entries.skip_current_dir();
        } else if is_case_file(&path) && path.is_file() && may_be_case(&path) {
            cases.push(path);
        }
    }
    Ok(cases)
}

/// Judged by the text alone, so that a damaged or unreadable case is reported and not passed over.
fn may_be_case(path: &Path) -> bool {
    shaders::read_text(path).map_or(true, |text| {
        let mut top_level = text.lines().map(str::trim).take_while(|line| !line.starts_with('['));
        top_level.any(|line| line.split('=').next().is_some_and(|key| key.trim() == "version"))
    })
}

#[test]
fn finds_cases_and_nothing_else() {
    let root = tempfile::tempdir().unwrap();
    for (name, text) in [
        ("Cargo.toml", "[package]\nversion = '1'"),
        ("base.toml", "[values]"),
        ("a/case.toml", "damaged"),
        ("a/out/saved.toml", "version = 1"),
        ("b/c/loose.TOML", "\u{feff}# A case.\r\nversion=1\r\ndamaged"),
    ] {
        let path = root.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink("gone", root.path().join("b/link")).unwrap();
    let expected = ["a", "b/c/loose.TOML"].map(|name| root.path().join(name));
    assert_eq!(find(root.path()).unwrap(), expected);
}
