//! The port's float constants that nearly match one of the original's.

use super::{
    NearMiss,
    quote::{self, Site},
};
use casefile::Setup;
use d3d11::{Scalar, Stage};
use diff::Value;
use rustc_hash::FxHashSet;
use shaders::{Shader, instrument};
use std::sync::Arc;
use translator::Literal;

/// The gaps that count: from a few roundings, which folding constants explains, up to a slip.
pub const NEAR: std::ops::Range<f32> = 3e-7..5e-3;
/// The gap that counts even if the port has the original's constant too, somewhere else.
const VERY_NEAR: f32 = 1e-4;

pub fn near_misses(original: &Setup, port: &Setup) -> Vec<NearMiss> {
    let (mut misses, mut seen) = (Vec::new(), FxHashSet::default());
    for (pass, (own, theirs)) in original.scene.passes.iter().zip(&port.scene.passes).enumerate() {
        for own in own.stages() {
            let Some(theirs) = theirs.stages().iter().find(|it| it.stage == own.stage) else {
                continue;
            };
            let pair = [&own.shader, &theirs.shader];
            if !Arc::ptr_eq(pair[0], pair[1]) && seen.insert(pair.map(Arc::as_ptr)) {
                let uses = [(original, pair[0]), (port, pair[1])]
                    .map(|(setup, shader)| uses(setup, pass, own.stage, shader));
                misses.extend(compare(pair.map(|it| &**it), &uses));
            }
        }
    }
    misses
}

/// How far apart the sizes of two floats are, as a part of the larger.
pub fn gap(a: Value, b: Value) -> f32 {
    analysis::explain::separation([a, b].map(|it| it.bits << 1 >> 1)) as f32
}

fn compare(shaders: [&Shader; 2], [original, port]: &[Vec<(Value, Site)>; 2]) -> Vec<NearMiss> {
    let has = |all: &[(Value, Site)], value| all.iter().any(|it| gap(it.0, value) < NEAR.start);
    let miss = |(value, site): &(Value, Site)| {
        let gaps = original.iter().map(|own| (gap(own.0, *value), own));
        let (gap, (near, near_site)) = gaps.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let is_near = NEAR.contains(&gap) && (gap < VERY_NEAR || !has(port, *near));
        (is_near && !is_in_interval(shaders[0], *value)).then(|| NearMiss {
            original: *near,
            original_code: quote::code(shaders[0], near_site),
            port: *value,
            port_code: quote::code(shaders[1], site),
        })
    };
    port.iter().filter_map(miss).collect()
}

/// Whether a literal of the original's may be this very number, printed with six decimals.
fn is_in_interval(original: &Shader, value: Value) -> bool {
    let mut ranges = original.intervals().iter().map(|it| it.range());
    ranges.any(|it| it.contains(&value.number()) || it.contains(&-value.number()))
}

/// What to tell of each shader of the original that is a listing with six decimals.
pub fn interval_notes(original: &Setup) -> Vec<String> {
    let mut seen = FxHashSet::default();
    let shaders = original.scene.stages().map(|it| &it.shader);
    let listings = shaders.filter(|it| !it.intervals().is_empty() && seen.insert(Arc::as_ptr(it)));
    let note = |shader: &Arc<Shader>| {
        format!(
            "{} has literals with six decimals. Each is an interval, so a constant of the port may be up to 5e-7 away. The bytecode has the lost digits.",
            shader.name()
        )
    };
    listings.map(note).collect()
}

/// Each float constant of a shader, with its first use.
fn uses(setup: &Setup, pass: usize, stage: Stage, shader: &Shader) -> Vec<(Value, Site)> {
    /// Comparing all with all stays quick up to here; tables are longer, code is not.
    const MOST: usize = 4096;
    let all: Vec<(u32, Site)> = match shader.dxbc().map(|dxbc| &dxbc.program) {
        Some(program) => {
            let immediates =
                program.constants().map(|(number, it)| (it.literal, Site::Instruction(number)));
            let table = program.immediate_buffer().as_flattened().iter().map(|&bits| {
                (
                    Literal::new(bits, translator::ValueType::Bits),
                    Site::Operation("icb".into(), None),
                )
            });
            let float = |(literal, site)| match literal {
                Literal::Float(bits) => Some((bits, site)),
                Literal::Integer(_) | Literal::Double(_) => None,
            };
            immediates.chain(table).filter_map(float).collect()
        }
        None => {
            let scene = shaders::lower(&setup.scene).ok();
            let mut stages = scene.iter().flat_map(|scene| scene.passes[pass].stages());
            let module = stages.find(|it| it.stage == stage);
            let used =
                module.and_then(|it| instrument::literals(&it.shader).ok()).unwrap_or_default();
            used.into_iter().map(|it| (it.bits, Site::Operation(it.operation, it.source))).collect()
        }
    };
    let mut seen = FxHashSet::default();
    let first_uses = all
        .into_iter()
        .filter(|&(bits, _)| f32::from_bits(bits).is_normal() && seen.insert(bits << 1));
    first_uses
        .take(MOST)
        .map(|(bits, site)| (Value { scalar: Scalar::Float, bits }, site))
        .collect()
}
