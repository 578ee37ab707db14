//! Domain maps: where along one variable each side draws, and where they differ.

use super::{Number, look::Look, space::Dimension};
use casefile::Channels;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What a side does for a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// It changes its outputs.
    #[strum(serialize = "draws")]
    Draws,
    /// It leaves them as they were.
    #[strum(serialize = "vanishes")]
    Vanishes,
    /// It writes a NaN.
    #[strum(serialize = "turns NaN")]
    Nan,
}

impl State {
    pub(super) fn of(look: Look) -> Self {
        match (look.nan, look.changed) {
            (Channels::NONE, Channels::NONE) => Self::Vanishes,
            (Channels::NONE, _) => Self::Draws,
            _ => Self::Nan,
        }
    }
}

/// What the original and a port do for a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Mark {
    /// The original's state.
    pub original: State,
    /// The port's state.
    pub port: State,
    /// Whether their outputs differ.
    pub differs: bool,
}

/// Neighbouring values with one mark.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Segment {
    /// The first value.
    pub from: Number,
    /// The last value.
    pub to: Number,
    /// Their places among the domain's values, from 0.
    pub places: [u64; 2],
    /// What happens there.
    #[serde(flatten)]
    pub mark: Mark,
}

/// What happens along one variable, while the others keep the run's own values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DomainMap {
    /// The variable.
    pub variable: String,
    /// The port, or `original` if none was swept.
    pub side: String,
    /// The place of the domain's last value.
    pub last: u64,
    /// Whether every value of each stretch was tried. If not, a sample was, and each boundary
    /// between two of its values was then found to the bit.
    pub exhaustive: bool,
    /// The stretches, in order. Values that were not reached lie between them.
    pub stretches: Vec<Segment>,
}

impl DomainMap {
    /// Adds stretches that follow the ones that it has.
    pub(super) fn extend(&mut self, stretches: impl IntoIterator<Item = Segment>) {
        for next in stretches {
            match self.stretches.last_mut() {
                Some(last) if last.mark == next.mark && last.places[1] + 1 == next.places[0] => {
                    (last.to, last.places[1]) = (next.to, next.places[1]);
                }
                _ => self.stretches.push(next),
            }
        }
    }
}

/// A map in the making.
#[derive(Clone)]
pub struct Chart {
    exhaustive: bool,
    /// By first place, the last place and the mark of each run of values that were tried.
    runs: BTreeMap<u64, (u64, Mark)>,
}

impl Chart {
    pub fn new(exhaustive: bool) -> Self {
        Self { exhaustive, runs: BTreeMap::new() }
    }

    pub fn insert(&mut self, place: u64, mark: Mark) {
        match self.runs.range_mut(..=place).next_back() {
            Some((_, (last, _))) if *last >= place => {}
            Some((_, (last, known))) if (*last + 1, *known) == (place, mark) => *last = place,
            _ => _ = self.runs.insert(place, (place, mark)),
        }
    }

    /// The middle of each gap whose ends have different marks.
    pub fn open_boundaries(&self) -> impl Iterator<Item = u64> {
        let gaps = self.runs.values().zip(self.runs.iter().skip(1));
        let open = gaps.filter(|&(&(last, before), (&first, &(_, after)))| {
            before != after && first - last > 1
        });
        open.map(|((last, _), (&first, _))| last.midpoint(first))
    }

    pub fn finish(&self, dimension: &Dimension, side: String) -> DomainMap {
        let mut runs: Vec<([u64; 2], Mark)> = Vec::new();
        for (&first, &(last, mark)) in &self.runs {
            match runs.last_mut() {
                Some((places, known)) if *known == mark && !self.exhaustive => places[1] = last,
                _ => runs.push(([first, last], mark)),
            }
        }
        let (axis, variable) = (&dimension.axis, dimension.name.clone());
        let mut map = DomainMap {
            variable,
            side,
            last: axis.last(),
            exhaustive: self.exhaustive,
            stretches: Vec::new(),
        };
        map.extend(runs.into_iter().map(|(places, mark)| {
            let [from, to] = places.map(|place| Number::new(axis.component, axis.nth(place)));
            Segment { from, to, places, mark }
        }));
        map
    }
}
