//! Each file of `faults` expects the port's instructions that are blamed, the likeliest first, and which have a remedy.

use super::{Constants, assembled, program, texts};
use dxparity_analysis::{
    explain::{Failures, Hints, Sieve, distances, explain},
    prove::{self, prove},
    search::Space,
};
use ir::Span;

const DRAWS: usize = 32;
const CONFIRMED: usize = 4;

fn blamed(codes: [&str; 2]) -> String {
    let [original, port] = codes.map(assembled);
    let [original, plain] = [&original, &port].map(|it| ir::from_dxbc(it).unwrap());
    let port = ir::from_dxbc_verbatim(&port).unwrap();
    let mut hints = Hints::default();
    hints.add([&original, &plain], &prove([&original, &plain], &prove::Options::default()));

    let mut space = Constants::new(0);
    let mut trials = Vec::from_iter((0..DRAWS).map(|_| space.draw()));
    trials.sort_by_cached_key(|trial| {
        let world = space.world(std::slice::from_ref(trial), 1);
        let one = Failures { worlds: [&*world; 2], trials: 1, confirmed: 1, teams: [1; 2] };
        distances([&original, &port], &one)[0] < 1e-5
    });
    let world = space.world(&trials, 1);
    let failures =
        Failures { worlds: [&*world; 2], trials: DRAWS, confirmed: CONFIRMED, teams: [1; 2] };
    let suspects = explain([&original, &port], &failures, &hints).expect("they differ").suspects;
    let names = Vec::from_iter(suspects.iter().filter_map(|it| {
        let Span::Instruction(number) = port[it.steps[1].as_ref()?.node].span else { return None };
        Some(format!("{number}{}", if it.remedy.is_some() { " mended" } else { "" }))
    }));
    names.join(", ")
}

#[test]
fn each_fault_is_blamed_as_its_file_says() {
    let failures = Vec::from_iter(texts("faults").filter_map(|(path, text)| {
        let (expected, codes) = super::parts(&text);
        Some(blamed(codes)).filter(|it| it != expected).map(|it| format!("{path:?}: {it}"))
    }));
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_wrong_constant_differs_clearly_and_a_reordered_sum_does_not() {
    let original = program("mul r0.x, cb0[0].x, l(0.3)\nmad o0.x, cb0[0].y, l(0.3), r0.x");
    let mut space = Constants::new(0);
    let trials = Vec::from_iter((0..DRAWS).map(|_| space.draw()));
    let failing = |factor: &str| {
        let port = program(&format!("add r0.x, cb0[0].x, cb0[0].y\nmul o0.x, r0.x, l({factor})"));
        let mut sieve = Sieve::new([&original, &port], &*space.world(&trials[..1], 1));
        let verdicts = sieve.differ_clearly(&*space.world(&trials, 1), DRAWS);
        verdicts.into_iter().filter(|&it| it).count()
    };
    assert_eq!(failing("0.3"), 0);
    assert!(failing("0.301") > DRAWS / 2);
}

#[test]
fn a_sieve_cuts_off_trials_that_take_much_longer_than_the_known_one() {
    let code = "mov r0.x, l(0.0)\nloop\nge r0.y, r0.x, l(1.0)\nbreakc_nz r0.y
        add r0.x, r0.x, cb0[0].x\nendloop\nmov o0.x, r0.x";
    let (program, mut space) = (program(code), Constants::new(0));
    let (ending, endless) = (0..DRAWS)
        .map(|_| space.draw())
        .partition::<Vec<_>, _>(|it| f32::from_bits(it.sources[0].words()[0]) > 0.1);
    let mut sieve = Sieve::new([&program; 2], &*space.world(&ending[..1], 1));
    assert_eq!(sieve.differ_clearly(&*space.world(&endless[..4], 1), 4), [false; 4]);
    assert!(sieve.steps < 100_000, "{}", sieve.steps);
}
