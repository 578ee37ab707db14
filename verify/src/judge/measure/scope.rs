//! Runs no more of a side than its suspects need.

use crate::judge::{Origin, Plane};
use casefile::Setup;
use d3d11::{Binding, Pass, RegisterClass};
use std::sync::Arc;

/// Windows hold whole blocks of this size, so that each pixel keeps its neighbours.
const BLOCK: u32 = 4;

/// The part of a side's work that some samples depend on.
#[derive(Clone, Copy)]
pub enum Scope {
    /// The stages before the rasteriser.
    Vertices,
    /// Those, and the pixels inside a scissor rectangle.
    Window([u32; 4]),
    /// All of it.
    Whole,
}

impl Scope {
    /// What one pixel of a plane depends on.
    pub fn of(plane: &Plane, pixel: u32) -> Self {
        match plane.origin {
            Origin::Vertex { .. } => Self::Vertices,
            Origin::Field { .. } => Self::Whole,
            Origin::Texture { samples, .. } => {
                let at = [pixel % plane.width / samples, pixel / plane.width];
                let [left, top] = at.map(|it| it - it % BLOCK);
                Self::Window([left, top, left + BLOCK, top + BLOCK])
            }
        }
    }

    pub fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Window(a), Self::Window(b)) => {
                Self::Window([a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])
            }
            (Self::Vertices, scope) | (scope, Self::Vertices) => scope,
            _ => Self::Whole,
        }
    }

    /// A setup that gives the same results within this scope.
    pub fn narrow(self, whole: &Arc<Setup>) -> Arc<Setup> {
        if matches!(self, Self::Whole) || !has_independent_pixels(whole) {
            return whole.clone();
        }
        let mut setup = Setup::clone(whole);
        for pass in &mut setup.scene.passes {
            let Pass::Draw { draw, .. } = pass else { continue };
            if let Self::Window(a) = self {
                let b = draw.rasterizer.scissor.unwrap_or(a);
                let (left, top) = (a[0].max(b[0]), a[1].max(b[1]));
                let (right, bottom) = (a[2].min(b[2]).max(left), a[3].min(b[3]).max(top));
                draw.rasterizer.scissor = Some([left, top, right, bottom]);
            } else {
                draw.rasterizer.discard = true;
                setup.outputs.clear();
            }
        }
        Arc::new(setup)
    }
}

/// Whether no shader reads what a pass writes, and each row of a plane is a row of its target.
fn has_independent_pixels(setup: &Setup) -> bool {
    let scene = &setup.scene;
    let mut written = vec![false; scene.resources.len()];
    for pass in &scene.passes {
        match pass {
            Pass::Draw { draw, .. } => {
                let targets = draw.targets.values().map(|target| &target.view);
                for view in targets.chain(draw.depth.as_ref().map(|(view, _)| view)) {
                    written[view.resource.0] = true;
                }
            }
            Pass::Copy { to, .. } => written[to.0] = true,
            Pass::Dispatch { .. } => return false,
        }
    }
    let mut bindings = scene.passes.iter().flat_map(Pass::stages).flat_map(|it| &it.bindings);
    let feeds_back = bindings.any(|(register, binding)| {
        register.class == RegisterClass::Unordered
            || matches!(binding, Binding::Texture(view) if written[view.resource.0])
    });
    let mut descs = scene
        .resources
        .iter()
        .zip(&written)
        .filter_map(|(it, &is_written)| it.contents.desc().filter(|_| is_written));
    !feeds_back && descs.all(|desc| desc.size[2] == 1)
}
