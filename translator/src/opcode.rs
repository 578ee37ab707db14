//! The one opcode table. The decoder, the listing, the assembler and the lifter all read it.

use crate::OperandKind;
use strum::VariantArray;

/// How an instruction reads or writes the bits of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ValueType {
    /// A 32-bit float.
    Float,
    /// A signed 32-bit integer.
    Int,
    /// An unsigned 32-bit integer.
    Uint,
    /// A 64-bit float in a pair of components, low word first.
    Double,
    /// Untyped bits: what is moved, a comparison's mask, or data whose type a resource decides.
    /// A modifier treats them as a float.
    Bits,
    /// True where any bit is set.
    Condition,
}

/// What an operand is to its instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// A register that is written, or `null`.
    Destination(ValueType),
    /// A value that is read.
    Source(ValueType),
    /// A `t#`, `u#`, `g#` or `rasterizer` that is read; its swizzle permutes the result.
    Resource,
    /// An `s#`.
    Sampler,
    /// A `u#` or `g#` that is written.
    Memory,
    /// An `l#`.
    Label,
    /// An `m#`.
    Stream,
    /// An `fp#`.
    Interface,
}

impl Role {
    /// Whether an operand of this kind can play the role.
    #[inline]
    pub const fn accepts(self, kind: OperandKind) -> bool {
        use OperandKind::*;
        const ONLY_WRITTEN: u64 =
            set([Null, Depth, DepthGreaterEqual, DepthLessEqual, OutputCoverage, StencilRef]);
        const VIEWS: u64 = set([Resource, Uav, Shared, Rasterizer]);
        const OTHER_OBJECTS: u64 =
            set([Sampler, Stream, Label, FunctionBody, FunctionTable, Interface]);
        let kinds = match self {
            Self::Destination(_) => const { ONLY_WRITTEN | set([Temp, IndexableTemp, Output]) },
            Self::Source(_) => !(ONLY_WRITTEN | VIEWS | OTHER_OBJECTS),
            Self::Resource => VIEWS,
            Self::Sampler => const { set([Sampler]) },
            Self::Memory => const { set([Uav, Shared]) },
            Self::Label => const { set([Label, FunctionBody]) },
            Self::Stream => const { set([Stream]) },
            Self::Interface => const { set([Interface]) },
        };
        kinds >> kind as u8 & 1 != 0
    }
}

/// A bit for each of these kinds.
const fn set<const N: usize>(kinds: [OperandKind; N]) -> u64 {
    let (mut bits, mut position) = (0, 0);
    while position < N {
        bits |= 1 << kinds[position] as u8;
        position += 1;
    }
    bits
}

/// A group of opcodes that are handled alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    /// 32-bit float arithmetic.
    Float,
    /// Integer arithmetic.
    Integer,
    /// Logic, shifts and bit fields.
    Bitwise,
    /// 32-bit comparisons, which give a mask.
    Compare,
    /// Conversions between 32-bit and 16-bit types.
    Convert,
    /// Moves and selections.
    Move,
    /// Everything that reads or writes a double.
    Double,
    /// Screen-space derivatives.
    Derivative,
    /// Branches, loops, calls and `discard`.
    Flow,
    /// Texture reads through a sampler.
    Sample,
    /// Reads of a resource without a sampler.
    Load,
    /// Writes to a UAV or to shared memory.
    Store,
    /// Atomics and counters.
    Atomic,
    /// Sizes and other facts about a resource.
    Query,
    /// `eval_*`.
    Interpolate,
    /// A geometry shader's `emit` and `cut`.
    Geometry,
    /// `sync`.
    Sync,
    /// Messages and stops that only a debug layer acts on.
    Debug,
    /// The start of a [`Phase`](crate::Phase); never an [`Instruction`](crate::Instruction).
    Phase,
    /// A [`Declaration`](crate::Declaration); never an [`Instruction`](crate::Instruction).
    Declaration,
}

impl Family {
    /// Whether its opcodes compute 32-bit results from their sources alone.
    pub const fn is_arithmetic(self) -> bool {
        use Family::*;
        matches!(self, Float | Integer | Bitwise | Compare | Convert | Move)
    }
}

const F: Role = Role::Source(ValueType::Float);
const I: Role = Role::Source(ValueType::Int);
const U: Role = Role::Source(ValueType::Uint);
const D: Role = Role::Source(ValueType::Double);
const B: Role = Role::Source(ValueType::Bits);
const TEST: Role = Role::Source(ValueType::Condition);
const TO_F: Role = Role::Destination(ValueType::Float);
const TO_I: Role = Role::Destination(ValueType::Int);
const TO_U: Role = Role::Destination(ValueType::Uint);
const TO_D: Role = Role::Destination(ValueType::Double);
const TO_B: Role = Role::Destination(ValueType::Bits);

#[derive(Clone, Copy)]
struct Row {
    /// `None` for a reserved number.
    opcode: Option<Opcode>,
    mnemonic: &'static str,
    family: Family,
    roles: &'static [Role],
}

macro_rules! opcodes {
    ($($number:literal $name:ident $mnemonic:literal $family:ident [$($role:ident),*])*) => {
        /// An opcode of shader models 4.0 to 5.1. Its discriminant is its number.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, VariantArray)]
        #[repr(u8)]
        pub enum Opcode {
            $(#[doc = concat!("`", $mnemonic, "`")] $name = $number,)*
        }

        /// The row of each number.
        static TABLE: [Row; 256] = {
            use Role::*;
            let mut table = [Row { opcode: None, mnemonic: "", family: Family::Debug, roles: &[] }; 256];
            $(table[$number] = Row {
                opcode: Some(Opcode::$name),
                mnemonic: $mnemonic,
                family: Family::$family,
                roles: &[$($role),*],
            };)*
            table
        };
    };
}

opcodes! {
    0 Add "add" Float [TO_F, F, F]
    1 And "and" Bitwise [TO_U, U, U]
    2 Break "break" Flow []
    3 Breakc "breakc" Flow [TEST]
    4 Call "call" Flow [Label]
    5 Callc "callc" Flow [TEST, Label]
    6 Case "case" Flow [I]
    7 Continue "continue" Flow []
    8 Continuec "continuec" Flow [TEST]
    9 Cut "cut" Geometry []
    10 Default "default" Flow []
    11 DerivRtx "deriv_rtx" Derivative [TO_F, F]
    12 DerivRty "deriv_rty" Derivative [TO_F, F]
    13 Discard "discard" Flow [TEST]
    14 Div "div" Float [TO_F, F, F]
    15 Dp2 "dp2" Float [TO_F, F, F]
    16 Dp3 "dp3" Float [TO_F, F, F]
    17 Dp4 "dp4" Float [TO_F, F, F]
    18 Else "else" Flow []
    19 Emit "emit" Geometry []
    20 EmitThenCut "emit_then_cut" Geometry []
    21 Endif "endif" Flow []
    22 Endloop "endloop" Flow []
    23 Endswitch "endswitch" Flow []
    24 Eq "eq" Compare [TO_B, F, F]
    25 Exp "exp" Float [TO_F, F]
    26 Frc "frc" Float [TO_F, F]
    27 Ftoi "ftoi" Convert [TO_I, F]
    28 Ftou "ftou" Convert [TO_U, F]
    29 Ge "ge" Compare [TO_B, F, F]
    30 Iadd "iadd" Integer [TO_I, I, I]
    31 If "if" Flow [TEST]
    32 Ieq "ieq" Compare [TO_B, I, I]
    33 Ige "ige" Compare [TO_B, I, I]
    34 Ilt "ilt" Compare [TO_B, I, I]
    35 Imad "imad" Integer [TO_I, I, I, I]
    36 Imax "imax" Integer [TO_I, I, I]
    37 Imin "imin" Integer [TO_I, I, I]
    38 Imul "imul" Integer [TO_I, TO_I, I, I]
    39 Ine "ine" Compare [TO_B, I, I]
    40 Ineg "ineg" Integer [TO_I, I]
    41 Ishl "ishl" Bitwise [TO_I, I, U]
    42 Ishr "ishr" Bitwise [TO_I, I, U]
    43 Itof "itof" Convert [TO_F, I]
    44 Label "label" Flow [Label]
    45 Ld "ld" Load [TO_B, I, Resource]
    46 LdMs "ldms" Load [TO_B, I, Resource, I]
    47 Log "log" Float [TO_F, F]
    48 Loop "loop" Flow []
    49 Lt "lt" Compare [TO_B, F, F]
    50 Mad "mad" Float [TO_F, F, F, F]
    51 Min "min" Float [TO_F, F, F]
    52 Max "max" Float [TO_F, F, F]
    53 CustomData "customdata" Debug []
    54 Mov "mov" Move [TO_B, B]
    55 Movc "movc" Move [TO_B, TEST, B, B]
    56 Mul "mul" Float [TO_F, F, F]
    57 Ne "ne" Compare [TO_B, F, F]
    58 Nop "nop" Flow []
    59 Not "not" Bitwise [TO_U, U]
    60 Or "or" Bitwise [TO_U, U, U]
    61 Resinfo "resinfo" Query [TO_B, U, Resource]
    62 Ret "ret" Flow []
    63 Retc "retc" Flow [TEST]
    64 RoundNe "round_ne" Float [TO_F, F]
    65 RoundNi "round_ni" Float [TO_F, F]
    66 RoundPi "round_pi" Float [TO_F, F]
    67 RoundZ "round_z" Float [TO_F, F]
    68 Rsq "rsq" Float [TO_F, F]
    69 Sample "sample" Sample [TO_B, F, Resource, Sampler]
    70 SampleC "sample_c" Sample [TO_B, F, Resource, Sampler, F]
    71 SampleCLz "sample_c_lz" Sample [TO_B, F, Resource, Sampler, F]
    72 SampleL "sample_l" Sample [TO_B, F, Resource, Sampler, F]
    73 SampleD "sample_d" Sample [TO_B, F, Resource, Sampler, F, F]
    74 SampleB "sample_b" Sample [TO_B, F, Resource, Sampler, F]
    75 Sqrt "sqrt" Float [TO_F, F]
    76 Switch "switch" Flow [I]
    77 Sincos "sincos" Float [TO_F, TO_F, F]
    78 Udiv "udiv" Integer [TO_U, TO_U, U, U]
    79 Ult "ult" Compare [TO_B, U, U]
    80 Uge "uge" Compare [TO_B, U, U]
    81 Umul "umul" Integer [TO_U, TO_U, U, U]
    82 Umad "umad" Integer [TO_U, U, U, U]
    83 Umax "umax" Integer [TO_U, U, U]
    84 Umin "umin" Integer [TO_U, U, U]
    85 Ushr "ushr" Bitwise [TO_U, U, U]
    86 Utof "utof" Convert [TO_F, U]
    87 Xor "xor" Bitwise [TO_U, U, U]
    88 DclResource "dcl_resource" Declaration []
    89 DclConstantBuffer "dcl_constantbuffer" Declaration []
    90 DclSampler "dcl_sampler" Declaration []
    91 DclIndexRange "dcl_indexrange" Declaration []
    92 DclOutputTopology "dcl_outputtopology" Declaration []
    93 DclInputPrimitive "dcl_inputprimitive" Declaration []
    94 DclMaxOutputVertexCount "dcl_maxout" Declaration []
    95 DclInput "dcl_input" Declaration []
    96 DclInputSgv "dcl_input_sgv" Declaration []
    97 DclInputSiv "dcl_input_siv" Declaration []
    98 DclInputPs "dcl_input_ps" Declaration []
    99 DclInputPsSgv "dcl_input_ps_sgv" Declaration []
    100 DclInputPsSiv "dcl_input_ps_siv" Declaration []
    101 DclOutput "dcl_output" Declaration []
    102 DclOutputSgv "dcl_output_sgv" Declaration []
    103 DclOutputSiv "dcl_output_siv" Declaration []
    104 DclTemps "dcl_temps" Declaration []
    105 DclIndexableTemp "dcl_indexableTemp" Declaration []
    106 DclGlobalFlags "dcl_globalFlags" Declaration []
    108 Lod "lod" Sample [TO_F, F, Resource, Sampler]
    109 Gather4 "gather4" Sample [TO_B, F, Resource, Sampler]
    110 SamplePos "samplepos" Query [TO_F, Resource, U]
    111 SampleInfo "sampleinfo" Query [TO_B, Resource]
    113 HsDecls "hs_decls" Phase []
    114 HsControlPointPhase "hs_control_point_phase" Phase []
    115 HsForkPhase "hs_fork_phase" Phase []
    116 HsJoinPhase "hs_join_phase" Phase []
    117 EmitStream "emit_stream" Geometry [Stream]
    118 CutStream "cut_stream" Geometry [Stream]
    119 EmitThenCutStream "emit_then_cut_stream" Geometry [Stream]
    120 Fcall "fcall" Flow [Interface]
    121 Bufinfo "bufinfo" Query [TO_U, Resource]
    122 DerivRtxCoarse "deriv_rtx_coarse" Derivative [TO_F, F]
    123 DerivRtxFine "deriv_rtx_fine" Derivative [TO_F, F]
    124 DerivRtyCoarse "deriv_rty_coarse" Derivative [TO_F, F]
    125 DerivRtyFine "deriv_rty_fine" Derivative [TO_F, F]
    126 Gather4C "gather4_c" Sample [TO_B, F, Resource, Sampler, F]
    127 Gather4Po "gather4_po" Sample [TO_B, F, I, Resource, Sampler]
    128 Gather4PoC "gather4_po_c" Sample [TO_B, F, I, Resource, Sampler, F]
    129 Rcp "rcp" Float [TO_F, F]
    130 F32tof16 "f32tof16" Convert [TO_U, F]
    131 F16tof32 "f16tof32" Convert [TO_F, U]
    132 Uaddc "uaddc" Integer [TO_U, TO_U, U, U]
    133 Usubb "usubb" Integer [TO_U, TO_U, U, U]
    134 Countbits "countbits" Bitwise [TO_U, U]
    135 FirstbitHi "firstbit_hi" Bitwise [TO_U, U]
    136 FirstbitLo "firstbit_lo" Bitwise [TO_U, U]
    137 FirstbitShi "firstbit_shi" Bitwise [TO_U, I]
    138 Ubfe "ubfe" Bitwise [TO_U, U, U, U]
    139 Ibfe "ibfe" Bitwise [TO_I, U, U, I]
    140 Bfi "bfi" Bitwise [TO_U, U, U, U, U]
    141 Bfrev "bfrev" Bitwise [TO_U, U]
    142 Swapc "swapc" Move [TO_B, TO_B, TEST, B, B]
    143 DclStream "dcl_stream" Declaration []
    144 DclFunctionBody "dcl_function_body" Declaration []
    145 DclFunctionTable "dcl_function_table" Declaration []
    146 DclInterface "dcl_interface" Declaration []
    147 DclInputControlPointCount "dcl_input_control_point_count" Declaration []
    148 DclOutputControlPointCount "dcl_output_control_point_count" Declaration []
    149 DclTessellatorDomain "dcl_tessellator_domain" Declaration []
    150 DclTessellatorPartitioning "dcl_tessellator_partitioning" Declaration []
    151 DclTessellatorOutputPrimitive "dcl_tessellator_output_primitive" Declaration []
    152 DclHsMaxTessfactor "dcl_hs_max_tessfactor" Declaration []
    153 DclHsForkPhaseInstanceCount "dcl_hs_fork_phase_instance_count" Declaration []
    154 DclHsJoinPhaseInstanceCount "dcl_hs_join_phase_instance_count" Declaration []
    155 DclThreadGroup "dcl_thread_group" Declaration []
    156 DclUavTyped "dcl_uav_typed" Declaration []
    157 DclUavRaw "dcl_uav_raw" Declaration []
    158 DclUavStructured "dcl_uav_structured" Declaration []
    159 DclTgsmRaw "dcl_tgsm_raw" Declaration []
    160 DclTgsmStructured "dcl_tgsm_structured" Declaration []
    161 DclResourceRaw "dcl_resource_raw" Declaration []
    162 DclResourceStructured "dcl_resource_structured" Declaration []
    163 LdUavTyped "ld_uav_typed" Load [TO_B, U, Resource]
    164 StoreUavTyped "store_uav_typed" Store [Memory, U, B]
    165 LdRaw "ld_raw" Load [TO_B, U, Resource]
    166 StoreRaw "store_raw" Store [Memory, U, B]
    167 LdStructured "ld_structured" Load [TO_B, U, U, Resource]
    168 StoreStructured "store_structured" Store [Memory, U, U, B]
    169 AtomicAnd "atomic_and" Atomic [Memory, U, U]
    170 AtomicOr "atomic_or" Atomic [Memory, U, U]
    171 AtomicXor "atomic_xor" Atomic [Memory, U, U]
    172 AtomicCmpStore "atomic_cmp_store" Atomic [Memory, U, U, U]
    173 AtomicIadd "atomic_iadd" Atomic [Memory, U, I]
    174 AtomicImax "atomic_imax" Atomic [Memory, U, I]
    175 AtomicImin "atomic_imin" Atomic [Memory, U, I]
    176 AtomicUmax "atomic_umax" Atomic [Memory, U, U]
    177 AtomicUmin "atomic_umin" Atomic [Memory, U, U]
    178 ImmAtomicAlloc "imm_atomic_alloc" Atomic [TO_U, Memory]
    179 ImmAtomicConsume "imm_atomic_consume" Atomic [TO_U, Memory]
    180 ImmAtomicIadd "imm_atomic_iadd" Atomic [TO_I, Memory, U, I]
    181 ImmAtomicAnd "imm_atomic_and" Atomic [TO_U, Memory, U, U]
    182 ImmAtomicOr "imm_atomic_or" Atomic [TO_U, Memory, U, U]
    183 ImmAtomicXor "imm_atomic_xor" Atomic [TO_U, Memory, U, U]
    184 ImmAtomicExch "imm_atomic_exch" Atomic [TO_U, Memory, U, U]
    185 ImmAtomicCmpExch "imm_atomic_cmp_exch" Atomic [TO_U, Memory, U, U, U]
    186 ImmAtomicImax "imm_atomic_imax" Atomic [TO_I, Memory, U, I]
    187 ImmAtomicImin "imm_atomic_imin" Atomic [TO_I, Memory, U, I]
    188 ImmAtomicUmax "imm_atomic_umax" Atomic [TO_U, Memory, U, U]
    189 ImmAtomicUmin "imm_atomic_umin" Atomic [TO_U, Memory, U, U]
    190 Sync "sync" Sync []
    191 Dadd "dadd" Double [TO_D, D, D]
    192 Dmax "dmax" Double [TO_D, D, D]
    193 Dmin "dmin" Double [TO_D, D, D]
    194 Dmul "dmul" Double [TO_D, D, D]
    195 Deq "deq" Double [TO_B, D, D]
    196 Dge "dge" Double [TO_B, D, D]
    197 Dlt "dlt" Double [TO_B, D, D]
    198 Dne "dne" Double [TO_B, D, D]
    199 Dmov "dmov" Double [TO_D, D]
    200 Dmovc "dmovc" Double [TO_D, TEST, D, D]
    201 Dtof "dtof" Double [TO_F, D]
    202 Ftod "ftod" Double [TO_D, F]
    203 EvalSnapped "eval_snapped" Interpolate [TO_F, F, I]
    204 EvalSampleIndex "eval_sample_index" Interpolate [TO_F, F, U]
    205 EvalCentroid "eval_centroid" Interpolate [TO_F, F]
    206 DclGsInstanceCount "dcl_gsinstances" Declaration []
    207 Abort "abort" Debug []
    208 DebugBreak "debug_break" Debug []
    210 Ddiv "ddiv" Double [TO_D, D, D]
    211 Dfma "dfma" Double [TO_D, D, D, D]
    212 Drcp "drcp" Double [TO_D, D]
    213 Msad "msad" Integer [TO_U, U, U, U]
    214 Dtoi "dtoi" Double [TO_I, D]
    215 Dtou "dtou" Double [TO_U, D]
    216 Itod "itod" Double [TO_D, I]
    217 Utod "utod" Double [TO_D, U]
    219 Gather4Feedback "gather4_s" Sample [TO_B, TO_U, F, Resource, Sampler]
    220 Gather4CFeedback "gather4_c_s" Sample [TO_B, TO_U, F, Resource, Sampler, F]
    221 Gather4PoFeedback "gather4_po_s" Sample [TO_B, TO_U, F, I, Resource, Sampler]
    222 Gather4PoCFeedback "gather4_po_c_s" Sample [TO_B, TO_U, F, I, Resource, Sampler, F]
    223 LdFeedback "ld_s" Load [TO_B, TO_U, I, Resource]
    224 LdMsFeedback "ldms_s" Load [TO_B, TO_U, I, Resource, I]
    225 LdUavTypedFeedback "ld_uav_typed_s" Load [TO_B, TO_U, U, Resource]
    226 LdRawFeedback "ld_raw_s" Load [TO_B, TO_U, U, Resource]
    227 LdStructuredFeedback "ld_structured_s" Load [TO_B, TO_U, U, U, Resource]
    228 SampleLFeedback "sample_l_s" Sample [TO_B, TO_U, F, Resource, Sampler, F]
    229 SampleCLzFeedback "sample_c_lz_s" Sample [TO_B, TO_U, F, Resource, Sampler, F]
    230 SampleFeedback "sample_cl_s" Sample [TO_B, TO_U, F, Resource, Sampler, F]
    231 SampleBFeedback "sample_b_cl_s" Sample [TO_B, TO_U, F, Resource, Sampler, F, F]
    232 SampleDFeedback "sample_d_cl_s" Sample [TO_B, TO_U, F, Resource, Sampler, F, F, F]
    233 SampleCFeedback "sample_c_cl_s" Sample [TO_B, TO_U, F, Resource, Sampler, F, F]
    234 CheckAccessFullyMapped "check_access_fully_mapped" Query [TO_B, U]
}

impl Opcode {
    /// Every opcode, in the order of their numbers.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The opcode of this number.
    #[inline]
    pub const fn from_number(number: u32) -> Option<Self> {
        if number < TABLE.len() as u32 { TABLE[number as usize].opcode } else { None }
    }

    /// Its name in FXC's listings, without suffixes.
    pub const fn mnemonic(self) -> &'static str {
        TABLE[self as usize].mnemonic
    }

    /// Its family.
    #[inline]
    pub const fn family(self) -> Family {
        TABLE[self as usize].family
    }

    /// The role of each operand of an instruction, in order.
    #[inline]
    pub const fn roles(self) -> &'static [Role] {
        TABLE[self as usize].roles
    }

    /// Whether it is an instruction, rather than a declaration or the start of a phase.
    pub const fn is_executable(self) -> bool {
        !matches!(self.family(), Family::Declaration | Family::Phase)
    }

    /// Whether it takes `_z` or `_nz`.
    pub const fn has_test(self) -> bool {
        matches!(
            self,
            Self::If | Self::Breakc | Self::Continuec | Self::Retc | Self::Callc | Self::Discard
        )
    }

    /// The plain form of a tiled-resource opcode, or else the opcode itself. The tiled form has a
    /// status destination as its second operand and, if [`Self::has_lod_clamp`], one more source.
    pub const fn without_feedback(self) -> Self {
        match self {
            Self::Gather4Feedback => Self::Gather4,
            Self::Gather4CFeedback => Self::Gather4C,
            Self::Gather4PoFeedback => Self::Gather4Po,
            Self::Gather4PoCFeedback => Self::Gather4PoC,
            Self::LdFeedback => Self::Ld,
            Self::LdMsFeedback => Self::LdMs,
            Self::LdUavTypedFeedback => Self::LdUavTyped,
            Self::LdRawFeedback => Self::LdRaw,
            Self::LdStructuredFeedback => Self::LdStructured,
            Self::SampleLFeedback => Self::SampleL,
            Self::SampleCLzFeedback => Self::SampleCLz,
            Self::SampleFeedback => Self::Sample,
            Self::SampleBFeedback => Self::SampleB,
            Self::SampleDFeedback => Self::SampleD,
            Self::SampleCFeedback => Self::SampleC,
            other => other,
        }
    }

    /// Whether its last operand is the lowest level of detail that it may read.
    pub const fn has_lod_clamp(self) -> bool {
        matches!(
            self,
            Self::SampleFeedback
                | Self::SampleBFeedback
                | Self::SampleDFeedback
                | Self::SampleCFeedback
        )
    }
}

impl std::fmt::Display for Opcode {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.mnemonic())
    }
}
