//! Faults that one driver's order of threads, its derivatives or a generated scene would hide.

use crate::support::{Ran, dxparity, folder_of};

/// Assembly whose lines are parted by `; `, against a port with a file name.
fn check(original: &str, name: &str, port: &str) -> Ran {
    let lines = |code: &str| format!("{}\nret\n", code.replace("; ", "\n"));
    let port = if name.ends_with(".asm") { lines(port) } else { port.into() };
    let root = folder_of(&[("original.asm", &lines(original)), (name, &port)]);
    dxparity(["check".into(), root.path().join("original.asm"), root.path().join(name)])
}

/// Each thread takes the value of the first in its group, which a driver runs first.
const BROADCAST: &str = "cs_5_0; dcl_resource_structured t0, 4; dcl_uav_structured u0, 4
dcl_input vThreadIDInGroupFlattened; dcl_input vThreadID.x; dcl_temps 1
dcl_tgsm_structured g0, 4, 48; dcl_thread_group 48, 1, 1
ld_structured r0.x, vThreadID.x, l(0), t0.xxxx
store_structured g0.x, vThreadIDInGroupFlattened.x, l(0), r0.x; sync_g_t
ld_structured r0.x, l(0), l(0), g0.xxxx; store_structured u0.x, vThreadID.x, l(0), r0.x";

#[test]
fn a_missing_barrier_shows_in_another_order_of_threads() {
    let port = |barrier: &str| {
        let port = format!(
            "@group(0) @binding(0) var<storage> source: array<u32>;
            @group(0) @binding(1) var<storage, read_write> result: array<u32>;
            var<workgroup> tile: array<u32, 48>;
            @compute @workgroup_size(48)
            fn main(@builtin(local_invocation_id) own: vec3u, @builtin(global_invocation_id) id: vec3u) {{
                tile[own.x] = source[id.x]; {barrier} result[id.x] = tile[0];
            }}"
        );
        check(BROADCAST, "port.wgsl", &port)
    };
    port("workgroupBarrier();").exits(0);
    port("").exits(1).says("order of threads");
    port("storageBarrier();").exits(1).says("order of threads");
}

#[test]
fn all_of_a_wgsl_array_starts_as_zeros_in_each_group() {
    let original =
        "cs_5_0; dcl_uav_structured u0, 4; dcl_input vThreadID.x; dcl_thread_group 48, 1, 1
store_structured u0.x, vThreadID.x, l(0), l(0)";
    let port = "@group(0) @binding(0) var<storage, read_write> result: array<u32>;
        var<workgroup> tile: array<u32, 130>;
        @compute @workgroup_size(48)
        fn main(@builtin(local_invocation_index) own: u32, @builtin(global_invocation_id) id: vec3u) {
            result[id.x] = tile[own] | tile[own + 48] | tile[own + 82];
            workgroupBarrier();
            tile[own] = 7; tile[own + 48] = 7; tile[own + 82] = 7;
        }";
    check(original, "port.wgsl", port).exits(0);
}

#[test]
fn a_missing_barrier_is_inconclusive_where_threads_cannot_be_shuffled() {
    let port = "#version 450
        #extension GL_KHR_shader_subgroup_basic : require
        layout(local_size_x = 48) in;
        layout(binding = 0) readonly buffer Source { uint source[]; };
        layout(binding = 1) buffer Result { uint result[]; };
        shared uint tile[48];
        void main() {
            tile[gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID] = source[gl_GlobalInvocationID.x];
            result[gl_GlobalInvocationID.x] = tile[0];
        }";
    check(BROADCAST, "port.comp", port).exits(3).says("no barrier");
}

#[test]
fn a_dropped_atomic_is_never_equal() {
    let original = "cs_5_0; dcl_uav_raw u0; dcl_input vThreadIDInGroupFlattened; dcl_temps 1
dcl_thread_group 2, 3, 2; ishl r0.x, vThreadIDInGroupFlattened.x, l(2); atomic_iadd u0, r0.x, l(1)";
    let port = |add: &str| {
        let port = format!(
            "#version 450
            layout(local_size_x = 2, local_size_y = 3, local_size_z = 2) in;
            layout(binding = 0) buffer Counts {{ uint counts[]; }};
            void main() {{ uvec3 id = gl_LocalInvocationID; uint at = id.x + 2 * id.y + 6 * id.z; {add}; }}"
        );
        check(original, "port.comp", &port)
    };
    port("atomicAdd(counts[at], 1)").exits(0);
    // Groups may really collide, which is a difference.
    let ran = port("counts[at] += 1");
    assert!(
        ran.code == 1 || ran.code == 3 && ran.stdout.contains("without the atomics"),
        "{ran:?}"
    );
}

const PIXEL: &str = "dcl_input_ps linear v1.xy; dcl_output o0.xyzw; dcl_temps 1";

fn glsl(head: &str, code: &str) -> String {
    format!(
        "#version 450\n{head}\nlayout(location = 0) in vec2 uv;\nlayout(location = 0) out vec4 color;\nvoid main() {{ {code}; }}"
    )
}

#[test]
fn early_depth_tests_on_one_side_are_inconclusive_if_they_can_matter() {
    let early = "dcl_globalFlags forceEarlyDepthStencil";
    let code = "lt r0.x, v1.x, l(0.5); discard_nz r0.x; mov o0.xyzw, v1.xyxy";
    let original = format!("ps_5_0; {early}; {PIXEL}; {code}");
    check(&original, "port.asm", &format!("ps_5_0; {PIXEL}; {code}")).exits(3).says("early depth");
    let port = |head| glsl(head, "if (uv.x < 0.5) discard; color = uv.xyxy");
    check(&original, "port.frag", &port("")).exits(3).says("only the original");
    check(&original, "port.frag", &port("layout(early_fragment_tests) in;")).exits(0);

    let harmless = format!("ps_5_0; {early}; {PIXEL}; mov o0.xyzw, v1.xyxy");
    check(&harmless, "port.frag", &glsl("", "color = uv.xyxy")).exits(0);
}

#[test]
fn a_promise_about_depth_that_only_the_port_makes_is_inconclusive() {
    let code = |depth| {
        format!("ps_5_0; {PIXEL}; dcl_output {depth}; mov o0.xyzw, v1.xyxy; mov {depth}, v1.x")
    };
    let port = |layout| {
        glsl(
            &format!("layout({layout}) out float gl_FragDepth;"),
            "color = uv.xyxy; gl_FragDepth = uv.x",
        )
    };
    check(&code("oDepth"), "port.asm", &code("oDepthLE")).exits(3).says("promise");
    check(&code("oDepthLE"), "port.frag", &port("depth_greater")).exits(3).says("promise");
    check(&code("oDepthLE"), "port.frag", &port("depth_less")).exits(0);
    check(&code("oDepthLE"), "port.frag", &port("depth_any")).exits(0);
}

#[test]
fn a_number_of_samples_that_the_port_assumes_is_inconclusive() {
    let original = format!(
        "ps_5_0; dcl_resource_texture2dms(0) (float,float,float,float) t0; {PIXEL}
sampleinfo r0.x, t0.x; ldms r0.y, l(1, 1, 0, 0), t0.xxxx, l(0); mul o0.xyzw, r0.xxxx, r0.yyyy"
    );
    let port = |count: &str| {
        let code = format!("color = vec4({count} * texelFetch(image, ivec2(1), 0).x)");
        check(
            &original,
            "port.frag",
            &glsl("layout(binding = 0) uniform sampler2DMS image;", &code),
        )
    };
    port("textureSamples(image)").exits(0);
    port("4").exits(3).says("number of samples");
}

#[test]
fn a_loop_that_reads_one_element_too_many_is_different() {
    let sum = "dcl_constantbuffer cb0[2], immediateIndexed; add o0.xyzw, cb0[0].xyzw, cb0[1].xyzw";
    let head = "layout(binding = 0) uniform Terms { vec4 terms[2]; };";
    let add = |to: &str, test: &str| {
        format!("{to} = vec4(0); for (int i = 0; i {test} 2; i++) {to} += terms[i]")
    };
    let pixel = format!("ps_5_0; {PIXEL}; {sum}");
    check(&pixel, "port.frag", &glsl(head, &add("color", "<"))).exits(0);
    check(&pixel, "port.frag", &glsl(head, &add("color", "<="))).exits(1).says("outside an array");
    let vertex = format!("vs_5_0; dcl_output_siv o0.xyzw, position; {sum}");
    let port = format!("#version 450\n{head}\nvoid main() {{ {}; }}", add("gl_Position", "<="));
    check(&vertex, "port.vert", &port).exits(1).says("outside an array");
}

#[test]
fn a_clip_distance_that_only_the_port_has_is_inconclusive() {
    let original =
        "vs_5_0; dcl_input v0.xyzw; dcl_output_siv o0.xyzw, position; mov o0.xyzw, v0.xyzw";
    let port = |more: &str| {
        let port = format!(
            "#version 450\nlayout(location = 0) in vec4 p;\nvoid main() {{ gl_Position = p; {more} }}"
        );
        check(original, "port.vert", &port)
    };
    port("").exits(0);
    port("gl_ClipDistance[0] = p.x;").exits(3).says("other pixels");
}

#[test]
fn a_coarse_derivative_is_no_fine_one() {
    let original = format!(
        "ps_5_0; {PIXEL}; mul r0.x, v1.x, v1.y; deriv_rtx_fine o0.x, r0.x; deriv_rty_coarse o0.y, r0.x
deriv_rtx_coarse r0.y, r0.x; deriv_rty_coarse r0.z, r0.x; add o0.zw, |r0.yyyy|, |r0.zzzz|"
    );
    let port = |x: &str, y: &str| {
        let code = format!("float p = uv.x * uv.y; color = vec4({x}(p), {y}(p), vec2(fwidth(p)))");
        check(&original, "port.frag", &glsl("", &code))
    };
    port("dFdxFine", "dFdy").exits(0);
    port("dFdxCoarse", "dFdyCoarse").exits(1);
    port("dFdxFine", "dFdyFine").exits(1);
}
