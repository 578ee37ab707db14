//! The rules by which a port's resources and inputs stand for the original's.

use crate::support::*;
use d3d11::DescriptorKind;
use dxparity_shaders::{Leftovers, Shader, Source};

/// A stripped shader with two 2D textures, each read through its own sampler, and a 3D one.
fn stripped() -> Shader {
    ok(Shader::from_assembly(
        "original",
        "ps_5_0
         dcl_constantbuffer cb2[1], immediateIndexed
         dcl_sampler s0, mode_default
         dcl_sampler s1, mode_default
         dcl_resource_texture2d (float,float,float,float) t0
         dcl_resource_texture2d (float,float,float,float) t1
         dcl_resource_texture3d (float,float,float,float) t5
         dcl_output o0.xyzw
         dcl_temps 1
         sample r0.xyzw, cb2[0].xyxx, t0.xyzw, s1
         sample r0.xyzw, r0.xyxx, t1.xyzw, s0
         sample o0.xyzw, r0.xyzx, t5.xyzw, s0
         ret",
    ))
}

/// A pixel shader that declares `declarations` and writes `color`.
fn glsl(declarations: &str, color: &str) -> String {
    format!(
        "#version 450\n{declarations}\nlayout(location = 0) out vec4 color;\nvoid main() {{ color = {color}; }}"
    )
}

fn two_maps(first: &str, second: &str) -> String {
    let color = format!("texture({first}, vec2(0)) - texture({second}, vec2(0))");
    glsl(
        &format!(
            "layout(binding = 0) uniform sampler2D {first}; layout(binding = 1) uniform sampler2D {second};"
        ),
        &color,
    )
}

#[test]
fn the_only_one_of_a_kind_binds_and_a_combined_sampler_follows_the_original() {
    let text = glsl("uniform sampler3D lut; uniform Block { vec4 at; };", "texture(lut, at.xyz)");
    let mut rows = table(&ok(port(&stripped(), "a.frag", &text, &[])));
    rows.sort();
    let expected = ["Block = cb2", "lut = t5", "lut.sampler = s0"];
    assert_eq!(rows, expected.map(|row| format!("{row} the only one of its kind")));
}

#[test]
fn binding_numbers_never_break_a_tie() {
    let result = port(&stripped(), "a.frag", &two_maps("base", "detail"), &[]);
    refused(result, &["base (2d float texture) could be t0", "t1", "--bind detail="]);
}

#[test]
fn register_names_bind_even_against_the_order_of_use() {
    let shader = ok(port(&stripped(), "a.frag", &two_maps("t1", "t0"), &[]));
    let pairs: Vec<_> = lowered([shader])[0]
        .descriptors
        .iter()
        .map(|descriptor| match descriptor.kind {
            DescriptorKind::CombinedImageSampler(_, _, sampler) => {
                format!("{}+{sampler}", descriptor.register)
            }
            other => panic!("{other:?}"),
        })
        .collect();
    assert_eq!(pairs, ["t1+s0", "t0+s1"]);
}

#[test]
fn explicit_binds_come_first_and_leave_the_rest_to_the_rules() {
    let shader = ok(port(&stripped(), "a.frag", &two_maps("t0", "detail"), &[("0:0", "t1+s1")]));
    let expected = [
        "t0 = t1 as stated",
        "t0.sampler = s1 as stated",
        "detail = t0 the only one of its kind",
        "detail.sampler = s1 the only one of its kind",
    ];
    assert_eq!(table(&shader), expected);
}

#[test]
fn faulty_binds_are_errors() {
    let with = |key, target| port(&stripped(), "a.frag", &two_maps("t0", "t1"), &[(key, target)]);
    refused(with("albedo", "t0"), &["`albedo` names nothing", "t0, t0.sampler"]);
    refused(with("t0", "cb2"), &["cb2 cannot feed a 2d float texture"]);
    refused(with("t0", "base"), &["`base` is not a register"]);
}

#[test]
fn names_bind_across_any_numbering() {
    let original = ok(alone("a.frag", &two_maps("base", "DetailMap")));
    let rows = table(&ok(port(&original, "b.frag", &two_maps("detail_map", "base"), &[])));
    assert_eq!([&rows[0], &rows[2]], ["detail_map = t1 by name", "base = t0 by name"]);
}

#[test]
fn what_only_the_port_has_needs_a_register_and_is_reported() {
    let (original, folder) = (stripped(), Folder::new());
    let text = glsl("uniform cb2 { vec4 a; }; uniform Settings { vec4 b; };", "a * b");
    refused(
        port(&original, "a.frag", &text, &[]),
        &["Settings (constant buffer) matches nothing", "pin"],
    );
    let beyond = |port: Shader| -> Vec<_> {
        port.resources_beyond(&original).map(|own| own.register.to_string()).collect()
    };
    assert_eq!(beyond(ok(port(&original, "a.frag", &text, &[("Settings", "b13")]))), ["cb13"]);
    assert_eq!(
        beyond(ok(Shader::load_port(&folder.file("a.frag", text), &original, Leftovers::Keep))),
        ["cb0"]
    );
}

#[test]
fn a_constant_buffer_feeds_a_read_only_storage_buffer() {
    let text = "@group(3) @binding(1) var<storage> rows: array<vec4f>;
                @fragment fn main() -> @location(0) vec4f { return rows[0]; }";
    assert_eq!(
        table(&ok(port(&stripped(), "a.wgsl", text, &[]))),
        ["rows = cb2 the only one of its kind"]
    );
}

/// As fxc packs `float2 : TEXCOORD0, float3 : NORMAL, float2 : TEXCOORD1`.
pub const PACKED_PIXEL: &str = "
// Input signature:
//
// Name                 Index   Mask Register SysValue  Format   Used
// -------------------- ----- ------ -------- -------- ------- ------
// SV_Position              0   xyzw        0      POS   float
// TEXCOORD                 0   xy          1     NONE   float   xy
// TEXCOORD                 1     zw        1     NONE   float     zw
// NORMAL                   0   xyz         2     NONE   float   xyz
//
// Output signature:
//
// Name                 Index   Mask Register SysValue  Format   Used
// -------------------- ----- ------ -------- -------- ------- ------
// SV_Target                0   xyzw        0   TARGET   float   xyzw
//
ps_5_0
dcl_input_ps linear v1.xy
dcl_input_ps linear v1.zw
dcl_input_ps linear v2.xyz
dcl_output o0.xyzw
add o0.xyzw, v1.xyzw, v2.xyzz
ret";

fn with_inputs(
    inputs: &[(u32, &str)],
    binds: &[(&str, &str)],
) -> Result<Vec<String>, dxparity_shaders::Error> {
    let original = ok(Shader::from_assembly("original", PACKED_PIXEL));
    let declare = |(at, ty): &(u32, &str)| format!("layout(location = {at}) in {ty} v{at};");
    let sum: String = inputs.iter().map(|(at, _)| format!("v{at}.xxxx + ")).collect();
    let text = glsl(&inputs.iter().map(declare).collect::<String>(), &(sum + "0.0"));
    let shader = port(&original, "a.frag", &text, binds)?;
    Ok(shader.binding_table().rows.iter().map(|row| row.target.clone()).collect())
}

#[test]
fn inputs_bind_by_location_with_each_half_of_a_packed_register_on_its_own() {
    let listed = with_inputs(&[(0, "vec2"), (1, "vec2"), (2, "vec3")], &[]);
    assert_eq!(ok(listed), ["TEXCOORD0", "TEXCOORD1", "NORMAL0"]);
    let declared = with_inputs(&[(0, "vec2"), (1, "vec3"), (2, "vec2")], &[]);
    assert_eq!(ok(declared), ["TEXCOORD0", "NORMAL0", "TEXCOORD1"]);
    assert_eq!(ok(with_inputs(&[(2, "vec3")], &[])), ["NORMAL0"]);
    // A port that omits some still counts them in the order of their declaration.
    assert_eq!(ok(with_inputs(&[(0, "vec2"), (1, "vec3")], &[])), ["TEXCOORD0", "NORMAL0"]);
    assert_eq!(ok(with_inputs(&[(2, "vec2")], &[])), ["TEXCOORD1"]);
}

#[test]
fn inputs_are_never_reordered_in_a_way_that_packing_cannot_explain() {
    let swapped = with_inputs(&[(0, "vec3"), (1, "vec2"), (2, "vec2")], &[]);
    assert_eq!(ok(swapped), ["TEXCOORD0", "TEXCOORD1", "NORMAL0"]);
}

#[test]
fn an_input_without_a_place_is_an_error_until_it_is_bound() {
    refused(with_inputs(&[(7, "vec3")], &[]), &["v7", "TEXCOORD0, TEXCOORD1, NORMAL0"]);
    assert_eq!(ok(with_inputs(&[(7, "vec3")], &[("v7", "normal")])), ["NORMAL0"]);
    refused(with_inputs(&[(7, "vec3")], &[("in.7", "COLOR")]), &["one of: TEXCOORD0"]);
}

#[test]
fn the_table_and_the_compiled_bytes_give_the_same_shader_again() {
    let folder = Folder::new();
    let first = ok(port(&stripped(), "a.frag", &two_maps("t1", "other"), &[]));
    let again =
        Source { binds: first.binding_table().binds(), ..folder.file("a.spv", first.compiled()) };
    assert_eq!(lowered([ok(Shader::load(&again))]), lowered([first]));
}

#[test]
fn what_a_port_writes_is_never_fed_from_a_register_that_is_only_read() {
    let text = |body| {
        format!(
            "@group(#{{MATERIAL_BIND_GROUP}}) @binding(0) var<storage, read_write> at: vec4f;
             @fragment fn main() -> @location(0) vec4f {{ {body} return at; }}"
        )
    };
    let reads = ok(port(&stripped(), "a.wgsl", &text(""), &[]));
    assert_eq!(table(&reads), ["at = cb2 the only one of its kind"]);
    let writes = text("at.x = 1.0;");
    refused(port(&stripped(), "a.wgsl", &writes, &[]), &["that the shader writes", "at=u0"]);
    refused(port(&stripped(), "a.wgsl", &writes, &[("at", "cb2")]), &["cb2 cannot feed"]);
}

#[test]
fn a_name_stands_for_a_counter_only_where_there_is_one() {
    let compute = |buffers: &[&str]| {
        let declare = |(at, name)| format!("buffer {name} {{ uint n{at}; }};");
        let declarations: String = buffers.iter().enumerate().map(declare).collect();
        let body: String = (0..buffers.len()).map(|at| format!("n{at}++;")).collect();
        format!("#version 450\n{declarations}\nvoid main() {{ {body} }}")
    };
    let folder = Folder::new();
    let binds = [("Visible", "u0"), ("Hidden", "u0.counter"), ("Visible_counter", "u1")];
    let binds = binds.map(|(name, target)| (name.into(), target.into())).into();
    let source = folder.file("a.comp", compute(&["Visible", "Hidden", "Visible_counter"]));
    let original = ok(Shader::load(&Source { binds, ..source }));
    let targets = |buffers: &[&str]| -> Vec<_> {
        let shader = ok(port(&original, "b.comp", &compute(buffers), &[]));
        shader.binding_table().rows.iter().map(|row| row.target.clone()).collect()
    };
    assert_eq!(targets(&["u0_counter"]), ["u0.counter"]);
    assert_eq!(targets(&["u1_counter"]), ["u1"]);
    assert_eq!(targets(&["u1", "u1_counter"]), ["u1", "u1.counter"]);
    assert_eq!(targets(&["Visible", "visible_counter"]), ["u0", "u1"]);

    let original = ok(alone(
        "a.comp",
        &compute(&["u0", "u0_counter"]).replace("n0; }", "n0; } Lit").replace("n0++", "Lit.n0++"),
    ));
    let shader = ok(port(&original, "b.comp", &compute(&["Records", "lit_counter"]), &[]));
    let expected = ["Records = u0 the only one of its kind", "lit_counter = u0.counter by name"];
    assert_eq!(table(&shader), expected);
}
