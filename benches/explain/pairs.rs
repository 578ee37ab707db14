//! Faults in the pairs of `tests/pairs`, which are checked as two bare files are.

use crate::sets::{self, Pair};
use crate::{Result, source_slips, tally::Tally};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use shaders::{Shader, Source, read_text};
use std::{fs, sync::Arc};
use verify::{Verdict, engine::Engine, explain::Explanation, mutate, pair};

/// Draws a pair, and then one of the faults that its bytecode can have.
pub fn mutants(engine: &Engine, seed: u64, tally: &mut Tally) -> Result<()> {
    let (pairs, mut random) = (sets::pairs(), Xoshiro256PlusPlus::seed_from_u64(seed));
    while !tally.is_full() {
        let Pair { name, sides } = pairs.choose(&mut random).ok_or("there are no pairs")?;
        let side = usize::from(sides[1].dxbc().is_some());
        let dxbc = sides[side].dxbc().ok_or("the original is not bytecode")?;
        let Some(fault) = mutate::sample(dxbc, 1, random.random()).pop() else { continue };
        let mut sides = sides.clone();
        sides[side] = Arc::new(Shader::from_dxbc(name, fault.apply(dxbc))?);
        let Some(explanation) = explained(engine, sides) else { continue };
        let group = name.split('.').nth(1).filter(|_| side == 1).unwrap_or("WGSL or GLSL");
        tally.add(group, format!("{name}: {fault}"), &explanation, |codes| {
            codes[side].is_some_and(|code| code.instruction == Some(fault.instruction))
        });
    }
    Ok(())
}

/// Draws a port in WGSL or GLSL, and then one of the slips that it is open to.
pub fn slips(engine: &Engine, seed: u64, tally: &mut Tally) -> Result<()> {
    let (mut pairs, mut random) = (sets::pairs(), Xoshiro256PlusPlus::seed_from_u64(seed));
    pairs.retain(|pair| pair.sides[1].dxbc().is_none());
    let folder = tempfile::tempdir()?;
    while !tally.is_full() {
        let Pair { name, sides } = pairs.choose(&mut random).ok_or("there are no pairs")?;
        let [original, port] = sides.each_ref().map(|side| &side.files()[0]);
        let text = read_text(port)?;
        let Some(slip) = source_slips::slips(&text, random.random()).next() else { continue };
        let path = folder.path().join(name);
        fs::write(&path, &slip.text)?;
        // A slip that does not compile or bind is no test.
        let Ok(sides) = pair::load(&[original, &path].map(Source::new)) else { continue };
        let Some(explanation) = explained(engine, sides) else { continue };
        let fault = format!("{name}:{}: {}", slip.line, slip.marked);
        tally.add(slip.kind, fault, &explanation, |[_, port]| {
            port.and_then(|code| code.source.as_ref()).is_some_and(|it| it.1 == slip.line)
        });
    }
    Ok(())
}

/// The explanation of a pair that differs.
fn explained(engine: &Engine, sides: [Arc<Shader>; 2]) -> Option<Explanation> {
    let mut report = pair::check(engine, &[sides], &pair::Options::default()).ok()?;
    let run = report.ports.pop()?.runs.pop()?;
    (report.verdict == Verdict::Different).then_some(run.explanation)
}
