//! Plants faults in a case's original, and checks each as a port.

use super::{Error, checker::Checker};
use crate::{
    Verdict,
    judge::Trial,
    mutate::{Planted, plant},
    report::Mutants,
};
use casefile::{Setup, Side};
use std::collections::BTreeSet;

/// The faults planted in each shader.
const PER_SHADER: usize = 24;

pub fn check(checker: Checker, seed: u64) -> Result<Mutants, Error> {
    let mut planted = 0;
    let mut hashes = BTreeSet::new();
    let mut survivors = Vec::new();
    for run in 0..checker.case.runs.len() {
        let original = &match checker.observe(run, Side::Original) {
            Err(error) if error.absent_file().is_some() => continue,
            observed => observed?,
        };
        for shader in crate::reach::shaders_of(&original.setup) {
            if hashes.insert(shader.sha256().to_owned()) {
                let new = plant(shader, PER_SHADER, seed)?;
                planted += new.len();
                survivors.extend(new);
            }
        }
        for survivor in std::mem::take(&mut survivors) {
            let port = &checker.observe_setup(with_fault(&original.setup, &survivor))?;
            let trial = Trial { original, port };
            if checker.rule(run, trial, Verdict::Different)?.1.verdict != Verdict::Different {
                survivors.push(survivor);
            }
        }
    }
    Ok(Mutants { planted, missed: survivors.into_iter().map(|it| it.description).collect() })
}

/// The original's setup, with the faulty shader wherever its own was.
fn with_fault(original: &Setup, planted: &Planted) -> Setup {
    let mut setup = original.clone();
    let stages = setup.scene.passes.iter_mut().flat_map(|pass| pass.stages_mut());
    for bound in stages.filter(|bound| bound.shader.sha256() == planted.replaces) {
        bound.shader = planted.shader.clone();
    }
    setup
}
