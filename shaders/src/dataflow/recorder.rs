//! Makes nodes of the interpreter's steps, and links each to the nodes that wrote its operands.

use super::{MAX_NODES, Node, Operand, Origin, Rule, Site, Spot, Trace};
use d3d11::{Scalar, Semantic};
use diff::Value;
use interpreter::{Branch, Inputs, Step};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::{hash::BuildHasher, sync::Arc};
use translator::{
    Dxbc, Element, Family, Instruction, Literal, Opcode, OperandKind, Role, SignatureValue,
    ValueType,
};

/// A component of a register.
type Cell = (OperandKind, [u32; 2], usize);

/// Makes the trace of one invocation of bytecode.
pub struct Recorder<'a> {
    dxbc: &'a Dxbc,
    /// The trace so far.
    pub trace: Trace,
    writers: FxHashMap<Cell, usize>,
    steps: u32,
}

impl<'a> Recorder<'a> {
    /// An empty trace.
    pub fn new(dxbc: &'a Dxbc) -> Self {
        let code = dxbc.program.instructions.iter().map(|it| FxBuildHasher.hash_one(it)).collect();
        let trace = Trace { code, ..Trace::default() };
        Self { dxbc, trace, writers: FxHashMap::default(), steps: 0 }
    }

    /// Records the inputs, before any step.
    pub fn inputs(&mut self, inputs: &Inputs) {
        for element in &self.dxbc.signatures.inputs {
            let Some(register) = inputs.registers.get(element.register as usize) else { continue };
            for (lane, at) in element.mask.lanes().enumerate().filter(|it| element.used.has(it.1)) {
                let value = Value { scalar: element.scalar, bits: register[at] };
                let cell = (OperandKind::Input, [element.register, 0], at);
                self.writers.insert(cell, self.trace.nodes.len());
                self.trace.push_input((element.semantic(), lane), value);
            }
        }
    }

    /// Records the outputs, after the last step.
    pub fn outputs(&mut self) {
        for element in &self.dxbc.signatures.outputs {
            let (kind, index) = match element.system_value.own_register() {
                Some(kind) => (kind, 0),
                None => (OperandKind::Output, element.register),
            };
            for (lane, at) in element.mask.lanes().enumerate() {
                let Some(&node) = self.writers.get(&(kind, [index, 0], at)) else { continue };
                let value = Value { scalar: element.scalar, ..self.trace.nodes[node].value };
                let output = Operand::new(value, Origin::Node(node));
                self.trace.outputs.insert((output_semantic(element), lane), output);
            }
        }
    }

    /// Records a step.
    pub fn step(&mut self, step: &Step) {
        self.trace.is_cut |= self.trace.nodes.len() >= MAX_NODES;
        if self.trace.is_cut {
            return;
        }
        let instruction = &self.dxbc.program.instructions[step.instruction as usize];
        let site = Arc::new(Site::Instruction(step.instruction as usize, step.opcode));
        let resource = instruction.roles().find(|(role, _)| *role == Role::Resource);
        let node = |recorder: &Self, which: usize, lane: usize, value| {
            let spot = Spot {
                code: [step.instruction, which as u32],
                step: recorder.steps,
                lane: lane as u8,
                channel: resource.map_or(lane, |(_, it)| it.swizzle().get(lane)) as u8,
            };
            Node::new(&site, spot, value, recorder.operands(instruction, step, lane))
        };
        let mut written = Vec::new();
        for (which, ((value_type, to), result)) in
            instruction.destinations().zip(step.results()).enumerate()
        {
            let (is_second, saturates) = (which == 1, instruction.saturate);
            let rule = Rule::of(step.opcode).map(|rule| Rule { is_second, saturates, ..rule });
            for lane in result.mask.lanes() {
                let made = node(self, which, lane, typed(result.vector.bits[lane], value_type));
                written.push((self.cell(to, lane), self.trace.nodes.len()));
                self.trace.push(Node {
                    rule: rule.filter(|it| it.arity() <= made.operands.len()),
                    ..made
                });
            }
        }
        let effects = match (step.branch, step.opcode.family(), step.sources().last()) {
            (Some(Branch::Test(held)), ..) => vec![(0, typed(held.into(), ValueType::Uint))],
            (Some(Branch::Case(_)), _, Some(key)) => {
                vec![(0, typed(key.vector.bits[0], ValueType::Int))]
            }
            (_, Family::Store | Family::Atomic, Some(data)) => {
                let stored = |lane| (lane, typed(data.vector.bits[lane], ValueType::Bits));
                data.mask.lanes().map(stored).collect()
            }
            _ => Vec::new(),
        };
        for (lane, value) in effects {
            // The word comes first, as in a move, and its address after it.
            let mut made = node(self, 2, lane, value);
            let is_store = step.opcode.family() == Family::Store;
            if let Some(at) = made.operands.iter().rposition(|it| it.value.bits == value.bits)
                && is_store
            {
                made.operands[..=at].rotate_right(1);
                made.rule = Rule::of(Opcode::Mov);
            }
            self.trace.effects.push(self.trace.nodes.len());
            self.trace.push(made);
        }
        self.writers.extend(written);
        self.steps += 1;
    }

    /// What one lane of a step's result is computed from.
    fn operands(&self, instruction: &Instruction, step: &Step, lane: usize) -> Vec<Operand> {
        let (mut operands, mut indices) = (Vec::new(), Vec::new());
        let count = step.sources().len();
        for (position, ((value_type, from), source)) in
            instruction.sources().zip(step.sources()).enumerate()
        {
            let is_own =
                |&at: &usize| at == lane || !is_lanewise(step.opcode, position + 1 == count);
            for at in source.mask.lanes().filter(is_own) {
                let value = typed(source.vector.bits[at], value_type);
                operands.push(self.operand(from, at, value));
            }
        }
        for operand in &instruction.operands {
            indices.extend((0..2).filter_map(|position| self.index_node(operand, position)));
        }
        operands.extend(
            indices
                .into_iter()
                .map(|node| Operand::new(self.trace.nodes[node].value, Origin::Node(node))),
        );
        operands
    }

    fn operand(&self, source: &translator::Operand, lane: usize, value: Value) -> Operand {
        let cell @ (kind, [buffer, row], component) = self.cell(source, source.swizzle().get(lane));
        let origin = match self.writers.get(&cell) {
            Some(&node) => Origin::Node(node),
            None if source.is_immediate() => Origin::Literal,
            None if kind == OperandKind::ConstantBuffer && source.index_count == 2 => {
                let name = format!("cb{buffer}[{row}].{}", translator::Mask(1 << component));
                let name = if source.absolute { format!("|{name}|") } else { name };
                Origin::Named(if source.negate { format!("-{name}") } else { name }.into())
            }
            None => Origin::Unknown,
        };
        let others = (0..4).filter(|&it| it != component);
        let beside = others.filter_map(|it| self.writers.get(&(kind, [buffer, row], it)).copied());
        Operand {
            value,
            origin,
            is_absolute: source.absolute,
            is_negated: source.negate,
            beside: beside.collect(),
        }
    }

    fn cell(&self, operand: &translator::Operand, component: usize) -> Cell {
        let index = |position| {
            let added =
                self.index_node(operand, position).map(|it| self.trace.nodes[it].value.bits);
            operand.index(position).wrapping_add(added.unwrap_or(0))
        };
        (operand.kind, [0, 1].map(index), component)
    }

    /// The node that is added to an index of an operand.
    fn index_node(&self, operand: &translator::Operand, position: usize) -> Option<usize> {
        let added = operand.relative(position)?;
        self.writers.get(&self.cell(added, added.swizzle().get(0))).copied()
    }
}

/// Whether each lane of a result takes only its own lane of a source.
fn is_lanewise(opcode: Opcode, is_last_source: bool) -> bool {
    match opcode.family() {
        _ if matches!(opcode, Opcode::Dp2 | Opcode::Dp3 | Opcode::Dp4) => false,
        Family::Store => is_last_source,
        family => family.is_arithmetic() || family == Family::Derivative,
    }
}

fn typed(bits: u32, value_type: ValueType) -> Value {
    let is_nan = bits & !(1 << 31) == f32::NAN.to_bits();
    let scalar = match (value_type, Literal::new(bits, value_type)) {
        (ValueType::Int, _) => Scalar::Int,
        (_, Literal::Float(_)) => Scalar::Float,
        (ValueType::Bits, _) if is_nan => Scalar::Float,
        _ => Scalar::Uint,
    };
    Value { scalar, bits }
}

/// The semantic that the output has in a trace of SPIR-V too.
fn output_semantic(element: &Element) -> Semantic {
    use SignatureValue::{Depth, DepthGreaterEqual, DepthLessEqual};
    let value = match element.system_value {
        DepthGreaterEqual | DepthLessEqual => Depth,
        other => other,
    };
    Semantic::new(value.semantic_name().unwrap_or(&element.name), element.index)
}
