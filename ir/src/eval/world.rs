//! What a program reads from outside.

use crate::{Input, Memory, Query, Sampling};
use d3d11::{Register, Texel};

/// The inputs, constants, buffers and textures of each lane, as they are before the run. They may be
/// real resources, or be made where they are read.
pub trait World {
    /// An input, with the operands that say where it is interpolated.
    fn input(&self, lane: usize, input: Input, operands: &[u32]) -> u32;

    /// A word of a constant buffer, a raw or structured buffer, or a counter; `None` past its end.
    fn word(&self, lane: usize, memory: Memory, index: u32) -> Option<u32>;

    /// An element of a typed buffer, or a texel, at an address as its [`Layout`](crate::Layout) has it.
    fn texel(&self, lane: usize, view: Register, address: &[u32]) -> Fetched;

    /// What the format of a view keeps of a texel that is stored in it.
    fn stored(&self, view: Register, texel: Texel) -> Texel;

    /// A read through a sampler.
    fn sample(&self, lane: usize, sampling: Sampling, lookup: &Lookup) -> Texel;

    /// A fact about a view. Only a size depends on `mip`.
    fn query(&self, lane: usize, view: Register, query: Query, mip: u32) -> u32;
}

/// What a load finds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fetched {
    /// Outside the view: zeros, and defaults in the channels that its format lacks.
    pub texel: Texel,
    /// Whether the view has that address.
    pub is_inside: bool,
}

/// The operands of a sample.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lookup {
    /// With any layer.
    pub coordinates: [f32; 4],
    /// A gather's is level 0.
    pub detail: Detail,
    /// The lowest level of detail that it may read.
    pub lowest: f32,
    /// What texels are compared with, if they are.
    pub reference: Option<f32>,
    /// In texels.
    pub offset: [i32; 3],
}

/// How a sample picks its mips.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Detail {
    /// By a level of detail.
    Level(f32),
    /// By the change in the coordinates along x and along y, and a bias.
    Gradients([[f32; 4]; 2], f32),
}
