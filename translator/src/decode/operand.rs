//! Decodes an operand.

use super::{Tokens, bits, flag, is_extended, named};
use crate::{Fault, Mask, Operand, OperandKind, Role, Selection, Swizzle, ValueType, limits};

impl Tokens<'_> {
    pub(crate) fn operand(&mut self) -> Result<Operand, Fault> {
        self.nested_operand(0)
    }

    fn nested_operand(&mut self, depth: usize) -> Result<Operand, Fault> {
        let mut operand = Operand::BLANK;
        self.fill_operand(&mut operand, depth).map(|()| operand)
    }

    /// Fills in a [`Operand::BLANK`] where it lies, since copying fields just written stalls a CPU.
    #[inline(always)]
    pub(super) fn fill_operand(
        &mut self,
        operand: &mut Operand,
        depth: usize,
    ) -> Result<(), Fault> {
        let token = self.next()?;
        operand.kind = named(bits(token, 12, 8), "operand type")?;
        operand.selection = selection(token)?;

        let mut extension = token;
        while is_extended(extension) {
            extension = self.next()?;
            if bits(extension, 0, 6) == 1 {
                operand.negate = flag(extension, 6);
                operand.absolute = flag(extension, 7);
                operand.precision = named(bits(extension, 14, 3), "precision")?;
                operand.non_uniform = flag(extension, 17);
            }
        }

        if operand.is_immediate() {
            match operand.selection {
                Selection::None => return Err(Fault::Invalid { what: "immediate size", value: 0 }),
                Selection::Scalar => {}
                // An immediate has no swizzle, whatever its token says.
                _ => operand.selection = Selection::Mask(Mask(0)),
            }
            for position in 0..operand.stored_words().len() {
                operand.words[position] = self.next()?;
            }
            return Ok(());
        }

        operand.index_count = bits(token, 20, 2) as u8;
        for position in 0..usize::from(operand.index_count) {
            match bits(token, 22 + 3 * position as u32, 3) {
                0 => operand.words[position] = self.next()?,
                form => {
                    let (constant, relative) = self.uncommon_index(form, depth)?;
                    operand.words[position] = constant;
                    if let Some(relative) = relative {
                        operand.set_relative(position, relative);
                    }
                }
            }
        }
        Ok(())
    }

    /// An index that is 64 bits wide, relative, or both.
    #[inline(never)]
    fn uncommon_index(&mut self, form: u32, depth: usize) -> Result<(u32, Option<Operand>), Fault> {
        let constant = match form {
            2 => 0,
            3 => self.next()?,
            1 | 4 => match self.next()? {
                0 => self.next()?,
                value => return Err(Fault::Invalid { what: "high word of an index", value }),
            },
            value => return Err(Fault::Invalid { what: "form of index", value }),
        };
        if form == 1 {
            return Ok((constant, None));
        }
        if depth >= limits::INDEX_DEPTH {
            return Err(Fault::DeepIndex);
        }
        let relative = self.nested_operand(depth + 1)?;
        if !is_index(relative.kind) {
            return Err(Fault::Invalid {
                what: "operand type in an index",
                value: relative.kind as u32,
            });
        }
        Ok((constant, Some(relative)))
    }
}

fn is_index(kind: OperandKind) -> bool {
    Role::Source(ValueType::Int).accepts(kind)
}

#[inline]
fn selection(token: u32) -> Result<Selection, Fault> {
    Ok(match (bits(token, 0, 2), bits(token, 2, 2)) {
        (0, _) => Selection::None,
        (1, _) => Selection::Scalar,
        (2, 0) => Selection::Mask(Mask(bits(token, 4, 4) as u8)),
        (2, 1) => Selection::Swizzle(Swizzle(bits(token, 4, 8) as u8)),
        (2, 2) => Selection::Select(bits(token, 4, 2) as u8),
        _ => return Err(Fault::Invalid { what: "component selection", value: bits(token, 0, 4) }),
    })
}
