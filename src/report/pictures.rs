//! The image files that show one comparison.

use super::File;
use d3d11::Scalar;
use diff::Comparison;
use images::{Tone, heat_map, write_exr, write_png};

/// Previews of both sides, a heat map, and the deviation of every sample as EXR.
pub fn picture_files(comparison: &Comparison, tone: Tone) -> Vec<File> {
    let Comparison { width, original, port, .. } = *comparison;
    let deviations = comparison.deviations();
    let is_over = |pixel| (0..4).any(|channel| !comparison.allows(pixel, channel));
    vec![
        ("original.png".into(), write_png(width, &tone.preview(original))),
        ("port.png".into(), write_png(width, &tone.preview(port))),
        ("heat.png".into(), write_png(width, &heat_map(&deviations, is_over))),
        ("error.exr".into(), write_exr(Scalar::Float, width, bytemuck::cast_slice(&deviations))),
    ]
}
