//! Branches, loops and switches, as SPIR-V's structured control flow.

use super::Lifter;
use super::error::{Fault, Limit, Result};
use super::writer::{Id, head};
use crate::{Instruction, Opcode};
use d3d11::Stage;
use rustc_hash::FxHashSet;
use spirv::{Capability, Op};

enum Construct {
    /// `else_at` is the word that names the false target, until an `else` claims it.
    If {
        merge: Id,
        else_at: Option<usize>,
    },
    Loop {
        header: Id,
        next: Id,
        merge: Id,
    },
    Switch(Switch),
}

/// A switch, whose `OpSwitch` is inserted at `at` once all its cases are known.
pub struct Switch {
    at: usize,
    selector: Id,
    merge: Id,
    default: Option<Id>,
    /// Values and labels, in turn.
    cases: Vec<u32>,
    values: FxHashSet<u32>,
    /// The label of the last case, and the position just after it.
    last: Option<(Id, usize)>,
}

/// Where in a function's flow control the lifter is.
#[derive(Default)]
pub struct Flow {
    open: Vec<Construct>,
    /// The last block has ended, so nothing can reach an instruction put here.
    pub ended: bool,
    /// How many constructs have been opened in such unreachable code.
    skipped: usize,
}

impl Flow {
    /// Whether this instruction can never run, and is to be left out.
    #[inline]
    pub fn skips(&mut self, opcode: Opcode) -> bool {
        use Opcode::{Case, Default, Else, Endif, Endloop, Endswitch, If, Loop, Switch};
        if !self.ended {
            return false;
        }
        match opcode {
            If | Loop | Switch => self.skipped += 1,
            Else | Case | Default | Endif | Endloop | Endswitch if self.skipped == 0 => {
                return false;
            }
            Endif | Endloop | Endswitch => self.skipped -= 1,
            _ => {}
        }
        true
    }

    pub fn check_closed(&self) -> Result {
        let closed = self.open.is_empty() && self.skipped == 0;
        closed.then_some(()).ok_or(Fault::Nesting("an `if`, `loop` or `switch` is never closed"))
    }

    fn push(&mut self, construct: Construct) -> Result {
        self.open.push(construct);
        Limit::NESTING.check(self.open.len())
    }

    fn break_target(&self) -> Result<Id> {
        let target = self.open.iter().rev().find_map(|construct| match construct {
            Construct::Loop { merge, .. } | Construct::Switch(Switch { merge, .. }) => Some(*merge),
            Construct::If { .. } => None,
        });
        target.ok_or(Fault::Nesting("there is no `loop` or `switch` to leave"))
    }

    fn continue_target(&self) -> Result<Id> {
        let target = self.open.iter().rev().find_map(|construct| match construct {
            Construct::Loop { next, .. } => Some(*next),
            _ => None,
        });
        target.ok_or(Fault::Nesting("there is no `loop` to continue"))
    }
}

/// A Boolean, and the value of it on which something is done.
#[derive(Clone, Copy)]
pub struct Condition(pub Id, pub bool);

impl Lifter<'_> {
    pub fn lift_flow(&mut self, ins: &Instruction) -> Result {
        match ins.opcode {
            Opcode::If => {
                let (condition, merge) = (self.condition(ins)?, self.w.id());
                let else_at = Some(self.fork(condition, merge));
                self.flow.push(Construct::If { merge, else_at })?;
            }
            Opcode::Loop => {
                let [header, body, next, merge] = std::array::from_fn(|_| self.w.id());
                self.jump(header);
                self.join(header);
                self.w.emit(Op::LoopMerge, &[merge.0, next.0, 0]);
                self.w.branch(body);
                self.w.label(body);
                self.flow.push(Construct::Loop { header, next, merge })?;
            }
            Opcode::Switch => {
                let selector = self.scalar_bits(ins, 0)?;
                let switch = self.begin_switch(selector);
                self.flow.push(Construct::Switch(switch))?;
            }
            Opcode::Else
            | Opcode::Case
            | Opcode::Default
            | Opcode::Endif
            | Opcode::Endloop
            | Opcode::Endswitch => self.continue_construct(ins)?,
            Opcode::Break => self.jump(self.flow.break_target()?),
            Opcode::Continue => self.jump(self.flow.continue_target()?),
            Opcode::Breakc => self.jump_if(ins, self.flow.break_target()?)?,
            Opcode::Continuec => self.jump_if(ins, self.flow.continue_target()?)?,
            Opcode::Discard => self.discard(ins)?,
            Opcode::Ret => self.leave()?,
            Opcode::Retc => {
                let condition = self.condition(ins)?;
                self.when(condition, Self::leave)?;
            }
            Opcode::Call => self.call_label(&ins.operands[0])?,
            Opcode::Callc => {
                let condition = self.condition(ins)?;
                self.when(condition, |lifter| lifter.call_label(&ins.operands[1]))?;
            }
            Opcode::Fcall => self.call_interface(ins)?,
            Opcode::Nop => {}
            _ => unreachable!("a function's instructions stop before any label"),
        }
        Ok(())
    }

    /// Goes on to the next part of the innermost construct, or closes it.
    fn continue_construct(&mut self, ins: &Instruction) -> Result {
        match (ins.opcode, self.flow.open.pop()) {
            (Opcode::Else, Some(Construct::If { merge, else_at: Some(at) })) => {
                let otherwise = self.w.id();
                self.w.splice(at..at + 1, &[otherwise.0]);
                self.jump(merge);
                self.join(otherwise);
                self.flow.push(Construct::If { merge, else_at: None })?;
            }
            (Opcode::Endif, Some(Construct::If { merge, .. })) => {
                self.jump(merge);
                self.join(merge);
            }
            (Opcode::Endloop, Some(Construct::Loop { header, next, merge })) => {
                self.jump(next);
                self.w.label(next);
                self.w.branch(header);
                self.join(merge);
            }
            (Opcode::Case | Opcode::Default, Some(Construct::Switch(mut switch))) => {
                let value = ins.operands.first().map(|operand| {
                    operand.immediate().map(|[bits, ..]| bits).ok_or(Fault::Operand(operand.kind))
                });
                self.begin_case(&mut switch, value.transpose()?)?;
                self.flow.push(Construct::Switch(switch))?;
            }
            (Opcode::Endswitch, Some(Construct::Switch(switch))) => self.end_switch(switch),
            _ => return Err(Fault::Nesting("it does not belong to the innermost open construct")),
        }
        Ok(())
    }

    fn condition(&mut self, ins: &Instruction) -> Result<Condition> {
        let value = self.scalar(ins, 0)?;
        Ok(Condition(self.values.truth(value), ins.nonzero))
    }

    /// Ends the block with a branch, unless it has ended already.
    fn jump(&mut self, target: Id) {
        if !self.flow.ended {
            self.registers.write_back(&mut self.values);
            self.w.branch(target);
            self.flow.ended = true;
        }
    }

    /// Starts a block that more than one path may lead to.
    fn join(&mut self, label: Id) {
        self.registers.forget(&mut self.values);
        self.w.label(label);
        self.flow.ended = false;
    }

    /// Starts a block that runs on a condition; otherwise control goes to `merge`. Returns the
    /// position of the word that says so.
    fn fork(&mut self, Condition(truth, wanted): Condition, merge: Id) -> usize {
        self.registers.write_back(&mut self.values);
        let then = self.w.id();
        let (on_true, on_false) = if wanted { (then, merge) } else { (merge, then) };
        self.w.emit(Op::SelectionMerge, &[merge.0, 0]);
        self.w.emit(Op::BranchConditional, &[truth.0, on_true.0, on_false.0]);
        let else_at = self.w.position() - if wanted { 1 } else { 2 };
        self.w.label(then);
        else_at
    }

    /// Runs what `body` writes only on a condition.
    pub fn when(&mut self, condition: Condition, body: impl FnOnce(&mut Self) -> Result) -> Result {
        let merge = self.w.id();
        self.fork(condition, merge);
        body(self)?;
        self.jump(merge);
        self.join(merge);
        Ok(())
    }

    // The guarded blocks of the next two define no values, so the cache outlives them.

    fn jump_if(&mut self, ins: &Instruction, target: Id) -> Result {
        let (condition, merge) = (self.condition(ins)?, self.w.id());
        self.fork(condition, merge);
        self.w.branch(target);
        self.w.label(merge);
        Ok(())
    }

    /// A discarded pixel runs on as a helper, so that its neighbours' derivatives stay valid.
    fn discard(&mut self, ins: &Instruction) -> Result {
        self.expect_stage(Stage::Pixel)?;
        self.w.require(Capability::DemoteToHelperInvocation);
        let (condition, merge) = (self.condition(ins)?, self.w.id());
        self.fork(condition, merge);
        self.w.emit(Op::DemoteToHelperInvocation, &[]);
        self.w.branch(merge);
        self.w.label(merge);
        Ok(())
    }

    fn begin_switch(&mut self, selector: Id) -> Switch {
        self.registers.write_back(&mut self.values);
        let merge = self.w.id();
        self.w.emit(Op::SelectionMerge, &[merge.0, 0]);
        self.flow.ended = true;
        let (cases, values) = Default::default();
        Switch { at: self.w.position(), selector, merge, default: None, cases, values, last: None }
    }

    /// Starts the case of a value, or the default. The case before it falls through, if still open.
    fn begin_case(&mut self, switch: &mut Switch, value: Option<u32>) -> Result {
        if !self.flow.ended {
            self.registers.write_back(&mut self.values);
        }
        let label = match switch.last {
            Some((label, end)) if end == self.w.position() => label,
            _ => {
                let label = self.w.id();
                self.jump(label);
                self.join(label);
                switch.last = Some((label, self.w.position()));
                label
            }
        };
        let is_new = match value {
            Some(value) => {
                switch.cases.extend([value, label.0]);
                switch.values.insert(value)
            }
            None => switch.default.replace(label).is_none(),
        };
        Limit::CASES.check(switch.values.len())?;
        is_new.then_some(()).ok_or(Fault::Nesting("the switch has this case already"))
    }

    fn end_switch(&mut self, switch: Switch) {
        let Switch { at, selector, merge, default, cases, .. } = switch;
        self.jump(merge);
        let start = [head(Op::Switch, 3 + cases.len()), selector.0, default.unwrap_or(merge).0];
        self.w.splice(at..at, &[&start, &cases[..]].concat());
        self.join(merge);
    }

    /// Runs what `body` writes for the one of `values` that `selector` equals, or else for `None`.
    pub fn choose(
        &mut self,
        selector: Id,
        values: &[u32],
        body: &mut dyn FnMut(&mut Self, Option<u32>) -> Result,
    ) -> Result {
        let mut switch = self.begin_switch(selector);
        for value in values.iter().copied().map(Some).chain([None]) {
            self.begin_case(&mut switch, value)?;
            body(self, value)?;
            self.jump(switch.merge);
        }
        self.end_switch(switch);
        Ok(())
    }
}
