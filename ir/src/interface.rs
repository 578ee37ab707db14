//! What a program takes in, puts out, and reads or writes in memory.

use d3d11::{Register, Shape};

/// A word that the pipeline gives to an invocation. A `u8` is a lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Input {
    /// A vertex attribute, or what the stage before wrote.
    Varying(Lane, Interpolation),
    /// A pixel's `SV_Position`, whose w is the clip w and not its reciprocal.
    Position(u8),
    /// The x or y of the sample that is being shaded, which is Vulkan's position in a shader that
    /// runs for each. It lies in the pixel whose centre is the [`Input::Position`].
    SamplePosition(u8),
    /// A condition.
    IsFrontFace,
    /// `SV_PrimitiveID`.
    PrimitiveId,
    /// `SV_SampleIndex`.
    SampleIndex,
    /// `SV_Coverage`.
    Coverage,
    /// `SV_InnerCoverage`.
    InnerCoverage,
    /// The number of samples of the targets.
    SampleCount,
    /// A clip distance, counted over all of them.
    ClipDistance(u8),
    /// A cull distance, likewise.
    CullDistance(u8),
    /// `SV_RenderTargetArrayIndex`.
    Layer,
    /// `SV_ViewportArrayIndex`.
    Viewport,
    /// `SV_VertexID`, which leaves out [`Input::BaseVertex`].
    VertexId,
    /// `SV_InstanceID`, which leaves out [`Input::BaseInstance`].
    InstanceId,
    /// What Vulkan adds to the vertex's ID.
    BaseVertex,
    /// What Vulkan adds to the instance's ID.
    BaseInstance,
    /// `SV_DispatchThreadID`.
    ThreadId(u8),
    /// `SV_GroupID`.
    GroupId(u8),
    /// `SV_GroupThreadID`.
    LocalId(u8),
    /// `SV_GroupIndex`.
    LocalIndex,
    /// The groups of the dispatch.
    GroupCount(u8),
}

/// One word of a varying or target, in the shader's own numbering.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lane {
    /// A register of bytecode, or a location of SPIR-V.
    pub location: u32,
    /// 0 to 3.
    pub component: u8,
}

/// How a varying reaches a pixel. A vertex attribute is `Flat`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Interpolation {
    /// From the leading vertex.
    Flat,
    /// With perspective.
    Perspective(Point),
    /// Linear on the screen.
    Screen(Point),
}

/// Where in a pixel a varying is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Point {
    /// At the centre.
    Centre,
    /// Within the covered samples.
    Centroid,
    /// At the sample that is being shaded.
    Sample,
    /// At the sample that the one operand numbers.
    NumberedSample,
    /// Two float operands away from the centre, in pixels.
    Offset,
}

/// What an invocation leaves behind. A `u8` is a lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Output {
    /// The condition under which a pixel is discarded. No other output but memory then matters.
    Discarded,
    /// A vertex's `SV_Position`.
    Position(u8),
    /// A clip distance, counted over all of them.
    ClipDistance(u8),
    /// A cull distance, likewise.
    CullDistance(u8),
    /// `SV_RenderTargetArrayIndex`.
    Layer,
    /// `SV_ViewportArrayIndex`.
    Viewport,
    /// User data for the next stage.
    Varying(Lane),
    /// A render target.
    Target(Lane),
    /// `SV_Depth`, with or without a promise.
    Depth,
    /// `SV_Coverage`.
    Coverage,
    /// `SV_StencilRef`.
    StencilRef,
    /// The last state of a memory.
    Memory(Memory),
}

/// What loads and stores address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Memory {
    /// A `t#` or a `u#`.
    View(Register),
    /// The hidden counter of a `u#`, which is a buffer of one word.
    Counter(Register),
    /// An index into [`Header::shared`](crate::Header::shared).
    Shared(u32),
}

/// A memory, and how operands address it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Access {
    /// What is addressed.
    pub memory: Memory,
    /// How.
    pub layout: Layout,
}

/// The operands that make an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Layout {
    /// Two: an element, and a word within it. A raw buffer's elements have one word.
    Words {
        /// The words of an element.
        stride: u32,
    },
    /// One: an element of a typed buffer.
    Typed,
    /// A texel's coordinates and any layer. Then the sample, if there are several; or else, in a
    /// `t#`, the mip.
    Texels(Shape),
}

/// A read of a texture through a sampler.
///
/// Its operands are the coordinates and any layer; then what `level` asks for; then the lowest
/// level of detail, if it `clamps`; then the reference, if it `compares`; then an offset in texels
/// along each axis, unless it reads a cube.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sampling {
    /// A `t#`.
    pub texture: Register,
    /// An `s#`.
    pub sampler: Register,
    /// The texture's shape.
    pub shape: Shape,
    /// How it picks its texels.
    pub level: Level,
    /// Whether texels are compared with a reference. Unless it gathers, the result is in channel 0.
    pub compares: bool,
    /// Whether it has a lowest level of detail of its own.
    pub clamps: bool,
}

/// How a [`Sampling`] picks its texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    /// By the neighbours' coordinates, and one operand: a bias, which is 0 for a plain sample.
    Implicit,
    /// By one operand: the level of detail.
    Explicit,
    /// By the derivatives of each coordinate along x, and then along y.
    Gradients,
    /// This channel of the four texels around the place, in mip 0.
    Gather(u8),
    /// None: it gives the clamped and the unclamped level of detail that `Implicit` would take.
    Query,
}

/// A fact about a view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Query {
    /// The texels along an axis in the mip that the one operand names, or the layers for the axis
    /// after the last. It is 0 if there is no such mip.
    Size(u8),
    /// The number of mips.
    Mips,
    /// The samples of each texel.
    Samples,
    /// The elements of a typed buffer.
    Elements,
    /// The words of a raw or structured buffer.
    Words,
}
