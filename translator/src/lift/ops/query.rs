//! Sizes, sample counts and sample positions.

use super::access::Access;
use crate::lift::Lifter;
use crate::lift::arrays::Array;
use crate::lift::bindings::{Image, View};
use crate::lift::error::{Fault, Result};
use crate::lift::operands::{Index, each_lane};
use crate::lift::values::{Lanes, Value};
use crate::lift::writer::{Arg, FLOAT, Id, UINT, vector};
use crate::{Dimension, InfoType, Opcode};
use spirv::{GlslStd450Op as Glsl, Op};

/// The standard sample patterns, in sixteenths of a pixel. That of `n` samples starts at `n`.
#[rustfmt::skip]
const PATTERNS: [[i8; 2]; 32] = [
    [0, 0],
    [0, 0],
    [4, 4], [-4, -4],
    [-2, -6], [6, -2], [-6, 2], [2, 6],
    [1, -3], [-1, 3], [5, 1], [-3, -5], [-5, 5], [-7, -1], [3, 7], [7, -7],
    [1, 1], [-1, -3], [-3, 2], [4, -1], [-5, -2], [2, 5], [5, 3], [3, -5],
    [-2, 6], [0, -7], [-4, -6], [-6, 4], [-8, 0], [7, -4], [6, 7], [-7, -8],
];

impl Lifter<'_> {
    pub(super) fn query(&mut self, access: Access) -> Result<Lanes> {
        let components = match access.opcode {
            Opcode::Resinfo => self.texture_info(access)?,
            Opcode::Bufinfo => {
                let length = self.buffer_length(access.view)?;
                [self.values.untyped(length); 4]
            }
            Opcode::SampleInfo => {
                let count = self.sample_count(access.view)?;
                [self.info(access.ins.info_type, count), Value::ZERO, Value::ZERO, Value::ZERO]
            }
            _ => self.sample_position(access)?,
        };
        Ok(access.swizzled(components))
    }

    fn info(&mut self, ty: InfoType, count: Id) -> Value {
        let w = self.w;
        match ty {
            InfoType::Uint => self.values.untyped(count),
            InfoType::Float => self.values.normal(w.unary(Op::ConvertUToF, FLOAT, count)),
            InfoType::Reciprocal => {
                self.values.normal(w.float(Op::FDiv, 1f32, w.unary(Op::ConvertUToF, FLOAT, count)))
            }
        }
    }

    /// `resinfo`: the sizes of a mip, which are 0 if there is no such mip, and the number of mips.
    fn texture_info(&mut self, access: Access) -> Result<Lanes> {
        let (w, image) = (self.w, access.view.image()?);
        if image.dimension == Dimension::Buffer {
            return Err(Fault::Resource("a texture"));
        }
        let (mip, loaded) = (self.scalar_bits(access.ins, 1)?, image.load(w));
        let (count, ty) = (image.size_count(), vector(UINT, image.size_count()));
        let (sizes, mips, exists);
        if image.has_mips() {
            mips = w.query(Op::ImageQueryLevels, UINT, &[loaded.0]);
            exists = w.test(Op::ULessThan, mip, mips);
            // lavapipe 22.3 gives every invocation the size of the mip that the first asked for.
            sizes = w.query(Op::ImageQuerySizeLod, ty, &[loaded.0, 0.id(w).0]);
        } else {
            sizes = w.query(Op::ImageQuerySize, ty, &[loaded.0]);
            // An empty slot has no width, and no mip.
            mips = w.umin(w.component(UINT, sizes, count, 0), 1);
            exists = w.test(Op::IEqual, mip, 0);
        }
        Ok(each_lane(access.components(), |lane| {
            let ty = match access.ins.info_type {
                InfoType::Reciprocal if lane >= image.extent_count() => InfoType::Float,
                ty => ty,
            };
            match lane {
                3 => self.info(ty, mips),
                _ if lane >= count => Value::ZERO,
                _ => {
                    let mut size = w.component(UINT, sizes, count, lane);
                    if image.has_mips() && lane < image.extent_count() {
                        size =
                            w.glsl2(Glsl::UMax, UINT, w.uint(Op::ShiftRightLogical, size, mip), 1);
                    }
                    self.info(ty, w.select(UINT, exists, size, 0))
                }
            }
        }))
    }

    /// In elements, but in bytes for a raw buffer.
    fn buffer_length(&mut self, view: View) -> Result<Id> {
        let w = self.w;
        match view {
            View::Buffer(buffer) => {
                let words = w.result(Op::ArrayLength, UINT, &[buffer.handle.pointer.0, 0]);
                Ok(match buffer.stride {
                    Some(stride) => w.uint(Op::UDiv, words, stride),
                    None => w.uint(Op::IMul, words, 4),
                })
            }
            View::Image(image @ Image { dimension: Dimension::Buffer, .. }) => {
                Ok(w.query(Op::ImageQuerySize, UINT, &[image.load(w).0]))
            }
            _ => Err(Fault::Resource("a buffer")),
        }
    }

    fn sample_count(&mut self, view: View) -> Result<Id> {
        match view {
            View::Rasterizer => Ok(self.options.samples.unwrap_or(1).id(self.w)),
            View::Image(image) if image.is_multisampled() => {
                Ok(self.w.query(Op::ImageQuerySamples, UINT, &[image.load(self.w).0]))
            }
            _ => Err(Fault::Resource("a multisampled texture")),
        }
    }

    fn sample_position(&mut self, access: Access) -> Result<Lanes> {
        let (w, count) = (self.w, self.sample_count(access.view)?);
        let index = self.scalar_bits(access.ins, 2)?;
        let table = *self.sample_positions.get_or_insert_with(|| {
            Array::table(w, &PATTERNS.map(|xy| xy.map(|step| (f32::from(step) / 16.0).to_bits())))
        });
        let exists = w.test(Op::ULessThan, index, count);
        let element = w.select(UINT, exists, w.uint(Op::IAdd, count, index), 0);
        Ok(self.load_element(table, Index::Computed(table.start(w, element)), access.components()))
    }
}
