//! Which outside programs a check needs, and where it looks for them.

use crate::support::{Ran, command, finish, folder_of};
use std::{env, fs, path::Path};

const FILES: [(&str, &str); 4] = [
    ("a.asm", "ps_5_0\ndcl_output o0.x\nmov o0.x, l(2.0)\nret"),
    ("a.wgsl", "@fragment fn main() -> @location(0) f32 { return 2.0; }"),
    ("a.wesl", "@fragment fn main() -> @location(0) f32 { return 2.0; }"),
    ("a.frag", "#version 450\nlayout(location = 0) out float o;\nvoid main() { o = 2.0; }"),
];

/// Runs a command with nothing on `PATH`, and with no Vulkan driver.
fn alone(folder: &Path, line: &str, variables: &[(&str, &Path)]) -> Ran {
    let mut command = command();
    command.env_clear().env("PATH", "").env("VK_DRIVER_FILES", "none.json");
    finish(command.envs(variables.iter().copied()).current_dir(folder).args(line.split(' ')))
}

#[test]
fn only_modules_from_outside_need_the_validator() {
    let root = folder_of(&FILES);
    let run = |line| alone(root.path(), line, &[]);
    run("check a.asm a.wgsl --proof").exits(0);
    run("check a.asm a.wesl --proof").exits(0);
    run("asm a.asm -o a.cso").exits(0);
    run("decompile a.cso -o b.wgsl --proof").exits(0);
    run("lift a.cso -o a.spv").exits(0);
    if !cfg!(feature = "bundled") {
        run("check a.asm a.spv").exits(2).says("cannot find spirv-val");
    }
}

#[test]
fn wgsl_that_vulkan_forbids_is_refused_without_the_validator() {
    let port = |value| {
        format!(
            "@group(0) @binding(0) var t: texture_cube<f32>; @group(0) @binding(1) var s: sampler;
            @fragment fn main(@location(0) a: vec3f) -> @location(0) f32 {{ return {value}; }}"
        )
    };
    for (value, problem) in [
        ("f32(sin(f64(a.x)))", "b.wgsl:2: Vulkan has this function only for f32"),
        ("textureSample(t, s, a, vec3i(1)).x", "b.wgsl:2: a cube texture cannot"),
    ] {
        let root = folder_of(&[("b.wgsl", &port(value))]);
        alone(root.path(), "run b.wgsl", &[]).exits(2).says(problem);
    }
}

#[test]
#[cfg(unix)]
fn the_vulkan_sdk_supplies_tools_unless_a_variable_names_another() {
    let root = folder_of(&FILES);
    let sdk = root.path().join("sdk");
    fs::create_dir_all(sdk.join("bin")).unwrap();
    for name in ["glslangValidator", "spirv-val"] {
        let path = env::var_os("PATH").unwrap();
        let own = env::split_paths(&path).map(|it| it.join(name)).find(|it| it.is_file());
        std::os::unix::fs::symlink(own.unwrap(), sdk.join("bin").join(name)).unwrap();
    }
    let check = |variables: &[_]| alone(root.path(), "check a.asm a.frag", variables);
    check(&[]).exits(2).says("cannot find glslangValidator: put it on PATH");
    check(&[("VULKAN_SDK", &sdk)]).exits(0);
    check(&[("VULKAN_SDK", &sdk), ("DXPARITY_GLSLANG", "absent".as_ref())])
        .exits(2)
        .says("DXPARITY_GLSLANG is \"absent\"");
}

#[test]
fn the_word_that_stops_powershell_is_ignored() {
    let root = folder_of(&FILES);
    let report = alone(root.path(), "--% check a.asm a.wgsl --json", &[]).exits(0).json();
    assert_eq!(report["command"], "dxparity check a.asm a.wgsl");
}
