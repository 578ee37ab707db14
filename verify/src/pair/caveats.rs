//! What generated scenes cannot show: no pixel of theirs fails a depth or stencil test, each
//! multisampled texture has four samples, and the vertices of a vertex shader are not drawn.

use crate::verdict::{Doubt, Party};
use d3d11::RegisterClass;
use shaders::{Shader, SystemValue, Varying};
use std::sync::Arc;

/// Each way in which the sides' code differs that could matter in another scene.
pub fn static_caveats(sides: &[Arc<Shader>; 2]) -> Vec<Doubt> {
    let [original, port] = sides.each_ref().map(|it| it.effects());
    let count = (original.counts_samples && !port.counts_samples).then_some(Doubt::SampleCount);
    of_declarations(sides).chain(count).collect()
}

/// Those that rest on what the sides declare, which no proof of their code settles.
pub fn of_declarations(sides: &[Arc<Shader>; 2]) -> impl Iterator<Item = Doubt> {
    let [original, port] = sides.each_ref().map(|it| it.effects().depth_promise);
    let promise = (port.is_some() && port != original).then_some(Doubt::DepthPromise);
    early_tests(sides).into_iter().chain(promise).chain(steering(sides))
}

/// The outputs that hide or move primitives, of which the port writes more than the original.
fn steering(sides: &[Arc<Shader>; 2]) -> impl Iterator<Item = Doubt> {
    use SystemValue::*;
    [ClipDistance, CullDistance, RenderTargetArrayIndex, ViewportArrayIndex].into_iter().filter_map(
        |system| {
            let [theirs, mut ours] = sides.each_ref().map(|side| {
                side.interface().outputs.iter().filter(move |it| it.system == Some(system))
            });
            let [wanted, own] =
                [theirs, ours.clone()].map(|it| it.map(Varying::width).sum::<u32>());
            let name = ours.next_back().filter(|_| own > wanted)?.semantic.name();
            Some(Doubt::MoreSteering { semantic: name.into(), original: wanted, port: own })
        },
    )
}

/// Says so if only one side forces early tests, and that can matter.
fn early_tests(sides: &[Arc<Shader>; 2]) -> Option<Doubt> {
    let side = match sides.each_ref().map(|it| it.effects().tests_early) {
        [true, false] => Party::Original,
        [false, true] => Party::Port,
        _ => return None,
    };
    let effect = sides.iter().find_map(|it| effect(it))?;
    Some(Doubt::EarlyTests { side, effect })
}

/// What a shader does whose outcome depends on when the tests run.
fn effect(shader: &Shader) -> Option<&'static str> {
    let interface = shader.interface();
    if interface.resources.iter().any(|it| it.register.class == RegisterClass::Unordered) {
        return Some("uses a UAV");
    }
    let written = interface.outputs.iter().find_map(|output| match output.system? {
        SystemValue::Depth => Some("writes depth"),
        SystemValue::Coverage => Some("writes coverage"),
        SystemValue::StencilRef => Some("writes the stencil reference"),
        _ => None,
    });
    written.or(shader.effects().discards.then_some("discards"))
}
