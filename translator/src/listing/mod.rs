//! Listings in FXC's syntax, but exact: assembling one gives back the same tokens.

mod declaration;
mod header;
mod instruction;
mod literal;
pub(crate) mod message;
pub(crate) mod operand;

pub use literal::Literal;

use crate::{Dxbc, Opcode, Program};
use d3d11::Stage;
use std::fmt::{self, Display, Formatter};

/// Deeper nesting is not indented further, so that a listing's size stays linear.
const DEEPEST_INDENT: usize = 64;

impl Display for Dxbc {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        header::write(f, self)?;
        self.program.fmt(f)
    }
}

/// The listing without signatures. `{:#}` puts each instruction's number before it.
impl Display for Program {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "{}", self.profile())?;
        for (position, phase) in self.phases.iter().enumerate() {
            if self.stage == Stage::Hull {
                writeln!(f, "{}", phase.kind.opcode())?;
            }
            for declared in &phase.declarations {
                declaration::write(f, declared, self.model)?;
                writeln!(f)?;
            }
            let mut depth = 0_usize;
            for number in self.phase_range(position) {
                use Opcode::*;
                let instruction = &self.instructions[number];
                let opcode = instruction.opcode;
                if matches!(opcode, Else | Endif | Endloop | Endswitch) {
                    depth = depth.saturating_sub(1);
                }
                if f.alternate() {
                    write!(f, "{number:4}: ")?;
                }
                write!(f, "{:1$}{instruction}", "", 2 * depth.min(DEEPEST_INDENT))?;
                instruction::write_padding(f, instruction)?;
                writeln!(f)?;
                depth += usize::from(matches!(opcode, If | Else | Loop | Switch));
            }
        }
        Ok(())
    }
}

/// The items, with `separator` between them.
fn joined<T: Display>(items: impl IntoIterator<Item = T> + Clone, separator: &str) -> impl Display {
    fmt::from_fn(move |f| {
        let mut items = items.clone().into_iter().enumerate();
        items.try_for_each(|(n, item)| write!(f, "{}{item}", if n > 0 { separator } else { "" }))
    })
}

/// Writes each suffix that applies.
fn suffixes<const N: usize>(f: &mut Formatter, suffixes: [(bool, &str); N]) -> fmt::Result {
    suffixes.iter().filter(|(applies, _)| *applies).try_for_each(|(_, text)| f.write_str(text))
}
