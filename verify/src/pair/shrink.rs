//! How the trials of a pair get simpler.

use super::{
    Error,
    inputs::{Inputs, Knob},
    plan::{Kind, Plan},
    trials::{Runner, Scrutiny, Tried},
};
use crate::{
    report::Setting,
    shrink::{Shrinker, Simplify},
};
use d3d11::Scalar;

/// The simpler trials that are run, at most.
const ATTEMPTS: usize = 160;
/// The instructions of the interpreter that they may take.
const STEPS: u64 = 4_000_000;

/// Zeroes as many knobs as it can, and rounds those left.
pub fn shrink(runner: &mut Runner, failure: Tried, is_special: bool) -> Result<Tried, Error> {
    let (mut shrinker, start) = (Shrinker::new(runner.plan, failure.inputs.clone()), runner.work());
    // A simpler trial is not worth a pipeline.
    runner.terms.nudges_on_device = !failure.ruling.is_simulated;
    for _ in 0..ATTEMPTS {
        let Some(candidate) = shrinker.offer().filter(|_| runner.work() - start <= STEPS) else {
            break;
        };
        let tried = runner.run([candidate.clone()], Scrutiny::Brief, is_special)?.pop();
        // Zeros invite divisions by them: a difference between numbers must stay one.
        let still = tried.filter(|it| {
            it.ruling.differs() && (is_between_numbers(it) || !is_between_numbers(&failure))
        });
        shrinker.answer(still.map(|it| it.inputs));
    }
    let confirmed = runner.run([shrinker.best], Scrutiny::Full, is_special)?.pop();
    Ok(confirmed.filter(|it| it.ruling.differs()).unwrap_or(failure))
}

impl Simplify for &Plan {
    type Trial = Inputs;
    type Knob = Knob;

    fn groups(&self, _: &Inputs) -> Vec<Vec<Knob>> {
        let (named, unnamed) = self.knobs().partition(|knob| self.named.contains(knob));
        vec![unnamed, named]
    }

    fn reset(&self, inputs: &Inputs, knobs: &[Knob]) -> Inputs {
        inputs.with_each(self, knobs, |knob, _| plain(self.kind(knob)))
    }

    fn simpler_values(&self, inputs: &Inputs, knob: Knob) -> u64 {
        simplifications(self.kind(knob), inputs.get(knob)).len() as u64
    }

    fn simplified(&self, inputs: &Inputs, knob: Knob, nth: u64) -> Inputs {
        let simplify = &simplifications(self.kind(knob), inputs.get(knob))[nth as usize];
        inputs.with_each(self, &[knob], |_, bits| {
            Some(simplify(bits)).filter(|&it| self.kind(knob).admits(it)).unwrap_or(bits)
        })
    }
}

pub fn is_between_numbers(tried: &Tried) -> bool {
    let worst = tried.ruling.worst().and_then(|it| it.finding.statistics.max_over_tolerance());
    worst.is_some_and(|it| it.original.number().is_finite() && it.port.number().is_finite())
}

/// The simplest value of a kind.
fn plain(kind: Kind) -> u32 {
    if kind == Kind::Positive { 1f32.to_bits() } else { 0 }
}

/// Changes to each word of a knob whose first is `first`, the boldest first.
fn simplifications(kind: Kind, first: u32) -> Vec<Box<dyn Fn(u32) -> u32>> {
    let rounded = |bits: u32, digits: usize| {
        format!("{:.digits$e}", f32::from_bits(bits)).parse().map_or(bits, f32::to_bits)
    };
    if kind.is_float() {
        vec![
            Box::new(|_| 1f32.to_bits()),
            Box::new(move |_| rounded(first, 0)),
            Box::new(move |_| rounded(first, 2)),
            Box::new(move |_| first),
            Box::new(move |bits| rounded(bits, 1)),
        ]
    } else {
        vec![
            Box::new(|_| 1),
            Box::new(move |_| first.checked_ilog2().map_or(0, |top| 1 << top)),
            Box::new(move |_| first),
        ]
    }
}

/// The inputs that are not at their simplest.
pub fn settings(plan: &Plan, inputs: &Inputs) -> Vec<Setting> {
    let setting = |knob: Knob| {
        let kind = plan.kind(knob);
        let mut words: Vec<_> = inputs.column(plan, knob).collect();
        if words.iter().all(|&it| it == words[0]) {
            words.truncate(1);
        }
        let scalar = match kind {
            _ if kind.is_float() => Scalar::Float,
            Kind::Int | Kind::Index | Kind::Count
                if words.iter().all(|it| it.cast_signed() > -1024) =>
            {
                Scalar::Int
            }
            _ => Scalar::Uint,
        };
        let values = words.iter().map(|&bits| diff::Value { scalar, bits });
        (words != [plain(kind)]).then(|| Setting {
            name: plan.name(knob),
            values: values.take(Setting::MAX_VALUES).collect(),
            records: words.len(),
        })
    };
    let all =
        plan.sources.iter().enumerate().flat_map(|(source, it)| {
            (0..it.kinds.len()).map(move |column| Knob { source, column })
        });
    // What a case fixes is no part of what was found.
    all.filter(|&it| plan.harness.is_none() || plan.is_free(it)).filter_map(setting).collect()
}
