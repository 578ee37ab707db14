//! The exposure case against its formula, worked out here in double precision.

use crate::support::dxparity;
use serde_json::json;

/// The weighted mean luminance × 2.515 of the case's picture, at a brightness.
fn measured(brightness: f64) -> f64 {
    let luminance = |x: u32, y: u32| {
        let [u, v] = [x, y].map(|at| (f64::from(at) + 0.5) / 32.0);
        brightness
            * (0.2126 * (0.5 + u) + 0.7152 * (0.4 + 4.0 * u * u * v * v) + 0.0722 * (1.5 - v))
    };
    let (mut sum, mut weights) = (0.0, 0.0);
    for (x, y) in (0..256).map(|cell| (cell % 16, cell / 16)) {
        let [px, py] = [x, y].map(|at| (f64::from(at) + 0.5) / 8.0 - 1.0);
        let weight = (1.0 - (px * py).abs()).powi(2);
        // Each tap lies midway between four texels.
        let tap: f64 =
            (0..4).map(|corner| luminance(2 * x + corner % 2, 2 * y + corner / 2) / 4.0).sum();
        (sum, weights) = (sum + weight * tap, weights + weight);
    }
    sum / weights * 2.515
}

#[test]
fn both_sides_follow_the_formula_through_100_frames_and_a_hitch() {
    let base = json!(concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/world/exposure/case.toml"));
    let mut case = format!("version = 1\nextends = {base}\ntextures.hdr.format = 'float4'\n");
    let mut exposure = 0.8_f64;
    for frame in 0..100 {
        let seconds: f64 = if frame == 10 { 0.25 } else { 1.0 / 60.0 };
        let error = 0.25 - measured(if frame < 50 { 0.04 } else { 0.18 });
        exposure = (exposure * (1.0 + seconds.min(0.05) * 30.0 * 0.5 * error)).clamp(0.75, 2.5);
        case += &format!(
            "measure.f{frame} = {{ kind = 'field', of = 'state', field = 'exposure', frame = {frame}, \
             side = 'all', expect = {exposure}, within = 2e-5 }}\n"
        );
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("case.toml");
    std::fs::write(&path, case).unwrap();
    let report = dxparity(["check", path.to_str().unwrap(), "--json"]).exits(0).json();
    assert_eq!(report["cases"][0]["measurements"]["f99"]["readings"].as_array().unwrap().len(), 2);
}
