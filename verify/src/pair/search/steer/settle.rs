//! Puts inputs on the threshold of one comparison, and to either side of it.

use super::{
    Steering, is_mask,
    solve::{self, Axis},
};
use crate::pair::{
    Error,
    inputs::{Inputs, Knob, Mood},
    plan::Kind,
    search::watcher::{Seen, Sighting, Site, Test},
};
use d3d11::Scalar;
use rand::{RngExt, seq::SliceRandom};
use std::cmp::Ordering::Equal;

/// The knobs that are turned where no one of them is enough.
const KNOBS_CLOSING_IN: usize = 16;
/// The entries of the pool among which a good starting point is sought.
const STARTS_TRIED: usize = 24;
const HIGH_BITS: u32 = 0x8001_0000;

impl Steering<'_, '_> {
    /// Each round starts from other inputs.
    pub(super) fn settle(&mut self, site: Site, round: usize) -> Result<(), Error> {
        let Some((inputs, sighting)) = self.start_for(site, round)? else { return Ok(()) };
        let Some(&seen) = sighting.get(site) else { return Ok(()) };
        if is_mask(&seen) && self.records[&site].goes_both_ways() {
            self.records.entry(site).and_modify(|it| it.is_hit = true);
            return Ok(());
        }
        let mut knobs = self.knobs_for(&seen, &inputs, &sighting, round)?;
        let (mut inputs, mut seen) = (inputs, seen);
        let is_far = seen.test == Test::Choice || !self.records[&site].goes_both_ways();
        if round % 2 == 1 && seen.scalar == Scalar::Float && is_far {
            knobs.splice(0..0, self.close_in(&mut inputs, &mut seen)?);
        }
        if round.is_multiple_of(2) && seen.test != Test::Choice {
            self.even_out(&mut inputs, &mut seen)?;
        }
        for knob in knobs {
            let Some(meeting) = self.meet(&inputs, knob, &seen)? else { continue };
            let [near, far] = Axis(self.plan.kind(knob)).around(meeting);
            // A port may compare fewer bits than the original does, or leave out the sign.
            let twin = match self.plan.kind(knob) {
                Kind::Int => Some(meeting ^ HIGH_BITS),
                Kind::Float => Some(meeting ^ 1 << 31),
                _ => None,
            };
            let twin = twin.filter(|_| seen.test == Test::Equality).filter(|&it| it != 1 << 31);
            let settings = [&[Some(meeting)][..], &near, &far, &[twin]].concat();
            let turned: Vec<_> = settings
                .iter()
                .map(|bits| inputs.with(self.plan, knob, bits.unwrap_or(meeting)))
                .collect();
            let sightings = self.watcher.sight(&turned)?;
            let there = |nth: usize| sightings[nth].get(site).copied();
            let record = &self.records[&site];
            // A choice has no tie that matters, but a side that chance rarely takes.
            let (goal, settings) = match seen.test {
                Test::Choice => (record.rare_outcome(0), 1..5),
                _ => (Some(Equal), 0..1),
            };
            let hit = settings.rev().filter(|_| !record.is_hit).find(|&nth| {
                there(nth).is_some_and(|it| {
                    goal.is_some()
                        && it.outcome() == goal
                        && self.watcher.is_telling(&turned[nth], &it, nth == 0)
                })
            });
            let hits = hit.is_some();
            let flanks = matches!(seen.test, Test::Order | Test::Rounding)
                && !record.is_flanked
                && there(1).zip(there(2)).is_some_and(|(a, b)| {
                    a.outcome() != b.outcome() && self.watcher.is_telling(&turned[1], &a, false)
                });
            if flanks && seen.test == Test::Order {
                self.graze(&inputs, knob, meeting, site)?;
            }
            for (nth, (inputs, sighting)) in turned.into_iter().zip(sightings).enumerate() {
                self.add(
                    inputs,
                    sighting,
                    hit == Some(nth)
                        || [false, flanks, flanks, false, false, hits && twin.is_some()][nth],
                );
            }
            let record = self.records.get_mut(&site).expect("the site has been seen");
            (record.is_hit, record.is_flanked) = (record.is_hit | hits, record.is_flanked | flanks);
            if record.is_settled() {
                break;
            }
        }
        Ok(())
    }

    /// Makes all that feeds a site the same in each vertex and texel. A device interpolates and
    /// filters in its own way, and would otherwise miss a tie that the interpreter hits.
    fn even_out(&mut self, inputs: &mut Inputs, seen: &mut Seen) -> Result<(), Error> {
        let mut knobs = self.records[&seen.site].knobs.clone();
        knobs.sort();
        let evened = inputs.with_each(self.plan, &knobs, |knob, _| inputs.get(knob));
        if evened != *inputs
            && let Some(&there) =
                self.sight(&evened)?.get(seen.site).filter(|it| it.gap().is_some())
        {
            (*inputs, *seen) = (evened, there);
        }
        Ok(())
    }

    /// Keeps an input to either side of a threshold, just beyond the reach of nudges. It lies short
    /// of a threshold that is the same to six digits.
    fn graze(
        &mut self,
        inputs: &Inputs,
        knob: Knob,
        meeting: u32,
        site: Site,
    ) -> Result<(), Error> {
        let kind = self.plan.kind(knob);
        for sign in [-1, 1] {
            let settings = [2, 3, 4, 6].map(|ulps| meeting.wrapping_add_signed(sign * ulps));
            for bits in settings.into_iter().filter(|&it| kind.is_float() && kind.admits(it)) {
                let turned = inputs.with(self.plan, knob, bits);
                let sighting = self.sight(&turned)?;
                let ulps = sighting.get(site).map(|it| it.operands[0].abs_diff(it.operands[1]));
                // Next to zero, the operands' own ULP say nothing.
                if ulps.is_some_and(|it| it >= 3 && (it < 64 || bits != settings[0])) {
                    self.add(turned, sighting, true);
                    break;
                }
            }
        }
        Ok(())
    }

    /// Narrows a gap that no one knob can close, such as a distance, with one knob after another.
    /// Returns the knob that could then close it.
    fn close_in(&mut self, inputs: &mut Inputs, seen: &mut Seen) -> Result<Option<Knob>, Error> {
        let (plan, site) = (self.plan, seen.site);
        let mut knobs = self.records[&site].knobs.clone();
        knobs.retain(|&knob| plan.kind(knob) == Kind::Float);
        knobs.shuffle(&mut self.generator.rng);
        for knob in knobs.into_iter().take(KNOBS_CLOSING_IN) {
            let (start, Some(gap)) = (inputs.get(knob), seen.gap()) else { break };
            let mut see = |bits| {
                Ok::<_, Error>(self.sight(&inputs.with(plan, knob, bits))?.get(site).copied())
            };
            let gap_at = |bits| Ok(see(bits)?.and_then(|it| it.gap()));
            let Some(bits) = solve::approach(Axis(Kind::Float), start, gap, gap_at)? else {
                continue;
            };
            let Some((there, rest)) = see(bits)?.and_then(|it| Some((it, it.gap()?))) else {
                continue;
            };
            if rest / gap < 1.0 {
                (*inputs, *seen) = (inputs.with(plan, knob, bits), there);
            }
            if rest / gap <= 0.0 {
                return Ok(Some(knob));
            }
        }
        Ok(None)
    }

    /// Inputs that reach a site. A tie counts only if no rounding led to it, so every other round
    /// starts from values with which arithmetic is exact.
    fn start_for(&mut self, site: Site, round: usize) -> Result<Option<(Inputs, Sighting)>, Error> {
        let mood = [
            Mood::Unit,
            Mood::Dyadic,
            Mood::Signed,
            Mood::Binary,
            Mood::Dyadic,
            Mood::Sparse,
            Mood::Whole,
            Mood::Binary,
        ][round % 8];
        let fresh = self.generator.in_mood(mood).levelled(self.plan);
        let sighting = self.sight(&fresh)?;
        let is_open =
            |sighting: &Sighting| sighting.get(site).filter(|it| it.gap().is_some()).copied();
        if is_open(&sighting)
            .is_some_and(|seen| round == 0 || self.watcher.is_telling(&fresh, &seen, false))
            && (round < 4 || self.generator.rng.random())
        {
            return Ok(Some((fresh, sighting)));
        }
        // Where the site is part of a longer condition, the rest of that has to hold already. That
        // is likeliest for what the search has added last.
        let mut reaching: Vec<_> = (0..self.sightings.len())
            .filter_map(|at| Some((at, is_open(&self.sightings[at])?)))
            .collect();
        reaching.sort_by_cached_key(|&(at, _)| {
            (
                !self.pool.entries[at].is_kept,
                std::cmp::Reverse(self.generator.rng.random_range(0..=at)),
            )
        });
        let telling = reaching.iter().take(STARTS_TRIED).find(|(at, seen)| {
            self.watcher.is_telling(&self.pool.entries[*at].inputs, seen, false)
        });
        let Some(&(at, _)) = telling.or(reaching.first()) else { return Ok(None) };
        let inputs = self.pool.entries[at].inputs.levelled(self.plan);
        let sighting = self.sight(&inputs)?;
        Ok(Some((inputs, sighting)))
    }
}
