//! Names and decorations, read and written.

use super::Editor;
use rspirv::{
    dr::{Instruction, Operand},
    spirv::{BuiltIn, Decoration, Op, Word},
};

/// What a name or a decoration applies to.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    Id(Word),
    Member(Word, u32),
}

impl From<Word> for Target {
    fn from(id: Word) -> Self {
        Self::Id(id)
    }
}

impl Target {
    /// The operands that follow the target, if the name or decoration applies to it.
    fn strip(self, instruction: &Instruction) -> Option<&[Operand]> {
        use Operand::{IdRef, LiteralBit32};
        match (self, instruction.class.opcode, &instruction.operands[..]) {
            (Self::Id(id), Op::Name | Op::Decorate, [IdRef(to), rest @ ..]) => {
                (id == *to).then_some(rest)
            }
            (
                Self::Member(id, member),
                Op::MemberName | Op::MemberDecorate,
                [IdRef(to), LiteralBit32(index), rest @ ..],
            ) => (id == *to && member == *index).then_some(rest),
            _ => None,
        }
    }
}

impl Editor {
    pub fn name(&self, target: impl Into<Target>) -> Option<&str> {
        let target = target.into();
        self.module.debug_names.iter().find_map(|name| match target.strip(name)? {
            [Operand::LiteralString(name)] if !name.is_empty() => Some(name.as_str()),
            _ => None,
        })
    }

    /// Each decoration of a target, with its operands.
    pub fn decorations(&self, target: Target) -> impl Iterator<Item = (Decoration, &[Operand])> {
        self.module.annotations.iter().filter_map(move |note| match target.strip(note)? {
            [Operand::Decoration(decoration), rest @ ..] => Some((*decoration, rest)),
            _ => None,
        })
    }

    fn decoration(&self, target: Target, which: Decoration) -> Option<&[Operand]> {
        self.decorations(target).find(|&(own, _)| own == which).map(|(_, operands)| operands)
    }

    pub fn has(&self, target: impl Into<Target>, decoration: Decoration) -> bool {
        self.decoration(target.into(), decoration).is_some()
    }

    /// The number that a decoration states.
    pub fn number(&self, target: impl Into<Target>, decoration: Decoration) -> Option<u32> {
        match self.decoration(target.into(), decoration)? {
            &[Operand::LiteralBit32(number)] => Some(number),
            _ => None,
        }
    }

    pub fn built_in_of(&self, target: impl Into<Target>) -> Option<BuiltIn> {
        match self.decoration(target.into(), Decoration::BuiltIn)? {
            &[Operand::BuiltIn(built_in)] => Some(built_in),
            _ => None,
        }
    }

    pub fn decorate(
        &mut self,
        id: Word,
        decoration: Decoration,
        operands: impl IntoIterator<Item = Operand>,
    ) {
        let operands =
            [Operand::IdRef(id), decoration.into()].into_iter().chain(operands).collect();
        self.module.annotations.push(Instruction::new(Op::Decorate, None, None, operands));
    }

    /// Gives a decoration a number, in place of any that it had.
    pub fn set_number(&mut self, id: Word, decoration: Decoration, number: u32) {
        let stale = [Operand::IdRef(id), Operand::Decoration(decoration)];
        self.module.annotations.retain(|note| !note.operands.starts_with(&stale));
        self.decorate(id, decoration, [number.into()]);
    }

    pub fn set_name(&mut self, id: Word, name: String) {
        let operands = vec![Operand::IdRef(id), Operand::LiteralString(name)];
        self.module.debug_names.push(Instruction::new(Op::Name, None, None, operands));
    }
}
