use super::*;
use crate::Verdict;
use diff::Real;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

fn platform() -> Platform {
    let [device, driver, architecture, dxparity] = ["a", "b", "c", "d"].map(String::from);
    Platform { device, driver, architecture, processors: Some(2), dxparity }
}

fn record() -> Record {
    let error = Deviations { max: Real(1e-7), rmse: Real(1e-8), over_tolerance: 0 };
    Record {
        case: "case".into(),
        name: "port".into(),
        original: Times::default(),
        port: Times::default(),
        ratio: Interval { low: 0.49, median: 0.5, high: 0.51 },
        rounds: 20,
        original_shaders: "shaders".into(),
        runs: vec![RunRecord {
            name: "run".into(),
            verdict: Verdict::Equal,
            original_hash: Some("a".into()),
            port_hash: Some("b".into()),
            errors: [("scene.rgb".into(), error)].into(),
        }],
    }
}

/// The kinds of change from `before` to `now`.
fn kinds(before: &Record, now: &Record, comparable: Comparable) -> Vec<String> {
    let comparison = Baseline::new(platform(), vec![before.clone()]).compare(now, comparable, 0.1);
    let kind = |change| serde_json::json!(change)["kind"].as_str().unwrap().to_owned();
    comparison.changes.into_iter().map(kind).collect()
}

fn after(comparable: Comparable, edit: impl Fn(&mut Record)) -> Vec<String> {
    let mut now = record();
    edit(&mut now);
    kinds(&record(), &now, comparable)
}

fn set_max(record: &mut Record, max: f64) {
    record.runs[0].errors.values_mut().for_each(|error| error.max = Real(max));
}

#[test]
fn the_kinds_of_change_are_told_apart() {
    let after = |edit: fn(&mut Record)| after(Comparable::Times, edit).join(" ");
    assert_eq!(after(|_| {}), "");
    assert_eq!(after(|it| it.port.draw_ms = 1e3), "", "only the ratio is judged");
    assert_eq!(after(|it| it.runs[0].port_hash = Some("c".into())), "picture_changed");
    assert_eq!(after(|it| it.runs[0].original_hash = None), "picture_changed");
    assert_eq!(after(|it| set_max(it, 1e-9)), "");
    assert_eq!(after(|it| set_max(it, 2e-7)), "error_grew");
    assert_eq!(after(|it| set_max(it, f64::INFINITY)), "error_grew");
    assert_eq!(after(|it| it.ratio = Interval { low: 0.6, median: 0.62, high: 0.7 }), "slower");
    assert_eq!(after(|it| it.ratio = Interval { low: 0.5, median: 0.62, high: 0.7 }), "too_noisy");
    assert_eq!(after(|it| it.ratio = Interval { low: 0.1, median: 0.2, high: 0.3 }), "");
    assert_eq!(after(|it| it.name = "other".into()), "not_compared");
    assert_eq!(after(|it| it.runs[0].name = "other".into()), "not_compared");
    assert_eq!(after(|it| it.runs.clear()), "not_compared");
    assert_eq!(after(|it| it.original_shaders.clear()), "not_compared");
}

#[test]
fn another_platform_compares_only_what_carries_over() {
    let worse = |record: &mut Record| {
        record.ratio = Interval { low: 2.0, median: 2.0, high: 2.0 };
        record.runs[0].port_hash = Some("c".into());
        set_max(record, 2e-7);
    };
    let on = |now: Platform| after(Comparable::between(&platform(), &now), worse).join(" ");
    assert_eq!(on(platform()), "picture_changed error_grew slower");
    assert_eq!(on(Platform { processors: Some(4), ..platform() }), "picture_changed error_grew");
    assert_eq!(on(Platform { driver: "e".into(), ..platform() }), "");
    let broken = after(Comparable::Verdicts, |it| it.runs[0].verdict = Verdict::Different);
    assert_eq!(broken, ["error_grew"]);
}

#[test]
fn a_picture_that_never_repeated_is_no_alarm() {
    let (mut before, mut now) = (record(), record());
    before.runs[0].port_hash = None;
    set_max(&mut now, 2e-7);
    assert_eq!(kinds(&before, &now, Comparable::Times), [""; 0]);
}

#[test]
fn noise_raises_no_alarm_and_hides_no_slowdown() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut timed = |cost: f64| {
        // A jitter of a tenth, and one time in five a stall of up to ten times the work.
        let mut noise = || match random.random_bool(0.2) {
            true => random.random_range(1.0..10.0),
            false => random.random_range(1.0..1.1),
        };
        let ratio = Interval::of((0..100).map(|_| cost * noise() / noise())).unwrap();
        Record { ratio, ..record() }
    };
    for _ in 0..200 {
        let before = timed(1.0);
        assert_eq!(kinds(&before, &timed(1.0), Comparable::Times), [""; 0]);
        assert_eq!(kinds(&before, &timed(1.25), Comparable::Times), ["slower"]);
    }
}
