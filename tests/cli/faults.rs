//! Commands that run out of disk or memory, or are killed, under the limits that a shell can set.

use crate::support::{Ran, finish};
use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::Command,
};
use tempfile::TempDir;
use walkdir::WalkDir;

/// Runs a shell script in `folder`, with the binary as `$0` and the project as `$1`.
fn script(folder: &TempDir, text: &str) -> Ran {
    let arguments = ["-c", text, env!("CARGO_BIN_EXE_dxparity"), env!("CARGO_MANIFEST_DIR")];
    finish(Command::new("sh").current_dir(folder).args(arguments))
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    paths.filter_map(|path| Some((path.clone(), fs::read(path).ok()?))).collect()
}

#[test]
fn a_report_that_is_cut_short_leaves_the_earlier_one_whole() {
    let folder = TempDir::new().unwrap();
    let out = folder.path().join("out");
    let check = |limits: &str, port: &str| {
        let files =
            format!(r#""$1"/docs/tutorial/grade.ps_5_0.cso "$1"/docs/tutorial/{port}.wgsl"#);
        script(&folder, &format!(r#"{limits} "$0" check {files} --out out; exit $?"#))
    };
    check("", "second").exits(1);
    let earlier = contents(&out);
    // The replay and the pictures fit in 16 KiB, and the report does not.
    let small = "export MESA_SHADER_CACHE_DISABLE=true; ulimit -c 0; ulimit -f 32;";
    let full = check(&format!("trap '' XFSZ; {small}"), "first");
    full.exits(2).says("cannot write out/report.").says("DIFFERENT");
    assert!(contents(&out) == earlier);

    let killed = check(small, "first");
    assert!(killed.code > 128, "{killed:?}");
    let left = contents(&out);
    assert!(left.len() > earlier.len() && earlier.iter().all(|(path, bytes)| left[path] == *bytes));
    check("", "third").exits(0);
    assert!(!out.join(".dxparity-pending").exists());
}

#[test]
fn a_huge_image_is_refused_unread() {
    let text =
        r#"printf 'DDS ' > a.dds; truncate -s 30G a.dds; ulimit -d 100000; "$0" diff a.dds a.dds"#;
    script(&TempDir::new().unwrap(), text).exits(2).says("a.dds is larger than the limit of 2 GiB");
}

#[test]
fn running_out_of_memory_is_an_error_like_any_other() {
    let folder = TempDir::new().unwrap();
    let png = images::write_png(1024, &vec![[0; 3]; 1 << 20]);
    fs::write(folder.path().join("a.png"), png).unwrap();
    // Enough to start and to compare, but not for the pictures.
    let limited = r#"export RAYON_NUM_THREADS=1; ulimit -d 32000; "$0" diff a.png a.png --json"#;
    script(&folder, limited).exits(0);
    let ran = script(&folder, &format!("{limited} --out out")).exits(2);
    assert!(ran.json()["error"].as_str().unwrap().starts_with("out of memory"), "{ran:?}");
}
