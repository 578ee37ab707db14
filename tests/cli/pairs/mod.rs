//! `dxparity check ORIGINAL PORT`.

mod formats;
mod indices;
mod listings;
mod proofs;
mod registers;
mod rounding;
mod search;
mod undefined;

use crate::support::{Ran, dxparity, fixture};
use dxparity::translator::Dxbc;
use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
};
use tempfile::TempDir;

const PIXEL: &str = "ps_5_0
dcl_constantbuffer cb0[2], immediateIndexed
dcl_input_ps linear v1.xy
dcl_output o0.xyzw
mov o0.yzw, l(0, 0, 0, 1.0)";

const COMPUTE: &str = "cs_5_0
dcl_resource_structured t0, 4
dcl_uav_structured u0, 4
dcl_input vThreadIDInGroupFlattened
dcl_input vThreadID.x
dcl_tgsm_structured g0, 4, 4
dcl_thread_group 4, 1, 1
ld_structured r0.x, vThreadID.x, l(0), t0.xxxx";

/// Leaves an integer 1 in `r7.x` by an identity that the prover does not know, so that a port which
/// uses it has to be tested. `from` is an integer.
fn unproved_one(from: &str) -> String {
    format!(
        "and r7.x, {from}, l(3); utof r7.x, r7.x; sincos r7.x, r7.y, r7.x; dp2 r7.x, r7.xyxx, r7.xyxx; round_ne r7.x, r7.x; ftou r7.x, r7.x"
    )
}

/// Shaders in a folder of their own.
struct Files(TempDir);

impl Files {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        fs::write(&path, text).unwrap();
        path
    }

    /// Instructions are parted by `; `.
    fn assembly(&self, name: &str, head: &str, code: &str) -> PathBuf {
        self.write(name, format!("{head}\n{}\nret\n", code.replace("; ", "\n")))
    }

    /// A GLSL port of [`PIXEL`] whose red is an expression.
    fn glsl(&self, red: &str) -> PathBuf {
        let head = "#version 450\nlayout(binding = 0) uniform Constants { vec4 a; uvec4 n; };\nlayout(location = 0) in vec2 uv;\nlayout(location = 0) out vec4 color;";
        self.write("port.frag", format!("{head}\nvoid main() {{ color = vec4({red}, 0, 0, 1); }}"))
    }
}

fn check(original: &Path, port: &Path, options: &[&str]) -> Ran {
    dxparity(
        [OsStr::new("check"), original.as_ref(), port.as_ref()]
            .into_iter()
            .chain(options.iter().map(OsStr::new)),
    )
}

fn check_assembly(head: &str, original: &str, port: &str, options: &[&str]) -> Ran {
    let files = Files::new();
    check(
        &files.assembly("original.asm", head, original),
        &files.assembly("port.asm", head, port),
        options,
    )
}

/// Code for after [`PIXEL`] or [`COMPUTE`], with a detour that changes nothing but cannot be proved.
fn unproved(head: &str, code: &str) -> String {
    let detour = match head {
        PIXEL => format!("{}; utof o0.w, r7.x", unproved_one("cb0[1].w")),
        _ => format!("{}; imul null, r0.x, r0.x, r7.x", unproved_one("vThreadID.x")),
    };
    format!("{detour}; {code}")
}

/// Tests some code against itself.
fn check_unproved(head: &str, code: &str, options: &[&str]) -> Ran {
    check_assembly(head, code, &unproved(head, code), options)
}

fn check_glsl(original: &str, red: &str, options: &[&str]) -> Ran {
    let files = Files::new();
    check(&files.assembly("original.asm", PIXEL, original), &files.glsl(red), options)
}

/// One of the realistic ports, with some text changed.
fn check_slip(port: &str, right: &str, wrong: &str) -> Ran {
    let (pairs, files) = (Path::new("tests/pairs"), Files::new());
    let text = fs::read_to_string(pairs.join("ports").join(port)).unwrap().replace(right, wrong);
    check(&pairs.join("originals").join(port).with_extension("dxbc"), &files.write(port, text), &[])
}

#[test]
fn a_difference_shrinks_and_its_saved_case_replays_it() {
    let files = Files::new();
    let original = files.assembly("original.asm", PIXEL, "mad o0.x, v1.x, cb0[0].y, cb0[0].z");
    let out = files.0.path().join("out");
    let ran = check(
        &original,
        &files.glsl("uv.x * a.y + a.w"),
        &["--json", "--out", out.to_str().unwrap()],
    )
    .exits(1);
    let generated = &ran.json()["cases"][0]["ports"][0]["runs"][0]["generated"];
    assert_eq!(generated["counterexample"].as_array().unwrap().len(), 1, "{generated}");

    let replay = generated["replay"].as_str().unwrap();
    dxparity(["check", replay]).exits(1);
    files.glsl("uv.x * a.y + a.z");
    dxparity(["check", replay]).exits(0);
}

#[test]
fn a_pinned_input_keeps_its_value() {
    let [original, port] = ["mul o0.x, v1.x, cb0[0].x", "add o0.x, v1.x, v1.x"];
    check_assembly(PIXEL, original, port, &[]).exits(1);
    check_assembly(PIXEL, original, port, &["--set", "cb0[0].x=2"]).exits(0);
    check_assembly(PIXEL, original, port, &["--set", "cb7[0]=2"]).exits(2).says("cb7");
}

#[test]
fn dead_code_idle_inputs_and_missed_mutants_are_reported() {
    let code = "mad r0.x, v1.x, v1.x, v1.x; lt r0.y, r0.x, l(-1.0); if_nz r0.y; mul r0.x, cb0[0].z, l(3.0); endif; mov o0.x, r0.x";
    let ran = check_assembly(PIXEL, code, code, &["--mutants"]).exits(0);
    ran.says("never ran: 4").says("never mattered: TEXCOORD1.y, cb0[0].z").says("cb0[0].z, l(3.0");
}

#[test]
fn branches_on_many_constant_buffers_do_not_crash_the_driver() {
    let each = |slot| {
        format!(
            "dcl_constantbuffer cb{slot}[9], immediateIndexed; ige r0.y, cb{slot}[1].x, cb{slot}[8].y; if_nz r0.y; sincos r0.x, null, r0.x; mad r0.x, r0.x, cb{slot}[0].x, v1.y; endif"
        )
    };
    let code =
        format!("mov r0.x, v1.x; {}; mov o0.x, r0.x", Vec::from_iter((1..9).map(each)).join("; "));
    check_unproved(PIXEL, &code, &[]).exits(0);
}

#[test]
fn vertex_ids_do_not_count_from_the_base_vertex() {
    let files = Files::new();
    let head = "vs_5_0\ndcl_input_sgv v0.x, vertex_id\ndcl_output_siv o0.xyzw, position";
    let original = files.assembly("original.asm", head, "utof o0.xyzw, v0.xxxx");
    let port = |id: &str| {
        files.write(
            "port.vert",
            format!("#version 460\nvoid main() {{ gl_Position = vec4({id}); }}"),
        )
    };
    check(&original, &port("gl_VertexIndex - gl_BaseVertex"), &[]).exits(0);
    check(&original, &port("gl_VertexIndex"), &[]).exits(1).says("--set base_vertex=0");
    check(&original, &port("gl_VertexIndex"), &["--set", "base_vertex=0"]).exits(0);
}

#[test]
fn two_stages_are_checked_together_and_others_need_a_case() {
    let files = Files::new();
    let head = "vs_5_0\ndcl_input v0.xyzw\ndcl_output_siv o0.xyzw, position\ndcl_output o1.xy";
    let vertex = files.assembly("vs.asm", head, "mov o0.xyzw, v0.xyzw; mov o1.xy, v0.xyxx");
    let pixel = files.assembly("ps.asm", PIXEL, "mov o0.x, v1.y");
    let port = "struct V { @builtin(position) p: vec4f, @location(0) uv: vec2f }
        @vertex fn vs(@location(0) p: vec4f) -> V { return V(p, p.xy); }
        @fragment fn fs(v: V) -> @location(0) vec4f { return vec4(v.uv.y, 0, 0, 1); }";
    let both =
        |port: &str| check(&vertex, &pixel, &[files.write("port.wgsl", port).to_str().unwrap()]);
    both(port).exits(0);
    both(&port.replace("p.xy", "p.yx")).exits(1).says("vertex");
    both(&port.replace("uv.y", "uv.x")).exits(1).says("pixel");

    let head = "gs_5_0\ndcl_inputprimitive point\ndcl_outputtopology pointlist\ndcl_maxout 1";
    check_assembly(head, "nop", "nop", &[]).exits(2).says("needs a case file");
}

/// `cargo bench --bench verdicts` checks all of them.
#[test]
fn realistic_rewrites_are_equal() {
    let mut ports: Vec<_> =
        fs::read_dir("tests/pairs/ports").unwrap().map(|it| it.unwrap().path()).collect();
    ports.sort();
    assert!(ports.len() >= 100);
    let once_blamed =
        ["fxaa.frag", "lens.wgsl"].map(|name| Path::new("tests/pairs/ports").join(name));
    for port in ports.iter().step_by(17).chain(&once_blamed) {
        let stem = port.file_prefix().unwrap();
        check(&Path::new("tests/pairs/originals").join(stem).with_extension("dxbc"), port, &[])
            .exits(0);
    }
}

#[test]
#[ignore = "needs outside fixtures"]
fn each_trap_is_told_from_its_right_port_with_or_without_reflection() {
    let files = Files::new();
    let traps = fs::read_dir(fixture("traps")).unwrap().map(|it| it.unwrap().path());
    let traps: Vec<_> = traps.filter(|it| it.is_dir()).collect();
    assert!(traps.len() >= 13);
    for trap in traps {
        let original = trap.join("original.dxbc");
        let Dxbc { program, signatures, .. } = Dxbc::parse(&fs::read(&original).unwrap()).unwrap();
        let stripped = files.write("stripped.dxbc", Dxbc::new(program, signatures).to_bytes());
        for (name, code) in [("right", 0), ("wrong", 1)] {
            let mut ports =
                ["dxbc", "frag", "wgsl"].into_iter().map(|it| trap.join(name).with_extension(it));
            let port = ports.find(|it| it.exists()).unwrap();
            check(&original, &port, &[]).exits(code);
            check(&stripped, &port, &[]).exits(code);
        }
    }
}

#[test]
fn the_interpreter_agrees_with_lifted_code_on_generated_inputs() {
    use dxparity::{
        runtime,
        shaders::{Shader, Source},
        verify::{engine::Engine, pair},
    };
    let engine = Engine::new(
        runtime::Device::open(&runtime::Options { validate: true, ..Default::default() }).unwrap(),
    );
    for name in ["ggx", "billboard", "particles"] {
        let shader =
            Shader::load(&Source::new(format!("tests/pairs/originals/{name}.dxbc"))).unwrap();
        let agreement = pair::cross_check(&engine, &shader.into(), 12, 0).unwrap();
        assert!(agreement.samples > 20 && agreement.apart == 0, "{name}: {agreement:?}");
    }
}
