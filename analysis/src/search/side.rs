//! One of the two programs, and what its last run showed.

use super::Sample;
use d3d11::Scalar;
use ir::{
    Input, LoopId, Memory, Op, Output, Program, TRUE, Value,
    eval::{Batch, Columns, Evaluator, Observer, Word, World},
};
use std::sync::Arc;

/// What the word of a node stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Float,
    Integer,
    Condition,
    /// That of a memory, which has no bits.
    State,
}

/// The turn of each loop whose values are kept: this one, counted from 0, or else the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Turn(pub u32);

impl Turn {
    pub const FIRST: Self = Self(0);
    pub const LAST: Self = Self(u32::MAX);
}

pub struct Side<'a> {
    pub program: &'a Program,
    pub evaluator: Evaluator<'a>,
    pub kinds: Arc<[Kind]>,
    /// The innermost loop of each node.
    pub homes: Arc<[Option<LoopId>]>,
    /// The one around each loop.
    pub outer: Arc<[Option<LoopId>]>,
    pub team: usize,
    lanes: usize,
    /// For each trial, whether no lane was cut off.
    ended: Vec<bool>,
    /// For the nodes within loops, a word of each lane.
    kept: Vec<u32>,
    /// Each such node's row of `kept`.
    rows: Vec<u32>,
}

/// Keeps the values of one turn of each loop.
struct Keeper<'a> {
    program: &'a Program,
    homes: &'a [Option<LoopId>],
    rows: &'a [u32],
    kept: &'a mut [u32],
    turn: Turn,
    /// For each loop and lane: the turns that it has begun, and whether the present one is kept.
    turns: Vec<(u32, bool)>,
    inner: &'a mut dyn Observer,
}

impl Observer for Keeper<'_> {
    fn observe(&mut self, value: Value, columns: &mut Columns) {
        self.inner.observe(value, columns);
        let Some(home) = self.homes[value.index()] else { return };
        let words = columns.words(value);
        let turns = &mut self.turns[home.0 as usize * words.len()..][..words.len()];
        if self.program[home].running == value {
            for ((begun, is_kept), &is_running) in turns.iter_mut().zip(words) {
                *is_kept = *begun == 0 || (is_running != 0 && *begun <= self.turn.0);
                *begun += u32::from(is_running != 0);
            }
        }
        let kept = &mut self.kept[self.rows[value.index()] as usize * words.len()..];
        for ((kept, &word), &mut (_, is_kept)) in kept.iter_mut().zip(words).zip(turns) {
            *kept = if is_kept { word } else { *kept };
        }
    }

    fn allows(&mut self, effect: Value, lane: usize) -> bool {
        self.inner.allows(effect, lane)
    }
}

/// What makes a word tells its kind, and for a word that is only moved, what reads it.
fn kinds(program: &Program) -> Vec<Kind> {
    let mut known = Vec::<Option<Kind>>::with_capacity(program.nodes.len());
    for node in &program.nodes {
        let of = |at: usize| known[node.operands[at].index()];
        let are_conditions = |from: usize| {
            node.operands[from..].iter().all(|&it| {
                known[it.index()] == Some(Kind::Condition)
                    || matches!(program.literal(it), Some(0 | TRUE))
            })
        };
        known.push(match node.op {
            op if op.is_test() => Some(Kind::Condition),
            Op::Repeat(_) => Some(Kind::Condition),
            op if op.writes().is_some() => Some(Kind::State),
            Op::Initial(_) => Some(Kind::State),
            op if op.gives_float() => Some(Kind::Float),
            Op::Sample(_) => Some(Kind::Float),
            Op::And | Op::Or | Op::Xor | Op::Not if are_conditions(0) => Some(Kind::Condition),
            Op::Select | Op::Pick if are_conditions(1) => Some(Kind::Condition),
            Op::Select | Op::Pick => {
                (1..node.operands.len()).find_map(of).filter(|&it| it != Kind::Condition)
            }
            Op::Defined(_) | Op::Exit(_) => of(1),
            Op::Variable(..) | Op::Channel(_) | Op::Copy => {
                of(0).filter(|&it| it != Kind::Condition)
            }
            Op::Literal(_) | Op::Undefined | Op::Input(_) | Op::Constant(_) | Op::Load(_) => None,
            _ => Some(Kind::Integer),
        });
    }
    for (value, node) in program.iter().rev() {
        for (at, operand) in node.operands.iter().enumerate() {
            let read = match node.op.reads(at, node.operands.len()) {
                Some(Scalar::Float) => Some(Kind::Float),
                Some(_) => Some(Kind::Integer),
                None => known[value.index()].filter(|it| matches!(it, Kind::Float | Kind::Integer)),
            };
            known[operand.index()] = known[operand.index()].or(read);
        }
    }
    known.into_iter().map(|it| it.unwrap_or(Kind::Float)).collect()
}

impl<'a> Side<'a> {
    pub fn new(program: &'a Program, team: usize) -> Self {
        let (mut homes, mut outer) = (vec![None; program.nodes.len()], Vec::new());
        for (id, it) in (0..).zip(&program.loops) {
            outer.push(homes[it.running.index()]);
            homes[it.running.index()..=it.repeat.index()].fill(Some(LoopId(id)));
        }
        let rows = homes.iter().chain([&None]).scan(0, |count, home| {
            Some(std::mem::replace(count, *count + u32::from(home.is_some())))
        });
        let (evaluator, kinds, rows) = (Evaluator::new(program), kinds(program), rows.collect());
        Self {
            program,
            evaluator,
            kinds: kinds.into(),
            homes: homes.into(),
            outer: outer.into(),
            team,
            lanes: 0,
            ended: Vec::new(),
            kept: Vec::new(),
            rows,
        }
    }

    /// Runs some trials, and gives the steps that it took. With a `turn`, [`Self::word`] then works.
    pub fn run(
        &mut self,
        world: &dyn World,
        trials: usize,
        turn: Option<Turn>,
        observer: &mut dyn Observer,
    ) -> u64 {
        let batch = Batch { trials, teams: 1, team: self.team };
        self.lanes = batch.lanes();
        match turn.filter(|_| !self.program.loops.is_empty()) {
            None => self.evaluator.run(batch, world, observer),
            Some(turn) => {
                self.kept.clear();
                self.kept.resize(self.rows[self.homes.len()] as usize * self.lanes, 0);
                let mut keeper = Keeper {
                    program: self.program,
                    homes: &self.homes,
                    rows: &self.rows,
                    kept: &mut self.kept,
                    turn,
                    turns: vec![(0, false); self.program.loops.len() * self.lanes],
                    inner: observer,
                };
                self.evaluator.run(batch, world, &mut keeper);
            }
        }
        let has_ended = |trial| {
            !(trial * self.team..(trial + 1) * self.team)
                .any(|lane| self.evaluator.is_cut_off(lane))
        };
        self.ended = (0..trials).map(has_ended).collect();
        self.evaluator.work()
    }

    pub fn kind(&self, value: Value) -> Kind {
        self.kinds[value.index()]
    }

    /// A node's word in the turn that was kept.
    pub fn word(&self, value: Value, lane: usize) -> u32 {
        match self.homes[value.index()] {
            Some(_) => self.kept[self.rows[value.index()] as usize * self.lanes + lane],
            None => self.evaluator.columns().words(value)[lane],
        }
    }

    pub fn has_ended(&self, trial: usize) -> bool {
        self.ended[trial]
    }

    /// How much longer than its code a lane runs: 0 without loops, and 1 more for each doubling.
    pub fn length(&self, loop_steps: u64) -> f64 {
        (1.0 + loop_steps as f64 / self.program.nodes.len() as f64).log2()
    }

    /// Each word that a trial put out or wrote.
    pub fn samples(&self, trial: usize) -> impl Iterator<Item = Sample> {
        let outputs = self.program.outputs.keys().filter(|it| !matches!(it, Output::Memory(_)));
        let outputs =
            outputs.flat_map(|&it| (0..self.team).map(move |nth| Sample::Output(it, nth)));
        let cells = self.evaluator.written(trial).iter().flat_map(|(&cell, change)| {
            let changed = (0..4).filter(|&nth| change.now[nth] != change.before[nth].into());
            changed.map(move |nth| Sample::Cell(cell, nth))
        });
        outputs.chain(cells)
    }

    /// What a trial left in a sample; `None` if it has no such output, or leaves the cell alone.
    pub fn result(&self, trial: usize, sample: Sample) -> Option<Word> {
        let output = |output, nth| self.evaluator.output(output, trial * self.team + nth);
        match sample {
            Sample::Output(Output::Discarded, nth) => {
                output(Output::Discarded, nth).or(Some(0.into()))
            }
            Sample::Output(_, nth)
                if output(Output::Discarded, nth).is_some_and(|it| it.bits != 0) =>
            {
                None
            }
            Sample::Output(it, nth) => output(it, nth),
            Sample::Cell(cell, nth) => {
                let word = self.evaluator.written(trial).get(&cell)?.now[nth];
                let ruined = output(Output::Memory(cell.memory), 0).and_then(|it| it.undefined);
                Some(Word { undefined: word.undefined.max(ruined), ..word })
            }
        }
    }

    /// The results that count: those of outputs, and the states of views and counters.
    pub fn sinks(&self) -> impl Iterator<Item = (Output, Value)> {
        let outputs = self.program.outputs.iter().map(|(&output, &(value, _))| (output, value));
        outputs.filter(|it| !matches!(it.0, Output::Memory(Memory::Shared(_))))
    }
}

/// Whether an operation reads what a trial can change. A whole team has each of its local IDs anyway.
pub fn is_input(op: Op, team: usize) -> bool {
    match op {
        Op::Input(Input::LocalId(_) | Input::LocalIndex) => team == 1,
        Op::Input(_) | Op::Constant(_) | Op::Sample(_) | Op::Query(..) | Op::Initial(_) => true,
        _ => false,
    }
}

/// What two runs left in a sample, if both have it. Each is a side and one of its trials.
pub fn results(runs: [(&Side, usize); 2], sample: Sample) -> Option<[Word; 2]> {
    let [a, b] = runs.map(|(side, trial)| side.result(trial, sample));
    let before = match sample {
        Sample::Output(..) => None,
        Sample::Cell(cell, nth) => runs.iter().find_map(|(side, trial)| {
            Some(Word::from(side.evaluator.written(*trial).get(&cell)?.before[nth]))
        }),
    };
    Some([a.or(before)?, b.or(before)?])
}

/// Whether a word is a NaN that arithmetic made, and not a small negative integer.
pub fn is_nan(bits: u32) -> bool {
    bits << 1 == f32::NAN.to_bits() << 1
}

/// How many floats lie from one word to another. It also tells integers apart.
pub fn gap(from: u32, to: u32) -> f64 {
    (ordinal(to) - ordinal(from)) as f64
}

/// A float's place among all floats. Both zeros have one, and so do all NaNs, far beyond the rest.
pub fn ordinal(bits: u32) -> i64 {
    match bits >> 31 {
        _ if is_nan(bits) => 10_000_000_000,
        0 => bits.into(),
        _ => -i64::from(bits << 1 >> 1),
    }
}
