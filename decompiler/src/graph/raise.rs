//! Makes the graph from the IR.

use super::{Buffer, Graph, Id, Ids, Kind, Loop, Node, Wide, address::Address};
use crate::{Language, resources::Resources};
use ir::{LoopId, Memory, Op, Program, Query, Span, TRUE, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Deref;
use translator::{Dxbc, Family, Instruction, Opcode};

/// Adds nodes to a graph, as idioms where it knows them.
pub(super) struct Raiser<'a> {
    pub graph: Graph,
    pub resources: &'a Resources,
    pub language: Language,
    /// None if the program is not as bytecode has it.
    instructions: &'a [Instruction],
    program: &'a Program,
    /// The node of each value so far.
    ids: Vec<Id>,
    interned: FxHashMap<(Kind, Ids, Option<Id>), Id>,
    open_loops: Vec<LoopId>,
    /// Each word so far that fields are cut from, with their mask.
    pub fields: FxHashSet<(Id, u32)>,
    /// For each instruction, the one that ends its arm of a branch.
    arm_ends: Vec<u32>,
    /// The value that is being raised.
    pub value: Value,
}

impl Deref for Raiser<'_> {
    type Target = Graph;

    fn deref(&self) -> &Graph {
        &self.graph
    }
}

/// The graph of a program. It gives `resources` the matrices that it finds in stripped buffers.
pub fn raise(
    shader: &Dxbc,
    program: &Program,
    resources: &mut Resources,
    language: Language,
) -> Graph {
    let graph = Raiser::run(shader, program, resources, language);
    let matrices = graph.guess_matrices(resources);
    if matrices.is_empty() {
        return graph;
    }
    resources.add_matrices(matrices);
    Raiser::run(shader, program, resources, language)
}

fn arm_ends(instructions: &[Instruction]) -> Vec<u32> {
    let (mut ends, mut open) = (vec![u32::MAX; instructions.len()], Vec::new());
    for (at, instruction) in instructions.iter().enumerate().rev() {
        match instruction.opcode {
            Opcode::Endif | Opcode::Endswitch => open.push(at as u32),
            Opcode::Else | Opcode::Case | Opcode::Default => {
                open.last_mut().into_iter().for_each(|it| *it = at as u32)
            }
            Opcode::If | Opcode::Switch => drop(open.pop()),
            _ => {}
        }
        ends[at] = open.last().copied().unwrap_or(u32::MAX);
    }
    ends
}

/// Whether FXC would take a sum or a product for 0, though it can be NaN.
fn hides_nan(node: &ir::Node, ir::Range { floats, .. }: ir::Range) -> bool {
    matches!(node.op, Op::Add | Op::Mul) && floats.magnitude() == 0.0 && floats.is_singular()
}

/// The mask of each word that is shifted down by a constant and then masked.
fn field_masks(program: &Program) -> FxHashMap<Value, u32> {
    let field = |node: &ir::Node| {
        let (Op::And, &[shifted, mask]) = (node.op, &node.operands[..]) else { return None };
        let shift = Some(&program[shifted]).filter(|it| it.op == Op::UShr)?;
        program.literal(shift.operands[1]).and(Some((shift.operands[0], program.literal(mask)?)))
    };
    program.nodes.iter().filter_map(field).collect()
}

impl<'a> Raiser<'a> {
    pub fn new(
        instructions: &'a [Instruction],
        program: &'a Program,
        resources: &'a Resources,
        language: Language,
    ) -> Self {
        Self {
            graph: Graph::default(),
            resources,
            language,
            instructions,
            program,
            ids: Vec::new(),
            interned: FxHashMap::default(),
            open_loops: Vec::new(),
            fields: FxHashSet::default(),
            arm_ends: arm_ends(instructions),
            value: Value(0),
        }
    }

    fn run(shader: &Dxbc, program: &Program, resources: &Resources, language: Language) -> Graph {
        let mut raiser = Raiser::new(&shader.program.instructions, program, resources, language);
        let (mut masks, ranges) = (field_masks(program), program.ranges());
        // FXC keeps such a zero only as a lane of a vector, so all lanes of its instruction stay together.
        let hiding = program.nodes.iter().zip(&ranges).filter(|it| hides_nan(it.0, *it.1));
        let kept = FxHashSet::from_iter(hiding.map(|it| (it.0.span, it.0.op)));
        for ((value, node), range) in program.iter().zip(ranges) {
            let first_new = Id(raiser.nodes.len() as u32);
            raiser.value = value;
            let id = raiser.node(node);
            if id >= first_new && raiser.literal(id).is_none() {
                raiser.graph[id].range = range;
                raiser.graph[id].is_precise |=
                    language == Language::Hlsl && kept.contains(&(node.span, node.op));
            }
            raiser.fields.extend(masks.remove(&value).map(|mask| (id, mask)));
            raiser.ids.push(id);
        }
        let Raiser { mut graph, ids, .. } = raiser;
        graph
            .outputs
            .extend(program.outputs.iter().map(|(&it, (value, _))| (it, ids[value.index()])));
        graph.loops.extend(program.loops.iter().map(|it| {
            Loop {
                running: Id(0),
                repeat: ids[it.repeat.index()],
                variables: it
                    .variables
                    .iter()
                    .map(|it| (ids[it.value.index()], ids[it.next.index()]))
                    .collect(),
            }
        }));
        for id in graph.ids() {
            if let Kind::Op(Op::Running(of)) = graph[id].kind {
                graph.loops[of.0 as usize].running = id;
            }
        }
        graph.restore_cross_products();
        graph
    }

    fn node(&mut self, node: &ir::Node) -> Id {
        let operands = self.all(&node.operands);
        if let Some(address) = Address::of(self.program, self.value) {
            return self.access(node.op, address, &operands);
        }
        if let Some(id) = self.table_entry(node).or_else(|| self.buffer_length(node)) {
            return id;
        }
        match (node.op, &operands[..]) {
            // Any word will do, and zero reads well in every type.
            (Op::Undefined, _) => self.word(0),
            (Op::Defined(_) | Op::Index(_), &[_, value]) => value,
            (Op::Sample(_) | Op::Load(_) | Op::Converged, _) => self.word(TRUE),
            (Op::Channel(channel), _) => self.channel(node.operands[0], channel),
            (Op::Double(op, half), _) => self.add(Kind::Lane(Wide::Double(op), half), &operands),
            (Op::Query(view, Query::Size(axis)), &[mip]) => self.size(view, axis, mip),
            (Op::Running(id), &[entered]) => {
                self.open_loops.push(id);
                self.ordered(Kind::Op(node.op), &[], None, Some(entered));
                self.word(TRUE)
            }
            (Op::Repeat(_), _) => {
                let repeat = self.add(Kind::Op(node.op), &operands);
                self.open_loops.pop();
                repeat
            }
            (Op::Exit(_), &[_, value]) => self.add(Kind::Op(node.op), &[value]),
            (op, &[state, guard, ref rest @ ..]) if op.writes().is_some() => {
                self.ordered(Kind::Op(op), rest, Some(state), Some(guard))
            }
            (op, _) => self.op(op, &operands),
        }
    }

    fn all(&self, values: &[Value]) -> Ids {
        values.iter().map(|it| self.ids[it.index()]).collect()
    }

    fn access(&mut self, op: Op, address: Address, operands: &[Id]) -> Id {
        let (mut place, mut indices) = (address.place, self.all(&address.indices));
        if self.resources.counts_bytes(place.buffer)
            && let [index] = &mut indices[..]
            && let Some(bytes) = self.with_literal(*index, Op::UShr, 2)
        {
            (*index, place.strides[0]) = (bytes, 1);
        }
        let kind = match op {
            Op::Constant(_) => return self.add(Kind::Read(place), &indices),
            Op::Load(it) => return self.load(Kind::Read(place), &indices, it.memory, operands[0]),
            Op::Atomic(_, atomic) => Kind::Atomic(place, atomic),
            _ => Kind::Write(place),
        };
        let guard = self.within_array(place.buffer, operands[2], operands[1]);
        indices.extend_from_slice(&operands[4..]);
        self.ordered(kind, &indices, Some(operands[0]), Some(guard))
    }

    /// The guard of a store. One outside a local array changes nothing, where WGSL would change the
    /// last element and GLSL anything.
    fn within_array(&mut self, buffer: Buffer, element: Id, guard: Id) -> Id {
        let own = self.resources.words(buffer);
        let length = own.size / 16;
        let is_inside = self[element].range.integers.unsigned[1] < length || self.is_counted();
        if self.language == Language::Hlsl || !own.is_local || is_inside {
            return guard;
        }
        let operands = [element, self.word(length)];
        let fits = self.op(Op::ULess, &operands);
        self.op(Op::And, &[guard, fits])
    }

    /// Whether the present store's element counts the turns of a loop, whose bound no range shows.
    fn is_counted(&self) -> bool {
        let (program, element) = (self.program, self.program[self.value].operands[2]);
        let Op::Variable(of, nth) = program[element].op else { return false };
        let next = &program[program[of].variables[nth as usize].next];
        next.op == Op::IAdd
            && next.operands[0] == element
            && program.literal(next.operands[1]).is_some()
    }

    fn load(&mut self, kind: Kind, operands: &[Id], memory: Memory, state: Id) -> Id {
        let is_written = self.program.outputs.contains_key(&ir::Output::Memory(memory));
        self.ordered(kind, operands, is_written.then_some(state), None)
    }

    fn channel(&mut self, texel: Value, channel: u8) -> Id {
        let (op, operands) = (self.program[texel].op, self.all(&self.program[texel].operands));
        match op {
            Op::Sample(sampling) => {
                self.add(Kind::Lane(Wide::Sample(sampling), channel), &operands)
            }
            Op::Load(access) => {
                let kind = Kind::Lane(Wide::Texel(access), channel);
                self.load(kind, &operands[1..], access.memory, operands[0])
            }
            _ => unreachable!("bytecode takes the channels of a texel at once"),
        }
    }

    /// Only Direct3D gives a size for a mip that does not exist.
    fn size(&mut self, view: d3d11::Register, axis: u8, mip: Id) -> Id {
        let size = self.add(Kind::Lane(Wide::Size(view), axis), &[mip]);
        if self.language == Language::Hlsl || self.literal(mip) == Some(0) {
            return size;
        }
        let mips = self.op(Op::Query(view, Query::Mips), &[]);
        let operands = [self.op(Op::ULess, &[mip, mips]), size, self.word(0)];
        self.op(Op::Select, &operands)
    }

    /// The length of a buffer, in the unit that the language counts it in.
    fn buffer_length(&mut self, node: &ir::Node) -> Option<Id> {
        let words = match node.op {
            Op::UDiv | Op::Shl => self.program[node.operands[0]].op,
            op => op,
        };
        let Op::Query(view, Query::Words) = words else { return None };
        let buffer = Buffer::Memory(Memory::View(view));
        let unit = match self.resources.counts_bytes(buffer) {
            true => (Op::Shl, 2),
            false => (Op::UDiv, self.resources.words(buffer).stride / 4),
        };
        let length = self.op(Op::Query(view, Query::Elements), &[]);
        let is_whole = match node.operands.get(1) {
            Some(&factor) => (node.op, self.program.literal(factor)?) == unit,
            None => unit == (Op::UDiv, 1),
        };
        let operands = [length, self.word(unit.1)];
        match (is_whole, node.operands.is_empty(), unit.0) {
            (true, ..) => Some(length),
            (_, true, Op::Shl) => Some(self.op(Op::UShr, &operands)),
            (_, true, _) => Some(self.op(Op::IMul, &operands)),
            _ => None,
        }
    }

    /// A read of the shader's table of constants. An index is taken to lie within it.
    fn table_entry(&mut self, node: &ir::Node) -> Option<Id> {
        let (program, rows) = (self.program, &self.resources.table);
        match (node.op, &node.operands[..]) {
            (Op::Pick, [index, entries @ ..]) if entries.len() == rows.len() => {
                let is_column = |&lane: &usize| {
                    entries
                        .iter()
                        .zip(rows)
                        .all(|(&it, row)| program.literal(it) == Some(row[lane]))
                };
                let start = Address::new(Buffer::Table, 4 * (0..4).find(is_column)? as i64);
                let address = start.plus(program, *index, 16);
                Some(self.add(Kind::Read(address.place), &self.all(&address.indices)))
            }
            (Op::Select, &[inside, entry, zero]) if program[entry].op == Op::Pick => {
                let (id, test) = (self.ids[entry.index()], &program[inside]);
                let is_bounds_check = test.op == Op::ULess
                    && test.operands[0] == program[entry].operands[0]
                    && program.literal(test.operands[1]) == Some(rows.len() as u32)
                    && program.literal(zero) == Some(0);
                (is_bounds_check && matches!(self[id].kind, Kind::Read(_))).then_some(id)
            }
            _ => None,
        }
    }

    pub fn word(&mut self, bits: u32) -> Id {
        self.add(Kind::Op(Op::Literal(bits)), &[])
    }

    pub fn float(&mut self, value: f32) -> Id {
        self.word(value.to_bits())
    }

    /// An operation, or the idiom that it completes.
    pub fn op(&mut self, op: Op, operands: &[Id]) -> Id {
        self.idiom(op, operands).unwrap_or_else(|| self.add(Kind::Op(op), operands))
    }

    pub fn add(&mut self, kind: Kind, operands: &[Id]) -> Id {
        self.ordered(kind, operands, None, None)
    }

    pub fn is_precise(&self) -> bool {
        self.program[self.value].is_precise
    }

    pub fn instruction(&self) -> Option<u32> {
        match self.program[self.value].span {
            Span::Instruction(number) if !self.instructions.is_empty() => Some(number),
            _ => None,
        }
    }

    pub fn is_flow(&self) -> bool {
        self.instruction()
            .is_some_and(|it| self.instructions[it as usize].opcode.family() == Family::Flow)
    }

    fn ordered(&mut self, kind: Kind, operands: &[Id], state: Option<Id>, guard: Option<Id>) -> Id {
        let key = (kind, Ids::from(operands), state);
        // What a loop made cannot be seen after it, and sharing what an arm made would hoist that.
        let is_seen = |node: &Node| {
            node.home.is_none_or(|it| self.open_loops.contains(&it))
                && self.instruction().is_none_or(|now| now <= node.arm_end)
        };
        match self.interned.get(&key) {
            Some(&id) if guard.is_none() && (self[id].is_free() || is_seen(&self[id])) => {
                return id;
            }
            _ => {}
        }
        let node = Node {
            state,
            guard,
            instruction: self.instruction(),
            home: self.open_loops.last().copied(),
            arm_end: self.instruction().map_or(u32::MAX, |it| self.arm_ends[it as usize]),
            is_flow: self.is_flow(),
            is_precise: self.is_precise(),
            ..Node::new(kind, operands)
        };
        let id = Id(self.nodes.len() as u32);
        self.graph.nodes.push(node);
        self.interned.insert(key, id);
        id
    }
}
