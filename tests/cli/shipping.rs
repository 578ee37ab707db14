//! Ports as Bevy and 3Dmigoto ship them.

use crate::support::{check, folder_of};

#[test]
fn a_port_that_leans_on_checks_which_bevy_turns_off_is_caught() {
    let shader = |value: &str| {
        format!(
            "@group(0) @binding(0) var<uniform> k: vec4u;
            @fragment fn main() -> @location(0) u32 {{ return {value}; }}"
        )
    };
    let root =
        folder_of(&[("a.wgsl", &shader("k.x / max(k.y, 1)")), ("b.wgsl", &shader("k.x / k.y"))]);
    check(&root, "a.wgsl b.wgsl").exits(0);
    check(&root, "a.wgsl b.wgsl --preset bevy").exits(1);
}

#[test]
fn another_file_as_the_original_gets_the_port_s_definitions_unless_it_has_its_own() {
    let text = "@fragment fn main() -> @location(0) f32 { @if(ONE) return 1; @else return 2; }";
    let root = folder_of(&[("a.wesl", text), ("b.wesl", text)]);
    check(&root, "a.wesl b.wesl -D ONE").exits(0);
    check(&root, "a.wesl b.wesl -D ONE --original-define TWO").exits(1);
    check(&root, "a.wesl ./a.wesl -D ONE").exits(1);
}

#[test]
#[ignore = "needs outside fixtures"]
fn a_test_for_nan_that_the_compiler_removes_is_shown_on_either_side_and_from_the_cache() {
    let shader = |value: &str| {
        format!(
            "Texture2D t; float4 main() : SV_Target {{ float4 c = t[uint2(0, 0)]; return {value}; }}"
        )
    };
    let root = folder_of(&[("a.hlsl", &shader("c")), ("b.hlsl", &shader("isnan(c) ? 0 : c"))]);
    for files in ["a.hlsl b.hlsl", "a.hlsl b.hlsl", "b.hlsl a.hlsl"] {
        check(&root, files).exits(0).says("warning: b.hlsl(1,").says("X3577");
    }
}

#[test]
#[ignore = "needs outside fixtures"]
fn a_3dmigoto_fix_is_checked_against_the_listing_in_it() {
    const FIX: &str = "ShaderFixes/0123456789abcdef-ps_replace.txt";
    let fix = |value: &str| {
        let text = format!(
            "Texture2D<float4> StereoParams : register(t125);
            Texture1D<float4> IniParams : register(t120);
            cbuffer cb0 : register(b0) {{ float4 cb0[1]; }}
            float4 main() : SV_Target {{ return {value} + StereoParams.Load(0).x + IniParams[7]; }}
/*~~~~~~~~ Original ASM ~~~~~~~~
ps_5_0
dcl_constantbuffer cb0[1], immediateIndexed
dcl_output o0.xyzw
mov o0.xyzw, cb0[0].xyzw
ret
//~~~~~~~~*/\n"
        );
        folder_of(&[(FIX, &text)])
    };
    let root = fix("cb0[0]");
    check(&root, FIX).exits(1);
    check(&root, &format!("{FIX} --preset 3dmigoto")).exits(0);
    check(&root, &format!("{FIX} --preset 3dmigoto --set t125=1")).exits(1);
    check(&root, "ShaderFixes ShaderFixes --preset 3dmigoto").exits(0);
    let swapped = fix("cb0[0].yxzw");
    check(&swapped, &format!("{FIX} {FIX} --preset 3dmigoto")).exits(1);
}
