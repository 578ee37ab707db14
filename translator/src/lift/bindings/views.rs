//! What a `t#`, `u#`, `g#` or `s#` is in SPIR-V.

use super::descriptors::Handle;
use super::{Object, Slot, Target};
use crate::lift::Lifter;
use crate::lift::declarations::{Shared, stride_words};
use crate::lift::error::{Fault, Result};
use crate::lift::writer::{Id, Writer, scalar_type};
use crate::{Dimension, Layout};
use d3d11::{DescriptorKind as Kind, Register, Scalar};
use spirv::{Capability, Dim, ImageFormat, Op};

/// What an instruction reads or writes.
#[derive(Clone, Copy)]
pub enum View {
    Image(Image),
    Buffer(Buffer),
    Shared(Shared),
    Rasterizer,
}

impl View {
    pub fn image(self) -> Result<Image> {
        match self {
            Self::Image(image) => Ok(image),
            _ => Err(Fault::Resource("a texture or a typed buffer")),
        }
    }

    /// The words of a structure; `None` if the view is raw.
    pub fn stride(self) -> Result<Option<u32>> {
        match self {
            Self::Buffer(Buffer { stride, .. }) | Self::Shared(Shared { stride, .. }) => Ok(stride),
            _ => Err(Fault::Resource("a raw or structured view")),
        }
    }
}

/// A raw or structured buffer.
#[derive(Clone, Copy)]
pub struct Buffer {
    pub handle: Handle,
    /// The words of a structure; `None` if raw.
    pub stride: Option<u32>,
    pub writable: bool,
}

/// A texture or a typed buffer.
#[derive(Clone, Copy)]
pub struct Image {
    pub handle: Handle,
    ty: Id,
    pub register: Register,
    pub dimension: Dimension,
    pub scalar: Scalar,
    /// It is a `u#`.
    pub storage: bool,
    /// Its type states its format.
    pub has_format: bool,
}

impl Image {
    pub fn load(self, w: &Writer) -> Id {
        self.handle.derived(w, w.load(self.ty, self.handle.pointer))
    }

    pub fn is_cube(self) -> bool {
        matches!(self.dimension, Dimension::TextureCube | Dimension::TextureCubeArray)
    }

    pub fn is_multisampled(self) -> bool {
        is_multisampled(self.dimension)
    }

    pub fn has_mips(self) -> bool {
        !self.storage && !self.is_multisampled() && self.dimension != Dimension::Buffer
    }

    /// How many of width, height and depth it has.
    pub fn extent_count(self) -> usize {
        if self.is_cube() { 2 } else { self.dimension.coordinates() }
    }

    /// How many sizes it has, with an array's layers.
    pub fn size_count(self) -> usize {
        self.extent_count() + usize::from(self.dimension.is_layered())
    }
}

fn is_multisampled(dimension: Dimension) -> bool {
    matches!(dimension, Dimension::Texture2dMs | Dimension::Texture2dMsArray)
}

/// SPIR-V's dimensionality, and the capability that it takes.
fn dim(dimension: Dimension, storage: bool) -> Result<(Dim, Capability)> {
    use Dimension::*;
    Ok(match (dimension, storage) {
        (Buffer, false) => (Dim::DimBuffer, Capability::SampledBuffer),
        (Buffer, true) => (Dim::DimBuffer, Capability::ImageBuffer),
        (Texture1d | Texture1dArray, false) => (Dim::Dim1D, Capability::Sampled1D),
        (Texture1d | Texture1dArray, true) => (Dim::Dim1D, Capability::Image1D),
        (Texture2d | Texture2dArray, _) | (Texture2dMs | Texture2dMsArray, false) => {
            (Dim::Dim2D, Capability::Shader)
        }
        (Texture3d, _) => (Dim::Dim3D, Capability::Shader),
        (TextureCube, false) => (Dim::DimCube, Capability::Shader),
        (TextureCubeArray, false) => (Dim::DimCube, Capability::SampledCubeArray),
        _ => return Err(Fault::Declaration("the dimension of a view")),
    })
}

impl Lifter<'_> {
    pub fn view(&mut self, target: Target) -> Result<View> {
        let slot = match target {
            Target::Slot(slot) => slot,
            Target::Shared(shared) => return Ok(View::Shared(shared)),
            Target::Rasterizer => return Ok(View::Rasterizer),
        };
        let (layout, writable) = match self.bindings.declared[slot.declared].object {
            Object::Resource(layout) => (layout, false),
            Object::Unordered(layout) => (layout, true),
            Object::Constants(_) | Object::Sampler => unreachable!("the role admits only views"),
        };
        let stride = match layout {
            Layout::Typed { dimension, return_types, .. } => {
                return self
                    .image(slot, dimension, return_types[0].scalar(), writable)
                    .map(View::Image);
            }
            Layout::Raw => None,
            Layout::Structured { stride } => Some(stride_words(stride)?),
        };
        let block = self.bindings.descriptors.words_block(self.w);
        let handle = self.handle(slot, Kind::StorageBuffer, block)?;
        Ok(View::Buffer(Buffer { handle, stride, writable }))
    }

    fn image(
        &mut self,
        slot: Slot,
        dimension: Dimension,
        scalar: Scalar,
        storage: bool,
    ) -> Result<Image> {
        let (dim, capability) = dim(dimension, storage)?;
        self.w.require(capability);
        let register = self.bindings.register(Target::Slot(slot));
        let format = match storage {
            true => self.storage_format(slot, register, scalar)?,
            false => ImageFormat::Unknown,
        };
        let [layered, multisampled] =
            [Dimension::is_layered, is_multisampled].map(|is| is(dimension).into());
        let (depth, sampled) = (0, 1 + u32::from(storage));
        let operands = [
            scalar_type(scalar).0,
            dim as u32,
            depth,
            layered,
            multisampled,
            sampled,
            format as u32,
        ];
        let ty = self.w.intern_type(Op::TypeImage, &operands);
        let kind = match (dimension.shape(), storage) {
            (Some(shape), false) => Kind::SampledImage(shape, scalar),
            (Some(shape), true) => Kind::StorageImage(shape, scalar),
            (None, false) => Kind::UniformTexelBuffer(scalar),
            (None, true) => Kind::StorageTexelBuffer(scalar),
        };
        let (handle, has_format) = (self.handle(slot, kind, ty)?, format != ImageFormat::Unknown);
        Ok(Image { handle, ty, register, dimension, scalar, storage, has_format })
    }

    /// A texture, already `loaded`, together with a sampler.
    pub fn combine(&mut self, image: Image, loaded: Id, sampler: Target) -> Result<Id> {
        let Target::Slot(slot) = sampler else { unreachable!("a sampler has a slot") };
        let (w, ty) = (self.w, self.w.intern_type(Op::TypeSampler, &[]));
        let handle = self.handle(slot, Kind::Sampler, ty)?;
        let sampler = handle.derived(w, w.load(ty, handle.pointer));
        let both = w.binary(
            Op::SampledImage,
            w.intern_type(Op::TypeSampledImage, &[image.ty.0]),
            loaded,
            sampler,
        );
        Ok(if handle.non_uniform { handle } else { image.handle }.derived(w, both))
    }

    /// The hidden counter of a `u#`.
    pub fn counter(&mut self, target: Target) -> Result<Handle> {
        let Target::Slot(slot) = target else { return Err(Fault::Resource("a UAV")) };
        let block = self.bindings.descriptors.words_block(self.w);
        self.handle(slot, Kind::Counter, block)
    }
}
