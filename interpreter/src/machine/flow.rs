//! Branches, calls and `discard`.

use super::{lane::Lane, run::Run};
use crate::{
    Branch, Error,
    code::{Jump, Op},
};
use translator::Opcode;

/// Direct3D's limit, which also stops recursion.
const MAX_CALL_DEPTH: usize = 32;

impl Run<'_> {
    /// Gives the number of the next instruction.
    pub fn flow(&mut self, op: &Op, lane: &mut Lane) -> Result<u32, Error> {
        let here = lane.next;
        if let Some(why) = self.undefined_source(..) {
            self.derail(lane, why);
        }
        let holds = !op.opcode.has_test() || (self.scalar(0) != 0) == op.nonzero;
        if op.opcode.has_test() {
            self.step.branch = Some(Branch::Test(holds));
        }
        let target = match &op.jump {
            Jump::None => here + 1,
            Jump::To(target) => *target,
            Jump::Switch { cases, otherwise } => {
                let case = cases.iter().find(|(value, _)| *value == self.scalar(0));
                let target = case.map_or(*otherwise, |&(_, target)| target);
                self.step.branch = Some(Branch::Case(target));
                target
            }
            Jump::Virtual { instance, bodies } => {
                let instance = self.reader(lane).index(instance).unwrap_or_else(|why| {
                    self.derail(lane, why);
                    0
                });
                let table = self.instances.get(instance as usize).map(|instance| instance.table);
                bodies.iter().find(|(id, _)| Some(*id) == table).unwrap_or(&bodies[0]).1
            }
        };
        Ok(match op.opcode {
            Opcode::If if holds => here + 1,
            Opcode::If => target,
            _ if !holds => here + 1,
            Opcode::Call | Opcode::Callc | Opcode::Fcall => {
                if lane.calls.len() == MAX_CALL_DEPTH {
                    let problem = "nests calls more than 32 deep";
                    return Err(Error::Malformed { instruction: here, problem });
                }
                lane.calls.push(here);
                target
            }
            Opcode::Ret | Opcode::Retc | Opcode::Label => {
                lane.leave();
                lane.next
            }
            Opcode::Discard => {
                (lane.helper, lane.ended) = (true, !self.code.needs_helpers);
                target
            }
            _ => target,
        })
    }
}
