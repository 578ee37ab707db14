//! Finds the case files in a folder.

use casefile::{FILE_NAME, Project, has_name, is_case_file};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// Why a folder could not be searched.
#[derive(Debug, thiserror::Error)]
#[error("cannot search for case files: {0}")]
pub struct FindError(#[from] walkdir::Error);

/// The cases in a folder and below it, by name. Anything but a folder is returned as it is.
///
/// A case is a `case.toml`, or a TOML file with a top-level `version`, which leaves out manifests and
/// the files that cases only extend. The folders beside a `case.toml` hold its data and its saved
/// failures, and are not searched.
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
            cases.push(path.clone());
            cases.extend(beside(&path)?);
            entries.skip_current_dir();
        } else if may_be_case(&path) {
            cases.push(path);
        }
    }
    Ok(cases)
}

/// The cases in a folder other than its `case.toml`.
pub fn beside(folder: &Path) -> Result<Vec<PathBuf>, FindError> {
    let entries = WalkDir::new(folder).min_depth(1).max_depth(1).sort_by_file_name().into_iter();
    let mut paths = entries.map(|it| Ok(it?.into_path())).collect::<Result<Vec<_>, FindError>>()?;
    paths.retain(|path| !has_name(path, FILE_NAME) && may_be_case(path));
    Ok(paths)
}

/// Judged by the text alone, so that a damaged or unreadable case is reported and not passed over.
fn may_be_case(path: &Path) -> bool {
    is_case_file(path)
        && !has_name(path, Project::FILE_NAME)
        && path.is_file()
        && shaders::read_text(path).map_or(true, |text| {
            let mut top_level =
                text.lines().map(str::trim).take_while(|line| !line.starts_with('['));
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
        ("a/second.toml", "version = 1"),
        ("a/out/saved.toml", "version = 1"),
        ("b/c/loose.TOML", "\u{feff}# A case.\r\nversion=1\r\ndamaged"),
    ] {
        let path = root.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink("gone", root.path().join("b/link")).unwrap();
    let expected = ["a", "a/second.toml", "b/c/loose.TOML"].map(|name| root.path().join(name));
    assert_eq!(find(root.path()).unwrap(), expected);
}
