//! Makes nodes of the interpreter's steps, and links each to the nodes that wrote its operands.

use super::{MAX_NODES, Operand, Origin, Site, Trace};
use d3d11::{Scalar, Semantic};
use diff::Value;
use interpreter::{Branch, Inputs, Step};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::{hash::BuildHasher, sync::Arc};
use translator::{
    Dxbc, Element, Family, Instruction, Literal, Opcode, OperandKind, SignatureValue, ValueType,
};

/// A component of a register.
type Cell = (OperandKind, [u32; 2], usize);

pub struct Recorder<'a> {
    dxbc: &'a Dxbc,
    pub trace: Trace,
    writers: FxHashMap<Cell, usize>,
    steps: usize,
}

impl<'a> Recorder<'a> {
    pub fn new(dxbc: &'a Dxbc) -> Self {
        let code = dxbc.program.instructions.iter().map(|it| FxBuildHasher.hash_one(it)).collect();
        let trace = Trace { code, ..Trace::default() };
        Self { dxbc, trace, writers: FxHashMap::default(), steps: 0 }
    }

    pub fn inputs(&mut self, inputs: &Inputs) {
        for element in &self.dxbc.signatures.inputs {
            let Some(register) = inputs.registers.get(element.register as usize) else { continue };
            for (lane, at) in element.mask.lanes().enumerate().filter(|it| element.used.has(it.1)) {
                let value = Value { scalar: element.scalar, bits: register[at] };
                let node = self.trace.push_input((element.semantic(), lane), value);
                self.writers.insert((OperandKind::Input, [element.register, 0], at), node);
            }
        }
    }

    pub fn outputs(&mut self) {
        for element in &self.dxbc.signatures.outputs {
            let (kind, index) = match element.system_value.own_register() {
                Some(kind) => (kind, 0),
                None => (OperandKind::Output, element.register),
            };
            for (lane, at) in element.mask.lanes().enumerate() {
                let Some(&node) = self.writers.get(&(kind, [index, 0], at)) else { continue };
                let value = Value { scalar: element.scalar, ..self.trace.nodes[node].value };
                let output = Operand { value, origin: Origin::Node(node) };
                self.trace.outputs.insert((output_semantic(element), lane), output);
            }
        }
    }

    pub fn step(&mut self, step: &Step) {
        self.trace.is_cut |= self.trace.nodes.len() >= MAX_NODES;
        if self.trace.is_cut {
            return;
        }
        let instruction = &self.dxbc.program.instructions[step.instruction as usize];
        let site = Arc::new(Site::Instruction(step.instruction as usize, step.opcode));
        let mut written = Vec::new();
        for (which, ((value_type, to), result)) in
            instruction.destinations().zip(step.results()).enumerate()
        {
            for lane in result.mask.lanes() {
                let operands = self.operands(instruction, step, lane);
                let value = typed(result.vector.bits[lane], value_type);
                let node = self.trace.push(&site, value, operands);
                self.trace.nodes[node].spot = [self.steps, which, lane];
                written.push((self.cell(to, lane), node));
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
            let operands = self.operands(instruction, step, lane);
            let node = self.trace.push(&site, value, operands);
            self.trace.effects.push(node);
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
                operands.push(Operand { value, origin: self.origin(from, at) });
            }
        }
        if let (Opcode::Movc, [condition, yes, no]) = (step.opcode, &mut operands[..]) {
            (if condition.value.bits == 0 { yes } else { no }).origin = Origin::Unknown;
        }
        for operand in &instruction.operands {
            indices.extend((0..2).filter_map(|position| self.index_node(operand, position)));
        }
        operands.extend(indices.into_iter().map(|node| Operand {
            value: self.trace.nodes[node].value,
            origin: Origin::Node(node),
        }));
        operands
    }

    fn origin(&self, source: &translator::Operand, lane: usize) -> Origin {
        let cell @ (kind, [buffer, row], component) = self.cell(source, source.swizzle().get(lane));
        match self.writers.get(&cell) {
            Some(&node) => Origin::Node(node),
            None if source.is_immediate() => Origin::Literal,
            None if kind == OperandKind::ConstantBuffer && source.index_count == 2 => {
                let name = format!("cb{buffer}[{row}].{}", translator::Mask(1 << component));
                let name = if source.absolute { format!("|{name}|") } else { name };
                Origin::Named(if source.negate { format!("-{name}") } else { name })
            }
            None => Origin::Unknown,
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
    use Family::*;
    match opcode.family() {
        Float => !matches!(opcode, Opcode::Dp2 | Opcode::Dp3 | Opcode::Dp4),
        Integer | Bitwise | Compare | Convert | Move | Derivative => true,
        Store => is_last_source,
        _ => false,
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
