//! Finds the shaders whose work can show in what a side puts out.

use crate::judge::Observed;
use d3d11::{Bound, Pass, RegisterClass, ResourceId, Stage};
use shaders::Shader;
use std::{collections::BTreeSet, sync::Arc};

/// The shaders that lead to an output which the run changed; with `any_output`, to any. A vertex
/// shader's own outputs count too.
pub fn shown(side: &Observed, any_output: bool) -> Vec<&Arc<Shader>> {
    let (setup, scene) = (&side.setup, &side.setup.scene);
    let outputs = setup.outputs.iter().zip(&side.resources).filter(|(output, after)| {
        any_output
            || output.counter.is_some()
            || scene.resources[output.resource.0].contents.bytes() != **after
    });
    let mut needed: BTreeSet<_> = outputs.map(|(output, _)| output.resource).collect();
    let mut shown = Vec::new();
    for pass in scene.passes.iter().rev() {
        let matters = pass.written().iter().any(|id| needed.contains(id));
        let discards = matches!(pass, Pass::Draw { draw, .. } if draw.rasterizer.discard);
        let shows = |bound: &&Bound<_>| match bound.stage {
            Stage::Vertex if setup.vertex_outputs.is_some() => true,
            Stage::Pixel => matters && !discards,
            _ => matters && (!discards || has_unordered_access(pass)),
        };
        let before = shown.len();
        shown.extend(pass.stages().iter().filter(shows).map(|bound| &bound.shader));
        if matters || shown.len() > before {
            needed.extend(read(pass));
        }
    }
    shown
}

fn has_unordered_access<S>(pass: &Pass<S>) -> bool {
    let before_pixels = pass.stages().iter().filter(|bound| bound.stage != Stage::Pixel);
    before_pixels
        .flat_map(|bound| bound.bindings.keys())
        .any(|it| it.class == RegisterClass::Unordered)
}

/// The resources that a pass's results may depend on.
fn read<S>(pass: &Pass<S>) -> Vec<ResourceId> {
    let bindings = pass.stages().iter().flat_map(|bound| bound.bindings.values());
    let mut read: Vec<_> = bindings.flat_map(|binding| binding.resources()).collect();
    match pass {
        Pass::Draw { draw, .. } => {
            read.extend(draw.streams.values().map(|stream| stream.resource));
            read.extend(draw.indices.map(|indices| indices.resource));
            read.extend(draw.depth.iter().map(|(view, _)| view.resource));
        }
        Pass::Copy { from, .. } => read.push(*from),
        Pass::Dispatch { .. } => {}
    }
    read
}
