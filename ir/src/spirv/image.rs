//! Textures, typed buffers and samplers.

use super::{
    Object, Reader, malformed,
    parse::{Id, Instruction},
    unknown, unsupported,
};
use crate::{Access, Error, Hazard, Layout, Level, Memory, Op, Query, Sampling, Value};
use d3d11::{Descriptor, DescriptorKind as Kind, Register, RegisterClass, Shape, Stage};
use rspirv::spirv::{ImageOperands as Mask, Op as Spv};

/// A resource, with any sampler that it is read through.
#[derive(Clone, Copy)]
pub struct Handle {
    pub kind: Kind,
    register: Register,
    count: u32,
    sampler: Option<Register>,
}

/// A pointer to a texel, for atomics.
#[derive(Clone)]
pub struct Texel {
    pub access: Access,
    pub address: Vec<Value>,
}

/// The optional operands of an instruction. Each is empty if it is absent.
#[derive(Default)]
struct Extras {
    bias: Vec<Value>,
    lod: Vec<Value>,
    gradients: Vec<Value>,
    offset: Vec<Value>,
    /// One for each texel of a gather.
    offsets: Vec<Value>,
    sample: Vec<Value>,
}

impl Handle {
    pub fn new(&Descriptor { kind, register, count, .. }: &Descriptor) -> Self {
        let sampler = match kind {
            Kind::CombinedImageSampler(_, _, sampler) if count == 1 => Some(sampler),
            _ => None,
        };
        Self { kind, register, count, sampler }
    }

    /// An element of an array.
    pub fn nth(self, nth: u32) -> Option<Self> {
        let index = self.register.index.checked_add(nth).filter(|_| nth < self.count)?;
        Some(Self { register: Register { index, ..self.register }, count: 1, ..self })
    }

    pub fn memory(self) -> Memory {
        match self.kind {
            Kind::Counter => Memory::Counter(self.register),
            _ => Memory::View(self.register),
        }
    }

    fn shape(self) -> Option<Shape> {
        match self.kind {
            Kind::SampledImage(shape, _)
            | Kind::StorageImage(shape, _)
            | Kind::CombinedImageSampler(shape, ..) => Some(shape),
            _ => None,
        }
    }
}

impl Reader<'_> {
    pub(super) fn combine_handles(&self, instruction: Instruction) -> Result<Object, Error> {
        let ([image], sampler) = instruction.split()?;
        let sampler = sampler.first().map(|&it| self.handle(it)).transpose()?;
        let sampler = sampler.filter(|it| it.kind == Kind::Sampler).map(|it| it.register);
        Ok(Object::Handle(Handle { sampler, ..self.handle(image)? }))
    }

    pub(super) fn texel_pointer(&mut self, instruction: Instruction) -> Result<Object, Error> {
        let ([image, coordinates, sample], _) = instruction.split()?;
        let extras = Extras { sample: vec![self.scalar(sample)?], ..Extras::default() };
        self.texel(self.handle(image)?, coordinates, extras).map(Object::Texel)
    }

    pub(super) fn write_image(&mut self, instruction: Instruction) -> Result<(), Error> {
        let ([image, coordinates, value], extras) = instruction.split()?;
        let Texel { access, address } =
            self.texel(self.handle(image)?, coordinates, self.extras(extras)?)?;
        let mut channels = self.vector(value)?;
        channels.resize(4, self.op(Op::Undefined, &[]));
        self.write(Op::Store(access), &[address, channels].concat()).map(drop)
    }

    /// A sample, a fetch or a query, whose result has `size` words.
    pub(super) fn read_image(
        &mut self,
        instruction: Instruction,
        size: usize,
    ) -> Result<Vec<Value>, Error> {
        let ([image], operands) = instruction.split()?;
        let (handle, channels) = (self.handle(image)?, 0..size.min(4) as u8);
        let query = |query| Op::Query(handle.register, query);
        Ok(match (instruction.op, operands) {
            (Spv::ImageFetch | Spv::ImageRead, &[coordinates, ref extras @ ..]) => {
                let Texel { access, address } =
                    self.texel(handle, coordinates, self.extras(extras)?)?;
                let state = self.memory(access.memory);
                let texel = self.op(Op::Load(access), &[vec![state], address].concat());
                channels.map(|it| self.op(Op::Channel(it), &[texel])).collect()
            }
            (Spv::ImageQueryLevels, []) => vec![self.op(query(Query::Mips), &[])],
            (Spv::ImageQuerySamples, []) => vec![self.op(query(Query::Samples), &[])],
            (Spv::ImageQuerySize, []) if handle.shape().is_none() => {
                vec![self.op(query(Query::Elements), &[])]
            }
            (Spv::ImageQuerySize | Spv::ImageQuerySizeLod, [] | [_]) => {
                let mip = match operands.first() {
                    Some(&mip) => self.scalar(mip)?,
                    None => self.word(0),
                };
                let mips = match self.literal(mip) {
                    Some(0) => self.word(1),
                    _ => self.op(query(Query::Mips), &[]),
                };
                let exists = self.op(Op::ULess, &[mip, mips]);
                let size = |axis| {
                    let size = self.op(query(Query::Size(axis)), &[mip]);
                    self.defined(Hazard::Index, exists, size)
                };
                channels.map(size).collect()
            }
            (op, words) => self.sample(handle, Instruction { op, words }, channels)?,
        })
    }

    fn sample(
        &mut self,
        handle: Handle,
        instruction: Instruction,
        channels: std::ops::Range<u8>,
    ) -> Result<Vec<Value>, Error> {
        use Spv::*;
        let (op, ([coordinates], rest)) = (instruction.op, instruction.split()?);
        let is_projected =
            super::is_among(op, ImageSampleProjImplicitLod, ImageSampleProjDrefExplicitLod);
        let compares = matches!(op, ImageSampleDrefImplicitLod | ImageSampleDrefExplicitLod)
            || matches!(op, ImageSampleProjDrefImplicitLod | ImageSampleProjDrefExplicitLod)
            || op == ImageDrefGather;
        let (mut reference, channel, extras) = match rest {
            [reference, extras @ ..] if compares => (vec![self.scalar(*reference)?], 0, extras),
            [channel, extras @ ..] if op == ImageGather => {
                (Vec::new(), self.constant(*channel)?, extras)
            }
            extras => (Vec::new(), 0, extras),
        };
        let (extras, zero) = (self.extras(extras)?, self.word(0));
        let (level, steering) = match (op, &extras.bias[..], &extras.lod[..], &extras.gradients[..])
        {
            (ImageQueryFormat | ImageQueryOrder, ..) => return Err(unknown(op)),
            (ImageQueryLod, [], [], []) => (Level::Query, Vec::new()),
            (ImageGather | ImageDrefGather, [], [], []) if channel < 4 => {
                (Level::Gather(channel as u8), Vec::new())
            }
            (ImageQueryLod | ImageGather | ImageDrefGather, ..) => return Err(unknown(op)),
            (_, [], &[lod], []) => (Level::Explicit, vec![lod]),
            (_, [], [], [_, ..]) => (Level::Gradients, extras.gradients),
            (_, [], [], []) if self.module.stage != Stage::Pixel => (Level::Explicit, vec![zero]),
            (_, [], [], []) => (Level::Implicit, vec![zero]),
            (_, &[bias], [], []) => (Level::Implicit, vec![bias]),
            _ => return Err(unknown(op)),
        };
        let (Some(shape), Some(sampler), RegisterClass::Resource) =
            (handle.shape(), handle.sampler, handle.register.class)
        else {
            return Err(unsupported("a sample that has no t# and s# of its own"));
        };
        let sampling =
            Sampling { texture: handle.register, sampler, shape, level, compares, clamps: false };

        let (mut place, count) = (self.vector(coordinates)?, sampling.axes() + layers(shape));
        if is_projected {
            let divisor =
                *place.get(count).ok_or_else(|| malformed("a projection has no divisor"))?;
            for word in place.iter_mut().chain(&mut reference) {
                *word = self.op(Op::Div, &[*word, divisor]);
            }
        }
        if level == Level::Query && place.len() == sampling.axes() {
            place.push(zero);
        }
        let is_steered = level != Level::Gradients || steering.len() == 2 * sampling.axes();
        if place.len() < count || !is_steered || compares != (reference.len() == 1) {
            return Err(malformed("a sample has the wrong operands"));
        }
        let operands = [&place[..count], &steering, &reference].concat();
        let mut read = |channel: u8| {
            // With an offset for each texel, each is the first corner of a gather of its own.
            let (offset, channel) = match extras.offsets.chunks(2).nth(channel.into()) {
                Some(offset) if matches!(level, Level::Gather(_)) => (offset, 3),
                _ => (&extras.offset[..], channel),
            };
            let offset =
                (0..sampling.offsets()).map(|axis| offset.get(axis).copied().unwrap_or(zero));
            let offset = Vec::from_iter(offset.map(|it| self.gather_offset(it)));
            let texel = self.op(Op::Sample(sampling), &[&operands[..], &offset].concat());
            let word = self.op(Op::Channel(channel), &[texel]);
            if Op::Sample(sampling).reads_neighbours() { self.in_quad(word) } else { word }
        };
        Ok(channels.map(&mut read).collect())
    }

    /// An offset, which is undefined outside the range that Direct3D's six bits hold.
    fn gather_offset(&mut self, offset: Value) -> Value {
        let raised = self.with(Op::IAdd, offset, 32);
        let holds = self.with(Op::ULess, raised, 64);
        self.defined(Hazard::Index, holds, offset)
    }

    fn texel(&mut self, handle: Handle, coordinates: Id, extras: Extras) -> Result<Texel, Error> {
        let (memory, mut address) = (handle.memory(), self.vector(coordinates)?);
        for (word, offset) in address.iter_mut().zip(extras.offset) {
            *word = self.op(Op::IAdd, &[*word, offset]);
        }
        let (layout, count, last) = match handle.shape() {
            None => (Layout::Typed, 1, None),
            Some(Shape::Cube | Shape::CubeArray) => return Err(unsupported("a texel of a cube")),
            Some(shape @ (Shape::D2Multisampled | Shape::D2MultisampledArray)) => {
                let sample =
                    extras.sample.first().ok_or_else(|| malformed("a fetch has no sample"))?;
                (Layout::Texels(shape), 2 + layers(shape), Some(*sample))
            }
            Some(shape) => {
                let mip = extras.lod.first().copied().unwrap_or(self.word(0));
                let has_mips = handle.register.class == RegisterClass::Resource;
                if !has_mips && self.literal(mip) != Some(0) {
                    return Err(unsupported("a mip of a u#"));
                }
                let axes = match shape {
                    Shape::D1 | Shape::D1Array => 1,
                    Shape::D3 => 3,
                    _ => 2,
                };
                (Layout::Texels(shape), axes + layers(shape), has_mips.then_some(mip))
            }
        };
        let address =
            address.get(..count).ok_or_else(|| malformed("a texel lacks a coordinate"))?;
        let address = address.iter().copied().chain(last).collect();
        Ok(Texel { access: Access { memory, layout }, address })
    }

    fn extras(&self, words: &[u32]) -> Result<Extras, Error> {
        let mut extras = Extras::default();
        let Some((&mask, ids)) = words.split_first() else { return Ok(extras) };
        let (mut mask, mut ids) = (Mask::from_bits_retain(mask), ids.iter());
        let fields = [
            (Mask::BIAS, 1, &mut extras.bias),
            (Mask::LOD, 1, &mut extras.lod),
            (Mask::GRAD, 2, &mut extras.gradients),
            (Mask::CONST_OFFSET | Mask::OFFSET, 1, &mut extras.offset),
            (Mask::CONST_OFFSETS, 1, &mut extras.offsets),
            (Mask::SAMPLE, 1, &mut extras.sample),
        ];
        for (bits, count, field) in fields {
            for &id in ids.by_ref().take(if mask.intersects(bits) { count } else { 0 }) {
                field.extend_from_slice(&self.words(id)?);
            }
            mask.remove(bits);
        }
        // A format already says how its integers are widened.
        mask.remove(Mask::SIGN_EXTEND | Mask::ZERO_EXTEND);
        if mask.is_empty() { Ok(extras) } else { Err(unsupported(format_args!("{mask:?}"))) }
    }

    fn handle(&self, id: Id) -> Result<Handle, Error> {
        match self.object(id)? {
            Object::Handle(handle) => Ok(*handle),
            _ => Err(unsupported("a run-time choice of resource")),
        }
    }
}

/// How many coordinates name a layer.
fn layers(shape: Shape) -> usize {
    use Shape::*;
    matches!(shape, D1Array | D2Array | D2MultisampledArray | CubeArray).into()
}
