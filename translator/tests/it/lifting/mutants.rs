//! Whatever the lifter accepts is valid, however the shader was damaged.
//!
//! `DXPARITY_MUTANTS` sets how many are validated.

use crate::properties::assert_valid;
use crate::samples::{self, shader};
use d3d11::{Comparison, Format, Register, RegisterClass, Scalar, Stage};
use dxparity_translator::lift::{Flush, Link};
use dxparity_translator::{
    Dxbc, LiftOptions, Mask, Named, Opcode, OperandKind, SignatureValue, lift,
};
use rand::{RngExt, SeedableRng, seq::IndexedMutRandom, seq::IndexedRandom};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;
use std::collections::HashSet;
use strum::VariantArray;

fn any<T: Clone>(rng: &mut Rng, items: &[T]) -> T {
    items.choose(rng).unwrap().clone()
}

/// Changes one thing in `shader`, perhaps to a part of `donor`.
fn mutate(rng: &mut Rng, shader: &mut Dxbc, donor: &Dxbc) -> Option<()> {
    let (program, signatures) = (&mut shader.program, &mut shader.signatures);
    let instructions = &mut program.instructions;
    let [a, b] = [(); 2].map(|()| rng.random_range(0..instructions.len()));
    let borrowed = any(rng, &donor.program.instructions);
    match rng.random_range(0..12) {
        0 => instructions.swap(a, b),
        1 => instructions[a] = instructions[b].clone(),
        2 => instructions.insert(a, borrowed),
        3 => {
            let roles = instructions[a].opcode.roles();
            let alike: Vec<_> =
                Opcode::ALL.iter().filter(|it| it.roles().len() == roles.len()).collect();
            instructions[a].opcode = *any(rng, &alike);
        }
        4 => *instructions[a].operands.choose_mut(rng)? = borrowed.operands.choose(rng)?.clone(),
        5 => instructions[a].operands.choose_mut(rng)?.kind = any(rng, OperandKind::ALL),
        6 => {
            let declaration = any(rng, &donor.program.phases).declarations.choose(rng)?.clone();
            program.phases.choose_mut(rng)?.declarations.insert(0, declaration);
        }
        7 => program.stage = any(rng, Stage::VARIANTS),
        8 | 9 => {
            let mut parts =
                [&mut signatures.inputs, &mut signatures.outputs, &mut signatures.patch_constants];
            let element = parts.choose_mut(rng)?.choose_mut(rng)?;
            match rng.random_range(0..5) {
                0 => element.mask = Mask(rng.random_range(0..16)),
                1 => element.scalar = any(rng, &[Scalar::Float, Scalar::Int, Scalar::Uint]),
                2 => element.stream = rng.random_range(0..2),
                _ => element.system_value = any(rng, SignatureValue::ALL),
            }
        }
        _ => {
            let mut bytes = Dxbc::new(program.clone(), signatures.clone()).to_bytes();
            *bytes.choose_mut(rng)? ^= 1 << rng.random_range(0..8);
            let parsed = Dxbc::parse_ignoring_checksum(&bytes).ok();
            *shader = parsed.filter(|it| !it.program.instructions.is_empty())?;
        }
    }
    Some(())
}

fn options(rng: &mut Rng) -> LiftOptions {
    use RegisterClass::{Constants, Resource, Sampler, Unordered};
    let register = |rng: &mut Rng| Register {
        class: any(rng, &[Constants, Resource, Sampler, Unordered]),
        space: any(rng, &[0, 0, 2]),
        index: rng.random_range(0..6),
    };
    let link = |rng: &mut Rng, location| Link {
        location,
        mask: Mask(rng.random_range(1..16)),
        scalar: any(rng, &[Scalar::Float, Scalar::Uint]),
    };
    LiftOptions {
        flush: any(rng, &[Flush::Everything, Flush::Operands, Flush::Nothing]),
        inline_flushes: rng.random(),
        lines: rng.random(),
        upstream: rng.random_bool(0.3).then(|| (0..3).map(|at| link(rng, at)).collect()),
        dual_source: rng.random(),
        no_inner_coverage: rng.random(),
        point_size: rng.random(),
        samples: any(rng, &[None, Some(4)]),
        layers: any(rng, &[None, Some(1), Some(6)]),
        viewports: any(rng, &[None, Some(2)]),
        formats: (0..20).map(|_| (register(rng), any(rng, Format::ALL))).collect(),
        comparisons: (0..20).map(|_| (register(rng), Comparison::Less)).collect(),
        bound: rng.random_bool(0.5).then(|| (0..20).map(|_| register(rng)).collect()),
    }
}

#[test]
fn what_is_accepted_is_valid() {
    let wanted = std::env::var("DXPARITY_MUTANTS").map_or(400, |count| count.parse().unwrap());
    let listings = samples::ALL.into_iter().chain([include_str!("../../listings/flow.asm")]);
    let originals: Vec<_> = listings.map(shader).collect();
    let (rng, mut seen) = (&mut Rng::seed_from_u64(wanted as u64), HashSet::new());
    for _ in 0..100 * wanted {
        let mut mutant = any(rng, &originals);
        for _ in 0..rng.random_range(1..=4) {
            let donor = originals.choose(rng).unwrap();
            mutate(rng, &mut mutant, donor);
        }
        if let Ok(module) = lift(&mutant, &options(rng))
            && seen.insert(module.words.clone())
        {
            assert_valid(&module.words, &mutant);
        }
        if seen.len() == wanted {
            return;
        }
    }
    panic!("only {} mutants were accepted", seen.len());
}
