//! Describes a module's inputs and outputs, once they are flat.

use super::{Editor, Variable, flatten::per_vertex};
use crate::{Cause, Interpolation, SystemValue, Varying};
use d3d11::{Scalar, Semantic, Stage};
use rspirv::spirv::{BuiltIn, Decoration, StorageClass};

#[derive(Default)]
pub(super) struct Varyings {
    pub inputs: Vec<Varying>,
    pub outputs: Vec<Varying>,
    pub has_patch_data: bool,
}

pub(super) fn reflect(editor: &Editor, stage: Stage, idle: &[Variable]) -> Result<Varyings, Cause> {
    let used = editor.used_ids();
    let mut found = Varyings::default();
    for variable in editor.variables() {
        let list = match variable.class {
            StorageClass::Input => &mut found.inputs,
            StorageClass::Output => &mut found.outputs,
            _ => continue,
        };
        let is_used = used.contains(&variable.id) && idle.iter().all(|it| it.id != variable.id);
        if let Some(built_in) = editor.built_in_of(variable.id) {
            list.extend(system(editor, stage, variable, built_in).filter(|_| is_used));
        } else if editor.has(variable.id, Decoration::Patch) {
            found.has_patch_data = true;
        } else if let Some(location) = editor.number(variable.id, Decoration::Location) {
            let varying = user(editor, stage, variable, location)?;
            list.push(Varying { used: if is_used { varying.mask } else { 0 }, ..varying });
        }
    }
    for list in [&mut found.inputs, &mut found.outputs] {
        list.sort_by_key(Varying::order);
    }
    Ok(found)
}

fn user(
    editor: &Editor,
    stage: Stage,
    variable: Variable,
    location: u32,
) -> Result<Varying, Cause> {
    let id = variable.id;
    let (scalar, width) = editor.lanes(per_vertex(editor, stage, variable).0).ok_or_else(|| {
        Cause::Unsupported(format!(
            "an input or output that is not 32-bit, at location {location},"
        ))
    })?;
    let component = editor.number(id, Decoration::Component).unwrap_or(0);
    let (semantic, system, location) =
        if (stage, variable.class) == (Stage::Pixel, StorageClass::Output) {
            // The second source of dual-source blending is Direct3D's second target.
            let target = location.saturating_add(editor.number(id, Decoration::Index).unwrap_or(0));
            (Semantic::new("SV_TARGET", target), Some(SystemValue::Target), target)
        } else {
            (Varying::own_semantic(location, component), None, location)
        };
    let mask = ((1 << width) - 1) << (component % 4);
    Ok(Varying {
        name: editor.name(id).map(str::to_owned),
        semantic,
        system,
        location: Some(location),
        mask,
        used: mask,
        scalar,
        interpolation: Interpolation {
            flat: editor.has(id, Decoration::Flat),
            no_perspective: editor.has(id, Decoration::NoPerspective),
            centroid: editor.has(id, Decoration::Centroid),
            sample: editor.has(id, Decoration::Sample),
        },
    })
}

/// A built-in as Direct3D knows it, if its signatures have such a thing.
fn system(editor: &Editor, stage: Stage, variable: Variable, built_in: BuiltIn) -> Option<Varying> {
    use {
        Scalar::{Float, Uint},
        SystemValue as Value,
    };
    let (name, system, scalar, mask) = match built_in {
        BuiltIn::Position | BuiltIn::FragCoord => ("SV_POSITION", Value::Position, Float, 0b1111),
        BuiltIn::ClipDistance => ("SV_CLIPDISTANCE", Value::ClipDistance, Float, 1),
        BuiltIn::CullDistance => ("SV_CULLDISTANCE", Value::CullDistance, Float, 1),
        BuiltIn::Layer => ("SV_RENDERTARGETARRAYINDEX", Value::RenderTargetArrayIndex, Uint, 1),
        BuiltIn::ViewportIndex => ("SV_VIEWPORTARRAYINDEX", Value::ViewportArrayIndex, Uint, 1),
        BuiltIn::VertexIndex => ("SV_VERTEXID", Value::VertexId, Uint, 1),
        BuiltIn::InstanceIndex => ("SV_INSTANCEID", Value::InstanceId, Uint, 1),
        BuiltIn::PrimitiveId => ("SV_PRIMITIVEID", Value::PrimitiveId, Uint, 1),
        BuiltIn::FrontFacing => ("SV_ISFRONTFACE", Value::IsFrontFace, Uint, 1),
        BuiltIn::SampleId => ("SV_SAMPLEINDEX", Value::SampleIndex, Uint, 1),
        BuiltIn::FragDepth => ("SV_DEPTH", Value::Depth, Float, 1),
        BuiltIn::SampleMask => ("SV_COVERAGE", Value::Coverage, Uint, 1),
        BuiltIn::FragStencilRefEXT => ("SV_STENCILREF", Value::StencilRef, Uint, 1),
        _ => return None,
    };
    let mask = match editor.ty(per_vertex(editor, stage, variable).0) {
        super::Type::Array { count: Some(count), .. } if scalar == Float => (1 << count.min(4)) - 1,
        _ => mask,
    };
    Some(Varying {
        name: editor.name(variable.id).map(str::to_owned),
        semantic: Semantic::new(name, 0),
        system: Some(system),
        location: None,
        mask,
        used: mask,
        scalar,
        interpolation: Interpolation::default(),
    })
}
