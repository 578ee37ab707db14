//! Checks one stage, and says how much of the result is owed to known kinds of difference, to the
//! inputs that were allowed, and to the way that the port was bound.

use super::{Error, Options, advice, known::Suspects, proof::Attempt, stage};
use crate::{
    Verdict, binding,
    engine::{self, Engine},
    report::{Mutants, ProofReport, RunReport, Setting},
    verdict::{Doubt, Evidence, Note, Policy, Reason, decide},
};
use shaders::{Known, Shader};
use std::{collections::BTreeSet, sync::Arc};

type Sides = [Arc<Shader>; 2];
type LazyEngine<'a, 'b> = &'b dyn Fn() -> runtime::Result<&'a Engine>;

/// What came of checking one stage.
pub struct Outcome {
    pub run: RunReport,
    pub proof: ProofReport,
    pub mutants: Mutants,
}

pub fn of(engine: LazyEngine, sides: &Sides, options: &Options) -> Result<Outcome, Error> {
    options.limits_of(sides)?;
    let mut outcome = past_known_kinds(engine, sides, options)?;
    let doubt = if outcome.verdict() == Verdict::Different {
        let is_equal_by_name = binding::by_name(sides).is_some_and(|port| {
            let named = check(engine, &[sides[0].clone(), port.into()], &options.quiet());
            named.is_ok_and(|it| it.verdict() == Verdict::Equal)
        });
        outcome.note(match is_equal_by_name {
            true => Some(Note::EqualByName),
            false => binding::misplaced_members(sides),
        });
        outcome.note(binding::own_members(&sides[1]));
        outcome.note(advice::of(&outcome.run, &sides[0]));
        // A guess under which all else agrees is not the cause.
        let mut reasons = outcome.run.conclusion.reasons.iter();
        let is_explained = reasons.any(|it| matches!(it, Reason::Note(Note::EqualBut { .. })));
        binding::doubt_of_difference(&sides[1]).filter(|_| !is_explained)
    } else {
        let limits = Vec::from_iter(options.limits.iter().map(ToString::to_string)).join(" ");
        outcome.note((!limits.is_empty()).then_some(Note::Limited(limits)));

        binding::doubt_of_agreement(&sides[1])
    };
    doubt.into_iter().for_each(|doubt| outcome.doubt(doubt, options));
    Ok(outcome)
}

/// A known difference must not hide another, so the check is made again as if it were accepted.
fn past_known_kinds(
    engine: LazyEngine,
    sides: &Sides,
    options: &Options,
) -> Result<Outcome, Error> {
    let (attempt, accepted) = (Attempt::new(sides, options), &options.policy.accepted);
    let suspects = Suspects::of(sides.each_ref().map(|it| &**it), &attempt);
    let mut outcome = match accepted.is_empty() {
        true => follow(engine, sides, &attempt, options)?,
        false => check(engine, sides, options)?,
    };
    let mut kinds = &suspects.behind(&outcome.run) - accepted;
    if outcome.verdict() != Verdict::Equal && !kinds.is_empty() {
        let without =
            |kinds: &BTreeSet<Known>| check(engine, sides, &options.accepting(kinds).quiet());
        let rest = check(engine, sides, &options.accepting(&kinds))?;
        if rest.verdict() == Verdict::Equal {
            // Many kinds end in a NaN, which therefore is the first to be ruled out.
            let mut order = Vec::from_iter(kinds.clone());
            order.sort_by_key(|&kind| kind != Known::Nan);
            for kind in order {
                let fewer = &kinds - &[kind].into();
                if !fewer.is_empty() && without(&fewer)?.verdict() == Verdict::Equal {
                    kinds = fewer;
                }
            }
            let options =
                Vec::from_iter(kinds.iter().map(|kind| format!("--accept {kind}"))).join(" ");
            outcome.note([Note::EqualBut { kinds: suspects.describe(&kinds), options }]);
        } else if rest.verdict() == Verdict::Different && rest.inputs() != outcome.inputs() {
            outcome = rest;
            outcome.note([Note::AlsoKnown(suspects.describe(&kinds))]);
        }
    }
    // Samples with a NaN are left out whether or not the code shows where one could arise.
    let met = accepted.iter().copied().filter(|&it| suspects.has(it) || it == Known::Nan);
    let met = Some(suspects.describe(&met.collect())).filter(|it| !it.is_empty());
    outcome.proof.assumptions.extend(met.iter().map(|it| format!("This is accepted: {it}.")));
    outcome.note(met.map(Note::Accepted));
    Ok(outcome)
}

/// Checks the sides as they would be without the kinds of difference that are accepted.
fn check(engine: LazyEngine, sides: &Sides, options: &Options) -> Result<Outcome, Error> {
    let kinds = &options.policy.accepted;
    let accepting = |side: usize| sides[side].accepting(kinds).map(Arc::new);
    let sides = &if kinds.is_empty() { sides.clone() } else { [accepting(0)?, accepting(1)?] };
    follow(engine, sides, &Attempt::new(sides, options), options)
}

fn follow(
    engine: LazyEngine,
    sides: &Sides,
    attempt: &Attempt,
    options: &Options,
) -> Result<Outcome, Error> {
    let stage::Checked { run, is_tested, mutants } = match attempt.settle(sides, options)? {
        Some(run) => run.into(),
        None => stage::check(engine().map_err(engine::Error::from)?, sides, attempt, options)?,
    };
    let mut proof = attempt.report(sides, options);
    proof.open.iter_mut().zip(is_tested).for_each(|(place, it)| place.tested = it);
    Ok(Outcome { run, proof, mutants })
}

impl Options {
    /// For a check of which only the verdict is wanted.
    fn quiet(&self) -> Self {
        Self { explain: false, pictures: false, mutants: false, ..self.clone() }
    }

    fn accepting(&self, kinds: &BTreeSet<Known>) -> Self {
        let policy = Policy { accepted: &self.policy.accepted | kinds, ..self.policy.clone() };
        Self { policy, ..self.clone() }
    }
}

impl Outcome {
    fn verdict(&self) -> Verdict {
        self.run.conclusion.verdict
    }

    /// Those on which the sides differ.
    fn inputs(&self) -> Option<&[Setting]> {
        Some(&self.run.generated.as_ref()?.counterexample)
    }

    fn note(&mut self, notes: impl IntoIterator<Item = Note>) {
        self.run.conclusion.reasons.extend(notes.into_iter().map(Reason::from));
    }

    /// What was found stays in the report, but no longer decides.
    fn doubt(&mut self, doubt: Doubt, options: &Options) {
        let conclusion = &mut self.run.conclusion;
        let found = conclusion.reasons.iter().map(|it| Reason::Recorded(it.to_string()));
        let evidence = Evidence { outputs: conclusion.outputs.clone(), ..Evidence::default() };
        *conclusion = decide(evidence.with([doubt]).with(found), &options.policy);
    }
}
