//! The format in the type of a typed `u#`. Atomics need one, and so do loads on many drivers.

use super::Slot;
use crate::lift::Lifter;
use crate::lift::error::{Fault, Result};
use crate::{Dxbc, Family, Opcode, OperandKind};
use d3d11::{Format, Register, Scalar};
use rustc_hash::FxHashMap;
use spirv::{Capability, ImageFormat};

/// The most demanding thing that a program does with a view that it does not only write.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    Load,
    Atomic,
}

/// How each `u#` is used, by its id. Found on the first request.
#[derive(Default)]
pub struct Formats(Option<FxHashMap<u32, Use>>);

fn uses(dxbc: &Dxbc) -> FxHashMap<u32, Use> {
    let mut uses = FxHashMap::default();
    for ins in &dxbc.program.instructions {
        let new = match ins.opcode.without_feedback() {
            Opcode::LdUavTyped => Use::Load,
            opcode if opcode.family() == Family::Atomic => Use::Atomic,
            _ => continue,
        };
        for view in ins.operands.iter().filter(|operand| operand.kind == OperandKind::Uav) {
            let old = uses.entry(view.index(0)).or_insert(new);
            *old = new.max(*old);
        }
    }
    uses
}

impl Lifter<'_> {
    pub(super) fn storage_format(
        &mut self,
        slot: Slot,
        register: Register,
        scalar: Scalar,
    ) -> Result<ImageFormat> {
        let id = self.bindings.declared[slot.declared].slots.id;
        let uses = self.bindings.formats.0.get_or_insert_with(|| uses(self.dxbc));
        let Some(&used) = uses.get(&id) else { return Ok(ImageFormat::Unknown) };
        let single = match scalar {
            Scalar::Float => ImageFormat::R32f,
            Scalar::Int => ImageFormat::R32i,
            Scalar::Uint => ImageFormat::R32ui,
        };
        let Some(&format) = self.options.formats.get(&register) else {
            let is_open = used == Use::Load && self.dxbc.loads_any_format();
            return Ok(if is_open { ImageFormat::Unknown } else { single });
        };
        let stated = image_format(format);
        if format.scalar() != scalar || used == Use::Atomic && stated != single {
            return Err(Fault::Format(register, format));
        }
        self.w.require(Capability::StorageImageExtendedFormats);
        Ok(stated)
    }
}

fn image_format(format: Format) -> ImageFormat {
    use ImageFormat::*;
    match format {
        Format::R32G32B32A32Float => Rgba32f,
        Format::R32G32B32A32Uint => Rgba32ui,
        Format::R32G32B32A32Sint => Rgba32i,
        Format::R16G16B16A16Float => Rgba16f,
        Format::R16G16B16A16Unorm => Rgba16,
        Format::R16G16B16A16Snorm => Rgba16Snorm,
        Format::R16G16B16A16Uint => Rgba16ui,
        Format::R16G16B16A16Sint => Rgba16i,
        Format::R32G32Float => Rg32f,
        Format::R32G32Uint => Rg32ui,
        Format::R32G32Sint => Rg32i,
        Format::R10G10B10A2Unorm => Rgb10A2,
        Format::R10G10B10A2Uint => Rgb10a2ui,
        Format::R11G11B10Float => R11fG11fB10f,
        Format::R8G8B8A8Unorm => Rgba8,
        Format::R8G8B8A8Snorm => Rgba8Snorm,
        Format::R8G8B8A8Uint => Rgba8ui,
        Format::R8G8B8A8Sint => Rgba8i,
        Format::R16G16Float => Rg16f,
        Format::R16G16Unorm => Rg16,
        Format::R16G16Snorm => Rg16Snorm,
        Format::R16G16Uint => Rg16ui,
        Format::R16G16Sint => Rg16i,
        Format::R32Float => R32f,
        Format::R32Uint => R32ui,
        Format::R32Sint => R32i,
        Format::R8G8Unorm => Rg8,
        Format::R8G8Snorm => Rg8Snorm,
        Format::R8G8Uint => Rg8ui,
        Format::R8G8Sint => Rg8i,
        Format::R16Float => R16f,
        Format::R16Unorm => R16,
        Format::R16Snorm => R16Snorm,
        Format::R16Uint => R16ui,
        Format::R16Sint => R16i,
        Format::R8Unorm => R8,
        Format::R8Snorm => R8Snorm,
        Format::R8Uint => R8ui,
        Format::R8Sint => R8i,
        _ => Unknown,
    }
}
