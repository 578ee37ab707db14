//! HLSL, which needs `fxc`.

use crate::support::*;
use dxparity_shaders::{Shader, Source};

const PLAIN: &str = "float4 main() : SV_Target { return 1; }";

#[test]
fn flags_that_touch_files_and_odd_profiles_are_refused_before_fxc_runs() {
    let folder = Folder::new();
    let source = folder.file("a.hlsl", PLAIN);
    refused(
        Shader::load(&Source { fxc_flags: vec!["/Fcx".into()], ..source.clone() }),
        &["`/Fcx` is not allowed", "/Od"],
    );
    refused(Shader::load(&Source { profile: Some("pixel".into()), ..source }), &["not a profile"]);
}

#[test]
#[ignore = "needs outside fixtures"]
fn a_mod_compiles_unedited_and_an_edited_include_is_seen() {
    let folder = Folder::new();
    let source = folder.file(
        "game/sky_0x1234ABCD.ps_4_x.hlsl",
        "\u{feff}#include \"..\\Shared.h\"\r\n#include \"../shared.h\"\r\nfloat gain;\r\n\
         #if __SHADER_TARGET_MAJOR == 4\r\nfloat4 main() : SV_Target { gain *= level(); return gain; }\r\n#endif",
    );
    let with_level = |level: &str| {
        folder.file("shared.h", format!("#pragma once\nfloat level() {{ return {level}; }}"));
        Shader::load(&source)
    };
    let first = ok(with_level("3"));
    assert_eq!(first.source().unwrap().profile.as_deref(), Some("ps_4_0"));
    assert_eq!(first.files().len(), 2);
    assert_ne!(ok(with_level("5")).dxbc(), first.dxbc());
    refused(with_level("missing"), &["shared.h(2,", "undeclared identifier 'missing'"]);
}

#[test]
#[ignore = "needs outside fixtures"]
fn reflection_gives_members_by_direct3d_packing() {
    let shader = ok(alone(
        "a.hlsl",
        "struct Light { float3 at; bool on; float2 cone; };
         cbuffer Scene : register(b1) { float2x3 turn; int counts[2]; Light lights[2]; };
         StructuredBuffer<Light> more; RWTexture2D<uint> tally;
         [numthreads(4, 2, 1)] void CSMain() { InterlockedAdd(tally[turn[0].xy], more[counts[1]].on); }",
    ));
    let offsets = |resource: &str, member: &str| {
        let members = &shader.interface().resource_named(resource).unwrap().members;
        members.iter().find(|own| own.name == member).unwrap().offsets()
    };
    assert_eq!(offsets("Scene", "turn"), [0, 4, 16, 20, 32, 36]);
    assert_eq!(offsets("Scene", "counts"), [48, 64]);
    assert_eq!(offsets("Scene", "lights[1].cone"), [128, 132]);
    assert_eq!(offsets("more", "cone"), [16, 20]);
    assert_eq!(
        shader.interface().resource_named("tally").unwrap().format,
        Some(d3d11::Format::R32Uint)
    );
    assert_eq!(shader.interface().threads, Some([4, 2, 1]));
}
