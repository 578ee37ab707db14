//! What a bench notes about one port.

use super::Interval;
use crate::{Verdict, judge::Observed, report::RunReport, verdict::Finding};
use casefile::Setup;
use d3d11::{Scalar, Texel};
use diff::Real;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::{collections::BTreeMap, sync::Arc};

/// One port of one case, beside its original.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The case's name.
    pub case: String,
    /// The port's name.
    pub name: String,
    /// The original's times.
    pub original: Times,
    /// The port's times.
    pub port: Times,
    /// The port's time to draw, over the original's.
    pub ratio: Interval,
    /// The rounds of timing behind that.
    pub rounds: usize,
    /// A hash of the original's shaders, which are the yardstick of the ratio.
    pub original_shaders: String,
    /// What each run drew.
    pub runs: Vec<RunRecord>,
}

/// The times of one side over all runs, in milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Times {
    /// Building pipelines, and whatever the first draw takes beyond a later one. It is taken once.
    pub compile_ms: f64,
    /// The passes on the device, without uploads and readback.
    pub draw_ms: f64,
}

/// What the two sides drew in one run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunRecord {
    /// The run's name.
    pub name: String,
    /// The port's verdict against the original.
    pub verdict: Verdict,
    /// A hash of the original's outputs; none if they change from one draw to the next.
    pub original_hash: Option<String>,
    /// The same for the port.
    pub port_hash: Option<String>,
    /// The outputs on which the sides deviate, by names such as `scene.rgb`.
    pub errors: BTreeMap<String, Deviations>,
}

/// How far the port is from the original, in the colour or the alpha of one output.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Deviations {
    /// The greatest deviation; infinite if NaN or infinity faces something else.
    pub max: Real,
    /// The root mean square of the finite ones.
    pub rmse: Real,
    /// The pixels, vertices or records over tolerance.
    pub over_tolerance: u64,
}

impl RunRecord {
    pub(super) fn new(report: &RunReport, [original_hash, port_hash]: [Option<String>; 2]) -> Self {
        Self {
            name: report.name.clone(),
            verdict: report.conclusion.verdict,
            original_hash,
            port_hash,
            errors: report.conclusion.outputs.iter().flat_map(Deviations::of).collect(),
        }
    }
}

impl Deviations {
    pub(super) const NONE: Self = Self { max: Real(0.0), rmse: Real(0.0), over_tolerance: 0 };

    pub(super) fn of(output: &Finding) -> impl Iterator<Item = (String, Self)> {
        let letters = if output.vertex { ["xyz", "w"] } else { ["rgb", "a"] };
        let groups = letters.into_iter().zip([&output.statistics.rgb, &output.statistics.alpha]);
        groups.filter_map(|(letters, statistics)| {
            let (max, rmse) = (statistics.max?.deviation, Real(statistics.rmse));
            let over_tolerance = statistics.pixels_over_tolerance;
            Some((format!("{}.{letters}", output.name), Self { max, rmse, over_tolerance }))
        })
    }
}

/// The texels that are hashed at a time, which stay in the processor's cache.
const HASHED_TEXELS: usize = 1024;

/// A hash of all that a side wrote and Direct3D defines. As in a check, NaN is NaN and −0 is +0.
pub(super) fn hash_outputs(side: &Observed) -> String {
    let mut hash = Sha256::new();
    for plane in &side.planes {
        let defined = casefile::Channels(plane.channels.0 & !plane.undefined.0);
        let is_defined = [0, 1, 2, 3].map(|channel| defined.contains(channel));
        let plain = |channel: usize, word: u32| match f32::from_bits(word) {
            _ if !is_defined[channel] => 0,
            _ if plane.scalar != Scalar::Float => word,
            value if value.is_nan() => u32::MAX,
            value => (value + 0.0).to_bits(),
        };
        hash.update(format!("{} {}x{}\n", plane.name, plane.width, plane.height()));
        for texels in plane.texels().chunks(HASHED_TEXELS) {
            let bytes = |texel: &Texel| [0, 1, 2, 3].map(|at| plain(at, texel[at]).to_le_bytes());
            hash.update(Vec::from_iter(texels.iter().map(bytes)).as_flattened().as_flattened());
        }
    }
    shaders::hex(&hash.finalize())
}

pub(super) fn hash_shaders(setups: &[Arc<Setup>]) -> String {
    let passes = setups.iter().flat_map(|setup| &setup.scene.passes);
    let hashes = passes.flat_map(|pass| pass.stages()).map(|bound| bound.shader.sha256());
    shaders::hex(&hashes.fold(Sha256::new(), Sha256::chain_update).finalize())
}
