//! What the interpreter's pixels leave in their targets.

use super::Cpu;
use crate::run::{Error, LonePixel};
use d3d11::{Bound, Bytes, Draw, ResourceId, Texel, TextureView};
use interpreter::{Outputs, Vector};
use shaders::{Shader, SystemValue};
use std::{array, sync::Arc};
use translator::Mask;

impl<'a> Cpu<'a> {
    /// Does for one pixel what the pipeline of a lone pixel shader does.
    pub(super) fn lone_pixel(
        &mut self,
        bound: &'a Bound<Arc<Shader>>,
        draw: &Draw,
        lone: &LonePixel,
    ) -> Result<(), Error> {
        let at @ [x, y] = self.job.focus.pixel.unwrap_or_default();
        let mut inputs = bound.shader.interface().inputs.iter();
        let position = inputs.find(|it| it.system == Some(SystemValue::Position));
        let quad = array::from_fn(|pixel| {
            let mut inputs = lone.inputs;
            let corner = [x & !1 | pixel as u32 & 1, y & !1 | pixel as u32 >> 1];
            if let Some(register) =
                position.and_then(|it| inputs.registers.get_mut(it.location? as usize))
            {
                register[..2].copy_from_slice(&corner.map(|it| (it as f32 + 0.5).to_bits()));
            }
            inputs
        });
        let mut pixels = self.start(0, bound)?;
        let outputs = pixels.pixel(quad, at)?;
        self.finish(pixels);
        self.note_holes(draw, at, &outputs);

        let Vector { bits: [mask, ..], undefined: [unwritten, ..] } = outputs.coverage;
        if outputs.discarded || unwritten.is_none() && mask & 1 == 0 {
            return Ok(());
        }
        for (&slot, target) in &draw.targets {
            let color = outputs.registers[slot as usize].bits;
            let written = |lane| if Mask(target.write_mask).has(lane) { color[lane] } else { 0 };
            self.set_last_texel(target.view.resource, array::from_fn(written));
        }
        let depth = outputs.depth.floats()[0];
        let clamped = if depth > 0.0 { depth.min(1.0) } else { 0.0 };
        self.set_last_texel(lone.depth, [clamped.to_bits(), 1, 0, 0]);
        Ok(())
    }

    /// A lone pixel's targets end with it, and are otherwise zero.
    fn set_last_texel(&mut self, resource: ResourceId, texel: Texel) {
        let Some(desc) = self.resources[resource.0].contents.desc() else { return };
        let last = desc.byte_len() - desc.format.block_bytes();
        let bytes =
            Bytes::build(desc.byte_len(), |all| desc.format.encode(texel, &mut all[last..]));
        self.replace(resource, bytes);
    }

    /// Marks the channels that a fragment leaves undefined, if it is on the pixel that is looked at.
    pub(super) fn note_holes(&mut self, draw: &Draw, at @ [x, y]: [u32; 2], outputs: &Outputs) {
        if self.job.focus.pixel != Some(at) || outputs.discarded && outputs.derailed.is_none() {
            return;
        }
        for (&slot, target) in &draw.targets {
            let TextureView { resource, format, .. } = target.view;
            let Some(desc) = self.resources[resource.0].contents.desc() else { continue };
            let texel = (y as usize * desc.size[0] as usize + x as usize) * format.block_bytes();
            let holes = Mask(target.write_mask).lanes().filter_map(|lane| {
                let byte = texel + format.channel(lane)?.offset as usize / 8;
                Some((byte..byte + 1, outputs.registers[slot as usize].undefined[lane]?))
            });
            self.holes.entry(resource).or_default().extend(holes);
        }
    }
}
