//! The viewport and the output merger.

use super::{DepthBias, Planner, ensure, rectangle};
use crate::{
    DeviceKind, Error, Result, Workaround,
    format::Role,
    pipeline::{Attachment, Fixed},
    shader,
    vulkan::Feature,
};
use ash::vk;
use d3d11::{Blend, Draw, Scalar, Target, TextureView, Viewport};

#[derive(Default)]
pub struct Output {
    /// Places among the pass's uses, by slot.
    pub targets: Vec<Option<usize>>,
    pub depth: Option<usize>,
    pub area: vk::Rect2D,
    pub layers: u32,
    pub scissor: vk::Rect2D,
    pub depth_bias: DepthBias,
}

/// Width, height, layers and samples.
type Extent = [u32; 4];

const MAX_SIZE: f32 = 16384.0;

impl Planner<'_, '_> {
    pub(super) fn output(
        &mut self,
        draw: &Draw,
        written: &[shader::Output],
        fixed: &mut Fixed,
    ) -> Result<Output> {
        if draw.rasterizer.discard {
            return Ok(Output { area: rectangle([0, 0, 1, 1]), layers: 1, ..Output::default() });
        }
        check_viewport(&draw.viewport)?;
        let mut output = Output::default();
        let mut extent = None;
        for (&slot, target) in &draw.targets {
            let within = |error: Error| error.within(format!("target {slot}"));
            ensure!(slot < 8, "there are 8 target slots, and so no slot {slot}");
            let (used, attachment) = self.target(slot, target, written).map_err(within)?;
            output.targets.resize(slot as usize, None);
            output.targets.push(Some(used));
            fixed.targets.resize(slot as usize, None);
            fixed.targets.push(Some(attachment));
            let own = self.extent(&target.view, used)?;
            ensure!(
                *extent.get_or_insert(own) == own,
                "target {slot} differs from the others in size, layers or samples"
            );
        }
        if draw.targets.values().any(|target| target.blend.is_some_and(is_dual_source)) {
            self.device.require(Feature::DualSrcBlend, "dual-source blending")?;
            ensure!(output.targets.len() == 1, "dual-source blending allows only target 0");
        }
        // lavapipe compiles a pixel shader a second time, for whole tiles, if it overwrites its only
        // target. An empty slot beside that changes nothing else.
        let is_plain = matches!(fixed.targets[..], [Some(Attachment { blend: None, .. })]);
        if is_plain && self.device.identity.kind == DeviceKind::Cpu {
            output.targets.push(None);
            fixed.targets.push(None);
        }
        if let Some((view, state)) = &draw.depth {
            let writes = (state.depth_write && state.depth_test.is_some())
                || state.stencil.is_some_and(|stencil| stencil.write_mask != 0);
            let used = self.use_texture(view, None, Role::Depth, writes)?;
            output.depth = Some(used);
            let stored = self.stored(view.format, Role::Depth)?;
            fixed.depth = Some((stored, *state));
            let doubles = self.device.identity.workarounds.contains(&Workaround::DepthBiasDoubles);
            output.depth_bias =
                DepthBias::new(draw.rasterizer.depth_bias, [view.format, stored], doubles);
            if output.depth_bias.forces_unorm {
                let what = format_args!("a depth bias on {}, held as {stored},", view.format);
                self.device
                    .require(Feature::LeastRepresentableValueForceUnormRepresentation, what)?;
                self.device.require(Feature::DepthBiasExact, what)?;
            }
            let own = self.extent(view, used)?;
            let color = *extent.get_or_insert(own);
            ensure!(
                own[3] == color[3] && own.iter().zip(color).all(|(&own, color)| own >= color),
                "the depth target must cover the render targets, and have as many samples"
            );
        }
        let Viewport { origin, size, .. } = draw.viewport;
        let reach = |axis: usize| (origin[axis] + size[axis]).ceil().clamp(1.0, MAX_SIZE) as u32;
        let [width, height, layers, samples] = extent.unwrap_or([reach(0), reach(1), 1, 1]);
        let [left, top, right, bottom] = draw.rasterizer.scissor.unwrap_or([0, 0, width, height]);
        let inside = [left.min(width), top.min(height), right.min(width), bottom.min(height)];
        fixed.samples = samples;
        let (area, scissor) = (rectangle([0, 0, width, height]), rectangle(inside));
        Ok(Output { area, layers, scissor, ..output })
    }

    fn target(
        &mut self,
        slot: u32,
        target: &Target,
        written: &[shader::Output],
    ) -> Result<(usize, Attachment)> {
        let Target { view, blend, write_mask } = target;
        let (format, scalar) = (view.format, view.format.scalar());
        ensure!(blend.is_none() || scalar == Scalar::Float, "{format} cannot be blended");
        // What the shader does not declare is left alone, and so is a stand-in's spare channel.
        let mut declared = 0;
        for output in written.iter().filter(|it| (it.location, it.index) == (slot, 0)) {
            ensure!(
                output.scalar == scalar,
                "the pixel shader writes {} values, but {format} holds {scalar} ones",
                output.scalar
            );
            declared |= output.mask;
        }
        let held =
            format.stored_channels().iter().rev().fold(0, |mask, &it| mask << 1 | u8::from(it));
        let role = if blend.is_some() { Role::Blended } else { Role::Target };
        let used = self.use_texture(view, None, role, true)?;
        let (format, write_mask) = (self.stored(format, role)?, write_mask & declared & held);
        Ok((used, Attachment { format, blend: *blend, write_mask }))
    }

    fn extent(&self, view: &TextureView, used: usize) -> Result<Extent> {
        let (_, desc) = self.texture(view.resource)?;
        let [width, height, _] = desc.mip_size(view.mips.start);
        let layers = self.uses[used].view.as_ref().map_or(1, |view| view.layers.len() as u32);
        Ok([width, height, layers, desc.samples])
    }
}

fn is_dual_source(Blend { color, alpha }: Blend) -> bool {
    use d3d11::BlendFactor::*;
    let second = |factor| matches!(factor, Src1Color | InvSrc1Color | Src1Alpha | InvSrc1Alpha);
    [color.src, color.dest, alpha.src, alpha.dest].into_iter().any(second)
}

fn check_viewport(&Viewport { origin, size, depth }: &Viewport) -> Result<()> {
    ensure!(
        size.iter().all(|&size| size > 0.0 && size <= MAX_SIZE),
        "a viewport's width and height are above 0 and at most {MAX_SIZE}, not {size:?}"
    );
    ensure!(
        (0..2).all(|axis| origin[axis] >= -32768.0 && origin[axis] + size[axis] <= 32767.0),
        "a viewport lies within -32768 and 32767, which one at {origin:?} does not"
    );
    ensure!(
        depth.iter().all(|depth| (0.0..=1.0).contains(depth)),
        "a viewport's depths are from 0 to 1, not {depth:?}"
    );
    Ok(())
}
