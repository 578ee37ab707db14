//! The evidence when no trial differed, and what the trials covered.

use super::{
    Error, caveats, idle::idle_knobs, model::Reached, plan::Plan, series::Series, trials::Tried,
};
use crate::{
    judge,
    report::{Coverage, Generated},
    verdict::{Difference, Doubt, Evidence, Finding},
};
use interpreter::Reason;
use shaders::{Access, Memory};
use std::collections::BTreeSet;
use translator::{Dxbc, Opcode};

/// The evidence of a series.
pub fn gather(series: &Series) -> Result<Evidence, Error> {
    let rulings: Vec<_> = series.tried.iter().map(|it| &it.ruling).collect();
    // No other driver tells a program from itself, so such trials need not run again.
    let is_same = series.runner.plan.is_same_program();
    let trials: Vec<_> = series.tried.iter().filter(|_| !is_same).map(Tried::trial).collect();
    let evidence = judge::evidence(series.runner.engine, &trials, &rulings, &series.runner.terms)?;
    let unwritten = unwritten(series, &evidence.outputs);
    let Generated { special_differences: differing, special_trials: trials, .. } = series.generated;
    Ok(evidence
        .with((differing > 0).then_some(Difference::SpecialInputs { differing, trials }))
        .with(caveats::static_caveats(&series.runner.plan.sides))
        .with(unwritten)
        .with(never_defined(series))
        .with(port_faults(series).into_iter().map(Doubt::UndefinedPort)))
}

/// Why the trials say nothing of some output.
fn unwritten(series: &Series, outputs: &[Finding]) -> Vec<Doubt> {
    let undefined = &series.runner.exclusions.undefined;
    let unwritten = outputs.iter().filter(|it| it.written == [0; 4]);
    if series.tried.is_empty() {
        vec![Doubt::Endless]
    } else if undefined.iter().any(|&it| it != Reason::Unwritten) {
        let causes = &series.generated.undefined;
        unwritten
            .filter(|it| it.undefined > 0 && !is_only_consumed(series.runner.plan, &it.name))
            .map(|it| Doubt::UndefinedOutput { output: it.name.clone(), causes: causes.clone() })
            .collect()
    } else if undefined.is_empty() && unwritten.count() == outputs.len() {
        vec![Doubt::RareWrites]
    } else {
        Vec::new()
    }
}

/// Whether an output is part of a buffer that the original takes records from, and stores none in.
fn is_only_consumed(plan: &Plan, output: &str) -> bool {
    let effects = plan.sides[0].effects();
    let source = plan.sources.iter().find(|it| output.split('.').next() == Some(&it.name));
    source.and_then(|it| it.role.register()).is_some_and(|it| {
        effects.does(Access::Atomic, Memory::Counter(it))
            && !effects.does(Access::Write, Memory::View(it))
    })
}

/// Names the original's first write that no trial could judge. Others may well be sound.
fn never_defined(series: &Series) -> Option<Doubt> {
    let (instruction, cause) =
        series.runner.screens[0].as_ref()?.reached.results.never_defined().next()?;
    Some(Doubt::UndefinedWrite { instruction, cause })
}

/// Why the port's results were undefined where the original's were not.
fn port_faults(series: &Series) -> BTreeSet<Reason> {
    let exclusions = &series.runner.exclusions;
    let strays = exclusions.port_strays * 2 > series.tried.len();
    exclusions.port_faults.iter().copied().chain(strays.then_some(Reason::RegisterIndex)).collect()
}

/// Fills in what the trials of a series covered.
pub fn take_account(series: &mut Series) -> Result<(), Error> {
    let plan = series.runner.plan;
    [series.generated.original, series.generated.port] = [0, 1].map(|side| {
        let (shader, screen) = (&plan.shaders()[side], series.runner.screens[side].as_ref());
        let bytecode = shader.dxbc().zip(screen.map(|it| &it.reached));
        Coverage {
            shader: shader.name().into(),
            instructions: shader.dxbc().map_or(0, |it| it.program.instructions.len()),
            never_ran: bytecode.map(|(dxbc, reached)| never_ran(dxbc, reached)).unwrap_or_default(),
            one_sided: bytecode.map(|(_, reached)| one_sided(reached)).unwrap_or_default(),
        }
    });
    let inputs = series.inputs();
    let idle = idle_knobs(plan, &mut series.generator, &inputs)?;
    let (generated, exclusions) = (&mut series.generated, &series.runner.exclusions);
    generated.idle_inputs = idle.into_iter().map(|it| plan.name(it)).collect();
    generated.undefined = exclusions.undefined.iter().map(Reason::to_string).collect();
    generated.endless = exclusions.endless;
    Ok(())
}

fn never_ran(dxbc: &Dxbc, reached: &Reached) -> Vec<usize> {
    use Opcode::*;
    let code = dxbc.program.instructions.iter().enumerate();
    // These only mark places, and a jump may land past them.
    let working = code.filter(|(_, it)| {
        !matches!(
            it.opcode,
            Else | Endif | Endloop | Endswitch | Case | Default | Label | Break | Ret | Nop
        )
    });
    working.map(|it| it.0).filter(|&number| !reached.ran[number]).collect()
}

/// The branches that always went the same way.
fn one_sided(reached: &Reached) -> Vec<String> {
    let branches = Vec::from_iter(reached.branches.iter().map(|it| it.0));
    let lone = branches.chunk_by(|a, b| a == b).filter(|ways| ways.len() == 1);
    lone.map(|ways| format!("instruction {}", ways[0])).collect()
}
