//! Runs no more of a side than its suspects need.

use crate::judge::{Plane, PlaneKind};
use casefile::Setup;
use d3d11::{Binding, Contents, Pass, ResourceId, Scene, Texture};
use rustc_hash::FxHashSet;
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
    /// The passes up to the last that writes this output.
    Buffer(usize),
    /// All of it.
    Whole,
}

impl Scope {
    /// What one pixel of a plane depends on.
    pub fn of(plane: &Plane, pixel: u32) -> Self {
        match plane.origin {
            PlaneKind::Vertex { .. } => Self::Vertices,
            PlaneKind::Field { output } => Self::Buffer(output),
            PlaneKind::Texture { samples, .. } => {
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
            (Self::Buffer(a), Self::Buffer(b)) if a == b => self,
            (Self::Vertices, scope @ (Self::Vertices | Self::Window(_)))
            | (scope @ Self::Window(_), Self::Vertices) => scope,
            _ => Self::Whole,
        }
    }

    /// A setup that gives the same results within this scope.
    pub fn narrow(self, whole: &Arc<Setup>) -> Arc<Setup> {
        if let Self::Buffer(output) = self {
            return Arc::new(up_to(whole, output));
        }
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
        if let Self::Window([.., bottom]) = self {
            drop_rows(&mut setup.scene, bottom);
        }
        Arc::new(setup)
    }
}

/// Cuts plain targets off below a row, to spare their upload and readback. The pixels above keep
/// their places: moving a window to the origin would change how they round.
fn drop_rows<S>(scene: &mut Scene<S>, rows: u32) {
    let targets: FxHashSet<_> = scene.passes.iter().flat_map(d3d11::Pass::written).collect();
    let is_plain = |id: &ResourceId| {
        let desc = scene.resources[id.0].contents.desc();
        desc.is_some_and(|it| [it.mips, it.layers, it.samples] == [1; 3])
    };
    // A copy needs both its textures in one size, and a depth buffer that is only tested is not among these.
    let fits = |pass: &Pass<S>| match pass {
        Pass::Draw { draw, .. } => {
            draw.depth.iter().all(|(view, _)| targets.contains(&view.resource))
        }
        _ => false,
    };
    if !targets.iter().all(is_plain) || !scene.passes.iter().all(fits) {
        return;
    }
    for id in targets {
        match &mut scene.resources[id.0].contents {
            Contents::Cleared(desc, _) => desc.size[1] = desc.size[1].min(rows),
            Contents::Texture(Texture { desc, bytes }) if rows < desc.size[1] => {
                desc.size[1] = rows;
                *bytes = bytes[..desc.byte_len()].into();
            }
            _ => {}
        }
    }
}

/// A setup that stops once one output is complete, as that of an early frame soon is.
fn up_to(whole: &Setup, output: usize) -> Setup {
    let mut setup = whole.clone();
    if let Some(output) = whole.outputs.get(output) {
        let is_wanted = |id| id == output.resource || Some(id) == output.counter;
        let last =
            whole.scene.passes.iter().rposition(|pass| pass.written().into_iter().any(is_wanted));
        setup.scene.passes.truncate(last.map_or(0, |last| last + 1));
    }
    setup
}

/// Whether no shader reads what a pass writes, and each row of a plane is a row of its target.
fn has_independent_pixels(setup: &Setup) -> bool {
    let scene = &setup.scene;
    let written: FxHashSet<_> = scene.passes.iter().flat_map(d3d11::Pass::written).collect();
    let mut bindings = scene.stages().flat_map(|it| &it.bindings);
    let feeds_back = bindings.any(|(_, binding)| match binding {
        Binding::Buffer(view) => written.contains(&view.resource),
        Binding::Texture(view) => written.contains(&view.resource),
        Binding::Sampler(_) => false,
    });
    let mut descs = written.iter().filter_map(|id| scene.resources[id.0].contents.desc());
    !feeds_back && descs.all(|desc| desc.size[2] == 1)
}
