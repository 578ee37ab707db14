//! Where a NaN began.

use super::{NanOrigin, quote, records, shading::Shading};
use crate::judge::{self, Plane};
use d3d11::Scalar;
use diff::Value;
use rustc_hash::FxHashSet;
use shaders::dataflow::{Origin, Site, Trace, is_nan, lane_name};

/// The most inputs that are named.
const INPUTS_SHOWN: usize = 3;

/// The origin of the NaN at `node`, which ends up in `plane`.
pub fn origin(
    shading: &Shading,
    trace: &Trace,
    mut node: usize,
    plane: &Plane,
    in_port: bool,
) -> NanOrigin {
    let is_made_nan = |node: &usize| is_nan(trace.nodes[*node].value);
    while let Some(parent) = trace.nodes[node].parents().find(is_made_nan) {
        node = parent;
    }
    let made = &trace.nodes[node];
    NanOrigin {
        in_port,
        effect: effect(shading, plane),
        operation: made.operation(),
        code: quote::code(shading.shader(), &made.site),
        received: made.received(),
        inputs: inputs(trace, node),
    }
}

fn effect(shading: &Shading, plane: &Plane) -> String {
    let has_nan = |texel: &[u32; 4]| {
        plane.scalar == Scalar::Float && texel.iter().any(|&bits| f32::from_bits(bits).is_nan())
    };
    let (count, all) =
        (plane.texels().iter().filter(|it| has_nan(it)).count(), plane.texels().len());
    let is_position = records::positions(shading).is_some_and(|it| it.name == plane.name);
    match plane.origin {
        _ if is_position && plane.height() > 1 => {
            let instances = plane.texels().chunks(plane.width as usize);
            let lost = instances.filter(|vertices| vertices.iter().all(has_nan)).count();
            match lost {
                0 => format!("{count} of {all} vertices vanish"),
                _ => format!("{lost} of {} records vanish", plane.height()),
            }
        }
        _ if is_position => format!("{count} of {all} vertices vanish"),
        _ if count == 0 => "an output is NaN".into(),
        judge::PlaneKind::Vertex { .. } => format!("{count} of {all} vertices have a NaN output"),
        judge::PlaneKind::Texture { .. } => format!("{count} of {all} pixels are NaN"),
        judge::PlaneKind::Field { .. } => format!("{count} of {all} values are NaN"),
    }
}

/// The inputs and constants that a node depends on, the nearest first.
fn inputs(trace: &Trace, node: usize) -> Vec<(String, Value)> {
    let (mut pending, mut seen) = (std::collections::VecDeque::from([node]), FxHashSet::default());
    let mut found: Vec<(String, Value)> = Vec::new();
    while let Some(node) = pending.pop_front().filter(|_| found.len() < INPUTS_SHOWN) {
        for operand in &trace.nodes[node].operands {
            let name = match &operand.origin {
                Origin::Named(name) => Some((name.to_string(), operand.value)),
                &Origin::Node(parent) => {
                    pending.extend(seen.insert(parent).then_some(parent));
                    let parent = &trace.nodes[parent];
                    match &*parent.site {
                        Site::Input(lane) => Some((lane_name(lane), parent.value)),
                        _ => None,
                    }
                }
                Origin::Literal | Origin::Unknown => None,
            };
            let name = name.filter(|name| !found.contains(name));
            found.extend(name);
        }
    }
    found.truncate(INPUTS_SHOWN);
    found
}
