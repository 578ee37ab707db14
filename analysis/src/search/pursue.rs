//! One attempt at one goal: reach its node, make the sides part there, and carry that to an output.

use super::{
    Lack, Search, Trial,
    goals::{Aim, Progress},
    invert::knobs,
    open::Reach,
    path::Plan,
    side::Kind,
    slips::Slip,
    trace::Watch,
};
use ir::{Op, Value};
use std::slice::from_ref;

/// The later goals that are tried on a trial which has met one.
const FOLLOWERS: usize = 48;

impl Search<'_> {
    pub(super) fn pursue(&mut self, goal: usize, round: usize) {
        let (side, node, aim) =
            (self.goals[goal].side, self.goals[goal].node, self.goals[goal].aim);
        (self.is_thrifty, self.shuns_steps) = (true, round % 3 == 1);
        let opened = match aim {
            Aim::Parting(theirs) => self.open_parted(goal, [theirs, node], round),
            Aim::Singular(theirs) => return self.pursue_singular(goal, [theirs, node], round),
            _ => self.start(goal, round).map(|start| {
                let is_exact = self.goals[goal].needs_float_tie() && round % 4 != 3;
                let tied = is_exact.then(|| self.tied_exactly(goal, &start)).flatten();
                self.open_path(goal, tied.unwrap_or(start))
            }),
        };
        self.frozen.clear();
        let Some((plan, reach)) = opened else { return };
        let (trial, watch) = (plan.trace.trial.clone(), plan.trace.watch);
        let is_open = reach == Reach::Open;
        self.note_foothold(goal, &trial, reach);

        self.compare(from_ref(&trial));
        self.try_slips(&trial, &[goal], &Slip::ALL, false);
        self.note_parting(self.goals[goal].place, &trial, watch.lane);
        let has_shown = !self.goals[goal].is_open();
        let is_reached =
            is_open && (plan.path.step.is_none() || self.try_step(goal, plan, has_shown));
        if self.goals[goal].is_open() && !self.is_spent() {
            self.goals[goal].idle +=
                if is_reached { 2 } else { usize::from(reach == Reach::Conflict) };
        }
        match aim {
            Aim::Parting(_) => self.widen(trial.clone(), node, watch, is_open),
            Aim::Hazard if self.hazards.is_confirmed(node) => {
                self.goals[goal].progress = Progress::Met
            }
            // It may still show a race or an endless loop, which only the device's judge can see.
            _ if round == 0
                && self.goals[goal].is_open()
                && self.pair.sides[side].kind(node) == Kind::State =>
            {
                self.attempts.push(trial.clone())
            }
            _ => {}
        }
        if let Progress::Shown(witness, _) = &self.goals[goal].progress {
            // What reaches one node of a place tends to reach the others.
            let (witness, others) = (witness.clone(), (goal + 1..self.goals.len()));
            let others =
                Vec::from_iter(others.filter(|&it| self.goals[it].is_open()).take(FOLLOWERS));
            self.try_slips(&witness, &others, &[Slip::Up], false);
            if matches!(
                aim,
                Aim::Probe | Aim::SmallSlip | Aim::Evidence(Lack::Arm | Lack::Entry(_))
            ) {
                self.widen(witness.clone(), node, watch, false);
            }
            self.shake_read(&witness, node, watch);
            self.pool.push(witness);
        } else if is_open {
            self.pool.push(trial);
        }
    }

    pub(super) fn note_foothold(&mut self, goal: usize, trial: &Trial, reach: Reach) {
        let foothold = &mut self.footholds[self.goals[goal].place];
        if reach == Reach::Open || foothold.as_ref().is_none_or(|it| it.1 != Reach::Open) {
            *foothold = Some((trial.clone(), reach));
        }
    }

    /// Changes the very word that a node reads, which the other side may not read at all.
    fn shake_read(&mut self, witness: &Trial, node: Value, watch: Watch) {
        let program = self.pair.sides[watch.side].program;
        if !matches!(program[node].op, Op::Load(_) | Op::Constant(_)) {
            return;
        }
        let Some(trace) = self.trace(witness, Watch::new(watch.side, watch.lane)) else { return };
        let is_read = |step: Value| {
            let texel = trace.program[step]
                .operands
                .first()
                .filter(|_| matches!(trace.program[step].op, Op::Channel(_)));
            trace.moment(texel.copied().unwrap_or(step)).node == node
        };
        let reads = trace.program.iter().map(|it| it.0).filter(|&it| is_read(it));
        let own = Vec::from_iter(reads.filter_map(|it| knobs(&trace, it).last().copied()));
        let mutants = self.mutants(witness, &own, 12);
        self.keeping_short(&trace, |it| it.compare(&mutants));
    }

    /// Tries the place at which the result of a path steps, and says whether that is the goal's own
    /// node and was reached.
    fn try_step(&mut self, goal: usize, plan: Plan, has_shown: bool) -> bool {
        let Some(step) = plan.path.step.filter(|_| !has_shown || self.goals[goal].is_at_step())
        else {
            return false;
        };
        let (place, lane) = (self.goals[goal].place, plan.trace.watch.lane);
        let is_own = plan.trace.moment(step).node == self.goals[goal].node;
        if let Some((ends, knob)) = self.straddle(&plan) {
            self.compare(&[&ends[..], &self.fan(&ends[0], knob)].concat());
            for end in &ends {
                self.try_slips(end, &[goal], &Slip::ALL, is_own);
                self.note_parting(place, end, lane);
            }
            return is_own;
        }
        // No one knob crosses a threshold that is the end of a value's range, or that several terms must meet.
        let is_wanted = is_own && self.goals[goal].is_open();
        let Some(tied) = is_wanted.then(|| self.tie(&plan)).flatten() else { return false };
        self.compare(from_ref(&tied));
        self.try_slips(&tied, &[goal], &Slip::ALL, false);
        self.note_parting(place, &tied, lane);
        true
    }
}
