//! `dxparity diff`: two image files, sample by sample.

mod image;

use super::{
    Outcome,
    output::{Console, Pending, Writer},
};
use d3d11::{Scalar, Subresource, Texel};
use diff::{Comparison, Statistics, Tolerance, Tolerances};
use dxparity::report::{
    Document, File,
    diff::{Input, Summary},
    picture_files,
};
use image::{Error, Image};
use images::Tone;
use rayon::prelude::*;
use std::{ops::Range, path::PathBuf};
use verify::Verdict;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  dxparity diff warp.dds port.exr --absolute 0.005
  dxparity diff a.exr b.exr --ulps 4 --alpha-absolute 0 --out pictures")]
pub struct Args {
    /// The reference image
    #[arg(value_name = "A")]
    original: PathBuf,
    /// The image to hold against it
    #[arg(value_name = "B")]
    port: PathBuf,
    /// The greatest difference allowed
    #[arg(long, visible_alias = "tolerance", value_name = "X", value_parser = limit)]
    absolute: Option<f64>,
    /// The greatest difference allowed, as a fraction of A's value
    #[arg(long, value_name = "X", value_parser = limit)]
    relative: Option<f64>,
    /// The most steps allowed between 32-bit values
    #[arg(long, value_name = "N")]
    ulps: Option<u32>,
    /// As --absolute, for alpha. Any --alpha option gives alpha a tolerance of its own
    #[arg(long, value_name = "X", value_parser = limit)]
    alpha_absolute: Option<f64>,
    /// As --relative, for alpha
    #[arg(long, value_name = "X", value_parser = limit)]
    alpha_relative: Option<f64>,
    /// As --ulps, for alpha
    #[arg(long, value_name = "N")]
    alpha_ulps: Option<u32>,
    /// Write previews, a heat map, the error as EXR and report.json to this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

fn limit(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number| (0.0..=f32::MAX.into()).contains(number));
    number.ok_or("a tolerance is a finite number, 0 or more")
}

fn tolerance(absolute: Option<f64>, relative: Option<f64>, ulps: Option<u32>) -> Option<Tolerance> {
    (absolute.is_some() || relative.is_some() || ulps.is_some()).then(|| Tolerance {
        absolute: absolute.unwrap_or(0.0),
        relative: relative.unwrap_or(0.0),
        ulps: ulps.unwrap_or(0),
    })
}

impl Args {
    pub fn run(self, console: Console) -> Outcome {
        let rgb = tolerance(self.absolute, self.relative, self.ulps).unwrap_or_default();
        let alpha = tolerance(self.alpha_absolute, self.alpha_relative, self.alpha_ulps);
        let (original, port) =
            rayon::join(|| Image::open(&self.original), || Image::open(&self.port));
        let pair = Pair::new(original?, port?, Tolerances { rgb, alpha: alpha.unwrap_or(rgb) })?;

        let parts = pair.images[0].desc().subresources();
        let parts = parts.map(|part| Ok((pair.statistics(&part)?, part)));
        let parts = parts.collect::<Result<Vec<_>, Error>>()?;
        let mut statistics = Statistics::default();
        parts.iter().for_each(|(part, _)| statistics.merge(part));
        let rank = |of: &Statistics| {
            [of.max_over_tolerance(), of.max()].map(|at| at.map(|at| at.deviation))
        };
        let worst = parts
            .iter()
            .reduce(|worst, next| if rank(&next.0) > rank(&worst.0) { next } else { worst });
        let (_, worst) = worst.expect("a texture has a subresource");

        let equal = statistics.is_within_tolerance();
        let verdict = if equal { Verdict::Equal } else { Verdict::Different };
        let [original, port] = pair.images.each_ref().map(|it| Input::new(&it.path, it.desc()));
        let (tolerances, worst_layer, worst_mip) = (pair.tolerances, worst.layer, worst.mip);
        let summary = Summary { original, port, tolerances, statistics, worst_layer, worst_mip };
        if let Some(folder) = &self.out {
            let writer = Writer::protecting([&self.original, &self.port]);
            let pending = Pending::start(folder)?;
            let json = serde_json::to_vec_pretty(&Document::new(verdict, &summary))?;
            pending.add(&writer, pair.pictures(worst)?)?;
            pending.add(&writer, [("report.json", json)])?;
            pending.commit(&writer)?;
        }
        console.report(verdict, &summary, &summary)
    }
}

/// Two images that can be compared.
struct Pair {
    images: [Image; 2],
    scalar: Scalar,
    tolerances: Tolerances,
    /// Stencil is an integer beside a float, so it is compared as alpha, which has its own limits.
    has_stencil: bool,
}

impl Pair {
    fn new(original: Image, port: Image, mut tolerances: Tolerances) -> Result<Self, Error> {
        let images = [original, port];
        let [a, b] = images.each_ref().map(Image::desc);
        let scalar = a.format.scalar();
        if (a.size, a.layers, a.mips, scalar) != (b.size, b.layers, b.mips, b.format.scalar()) {
            return Err(Error::Mismatch(
                images.each_ref().map(|it| Input::new(&it.path, it.desc()).to_string()),
            ));
        }
        let has_stencil = a.format.has_stencil() && b.format.has_stencil();
        if has_stencil {
            tolerances.alpha = tolerances.alpha.applied_to(Scalar::Uint);
        }
        Ok(Self { images, scalar, tolerances, has_stencil })
    }

    fn read_rows(
        &self,
        part: &Subresource,
        rows: Range<u32>,
        texels: &mut [Vec<Texel>; 2],
    ) -> Result<(), Error> {
        for (image, texels) in self.images.iter().zip(texels) {
            image.read_rows(part, rows.clone(), texels)?;
            for [_, stencil, _, alpha] in texels.iter_mut().filter(|_| self.has_stencil) {
                *alpha = (std::mem::take(stencil) as f32).to_bits();
            }
        }
        Ok(())
    }

    fn comparison<'a>(&self, width: u32, [original, port]: &'a [Vec<Texel>; 2]) -> Comparison<'a> {
        Comparison {
            tolerances: self.tolerances,
            ..Comparison::new(self.scalar, width, original, port)
        }
    }

    /// Works through bands of rows, which stay in the cache between decoding and comparing.
    fn statistics(&self, part: &Subresource) -> Result<Statistics, Error> {
        let (width, rows) = (part.size[0], part.size[1] * part.size[2]);
        let step = self.images[0].band_rows(part).max(self.images[1].band_rows(part));
        let tops = (0..rows).into_par_iter().step_by(step as usize);
        let bands = tops.map_init(<[Vec<Texel>; 2]>::default, |texels, top| {
            self.read_rows(part, top..rows.min(top + step), texels)?;
            Ok(self.comparison(width, texels).statistics().moved_down(top))
        });
        let mut total = Statistics::default();
        // Collected first, so that the same error comes first on every run.
        for band in bands.collect::<Vec<Result<_, Error>>>() {
            total.merge(&band?);
        }
        Ok(total)
    }

    fn pictures(&self, part: &Subresource) -> Result<Vec<File>, Error> {
        let mut texels = <[Vec<Texel>; 2]>::default();
        self.read_rows(part, 0..part.size[1] * part.size[2], &mut texels)?;
        let comparison = self.comparison(part.size[0], &texels);
        let mut tone = Tone::fitting(self.scalar, &[&texels[0], &texels[1]]);
        tone.linear &= self.images[0].desc().format.encoding() != d3d11::Encoding::Unorm;
        Ok(picture_files(&comparison, tone))
    }
}
