//! `printf` and `errorf`, which the bytecode holds as `customdata`.

use super::operand::{Context, listed};
use crate::{Operand, Role, ValueType, decode::Tokens, encode};
use std::fmt::{self, Display, Formatter};

const CLASS: u32 = 4;
const PRINTF: u32 = 0x0020_0102;
const ERRORF: u32 = 0x0020_0103;
const PRINTF_FORMAT: u32 = 1;

pub(crate) struct Message {
    pub is_error: bool,
    pub text: String,
    pub arguments: Vec<Operand>,
}

impl Message {
    pub const ARGUMENT: Context = Context::Instruction(Role::Source(ValueType::Bits));

    /// The message in an instruction's payload, if a line of text can hold it exactly.
    pub fn decode(payload: &[u32]) -> Option<Self> {
        let &[CLASS, id, PRINTF_FORMAT, length, count, _, ref rest @ ..] = payload else {
            return None;
        };
        let words: Vec<[u8; 4]> = rest.iter().map(|word| word.to_le_bytes()).collect();
        let mut tokens = Tokens(&words);
        let arguments = (0..count).map(|_| tokens.operand().ok()).collect::<Option<Vec<_>>>()?;
        let text = str::from_utf8(tokens.0.as_flattened().get(..length as usize)?).ok()?;
        let message = Self { is_error: id == ERRORF, text: text.to_owned(), arguments };
        let fits = !text.contains(|letter: char| letter.is_control() || letter == '"');
        (fits && message.encode() == payload).then_some(message)
    }

    pub fn encode(&self) -> Vec<u32> {
        let mut arguments = Vec::new();
        self.arguments.iter().for_each(|argument| encode::operand(&mut arguments, argument));
        let mut text = self.text.clone().into_bytes();
        text.resize((text.len() + 1).next_multiple_of(4), 0);

        let mut payload = vec![CLASS, if self.is_error { ERRORF } else { PRINTF }, PRINTF_FORMAT];
        payload.extend([self.text.len(), self.arguments.len(), arguments.len()].map(|n| n as u32));
        payload.extend(arguments);
        payload.extend(text.as_chunks().0.iter().copied().map(u32::from_le_bytes));
        payload
    }
}

impl Display for Message {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{} \"{}\"", if self.is_error { "errorf" } else { "printf" }, self.text)?;
        let mut arguments = self.arguments.iter();
        arguments
            .try_for_each(|each| write!(f, ", {}", listed(each, Self::ARGUMENT, each.precision)))
    }
}
