//! What a case's wiring lets be proved, and what it must not.

use analysis::prove::{Options, prove};
use casefile::{Case, Side};
use dxparity_verify::wiring::wire;
use std::{fs, path::Path};

/// `proved`, with what is given; the first line of the port that is open; or the refusal.
fn outcome(case: &Case, port: &str) -> String {
    let port = case.side(port).unwrap();
    let resolve = |side| case.resolve(0, side).unwrap_or_else(|error| panic!("{error}"));
    let stages = match wire(case, 0, port, [Side::Original, port].map(resolve).each_ref()) {
        Ok(stages) => stages,
        Err(refusal) => return refusal.to_string(),
    };
    let mut words = vec!["proved".to_owned()];
    for stage in stages {
        let (shaders, programs) =
            (stage.shaders.each_ref().map(|it| &**it), stage.programs.each_ref());
        if !prove(programs, &Options::of(shaders, programs)).is_complete() {
            return format!("open in the {} shader", shaders[0].stage());
        }
        words.extend(stage.given);
    }
    words.join("; ")
}

const ORIGINAL: &str = "// Input signature:
    // TEXCOORD 0 xy 0 NONE float xy
    // TEXCOORD 1 x  1 NONE uint  x
    vs_5_0
    dcl_constantbuffer cb0[2], immediateIndexed
    dcl_input v0.xy
    dcl_input v1.x
    dcl_output_siv o0.xyzw, position
    dcl_temps 1
    ushr r0.x, v1.x, l(16)
    utof r0.x, r0.x
    mad o0.xy, v0.xyxx, cb0[0].xyxx, cb0[1].xxxx
    mul o0.z, r0.x, l(0.25)
    mov o0.w, l(1.0)
    ret";

const PORT: &str = "
    struct Own { shift: f32, scale: vec2f }
    @group(0) @binding(0) var<uniform> own: Own;
    @vertex fn main(@location(0) xy: vec2f, @location(1) z: f32) -> @builtin(position) vec4f {
        return vec4(xy * own.scale + own.shift, z, 1.0);
    }";

const CASE: &str = r#"version = 1
    values = { scale = [2, 3], shift = 0.5, same = 0.5, twice = "scale * 2" }
    constants.theirs = { scale = "scale", c1 = "shift", named = 7 }
    constants.ours = { shift = "shift", scale = { offset = 8, value = "scale" } }
    textures.target.size = [4, 4]

    [buffers.mesh]
    fields = { XY = "half2", Z = "uint" }
    rows = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]

    [buffers.decoded]
    from = "mesh"
    fields = { XY = "float2", Z = { format = "float", value = "bits(Z, 16, 16) / 4" } }

    [original]
    vs = "original.asm"
    bind.cb0 = "theirs"
    vertex_buffers = ["mesh"]
    layout = { TEXCOORD0 = "XY", TEXCOORD1 = "Z" }
    targets = ["target"]

    [ports.right]
    vs = "port.wgsl"
    bind.own = "ours"
    vertex_buffers = ["decoded"]

    [ports.changed]
    like = "right"
"#;

#[test]
fn only_what_holds_for_any_data_is_proved() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("original.asm"), ORIGINAL).unwrap();
    fs::write(folder.path().join("port.wgsl"), PORT).unwrap();
    let open = "open in the vertex shader";
    let unrelated =
        "the port reads decoded.XY.x, which does not follow from what the original reads";
    // Each change but those of state draws the same picture from this data.
    let changes = [
        ("", "proved"),
        ("constants.ours.scale.value = 'twice / 2'", "proved"),
        ("constants.ours.scale.value = 'scale.yx.yx'", "proved"),
        ("constants.ours.scale.value = [2, 3]", "proved"),
        ("buffers.decoded.fields.Z.value = 'Z >= 0 ? bits(Z, 16, 16) * 0.25 : 9'", "proved"),
        ("constants.ours.shift = 'same'", open),
        ("constants.ours.shift = 0.5", open),
        ("constants.ours.scale.value = '[scale.x, scale.x + 1]'", open),
        ("values.shift = 0.75", open),
        ("buffers.decoded.fields.Z.value = 'bits(Z, 0, 16) / 4'", open),
        ("buffers.decoded.fields.Z.value = 0", open),
        ("buffers.decoded.where = 'XY.x < 9'", unrelated),
        (
            "buffers.decoded.rows = [[0, 0], [1, 0], [0, 1]]\nbuffers.decoded.fields.Z.value = 0",
            unrelated,
        ),
        (
            "buffers.decoded.fields.Z.value = 'i * 0'",
            "the port reads decoded.Z, which does not follow from what the original reads",
        ),
        (
            "buffers.decoded.fields.Z.value = 'tan(Z)'",
            "the port computes decoded.Z with `tan` in a way that cannot be analysed",
        ),
        (
            "buffers.decoded.fields.Z.format = 'half'",
            "the port computes decoded.Z with `format` in a way that cannot be analysed",
        ),
        ("rasterizer.cull = 'none'", "the sides differ in rasteriser state"),
        ("draw.instances = 2", "the sides differ in their draw calls"),
        ("textures.target.clear = 1", "the sides differ in their targets"),
    ];
    for (change, expected) in changes {
        let case = Case::parse(&format!("{CASE}{change}"), &folder.path().join("case.toml"));
        assert_eq!(
            outcome(&case.unwrap_or_else(|error| panic!("{error}")), "changed"),
            expected,
            "{change}"
        );
    }

    let fixed = CASE.replace(r#"c1 = "shift""#, "c1 = { value = 0.5, fixed = true }");
    let case = Case::parse(&fixed, &folder.path().join("case.toml")).unwrap();
    assert_eq!(outcome(&case, "right"), "proved; theirs.c1 = 0.5");
}

#[test]
fn no_wrong_port_of_the_corpus_is_proved() {
    let outcomes = [
        ("dust", "sine", "open in the vertex shader"),
        ("dust", "clamped", "open in the vertex shader"),
        ("dust", "unorm", "the port reads particles.POSITION1.x as 16-bit unorm"),
        ("dust", "additive", "the sides differ in blending"),
        ("plane", "wgsl", "proved; instance.palette_base = 0; one instance"),
        ("plane", "quaternion-step", "open in the vertex shader"),
        ("plane", "uv-step", "open in the vertex shader"),
        ("plane", "linear-view", "as the port's galaxy"),
        ("plane", "one-sided", "open in the pixel shader"),
    ];
    for own in outcomes.chunk_by(|a, b| a.0 == b.0) {
        let case = Case::load(&Path::new("../corpus").join(own[0].0)).unwrap();
        for (_, port, expected) in own {
            let found = outcome(&case, port);
            assert!(found.contains(expected), "{port}: {found}");
        }
    }
}
