//! Indices that leave their arrays, and other ways for a shader to differ from itself.

use super::*;

fn against_itself(extension: &str, text: &str) -> Ran {
    let files = Files::new();
    let [original, port] =
        ["original", "port"].map(|it| files.write(&format!("{it}.{extension}"), text));
    // A shader is proved equal to itself. This has it run on every trial all the same.
    check(&original, &port, &["--mutants"])
}

fn kernel(declarations: &str, code: &str) -> String {
    format!(
        "#version 450\nlayout(local_size_x = 8) in;
        layout(binding = 0) uniform C {{ int n; }};
        layout(binding = 1) buffer Result {{ uint result[]; }};
        {declarations}
        void main() {{ uint i = gl_GlobalInvocationID.x, own = gl_LocalInvocationIndex; {code}; }}"
    )
}

#[test]
fn a_shader_that_reads_past_its_constants_equals_itself() {
    let text = "struct Lights { color: array<vec4f, 4>, tail: vec4f, pick: u32 }
        @group(0) @binding(0) var<uniform> lights: Lights;
        @fragment fn main() -> @location(0) vec4f { return lights.color[lights.pick & 15u]; }";
    against_itself("wgsl", text).exits(0);
}

#[test]
fn no_index_reaches_outside_its_memory() {
    let declarations = "layout(constant_id = 0) const int N = 4;
        shared uint words[N * 2]; shared mat4 matrix; shared uvec4 vector; shared uint counts[8];
        uint kept[64];
        layout(binding = 2) uniform sampler2D texels[2];
        layout(binding = 3) readonly buffer Source { uint first; } sources[2];";
    let code = "uint local[64];
        for (int k = 0; k < 64; k++) { local[k] = kept[k] = i; }
        local[n] = 1; kept[min(uint(n), 1u << 30)] = 2;
        if (own == 0) {
            counts[n] = words[n] = 3; matrix[n][n] = 4; vector[n] = 5; atomicAdd(counts[n], 1);
            result[i] = local[n] + kept[n] + words[n] + uint(matrix[n][n]) + vector[n] + counts[n]
                + uint(texelFetch(texels[n], ivec2(n), n).x) + sources[n].first;
        }";
    against_itself("comp", &kernel(declarations, code)).exits(0);
}

#[test]
fn a_port_cannot_rest_on_what_a_stray_index_picks() {
    let original = "and r0.x, cb0[1].x, l(3); ieq r0.y, r0.x, l(1); ieq r0.z, r0.x, l(?)
        or r0.y, r0.y, r0.z; movc o0.x, r0.y, v1.y, v1.x";
    let port = "float[3](uv.x, uv.y, uv.x)[n.x & 3]";
    check_glsl(&original.replace('?', "1"), "float[4](uv.x, uv.y, uv.x, uv.x)[n.x & 3]", &[])
        .exits(0);
    check_glsl(&original.replace('?', "3"), port, &[]).exits(1);
    let ends_otherwise = "float[2](uv.x, uv.y)[n.x & 3]";
    check_glsl(&original.replace('?', "1"), ends_otherwise, &[]).exits(1).says("outside an array");
}

#[test]
fn what_the_original_leaves_to_a_race_is_left_out_in_any_language() {
    let files = Files::new();
    let side = |name, racer: &str, steady: &str| {
        let code = format!("result[0] = {racer}; if (i > 0) result[i] = {steady}");
        files.write(name, kernel("", &code))
    };
    let original = side("original.comp", "own", "i");
    // The sides differ only in what the race hides, so that place has no evidence either way.
    let racing = check(&original, &side("port.comp", "7 - own", "i"), &[]).exits(3);
    racing.says("from run to run").says("no trial showed").says("port.comp:");
    check(&original, &side("port.comp", "own", "i + 1"), &[]).exits(1);
}

#[test]
fn a_shader_that_reads_unwritten_memory_does_not_differ_from_itself() {
    let code = "uint local[64]; local[n & 63] = 1; uint at = n * (i + 1);
        result[i] = left[at & 63] + local[at & 63]; left[(at + 1) & 63] = i + n";
    against_itself("comp", &kernel("shared uint left[64];", code)).exits(0);
}

#[test]
fn an_array_that_the_port_declares_too_short_is_found() {
    let shader = |length: u32| {
        format!(
            "@group(0) @binding(0) var<uniform> bones: array<vec4f, {length}>;
            @vertex fn main(@location(0) i: u32) -> @builtin(position) vec4f {{ return bones[i * 3]; }}"
        )
    };
    let files = Files::new();
    check(&files.write("long.wgsl", shader(240)), &files.write("short.wgsl", shader(80)), &[])
        .exits(1);
}

#[test]
fn an_index_that_comes_back_into_its_array_by_wrapping_around_is_left_out() {
    let files = Files::new();
    let head = "ps_5_0\ndcl_constantbuffer cb0[9], dynamicIndexed\ndcl_output o0.xyzw";
    let code = "ishl r0.x, cb0[8].x, l(2); add o0.xyzw, cb0[r0.x + 0].xyzw, cb0[r0.x + 3].xyzw";
    let port = "#version 450
        layout(binding = 0) uniform Constants { mat4 matrices[2]; int index; };
        layout(location = 0) out vec4 color;
        void main() { color = matrices[index][0] + matrices[index][3]; }";
    let sides = [files.assembly("original.asm", head, code), files.write("port.frag", port)];
    check(&sides[0], &sides[1], &["--vary", "cb0[8].x=0i,1i,1073741824i"]).exits(0);
}

#[test]
fn a_shift_that_wraps_around_elsewhere_hides_no_index() {
    let files = Files::new();
    let head = "ps_5_0\ndcl_constantbuffer cb0[9], dynamicIndexed\ndcl_output o0.xyzw";
    let code = "or r0.y, cb0[8].x, l(256); ishl r0.y, r0.y, l(24); and r0.x, cb0[8].x, l(7); \
                mov o0.xyz, cb0[r0.x + 0].xyzx; utof o0.w, r0.y";
    let port = "#version 450
        layout(binding = 0) uniform Constants { vec4 rows[8]; uint index; };
        layout(location = 0) out vec4 color;
        void main() { color = vec4(rows[max(index & 7u, 1u)].xyz, (index | 256u) << 24); }";
    let sides = [files.assembly("original.asm", head, code), files.write("port.frag", port)];
    check(&sides[0], &sides[1], &["--vary", "cb0[8].x=0u,1u"]).exits(1);
}
