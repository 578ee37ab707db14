//! Lists an operand.

use super::{Literal, joined};
use crate::{Mask, Named, Operand, OperandKind, Precision, Role, Selection, Swizzle, ValueType};
use std::fmt::{self, Display, Formatter};

pub(crate) const COMPONENTS: [char; 4] = ['x', 'y', 'z', 'w'];

/// Where an operand stands, which decides what the letters after its point mean.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Context {
    Declaration,
    Instruction(Role),
}

impl Context {
    pub const INDEX: Self = Self::Instruction(Role::Source(ValueType::Int));

    pub fn value_type(self) -> ValueType {
        match self {
            Self::Instruction(Role::Source(value_type)) => value_type,
            _ => ValueType::Bits,
        }
    }

    /// The selection that FXC means by these components. Any other is spelled out in braces.
    pub fn implied(self, kind: OperandKind, components: &[usize]) -> Selection {
        use OperandKind::*;
        let declares = self == Self::Declaration;
        let writes = matches!(self, Self::Instruction(Role::Destination(_) | Role::Memory));
        match (components, kind) {
            ([], Depth | DepthGreaterEqual | DepthLessEqual | StencilRef) => Selection::Scalar,
            ([], InputCoverage | InnerCoverage) => Selection::Scalar,
            ([], PrimitiveId | OutputCoverage | OutputControlPointId) if !declares => {
                Selection::Scalar
            }
            ([], Resource | Uav | Shared) if self == Self::Instruction(Role::Resource) => {
                Selection::Swizzle(Swizzle::IDENTITY)
            }
            ([], _) => Selection::None,
            _ if declares || writes => Selection::Mask(components.iter().copied().collect()),
            (&[component], _) => Selection::Select(component as u8),
            _ => Selection::Swizzle(padded(components)),
        }
    }
}

/// A swizzle of one to four components, of which the last repeats.
pub(crate) fn padded(components: &[usize]) -> Swizzle {
    let last = components.last().copied().unwrap_or(0);
    Swizzle::new(std::array::from_fn(|lane| components.get(lane).copied().unwrap_or(last)))
}

impl Display for Mask {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.pad(&self.lanes().map(|lane| COMPONENTS[lane]).collect::<String>())
    }
}

/// The operand as if it were an untyped source, or a destination if it has a mask.
impl Display for Operand {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let role = match self.selection {
            Selection::Mask(_) => Role::Destination(ValueType::Bits),
            _ => Role::Source(ValueType::Bits),
        };
        listed(self, Context::Instruction(role), self.precision).fmt(f)
    }
}

/// The operand in its context, where it is converted to the precision `computed`.
pub(super) fn listed(operand: &Operand, context: Context, computed: Precision) -> impl Display {
    fmt::from_fn(move |f| {
        let bar = if operand.absolute { "|" } else { "" };
        write!(f, "{}{bar}", if operand.negate { "-" } else { "" })?;
        let mut unusual = None;
        if operand.is_immediate() {
            immediate(f, operand, context.value_type())?;
        } else {
            register(f, operand)?;
            unusual = selection(f, operand, context)?;
        }
        f.write_str(bar)?;
        match operand.precision {
            precision if precision != computed => write!(f, " {{{precision} as {computed}}}")?,
            Precision::Default => {}
            precision => write!(f, " {{{precision}}}")?,
        }
        let mut notes = unusual.into_iter().chain(operand.non_uniform.then_some("nonuniform"));
        notes.try_for_each(|note| write!(f, " {{{note}}}"))
    })
}

fn immediate(f: &mut Formatter, operand: &Operand, value_type: ValueType) -> fmt::Result {
    let words = operand.stored_words();
    if operand.kind == OperandKind::Immediate64 {
        let doubles = words.as_chunks().0.iter().map(|&pair| Literal::double(pair));
        write!(f, "d({})", joined(doubles, ", "))
    } else {
        write!(f, "l({})", joined(words.iter().map(|&bits| Literal::new(bits, value_type)), ", "))
    }
}

fn register(f: &mut Formatter, operand: &Operand) -> fmt::Result {
    use OperandKind::*;
    match (operand.kind, operand.index_count) {
        // From model 5.1, capitals name a range rather than a slot.
        (ConstantBuffer, 3) | (Resource | Sampler | Uav, 2) => {
            f.write_str(&operand.kind.word().to_ascii_uppercase())?
        }
        (kind, _) => f.write_str(kind.word())?,
    }
    let starts_in_brackets = matches!(
        (operand.kind, operand.index_count),
        (Input, 2) | (ImmediateConstantBuffer | This | InputControlPoint | OutputControlPoint, _)
    );
    (0..usize::from(operand.index_count)).try_for_each(|position| {
        let index = operand.index(position);
        match operand.relative(position) {
            Some(added) => {
                write!(f, "[{} + {index}]", listed(added, Context::INDEX, added.precision))
            }
            None if position == 0 && !starts_in_brackets => write!(f, "{index}"),
            None => write!(f, "[{index}]"),
        }
    })
}

/// Writes the components, and returns the name of their form if they do not imply it.
fn selection(
    f: &mut Formatter,
    operand: &Operand,
    context: Context,
) -> Result<Option<&'static str>, fmt::Error> {
    let (form, components) = match operand.selection {
        Selection::None => ("none", Vec::new()),
        Selection::Scalar => ("scalar", Vec::new()),
        Selection::Mask(mask) => ("mask", mask.lanes().collect()),
        Selection::Swizzle(swizzle) => ("swizzle", swizzle.components().to_vec()),
        Selection::Select(component) => ("select", vec![component.into()]),
    };
    if !components.is_empty() {
        write!(f, ".{}", joined(components.iter().map(|&component| COMPONENTS[component]), ""))?;
    }
    Ok((context.implied(operand.kind, &components) != operand.selection).then_some(form))
}
