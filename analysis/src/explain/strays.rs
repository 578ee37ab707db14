//! Finds the values behind a difference that the other side does not have.
//!
//! Two faithful shaders may order and group their work differently, but they keep arriving at the same
//! values. So a walk back from the results that differ stops at each value that both sides have. What
//! it passes are the *strays*, and a fault lies where few others come before one.

use super::trace::{Event, Trace, is_rare, separation};
use crate::search::{Kind, ordinal};
use ir::Op;

/// How far rounding may part one value in the invocations that are not followed.
const LOOSE: f64 = 1e-3;
/// The events with the same word that one is held against.
const MAX_TWINS: usize = 2048;

/// Whether the other side has a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// No differing result comes from it.
    Aside,
    Shared,
    /// It has the same words, but may have them by chance.
    Unsure,
    Stray,
}

/// The traces of an original and its port, held against each other.
pub struct Strays<'a> {
    pub traces: [Trace<'a>; 2],
    /// The results that differ: the original's event, and the port's.
    pub roots: Vec<[Option<u32>; 2]>,
    pub standings: [Vec<Standing>; 2],
    /// The longest chain of strays that ends in each event.
    pub depths: [Vec<u32>; 2],
    /// The events that have a value, in its order.
    sorted: [Vec<(i64, u32)>; 2],
    /// The separation that rounding explains.
    tolerance: f64,
}

impl<'a> Strays<'a> {
    pub fn new(traces: [Trace<'a>; 2], roots: Vec<[Option<u32>; 2]>, tolerance: f64) -> Self {
        let (standings, depths) = Default::default();
        let sorted = traces.each_ref().map(|trace| {
            let values = trace.iter().filter(|it| it.1.kind != Kind::State);
            let mut all = Vec::from_iter(values.map(|(at, it)| (ordinal(it.word()), at)));
            all.sort_unstable();
            all
        });
        let mut own = Self { traces, roots, standings, depths, sorted, tolerance };
        for side in [0, 1] {
            own.standings[side] = own.walk(side);
            let (trace, depths) = (&own.traces[side], &mut own.depths[side]);
            for ((at, event), &standing) in trace.iter().zip(&own.standings[side]) {
                let below = match standing {
                    Standing::Aside | Standing::Shared => None,
                    _ => trace.used(at).map(|it| depths[it as usize]).max(),
                };
                let counts = standing == Standing::Stray && !event.is_copy() && !trace.is_leaf(at);
                depths.push(below.unwrap_or(0) + u32::from(counts));
            }
        }
        own
    }

    /// Whether two events have the same value, but for rounding.
    pub fn agree(&self, a: &Event, b: &Event) -> bool {
        if separation([a.word(), b.word()]) > self.tolerance {
            return false;
        }
        let others = a.beside(b).skip(1);
        let apart = others.clone().filter(|&it| separation(it) > LOOSE).count();
        // A sample that nothing selects is left out, so what follows from it may differ.
        apart == 0 || (is_rare(a.word()) && 2 * apart <= others.count())
    }

    /// The strays of the original, which a right edit of the port leaves fewer of.
    pub fn lacking(&self) -> usize {
        self.standings[0].iter().filter(|&&it| it == Standing::Stray).count()
    }

    /// The events of a side that have the value of another's.
    pub fn twins(&self, side: usize, event: &Event) -> impl Iterator<Item = u32> {
        let (sorted, middle) = (&self.sorted[side], ordinal(event.word()));
        let is_float = f32::from_bits(event.word()).is_normal();
        let reach = if is_float { (self.tolerance * f64::from(1 << 24)) as i64 } else { 0 };
        let near = sorted[sorted.partition_point(|it| it.0 < middle - reach)..].iter();
        let near = near.take_while(move |it| it.0 <= middle + reach).take(MAX_TWINS);
        near.map(|it| it.1).filter(move |&it| self.agree(event, &self.traces[side][it]))
    }

    fn walk(&self, side: usize) -> Vec<Standing> {
        let own = &self.traces[side];
        let has_twin = |event: &Event| self.twins(1 - side, event).next().is_some();
        let mut standings = vec![Standing::Aside; own.events.len()];
        let roots = self.roots.iter().filter_map(|it| it[side]);
        roots.for_each(|it| standings[it as usize] = Standing::Unsure);
        for (at, event) in own.iter().rev() {
            if standings[at as usize] == Standing::Aside {
                continue;
            }
            let standing = match event.kind == Kind::State || has_twin(event) {
                // The arm that it takes is computed on both sides, whichever the other takes.
                false if event.op == Op::Select && is_rare(event.word()) => Standing::Unsure,
                false => Standing::Stray,
                true if own.is_leaf(at) || (event.is_telling() && !own.is_idle(at)) => {
                    Standing::Shared
                }
                true => Standing::Unsure,
            };
            standings[at as usize] = standing;
            if standing != Standing::Shared {
                own.used(at).for_each(|it| standings[it as usize] = Standing::Unsure);
            }
        }
        standings
    }
}
