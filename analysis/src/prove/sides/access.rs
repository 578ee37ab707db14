//! Puts the two sides' addresses, indices and barriers in the same terms.

use super::{ORIGINAL, PORT, Sides, read::Reading};
use crate::prove::{Assumption, terms::Term};
use ir::{
    Access, Bounds, Fence, Hazard, Input, Layout, Memory, Node, Op, Operands, Output, Program,
    Reach, Value,
};
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};

/// No texture or typed buffer reaches this far, so all later addresses are alike.
const BEYOND: u32 = 1 << 28;

/// How the sides use their memories.
pub struct Memories {
    /// For each of the port's shared memories, the original's that it stands for.
    shared: Vec<u32>,
    /// Whether each of those has as many words as the original's.
    pub are_large_enough: bool,
    /// The buffers that are addressed in bytes, since a side does so or the sides' strides differ.
    in_bytes: BTreeSet<Memory>,
    /// The furthest that a fence of the original reaches, for each memory on which one matters.
    reaches: BTreeMap<Memory, Reach>,
    /// The shared memories in which each thread writes only its own element.
    private: BTreeSet<Memory>,
    /// The buffers of structures in which the port writes the same words of one element, whenever it
    /// writes any. Two threads cannot then share an element without a race.
    whole: BTreeSet<Memory>,
    /// The states that the side which is being read has loaded from.
    pub loaded: FxHashSet<Term>,
}

fn accesses(program: &Program) -> impl Iterator<Item = Access> {
    program.nodes.iter().filter_map(|node| match node.op {
        Op::Load(access) | Op::Store(access) | Op::Atomic(access, _) => Some(access),
        _ => None,
    })
}

/// Whether a value is the number of the thread within its group.
fn is_thread(program: &Program, value: Value) -> bool {
    match program[value].op {
        Op::Index(bounds) => {
            bounds.length >= program.header.threads.iter().product()
                && is_thread(program, program[value].operands[1])
        }
        Op::Input(Input::LocalId(0)) => program.header.threads[1..] == [1, 1],
        op => op == Op::Input(Input::LocalIndex),
    }
}

/// Whether an element is the thread's own wherever a condition has an outcome. FXC puts in the first
/// element for the first thread's.
fn is_own_element(program: &Program, element: Value, guards: &[(Value, bool)]) -> bool {
    let is_first_thread = |&(test, holds): &(Value, bool)| {
        let is = |[id, literal]: [Value; 2], bits| {
            is_thread(program, id) && program.literal(literal) == Some(bits)
        };
        match (program[test].op, &program[test].operands[..]) {
            (Op::ULess, &[a, b]) => holds && is([a, b], 1),
            (Op::IEqual, &[a, b]) => holds && (is([a, b], 0) || is([b, a], 0)),
            _ => false,
        }
    };
    is_thread(program, element)
        || (program.literal(element) == Some(0) && guards.iter().any(is_first_thread))
}

/// Whether the number of a word is worked out from a count of bytes.
fn is_from_bytes(program: &Program, word: Value) -> bool {
    let is_quarter = |it: Value| {
        program[it].op == Op::UShr && program.literal(program[it].operands[1]) == Some(2)
    };
    is_quarter(word)
        || (program[word].op == Op::IAdd && program[word].operands.iter().copied().any(is_quarter))
}

fn stored_whole(program: &Program) -> BTreeSet<Memory> {
    let mut places = BTreeMap::new();
    for node in &program.nodes {
        let Some(memory @ Memory::View(_)) = node.op.writes() else { continue };
        let place = match (node.op, &node.operands[..]) {
            (Op::Fence(..), _) => continue,
            (
                Op::Store(Access { layout: Layout::Words { stride: 2.. }, .. }),
                &[_, guard, element, word, _],
            ) => program.literal(word).map(|_| [guard, element]),
            _ => None,
        };
        let known = places.entry(memory).or_insert(place);
        *known = known.filter(|_| *known == place);
    }
    places.into_iter().filter_map(|(memory, place)| place.map(|_| memory)).collect()
}

impl Memories {
    pub fn of(programs: [&Program; 2]) -> Self {
        // Any pairing of shared memories is sound. Sides that use them in one order get the right one.
        let [theirs, ours] = programs.map(|program| {
            let mut order = Vec::new();
            for access in accesses(program) {
                if let Memory::Shared(index) = access.memory
                    && !order.contains(&index)
                {
                    order.push(index);
                }
            }
            order
        });
        let [their_sizes, our_sizes] = programs.map(|it| &it.header.shared);
        let mut shared =
            Vec::from_iter((0..our_sizes.len()).map(|at| (their_sizes.len() + at) as u32));
        ours.iter().zip(&theirs).for_each(|(&own, &other)| shared[own as usize] = other);
        let fits =
            |(&own, &other): (&u32, &u32)| our_sizes[own as usize] >= their_sizes[other as usize];
        let are_large_enough = ours.iter().zip(&theirs).all(fits);
        let mut own = Self {
            shared,
            are_large_enough,
            in_bytes: BTreeSet::new(),
            reaches: BTreeMap::new(),
            private: theirs.iter().map(|&it| Memory::Shared(it)).collect(),
            whole: stored_whole(programs[PORT]),
            loaded: FxHashSet::default(),
        };

        let mut strides = BTreeMap::new();
        for (side, node) in
            (0..2).flat_map(|side| programs[side].nodes.iter().map(move |it| (side, it)))
        {
            let (Op::Load(access) | Op::Store(access) | Op::Atomic(access, _)) = node.op else {
                continue;
            };
            let (Layout::Words { stride }, memory) =
                (access.layout, own.memory(side, access.memory))
            else {
                continue;
            };
            let element = node.operands[if node.op.writes().is_some() { 2 } else { 1 }];
            if *strides.entry(memory).or_insert(stride) != stride
                || (stride == 1 && is_from_bytes(programs[side], element))
            {
                own.in_bytes.insert(memory);
            }
        }
        for (side, node) in
            (0..2).flat_map(|side| programs[side].nodes.iter().map(move |it| (side, it)))
        {
            if let Op::Store(access) | Op::Atomic(access, _) = node.op
                && (matches!(node.op, Op::Atomic(..))
                    || !is_own_element(
                        programs[side],
                        node.operands[2],
                        &[(node.operands[1], true)],
                    ))
            {
                own.private.remove(&own.memory(side, access.memory));
            }
        }
        let nodes = &programs[ORIGINAL].nodes;
        let reads =
            |op: Op, memory| matches!(op, Op::Load(it) | Op::Atomic(it, _) if it.memory == memory);
        for node in nodes {
            // Waiting alone keeps a read before a write, but does not order two writes.
            if let Op::Fence(memory, Fence { reach, .. }) = node.op
                && own.reaches.get(&memory).is_none_or(|&known| known < reach)
                && (reach > Reach::Thread || nodes.iter().any(|it| reads(it.op, memory)))
            {
                own.reaches.insert(memory, reach);
            }
        }
        own
    }

    pub fn memory(&self, side: usize, memory: Memory) -> Memory {
        match memory {
            Memory::Shared(index) if side == PORT => Memory::Shared(self.shared[index as usize]),
            _ => memory,
        }
    }

    pub fn output(&self, side: usize, output: Output) -> Output {
        match output {
            Output::Memory(memory) => Output::Memory(self.memory(side, memory)),
            _ => output,
        }
    }
}

impl Sides<'_> {
    /// The term of a node that has to do with memory or with an index.
    pub(super) fn access(
        &mut self,
        reading: &Reading,
        value: Value,
        operands: &mut Operands,
    ) -> Option<Term> {
        let (side, op) = (reading.side, reading.program[value].op);
        // The state is selected by the same conditions, so the guard adds nothing.
        if op.writes().is_some() {
            operands[1] = self.terms.truth(true);
        }
        let op = match op {
            Op::Index(bounds) => {
                return Some(self.index(reading, value, bounds, [operands[0], operands[1]]));
            }
            Op::Pick => return Some(self.pick(reading, value, operands)),

            Op::Initial(memory) => {
                let memory = self.memories.memory(side, memory);
                let is_zeroed = side == PORT
                    && reading.program.header.clears_shared
                    && matches!(memory, Memory::Shared(_));
                if let Some(state) = is_zeroed.then(|| self.zeroed(memory)).flatten() {
                    return Some(state);
                }
                Op::Initial(memory)
            }
            Op::Load(access) => {
                let access = self.address(side, access, &mut operands[1..]);
                let element = reading.program[value].operands[1];
                if self.memories.private.contains(&access.memory)
                    && is_own_element(reading.program, element, self.guards[side].of_node(value))
                {
                    self.own_element(access, &mut operands[1]);
                    return Some(self.terms.private_load(
                        access,
                        operands[0],
                        [operands[1], operands[2]],
                    ));
                }
                self.note_load(operands[0]);
                Op::Load(access)
            }
            Op::Atomic(access, atomic) => {
                Op::Atomic(self.address(side, access, &mut operands[2..]), atomic)
            }
            Op::Store(access) => {
                let end = operands.len() - access.layout.words();
                if self.options.floats.contains(&Output::Memory(access.memory)) {
                    operands[end..].iter_mut().for_each(|it| *it = self.terms.float(*it));
                }
                let access = self.address(side, access, &mut operands[2..end]);
                if self.memories.private.contains(&access.memory) {
                    self.own_element(access, &mut operands[2]);
                }
                // A structure that is loaded, changed in part and stored whole.
                if self.memories.whole.contains(&access.memory)
                    && self.terms.is_write_back(access, operands)
                {
                    return Some(operands[0]);
                }
                Op::Store(access)
            }
            // A port may order more than the original does.
            Op::Fence(memory, fence) => {
                let memory = self.memories.memory(side, memory);
                let Some(&reach) = self.memories.reaches.get(&memory) else {
                    return Some(operands[0]);
                };
                let reach = fence.reach.min(reach);
                // A second barrier is idle, unless it keeps a load before other threads' later stores.
                if matches!(self.terms[operands[0]].op, Op::Fence(_, it) if it.waits && it.reach >= reach)
                    && !self.memories.loaded.contains(&operands[0])
                {
                    return Some(operands[0]);
                }
                // So is a first one that reaches less far, as WGSL's barrier for another memory does.
                if let (Op::Fence(_, first), &[before, guard]) =
                    (self.terms[operands[0]].op, &self.terms[operands[0]].operands[..])
                    && (fence.waits && first.reach < reach && guard == operands[1])
                    && !self.memories.loaded.contains(&operands[0])
                {
                    operands[0] = before;
                }
                Op::Fence(memory, Fence { reach, ..fence })
            }
            _ => return None,
        };
        Some(self.terms.make(op, operands))
    }

    /// Spells the first thread's element as every thread's is.
    fn own_element(&mut self, access: Access, element: &mut Term) {
        if !self.memories.in_bytes.contains(&access.memory) {
            *element = self.terms.make(Op::Input(Input::LocalIndex), &[]);
        }
    }

    /// The state in which the port finds a shared memory that its language fills with zeros: that of
    /// an original which begins by doing so, unless the port does too.
    fn zeroed(&self, memory: Memory) -> Option<Term> {
        let is_zero = |node: &Node| {
            self.programs[PORT].literal(node.operands[node.operands.len() - 1]) == Some(0)
        };
        let first = self.programs[PORT].nodes.iter().find(|it| {
            matches!(it.op, Op::Store(access) | Op::Atomic(access, _) if self.memories.memory(PORT, access.memory) == memory)
        })?;
        let is_idle = matches!(first.op, Op::Store(_)) && is_zero(first);
        let fence = self.logs[ORIGINAL].iter().map(|it| it.1).find(|&it| {
            matches!(self.terms[it].op, Op::Fence(own, Fence { waits: true, .. }) if own == memory)
        })?;
        let (mut state, mut stores) = (self.terms[fence].operands[0], 0);
        while self.terms[state].op != Op::Initial(memory) {
            let (op, operands) = (self.terms[state].op, &self.terms[state].operands);
            (matches!(op, Op::Store(_))
                && self.terms.literal(operands[operands.len() - 1]) == Some(0))
            .then_some(())?;
            (state, stores) = (operands[0], stores + 1);
        }
        (stores > 0 && !is_idle).then_some(fence)
    }

    fn note_load(&mut self, state: Term) {
        if self.memories.loaded.insert(state)
            && let Some([_, yes, no]) = self.terms.operands(state, Op::Select)
        {
            self.note_load(yes);
            self.note_load(no);
        }
    }

    /// Rewrites an address, which may be followed by other operands.
    fn address(&mut self, side: usize, access: Access, address: &mut [Term]) -> Access {
        let memory = self.memories.memory(side, access.memory);
        let layout = match access.layout {
            // Vulkan counts in bytes, whatever the port's types are.
            Layout::Words { stride } if self.memories.in_bytes.contains(&memory) => {
                let parts = [(address[0], stride), (address[1], 1)];
                let bytes = parts
                    .map(|(count, words)| self.terms.with(Op::IMul, count, words.wrapping_mul(4)));
                (address[0], address[1]) = (self.terms.make(Op::IAdd, &bytes), self.terms.word(0));
                Layout::Words { stride: 1 }
            }
            Layout::Words { .. } => access.layout,
            Layout::Typed | Layout::Texels(_) => {
                address[..access.layout.axes()]
                    .iter_mut()
                    .for_each(|it| *it = self.terms.with(Op::UMin, *it, BEYOND));
                access.layout
            }
        };
        Access { memory, layout }
    }

    fn index(
        &mut self,
        reading: &Reading,
        node: Value,
        bounds: Bounds,
        [path, index]: [Term; 2],
    ) -> Term {
        let (side, given) = (reading.side, self.given(reading, node));
        let is_inside = self.terms.with(Op::ULess, index, bounds.length);
        let (original, arrays) = (self.programs[ORIGINAL], self.options.whole_arrays.as_ref());
        let extent =
            bounds.extent.filter(|_| side == PORT && self.terms.literal(is_inside).is_none());
        let is_covered = extent.zip(arrays).is_some_and(|(extent, arrays)| {
            match self.memories.memory(side, extent.memory) {
                Memory::Shared(at) => {
                    extent.start == 0
                        && original
                            .header
                            .shared
                            .get(at as usize)
                            .is_some_and(|&it| it <= extent.end)
                }
                _ => arrays.contains(&extent),
            }
        });
        if is_covered {
            self.assumptions.insert(Assumption::IndicesInBounds);
            return index;
        }
        let elsewhere = self.terms.not(path);
        let holds = self.terms.make(Op::Or, &[elsewhere, is_inside]);
        match bounds.clamps {
            true if self.terms.implies(&given, holds) => index,
            true => self.terms.with(Op::UMin, index, bounds.length.saturating_sub(1)),
            false => self.defined(reading, node, Hazard::Index, [holds, index]),
        }
    }

    /// Keeps the original's reads of tables: bare ones, and those of bytecode's table of constants,
    /// which give zero outside it.
    pub(super) fn note_table(&mut self, reading: &Reading, value: Value, term: Term) {
        let (program, node) = (reading.program, &reading.program[value]);
        let pick = match (node.op, &node.operands[..]) {
            (Op::Pick, _) if !self.is_table_of_constants(program, value) => value,
            (Op::Select, &[_, pick, _]) if self.is_table_of_constants(program, pick) => pick,
            _ => return,
        };
        let pick = if pick == value { term } else { reading.term(pick) };
        if reading.side == ORIGINAL && self.terms[pick].op == Op::Pick {
            self.tables.entry(self.terms[pick].operands[0]).or_default().push([pick, term]);
        }
    }

    /// Whether a read of a table is followed by the selection that bytecode's table of constants has.
    fn is_table_of_constants(&self, program: &Program, pick: Value) -> bool {
        let own = &program[pick];
        let selects = |node: &Node| match (node.op, &node.operands[..]) {
            (Op::Select, &[test, element, outside])
                if element == pick && program[test].op == Op::ULess =>
            {
                let [index, length] = [0, 1].map(|at| program[test].operands[at]);
                let fits = program.literal(length) == Some(own.operands.len() as u32 - 1);
                // A test that the shader makes for itself is an instruction of its own.
                let is_implied = program.nodes[test.index().saturating_sub(4)..]
                    .iter()
                    .take(12)
                    .any(|it| it.op == Op::Pick && it.span == program[test].span);
                index == own.operands[0]
                    && fits
                    && is_implied
                    && program.literal(outside) == Some(0)
            }
            _ => false,
        };
        own.op == Op::Pick && program.nodes[pick.index()..].iter().take(4).any(selects)
    }

    /// Where the original indexes a table of the same elements, it is taken to stay within them, so
    /// the port's bounds on the index do not matter.
    fn pick(&mut self, reading: &Reading, value: Value, operands: &mut Operands) -> Term {
        let bounded = self.terms.make(Op::Pick, operands);
        if reading.side == ORIGINAL || self.is_table_of_constants(reading.program, value) {
            return bounded;
        }
        let index = &reading.program[reading.program[value].operands[0]];
        operands[0] = if matches!(index.op, Op::Index(_)) {
            reading.term(index.operands[1])
        } else {
            operands[0]
        };
        let free = self.terms.make(Op::Pick, operands);
        let own =
            Some(self.terms[free].operands.clone()).filter(|_| self.terms[free].op == Op::Pick);
        let Some((own, tables)) =
            own.and_then(|own| Some((own.clone(), self.tables.get(&own[0])?.clone())))
        else {
            return bounded;
        };
        let (given, is_inside) =
            (self.given(reading, value), self.terms.with(Op::ULess, own[0], own.len() as u32 - 1));
        let is_safe = self.terms.implies(&given, is_inside);
        // Bytecode pads its shorter tables with zeros, but those cannot be told from entries.
        let fits = |&[pick, term]: &[Term; 2]| {
            let is_unwritten =
                |it| self.terms[self.terms.word_of(it).unwrap_or(it)].op == Op::Undefined;
            // Past the end of a bare table the original is undefined, so the port's may be longer.
            let length = if pick == term {
                own.len().min(self.terms[pick].operands.len())
            } else {
                own.len()
            };
            self.terms[pick].operands.split_at_checked(length).is_some_and(|(theirs, rest)| {
                theirs.iter().zip(&own).all(|(&it, &own)| it == own || is_unwritten(it))
                    && (is_safe || rest.is_empty())
            })
        };
        let Some([_, term]) = tables.into_iter().rfind(fits) else { return bounded };
        self.assumptions.extend((!is_safe && term != free).then_some(Assumption::IndicesInBounds));
        term
    }
}
