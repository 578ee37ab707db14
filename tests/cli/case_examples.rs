//! Holds the TOML examples of the case-file reference to the product.

use crate::support::{command, finish, folder_of};
use dxparity::{casefile::Case, translator::assemble};
use std::fs;

const VERTEX_SHADER: &str = "\
// Input signature:
//
// Name                 Index   Mask Register SysValue  Format   Used
// -------------------- ----- ------ -------- -------- ------- ------
// POSITION                 0   xyzw        0     NONE   float   xyzw
//
vs_5_0
dcl_input v0.xyzw
dcl_output_siv o0.xyzw, position
mov o0.xyzw, v0.xyzw
ret";

const PIXEL_SHADER: &str = "ps_5_0
dcl_constantbuffer cb0[1], immediateIndexed
dcl_output o0.xyzw
mov o0.xyzw, cb0[0].xyzw
ret";

const PORT: &str = "@group(0) @binding(0) var<uniform> tint: vec4f;
@fragment fn main() -> @location(0) vec4f { return tint; }";

/// What the excerpts name but do not define.
const UNSTATED: &str = "
textures.atlas.size = [4, 4]
samplers.linear = {}
buffers.survivors.counter = 0
constants.instance.scale = 1
runs = { all = {}, valid = {}, one = {} }";

fn examples() -> Vec<String> {
    let page = include_str!("../../docs/case-files.md").replace('\r', "");
    let blocks = page.split("```toml\n").skip(1);
    blocks.map(|rest| rest.split("```").next().unwrap().to_owned()).collect()
}

fn is_complete(example: &str) -> bool {
    example.starts_with("version")
}

#[test]
fn a_complete_example_runs_and_tells_a_wrong_port() {
    let complete: Vec<_> = examples().into_iter().filter(|it| is_complete(it)).collect();
    assert!(!complete.is_empty());
    let wrong = PORT.replace("return tint", "return tint.bgra");
    for example in &complete {
        let folder =
            folder_of(&[("case.toml", example), ("tint.wgsl", PORT), ("wrong.wgsl", &wrong)]);
        for (name, listing) in [("quad.vs.dxbc", VERTEX_SHADER), ("tint.ps.dxbc", PIXEL_SHADER)] {
            fs::write(folder.path().join(name), assemble(listing).unwrap()).unwrap();
        }
        finish(command().current_dir(&folder).args(["check", "."])).exits(0).says("mine");
        finish(command().current_dir(&folder).args(["check", ".", "--port", "wrong.wgsl"]))
            .exits(1);
    }
}

#[test]
fn the_excerpts_join_into_one_case_with_no_unknown_key_or_name() {
    let (folder, mut names) = (folder_of(&[]), Vec::new());
    for (index, example) in examples().iter().enumerate() {
        let version = if is_complete(example) { "" } else { "version = 1\n" };
        names.push(format!("{index}.toml"));
        fs::write(folder.path().join(&names[index]), format!("{version}{example}")).unwrap();
    }
    let text = format!("version = 1\nextends = {names:?}{UNSTATED}");
    let case =
        Case::parse(&text, &folder.path().join("case.toml")).unwrap_or_else(|it| panic!("{it}"));
    let runs: Vec<_> = case.runs.iter().map(|run| run.name.as_str()).collect();
    for stated in ["centre,hdr_write=1", "above,hdr_write=1/256", "below"] {
        assert!(runs.contains(&stated), "{runs:?}");
    }
}
