//! Fixed-function state. Defaults are Direct3D's.

use strum::{Display, EnumString, VariantArray};

/// Declares an enum that mirrors one of Direct3D's, and prints and parses as its names in snake case.
macro_rules! state_enum {
    ($(#[$doc:meta])* $name:ident { $($variant:ident),* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, VariantArray)]
        #[strum(serialize_all = "snake_case")]
        #[allow(missing_docs, reason = "the variants are Direct3D's names")]
        pub enum $name { $($variant),* }
    };
}

state_enum! {
    /// `D3D11_BLEND`.
    BlendFactor {
        Zero, One, SrcColor, InvSrcColor, SrcAlpha, InvSrcAlpha, DestAlpha, InvDestAlpha, DestColor,
        InvDestColor, SrcAlphaSat, BlendFactor, InvBlendFactor, Src1Color, InvSrc1Color, Src1Alpha,
        InvSrc1Alpha
    }
}
state_enum! {
    /// `D3D11_BLEND_OP`.
    BlendOp { Add, Subtract, RevSubtract, Min, Max }
}
state_enum! {
    /// `D3D11_COMPARISON_FUNC`.
    Comparison { Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always }
}
state_enum! {
    /// `D3D11_STENCIL_OP`.
    StencilOp { Keep, Zero, Replace, IncrSat, DecrSat, Invert, Incr, Decr }
}
state_enum! {
    /// `D3D11_CULL_MODE`.
    Cull { None, Front, Back }
}
state_enum! {
    /// `D3D11_TEXTURE_ADDRESS_MODE`.
    Address { Wrap, Mirror, Clamp, Border, MirrorOnce }
}
state_enum! {
    /// `D3D11_FILTER_TYPE`.
    Filter { Point, Linear }
}
state_enum! {
    /// How filter taps are combined, when they are not compared.
    Reduction { Average, Minimum, Maximum }
}

/// `D3D11_PRIMITIVE_TOPOLOGY`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants are Direct3D's names")]
pub enum Topology {
    PointList,
    LineList,
    LineStrip,
    #[default]
    TriangleList,
    TriangleStrip,
    LineListAdj,
    LineStripAdj,
    TriangleListAdj,
    TriangleStripAdj,
    /// Patches of 1 to 32 control points.
    PatchList(u8),
}

/// The blend equations of one target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Blend {
    /// For RGB.
    pub color: Equation,
    /// For alpha.
    pub alpha: Equation,
}

/// `op(source × src, destination × dest)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Equation {
    /// The factor of the shader's output.
    pub src: BlendFactor,
    /// The factor of what the target holds.
    pub dest: BlendFactor,
    /// How the two products are combined.
    pub op: BlendOp,
}

/// `D3D11_VIEWPORT`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Viewport {
    /// The top left corner, in pixels.
    pub origin: [f32; 2],
    /// Width and height, in pixels.
    pub size: [f32; 2],
    /// The depths that clip z of 0 and 1 map to.
    pub depth: [f32; 2],
}

impl Viewport {
    /// The whole of a target, with depths 0 to 1.
    pub fn covering(width: u32, height: u32) -> Self {
        Self { origin: [0.0; 2], size: [width as f32, height as f32], depth: [0.0, 1.0] }
    }
}

/// `D3D11_RASTERIZER_DESC`, with the scissor rectangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rasterizer {
    /// Whether only the edges of triangles are drawn.
    pub wireframe: bool,
    /// Which triangles are dropped.
    pub cull: Cull,
    /// Whether triangles that wind counter-clockwise on screen face the front.
    pub front_counter_clockwise: bool,
    /// Depth bias, in steps of the depth format.
    pub depth_bias: i32,
    /// The largest bias; 0 for no limit.
    pub depth_bias_clamp: f32,
    /// Depth bias for each unit of depth slope.
    pub slope_scaled_depth_bias: f32,
    /// Whether primitives are clipped against the near and far planes.
    pub depth_clip: bool,
    /// Left, top, right and bottom; the last two are outside.
    pub scissor: Option<[u32; 4]>,
    /// Stops primitives before they are rasterised, as a stream-output draw may.
    pub discard: bool,
}

impl Default for Rasterizer {
    fn default() -> Self {
        Self {
            wireframe: false,
            cull: Cull::Back,
            front_counter_clockwise: false,
            depth_bias: 0,
            depth_bias_clamp: 0.0,
            slope_scaled_depth_bias: 0.0,
            depth_clip: true,
            scissor: None,
            discard: false,
        }
    }
}

/// `D3D11_DEPTH_STENCIL_DESC`, with the stencil reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DepthStencil {
    /// `None` turns off both the test and the write.
    pub depth_test: Option<Comparison>,
    /// Whether a pixel that passes writes its depth.
    pub depth_write: bool,
    /// The stencil test, if there is one.
    pub stencil: Option<Stencil>,
}

impl Default for DepthStencil {
    fn default() -> Self {
        Self { depth_test: Some(Comparison::Less), depth_write: true, stencil: None }
    }
}

/// The stencil test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stencil {
    /// The value compared with the target's.
    pub reference: u8,
    /// The bits compared.
    pub read_mask: u8,
    /// The bits written.
    pub write_mask: u8,
    /// For front faces.
    pub front: StencilFace,
    /// For back faces.
    pub back: StencilFace,
}

/// `D3D11_DEPTH_STENCILOP_DESC`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StencilFace {
    /// The comparison.
    pub test: Comparison,
    /// Done when it fails.
    pub fail: StencilOp,
    /// Done when it passes and the depth test fails.
    pub depth_fail: StencilOp,
    /// Done when both pass.
    pub pass: StencilOp,
}

/// `D3D11_SAMPLER_DESC`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampler {
    /// The minification filter.
    pub min: Filter,
    /// The magnification filter.
    pub mag: Filter,
    /// The filter between mips.
    pub mip: Filter,
    /// The largest anisotropy; 1 turns it off.
    pub anisotropy: u8,
    /// How taps are combined.
    pub reduction: Reduction,
    /// The test of a comparison sampler.
    pub comparison: Option<Comparison>,
    /// Addressing along u, v and w.
    pub address: [Address; 3],
    /// The colour outside the texture under [`Address::Border`].
    pub border: [f32; 4],
    /// Added to the level of detail.
    pub lod_bias: f32,
    /// The lowest level of detail.
    pub min_lod: f32,
    /// The highest level of detail.
    pub max_lod: f32,
}

impl Default for Sampler {
    fn default() -> Self {
        Self {
            min: Filter::Linear,
            mag: Filter::Linear,
            mip: Filter::Linear,
            anisotropy: 1,
            reduction: Reduction::Average,
            comparison: None,
            address: [Address::Clamp; 3],
            border: [1.0; 4],
            lod_bias: 0.0,
            min_lod: f32::MIN,
            max_lod: f32::MAX,
        }
    }
}
