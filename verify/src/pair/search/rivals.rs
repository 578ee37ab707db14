//! Looks for inputs that tell the original from its rivals: a port that is bytecode too, and each
//! small fault that could be planted in the original.
//!
//! An input that shows a planted fault makes that instruction bear on the results, so it also shows
//! most other faults that a port in any language could have there.

use super::{
    Pool,
    arena::{Arena, Effort},
    substitutes::{Substitutes, own_constants, substitutes},
};
use crate::{
    mutate::{self, Kind, Mutation},
    pair::{Error, inputs::Generator, plan::Plan},
};
use rand::RngExt;
use translator::Dxbc;

/// The passes over the faults that are left.
const PASSES: [Effort; 6] = [
    Effort { tries: 5, changes: 0 },
    Effort { tries: 40, changes: 0 },
    Effort { tries: 400, changes: 24 },
    Effort { tries: 24, changes: 100 },
    Effort { tries: 24, changes: 300 },
    Effort { tries: 24, changes: 300 },
];
/// The most uses of a constant that are tried as hard as a port is.
const SUSPECTS: usize = 8;

/// Marks or adds the inputs that show the port or a fault to differ, as kept. Each of its steps has the `budget`.
pub fn distinguish(
    plan: &Plan,
    original: &Dxbc,
    port: Option<&Dxbc>,
    generator: &mut Generator,
    pool: &mut Pool,
    budget: u64,
) -> Result<(), Error> {
    // What only the port has, such as an epsilon of its own, must bear on the results too.
    if let Some(port) = port {
        let mut arena = Arena::new(plan, port, generator, pool, budget / 2)?;
        show_faults(&mut arena, port, own_constants(port, original))?;
    }

    // The subtle kinds come first, in case time runs out. Faults of one instruction stay together,
    // since the same inputs tend to show them.
    let mut faults = mutate::mutations(original);
    let salt = generator.rng.random::<u32>() | 1;
    faults.sort_by_key(|it| {
        (
            !matches!(it.kind, Kind::Constant | Kind::Comparison),
            (it.instruction as u32 / 8).wrapping_mul(salt),
        )
    });
    let Substitutes { suspects, others } = substitutes(original, &faults, &generator.floats);
    let mut arena = Arena::new(plan, original, generator, pool, budget)?;
    if let Some(port) = port {
        arena.besiege(port, first_change(original, port))?;
    }

    // A constant that is nearly the original's is likely a slip, and gets a port's patience.
    arena.refill(budget);
    for Mutation { instruction, after, .. } in suspects.iter().take(SUSPECTS) {
        let mut mutant = original.clone();
        mutant.program.instructions[*instruction] = after.clone();
        arena.besiege(&mutant, Some(*instruction))?;
    }

    arena.refill(budget);
    faults.splice(0..0, suspects.into_iter().skip(SUSPECTS).chain(others));
    show_faults(&mut arena, original, faults)
}

/// Tries each fault briefly, and those that stay hidden ever harder.
fn show_faults(arena: &mut Arena, shader: &Dxbc, mut faults: Vec<Mutation>) -> Result<(), Error> {
    let (mut mutant, meaning) = (shader.clone(), mutate::meaning(shader));
    for (pass, effort) in PASSES.into_iter().enumerate() {
        for fault in std::mem::take(&mut faults) {
            if arena.is_spent() {
                return Ok(());
            }
            let Mutation { instruction, before, after, .. } = &fault;
            mutant.program.instructions[*instruction] = after.clone();
            let is_shown = arena.contest(&mutant, Some(*instruction), effort)?;
            // This takes as long as a dozen runs, so it waits until the easy faults are gone.
            let is_inert = pass == 1 && !is_shown && mutate::meaning(&mutant) == meaning;
            mutant.program.instructions[*instruction] = before.clone();
            faults.extend(Some(fault).filter(|_| !is_shown && !is_inert));
        }
    }
    Ok(())
}

/// Where two programs first differ, if they have the same length and so can be held side by side.
fn first_change(original: &Dxbc, port: &Dxbc) -> Option<usize> {
    let [original, port] = [original, port].map(|it| &it.program.instructions);
    original.iter().zip(port).position(|(a, b)| a != b).filter(|_| original.len() == port.len())
}
