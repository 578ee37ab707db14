//! Finds what a port has of its own, and whether that can show in what it puts out.

use crate::judge::Observed;
use casefile::{Channels, Run, Setup};
use d3d11::{Bound, Pass, RegisterClass, ResourceId, Stage, Target};
use shaders::Shader;
use std::{collections::BTreeSet, convert::Infallible, sync::Arc};

pub fn shaders_of(setup: &Setup) -> impl Iterator<Item = &Arc<Shader>> {
    setup.scene.stages().map(|bound| &bound.shader)
}

/// Whether two sides run the very same shaders on the same resources, in the same state.
pub fn is_same(original: &Setup, port: &Setup) -> bool {
    let [original, port] = [original, port]
        .map(|side| side.scene.try_map(|_, it| Ok::<_, Infallible>(Arc::as_ptr(&it.shader))));
    original == port
}

/// The shaders that a port has in place of the original's, each once.
pub fn own_shaders<'a>(original: &Setup, port: &'a Setup) -> Vec<&'a Arc<Shader>> {
    let mut seen: BTreeSet<_> = shaders_of(original).map(Arc::as_ptr).collect();
    shaders_of(port).filter(|shader| seen.insert(Arc::as_ptr(shader))).collect()
}

/// The shaders that lead to a compared output which the run changed; with `any_output`, to any.
pub fn shown(side: &Observed, any_output: bool) -> Vec<&Arc<Shader>> {
    let setup = &side.setup;
    leading_to(setup, |index| {
        let output = &setup.outputs[index];
        any_output
            || output.counter.is_some()
            || setup.scene.resources[output.resource.0].contents.bytes() != side.resources[index]
    })
}

/// The shaders that lead to a compared output which is `wanted`, by its index. A vertex shader's
/// own outputs count too.
pub fn leading_to(setup: &Setup, wanted: impl Fn(usize) -> bool) -> Vec<&Arc<Shader>> {
    let scene = &setup.scene;
    let outputs = setup.outputs.iter().enumerate().filter(|&(at, it)| it.compared && wanted(at));
    let mut needed: BTreeSet<_> = outputs.map(|(_, output)| output.resource).collect();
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

/// Whether a draw can change RGB that is compared, and its run does not say that it will not. To
/// change alpha alone then shows too little.
pub fn expects_rgb(run: &Run, setup: &Setup) -> bool {
    let is_compared = |target: &Target| {
        let stored = target.view.format.stored_channels()[..3].contains(&true);
        let mut outputs = setup.outputs.iter().filter(|it| it.resource == target.view.resource);
        stored
            && outputs
                .any(|it| it.compared && it.channels.0 & target.write_mask & Channels::RGB.0 != 0)
    };
    let draws_rgb = |pass: &Pass<_>| matches!(pass, Pass::Draw { draw, .. } if draw.targets.values().any(is_compared));
    run.unchanged.0 & Channels::RGB.0 == 0 && setup.scene.passes.iter().any(draws_rgb)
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
