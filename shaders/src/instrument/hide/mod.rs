//! Hides from lavapipe the values that it would reason wrongly about.

mod input_mask;

use super::arithmetic::arguments;
use crate::spirv::{Editor, operand_ids};
use input_mask::InputMask;
use rspirv::{
    dr::{Instruction, Operand},
    grammar::reflect::is_block_terminator,
    spirv::{Decoration, GlslStd450Op as Glsl, Op, StorageClass, Word},
};
use rustc_hash::FxHashSet;

const EXPONENT: u32 = 0x7F80_0000;

/// What to hide from the driver's compiler.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Hidden {
    /// Operands that it could tell to be zero. It takes `x / 0` and `0 / x` for 0, `max(x, -0)` for
    /// `max(x, 0)`, and in release 22.3 `x * 0` for 0, which loses NaNs, infinities and signs.
    pub zeros: bool,
    /// Choices between two constants, by a selection or by a branch. Beside 1.0 it takes −0 or a
    /// small integer for 0, and release 26 drops the absolute value of a NaN or an infinity. Also
    /// what a branch tests, from which release 26 learns that a value is zero.
    pub choices: bool,
    /// What is read from constant buffers. Release 22.3 follows every path from a branch back to
    /// them, which takes for ever after a few dozen instructions, and overruns a table from the
    /// fourth buffer on.
    pub constants: bool,
    /// The divisors of exact quotients, from the back end too. LLVM 15 takes `0 / 0` for 0 where it
    /// learns late that both are zero.
    pub divisors: bool,
}

/// Says whether there was anything to hide.
pub fn hide(editor: &mut Editor, hidden: Hidden) -> bool {
    if hidden == Hidden::default() {
        return false;
    }
    let (input_mask, unknown, masks) = Default::default();
    let mut hider = Hider { hidden, input_mask, unknown, masks };
    editor.rewrite(|editor, _, instruction| hider.emit(editor, instruction));
    hider.input_mask.finish(editor)
}

struct Hider {
    hidden: Hidden,
    input_mask: InputMask,
    /// Results that the driver cannot work out while it compiles.
    unknown: FxHashSet<Word>,
    /// Results that have every bit of an exponent, as the mask of a flush does.
    masks: FxHashSet<Word>,
}

impl Hider {
    fn emit(&mut self, editor: &mut Editor, mut instruction: Instruction) {
        let (op, operands) = (instruction.class.opcode, arguments(&instruction));
        let first = instruction.operands.len().min(if op == Op::ExtInst { 2 } else { 0 });
        for position in self.exposed(editor, &instruction, &operands) {
            let covered = self.input_mask.cover(editor, operands[position]);
            instruction.operands[first + position] = Operand::IdRef(covered);
        }
        if self.hidden.divisors && may_divide_zeros(editor, &instruction, &operands) {
            instruction.operands[1] =
                Operand::IdRef(self.input_mask.cover_for_good(editor, operands[1]));
        }
        if self.hidden.choices && matches!(op, Op::BranchConditional | Op::Switch) {
            instruction.operands[0] = Operand::IdRef(self.cover_test(editor, op, operands[0]));
        }
        if self.is_unknown(editor, &instruction, &operands) {
            self.unknown.extend(instruction.result_id);
        }
        if op == Op::BitwiseOr && operands.iter().any(|&id| self.is_mask(editor, id)) {
            self.masks.extend(instruction.result_id);
        }
        if is_block_terminator(op) {
            self.input_mask.end_block();
        }
        let class = accessed_class(editor, &instruction);
        if self.hidden.constants && op == Op::Load && class == Some(StorageClass::Uniform) {
            editor.intercept(instruction, |editor, loaded| self.input_mask.cover(editor, loaded));
        } else {
            editor.code.push(instruction);
        }
    }

    fn cover_test(&mut self, editor: &mut Editor, op: Op, test: Word) -> Word {
        let merge =
            editor.code.pop_if(|it| matches!(it.class.opcode, Op::SelectionMerge | Op::LoopMerge));
        let mut covered = self.input_mask.cover(editor, test);
        // Covered once, a selector is still the value that this block stores.
        if op == Op::Switch {
            covered = self.input_mask.cover(editor, covered);
        }
        editor.code.extend(merge);
        covered
    }

    /// The positions of the operands to cover.
    fn exposed(&self, editor: &Editor, instruction: &Instruction, operands: &[Word]) -> Vec<usize> {
        let is_known = |position: usize| !self.unknown.contains(&operands[position]);
        let is_arithmetic = is_arithmetic(editor, instruction);
        let is_bound = matches!(editor.glsl_function(instruction), Some(Glsl::NMin | Glsl::NMax));
        match instruction.class.opcode {
            Op::Select if self.hidden.choices && is_known(1) && is_known(2) => vec![2],
            Op::Store if self.hidden.choices && is_known(1) => {
                let is_register =
                    accessed_class(editor, instruction) == Some(StorageClass::Private);
                Vec::from_iter(is_register.then_some(1))
            }
            _ if self.hidden.zeros && (is_arithmetic || is_bound) => {
                // Code that does not ask for exact arithmetic keeps only the zeros that it spells out.
                let is_exact = is_exact(editor, instruction);
                let may_be_zero = |&position: &usize| match has_zero(editor, operands[position]) {
                    Some(true) if is_bound => {
                        is_exact && editor.literal(operands[position]) != Some(0)
                    }
                    Some(has_zero) => has_zero,
                    None => is_exact && is_known(position),
                };
                (0..operands.len()).filter(may_be_zero).collect()
            }
            _ => Vec::new(),
        }
    }

    fn is_unknown(&self, editor: &Editor, instruction: &Instruction, operands: &[Word]) -> bool {
        use StorageClass::{Input, Private, StorageBuffer, Uniform};
        let inherits = operands.iter().any(|id| self.unknown.contains(id));
        match instruction.class.opcode {
            Op::Load => match accessed_class(editor, instruction) {
                // Whatever was stored there is covered. An element may be one of a constant table.
                Some(Private) => self.hidden.choices && editor.global(operands[0]).is_some(),
                class => matches!(class, Some(Input | Uniform | StorageBuffer)),
            },
            Op::Bitcast | Op::CompositeExtract | Op::FNegate => inherits,
            Op::BitwiseAnd => inherits && operands.iter().any(|&id| self.is_mask(editor, id)),
            _ if is_arithmetic(editor, instruction) => inherits,
            _ => instruction.class.opname.starts_with("ImageSample"),
        }
    }

    fn is_mask(&self, editor: &Editor, id: Word) -> bool {
        self.masks.contains(&id) || editor.literal(id).is_some_and(|it| it & EXPONENT == EXPONENT)
    }
}

fn is_arithmetic(editor: &Editor, instruction: &Instruction) -> bool {
    matches!(instruction.class.opcode, Op::FMul | Op::FDiv | Op::FAdd | Op::FSub | Op::Dot)
        || editor.glsl_function(instruction) == Some(Glsl::Fma)
}

fn is_exact(editor: &Editor, instruction: &Instruction) -> bool {
    instruction.result_id.is_some_and(|id| editor.has(id, Decoration::NoContraction))
}

fn may_divide_zeros(editor: &Editor, instruction: &Instruction, operands: &[Word]) -> bool {
    instruction.class.opcode == Op::FDiv
        && operands.iter().all(|&id| has_zero(editor, id) != Some(false))
        && is_exact(editor, instruction)
}

/// Whether a constant has a lane that is +0 or -0; `None` if it is no constant.
fn has_zero(editor: &Editor, id: Word) -> Option<bool> {
    let constant = editor.global(id)?;
    let is_zero = |operand: &Operand| match *operand {
        Operand::IdRef(lane) => has_zero(editor, lane) != Some(false),
        Operand::LiteralBit32(bits) => bits << 1 == 0,
        Operand::LiteralBit64(bits) => bits << 1 == 0,
        _ => true,
    };
    match constant.class.opcode {
        Op::Constant | Op::ConstantComposite => Some(constant.operands.iter().any(is_zero)),
        Op::ConstantNull => Some(true),
        _ => None,
    }
}

/// The storage class that a load or a store reaches.
fn accessed_class(editor: &Editor, instruction: &Instruction) -> Option<StorageClass> {
    let is_access = matches!(instruction.class.opcode, Op::Load | Op::Store);
    let pointer = operand_ids(instruction).next().filter(|_| is_access)?;
    match editor.global(editor.type_of(pointer)?)?.operands.first()? {
        Operand::StorageClass(class) => Some(*class),
        _ => None,
    }
}
