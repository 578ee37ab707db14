//! The operations.

use crate::{Access, Input, Level, LoopId, Memory, Query, Sampling};
use d3d11::{Register, Scalar};

/// The condition that holds.
pub const TRUE: u32 = u32::MAX;

/// What a node does. Brackets list the operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs, reason = "arithmetic is as in Direct3D, and its names say what it does")]
pub enum Op {
    Literal(u32),
    /// What a variable holds before it is written.
    Undefined,
    Input(Input),

    Add,
    Mul,
    Div,
    Neg,
    Abs,
    Min,
    Max,
    Saturate,
    /// \[the lanes of one vector, then those of the other\]
    Dot,
    Rcp,
    Sqrt,
    Rsq,
    Exp2,
    Log2,
    Sin,
    Cos,
    Asin,
    Acos,
    Atan,
    /// \[y, x\]
    Atan2,
    Fract,
    Floor,
    Ceil,
    Trunc,
    /// To the nearest whole number, with ties to even.
    Round,
    /// False for a NaN, as the next two are.
    Less,
    LessEqual,
    Equal,

    IAdd,
    INeg,
    IMul,
    IMulHigh,
    UMulHigh,
    UDiv,
    URem,
    IMin,
    IMax,
    UMin,
    UMax,
    IEqual,
    ILess,
    ULess,

    And,
    Or,
    Xor,
    Not,
    Shl,
    UShr,
    IShr,
    CountBits,
    ReverseBits,
    /// The number of the lowest bit that is set, or all ones.
    LowestBit,
    /// The number of the highest bit that is set, counted from bit 0, or all ones.
    HighestBit,

    ToInt,
    ToUint,
    FromInt,
    FromUint,
    /// Rounds toward zero, as Direct3D does.
    ToHalf,
    /// Rounds to nearest, as Vulkan drivers do.
    ToNearestHalf,
    /// Reads the low 16 bits.
    FromHalf,
    /// One word of an operation on doubles: 0 for the low or only one. \[each double is two words, low first\]
    Double(Double, u8),

    /// \[condition, if it holds, otherwise\]
    Select,
    /// An element of a table. It is undefined if there is none. \[index, elements…\]
    Pick,
    /// The value, which is undefined unless the condition holds. \[condition, value\]
    Defined(Hazard),
    /// The index, if it is within the bounds. \[the condition under which it is used, index\]
    Index(Bounds),
    /// Its operand, which a move or a swizzle hands on. Only a [verbatim](crate::Header::is_verbatim)
    /// program has any.
    Copy,

    Derivative(Derivative),
    /// Whether the condition is the same in all pixels of the quad.
    Converged,

    /// A word of a constant buffer, or 0 past its end. \[vector, lane\]
    Constant(Register),
    /// Four words.
    Sample(Sampling),
    /// One of four words.
    Channel(u8),
    /// Whether the tiles that a read needs are mapped, as they always are in a run. \[the first
    /// channel of the texel, or the first word of the element or of the raw read\]
    IsMapped,
    Query(Register, Query),

    /// The state of a memory before the invocation writes it.
    Initial(Memory),
    /// One word if the layout is of words, and else four. \[state, address…\]
    Load(Access),
    /// The next state. \[state, guard, address…, one word or four\]
    Store(Access),
    /// The next state. \[state, guard, address…, any word to compare with, word\]
    Atomic(Access, Atomic),
    /// The word that an atomic found. \[atomic\]
    Previous,
    /// The next state. \[state, guard\]
    Fence(Memory, Fence),

    /// Opens a loop, and holds in each turn that the invocation takes. \[whether the loop is entered\]
    Running(LoopId),
    /// An index into the loop's variables. \[the value in the first turn\]
    Variable(LoopId, u32),
    /// Closes a loop. \[whether another turn follows\]
    Repeat(LoopId),
    /// A value of the last turn. \[the loop's `Repeat`, value\]
    Exit(LoopId),
}

/// An operation on doubles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "they are named as those on floats are")]
pub enum Double {
    Add,
    Mul,
    Div,
    Fma,
    Min,
    Max,
    Less,
    LessEqual,
    Equal,
    To(Number),
    From(Number),
}

/// What a double is converted to or from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "the variants are HLSL's scalar types")]
pub enum Number {
    Float,
    Int,
    Uint,
}

/// Why a result may be undefined.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display, strum::VariantArray,
)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Hazard {
    #[strum(serialize = "a minimum, maximum, clamp or comparison of a NaN")]
    Nan,
    /// Direct3D's own instructions give a NaN or an infinity there.
    #[strum(serialize = "a power, root, logarithm or angle outside its domain")]
    Domain,
    #[strum(serialize = "a clamp or smoothstep whose bounds are in the wrong order")]
    Bounds,
    #[strum(serialize = "a rounding of a value half way between two whole numbers")]
    Tie,
    #[strum(serialize = "a conversion of a float that the integer type cannot hold")]
    Conversion,
    #[strum(serialize = "a shift or bit field that reaches past 32 bits")]
    Shift,
    #[strum(serialize = "an integer division by zero, or one that overflows")]
    Division,
    #[strum(serialize = "a remainder with a negative operand")]
    Remainder,
    #[strum(serialize = "an index outside its array")]
    Index,
    #[strum(serialize = "a derivative or implicit level where pixels of a quad have parted")]
    Divergence,
    #[strum(serialize = "a value that was never written")]
    Unwritten,
}

/// The bounds that a language puts on an index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bounds {
    /// The elements of the array.
    pub length: u32,
    /// Whether an index outside gives the last one, as in WGSL. Otherwise it is undefined.
    pub clamps: bool,
    /// Where the array lies, if it is in a constant buffer or in shared memory and within no other array.
    pub extent: Option<Extent>,
}

/// The words that an array takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Extent {
    /// A constant buffer as a view, or shared memory.
    pub memory: Memory,
    /// Its first word.
    pub start: u32,
    /// The word after its last element.
    pub end: u32,
}

/// A difference between the pixels of a quad.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Derivative {
    /// 0 for x, 1 for y.
    pub axis: u8,
    /// Which pixels.
    pub grain: Grain,
}

/// Which pixels a derivative compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Grain {
    /// One pair for the whole quad.
    Coarse,
    /// The pixel's own row or column.
    Fine,
    /// The driver chooses.
    Either,
}

/// What an atomic makes of the word that it finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "they are named as the plain operations are")]
pub enum Atomic {
    Add,
    And,
    Or,
    Xor,
    IMin,
    IMax,
    UMin,
    UMax,
    Exchange,
    CompareExchange,
}

/// What a barrier does for one memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fence {
    /// Whether it waits for the other threads of the group.
    pub waits: bool,
    /// Who sees earlier writes after it.
    pub reach: Reach,
}

/// Who sees the writes that came before a [`Fence`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "the variants are the scopes")]
pub enum Reach {
    Thread,
    Group,
    Device,
}

impl Op {
    /// Whether it gives a condition, whatever its operands.
    pub fn is_test(self) -> bool {
        use Op::*;
        matches!(
            self,
            Less | LessEqual
                | Equal
                | IEqual
                | ILess
                | ULess
                | Converged
                | IsMapped
                | Running(_)
                | Input(crate::Input::IsFrontFace)
                | Double(self::Double::Less | self::Double::LessEqual | self::Double::Equal, _)
        )
    }

    /// Whether it is float arithmetic, whose result is never a denormal and may be rounded.
    pub fn gives_float(self) -> bool {
        (Self::Add..=Self::Round).contains(&self)
            || matches!(
                self,
                Self::FromInt
                    | Self::FromUint
                    | Self::FromHalf
                    | Self::Derivative(_)
                    | Self::Double(Double::To(Number::Float), _)
            )
    }

    /// How it reads one of its `count` operands; `None` for a state, and for what it only hands on.
    pub fn reads(self, operand: usize, count: usize) -> Option<Scalar> {
        use Op::*;
        let only_if = |is_read: bool| is_read.then_some(Scalar::Uint);
        match self {
            ToInt | ToUint | ToHalf | ToNearestHalf | Derivative(_) => Some(Scalar::Float),
            Double(self::Double::From(Number::Float), _) => Some(Scalar::Float),
            _ if (Add..=Equal).contains(&self) => Some(Scalar::Float),
            INeg | IMulHigh | IMin | IMax | ILess | FromInt => Some(Scalar::Int),
            IShr if operand == 0 => Some(Scalar::Int),
            Input(_) if count == 2 => Some(Scalar::Float),
            Sample(sampling) if operand < count - sampling.offsets() => Some(Scalar::Float),
            Sample(_) => Some(Scalar::Int),
            Select | Pick | Defined(_) => only_if(operand == 0),
            Load(_) | Atomic(..) | Fence(..) => only_if(operand > 0),
            Store(access) => only_if((1..count - access.layout.words()).contains(&operand)),
            Channel(_) | IsMapped | Previous | Variable(..) | Exit(_) | Copy => None,
            _ => Some(Scalar::Uint),
        }
    }

    /// Whether it reads its operands in the other pixels of the quad.
    pub fn reads_neighbours(self) -> bool {
        match self {
            Self::Sample(sampling) => matches!(sampling.level, Level::Implicit | Level::Query),
            _ => matches!(self, Self::Derivative(_) | Self::Converged),
        }
    }

    /// The memory whose next state it gives.
    pub fn writes(self) -> Option<Memory> {
        match self {
            Self::Store(access) | Self::Atomic(access, _) => Some(access.memory),
            Self::Fence(memory, _) => Some(memory),
            _ => None,
        }
    }

    /// Whether its two operands may be swapped.
    pub fn commutes(self) -> bool {
        use Op::*;
        matches!(self, Add | Mul | Min | Max | Equal | IAdd | IMul | IMulHigh | UMulHigh)
            || matches!(self, IMin | IMax | UMin | UMax | IEqual | And | Or | Xor)
    }
}

impl crate::Layout {
    /// The coordinates of an address, without a layer.
    pub fn axes(self) -> usize {
        use d3d11::Shape::*;
        match self {
            Self::Texels(D2 | D2Array | D2Multisampled | D2MultisampledArray) => 2,
            Self::Texels(D3 | Cube | CubeArray) => 3,
            _ => 1,
        }
    }

    /// The words that one load or store moves.
    pub fn words(self) -> usize {
        if matches!(self, Self::Words { .. }) { 1 } else { 4 }
    }
}

impl Sampling {
    /// The coordinates, without a layer.
    pub fn axes(self) -> usize {
        crate::Layout::Texels(self.shape).axes()
    }

    /// The coordinates, with any layer.
    pub fn coordinates(self) -> usize {
        use d3d11::Shape::*;
        self.axes() + usize::from(matches!(self.shape, D1Array | D2Array | CubeArray))
    }

    /// How many of the last operands are offsets.
    pub fn offsets(self) -> usize {
        use d3d11::Shape::*;
        if matches!(self.shape, Cube | CubeArray) { 0 } else { self.axes() }
    }
}
