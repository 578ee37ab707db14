//! Finds the differences of two traces that no output shows.

use super::trace::{Trace, separation};
use ir::{Memory, Op};

/// The stores and atomics that the other side does not make, paired in their order.
pub fn differing_effects(
    traces: &[Trace; 2],
    tolerance: f64,
    has_same_views: bool,
) -> Vec<[Option<u32>; 2]> {
    const MOST: usize = 512;
    let all = traces.each_ref().map(|it| Vec::from_iter(it.effects().take(MOST)));
    let words = |side: usize, event: u32| {
        let trace = &traces[side];
        trace[event].operands[2..].iter().map(move |&it| trace[it].word())
    };
    let [theirs, ours] = [0, 1].map(|side| {
        let is_same = |own: u32, other: u32| {
            let mut words = words(side, own).zip(words(1 - side, other));
            let [here, there] =
                [&traces[side][own], &traces[1 - side][other]].map(|it| it.op.writes());
            let is_other_view =
                matches!((here, there), (Some(Memory::View(a)), Some(Memory::View(b))) if a != b);
            !(has_same_views && is_other_view) && words.all(|it| separation(it.into()) <= tolerance)
        };
        let is_alone = |&own: &u32| !all[1 - side].iter().any(|&it| is_same(own, it));
        Vec::from_iter(all[side].iter().copied().filter(is_alone))
    });
    let mut pairs = Vec::from_iter(
        (0..theirs.len().max(ours.len()))
            .map(|at| [theirs.get(at).copied(), ours.get(at).copied()]),
    );
    // One that takes place on one side only has a guard that differs.
    if theirs.len() != ours.len() {
        let skipped = |side: usize| {
            let stores =
                traces[side].iter().filter(|it| matches!(it.1.op, Op::Store(_) | Op::Atomic(..)));
            Vec::from_iter(stores.map(|it| it.1.operands[1]).take(MOST))
        };
        let guards = skipped(0).into_iter().zip(skipped(1));
        pairs.extend(
            guards
                .filter(|&(a, b)| traces[0][a].word() != traces[1][b].word())
                .take(1)
                .map(|(a, b)| [Some(a), Some(b)]),
        );
    }
    pairs
}

/// Where loops that the sides have alike first take another number of turns.
pub fn differing_turns(traces: &[Trace; 2]) -> Option<[Option<u32>; 2]> {
    let [theirs, ours] =
        traces.each_ref().map(|trace| trace.iter().filter(|it| matches!(it.1.op, Op::Repeat(_))));
    let (a, b) = theirs.zip(ours).find(|(a, b)| a.1.word() != b.1.word())?;
    (traces[0].program.loops.len() == traces[1].program.loops.len())
        .then_some([Some(a.0), Some(b.0)])
}
