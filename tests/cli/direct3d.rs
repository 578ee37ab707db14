//! Where Direct3D fixes what Vulkan leaves open, or does otherwise.

use crate::support::{COVER, Ran, command, finish, folder_of};

/// Samples at `cb0[0].xy`, on the level `cb0[0].w`.
const SAMPLE: &str = "ps_5_0
    dcl_constantbuffer cb0[1], immediateIndexed
    dcl_sampler s0, mode_default
    dcl_resource_texture2d (float,float,float,float) t0
    dcl_output o0.xyzw
    sample_l o0.xyzw, cb0[0].xyxx, t0.xyzw, s0, cb0[0].w
    ret";

const SAMPLE_IN_GLSL: &str = "#version 450
    layout(binding = 0) uniform cb0 { vec4 c; };
    layout(binding = 1) uniform sampler2D t0;
    layout(location = 0) out vec4 color;
    void main() { color = textureLod(t0, c.xy, c.w); }";

fn in_case(case: &str, files: &[(&str, &str)], args: &[&str]) -> Ran {
    let case = format!(
        "version = 1\ntextures.out.size = [1, 1]\n{case}\nvs = 'cover.asm'\ndraw.count = 3\ntargets = ['out']"
    );
    let folder = folder_of(&[&[("case.toml", &*case), ("cover.asm", COVER)], files].concat());
    finish(command().current_dir(folder.path()).args(args))
}

/// Both engines must give `red`, and a faithful port in another language too. In the texture, red is
/// 100 for each mip and 1 for each column, counted from 1.
#[track_caller]
fn samples(sampler: &str, at: &str, red: f32) {
    let case = format!(
        "textures.t = {{ size = [4, 4], mips = 3, texel = '[100 * mip + x + 1, 0, 0, 1]' }}
        samplers.s = {{ {sampler} }}
        ports.glsl.ps = 'port.frag'
        [constants.k]
        c0 = [{at}]
        [original]
        ps = 'sample.asm'
        bind = {{ cb0 = 'k', t0 = 't', s0 = 's' }}"
    );
    let files = [("sample.asm", SAMPLE), ("port.frag", SAMPLE_IN_GLSL)];
    for engine in ["vulkan", "cpu"] {
        let args = ["run", "case.toml", "--pixel", "0,0", "--engine", engine];
        in_case(&case, &files, &args).exits(0).says(&format!("{:#010x}", red.to_bits()));
    }
    in_case(&case, &files, &["check", "case.toml"]).exits(0);
}

#[test]
fn a_level_halfway_between_two_mips_takes_the_smaller() {
    samples("filter = 'point'", "0.0, 0.0, 0.0, 0.5", 101.0);
    samples("filter = 'point', lod_bias = 0.25", "0.0, 0.0, 0.0, 0.25", 101.0);
    samples("filter = 'point'", "0.0, 0.0, 0.0, 0.49", 1.0);
}

#[test]
fn the_lower_limit_of_the_level_wins_over_the_upper() {
    samples("min_lod = 2.0, max_lod = 1.0", "0.0, 0.0, 0.0, 0.0", 201.0);
}

#[test]
fn a_coordinate_that_is_nan_takes_the_first_texel_and_an_infinite_one_is_far_outside() {
    samples("address = 'wrap'", "nan, nan, 0.0, 0.0", 1.0);
    samples("address = 'wrap'", "-inf, 0.5, 0.0, 0.0", 1.0);
    samples("address = 'clamp'", "inf, 0.5, 0.0, 0.0", 4.0);
}

#[test]
fn bytecode_that_writes_its_coverage_turns_alpha_to_coverage_off() {
    let plain = "ps_5_0\ndcl_output o0.xyzw\nmov o0, l(3.0, 0, 0, 0)\nret";
    let masked = plain.replace("mov o0", "dcl_output oMask\nmov oMask, l(-1)\nmov o0");
    let (case, files) = (
        "[original]\nalpha_to_coverage = true\nps = 'masked.asm'",
        [("masked.asm", &*masked), ("plain.asm", plain)],
    );
    in_case(case, &files, &["run", "case.toml", "--pixel", "0,0"]).exits(0).says("0x40400000");
    in_case(case, &files, &["check", "case.toml", "--port", "plain.asm"]).exits(1);
}

#[test]
#[cfg(target_os = "linux")]
fn a_portability_driver_is_found() {
    let manifest = r#"{ "file_format_version": "1.0.1", "ICD": {
        "library_path": "libvulkan_lvp.so", "api_version": "1.3.0", "is_portability_driver": true } }"#;
    let folder = folder_of(&[("driver.json", manifest)]);
    let mut devices = command();
    devices.env("VK_DRIVER_FILES", folder.path().join("driver.json")).arg("devices");
    finish(&mut devices).exits(0).says("llvmpipe");
}
