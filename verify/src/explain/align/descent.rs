//! Follows two values that stand for the same thing back to an earlier such pair, by experiment.
//!
//! If giving a node of the bytecode one of the other side's values turns its output into the other
//! side's, then those two values stand for the same thing, and all that comes after them is right.

use super::Half;
use crate::explain::trace::{Run, agree, float, gap, is_common, ulp};
use std::cell::Cell;

/// The steps of the interpreter that the experiments may take: about a tenth of a second.
const STEP_BUDGET: usize = 1 << 20;

/// The search, from the point of view of the side that can be run.
pub struct Descent<'a> {
    run: &'a Run<'a>,
    halves: [&'a Half<'a>; 2],
    runs_left: Cell<usize>,
}

impl<'a> Descent<'a> {
    pub fn new(run: &'a Run, halves: [&'a Half; 2]) -> Self {
        let runs = STEP_BUDGET / halves[0].trace.nodes.len().max(256);
        Self { run, halves, runs_left: Cell::new(runs) }
    }

    /// `start` and the ever earlier pairs that it comes from.
    pub fn chain(&self, start: [usize; 2]) -> Vec<[usize; 2]> {
        let earlier = |&pair: &[usize; 2]| {
            self.through_texture(pair)
                .or_else(|| self.earliest_cause(pair))
                .or_else(|| self.first_reads(pair))
        };
        std::iter::successors(Some(start), earlier).collect()
    }

    /// Two texture reads that correspond have coordinates that do.
    fn through_texture(&self, pair: [usize; 2]) -> Option<[usize; 2]> {
        let [own, theirs] = [0, 1].map(|side| &self.halves[side].trace.nodes[pair[side]]);
        let coordinates = own.operands.iter().zip(&theirs.operands);
        let (own, theirs) = coordinates
            .filter(|_| own.site.reads_texture() && theirs.site.reads_texture())
            .find(|(a, b)| {
                float(a.value).and(float(b.value)).is_some() && gap(a.value, b.value) > 1e-6
            })?;
        Some([own.node()?, theirs.node()?])
    }

    /// Several lanes of one read bear on a result together, so no single one can stand for the
    /// rest. But if each side has a read that the other lacks, those correspond.
    fn first_reads(&self, pair: [usize; 2]) -> Option<[usize; 2]> {
        let [own, theirs] = [0, 1].map(|side| {
            let nodes = &self.halves[side].trace.nodes;
            let mut before =
                self.halves[side].cone(pair[side]).into_iter().filter(|&it| it != pair[side]);
            before.find(|&it| nodes[it].site.reads_texture() && !is_common(nodes[it].value))
        });
        Some([own?, theirs?])
    }

    fn earliest_cause(&self, pair: [usize; 2]) -> Option<[usize; 2]> {
        let [own, theirs] = [0, 1].map(|side| {
            let half = self.halves[side];
            let before = half.cone(pair[side]).into_iter().filter(|&it| it != pair[side]);
            let is_number =
                |&it: &usize| float(half.trace.nodes[it].value).is_some_and(f32::is_finite);
            Vec::from_iter(before.filter(is_number))
        });
        // The other side may be done where this one still has a move to make.
        let theirs = [theirs, vec![pair[1]]].concat();
        let computed = own.into_iter().filter(|&it| !self.halves[0].trace.nodes[it].is_input());
        computed
            .into_iter()
            .find_map(|cause| Some([cause, self.replacement(cause, pair, &theirs)?]))
    }

    /// The one of `offered` whose value, in place of that of `cause`, makes `pair` agree.
    fn replacement(&self, cause: usize, pair: [usize; 2], offered: &[usize]) -> Option<usize> {
        let [own, theirs] = self.halves.map(|half| &half.trace.nodes);
        let (now, wanted) = (float(own[pair[0]].value)?, float(theirs[pair[1]].value)?);
        let leeway = (own[pair[0]].slack + 4.0 * ulp(wanted)).min((wanted - now).abs() / 16.0);
        let miss = |value: f32| {
            self.runs_left.set(self.runs_left.get().checked_sub(1)?);
            let got = self.run.with_value(&own[cause], value, &own[pair[0]])?;
            Some(got - wanted).filter(|it| it.is_finite())
        };
        // The secant method finds the value that would do it, or enough of it to tell which is meant.
        let first = float(own[cause].value)?;
        let mut last = (first, now - wanted);
        let mut next = first + first.abs().max(1e-3) / 64.0;
        for _ in 0..4 {
            let Some(missed) = miss(next).filter(|&it| it != last.1) else { break };
            (last, next) = ((next, missed), next - missed * (next - last.0) / (missed - last.1));
        }
        let apart =
            |&it: &usize| float(theirs[it].value).map_or(f32::MAX, |value| (value - next).abs());
        let nearest = offered.iter().copied().min_by(|a, b| apart(a).total_cmp(&apart(b)))?;
        let differs = !agree(own[cause].value, theirs[nearest].value, 0.0);
        (differs && miss(float(theirs[nearest].value)?)?.abs() <= leeway).then_some(nearest)
    }
}
