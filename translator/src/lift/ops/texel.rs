//! Loads and stores of single texels, by integer address.

use super::access::Access;
use crate::lift::Lifter;
use crate::lift::bindings::Image;
use crate::lift::error::{Fault, Result};
use crate::lift::operands::each_lane;
use crate::lift::values::Lanes;
use crate::lift::writer::{Id, UINT, scalar_type, vector};
use crate::{Mask, Opcode};
use smallvec::SmallVec;
use spirv::{Capability, ImageOperands, Op};

impl Lifter<'_> {
    /// The coordinates and layer, with any offset added.
    pub(super) fn texel_address(
        &mut self,
        access: Access,
        image: Image,
    ) -> Result<SmallVec<[Id; 4]>> {
        if image.is_cube() {
            return Err(Fault::Resource("a view that is no cube"));
        }
        let mask = image.dimension.address();
        let lanes = self.source(access.ins, access.first_source, mask)?;
        let mut address: SmallVec<_> = mask.lanes().map(|i| self.values.bits(lanes[i])).collect();
        let offsets = access.ins.offset.into_iter().flatten().take(image.dimension.coordinates());
        for (coordinate, offset) in address.iter_mut().zip(offsets) {
            *coordinate = self.w.uint(Op::IAdd, *coordinate, i32::from(offset) as u32);
        }
        Ok(address)
    }

    pub(super) fn load_texel(&mut self, access: Access) -> Result<Lanes> {
        let (w, ins, image) = (self.w, access.ins, access.view.image()?);
        if image.storage != (access.opcode == Opcode::LdUavTyped) {
            return Err(Fault::Operand(ins.operands[access.view_at].kind));
        }
        if image.is_multisampled() != (access.opcode == Opcode::LdMs) {
            return Err(Fault::Resource("to be `ldms` for a multisampled texture, and only then"));
        }
        let (mut address, loaded) = (self.texel_address(access, image)?, image.load(w));
        let mut rest = SmallVec::<[u32; 2]>::new();
        if image.is_multisampled() {
            rest.extend([
                ImageOperands::SAMPLE.bits(),
                self.scalar_bits(ins, access.view_at + 1)?.0,
            ]);
        } else if image.has_mips() {
            let [.., level] = self.source(ins, access.first_source, Mask(0b1000))?;
            let mut mip = self.values.bits(level);
            if self.values.as_literal(level) != Some(0) {
                // Only a bad coordinate gives the defaults of the components that a format lacks.
                let exists =
                    w.test(Op::ULessThan, mip, w.query(Op::ImageQueryLevels, UINT, &[loaded.0]));
                address[0] = w.select(UINT, exists, address[0], u32::MAX);
                mip = w.select(UINT, exists, mip, 0);
            }
            rest.extend([ImageOperands::LOD.bits(), mip.0]);
        }
        if image.storage && !image.has_format {
            w.require(Capability::StorageImageReadWithoutFormat);
        }
        let op = if image.storage { Op::ImageRead } else { Op::ImageFetch };
        let mut operands =
            SmallVec::<[u32; 4]>::from_slice(&[loaded.0, w.construct(UINT, &address).0]);
        operands.extend(rest);
        let texel = w.result(op, vector(scalar_type(image.scalar), 4), &operands);
        Ok(self.texel_lanes(access, image, texel))
    }

    /// The lanes of the destination, given a texel of four components.
    pub(super) fn texel_lanes(&mut self, access: Access, image: Image, texel: Id) -> Lanes {
        access.swizzled(each_lane(access.components(), |lane| {
            self.values.loaded(image.scalar, self.w.extract(scalar_type(image.scalar), texel, lane))
        }))
    }

    pub(super) fn store_texel(&mut self, access: Access) -> Result {
        let (w, image) = (self.w, access.view.image()?);
        let address = w.construct(UINT, &self.texel_address(access, image)?);
        let data = self.source(access.ins, 2, Mask::ALL)?;
        let data = data.map(|value| self.values.typed(image.scalar, value));
        if !image.has_format {
            w.require(Capability::StorageImageWriteWithoutFormat);
        }
        let texel = w.construct(scalar_type(image.scalar), &data);
        w.emit(Op::ImageWrite, &[image.load(w).0, address.0, texel.0]);
        Ok(())
    }
}
