//! Random shaders, spelt in ways that keep their meaning and in ways that do not.

use crate::{
    attempt,
    generate::{FLOATS, Recipe},
    is_proved,
};
use d3d11::{Register, Texel};
use ir::{
    Input, Memory, Query, Sampling, Span,
    eval::{Batch, Evaluator, Fetched, Lookup, World},
};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use shaders::Shader;
use std::collections::BTreeMap;

const SHADERS: u64 = 100;
const STEPS: usize = 10;
/// The steps of a shader of about 5,000 instructions.
const LONG: usize = 1_750;
const TRIALS: usize = 64;

/// One thread for each trial. Half of the trials have few distinct floats, so that there are ties.
struct Noise;

impl World for Noise {
    fn input(&self, _: usize, _: Input, _: &[u32]) -> u32 {
        0
    }

    fn word(&self, lane: usize, _: Memory, index: u32) -> Option<u32> {
        let mut random = Random::seed_from_u64((lane as u64) << 32 | u64::from(index));
        Some(match lane % 2 {
            _ if index >= 4 * FLOATS => random.random_range(-9..40_i32).cast_unsigned(),
            0 => random.random_range(-2.0..2_f32).to_bits(),
            _ => (f32::from(random.random_range(-2..3_i8)) / 2.0).to_bits(),
        })
    }

    fn texel(&self, _: usize, _: Register, _: &[u32]) -> Fetched {
        unreachable!("the shaders have no textures")
    }

    fn stored(&self, _: Register, _: Texel) -> Texel {
        unreachable!("the shaders have no textures")
    }

    fn sample(&self, _: usize, _: Sampling, _: &Lookup) -> Texel {
        unreachable!("the shaders have no textures")
    }

    fn query(&self, _: usize, _: Register, _: Query, _: u32) -> u32 {
        unreachable!("the shaders ask for no sizes")
    }
}

fn shader(meaning: u64, spelling: u64, slip: Option<usize>) -> Shader {
    let recipe = Recipe { meaning, spelling: 2 * meaning + spelling, steps: STEPS, slip };
    Shader::from_assembly("generated", &recipe.listing()).unwrap()
}

/// What each trial wrote, by address.
fn results(shader: &Shader) -> BTreeMap<(usize, u32), u32> {
    let mut evaluator = Evaluator::new(shader.program().unwrap());
    evaluator.run(Batch { trials: TRIALS, teams: 1, team: 1 }, &Noise, &mut ());
    let written = |trial| {
        evaluator
            .written(trial)
            .iter()
            .map(move |(cell, it)| ((trial, cell.address[0]), it.now[0].bits))
    };
    (0..TRIALS).flat_map(written).collect()
}

/// The last eight words are integers, and the others floats.
fn differ(a: &Shader, b: &Shader) -> bool {
    let (a, b) = (results(a), results(b));
    !a.keys().eq(b.keys())
        || a.iter().zip(b.values()).any(|((&(_, address), &a), &b)| {
            let (x, y) = (f32::from_bits(a), f32::from_bits(b));
            if address >= 20 { a != b } else { (x - y).abs() > 2e-5 * x.abs().max(1.0) }
        })
}

#[test]
fn other_spellings_are_proved() {
    let open = Vec::from_iter(
        (0..SHADERS).filter(|&it| !is_proved([&shader(it, 0, None), &shader(it, 1, None)])),
    );
    assert!(open.is_empty(), "{open:?} are not proved");
}

#[test]
fn a_slip_that_shows_is_never_proved() {
    let mut shown = 0;
    for (meaning, slip) in (0..SHADERS).flat_map(|it| [(it, it as usize % STEPS), (it, STEPS - 1)])
    {
        let wrong = shader(meaning, 1, Some(slip));
        // Against the same spelling, rounding makes no difference elsewhere.
        if differ(&shader(meaning, 1, None), &wrong) {
            shown += 1;
            assert!(
                !is_proved([&shader(meaning, 0, None), &wrong]),
                "shader {meaning}, step {slip}"
            );
        }
    }
    assert!(shown > SHADERS, "only {shown} slips show");
}

#[test]
fn a_long_port_is_proved_or_open_only_at_its_slip() {
    for meaning in 0..2 {
        let listing = |spelling, slip| Recipe { meaning, spelling, steps: LONG, slip }.listing();
        let texts = [listing(1, None), listing(2, None), listing(2, Some(LONG / 2))];
        let [original, right, wrong] =
            texts.each_ref().map(|it| Shader::from_assembly("long", it).unwrap());
        assert!(is_proved([&original, &right]), "shader {meaning}");

        let [ours, theirs] = [&right, &wrong].map(|it| &it.dxbc().unwrap().program.instructions);
        let slip = ours.iter().zip(theirs).position(|(a, b)| a != b).unwrap() as u32;
        let open = attempt([&original, &wrong], |_| {}).unwrap().open;
        let spans = Vec::from_iter(open.iter().map(|it| it.spans[1]));
        let is_near = |span: &Span| matches!(span, Span::Instruction(at) if at.abs_diff(slip) < 20);
        assert!(!spans.is_empty() && spans.iter().all(is_near), "{spans:?} are open, for {slip}");
    }
}

#[test]
fn a_second_proof_tells_a_place_that_only_a_nan_opens() {
    let shader = |last: &str| {
        let head = "ps_5_0\ndcl_input_ps linear v0.xy\ndcl_output o0.x\ndcl_temps 1";
        let text = format!("{head}\ndiv r0.x, v0.x, v0.y\n{last}\nret");
        Shader::from_assembly("quotient", &text).unwrap()
    };
    let proof = |last| attempt([&shader("mov o0.x, |r0.x|"), &shader(last)], |_| {}).unwrap();
    let [idle, real] = ["max o0.x, |r0.x|, l(0.0)", "max o0.x, |r0.x|, l(0.9)"].map(proof);
    assert_eq!((idle.open.len(), idle.open_for_numbers), (1, Some(Vec::new())));
    assert_eq!((real.open.len(), real.open_for_numbers), (1, None));
}

#[test]
fn loops_that_nest_deeply_end_within_the_budget() {
    let nest = |step: &str| {
        let open = (0..24).map(|at| {
            format!("mov r{at}.x, l(0)\nloop\nuge r30.x, r{at}.x, cb0[0].x\nbreakc_nz r30.x\n")
        });
        let close = (0..24).rev().map(|at| format!("iadd r{at}.x, r{at}.x, l(1)\nendloop\n"));
        let (open, close) = (String::from_iter(open), String::from_iter(close));
        let head =
            "ps_5_0\ndcl_constantbuffer cb0[1], immediateIndexed\ndcl_output o0.x\ndcl_temps 32";
        let text = format!("{head}\nmov r31.x, l(0)\n{open}{step}\n{close}mov o0.x, r31.x\nret");
        Shader::from_assembly("nest", &text).unwrap()
    };
    assert!(!is_proved([&nest("add r31.x, r31.x, l(1.0)"), &nest("add r31.x, r31.x, l(2.0)")]));
}
