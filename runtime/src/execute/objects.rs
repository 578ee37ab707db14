//! Puts a step's resources on the device, and brings back what it wrote.

use super::{Executor, image::Image, texels::Pending};
use crate::{
    Result, format,
    plan::{Form, Layout, Progress, Use},
    vulkan::{Arena, Slice},
};
use ash::vk;
use d3d11::{Bytes, Contents, ResourceId, Texture};
use rustc_hash::FxHashMap;
use std::{borrow::Cow, ops::Range, sync::Arc};

#[derive(Clone)]
pub enum Object {
    Buffer(Slice),
    Image(Arc<Image>),
}

/// What a submission only reads, by the identity of its bytes.
pub type Uploads = FxHashMap<(usize, Layout, vk::ImageUsageFlags), Object>;

/// The object for each form that a step uses, and whether the step writes it.
pub struct Objects(FxHashMap<Form, (Object, bool)>);

impl Objects {
    pub fn buffer(&self, used: &Use) -> Slice {
        match self.0[&used.form].0 {
            Object::Buffer(slice) => slice,
            Object::Image(_) => unreachable!("planning gives every texture a view"),
        }
    }

    pub fn view(&self, used: &Use) -> Result<vk::ImageView> {
        match (&self.0[&used.form].0, &used.view) {
            (Object::Image(image), Some(view)) => image.view(view),
            _ => unreachable!("planning gives views to textures alone"),
        }
    }
}

/// A written form that can be read once the submission ends.
pub enum Download {
    Buffer(Form, Slice),
    Texture(ResourceId, Pending),
}

/// Smaller textures are uploaded again rather than given an image of their own.
const RESIDENT_BYTES: usize = 16 << 10;

impl Executor {
    pub(super) fn stage(&mut self, job: &Progress) -> Result<Objects> {
        let mut needs: FxHashMap<&Form, (bool, vk::ImageUsageFlags)> = FxHashMap::default();
        for used in job.step().flat_map(|work| &work.uses) {
            let (writes, usage) = needs.entry(&used.form).or_default();
            *writes |= used.writes;
            *usage |= used.usage;
        }
        let objects = needs.into_iter().map(|(form, (writes, usage))| {
            let contents = &*job.contents[form.resource.0];
            let object = match contents {
                Contents::Buffer(bytes) | Contents::Texture(Texture { bytes, .. }) if !writes => {
                    let key = (bytes.identity(), form.layout.clone(), usage);
                    if !self.uploads.contains_key(&key) {
                        let object = self.upload(contents, &form.layout, usage, false)?;
                        self.uploads.insert(key.clone(), object);
                    }
                    self.uploads[&key].clone()
                }
                _ => self.upload(contents, &form.layout, usage, writes)?,
            };
            Ok((form.clone(), (object, writes)))
        });
        objects.collect::<Result<_>>().map(Objects)
    }

    fn upload(
        &mut self,
        contents: &Contents,
        layout: &Layout,
        usage: vk::ImageUsageFlags,
        writes: bool,
    ) -> Result<Object> {
        let arena = if writes { &mut self.output } else { &mut self.input };
        match *layout {
            Layout::Bytes { ref range, size } => {
                arena.write(&contents.bytes()[range.clone()], size).map(Object::Buffer)
            }
            Layout::Elements { ref range, stride, format, stored } => {
                let bytes =
                    format::convert(&contents.bytes()[range.clone()], stride, format, stored);
                arena.write(&bytes, bytes.len()).map(Object::Buffer)
            }
            Layout::Texels { format, stored } => {
                let (image, empty) = match contents {
                    Contents::Texture(it) if !writes && it.bytes.len() >= RESIDENT_BYTES => {
                        self.images.resident(&self.recorder, (stored, usage), &it.bytes, format)?
                    }
                    _ => (self.images.scratch(&self.recorder, (stored, usage))?, true),
                };
                if empty {
                    self.fill(&image, contents, format)?;
                }
                Ok(Object::Image(image))
            }
        }
    }

    /// Records the copies of what the job wrote and still needs.
    pub(super) fn download(&mut self, job: &Progress, objects: &Objects) -> Result<Vec<Download>> {
        let wanted =
            objects.0.iter().filter(|(form, (_, writes))| *writes && job.is_needed(form.resource));
        let downloads = wanted.map(|(form, (object, _))| match (object, &form.layout) {
            (Object::Image(image), &Layout::Texels { format, .. }) => {
                Ok(Download::Texture(form.resource, self.fetch(image, format)?))
            }
            (&Object::Buffer(slice), _) => Ok(Download::Buffer(form.clone(), slice)),
            (Object::Image(_), _) => unreachable!("an image is made only from texels"),
        });
        downloads.collect()
    }
}

impl Download {
    /// Updates the job's resource.
    pub fn store(self, arena: &Arena, job: &mut Progress) {
        match self {
            Self::Texture(resource, pending) => {
                let contents = &mut job.contents[resource.0];
                if let Some(desc) = contents.desc() {
                    let bytes = pending.read(arena, &desc);
                    *contents = Cow::Owned(Contents::Texture(Texture { desc, bytes }));
                }
            }
            Self::Buffer(Form { resource, layout }, slice) => {
                let (contents, written) = (&mut job.contents[resource.0], arena.read(slice));
                let bytes = match layout {
                    Layout::Bytes { range, .. } => patch(&contents.bytes(), range, written),
                    Layout::Elements { range, format, stored, .. } => {
                        let written =
                            format::convert(written, stored.block_bytes(), stored, format);
                        patch(&contents.bytes(), range, &written)
                    }
                    Layout::Texels { .. } => unreachable!("texels are held in an image"),
                };
                *contents = Cow::Owned(Contents::Buffer(bytes));
            }
        }
    }
}

fn patch(old: &Bytes, range: Range<usize>, new: &[u8]) -> Bytes {
    if range.len() == old.len() {
        return Bytes::from(&new[..range.len()]);
    }
    Bytes::build(old.len(), |bytes| {
        bytes.copy_from_slice(old);
        bytes[range.clone()].copy_from_slice(&new[..range.len()]);
    })
}
