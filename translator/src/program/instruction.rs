//! An executable instruction.

use super::{Dimension, Mask, Operand, OperandKind, ReturnType};
use crate::{Opcode, Role, ValueType};
use smallvec::SmallVec;

/// What `resinfo` and `sampleinfo` return.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InfoType {
    /// Floats.
    Float,
    /// The reciprocals of sizes (`resinfo` only).
    Reciprocal,
    /// Integers.
    Uint,
}

/// What a `sync` waits for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Barrier {
    /// `_t`: every thread of the group.
    pub threads: bool,
    /// `_g`: writes to shared memory.
    pub shared: bool,
    /// `_ugroup`: writes to UAVs, as the group sees them.
    pub uav_group: bool,
    /// `_uglobal`: writes to UAVs, as the device sees them.
    pub uav_global: bool,
}

/// An executable instruction.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    /// What it does.
    pub opcode: Opcode,
    /// One for each of [`Opcode::roles`].
    pub operands: SmallVec<[Operand; 4]>,
    /// `_sat`.
    pub saturate: bool,
    /// `_nz` rather than `_z`, where [`Opcode::has_test`].
    pub nonzero: bool,
    /// The components of the result that are marked `precise`.
    pub precise: Mask,
    /// The result type of `resinfo` and `sampleinfo`.
    pub info_type: InfoType,
    /// The flags of `sync`.
    pub barrier: Barrier,
    /// `_aoffimmi`: texel offsets, from -8 to 7.
    pub offset: Option<[i8; 3]>,
    /// `_indexable`: the resource's dimension and stride, repeated from its declaration.
    pub dimension: Option<(Dimension, u16)>,
    /// The resource's return types, repeated from its declaration.
    pub return_types: Option<[ReturnType; 4]>,
    /// Words that are not operands: the call site of `fcall`; the class of `customdata` and then
    /// its body; for any other opcode, padding after the last operand.
    pub payload: Box<[u32]>,
}

impl Instruction {
    /// An instruction with no suffixes.
    #[inline]
    pub fn new(opcode: Opcode, operands: impl IntoIterator<Item = Operand>) -> Self {
        Self { operands: operands.into_iter().collect(), ..Self::bare(opcode) }
    }

    /// An instruction that still lacks its operands.
    #[inline(always)]
    pub(crate) fn bare(opcode: Opcode) -> Self {
        Self {
            opcode,
            operands: SmallVec::new(),
            saturate: false,
            nonzero: false,
            precise: Mask(0),
            info_type: InfoType::Float,
            barrier: Barrier::default(),
            offset: None,
            dimension: None,
            return_types: None,
            payload: Box::default(),
        }
    }

    /// Each operand with its role.
    #[inline]
    pub fn roles(&self) -> impl Iterator<Item = (Role, &Operand)> {
        self.opcode.roles().iter().copied().zip(&self.operands)
    }

    /// The registers that it writes, `null` included.
    pub fn destinations(&self) -> impl Iterator<Item = (ValueType, &Operand)> {
        self.roles().filter_map(|(role, operand)| match role {
            Role::Destination(value_type) => Some((value_type, operand)),
            _ => None,
        })
    }

    /// The values that it reads, without resources and samplers.
    pub fn sources(&self) -> impl Iterator<Item = (ValueType, &Operand)> {
        self.roles().filter_map(|(role, operand)| match role {
            Role::Source(value_type) => Some((value_type, operand)),
            _ => None,
        })
    }

    /// One more than the highest `r#` that it uses, or 0.
    pub fn temps_needed(&self) -> u32 {
        fn needed(operand: &Operand) -> u32 {
            let is_temp = operand.kind == OperandKind::Temp;
            let own = if is_temp { operand.index(0).saturating_add(1) } else { 0 };
            (0..3).filter_map(|position| operand.relative(position)).map(needed).fold(own, u32::max)
        }
        self.operands.iter().map(needed).max().unwrap_or(0)
    }

    /// Which function of an interface's table `fcall` calls.
    pub fn call_site(&self) -> u32 {
        self.payload.first().copied().unwrap_or(0)
    }
}
