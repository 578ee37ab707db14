//! Sparse polynomials whose variables are terms.

use crate::prove::terms::Term;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use std::{
    collections::{BTreeMap, btree_map::Entry},
    iter::repeat_n,
};

/// The most monomials and the highest degree that are worked with.
const MAX_MONOMIALS: usize = 512;
const MAX_DEGREE: usize = 24;

/// A product of terms, in ascending order.
pub type Monomial = SmallVec<[Term; 4]>;

pub trait Coefficient: Copy {
    const ONE: Self;

    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    /// Whether its monomial can be forgotten.
    fn is_nothing(self) -> bool;
}

#[derive(Clone)]
pub struct Polynomial<C>(pub BTreeMap<Monomial, C>);

impl<C: Coefficient> Polynomial<C> {
    pub fn constant(coefficient: C) -> Self {
        Self::of(Monomial::new(), coefficient)
    }

    pub fn variable(term: Term) -> Self {
        Self::of(Monomial::from_slice(&[term]), C::ONE)
    }

    fn of(monomial: Monomial, coefficient: C) -> Self {
        let mut polynomial = Self(BTreeMap::new());
        polynomial.add(monomial, coefficient);
        polynomial
    }

    fn add(&mut self, monomial: Monomial, coefficient: C) {
        match self.0.entry(monomial) {
            Entry::Vacant(_) if coefficient.is_nothing() => {}
            Entry::Vacant(entry) => _ = entry.insert(coefficient),
            Entry::Occupied(entry) if entry.get().plus(coefficient).is_nothing() => {
                _ = entry.remove()
            }
            Entry::Occupied(mut entry) => _ = entry.insert(entry.get().plus(coefficient)),
        }
    }

    pub fn plus(mut self, other: Self) -> Self {
        other.0.into_iter().for_each(|(monomial, coefficient)| self.add(monomial, coefficient));
        self
    }

    pub fn times(&self, other: &Self) -> Self {
        let mut product = Self(BTreeMap::new());
        for ((a, x), (b, y)) in
            self.0.iter().flat_map(|own| other.0.iter().map(move |it| (own, it)))
        {
            let mut monomial = Monomial::from_iter(a.iter().chain(b).copied());
            monomial.sort_unstable();
            product.add(monomial, x.times(*y));
        }
        product
    }

    pub fn scaled(&self, factor: C) -> Self {
        self.times(&Self::constant(factor))
    }

    /// Puts a polynomial in the place of a variable. `None` if the result is too large.
    pub fn substitute(&mut self, variable: Term, value: &Self) -> Option<()> {
        let affected =
            Vec::from_iter(self.0.extract_if(.., |monomial, _| monomial.contains(&variable)));
        for (mut monomial, coefficient) in affected {
            let degree = monomial.len();
            monomial.retain(|it| *it != variable);
            let power = degree - monomial.len();
            let product =
                (0..power).fold(Self::of(monomial, coefficient), |product, _| product.times(value));
            product
                .0
                .into_iter()
                .for_each(|(monomial, coefficient)| self.add(monomial, coefficient));
            (self.0.len() <= MAX_MONOMIALS && degree <= MAX_DEGREE).then_some(())?;
        }
        Some(())
    }

    /// The power of a variable in each monomial.
    pub fn powers_of(&self, variable: Term) -> impl Iterator<Item = usize> {
        self.0.keys().map(move |monomial| monomial.iter().filter(|&&it| it == variable).count())
    }

    /// Its product with a power of `divisor` that is enough to cancel every `reciprocal`.
    pub fn cleared(&self, reciprocal: Term, divisor: Term, power: usize) -> Self {
        self.exchanged(reciprocal, divisor, |own| [0, power - own])
    }

    /// With `square` for each two factors of `root`.
    pub fn with_square(&self, root: Term, square: Term) -> Self {
        self.exchanged(root, square, |own| [own % 2, own / 2])
    }

    /// `powers` takes the power of `old` in a monomial, and gives what it becomes and what is added of `new`.
    fn exchanged(&self, old: Term, new: Term, powers: impl Fn(usize) -> [usize; 2]) -> Self {
        let mut result = Self(BTreeMap::new());
        for (monomial, &coefficient) in &self.0 {
            let mut rest = Monomial::from_iter(monomial.iter().copied().filter(|&it| it != old));
            let [kept, added] = powers(monomial.len() - rest.len());
            rest.extend(repeat_n(old, kept).chain(repeat_n(new, added)));
            rest.sort_unstable();
            result.add(rest, coefficient);
        }
        result
    }

    pub fn variables(&self) -> FxHashSet<Term> {
        self.0.keys().flatten().copied().collect()
    }

    pub fn has(&self, variable: Term) -> bool {
        self.0.keys().any(|monomial| monomial.contains(&variable))
    }
}
