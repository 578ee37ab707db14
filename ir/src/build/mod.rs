//! Makes programs.

mod finish;
mod flow;
mod idioms;
mod restored;
mod simplify;
mod uniform;
mod variables;

pub use flow::{Flow, Mark, OpenLoop, State};

use crate::{
    Error, Header, Loop, LoopId, Node, Op, Operands, Program, Span, TRUE, Value, Variable,
};
use rustc_hash::FxHashMap;
use std::{collections::BTreeMap, ops::Index};

/// The most nodes of a program. One of 50,000 instructions has about 300,000.
const MAX_NODES: usize = 1 << 22;

/// Interns nodes, and simplifies them where that keeps every bit.
pub struct Builder {
    /// The place that new nodes are said to come from.
    pub span: Span,
    /// Whether new nodes are `precise`.
    pub is_precise: bool,
    program: Program,
    interned: FxHashMap<(Op, Operands, Span), Value>,
    is_condition: Vec<bool>,
}

/// Whether an operation takes an instruction, and is no part of an address or a path.
fn is_work(op: Op) -> bool {
    use Op::*;
    op.gives_float() && !matches!(op, Neg | Abs)
        || matches!(op, Sample(_) | Load(_) | Less | LessEqual | Equal | ToInt | ToUint)
}

impl Index<Value> for Builder {
    type Output = Node;

    fn index(&self, value: Value) -> &Node {
        &self.program[value]
    }
}

impl Builder {
    /// A builder with no nodes.
    pub fn new(header: Header) -> Self {
        Self {
            span: Span::Unknown,
            is_precise: false,
            program: Program {
                header,
                nodes: Vec::new(),
                loops: Vec::new(),
                outputs: BTreeMap::new(),
            },
            interned: FxHashMap::default(),
            is_condition: Vec::new(),
        }
    }

    /// What the program declares, to add to.
    pub fn header(&mut self) -> &mut Header {
        &mut self.program.header
    }

    /// The nodes so far, with those that no output will need.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The value of an operation, which may be that of a simpler one.
    pub fn op(&mut self, op: Op, operands: &[Value]) -> Value {
        self.simplify(op, operands).unwrap_or_else(|| self.intern(op, operands))
    }

    /// A literal.
    pub fn word(&mut self, bits: u32) -> Value {
        self.intern(Op::Literal(bits), &[])
    }

    /// A literal float.
    pub fn float(&mut self, value: f32) -> Value {
        self.word(value.to_bits())
    }

    /// A literal condition.
    pub fn truth(&mut self, holds: bool) -> Value {
        self.word(if holds { TRUE } else { 0 })
    }

    /// An operation on a value and a literal.
    pub fn with(&mut self, op: Op, value: Value, bits: u32) -> Value {
        let literal = self.word(bits);
        self.op(op, &[value, literal])
    }

    /// A value that the source only hands on. Front ends look into literals and conditions.
    pub fn copy(&mut self, value: Value) -> Value {
        let is_plain = !matches!(self[value].op, Op::Literal(_) | Op::Undefined);
        match self.program.header.is_verbatim && is_plain && !self.is_condition(value) {
            true => self.intern(Op::Copy, &[value]),
            false => value,
        }
    }

    /// The bits of a literal.
    pub fn literal(&self, value: Value) -> Option<u32> {
        self.program.literal(value)
    }

    /// Whether a value is known to be all ones or all zeros.
    pub fn is_condition(&self, value: Value) -> bool {
        self.is_condition[value.index()]
    }

    /// An error once the program has grown too large. A front end asks now and then.
    pub fn check_size(&self) -> Result<(), Error> {
        match self.program.nodes.len() {
            ..=MAX_NODES => Ok(()),
            _ => Err(Error::TooLarge { what: "operations", limit: MAX_NODES }),
        }
    }

    fn intern(&mut self, op: Op, operands: &[Value]) -> Value {
        let next = Value(self.program.nodes.len() as u32);
        let Header { keeps_repeats, is_verbatim, .. } = self.program.header;
        // A literal that a `mov` hands on is at fault there, and not where it is used.
        let is_placed =
            is_verbatim && matches!((op, self.span), (Op::Literal(_), Span::Instruction(_)));
        let place =
            if (keeps_repeats && is_work(op)) || is_placed { self.span } else { Span::Unknown };
        let is_own = is_verbatim && (is_work(op) || matches!(op, Op::Copy | Op::Neg | Op::Abs));
        let value = match is_own {
            true => next,
            false => *self.interned.entry((op, operands.into(), place)).or_insert(next),
        };
        if value == next {
            let all = |values: &[Value]| values.iter().all(|&it| self.is_condition(it));
            self.is_condition.push(match op {
                Op::Literal(bits) => bits == 0 || bits == TRUE,
                Op::And | Op::Or | Op::Xor | Op::Not => all(operands),
                Op::Select | Op::Pick | Op::Defined(_) | Op::Exit(_) => all(&operands[1..]),
                _ => op.is_test(),
            });
            let node = Node { op, operands: operands.into(), span: self.span, is_precise: false };
            self.program.nodes.push(node);
        }
        self.program.nodes[value.index()].is_precise |= self.is_precise && op.gives_float();
        value
    }

    fn open_loop(&mut self, entered: Value) -> (LoopId, Value) {
        let id = LoopId(self.program.loops.len() as u32);
        let running = self.intern(Op::Running(id), &[entered]);
        self.program.loops.push(Loop { running, repeat: running, variables: Vec::new() });
        (id, running)
    }

    /// A variable that keeps its value, until `carry` says otherwise.
    fn add_variable(&mut self, id: LoopId, initial: Value) -> Value {
        let at = self.program[id].variables.len() as u32;
        let value = self.intern(Op::Variable(id, at), &[initial]);
        self.program.loops[id.0 as usize].variables.push(Variable { value, next: value });
        value
    }

    fn carry(&mut self, variable: Value, next: Value) {
        if let Op::Variable(id, at) = self[variable].op {
            self.program.loops[id.0 as usize].variables[at as usize].next = next;
        }
    }

    fn close_loop(&mut self, id: LoopId, again: Value) -> Value {
        let repeat = self.intern(Op::Repeat(id), &[again]);
        self.program.loops[id.0 as usize].repeat = repeat;
        repeat
    }
}
