//! Ends an invocation that loops too long, and notices a driver that ends loops by itself.

use super::{
    CUT_OFF,
    controls::{Control, Panel},
};
use crate::spirv::{Editor, ids};
use rspirv::{
    dr::{Block, Function, Instruction, Operand},
    spirv::{LoopControl, Op, SelectionControl, Word},
};

/// lavapipe 22 allows 65,535 turns for all loops of a shader together, and then silently leaves
/// each loop after its first turn. A last loop of this many turns shows whether that happened.
pub const CANARY_TURNS: u32 = 3;

pub fn has_loops(editor: &Editor) -> bool {
    editor.module.functions.iter().flat_map(|it| &it.blocks).any(is_header)
}

fn is_header(block: &Block) -> bool {
    block.instructions.iter().any(|it| it.class.opcode == Op::LoopMerge)
}

pub fn guard(editor: &mut Editor, panel: Panel) {
    let guard = Guard { panel, turns: editor.private_word(), flag: editor.storage_words(CUT_OFF) };
    let mut functions = std::mem::take(&mut editor.module.functions);
    for function in &mut functions {
        guard.bound_loops(editor, function);
    }
    editor.module.functions = functions;
    guard.add_canary(editor);
}

struct Guard {
    panel: Panel,
    /// Counts the turns of all loops of the invocation.
    turns: Word,
    flag: Word,
}

fn rename(instruction: &mut Instruction, from: Word, to: Word) {
    for id in instruction.operands.iter_mut().filter_map(Operand::id_ref_any_mut) {
        if *id == from {
            *id = to;
        }
    }
}

impl Guard {
    fn bound_loops(&self, editor: &mut Editor, function: &mut Function) {
        let returns = function.def.as_ref().and_then(|it| it.result_type).unwrap_or_default();
        let mut parents = Vec::new();
        for mut header in std::mem::take(&mut function.blocks) {
            let after = match header.label_id().filter(|_| is_header(&header)) {
                Some(label) => self.split(editor, &mut header, label, returns, &mut parents),
                None => Vec::new(),
            };
            function.blocks.push(header);
            function.blocks.extend(after);
        }
        for phi in function.all_inst_iter_mut().filter(|it| it.class.opcode == Op::Phi) {
            for &(from, to) in &parents {
                rename(phi, from, to);
            }
        }
    }

    /// Leaves a loop's header its phis and its merge, and moves the rest behind a test of the
    /// count. The way out is a return, as a further `break` would spoil what dominates the merge.
    fn split(
        &self,
        editor: &mut Editor,
        header: &mut Block,
        label: Word,
        returns: Word,
        parents: &mut Vec<(Word, Word)>,
    ) -> Vec<Block> {
        let [test, give_up, body] = [(); 3].map(|()| editor.id());
        let (mut kept, mut moved): (Vec<_>, Vec<_>) = header
            .instructions
            .drain(..)
            .partition(|it| matches!(it.class.opcode, Op::Phi | Op::LoopMerge));

        let turns = editor.load_word(self.turns);
        let turns = editor.binary_with(Op::IAdd, turns, 1);
        editor.store(self.turns, turns);
        let limit = self.panel.read(editor, Control::LoopLimit);
        let over = editor.test(Op::UGreaterThan, turns, limit);
        editor
            .effect(Op::SelectionMerge, vec![Operand::IdRef(body), SelectionControl::NONE.into()]);
        editor.effect(Op::BranchConditional, ids(&[over.id, give_up, body]));
        let mut blocks = vec![editor.block(test)];

        self.raise_flag(editor);
        if editor.global(returns).is_some_and(|it| it.class.opcode == Op::TypeVoid) {
            editor.effect(Op::Return, Vec::new());
        } else {
            let nothing = editor.intern(Op::Undef, Some(returns), Vec::new());
            editor.effect(Op::ReturnValue, ids(&[nothing]));
        }
        blocks.push(editor.block(give_up));

        // A loop of one block is its own continue target, from which no return is allowed.
        let own_target = kept.last_mut().filter(|merge| merge.operands[1] == Operand::IdRef(label));
        let last = if let Some(merge) = own_target {
            let latch = editor.id();
            merge.operands[1] = Operand::IdRef(latch);
            let branch = moved.pop();
            editor.code = moved;
            editor.effect(Op::Branch, ids(&[latch]));
            blocks.push(editor.block(body));
            moved = branch.into_iter().collect();
            latch
        } else {
            body
        };
        editor.code = moved;
        blocks.push(editor.block(last));
        parents.push((label, last));

        kept.push(Instruction::new(Op::Branch, None, None, ids(&[test])));
        header.instructions = kept;
        blocks
    }

    fn raise_flag(&self, editor: &mut Editor) {
        let (zero, one) = (editor.uint(0), editor.uint(1));
        editor.store_lanes(self.flag, zero, 0, one);
    }

    /// Calls the canary wherever the invocation ends.
    fn add_canary(&self, editor: &mut Editor) {
        let canary = editor.id();
        editor.at_each_end(|editor| editor.call(canary));
        let blocks = self.canary_blocks(editor);
        editor.procedure(canary, blocks);
    }

    /// Sums 1, 2, 3 and so on in a loop whose length the driver's compiler cannot know.
    fn canary_blocks(&self, editor: &mut Editor) -> Vec<Block> {
        let [start, header, latch, merge, raise, end] = [(); 6].map(|()| editor.id());
        let (count, sum) = (editor.private_word(), editor.private_word());
        let zero = editor.uint(0);
        editor.store(count, zero);
        editor.store(sum, zero);
        let wanted = self.panel.read(editor, Control::CanaryTurns);
        editor.effect(Op::Branch, ids(&[header]));
        let mut blocks = vec![editor.block(start)];

        editor.effect(
            Op::LoopMerge,
            vec![Operand::IdRef(merge), Operand::IdRef(latch), LoopControl::DONT_UNROLL.into()],
        );
        editor.effect(Op::Branch, ids(&[latch]));
        blocks.push(editor.block(header));

        let (counted, summed) = (editor.load_word(count), editor.load_word(sum));
        let counted = editor.binary_with(Op::IAdd, counted, 1);
        let summed = editor.binary(Op::IAdd, summed, counted);
        editor.store(count, counted);
        editor.store(sum, summed);
        let again = editor.test(Op::ULessThan, counted, wanted);
        editor.effect(Op::BranchConditional, ids(&[again.id, header, merge]));
        blocks.push(editor.block(latch));

        let summed = editor.load_word(sum);
        let cut = editor.test_with(Op::INotEqual, summed, (1..=CANARY_TURNS).sum());
        editor.effect(Op::SelectionMerge, vec![Operand::IdRef(end), SelectionControl::NONE.into()]);
        editor.effect(Op::BranchConditional, ids(&[cut.id, raise, end]));
        blocks.push(editor.block(merge));

        self.raise_flag(editor);
        editor.effect(Op::Branch, ids(&[end]));
        blocks.push(editor.block(raise));

        editor.effect(Op::Return, Vec::new());
        blocks.push(editor.block(end));
        blocks
    }
}
