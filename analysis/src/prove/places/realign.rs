//! Finds where two long sides part, from the inputs up.
//!
//! The way down from the outputs gets lost where the sides are spelt differently, and in a long shader
//! that comes before the fault does. So each of the port's first unmatched values is tried as one of
//! the original's near it. If what follows it then matches, the two stand for each other.

use crate::prove::{
    sides::{Occurrence, Sides},
    terms::{Term, Terms},
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;

/// How many of each side's first unmatched nodes are looked at.
pub const WINDOW: usize = 256;
/// The most of the port's values that are tried, and the most of the original's that each is tried as.
const SUSPECTS: usize = 128;
const CANDIDATES: usize = 4;
/// How many nodes after one anchor the next may stand. Only the lanes of one vector are taken at once,
/// since a wrong anchor spoils all that follows it.
const NEIGHBOURS: usize = 8;
/// How many operations down two values must have an operand in common.
const NEARNESS: u32 = 3;
/// How many operations a change is followed through without a match.
const PATIENCE: u32 = 8;
/// The steps that following one change may take.
const TRIAL_STEPS: u64 = 1_000;
/// How many uses further on a value is taken to come into play.
const USES: usize = 4;

/// The terms that only one side computes.
pub struct Unmatched {
    /// For each side, all of them.
    all: [FxHashSet<Term>; 2],
    /// For each side, those of its first nodes, each with its place in the code and in that order.
    first: [Vec<(usize, Term)>; 2],
    /// The original's term of each failed goal, by the port's.
    goals: FxHashMap<Term, Term>,
}

/// What some of the port's terms become, and how many operations each is past a match.
type Changes = FxHashMap<Term, (Term, u32)>;

/// The nodes among some terms that come into play first, in the order of the code. Where a node stands
/// says little, since a value such as `1 - k` is computed once for all its uses.
fn first(terms: &Terms, log: &[(Occurrence, Term)], all: &FxHashSet<Term>) -> Vec<(usize, Term)> {
    let places = FxHashMap::from_iter(log.iter().enumerate().rev().map(|(at, it)| (it.1, at)));
    let mut latest_first = Vec::from_iter(all.iter().copied());
    latest_first.sort_unstable_by_key(|&it| Reverse(it));
    // For each term, the earliest place of what uses it, of what uses that, and so on.
    let (mut uses, mut nodes) = (FxHashMap::<Term, [usize; USES]>::default(), Vec::new());
    for term in latest_first {
        let place = places.get(&term).copied();
        let mut own = uses.remove(&term).unwrap_or([place.unwrap_or(log.len()); USES]);
        if let Some(place) = place {
            nodes.push((own[USES - 1], place, term));
            own.rotate_right(1);
            own[0] = place;
        }
        for operand in terms[term].operands.iter().filter(|it| all.contains(it)) {
            let known = uses.entry(*operand).or_insert(own);
            *known = std::array::from_fn(|at| known[at].min(own[at]));
        }
    }
    nodes.sort_unstable();
    nodes.truncate(WINDOW);
    nodes.sort_unstable_by_key(|it| it.1);
    nodes.into_iter().map(|it| (it.1, it.2)).collect()
}

impl Unmatched {
    pub fn new(sides: &Sides, all: [FxHashSet<Term>; 2]) -> Self {
        let first = [0, 1].map(|side| first(&sides.terms, &sides.logs[side], &all[side]));
        let goals = sides.failed().iter().rev().map(|it| (it.terms[1], it.terms[0])).collect();
        Self { all, first, goals }
    }

    /// Pairs of a term of the original and a node of the port that stand for each other.
    pub fn anchors(&self, terms: &mut Terms) -> Vec<[Term; 2]> {
        let [theirs, ours] = &self.first;
        // A port that adds a step differs from a value that both sides have.
        let mut candidates = Vec::from_iter(theirs.iter().map(|it| it.1));
        candidates.extend(theirs.iter().flat_map(|it| terms[it.1].operands.iter().copied()));
        candidates.sort_unstable();
        candidates.dedup();
        let candidates =
            Vec::from_iter(candidates.into_iter().map(|it| (it, terms.near(it, NEARNESS))));
        let window = self.window(terms);

        let (mut settled, mut anchors, mut end) = (Changes::default(), Vec::new(), usize::MAX);
        for &(place, suspect) in ours.iter().take(SUSPECTS) {
            // What follows an anchor is judged when the port has been read again.
            if settled.contains_key(&suspect) || place > end || terms.is_spent() {
                continue;
            }
            // Nothing follows what a loop starts from, or hands to its next turn.
            let goal = self.goals.get(&suspect).copied();
            let likely = goal.map_or_else(|| closest(terms, suspect, &candidates), |it| vec![it]);
            let trials = likely.into_iter().map(|candidate| {
                let follow =
                    |terms: &mut Terms| self.follow(terms, &window, &settled, [candidate, suspect]);
                (candidate, terms.within(TRIAL_STEPS, follow))
            });
            let matches = |changes: &Changes| changes.values().filter(|it| it.1 == 0).count();
            let best = trials.min_by_key(|it| Reverse(matches(&it.1)));
            if let Some((candidate, changes)) =
                best.filter(|it| goal.is_some() || matches(&it.1) > 1)
            {
                anchors.push([candidate, suspect]);
                settled.extend(changes);
                end = place + NEIGHBOURS;
            }
        }
        anchors
    }

    /// The port's first nodes and the unmatched terms that they are made of, operands first.
    fn window(&self, terms: &Terms) -> Vec<Term> {
        let (mut seen, mut pending) =
            (FxHashSet::default(), Vec::from_iter(self.first[1].iter().map(|it| it.1)));
        while let Some(term) = pending.pop() {
            if self.all[1].contains(&term) && seen.insert(term) {
                pending.extend(terms[term].operands.iter().copied());
            }
        }
        let mut window = Vec::from_iter(seen);
        window.sort_unstable();
        window
    }

    /// What changes if the port's term is the original's.
    fn follow(
        &self,
        terms: &mut Terms,
        window: &[Term],
        settled: &Changes,
        [theirs, ours]: [Term; 2],
    ) -> Changes {
        let mut changes = Changes::from_iter([(ours, (theirs, 0))]);
        for &term in window.iter().filter(|&it| settled.get(it).is_none_or(|it| it.1 > 0)) {
            let mut operands = terms[term].operands.clone();
            let distance = operands.iter().filter_map(|it| Some(changes.get(it)?.1)).min();
            let Some(distance) = distance.filter(|&it| it < PATIENCE) else { continue };
            for operand in &mut operands {
                *operand =
                    changes.get(operand).or(settled.get(operand)).map_or(*operand, |it| it.0);
            }
            let new = terms.make(terms[term].op, &operands);
            changes.insert(term, (new, if self.all[0].contains(&new) { 0 } else { distance + 1 }));
        }
        changes
    }
}

/// The candidates of a term's type that have the most in common with it.
fn closest(terms: &Terms, term: Term, candidates: &[(Term, Vec<Term>)]) -> Vec<Term> {
    let kind = |it: Term| (terms.is_condition(it), terms.facts(it).is_float, terms.is_state(it));
    let own = terms.near(term, NEARNESS);
    let rated = candidates.iter().filter(|it| kind(it.0) == kind(term)).map(|(other, theirs)| {
        let common = theirs.iter().filter(|it| own.binary_search(it).is_ok()).count();
        let share = 100 * common / (own.len() + theirs.len() - common);
        (
            Reverse(share + 10 * usize::from(common > 0 && terms[*other].op == terms[term].op)),
            *other,
        )
    });
    let mut rated = Vec::from_iter(rated.filter(|it| it.0.0 > 0 && it.1 != term));
    rated.sort_unstable();
    rated.into_iter().take(CANDIDATES).map(|it| it.1).collect()
}
