//! A write-back cache of register lanes.
//!
//! Within a run of blocks that has one way in, a lane is just the [`Value`] last put there. Only a
//! lane that is live across a branch gets a private variable, its *home*.

use super::values::{Value, Values};
use super::writer::{Id, UINT};
use crate::OperandKind;
use rustc_hash::FxHashMap;

/// How many `v#`, `o#` or `vpc#` a stage can have.
pub const INTERFACE_REGISTERS: u32 = 32;

/// A register of four lanes. Those of the four files take turns, so that low numbers need few rows.
#[derive(Clone, Copy)]
pub struct Row(u32);

impl Row {
    pub const DEPTH: Self = Self(0);
    pub const COVERAGE: Self = Self(1);
    pub const STENCIL: Self = Self(2);
    /// Its x is the instance of the hull phase that is running.
    pub const PHASE_INSTANCE: Self = Self(3);
    /// Its x counts the vertices that a geometry shader has emitted.
    pub const EMITTED: Self = Self(4);

    pub const fn temp(register: u32) -> Self {
        Self(Self::EMITTED.0 + 1 + 4 * register)
    }

    pub const fn input(register: u32) -> Self {
        Self(Self::temp(register).0 + 1)
    }

    pub const fn output(register: u32) -> Self {
        Self(Self::temp(register).0 + 2)
    }

    pub const fn patch(register: u32) -> Self {
        Self(Self::temp(register).0 + 3)
    }

    const fn lane(self, lane: usize) -> usize {
        4 * self.0 as usize + lane
    }
}

#[derive(Clone, Copy)]
struct Lane {
    value: Value,
    /// The value is current while this is the cache's epoch.
    epoch: u32,
    home: Id,
    dirty: bool,
}

const EMPTY: Lane = Lane { value: Value::ZERO, epoch: 0, home: Id::NONE, dirty: false };

fn add_row(lanes: &mut Vec<Lane>) -> Row {
    lanes.extend([EMPTY; 4]);
    Row(lanes.len() as u32 / 4 - 1)
}

#[derive(Default)]
pub struct Registers {
    lanes: Vec<Lane>,
    dirty: Vec<usize>,
    epoch: u32,
    /// Rows of elements of constant buffers, and of other registers that have no fixed one.
    constants: FxHashMap<[u32; 3], Row>,
}

impl Registers {
    /// Starts empty, for files of up to `count` registers each.
    pub fn begin(&mut self, count: u32) {
        self.lanes.clear();
        self.lanes.resize(Row::temp(count).lane(0), EMPTY);
        self.dirty.clear();
        self.constants.clear();
        self.epoch = EMPTY.epoch + 1;
    }

    /// The row that caches the constant which has this key.
    pub fn row_for(&mut self, key: [u32; 3]) -> Row {
        *self.constants.entry(key).or_insert_with(|| add_row(&mut self.lanes))
    }

    /// The row of a register that has no fixed one.
    pub fn row_of(&mut self, kind: OperandKind, register: u32) -> Row {
        self.row_for([u32::MAX, kind as u32, register])
    }

    /// A row that no operand names.
    pub fn spare_row(&mut self) -> Row {
        add_row(&mut self.lanes)
    }

    #[inline]
    pub fn cached(&self, row: Row, lane: usize) -> Option<Value> {
        let lane = &self.lanes[row.lane(lane)];
        (lane.epoch == self.epoch).then_some(lane.value)
    }

    /// Notes a value that was loaded, and so needs no writing back.
    #[inline]
    pub fn remember(&mut self, row: Row, lane: usize, value: Value) -> Value {
        let lane = &mut self.lanes[row.lane(lane)];
        (lane.value, lane.epoch) = (value, self.epoch);
        value
    }

    #[inline]
    pub fn get(&mut self, values: &mut Values, row: Row, lane: usize) -> Value {
        self.cached(row, lane).unwrap_or_else(|| self.load(values, row, lane))
    }

    #[inline(never)]
    fn load(&mut self, values: &mut Values, row: Row, lane: usize) -> Value {
        let loaded = values.w.load(UINT, self.home(values, row.lane(lane)));
        self.remember(row, lane, values.untyped(loaded))
    }

    #[inline]
    pub fn set(&mut self, row: Row, lane: usize, value: Value) {
        self.remember(row, lane, value);
        if !std::mem::replace(&mut self.lanes[row.lane(lane)].dirty, true) {
            self.dirty.push(row.lane(lane));
        }
    }

    /// Stores every changed lane in its home, as is due before any branch.
    pub fn write_back(&mut self, values: &mut Values) {
        for position in 0..self.dirty.len() {
            let lane = self.dirty[position];
            values.w.store(self.home(values, lane), values.bits(self.lanes[lane].value));
        }
        self.drop_changes();
    }

    fn drop_changes(&mut self) {
        for lane in self.dirty.drain(..) {
            self.lanes[lane].dirty = false;
        }
    }

    /// Empties the cache, as is due where paths join.
    pub fn forget(&mut self, values: &mut Values) {
        self.drop_changes();
        self.epoch += 1;
        values.forget();
    }

    fn home(&mut self, values: &Values, lane: usize) -> Id {
        let home = &mut self.lanes[lane].home;
        if *home == Id::NONE {
            *home = values.w.private_word();
        }
        *home
    }
}
