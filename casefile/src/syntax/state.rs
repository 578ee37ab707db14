//! Targets and fixed-function state.

use super::{DepthTest, Fill, Numbers, View};
use crate::{
    Channels, Result,
    document::{Key, Kind, Node, table},
};
use d3d11::{BlendFactor, BlendOp, Comparison, Cull, Equation, StencilOp};
use schemars::{Schema, SchemaGenerator, json_schema};

table! {
    /// A render target.
    Target or resource {
        /// Its slot; the next by default.
        slot: Numbers,
        /// How it is blended into.
        blend: Option<Blend>,
        /// The channels written.
        write_mask: Option<Channels>,
        ..view: View,
    }
}

table! {
    /// The blend equations, each `[src, dest]` or `[src, dest, op]`.
    Equations {
        /// For RGB.
        color: Option<Equation>,
        /// For alpha.
        alpha: Option<Equation>,
    }
}

/// [`Equations`], or one equation for both.
pub struct Blend(pub Equations);

impl Blend {
    fn expand(node: &Node) -> Node {
        if node.is_table() { node.clone() } else { node.under("color").with("alpha", node) }
    }
}

impl Key for Blend {
    fn read(node: &Node) -> Result<Self> {
        Equations::read(&Self::expand(node)).map(Self)
    }

    fn schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [Equations::schema(generator), Equation::schema(generator)] })
    }

    fn overlay(base: &Node, top: &Node) -> Node {
        Equations::overlay(&Self::expand(base), &Self::expand(top))
    }
}

impl Key for Equation {
    fn read(node: &Node) -> Result<Self> {
        let (Kind::List(_), [src, dest, op @ ..]) = (&node.kind, node.items()) else {
            return Err(node.expected("[src, dest] or [src, dest, op]"));
        };
        let op = match op {
            [] => BlendOp::Add,
            [op] => BlendOp::read(op)?,
            [_, more, ..] => return Err(more.error("a blend equation has at most three words")),
        };
        Ok(Self { src: BlendFactor::read(src)?, dest: BlendFactor::read(dest)?, op })
    }

    fn schema(generator: &mut SchemaGenerator) -> Schema {
        let (factor, op) = (BlendFactor::schema(generator), BlendOp::schema(generator));
        json_schema!({ "type": "array", "prefixItems": [factor, factor, op], "minItems": 2, "maxItems": 3 })
    }
}

table! {
    /// A depth buffer and its tests.
    Depth or resource {
        /// The depth test, or `off`; `less` by default.
        test: Option<DepthTest>,
        /// Whether depth is written.
        write: Option<bool>,
        /// The stencil test.
        stencil: Option<Stencil>,
        ..view: View,
    }
}

table! {
    /// The stencil test.
    Stencil {
        /// The value compared with the target's.
        reference: Numbers,
        /// The bits compared.
        read_mask: Numbers,
        /// The bits written.
        write_mask: Numbers,
        /// What differs for back faces.
        back: Option<StencilFace>,
        ..front: StencilFace,
    }
}

table! {
    /// The stencil test of one face.
    StencilFace {
        /// The comparison.
        test: Option<Comparison>,
        /// Done when it fails.
        fail: Option<StencilOp>,
        /// Done when it passes and the depth test fails.
        depth_fail: Option<StencilOp>,
        /// Done when both pass.
        pass: Option<StencilOp>,
    }
}

table! {
    /// Rasteriser state.
    Rasterizer {
        /// Which triangles are dropped.
        cull: Option<Cull>,
        /// Whether triangles are filled.
        fill: Option<Fill>,
        /// Whether counter-clockwise triangles face the front.
        front_counter_clockwise: Option<bool>,
        /// Depth bias, in steps of the depth format.
        depth_bias: Numbers,
        /// The largest bias.
        depth_bias_clamp: Numbers,
        /// Depth bias for each unit of slope.
        slope_scaled_depth_bias: Numbers,
        /// Whether the near and far planes clip.
        depth_clip: Option<bool>,
        /// Left, top, right and bottom.
        scissor: Numbers,
        /// Stops primitives before they are rasterised.
        discard: Option<bool>,
    }
}

table! {
    /// A viewport.
    Viewport {
        /// The top left corner.
        origin: Numbers,
        /// Width and height.
        size: Numbers,
        /// The least and greatest depth.
        depth: Numbers,
    }
}

/// A [`Viewport`], where Direct3D would take a list of them.
pub struct OnlyViewport(pub Viewport);

impl Key for OnlyViewport {
    fn read(node: &Node) -> Result<Self> {
        match node.kind {
            Kind::List(_) => {
                Err(node.error("a draw has one viewport: a table of `origin`, `size` and `depth`"))
            }
            _ => Viewport::read(node).map(Self),
        }
    }

    fn schema(generator: &mut SchemaGenerator) -> Schema {
        Viewport::schema(generator)
    }

    fn overlay(base: &Node, top: &Node) -> Node {
        Viewport::overlay(base, top)
    }
}
