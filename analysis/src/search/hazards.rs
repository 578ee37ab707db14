//! The results of the port that were seen to be undefined where the original's are defined.

use super::{Device, Sample, Trial};
use ir::{Hazard, Value, eval::Undefined};
use std::collections::BTreeMap;

/// The trials that are put on the device for one node, at most.
const TRIES: usize = 3;

#[derive(Default)]
pub struct Hazards(BTreeMap<Value, Occurrence>);

struct Occurrence {
    hazard: Hazard,
    tries: usize,
    /// What has not been on the device yet.
    pending: Option<(Trial, Sample)>,
    is_confirmed: bool,
}

impl Hazards {
    pub fn note(&mut self, why: Undefined, trial: &Trial, sample: Sample) {
        let new = Occurrence { hazard: why.hazard(), tries: 0, pending: None, is_confirmed: false };
        let sighting = self.0.entry(why.node()).or_insert(new);
        if sighting.pending.is_none() && !sighting.is_confirmed && sighting.tries < TRIES {
            (sighting.pending, sighting.tries) =
                (Some((trial.clone(), sample)), sighting.tries + 1);
        }
    }

    pub fn pending(&self) -> impl Iterator<Item = &Trial> {
        self.0.values().filter_map(|it| Some(&it.pending.as_ref()?.0))
    }

    /// A sample that the device sets aside is one on which the original is not to be trusted either.
    pub fn settle(&mut self, device: &dyn Device) {
        for sighting in self.0.values_mut() {
            let pending = sighting.pending.take();
            sighting.is_confirmed |=
                pending.is_some_and(|(trial, sample)| device.has_judged(&trial, sample));
        }
    }

    pub fn is_confirmed(&self, node: Value) -> bool {
        self.0.get(&node).is_some_and(|it| it.is_confirmed)
    }

    pub fn confirmed(&self) -> impl Iterator<Item = (Hazard, Value)> {
        // A generated index may leave an array of the original's too, which no program tells. The device
        // has run such a trial, and its judge sees whether a stray index decides a result.
        self.0
            .iter()
            .filter(|it| it.1.is_confirmed && it.1.hazard != Hazard::Index)
            .map(|(&node, it)| (it.hazard, node))
    }
}
