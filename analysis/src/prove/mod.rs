//! Proves that a port computes what its original does, for every input and up to rounding.
//!
//! Both programs are read into one graph of `terms`, from their inputs up. Values that are proved
//! `equal` become one term, so each step of the proof stays small. If the outputs are then not the
//! same terms, the `places` where the sides first part are taken to be equal and the port is read
//! again, until all that is not matched has been found.
//!
//! The work is counted in steps, so a result is repeatable. Running out leaves a place open.

mod congruence;
mod equal;
mod options;
mod places;
mod rules;
mod sides;
mod terms;

pub use options::Options;

use ir::{Hazard, Output, Program, Span, Value};
use sides::{MAX_TURNS, Sides};
use std::collections::BTreeSet;

/// The steps that reading a side may take: so many in any case, and so many for each of its nodes.
const STEPS: (u64, u64) = (150_000, 150);
/// The most times that the port is read, each with more places taken to be equal.
const ROUNDS: usize = 8;
/// The most nodes of an original whose loops are unrolled though the port has as many.
const SHORT: usize = 1_500;
/// A place with no more nodes than this needs no narrowing.
const NARROW: usize = 12;
/// Terms are followed by recursion, as deep as the longest chain of selections.
const STACK_BYTES: usize = 256 << 20;

/// What was proved of two programs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Proof {
    /// Where the sides are not matched, given that they are at all the other places.
    pub open: Vec<Place>,
    /// The same if no value were ever NaN or infinite, where that has been worked out.
    pub open_for_numbers: Option<Vec<Place>>,
    /// Whether they do the same operations in the same way, so that not even rounding can differ.
    pub is_congruent: bool,
    /// What the proof holds only under. There are none if it is strict, but for indices.
    pub assumptions: BTreeSet<Assumption>,
}

/// Something that a proof takes for granted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Assumption {
    /// Inputs are finite, where one side multiplies them by zero or clamps them to no other purpose.
    FiniteInputs,
    /// The port treats a NaN as Direct3D does, where its language does not say how.
    NanAsInDirect3d,
    /// A derivative whose pixels the port leaves to the driver is coarse.
    CoarseDerivatives,
    /// The original indexes its arrays of constants within their bounds.
    IndicesInBounds,
    /// The port is not reordered or fused where only the original is `precise`.
    NotFused,
}

/// A place where the sides are not matched. Arrays hold the original's part, and then the port's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The two values that would have to be equal. A side may have none, as for a missing output.
    pub heads: [Option<Value>; 2],
    /// What hands those on to the rest of each program: themselves, or the loop's variables that they go into.
    pub carriers: [Option<Value>; 2],
    /// Where in the code they are.
    pub spans: [Span; 2],
    /// The nodes that make those values and are not matched, the heads among them.
    pub nodes: [Vec<Value>; 2],
    /// What the heads are to their programs.
    pub role: Role,
}

/// What the values of a [`Place`] are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    /// Any values on the way to an output.
    Value,
    /// The same value, which the port's language may leave undefined.
    Undefined(Hazard),
    /// What is written to an output.
    Output(Output),
    /// The size of a thread group or of shared memory. There are no heads.
    Declaration,
    /// What a loop's variable starts from.
    Initial,
    /// What a loop's variable is in the next turn.
    Next,
    /// Whether a loop takes another turn.
    Again,
}

impl Proof {
    /// Whether everything is matched.
    pub fn is_complete(&self) -> bool {
        self.open.is_empty()
    }
}

/// Matches an original with its port. They must name their inputs, outputs and resources alike.
pub fn prove(programs: [&Program; 2], options: &Options) -> Proof {
    let mut proof = match congruence::are_congruent(programs) {
        true => Proof { is_congruent: true, ..Proof::default() },
        false => std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
            let thread = thread.spawn_scoped(scope, || narrowed(programs, options));
            thread
                .expect("a thread starts")
                .join()
                .unwrap_or_else(|it| std::panic::resume_unwind(it))
        }),
    };
    let precise = programs.map(|it| it.iter().find(|it| it.1.is_precise).map(|it| it.0));
    if let [Some(value), None] = precise {
        proof.is_congruent = false;
        match options.strict {
            true => proof.open.push(Place::of(programs, [Some(value), None], Role::Value)),
            false => drop(proof.assumptions.insert(Assumption::NotFused)),
        }
    }
    proof
}

/// A port that tests `x <= 0` where the original tests `x > 0` differs only for a NaN, but leaves all
/// that follows open. A second proof shows what is left without that. It is made if a place is
/// wide, or if samples do not tell its heads apart.
fn narrowed(programs: [&Program; 2], options: &Options) -> Proof {
    let (mut proof, has_lookalike) = best_attempt(programs, options);
    let is_wide = proof.open.iter().any(|it| it.nodes[0].len() + it.nodes[1].len() > NARROW);
    let is_wanted = (is_wide || has_lookalike)
        && !(options.strict || options.ignores_nan || options.skips_places);
    if is_wanted {
        let (finite, _) = best_attempt(programs, &Options { ignores_nan: true, ..options.clone() });
        proof.assumptions.extend(finite.assumptions);
        proof.open_for_numbers = Some(finite.open);
    }
    proof
}

/// Induction is cheap, but needs the same loops on both sides. Unrolling does not. The flag is that
/// of [`places::find`].
fn best_attempt(programs: [&Program; 2], options: &Options) -> (Proof, bool) {
    let turn_limits: &[u32] = match programs.map(|it| it.loops.len()) {
        [0, 0] => &[0],
        [a, b] if a == b && programs[0].nodes.len() > SHORT => &[0],
        [a, b] if a == b => &[0, MAX_TURNS],
        [0, _] | [_, 0] => &[MAX_TURNS],
        _ => &[4, MAX_TURNS],
    };
    let mut attempts = Vec::new();
    for &turns in turn_limits {
        let mut sides = Sides::new(programs, options, turns);
        if sides.read_port().is_empty() {
            return (Proof { assumptions: sides.assumptions(), ..Proof::default() }, false);
        }
        let may_gain = sides.has_counted_loop;
        attempts.push(sides);
        if !may_gain {
            break;
        }
    }
    // The attempt that has matched the most is the likeliest to show where the sides really part.
    let mut sides = attempts.into_iter().min_by_key(Sides::unmatched).expect("there is an attempt");
    let (open, has_lookalike) =
        places::find(&mut sides, if options.skips_places { 0 } else { ROUNDS });
    (Proof { open, assumptions: sides.assumptions(), ..Proof::default() }, has_lookalike)
}

impl Place {
    fn of(programs: [&Program; 2], carriers: [Option<Value>; 2], role: Role) -> Self {
        let heads = [0, 1].map(|side| match role {
            Role::Initial => programs[side].sources(carriers[side]?).next(),
            Role::Next => programs[side].sources(carriers[side]?).last(),
            _ => carriers[side],
        });
        let span = |side: usize| match role {
            Role::Output(output) => programs[side].outputs.get(&output).map(|it| it.1),
            _ => heads[side].map(|it| programs[side][it].span),
        };
        Self {
            heads,
            carriers,
            spans: [0, 1].map(|it| span(it).unwrap_or_default()),
            nodes: heads.map(Vec::from_iter),
            role,
        }
    }
}
