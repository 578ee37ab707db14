//! Each mistake is refused with its file, its line and what to do.

use crate::support::*;
use d3d11::{Clear, Format, Texture, TextureDesc};
use dxparity_casefile::{Case, Error, Side};

#[track_caller]
fn all_refused(cases: &[(&str, &str)]) {
    let folder = Folder::new();
    folder.write("short.bin", [0; 50]);
    for (text, words) in cases {
        refuses(folder.try_case(text).and_then(|case| case.resolve(0, Side::Original)), words);
    }
}

#[test]
fn an_unknown_word_is_named_with_its_line_even_where_nothing_uses_it() {
    all_refused(&[
        (
            "\n[ports.a]\nexpcet = 'different'",
            "case.toml:5: unknown key `expcet`; did you mean `expect`?",
        ),
        ("[runs.a.depth.stencil]\nrefrence = 1", "case.toml:4: unknown key `refrence`"),
        ("ports.a.topology = 'triangle_fan'", "case.toml:3: unknown topology"),
        ("ports.a.like = 'b'", "unknown port `b`"),
        ("matrix.gian = [1, 2]", "did you mean `gain`?"),
        ("runs.a.constants.materail.scale = 1", "did you mean `material`?"),
        ("marks.control = ['gian']", "did you mean `gain`?"),
        ("compare.secne.skip = true", "did you mean `scene`?"),
        ("original.bind.t9 = 'imgae'", "did you mean `image`?"),
        ("measure.m = { kind = 'non_finite', runs = 'a*' }", "unknown run `a*`"),
        ("buffers.b.format = 'float5'", "`float5` is not a format"),
        ("buffers.b.file = \"C:\\game\\mesh.bin\"", "write a Windows path with `/`"),
    ]);
}

#[test]
fn inputs_that_do_not_fit_say_what_to_do() {
    all_refused(&[
        ("original.ps.sha256 = '00'", "restore the file, or update `sha256`"),
        (
            "buffers.corners = { file = 'short.bin', count = 3 }",
            "short.bin is too short: it has 50 bytes",
        ),
        ("buffers.corners.file = 'short.bin'", "no whole number of records of 20"),
        (
            "buffers.corners.file = '$DXPARITY_UNSET/a.bin'",
            "set the environment variable DXPARITY_UNSET",
        ),
        ("buffers.corners.rows = [[1, 2]]", "expected 6 numbers, found 2"),
        ("buffers.corners.stride = 16", "more than the stride"),
        (
            "original.draw.count = 6",
            "`corners` is too short: it has 3 records, and the draw reads 6",
        ),
        (
            "buffers.i = { format = 'uint16', data = [0, 1, 3] }\noriginal.index_buffer = 'i'",
            "the draw reads 4",
        ),
        (
            "buffers.b.fields.POSITION = 'float4'\noriginal.vertex_buffers = ['b']",
            "reads TEXCOORD0, which is not among the fields",
        ),
        (
            "constants.c.a = 1\noriginal.bind.cb0 = 'c'",
            "it has 16 bytes, and the shader declares 32",
        ),
        ("runs.a.unset = ['bind.t0']", "reads `t0` (2d float texture), to which nothing is bound"),
        ("original.bind.t0 = 'corners'", "is a buffer, but a texture is needed"),
        ("original.bind.t0.format = 'R8_UNORM'", "cannot be seen as"),
        ("original.bind.t0.first_mip = 2", "needs 2 mips"),
        ("original.depth = 'image'", "such as D32_FLOAT"),
        ("original.targets = ['scene', 'image']", "the same size"),
        ("original.dispatch = 1", "no meaning in a draw"),
        ("buffers.image.count = 1", "already names another resource"),
        ("measure.m.kind = 'max_difference'", "against itself"),
    ]);
}

#[test]
fn absurd_sizes_and_circles_are_refused() {
    let axes: String =
        (0..40).map(|axis| format!("matrix.a{axis} = {{ x = {{}}, y = {{}} }}\n")).collect();
    let doubling: String =
        (0..40).map(|n| format!("values.v{n} = '[v{0}, v{0}]'\n", n + 1)).collect();
    all_refused(&[
        ("buffers.corners = { from = 'corners' }", "defined by itself"),
        ("ports.a.like = 'a'", "goes in a circle"),
        ("buffers.b.count = 4e9\noriginal.bind.cb0 = 'b'", "a buffer may have 1024 MiB"),
        ("buffers.corners.fields.X = { format = 'float4x4', count = 4e9 }", "1 to 65536 numbers"),
        ("original.draw = { count = 3, instances = 4e9 }", "a draw may have"),
        (
            "textures.image.size = [16384, 16384]\ntextures.image.format = 'BC1_UNORM'",
            "100000000 texels",
        ),
        (
            "original.vertex_buffers = [{ buffer = 'corners', offset = 61 }]",
            "`corners` has 60 bytes",
        ),
        ("frames = 1e9", "from 1 to 10000"),
        ("frames = 10000\ntextures.scene.size = [4096, 4096]", "256 GiB in all"),
        (&axes, "4096 runs"),
        (&format!("{doubling}values.v40 = 1\nvalues.gain = 'v0'"), "at most 65536 numbers"),
        (&format!("values.gain = {}1{}", "[".repeat(70), "]".repeat(70)), "nested"),
    ]);
    let folder = Folder::new();
    folder.write("loop.toml", "version = 1\nextends = 'loop.toml'");
    refuses(Case::load(&folder.path("loop.toml")), "goes in a circle");
    refuses(Case::parse("version = 2\nnew = 1", &folder.path("a")), "a newer one");
    refuses(Case::parse("", &folder.path("a")), "version = 1");
}

#[test]
fn an_optional_file_that_is_absent_skips_the_side() {
    let folder = Folder::new();
    for file in ["absent.dxbc", "$DXPARITY_UNSET/a.dxbc"] {
        let case = folder.case(&format!("original.ps = {{ file = '{file}', optional = true }}"));
        assert!(matches!(case.resolve(0, Side::Original), Err(Error::Skipped(_))));
    }
}

#[test]
fn a_reference_that_cannot_be_compared_is_refused() {
    let folder = Folder::new();
    let desc = TextureDesc { mips: 2, ..TextureDesc::flat(Format::R8Unorm, 8, 8) };
    let image = Texture::cleared(desc, Clear::Color([0; 4]));
    folder.write("warp.dds", images::write_dds(&image).unwrap());
    for (text, words) in [
        (
            "compare.scene.reference = 'warp.dds'",
            "case.toml:3: warp.dds has 8×8×1 samples in 1 layer(s) and 2 mip(s), but `scene`",
        ),
        ("compare.image.reference = 'warp.dds'", "but `image` has 4×4×1"),
        ("compare.corners.reference = 'warp.dds'", "is a buffer"),
        ("frames = 2\ncompare.scene = { reference = 'warp.dds', frames = [0] }", "the last frame"),
    ] {
        refuses(folder.case(text).resolve(0, Side::Original), words);
    }
}

#[test]
fn state_that_could_not_take_effect_is_refused() {
    let append = "[runs.a]
        unset = ['vs', 'ps', 'vertex_buffers', 'targets']
        cs = 'count.cs.asm'
        dispatch = 1
        bind.u0 = 'b'
        buffers.b.counter = 0";
    all_refused(&[
        (
            "textures.z = { format = 'D32_FLOAT', size = [8, 8] }
             original.depth = { resource = 'z', stencil.test = 'never' }",
            "a stencil test needs a format such as",
        ),
        ("original.viewport = [{ size = [8, 8] }, { size = [4, 4] }]", "a draw has one viewport"),
        (&format!("{append}\nbuffers.b.format = 'half3'"), "records of 6 bytes"),
        (
            &format!("{append}\nbuffers.b.fields = {{ a = 'uint8', b = 'uint8' }}"),
            "declares 4 for u0",
        ),
    ]);
    Folder::new().setup(&format!("{append}\nbuffers.b.format = 'uint16'\nbuffers.b.count = 2"));
}

#[test]
fn a_geometry_shader_is_refused_as_a_port_if_some_of_its_outputs_would_go_unseen() {
    let folder = Folder::new();
    let declared = "gs_5_0
        dcl_input_siv v[3][0].xyzw, position
        dcl_inputprimitive triangle
        dcl_stream m0
        dcl_outputtopology pointlist
        dcl_output_siv o0.xyzw, position";
    for (more, words) in [
        ("dcl_output_siv o1.x, viewport_array_index", "needs several viewports"),
        ("dcl_stream m1\ndcl_outputtopology pointlist\ndcl_output o0.xyzw", "needs stream output"),
    ] {
        folder.write("a.gs.asm", format!("{declared}\n{more}\ndcl_maxout 1\nemit_stream m0\nret"));
        let case = folder.case(
            "original.gs = 'a.gs.asm'
             ports.pixel.ps = 'tint.wgsl'
             ports.geometry.gs.replace = [['dcl_maxout 1', 'dcl_maxout 2']]",
        );
        ok(case.resolve(0, Side::Port(0)));
        refuses(case.resolve(0, Side::Port(1)), words);
    }
}
