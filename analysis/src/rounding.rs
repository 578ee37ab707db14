//! Runs two programs with rounding errors put in, which shows how much of a difference those explain.

use crate::search::{Kind, Sample, Side, results};
use ir::{
    Op, Program, Rounding, Value,
    eval::{Columns, Observer, World},
    flushed,
};
use rustc_hash::FxHashSet;

/// The nodes that the loops of one invocation may compute.
pub(crate) const STEP_LIMIT: u64 = 1 << 20;

/// From this run on, a quarter of the results stay as they are. Nudges of one size always add up to
/// an even or always to an odd number of steps, which the fraction of a large number may not show.
const SPARING_RUNS: u8 = 8;

/// How the arithmetic of one run is changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Run {
    /// It is not.
    Plain,
    /// Each inexact result moves by its error. In run 0 all move away from zero and in run 1 toward
    /// it, which shows errors that pile up. In later runs the operands decide the direction, so what
    /// both sides compute alike moves alike.
    Nudged(u8),
    /// Results that overflow or underflow are clamped into range.
    Extremes,
}

/// An original and its port, and what their last runs left.
pub struct Pair<'a> {
    pub(crate) sides: [Side<'a>; 2],
    /// The sizes of the literals that both have.
    shared_literals: FxHashSet<u32>,
}

impl<'a> Pair<'a> {
    /// `team` invocations run together.
    pub fn new(programs: [&'a Program; 2], team: usize) -> Self {
        let [a, b] = programs.map(|it| {
            FxHashSet::from_iter(it.iter().filter_map(|(value, _)| Some(it.literal(value)? << 1)))
        });
        let mut sides = programs.map(|it| Side::new(it, team));
        sides.iter_mut().for_each(|it| it.evaluator.step_limit = STEP_LIMIT);
        Self { sides, shared_literals: &a & &b }
    }

    /// Makes one run of each trial of a world, and gives the steps that it took.
    pub fn run(&mut self, world: &dyn World, runs: &[Run]) -> u64 {
        self.run_observed(world, runs, [&mut (), &mut ()])
    }

    /// The same, with an observer for each side.
    pub(crate) fn run_observed(
        &mut self,
        world: &dyn World,
        runs: &[Run],
        observers: [&mut dyn Observer; 2],
    ) -> u64 {
        /// What a nudged node costs, in plain ones.
        const NUDGE_STEPS: u64 = 3;
        let is_plain = runs.iter().all(|&it| it == Run::Plain);
        let each = self.sides.iter_mut().zip(observers).map(|(side, observer)| {
            if is_plain {
                return side.run(world, runs.len(), None, observer);
            }
            let (program, kinds) = (side.program, side.kinds.clone());
            let mut nudger = Nudger { program, kinds: &kinds, shared: &self.shared_literals, runs };
            let both = &mut |value: Value, columns: &mut Columns| {
                nudger.observe(value, columns);
                observer.observe(value, columns);
            };
            NUDGE_STEPS * side.run(world, runs.len(), None, both)
        });
        each.sum()
    }

    /// Whether neither side rounds anywhere, so that all runs of a trial are the same.
    pub fn is_exact(&self) -> bool {
        let is_exact = |side: &Side| {
            side.program.iter().all(|(value, _)| {
                rounding(side.program, &side.kinds, &self.shared_literals, value).is_none()
            })
        };
        self.sides.iter().all(is_exact)
    }

    /// Each word that either side put out or wrote in a trial. Some come twice.
    pub fn samples(&self, trial: usize) -> impl Iterator<Item = Sample> {
        self.sides.iter().flat_map(move |side| side.samples(trial))
    }

    /// What both sides left in a sample, if they ended. A pixel that is discarded leaves `cleared`.
    pub fn words(&self, trial: usize, sample: Sample, cleared: u32) -> Option<[u32; 2]> {
        let sides = self.sides.each_ref();
        sides.iter().all(|it| it.has_ended(trial)).then_some(())?;
        Some(match sample {
            Sample::Output(..) => {
                sides.map(|side| side.result(trial, sample).map_or(cleared, |it| it.bits))
            }
            Sample::Cell(..) => results(sides.map(|side| (side, trial)), sample)?.map(|it| it.bits),
        })
    }
}

/// The error of a node. A constant that only one side has may have been folded another way.
fn rounding(
    program: &Program,
    kinds: &[Kind],
    shared: &FxHashSet<u32>,
    value: Value,
) -> Option<Rounding> {
    let is_own = |bits: u32| Rounding::may_have_made(bits) && !shared.contains(&(bits << 1));
    match program[value].op {
        Op::Literal(bits) if is_own(bits) && kinds[value.index()] == Kind::Float => {
            Op::Mul.rounding()
        }
        op => op.rounding(),
    }
}

struct Nudger<'a> {
    program: &'a Program,
    kinds: &'a [Kind],
    shared: &'a FxHashSet<u32>,
    runs: &'a [Run],
}

/// One lane of a node.
struct Operation<'a> {
    op: Op,
    result: f32,
    operands: &'a [f64],
}

impl Operation<'_> {
    fn products(&self) -> impl Iterator<Item = f64> + Clone {
        let (a, b) = self.operands.split_at(self.operands.len() / 2);
        a.iter().zip(b).map(|(a, b)| a * b)
    }

    /// Whether its result needed no rounding.
    fn is_exact(&self) -> bool {
        let is_float = |it: f64| f64::from(it as f32) == it;
        let result = f64::from(self.result);
        // A small term can be lost in a sum of doubles too.
        let counts = |term: f64| term == 0.0 || result - term != result;
        match (self.op, self.operands) {
            (Op::Add, &[a, b]) => a + b == result && counts(a) && counts(b),
            (Op::Mul | Op::Dot, _) => {
                self.products().all(|it| is_float(it) && counts(it))
                    && self.products().sum::<f64>() == result
            }
            (Op::Div | Op::Rcp, &[.., divisor]) => divisor.to_bits() << 12 == 0,
            // A rounded root has so few digits only once in 4,096 times.
            (Op::Sqrt | Op::Rsq, _) => self.result.to_bits() << 20 == 0,
            _ => false,
        }
    }

    /// What decides the direction of its nudge. It is blind to the order of the operands and to the sign
    /// of the whole, but `a + b` and `b - a` must not move together: their sum would stand still.
    fn key(&self) -> u32 {
        let size = |it: f32| it.to_bits() << 1;
        let sizes = self.operands.iter().fold(0_u32, |sum, &it| sum.wrapping_add(size(it as f32)));
        let against = |term: &f64| term.is_sign_negative() != self.result.is_sign_negative();
        match self.op {
            Op::Add => sizes + self.operands.iter().copied().filter(against).count() as u32 % 2,
            Op::Dot => sizes.wrapping_add(self.products().filter(against).count() as u32),
            Op::Mul | Op::Div => sizes,
            _ => size(self.result),
        }
    }

    fn nudged(&self, rounding: Rounding, run: u8) -> f32 {
        let size = match self.op {
            Op::Dot => self.products().map(f64::abs).sum::<f64>() as f32,
            _ => self.result.abs(),
        };
        if !(1e-36..1e38).contains(&size) || self.is_exact() {
            return self.result;
        }
        let hash = match run / 2 {
            0 => 0,
            pair => {
                let key = self.key() ^ u32::from(pair).wrapping_mul(0x9E37_79B9);
                let hash = key.wrapping_mul(0x85EB_CA6B);
                (hash ^ hash >> 15).wrapping_mul(0xC2B2_AE35)
            }
        };
        if run >= SPARING_RUNS && (hash >> 29) % 4 == 0 {
            return self.result;
        }
        let error = rounding.error(size).copysign(self.result);
        if hash >> 31 == u32::from(run % 2) { self.result + error } else { self.result - error }
    }

    fn clamped(&self) -> f32 {
        // The others can cancel to zero. An infinity from a zero is a pole, and no overflow.
        let is_never_zero = matches!(self.op, Op::Mul | Op::Div | Op::Rcp | Op::Exp2);
        let has_pole = is_never_zero || matches!(self.op, Op::Log2 | Op::Rsq);
        let is_ordinary =
            self.operands.iter().all(|&it| it.is_finite() && !(has_pole && it == 0.0));
        let has_vanished = match (self.op, self.operands) {
            (Op::Add, &[a, b]) => a + b != 0.0,
            (Op::Dot, _) => self.products().any(|it| it != 0.0 && !(it as f32).is_normal()),
            _ => is_never_zero,
        };
        match self.result {
            it if is_ordinary && it.is_infinite() => Rounding::LARGEST.copysign(it),
            it if is_ordinary && it == 0.0 && has_vanished => f32::MIN_POSITIVE.copysign(it),
            it => it,
        }
    }
}

impl Observer for Nudger<'_> {
    fn observe(&mut self, value: Value, columns: &mut Columns) {
        let node = &self.program[value];
        let Some(rounding) = rounding(self.program, self.kinds, self.shared, value) else { return };
        let team = columns.words(value).len() / self.runs.len();
        let (results, earlier) = columns.split_words(value);
        let sources =
            smallvec::SmallVec::<[_; 8]>::from_iter(node.operands.iter().map(|&it| earlier(it)));
        let mut operands = smallvec::SmallVec::<[_; 8]>::from_elem(0.0, sources.len());
        for (trial, (&run, results)) in self.runs.iter().zip(results.chunks_mut(team)).enumerate() {
            for (lane, bits) in (trial * team..).zip(results).filter(|_| run != Run::Plain) {
                for (operand, source) in operands.iter_mut().zip(&sources) {
                    *operand = flushed(source[lane]).into();
                }
                let own =
                    Operation { op: node.op, result: f32::from_bits(*bits), operands: &operands };
                *bits = match run {
                    Run::Nudged(run) => own.nudged(rounding, run),
                    _ => own.clamped(),
                }
                .to_bits();
            }
        }
    }
}
