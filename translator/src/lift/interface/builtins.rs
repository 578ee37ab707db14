//! Built-in variables.

use crate::lift::Lifter;
use crate::lift::writer::{Arg, FLOAT, Id, vector};
use d3d11::Stage;
use spirv::{BuiltIn, Capability, Decoration, StorageClass};

fn capability(builtin: BuiltIn, stage: Stage) -> Capability {
    match (builtin, stage) {
        (BuiltIn::BaseVertex | BuiltIn::BaseInstance, _) => Capability::DrawParameters,
        (BuiltIn::ClipDistance, _) => Capability::ClipDistance,
        (BuiltIn::CullDistance, _) => Capability::CullDistance,
        (BuiltIn::SampleId, _) => Capability::SampleRateShading,
        (BuiltIn::FragStencilRefEXT, _) => Capability::StencilExportEXT,
        (BuiltIn::FullyCoveredEXT, _) => Capability::FragmentFullyCoveredEXT,
        (BuiltIn::PrimitiveId, Stage::Pixel) | (BuiltIn::Layer, Stage::Geometry) => {
            Capability::Geometry
        }
        (BuiltIn::Layer, _) => Capability::ShaderLayer,
        (BuiltIn::ViewportIndex, Stage::Geometry) => Capability::MultiViewport,
        (BuiltIn::ViewportIndex, _) => Capability::ShaderViewportIndex,
        (BuiltIn::PointSize, Stage::Geometry) => Capability::GeometryPointSize,
        (BuiltIn::PointSize, Stage::Domain) => Capability::TessellationPointSize,
        _ => Capability::Shader,
    }
}

impl Lifter<'_> {
    /// The variable of a built-in, which is declared on first use.
    pub(super) fn builtin(&mut self, builtin: BuiltIn, class: StorageClass, ty: Id) -> Id {
        let (w, stage, known) = (self.w, self.program.stage, &mut self.interface.builtins);
        if let Some(&(.., variable)) = known.iter().find(|it| (it.0, it.1) == (builtin, class)) {
            return variable;
        }
        let variable = w.variable(class, ty, None);
        w.require(capability(builtin, stage));
        w.decorate(variable, Decoration::BuiltIn, &[builtin as u32]);
        match (builtin, stage) {
            (BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner, _) => {
                w.decorate(variable, Decoration::Patch, &[]);
            }
            (BuiltIn::PrimitiveId | BuiltIn::SampleId, Stage::Pixel) => {
                w.decorate(variable, Decoration::Flat, &[]);
            }
            _ => {}
        }
        known.push((builtin, class, variable));
        variable
    }

    pub fn load_builtin(&mut self, builtin: BuiltIn, ty: Id) -> Id {
        self.w.load(ty, self.builtin(builtin, StorageClass::Input, ty))
    }

    pub(super) fn store_builtin(&mut self, builtin: BuiltIn, ty: Id, value: impl Arg) {
        self.w.store(self.builtin(builtin, StorageClass::Output, ty), value);
    }

    /// A pointer to one of the `length` elements of a built-in array.
    pub(super) fn builtin_element(
        &mut self,
        (builtin, class): (BuiltIn, StorageClass),
        (element, length): (Id, u32),
        index: impl Arg,
    ) -> Id {
        let array = self.builtin(builtin, class, self.w.array(element, length));
        self.w.chain(class, element, array, &[index.id(self.w)])
    }

    /// A pointer to a position: that of `vertex` if there are several.
    pub(super) fn position(
        &mut self,
        class: StorageClass,
        vertices: Option<u32>,
        vertex: Option<Id>,
    ) -> Id {
        let ty = vector(FLOAT, 4);
        match vertices.zip(vertex) {
            Some((count, vertex)) => {
                self.builtin_element((BuiltIn::Position, class), (ty, count), vertex)
            }
            None => self.builtin(BuiltIn::Position, class, ty),
        }
    }
}
