//! The differences between two shaders that their programs do not show.

use super::{Arrays, lanes::counterpart};
use crate::{Interface, Language, ResourceKind, Shader, SystemValue, Varying};
use d3d11::{Scalar, Stage};
use ir::Error;

/// An error if the shaders ask different things of the pipeline, which their programs do not show.
pub fn check_effects(sides: [&Shader; 2]) -> Result<(), Error> {
    let [original, port] = sides;
    let promise = port.effects().depth_promise;
    let difference = if original.stage() != port.stage() {
        "of another stage"
    } else if original.effects().tests_early != port.effects().tests_early {
        "that tests depth at another time"
    } else if promise.is_some() && promise != original.effects().depth_promise {
        "that makes a promise of its own about depth"
    } else if shades_samples(original) != shades_samples(port) {
        "that shades at another rate"
    } else if clears_shared(original) && !clears_shared(port) {
        "that does not clear shared memory as WGSL does"
    } else if sides.iter().any(|it| packs_attributes(it)) {
        "with vertex attributes that share a location"
    } else if !agree(&port.interface().outputs, &original.interface().outputs) {
        "that gives an output another type"
    } else {
        return Ok(());
    };
    Err(Error::Unsupported(format!("a port {difference}")))
}

/// An error if one input layout and one set of views cannot feed both. The views among `arrays` can.
pub fn check_interfaces([original, port]: [&Shader; 2], arrays: &Arrays) -> Result<(), Error> {
    let (theirs, ours) = (original.interface(), port.interface());
    let difference = if !port.moved_from(original).is_empty() {
        "that moves an input or output to another register"
    } else if !agree(&ours.inputs, &theirs.inputs) {
        "that gives an input another type"
    } else if !has_views_of(ours, theirs, arrays) || !has_views_of(theirs, ours, arrays) {
        "that gives a view another type"
    } else {
        return Ok(());
    };
    Err(Error::Unsupported(format!("a port {difference}")))
}

fn shades_samples(shader: &Shader) -> bool {
    let is_index = |it: &Varying| it.system == Some(SystemValue::SampleIndex) && it.used != 0;
    shader.interface().inputs.iter().any(|it| it.interpolation.sample || is_index(it))
}

/// Its program takes that memory to start undefined, which claims too little of an original.
fn clears_shared(shader: &Shader) -> bool {
    shader.language() == Language::Wgsl
        && shader.program().is_ok_and(|it| !it.header.shared.is_empty())
}

fn packs_attributes(shader: &Shader) -> bool {
    let mut inputs = shader.interface().inputs.iter();
    shader.stage() == Stage::Vertex && inputs.any(|it| it.is_user() && it.component() != 0)
}

/// Whether varyings of the same semantic have types that one can stand for the other in.
fn agree(ours: &[Varying], theirs: &[Varying]) -> bool {
    let mut pairs = ours.iter().filter_map(|own| Some((own, counterpart(own, theirs)?)));
    pairs.all(|(own, other)| match own.system {
        Some(SystemValue::Target) => own.scalar == other.scalar,
        Some(_) => true,
        None => own.used == 0 || (own.scalar == Scalar::Float) == (other.scalar == Scalar::Float),
    })
}

fn has_views_of(own: &Interface, other: &Interface, arrays: &Arrays) -> bool {
    let texel = |kind| match kind {
        ResourceKind::Texture { shape, scalar, .. } => Some((Some(shape), scalar)),
        ResourceKind::Typed(scalar) => Some((None, scalar)),
        _ => None,
    };
    let mut views = own.resources.iter().filter(|it| !arrays.contains_key(&it.register));
    views.all(|it| other.resource(it.register).is_none_or(|to| texel(it.kind) == texel(to.kind)))
}
