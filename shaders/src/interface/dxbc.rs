//! The interface of DXBC: from its declarations, with names and members from any reflection.

use super::*;
use d3d11::{MAX_CONSTANT_BYTES, RegisterClass, Stage};
use translator::{
    BaseType, BindingKind, Declaration, Dxbc, Element, Family, Layout, Opcode, Operand,
    OperandKind, Program, Reflection, Role, SamplerMode, SignatureValue, Slots, Type, TypeClass,
};

impl Interface {
    pub(crate) fn of_dxbc(dxbc: &Dxbc, reflection: Option<&Reflection>) -> Self {
        let program = &dxbc.program;
        let mut declared: Vec<_> = program.declarations().filter_map(resource).collect();
        note_uses(program, &mut declared);
        let mut resources: Vec<_> = declared.into_iter().map(|(_, resource)| resource).collect();
        resources.sort_by_key(|resource| resource.register);
        if let Some(reflection) = reflection {
            resources.iter_mut().for_each(|resource| reflect(resource, reflection));
        }
        let varyings = |elements: &[Element], interpolated: bool| {
            let rasterised = elements.iter().filter(|element| element.stream == 0);
            let mut list: Vec<_> = rasterised
                .map(|element| varying(element, interpolated.then_some(program)))
                .collect();
            list.sort_by_key(Varying::order);
            list
        };
        Self {
            resources,
            inputs: varyings(&dxbc.signatures.inputs, program.stage == Stage::Pixel),
            outputs: varyings(&dxbc.signatures.outputs, false),
            threads: program.declarations().find_map(|declaration| match declaration {
                Declaration::ThreadGroup(size) => Some(*size),
                _ => None,
            }),
        }
    }
}

/// A declared resource, with what operands know it by.
fn resource(declaration: &Declaration) -> Option<((OperandKind, u32), Resource)> {
    let view = |layout: &Layout| match *layout {
        Layout::Raw => ResourceKind::Raw,
        Layout::Structured { stride } => ResourceKind::Structured { stride, counter: false },
        Layout::Typed { dimension, return_types: [first, ..], .. } => match dimension.shape() {
            Some(shape) => ResourceKind::Texture { shape, scalar: first.scalar(), compared: false },
            None => ResourceKind::Typed(first.scalar()),
        },
    };
    let (slots, operand, class, kind) = match declaration {
        Declaration::ConstantBuffer { slots, size, .. } => {
            let size = if *size == 0 { MAX_CONSTANT_BYTES } else { size.saturating_mul(16) };
            (
                slots,
                OperandKind::ConstantBuffer,
                RegisterClass::Constants,
                ResourceKind::Constants { size },
            )
        }
        Declaration::Sampler { slots, mode } => {
            let kind = ResourceKind::Sampler { comparison: *mode == SamplerMode::Comparison };
            (slots, OperandKind::Sampler, RegisterClass::Sampler, kind)
        }
        Declaration::Resource { slots, layout } => {
            (slots, OperandKind::Resource, RegisterClass::Resource, view(layout))
        }
        Declaration::Uav { slots, layout, .. } => {
            (slots, OperandKind::Uav, RegisterClass::Unordered, view(layout))
        }
        _ => return None,
    };
    let &Slots { id, first, last, space } = slots;
    let resource = Resource {
        names: Vec::new(),
        register: Register { class, space, index: first },
        count: last.saturating_sub(first).saturating_add(1),
        kind,
        members: Vec::new(),
        format: None,
        components: None,
        samplers: Vec::new(),
    };
    Some(((operand, id), resource))
}

/// Records what only instructions tell: samplers, comparisons, counters and atomics.
fn note_uses(program: &Program, declared: &mut [((OperandKind, u32), Resource)]) {
    for instruction in &program.instructions {
        let position = |role: Role| {
            let (_, operand): (_, &Operand) = instruction.roles().find(|&(own, _)| own == role)?;
            declared.iter().position(|(key, _)| *key == (operand.kind, operand.index(0)))
        };
        if instruction.opcode.family() == Family::Atomic
            && let Some(at) = position(Role::Memory)
        {
            let counts =
                matches!(instruction.opcode, Opcode::ImmAtomicAlloc | Opcode::ImmAtomicConsume);
            let view = &mut declared[at].1;
            match &mut view.kind {
                ResourceKind::Structured { counter, .. } => *counter |= counts,
                ResourceKind::Typed(scalar) | ResourceKind::Texture { scalar, .. } => {
                    view.format = Some(if *scalar == Scalar::Int {
                        Format::R32Sint
                    } else {
                        Format::R32Uint
                    });
                }
                _ => {}
            }
        } else if let Some(sampler) = position(Role::Sampler)
            && let Some(texture) = position(Role::Resource)
        {
            let Resource { register, kind, .. } = declared[sampler].1;
            let texture = &mut declared[texture].1;
            if !texture.samplers.contains(&register) {
                texture.samplers.push(register);
            }
            if let ResourceKind::Texture { compared, .. } = &mut texture.kind {
                *compared |= kind == ResourceKind::Sampler { comparison: true };
            }
        }
    }
}

fn reflect(resource: &mut Resource, reflection: &Reflection) {
    let Some(binding) = reflection.binding(resource.register) else { return };
    resource.names.push(match binding.count {
        2.. if resource.count == 1 => {
            format!("{}[{}]", binding.name, resource.register.index - binding.register.index)
        }
        _ => binding.name.clone(),
    });
    if let ResourceKind::Typed(_) | ResourceKind::Texture { .. } = resource.kind {
        // A `tbuffer` is a buffer of whole registers, whatever its flags say.
        resource.components =
            Some(binding.components).filter(|_| binding.kind != BindingKind::TextureBuffer);
    }
    let Some(buffer) = reflection.buffer(resource.register) else { return };
    let padded = !matches!(resource.kind, ResourceKind::Structured { .. });
    for variable in &buffer.variables {
        let name = if padded { variable.name.as_str() } else { "" };
        members(&variable.ty, name, variable.offset, padded, &mut resource.members);
    }
    // The code declares only as much as it reads, but any member may be given a value.
    if let ResourceKind::Constants { size } = &mut resource.kind {
        *size = buffer.size.min(MAX_CONSTANT_BYTES).max(*size);
    }
    let limit = match resource.kind {
        ResourceKind::Constants { size } | ResourceKind::Structured { stride: size, .. } => size,
        _ => 0,
    };
    resource.members.retain(|member| member.end().is_some_and(|end| end <= limit));
}

/// Lists the members of a value, and returns its size. In a constant buffer, which is `padded`,
/// each element of an array and each vector of a matrix starts a register.
fn members(ty: &Type, name: &str, offset: u32, padded: bool, list: &mut Vec<Member>) -> u32 {
    let pad = |size: u32| if padded { size.saturating_add(15) & !15 } else { size };
    let span =
        |count: u32, size: u32| pad(size).saturating_mul(count.max(1) - 1).saturating_add(size);
    if ty.class == TypeClass::Struct {
        let mut size = 0;
        for index in (0..ty.elements.max(1)).take(MAX_MEMBERS) {
            if list.len() >= MAX_MEMBERS || index > 0 && size == 0 {
                break;
            }
            let name = if ty.elements == 0 { name.to_owned() } else { format!("{name}[{index}]") };
            let start = offset.saturating_add(pad(size).saturating_mul(index));
            for member in &ty.members {
                let (path, at) =
                    (Member::path(&name, &member.name), start.saturating_add(member.offset));
                size = size.max(
                    member.offset.saturating_add(members(&member.ty, &path, at, padded, list)),
                );
            }
        }
        return span(ty.elements, size);
    }
    let scalar = match ty.base {
        BaseType::Void => return 0,
        BaseType::Bool => MemberScalar::Bool,
        BaseType::Double => MemberScalar::Double,
        BaseType::Int | BaseType::Min12Int | BaseType::Min16Int => MemberScalar::Int,
        BaseType::Uint | BaseType::Min16Uint => MemberScalar::Uint,
        _ => MemberScalar::Float,
    };
    let by_columns = ty.class == TypeClass::ColumnMajorMatrix;
    let (vectors, lanes) = if by_columns { (ty.columns, ty.rows) } else { (ty.rows, ty.columns) };
    let vector = lanes.saturating_mul(scalar.bytes());
    let element = span(vectors, vector);
    let axes = [(ty.elements, pad(element)), (vectors, pad(vector)), (lanes, scalar.bytes())];
    let axes = axes
        .into_iter()
        .filter(|&(count, _)| count > 1)
        .map(|(count, stride)| MemberAxis { count, stride });
    list.push(Member { name: name.to_owned(), offset, scalar, axes: axes.collect() });
    span(ty.elements, element)
}

/// `pixel` is the program, if the element is a pixel shader's input.
fn varying(element: &Element, pixel: Option<&Program>) -> Varying {
    use SignatureValue as Value;
    let system = match element.system_value {
        Value::None => None,
        Value::Position => Some(SystemValue::Position),
        Value::ClipDistance => Some(SystemValue::ClipDistance),
        Value::CullDistance => Some(SystemValue::CullDistance),
        Value::RenderTargetArrayIndex => Some(SystemValue::RenderTargetArrayIndex),
        Value::ViewportArrayIndex => Some(SystemValue::ViewportArrayIndex),
        Value::VertexId => Some(SystemValue::VertexId),
        Value::InstanceId => Some(SystemValue::InstanceId),
        Value::PrimitiveId => Some(SystemValue::PrimitiveId),
        Value::IsFrontFace => Some(SystemValue::IsFrontFace),
        Value::SampleIndex => Some(SystemValue::SampleIndex),
        Value::Target => Some(SystemValue::Target),
        Value::Depth | Value::DepthGreaterEqual | Value::DepthLessEqual => Some(SystemValue::Depth),
        Value::Coverage => Some(SystemValue::Coverage),
        Value::StencilRef => Some(SystemValue::StencilRef),
        _ => Some(SystemValue::Other),
    };
    Varying {
        name: None,
        semantic: element.semantic(),
        system,
        location: Some(element.register).filter(|&register| register != Element::NO_REGISTER),
        mask: element.mask.0,
        used: element.used.0 & element.mask.0,
        scalar: element.scalar,
        interpolation: pixel.map(|program| interpolation(program, element)).unwrap_or_default(),
    }
}

fn interpolation(program: &Program, element: &Element) -> Interpolation {
    use translator::Interpolation::*;
    let mode = program.declarations().find_map(|declaration| match declaration {
        Declaration::Input(input)
            if (input.operand.kind, input.operand.index(0))
                == (OperandKind::Input, element.register)
                && input.operand.mask().0 & element.mask.0 != 0 =>
        {
            input.interpolation
        }
        _ => None,
    });
    super::Interpolation {
        flat: mode == Some(Constant) || element.scalar != Scalar::Float,
        no_perspective: matches!(
            mode,
            Some(NoPerspective | NoPerspectiveCentroid | NoPerspectiveSample)
        ),
        centroid: matches!(mode, Some(LinearCentroid | NoPerspectiveCentroid)),
        sample: matches!(mode, Some(LinearSample | NoPerspectiveSample)),
    }
}
