//! Names the inputs and outputs that a module logs.

use super::Lane;
use crate::instrument::{CapturedWord, LogPointKind, Place};
use crate::{Interface, Shader, Varying, link::moved_inputs};
use d3d11::Semantic;

/// Where the module of a shader has its inputs and outputs.
pub struct Wiring<'a> {
    interface: &'a Interface,
    /// For each input that linking moved, its own place and its place in the module.
    moved: Vec<[(u32, u32); 2]>,
}

impl<'a> Wiring<'a> {
    /// That of a shader which is linked to the stage `before` it.
    pub fn new(shader: &'a Shader, before: Option<&Shader>) -> Self {
        let moved = before.map(|before| moved_inputs(before, shader)).unwrap_or_default();
        Self { interface: shader.interface(), moved }
    }

    /// The input that a logged lane belongs to, and which of its lanes that is.
    pub fn input(&self, kind: &LogPointKind, lane: usize) -> Option<(&'a Varying, usize)> {
        let inputs = &self.interface.inputs;
        match *kind {
            LogPointKind::System(system) => {
                Some((inputs.iter().find(|it| it.system == Some(system))?, lane))
            }
            LogPointKind::Input(location, first) => {
                let moved = self.moved.iter().find(|[_, to]| *to == (location, first));
                let (location, first) = moved.map_or((location, first), |[from, _]| *from);
                at(inputs, location, first + lane as u32)
            }
            _ => None,
        }
    }

    pub(super) fn output(&self, word: CapturedWord) -> Option<Lane> {
        let semantic = match word.place {
            Place::Position => Semantic::new("SV_Position", 0),
            Place::Clip(index) => Semantic::new("SV_ClipDistance", index),
            Place::Cull(index) => Semantic::new("SV_CullDistance", index),
            Place::Layer => Semantic::new("SV_RenderTargetArrayIndex", 0),
            Place::Viewport => Semantic::new("SV_ViewportArrayIndex", 0),
            Place::Depth => Semantic::new("SV_Depth", 0),
            Place::Location(location) => {
                let (own, lane) = at(&self.interface.outputs, location, word.component)?;
                return Some((own.semantic.clone(), lane));
            }
        };
        Some((semantic, word.component as usize))
    }
}

/// The varying that has a component of a location, and which of its lanes that is.
fn at(varyings: &[Varying], location: u32, component: u32) -> Option<(&Varying, usize)> {
    let own = varyings
        .iter()
        .find(|it| it.location == Some(location) && it.mask >> component & 1 != 0)?;
    Some((own, (component - own.component()) as usize))
}
