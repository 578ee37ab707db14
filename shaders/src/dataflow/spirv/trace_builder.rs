//! Writes the nodes of one SPIR-V instruction.

use crate::dataflow::{Node, Operand, Origin, Rule, Site, Spot, Trace, agree, gap};
use d3d11::Scalar;
use diff::Value;
use std::sync::Arc;
use translator::{Opcode, Role, ValueType};

pub struct TraceBuilder {
    pub trace: Trace,
    /// The [`Node::caller`] of what it writes.
    pub caller: Option<Arc<Site>>,
    site: Arc<Site>,
    spot: Spot,
}

impl TraceBuilder {
    pub fn new() -> Self {
        let site = Arc::new(Site::Operation(String::new(), None));
        Self { trace: Trace::default(), caller: None, site, spot: Spot::default() }
    }

    /// Moves on to the instruction whose first node has this [`Spot::code`].
    pub fn begin(&mut self, code: [u32; 2], site: Site) {
        self.site = Arc::new(site);
        self.spot = Spot { code, step: self.spot.step + 1, ..Spot::default() };
    }

    /// Makes each lane of a vector by the same steps.
    pub fn lanes(
        &mut self,
        width: usize,
        mut lane: impl FnMut(&mut Self, usize) -> Operand,
    ) -> Vec<Operand> {
        let first = self.spot.code[1];
        let make = |at: usize| {
            (self.spot.code[1], self.spot.lane, self.spot.channel) = (first, at as u8, at as u8);
            lane(self, at)
        };
        let made = (0..width).map(make).collect();
        self.spot.lane = 0;
        made
    }

    pub fn op<const N: usize>(&mut self, opcode: Opcode, operands: [&Operand; N]) -> Operand {
        self.all(opcode, operands.map(Operand::clone).to_vec())
    }

    pub fn all(&mut self, opcode: Opcode, operands: Vec<Operand>) -> Operand {
        self.apply(rule(opcode), operands)
    }

    /// The second result of an opcode that has two.
    pub fn second<const N: usize>(&mut self, opcode: Opcode, operands: [&Operand; N]) -> Operand {
        self.apply(Rule { is_second: true, ..rule(opcode) }, operands.map(Operand::clone).to_vec())
    }

    pub fn saturated<const N: usize>(&mut self, opcode: Opcode, given: [&Operand; N]) -> Operand {
        self.apply(Rule { saturates: true, ..rule(opcode) }, given.map(Operand::clone).to_vec())
    }

    pub fn dot(&mut self, a: &[Operand], b: &[Operand]) -> Operand {
        let opcode = [Opcode::Mul, Opcode::Dp2, Opcode::Dp3, Opcode::Dp4][a.len().min(4) - 1];
        self.apply(rule(opcode), [a, b].concat())
    }

    /// A copy of a word, which may have been found by some indices.
    pub fn copy(&mut self, word: &Operand, indices: &[Operand]) -> Operand {
        self.apply(rule(Opcode::Mov), [std::slice::from_ref(word), indices].concat())
    }

    fn apply(&mut self, rule: Rule, operands: Vec<Operand>) -> Operand {
        let scalar = match rule.opcode.roles()[0] {
            Role::Destination(ValueType::Float) => Scalar::Float,
            Role::Destination(ValueType::Int) => Scalar::Int,
            _ if rule.opcode == Opcode::Mov => operands[0].value.scalar,
            _ if rule.opcode == Opcode::Movc => operands[1].value.scalar,
            _ => Scalar::Uint,
        };
        let bits = rule.apply(&Vec::from_iter(operands.iter().map(|it| it.value.bits)));
        let node = Node { rule: Some(rule), ..self.node(Value { scalar, bits }, operands) };
        self.trace.push(node)
    }

    /// A value that the device gave.
    pub fn logged(&mut self, value: Value, operands: Vec<Operand>) -> Operand {
        let node = self.node(value, operands);
        self.trace.push(node)
    }

    /// Gives a result the value that the device gave it, unless that differs only by rounding.
    pub fn overrule(&mut self, result: &mut Operand, value: Value, operands: Vec<Operand>) {
        let is_near = agree(result.value, value, 1e-6) || gap(result.value, value) < 1e-3;
        if let Some(node) = result.node().filter(|_| !is_near) {
            let node = &mut self.trace.nodes[node];
            node.in_direct3d = Some(node.value.bits);
            (node.value, node.rule, node.operands, result.value) = (value, None, operands, value);
        }
    }

    /// Notes that a word steers the flow or is stored, at some indices.
    pub fn effect(&mut self, word: &Operand, indices: &[Operand]) -> Operand {
        self.trace.effects.push(self.trace.nodes.len());
        self.copy(word, indices)
    }

    /// Gives a result the type that the module says it has.
    pub fn retype(&mut self, result: &mut Operand, scalar: Scalar) {
        result.value.scalar = scalar;
        let node = result.node().map(|node| &mut self.trace.nodes[node]);
        if let Some(node) = node.filter(|it| it.spot.step == self.spot.step) {
            node.value.scalar = scalar;
        }
    }

    fn node(&mut self, value: Value, operands: Vec<Operand>) -> Node {
        let spot = self.spot;
        self.spot.code[1] += 1;
        Node { caller: self.caller.clone(), ..Node::new(&self.site, spot, value, operands) }
    }
}

fn rule(opcode: Opcode) -> Rule {
    Rule::of(opcode).expect("formulas are arithmetic")
}

pub fn number(value: f32) -> Operand {
    Operand::new(Value { scalar: Scalar::Float, bits: value.to_bits() }, Origin::Literal)
}

pub fn negated(operand: &Operand) -> Operand {
    let bits = match operand.value.scalar {
        Scalar::Float => operand.value.bits ^ 1 << 31,
        Scalar::Int | Scalar::Uint => operand.value.bits.wrapping_neg(),
    };
    let value = Value { bits, ..operand.value };
    Operand { value, is_negated: !operand.is_negated, ..operand.clone() }
}

pub fn absolute(operand: &Operand) -> Operand {
    let value = Value { bits: operand.value.bits & !(1 << 31), ..operand.value };
    Operand { value, is_absolute: true, is_negated: false, ..operand.clone() }
}
