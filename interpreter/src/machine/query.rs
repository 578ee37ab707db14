//! Instructions that ask about a resource.

use super::{lane::Lane, run::Run};
use crate::{
    Reason, Undefined, Vector,
    code::{Op, RangeKind, Target},
    memory::View,
    texture::{Layout, Window, sample_position},
};
use d3d11::Shape;
use std::array;
use translator::{InfoType, Opcode};

impl Run<'_> {
    /// The answer, before the resource's swizzle.
    pub fn query(&mut self, op: &Op, lane: &Lane) -> Result<Vector, Undefined> {
        // Only `check_access_fully_mapped` names no resource.
        let Some(handle) = &op.resource else { return Ok([u32::MAX; 4].into()) };
        if matches!(handle.target, Target::Rasterizer) {
            return Ok(self.about_samples(op, self.samples));
        }
        let slot = self.reader(lane).slot(handle)?;
        let window = match slot.view {
            Some(View::Texture(image)) => Some(&image.window),
            Some(View::UavTexture { window, .. }) => Some(window),
            _ => None,
        };
        Ok(match (op.opcode, slot.kind, slot.view) {
            (Opcode::Resinfo, RangeKind::Texture(shape), _) => {
                self.size(op.info_type, shape, window)
            }
            (Opcode::SampleInfo | Opcode::SamplePos, ..) => {
                self.about_samples(op, window.map_or(0, |window| window.desc.samples))
            }
            (
                _,
                kind,
                Some(View::Buffer { span, format, .. } | View::UavBuffer { span, format, .. }),
            ) => {
                let unit = match (kind, format) {
                    (RangeKind::Structured(stride), _) => stride as usize,
                    (RangeKind::TypedBuffer, Some(format)) => format.block_bytes(),
                    _ => 1,
                };
                [span.len().checked_div(unit).unwrap_or(0) as u32; 4].into()
            }
            _ => Vector::default(),
        })
    }

    fn about_samples(&self, op: &Op, count: u32) -> Vector {
        let [x, y] = match (op.opcode, op.info_type) {
            (Opcode::SampleInfo, InfoType::Uint) => [count, 0],
            (Opcode::SampleInfo, _) => [(count as f32).to_bits(), 0],
            _ => sample_position(count, self.scalar(0)).unwrap_or_default().map(f32::to_bits),
        };
        [x, y, 0, 0].into()
    }

    fn size(&self, info_type: InfoType, shape: Shape, window: Option<&Window>) -> Vector {
        let (layout, mip) = (Layout::of(shape), self.scalar(0));
        let mut sizes = [0, 0, 0, window.map_or(0, Window::mips)];
        if let Some(window) = window.filter(|window| mip < window.mips()) {
            sizes[..layout.axes].copy_from_slice(&window.size(mip)[..layout.axes]);
            if layout.layer.is_some() {
                sizes[layout.axes] = window.layers() / if layout.cube { 6 } else { 1 };
            }
        }
        let mut result = Vector::from(array::from_fn(|c| match info_type {
            InfoType::Uint => sizes[c],
            InfoType::Reciprocal if c < layout.axes => (sizes[c] as f32).recip().to_bits(),
            _ => (sizes[c] as f32).to_bits(),
        }));
        if shape == Shape::CubeArray {
            result.undefined[2] = Some(self.undefined(Reason::CubeArraySize));
        }
        result
    }
}
