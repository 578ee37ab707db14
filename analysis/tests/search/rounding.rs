//! What nudges do to the difference between two programs.

use crate::{constants::Constants, program};
use d3d11::{Register, RegisterClass};
use dxparity_analysis::{
    rounding::{Pair, Run},
    search::{Knob, Sample, Space},
};
use ir::{Lane, Memory, Output};

/// The port's result less the original's in each run, where `cb0[0]` starts with some floats.
fn differences(code: [&str; 2], floats: [f32; 2], runs: &[Run]) -> Vec<f32> {
    let (programs, mut space) = (code.map(program), Constants::new(0));
    let buffer = Memory::View(Register { class: RegisterClass::Constants, space: 0, index: 0 });
    let trial = (0..).zip(floats).fold(space.draw(), |trial, (at, float)| {
        space.turned(&trial, Knob::Word(buffer, at), float.to_bits()).unwrap()
    });
    let mut pair = Pair::new(programs.each_ref(), 1);
    pair.run(&*space.world(&vec![trial; runs.len()], 1), runs);
    let red = Sample::Output(Output::Target(Lane { location: 0, component: 0 }), 0);
    let words = (0..runs.len()).map(|run| pair.words(run, red, 0).unwrap().map(f32::from_bits));
    words.map(|[original, port]| port - original).collect()
}

fn nudged() -> Vec<Run> {
    (0..16).map(Run::Nudged).collect()
}

#[test]
fn what_both_sides_compute_alike_moves_alike() {
    let noise = "sincos r0.x, null, cb0[0].x\nmul r0.x, r0.x, l(43758.5)\nfrc o0.x, r0.x";
    assert_eq!(differences([noise; 2], [0.3, 0.0], &nudged()), [0.0; 16]);
}

#[test]
fn sums_that_mirror_each_other_move_apart() {
    let mirrored =
        "add r0.x, cb0[0].x, cb0[0].y\nadd r0.y, -cb0[0].x, cb0[0].y\nadd o0.x, r0.x, r0.y";
    for floats in [[8e6, 0.3], [1e10, 2e-7]] {
        let found = differences(["add o0.x, cb0[0].y, cb0[0].y", mirrored], floats, &nudged());
        assert!(found.iter().any(|&it| it > 0.5) && found.iter().any(|&it| it < -0.5), "{found:?}");
    }
}

#[test]
fn the_fraction_of_a_large_number_moves_though_two_nudges_add_up_to_a_whole() {
    let fraction = "mul r0.x, cb0[0].x, cb0[0].y\nmul r0.x, r0.x, cb0[0].y\nfrc o0.x, r0.x";
    let runs = Vec::from_iter((0..40).map(Run::Nudged));
    for nth in 0..64 {
        let floats = [4.3e6 + 7919.0 * nth as f32, 1.0123];
        let found = differences(["mov o0.x, l(0)", fraction], floats, &runs);
        assert!(found.contains(&0.0) && found.contains(&0.5), "{floats:?}: {found:?}");
    }
}

#[test]
fn an_overflow_is_clamped_and_a_pole_is_not() {
    let zero = "mov o0.x, l(0)";
    let quotient =
        |floats| differences([zero, "div o0.x, cb0[0].x, cb0[0].y"], floats, &[Run::Extremes])[0];
    assert!(quotient([1e30, 1e-30]).is_finite());
    assert_eq!(quotient([1.0, 0.0]), f32::INFINITY);
}
