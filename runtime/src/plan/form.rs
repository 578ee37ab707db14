//! The forms that a resource takes on the device.
//!
//! Direct3D lets views cut a buffer anywhere and reinterpret a texture freely. Vulkan does not, so
//! each way of seeing a resource gets a device object of its own, filled from the resource's bytes.

use super::{Planner, ensure};
use crate::{
    Error, Result,
    format::{self, Role},
    vulkan::Feature,
};
use ash::vk;
use d3d11::{Bytes, Contents, Format, ResourceId, Shape, TextureDesc, TextureView};
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Form {
    pub resource: ResourceId,
    pub layout: Layout,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Layout {
    /// Bytes of a buffer, padded with zeros to `size`.
    Bytes { range: Range<usize>, size: usize },
    /// Elements of a buffer, converted and packed.
    Elements { range: Range<usize>, stride: usize, format: Format, stored: Format },
    /// A whole texture, read as `format` and held as `stored`.
    Texels { format: Format, stored: TextureDesc },
}

impl Layout {
    pub fn bytes(range: Range<usize>) -> Self {
        Self::Bytes { size: range.len(), range }
    }

    /// Whether what the device writes must be converted before Direct3D would hold the same.
    pub fn is_converted(&self) -> bool {
        match self {
            Self::Bytes { .. } => false,
            Self::Elements { .. } => true,
            Self::Texels { format, stored } => *format != stored.format,
        }
    }
}

/// One use of a form by a pass.
pub struct Use {
    pub form: Form,
    pub writes: bool,
    pub usage: vk::ImageUsageFlags,
    /// The part of a texture in view.
    pub view: Option<ViewKey>,
}

/// What makes an image view.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ViewKey {
    pub shape: Shape,
    pub mips: Range<u32>,
    pub layers: Range<u32>,
    pub aspect: vk::ImageAspectFlags,
    /// Which of R, G, B and A are read from the image; the rest take their defaults.
    pub channels: [bool; 4],
}

impl<'a> Planner<'a, '_> {
    pub(super) fn buffer(&self, id: ResourceId) -> Result<(&'a str, &'a Bytes)> {
        let resource = self.resource(id)?;
        match &resource.contents {
            Contents::Buffer(bytes) => Ok((&resource.name, bytes)),
            _ => Err(Error::Invalid(format!("`{}` is a texture, not a buffer", resource.name))),
        }
    }

    pub(super) fn texture(&self, id: ResourceId) -> Result<(&'a str, TextureDesc)> {
        let resource = self.resource(id)?;
        match resource.contents.desc() {
            Some(desc) => Ok((&resource.name, desc)),
            None => Err(Error::Invalid(format!("`{}` is a buffer, not a texture", resource.name))),
        }
    }

    pub(super) fn stored(&self, format: Format, role: Role) -> Result<Format> {
        ensure!(!format.is_typeless(), "{format} has no type; give the view a typed format");
        let readable = matches!(role, Role::Sampled | Role::Compared);
        ensure!(
            readable || (!format.is_compressed() && format.is_depth() == (role == Role::Depth)),
            "{format} cannot be the format of {role}"
        );
        let lacking = || Error::Unsupported(format!("it needs {format} as {role}"));
        role.stored(self.device, format).ok_or_else(lacking)
    }

    pub(super) fn use_buffer(
        &mut self,
        resource: ResourceId,
        layout: Layout,
        writes: bool,
    ) -> usize {
        let usage = vk::ImageUsageFlags::empty();
        self.uses.push(Use { form: Form { resource, layout }, writes, usage, view: None });
        self.uses.len() - 1
    }

    /// Uses a texture as a shader that declares `shape` sees it, or else as a target.
    pub(super) fn use_texture(
        &mut self,
        view: &TextureView,
        shape: Option<Shape>,
        role: Role,
        writes: bool,
    ) -> Result<usize> {
        let (name, desc) = self.texture(view.resource)?;
        let within = |error: Error| error.within(format!("`{name}`"));
        check_view(view, &desc, role).map_err(within)?;
        let stored =
            TextureDesc { format: self.stored(view.format, role).map_err(within)?, ..desc };
        let (shape, layers) = match shape {
            Some(shape) => (shape, self.layers_seen(view, &desc, shape).map_err(within)?),
            None if desc.shape == Shape::D3 => {
                (Shape::D2Array, 0..desc.mip_size(view.mips.start)[2])
            }
            None if axes(desc.shape) == 1 => (Shape::D1Array, view.layers.clone()),
            None => (Shape::D2Array, view.layers.clone()),
        };
        let aspect = match role {
            Role::Compared => vk::ImageAspectFlags::DEPTH,
            _ => format::aspects(stored.format),
        };
        let padded = role == Role::Sampled && view.format != stored.format;
        let channels = if padded { view.format.stored_channels() } else { [true; 4] };
        let layout = Layout::Texels { format: view.format, stored };
        self.uses.push(Use {
            form: Form { resource: view.resource, layout },
            writes,
            usage: role.image_usage(),
            view: Some(ViewKey { shape, mips: view.mips.clone(), layers, aspect, channels }),
        });
        Ok(self.uses.len() - 1)
    }

    fn layers_seen(
        &self,
        view: &TextureView,
        desc: &TextureDesc,
        shape: Shape,
    ) -> Result<Range<u32>> {
        use Shape::*;
        let multisampled = matches!(shape, D2Multisampled | D2MultisampledArray);
        ensure!(
            axes(shape) == axes(desc.shape) && multisampled == (desc.samples > 1),
            "the shader declares a {shape} texture, but this one is {} with {} sample(s)",
            desc.shape,
            desc.samples
        );
        let (first, count) = (view.layers.start, view.layers.len() as u32);
        ensure!(
            !matches!(shape, Cube | CubeArray) || (count >= 6 && desc.size[0] == desc.size[1]),
            "the shader declares a {shape} texture, which needs six square layers"
        );
        if shape == CubeArray {
            self.device.require(Feature::ImageCubeArray, "a cube array")?;
        }
        let count = match shape {
            D1 | D2 | D2Multisampled | D3 => 1,
            Cube => 6,
            CubeArray => count / 6 * 6,
            D1Array | D2Array | D2MultisampledArray => count,
        };
        Ok(first..first + count)
    }

    /// Direct3D unbinds an input that is also an output, which no one means to test.
    pub(super) fn check_hazards(&self) -> Result<()> {
        for (index, output) in self.uses.iter().enumerate().filter(|(_, it)| it.writes) {
            let name = &self.resource(output.form.resource)?.name;
            for (other_index, other) in self.uses.iter().enumerate() {
                if other_index == index || other.form.resource != output.form.resource {
                    continue;
                }
                let shared = other.writes && other.form == output.form;
                ensure!(
                    if overlap(output, other) {
                        shared && (output.view.is_none() || other.usage == output.usage)
                    } else {
                        shared || !other.writes || output.view.is_none()
                    },
                    "`{name}` is written through one view and used through another in the same \
                     pass; use a copy of it for one of them"
                );
            }
        }
        Ok(())
    }
}

fn overlap(a: &Use, b: &Use) -> bool {
    fn meet<T: Ord>(a: &Range<T>, b: &Range<T>) -> bool {
        a.start < b.end && b.start < a.end
    }
    let bytes = |it: &Use| match &it.form.layout {
        Layout::Bytes { range, .. } | Layout::Elements { range, .. } => range.clone(),
        Layout::Texels { .. } => 0..0,
    };
    match (&a.view, &b.view) {
        (Some(a), Some(b)) => meet(&a.mips, &b.mips) && meet(&a.layers, &b.layers),
        _ => meet(&bytes(a), &bytes(b)),
    }
}

fn check_view(view: &TextureView, desc: &TextureDesc, role: Role) -> Result<()> {
    ensure!(
        view.format.family() == desc.format.family(),
        "a {} texture cannot be seen as {}, which is of another family",
        desc.format,
        view.format
    );
    for (what, range, count) in
        [("mips", &view.mips, desc.mips), ("layers", &view.layers, desc.layers)]
    {
        ensure!(
            !range.is_empty() && range.end <= count,
            "the view has {what} {range:?}, but the texture has 0..{count}"
        );
    }
    ensure!(
        view.mips.len() == 1 || matches!(role, Role::Sampled | Role::Compared),
        "{role} has one mip, not {}",
        view.mips.len()
    );
    Ok(())
}

fn axes(shape: Shape) -> u32 {
    match shape {
        Shape::D1 | Shape::D1Array => 1,
        Shape::D3 => 3,
        _ => 2,
    }
}
