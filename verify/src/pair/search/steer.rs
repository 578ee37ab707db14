//! Steers one side until each comparison has gone each way, and each threshold has been hit.

use super::{
    Pool,
    solve::{self, Axis},
    watcher::{Seen, Sighting, Site, Test, Watcher, Whereabouts, bit},
};
use crate::pair::{
    Error,
    inputs::{Generator, Inputs, Knob, Mood},
    plan::{Kind, Plan},
};
use d3d11::Scalar;
use rand::{RngExt, seq::SliceRandom};
use std::{
    cmp::Ordering::{self, Equal, Greater, Less},
    collections::BTreeMap,
};

const ROUNDS: usize = 8;
/// The rounds in which rare outcomes are piled up.
const PILING_ROUNDS: usize = 3;
/// An outcome is rare if no more than one in this many random inputs give it.
const RARE: u32 = 6;
/// The knobs that are turned for one comparison from one starting point.
const KNOBS_TURNED: usize = 3;
/// The same where no one of them is enough.
const KNOBS_CLOSING_IN: usize = 16;

/// The entries of the pool among which a good starting point is sought.
const STARTS_TRIED: usize = 24;
const HIGH_BITS: u32 = 0x8001_0000;

/// What is known of one site.
struct Record {
    test: Test,
    /// How many of the first inputs gave each outcome.
    counts: [u32; 3],
    /// The outcomes that kept inputs give.
    kept: u8,
    /// Whether kept inputs lie on its threshold where that bears on the results; and beside it.
    is_hit: bool,
    is_flanked: bool,
    /// The knobs that move its operands, and how often that was looked into.
    knobs: Vec<Knob>,
    surveys: usize,
}

struct Steering<'a, 'p> {
    watcher: &'a mut dyn Watcher,
    plan: &'a Plan,
    generator: &'a mut Generator<'p>,
    pool: &'a mut Pool,
    /// Of each entry of the pool.
    sightings: Vec<Sighting>,
    records: BTreeMap<Site, Record>,
}

/// Adds to the pool, and returns the places of the comparisons that still go only one way.
pub fn steer(
    watcher: &mut dyn Watcher,
    plan: &Plan,
    generator: &mut Generator,
    pool: &mut Pool,
) -> Result<Vec<Whereabouts>, Error> {
    let inputs: Vec<_> = pool.entries.iter().map(|entry| entry.inputs.clone()).collect();
    let sightings = watcher.sight(&inputs)?;
    let mut steering = Steering {
        watcher,
        plan,
        generator,
        pool,
        sightings: Vec::new(),
        records: BTreeMap::new(),
    };
    for sighting in sightings {
        steering.learn(sighting, true);
    }
    for round in 0..ROUNDS {
        if round < PILING_ROUNDS {
            steering.pile_up(round)?;
        }
        for site in steering.records.keys().copied().collect::<Vec<_>>() {
            if !steering.records[&site].is_settled() && !steering.watcher.is_spent() {
                steering.settle(site, round)?;
            }
        }
    }
    let one_sided = steering
        .records
        .iter()
        .filter(|(_, it)| matches!(it.test, Test::Order | Test::Equality) && !it.goes_both_ways());
    let mut places: Vec<_> =
        one_sided.map(|(&site, _)| steering.watcher.whereabouts(site)).collect();
    places.dedup();
    Ok(places)
}

impl Record {
    fn goes_both_ways(&self) -> bool {
        match self.test {
            Test::Equality => self.kept & bit(Equal) != 0 && self.kept != bit(Equal),
            _ => self.kept.count_ones() > 1,
        }
    }

    fn is_settled(&self) -> bool {
        match self.test {
            Test::Choice => self.kept | bit(Equal) == 7,
            Test::Clamp => self.is_hit,
            Test::Equality => self.is_hit && self.goes_both_ways(),
            Test::Order | Test::Rounding => self.is_hit && self.is_flanked,
        }
    }

    /// Where no random input came, whatever has not happened `now` is rare.
    fn rare_outcome(&self, now: u8) -> Option<Ordering> {
        let [less, equal, greater] = self.counts;
        let outcomes = match self.test {
            Test::Equality => [(equal, Equal), (less + greater, Greater)],
            Test::Order => [(less, Less), (greater, Greater)],
            Test::Clamp => [(equal, Equal); 2],
            Test::Choice | Test::Rounding => return None,
        };
        let (count, outcome) =
            outcomes.into_iter().min_by_key(|&(count, it)| (count, now & bit(it)))?;
        (count * RARE <= less + equal + greater).then_some(outcome)
    }
}

impl Steering<'_, '_> {
    /// Takes note of the next entry of the pool, and keeps it if it goes a new way.
    fn learn(&mut self, sighting: Sighting, is_counted: bool) {
        let entry = &mut self.pool.entries[self.sightings.len()];
        entry.is_kept |= sighting
            .iter()
            .any(|seen| self.records.get(&seen.site).is_none_or(|it| is_news(seen, it.kept)));
        for seen in sighting.iter() {
            let new = || Record {
                test: seen.test,
                counts: [0; 3],
                kept: 0,
                is_hit: false,
                is_flanked: false,
                knobs: Vec::new(),
                surveys: 0,
            };
            let record = self.records.entry(seen.site).or_insert_with(new);
            record.kept |= if entry.is_kept { seen.outcomes } else { 0 };
            for (index, count) in record.counts.iter_mut().enumerate() {
                *count += u32::from(is_counted && seen.outcomes >> index & 1 != 0);
            }
        }
        self.sightings.push(sighting);
    }

    fn add(&mut self, inputs: Inputs, sighting: Sighting, is_kept: bool) {
        self.pool.add(inputs, is_kept);
        self.learn(sighting, false);
    }

    fn sight(&mut self, inputs: &Inputs) -> Result<Sighting, Error> {
        Ok(self.watcher.sight(std::slice::from_ref(inputs))?.remove(0))
    }

    /// Gives one comparison after another its rare outcome, without undoing the earlier ones. The
    /// parts of a condition stand side by side in the code, so at some point they all hold.
    fn pile_up(&mut self, round: usize) -> Result<(), Error> {
        let mut inputs =
            self.generator.in_mood([Mood::Unit, Mood::Signed][round % 2]).levelled(self.plan);
        let mut sighting = self.sight(&inputs)?;
        let mut done = None;
        while !self.watcher.is_spent() {
            let next = match round {
                1 => sighting.iter().rfind(|it| done.is_none_or(|done| it.site < done)),
                _ => sighting.iter().find(|it| done.is_none_or(|done| it.site > done)),
            };
            let Some(&seen) = next else { break };
            done = Some(seen.site);
            let wanted = self
                .records
                .get(&seen.site)
                .and_then(|it| it.rare_outcome(seen.outcomes))
                .filter(|&it| seen.outcomes & bit(it) == 0);
            let Some(wanted) = wanted.filter(|_| !is_mask(&seen)) else { continue };
            'knobs: for knob in self.knobs_for(&seen, &inputs, &sighting, round)? {
                let Some(meeting) = self.meet(&inputs, knob, &seen)? else { continue };
                let [near, far] = Axis(self.plan.kind(knob)).around(meeting);
                let settings =
                    if wanted == Equal { vec![Some(meeting)] } else { [far, near].concat() };
                for bits in settings.into_iter().flatten() {
                    let turned = inputs.with(self.plan, knob, bits);
                    let there = self.sight(&turned)?;
                    if there.get(seen.site).is_some_and(|it| it.outcomes & bit(wanted) != 0) {
                        self.add(turned.clone(), there.clone(), round < 2);
                        (inputs, sighting) = (turned, there);
                        break 'knobs;
                    }
                }
            }
        }
        Ok(())
    }

    /// Tries to put inputs on a site's threshold, and to either side of it.
    fn settle(&mut self, site: Site, round: usize) -> Result<(), Error> {
        let Some((inputs, sighting)) = self.start_for(site, round)? else { return Ok(()) };
        let Some(&seen) = sighting.get(site) else { return Ok(()) };
        if is_mask(&seen) && self.records[&site].goes_both_ways() {
            self.records.entry(site).and_modify(|it| it.is_hit = true);
            return Ok(());
        }
        let mut knobs = self.knobs_for(&seen, &inputs, &sighting, round)?;
        let (mut inputs, mut seen) = (inputs, seen);
        if round % 2 == 1 && seen.scalar == Scalar::Float && !self.records[&site].goes_both_ways() {
            knobs.splice(0..0, self.close_in(&mut inputs, &mut seen)?);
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
            let has_threshold = seen.test != Test::Choice;
            let hits = has_threshold
                && !record.is_hit
                && there(0).is_some_and(|it| {
                    it.outcome() == Some(Equal) && self.watcher.is_telling(&turned[0], &it, true)
                });
            let flanks = matches!(seen.test, Test::Order | Test::Rounding)
                && !record.is_flanked
                && there(1).zip(there(2)).is_some_and(|(a, b)| {
                    a.outcome() != b.outcome() && self.watcher.is_telling(&turned[1], &a, false)
                });
            // Rivals take these up, if the sides have constants that nearly match.
            let grazing = Axis(self.plan.kind(knob)).grazing(meeting);
            for bits in grazing.filter(|_| flanks && seen.test == Test::Order) {
                let turned = inputs.with(self.plan, knob, bits);
                let sighting = self.sight(&turned)?;
                self.add(turned, sighting, false);
            }
            for (nth, (inputs, sighting)) in turned.into_iter().zip(sightings).enumerate() {
                self.add(
                    inputs,
                    sighting,
                    [hits, flanks, flanks, false, false, hits && twin.is_some()][nth],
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

    /// Some of the knobs that move a site's operands. Finding out serves all sites of the run.
    fn knobs_for(
        &mut self,
        seen: &Seen,
        inputs: &Inputs,
        sighting: &Sighting,
        round: usize,
    ) -> Result<Vec<Knob>, Error> {
        let record = self.records.get(&seen.site);
        if record.is_some_and(|it| {
            it.surveys == 0 || (it.knobs.is_empty() && it.surveys <= round.min(2))
        }) {
            let knobs = self.watcher.knobs(inputs);
            let turned: Vec<_> =
                knobs.iter().map(|&knob| self.generator.shifted(inputs, knob)).collect();
            let sightings = self.watcher.sight(&turned)?;
            for before in sighting.iter() {
                let Some(record) = self.records.get_mut(&before.site) else { continue };
                let moved = knobs.iter().zip(&sightings).filter(|(_, it)| {
                    it.get(before.site).is_some_and(|it| it.operands != before.operands)
                });
                record.knobs.extend(moved.map(|(&knob, _)| knob));
                record.surveys += 1;
            }
        }
        let mut knobs = self.records.get(&seen.site).map(|it| it.knobs.clone()).unwrap_or_default();
        knobs.shuffle(&mut self.generator.rng);
        // An operand that is an input itself is the surest to meet the other exactly.
        knobs.sort_by_key(|&knob| !seen.operands.contains(&inputs.get(knob)));
        knobs.truncate(KNOBS_TURNED);
        Ok(knobs)
    }

    fn meet(&mut self, inputs: &Inputs, knob: Knob, seen: &Seen) -> Result<Option<u32>, Error> {
        let (plan, start) = (self.plan, inputs.get(knob));
        let mut try_setting = |bits| {
            Ok::<_, Error>(self.sight(&inputs.with(plan, knob, bits))?.get(seen.site).copied())
        };
        // Setting a knob evens out its records, which may already move the operands.
        let is_even = inputs.column(plan, knob).all(|bits| bits == start);
        let Some(seen) = (if is_even { Some(*seen) } else { try_setting(start)? }) else {
            return Ok(None);
        };
        solve::meet(Axis(plan.kind(knob)), start, &seen, try_setting)
    }
}

/// Whether a comparison goes a way that matters to it and is not among `known`.
fn is_news(seen: &Seen, known: u8) -> bool {
    let unequal = bit(Less) | bit(Greater);
    let known = match seen.test {
        Test::Order => known,
        Test::Equality if known & unequal != 0 => known | unequal,
        Test::Equality => known,
        Test::Choice => known | bit(Equal),
        Test::Rounding | Test::Clamp => known | unequal,
    };
    seen.outcomes & !known != 0
}

/// Whether it may be the test of another comparison's result, which gives a solver no slope.
fn is_mask(seen: &Seen) -> bool {
    seen.test == Test::Equality
        && seen.scalar != Scalar::Float
        && matches!(seen.operands, [u32::MAX, 0] | [0, 0])
}
