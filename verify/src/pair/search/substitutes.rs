//! Other values for the original's float constants. A bias is often too small for a mutation's
//! 128 ULP of it to show.

use crate::mutate::{self, Kind, Mutation};
use translator::{Dxbc, Instruction};

/// Constants within this many octaves of each other are the same but for rounding.
const SAME: f32 = 4e-7;
/// Within this many they are too close to mean different things, and beyond one too far to be related.
const CLOSE: f32 = 0.03;

#[derive(Default)]
pub struct Substitutes {
    /// A constant that only the port has, in place of one that it is close to.
    pub suspects: Vec<Mutation>,
    /// The same for those that are less close, and then each constant made a little smaller.
    pub others: Vec<Mutation>,
}

/// `faults` are the original's mutations, and `of_both` the floats of both sides.
pub fn substitutes(original: &Dxbc, faults: &[Mutation], of_both: &[f32]) -> Substitutes {
    let is_foreign = lacks(original);
    let foreign: Vec<_> = of_both.iter().filter(|&&it| is_foreign(it)).collect();
    let mut found = Substitutes::default();
    for constant in faults.iter().filter_map(Use::of) {
        let distance = |other: f32| (other / constant.value).abs().log2().abs();
        let others = foreign.iter().map(|it| it.copysign(constant.value));
        let nearest = others.min_by(|a, b| distance(*a).total_cmp(&distance(*b)));
        match nearest.map(|it| (distance(it), constant.set_to(it))) {
            Some((SAME..CLOSE, fault)) => found.suspects.push(fault),
            Some((CLOSE..1.0, fault)) => found.others.push(fault),
            _ => {}
        }
    }
    found.others.extend(faults.iter().filter_map(Use::of).map(Use::lessened));
    found
}

/// Each float of the port's that the original lacks, made a little smaller.
pub fn own_constants(port: &Dxbc, original: &Dxbc) -> Vec<Mutation> {
    let (faults, is_own) = (mutate::mutations(port), lacks(original));
    faults.iter().filter_map(Use::of).filter(|it| is_own(it.value)).map(Use::lessened).collect()
}

/// Tells whether a shader has a constant with neither sign.
fn lacks(shader: &Dxbc) -> impl Fn(f32) -> bool + use<> {
    let held: Vec<_> = shader.program.constant_words().map(|bits| bits << 1).collect();
    move |value| !held.contains(&(value.to_bits() << 1))
}

/// The float that a mutation changes.
#[derive(Clone, Copy)]
struct Use<'a> {
    fault: &'a Mutation,
    /// The operand and its lane.
    at: (usize, usize),
    value: f32,
}

impl<'a> Use<'a> {
    fn of(fault: &'a Mutation) -> Option<Self> {
        let Mutation { before, after, kind: Kind::Constant, .. } = fault else { return None };
        let word =
            |of: &Instruction, (operand, lane): (usize, usize)| of.operands[operand].words[lane];
        let mut words =
            (0..before.operands.len()).flat_map(|operand| (0..4).map(move |lane| (operand, lane)));
        // An integer is changed by one.
        let at = words.find(|&at| word(before, at).abs_diff(word(after, at)) > 1)?;
        Some(Self { fault, at, value: f32::from_bits(word(before, at)) })
            .filter(|it| it.value.is_normal())
    }

    fn set_to(self, value: f32) -> Mutation {
        let mut fault = self.fault.clone();
        fault.after.operands[self.at.0].words[self.at.1] = value.to_bits();
        fault
    }

    fn lessened(self) -> Mutation {
        self.set_to(self.value * 0.97)
    }
}
