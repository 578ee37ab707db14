//! Where the device cannot give Direct3D's answer, a command says so.

use crate::support::{COVER, Ran, command, finish, folder_of};

/// One draw adds a colour to each pixel three times. One port takes two draws for that, and
/// the other adds it once more.
const LAYERS: &str = r#"version = 1
    textures.scene = { size = [4, 4], format = "R16G16B16A16_FLOAT" }
    vertex_outputs.skip = true
    [original]
    vs = "cover.asm"
    ps = "layer.asm"
    targets = ["scene"]
    blend = ["one", "one"]
    passes.first.draw = { count = 3, instances = 3 }
    [ports.split.passes]
    first.draw = { count = 3, instances = 1 }
    second.draw = { count = 3, instances = 2 }
    [ports.more.passes]
    second.draw = { count = 3, instances = 1 }"#;

fn with_layers(case: &str, args: &[&str]) -> Ran {
    let layer = "ps_5_0\ndcl_output o0.xyzw\nmov o0, l(0.33334)\nret";
    let folder = folder_of(&[("case.toml", case), ("cover.asm", COVER), ("layer.asm", layer)]);
    finish(command().args(args).arg(folder.path()))
}

#[test]
fn blends_that_overlap_in_a_half_float_target_are_owned_up_to() {
    with_layers(LAYERS, &["check", "--port", "split"]).exits(3).says("may be rounding alone");
    with_layers(LAYERS, &["check", "--port", "more"]).exits(1);
    for engine in ["vulkan", "cpu"] {
        let args = ["run", "--pixel", "1,1", "--engine", engine];
        with_layers(LAYERS, &args).exits(3).says("blends 3 times").says("0x3f800000");
        with_layers(&LAYERS.replace("instances = 3", "instances = 1"), &args).exits(0);
    }
}

#[test]
fn a_denormal_double_is_inconclusive_only_when_it_arises() {
    let square = "ps_5_0
        dcl_globalFlags enableDoublePrecisionFloatOps
        dcl_constantbuffer cb0[1], immediateIndexed
        dcl_output o0.xy
        dmul r0.xy, cb0[0].xyxy, cb0[0].xyxy
        mov o0.xy, r0.xyxx
        ret";
    let folder = folder_of(&[("square.asm", square)]);
    let run = |high: &str| {
        let set = ["run", "square.asm", "--set", &format!("cb0[0].y={high}")].map(String::from);
        finish(command().current_dir(folder.path()).args(set))
    };
    // The squares of 2^-500, 2^-520 and 2^-600 are normal, denormal and zero.
    run("0x20b00000").exits(0).says("0x01700000");
    run("0x1f700000").exits(3).says("a denormal double arose");
    run("0x1a700000").exits(0);
}
