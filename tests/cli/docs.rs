//! Holds the manual to the product: its `console` examples run, and its links lead somewhere.

use crate::support::{command, finish};
use std::{
    fs,
    path::{Path, PathBuf},
};
use tempfile::TempDir;

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|it| it == "md"));
    pages.chain(["README.md", "corpus/README.md"].map(PathBuf::from)).collect()
}

/// Runs each command of a page's `console` blocks in a folder, and finds the lines shown for it, in
/// order, in what it prints. Returns how many ran.
fn follow(page: &Path, folder: &Path) -> usize {
    let text = fs::read_to_string(page).unwrap();
    let blocks = text.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let examples: Vec<_> = blocks.flat_map(|block| block.split("$ dxparity ").skip(1)).collect();
    for example in &examples {
        let (arguments, shown) = example.split_once('\n').unwrap();
        let ran = finish(command().current_dir(folder).args(arguments.split(' ')));
        let mut printed = ran.stdout.lines().chain(ran.stderr.lines());
        for line in shown.lines().filter(|line| line.trim() != "...") {
            assert!(
                printed.any(|it| it == line),
                "{}: `{arguments}` does not print\n{line}\nbut\n{}{}",
                page.display(),
                ran.stdout,
                ran.stderr
            );
        }
    }
    examples.len()
}

#[test]
fn the_tutorial_goes_as_written() {
    let folder = TempDir::new().unwrap();
    for entry in
        fs::read_dir("docs/tutorial").unwrap().map(Result::unwrap).filter(|it| it.path().is_file())
    {
        fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
    }
    assert!(follow("docs/tutorial.md".as_ref(), folder.path()) >= 8);
}

#[test]
fn the_readme_shows_a_real_run() {
    assert!(follow("README.md".as_ref(), ".".as_ref()) >= 1);
}

#[test]
fn links_lead_to_files_and_the_readme_lists_every_page() {
    let readme = fs::read_to_string("README.md").unwrap();
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap());
        for link in links.filter(|link| !link.contains("://")) {
            assert!(page.with_file_name(link).exists(), "{}: {link}", page.display());
        }
        let name = page.to_string_lossy().replace('\\', "/");
        assert!(name == "README.md" || readme.contains(&format!("({name})")), "{name}");
    }
}
