//! Binds what no name does, by how each side uses it.

use super::{
    open::{self, Candidate, Kind, Open, Standing},
    signature::{Atom, Side, likeness},
};
use d3d11::{Register, RegisterClass};
use shaders::{BindingReason, Shader};

/// How much better than its rivals a pair must be to be bound without a second look.
const MARGIN: f64 = 1.15;
/// Where use tells little, offsets and locations decide.
const USUAL_BONUS: f64 = 1.02;

/// A bind that use suggests.
pub struct Guess {
    pub key: String,
    pub target: String,
    pub reason: BindingReason,
}

/// An open thing, one of its candidates, and how alike their uses are.
#[derive(Clone, Copy)]
struct Pair<'a> {
    at: usize,
    candidate: &'a Candidate,
    score: f64,
}

/// `port` is bound as far as names go. Where use agrees with offsets or locations, they stand.
pub fn guesses(sides: [&Shader; 2], by_name: bool, is_stated: impl Fn(&str) -> bool) -> Vec<Guess> {
    let mut open = open::all(sides, by_name);
    open.iter_mut().filter(|it| is_stated(&it.key)).for_each(|it| it.candidates.clear());
    let choices = assign(sides, &open).unwrap_or_default();
    let chosen: Vec<_> =
        open.iter().zip(&choices).filter_map(|(it, &to)| Some((it, to?))).collect();
    let moved = |kind| {
        chosen.iter().filter(|it| it.0.kind == kind && it.1.standing != Standing::Usual).count()
    };
    let guess = |(at, &(own, to)): (usize, &(&Open, &Candidate))| {
        let is_passed = |(other, it): (usize, &(&Open, &Candidate))| {
            let keeps_order = own.has_order && (other < at) == (it.1.rank < to.rank);
            it.0.group == own.group && other != at && !keeps_order
        };
        // The port may well have traded two for each other, or taken one for its neighbour.
        let is_suspect = chosen.iter().enumerate().any(is_passed)
            || own.has_order && to.standing == Standing::Declared && moved(own.kind) == 1;
        let reason = match moved(own.kind) {
            0 => BindingReason::UnstatedOrder,
            _ if is_suspect => BindingReason::UseAgainstOrder,
            _ => BindingReason::Use,
        };
        Guess { key: own.key.clone(), target: to.target.clone(), reason }
    };
    // An order that means nothing may agree with a swap as well as with a right port.
    let is_unordered = |own: &Open| {
        let alike = chosen.iter().filter(|it| it.0.group == own.group);
        !own.has_order && alike.count() > 1 && open::lacks_names(sides[0])
    };
    let is_guess = |own: &Open| moved(own.kind) > 0 || is_unordered(own);
    let guesses = chosen.iter().enumerate().filter(|(_, it)| is_guess(it.0)).map(guess);

    // Among members that have moved, one that stands for nothing is an input that only the port has.
    let unplaced = open.iter().zip(&choices).filter(|(it, to)| {
        it.kind == Kind::Member && to.is_none() && !is_stated(&it.key) && moved(Kind::Member) > 0
    });
    let is_free =
        |&register: &Register| sides.iter().all(|it| it.interface().resource(register).is_none());
    let spare = (0..).map(|index| Register::new(RegisterClass::Constants, index)).filter(is_free);
    let own = unplaced.zip(spare).map(|((it, _), register)| Guess {
        key: it.key.clone(),
        target: format!("{register}[0]"),
        reason: BindingReason::Own,
    });
    guesses.chain(own).collect()
}

/// Binds the clearest pairs first. Those then have values of their own, which tell others apart.
fn assign<'a>(
    [original, port]: [&Shader; 2],
    open: &'a [Open],
) -> Option<Vec<Option<&'a Candidate>>> {
    open.first()?;
    let (mut theirs, mut ours) = (Side::new(original)?, Side::new(port)?);
    let candidates = open.iter().flat_map(|it| &it.candidates);
    let read = shaders::constants_read(original.program().ok()?);
    let is_used = |atom: &&Atom| match **atom {
        Atom::Word(register, offset) => read.contains(&(register, offset)),
        _ => true,
    };
    theirs.meanings.extend(candidates.flat_map(atoms).filter(is_used).map(|it| (it.clone(), None)));
    ours.meanings.extend(open.iter().flat_map(|it| &it.atoms).map(|it| (it.clone(), None)));

    let mut choices = vec![None; open.len()];
    while choices.iter().any(Option::is_none) {
        let pairs = pairs([&theirs, &ours], open, &choices);
        let Some(&best) = pairs.iter().rev().max_by(|a, b| a.score.total_cmp(&b.score)) else {
            break;
        };
        let is_clear = |own: &&Pair| {
            let mut rivals =
                pairs.iter().filter(|it| !std::ptr::eq(*it, *own) && it.score * MARGIN > own.score);
            own.score * 4.0 > best.score && !rivals.any(|it| it.excludes(own))
        };
        let clear: Vec<_> = pairs.iter().filter(is_clear).copied().collect();
        for Pair { at, candidate, .. } in if clear.is_empty() { vec![best] } else { clear } {
            choices[at] = Some(candidate);
            for (own, other) in open[at].atoms.iter().zip(&candidate.atoms) {
                let other = other.as_ref().unwrap_or(own);
                ours.meanings.insert(own.clone(), Some(other.clone()));
                theirs.meanings.insert(other.clone(), Some(other.clone()));
            }
        }
    }
    Some(choices)
}

/// Each pair that is still possible, and whose uses have anything in common.
fn pairs<'a>(sides: [&Side; 2], open: &'a [Open], choices: &[Option<&Candidate>]) -> Vec<Pair<'a>> {
    let (theirs, ours) = rayon::join(|| sides[0].signatures(), || sides[1].signatures());
    let is_free = |it: &&Candidate| {
        atoms(it).all(|atom| !matches!(sides[0].meanings.get(atom), Some(Some(_))))
    };
    let mut pairs = Vec::new();
    for (at, own) in open.iter().enumerate().filter(|it| choices[it.0].is_none()) {
        let is_telling = |atom: &&Atom| ours.get(atom).is_some_and(|it| !it.is_empty());
        // A matrix that fits says more than a lone number that fits as well.
        let weight = (own.atoms.iter().filter(is_telling).count().max(1) as f64).sqrt();
        for candidate in own.candidates.iter().filter(is_free) {
            let both = own.atoms.iter().zip(&candidate.atoms);
            let sum: f64 = both
                .filter_map(|(own, other)| {
                    Some(likeness(ours.get(own)?, theirs.get(other.as_ref()?)?))
                })
                .sum();
            let bonus = if candidate.standing == Standing::Usual { USUAL_BONUS } else { 1.0 };
            pairs.extend((sum > 0.0).then_some(Pair {
                at,
                candidate,
                score: bonus * sum / weight,
            }));
        }
    }
    pairs
}

fn atoms(candidate: &Candidate) -> impl Iterator<Item = &Atom> {
    candidate.atoms.iter().flatten()
}

impl Pair<'_> {
    fn excludes(&self, other: &Self) -> bool {
        self.at == other.at
            || atoms(self.candidate).any(|it| atoms(other.candidate).any(|own| own == it))
    }
}
