//! Ports whose constant buffers have a layout of their own.

use crate::support::{Ran, check, folder_of};

fn own_layout(arguments: &str) -> Ran {
    check("tests/shipping/own-layout", &format!("original.cso {arguments}"))
}

fn wgsl(members: &str, value: &str) -> String {
    format!(
        "struct Light {{ colour: vec4f, reach: f32 }} struct Lamp {{ reach: f32, colour: vec4f }}
        struct U {{ {members} }} @group(0) @binding(0) var<uniform> u: U;
        @fragment fn main(@location(0) @interpolate(flat) n: u32) -> @location(0) vec4f {{ return {value}; }}"
    )
}

#[test]
fn members_bind_by_name_across_blocks_only_when_asked() {
    own_layout("named.wgsl --by-name").exits(0).says("= cb1.Tint");
    own_layout("wrong.wgsl --by-name").exits(1);
    own_layout("named.wgsl --bind material=cb0").exits(1).says("is equal with --by-name");
    own_layout("renamed.wgsl --by-name").exits(2).says("material.clip_from_world");
}

#[test]
fn a_formula_states_what_a_name_cannot() {
    let bound = |formula| {
        own_layout(&format!("renamed.wgsl --by-name --bind material.clip_from_world={formula}"))
    };
    bound("transpose(ViewProjection)").exits(0);
    bound("transpose([cb0[0],cb0[1],cb0[2],Frame.ViewProjection[3]])").exits(0);
    bound("ViewProjection").exits(1);
    bound("ViewProjecton").exits(2).says("did you mean `ViewProjection`?");
    bound("Eye").exits(2).says("it holds 16 numbers, and the formula gives 3");
    bound("inverse(World)").exits(2).says("in `inverse`: it takes only constants here");
    own_layout("named.wgsl --by-name --bind material.tnit=1")
        .exits(2)
        .says("did you mean `material.tint`?");
}

#[test]
fn a_saved_failure_keeps_its_members_and_sees_the_repair() {
    let port = |value| wgsl("half_gain: f32, tint: vec4f", value);
    let root = folder_of(&[
        ("a.wgsl", &wgsl("Tint: vec4f, gain: i32", "u.Tint * f32(u.gain)")),
        ("b.wgsl", &port("u.tint * u.half_gain")),
    ]);
    check(&root, "a.wgsl b.wgsl --by-name --bind u.half_gain=gain/2 --out out").exits(1);
    check(&root, "out/replays/1-pixel").exits(1);
    std::fs::write(root.path().join("b.wgsl"), port("u.tint * u.half_gain * 2")).unwrap();
    check(&root, "out/replays/1-pixel").exits(0);
}

#[test]
fn arrays_move_whether_or_not_their_elements_keep_their_shape() {
    let value = |lane| format!("u.lights[n % 3].colour * u.lights[n % 3].reach + u.k[{lane}]");
    let root = folder_of(&[
        ("a.wgsl", &wgsl("k: vec4f, lights: array<Light, 3>", &value("n % 4"))),
        ("b.wgsl", &wgsl("spare: vec4f, lights: array<Lamp, 3>, k: vec4f", &value("n % 4"))),
        ("c.wgsl", &wgsl("lights: array<Lamp, 3>, k: vec4f", &value("n % 3"))),
        ("short.wgsl", &wgsl("lights: array<Lamp, 2>, k: vec4f", &value("n % 4"))),
    ]);
    check(&root, "a.wgsl b.wgsl --by-name").exits(0);
    check(&root, "a.wgsl c.wgsl --by-name").exits(1);
    check(&root, "a.wgsl short.wgsl --by-name").exits(1);
}

#[test]
fn a_name_needs_the_type_and_the_lanes_that_are_read() {
    let root = folder_of(&[
        ("a.wgsl", &wgsl("eye: vec3f, n: f32", "vec4f(u.eye, u.n)")),
        ("padded.wgsl", &wgsl("n: f32, eye: vec4f", "vec4f(u.eye.xyz, u.n)")),
        ("wide.wgsl", &wgsl("eye: vec4f", "u.eye")),
        ("int.wgsl", &wgsl("n: i32, eye: vec3f", "vec4f(u.eye, f32(u.n))")),
    ]);
    check(&root, "a.wgsl padded.wgsl --by-name").exits(0);
    check(&root, "a.wgsl wide.wgsl --by-name").exits(2).says("u.eye has numbers that eye lacks");
    check(&root, "a.wgsl int.wgsl --by-name").exits(2).says("u.n is int, and n is float");
}

/// A compute shader that moves particles, and counts in their `hits`.
fn particles(members: &str, step: &str) -> String {
    format!(
        "struct Particle {{ {members} }}
        @group(0) @binding(0) var<storage, read_write> all: array<Particle>;
        @compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) {{
            if id.x >= arrayLength(&all) || id.y + id.z > 0 {{ return; }}
            all[id.x].place += {step} * all[id.x].weights[id.x % 2];
            atomicAdd(&all[id.x].hits, 2u);
        }}"
    )
}

#[test]
fn the_members_of_a_structured_buffer_move_too() {
    let theirs =
        "place: vec2f, speed: vec2f, drift: vec2f, weights: array<f32, 2>, hits: atomic<u32>";
    let own = "hits: atomic<u32>, pad: vec4f, weights: array<f32, 2>, drift: vec2f, speed: vec2f, place: vec2f";
    let root = folder_of(&[
        ("a.wgsl", &particles(theirs, "all[id.x].speed")),
        ("right.wgsl", &particles(own, "all[id.x].speed")),
        ("wrong.wgsl", &particles(own, "all[id.x].drift")),
        ("padding.wgsl", &particles(own, "all[id.x].pad.xy")),
    ]);
    check(&root, "a.wgsl right.wgsl").exits(1).says("is equal with --by-name");
    check(&root, "a.wgsl right.wgsl --by-name").exits(0).says("= u0.speed");
    check(&root, "a.wgsl padding.wgsl --by-name").exits(2).says("all.pad is not one member of u0");
    check(&root, "a.wgsl wrong.wgsl --by-name --out out").exits(1);
    std::fs::copy(root.path().join("right.wgsl"), root.path().join("wrong.wgsl")).unwrap();
    check(&root, "out/replays/1-compute").exits(0);
}

#[test]
fn a_whole_element_is_loaded_and_stored_in_the_originals_layout() {
    let original = "struct Light { colour: vec4f, reach: f32, kind: u32 }
        @group(0) @binding(0) var<storage> lights: array<Light>;
        @group(0) @binding(1) var<storage, read_write> dimmed: array<Light>;
        @compute @workgroup_size(1) fn main() {
            var light = lights[0];
            light.reach *= 0.5;
            dimmed[0] = light;
        }";
    let port = "#version 450
        struct Light { uint kind; float reach; vec4 colour; vec4 pad; };
        layout(binding = 0) readonly buffer lights { Light all[]; };
        layout(binding = 1) buffer dimmed { Light some[]; };
        void main() { some[0] = Light(all[0].kind, all[0].reach / 2, all[0].colour, vec4(1)); }";
    let wrong = port.replace("/ 2", "/ 3");
    let root = folder_of(&[("a.wgsl", original), ("b.comp", port), ("c.comp", &wrong)]);
    check(&root, "a.wgsl b.comp --by-name").exits(0);
    check(&root, "a.wgsl c.comp --by-name").exits(1);
}

#[test]
#[ignore = "needs outside fixtures"]
fn bytecode_moves_its_members_too() {
    let hlsl = |buffers: &str, value: &str| {
        format!("{buffers} float4 main(uint n : N) : SV_Target {{ return {value}; }}")
    };
    let value = "table[n % 3] * float4(x, y, zw) + x";
    let moved = "cbuffer A { float2 zw; float y, x; }; cbuffer B { float4 spare, table[3]; };";
    let root = folder_of(&[
        ("a.hlsl", &hlsl("cbuffer C { float x; float4 table[3]; float y; float2 zw; };", value)),
        ("b.hlsl", &hlsl(moved, value)),
        ("c.hlsl", &hlsl(moved, "table[n % 3] * float4(y, x, zw) + x")),
        ("d.hlsl", &hlsl(moved, "table[n % 3] * float4(x, 1 - y, zw) + x")),
    ]);
    let check = |rest| check(&root, &format!("a.hlsl {rest} --original-profile ps_5_0"));
    check("b.hlsl").exits(1);
    check("b.hlsl --by-name").exits(0);
    check("b.hlsl --by-name -T ps_5_1").exits(0);
    check("c.hlsl --by-name").exits(1);
    check("d.hlsl --by-name --bind A.y=1-y").exits(0);
}
