//! The sources of texels.

use crate::support::*;
use d3d11::{Format, Texture};
use dxparity_casefile::{Result, Side};

/// The texture `t` of a case.
fn texture(folder: &Folder, text: &str) -> Result<Texture> {
    let setup = folder
        .try_case(&format!("original.bind.t0 = 't'\n[textures.t]\n{text}"))?
        .resolve(0, Side::Original)?;
    let contents = &setup.scene.resources[setup.resource("t").unwrap().0].contents;
    Ok(Texture { desc: contents.desc().unwrap(), bytes: contents.bytes() })
}

#[test]
fn every_source_gives_the_same_texels() {
    let folder = Folder::new();
    let plain = "format = 'R8_UNORM'\nsize = [2, 2]\nmips = 'all'\n";
    let expected = ok(texture(&folder, &format!("{plain}data = [0x1, 0x2, 0x3, 0x4, 0x9]")));
    assert_eq!(*expected.bytes, [1, 2, 3, 4, 9]);
    folder.write("t.dds", images::write_dds(&expected).unwrap());
    folder.write("padded.bin", [7, 1, 2, 0, 0, 3, 4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 9]);
    for source in [
        format!("{plain}texel = 'mip == 0 ? (1 + x + 2 * y) / 255 : 9 / 255'"),
        format!("{plain}file = 'padded.bin'\noffset = 1\nrow_alignment = 4\nmip_alignment = 16"),
        format!("{plain}file = 'padded.bin'\nrow_alignment = 4\noffsets = [1, 17]"),
        format!("{plain}data = [0x3, 0x4, 0x1, 0x2, 0x9]\nflip_v = true"),
        "file = 't.dds'".into(),
        "from = 'wide'\nformat = 'R8_UNORM'\n[textures.wide]\nfile = 't.dds'\nformat = 'R32_FLOAT'"
            .into(),
    ] {
        assert_eq!(ok(texture(&folder, &source)), expected, "{source}");
    }
    let signed = ok(texture(&folder, "file = 't.dds'\nformat = 'R8_SNORM'"));
    assert_eq!(
        (signed.desc.format, signed.bytes),
        (Format::R8Snorm, expected.bytes),
        "a family shares its bits"
    );
}

#[test]
fn a_cached_pattern_is_the_generated_one() {
    let pattern = |seed| {
        ok(texture(
            &Folder::new(),
            &format!("format = 'BC1_UNORM'\nsize = [8, 8]\npattern = 'noise'\nseed = {seed}"),
        ))
    };
    let generated =
        images::Generator::new(images::Pattern::Noise, 1).texture(pattern(1).desc).unwrap();
    assert_eq!(pattern(1), generated);
    assert_ne!(pattern(2), generated);
}

#[test]
fn texels_that_do_not_fit_are_refused() {
    let folder = Folder::new();
    folder.write("raw.bin", [0; 6]);
    for (text, words) in [
        (
            "format = 'R8_UNORM'\nsize = [2, 2]\nfile = 'raw.bin'",
            "has 6 bytes, but the texture takes 4",
        ),
        ("size = [2, 2]\nfile = 'raw.bin'", "raw.bin"),
        ("size = [2, 2]\ndata = [1, 2, 3, 4]", "has 4 texels, but `data` gives 1"),
        ("size = [100000, 1]", "from 1 to 16384"),
        ("size = [16384, 16384]\nformat = 'R8_UNORM'\ntexel = 'u'", "formulas may give"),
        ("from = 'image'\nmips = 2", "1 mips"),
        ("size = [4, 4]\nformat = 'BC1_UNORM'\npattern = 'solid'\nflip_v = true", "without loss"),
        ("size = [4, 4]\npattern = 'noise'\nclear = 0", "both give the contents"),
    ] {
        refuses(texture(&folder, text), words);
    }
}
