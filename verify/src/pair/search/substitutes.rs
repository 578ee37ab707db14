//! Other values for the original's float constants. A bias is often too small for a mutation's
//! 128 ULP of it to show.

use crate::mutate::{Kind, Mutation};
use translator::{Dxbc, Instruction};

/// Constants within this many octaves of each other are the same but for rounding.
const SAME: f32 = 2e-6;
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
    let own: Vec<_> = original.program.constant_words().map(|bits| bits << 1).collect();
    let foreign: Vec<_> = of_both.iter().filter(|it| !own.contains(&(it.to_bits() << 1))).collect();
    let (mut found, mut smaller) = (Substitutes::default(), Vec::new());
    for fault in faults.iter().filter(|it| it.kind == Kind::Constant) {
        let mut words = (0..fault.before.operands.len())
            .flat_map(|operand| (0..4).map(move |lane| (operand, lane)));
        let word =
            |of: &Instruction, (operand, lane): (usize, usize)| of.operands[operand].words[lane];
        let Some(at) =
            words.find(|&at| word(&fault.before, at).abs_diff(word(&fault.after, at)) > 1)
        else {
            continue;
        };
        let value = f32::from_bits(word(&fault.before, at));
        let with = |value: f32| {
            let mut fault = fault.clone();
            fault.after.operands[at.0].words[at.1] = value.to_bits();
            fault
        };
        let distance = |other: f32| (other / value).abs().log2().abs();
        let other = foreign
            .iter()
            .map(|it| it.copysign(value))
            .min_by(|a, b| distance(*a).total_cmp(&distance(*b)));
        match other.map(|it| (distance(it), with(it))) {
            Some((SAME..CLOSE, fault)) => found.suspects.push(fault),
            Some((CLOSE..1.0, fault)) => found.others.push(fault),
            _ => {}
        }
        smaller.extend(value.is_normal().then(|| with(value * 0.97)));
    }
    found.others.extend(smaller);
    found
}
