//! Follows two terms that differ down, for as long as they are built alike.

use super::realign::{Unmatched, WINDOW};
use crate::prove::{
    Place, Role,
    sides::{Goal, ORIGINAL, Occurrence, PORT, Sides},
    terms::{Scope, Term, Terms},
};
use ir::{Op, Program, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use std::iter::successors;

/// The most operands of a chain of one operation that are held against each other.
const MAX_LEAVES: usize = 64;
/// The most operations in a row that a port is taken to have dropped.
const MAX_DROPPED: usize = 3;

/// Two terms that differ, of which the port's is the term of a node; or else a goal.
#[derive(Clone, Copy)]
pub struct Head {
    pub goal: Goal,
    pub is_goal: bool,
    /// The nearest of the original's terms that is the term of a node.
    shown: Term,
}

/// Which heads wait for the next round if they follow another, which may explain them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Patience {
    None,
    /// Those whose sides are built differently.
    Loose,
    All,
}

pub struct Descent<'a> {
    terms: &'a Terms,
    /// For each side, its nodes by their terms, and all terms that those are made of.
    nodes: [FxHashMap<Term, Vec<Occurrence>>; 2],
    cones: [FxHashSet<Term>; 2],
    /// For each side, how many of those terms use each.
    uses: [FxHashMap<Term, u32>; 2],
    /// For each of the original's nodes, the one node that uses it, if nothing else does.
    sole_users: Vec<Option<Value>>,
    definitions: &'a FxHashMap<Term, [Term; 3]>,
    seen: FxHashSet<[Term; 2]>,
    /// For each side, its terms among those.
    passed: [FxHashSet<Term>; 2],
    /// Each head, and whether its sides are built so differently that a place below might explain it.
    found: Vec<(Head, bool)>,
}

fn sole_users(program: &Program) -> Vec<Option<Value>> {
    let mut users = vec![None; program.nodes.len()];
    for (user, _) in program.iter() {
        for source in program.sources(user) {
            let known = users[source.index()].get_or_insert(Some(user));
            *known = known.filter(|&it| it == user);
        }
    }
    program.outputs.values().for_each(|it| users[it.0.index()] = None);
    users.into_iter().map(Option::flatten).collect()
}

impl Head {
    pub fn of_goal(goal: Goal) -> Self {
        Self { goal, is_goal: true, shown: goal.terms[ORIGINAL] }
    }

    fn of_values(terms: [Term; 2], role: Role, shown: Term) -> Self {
        Self { goal: Goal { role, terms, heads: [None; 2], of: None }, is_goal: false, shown }
    }
}

impl<'a> Descent<'a> {
    pub fn from_goals(sides: &'a Sides) -> Self {
        let mut own = Self::new(sides);
        sides.failed().iter().for_each(|&goal| own.descend(goal.terms, Head::of_goal(goal)));
        own
    }

    /// The port's term of each anchor is that of a node.
    pub fn from_anchors(sides: &'a Sides, anchors: &[[Term; 2]]) -> Self {
        let mut own = Self::new(sides);
        for &terms in anchors {
            own.descend(terms, Head::of_values(terms, Role::Value, terms[ORIGINAL]));
        }
        own
    }

    /// One that has not started.
    pub fn new(sides: &'a Sides) -> Self {
        let nodes = sides.logs.each_ref().map(|log| {
            let mut nodes = FxHashMap::<_, Vec<_>>::default();
            log.iter()
                .for_each(|&(occurrence, term)| nodes.entry(term).or_default().push(occurrence));
            nodes
        });
        let (terms, definitions) = (&sides.terms, &sides.definitions);
        let mut own = Self {
            terms,
            nodes,
            cones: Default::default(),
            uses: Default::default(),
            sole_users: sole_users(sides.programs[ORIGINAL]),
            definitions,
            seen: FxHashSet::default(),
            passed: Default::default(),
            found: Vec::new(),
        };
        own.cones = [ORIGINAL, PORT].map(|side| {
            let goals = sides.failed().iter().map(|it| it.terms[side]);
            own.cone(own.nodes[side].keys().copied().chain(goals), |_| true, false)
        });
        for (cone, uses) in own.cones.iter().zip(&mut own.uses) {
            let operands = cone.iter().flat_map(|&it| &terms[it].operands);
            operands.for_each(|&it| *uses.entry(it).or_default() += 1);
        }
        own
    }

    /// The terms that some are made of, as far as `enters` accepts them.
    fn cone(
        &self,
        roots: impl IntoIterator<Item = Term>,
        enters: impl Fn(Term) -> bool,
        with_loops: bool,
    ) -> FxHashSet<Term> {
        let (mut cone, mut pending) = (FxHashSet::default(), Vec::from_iter(roots));
        while let Some(term) = pending.pop() {
            if enters(term) && cone.insert(term) {
                pending.extend(self.terms[term].operands.iter().copied());
                pending.extend(
                    self.definitions.get(&term).into_iter().flatten().filter(|_| with_loops),
                );
            }
        }
        cone
    }

    /// What the failed goals are made of on one side alone.
    pub fn behind_goals(&self, sides: &Sides, side: usize, with_loops: bool) -> FxHashSet<Term> {
        let goals = sides.failed().iter().map(|it| it.terms[side]);
        self.cone(goals, |it| self.is_own(side, it), with_loops)
    }

    /// The same for both sides, if it is much.
    pub fn unmatched(&self, sides: &Sides) -> Option<Unmatched> {
        let all = [ORIGINAL, PORT].map(|side| self.behind_goals(sides, side, false));
        (all[PORT].len() > WINDOW).then(|| Unmatched::new(sides, all))
    }

    /// The port's nodes that a head stands for, each with the original's term.
    pub fn concessions(&self, head: Head) -> impl Iterator<Item = (Occurrence, Term)> {
        let [theirs, ours] = head.goal.terms;
        self.nodes[PORT][&ours].iter().map(move |&it| (it, theirs))
    }

    /// Whether only this side computes it. A constant or an input is not computed.
    fn is_own(&self, side: usize, term: Term) -> bool {
        self.is_computed(term) && !self.cones[1 - side].contains(&term)
    }

    fn is_computed(&self, term: Term) -> bool {
        let operands = &self.terms[self.terms.word_of(term).unwrap_or(term)].operands;
        operands.iter().any(|&it| self.terms.facts(it).support != 0)
    }

    /// The port's value, if the original computes it only to make another of it, as by a clamp. The port
    /// has then dropped that step, which is one place however many nodes use the result.
    fn dropped_step(&self, a: Term, b: Term) -> Option<Head> {
        let b = self.terms.word_of(b).unwrap_or(b);
        let (results, start) = (self.nodes[ORIGINAL].get(&a)?, self.nodes[ORIGINAL].get(&b)?[0]);
        let mut steps =
            successors(Some(start.value), |it| self.sole_users[it.index()]).take(1 + MAX_DROPPED);
        let is_dropped = self.is_computed(b)
            && self.nodes[PORT].contains_key(&b)
            && !self.cones[PORT].contains(&a)
            && steps.any(|step| results.iter().any(|it| it.value == step));
        is_dropped.then(|| Head::of_values([a, b], Role::Value, a))
    }

    fn descend(&mut self, [a, b]: [Term; 2], mut head: Head) {
        if a == b {
            return;
        } else if !self.is_own(PORT, b) {
            return self.found.push((self.dropped_step(a, b).unwrap_or(head), false));
        } else if !self.seen.insert([a, b]) {
            return;
        }
        self.passed[ORIGINAL].insert(a);
        self.passed[PORT].insert(b);
        if self.nodes[PORT].contains_key(&b) {
            let role = match self.terms[b].op {
                Op::Defined(hazard) => Role::Undefined(hazard),
                _ => Role::Value,
            };
            let negated = self.terms.operands(a, Op::Not).map(|[it]| it);
            let negated = negated.filter(|_| !self.nodes[ORIGINAL].contains_key(&a));
            let shown = self.terms.word_of(a).or(negated).unwrap_or(a);
            let shown = if self.nodes[ORIGINAL].contains_key(&shown) { shown } else { head.shown };
            head = Head::of_values([a, b], role, shown);
        }
        let (pairs, is_whole) = self.pairs(a, b);
        pairs.into_iter().for_each(|pair| self.descend(pair, head));
        if !is_whole {
            self.found.push((head, true));
        }
    }

    /// The operands of two terms that stand for each other, and whether that is all of them.
    fn pairs(&self, a: Term, b: Term) -> (Vec<[Term; 2]>, bool) {
        let (x, y) = (&self.terms[a], &self.terms[b]);
        if let (Op::Defined(_), &[_, value]) = (y.op, &y.operands[..]) {
            return (vec![[a, value]], false);
        } else if x.op != y.op || x.operands.len() != y.operands.len() {
            return (self.across(a, b), false);
        } else if let (Op::Select, &[test, yes, no], &[own, first, second]) =
            (x.op, &x.operands[..], &y.operands[..])
            && let Some(opposite) = self.terms.opposite_like(test, own)
        {
            return (vec![[opposite, own], [no, first], [yes, second]], true);
        } else if !x.op.commutes() {
            return (x.operands.iter().zip(&y.operands).map(|(&a, &b)| [a, b]).collect(), true);
        }
        // A link that has other uses stays whole if it can, so that it is one place for them all.
        let [mut theirs, mut ours] = self.unshared([a, b], 0);
        if ours.len() != 1 {
            [theirs, ours] = self.unshared([a, b], 1);
            let [x, y] = [&theirs, &ours].map(|it| self.ops(it));
            if x != y {
                [theirs, ours] = self.unshared([a, b], u32::MAX);
            }
        }
        let is_whole = theirs.len() == ours.len() && !ours.is_empty();
        let mut rated =
            Vec::from_iter(theirs.iter().flat_map(|&a| ours.iter().map(move |&b| [a, b])));
        rated.sort_by_cached_key(|&[a, b]| std::cmp::Reverse(self.terms.likeness(a, b)));
        let mut pairs = Vec::<[Term; 2]>::new();
        for [a, b] in rated {
            let is_free = pairs.iter().all(|it| it[0] != a && it[1] != b);
            pairs.extend((is_free && (is_whole || self.are_alike(a, b))).then_some([a, b]));
        }
        (pairs, is_whole)
    }

    /// The [`leaves`](Self::leaves) of each term that the other lacks.
    fn unshared(&self, [a, b]: [Term; 2], most_uses: u32) -> [Vec<Term>; 2] {
        let (mut theirs, mut ours) =
            (self.leaves(ORIGINAL, a, most_uses), self.leaves(PORT, b, most_uses));
        theirs.retain(|it| {
            ours.iter().position(|own| own == it).map(|at| ours.swap_remove(at)).is_none()
        });
        [theirs, ours]
    }

    fn ops(&self, terms: &[Term]) -> Vec<Op> {
        let mut ops = Vec::from_iter(terms.iter().map(|&it| self.terms[it].op));
        ops.sort_unstable();
        ops
    }

    fn are_alike(&self, a: Term, b: Term) -> bool {
        self.is_own(ORIGINAL, a)
            && self.is_own(PORT, b)
            && self.terms[a].op == self.terms[b].op
            && self.terms.likeness(a, b) >= 60
    }

    /// Of terms that are built differently, the latest two that look like one.
    fn across(&self, a: Term, b: Term) -> Vec<[Term; 2]> {
        let region = self.terms.region([a, b], Scope { terms: 24, met: 24 }, |_| true).own;
        let of = |side| region.iter().filter(move |it| it.1 == side).map(|it| it.0);
        let pairs = of(ORIGINAL)
            .flat_map(|a| of(PORT).map(move |b| [a, b]))
            .filter(|&[a, b]| self.are_alike(a, b));
        Vec::from_iter(pairs.min_by_key(|&[a, b]| std::cmp::Reverse(self.terms.likeness(a, b))))
    }

    /// The operands of a chain of one operation, in whatever order it takes them. A link with more than
    /// so many uses is an operand.
    fn leaves(&self, side: usize, term: Term, most_uses: u32) -> Vec<Term> {
        let op = self.terms[term].op;
        let chains = !op.is_test() && !matches!(op, Op::IMulHigh | Op::UMulHigh);
        let (mut leaves, mut pending) = (Vec::new(), self.terms[term].operands.to_vec());
        while let Some(operand) = pending.pop() {
            let is_link = chains
                && self.terms[operand].op == op
                && self.terms.word_of(operand).is_none()
                && self.uses[side].get(&operand).is_none_or(|&it| it <= most_uses);
            match is_link && self.is_own(side, operand) && leaves.len() + pending.len() < MAX_LEAVES
            {
                true => pending.extend(self.terms[operand].operands.iter().copied()),
                false => leaves.push(operand),
            }
        }
        leaves
    }

    /// The heads that were found, but for those that are left to a later round.
    pub fn heads(&self, patience: Patience) -> Vec<Head> {
        let ports = FxHashSet::from_iter(
            self.found.iter().filter(|it| !it.0.is_goal).map(|it| it.0.goal.terms[PORT]),
        );
        let mut follows = FxHashSet::default();
        let mut own = Vec::from_iter(self.cones[PORT].iter().copied());
        own.sort_unstable();
        for term in own {
            if self.terms[term].operands.iter().any(|it| ports.contains(it) || follows.contains(it))
            {
                follows.insert(term);
            }
        }
        let waits = |&(head, is_loose): &(Head, bool)| {
            let term = head.goal.terms[PORT];
            patience >= if is_loose { Patience::Loose } else { Patience::All }
                && follows.contains(&term)
        };
        let mut seen = FxHashSet::default();
        let heads = self.found.iter().filter(|it| !waits(it)).map(|it| it.0);
        heads
            .filter(|it| {
                seen.insert((it.goal.terms, it.is_goal.then_some((it.goal.role, it.goal.of))))
            })
            .collect()
    }

    pub fn place(&self, sides: &Sides, Head { goal, is_goal, shown }: Head) -> Place {
        let first = |side: usize, term| self.nodes[side].get(&term).map(|it| it[0].value);
        let heads = if is_goal {
            goal.heads
        } else {
            [first(ORIGINAL, shown), first(PORT, goal.terms[PORT])]
        };
        let mut place = Place::of(sides.programs, heads, goal.role);
        // What another head of this round accounts for is not this place's.
        let others = |side: usize| {
            self.found
                .iter()
                .filter(|it| !it.1 && !it.0.is_goal)
                .map(move |it| it.0.goal.terms[side])
        };
        for side in
            [ORIGINAL, PORT].into_iter().filter(|_| !matches!(goal.role, Role::Undefined(_)))
        {
            let (root, others) = (goal.terms[side], FxHashSet::from_iter(others(side)));
            let is_loose = self.found.iter().all(|it| it.1 || it.0.goal.terms != goal.terms);
            let is_open = |term: Term| {
                !self.cones[1 - side].contains(&term)
                    && (term == root || !others.contains(&term))
                    && (is_loose || term == root || !self.passed[side].contains(&term))
            };
            let open = self
                .cone([root], is_open, true)
                .into_iter()
                .filter_map(|it| self.nodes[side].get(&it));
            let is_computed = |it: &Value| sides.programs[side].literal(*it).is_none();
            place.nodes[side].extend(open.flatten().map(|it| it.value).filter(is_computed));
            place.nodes[side].sort_unstable();
            place.nodes[side].dedup();
        }
        place
    }
}
