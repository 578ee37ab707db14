//! Boolean functions as graphs of two-input ands, and whether some of them can hold together.

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, lbool};
use rustc_hash::FxHashMap;
use std::{array, ops::Not};

/// The clauses that the solver may learn before it gives up, and about how many steps each takes.
const MAX_CONFLICTS: usize = 3_000;
const CONFLICT_STEPS: usize = 4;

/// The output of a gate, or its opposite.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bit(u32);

/// Lowest first.
pub type Word = [Bit; 32];

impl Bit {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    fn gate(self) -> usize {
        self.0 as usize / 2
    }
}

impl Not for Bit {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

pub fn constant(bits: u32) -> Word {
    array::from_fn(|at| Bit(bits >> at & 1))
}

pub struct Circuit {
    /// The inputs of each gate; `None` for a free bit. Gate 0 is false.
    gates: Vec<Option<[Bit; 2]>>,
    interned: FxHashMap<[Bit; 2], Bit>,
}

/// How many more the solver may meet.
struct Conflicts(usize);

impl Callbacks for Conflicts {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        self.0 = self.0.saturating_sub(usize::from(matches!(kind, ClauseKind::Learnt)));
    }

    fn stop(&self) -> bool {
        self.0 == 0
    }
}

impl Circuit {
    pub fn new() -> Self {
        Self { gates: vec![None], interned: FxHashMap::default() }
    }

    pub fn free(&mut self) -> Bit {
        self.gates.push(None);
        Bit(2 * (self.gates.len() as u32 - 1))
    }

    pub fn and(&mut self, a: Bit, b: Bit) -> Bit {
        match [a.min(b), a.max(b)] {
            [Bit::FALSE, _] => Bit::FALSE,
            [Bit::TRUE, other] => other,
            _ if a == b => a,
            _ if a == !b => Bit::FALSE,
            inputs => *self.interned.entry(inputs).or_insert_with(|| {
                self.gates.push(Some(inputs));
                Bit(2 * (self.gates.len() as u32 - 1))
            }),
        }
    }

    pub fn or(&mut self, a: Bit, b: Bit) -> Bit {
        !self.and(!a, !b)
    }

    pub fn choose(&mut self, condition: Bit, yes: Bit, no: Bit) -> Bit {
        if yes == no {
            return yes;
        }
        let (yes, no) = (self.and(condition, yes), self.and(!condition, no));
        self.or(yes, no)
    }

    pub fn xor(&mut self, a: Bit, b: Bit) -> Bit {
        self.choose(a.min(b), !a.max(b), a.max(b))
    }

    pub fn each(&mut self, a: &Word, b: &Word, gate: impl Fn(&mut Self, Bit, Bit) -> Bit) -> Word {
        array::from_fn(|at| gate(self, a[at], b[at]))
    }

    pub fn select(&mut self, condition: Bit, yes: &Word, no: &Word) -> Word {
        self.each(yes, no, |own, yes, no| own.choose(condition, yes, no))
    }

    pub fn add(&mut self, a: &Word, b: &Word, mut carry: Bit) -> Word {
        array::from_fn(|at| {
            let differ = self.xor(a[at], b[at]);
            let sum = self.xor(differ, carry);
            carry = self.choose(differ, carry, a[at].min(b[at]));
            sum
        })
    }

    /// A negative factor has few bits once it is negated.
    pub fn multiply(&mut self, word: &Word, factor: u32) -> Word {
        if factor.wrapping_neg().count_ones() < factor.count_ones() {
            let product = self.multiply(word, factor.wrapping_neg());
            return self.add(&product.map(Not::not), &constant(0), Bit::TRUE);
        }
        (0..32).filter(|by| factor >> by & 1 != 0).fold(constant(0), |sum, by| {
            let shifted =
                array::from_fn(|at| at.checked_sub(by).map_or(Bit::FALSE, |from| word[from]));
            self.add(&sum, &shifted, Bit::FALSE)
        })
    }

    /// Shifts toward the low bits by the low five bits of `count`.
    pub fn shift_down(&mut self, word: &Word, count: &Word, fill: Bit) -> Word {
        (0..5).fold(*word, |word, stage| {
            let shifted = array::from_fn(|at| word.get(at + (1 << stage)).copied().unwrap_or(fill));
            self.select(count[stage], &shifted, &word)
        })
    }

    pub fn differ(&mut self, a: &Word, b: &Word) -> Bit {
        self.each(a, b, Self::xor).into_iter().fold(Bit::FALSE, |any, bit| self.or(any, bit))
    }

    pub fn less(&mut self, a: &Word, b: &Word, is_signed: bool) -> Bit {
        (0..32).fold(Bit::FALSE, |below, at| {
            let differ = self.xor(a[at], b[at]);
            self.choose(differ, if is_signed && at == 31 { a[at] } else { b[at] }, below)
        })
    }

    /// Whether some bits hold together on one of 128 random inputs, which is far cheaper than a solver.
    fn holds_by_chance(&self, claims: &[Bit]) -> bool {
        let mut state = 1_u128;
        let mut random = || {
            state = state.wrapping_mul(0x2360_ED05_1FC6_5DA4_4385_DF64_9FCC_F645).wrapping_add(1);
            state ^ state >> 64
        };
        let value =
            |values: &[u128], bit: Bit| values[bit.gate()] ^ u128::from(bit.0 & 1).wrapping_neg();
        let mut values = Vec::with_capacity(self.gates.len());
        values.push(0);
        for gate in &self.gates[1..] {
            values.push(match *gate {
                Some([a, b]) => value(&values, a) & value(&values, b),
                // Half of the inputs have few bits set, since ranges and tests ask for small numbers.
                None => random() & (random() & random() | u128::from(u64::MAX)),
            });
        }
        claims.iter().fold(u128::MAX, |all, &it| all & value(&values, it)) != 0
    }

    /// Whether some bits are proved never to hold together, and the steps that it took, which are
    /// not many more than `steps`.
    pub fn is_contradiction(&self, claims: &[Bit], steps: usize) -> (bool, usize) {
        let built = self.gates.len() / 32;
        if claims.contains(&Bit::FALSE) || claims.iter().all(|&it| it == Bit::TRUE) {
            return (claims.contains(&Bit::FALSE), built);
        }
        if self.holds_by_chance(claims) {
            return (false, 2 * built);
        }
        if self.gates.len() / 4 > steps {
            return (false, steps);
        }
        let conflicts = Conflicts(MAX_CONFLICTS.min(1 + steps / CONFLICT_STEPS));
        let mut solver = Solver::new(SolverOpts::default(), conflicts);
        let (mut variables, mut pending) = (vec![None; self.gates.len()], Vec::new());
        let mut literal = |solver: &mut Solver<_>, pending: &mut Vec<_>, bit: Bit| {
            let variable = *variables[bit.gate()].get_or_insert_with(|| {
                pending.push(Bit(bit.0 & !1));
                solver.new_var_default()
            });
            Lit::new(variable, bit.0 & 1 == 0)
        };
        let mut clause = Vec::new();
        let mut add = |solver: &mut Solver<_>, literals: &[Lit]| {
            literals.clone_into(&mut clause);
            solver.add_clause_reuse(&mut clause);
        };
        for &claim in claims.iter().filter(|&&it| it != Bit::TRUE) {
            let claim = literal(&mut solver, &mut pending, claim);
            add(&mut solver, &[claim]);
        }
        while let Some(output) = pending.pop() {
            if let Some([a, b]) = self.gates[output.gate()] {
                let [output, a, b] =
                    [output, a, b].map(|it| literal(&mut solver, &mut pending, it));
                [&[!output, a][..], &[!output, b], &[output, !a, !b]]
                    .iter()
                    .for_each(|it| add(&mut solver, it));
            }
        }
        let is_contradiction = solver.solve_limited(&[]) == lbool::FALSE;
        let work = u64::from(solver.num_vars()) / 2 + solver.num_propagations() / 16;
        (is_contradiction, built + 8 + work as usize)
    }
}
