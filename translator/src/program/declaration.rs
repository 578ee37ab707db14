//! Declarations: what a program says about its registers, resources and stage.

use super::{
    Dimension, Domain, Interpolation, Operand, OutputTopology, Partitioning, ReturnType,
    SamplerMode, SystemValue, TessellatorOutput,
};
use crate::Opcode;

/// The slots that a declaration binds. Before model 5.1 it is one slot, in space 0, and `id`,
/// `first` and `last` are all its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slots {
    /// What instructions name it by, in their operand's first index.
    pub id: u32,
    /// The first slot.
    pub first: u32,
    /// The last slot, or `u32::MAX` if the range is unbounded.
    pub last: u32,
    /// The register space.
    pub space: u32,
}

impl Slots {
    /// One slot in space 0.
    pub const fn single(slot: u32) -> Self {
        Self { id: slot, first: slot, last: slot, space: 0 }
    }
}

/// How a `t#` or `u#` is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layout {
    /// A texture or a typed buffer.
    Typed {
        /// Its dimension.
        dimension: Dimension,
        /// The sample count of a multisampled texture, or 0 for any.
        samples: u8,
        /// The type of each component.
        return_types: [ReturnType; 4],
    },
    /// A byte-address buffer.
    Raw,
    /// A structured buffer.
    Structured {
        /// The bytes of one element.
        stride: u32,
    },
}

/// The flags of a UAV.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct UavFlags {
    /// `_glc`.
    pub globally_coherent: bool,
    /// `_rov`.
    pub rasterizer_ordered: bool,
    /// `_opc`: an order-preserving counter. Append and consume buffers leave this clear.
    pub counter: bool,
}

/// The flags of `dcl_globalFlags`, from bit 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct GlobalFlags(pub u16);

impl GlobalFlags {
    /// The word for each bit in a listing.
    pub const WORDS: [&str; 9] = [
        "refactoringAllowed",
        "enableDoublePrecisionFloatOps",
        "forceEarlyDepthStencil",
        "enableRawAndStructuredBuffers",
        "skipOptimization",
        "enableMinimumPrecision",
        "enable11_1DoubleExtensions",
        "enable11_1ShaderExtensions",
        "allResourcesBound",
    ];

    /// Whether a driver may reorder and fuse arithmetic that is not `precise`.
    pub const fn refactoring_allowed(self) -> bool {
        self.0 & 1 != 0
    }

    /// Whether depth and stencil are tested before the pixel shader runs.
    pub const fn early_depth_stencil(self) -> bool {
        self.0 & 4 != 0
    }
}

/// What a geometry shader takes in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants are Direct3D's primitives")]
pub enum InputPrimitive {
    Point,
    Line,
    Triangle,
    LineAdjacency,
    TriangleAdjacency,
    /// A patch of 1 to 32 control points.
    Patch(u8),
}

impl InputPrimitive {
    /// Every primitive, with its number in the bytecode.
    pub(crate) fn all() -> impl Iterator<Item = (u32, Self)> {
        let plain =
            [Self::Point, Self::Line, Self::Triangle, Self::LineAdjacency, Self::TriangleAdjacency];
        [1, 2, 3, 6, 7].into_iter().zip(plain).chain((8..).zip((1..=32).map(Self::Patch)))
    }

    /// How many vertices it has.
    pub const fn vertices(self) -> u32 {
        match self {
            Self::Point => 1,
            Self::Line => 2,
            Self::Triangle => 3,
            Self::LineAdjacency => 4,
            Self::TriangleAdjacency => 6,
            Self::Patch(points) => points as u32,
        }
    }
}

/// An input or output register.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Varying {
    /// The register and its mask. With two indices, the first is the number of vertices.
    pub operand: Operand,
    /// Its system value, or `Undefined`.
    pub system_value: SystemValue,
    /// The system value is declared with `_sgv` rather than `_siv`.
    pub generated: bool,
    /// Present for `dcl_input_ps` and its forms.
    pub interpolation: Option<Interpolation>,
}

/// A declaration.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each variant's comment covers its fields")]
pub enum Declaration {
    /// `dcl_globalFlags`.
    GlobalFlags(GlobalFlags),
    /// The contents of `icb`.
    ImmediateConstantBuffer(Vec<[u32; 4]>),
    /// A `cb#` of `size` four-component elements, where 0 is unknown.
    ConstantBuffer { slots: Slots, size: u32, dynamically_indexed: bool },
    /// An `s#`.
    Sampler { slots: Slots, mode: SamplerMode },
    /// A `t#`.
    Resource { slots: Slots, layout: Layout },
    /// A `u#`.
    Uav { slots: Slots, layout: Layout, flags: UavFlags },
    /// A `g#` addressed by bytes.
    SharedRaw { register: u32, bytes: u32 },
    /// A `g#` of `count` elements of `stride` bytes.
    SharedStructured { register: u32, stride: u32, count: u32 },
    /// An input.
    Input(Varying),
    /// An output.
    Output(Varying),
    /// `count` inputs or outputs, from `operand` on, that are indexed at run time.
    IndexRange { operand: Operand, count: u32 },
    /// The number of `r#`.
    Temps(u32),
    /// An `x#` of `length` elements, each of 1 to 4 `components`.
    IndexableTemp { register: u32, length: u32, components: u32 },
    /// The size of a compute shader's group.
    ThreadGroup([u32; 3]),
    /// What a geometry shader takes in.
    InputPrimitive(InputPrimitive),
    /// What a geometry shader emits on the current stream.
    OutputTopology(OutputTopology),
    /// The most vertices that a geometry shader emits.
    MaxOutputVertices(u32),
    /// How often a geometry shader runs for each primitive.
    GeometryInstances(u32),
    /// An `m#`, to which the outputs declared next belong.
    Stream(u32),
    /// The control points of an input patch.
    InputControlPoints(u32),
    /// The control points of an output patch.
    OutputControlPoints(u32),
    /// The tessellator's domain.
    Domain(Domain),
    /// The tessellator's spacing.
    Partitioning(Partitioning),
    /// What the tessellator makes.
    TessellatorOutput(TessellatorOutput),
    /// The largest tessellation factor, as a float's bits.
    MaxTessFactor(u32),
    /// How often a fork phase runs.
    ForkInstances(u32),
    /// How often a join phase runs.
    JoinInstances(u32),
    /// An `fb#`.
    FunctionBody(u32),
    /// An `ft#`, with the `fb#` for each call site.
    FunctionTable { id: u32, bodies: Vec<u32> },
    /// An array of `length` `fp#`, each of which points at one of `tables`.
    Interface { id: u32, length: u32, call_sites: u32, tables: Vec<u32>, dynamically_indexed: bool },
}

impl Declaration {
    /// The opcode that encodes it.
    pub fn opcode(&self) -> Opcode {
        use Opcode::*;
        let by_layout = |layout: &Layout, [typed, raw, structured]: [Opcode; 3]| match layout {
            Layout::Typed { .. } => typed,
            Layout::Raw => raw,
            Layout::Structured { .. } => structured,
        };
        let by_value = |varying: &Varying, [plain, generated, interpreted]: [Opcode; 3]| match (
            varying.system_value,
            varying.generated,
        ) {
            (SystemValue::Undefined, _) => plain,
            (_, true) => generated,
            (_, false) => interpreted,
        };
        match self {
            Self::GlobalFlags(_) => DclGlobalFlags,
            Self::ImmediateConstantBuffer(_) => CustomData,
            Self::ConstantBuffer { .. } => DclConstantBuffer,
            Self::Sampler { .. } => DclSampler,
            Self::Resource { layout, .. } => {
                by_layout(layout, [DclResource, DclResourceRaw, DclResourceStructured])
            }
            Self::Uav { layout, .. } => {
                by_layout(layout, [DclUavTyped, DclUavRaw, DclUavStructured])
            }
            Self::SharedRaw { .. } => DclTgsmRaw,
            Self::SharedStructured { .. } => DclTgsmStructured,
            Self::Input(input) if input.interpolation.is_some() => {
                by_value(input, [DclInputPs, DclInputPsSgv, DclInputPsSiv])
            }
            Self::Input(input) => by_value(input, [DclInput, DclInputSgv, DclInputSiv]),
            Self::Output(output) => by_value(output, [DclOutput, DclOutputSgv, DclOutputSiv]),
            Self::IndexRange { .. } => DclIndexRange,
            Self::Temps(_) => DclTemps,
            Self::IndexableTemp { .. } => DclIndexableTemp,
            Self::ThreadGroup(_) => DclThreadGroup,
            Self::InputPrimitive(_) => DclInputPrimitive,
            Self::OutputTopology(_) => DclOutputTopology,
            Self::MaxOutputVertices(_) => DclMaxOutputVertexCount,
            Self::GeometryInstances(_) => DclGsInstanceCount,
            Self::Stream(_) => DclStream,
            Self::InputControlPoints(_) => DclInputControlPointCount,
            Self::OutputControlPoints(_) => DclOutputControlPointCount,
            Self::Domain(_) => DclTessellatorDomain,
            Self::Partitioning(_) => DclTessellatorPartitioning,
            Self::TessellatorOutput(_) => DclTessellatorOutputPrimitive,
            Self::MaxTessFactor(_) => DclHsMaxTessfactor,
            Self::ForkInstances(_) => DclHsForkPhaseInstanceCount,
            Self::JoinInstances(_) => DclHsJoinPhaseInstanceCount,
            Self::FunctionBody(_) => DclFunctionBody,
            Self::FunctionTable { .. } => DclFunctionTable,
            Self::Interface { .. } => DclInterface,
        }
    }
}

impl std::fmt::Display for InputPrimitive {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Point => f.write_str("point"),
            Self::Line => f.write_str("line"),
            Self::Triangle => f.write_str("triangle"),
            Self::LineAdjacency => f.write_str("lineadj"),
            Self::TriangleAdjacency => f.write_str("triangleadj"),
            Self::Patch(points) => write!(f, "patch{points}"),
        }
    }
}

/// The class of the `customdata` that holds an immediate constant buffer.
pub(crate) const IMMEDIATE_BUFFER_CLASS: u32 = 3;
