//! Describes a module's resources, and numbers them afresh.

use super::{
    Editor, Target, Type, Variable,
    layout::Layout,
    types::Image,
    usage::{self, Sampling},
};
use crate::{Cause, Member, ResourceKind};
use d3d11::{DescriptorKind, Format, RegisterClass, Shape};
use rspirv::spirv::{Decoration, Dim, StorageClass, Word};

/// Above Direct3D 11's 128 slots, with room for the arrays of model 5.1.
const MAX_ARRAY: u32 = 1 << 16;

/// Stands between an imported name and the number of its file.
pub(crate) const MANGLING: &str = "X_wesl_";

/// Something that needs a register. Its position among the slots is its binding number.
#[derive(Clone, Debug)]
pub(crate) struct Slot {
    pub variable: Word,
    /// What the source calls it, best first.
    pub names: Vec<String>,
    /// Its `GROUP:BINDING` in the source.
    pub address: String,
    pub role: Role,
    /// The kind of register that suits it best.
    pub class: RegisterClass,
    /// Whether the code may write it, which only a `u#` allows.
    pub is_written: bool,
    pub count: u32,
    pub kind: ResourceKind,
    pub members: Vec<Member>,
    pub format: Option<Format>,
    /// A buffer's size and members when it is taken as one block, and not as elements.
    pub block: Option<(u32, Vec<Member>)>,
    /// The slots of the samplers that a texture is read through.
    pub samplers: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    /// A descriptor.
    Plain(DescriptorKind),
    /// The texture of a combined sampler.
    Combined,
    /// The sampler of the combined sampler in the slot before.
    CombinedSampler,
    /// The buffer that holds the counter of another slot's register, as DXC and Slang make one.
    CounterOf(usize),
    /// A buffer that is bound to the counter of a register.
    Counter,
}

impl Role {
    pub fn is_counter(self) -> bool {
        matches!(self, Self::CounterOf(_) | Self::Counter)
    }
}

impl Slot {
    /// What messages and explicit binds call it.
    pub fn label(&self) -> &str {
        self.names.first().unwrap_or(&self.address)
    }
}

pub(super) fn reflect(editor: &Editor) -> Result<Vec<Slot>, Cause> {
    use StorageClass::{PushConstant, StorageBuffer, Uniform, UniformConstant};
    let (samplings, written) = (usage::samplings(editor), usage::written(editor));
    let mut variables = editor.variables();
    variables.retain(|own| {
        matches!(own.class, UniformConstant | Uniform | StorageBuffer | PushConstant)
    });
    variables.sort_by_key(|own| address(editor, own.id));
    let mut slots = Vec::new();
    for variable in variables {
        let is_written = written.contains(&variable.id);
        let slot = Slot { is_written, ..describe(editor, variable, &samplings)? };
        let is_sampled = samplings.iter().any(|sampling| sampling.ids.contains(&variable.id));
        let sampler = (slot.role == Role::Combined && is_sampled).then(|| sampler_of(&slot));
        slots.extend([slot].into_iter().chain(sampler));
    }
    for index in 0..slots.len() {
        slots[index].samplers = samplers_of(&slots[index], &slots, &samplings);
        if let Some(owner) = counted_by(&slots[index], &slots)
            && matches!(slots[owner].kind, ResourceKind::Structured { .. })
        {
            slots[index].role = Role::CounterOf(owner);
        }
    }
    Ok(slots)
}

/// Gives each slot's variable its position as its binding, since a source may use a number twice.
/// Push constants become a read-only storage buffer, which allows the same layouts.
pub(super) fn renumber(editor: &mut Editor, slots: &[Slot]) {
    for variable in editor.variables() {
        let Some(binding) = slots.iter().position(|slot| slot.variable == variable.id) else {
            continue;
        };
        editor.set_number(variable.id, Decoration::DescriptorSet, 0);
        editor.set_number(variable.id, Decoration::Binding, binding as u32);
        if variable.class == StorageClass::PushConstant {
            editor.require_version((1, 3));
            editor.set_class(variable, StorageClass::StorageBuffer);
            editor.decorate(variable.id, Decoration::NonWritable, None);
        }
    }
}

fn address(editor: &Editor, id: Word) -> Option<(u32, u32)> {
    Some((editor.number(id, Decoration::DescriptorSet)?, editor.number(id, Decoration::Binding)?))
}

fn describe(editor: &Editor, variable: Variable, samplings: &[Sampling]) -> Result<Slot, Cause> {
    let ty = editor.element(variable.ty);
    let compares = samplings.iter().any(|own| own.compares && own.ids.contains(&variable.id));
    let mut slot = Slot {
        variable: variable.id,
        names: editor.name(variable.id).map(plain_name).into_iter().collect(),
        address: address(editor, variable.id)
            .map_or("push_constants".into(), |(set, binding)| format!("{set}:{binding}")),
        role: Role::Plain(DescriptorKind::Sampler),
        class: RegisterClass::Sampler,
        is_written: false,
        count: 1,
        kind: ResourceKind::Sampler { comparison: compares },
        members: Vec::new(),
        format: None,
        block: None,
        samplers: Vec::new(),
    };
    let label = slot.label().to_owned();
    let unsupported = |what: &str| Cause::Unsupported(format!("`{label}`, {what},"));
    if let Type::Array { count, .. } = editor.ty(variable.ty) {
        let count = count.filter(|&count| count <= MAX_ARRAY);
        slot.count =
            count.ok_or_else(|| unsupported("an array without a length of at most 65536"))?;
    }
    let (inner, combined) = match editor.ty(ty) {
        Type::SampledImage(image) => (editor.ty(image), true),
        other => (other, false),
    };
    match inner {
        Type::Sampler => {}
        Type::Struct(members) => describe_buffer(editor, variable, ty, members.len(), &mut slot)?,
        Type::Image(image) => {
            let described = describe_image(editor, &image, compares);
            let (kind, descriptor) = described.ok_or_else(|| unsupported("a kind of image"))?;
            let combined = combined && image.dim != Dim::DimBuffer;
            slot.kind = kind;
            slot.format = image.format;
            slot.role = if combined { Role::Combined } else { Role::Plain(descriptor) };
            slot.class =
                if image.storage { RegisterClass::Unordered } else { RegisterClass::Resource };
        }
        _ => return Err(unsupported("a kind of resource")),
    }
    Ok(slot)
}

fn describe_image(
    editor: &Editor,
    image: &Image,
    compared: bool,
) -> Option<(ResourceKind, DescriptorKind)> {
    let (scalar, _) = editor.lanes(image.texel)?;
    let shape = match (image.dim, image.multisampled, image.arrayed) {
        (Dim::DimBuffer, ..) if image.storage => {
            return Some((ResourceKind::Typed(scalar), DescriptorKind::StorageTexelBuffer(scalar)));
        }
        (Dim::DimBuffer, ..) => {
            return Some((ResourceKind::Typed(scalar), DescriptorKind::UniformTexelBuffer(scalar)));
        }
        (Dim::Dim1D, _, false) => Shape::D1,
        (Dim::Dim1D, _, true) => Shape::D1Array,
        (Dim::Dim2D, false, false) => Shape::D2,
        (Dim::Dim2D, false, true) => Shape::D2Array,
        (Dim::Dim2D, true, false) => Shape::D2Multisampled,
        (Dim::Dim2D, true, true) => Shape::D2MultisampledArray,
        (Dim::Dim3D, ..) => Shape::D3,
        (Dim::DimCube, _, false) => Shape::Cube,
        (Dim::DimCube, _, true) => Shape::CubeArray,
        _ => return None,
    };
    let descriptor =
        if image.storage { DescriptorKind::StorageImage } else { DescriptorKind::SampledImage };
    Some((ResourceKind::Texture { shape, scalar, compared }, descriptor(shape, scalar)))
}

fn describe_buffer(
    editor: &Editor,
    variable: Variable,
    block: Word,
    members: usize,
    slot: &mut Slot,
) -> Result<(), Cause> {
    // naga's block is a nameless wrapper around the type that the source names.
    let wrapped = || match editor.ty(block) {
        Type::Struct(members) if members.len() == 1 => editor.name(members[0]),
        _ => None,
    };
    slot.names.extend(editor.name(block).or_else(wrapped).map(plain_name));
    slot.names.dedup();

    let whole = Layout::of(editor, block, false)?;
    let is_storage =
        variable.class == StorageClass::StorageBuffer || editor.has(block, Decoration::BufferBlock);
    slot.role = Role::Plain(match variable.class {
        StorageClass::Uniform if !is_storage => DescriptorKind::UniformBuffer(whole.size),
        _ => DescriptorKind::StorageBuffer,
    });
    (slot.class, slot.kind, slot.members) = if is_storage {
        let read_only = |target| editor.has(target, Decoration::NonWritable);
        let read_only = read_only(Target::Id(variable.id))
            || (0..members as u32).all(|index| read_only(Target::Member(block, index)));
        let elements = Layout::of(editor, block, true)?;
        let kind = match elements.stride {
            None if elements.open => ResourceKind::Raw,
            stride => {
                ResourceKind::Structured { stride: stride.unwrap_or(whole.size), counter: false }
            }
        };
        let class = if read_only { RegisterClass::Resource } else { RegisterClass::Unordered };
        (class, kind, elements.members)
    } else {
        let kind = ResourceKind::Constants { size: whole.size };
        (RegisterClass::Constants, kind, whole.members.clone())
    };
    slot.block = Some((whole.size, whole.members));
    Ok(())
}

/// A name without what DXC and naga_oil add to it.
fn plain_name(name: &str) -> String {
    undecorated(name.strip_prefix("type.").unwrap_or(name)).to_owned()
}

/// A name without naga_oil's suffix, which says which module it came from.
pub(crate) fn undecorated(name: &str) -> &str {
    let marks = ["X_naga_oil_", MANGLING];
    &name[..marks.iter().find_map(|mark| name.find(mark)).unwrap_or(name.len())]
}

fn sampler_of(texture: &Slot) -> Slot {
    let comparison = matches!(texture.kind, ResourceKind::Texture { compared: true, .. });
    Slot {
        names: vec![format!("{}.sampler", texture.label())],
        address: format!("{}.sampler", texture.address),
        role: Role::CombinedSampler,
        class: RegisterClass::Sampler,
        count: 1,
        kind: ResourceKind::Sampler { comparison },
        ..texture.clone()
    }
}

fn samplers_of(texture: &Slot, slots: &[Slot], samplings: &[Sampling]) -> Vec<usize> {
    let together = |sampler: &Slot| {
        let both = [texture.variable, sampler.variable];
        samplings.iter().any(|sampling| both.iter().all(|id| sampling.ids.contains(id)))
    };
    let is_sampler = |slot: &Slot| slot.class == RegisterClass::Sampler;
    let fits = |slot: &Slot| !is_sampler(texture) && is_sampler(slot) && together(slot);
    (0..slots.len()).filter(|&index| fits(&slots[index])).collect()
}

/// The slot whose counter this one holds, going by DXC's and Slang's names.
fn counted_by(slot: &Slot, slots: &[Slot]) -> Option<usize> {
    let name = slot.label();
    let by_slang = || name.strip_suffix(".counter");
    let owner = name.strip_prefix("counter.var.").or_else(by_slang)?;
    slots.iter().position(|slot| slot.label().trim_end_matches(".elements") == owner)
}
