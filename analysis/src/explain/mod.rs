//! Says where two programs part on some trials, and what would mend the port.
//!
//! A `trace` of each side shows the `strays`, which are the values that the other side lacks. The first
//! of those give `leads`: values of the port, each with the original's that it was likely meant to be.
//! `blame` then tries `edits` that borrow an operation, a constant or an operand from the original,
//! and names the lead at which one mends the `runs`.

mod blame;
mod distance;
mod edits;
mod folded;
mod kind;
mod leads;
mod nan;
mod patch;
mod roots;
mod runs;
mod strays;
mod trace;

pub use distance::{Sieve, distances};
pub use edits::Edit;
pub use kind::Kind;
pub use nan::NanSource;
pub use patch::source;
pub use runs::{REMNANT, SLIGHT};
pub use trace::separation;

use crate::{
    prove::Proof,
    search::{self, Sample},
};
use blame::{Blamed, Inquiry};
use d3d11::Scalar;
use ir::{Hazard, Node, Op, Program, Span, Value, eval::World};
use patch::{Patched, handed_on, uses};
use runs::{Mends, Runs};
use std::{cmp::Reverse, collections::BTreeSet};
use trace::Trace;

/// The steps of the evaluator that an explanation may take. A step is one node in one lane.
const STEPS: u64 = 300_000_000;
/// For each look at a trial, the part of its difference that is taken for rounding. None is in the
/// last, in case that hid the first stray.
const SHARES: [f64; 3] = [1.0 / 16.0, 1.0 / 16.0, 0.0];
/// The most suspects.
const SUSPECTS: usize = 3;

/// Trials that a remedy has to mend. The first is the one that is reported.
#[derive(Clone, Copy)]
pub struct Failures<'a> {
    /// What the invocations of each read in the original, and in the port.
    pub worlds: [&'a dyn World; 2],
    /// How many there are.
    pub trials: usize,
    /// How many of the first are known to differ. The rest are there so that no remedy fits by chance.
    pub confirmed: usize,
    /// The invocations of each, in the original and in the port.
    pub teams: [usize; 2],
}

impl Failures<'_> {
    /// Whether the sides call their inputs and resources by the same names.
    fn has_one_world(&self) -> bool {
        std::ptr::addr_eq(self.worlds[0], self.worlds[1])
    }
}

/// The places that are likelier than others to hold a fault.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    /// Those that a proof leaves open in the original, and in the port.
    pub open: [BTreeSet<Span>; 2],
    /// What hands on the value of each of those.
    pub heads: Vec<[(Span, Op); 2]>,
    /// Those of the port that were edited, if the port is a copy of the original.
    pub changed: BTreeSet<Span>,
}

impl Hints {
    /// Adds what a proof of two programs leaves open. They need only have the spans of those that are explained.
    pub fn add(&mut self, programs: [&Program; 2], proof: &Proof) {
        // The places that only a NaN keeps open would be suspects of every difference.
        let for_numbers = proof.open_for_numbers.as_ref().filter(|it| !it.is_empty());
        for place in for_numbers.unwrap_or(&proof.open) {
            for (side, spans) in self.open.iter_mut().enumerate() {
                spans.extend(place.nodes[side].iter().map(|&it| programs[side][it].span));
                spans.insert(place.spans[side]);
                spans.remove(&Span::Unknown);
            }
            let head = |side: usize| place.carriers[side].map(|it| &programs[side][it]);
            self.heads
                .extend(head(0).zip(head(1)).map(|it| [it.0, it.1].map(|it| (it.span, it.op))));
        }
    }

    /// The first open place that a suspect is made from, if the proof matches the suspect itself and no
    /// edit mends it. The original's value mends a port anywhere after its fault.
    fn head_behind(&self, programs: [&Program; 2], suspect: &Blamed) -> Option<Blamed> {
        let is_vague = suspect.remedy.is_none() && self.changed.is_empty();
        let node = suspect.nodes[1].filter(|&it| is_vague && !doubles_a_lane(programs[1], it))?;
        let behind =
            (!self.open[1].contains(&programs[1][node].span)).then(|| programs[1].slice([node]))?;
        let find = |side: usize, head: (Span, Op)| {
            let mut own =
                programs[side].iter().filter(|it| (it.1.span, it.1.op) == head).map(|it| it.0);
            own.rfind(|it| side == 0 || (behind[it.index()] && *it < node))
        };
        let heads = self
            .heads
            .iter()
            .filter_map(|&[theirs, ours]| Some([find(0, theirs), Some(find(1, ours)?)]));
        Some(Blamed { nodes: heads.min_by_key(|it| it[1])?, remedy: None, mends: suspect.mends })
    }
}

/// Whether a node is one of two copies that a line makes of the same value, as in `v.xyx`. A proof sees
/// no copies, so it leaves that line out of its open places.
fn doubles_a_lane(program: &Program, node: Value) -> bool {
    let own = &program[node];
    let is_twin =
        |it: &&Node| (it.op, it.span, &it.operands) == (Op::Copy, own.span, &own.operands);
    own.op == Op::Copy && program.nodes.iter().filter(is_twin).count() > 1
}

/// Why two programs differ.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnosis {
    /// The invocation of the first trial that the values are of.
    pub lane: usize,
    /// The likeliest first. There is at least one.
    pub suspects: Vec<Suspect>,
    /// Where a NaN began that only one side puts out.
    pub nan: Option<NanSource>,
}

/// A place that makes the sides differ.
#[derive(Clone, Debug, PartialEq)]
pub struct Suspect {
    /// What the original and the port compute there.
    pub steps: [Option<Step>; 2],
    /// A change to the port's step that mends every trial. Independent faults need each other's.
    pub remedy: Option<Edit>,
    /// Where the remedy's literal is written, if bytecode shows that and all that uses it is wrong.
    pub literal: Option<Span>,
    /// What sort of difference it is, if it has a name.
    pub kind: Option<Kind>,
}

/// A node, as one invocation computed it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// The node.
    pub node: Value,
    /// Its word, and then those of its operands, each with whether it is a float. A state has none,
    /// and nor has a node that the invocation did not reach.
    pub words: Vec<Option<(u32, bool)>>,
}

/// The first of some trials on which the programs differ about as plainly as on any.
pub fn plainest(programs: [&Program; 2], failures: &Failures) -> Option<usize> {
    let apart = distances(programs, failures);
    let furthest = apart.iter().copied().fold(0.0, f64::max);
    apart.iter().position(|&it| it > 0.0 && it >= furthest / 8.0)
}

/// `None` unless the evaluator shows a difference too, or a result that only the port leaves undefined.
/// Each edit is one place of the port's source if its program is [verbatim](ir::Header::is_verbatim).
pub fn explain<'a>(
    programs: [&'a Program; 2],
    failures: &Failures<'a>,
    hints: &Hints,
) -> Option<Diagnosis> {
    let (mut runs, port) = (Runs::new(programs, failures), programs[1]);
    let (trials, mut found) = (runs.telling_trials(), Vec::<Blamed>::new());
    let mut budget = None;
    for (nth, share) in SHARES.into_iter().enumerate().filter(|_| !trials.is_empty()) {
        let view = (trials[nth % trials.len()], share);
        let strays = runs.strays(port, view.0, view.1);
        let budget = *budget.get_or_insert(runs.steps + STEPS);
        let own = Inquiry { runs: &mut runs, hints, port, view, budget }.blame(&strays);
        let merit = |all: &[Blamed]| {
            let is_sure = all.iter().any(|it| it.mends > Mends::None);
            all.first().map(|it| {
                (it.remedy.is_some(), is_sure, it.mends, Reverse(it.nodes[1].filter(|_| is_sure)))
            })
        };
        found = if merit(&own) > merit(&found) { own } else { found };
        if runs.steps >= budget || found.first().is_some_and(|it| it.remedy.is_some()) {
            break;
        }
    }

    if let Some(head) = found.first().and_then(|it| hints.head_behind(programs, it)) {
        found.insert(0, head);
    }
    // Where few instructions were edited, those are the suspects.
    let is_named = !hints.changed.is_empty() || found.first().is_some_and(folded::names_literal);
    let mut firsts = found.iter().take(if is_named { 0 } else { 2 });
    let budget = runs.steps + STEPS / 2;
    if let Some(literal) =
        firsts.find_map(|it| folded::solve(&mut runs, port, trials[0], it, &found, budget))
    {
        found.insert(0, literal);
    }

    let mut side = runs.side(port);
    side.run(failures.worlds[1], 1, None, &mut ());
    let undefined = distance::compared([runs.original(), &side], 0).find_map(|(sample, words)| {
        let differs = separation(words.map(|it| it.bits)) > 0.0;
        // Both sides are written with no thought of a NaN, unless one then differs.
        let counts = |it: &ir::eval::Undefined| {
            !matches!(it.hazard(), Hazard::Nan | Hazard::Domain) || differs || found.is_empty()
        };
        Some((sample, words[1].undefined.filter(counts)?))
    });
    let undefined = undefined.filter(|it| {
        found.is_empty()
            || (found.iter().all(|it| it.mends == Mends::None) && it.1.hazard() != Hazard::Nan)
    });
    let lane = match undefined {
        Some((Sample::Output(_, nth), _)) => nth,
        _ => runs.lane(&mut side, 0),
    };
    let traces = runs.traces(&mut side, 0, lane);
    let undefined = undefined.map(|(_, why)| Suspect {
        steps: steps(&traces, [None, Some(why.node())]).1,
        remedy: None,
        literal: None,
        kind: Some(Kind::Undefined(why.hazard())),
    });
    let blamed = found.iter().map(|it| {
        let (events, steps) = steps(&traces, it.nodes);
        Suspect {
            kind: kind::of(&traces, it.nodes, events),
            steps,
            remedy: it.remedy,
            literal: wrong_literal(&mut runs, port, it),
        }
    });
    // The lanes of one vector are one fault.
    let mut seen = BTreeSet::new();
    let is_new = |it: &Suspect| seen.insert(it.steps[1].as_ref().map(|it| port[it.node].span));
    let suspects =
        Vec::from_iter(undefined.into_iter().chain(blamed).filter(is_new).take(SUSPECTS));
    let nan = runs.apart[0].worst.and_then(|it| nan::source(&traces, it.0));
    (!suspects.is_empty()).then_some(Diagnosis { lane, suspects, nan })
}

/// The place of a literal of the port that a remedy would replace, if that mends all that uses it.
fn wrong_literal(runs: &mut Runs, port: &Program, blamed: &Blamed) -> Option<Span> {
    let (node, original) = (blamed.nodes[1]?, runs.original().program);
    let (at, bits) = match blamed.remedy? {
        Edit::Literal(at, bits) => (at, bits),
        Edit::Borrowed(at, leaf) => (at, original.literal(leaf)?),
        _ => return None,
    };
    let mut literals = handed_on(port, port[node].operands[at]).into_iter();
    let wrong = literals.find(|&literal| {
        matches!(port[literal].span, Span::Instruction(_))
            && port.literal(literal) != Some(bits)
            && runs.mends(&Patched::new([original, port], &uses(port, literal, bits)).program)
                == Mends::All
    });
    wrong.map(|it| port[it].span)
}

/// The events of two nodes in the first turn in which they differ, and those as steps.
fn steps(traces: &[Trace; 2], nodes: [Option<Value>; 2]) -> ([Option<u32>; 2], [Option<Step>; 2]) {
    let turns = [0, 1].map(|side| {
        let own = traces[side].iter().filter(|it| Some(it.1.node) == nodes[side]).map(|it| it.0);
        let all = Vec::from_iter(own);
        if all.is_empty() {
            Vec::from_iter(nodes[side].and_then(|it| traces[side].last(it)))
        } else {
            all
        }
    });
    let differs =
        |(&a, &b): (&u32, &u32)| separation([traces[0][a].word(), traces[1][b].word()]) > 1e-6;
    let turn = turns[0].iter().zip(&turns[1]).position(differs).unwrap_or(0);
    let events = turns.each_ref().map(|it| it.get(turn).copied());
    let step = |side: usize| match events[side] {
        Some(event) => Some(Step { node: nodes[side]?, ..Step::of(&traces[side], event) }),
        None => Some(Step { node: nodes[side]?, words: vec![None] }),
    };
    (events, [step(0), step(1)])
}

impl Step {
    fn of(trace: &Trace, event: u32) -> Self {
        let own = &trace[event];
        let word = |event: u32, read: Option<Scalar>| {
            let kind = trace[event].kind;
            let is_float = read.map_or(kind == search::Kind::Float, |it| it == Scalar::Float);
            (kind != search::Kind::State).then_some((trace[event].word(), is_float))
        };
        let operands = own.operands.iter().enumerate();
        let operands = operands.map(|(at, &it)| word(it, own.op.reads(at, own.operands.len())));
        Self { node: own.node, words: [word(event, None)].into_iter().chain(operands).collect() }
    }
}
