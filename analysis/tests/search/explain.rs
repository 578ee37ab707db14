//! Each file of `faults` expects the port's instructions that are blamed, the likeliest first, and which have a remedy.

use super::{Constants, assembled, texts};
use dxparity_analysis::{
    explain::{Failures, Hints, distances, explain},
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
