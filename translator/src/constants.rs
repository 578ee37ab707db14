//! The immediates that a program really uses, and the fractions that they stand for.

use crate::{
    Declaration, Instruction, Literal, Mask, OperandKind, Program, Role, Selection, ValueType,
};
use std::fmt;

/// One value of an immediate operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Constant {
    /// The position of its operand.
    pub operand: usize,
    /// The position of its word, or of a double's low word, in the operand.
    pub lane: usize,
    /// How the instruction reads it.
    pub value_type: ValueType,
    /// Its value, before the operand's modifiers.
    pub literal: Literal,
}

impl Program {
    /// Each immediate value that can affect an instruction, with that instruction's number.
    pub fn constants(&self) -> impl Iterator<Item = (usize, Constant)> {
        let instructions = self.instructions.iter().enumerate();
        instructions.flat_map(|(number, each)| self.constants_of(each).map(move |it| (number, it)))
    }

    /// The bits of each of the [`constants`](Self::constants); of a double, its low word.
    pub fn constant_words(&self) -> impl Iterator<Item = u32> {
        self.constants()
            .map(|(number, it)| self.instructions[number].operands[it.operand].words[it.lane])
    }

    /// The immediate values of one instruction, without lanes that only fill out a vector.
    pub fn constants_of(&self, instruction: &Instruction) -> impl Iterator<Item = Constant> {
        let immediates =
            instruction.roles().enumerate().filter_map(|(position, (role, operand))| {
                let (Role::Source(value_type), true) = (role, operand.is_immediate()) else {
                    return None;
                };
                Some((position, value_type, operand))
            });
        immediates.flat_map(move |(position, value_type, operand)| {
            let is_double = operand.kind == OperandKind::Immediate64;
            let used = match operand.selection {
                Selection::Scalar => Mask(1),
                _ => self.lanes_used(instruction, position),
            };
            used.lanes().filter(move |lane| !is_double || lane % 2 == 0).map(move |lane| {
                let literal = match is_double {
                    true => Literal::double([operand.words[lane], operand.words[lane + 1]]),
                    false => Literal::new(operand.words[lane], value_type),
                };
                Constant { operand: position, lane, value_type, literal }
            })
        })
    }

    /// The rows of `icb`; none if it has none.
    pub fn immediate_buffer(&self) -> &[[u32; 4]] {
        let rows = self.declarations().find_map(|declaration| match declaration {
            Declaration::ImmediateConstantBuffer(rows) => Some(&rows[..]),
            _ => None,
        });
        rows.unwrap_or_default()
    }
}

/// A ratio in its lowest terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fraction {
    /// The signed numerator.
    pub numerator: i64,
    /// The denominator, above 1.
    pub denominator: u64,
}

impl fmt::Display for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.numerator, self.denominator)
    }
}

/// The simple fraction that rounds to exactly this float, if there is one and it is not whole.
///
/// Every float is near some fraction, so one counts only if chance is unlikely to explain it: the
/// product of its terms is small, or it is a small multiple of 1/2ⁿ or 1/(2ⁿ − 1).
pub fn fraction(value: f32) -> Option<Fraction> {
    let size = f64::from(value.abs());
    if !(2e-10..1e6).contains(&size) || size.fract() == 0.0 {
        return None;
    }
    let fitted = |denominator: u64, most: f64| {
        let numerator = (size * denominator as f64).round();
        let fits = numerator <= most && (numerator / denominator as f64) as f32 == value.abs();
        fits.then_some(Fraction { numerator: numerator.copysign(value.into()) as i64, denominator })
    };
    const PRODUCT: f64 = 131_072.0;
    // The convergents of the continued fraction are the best fits for their size.
    let (mut rest, mut denominators) = (size, (0, 1));
    while denominators.1 as f64 <= PRODUCT {
        if let Some(found) = fitted(denominators.1, PRODUCT / denominators.1 as f64) {
            return Some(found);
        }
        rest = rest.fract().recip();
        denominators =
            (denominators.1, rest.min(2.0 * PRODUCT) as u64 * denominators.1 + denominators.0);
    }
    (8..=32)
        .flat_map(|bits| [1 << bits, (1 << bits) - 1])
        .find_map(|denominator| fitted(denominator, 16.0))
}

impl Literal {
    /// The simple fraction that a float stands for.
    pub fn fraction(self) -> Option<Fraction> {
        match self {
            Self::Float(bits) => fraction(f32::from_bits(bits)),
            Self::Integer(_) | Self::Double(_) => None,
        }
    }
}
