//! Signatures: the semantics of a shader's input and output registers.

use crate::{Mask, Precision, program::named};
use d3d11::{Scalar, Semantic};

named! {
    /// The system value of a signature element. A tessellation factor's semantic index picks its
    /// edge.
    SignatureValue {
        None = 0 "NONE",
        Position = 1 "POS",
        ClipDistance = 2 "CLIPDST",
        CullDistance = 3 "CULLDST",
        RenderTargetArrayIndex = 4 "RTINDEX",
        ViewportArrayIndex = 5 "VPINDEX",
        VertexId = 6 "VERTID",
        PrimitiveId = 7 "PRIMID",
        InstanceId = 8 "INSTID",
        IsFrontFace = 9 "FFACE",
        SampleIndex = 10 "SAMPLE",
        QuadEdge = 11 "QUADEDGE",
        QuadInside = 12 "QUADINT",
        TriEdge = 13 "TRIEDGE",
        TriInside = 14 "TRIINT",
        LineDetail = 15 "LINEDET",
        LineDensity = 16 "LINEDEN",
        Target = 64 "TARGET",
        Depth = 65 "DEPTH",
        Coverage = 66 "COVERAGE",
        DepthGreaterEqual = 67 "DEPTHGE",
        DepthLessEqual = 68 "DEPTHLE",
        StencilRef = 69 "STENCILREF",
        InnerCoverage = 70 "INNERCOV",
    }
}

/// One semantic of a signature. Several may share a register, under disjoint masks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Element {
    /// The semantic's name, as the source spelled it.
    pub name: String,
    /// The semantic's index.
    pub index: u32,
    /// Its system value. The file leaves this out for a pixel shader's outputs; here it is given.
    pub system_value: SignatureValue,
    /// The type of its components.
    pub scalar: Scalar,
    /// Its register, or [`Element::NO_REGISTER`].
    pub register: u32,
    /// Its components.
    pub mask: Mask,
    /// The components that the shader reads of an input, or writes of an output.
    pub used: Mask,
    /// A geometry shader's output stream.
    pub stream: u32,
    /// The least precision that it needs.
    pub precision: Precision,
}

impl Element {
    /// The register of a value that has one of its own, such as `oDepth`.
    pub const NO_REGISTER: u32 = u32::MAX;

    /// Its semantic.
    pub fn semantic(&self) -> Semantic {
        Semantic::new(&self.name, self.index)
    }
}

/// The signatures of a shader.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signatures {
    /// Its inputs.
    pub inputs: Vec<Element>,
    /// Its outputs.
    pub outputs: Vec<Element>,
    /// What a hull shader writes, and a domain shader reads, once for each patch.
    pub patch_constants: Vec<Element>,
}
