//! What a pass writes.

use d3d11::{Binding, Pass, RegisterClass, ResourceId};

/// What a pass may change.
pub fn written<S>(pass: &Pass<S>) -> Vec<ResourceId> {
    let mut written = match pass {
        Pass::Draw { draw, .. } => {
            let depth =
                draw.depth.iter().filter(|(_, state)| state.depth_write || state.stencil.is_some());
            let views =
                draw.targets.values().map(|target| &target.view).chain(depth.map(|it| &it.0));
            views.map(|view| view.resource).collect()
        }
        Pass::Dispatch { .. } => Vec::new(),
        Pass::Copy { to, .. } => vec![*to],
    };
    let bindings = pass.stages().iter().flat_map(|stage| &stage.bindings);
    for (_, binding) in bindings.filter(|(register, _)| register.class == RegisterClass::Unordered)
    {
        match binding {
            Binding::Buffer(view) => {
                written.extend([view.resource].into_iter().chain(view.counter))
            }
            Binding::Texture(view) => written.push(view.resource),
            Binding::Sampler(_) => {}
        }
    }
    written
}
