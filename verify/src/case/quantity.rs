//! Reads what a measurement asks for out of a side that has run.

use crate::judge::{Observed, Plane};
use casefile::{Against, Channels, Quantity, Statistic};
use d3d11::{Bytes, Contents, Texel, Texture};
use diff::{Background, ChannelStatistics, Comparison, Statistics, Value};
use std::borrow::Cow;

/// Why a quantity cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("`{0}` is not a texture that this side writes")]
    NoTexture(String),
    #[error("`{0}` has no such record")]
    NoRecord(String),
    #[error("the pixel ({}, {}) lies outside `{name}`", at[0], at[1])]
    NoPixel { name: String, at: [u32; 2] },
    #[error("`{0}` and what it is held against differ in size, or one of them holds integers")]
    Misfit(String),
}

/// Reads a quantity on the side `own`. A difference to an output is taken to that of `other`.
pub fn read(quantity: &Quantity, own: &Observed, other: &Observed) -> Result<Vec<f64>, Error> {
    match quantity {
        Quantity::Known(numbers) => Ok(numbers.clone()),
        Quantity::Field { output, offset, components } => {
            let record = find(own, output).and_then(|(bytes, _)| bytes.get(*offset..));
            let record = record.ok_or_else(|| Error::NoRecord(output.clone()))?;
            Ok(components.iter().map(|component| component.read(record)).collect())
        }
        Quantity::Texture { output, channels, statistic } => {
            of_texture(output, *channels, statistic, own, other)
        }
    }
}

fn of_texture(
    name: &str,
    channels: Channels,
    statistic: &Statistic,
    own: &Observed,
    other: &Observed,
) -> Result<Vec<f64>, Error> {
    let own = planes(own, name)?;
    let against = |against: &Against| match against {
        Against::Output(..) => difference(&own, &planes(other, name)?, channels),
        Against::Image(image) => {
            difference(&own, &Plane::of_texture(name, 0, image, None), channels)
        }
    };
    Ok(vec![match statistic {
        &Statistic::Pixel(at) => return pixel(&own[0], at, channels),
        Statistic::ChangedPixels => {
            own.iter().map(|plane| changed_pixels(plane, channels)).sum::<u64>() as f64
        }
        Statistic::NonFinite => {
            let samples = all_channels(difference(&own, &own, channels)?);
            (samples.nan.original + samples.infinity.original) as f64
        }
        Statistic::DifferingPixels(other) => against(other)?.pixels_over_tolerance as f64,
        Statistic::MaxDifference(other) => all_channels(against(other)?).max_deviation(),
        Statistic::MeanDifference(other) => match all_channels(against(other)?) {
            samples if samples.finite() == samples.samples => samples.mean,
            _ => f64::INFINITY,
        },
    }])
}

/// The pixels in which any of `channels` differs from what the plane first held.
pub fn changed_pixels(plane: &Plane, channels: Channels) -> u64 {
    let before = match plane.background() {
        Some(Background::Pixels(texels)) => Cow::Borrowed(texels),
        Some(Background::Uniform(texel)) => Cow::Owned(vec![texel; plane.texels().len()]),
        None => return 0,
    };
    compare(plane, &before, channels).pixels_over_tolerance
}

/// The bytes of an output after the passes, and what it held before them.
fn find<'a>(side: &'a Observed, name: &str) -> Option<(&'a Bytes, &'a Contents)> {
    let mut outputs = side.setup.outputs.iter().zip(&side.resources);
    let (output, bytes) = outputs.find(|(output, _)| output.name == name)?;
    Some((bytes, &side.setup.scene.resources[output.resource.0].contents))
}

/// The planes of a texture, with the channels too that the sides are not compared on.
fn planes(side: &Observed, name: &str) -> Result<Vec<Plane>, Error> {
    match find(side, name) {
        Some((
            bytes,
            before @ (Contents::Texture(Texture { desc, .. }) | Contents::Cleared(desc, _)),
        )) => {
            let texture = Texture { desc: *desc, bytes: bytes.clone() };
            Ok(Plane::of_texture(name, 0, &texture, Some(before)))
        }
        _ => Err(Error::NoTexture(name.to_owned())),
    }
}

fn pixel(plane: &Plane, at @ [x, y]: [u32; 2], channels: Channels) -> Result<Vec<f64>, Error> {
    let samples = match plane.origin {
        crate::judge::PlaneKind::Texture { samples, .. } => samples,
        _ => 1,
    };
    if x >= plane.width / samples || y >= plane.height() {
        return Err(Error::NoPixel { name: plane.name.clone(), at });
    }
    let texel = plane.texels()[y as usize * plane.width as usize + (x * samples) as usize];
    let chosen = (0..4).filter(|&channel| channels.contains(channel));
    Ok(chosen
        .map(|channel| Value { scalar: plane.scalar, bits: texel[channel] }.number())
        .collect())
}

fn difference(own: &[Plane], other: &[Plane], channels: Channels) -> Result<Statistics, Error> {
    let shape = |plane: &Plane| (plane.width, plane.height(), plane.scalar);
    if !own.iter().map(shape).eq(other.iter().map(shape)) {
        return Err(Error::Misfit(own[0].name.clone()));
    }
    let mut total = Statistics::default();
    for (own, other) in own.iter().zip(other) {
        total.merge(&compare(own, other.texels(), channels));
    }
    Ok(total)
}

/// An exact comparison of some channels.
fn compare(plane: &Plane, other: &[Texel], channels: Channels) -> Statistics {
    let left_out =
        std::array::from_fn(|at| !(channels.contains(at) && plane.channels.contains(at)));
    let excluded = left_out.contains(&true).then(|| vec![left_out; other.len()]);
    let comparison = Comparison::new(plane.scalar, plane.width, plane.texels(), other);
    Comparison { excluded: excluded.as_deref(), ..comparison }.statistics()
}

fn all_channels(Statistics { mut rgb, alpha, .. }: Statistics) -> ChannelStatistics {
    rgb.merge(&alpha);
    rgb
}
