//! Reads of a texture through a sampler.

use super::access::Access;
use super::float::saturate;
use crate::lift::Lifter;
use crate::lift::bindings::{Image, Target};
use crate::lift::error::{Fault, Result};
use crate::lift::options::is_fixed_point;
use crate::lift::values::{Lanes, Value};
use crate::lift::writer::{Arg, FLOAT, INT, Id, UINT, Writer, scalar_type, vector};
use crate::{Dimension, Mask, Opcode};
use d3d11::{Comparison, Scalar, Stage};
use smallvec::{SmallVec, smallvec};
use spirv::{Capability, GlslStd450Op as Glsl, ImageOperands, Op};

/// How the mip is chosen.
#[derive(Clone, Copy)]
enum Level {
    Implicit,
    Bias(Id),
    Explicit(Id),
    Gradients([Id; 2]),
    /// The four texels around the place in the first mip, and the component to take of each.
    Gather(u32),
}

/// All that a read takes but its [`Level`].
struct Lookup {
    image: Image,
    loaded: Id,
    sampled: Id,
    /// The coordinates, and then any layer.
    address: SmallVec<[Id; 4]>,
    reference: Option<Id>,
    offset: Option<(ImageOperands, Id)>,
}

impl Lifter<'_> {
    pub(super) fn sample(&mut self, access: Access, sampler: Target) -> Result<Lanes> {
        let (w, ins) = (self.w, access.ins);
        let lookup = self.lookup(access, sampler)?;
        if access.opcode == Opcode::Lod {
            self.expect_stage(Stage::Pixel)?;
            let levels = lookup.levels(w);
            let [x, y] =
                [0, 1].map(|i| self.values.loaded(Scalar::Float, w.extract(FLOAT, levels, i)));
            return Ok(access.swizzled([x, y, Value::ZERO, Value::ZERO]));
        }
        let level = self.level(access, lookup.image)?;
        let mut texel = lookup.read(w, level);
        if ins.opcode.has_lod_clamp() {
            // `MinLod` needs a feature that few drivers have, so read that mip too, and choose.
            let least = self.floats(access, ins.operands.len() - 1, 1)?;
            let clamped = w.test(Op::FOrdLessThan, lookup.level_of_detail(w, level), least);
            let at_least = lookup.read(w, Level::Explicit(least));
            texel = w.select(lookup.result_type(level), clamped, at_least, texel);
        }
        if lookup.result_type(level) == FLOAT {
            return Ok([self.values.computed(texel); 4]);
        }
        Ok(self.texel_lanes(access, lookup.image, texel))
    }

    /// The first lanes of a source, as a float or a vector.
    fn floats(&mut self, access: Access, position: usize, count: usize) -> Result<Id> {
        let floats = self.float_lanes(access, position, count)?;
        Ok(self.w.construct(FLOAT, &floats))
    }

    fn float_lanes(
        &mut self,
        access: Access,
        position: usize,
        count: usize,
    ) -> Result<SmallVec<[Id; 4]>> {
        let lanes = self.source(access.ins, position, Mask::first(count))?;
        Ok(lanes[..count].iter().map(|&lane| self.values.operand(lane)).collect())
    }

    fn lookup(&mut self, access: Access, sampler: Target) -> Result<Lookup> {
        use Opcode::{Gather4C, Gather4PoC, SampleC, SampleCLz};
        let (w, image) = (self.w, access.view.image()?);
        if !image.has_mips() {
            return Err(Fault::Resource("a texture that can be sampled"));
        }
        let mut address =
            self.float_lanes(access, access.first_source, image.dimension.address().count())?;
        if let Some(layer) = address.get_mut(image.dimension.coordinates()) {
            // Vulkan may also round ties up.
            *layer = w.glsl(Glsl::RoundEven, FLOAT, *layer);
        }
        let compares = matches!(access.opcode, SampleC | SampleCLz | Gather4C | Gather4PoC);
        let reference = compares.then(|| self.reference(access, image, sampler)).transpose()?;
        let offset = self.offset(access, image)?;
        let loaded = image.load(w);
        let sampled = self.combine(image, loaded, sampler)?;
        Ok(Lookup { image, loaded, sampled, address, reference, offset })
    }

    /// The value to compare with, which Direct3D rounds to a fixed-point texture's format.
    fn reference(&mut self, access: Access, image: Image, sampler: Target) -> Result<Id> {
        if image.scalar != Scalar::Float || image.dimension == Dimension::Texture3d {
            return Err(Fault::Resource("a texture of floats that is no volume"));
        }
        let (w, value) = (self.w, self.scalar(access.ins, access.view_at + 2)?);
        let format = self.options.formats.get(&image.register).filter(|it| is_fixed_point(**it));
        let Some(channel) = format.and_then(|format| format.channel(0)) else {
            return Ok(self.values.operand(value));
        };
        let (steps, clamped) = (channel.mask() as f32, saturate(&mut self.values, value));
        let scaled = w.float(Op::FMul, self.values.float(clamped), steps);
        let code = w.glsl(Glsl::RoundEven, FLOAT, scaled);
        // Half a step aside, the test no longer hangs on how the driver rounds the texel.
        let test = self.options.comparisons.get(&self.bindings.register(sampler));
        let aside: f32 = match test.filter(|_| channel.bits <= 16) {
            Some(Comparison::Less | Comparison::GreaterEqual) => 0.5,
            Some(Comparison::LessEqual | Comparison::Greater) => -0.5,
            _ => 0.0,
        };
        Ok(w.float(Op::FDiv, w.float(Op::FAdd, code, aside), steps))
    }

    fn offset(&mut self, access: Access, image: Image) -> Result<Option<(ImageOperands, Id)>> {
        let (w, count) = (self.w, image.dimension.coordinates());
        let computed = matches!(access.opcode, Opcode::Gather4Po | Opcode::Gather4PoC);
        let fixed = access.ins.offset.filter(|offset| *offset != [0; 3]);
        if image.is_cube() && (computed || fixed.is_some()) {
            return Err(Fault::Resource("a texture that is no cube, to take an offset"));
        }
        if computed {
            const UNUSED_BITS: u32 = 32 - 6;
            w.require(Capability::ImageGatherExtended);
            let [x, y, ..] = self.source(access.ins, access.first_source + 1, Mask::first(2))?;
            let xy = [x, y]
                .map(|lane| w.bitcast(INT, w.extend_sign(self.values.bits(lane), UNUSED_BITS)));
            return Ok(Some((ImageOperands::OFFSET, w.construct(INT, &xy))));
        }
        Ok(fixed.map(|offset| {
            let steps = offset.map(|step| w.constant(INT, i32::from(step) as u32).0);
            let constant = match count {
                1 => Id(steps[0]),
                _ => w.intern_typed(Op::ConstantComposite, vector(INT, count), &steps[..count]),
            };
            (ImageOperands::CONST_OFFSET, constant)
        }))
    }

    fn level(&mut self, access: Access, image: Image) -> Result<Level> {
        let (next, count) = (access.view_at + 2, image.dimension.coordinates());
        if matches!(access.opcode, Opcode::Sample | Opcode::SampleB | Opcode::SampleC) {
            self.expect_stage(Stage::Pixel)?;
        }
        Ok(match access.opcode {
            Opcode::Sample | Opcode::SampleC => Level::Implicit,
            Opcode::SampleB => Level::Bias(self.floats(access, next, 1)?),
            Opcode::SampleL => Level::Explicit(self.floats(access, next, 1)?),
            Opcode::SampleCLz => Level::Explicit(0f32.id(self.w)),
            Opcode::SampleD => Level::Gradients([
                self.floats(access, next, count)?,
                self.floats(access, next + 1, count)?,
            ]),
            _ if image.extent_count() != 2 => return Err(Fault::Resource("a 2D or cube texture")),
            _ => Level::Gather(access.ins.operands[access.view_at + 1].swizzle().get(0) as u32),
        })
    }
}

impl Lookup {
    fn result_type(&self, level: Level) -> Id {
        match (self.reference, level) {
            (None, _) | (_, Level::Gather(_)) => vector(scalar_type(self.image.scalar), 4),
            _ => FLOAT,
        }
    }

    fn read(&self, w: &Writer, level: Level) -> Id {
        let mut operands: SmallVec<[u32; 8]> =
            smallvec![self.sampled.0, w.construct(FLOAT, &self.address).0];
        let [plain, comparing] = match level {
            Level::Implicit | Level::Bias(_) => {
                [Op::ImageSampleImplicitLod, Op::ImageSampleDrefImplicitLod]
            }
            Level::Explicit(_) | Level::Gradients(_) => {
                [Op::ImageSampleExplicitLod, Op::ImageSampleDrefExplicitLod]
            }
            Level::Gather(_) => [Op::ImageGather, Op::ImageDrefGather],
        };
        match (self.reference, level) {
            (Some(reference), _) => operands.push(reference.0),
            (None, Level::Gather(component)) => operands.push(component.id(w).0),
            (None, _) => {}
        }
        let (flag, arguments): (_, &[Id]) = match &level {
            Level::Implicit | Level::Gather(_) => (ImageOperands::NONE, &[]),
            Level::Bias(bias) => (ImageOperands::BIAS, std::slice::from_ref(bias)),
            Level::Explicit(lod) => (ImageOperands::LOD, std::slice::from_ref(lod)),
            Level::Gradients(both) => (ImageOperands::GRAD, both),
        };
        let flags = self.offset.map_or(flag, |(offset, _)| flag | offset);
        operands.extend((!flags.is_empty()).then_some(flags.bits()));
        operands.extend(arguments.iter().map(|argument| argument.0));
        operands.extend(self.offset.map(|(_, offset)| offset.0));
        let op = if self.reference.is_some() { comparing } else { plain };
        w.result(op, self.result_type(level), &operands)
    }

    /// The level of detail of an implicit read, clamped and unclamped.
    fn levels(&self, w: &Writer) -> Id {
        let place = w.construct(FLOAT, &self.address[..self.image.dimension.coordinates()]);
        w.query(Op::ImageQueryLod, vector(FLOAT, 2), &[self.sampled.0, place.0])
    }

    /// The unclamped level of detail that a read uses.
    fn level_of_detail(&self, w: &Writer, level: Level) -> Id {
        let implicit = || w.extract(FLOAT, self.levels(w), 1);
        match level {
            Level::Bias(bias) => w.float(Op::FAdd, implicit(), bias),
            Level::Gradients(gradients) => {
                let (scale, ty) =
                    (self.texels_per_unit(w), vector(FLOAT, self.image.dimension.coordinates()));
                let length =
                    |step| w.glsl(Glsl::Length, FLOAT, w.binary(Op::FMul, ty, step, scale));
                let [x, y] = gradients.map(length);
                w.glsl(Glsl::Log2, FLOAT, w.glsl2(Glsl::NMax, FLOAT, x, y))
            }
            _ => implicit(),
        }
    }

    /// How many texels of the first mip a unit of each coordinate spans.
    fn texels_per_unit(&self, w: &Writer) -> Id {
        let count = self.image.size_count();
        let sizes =
            w.query(Op::ImageQuerySizeLod, vector(UINT, count), &[self.loaded.0, 0.id(w).0]);
        let size = |axis| w.unary(Op::ConvertUToF, FLOAT, w.component(UINT, sizes, count, axis));
        if !self.image.is_cube() {
            let sizes: SmallVec<[Id; 3]> = (0..self.image.extent_count()).map(size).collect();
            return w.construct(FLOAT, &sizes);
        }
        // A face spans twice the direction's largest component.
        let [x, y, z] = [0, 1, 2].map(|axis| w.glsl(Glsl::FAbs, FLOAT, self.address[axis]));
        let major = w.glsl2(Glsl::NMax, FLOAT, w.glsl2(Glsl::NMax, FLOAT, x, y), z);
        w.construct(FLOAT, &[w.float(Op::FDiv, size(0), w.float(Op::FAdd, major, major)); 3])
    }
}
