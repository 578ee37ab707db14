//! Reports that can be shared without a game's data.
//!
//! The patterns here name every field, so that a new one does not compile until it is judged.

use verify::{
    explain::Explanation,
    report::{
        CaseReport, Excerpt, Mutant, OpenPlace, PortReport, ProofReport, RunReport, ShaderReport,
    },
};

/// Stands for code.
const WITHHELD: &str = "withheld";
/// Stands for an error's message, which may quote code.
const ERROR: &str = "could not be checked; the message is withheld, and went to standard error";

/// Removes pictures, and everything that quotes a shader's code, constants or reflection.
pub fn redact(case: &mut CaseReport) {
    let CaseReport {
        error,
        ports,
        mutants,
        name: _,
        description: _,
        verdict: _,
        proved: _,
        skipped: _,
        reasons: _,
        command: _,
        labels: _,
        marks: _,
        inputs: _,
        measurements: _,
    } = case;
    redact_error(error);
    ports.iter_mut().for_each(redact_port);
    for mutant in mutants.iter_mut().flat_map(|mutants| &mut mutants.missed) {
        let Mutant { before, after, shader: _, kind: _, instruction: _ } = mutant;
        (*before, *after) = (WITHHELD.into(), WITHHELD.into());
    }
}

fn redact_error(error: &mut Option<String>) {
    error.iter_mut().for_each(|message| *message = ERROR.into());
}

fn redact_port(port: &mut PortReport) {
    let PortReport {
        error,
        shaders,
        proofs,
        runs,
        name: _,
        description: _,
        verdict: _,
        proved: _,
        expected: _,
        skipped: _,
        reasons: _,
    } = port;
    redact_error(error);
    for ShaderReport { bindings, warnings, name: _, stage: _, language: _ } in shaders {
        bindings.rows.clear();
        warnings.clear();
    }
    proofs.iter_mut().for_each(redact_proof);
    runs.iter_mut().for_each(redact_run);
}

/// Leaves where each open place is, and whether it was tested.
fn redact_proof(proof: &mut ProofReport) {
    let ProofReport {
        obstacle,
        open,
        sources,
        shader: _,
        stage: _,
        complete: _,
        exact: _,
        assumptions: _,
        open_only_for_nan: _,
    } = proof;
    obstacle.iter_mut().for_each(|why| *why = WITHHELD.into());
    sources.clear();
    for OpenPlace { role, original, port, tested: _ } in open {
        *role = WITHHELD.into();
        for Excerpt { expression, source: _, instruction: _ } in original.iter_mut().chain(port) {
            *expression = WITHHELD.into();
        }
    }
}

/// [`redact`] for one run.
pub fn redact_run(run: &mut RunReport) {
    let RunReport {
        explanation,
        pictures,
        listings,
        generated,
        name: _,
        description: _,
        mark: _,
        evidence: _,
        conclusion: _,
    } = run;
    pictures.clear();
    listings.clear();
    // Inputs are named as the shader's reflection names them, and steered to its constants.
    if let Some(generated) = generated {
        (generated.counterexample, generated.idle_inputs, generated.failure) = Default::default();
    }
    *explanation = places(std::mem::take(explanation));
}

/// No more of an explanation than where the sides part: the stage, the instructions and the lines.
fn places(Explanation { location, suspects, .. }: Explanation) -> Explanation {
    let notes = (1..).zip(suspects).flat_map(|(rank, suspect)| {
        let sides = [("original", suspect.original), ("port", suspect.port)];
        sides.into_iter().filter_map(move |(side, computed)| {
            Some(format!("Suspect {rank} in the {side}: {}.", computed?.code.place()?))
        })
    });
    Explanation { location, notes: notes.collect(), ..Explanation::default() }
}
