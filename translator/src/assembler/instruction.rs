//! Reads an executable instruction.

use super::Problem;
use super::parser::{Parsed, Parser};
use crate::listing::{message::Message, operand::Context};
use crate::program::IMMEDIATE_BUFFER_CLASS;
use crate::{
    Dimension, Family, Fault, InfoType, Instruction, Mask, Opcode, ReturnType, Role, Selection,
    ValueType,
};

impl Parser<'_> {
    pub(super) fn instruction(&mut self, opcode: Opcode, suffixes: &str) -> Parsed<Instruction> {
        if opcode == Opcode::CustomData {
            self.no_suffix(opcode, suffixes)?;
            return self.words().and_then(|payload| self.custom_data(payload));
        }

        let mut instruction = Instruction::new(opcode, []);
        self.head(&mut instruction, suffixes)?;
        for (position, &role) in opcode.roles().iter().enumerate() {
            if self.at_end_of_line() {
                return Err(self.error(Problem::OperandCount(opcode)));
            }
            if position > 0 {
                self.expect(",")?;
            }
            let operand = self.operand(Context::Instruction(role))?;
            if !role.accepts(operand.kind) {
                return Err(self.error(Fault::WrongOperand { position, kind: operand.kind }.into()));
            }
            if (operand.negate || operand.absolute) && !matches!(role, Role::Source(_)) {
                return Err(self.error(Problem::Modifier));
            }
            // Atomics take a bare `u#`, which a store would read as its x alone.
            if opcode.family() == Family::Store
                && position == 0
                && operand.selection == Selection::None
            {
                return Err(self.expected("a mask such as `.xyzw`"));
            }
            instruction.operands.push(operand);
        }
        if opcode == Opcode::Fcall {
            instruction.payload = Box::new([self.subscript()?]);
        } else if self.eat("// padding:") {
            instruction.payload = self.words()?;
        } else if self.sees(",") {
            return Err(self.error(Problem::OperandCount(opcode)));
        }
        Ok(instruction)
    }

    /// `payload` is a class and then a body.
    fn custom_data(&self, payload: Box<[u32]>) -> Parsed<Instruction> {
        match payload[0] {
            value @ (IMMEDIATE_BUFFER_CLASS | 0x20_0000..) => {
                Err(self.error(Fault::Invalid { what: "class of data", value }.into()))
            }
            _ => Ok(Instruction { payload, ..Instruction::new(Opcode::CustomData, []) }),
        }
    }

    /// Data that FXC does not list, and that no device acts on. 3Dmigoto adds its tokens.
    pub(super) fn undecipherable(&mut self) -> Parsed<Instruction> {
        self.expect("custom data")?;
        let mut tokens = Vec::new();
        while !self.at_end_of_line() {
            self.eat("0x");
            let digits = self.name();
            let token = u32::from_str_radix(digits, 16);
            tokens.push(token.map_err(|_| self.unexpected("a word in hexadecimal", digits))?);
        }
        let class = tokens.first().map_or(0, |token| token >> 11);
        self.custom_data([class].into_iter().chain(tokens.into_iter().skip(2)).collect())
    }

    fn words(&mut self) -> Parsed<Box<[u32]>> {
        let mut words = vec![self.number()?];
        while self.eat(",") {
            words.push(self.number()?);
        }
        Ok(words.into())
    }

    /// Everything between the mnemonic and the operands.
    fn head(&mut self, instruction: &mut Instruction, suffixes: &str) -> Parsed<()> {
        let mut suffixes = suffixes.to_owned();
        loop {
            if self.eat("[precise") {
                instruction.precise = Mask::ALL;
                if self.eat("(") {
                    instruction.precise = self.components()?.into_iter().collect();
                    self.expect(")")?;
                }
                self.expect("]")?;
            } else if instruction.opcode != Opcode::Fcall && self.eat("(") {
                self.extension(instruction)?;
            } else if self.sees("_") {
                suffixes += &self.name().to_ascii_lowercase();
            } else {
                return apply(instruction, &suffixes).map_err(|problem| self.error(problem));
            }
        }
    }

    /// Offsets, a dimension or return types, after the opening parenthesis.
    fn extension(&mut self, instruction: &mut Instruction) -> Parsed<()> {
        if self.peek_word::<ReturnType>().is_some() {
            instruction.return_types = Some(self.return_types()?);
        } else if self.sees_digit() || self.sees("-") {
            let step = |parser: &mut Self| match parser.literal(ValueType::Int)? as i32 {
                step @ -8..=7 => Ok(step as i8),
                step => Err(parser.unexpected("an offset from -8 to 7", &step.to_string())),
            };
            let offset = self.list(")", step)?.try_into();
            instruction.offset =
                Some(offset.map_err(|_| self.expected("three offsets before this"))?);
        } else {
            let dimension: Dimension = self.word()?;
            let mut stride = 0;
            if self.eat(",") {
                self.expect("stride")?;
                self.expect("=")?;
                stride = self.number_up_to(4095)? as u16;
            }
            self.expect(")")?;
            instruction.dimension = Some((dimension, stride));
        }
        Ok(())
    }

    /// Four types, or one for all, after the opening parenthesis.
    pub(super) fn return_types(&mut self) -> Parsed<[ReturnType; 4]> {
        match self.list(")", Self::word)?[..] {
            [all] => Ok([all; 4]),
            [x, y, z, w] => Ok([x, y, z, w]),
            _ => Err(self.expected("four return types before this")),
        }
    }

    pub(super) fn message(&mut self, is_error: bool) -> Parsed<Instruction> {
        let mut message = Message { is_error, text: self.quoted()?.into(), arguments: Vec::new() };
        while self.eat(",") {
            message.arguments.push(self.operand(Message::ARGUMENT)?);
        }
        Ok(Instruction {
            payload: message.encode().into(),
            ..Instruction::new(Opcode::CustomData, [])
        })
    }
}

/// Whether it has a result that `_sat` would act on.
fn can_saturate(opcode: Opcode) -> bool {
    opcode.family() != Family::Atomic && matches!(opcode.roles(), [Role::Destination(_), ..])
}

fn apply(instruction: &mut Instruction, suffixes: &str) -> Result<(), Problem> {
    let opcode = instruction.opcode;
    if instruction.offset.is_some() && !matches!(opcode.family(), Family::Sample | Family::Load) {
        return Err(Problem::Suffix(opcode, "aoffimmi".into()));
    }
    let mut needs_test = opcode.has_test();
    for suffix in suffixes.split('_').skip(1) {
        match (suffix, opcode) {
            ("z" | "nz", _) if needs_test => {
                (instruction.nonzero, needs_test) = (suffix == "nz", false)
            }
            ("t", Opcode::Sync) => instruction.barrier.threads = true,
            ("g", Opcode::Sync) => instruction.barrier.shared = true,
            // FXC prints `_sat` beside `_ugroup`, since they share a bit.
            ("ugroup" | "sat", Opcode::Sync) => instruction.barrier.uav_group = true,
            ("uglobal", Opcode::Sync) => instruction.barrier.uav_global = true,
            ("sat", _) if can_saturate(opcode) => instruction.saturate = true,
            ("uint", Opcode::Resinfo | Opcode::SampleInfo) => {
                instruction.info_type = InfoType::Uint
            }
            ("rcpfloat", Opcode::Resinfo) => instruction.info_type = InfoType::Reciprocal,
            ("aoffimmi", _) if instruction.offset.is_some() => {}
            ("indexable", _) if instruction.dimension.is_some() => {}
            _ => return Err(Problem::Suffix(opcode, suffix.to_owned())),
        }
    }
    match (needs_test, opcode) {
        (false, _) => {}
        // Old versions of FXC list an unconditional discard as `discard l(-1)`.
        (true, Opcode::Discard) => instruction.nonzero = true,
        (true, _) => return Err(Problem::NoTest(opcode)),
    }
    Ok(())
}
