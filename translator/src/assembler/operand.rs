//! Reads an operand.

use super::parser::{Parsed, Parser};
use crate::listing::operand::{COMPONENTS, Context, padded};
use crate::{
    Fault, Mask, Named, Operand, OperandKind, Precision, Role, Selection, ValueType, limits,
};

impl Parser<'_> {
    pub(super) fn operand(&mut self, context: Context) -> Parsed<Operand> {
        self.nested_operand(context, 0)
    }

    fn nested_operand(&mut self, context: Context, depth: usize) -> Parsed<Operand> {
        let negate = self.eat("-");
        let absolute = self.eat("|");
        let letters = self.peek(|letter| letter.is_ascii_alphabetic());
        let kind = OperandKind::from_word(letters).ok_or_else(|| self.expected("an operand"))?;
        self.eat(letters);

        let mut components = Vec::new();
        let mut operand = match kind {
            OperandKind::Immediate32 if self.eat("(") => self.immediate(context.value_type())?,
            OperandKind::Immediate64 => self.doubles()?,
            _ => {
                let kind = if kind == OperandKind::Immediate32 { OperandKind::Label } else { kind };
                let mut operand = self.register(kind, depth)?;
                if self.eat(".") {
                    components = self.components()?;
                }
                operand.selection = context.implied(kind, &components);
                operand
            }
        };
        if absolute {
            self.expect("|")?;
        }
        let is_explicit = self.notes(&mut operand, &components)?;
        if !is_explicit {
            self.complete(&mut operand, &components, context)?;
        }
        Ok(Operand { negate, absolute, ..operand })
    }

    fn immediate(&mut self, value_type: ValueType) -> Parsed<Operand> {
        match self.list(")", |parser| parser.literal(value_type))?[..] {
            [bits] => Ok(Operand::scalar(bits)),
            [x, y, z, w] => Ok(Operand::vector([x, y, z, w])),
            ref other => Err(self.unexpected("1 or 4 values", &format!("{} values", other.len()))),
        }
    }

    fn doubles(&mut self) -> Parsed<Operand> {
        self.expect("(")?;
        let operand = match self.list(")", Self::double)?.concat()[..] {
            [low, high] => Operand { words: [low, high, 0, 0], ..Operand::scalar(0) },
            [x, y, z, w] => Operand::vector([x, y, z, w]),
            ref other => {
                return Err(self.unexpected("1 or 2 doubles", &format!("{} words", other.len())));
            }
        };
        Ok(Operand { kind: OperandKind::Immediate64, ..operand })
    }

    fn register(&mut self, kind: OperandKind, depth: usize) -> Parsed<Operand> {
        let mut operand = Operand::register(kind, &[], Selection::None);
        if self.sees_digit() {
            operand.words[0] = self.number()?;
            operand.index_count = 1;
        }
        // An interface's third subscript is the call site, which is not part of the operand.
        let most = if kind == OperandKind::Interface { 2 } else { 3 };
        while operand.index_count < most && self.eat("[") {
            self.index(&mut operand, depth)?;
            self.expect("]")?;
            operand.index_count += 1;
        }
        Ok(operand)
    }

    /// A number, a register, or their sum.
    fn index(&mut self, operand: &mut Operand, depth: usize) -> Parsed<()> {
        let position = usize::from(operand.index_count);
        if self.sees_digit() {
            operand.words[position] = self.number()?;
            if !self.eat("+") {
                return Ok(());
            }
        }
        if depth >= limits::INDEX_DEPTH {
            return Err(self.error(Fault::DeepIndex.into()));
        }
        let added = self.nested_operand(Context::INDEX, depth + 1)?;
        if !Role::Source(ValueType::Int).accepts(added.kind) {
            return Err(self.unexpected("a register that holds a number", &added.to_string()));
        }
        operand.set_relative(position, added);
        if self.eat("+") || self.sees("-") {
            let constant = self.literal(ValueType::Int)?;
            operand.words[position] = operand.words[position].wrapping_add(constant);
        }
        Ok(())
    }

    pub(super) fn components(&mut self) -> Parsed<Vec<usize>> {
        let letters = self.name();
        let component = |letter: char| {
            let letter = letter.to_ascii_lowercase();
            COMPONENTS.iter().position(|&name| name == letter).or_else(|| "rgba".find(letter))
        };
        let components: Option<Vec<_>> = letters.chars().map(component).collect();
        components
            .filter(|components| (1..=4).contains(&components.len()))
            .ok_or_else(|| self.unexpected("one to four of x, y, z and w", letters))
    }

    /// Reads what stands in braces. Returns whether that spelled out the form of the selection.
    fn notes(&mut self, operand: &mut Operand, components: &[usize]) -> Parsed<bool> {
        let mut is_explicit = false;
        while self.eat("{") {
            let note = self.name().to_ascii_lowercase();
            let selection = match (note.as_str(), components) {
                _ if operand.is_immediate() => None,
                ("none", []) => Some(Selection::None),
                ("scalar", []) => Some(Selection::Scalar),
                ("mask", _) => Some(Selection::Mask(components.iter().copied().collect())),
                ("swizzle", _) => Some(Selection::Swizzle(padded(components))),
                ("select", &[component]) => Some(Selection::Select(component as u8)),
                _ => None,
            };
            match (selection, Precision::from_word(&note)) {
                (Some(selection), _) => (operand.selection, is_explicit) = (selection, true),
                (_, Some(precision)) if precision <= Precision::Uint16 => {
                    operand.precision = precision
                }
                _ if note == "nonuniform" => operand.non_uniform = true,
                _ => return Err(self.unexpected("a precision, or `nonuniform`", &note)),
            }
            if self.eat("as") {
                self.word::<Precision>()?;
            }
            self.expect("}")?;
        }
        Ok(is_explicit)
    }

    /// Gives a bare `r0` all four components, and refuses a mask whose letters are out of order.
    fn complete(
        &self,
        operand: &mut Operand,
        components: &[usize],
        context: Context,
    ) -> Parsed<()> {
        use OperandKind::*;
        let is_vector = matches!(
            operand.kind,
            Temp | Input | Output | IndexableTemp | ConstantBuffer | ImmediateConstantBuffer
        );
        if components.is_empty() && is_vector {
            operand.selection = context.implied(operand.kind, &[0, 1, 2, 3]);
        }
        match operand.selection {
            Selection::Mask(mask) if mask != Mask(0) && !components.is_sorted_by(|a, b| a < b) => {
                let letters = String::from_iter(components.iter().map(|&lane| COMPONENTS[lane]));
                Err(self.unexpected("a mask in the order xyzw", &letters))
            }
            _ => Ok(()),
        }
    }
}
