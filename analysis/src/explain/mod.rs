//! Says which open place makes two programs differ on some trials, and what would mend it.
//!
//! The port runs with the original's value put in at each open place, so a place whose own value still
//! differs is a fault of its own, and not the echo of another. Then `edits` of those places are tried,
//! each of which borrows an operation, a constant or an operand from the original.

mod edits;
mod grafts;
mod kind;
mod nan;

pub use edits::Edit;
pub use kind::Kind;
pub use nan::NanSource;

use crate::{
    prove::{Place, Role},
    search::{Sample, Side, Turn, is_nan, results},
};
use d3d11::Scalar;
use grafts::{Grafts, Standing};
use ir::{Output, Program, Value, eval::World};

/// The steps of the evaluator that trying edits may take. A step is one node in one lane.
const STEPS: u64 = 60_000_000;
/// The part of a difference that may be left of it once it is mended.
const REMNANT: f64 = 0.02;
/// A difference that is no more than this part of its values may be rounding.
const ROUNDING: f64 = 3e-6;
/// What rounding often leaves of the differences of a trial, in all.
const SLIGHT: f64 = 2e-5;
/// A place with no more nodes than this is itself an answer.
const NARROW: usize = 6;

/// Trials that a remedy has to mend. The first is the one that is reported.
pub struct Failures<'a> {
    /// What the invocations of each read.
    pub world: &'a dyn World,
    /// How many there are.
    pub trials: usize,
    /// How many of the first the device has shown to differ. The rest are there so that no remedy fits by chance.
    pub confirmed: usize,
    /// The invocations of each.
    pub team: usize,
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
    /// An index into the open places.
    pub place: usize,
    /// What the original and the port compute there.
    pub steps: [Option<Step>; 2],
    /// A change to the port's step that mends every trial.
    pub remedy: Option<Edit>,
    /// What sort of difference it is, if it has a name.
    pub kind: Option<Kind>,
}

/// A node, as one invocation computed it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// The node.
    pub node: Value,
    /// Its word, and then those of its operands, each with whether it is a float. A state has none.
    pub words: Vec<Option<(u32, bool)>>,
}

/// Both sides, run on the failures.
struct Runs<'a> {
    sides: [Side<'a>; 2],
    failures: &'a Failures<'a>,
}

/// The first of some trials on which the programs differ about as plainly as on any.
pub fn plainest(programs: [&Program; 2], failures: &Failures) -> Option<usize> {
    let mut runs = Runs { sides: programs.map(|it| Side::new(it, failures.team)), failures };
    runs.run(Turn::FIRST);
    let apart =
        Vec::from_iter((0..failures.trials).map(|trial| distance(runs.sides.each_ref(), trial).0));
    let furthest = apart.iter().copied().fold(0.0, f64::max);
    apart.iter().position(|&it| it > 0.0 && it >= furthest / 8.0)
}

/// `None` unless the evaluator shows the difference too, and a place is found that accounts for it.
pub fn explain<'a>(
    programs: [&'a Program; 2],
    places: &[Place],
    failures: &'a Failures<'a>,
) -> Option<Diagnosis> {
    places.first()?;
    let mut runs = Runs { sides: programs.map(|it| Side::new(it, failures.team)), failures };
    runs.limit_loops();
    let grafts = Grafts::record(&mut runs, places);
    let standings = grafts.run(&mut runs, |_| true);
    runs.run(Turn::FIRST);
    let apart =
        Vec::from_iter((0..failures.trials).map(|trial| distance(runs.sides.each_ref(), trial).0));

    let is_suspect = |&at: &usize| standings[at] != Standing::Agrees;
    let mut order = Vec::from_iter((0..places.len()).filter(is_suspect));
    let size = |at: usize| places[at].nodes[0].len().max(places[at].nodes[1].len());
    let is_shown =
        |at: usize| matches!(standings[at], Standing::Differs { lane, .. } if lane < failures.team);
    order.sort_by_key(|&at| (standings[at] == Standing::Unknown, size(at) > NARROW, !is_shown(at)));
    let mending =
        if order.len() > 1 { grafts.mending_lines(&mut runs, &order, &apart) } else { Vec::new() };
    let mends = |at: usize| mending.contains(&places[at].spans[1]);
    if order.iter().any(|&at| mends(at)) {
        order.retain(|&at| mends(at));
    }
    let remedy =
        (apart[0] > ROUNDING).then(|| edits::find(&runs, places, &order, &apart)).flatten();
    match remedy {
        Some((at, ..)) => order = vec![at],
        // A wide place says too little, unless it is the only one.
        None if places.len() == 1 => {}
        None => {
            let is_sure = order.first().is_some_and(|&at| standings[at] != Standing::Unknown);
            order.retain(|&at| {
                mends(at)
                    || (size(at) <= NARROW && (standings[at] != Standing::Unknown || !is_sure))
            });
        }
    }
    // The lanes of one vector are one fault.
    let mut seen = Vec::new();
    order.retain(|&at| {
        !seen.contains(&places[at].spans) && {
            seen.push(places[at].spans);
            true
        }
    });

    let worst = distance(runs.sides.each_ref(), 0).1;
    let lane = match (standings[*order.first()?], worst) {
        (Standing::Differs { lane, .. }, _) if lane < failures.team => lane,
        (_, Some(Sample::Output(_, lane))) => lane,
        _ => runs.storing_lane(&places[order[0]]).unwrap_or(0),
    };
    let nan = worst.and_then(|sample| nan::source(&runs, sample));
    let suspects = order.into_iter().map(|at| {
        let (place, remedy) = (&places[at], remedy.filter(|it| it.0 == at));
        if let Standing::Differs { turn, .. } = standings[at] {
            runs.run(Turn(turn));
        }
        let heads = remedy.map_or(place.heads, |(_, nodes, _)| nodes);
        let steps = [0, 1].map(|side| heads[side].map(|node| runs.step(side, node, lane)));
        let kind = kind::of(&runs, place, &steps);
        Suspect { place: at, steps, remedy: remedy.map(|it| it.2), kind }
    });
    let suspects = Vec::from_iter(suspects);
    let is_undefined = matches!(places[suspects[0].place].role, Role::Undefined(_));
    (apart[0] > ROUNDING || is_undefined || places.len() == 1).then_some(Diagnosis {
        lane,
        suspects,
        nan,
    })
}

impl Runs<'_> {
    /// The trials that the device has not run may be endless.
    fn limit_loops(&mut self) {
        let Failures { world, confirmed, .. } = *self.failures;
        let steps = self.sides.iter_mut().map(|side| {
            side.run(world, confirmed, None, &mut ());
            side.evaluator.steps()
        });
        let limit = 3 * steps.max().unwrap_or(0);
        self.sides.iter_mut().for_each(|it| it.evaluator.step_limit = limit);
    }

    fn run(&mut self, turn: Turn) {
        for side in &mut self.sides {
            side.run(self.failures.world, self.failures.trials, Some(turn), &mut ());
        }
    }

    fn step(&self, side: usize, node: Value, lane: usize) -> Step {
        use crate::search::Kind::{Float, State};
        let side = &self.sides[side];
        let (own, count) = (&side.program[node], side.program[node].operands.len());
        let word = |value, read: Option<Scalar>| {
            let is_float = read.map_or(side.kind(value) == Float, |it| it == Scalar::Float);
            (side.kind(value) != State).then(|| (side.word(value, lane), is_float))
        };
        let operands =
            own.operands.iter().enumerate().map(|(at, &it)| word(it, own.op.reads(at, count)));
        Step { node, words: [word(node, None)].into_iter().chain(operands).collect() }
    }

    /// The first invocation in which the sides give two effects other operands.
    fn storing_lane(&self, place: &Place) -> Option<usize> {
        let [a, b] = [place.heads[0]?, place.heads[1]?];
        (0..self.failures.team)
            .find(|&lane| self.step(0, a, lane).words != self.step(1, b, lane).words)
    }
}

/// How far two words are apart, as a part of the greater. Integers that differ are wholly apart.
fn separation([a, b]: [u32; 2]) -> f64 {
    let [x, y] = [a, b].map(|bits| f64::from(f32::from_bits(bits)));
    let is_float = |bits: u32| bits << 1 == 0 || f32::from_bits(bits).is_normal();
    match (a == b || (is_nan(a) && is_nan(b)), is_float(a) && is_float(b)) {
        (true, _) => 0.0,
        (_, true) => ((x - y).abs() / x.abs().max(y.abs()).max(f64::MIN_POSITIVE)).min(1.0),
        _ => 1.0,
    }
}

/// The sum of the separations of a trial's results, and the result that is furthest apart.
fn distance(sides: [&Side; 2], trial: usize) -> (f64, Option<Sample>) {
    if !sides[0].has_ended(trial) {
        return (0.0, None);
    }
    let mut samples = Vec::from_iter(sides.iter().flat_map(|side| side.samples(trial)));
    samples.push(Sample::Output(Output::Discarded, 0));
    samples.sort_unstable();
    samples.dedup();
    let (mut sum, mut worst) = (0.0, (0.0, None));
    for sample in samples {
        let words =
            results(sides.map(|side| (side, trial)), sample).filter(|it| it[0].undefined.is_none());
        let own = words
            .map(|it| separation(it.map(|word| word.bits)))
            .filter(|&it| it > ROUNDING)
            .unwrap_or(0.0);
        sum += own;
        worst = if own > worst.0 { (own, Some(sample)) } else { worst };
    }
    (if sides[1].has_ended(trial) { sum } else { f64::INFINITY }, worst.1)
}
