//! Matches two loops by induction.
//!
//! Each of the original's variables is an unknown, and a variable of the port is guessed to be one of
//! those. If the guesses hold in the first turn, and in the next turn whenever they hold in one, and
//! if the loops go on under the same condition, then they hold in the last turn. After the loop an
//! unknown stands for its value in that turn, so each of the original's loops is matched only once.

use super::{Goal, ORIGINAL, PORT, Sides, read::Reading, unroll::PROBED_TURNS, uses::Uses};
use crate::prove::{Role, equal::Given, terms::Term};
use ir::{Integers, LoopId, Memory, Op, Program, Range, Value};
use std::{
    collections::{BTreeSet, VecDeque},
    mem::discriminant,
};

/// The most of the original's loops that one of the port's is held against, the earliest first.
const MAX_PARTNERS: usize = 16;
/// What it adds to the likeness of two variables that they have one place in copies of a loop, or in
/// an array. The first turns hardly tell the elements of an array apart.
const SAME_PLACE: u32 = 32;
/// The most nodes in which the indices of an element are looked for.
const MAX_SELECTIONS: usize = 48;
/// Fewer variables that each have indices of their own may as well be set in the cases of a `switch`.
const LEAST_ELEMENTS: usize = 8;

/// One of the original's loops.
pub struct Induction {
    pub is_taken: bool,
    /// The loop that it is in.
    parent: Option<usize>,
    id: LoopId,
    again: (Value, Term),
    /// Which pixels of the quad take the turn.
    present: Term,
    /// Whether it goes on after each of its first turns.
    probed: Vec<Term>,
    variables: Vec<Carried>,
}

/// A variable that is an unknown of its own.
#[derive(Clone)]
struct Carried {
    guess: Guess,
    term: Term,
    next: Term,
}

/// What the first turns show of a variable.
#[derive(Clone)]
struct Guess {
    variable: ir::Variable,
    form: Form,
    /// Its term in each of those turns.
    turns: Vec<Term>,
    /// The indices at which it is written, if it is an element of an array.
    indices: BTreeSet<u32>,
    kinship: LoopRelation,
}

/// What is kept of a variable's word.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Word,
    /// A word that is never negative, as a counter is.
    Natural,
    /// A word that is all ones or all zeros.
    Condition,
    /// Only the number, since only arithmetic reads it.
    Float,
    /// Only whether it is zero, since nothing else is asked of it.
    Flag,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum LoopRelation {
    /// It keeps its first value.
    Fixed,
    /// It always equals an earlier variable.
    Same(usize),
    Free,
}

/// The literals other than zero that an integer is tested for, in the selections that give a value.
fn indices(program: &Program, value: Value) -> BTreeSet<u32> {
    let (mut indices, mut pending) = (BTreeSet::new(), VecDeque::from([value]));
    for _ in 0..MAX_SELECTIONS {
        let Some(node) = pending.pop_front().map(|it| &program[it]) else { break };
        match node.op {
            Op::Select | Op::And => pending.extend(node.operands.iter().copied()),
            Op::IEqual => indices.extend(node.operands.iter().find_map(|&it| program.literal(it))),
            _ => {}
        }
    }
    indices.remove(&0);
    indices
}

impl Sides<'_> {
    pub(super) fn induce(&mut self, reading: &mut Reading, id: LoopId) {
        let (program, side) = (reading.program, reading.side);
        let entered = reading.term(program[program[id].running].operands[0]);
        let (mut guesses, probed) = self.guess(reading, id, entered);
        let (parent, again) =
            (reading.induction, (program[program[id].repeat].operands[0], entered));
        let partner = (side == PORT).then(|| self.partner(id, parent, &guesses, &probed)).flatten();
        // Each of a copy's variables gets a twin, so nothing else needs to be guessed of them.
        let is_copy = partner.is_some_and(|it| self.is_copy(&guesses, &self.inductions[it]));
        for guess in &mut guesses {
            let claim = (reading.occurrence(guess.variable.value), guess.kinship);
            if is_copy || reading.withdrawn.contains(&claim) {
                guess.kinship = LoopRelation::Free;
            }
        }
        let present = partner.map(|it| self.inductions[it].present).unwrap_or_else(|| {
            let word = self.terms.unknown(Range::ANY);
            self.in_form(word, Form::Flag)
        });
        let outer = reading.present;
        if self.varying[side][program[id].running.index()] {
            reading.present = Some(present);
        }
        let own = (side == ORIGINAL).then(|| {
            self.inductions.push(Induction {
                is_taken: false,
                parent,
                id,
                again,
                present,
                probed,
                variables: Vec::new(),
            });
            self.inductions.len() - 1
        });
        reading.induction = own.or(partner).or(parent);
        let taken = Vec::from_iter(self.inductions.iter().map(|it| it.is_taken));
        let bounds = self.invariants(reading, id);
        let (logged, failed) = (self.logs[side].len(), self.failed.len());

        // What is guessed of one side alone is withdrawn until the rest holds.
        let (terms, twins) = loop {
            let twins = partner.map_or(vec![None; guesses.len()], |it| {
                self.twins(&guesses, &self.inductions[it]).0
            });
            let terms = self.unknowns(&guesses, &twins, &bounds);
            self.read_turn(reading, id, entered, &terms);
            // The port may enter its loop where the original does not, and rely on the same range.
            let given = Given::NOTHING.and(&self.terms, reading.again(id));
            if !self.withdraw(reading, &mut guesses, &terms, &given) {
                break (terms, twins);
            }
            self.logs[side].truncate(logged);
            self.failed.truncate(failed);
            self.inductions.truncate(taken.len());
            self.inductions.iter_mut().zip(&taken).for_each(|(it, &was)| it.is_taken = was);
        };

        (reading.induction, reading.present) = (parent, outer);
        let again = (again.0, reading.again(id));
        let mut variables = Vec::new();
        for (((guess, term), twin), next) in
            guesses.into_iter().zip(terms).zip(twins).zip(reading.next(id))
        {
            let next = self.in_form(next, guess.form);
            if let Some(twin) = twin {
                self.require_twins(
                    reading,
                    [twin, Carried { guess, term, next }],
                    entered,
                    again.1,
                );
            } else if guess.kinship == LoopRelation::Free {
                self.definitions.insert(term, [guess.turns[0], next, again.1]);
                variables.push(Carried { guess, term, next });
            }
        }
        if let Some(theirs) = partner.map(|it| self.inductions[it].again) {
            let (heads, of) =
                ([Some(theirs.0), Some(again.0)], Some(reading.occurrence(program[id].repeat)));
            let goal = Goal { role: Role::Again, terms: [theirs.1, again.1], heads, of };
            self.require(goal, &Given::SIDES.and(&self.terms, entered));
        } else if let Some(own) = own {
            (self.inductions[own].again, self.inductions[own].variables) = (again, variables);
        }
        reading
            .exits(id)
            .into_iter()
            .for_each(|(exit, value)| reading.set(exit, reading.term(value)));
    }

    /// Reads the first turns. It returns what they show, and whether the loop goes on after each.
    fn guess(
        &mut self,
        reading: &mut Reading,
        id: LoopId,
        entered: Term,
    ) -> (Vec<Guess>, Vec<Term>) {
        let (mut turns, mut probed) = (vec![reading.initial(id)], Vec::new());
        self.terms.is_sketching = true;
        for turn in 0..PROBED_TURNS as usize {
            self.read_turn(reading, id, entered, &turns[turn]);
            turns.push(reading.next(id));
            probed.push(reading.again(id));
        }
        self.terms.is_sketching = false;

        let goes_on =
            probed.iter().fold(!0, |lanes, &it| lanes & self.terms.facts(it).samples.holds());
        let mut guesses = Vec::<Guess>::new();
        for (at, &variable) in reading.program[id].variables.iter().enumerate() {
            let is_count = |it: Term| self.terms.integers(it).is_natural();
            let form = match self.uses[reading.side][variable.value.index()] {
                Uses::FLOAT => Form::Float,
                Uses::TESTED => Form::Flag,
                _ if turns.iter().all(|it| self.terms.is_condition(it[at])) => Form::Condition,
                _ if turns.iter().all(|it| is_count(it[at])) => Form::Natural,
                _ => Form::Word,
            };
            let turns = Vec::from_iter(turns.iter().map(|it| self.in_form(it[at], form)));
            let stays = |&it: &Term| {
                !self.terms.facts(it).agreement(self.terms.facts(turns[0])) & goes_on == 0
            };
            let is_same = |it: &Guess| {
                it.kinship == LoopRelation::Free && it.form == form && it.turns == turns
            };
            let kinship = match turns.iter().all(stays) && self.terms[turns[0]].op != Op::Undefined
            {
                true => LoopRelation::Fixed,
                false => {
                    guesses.iter().position(is_same).map_or(LoopRelation::Free, LoopRelation::Same)
                }
            };
            let indices = indices(reading.program, variable.next);
            guesses.push(Guess { variable, form, turns, indices, kinship });
        }
        (guesses, probed)
    }

    /// Withdraws each guess that the next turn does not bear out, and says whether there was one.
    fn withdraw(
        &mut self,
        reading: &mut Reading,
        guesses: &mut [Guess],
        terms: &[Term],
        given: &Given,
    ) -> bool {
        let next = Vec::from_iter(guesses.iter().map(|it| reading.term(it.variable.next)));
        let mut withdrawn = 0;
        for (at, guess) in guesses.iter_mut().enumerate() {
            let own = self.in_form(next[at], guess.form);
            let kin = match guess.kinship {
                LoopRelation::Fixed => terms[at],
                LoopRelation::Same(other) => self.in_form(next[other], guess.form),
                LoopRelation::Free => own,
            };
            let keeps_form = match guess.form {
                Form::Condition => self.terms.is_condition(own),
                Form::Natural => {
                    let zero = self.terms.word(0);
                    let is_negative = self.terms.make(Op::ILess, &[own, zero]);
                    let is_natural = self.terms.not(is_negative);
                    self.terms.implies(given, is_natural)
                }
                _ => true,
            };
            let keeps_kin = self.holds([kin, own], given, withdrawn + 2);
            guess.form = if keeps_form { guess.form } else { Form::Word };
            if !keeps_kin {
                reading.withdrawn.insert((reading.occurrence(guess.variable.value), guess.kinship));
                guess.kinship = LoopRelation::Free;
            }
            withdrawn += usize::from(!keeps_form || !keeps_kin);
        }
        withdrawn > 0
    }

    fn unknowns(
        &mut self,
        guesses: &[Guess],
        twins: &[Option<Carried>],
        bounds: &[Range],
    ) -> Vec<Term> {
        let mut terms = Vec::new();
        for ((guess, twin), &range) in guesses.iter().zip(twins).zip(bounds) {
            let word = match (guess.kinship, twin, guess.form) {
                (LoopRelation::Fixed, ..) => guess.turns[0],
                (LoopRelation::Same(other), ..) => terms[other],
                (_, Some(twin), _) => twin.term,
                (.., Form::Natural) if range.integers == Integers::ANY => {
                    self.terms.unknown(Integers::signed(0, i32::MAX).into())
                }
                (.., form) => {
                    let word = self.terms.unknown(range);
                    self.in_form(word, if form == Form::Condition { Form::Flag } else { form })
                }
            };
            terms.push(self.in_form(word, guess.form));
        }
        terms
    }

    fn in_form(&mut self, term: Term, form: Form) -> Term {
        match form {
            Form::Float => self.terms.float(term),
            Form::Flag => {
                let is_zero = self.terms.with(Op::IEqual, term, 0);
                self.terms.not(is_zero)
            }
            _ => term,
        }
    }

    /// Takes the original's loop whose first turns are most like these.
    fn partner(
        &mut self,
        id: LoopId,
        parent: Option<usize>,
        guesses: &[Guess],
        probed: &[Term],
    ) -> Option<usize> {
        let is_free =
            |it: &Induction| !it.is_taken && it.parent == parent && self.may_pair([it.id, id]);
        let free = self.inductions.iter().enumerate().filter(|it| is_free(it.1));
        let likeness = |own: &Induction| {
            let pairs = own
                .variables
                .len()
                .max(guesses.iter().filter(|it| it.kinship == LoopRelation::Free).count());
            self.twins(guesses, own).1 / pairs.max(1) as u32 + self.likeness(&own.probed, probed)
        };
        let best = free.take(MAX_PARTNERS).min_by_key(|it| std::cmp::Reverse(likeness(it.1)))?.0;
        self.inductions[best].is_taken = true;
        Some(best)
    }

    /// A port may have loops to spare. Two are no partners if each uses a resource that the other
    /// does not, or if only one uses any.
    fn may_pair(&self, loops: [LoopId; 2]) -> bool {
        let resources = |side: usize| {
            let (program, own) = (self.programs[side], &self.programs[side][loops[side]]);
            let body = program.nodes[own.running.index()..own.repeat.index()].iter();
            BTreeSet::from_iter(body.filter_map(|node| match node.op {
                Op::Sample(it) => Some(Memory::View(it.texture)),
                Op::Load(it) | Op::Store(it) | Op::Atomic(it, _) => {
                    Some(self.memories.memory(side, it.memory))
                }
                _ => None,
            }))
        };
        self.programs[PORT].loops.len() <= self.programs[ORIGINAL].loops.len() || {
            let [theirs, ours] = [ORIGINAL, PORT].map(resources);
            theirs.is_empty() == ours.is_empty()
                && (theirs.is_subset(&ours) || ours.is_subset(&theirs))
        }
    }

    /// Whether the port's variables are made as those of one of the original's loops are, in their order.
    fn is_copy(&self, guesses: &[Guess], partner: &Induction) -> bool {
        let op = |side: usize, it: &Guess| discriminant(&self.programs[side][it.variable.next].op);
        let theirs = partner.variables.iter().map(|it| op(ORIGINAL, &it.guess));
        theirs.eq(guesses.iter().map(|it| op(PORT, it)))
    }

    /// For each of the port's variables, the original's that it is most like; and how alike they all are.
    fn twins(&self, guesses: &[Guess], partner: &Induction) -> (Vec<Option<Carried>>, u32) {
        let (mut pairs, is_copy) = (Vec::new(), self.is_copy(guesses, partner));
        let has_array =
            BTreeSet::from_iter(guesses.iter().map(|it| &it.indices)).len() >= LEAST_ELEMENTS;
        for (at, guess) in
            guesses.iter().enumerate().filter(|it| it.1.kinship == LoopRelation::Free)
        {
            for (other, theirs) in partner.variables.iter().map(|it| &it.guess).enumerate() {
                // The original must have kept all that the port looks at.
                let fits = match theirs.form {
                    Form::Float => guess.form == Form::Float,
                    Form::Flag => matches!(guess.form, Form::Flag | Form::Condition),
                    _ => true,
                };
                pairs.extend(fits.then(|| {
                    let has_same_place = match has_array && !guess.indices.is_empty() {
                        true => guess.indices == theirs.indices,
                        false => is_copy && at == other,
                    };
                    let order = SAME_PLACE * u32::from(has_same_place);
                    (
                        std::cmp::Reverse(self.likeness(&theirs.turns, &guess.turns) + order),
                        at,
                        other,
                    )
                }));
            }
        }
        pairs.sort_unstable();
        let (mut twins, mut is_used, mut total) =
            (vec![None; guesses.len()], vec![false; partner.variables.len()], 0);
        for (likeness, at, other) in pairs {
            if twins[at].is_none() && !std::mem::replace(&mut is_used[other], true) {
                twins[at] = Some(partner.variables[other].clone());
                total += likeness.0;
            }
        }
        (twins, total)
    }

    fn likeness(&self, theirs: &[Term], ours: &[Term]) -> u32 {
        theirs.iter().zip(ours).map(|(&a, &b)| self.terms.likeness(a, b)).sum()
    }

    fn require_twins(
        &mut self,
        reading: &Reading,
        [theirs, ours]: [Carried; 2],
        entered: Term,
        again: Term,
    ) {
        let (form, of) = (ours.guess.form, Some(reading.occurrence(ours.guess.variable.value)));
        let heads = [&theirs, &ours].map(|it| Some(it.guess.variable.value));
        let given = Given::SIDES.and(&self.terms, entered);
        let terms = [self.in_form(theirs.guess.turns[0], form), ours.guess.turns[0]];
        self.require(Goal { role: Role::Initial, terms, heads, of }, &given);

        let terms = [self.in_form(theirs.next, form), ours.next];
        self.require(Goal { role: Role::Next, terms, heads, of }, &given.and(&self.terms, again));
    }
}
