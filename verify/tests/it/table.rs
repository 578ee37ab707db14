//! Both engines against the table of Direct3D's answers.

use crate::ENGINE;
use dxparity_verify::{Verdict, selftest};
use runtime::Workaround;
use translator::{Family, Opcode};

#[test]
fn the_interpreter_meets_the_table() {
    let (test, _) = selftest::on_cpu().unwrap();
    assert!(test.verdict() == Verdict::Equal && test.declined.is_empty(), "{test}");
}

#[test]
fn lifted_code_meets_the_table() {
    let test = selftest::on_vulkan(&ENGINE).unwrap();
    assert_eq!(test.verdict(), Verdict::Equal, "{test}");
    let cuts_loops = ENGINE.device().identity().workarounds.contains(&Workaround::LoopsStopEarly);
    assert!(test.declined.iter().all(|it| cuts_loops && it.subject == "long loops"), "{test}");
}

/// Since Vulkan declines no sheet but the long loop, this holds for both engines.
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
