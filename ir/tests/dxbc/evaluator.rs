//! What the evaluator tells besides values.

use crate::{
    properties::{Counting, read},
    shader,
};
use ir::{
    Hazard, Lane, Op, Output, Program, Span, Value,
    eval::{Batch, Columns, Evaluator, UNSAMPLED},
};

const QUAD: Batch = Batch { trials: 1, teams: 1, team: 4 };
const RED: Output = Output::Target(Lane { location: 0, component: 0 });

/// In `v0.x` each lane finds its number.
fn program(code: &str) -> Program {
    let declarations =
        "ps_5_0\ndcl_input_ps linear v0.x\ndcl_output o0.x\ndcl_indexableTemp x0[2], 4";
    read(&shader(&format!("{declarations}\n{code}\nret"))).unwrap()
}

const COUNT_UP: &str = "mov r0.x, l(0)
    loop
      iadd r0.x, r0.x, l(1)
      ieq r0.y, r0.x, v0.x
      breakc_nz r0.y
    endloop
    mov o0.x, r0.x";

fn hazards(code: &str) -> [Option<(Hazard, Span)>; 4] {
    let program = program(code);
    let mut evaluator = Evaluator::new(&program);
    evaluator.run(QUAD, &Counting, &mut ());
    [0, 1, 2, 3].map(|lane| {
        let why = evaluator.output(RED, lane).unwrap().undefined?;
        Some((why.hazard(), program[why.node()].span))
    })
}

#[test]
fn a_word_is_undefined_only_where_it_is_selected() {
    let found = hazards("mov x0[0].x, l(1)\nmovc o0.x, v0.x, x0[v0.x].x, l(2)");
    let outside = Some((Hazard::Index, Span::Instruction(1)));
    assert_eq!(found, [None, Some((Hazard::Unwritten, Span::Unknown)), outside, outside]);
}

#[test]
fn only_an_input_has_a_derivative_where_a_quad_parts() {
    let within = |source| {
        hazards(&format!(
            "utof r0.x, v0.x\nmov o0.x, l(0)\nif_nz v0.x\nderiv_rtx o0.x, {source}\nendif"
        ))
    };
    let parted = Some((Hazard::Divergence, Span::Instruction(3)));
    assert_eq!(within("r0.x"), [None, parted, parted, parted]);
    assert_eq!(within("v0.x"), [None; 4]);
}

#[test]
fn an_endless_lane_is_cut_off_and_the_others_end() {
    let program = program(COUNT_UP);
    let mut evaluator = Evaluator::new(&program);
    evaluator.step_limit = 1000;
    evaluator.run(QUAD, &Counting, &mut ());
    assert_eq!([0, 1, 2, 3].map(|lane| evaluator.is_cut_off(lane)), [true, false, false, false]);
    assert_eq!([1, 2, 3].map(|lane| evaluator.output(RED, lane).unwrap().bits), [1, 2, 3]);
}

#[test]
fn a_lane_that_is_endless_in_one_loop_leaves_the_others_their_next() {
    let again = "mov r1.x, l(0)\nloop\niadd r1.x, r1.x, l(1)\nuge r1.y, r1.x, r0.x\nbreakc_nz r1.y\nendloop\nmov o0.x, r1.x";
    let program = program(&format!("{COUNT_UP}\n{again}"));
    let mut evaluator = Evaluator::new(&program);
    evaluator.step_limit = 1000;
    evaluator.run(QUAD, &Counting, &mut ());
    assert_eq!([0, 1, 2, 3].map(|lane| evaluator.is_cut_off(lane)), [true, false, false, false]);
    assert_eq!([1, 2, 3].map(|lane| evaluator.output(RED, lane).unwrap().bits), [1, 2, 3]);
}

#[test]
fn a_sample_is_taken_only_by_the_lanes_that_select_it() {
    let program = program(
        "dcl_sampler s0, mode_default
dcl_resource_texture2d (float,float,float,float) t0
mov o0.x, l(7)
if_z v0.x
sample_l o0.x, l(0, 0, 0, 0), t0.xyzw, s0, l(0)
endif",
    );
    let mut evaluator = Evaluator::new(&program);
    evaluator.run(Batch { trials: 4, teams: 1, team: 1 }, &Counting, &mut ());
    let (sample, _) = program.iter().find(|it| matches!(it.1.op, Op::Sample(_))).unwrap();
    let is_taken = evaluator.columns().words(sample).iter().map(|&it| it != UNSAMPLED.to_bits());
    assert_eq!(Vec::from_iter(is_taken), [true, false, false, false]);
    evaluator.skip_nothing();
    evaluator.run(Batch { trials: 4, teams: 1, team: 1 }, &Counting, &mut ());
    assert!(!evaluator.columns().words(sample).contains(&UNSAMPLED.to_bits()));
}

#[test]
fn an_observer_sees_each_turn_and_may_change_it() {
    let program = program(COUNT_UP);
    let (mut evaluator, mut seen) = (Evaluator::new(&program), Vec::new());
    evaluator.run(QUAD, &Counting, &mut |value: Value, columns: &mut Columns| {
        if program[value].op == Op::IAdd {
            columns.words_mut(value)[0] = 0;
            seen.push(columns.words(value)[3]);
        }
    });
    assert_eq!(seen, [1, 2, 3]);
    assert!(!evaluator.is_cut_off(0));
}
