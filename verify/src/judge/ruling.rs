//! The comparison of one trial, plane by plane.

use super::{
    Options, Plane, PlaneKind, Trial, blind_spots::blind_spot, registers::moved_registers,
};
use crate::{
    engine::CutOff,
    verdict::{Basis, Difference, Doubt, Finding},
};
use casefile::{Channels, Setup};
use d3d11::Scalar;
use diff::{Comparison, Statistics, Tolerance, Tolerances};

/// What a float may be off by without any measurement.
pub const FLOOR_ULPS: u32 = 2;

/// The result of one trial.
#[derive(Clone, Debug)]
pub struct Ruling {
    /// Each output that both sides have.
    pub outputs: Vec<Compared>,
    /// Outputs that the port lacks, or has in another size or register.
    pub misfits: Vec<Difference>,
    /// What cut off the original, and the port. Nothing is compared then.
    pub cut_off: [Option<CutOff>; 2],
    /// Why an agreement does not settle the matter.
    pub(crate) blind_spot: Option<Doubt>,
    /// Whether all nudged runs were made, or none were needed.
    pub(super) is_final: bool,
    /// Whether a [`Simulator`](super::Simulator) made those that confirm its difference.
    pub(crate) is_simulated: bool,
}

/// One output of both sides.
#[derive(Clone, Debug)]
pub struct Compared {
    /// The original's.
    pub original: Plane,
    /// The port's.
    pub port: Plane,
    /// The figures.
    pub finding: Finding,
    /// The pixel index and channel of each unstable or extreme sample.
    pub set_apart: Vec<(usize, usize)>,
    tolerances: Tolerances,
    /// The channels whose tolerance is measured.
    pub(super) measured: [bool; 4],
    bounds: Option<Vec<[f32; 4]>>,
    excluded: Option<Vec<[bool; 4]>>,
    histogram: bool,
}

impl Ruling {
    /// Compares by the stated tolerances, and by the floor where none is stated.
    pub(super) fn at_first_sight(trial: &Trial, options: &Options) -> Self {
        let mut ruling = Self::uncounted(trial, options);
        ruling.outputs.iter_mut().for_each(Compared::count_first);
        ruling
    }

    /// Pairs the planes and sets their terms, for [`Compared::comparison`]. It has no figures.
    pub(crate) fn uncounted(trial: &Trial, options: &Options) -> Self {
        let cut_off = [trial.original.cut_off, trial.port.cut_off];
        let mut ruling = Self {
            outputs: Vec::new(),
            misfits: moved_registers(trial),
            cut_off,
            blind_spot: blind_spot(trial),
            is_final: true,
            is_simulated: false,
        };
        if ruling.is_cut_off() {
            return ruling;
        }
        for original in &trial.original.planes {
            let Some(stated) = stated_tolerances(&trial.original.setup, original) else { continue };
            let needed = original.channels.0 & !original.undefined.0;
            let size = |plane: &Plane| [plane.width, plane.height()];
            let output = || original.name.clone();
            match trial.port.plane(&original.name) {
                None if needed == 0 => {}
                Some(port) if needed == 0 && size(port) != size(original) => {}
                None => ruling.misfits.push(Difference::MissingOutput(output())),
                Some(port) if size(port) != size(original) => {
                    let (output, original, port) = (output(), size(original), size(port));
                    ruling.misfits.push(Difference::OutputSize { output, original, port });
                }
                Some(port) => {
                    let channels = Channels(needed & (port.undefined.0 | !port.channels.0));
                    if channels != Channels::NONE {
                        let output = output();
                        ruling.misfits.push(Difference::UnwrittenChannels { output, channels });
                    }
                    ruling.outputs.push(Compared::new(original, port, stated, options.histogram));
                }
            }
        }
        ruling
    }

    /// Whether either side was cut off.
    pub fn is_cut_off(&self) -> bool {
        self.cut_off != [None; 2]
    }

    /// Whether the sides are confirmed to differ.
    pub fn differs(&self) -> bool {
        !self.misfits.is_empty() || (self.is_final && self.worst().is_some())
    }

    /// The first output, in pipeline order, with a sample over tolerance.
    pub fn worst(&self) -> Option<&Compared> {
        self.outputs.iter().find(|output| !output.finding.statistics.is_within_tolerance())
    }
}

/// The stated tolerances of RGB and alpha, or `None` if the plane is not compared.
fn stated_tolerances(setup: &Setup, plane: &Plane) -> Option<[Option<casefile::Tolerance>; 2]> {
    match &plane.origin {
        PlaneKind::Vertex { semantic, .. } => {
            let vertices =
                setup.vertex_outputs.as_ref().filter(|it| !it.ignore.contains(semantic))?;
            Some([vertices.tolerance; 2])
        }
        PlaneKind::Texture { output, .. } | PlaneKind::Field { output } => {
            match setup.outputs.get(*output) {
                Some(output) if !output.compared => None,
                Some(output) if matches!(plane.origin, PlaneKind::Field { .. }) => {
                    Some([output.tolerance; 2])
                }
                Some(output) => Some([output.tolerance, output.alpha_tolerance]),
                None => Some([None; 2]),
            }
        }
    }
}

impl Compared {
    fn new(
        original: &Plane,
        port: &Plane,
        stated: [Option<casefile::Tolerance>; 2],
        histogram: bool,
    ) -> Self {
        let floor = Tolerance { ulps: FLOOR_ULPS, ..Tolerance::EXACT };
        let [rgb, alpha] = stated.map(|stated| {
            let convert = |casefile::Tolerance { absolute, relative, ulps }| Tolerance {
                absolute,
                relative,
                ulps,
            };
            stated.map_or(floor, convert).applied_to(original.scalar)
        });
        let tolerances = Tolerances { rgb, alpha };
        let pixels = original.texels().len();
        let left_out = left_out(original);
        let vertex = matches!(original.origin, PlaneKind::Vertex { .. });
        let is_measured = stated == [None; 2];
        let mut compared = Self {
            finding: Finding {
                name: original.name.clone(),
                vertex,
                field: matches!(original.origin, PlaneKind::Field { .. }),
                tolerance: if is_measured {
                    Basis::Measured { runs: 0, widest: 0.0 }
                } else {
                    Basis::Stated(tolerances)
                },
                statistics: Statistics::default(),
                share_of_bound: 0.0,
                written: [0; 4],
                unstable: [0; 4],
                extreme: [0; 4],
                undefined: u64::from(original.undefined.0.count_ones()) * pixels as u64,
            },
            set_apart: Vec::new(),
            tolerances,
            measured: std::array::from_fn(|channel| stated[channel / 3].is_none()),
            bounds: stated[0]
                .filter(|_| vertex && original.scalar == Scalar::Float)
                .map(|it| ulps_of_magnitude(original, it.ulps)),
            excluded: left_out.contains(&true).then(|| vec![left_out; pixels]),
            original: original.clone(),
            port: port.clone(),
            histogram,
        };
        for &(pixel, channel) in original.holes.iter().filter(|&&(_, channel)| !left_out[channel]) {
            compared.excluded.get_or_insert_with(|| vec![left_out; pixels])[pixel][channel] = true;
            compared.finding.undefined += 1;
        }
        compared
    }

    /// Also counts what was written, which later counts leave as it is.
    fn count_first(&mut self) {
        self.count();
        let (original, statistics) = (&self.original, &self.finding.statistics);
        let left_out = left_out(original);
        let changed = statistics.pixels_changed.original.max(statistics.pixels_changed.port);
        let written = if original.background().is_some() { changed } else { statistics.pixels };
        let mut written = left_out.map(|left_out| if left_out { 0 } else { written });
        for &(pixel, channel) in original.holes.iter().filter(|&&(_, channel)| !left_out[channel]) {
            let is_written =
                original.background().is_none() || self.comparison().changed(pixel).contains(&true);
            written[channel] = written[channel].saturating_sub(is_written.into());
        }
        self.finding.written = written;
    }

    /// The two planes and the terms that they are held to.
    pub fn comparison(&self) -> Comparison<'_> {
        let before = self.original.background();
        Comparison {
            tolerances: self.tolerances,
            bounds: self.bounds.as_deref(),
            excluded: self.excluded.as_deref(),
            backgrounds: before.map(|before| [before, self.port.background().unwrap_or(before)]),
            histogram: self.histogram,
            ..Comparison::new(
                self.original.scalar,
                self.original.width,
                self.original.texels(),
                self.port.texels(),
            )
        }
    }

    pub(super) fn count(&mut self) {
        self.finding.statistics = self.comparison().statistics();
        // No bound is measured for a sample within the floor.
        let least = if self.measured.contains(&true) { FLOOR_ULPS } else { 0 };
        let statistics @ Statistics { rgb, alpha, .. } = &self.finding.statistics;
        let has_share =
            statistics.is_within_tolerance() && rgb.max_ulps.max(alpha.max_ulps) > least;
        self.finding.share_of_bound =
            if has_share { self.comparison().share_of_tolerance(least) } else { 0.0 };
    }

    pub(super) fn allow(&mut self, pixel: usize, channel: usize, bound: f32) {
        let pixels = self.original.texels().len();
        self.bounds.get_or_insert_with(|| vec![[0.0; 4]; pixels])[pixel][channel] = bound;
    }

    pub(super) fn exclude(&mut self, pixel: usize, channel: usize) {
        let pixels = self.original.texels().len();
        self.excluded.get_or_insert_with(|| vec![[false; 4]; pixels])[pixel][channel] = true;
        self.set_apart.push((pixel, channel));
    }
}

/// The channels of a plane that do not count.
fn left_out(plane: &Plane) -> [bool; 4] {
    std::array::from_fn(|at| !plane.channels.contains(at) || plane.undefined.contains(at))
}

/// A small lane of a vector is a sum of terms as large as the others, so its error is in their ULP.
fn ulps_of_magnitude(plane: &Plane, ulps: u32) -> Vec<[f32; 4]> {
    let bound = |texel: &[u32; 4]| {
        // Magnitudes are ordered as their bits are, which compare without a branch.
        let sizes = texel.map(|word| f32::from_bits(word).abs().to_bits());
        let finite = sizes.map(|size| if size < f32::INFINITY.to_bits() { size } else { 0 });
        let largest = finite.into_iter().fold(1, u32::max);
        [(f32::from_bits(largest) - f32::from_bits(largest - 1)) * ulps as f32; 4]
    };
    plane.texels().iter().map(bound).collect()
}
