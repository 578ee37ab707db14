//! Device memory, and a linear allocator of mapped buffer space.

use super::{Context, Owned, lock};
use crate::Result;
use ash::vk;
use gpu_allocator::{
    MemoryLocation,
    vulkan::{Allocation, AllocationCreateDesc, AllocationScheme},
};
use std::{ops::Range, sync::Arc};

/// Memory that is freed on drop.
pub struct Memory {
    allocation: Allocation,
    context: Arc<Context>,
}

impl Memory {
    fn new(
        context: &Arc<Context>,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
    ) -> Result<Self> {
        let allocation = lock(&context.allocator).allocate(&AllocationCreateDesc {
            name: "",
            requirements,
            location,
            linear: location != MemoryLocation::GpuOnly,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        })?;
        Ok(Self { allocation, context: context.clone() })
    }

    /// Backs a new image.
    pub fn bind(context: &Arc<Context>, image: &Owned<vk::Image>) -> Result<Self> {
        // SAFETY: the image is this device's, and the memory meets its requirements.
        unsafe {
            let requirements = context.get_image_memory_requirements(image.handle);
            let memory = Self::new(context, requirements, MemoryLocation::GpuOnly)?;
            let at = &memory.allocation;
            context.bind_image_memory(image.handle, at.memory(), at.offset())?;
            Ok(memory)
        }
    }

    pub fn size(&self) -> usize {
        self.allocation.size() as usize
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // Freeing fails only for another allocator's memory.
        lock(&self.context.allocator).free(std::mem::take(&mut self.allocation)).ok();
    }
}

/// Bytes of an [`Arena`], valid until it is reset.
#[derive(Clone, Copy, Default)]
pub struct Slice {
    pub buffer: vk::Buffer,
    pub offset: u64,
    pub size: u64,
    chunk: usize,
}

impl Slice {
    /// The part from byte `skipped` on.
    pub fn after(self, skipped: usize) -> Self {
        Self { offset: self.offset + skipped as u64, size: self.size - skipped as u64, ..self }
    }

    fn range(self) -> Range<usize> {
        self.offset as usize..(self.offset + self.size) as usize
    }
}

struct Chunk {
    buffer: Owned<vk::Buffer>,
    memory: Memory,
    size: usize,
    used: usize,
}

/// Mapped buffer space that is handed out in order and taken back all at once.
pub struct Arena {
    context: Arc<Context>,
    location: MemoryLocation,
    alignment: usize,
    chunks: Vec<Chunk>,
}

impl Arena {
    const CHUNK: usize = 4 << 20;
    const KEPT: usize = 64 << 20;

    pub fn new(context: &Arc<Context>, location: MemoryLocation) -> Self {
        let limits = &context.physical.limits;
        let alignment = (limits.min_uniform_buffer_offset_alignment)
            .max(limits.min_storage_buffer_offset_alignment)
            .max(limits.min_texel_buffer_offset_alignment)
            .max(64) as usize;
        Self { context: context.clone(), location, alignment, chunks: Vec::new() }
    }

    /// Space with unspecified contents.
    pub fn reserve(&mut self, size: usize) -> Result<Slice> {
        let padded = size.max(1).next_multiple_of(self.alignment);
        let index = match self.chunks.iter().position(|chunk| chunk.size - chunk.used >= padded) {
            Some(index) => index,
            None => self.grow(padded.next_multiple_of(Self::CHUNK))?,
        };
        let chunk = &mut self.chunks[index];
        let offset = chunk.used as u64;
        chunk.used += padded;
        Ok(Slice { buffer: chunk.buffer.handle, offset, size: size as u64, chunk: index })
    }

    /// `bytes`, padded with zeros to `size`. So is the gap after it, which robust access may reach.
    pub fn write(&mut self, bytes: &[u8], size: usize) -> Result<Slice> {
        let slice = self.reserve(size)?;
        let chunk = &mut self.chunks[slice.chunk];
        let mapped = chunk.memory.allocation.mapped_slice_mut().unwrap_or_default();
        let (data, padding) = mapped[slice.offset as usize..chunk.used].split_at_mut(bytes.len());
        data.copy_from_slice(bytes);
        padding.fill(0);
        Ok(slice)
    }

    pub fn read(&self, slice: Slice) -> &[u8] {
        let mapped = self.chunks[slice.chunk].memory.allocation.mapped_slice();
        &mapped.unwrap_or_default()[slice.range()]
    }

    pub fn used(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.used).sum()
    }

    /// Takes back every slice, and frees what an unusually large batch needed.
    pub fn reset(&mut self) {
        let mut kept = 0;
        self.chunks.retain_mut(|chunk| {
            let keep = kept + chunk.size <= Self::KEPT;
            kept += if keep { chunk.size } else { 0 };
            chunk.used = 0;
            keep
        });
    }

    fn grow(&mut self, size: usize) -> Result<usize> {
        use vk::BufferUsageFlags as Usage;
        let usage = (Usage::TRANSFER_SRC | Usage::TRANSFER_DST)
            | (Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER)
            | (Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER)
            | (Usage::UNIFORM_TEXEL_BUFFER | Usage::STORAGE_TEXEL_BUFFER);
        let info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
        let context = &self.context;
        // SAFETY: the size is not zero, and the memory meets the buffer's requirements.
        let (buffer, memory) = unsafe {
            let buffer = context.create_buffer(&info, None)?;
            let buffer = context.own(buffer, ash::Device::destroy_buffer);
            let requirements = context.get_buffer_memory_requirements(buffer.handle);
            let memory = Memory::new(context, requirements, self.location)?;
            let at = &memory.allocation;
            context.bind_buffer_memory(buffer.handle, at.memory(), at.offset())?;
            (buffer, memory)
        };
        self.chunks.push(Chunk { buffer, memory, size, used: 0 });
        Ok(self.chunks.len() - 1)
    }
}
