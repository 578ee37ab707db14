//! Proves two terms equal. "No" only ever means that no proof was found.

mod algebra;
mod bits;
mod cases;
mod choices;
mod circuit;
mod lattice;
mod polynomial;
mod ring;

use super::terms::{Lanes, Samples, Scope, Term, Terms};
use ir::Op;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// The most conditions that a proof takes for granted at once.
const MAX_CASES: usize = 24;
/// The most nodes of a tree of minima or maxima that are looked at.
const MAX_CONTENDERS: usize = 256;
/// The most terms that both sides compute which a hunch looks into, and which a goal does.
const MAX_MET: (usize, usize) = (8, 200);

/// What a proof may take for granted.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Given {
    conditions: Vec<Term>,
    /// The samples in which those hold.
    lanes: Lanes,
    /// Whether the second term may be anything where the first was never written.
    refines: bool,
    /// Whether no comparison meets a NaN.
    is_ordered: bool,
    /// Whether only samples suggest the equality, so that it is not worth much work.
    is_hunch: bool,
}

/// That two terms are equal where something is given, and whether cases may be told apart.
type Claim = (Term, Term, Given, bool);

/// The answers so far.
#[derive(Default)]
pub struct Memo {
    equalities: FxHashMap<Claim, bool>,
    /// The claims that failed for want of steps.
    hurried: Vec<Claim>,
    /// Whether a case is impossible, or impossible with two terms differing.
    refutations: FxHashMap<(Given, Option<[Term; 2]>), bool>,
    /// By state and address.
    pub loads: FxHashMap<(Term, [Term; 2]), Term>,
}

impl Memo {
    /// Forgets what more steps might have proved.
    pub fn forget_failures(&mut self) {
        self.hurried.drain(..).for_each(|it| _ = self.equalities.remove(&it));
    }
}

impl Given {
    pub const NOTHING: Self = Self {
        conditions: Vec::new(),
        lanes: Lanes::MAX,
        refines: false,
        is_ordered: false,
        is_hunch: false,
    };
    /// That the first term is the original's, and the second the port's.
    pub const SIDES: Self = Self {
        conditions: Vec::new(),
        lanes: Lanes::MAX,
        refines: true,
        is_ordered: false,
        is_hunch: false,
    };

    pub const HUNCH: Self = Self {
        conditions: Vec::new(),
        lanes: Lanes::MAX,
        refines: false,
        is_ordered: false,
        is_hunch: true,
    };

    /// The same, and that no comparison meets a NaN.
    pub fn without_nan(&self) -> Self {
        Self { is_ordered: true, ..self.clone() }
    }

    pub fn and(&self, terms: &Terms, condition: Term) -> Self {
        let mut more = self.clone();
        if terms.literal(condition) != Some(ir::TRUE) && !more.conditions.contains(&condition) {
            more.conditions.push(condition);
            more.lanes &= terms.facts(condition).samples.holds();
        }
        more
    }

    /// How far to look into what two terms are made of.
    fn scope(&self, terms: usize) -> Scope {
        Scope { terms, met: if self.is_hunch { MAX_MET.0 } else { MAX_MET.1 } }
    }

    /// What holds of the operands of an operation. Another pixel may be in another case.
    fn within(&self, op: Op) -> &Self {
        match (op.reads_neighbours(), self.is_hunch) {
            (false, _) => self,
            (true, false) => const { &Self::NOTHING },
            (true, true) => const { &Self::HUNCH },
        }
    }
}

impl Terms {
    /// Whether two terms are equal, up to rounding, wherever `given` holds.
    pub fn equal(&mut self, a: Term, b: Term, given: &Given) -> bool {
        self.remembered(a, b, given, true, |terms| {
            let [x, y] = terms.restricted([a, b], given);
            if [x, y] != [a, b] {
                // With no sample of this case, those of other cases are all that there is to go by.
                let is_far = terms.facts(x).agreement(terms.facts(y)).count_ones() < 4;
                return !(given.is_hunch && given.lanes == 0 && is_far) && terms.equal(x, y, given);
            }
            terms.alike(a, b, given)
                || (given.conditions.len() < MAX_CASES && terms.equal_by_cases(a, b, given))
        })
    }

    /// As [`equal`](Self::equal), without telling cases apart.
    fn alike(&mut self, a: Term, b: Term, given: &Given) -> bool {
        self.remembered(a, b, given, false, |terms| {
            if terms.congruent(a, b, given) {
                true
            } else if terms.facts(a).is_float && terms.facts(b).is_float {
                terms.equal_by_algebra(a, b, given) || terms.equal_by_lattice(a, b)
            } else if terms.is_condition(a) && terms.is_condition(b) {
                terms.same_comparison(a, b, given) || terms.equal_by_bits(a, b, given)
            } else {
                terms.equal_by_ring(a, b, given) || terms.equal_by_bits(a, b, given)
            }
        })
    }

    fn remembered(
        &mut self,
        a: Term,
        b: Term,
        given: &Given,
        by_cases: bool,
        prove: impl FnOnce(&mut Self) -> bool,
    ) -> bool {
        if a == b || (given.refines && self[self.word_of(a).unwrap_or(a)].op == Op::Undefined) {
            return true;
        }
        if self.is_spent() || !self.may_be_equal(a, b, given) {
            return false;
        }
        let key = (a, b, given.clone(), by_cases);
        if let Some(&known) = self.memo.equalities.get(&key) {
            return known;
        }
        // A proof may not lean on itself.
        self.memo.equalities.insert(key.clone(), false);
        self.spend(2);
        let is_equal = prove(self);
        self.memo.hurried.extend((!is_equal && self.is_spent()).then(|| key.clone()));
        self.memo.equalities.insert(key, is_equal);
        is_equal
    }

    /// Whether their samples agree, but for one that rounding may have spoilt.
    fn may_be_equal(&self, a: Term, b: Term, given: &Given) -> bool {
        let (a, b) = (self.facts(a), self.facts(b));
        let excused = if given.refines { a.samples.unwritten } else { 0 };
        let trusted = if given.is_hunch && !given.conditions.is_empty() {
            Lanes::MAX
        } else {
            Samples::TRUTHFUL
        };
        let differing = !a.agreement(b) & given.lanes & trusted & !excused;
        differing.count_ones() <= u32::from(a.is_float)
    }

    /// What a tree of minima or of maxima chooses among.
    pub fn contenders(&self, term: Term) -> BTreeSet<Term> {
        let (mut contenders, mut pending) = (BTreeSet::new(), vec![term]);
        for _ in 0..MAX_CONTENDERS {
            let Some(next) = pending.pop() else { break };
            match self[next].op == self[term].op {
                true => pending.extend(self[next].operands.iter().copied()),
                false => drop(contenders.insert(next)),
            }
        }
        contenders.extend(pending);
        contenders
    }

    /// Whether they are one operation on equal operands.
    fn congruent(&mut self, a: Term, b: Term, given: &Given) -> bool {
        let (op, x, y) = (self[a].op, self[a].operands.clone(), self[b].operands.clone());
        if op != self[b].op || x.len() != y.len() || x.is_empty() {
            return false;
        } else if matches!(op, Op::Min | Op::Max | Op::IMin | Op::IMax | Op::UMin | Op::UMax)
            && self.contenders(a) == self.contenders(b)
        {
            return true;
        }
        let given = given.within(op);
        if op == Op::Select && x[0] == y[0] {
            let opposite = self.not(x[0]);
            let mut arms = [(x[0], 1), (opposite, 2)].into_iter();
            return arms.all(|(case, at)| self.alike(x[at], y[at], &given.and(self, case)));
        }
        // Constants that round differently are equal only as floats.
        let count = x.len();
        let mut same = |at: usize, x: Term, y: Term| {
            let is_bits = op.reads(at, count).is_some_and(|it| it != d3d11::Scalar::Float);
            x == y
                || !(is_bits && self.number(x).is_some() && self.number(y).is_some())
                    && self.alike(x, y, given)
        };
        (0..count).all(|at| same(at, x[at], y[at]))
            || (op.commutes() && same(0, x[0], y[1]) && same(1, x[1], y[0]))
    }
}
