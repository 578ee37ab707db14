//! The colour of each pattern at a point.

use super::{
    Pattern,
    noise::{Seed, ease, mix},
};
use std::{array, f32::consts::TAU};

/// Linear RGBA from 0 to 1.
pub type Color = [f32; 4];

/// A texel, and its centre from 0 to 1.
#[derive(Clone, Copy)]
pub struct Point {
    pub texel: [u32; 3],
    pub u: f32,
    pub v: f32,
    pub w: f32,
}

pub fn color(pattern: Pattern, seed: Seed, point @ Point { texel, u, v, w }: Point) -> Color {
    let color = match pattern {
        Pattern::Asymmetric => array::from_fn(|at| waves(seed.with(at as u32), at, point)),
        Pattern::Noise => random(seed.at(texel)),
        Pattern::Gradient => [u, v, w, 1.0 - 0.5 * u - 0.25 * v],
        Pattern::Checker => checker(seed, [u, v, w].map(|place| (place * 8.0) as u32)),
        Pattern::Solid => random(seed),
        Pattern::Puffs => puffs(seed.with(texel[2]), u, v),
        Pattern::Spiral => spiral(seed.with(texel[2]), point),
        Pattern::Normals => normals(seed.with(texel[2]), u, v),
    };
    color.map(|channel| channel.clamp(0.0, 1.0))
}

fn random(seed: Seed) -> Color {
    [0, 1, 2, 3].map(|channel| seed.number(channel))
}

fn waves(seed: Seed, channel: usize, Point { u, v, w, .. }: Point) -> f32 {
    let [phase, along_u, along_v, along_w] = random(seed);
    let turns = phase + (0.6 + along_u) * u - (1.7 + along_v) * v + (0.4 + along_w) * w;
    let slope = [u, v, 1.0 - u * v, 1.0 - 0.7 * u - 0.3 * w][channel];
    0.3 + 0.4 * slope + 0.28 * (turns * TAU).sin()
}

fn checker(seed: Seed, cell: [u32; 3]) -> Color {
    let base = if (cell[0] + cell[1] + cell[2]).is_multiple_of(2) { 0.7 } else { 0.0 };
    random(seed.at(cell)).map(|tint| base + 0.3 * tint)
}

fn puffs(seed: Seed, u: f32, v: f32) -> Color {
    let [x, y] = [u, v].map(|place| (place * 2.0).fract() * 2.0 - 1.0);
    let cloud = seed.cloud(8, 3, u, v);
    let density = ease((1.0 - x.hypot(y)) * 1.4) * ease(cloud * 1.7 - 0.15);
    [density * 0.8, density * 0.9, density, density]
}

fn spiral(seed: Seed, Point { texel, u, v, .. }: Point) -> Color {
    let (x, y) = (u * 2.0 - 1.0, v * 2.0 - 1.0);
    let radius = (x * x + y * y).sqrt();
    if radius >= 1.0 {
        return [0.0; 4];
    }
    let cloud = seed.cloud(9, 5, u, v);
    let phase = y.atan2(x) + 3.2 * (radius + 0.08).ln() + seed.number(9) * TAU + cloud;
    // The second term makes one arm brighter than the other.
    let arms = ease(0.45 + 0.55 * (2.0 * phase).cos()) * (0.85 + 0.15 * phase.cos());
    let edge = ease((1.0 - radius) * 2.0);
    let disc = (0.08 + arms) * ease(cloud * 2.2 - 0.45) * edge * mix(1.0, 0.45, radius);
    let core = 1.0 / (1.0 + 90.0 * radius * radius) * edge;
    let grain = seed.at(texel).number(0);
    let star = if grain > 1.0 - 0.012 * (disc + 0.05) { 0.6 * edge } else { 0.0 };
    let disc = disc * mix(0.85, 1.15, grain);
    [(0.45, 1.0), (0.6, 0.8), (1.0, 0.5), (1.5, 1.3)]
        .map(|(blue, gold)| disc * blue + core * gold + star)
}

fn normals(seed: Seed, u: f32, v: f32) -> Color {
    const STEP: f32 = 1.0 / 1024.0;
    let height = |u, v| seed.cloud(5, 2, u, v);
    let here = height(u, v);
    let [x, y] = [height(u + STEP, v), height(u, v + STEP)].map(|next| (here - next) / STEP * 0.15);
    let length = (x * x + y * y + 1.0).sqrt();
    let [x, y, z] = [x, y, 1.0].map(|part| part / length * 0.5 + 0.5);
    [x, y, z, here]
}
