//! `dxparity check CASE --generate`: faults that a case's own values miss, and right ports that pass.

use crate::support::{Ran, command, dxparity, finish, folder_of};
use tempfile::TempDir;

/// A triangle over 8×8 pixels, on values that reach neither the fog nor the bright branch.
const CASE: &str = r#"
version = 1
values = { gain = 0.5, fog = 1, tint = [0.25, 0.5, 0.75, 1] }
constants.material = { tint = "tint", gain = "gain", fog = "fog" }
textures.scene.size = [8, 8]
textures.atlas = { size = [4, 4], pattern = "gradient" }
samplers.linear = {}

[buffers.corners]
fields = { POSITION = "float2", TEXCOORD = "half2" }
rows = [[-1, -1, 0, 0], [-1, 3, 0, 0.25], [3, -1, 0.25, 0]]

[original]
vs = { file = "original.wgsl", inputs = { 0 = "POSITION", 1 = "TEXCOORD" } }
ps = "original.wgsl"
bind = { material = "material", atlas = "atlas", linear = "linear" }
vertex_buffers = ["corners"]
targets = ["scene"]
"#;

const SHADER: &str = "struct Material { tint: vec4f, gain: f32, fog: f32 }
@group(0) @binding(0) var<uniform> material: Material;
@group(0) @binding(1) var atlas: texture_2d<f32>;
@group(0) @binding(2) var linear: sampler;
struct Varyings { @builtin(position) position: vec4f, @location(0) uv: vec2f }
@vertex fn vs(@location(0) corner: vec2f, @location(1) uv: vec2f) -> Varyings {
    return Varyings(vec4f(corner, 0.0, 1.0), select(uv, uv.yx, uv.x > 6.0));
}
@fragment fn ps(in: Varyings) -> @location(0) vec4f {
    var colour = textureSample(atlas, linear, in.uv) * material.tint * material.gain;
    if material.fog > 37.0 { colour *= 0.5; }
    return colour;
}
";

/// The port has the members of its material in another order, and one more.
const OWN_LAYOUT: &str = r#"
vs = { file = "port.wgsl", inputs = { 0 = "POSITION", 1 = "TEXCOORD" } }
ps = "port.wgsl"
bind.material = "own"
constants.own = { fog = "fog", spare = 0, gain = "gain", tint = "tint" }
"#;

fn case(port: &str, edits: &[(&str, &str)]) -> TempDir {
    let own = ("tint: vec4f, gain: f32, fog: f32", "fog: f32, spare: f32, gain: f32, tint: vec4f");
    let edited = edits.iter().chain([&own]).fold(SHADER.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    });
    let case = format!("{CASE}[ports.port]\n{port}");
    folder_of(&[("case.toml", &case), ("original.wgsl", SHADER), ("port.wgsl", &edited)])
}

fn check(folder: &TempDir, args: &[&str]) -> Ran {
    finish(command().current_dir(folder.path()).args(["check", "case.toml"]).args(args))
}

#[test]
fn a_threshold_that_the_values_miss_is_found() {
    let folder = case("ps.replace = [['> 37.0', '> 37.5']]", &[]);
    check(&folder, &[]).exits(0).says("equal, tested");
    check(&folder, &["--generate"]).exits(1).says("material.fog = 37.");
}

#[test]
fn a_fault_is_found_through_the_ports_own_layout_and_replayed() {
    let folder = case(OWN_LAYOUT, &[("> 37.0", ">= 37.0")]);
    check(&folder, &[]).exits(0);
    check(&folder, &["--generate", "--out", "out"]).exits(1).says("material.fog = 37.0\n");
    let replay = folder.path().join("out/replays/1-pixel");
    dxparity(["check".as_ref(), replay.as_os_str()]).exits(1);
}

#[test]
fn a_fault_in_a_vertex_shader_is_found_among_the_values_of_its_format() {
    let folder = case(OWN_LAYOUT, &[("uv.x > 6.0", "uv.x > 6.01")]);
    check(&folder, &[]).exits(0);
    check(&folder, &["--generate"]).exits(1).says("corners.TEXCOORD.x = 6.00");
    // No half lies between these two.
    check(&case(OWN_LAYOUT, &[("uv.x > 6.0", "uv.x > 6.001")]), &["--generate"]).exits(0);
}

#[test]
fn a_right_port_that_is_not_proved_passes_with_its_places_tested() {
    let folder = case(OWN_LAYOUT, &[("material.fog > 37.0", "ceil(material.fog) >= 38.0")]);
    let report = check(&folder, &["--generate", "--json"]).exits(0).json();
    let port = &report["cases"][0]["ports"][0];
    assert_eq!(port["proved"], false);
    assert_eq!(port["proofs"][1]["open"][0]["tested"], true);
}

#[test]
fn a_stated_tolerance_excuses_what_is_within_it() {
    let tolerant = |offset: &str| {
        let folder = case(OWN_LAYOUT, &[("return colour;", &format!("return colour * {offset};"))]);
        let path = folder.path().join("case.toml");
        let text = std::fs::read_to_string(&path).unwrap();
        std::fs::write(path, format!("tolerance = {{ relative = 0.01 }}\n{text}")).unwrap();
        check(&folder, &["--generate"])
    };
    tolerant("1.001").exits(0);
    tolerant("select(1.001, 1.1, material.fog < -9.0)").exits(1).says("material.fog = -");
}

#[test]
fn a_proved_port_needs_no_search() {
    let report = check(&case(OWN_LAYOUT, &[]), &["--generate", "--json"]).exits(0).json();
    assert_eq!(report["proved"], true);
    assert_eq!(report["cases"][0]["ports"][0]["runs"].as_array().unwrap().len(), 1);
}

#[test]
fn a_port_may_rely_on_the_state_of_its_case() {
    // The atlas has one mip, and the draw has three vertices.
    let level =
        ("textureSample(atlas, linear, in.uv)", "textureSampleLevel(atlas, linear, in.uv, 0.0)");
    let index = ("fn vs(", "fn vs(@builtin(vertex_index) id: u32, ");
    let depth = ("corner, 0.0, 1.0", "corner, f32(id / 3u), 1.0");
    check(&case(OWN_LAYOUT, &[level, index, depth]), &["--generate"]).exits(0);
}

#[test]
fn a_place_without_evidence_is_inconclusive_and_named() {
    let hash = "var h = bitcast<u32>(material.fog); h = (h ^ (h >> 15u)) * 0x2c1b3c6du; \
        h = (h ^ (h >> 12u)) * 0x297a2d39u; h = h * h + (h >> 7u) * h;
        if h == 0x1234567u { colour.g += colour.r; }\n    return colour;";
    let folder = case(OWN_LAYOUT, &[("return colour;", hash)]);
    check(&folder, &[]).exits(0);
    check(&folder, &["--generate"]).exits(3).says("no trial showed").says("port.wgsl:13");
}

#[test]
fn wiring_that_cannot_be_followed_is_inconclusive() {
    let folder = case("rasterizer.cull = 'none'\nps.replace = [['0.5', '0.50']]", &[]);
    check(&folder, &[]).exits(0);
    check(&folder, &["--generate"]).exits(3).says("the sides differ in rasteriser state");
}

#[test]
fn constants_that_the_case_ties_together_are_not_varied_apart() {
    let port = OWN_LAYOUT.replace(r#"gain = "gain""#, "gain = 2");
    let folder = case(&port, &[("* material.gain", "/ material.gain")]);
    check(&folder, &[]).exits(0);
    check(&folder, &["--generate"]).exits(3).says("`own.gain`");
}

/// The game looks its light up in a buffer, unpacks it, and divides by w. The port has plain constants.
fn light_case(shade: &str, energy: &str) -> TempDir {
    let case = format!(
        r#"version = 1
        values = {{ power = 3, red = 128, layer = 1 }}
        constants.draw.index = {{ format = "uint", value = 0 }}
        textures.scene.size = [8, 8]
        [buffers.lights.fields]
        energy = {{ format = "float", value = "{energy}" }}
        colour = {{ format = "uint8x4", value = "[red, 0, 0, 255]" }}
        flags = {{ format = "uint", value = "layer * 65536" }}
        [buffers.corners]
        fields.POSITION = "float4"
        rows = [[-1, -1, 0, 1], [-1, 3, 0, 1], [3, -1, 0, 1]]
        [original]
        vs = {{ file = "original.wgsl", inputs = {{ 0 = "POSITION" }} }}
        ps = "original.wgsl"
        bind = {{ index = "draw", lights = "lights" }}
        vertex_buffers = ["corners"]
        targets = ["scene"]
        [ports.port]
        ps = "port.wgsl"
        bind.light = "own"
        constants.own = {{ energy = "power", red = "red / 255", layer = {{ format = "int", value = "layer" }} }}"#
    );
    let original = "struct Light { energy: f32, colour: u32, flags: u32 }
        @group(0) @binding(0) var<uniform> index: u32;
        @group(0) @binding(1) var<storage> lights: array<Light>;
        struct Varyings { @builtin(position) position: vec4f, @location(0) clip: vec4f }
        @vertex fn vs(@location(0) corner: vec4f) -> Varyings { return Varyings(corner, corner); }
        @fragment fn ps(@location(0) clip: vec4f) -> @location(0) vec4f {
            let light = lights[index];
            let shade = f32(light.flags >> 16u) + f32(light.flags & 1u);
            return vec4f(clip.xy / clip.w, f32(light.colour & 255u) / 255.0 * light.energy, shade);
        }";
    let port = format!(
        "struct Own {{ energy: f32, red: f32, layer: i32 }} @group(0) @binding(0) var<uniform> light: Own;
        @fragment fn ps(@location(0) clip: vec4f) -> @location(0) vec4f {{
            return vec4f(clip.xy, light.red * light.energy, {shade});
        }}"
    );
    folder_of(&[("case.toml", &case), ("original.wgsl", original), ("port.wgsl", &port)])
}

#[test]
fn a_port_may_have_as_constants_the_one_record_that_the_original_looks_up() {
    let generate = |shade, energy| check(&light_case(shade, energy), &["--generate"]);
    generate("f32(light.layer)", "power").exits(0);
    generate("f32(max(light.layer, 1))", "power").exits(1);
    generate("select(f32(light.layer), 0.0, light.red == 1.0)", "power").exits(1);
    generate("f32(light.layer)", "9 / power").exits(3).says("`lights.energy`");
}

#[test]
fn dust_and_plane_pass() {
    dxparity(["check", "corpus/dust", "corpus/plane", "--port", "wgsl", "--generate"]).exits(0);
}

/// Plane's port has decoded vertices, and constants that the original looks up in a buffer.
#[test]
fn a_port_is_fed_through_the_formulas_of_its_case() {
    let plane = serde_json::json!(concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/plane/case.toml"));
    let port = |name: &str, scale: &str| {
        format!("[ports.{name}]\nlike = 'wgsl'\nvs.replace = [['plane.scale', '{scale}']]\n")
    };
    let ports = [
        port("right", "(2.0 * (floor(plane.scale) + ceil(-plane.scale)) + plane.scale)"),
        port("wrong", "select(plane.scale, 5.0, floor(plane.scale) == 3.0)"),
    ];
    let text = format!("version = 1\nextends = {plane}\ntextures.scene.size = [64, 64]\n");
    let folder = folder_of(&[("case.toml", &(text + &ports.concat()))]);
    check(&folder, &["--generate", "--port", "right"]).exits(0).says("equal, tested");
    check(&folder, &["--generate", "--port", "wrong"]).exits(1).says("instance.scale = 3");
}

#[test]
fn bare_shaders_refuse_it() {
    let port = "corpus/dust/ports/dust.wgsl";
    dxparity(["check", "corpus/dust/original/dust.ps.dxbc", port, "--generate"])
        .exits(2)
        .says("case file");
}
