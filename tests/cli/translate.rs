//! `asm`, `disasm`, `inspect` and `lift`.

use crate::support::{Ran, command, finish, fixture};
use std::{fs, path::PathBuf};
use tempfile::TempDir;

const LISTING: &str = "ps_5_0
dcl_constantbuffer cb2[1], immediateIndexed
dcl_input_ps linear v0.x
dcl_output o0.x
mad o0.x, v0.x, l(0x38000100), cb2[0].x
ret
";

/// A folder to work in, which starts with `a.cso`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("a.cso", container());
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn run(&self, line: &str) -> Ran {
        finish(command().current_dir(self.0.path()).args(line.split(' ')))
    }
}

fn container() -> Vec<u8> {
    translator::assemble(LISTING).unwrap()
}

#[test]
fn disasm_then_asm_gives_the_same_container() {
    let folder = Folder::new();
    folder.run("disasm a.cso --numbers").exits(0).says("0: mad o0.x, v0.x, l(3.051851e-5)");
    folder.run("disasm a.cso -o a.asm").exits(0);
    assert_eq!(folder.run("asm a.asm -o b.cso").exits(0).stderr, "");
    assert_eq!(folder.read("b.cso"), container());
}

#[test]
fn asm_reads_utf16_and_points_out_a_rounded_literal() {
    let folder = Folder::new();
    let text =
        format!("\u{feff}{}", LISTING.replace("0x38000100", "0.000031").replace('\n', "\r\n"));
    folder.write("a.txt", Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
    let ran = folder.run("asm a.txt -o b.cso --json").exits(0).says("a.txt: line 5: 0.000031");
    assert_eq!(ran.json()["warnings"][0]["bits"], "0x380205ff");
}

#[test]
fn a_failure_leaves_every_file_as_it_was() {
    let folder = Folder::new();
    folder.write("bad.asm", LISTING.replace("mad", "lerp"));
    folder.run("asm bad.asm -o a.cso").exits(2).says("bad.asm: line 5: `lerp`");
    folder.run("disasm a.cso -o a.cso").exits(2).says("is an input");
    folder.run("lift a.cso -o ./a.cso").exits(2).says("is an input");
    assert_eq!(folder.read("a.cso"), container());
}

#[test]
fn inspect_gives_bindings_and_each_constant_with_its_fraction() {
    let folder = Folder::new();
    folder.run("inspect a.cso").exits(0).says("0x38000100  3.051851e-5  1/32767").says("cb2");
    let json = folder.run("inspect a.cso --json").exits(0).json();
    assert_eq!(json["profile"], "ps_5_0");
    assert_eq!(json["constants"][0]["fraction"], "1/32767");
    assert_eq!(json["hashes"]["sha256"].as_str().unwrap().len(), 64);
}

#[test]
fn what_cannot_be_read_is_named() {
    let folder = Folder::new();
    let mut dxil = container();
    let code = dxil.array_windows().position(|tag| tag == b"SHEX").unwrap();
    dxil[code..][..4].copy_from_slice(b"DXIL");
    let mut edited = container();
    edited[4] ^= 1;
    for (bytes, message) in [
        (&dxil[..], "this is DXIL"),
        (&[0, 3, 0xFF, 0xFF, 0xFF, 0xFF, 0, 0], "this is Direct3D 9"),
        (&container()[..100], "the container is truncated"),
        (b"", "not a DXBC shader"),
        (&edited, "the checksum at byte 4"),
    ] {
        folder.write("b.cso", bytes);
        for line in ["disasm b.cso", "inspect b.cso --json", "lift b.cso -o b.spv"] {
            folder.run(line).exits(2).says(&format!("b.cso: {message}"));
        }
    }
    folder.run("inspect b.cso --ignore-checksum").exits(0).says("(wrong)");
}

#[test]
fn an_archive_gives_all_its_shaders_or_the_one_picked() {
    let folder = Folder::new();
    let other = translator::assemble("cs_5_0\ndcl_thread_group 1, 1, 1\nret").unwrap();
    folder.write("all.pak", [&b"head"[..], &container(), b"gap", &other].concat());
    folder.run("disasm all.pak").exits(2).says("holds 2 shaders");
    folder.run("disasm all.pak --index 1").exits(0).says("cs_5_0");
    folder.run("inspect all.pak --index 2").exits(2).says("the last is 1");
    folder.run("lift all.pak -o out --validate").exits(0).says("2 lifted and valid");
    folder.run("lift a.cso -o a.spv").exits(0);
    assert_eq!(folder.read("out/all.0.spv"), folder.read("a.spv"));
    assert!(folder.path("out/all.1.spv").is_file());
}

#[test]
fn a_folder_is_lifted_to_the_same_tree_past_a_bad_file() {
    let folder = Folder::new();
    folder.write("in/deep/one.dxbc", container());
    folder.write("in/two.bin", container());
    folder.write(
        "in/two.h",
        format!(
            "const BYTE code[] = {{{}}};",
            container().iter().map(|byte| format!("{byte},")).collect::<String>()
        ),
    );
    folder.write("in/bad.cso", &container()[..50]);
    folder.write("in/notes.txt", "no shader");
    let json = folder.run("lift in -o out --json").exits(2).says("bad.cso: the container").json();
    let count = |key: &str| json[key].as_array().unwrap().len();
    assert_eq!(["lifted", "failed", "skipped"].map(count), [3, 1, 1]);
    assert_eq!(json["lifted"][0]["descriptors"][0]["register"], "cb2");
    for module in ["out/deep/one.spv", "out/two.bin.spv", "out/two.h.spv"] {
        assert!(folder.read(module).starts_with(&0x0723_0203_u32.to_le_bytes()));
    }
}

#[test]
#[ignore = "needs outside fixtures"]
fn every_public_shader_lifts_and_is_valid() {
    let folder = Folder::new();
    let mut lift = command();
    lift.args(["lift", "--validate", "--ignore-checksum", "-o"]).arg(folder.path("out"));
    finish(lift.arg(fixture("dxbc"))).exits(0).says("362 lifted and valid");
}
