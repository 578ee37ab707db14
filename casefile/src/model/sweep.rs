//! Domains and properties, and the overrides that explore them.

use crate::{Channels, Component, Condition, Sides};
use d3d11::Bytes;
use std::{collections::BTreeMap, ops::RangeInclusive};
use strum::{Display, VariantArray};

/// What to vary, and what must hold meanwhile.
#[derive(Clone, Debug)]
pub struct Sweep {
    /// Its key under `sweeps`.
    pub name: String,
    /// The run to start from, as an index into [`Case::runs`](crate::Case::runs).
    pub run: usize,
    /// One variable for each component that varies.
    pub variables: Vec<Variable>,
    /// Whether they vary all at once instead of one at a time.
    pub together: bool,
    /// How many records the varied buffer has, if that varies.
    pub records: Option<RangeInclusive<usize>>,
    /// Whether the order of its records varies.
    pub shuffle: bool,
    /// What must hold.
    pub properties: Vec<Property>,
}

/// One number that varies.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// Its full name, such as `particles.POSITION1.x`.
    pub name: String,
    /// Where it lives.
    pub place: Place,
    /// Its real format, and its bits within a record. A named value varies as a 32-bit float.
    pub component: Component,
    /// The values that it takes.
    pub domain: Domain,
}

/// Where a variable lives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// In a buffer, or in constants.
    Field {
        /// The buffer's name.
        buffer: String,
        /// The one record that was named, if any.
        record: Option<usize>,
    },
    /// In a named value.
    Value {
        /// The value's name.
        name: String,
        /// Which of its components.
        index: usize,
    },
}

/// The values of a variable, as bits of its format.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Domain {
    /// Every bit pattern, of which there are at most 65,536.
    All,
    /// The format's special values.
    Special,
    /// These; at least one.
    Set(Vec<u64>),
    /// A range of numbers, with both ends.
    Interval {
        /// The least.
        min: u64,
        /// The greatest.
        max: u64,
        /// Whether it is sampled by magnitude; both ends then have one sign, and neither is zero.
        log: bool,
    },
}

/// Something that must hold throughout a sweep.
#[derive(Clone, Debug)]
pub struct Property {
    /// Its key under `properties`.
    pub name: String,
    /// What it says.
    pub kind: PropertyKind,
    /// Whom it is about.
    pub sides: Sides,
    /// The channels that count.
    pub channels: Channels,
    /// The stated domain of the varied buffer's records, for the kinds that need one.
    pub inside: Option<Condition>,
}

/// What a property says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum PropertyKind {
    /// The port equals the original.
    Equal,
    /// No NaN reaches a target.
    NoNan,
    /// The channels stay as they were.
    Unchanged,
    /// Records outside the domain draw nothing.
    OutsideDrawsNothing,
    /// Drawing all records equals drawing those inside the domain.
    AllEqualsInside,
}

/// Changes to a run, made from code. What is derived from them follows, on every side.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides {
    /// Components of named values, by name and index.
    pub values: BTreeMap<(String, usize), f32>,
    /// Any number of whole records, in the buffer's own layout.
    pub buffers: BTreeMap<String, Bytes>,
}
