//! Who has touched each word of writable memory, to find results that depend on timing.

use crate::{Reason, Undefined};
use std::{collections::BTreeSet, fmt};

/// A pair of instructions whose order between invocations can change a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Hazard {
    /// What they do.
    pub kind: HazardKind,
    /// Their numbers, in the order that they ran in here.
    pub instructions: [u32; 2],
}

/// How two invocations meet on a word, with no barrier between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
#[allow(missing_docs, reason = "the phrases describe the variants")]
pub enum HazardKind {
    #[strum(to_string = "two invocations write different values to one word")]
    WriteWrite,
    #[strum(to_string = "one invocation reads a word that another writes")]
    ReadWrite,
    #[strum(to_string = "the order of atomics decides a word")]
    AtomicOrder,
    #[strum(to_string = "the order of atomics decides what one returns")]
    AtomicResult,
    #[strum(to_string = "the order of invocations decides what a counter returns")]
    Counter,
}

impl fmt::Display for Hazard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.instructions {
            [first, second] if first == second => write!(f, "{} (instruction {first})", self.kind),
            [first, second] => write!(f, "{} (instructions {first} and {second})", self.kind),
        }
    }
}

/// Who touches memory, and when. A vertex or pixel is a group of its own.
#[derive(Clone, Copy)]
pub struct Access {
    pub group: u64,
    pub lane: u32,
    /// How many barriers that order this memory the group has passed.
    pub epoch: u32,
    pub instruction: u32,
}

impl Access {
    const SEVERAL_GROUPS: u64 = u64::MAX;
    const SEVERAL_LANES: u32 = u32::MAX;

    pub fn unordered_with(self, later: Self) -> bool {
        self.group != later.group || self.epoch == later.epoch && self.lane != later.lane
    }

    pub fn undefined(self, reason: Reason) -> Undefined {
        Undefined::new(reason, self.instruction)
    }
}

/// The accesses of one kind that a later one could still overtake, folded into one.
#[derive(Clone, Copy, Default)]
struct History(Option<Access>);

impl History {
    fn record(&mut self, mut access: Access) {
        if let Some(earlier) = self.0.filter(|earlier| earlier.unordered_with(access)) {
            access.lane = Access::SEVERAL_LANES;
            if earlier.group != access.group {
                access.group = Access::SEVERAL_GROUPS;
            }
        }
        self.0 = Some(access);
    }

    /// Whether `access` could have come first, in which case the hazard is noted.
    fn races(self, access: Access, kind: HazardKind, hazards: &mut BTreeSet<Hazard>) -> bool {
        let earlier = self.0.filter(|earlier| earlier.unordered_with(access));
        hazards.extend(earlier.map(|earlier| Hazard {
            kind,
            instructions: [earlier.instruction, access.instruction],
        }));
        earlier.is_some()
    }
}

/// Atomics of one operation give the same word in any order, except for [`Self::Exchange`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Atomic {
    And,
    Or,
    Xor,
    Add,
    SignedMin,
    SignedMax,
    Min,
    Max,
    Exchange,
    Count,
}

/// What is known of one word, or of one element that is smaller.
#[derive(Clone, Copy, Default)]
pub struct Cell {
    pub undefined: Option<Undefined>,
    /// Its size in bytes.
    pub len: u8,
    reads: History,
    writes: History,
    atomics: History,
    /// The atomics that returned the word.
    results: History,
    last_atomic: Option<Atomic>,
}

impl Cell {
    pub fn new(len: u8, undefined: Option<Undefined>) -> Self {
        Self { len, undefined, ..Self::default() }
    }

    /// Why the value read is undefined, if it is.
    pub fn read(&mut self, access: Access, hazards: &mut BTreeSet<Hazard>) -> Option<Undefined> {
        let raced = self.writes.races(access, HazardKind::ReadWrite, hazards)
            | self.atomics.races(access, HazardKind::ReadWrite, hazards);
        self.reads.record(access);
        raced.then(|| access.undefined(Reason::Race)).or(self.undefined)
    }

    /// Whether a write could have come before a read that has been made.
    pub fn is_overtaken_by(&self, write: Access) -> bool {
        self.reads.0.is_some_and(|read| read.unordered_with(write))
    }

    /// Invocations may all write the same value, so only a write that `changes` the word can race.
    pub fn write(
        &mut self,
        access: Access,
        undefined: Option<Undefined>,
        changes: bool,
        hazards: &mut BTreeSet<Hazard>,
    ) {
        self.reads.races(access, HazardKind::ReadWrite, hazards);
        let differs = changes || self.undefined.is_some();
        let raced = self.atomics.races(access, HazardKind::WriteWrite, hazards)
            | (differs && self.writes.races(access, HazardKind::WriteWrite, hazards));
        self.writes.record(access);
        self.undefined = raced.then(|| access.undefined(Reason::Race)).or(undefined);
    }

    /// Why the old value is undefined, if it is.
    pub fn update(
        &mut self,
        access: Access,
        atomic: Atomic,
        operand: Option<Undefined>,
        returned: bool,
        hazards: &mut BTreeSet<Hazard>,
    ) -> Option<Undefined> {
        self.reads.races(access, HazardKind::ReadWrite, hazards);
        let raced = self.writes.races(access, HazardKind::WriteWrite, hazards);
        let old = raced.then(|| access.undefined(Reason::Race)).or(self.undefined);

        let commutes = atomic != Atomic::Exchange && self.last_atomic == Some(atomic);
        let reordered = !commutes && self.atomics.races(access, HazardKind::AtomicOrder, hazards);
        let kind =
            if atomic == Atomic::Count { HazardKind::Counter } else { HazardKind::AtomicResult };
        if returned { self.atomics } else { self.results }.races(access, kind, hazards);
        if returned {
            self.results.record(access);
        }
        self.atomics.record(access);
        self.last_atomic = Some(atomic);
        self.undefined =
            old.or(operand).or(reordered.then(|| access.undefined(Reason::AtomicOrder)));
        old
    }
}
