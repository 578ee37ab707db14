//! The state of one invocation.

use super::{Inputs, Outputs};
use crate::{Undefined, Vector, code::slot};
use std::array;

#[derive(Clone)]
pub struct Lane {
    pub number: u32,
    pub group: u64,
    pub registers: Vec<Vector>,
    /// The number of the next instruction.
    pub next: u32,
    /// The numbers of the calls that have not returned, outermost first.
    pub calls: Vec<u32>,
    pub helper: bool,
    pub ended: bool,
    pub derailed: Option<Undefined>,
}

impl Lane {
    pub fn new(number: u32, register_count: usize) -> Self {
        let registers = vec![Vector::default(); register_count];
        let (helper, ended, derailed) = (false, true, None);
        Self { number, group: 0, registers, next: 0, calls: Vec::new(), helper, ended, derailed }
    }

    pub fn start(&mut self, group: u64, helper: bool) {
        self.registers[slot::OUTPUTS..].fill(Vector::poisoned(Undefined::UNWRITTEN));
        self.calls.clear();
        (self.group, self.next, self.helper, self.ended, self.derailed) =
            (group, 0, helper, false, None);
    }

    pub fn load(&mut self, inputs: &Inputs) {
        for (register, bits) in self.registers[slot::INPUTS..].iter_mut().zip(inputs.registers) {
            register.bits = bits;
        }
        self.registers[slot::PRIMITIVE_ID].bits = [inputs.primitive_id; 4];
        self.registers[slot::COVERAGE].bits = [inputs.coverage; 4];
        self.registers[slot::INNER_COVERAGE].bits = [inputs.inner_coverage; 4];
    }

    pub fn outputs(&mut self) -> Outputs {
        if self.derailed.is_some() {
            let outputs = &mut self.registers[slot::OUTPUTS..slot::TEMPS];
            outputs.iter_mut().for_each(|output| output.undefined = [self.derailed; 4]);
        }
        Outputs {
            registers: array::from_fn(|register| self.registers[slot::OUTPUTS + register]),
            depth: self.registers[slot::DEPTH],
            coverage: self.registers[slot::OUTPUT_COVERAGE],
            stencil_ref: self.registers[slot::STENCIL_REF],
            discarded: self.helper,
            derailed: self.derailed,
        }
    }

    /// Returns from a subroutine, or ends.
    pub fn leave(&mut self) {
        match self.calls.pop() {
            Some(call) => self.next = call + 1,
            None => self.ended = true,
        }
    }

    /// Orders lanes by how far they have come within one turn of their loops.
    pub fn position(&self) -> impl Iterator<Item = u32> + Clone {
        self.calls.iter().copied().chain([self.next])
    }
}
