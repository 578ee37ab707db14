use super::{Verdict::*, *};
use casefile::Channels;

/// An output of which `written` samples of each channel count, and `unstable` of red are set aside.
fn output(vertex: bool, written: u64, unstable: u64) -> Finding {
    Finding {
        name: "o0".into(),
        vertex,
        field: false,
        tolerance: Basis::Measured { runs: 0, widest: 0.0 },
        share_of_bound: 0.0,
        statistics: diff::Statistics::default(),
        written: [written; 4],
        unstable: [unstable, 0, 0, 0],
        extreme: [0; 4],
        undefined: 0,
    }
}

fn agreeing(outputs: &[Finding]) -> Evidence {
    Evidence { samples: Samples::Agree, outputs: outputs.to_vec(), ..Evidence::default() }
}

fn drawn() -> Evidence {
    agreeing(&[output(false, 10, 0)])
}

fn under(policy: Policy, evidence: Evidence) -> (Verdict, Vec<Reason>) {
    let Conclusion { verdict, reasons, .. } = decide(evidence, &policy);
    (verdict, reasons)
}

fn usual(evidence: Evidence) -> (Verdict, Vec<Reason>) {
    under(Policy::default(), evidence)
}

fn lenient(evidence: Evidence) -> (Verdict, Vec<Reason>) {
    under(Policy { expect_empty: true, ..Policy::default() }, evidence)
}

#[test]
fn only_what_was_checked_passes() {
    let unchecked = (Inconclusive, vec![Doubt::NothingCompared.into()]);
    assert_eq!(usual(Evidence::default()), unchecked);
    assert_eq!(usual(Evidence::of_parts([])), unchecked);
    assert_eq!(usual(Evidence { samples: Samples::Unjudged, ..drawn() }), unchecked);
    assert_eq!(lenient(agreeing(&[])), unchecked);
    assert_eq!(usual(drawn()), (Equal, vec![]));
    assert_eq!(usual(Evidence { held: 1, ..Evidence::default() }), (Equal, vec![]));
}

#[test]
fn an_empty_pass_counts_only_where_it_is_expected() {
    let empty = || agreeing(&[output(true, 3, 0), output(false, 0, 0)]);
    assert_eq!(usual(empty()), (Inconclusive, vec![Doubt::NothingWritten.into()]));
    assert_eq!(lenient(empty()), (Equal, vec![]));
    assert_eq!(usual(agreeing(&[output(true, 3, 0)])).0, Equal, "vertices stand in for a picture");
}

#[test]
fn samples_that_are_set_aside_are_no_evidence() {
    assert_eq!(usual(agreeing(&[output(false, 10, 5)])).0, Equal);
    let doubt = Doubt::MostlyUnstable { output: "o0".into(), channels: Channels(1) };
    assert_eq!(lenient(agreeing(&[output(false, 10, 6)])), (Inconclusive, vec![doubt.into()]));
}

#[test]
fn the_gravest_finding_stands_and_keeps_only_its_own_reasons() {
    let doubted = || drawn().with([Doubt::NoBarrier]);
    let missing = Reason::from(Difference::MissingOutput("o1".into()));
    assert_eq!(usual(doubted()), (Inconclusive, vec![Doubt::NoBarrier.into()]));
    assert_eq!(usual(Evidence { samples: Samples::Differ, ..doubted() }), (Different, vec![]));
    assert_eq!(usual(doubted().with([missing.clone()])), (Different, vec![missing]));
    assert_eq!(usual(Evidence { parts: vec![Equal, Error, Different], ..doubted() }).0, Error);
    assert_eq!(usual(Evidence::of_parts([Equal, Inconclusive])), (Inconclusive, vec![]));
}

#[test]
fn special_inputs_decide_only_when_strict() {
    let special = Reason::from(Difference::SpecialInputs { differing: 1, trials: 18 });
    let evidence = || drawn().with([special.clone()]);
    assert_eq!(usual(evidence()), (Equal, vec![]));
    let strict = Policy { strict: true, ..Policy::default() };
    assert_eq!(under(strict, evidence()), (Different, vec![special]));
}

#[test]
fn a_complete_proof_outweighs_weak_samples_but_no_finding() {
    let proved = |evidence| Evidence { matched: Matched::Wholly, ..evidence };
    assert_eq!(usual(proved(Evidence::default())), (Equal, vec![]));
    let weak = agreeing(&[output(false, 10, 6)]).with([Doubt::Endless]);
    assert_eq!(usual(proved(weak)), (Equal, vec![]));
    assert_eq!(usual(proved(Evidence { samples: Samples::Differ, ..drawn() })).0, Different);
    let doubted = proved(drawn().with([Doubt::ClassInstances]));
    assert_eq!(usual(doubted), (Inconclusive, vec![Doubt::ClassInstances.into()]));
}

#[test]
fn where_a_proof_is_asked_for_nothing_else_passes() {
    let asked = |matched, evidence| {
        under(Policy { proof: true, ..Policy::default() }, Evidence { matched, ..evidence })
    };
    assert_eq!(usual(Evidence { matched: Matched::Partly, ..drawn() }), (Equal, vec![]));
    assert_eq!(asked(Matched::Partly, drawn()), (Inconclusive, vec![Doubt::NotProved.into()]));
    assert_eq!(asked(Matched::Wholly, drawn()), (Equal, vec![]));
    assert_eq!(asked(Matched::Unasked, drawn()), (Equal, vec![]), "its port answers for a run");
    let differing = Evidence { samples: Samples::Differ, ..drawn() };
    assert_eq!(asked(Matched::Partly, differing), (Different, vec![]));
}

#[test]
fn a_skipped_run_is_named_and_has_no_say() {
    let skipped = Reason::SkippedRun { run: "a".into(), why: "b is absent".into() };
    assert_eq!(usual(drawn().with([skipped.clone()])), (Equal, vec![skipped.clone()]));
    assert_eq!(usual(Evidence::default().with([skipped])).0, Inconclusive);
}

#[test]
fn json_holds_the_words_of_a_reason() {
    let json = serde_json::json!(Reason::from(Doubt::Untried));
    assert_eq!(json, "no trial put it to the test");
    let read: Reason = serde_json::from_value(json.clone()).unwrap();
    assert_eq!(serde_json::json!(read), json);
    assert_eq!(usual(drawn().with([read])).0, Inconclusive);
}
