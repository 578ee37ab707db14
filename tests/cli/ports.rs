//! Ports in each language, as people write them.

use crate::support::*;
use std::process::Command;

/// `t0 * cb0[0] + t1`, both through `s0`.
const ORIGINAL: (&str, &str) = (
    "original.asm",
    "ps_5_0
     dcl_constantbuffer cb0[1], immediateIndexed
     dcl_sampler s0, mode_default
     dcl_resource_texture2d (float,float,float,float) t0
     dcl_resource_texture2d (float,float,float,float) t1
     dcl_input_ps linear v1.xy
     dcl_output o0.xyzw
     dcl_temps 2
     sample r0.xyzw, v1.xyxx, t0.xyzw, s0
     sample r1.xyzw, v1.xyxx, t1.xyzw, s0
     mad o0.xyzw, r0.xyzw, cb0[0].xyzw, r1.xyzw
     ret",
);

const GLSL: &str = "#version 450
    layout(push_constant) uniform Settings { vec4 tint; };
    uniform sampler2D base, glow;
    in vec2 uv;
    out vec4 color;
    void main() { color = texture(base, uv) * tint + texture(glow, uv); }";

#[test]
fn glsl_binds_as_it_is_told_even_where_its_use_says_otherwise() {
    let root = folder_of(&[ORIGINAL, ("port.frag", GLSL)]);
    check(&root, "original.asm port.frag").exits(0).says("by use");
    check(&root, "original.asm port.frag --bind base=t0").exits(0).says("glow");
    check(&root, "original.asm port.frag --bind base=t1").exits(1);
}

#[test]
fn spirv_from_another_compiler_is_a_port() {
    let root = folder_of(&[ORIGINAL, ("port.frag", GLSL)]);
    let flags = ["-V", "--amb", "--aml", "-o", "port.spv", "port.frag"];
    finish(Command::new("glslangValidator").current_dir(&root).args(flags)).exits(0);
    check(&root, "original.asm port.spv --bind glow=t1+s0").exits(0);
}

#[test]
fn wgsl_imports_and_definitions_decide_what_is_compiled() {
    let bindings = "#define_import_path game::bindings
        @group(0) @binding(0) var<uniform> tint: vec4f;
        @group(1) @binding(0) var t0: texture_2d<f32>;
        @group(1) @binding(1) var t1: texture_2d<f32>;
        @group(1) @binding(2) var linear: sampler;";
    let port = "#import game::bindings::{tint, t0, t1, linear}
        @fragment fn fragment(@location(0) uv: vec2f) -> @location(0) vec4f {
            var color = textureSample(t0, linear, uv) * tint;
        #ifdef GLOW
            color += textureSample(t1, linear, uv);
        #endif
            return color;
        }";
    let root =
        folder_of(&[ORIGINAL, ("library/bindings.wgsl", bindings), ("assets/port.wgsl", port)]);
    check(&root, "original.asm assets/port.wgsl").exits(2).says("port.wgsl");
    check(&root, "original.asm assets/port.wgsl -I library").exits(1);
    check(&root, "original.asm assets/port.wgsl -I library -D GLOW").exits(0);
}

#[test]
fn assembly_binds_by_register_alone() {
    let swapped = ORIGINAL
        .1
        .replace("r0.xyzw, v1.xyxx, t0", "r0.xyzw, v1.xyxx, t1")
        .replace("r1.xyzw, v1.xyxx, t1", "r1.xyzw, v1.xyxx, t0");
    let saved_on_windows = format!("\u{feff}{}", ORIGINAL.1.replace('\n', "\r\n"));
    let root = folder_of(&[ORIGINAL, ("swapped.txt", &swapped), ("same.txt", &saved_on_windows)]);
    check(&root, "original.asm same.txt").exits(0);
    check(&root, "original.asm swapped.txt").exits(1);
}

#[test]
fn source_can_be_the_original() {
    let halved = GLSL.replace("* tint", "* tint * 0.5");
    let root = folder_of(&[ORIGINAL, ("a.frag", GLSL), ("b.frag", GLSL), ("halved.frag", &halved)]);
    check(&root, "a.frag b.frag").exits(0);
    check(&root, "a.frag halved.frag").exits(1);
    check(&root, "a.frag original.asm --original-bind base=t0").exits(0);
}

#[test]
fn a_port_s_clip_space_has_to_be_stated() {
    let original =
        "vs_5_0\ndcl_input v0.xyzw\ndcl_output_siv o0.xyzw, position\nmov o0.xyzw, v0.xyzw\nret";
    let port = "#version 330\nin vec4 p;\nvoid main() { gl_Position = vec4(p.x, -p.y, 2.0 * p.z - p.w, p.w); }";
    let root = folder_of(&[("original.asm", original), ("port.vert", port)]);
    check(&root, "original.asm port.vert --clip-y-down").exits(1);
    check(&root, "original.asm port.vert --clip-z-signed").exits(1);
    check(&root, "original.asm port.vert --clip-y-down --clip-z-signed").exits(0);
}

#[test]
fn a_compiler_s_messages_name_the_user_s_file_and_line() {
    let root = folder_of(&[ORIGINAL, ("port.frag", &GLSL.replace("* tint", "* tnit"))]);
    check(&root, "original.asm port.frag").exits(2).says("port.frag:6").says("tnit");
}

#[test]
fn a_missing_fxc_says_how_to_get_it() {
    let root = folder_of(&[ORIGINAL, ("port.hlsl", "float4 main() : SV_Target { return 0; }")]);
    let mut command = command();
    command.current_dir(&root).args(["check", "original.asm", "port.hlsl"]);
    finish(command.env("DXPARITY_FXC", "no-such-fxc"))
        .exits(2)
        .says("is no file")
        .says("tools/fxc");
}

#[test]
#[ignore = "needs outside fixtures"]
fn hlsl_takes_its_entry_point_includes_and_definitions() {
    let port = "#include \"Shared.hlsli\"
        Texture2D base : register(t0), glow : register(GLOW);
        SamplerState s;
        float4 Shade(float4 p : SV_Position, float2 uv : TEXCOORD) : SV_Target {
            return base.Sample(s, uv) * tint + glow.Sample(s, uv);
        }";
    let root =
        folder_of(&[ORIGINAL, ("port.hlsl", port), ("include/shared.hlsli", "float4 tint;")]);
    let with = |options: &str| check(&root, &format!("original.asm port.hlsl -E Shade {options}"));
    with("-D GLOW=t1").exits(2).says("Shared.hlsli");
    with("-I include -D GLOW=t1 --fxc-flag /Od").exits(0);
    with("-I include -D GLOW=t2").says("t2");
}

#[test]
fn gl_instance_id_leaves_out_the_first_instance() {
    let original = "vs_5_0
        dcl_input_sgv v0.x, instance_id
        dcl_output_siv o0.xyzw, position
        utof o0.xyzw, v0.xxxx
        ret";
    for (head, value, code) in [
        ("#version 330", "gl_InstanceID", 0),
        ("#version 300 es\n#extension GL_EXT_shader_io_blocks : enable", "gl_InstanceID", 0),
        ("#version 460\nint early = gl_InstanceID;", "early", 0),
        ("#version 460", "2 * gl_InstanceID - (gl_InstanceIndex - gl_BaseInstance)", 0),
        ("#version 450", "gl_InstanceIndex", 1),
        ("#version 450\n#define gl_InstanceID gl_InstanceIndex", "gl_InstanceID", 1),
    ] {
        let port = format!("{head}\nvoid main() {{ gl_Position = vec4({value}); }}");
        let root = folder_of(&[("original.asm", original), ("port.vert", &port)]);
        check(&root, "original.asm port.vert").exits(code);
    }
}

/// Appends each thread's number to `u0`.
const APPENDS: (&str, &str) = (
    "original.asm",
    "cs_5_0
     dcl_uav_structured u0, 4
     dcl_input vThreadID.x
     dcl_temps 1
     dcl_thread_group 1, 1, 1
     imm_atomic_alloc r0.x, u0
     store_structured u0.x, r0.x, l(0), vThreadID.x
     ret",
);

fn appending(counter: &str, place: &str) -> String {
    format!(
        "#version 450\nlayout(local_size_x = 1) in;\nbuffer Records {{ uint records[]; }};\n{counter}
         void main() {{ records[{place}] = gl_GlobalInvocationID.x; }}"
    )
}

#[test]
fn a_buffer_named_after_a_counter_is_that_counter() {
    let wgsl = "@group(0) @binding(0) var<storage, read_write> u0_counter: atomic<u32>;
        @group(0) @binding(1) var<storage, read_write> u0: array<u32>;
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
            u0[atomicAdd(&u0_counter, 1u)] = id.x;
        }";
    let block = "buffer u0_counter { uint count; };";
    let root = folder_of(&[
        APPENDS,
        ("port.wgsl", wgsl),
        ("block.comp", &appending(block, "atomicAdd(count, 1)")),
        ("twice.comp", &appending(block, "atomicAdd(count, 2) / 2")),
        ("plain.comp", &appending(block, "count++")),
        (
            "opengl.comp",
            &appending(
                "layout(binding = 1) uniform atomic_uint u0_counter;",
                "atomicCounterIncrement(u0_counter)",
            ),
        ),
    ]);
    for port in ["port.wgsl", "block.comp", "opengl.comp"] {
        check(&root, &format!("original.asm {port}")).exits(0).says("= u0.counter");
    }
    check(&root, "original.asm twice.comp").exits(1).says("u0.counter: 1 of 1");
    // Whether its race shows on the device is a matter of chance.
    assert!([1, 3].contains(&check(&root, "original.asm plain.comp").says("u0.counter").code));
}

#[test]
fn any_storage_buffer_can_be_bound_to_a_counter() {
    let port = appending("buffer Count { uint count; };", "atomicAdd(count, 1)");
    let root = folder_of(&[APPENDS, ("port.comp", &port)]);
    let with = |bind| check(&root, &format!("original.asm port.comp --bind {bind}"));
    with("Records=u0").exits(2).says("--bind Count=u0.counter");
    with("Count=u0.counter").exits(0);
    with("Count=t0.counter").exits(2).says("t0 has no counter");
}
