//! Direct3D's state enums as Vulkan's.

use ash::vk;
use d3d11::{
    BlendFactor, BlendOp, Comparison, Cull, Rasterizer, Stencil, StencilFace, StencilOp, Topology,
    Viewport,
};

/// A negative height makes y point up in clip space, and keeps Direct3D's winding.
pub fn viewport(&Viewport { origin, size, depth }: &Viewport) -> vk::Viewport {
    vk::Viewport {
        x: origin[0],
        y: origin[1] + size[1],
        width: size[0],
        height: -size[1],
        min_depth: depth[0],
        max_depth: depth[1],
    }
}

pub fn front_face(rasterizer: &Rasterizer) -> vk::FrontFace {
    match rasterizer.front_counter_clockwise {
        true => vk::FrontFace::COUNTER_CLOCKWISE,
        false => vk::FrontFace::CLOCKWISE,
    }
}

pub fn cull_mode(cull: Cull) -> vk::CullModeFlags {
    match cull {
        Cull::None => vk::CullModeFlags::NONE,
        Cull::Front => vk::CullModeFlags::FRONT,
        Cull::Back => vk::CullModeFlags::BACK,
    }
}

pub fn topology(topology: Topology) -> vk::PrimitiveTopology {
    use vk::PrimitiveTopology as Vk;
    match topology {
        Topology::PointList => Vk::POINT_LIST,
        Topology::LineList => Vk::LINE_LIST,
        Topology::LineStrip => Vk::LINE_STRIP,
        Topology::TriangleList => Vk::TRIANGLE_LIST,
        Topology::TriangleStrip => Vk::TRIANGLE_STRIP,
        Topology::LineListAdj => Vk::LINE_LIST_WITH_ADJACENCY,
        Topology::LineStripAdj => Vk::LINE_STRIP_WITH_ADJACENCY,
        Topology::TriangleListAdj => Vk::TRIANGLE_LIST_WITH_ADJACENCY,
        Topology::TriangleStripAdj => Vk::TRIANGLE_STRIP_WITH_ADJACENCY,
        Topology::PatchList(_) => Vk::PATCH_LIST,
    }
}

pub fn blend_factor(factor: BlendFactor) -> vk::BlendFactor {
    use vk::BlendFactor as Vk;
    match factor {
        BlendFactor::Zero => Vk::ZERO,
        BlendFactor::One => Vk::ONE,
        BlendFactor::SrcColor => Vk::SRC_COLOR,
        BlendFactor::InvSrcColor => Vk::ONE_MINUS_SRC_COLOR,
        BlendFactor::SrcAlpha => Vk::SRC_ALPHA,
        BlendFactor::InvSrcAlpha => Vk::ONE_MINUS_SRC_ALPHA,
        BlendFactor::DestAlpha => Vk::DST_ALPHA,
        BlendFactor::InvDestAlpha => Vk::ONE_MINUS_DST_ALPHA,
        BlendFactor::DestColor => Vk::DST_COLOR,
        BlendFactor::InvDestColor => Vk::ONE_MINUS_DST_COLOR,
        BlendFactor::SrcAlphaSat => Vk::SRC_ALPHA_SATURATE,
        BlendFactor::BlendFactor => Vk::CONSTANT_COLOR,
        BlendFactor::InvBlendFactor => Vk::ONE_MINUS_CONSTANT_COLOR,
        BlendFactor::Src1Color => Vk::SRC1_COLOR,
        BlendFactor::InvSrc1Color => Vk::ONE_MINUS_SRC1_COLOR,
        BlendFactor::Src1Alpha => Vk::SRC1_ALPHA,
        BlendFactor::InvSrc1Alpha => Vk::ONE_MINUS_SRC1_ALPHA,
    }
}

// These three enums list the same operations in the same order in both APIs.

pub fn blend_op(op: BlendOp) -> vk::BlendOp {
    vk::BlendOp::from_raw(op as i32)
}

pub fn compare_op(comparison: Comparison) -> vk::CompareOp {
    vk::CompareOp::from_raw(comparison as i32)
}

fn stencil_op(op: StencilOp) -> vk::StencilOp {
    vk::StencilOp::from_raw(op as i32)
}

pub fn stencil_face(stencil: &Stencil, face: StencilFace) -> vk::StencilOpState {
    vk::StencilOpState {
        fail_op: stencil_op(face.fail),
        pass_op: stencil_op(face.pass),
        depth_fail_op: stencil_op(face.depth_fail),
        compare_op: compare_op(face.test),
        compare_mask: stencil.read_mask.into(),
        write_mask: stencil.write_mask.into(),
        reference: stencil.reference.into(),
    }
}
