//! Resources and varyings that bind themselves.

use crate::support::{check, folder_of};

/// Bytecode without names: `t1` at `cb0[1].zw`, less `t3` at `cb0[0].xy`.
const STRIPPED: &str = "ps_5_0
    dcl_constantbuffer cb0[2], immediateIndexed
    dcl_sampler s0, mode_default
    dcl_sampler s1, mode_default
    dcl_resource_texture2d (float,float,float,float) t1
    dcl_resource_texture2d (float,float,float,float) t3
    dcl_output o0.xyzw
    dcl_temps 2
    sample r0.xyzw, cb0[1].zwzz, t1.xyzw, s0
    sample r1.xyzw, cb0[0].xyxx, t3.xyzw, s1
    mad o0.xyzw, r0.xyzw, l(3.0, 3.0, 3.0, 3.0), -r1.xyzw
    ret";

/// A pixel shader with the textures `a` and `b`, and a sampler for each.
fn wgsl(members: &str, value: &str) -> String {
    format!(
        "struct U {{ {members} }} @group(0) @binding(0) var<uniform> u: U;
        @group(0) @binding(1) var aTexture: texture_2d<f32>; @group(0) @binding(2) var aSampler: sampler;
        @group(0) @binding(3) var bTexture: texture_2d<f32>; @group(0) @binding(4) var bSampler: sampler;
        fn a(at: vec2f) -> vec4f {{ return textureSample(aTexture, aSampler, at); }}
        fn b(at: vec2f) -> vec4f {{ return textureSample(bTexture, bSampler, at); }}
        @fragment fn main() -> @location(0) vec4f {{ return {value}; }}"
    )
}

const SAME: &str = "far: vec2f, spare: vec2f, more: vec2f, near: vec2f";
const RIGHT: &str = "a(u.near) * 3 - b(u.far)";

#[test]
fn a_guess_passes_a_right_port_and_never_condemns_or_mends_a_wrong_one() {
    let root = folder_of(&[
        ("a.asm", STRIPPED),
        ("right.wgsl", &wgsl(SAME, RIGHT)),
        ("slip.wgsl", &wgsl(SAME, "a(u.near) * 3 + b(u.far)")),
        ("traded.wgsl", &wgsl(SAME, "b(u.near) * 3 - a(u.far)")),
    ]);
    check(&root, "a.asm right.wgsl").exits(0).says("by use").says("by its texture");
    check(&root, "a.asm slip.wgsl").exits(3).says("--bind aTexture=t1 --bind bTexture=t3");
    check(&root, "a.asm slip.wgsl --bind aTexture=t1").exits(1).says("as stated");
    check(&root, "a.asm traded.wgsl").exits(3).says("no name or stated order");
}

#[test]
fn members_are_found_by_use_where_the_original_has_no_names() {
    let root = folder_of(&[
        ("a.asm", STRIPPED),
        ("packed.wgsl", &wgsl("far: vec2f, near: vec2f", RIGHT)),
        ("traded.wgsl", &wgsl(SAME, "a(u.far) * 3 - b(u.near)")),
        ("neighbour.wgsl", &wgsl(SAME, "a(u.more) * 3 - b(u.far)")),
    ]);
    check(&root, "a.asm packed.wgsl --bind aTexture=t1").exits(1).says("equal with --by-name");
    check(&root, "a.asm packed.wgsl --by-name").exits(0).says("= cb0[1].zw");
    check(&root, "a.asm traded.wgsl --by-name").exits(3);
    check(&root, "a.asm neighbour.wgsl --by-name").exits(3);
}

#[test]
fn loose_uniforms_that_are_alike_pass_only_once_they_are_stated() {
    let original = "ps_5_0
        dcl_constantbuffer cb0[2], immediateIndexed
        dcl_output o0.xyzw
        mad o0.xyzw, cb0[0].xyzw, l(3.0, 3.0, 3.0, 3.0), cb0[1].xyzw
        ret";
    let port = "#version 450
        uniform vec4 bias;
        uniform vec4 tint;
        out vec4 colour;
        void main() { colour = tint * 3 + bias; }";
    let root = folder_of(&[("a.asm", original), ("b.frag", port)]);
    check(&root, "a.asm b.frag --by-name").exits(3).says("--bind 'tint=cb0[0]'");
    check(&root, "a.asm b.frag --bind tint=cb0[0] --bind bias=cb0[1]").exits(0);
    check(&root, "a.asm b.frag --bind tint=cb0[1] --bind bias=cb0[0]").exits(1);

    // Their order would bear this swap out.
    std::fs::write(root.path().join("b.frag"), port.replace("tint * 3 + bias", "bias * 3 + tint"))
        .unwrap();
    check(&root, "a.asm b.frag --by-name").exits(3).says("an order that is not stated");
    std::fs::write(root.path().join("b.frag"), port.replace("tint * 3 + bias", "bias * 4 + tint"))
        .unwrap();
    check(&root, "a.asm b.frag --by-name").exits(1);
}

#[test]
fn textures_without_numbers_pass_once_the_printed_binds_are_in_the_project() {
    let port = |first: &str, second: &str| {
        format!(
            "#version 450
            layout(binding = 0) uniform U {{ vec2 far, spare, more, near; }};
            {first} uniform sampler2D a;
            {second} uniform sampler2D b;
            out vec4 colour;
            void main() {{ colour = texture(a, near) * 3 - texture(b, far); }}"
        )
    };
    let plain = port("", "");
    let root = folder_of(&[
        ("a.asm", STRIPPED),
        ("numbered.frag", &port("layout(binding = 1)", "layout(binding = 2)")),
        ("plain.frag", &plain),
        (
            "traded.frag",
            &plain.replace("(a, ", "(c, ").replace("(b, ", "(a, ").replace("(c, ", "(b, "),
        ),
    ]);
    check(&root, "a.asm numbered.frag --by-name").exits(0);
    let printed = check(&root, "a.asm plain.frag --by-name").exits(3).stdout;
    let line = printed.lines().find_map(|it| it.split_once("dxparity.toml: ")).unwrap().1;
    std::fs::write(root.path().join("dxparity.toml"), format!("version = 1\n{line}")).unwrap();
    check(&root, "a.asm plain.frag --by-name").exits(0);
    check(&root, "a.asm traded.frag --by-name").exits(3).says("the sides differ");
    check(&root, "a.asm traded.frag").exits(1);
}

#[test]
fn names_with_affixes_are_never_overruled() {
    let original = wgsl(SAME, RIGHT).replace("aTexture", "g_A").replace("bTexture", "g_B");
    let root = folder_of(&[
        ("a.wgsl", &original.replace("g_A", "g_Albedo").replace("g_B", "g_Bump")),
        ("right.wgsl", &wgsl(SAME, RIGHT).replace("aT", "albedoT").replace("bT", "bumpT")),
        ("traded.wgsl", &wgsl(SAME, RIGHT).replace("aT", "bumpT").replace("bT", "albedoT")),
    ]);
    check(&root, "a.wgsl right.wgsl").exits(0).says("by name, without affixes");
    check(&root, "a.wgsl traded.wgsl").exits(1);
}

#[test]
fn varyings_bind_by_name_where_their_order_does_not_fit() {
    check("tests/shipping/varying-order", "original.dxbc port.frag")
        .exits(0)
        .says("input, by name");
}

#[test]
fn a_varying_whose_place_a_bind_has_taken_gets_the_one_that_is_left() {
    let shader = |value: &str| {
        format!(
            "struct V {{ @builtin(position) p: vec4f, @location(0) a: vec2f, @location(1) b: vec2f }}
            @vertex fn main(@location(0) p: vec4f) -> V {{ return V(p, {value}); }}"
        )
    };
    let root = folder_of(&[
        ("a.wgsl", &shader("p.xy, p.zw")),
        ("b.wgsl", &shader("p.zw, vec2f(7)").replace(" a:", " c:").replace(" b:", " d:")),
    ]);
    check(&root, "a.wgsl b.wgsl --bind c=LOCATION1").exits(1).says("the only one of its kind");
}

#[test]
fn stages_that_are_each_right_by_name_must_also_meet() {
    let stages = |[colour, uv]: [u32; 2], [to_colour, to_uv]: [u32; 2]| {
        format!(
            "struct V {{ @builtin(position) p: vec4f, @location({colour}) colour: vec4f, @location({uv}) uv: vec2f }}
            @vertex fn vs(@location(0) p: vec4f) -> V {{ return V(p, p * 2, p.zw); }}
            @fragment fn ps(@location({to_colour}) colour: vec4f, @location({to_uv}) uv: vec2f) -> @location(0) vec4f {{
                return colour * uv.y;
            }}"
        )
    };
    let original = stages([0, 1], [0, 1]);
    let root = folder_of(&[
        ("vs.wgsl", original.split("@fragment").next().unwrap()),
        (
            "ps.wgsl",
            &original
                .replace("@vertex", "")
                .replace("vs(@location(0)", "vs(")
                .replace("@builtin(position)", ""),
        ),
        ("own.wgsl", &stages([1, 0], [1, 0])),
        ("crossed.wgsl", &stages([0, 1], [1, 0])),
    ]);
    check(&root, "vs.wgsl ps.wgsl own.wgsl").exits(0);
    check(&root, "vs.wgsl ps.wgsl crossed.wgsl").exits(2).says("where its pixel shader takes");
}

#[test]
fn a_member_that_stands_for_nothing_becomes_an_input_of_the_port_s_own() {
    let port = wgsl("gain: f32, far: vec2f, near: vec2f", "a(u.near) * u.gain - b(u.far)");
    let root = folder_of(&[("a.asm", STRIPPED), ("b.wgsl", &port)]);
    check(&root, "a.asm b.wgsl --by-name").exits(3).says("nothing for u.gain");
    check(&root, "a.asm b.wgsl --by-name --set gain=3").exits(0);
    check(&root, "a.asm b.wgsl --by-name --bind gain=3").exits(0);
}

#[test]
fn a_storage_image_that_is_only_read_stands_for_a_texture() {
    let shader = |ty: &str, mip: &str| {
        format!(
            "@group(0) @binding(0) var image: {ty};
            @fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {{
                return textureLoad(image, vec2u(p.xy) % 4{mip});
            }}"
        )
    };
    let root = folder_of(&[
        ("a.wgsl", &shader("texture_2d<f32>", ", 0")),
        ("b.wgsl", &shader("texture_storage_2d<rgba8unorm, read>", "")),
    ]);
    check(&root, "a.wgsl b.wgsl --out out").exits(0);
}
