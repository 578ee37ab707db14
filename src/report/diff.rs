//! What `diff` reports.

use d3d11::TextureDesc;
use diff::{ChannelStatistics, Real, Statistics, Tolerance, Tolerances};
use serde::Serialize;
use std::{
    fmt::{self, Display, Formatter},
    path::Path,
};

/// How two images differ. It displays as text.
#[derive(Serialize)]
pub struct Summary {
    /// The first image.
    pub original: Input,
    /// The second.
    pub port: Input,
    /// What was let pass.
    pub tolerances: Tolerances,
    /// Over all mips and layers.
    pub statistics: Statistics,
    /// The layer with the worst sample.
    pub worst_layer: u32,
    /// Its mip.
    pub worst_mip: u32,
}

/// An image file.
#[derive(Serialize)]
pub struct Input {
    path: String,
    format: &'static str,
    size: [u32; 3],
    layers: u32,
    mips: u32,
}

impl Input {
    /// Describes the texture that was read from a file.
    pub fn new(path: &Path, TextureDesc { format, size, layers, mips, .. }: TextureDesc) -> Self {
        Self { path: path.display().to_string(), format: format.name(), size, layers, mips }
    }
}

impl Display for Input {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let [width, height, depth] = self.size;
        write!(f, "{} ({width}x{height} {}", self.path, self.format)?;
        for (count, what) in [(depth, "slices"), (self.layers, "layers"), (self.mips, "mips")] {
            if count > 1 {
                write!(f, ", {count} {what}")?;
            }
        }
        write!(f, ")")
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Statistics { pixels, pixels_over_tolerance: over, rgb, alpha, .. } = &self.statistics;
        match over {
            0 if self.statistics.is_identical() => {
                writeln!(f, "equal: all {pixels} pixels are identical")
            }
            0 => writeln!(f, "equal: all {pixels} pixels are within tolerance"),
            _ => writeln!(f, "different: {over} of {pixels} pixels are over tolerance"),
        }?;
        writeln!(f, "  A      {}\n  B      {}", self.original, self.port)?;
        channels(f, "RGB", rgb, self.tolerances.rgb)?;
        channels(f, "alpha", alpha, self.tolerances.alpha)?;
        if self.original.layers * self.original.mips > 1 && self.statistics.max().is_some() {
            writeln!(f, "  worst in layer {}, mip {}", self.worst_layer, self.worst_mip)?;
        }
        Ok(())
    }
}

fn channels(
    f: &mut Formatter,
    name: &str,
    of: &ChannelStatistics,
    tolerance: Tolerance,
) -> fmt::Result {
    let mut lines = Vec::new();
    if let Some(max) = of.max {
        lines.push(format!("{} pixels over tolerance ({tolerance})", of.pixels_over_tolerance));
        lines.push(format!("max {max}"));
        let other = of.max_over_tolerance.filter(|&over| over != max);
        lines.extend(other.map(|over| format!("max over tolerance {over}")));
        lines.push(format!(
            "mean {}, RMSE {}, up to {} ULP",
            Real(of.mean),
            Real(of.rmse),
            of.max_ulps
        ));
    } else {
        lines.push("no deviation".into());
    }
    for (what, diff::Census { original, port, agree, .. }) in
        [("NaN", of.nan), ("infinite", of.infinity)]
    {
        if original + port > 0 {
            lines.push(format!(
                "{what} samples: {original} in A, {port} in B, {agree} alike in both"
            ));
        }
    }
    if of.signed_zeros > 0 {
        lines.push(format!("{} zeros differ only in sign", of.signed_zeros));
    }
    writeln!(f, "  {name:<7}{}", lines.join("\n         "))
}
