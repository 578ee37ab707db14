//! Loads, stores and atomics. What is written lies over what the world holds.
//!
//! A state has no bits. It is undefined once the lane may have written anywhere in its memory.

use super::{Evaluator, Fetched, Observer, Undefined, Word, World};
use crate::{Access, Atomic, Hazard, Layout, Memory, Node, Op, Value};
use d3d11::Texel;
use rustc_hash::FxHashMap;
use std::array;

/// A word of a buffer or of shared memory, or a texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    /// What it is part of.
    pub memory: Memory,
    /// The number of a word, or the operands of a texel's address. The rest are zero.
    pub address: [u32; 4],
}

/// The cells that have been written.
pub type Written = FxHashMap<Cell, Change>;

/// What a cell held and holds. One that is a word has it first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    /// Before the run.
    pub before: Texel,
    /// After its last write.
    pub now: [Word; 4],
}

impl Node {
    /// The operands that make the address of a load, a store or an atomic. Other nodes have none.
    pub fn address(&self) -> &[Value] {
        let data = match self.op {
            Op::Load(_) => return &self.operands[1..],
            Op::Store(access) => access.layout.words(),
            Op::Atomic(_, Atomic::CompareExchange) => 2,
            Op::Atomic(..) => 1,
            _ => return &[],
        };
        &self.operands[2..self.operands.len() - data]
    }
}

impl Cell {
    /// The one that the words of an address name.
    pub fn new(Access { memory, layout }: Access, address: impl IntoIterator<Item = u32>) -> Self {
        let mut words = address.into_iter();
        let address: [u32; 4] = array::from_fn(|_| words.next().unwrap_or(0));
        let Layout::Words { stride } = layout else { return Self { memory, address } };
        Self {
            memory,
            address: [address[0].saturating_mul(stride).saturating_add(address[1]), 0, 0, 0],
        }
    }
}

impl Evaluator<'_> {
    /// What a cell holds before the run, as seen with an address of `operands` words.
    fn initial(
        &self,
        world: &dyn World,
        lane: usize,
        (cell, layout): (Cell, Layout),
        operands: usize,
    ) -> Fetched {
        let word = match (cell.memory, layout) {
            (Memory::Shared(at), _) => {
                (cell.address[0] < self.program.header.shared[at as usize]).then_some(0)
            }
            (Memory::View(view), Layout::Typed | Layout::Texels(_)) => {
                return world.texel(lane, view, &cell.address[..operands]);
            }
            (memory, _) => world.word(lane, memory, cell.address[0]),
        };
        Fetched { texel: [word.unwrap_or(0), 0, 0, 0], is_inside: word.is_some() }
    }

    pub(super) fn load(&mut self, value: Value, access: Access, world: &dyn World) {
        let operands = &self.program[value].operands;
        self.columns.clear(value);
        let needed = self.needy_lanes(value);
        self.accesses += needed.len() as u64;
        for lane in needed {
            let (words, _) = self.find(value, access, &operands[1..], lane, world);
            let doubt = self.doubt(operands, lane);
            for (nth, word) in words.into_iter().enumerate().take(access.layout.words()) {
                self.columns.set(value, nth, lane, word.doubted(doubt));
            }
        }
    }

    /// A store, or an atomic.
    pub(super) fn store(
        &mut self,
        value: Value,
        access: Access,
        atomic: Option<Atomic>,
        world: &dyn World,
        observer: &mut dyn Observer,
    ) {
        let node = &self.program[value];
        let (before, address) = (&node.operands[..2], node.address());
        let data = &node.operands[2 + address.len()..];
        self.columns.clear(value);
        let is_doubted = before.iter().any(|&it| self.columns.has_undefined(it));
        for lane in 0..self.batch.lanes() {
            if !is_doubted && self.columns.words(before[1])[lane] == 0 {
                continue;
            }
            self.accesses += 1;
            let mut state = Word::default().doubted(self.doubt(before, lane));
            if self.columns.words(before[1])[lane] != 0 && observer.allows(value, lane) {
                state = state.doubted(self.doubt(address, lane));
                let (found, cell) = self.find(value, access, address, lane, world);
                let mut words: [Word; 4] = array::from_fn(|at| {
                    data.get(at).map(|&it| self.columns.word(it, lane)).unwrap_or_default()
                });
                let outside = cell.is_none().then(|| Undefined::new(Hazard::Index, value));
                if let Some(atomic) = atomic {
                    self.columns.set(
                        value,
                        1,
                        lane,
                        found[0].doubted(state.undefined.max(outside)),
                    );
                    let bits =
                        atomic.apply(found[0].bits, words[0].bits, words[data.len() - 1].bits);
                    let kept = found[0].undefined.filter(|_| atomic != Atomic::Exchange);
                    words = found;
                    words[0] = Word { bits, undefined: self.doubt(data, lane).max(kept) };
                }
                match cell {
                    Some(cell) => self.write(access.layout, cell, [found, words], lane, world),
                    None if matches!(access.memory, Memory::Shared(_)) => {
                        state = state.doubted(outside)
                    }
                    None => {}
                }
            }
            self.columns.set(value, 0, lane, state);
        }
    }

    fn write(
        &mut self,
        layout: Layout,
        cell: Cell,
        [found, mut words]: [[Word; 4]; 2],
        lane: usize,
        world: &dyn World,
    ) {
        if let (Memory::View(view), Layout::Typed | Layout::Texels(_)) = (cell.memory, layout) {
            let kept = world.stored(view, words.map(|it| it.bits));
            words.iter_mut().zip(kept).for_each(|(word, bits)| word.bits = bits);
        }
        let written = match cell.memory {
            Memory::Shared(_) => &mut self.shared[lane / self.batch.team],
            _ => &mut self.views[lane / self.batch.trial()],
        };
        let first = Change { before: found.map(|it| it.bits), now: words };
        written.entry(cell).or_insert(first).now = words;
    }

    /// What an address holds now, and its cell if the memory has one there.
    fn find(
        &self,
        value: Value,
        access: Access,
        address: &[Value],
        lane: usize,
        world: &dyn World,
    ) -> ([Word; 4], Option<Cell>) {
        let cell = Cell::new(access, address.iter().map(|&it| self.columns.words(it)[lane]));
        let is_shared = matches!(access.memory, Memory::Shared(_));
        let written = match is_shared {
            true => &self.shared[lane / self.batch.team],
            false => &self.views[lane / self.batch.trial()],
        };
        if let Some(change) = written.get(&cell) {
            return (change.now, Some(cell));
        }
        let Fetched { texel, is_inside } =
            self.initial(world, lane, (cell, access.layout), address.len());
        let hazard = if is_inside { Hazard::Unwritten } else { Hazard::Index };
        let is_undefined = is_shared && !(is_inside && self.program.header.clears_shared);
        let undefined = is_undefined.then(|| Undefined::new(hazard, value));
        (texel.map(|bits| Word { bits, undefined }), is_inside.then_some(cell))
    }

    fn doubt(&self, operands: &[Value], lane: usize) -> Option<Undefined> {
        operands.iter().map(|&it| self.columns.word(it, lane).undefined).max()?
    }
}
