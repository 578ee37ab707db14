//! Tells the places that differ of their own from those that only hand a difference on.

use super::{REMNANT, ROUNDING, Runs, SLIGHT, distance, separation};
use crate::{
    prove::{Place, Role},
    search::{Kind, Turn},
};
use ir::{Op, Span, Value, eval::Columns};
use rustc_hash::FxHashMap;

/// The turns of a loop in which a place is followed.
const MAX_TURNS: usize = 512;
/// The lines that are tried one by one.
const MAX_LINES: usize = 24;
/// Values further apart than this part of them do not differ by rounding alone.
const PLAIN: f64 = 1e-5;

/// How a place came out, given that all the others agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Agrees,
    /// Where and when it first differs, or is undefined in the port.
    Differs {
        lane: usize,
        turn: u32,
    },
    /// Its values cannot be held against each other, as those of stores cannot.
    Unknown,
}

/// What the original computes at the open places, in each turn.
pub struct Grafts<'a> {
    places: &'a [Place],
    /// Those of each place, if their words can be held against each other.
    heads: Vec<Option<[Value; 2]>>,
    recorded: FxHashMap<Value, Vec<Vec<u32>>>,
}

impl<'a> Grafts<'a> {
    pub fn record(runs: &mut Runs, places: &'a [Place]) -> Self {
        let comparable = |place: &Place| {
            let heads = [place.heads[0]?, place.heads[1]?];
            let is_word = |side: usize| {
                let (side, head) = (&runs.sides[side], heads[side]);
                side.kind(head) != Kind::State
                    && !matches!(side.program[head].op, Op::Sample(_) | Op::Load(_))
            };
            let [theirs, ours] =
                [0, 1].map(|side| runs.sides[side].homes[heads[side].index()].is_some());
            (is_word(0) && is_word(1) && theirs == ours).then_some(heads)
        };
        let heads = Vec::from_iter(places.iter().map(comparable));
        let mut recorded = FxHashMap::<Value, Vec<Vec<u32>>>::from_iter(
            heads.iter().flatten().map(|it| (it[0], Vec::new())),
        );
        let (world, trials) = (runs.failures.world, runs.failures.trials);
        runs.sides[0].run(world, trials, None, &mut |value: Value, columns: &mut Columns| {
            if let Some(turns) = recorded.get_mut(&value).filter(|it| it.len() < MAX_TURNS) {
                turns.push(columns.words(value).to_vec());
            }
        });
        Self { places, heads, recorded }
    }

    /// The port's lines, of some places, at which the original's values alone mend the failures. Another
    /// place may differ to no effect, as a condition does that the port has the other way round.
    pub fn mending_lines(&self, runs: &mut Runs, places: &[usize], apart: &[f64]) -> Vec<Span> {
        let mut lines = Vec::from_iter(places.iter().map(|&at| self.places[at].spans[1]));
        lines.dedup();
        lines.truncate(if apart[0] > ROUNDING { MAX_LINES } else { 0 });
        lines.retain(|&line| {
            self.run(runs, |at| self.places[at].spans[1] == line);
            let left = Vec::from_iter(
                (0..runs.failures.confirmed).map(|it| distance(runs.sides.each_ref(), it).0),
            );
            left.iter().zip(apart).all(|(&left, apart)| left <= REMNANT * apart.min(1.0) + ROUNDING)
                && 4 * left.iter().filter(|&&it| it > SLIGHT).count() < left.len()
        });
        runs.run(Turn::FIRST);
        lines
    }

    /// Runs the port with the original's values at the places that are `chosen`, and says how each of
    /// those came out.
    pub fn run(&self, runs: &mut Runs, chosen: impl Fn(usize) -> bool) -> Vec<Standing> {
        let Self { places, heads, recorded } = self;
        let mut standings = Vec::from_iter(
            heads.iter().map(|it| it.map_or(Standing::Unknown, |_| Standing::Agrees)),
        );
        let mut by_port = FxHashMap::<Value, Vec<(usize, Value)>>::default();
        for (at, heads) in heads.iter().enumerate().filter(|it| chosen(it.0)) {
            heads
                .iter()
                .for_each(|&[theirs, ours]| by_port.entry(ours).or_default().push((at, theirs)));
        }
        let (port, mut turns) = (runs.sides[1].program, vec![0; places.len()]);
        let (world, trials) = (runs.failures.world, runs.failures.trials);
        runs.sides[1].run(world, trials, None, &mut |value: Value, columns: &mut Columns| {
            for &(at, model) in by_port.get(&value).into_iter().flatten() {
                let turn = turns[at];
                turns[at] += 1;
                let Some(theirs) = recorded[&model].get(turn) else { continue };
                let differs = |&lane: &usize| match places[at].role {
                    Role::Undefined(_) => {
                        columns.word(value, lane).undefined.is_some_and(|it| it.node() == value)
                    }
                    _ => separation([theirs[lane], columns.words(value)[lane]]) > PLAIN,
                };
                if let (Standing::Agrees, Some(lane)) =
                    (standings[at], (0..theirs.len()).find(differs))
                {
                    standings[at] = Standing::Differs { lane, turn: turn as u32 };
                }
                // Others use a constant or an input too.
                if matches!(places[at].role, Role::Value | Role::Next | Role::Again)
                    && !port[value].operands.is_empty()
                {
                    columns.words_mut(value)[..theirs.len()].copy_from_slice(theirs);
                }
            }
        });
        standings
    }
}
