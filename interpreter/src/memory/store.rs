//! Writable memory: a UAV's resource, a counter, or a group's shared memory.

use super::ledger::{Access, Atomic, Cell, Hazard};
use crate::{Reason, Undefined, Vector};
use d3d11::{Format, ResourceId};
use rustc_hash::FxHashMap;
use std::{collections::BTreeSet, ops::Range};

#[derive(Clone, Default)]
pub struct Store {
    pub bytes: Vec<u8>,
    /// Why a word that nothing has written is undefined.
    pub initially: Option<Undefined>,
    /// Why all of it is undefined, whatever is written later.
    pub ruined: Option<Undefined>,
    pub hazards: BTreeSet<Hazard>,
    /// The writes that could have come before an earlier read, by [`Self::key`]. A replay starts with them.
    pub overtaking: FxHashMap<(u64, usize), Vec<Access>>,
    /// By byte offset. Sparse, since a run may touch little of a large resource.
    cells: FxHashMap<usize, Cell>,
}

/// A UAV's resource, or a counter, as it stands after the runs since it was bound.
#[derive(Clone, Copy)]
pub struct Written<'a> {
    /// Which one it is.
    pub resource: ResourceId,
    pub(super) store: &'a Store,
}

impl<'a> Written<'a> {
    /// All of its bytes, in its own format and layout.
    pub fn bytes(self) -> &'a [u8] {
        &self.store.bytes
    }

    /// The bytes that are undefined, in order.
    pub fn undefined(self) -> Vec<(Range<usize>, Undefined)> {
        if let Some(why) = self.store.ruined {
            return vec![(0..self.store.bytes.len(), why)];
        }
        let cells = self.store.cells.iter();
        let mut ranges: Vec<_> = cells
            .filter_map(|(&at, cell)| Some((at..at + usize::from(cell.len), cell.undefined?)))
            .collect();
        ranges.sort_by_key(|(range, _)| range.start);
        ranges
    }
}

/// The little-endian word at a byte offset.
pub fn word_at(bytes: &[u8], at: usize) -> u32 {
    bytes[at..].first_chunk().map_or(0, |word| u32::from_le_bytes(*word))
}

impl Store {
    /// Starts again with these bytes. Hazards are kept.
    pub fn reset(&mut self, bytes: impl IntoIterator<Item = u8>) {
        self.bytes.clear();
        self.bytes.extend(bytes);
        self.cells.clear();
        self.ruined = None;
    }

    pub fn ruin(&mut self, why: Undefined) {
        self.ruined.get_or_insert(why);
    }

    fn cell(&mut self, at: usize, len: usize) -> (&mut Cell, &mut BTreeSet<Hazard>) {
        let fresh = || Cell::new(len as u8, self.initially);
        (self.cells.entry(at).or_insert_with(fresh), &mut self.hazards)
    }

    fn read(&mut self, at: usize, len: usize, access: Access) -> Option<Undefined> {
        let (cell, hazards) = self.cell(at, len);
        let undefined = cell.read(access, hazards);
        let mut writes = self.overtaking.get(&self.key(at, access)).into_iter().flatten();
        let is_raced = writes.any(|&write| access.unordered_with(write));
        self.ruined.or(undefined).or(is_raced.then(|| access.undefined(Reason::Race)))
    }

    /// Each group has shared memory of its own, and only that starts out undefined.
    fn key(&self, at: usize, access: Access) -> (u64, usize) {
        (self.initially.map_or(0, |_| access.group), at)
    }

    /// The cell that is about to be written.
    fn target(
        &mut self,
        at: usize,
        len: usize,
        write: Access,
    ) -> (&mut Cell, &mut BTreeSet<Hazard>) {
        if self.cell(at, len).0.is_overtaken_by(write) {
            self.overtaking.entry(self.key(at, write)).or_default().push(write);
        }
        self.cell(at, len)
    }

    /// Writes a word, or an element that is smaller.
    pub fn write(&mut self, at: usize, bytes: &[u8], undefined: Option<Undefined>, access: Access) {
        let place = &mut self.bytes[at..at + bytes.len()];
        let changes = place != bytes;
        place.copy_from_slice(bytes);
        let (cell, hazards) = self.target(at, bytes.len(), access);
        cell.write(access, undefined, changes, hazards);
    }

    pub fn load_word(&mut self, at: usize, access: Access) -> (u32, Option<Undefined>) {
        (word_at(&self.bytes, at), self.read(at, 4, access))
    }

    pub fn load_element(&mut self, at: usize, format: Format, access: Access) -> Vector {
        let mut texel = Vector::from(format.decode(&self.bytes[at..]));
        for word in 0..format.block_bytes().div_ceil(4) {
            let undefined = self.read(at + 4 * word, format.block_bytes().min(4), access);
            channels_in(format, word).for_each(|c| texel.undefined[c] = undefined);
        }
        texel
    }

    pub fn store_element(&mut self, at: usize, format: Format, texel: &Vector, access: Access) {
        let mut element = [0; 16];
        format.encode(texel.bits, &mut element);
        for (word, bytes) in element[..format.block_bytes()].chunks(4).enumerate() {
            let undefined = channels_in(format, word).find_map(|c| texel.undefined[c]);
            self.write(at + 4 * word, bytes, undefined, access);
        }
    }

    /// Replaces a word with a function of it, and gives the old one.
    pub fn update(
        &mut self,
        at: usize,
        (atomic, function): (Atomic, impl FnOnce(u32) -> u32),
        operand: Option<Undefined>,
        returned: bool,
        access: Access,
    ) -> (u32, Option<Undefined>) {
        let old = word_at(&self.bytes, at);
        self.bytes[at..at + 4].copy_from_slice(&function(old).to_le_bytes());
        let (cell, hazards) = self.target(at, 4, access);
        let undefined = cell.update(access, atomic, operand, returned, hazards);
        (old, self.ruined.or(undefined))
    }
}

/// The channels that one word of an element holds.
fn channels_in(format: Format, word: usize) -> impl Iterator<Item = usize> {
    (0..4).filter(move |&c| {
        format.stored_channels()[c]
            && format.channel(c).map_or(0, |at| at.offset as usize / 32) == word
    })
}
