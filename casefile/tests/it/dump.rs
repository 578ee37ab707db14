//! Cases drafted from 3Dmigoto frame dumps.

use crate::{properties::DUMP, support::*};
use d3d11::{Format, Texture, TextureDesc};
use dxparity_casefile::{Dump, Init, Result, Setup, Side};

const SHADERS: &str = "-vs=00000000000000aa-ps=00000000000000bb";

fn drafted(folder: &Folder, draw: Option<&str>) -> Result<(Setup, String)> {
    let dump = Dump::open(&folder.path("dump"), draw)?;
    let draft = Init { files: &[], port: &[], dump: Some(&dump) }.draft(&folder.path("draft"))?;
    Ok((
        folder.save("draft", draft.files)?.resolve(0, Side::Original)?,
        draft.assumptions.join("\n"),
    ))
}

fn words(setup: &Setup, name: &str) -> Vec<u32> {
    setup.scene.resources[setup.resource(name).unwrap().0].contents.bytes().words().to_vec()
}

#[test]
fn listings_alone_give_the_draw() {
    let folder = Folder::new();
    for text in [DUMP.into(), DUMP.replace("log.txt", "other.txt")] {
        folder.unpack_dump(&text);
        let (setup, assumptions) = ok(drafted(&folder, Some("000012")));
        let (draw, call) = (draw(&setup, 0), draw(&setup, 0).call);
        assert_eq!((call.count, call.first, call.base_vertex, call.instances), (3, 0, 0, 2));
        assert_eq!(
            (draw.layout[1].offset, draw.streams[&1].step_rate, draw.viewport.size),
            (12, Some(1), [48.0, 32.0])
        );
        assert_eq!(
            words(&setup, "vb0")[4..8],
            [0xbf80_0000, 0x4040_0000, 0x3f00_0000, 0x8001_0000]
        );
        assert_eq!(words(&setup, "vb1"), [0xff00_00ff, 0xff00_3300]);
        assert_eq!(words(&setup, "ps-cb0")[4..], [0x3dcc_cccd, 3, 0x7f80_0000, 0xffc0_0000]);
        for words in ["no usable ps-t0", "samplers", "blended", "only as text"] {
            assert!(assumptions.contains(words), "no {words:?} in:\n{assumptions}");
        }
    }
}

#[test]
fn raw_files_are_preferred_and_keep_the_calls_offsets() {
    let folder = Folder::new();
    folder.unpack_dump(DUMP);
    let write = |slot: &str, extension: &str, bytes: &[u8]| {
        folder.write(&format!("dump/000012-{slot}=01020304{SHADERS}.{extension}"), bytes)
    };
    write("vb0", "buf", &[1; 16 * 5]);
    write("vb1", "buf", &[2; 8]);
    write("ib", "buf", &[9, 9, 9, 9, 0, 0, 1, 0, 2, 0]);
    write("ps-cb0", "buf", &[3; 16]);
    let texture =
        Texture::new(TextureDesc::flat(Format::R8G8B8A8Typeless, 1, 1), vec![7].into()).unwrap();
    write("ps-t0", "dds", &images::write_dds(&texture).unwrap());
    let (setup, assumptions) = ok(drafted(&folder, Some("12")));
    let call = draw(&setup, 0).call;
    assert_eq!((call.count, call.first, call.base_vertex), (3, 2, 1));
    assert_eq!(
        (words(&setup, "vb0").len(), words(&setup, "ps-cb0"), words(&setup, "ps-t0")),
        (16, vec![0x0303_0303; 4], vec![7])
    );
    assert!(
        assumptions.contains("seen as R8G8B8A8_UNORM") && !assumptions.contains("as text"),
        "{assumptions}"
    );
}

#[test]
fn a_dump_that_cannot_be_used_says_why() {
    let folder = Folder::new();
    for (old, new, draw, words) in [
        ("", "", None, "choose one of its 2 draws with --draw, or name a file of it: 11, 12"),
        ("00bb", "00cc", Some("12"), "00000000000000cc-ps.bin is missing; set `export_binary = 1`"),
        ("-1, 3, 0.5", "-1, 3", Some("12"), ".txt:38: expected 3 numbers"),
        ("cb0[1].x", "cb0[99999999].x", Some("12"), ".txt:5: this line lies far past"),
        ("-vs=00000000000000aa-ps=", "", Some("12"), "no 3Dmigoto frame dump"),
    ] {
        folder.unpack_dump(&DUMP.replace(old, new));
        refuses(drafted(&folder, draw), words);
    }
}
