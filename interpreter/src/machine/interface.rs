//! What goes into an invocation, and what comes out.

use crate::code::REGISTERS;
use crate::{Undefined, Vector};

/// The inputs of a vertex or pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Inputs {
    /// The `v#`, with the system values that the signature puts in them.
    pub registers: [[u32; 4]; REGISTERS],
    /// `vPrim`.
    pub primitive_id: u32,
    /// `vCoverage`: a bit for each covered sample.
    pub coverage: u32,
    /// `vInnerCoverage`.
    pub inner_coverage: u32,
}

impl Default for Inputs {
    fn default() -> Self {
        Self { registers: [[0; 4]; REGISTERS], primitive_id: 0, coverage: 1, inner_coverage: 0 }
    }
}

/// Two by two pixels: top left, top right, bottom left, bottom right.
///
/// `eval_*` takes an input to be linear across the quad, and its centroid to be its centre.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quad {
    /// Their interpolated inputs.
    pub pixels: [Inputs; 4],
    /// The others are helpers, which run only if the shader takes derivatives.
    pub covered: [bool; 4],
    /// The sample count of the render targets.
    pub samples: u32,
}

impl Quad {
    /// Four covered pixels of one sample each.
    pub fn new(pixels: [Inputs; 4]) -> Self {
        Self { pixels, covered: [true; 4], samples: 1 }
    }
}

/// The outputs of a vertex or pixel. What the shader did not write is undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outputs {
    /// The `o#`.
    pub registers: [Vector; REGISTERS],
    /// `oDepth` or one of its conservative forms, in x.
    pub depth: Vector,
    /// `oMask`, in x.
    pub coverage: Vector,
    /// `oStencilRef`, in x.
    pub stencil_ref: Vector,
    /// Whether the pixel is dropped.
    pub discarded: bool,
    /// Why its path through the shader is undefined, and with it `discarded` and every output.
    pub derailed: Option<Undefined>,
}

/// What an interface slot points at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ClassInstance {
    /// The number of its `ft#`.
    pub table: u32,
    /// Its `this[]`: constant-buffer slot, offset in vectors, first texture and first sampler.
    pub data: [u32; 4],
}
