//! The instruments that make up for a device's departures from Direct3D.

use d3d11::{Binding, Bound, Filter, Format, Register, RegisterClass, Stage};
use runtime::{DeviceKind, Identity, Workaround};
use shaders::{
    Language, Shader,
    instrument::{DenormalFault, Hidden, Instruments, Sampling},
};
use std::sync::Arc;

/// What one stage needs in every run on this device.
pub fn instruments(device: &Identity, bound: &Bound<Arc<Shader>>) -> Instruments {
    let needs = |workaround| device.workarounds.contains(&workaround);
    let flushes = bound.stage != Stage::Compute || needs(Workaround::FlushesDoublesInCompute);
    let fault = if flushes { DenormalFault::Flushed } else { DenormalFault::Unfused };
    let views = bound.bindings.iter().filter(|(slot, _)| slot.class == RegisterClass::Unordered);
    Instruments {
        fetch: needs(Workaround::HelpersLoadZero) && bound.stage == Stage::Pixel,
        hidden: Hidden {
            zeros: needs(Workaround::FoldsZeros),
            // A port's language promises no more than the driver gives.
            choices: needs(Workaround::FoldsZeros) && bound.shader.dxbc().is_some(),
            constants: needs(Workaround::StallsOnConstants),
            divisors: needs(Workaround::FoldsQuotients),
        },
        hide_elements: needs(Workaround::DropsIndexedStores),
        confine: bound.shader.dxbc().is_none(),
        share_zeroing: device.kind == DeviceKind::Cpu && bound.shader.language() == Language::Wgsl,
        denormal_fault: needs(Workaround::FlushesDoubles).then_some(fault),
        narrow: views.filter_map(|(&slot, view)| Some((slot, narrow_format(view)?))).collect(),
        sampling: Sampling {
            // The samplers of a GPU are built for Direct3D.
            finite: device.kind == DeviceKind::Cpu,
            nearest_mips: bound.bindings.iter().filter_map(nearest_mip).collect(),
        },
        ..Instruments::default()
    }
}

/// The slot and the bias of a sampler that takes the nearest mip.
fn nearest_mip((&slot, binding): (&Register, &Binding)) -> Option<(Register, u32)> {
    match binding {
        Binding::Sampler(it) if it.mip == Filter::Point => Some((slot, it.lod_bias.to_bits())),
        _ => None,
    }
}

/// The format of a view whose floats have fewer than 32 bits.
fn narrow_format(binding: &Binding) -> Option<Format> {
    let format = match binding {
        Binding::Buffer(view) => view.format,
        Binding::Texture(view) => Some(view.format),
        Binding::Sampler(_) => None,
    };
    format.filter(|format| format.is_narrow())
}
