//! Where a NaN began.

use super::{Step, trace::Trace};
use crate::search::{Sample, is_nan};
use ir::Op;
use std::collections::{BTreeSet, VecDeque};

/// The most inputs that are named.
const INPUTS: usize = 3;

/// The node that made a NaN of numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NanSource {
    /// 0 for the original, 1 for the port.
    pub side: usize,
    /// The node and what it received.
    pub step: Step,
    /// The nearest inputs and constants that it depends on.
    pub inputs: Vec<Step>,
}

/// That of an output which is NaN on one side only.
pub fn source(traces: &[Trace; 2], sample: Sample) -> Option<NanSource> {
    let Sample::Output(output, _) = sample else { return None };
    let last = |trace: &Trace| {
        trace.last(trace.program.outputs.get(&output)?.0).filter(|&it| is_nan(trace[it].word()))
    };
    let (side, mut event) = match traces.each_ref().map(last) {
        [Some(event), None] => (0, event),
        [None, Some(event)] => (1, event),
        _ => return None,
    };
    let trace = &traces[side];
    while let Some(earlier) = trace.used(event).find(|&it| is_nan(trace[it].word())) {
        event = earlier;
    }
    let (mut pending, mut seen, mut inputs) =
        (VecDeque::from([event]), BTreeSet::new(), Vec::new());
    while let Some(event) = pending.pop_front().filter(|_| inputs.len() < INPUTS) {
        match trace[event].op {
            _ if !seen.insert(trace[event].node) => {}
            Op::Input(_) | Op::Constant(_) => inputs.push(Step::of(trace, event)),
            _ => pending.extend(trace.used(event)),
        }
    }
    Some(NanSource { side, step: Step::of(trace, event), inputs })
}
