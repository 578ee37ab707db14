//! Depth and stencil.

use crate::rig::*;

fn depth_target(rig: &mut Rig, format: Format, depth: f32, stencil: u8) -> TextureView {
    rig.cleared(TextureDesc::flat(format, 1, 1), Clear::DepthStencil(depth, stencil))
}

/// A draw at depth `z` without a pixel shader.
fn draw_at<'a>(rig: &'a mut Rig, target: &TextureView, z: f32) -> &'a mut Draw {
    let vertex = rig.with(cover(), [z; 4]);
    rig.draw([vertex], target)
}

fn state(draw: &mut Draw) -> &mut DepthStencil {
    &mut draw.depth.as_mut().unwrap().1
}

#[test]
fn each_comparison_passes_what_it_names() {
    use Comparison::*;
    for (test, expected) in [
        (Never, "..."),
        (Less, "#.."),
        (Equal, ".#."),
        (LessEqual, "##."),
        (Greater, "..#"),
        (NotEqual, "#.#"),
        (GreaterEqual, ".##"),
        (Always, "###"),
    ] {
        let mut rig = Rig::default();
        let depth = rig.texture(TextureDesc::flat(Format::D32Float, 3, 1), &[0.75f32, 0.5, 0.25]);
        let (target, vertex) = (rig.target(FLOAT4, 3, 1), rig.with(cover(), [0.5; 4]));
        let state = DepthStencil { depth_test: Some(test), depth_write: false, stencil: None };
        rig.draw([vertex, white()], &target).depth = Some((depth.clone(), state));
        assert_eq!(rig.picture(&target), expected, "{test}");
        assert_eq!(rig.read::<f32>(depth.resource), [0.75, 0.5, 0.25]);
    }
}

#[test]
fn each_format_stores_depth_and_keeps_stencil() {
    for (format, expected) in [
        (Format::D16Unorm, &[0x33, 0x33][..]),
        (Format::D24UnormS8Uint, &[0x33, 0x33, 0x33, 7]),
        (Format::D32Float, &0.2f32.to_le_bytes()),
        (Format::D32FloatS8X24Uint, &bytes(&[0.2f32.to_bits(), 7])),
    ] {
        let mut rig = Rig::default();
        let target = depth_target(&mut rig, format, 1.0, 7);
        draw_at(&mut rig, &target, 0.2);
        draw_at(&mut rig, &target, 0.6);
        assert_eq!(rig.read::<u8>(target.resource), expected, "{format}");
    }
}

#[test]
fn depth_is_clamped_to_the_viewport_even_when_the_shader_writes_it() {
    let mut rig = Rig::default();
    let target = depth_target(&mut rig, Format::D32Float, 1.0, 0);
    let pixel = shader(Stage::Pixel, &[], "void main() { gl_FragDepth = 0.9; }");
    rig.draw([cover(), pixel], &target).viewport.depth = [0.25, 0.5];
    assert_eq!(rig.read::<f32>(target.resource), [0.5]);
}

#[test]
fn bias_counts_steps_of_the_format_and_is_clamped() {
    // At 0.5 the exponent is −1, so a step is 2^−24.
    for (clamp, expected) in [(0.0, 0.5625), (0.03125, 0.53125)] {
        let mut rig = Rig::default();
        let target = depth_target(&mut rig, Format::D32Float, 1.0, 0);
        let rasterizer = &mut draw_at(&mut rig, &target, 0.5).rasterizer;
        (rasterizer.depth_bias, rasterizer.depth_bias_clamp) = (1 << 20, clamp);
        assert_eq!(rig.read::<f32>(target.resource), [expected]);
    }
    for (format, steps) in [(Format::D16Unorm, 65535.0), (Format::D24UnormS8Uint, 16777215.0)] {
        let mut rig = Rig::default();
        let target = depth_target(&mut rig, format, 1.0, 0);
        draw_at(&mut rig, &target, 0.2).rasterizer.depth_bias = 100;
        assert_near(&[(rig.texels(&target)[0][0] - 0.2) * steps], &[100.0], 1.5);
    }
}

#[test]
fn each_stencil_operation_changes_only_the_written_bits() {
    use StencilOp::*;
    for (pass, write_mask, expected) in [
        (Keep, 255, [0, 0x35, 255]),
        (Zero, 0x0F, [0, 0x30, 0xF0]),
        (Replace, 255, [0x15; 3]),
        (IncrSat, 255, [1, 0x36, 255]),
        (DecrSat, 255, [0, 0x34, 254]),
        (Invert, 255, [255, 0xCA, 0]),
        (Incr, 255, [1, 0x36, 0]),
        (Decr, 255, [255, 0x34, 254]),
    ] {
        let front = StencilFace { test: Comparison::Always, fail: Keep, depth_fail: Keep, pass };
        let back = StencilFace { pass: Keep, ..front };
        let stencil = Stencil { reference: 0x15, read_mask: 255, write_mask, front, back };
        assert_eq!(stencil_after(stencil, 0.0), expected, "{pass}");
    }
}

#[test]
fn the_stencil_test_is_masked_and_comes_before_the_depth_test() {
    let (fail, depth_fail, pass) = (StencilOp::Invert, StencilOp::Incr, StencilOp::Zero);
    let face = StencilFace { test: Comparison::Equal, fail, depth_fail, pass };
    let stencil =
        Stencil { reference: 0x15, read_mask: 0x0F, write_mask: 255, front: face, back: face };
    assert_eq!(stencil_after(stencil, 0.0), [255, 0, 0]);
    assert_eq!(stencil_after(stencil, 0.9), [255, 0x36, 0]);
}

/// Draws at `z` over a depth of 0.5 and stencils of 0, 0x35 and 255.
fn stencil_after(stencil: Stencil, z: f32) -> Vec<u32> {
    let mut rig = Rig::default();
    let texels = [0u32, 0x35, 255].map(|stencil| stencil << 24 | 0x80_0000);
    let target = rig.texture(TextureDesc::flat(Format::D24UnormS8Uint, 3, 1), &texels);
    state(draw_at(&mut rig, &target, z)).stencil = Some(stencil);
    rig.read::<u32>(target.resource).iter().map(|texel| texel >> 24).collect()
}
