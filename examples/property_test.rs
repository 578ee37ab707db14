//! Property tests of a port, as a Rust project would write them in its own test suite.
//!
//! `cargo test --example property_test` runs the tests, and `cargo run --example property_test`
//! prints the simplest angle at which Dust's clamped port goes wrong.

use dxparity::{
    casefile::{Case, Expect, Overrides},
    runtime::{Device, Options},
    verify::{
        engine::Engine,
        sweep::{Effort, Sweeper},
    },
};
use proptest::{prelude::*, test_runner::TestRunner};
use std::{path::Path, sync::LazyLock};

static ENGINE: LazyLock<Engine> =
    LazyLock::new(|| Engine::new(Device::open(&Options::default()).unwrap()));
static DUST: LazyLock<Case> = LazyLock::new(|| {
    Case::load(&Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus/dust")).unwrap()
});

/// Dust's sweep of its angle, for one port.
fn angles(port: &str) -> Sweeper<'static> {
    let (sweep, port) = (DUST.sweeps().unwrap().remove(0), DUST.side(port).unwrap());
    Sweeper::new(&ENGINE, &DUST, sweep, &[(port, Expect::Equal)], Effort::Reduced(64)).unwrap()
}

fn holds(sweeper: &Sweeper, trial: &Overrides) -> Result<(), TestCaseError> {
    match sweeper.test(trial)? {
        Some(breach) => {
            Err(TestCaseError::fail(format!("{} breaks {}", breach.side, breach.property)))
        }
        None => Ok(()),
    }
}

fn runner() -> TestRunner {
    let config = ProptestConfig { cases: 32, failure_persistence: None, ..Default::default() };
    let rng = proptest::test_runner::TestRng::deterministic_rng(config.rng_algorithm);
    TestRunner::new_with_rng(config, rng)
}

/// With a strategy of your own. It is made of integers, which proptest shrinks better than floats.
fn simplest_wrong_angle(port: &str) -> Option<f64> {
    let sweeper = angles(port);
    let turn = (0..6284u32).prop_map(|thousandths| f64::from(thousandths) / 1000.0);
    match runner().run(&turn, |angle| holds(&sweeper, &sweeper.trial(&[angle])?)) {
        Ok(()) => None,
        Err(proptest::test_runner::TestError::Fail(_, angle)) => Some(angle),
        Err(error) => panic!("{error}"),
    }
}

fn main() {
    println!("the clamped port is wrong from {:?}", simplest_wrong_angle("clamped"));
}

#[test]
fn the_right_port_holds_for_the_domains_that_the_case_declares() {
    let sweeper = angles("wgsl");
    runner().run(&sweeper.trials(), |trial| holds(&sweeper, &trial)).unwrap();
}

#[test]
fn the_clamped_port_is_wrong_from_just_above_one() {
    assert_eq!(simplest_wrong_angle("clamped"), Some(1.001));
}
