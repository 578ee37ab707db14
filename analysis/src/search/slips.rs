//! Tells whether a node decides an output on a trial, by making a slip in it.

use super::{
    Sample, Search, Trial,
    goals::{Aim, Goal, Lack, Progress},
    needs::Need,
    relation::{Reading, Relation},
    side::{Kind, Side, gap, is_nan, results},
};
use ir::{
    Hazard, Level, Op, Value,
    eval::{Columns, Observer, World},
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A result has to move by this many ULP, well over what rounding does, unless it is no float.
const SHOWN_ULPS: f64 = 32.0;
/// The changed samples that are kept, in case the device sets some aside.
const SHOWN_SAMPLES: usize = 16;

/// A change to a word. The large ones are for a value that only a threshold or a high bit shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slip {
    Up,
    Down,
    FarUp,
    FarDown,
    /// A minimum, maximum or clamp gives what it should have passed over.
    OtherArm,
}

impl Slip {
    pub const ALL: [Self; 5] = [Self::Up, Self::Down, Self::FarUp, Self::FarDown, Self::OtherArm];

    /// A wrong factor does not move a zero, so that takes a large slip, unless it is a clamp's `bound`.
    pub fn apply(self, bits: u32, kind: Kind, is_bound: bool) -> u32 {
        let (value, sign) =
            (f32::from_bits(bits), if matches!(self, Self::Up | Self::FarUp) { 1.0 } else { -1.0 });
        match (kind, self) {
            (_, Self::OtherArm) => bits,
            (Kind::Condition, _) => !bits,
            (Kind::Float, Self::Up | Self::Down) if is_bound && value == 0.0 => {
                (sign / 128.0_f32).to_bits()
            }
            (Kind::Float, Self::Up | Self::Down) => (value + sign * value.abs() / 128.0).to_bits(),
            (Kind::Float, _) if value.is_nan() => 0,
            (Kind::Float, _) => (value + sign * (value.abs() * 0.4 + 0.3)).to_bits(),
            (_, Self::Up) => bits.wrapping_add(1),
            (_, Self::Down) => bits.wrapping_sub(1),
            (_, Self::FarUp) => !bits,
            (_, Self::FarDown) => bits ^ 0x1111_1110 >> (bits % 4),
        }
    }
}

/// A trial, and the goal for which it makes a slip.
type Planned<'a> = (usize, &'a Goal, Slip);

/// Makes one slip in each trial of a batch but the first.
struct SlipInjector<'a> {
    kinds: &'a [Kind],
    world: &'a dyn World,
    team: usize,
    /// For each node, the trials in which it slips.
    planned: FxHashMap<Value, SmallVec<[Planned<'a>; 4]>>,
    is_at_step: bool,
    program: &'a ir::Program,
}

impl SlipInjector<'_> {
    /// For each channel of a node, whether it would show a wrong place or sampler. A sample of a
    /// texture that has one colour does not.
    fn shows_place(&self, value: Value, lane: usize) -> [bool; 4] {
        let Op::Sample(sampling) = self.program[value].op else { return [true; 4] };
        let [a, b] = [0, 1].map(|x| self.world.texel(lane, sampling.texture, &[x]).texel);
        [0, 1, 2, 3].map(|channel| match sampling.level {
            Level::Query => true,
            Level::Gather(own) => a[usize::from(own)] != b[usize::from(own)],
            _ => a[channel] != b[channel],
        })
    }

    fn is_due(&self, goal: &Goal, columns: &Columns, lane: usize) -> bool {
        let word = |value| columns.words(value)[lane];
        let reading = Reading { word: &word, world: self.world, lane };
        goal.needs.iter().all(|need| match *need {
            Need::Holds(value, holds) => (word(value) != 0) == holds,
            Need::Relation(relation) => relation.holds(reading),
            Need::Varied(_) => true,
            Need::Step(value) => {
                let comparison = Relation::outcome(&self.program[value], true);
                self.is_at_step || comparison.is_some_and(|it| it.residual(reading) == 0.0)
            }
        })
    }
}

impl Observer for SlipInjector<'_> {
    fn observe(&mut self, value: Value, columns: &mut Columns) {
        let kind = self.kinds[value.index()];
        let Some(planned) = self.planned.get(&value).filter(|_| kind != Kind::State) else {
            return;
        };
        let lanes = columns.words(value).len();
        for &(trial, goal, slip) in planned {
            for lane in trial * self.team..(trial + 1) * self.team {
                // A slip in all invocations alike can cancel, as in a derivative or a sort.
                let is_chosen =
                    matches!(slip, Slip::Up | Slip::FarUp) || (lane % self.team).is_multiple_of(3);
                if slip == Slip::OtherArm {
                    let mut arms =
                        self.program[value].operands.iter().map(|&it| columns.words(it)[lane]);
                    let other = arms.find(|&it| it != columns.words(value)[lane]);
                    if let Some(other) = other.filter(|_| self.is_due(goal, columns, lane)) {
                        columns.words_mut(value)[lane] = other;
                    }
                } else if is_chosen && self.is_due(goal, columns, lane) {
                    let words = columns.words_mut(value)[lane..].iter_mut().step_by(lanes);
                    let words =
                        words.zip(self.shows_place(value, lane)).filter(|it| it.1).map(|it| it.0);
                    words.for_each(|it| *it = slip.apply(*it, kind, !goal.needs.is_empty()));
                }
            }
        }
    }

    /// A slip in a store is to leave it out.
    fn allows(&mut self, effect: Value, lane: usize) -> bool {
        self.planned.get(&effect).is_none_or(|it| it.iter().all(|it| it.0 != lane / self.team))
    }
}

/// Whether a trial changes a sample of the first by more than the `other` side differs there already. If
/// the device lets that difference pass, it would let the change pass too.
pub fn stands_out(side: &Side, trial: usize, other: &Side, sample: Sample) -> bool {
    let apart = |run| results([(side, 0), run], sample).map(|[a, b]| gap(a.bits, b.bits).abs());
    let is_gross = !side.has_ended(trial)
        || side.result(trial, sample).is_some_and(|it| it.undefined.is_some());
    is_gross || apart((other, 0)).is_none_or(|theirs| apart((side, trial)) >= Some(4.0 * theirs))
}

/// Some samples of the first trial of a run that another changes.
pub fn changed(side: &Side, trial: usize) -> Vec<Sample> {
    // A slip in the test that ends a loop may keep it from ending.
    let is_endless = !side.has_ended(trial);
    let shows = |&sample: &Sample| {
        let Some([plain, slipped]) = results([(side, 0), (side, trial)], sample) else {
            return false;
        };
        let is_defined =
            plain.undefined.is_none_or(|it| it.hazard() <= Hazard::Domain) && !is_nan(plain.bits);
        let least = if f32::from_bits(plain.bits).is_normal() { SHOWN_ULPS } else { 1.0 };
        let is_spoilt = slipped.undefined.is_some_and(|it| it.hazard() > Hazard::Domain);
        is_defined && (is_spoilt || is_endless || gap(plain.bits, slipped.bits).abs() >= least)
    };
    let samples = side.samples(0).chain(side.samples(trial)).filter(shows);
    samples.take(if side.has_ended(0) { SHOWN_SAMPLES } else { 0 }).collect()
}

impl Search<'_> {
    /// Notes which of some goals a trial meets under any of some slips. With `is_at_step`, the trial
    /// is known to lie where their nodes step.
    pub(super) fn try_slips(
        &mut self,
        trial: &Trial,
        goals: &[usize],
        slips: &[Slip],
        is_at_step: bool,
    ) {
        for at in 0..2 {
            let is_own = |goal: &Goal| {
                goal.side == at
                    && goal.is_open()
                    && goal.takes_slip()
                    && !goal.rejected.contains(trial)
            };
            let own = goals.iter().copied().filter(|&it| is_own(&self.goals[it]));
            let planned = own.flat_map(|goal| slips.iter().map(move |&slip| (goal, slip)));
            let planned = Vec::from_iter(planned.filter(|&(goal, slip)| {
                let goal = &self.goals[goal];
                let is_limit =
                    || Relation::arm(&self.pair.sides[at].program[goal.node], 0).is_some();
                let op = self.pair.sides[at].program[goal.node].op;
                slip != Slip::OtherArm
                    || (goal.aim == Aim::Evidence(Lack::Arm) && op != Op::Select)
                    || (goal.aim == Aim::SmallSlip && is_limit())
            }));
            for planned in planned.chunks(self.batch_size(255)) {
                if self.is_spent() {
                    return;
                }
                let trials = vec![trial.clone(); planned.len() + 1];
                let world = self.space.world(&trials, self.team);
                let Ok([side, other]) = self.pair.sides.get_disjoint_mut([at, 1 - at]) else {
                    return;
                };
                let kinds = side.kinds.clone();
                let mut slipper = SlipInjector {
                    kinds: &kinds,
                    world: &*world,
                    team: self.team,
                    planned: FxHashMap::default(),
                    is_at_step,
                    program: side.program,
                };
                for (nth, &(goal, slip)) in (1..).zip(planned) {
                    slipper.planned.entry(self.goals[goal].node).or_default().push((
                        nth,
                        &self.goals[goal],
                        slip,
                    ));
                }
                self.steps += side.run(&*world, trials.len(), None, &mut slipper);
                drop(slipper);
                let mut has_other_run = false;
                for (nth, &(goal, slip)) in (1..).zip(planned) {
                    let goal = &mut self.goals[goal];
                    // A few more turns of a loop may change nothing, though very many are cut off.
                    let is_coarse = !side.has_ended(nth)
                        || (matches!(slip, Slip::FarUp | Slip::FarDown)
                            && side.kind(goal.node) == Kind::Float);
                    let counts = goal.is_open() && !(is_coarse && goal.lack().is_none());
                    let mut samples = if counts { changed(side, nth) } else { Vec::new() };
                    if !samples.is_empty() && !std::mem::replace(&mut has_other_run, true) {
                        self.steps += other.run(&*world, 1, None, &mut ());
                    }
                    samples.retain(|&it| stands_out(side, nth, other, it));
                    if samples.is_empty() {
                        continue;
                    }
                    goal.progress = Progress::Shown(trial.clone(), samples);
                    if self.witnesses[goal.place].last() != Some(trial) {
                        self.witnesses[goal.place].push(trial.clone());
                    }
                    // A small slip may need other inputs to show.
                    let finer = is_coarse.then(|| {
                        let mut finer = Goal::new(
                            goal.place,
                            at,
                            goal.node,
                            Aim::SmallSlip,
                            goal.needs.clone(),
                        );
                        finer.is_excused = goal.is_excused;
                        finer
                    });
                    self.goals.extend(finer);
                }
            }
        }
    }
}
