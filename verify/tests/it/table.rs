//! Both engines against the table of Direct3D's answers.

use crate::ENGINE;
use dxparity_verify::{Verdict, selftest};
use runtime::Workaround;
use translator::{Family, Opcode};

#[test]
fn the_interpreter_meets_the_table() {
    let (test, _) = selftest::on_cpu().unwrap();
    assert!(test.verdict() == Verdict::Equal && test.limits.is_empty(), "{test:#?}");
}

#[test]
fn lifted_code_meets_the_table() {
    let test = selftest::on_vulkan(&ENGINE).unwrap();
    assert_eq!(test.verdict(), Verdict::Equal, "{test:#?}");
    let has = |workaround| ENGINE.device().identity().workarounds.contains(&workaround);
    let is_expected = |limit: &selftest::Limit| match limit.subject {
        "long loops" => has(Workaround::LoopsStopEarly),
        other => other.starts_with("denormal doubles") && has(Workaround::FlushesDoubles),
    };
    assert!(test.limits.iter().all(is_expected), "{test:#?}");
}

/// Since Vulkan runs every sheet, this holds for both engines.
#[test]
fn the_table_executes_every_opcode() {
    let (_, executed) = selftest::on_cpu().unwrap();
    // A call goes to the instruction after its label.
    let runs = |opcode: &&Opcode| {
        opcode.is_executable() && opcode.family() != Family::Geometry && **opcode != Opcode::Label
    };
    let missed: Vec<_> =
        Opcode::ALL.iter().filter(runs).filter(|it| !executed.contains(it)).collect();
    assert!(missed.is_empty(), "add a row to the table for {missed:?}");
}
