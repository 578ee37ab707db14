//! Makes an edit in a line of source, where one word of that is sure to be the one.

use super::{Wording, literals, text};
use crate::explain::Code;
use analysis::explain::{Edit, Step};
use ir::Op;

impl Wording<'_> {
    /// The port's line with an edit of its step.
    pub(super) fn mended(&self, code: &Code, edit: Edit, step: &Step) -> Option<String> {
        let (line, node) = (&*code.text, &self.sides[1].program[step.node]);
        if code.source.is_none() || line.ends_with('…') {
            return None;
        }
        let named = |name: &str| Vec::from_iter(text::words(line).filter(|&it| it == name));
        let signs = |all: &[&str]| Vec::from_iter(line.split(' ').filter(|it| all.contains(it)));
        let own = self.operation(1, step);
        let (found, word) = match edit {
            Edit::Literal(..) => {
                let [own, right] = literals(edit, step)?;
                ((own.number() < 0.0) == (right.number() < 0.0)).then_some(())?;
                (
                    text::spellings(line, own).collect(),
                    right.decimal().trim_start_matches('-').into(),
                )
            }
            // A comparison may be written either way round.
            Edit::Operation(Op::LessEqual) if node.op == Op::Less => {
                let found = signs(&["<", ">"]);
                let word = format!("{}=", found.first()?);
                (found, word)
            }
            Edit::Operation(Op::Less) if node.op == Op::LessEqual => {
                let found = signs(&["<=", ">="]);
                let word = found.first()?[..1].into();
                (found, word)
            }
            Edit::Operation(op) => {
                let right = self.name(1, op);
                let [is_call, stays_one] =
                    [&own, &right].map(|it| it.starts_with(char::is_alphabetic));
                (is_call == stays_one && own != right).then_some(())?;
                (if is_call { named(&own) } else { signs(&[&own]) }, right)
            }
            Edit::Bypass(_) if node.op == Op::Abs || node.op == Op::Saturate => {
                (named(&own), String::new())
            }
            Edit::Borrowed(at, leaf) => {
                (named(&self.expression(1, node.operands[at])), self.borrowed(leaf))
            }
            _ => return None,
        };
        let [found] = found[..] else { return None };
        let start = found.as_ptr().addr() - line.as_ptr().addr();
        Some(format!("{}{word}{}", &line[..start], &line[start + found.len()..]))
    }
}
