//! Finds a wrong literal that the original has folded into another, so that it has none to compare with.

use super::{
    Edit,
    blame::Blamed,
    patch::{Patched, uses},
    runs::{Mends, Runs},
    trace::Trace,
};
use crate::search::Kind;
use ir::{Op, Program, Span, Value};

/// The events behind a suspect that are looked through, and the literals among those that are tried.
const MOST_EVENTS: usize = 96;
const MOST_LITERALS: usize = 10;
/// The decimal digits that a solution is taken to have.
const DIGITS: usize = 5;

/// A float that was written elsewhere than a `suspect` is, and that mends the port if it has another
/// value wherever it is used. It is solved for, so that the suspect gives what its model does.
/// One that the model of any of `all` has too was not folded away, though another value may undo the fault.
pub fn solve(
    runs: &mut Runs,
    port: &Program,
    trial: usize,
    suspect: &Blamed,
    all: &[Blamed],
    budget: u64,
) -> Option<Blamed> {
    let ([Some(model), Some(node)], original) = (suspect.nodes, runs.original().program) else {
        return None;
    };
    let mut side = (runs.steps < budget).then(|| runs.side(port))?;
    let lane = runs.lane(&mut side, trial);
    let traces = runs.traces(&mut side, trial, lane);
    let (event, wanted) = (traces[1].last(node)?, number(&traces[0], traces[0].last(model)?));
    let now = number(&traces[1], event);
    let operands = all.iter().filter_map(|it| it.nodes[0]).flat_map(|it| &original[it].operands);
    let shared = Vec::from_iter(operands.map(|&it| original.literal(it)));
    let mut literals = literals_behind(&traces[1], event);
    literals.retain(|&it| !shared.contains(&port.literal(it)));
    literals.into_iter().find_map(|literal| {
        let own = f32::from_bits(port.literal(literal).filter(|_| runs.steps < budget)?);
        let (other, with) = (own * 1.5 + 0.25, |it: f32| uses(port, literal, it.to_bits()));
        let probe = Patched::new([original, port], &with(other));
        let moved = Value(probe.origins.iter().rposition(|&it| it == node)? as u32);
        let moved = f32::from_bits(runs.last_word(&probe.program, moved, trial, lane));
        let slope = (f64::from(moved) - now) / f64::from(other - own);
        let solution = short(f64::from(own) + (wanted - now) / slope, own.abs().max(other.abs()))?;
        let edits = with(solution);
        let is_mended = runs.mends(&Patched::new([original, port], &edits).program) == Mends::All;
        let (&user, &edit) = edits.first_key_value().filter(|_| is_mended)?;
        Some(Blamed { nodes: [Some(model), Some(user)], remedy: Some(edit), mends: Mends::All })
    })
}

/// Whether a remedy already says which literal is wrong.
pub fn names_literal(blamed: &Blamed) -> bool {
    matches!(blamed.remedy, Some(Edit::Literal(..)))
}

fn number(trace: &Trace, event: u32) -> f64 {
    f32::from_bits(trace[event].word()).into()
}

/// A solution without the digits that rounding has made, where numbers are of some `size`.
fn short(solution: f64, size: f32) -> Option<f32> {
    let is_zero = solution.abs() < f64::from(size) * 0.1_f64.powi(DIGITS as i32);
    let text = format!("{:.DIGITS$e}", if is_zero { 0.0 } else { solution });
    text.parse().ok().filter(|it: &f32| it.is_finite())
}

/// The floats that an event is made from and that other instructions than its own have, the nearest first.
fn literals_behind(trace: &Trace, event: u32) -> Vec<Value> {
    let span = |event: u32| trace.program[trace[event].node].span;
    let (mut seen, mut next) = (vec![event], 0);
    while let Some(&step) = seen.get(next).filter(|_| next < MOST_EVENTS) {
        let floats = trace.used(step).filter(|&it| trace[it].kind != Kind::Condition);
        seen.extend(Vec::from_iter(floats.filter(|it| !seen.contains(it))));
        next += 1;
    }
    let is_own = |&it: &u32| {
        matches!((trace[it].op, span(it)), (Op::Literal(_), Span::Instruction(_)))
            && span(it) != span(event)
    };
    seen.into_iter().filter(is_own).map(|it| trace[it].node).take(MOST_LITERALS).collect()
}
