//! The small enumerations of the token stream, each with its number and its word in a listing.

/// An enumeration whose values have a number in the bytecode and a word in listings.
pub trait Named: Copy + 'static {
    /// Every value.
    const ALL: &'static [Self];

    /// The value of this number.
    fn from_number(number: u32) -> Option<Self>;

    /// Its word in a listing.
    fn word(self) -> &'static str;

    /// The value of this word, in any letter case.
    fn from_word(word: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|value| value.word().eq_ignore_ascii_case(word))
    }
}

macro_rules! named {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $number:literal $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum $name {
            $(#[doc = concat!("Number ", $number, ", listed as \"", $word, "\".")]
            $variant = $number,)*
        }

        impl $crate::Named for $name {
            const ALL: &'static [Self] = &[$(Self::$variant),*];

            #[inline]
            fn from_number(number: u32) -> Option<Self> {
                match number {
                    $($number => Some(Self::$variant),)*
                    _ => None,
                }
            }

            fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.pad($crate::Named::word(*self))
            }
        }
    };
}
pub(crate) use named;

named! {
    /// The register file that an operand names.
    OperandKind {
        Temp = 0 "r",
        Input = 1 "v",
        Output = 2 "o",
        IndexableTemp = 3 "x",
        Immediate32 = 4 "l",
        Immediate64 = 5 "d",
        Sampler = 6 "s",
        Resource = 7 "t",
        ConstantBuffer = 8 "cb",
        ImmediateConstantBuffer = 9 "icb",
        Label = 10 "l",
        PrimitiveId = 11 "vPrim",
        Depth = 12 "oDepth",
        Null = 13 "null",
        Rasterizer = 14 "rasterizer",
        OutputCoverage = 15 "oMask",
        Stream = 16 "m",
        FunctionBody = 17 "fb",
        FunctionTable = 18 "ft",
        Interface = 19 "fp",
        FunctionInput = 20 "fi",
        FunctionOutput = 21 "fo",
        OutputControlPointId = 22 "vOutputControlPointID",
        ForkInstanceId = 23 "vForkInstanceID",
        JoinInstanceId = 24 "vJoinInstanceID",
        InputControlPoint = 25 "vicp",
        OutputControlPoint = 26 "vocp",
        PatchConstant = 27 "vpc",
        DomainPoint = 28 "vDomain",
        This = 29 "this",
        Uav = 30 "u",
        Shared = 31 "g",
        ThreadId = 32 "vThreadID",
        ThreadGroupId = 33 "vThreadGroupID",
        ThreadIdInGroup = 34 "vThreadIDInGroup",
        InputCoverage = 35 "vCoverage",
        ThreadIdInGroupFlattened = 36 "vThreadIDInGroupFlattened",
        GsInstanceId = 37 "vGSInstanceID",
        DepthGreaterEqual = 38 "oDepthGE",
        DepthLessEqual = 39 "oDepthLE",
        CycleCounter = 40 "vCycleCounter",
        StencilRef = 41 "oStencilRef",
        InnerCoverage = 42 "vInnerCoverage",
    }
}

named! {
    /// The least precision that a value needs. Computing in 32 bits is always allowed.
    Precision {
        Default = 0 "def32",
        Float16 = 1 "min16f",
        Fixed2_8 = 2 "min2_8f",
        Int16 = 4 "min16i",
        Uint16 = 5 "min16u",
        Any16 = 240 "any16",
        Any10 = 241 "any10",
    }
}

named! {
    /// The system value that a declaration gives a register.
    SystemValue {
        Undefined = 0 "undefined",
        Position = 1 "position",
        ClipDistance = 2 "clip_distance",
        CullDistance = 3 "cull_distance",
        RenderTargetArrayIndex = 4 "rendertarget_array_index",
        ViewportArrayIndex = 5 "viewport_array_index",
        VertexId = 6 "vertex_id",
        PrimitiveId = 7 "primitive_id",
        InstanceId = 8 "instance_id",
        IsFrontFace = 9 "is_front_face",
        SampleIndex = 10 "sampleIndex",
        QuadEdgeU0 = 11 "finalQuadUeq0EdgeTessFactor",
        QuadEdgeV0 = 12 "finalQuadVeq0EdgeTessFactor",
        QuadEdgeU1 = 13 "finalQuadUeq1EdgeTessFactor",
        QuadEdgeV1 = 14 "finalQuadVeq1EdgeTessFactor",
        QuadInsideU = 15 "finalQuadUInsideTessFactor",
        QuadInsideV = 16 "finalQuadVInsideTessFactor",
        TriEdgeU0 = 17 "finalTriUeq0EdgeTessFactor",
        TriEdgeV0 = 18 "finalTriVeq0EdgeTessFactor",
        TriEdgeW0 = 19 "finalTriWeq0EdgeTessFactor",
        TriInside = 20 "finalTriInsideTessFactor",
        LineDetail = 21 "finalLineDetailTessFactor",
        LineDensity = 22 "finalLineDensityTessFactor",
    }
}

named! {
    /// How a pixel shader's input is interpolated.
    Interpolation {
        Undefined = 0 "undefined",
        Constant = 1 "constant",
        Linear = 2 "linear",
        LinearCentroid = 3 "linear centroid",
        NoPerspective = 4 "linear noperspective",
        NoPerspectiveCentroid = 5 "linear noperspective centroid",
        LinearSample = 6 "linear sample",
        NoPerspectiveSample = 7 "linear noperspective sample",
    }
}

named! {
    /// The dimension of a resource.
    Dimension {
        Unknown = 0 "unknown",
        Buffer = 1 "buffer",
        Texture1d = 2 "texture1d",
        Texture2d = 3 "texture2d",
        Texture2dMs = 4 "texture2dms",
        Texture3d = 5 "texture3d",
        TextureCube = 6 "texturecube",
        Texture1dArray = 7 "texture1darray",
        Texture2dArray = 8 "texture2darray",
        Texture2dMsArray = 9 "texture2dmsarray",
        TextureCubeArray = 10 "texturecubearray",
        RawBuffer = 11 "raw_buffer",
        StructuredBuffer = 12 "structured_buffer",
    }
}

named! {
    /// The type of one component of a typed resource.
    ReturnType {
        Unorm = 1 "unorm",
        Snorm = 2 "snorm",
        Sint = 3 "sint",
        Uint = 4 "uint",
        Float = 5 "float",
        Mixed = 6 "mixed",
        Double = 7 "double",
        Continued = 8 "<continued>",
        Unused = 9 "<unused>",
    }
}

named! {
    /// What a sampler is declared for.
    SamplerMode {
        Default = 0 "mode_default",
        Comparison = 1 "mode_comparison",
        Mono = 2 "mode_mono",
    }
}

named! {
    /// What a geometry shader emits.
    OutputTopology {
        PointList = 1 "pointlist",
        LineList = 2 "linelist",
        LineStrip = 3 "linestrip",
        TriangleList = 4 "trianglelist",
        TriangleStrip = 5 "trianglestrip",
        LineListAdjacency = 10 "linelist_adj",
        LineStripAdjacency = 11 "linestrip_adj",
        TriangleListAdjacency = 12 "trianglelist_adj",
        TriangleStripAdjacency = 13 "trianglestrip_adj",
    }
}

named! {
    /// The tessellator's domain.
    Domain {
        Isoline = 1 "domain_isoline",
        Triangle = 2 "domain_tri",
        Quad = 3 "domain_quad",
    }
}

named! {
    /// The tessellator's spacing.
    Partitioning {
        Integer = 1 "partitioning_integer",
        PowerOfTwo = 2 "partitioning_pow2",
        FractionalOdd = 3 "partitioning_fractional_odd",
        FractionalEven = 4 "partitioning_fractional_even",
    }
}

named! {
    /// What the tessellator makes.
    TessellatorOutput {
        Point = 1 "output_point",
        Line = 2 "output_line",
        TriangleClockwise = 3 "output_triangle_cw",
        TriangleCounterclockwise = 4 "output_triangle_ccw",
    }
}

impl Dimension {
    /// The shape of a texture; `None` for a buffer.
    pub fn shape(self) -> Option<d3d11::Shape> {
        use d3d11::Shape;
        Some(match self {
            Self::Texture1d => Shape::D1,
            Self::Texture1dArray => Shape::D1Array,
            Self::Texture2d => Shape::D2,
            Self::Texture2dArray => Shape::D2Array,
            Self::Texture2dMs => Shape::D2Multisampled,
            Self::Texture2dMsArray => Shape::D2MultisampledArray,
            Self::Texture3d => Shape::D3,
            Self::TextureCube => Shape::Cube,
            Self::TextureCubeArray => Shape::CubeArray,
            Self::Unknown | Self::Buffer | Self::RawBuffer | Self::StructuredBuffer => return None,
        })
    }
}

impl ReturnType {
    /// How a shader reads such a component.
    pub fn scalar(self) -> d3d11::Scalar {
        match self {
            Self::Unorm | Self::Snorm | Self::Float => d3d11::Scalar::Float,
            Self::Sint => d3d11::Scalar::Int,
            _ => d3d11::Scalar::Uint,
        }
    }
}
