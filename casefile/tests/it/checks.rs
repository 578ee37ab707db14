//! Tolerances, measurements and sweeps.

use crate::support::*;
use dxparity_casefile::{Case, Domain, Overrides, Place, Quantity, Side};

#[test]
fn a_port_cannot_loosen_its_own_tolerance() {
    let folder = Folder::new();
    let case = folder.case(
        "tolerance = 0.5\ncompare.scene.rgb.absolute = '0.25 * gain'\nports.a.values.gain = 100",
    );
    let output = ok(case.resolve(0, Side::Port(0))).outputs.remove(0);
    assert_eq!(
        [output.tolerance, output.alpha_tolerance].map(|it| it.unwrap().absolute),
        [0.25, 0.5]
    );
}

#[test]
fn measurements_pick_runs_and_may_use_earlier_results() {
    let folder = Folder::new();
    let case = folder.case("
        matrix.gain = [1, 10, 21]
        measure.left = { kind = 'records', of = 'corners', where = 'POSITION.x < 0', runs = 'gain=*1' }
        measure.next = { kind = 'changed_pixels', expect = 'left * gain', within = 1, max = 20 }
        measure.never = { kind = 'non_finite', max = 'nan' }");
    assert_eq!(case.measurements[0].runs, [0, 2]);
    assert!(
        matches!(ok(case.quantity(0, 0, Side::Original)), Quantity::Known(count) if count == [2.0])
    );
    let limits = ok(case.limits(1, 1, &[("left".into(), vec![2.0])])).unwrap();
    assert_eq!(
        (&limits.ranges[..], limits.text.as_str()),
        (&[[19.0, 20.0]][..], "20, within 1, at most 20")
    );
    assert!(!limits.admit(&[f64::NAN]) && !ok(case.limits(2, 0, &[])).unwrap().admit(&[0.0]));
}

#[test]
fn domains_are_bits_of_each_components_format() {
    let folder = Folder::new();
    let case = folder.case("");
    let vary = |text| {
        ok(case.vary(0, text)).into_iter().map(|it| (it.name, it.domain)).collect::<Vec<_>>()
    };
    assert_eq!(
        vary("corners.TEXCOORD=all"),
        [("corners.TEXCOORD.x".into(), Domain::All), ("corners.TEXCOORD.y".into(), Domain::All)]
    );
    assert_eq!(vary("corners.TEXCOORD[1]=1,-2")[0].1, Domain::Set(vec![0x3c00, 0xc000]));
    assert_eq!(
        vary("gain=log:1..2"),
        [("gain".into(), Domain::Interval { min: 0x3f80_0000, max: 0x4000_0000, log: true })]
    );
    let variable = ok(case.vary(0, "corners[2].POSITION.z=special")).remove(0);
    assert_eq!(
        (variable.place, variable.component.first_bit),
        (Place::Field { buffer: "corners".into(), record: Some(2) }, 64)
    );
    for (text, words) in [
        ("gain=all", "too many values"),
        ("gain=2..1", "in that order"),
        ("gain=log:0..1", "zero"),
        ("corners.TEXCORD.x=all", "did you mean `TEXCOORD`?"),
        ("corners[3].POSITION=0", "3 records"),
        ("gain", "NAME=DOMAIN"),
    ] {
        refuses(case.vary(0, text), words);
    }
}

#[test]
fn a_focus_keeps_every_bit_of_one_input() {
    let folder = Folder::new();
    let mut case = folder.case(
        "
        matrix.gain = [1, 2]
        buffers.padded = { stride = 8, count = 1 }
        measure.m = { kind = 'non_finite', expect = 0 }
        sweeps.s.vary.'corners.TEXCOORD' = 'all'
        sweeps.s.properties.p = { kind = 'outside_draws_nothing', inside = 'TEXCOORD.x <= 1' }",
    );
    let side = ok(case.add_port(&[folder.path("tint.wgsl")]));
    let overrides = Overrides {
        values: [(("gain".into(), 0), 0.1)].into(),
        buffers: [
            ("corners".into(), vec![0x7fa0_0001, 1 << 31, 1, 0x3dcc_cccd, 0x7e01_3c01].into()),
            ("padded".into(), vec![1, 2].into()),
        ]
        .into(),
    };
    let property = ok(case.sweeps()).remove(0).properties.remove(0);
    let text = ok(case.save_focus(&folder.path("out"), 1, side, &overrides, Some(&property)));
    let saved: Case = ok(folder.save("out", vec![("case.toml".into(), text.into())]));
    assert_eq!(
        (
            saved.runs.len(),
            saved.runs[0].name.as_str(),
            saved.ports.len(),
            saved.measurements.len()
        ),
        (1, "gain=2", 1, 0)
    );
    assert_eq!(ok(saved.focus()).as_ref(), Some(&overrides));
    assert_eq!(
        ok(saved.resolve(0, Side::Port(0))).scene.resources,
        ok(case.resolve_with(1, side, &overrides)).scene.resources
    );
    let inside = ok(saved.sweeps()).remove(0).properties.remove(0).inside.unwrap();
    assert!(!ok(inside.holds(&overrides.buffers["corners"])));
}
