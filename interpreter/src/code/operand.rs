//! Operands, resolved as far as they can be before running.

use super::{Declarations, RangeKind, slot};
use crate::REGISTERS;
use d3d11::RegisterClass;
use translator::{Mask, Operand, OperandKind, Swizzle, ValueType};

type Problem = &'static str;

const UNDECLARED: Problem = "uses a register that is not declared";
const MISPLACED: Problem = "has an operand of a kind that does not belong there";

/// A constant plus, perhaps, one component of a register.
#[derive(Clone)]
pub struct Index {
    pub constant: u32,
    pub relative: Option<Box<SourceOperand>>,
}

/// Where a value lies.
#[derive(Clone)]
pub enum Place {
    Register(usize),
    Immediate([u32; 4]),
    /// An element of `length` registers from `first` on.
    Array {
        first: usize,
        length: u32,
        index: Index,
    },
    Constant {
        buffer: Box<Handle>,
        element: Index,
    },
    ImmediateConstant(Index),
    ClassInstance(Index),
    CycleCounter,
}

/// Absolute value and negation, as the operand's type has them.
#[derive(Clone, Copy)]
pub struct Modifier {
    pub value_type: ValueType,
    pub absolute: bool,
    pub negate: bool,
}

#[derive(Clone)]
pub struct SourceOperand {
    pub place: Place,
    pub swizzle: Swizzle,
    pub modifier: Option<Modifier>,
    /// The lanes that the instruction uses, and the components that they come from.
    pub lanes: Mask,
    pub components: Mask,
}

#[derive(Clone)]
pub struct Destination {
    /// A [`Place::Register`] or [`Place::Array`].
    pub place: Place,
    pub mask: Mask,
}

/// A constant buffer, resource or sampler operand.
#[derive(Clone)]
pub struct Handle {
    pub target: Target,
    pub swizzle: Swizzle,
    pub mask: Mask,
}

#[derive(Clone)]
pub enum Target {
    /// A slot of the range at this position.
    Range(usize, Index),
    /// Whichever declared slot a class instance names.
    Linked(RegisterClass, Index),
    /// The `g#` at this position.
    Shared(usize),
    Rasterizer,
}

impl Index {
    pub fn new(
        operand: &Operand,
        position: usize,
        declared: &Declarations,
    ) -> Result<Self, Problem> {
        let source = |register| {
            SourceOperand::new(register, ValueType::Int, Mask(1), declared).map(Box::new)
        };
        let relative = operand.relative(position).map(source).transpose()?;
        Ok(Self { constant: operand.index(position), relative })
    }
}

impl Place {
    fn new(operand: &Operand, declared: &Declarations) -> Result<Self, Problem> {
        let index = |position| Index::new(operand, position, declared);
        Ok(match operand.kind {
            OperandKind::Immediate32 | OperandKind::Immediate64 => Self::Immediate(operand.words),
            OperandKind::Temp => Self::Register(slot::TEMPS + operand.index(0) as usize),
            OperandKind::Input => Self::interface(operand, slot::INPUTS, declared)?,
            OperandKind::Output => Self::interface(operand, slot::OUTPUTS, declared)?,
            OperandKind::IndexableTemp => {
                let &(first, length) = declared.arrays.get(&operand.index(0)).ok_or(UNDECLARED)?;
                Self::Array { first, length, index: index(1)? }
            }
            OperandKind::ConstantBuffer => Self::Constant {
                buffer: Box::new(Handle::new(operand, declared)?),
                element: index(if declared.has_ranges { 2 } else { 1 })?,
            },
            OperandKind::ImmediateConstantBuffer => Self::ImmediateConstant(index(0)?),
            OperandKind::This => Self::ClassInstance(index(0)?),
            OperandKind::CycleCounter => Self::CycleCounter,
            OperandKind::PrimitiveId => Self::Register(slot::PRIMITIVE_ID),
            OperandKind::InputCoverage => Self::Register(slot::COVERAGE),
            OperandKind::InnerCoverage => Self::Register(slot::INNER_COVERAGE),
            OperandKind::ThreadId => Self::Register(slot::THREAD_ID),
            OperandKind::ThreadGroupId => Self::Register(slot::GROUP_ID),
            OperandKind::ThreadIdInGroup => Self::Register(slot::THREAD_IN_GROUP),
            OperandKind::ThreadIdInGroupFlattened => Self::Register(slot::THREAD_FLATTENED),
            OperandKind::Depth | OperandKind::DepthGreaterEqual | OperandKind::DepthLessEqual => {
                Self::Register(slot::DEPTH)
            }
            OperandKind::OutputCoverage => Self::Register(slot::OUTPUT_COVERAGE),
            OperandKind::StencilRef => Self::Register(slot::STENCIL_REF),
            _ => return Err(MISPLACED),
        })
    }

    /// A `v#` or `o#`. An index must stay within the declared range that its constant part is in.
    fn interface(operand: &Operand, base: usize, declared: &Declarations) -> Result<Self, Problem> {
        let mut index = Index::new(operand, 0, declared)?;
        let register = index.constant;
        let range = declared.index_ranges.iter().find(|&&(kind, first, count)| {
            kind == operand.kind && register.checked_sub(first).is_some_and(|nth| nth < count)
        });
        let (first, length) =
            range.map_or((0, REGISTERS as u32), |&(_, first, count)| (first, count));
        if first as usize + length as usize > REGISTERS || register as usize >= REGISTERS {
            return Err("uses an input or output register past the last");
        }
        if index.relative.is_none() {
            return Ok(Self::Register(base + register as usize));
        }
        index.constant -= first;
        Ok(Self::Array { first: base + first as usize, length, index })
    }

    /// Whether a pixel's neighbours have it too, wherever they are in the program.
    pub fn survives_varying_flow(&self) -> bool {
        match self {
            Self::Register(register) => *register < slot::OUTPUTS,
            Self::Immediate(_) => true,
            Self::Constant { element: index, .. } | Self::ImmediateConstant(index) => {
                index.relative.is_none()
            }
            _ => false,
        }
    }
}

impl SourceOperand {
    pub fn new(
        operand: &Operand,
        value_type: ValueType,
        lanes: Mask,
        declared: &Declarations,
    ) -> Result<Self, Problem> {
        let (swizzle, absolute, negate) = (operand.swizzle(), operand.absolute, operand.negate);
        Ok(Self {
            place: Place::new(operand, declared)?,
            swizzle,
            modifier: (absolute || negate).then_some(Modifier { value_type, absolute, negate }),
            lanes,
            components: components(swizzle, lanes),
        })
    }
}

impl Destination {
    pub fn new(operand: &Operand, declared: &Declarations) -> Result<Self, Problem> {
        let place = match operand.kind {
            // Its mask is empty, so any register serves.
            OperandKind::Null => Place::Register(slot::OUTPUTS),
            _ => Place::new(operand, declared)?,
        };
        match place {
            Place::Register(first) | Place::Array { first, .. } if first >= slot::OUTPUTS => {
                Ok(Self { place, mask: operand.mask() })
            }
            _ => Err("writes to a register that can only be read"),
        }
    }
}

impl Handle {
    pub fn new(operand: &Operand, declared: &Declarations) -> Result<Self, Problem> {
        let bound = |class| {
            if !declared.has_ranges && operand.relative(0).is_some() {
                return Ok(Target::Linked(class, Index::new(operand, 0, declared)?));
            }
            let range = declared.find(class, operand.index(0)).ok_or(UNDECLARED)?;
            Ok(Target::Range(range, Index::new(operand, declared.has_ranges.into(), declared)?))
        };
        let target = match operand.kind {
            OperandKind::ConstantBuffer => bound(RegisterClass::Constants),
            OperandKind::Resource => bound(RegisterClass::Resource),
            OperandKind::Sampler => bound(RegisterClass::Sampler),
            OperandKind::Uav => bound(RegisterClass::Unordered),
            OperandKind::Shared => {
                let position = declared.shared.iter().position(|g| g.register == operand.index(0));
                position.map(Target::Shared).ok_or(UNDECLARED)
            }
            OperandKind::Rasterizer => Ok(Target::Rasterizer),
            _ => Err(MISPLACED),
        }?;
        Ok(Self { target, swizzle: operand.swizzle(), mask: operand.mask() })
    }

    /// How it is declared. A linked slot is not known yet, so its instruction may use any lane.
    pub fn kind(&self, declared: &Declarations) -> Option<RangeKind> {
        match self.target {
            Target::Range(range, _) => Some(declared.ranges[range].kind),
            Target::Shared(position) => Some(declared.shared[position].kind),
            Target::Linked(..) => Some(RangeKind::Texture(d3d11::Shape::CubeArray)),
            Target::Rasterizer => None,
        }
    }

    /// The components that these lanes of the result come from.
    pub fn components(&self, lanes: Mask) -> Mask {
        components(self.swizzle, lanes)
    }
}

fn components(swizzle: Swizzle, lanes: Mask) -> Mask {
    lanes.lanes().fold(Mask(0), |all, lane| all | Mask(1 << swizzle.get(lane)))
}
