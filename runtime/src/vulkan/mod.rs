//! Thin owners of Vulkan objects. Nothing here knows Direct3D.

mod features;
mod instance;
mod memory;
mod physical;
mod recorder;

pub use features::Feature;
pub use instance::Instance;
pub use memory::{Arena, Memory, Slice};
pub use physical::Physical;
pub use recorder::Recorder;

use crate::{Error, Result};
use ash::vk;
use gpu_allocator::{
    AllocationSizes,
    vulkan::{Allocator, AllocatorCreateDesc},
};
use std::{
    mem::ManuallyDrop,
    ops::Deref,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

/// Locks a mutex whose contents stay sound if a holder panics.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A logical device. Every object made from it holds it, so it is destroyed last.
pub struct Context {
    device: ash::Device,
    allocator: ManuallyDrop<Mutex<Allocator>>,
    queue: Mutex<vk::Queue>,
    pub physical: Physical,
    pub instance: Instance,
}

impl Context {
    /// Opens `physical` with every feature that it has.
    pub fn new(instance: Instance, physical: Physical) -> Result<Arc<Self>> {
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(physical.queue_family)
            .queue_priorities(&[1.0])];
        let extensions: Vec<_> =
            physical.features.extensions.iter().map(|name| name.as_ptr()).collect();
        let mut features = physical.features.clone();
        let mut chain = features.chain();
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .push_next(&mut chain);
        // SAFETY: the queue family, extensions and features are those that the device reported.
        let device = unsafe { instance.create_device(physical.handle, &info, None) }?;
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.clone(),
            device: device.clone(),
            physical_device: physical.handle,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(16 << 20, 16 << 20),
        })?;
        let allocator = ManuallyDrop::new(Mutex::new(allocator));
        // SAFETY: the device was created with one queue of this family.
        let queue = Mutex::new(unsafe { device.get_device_queue(physical.queue_family, 0) });
        Ok(Arc::new(Self { device, allocator, queue, physical, instance }))
    }

    /// Takes charge of a newly created object.
    pub fn own<T: Copy>(self: &Arc<Self>, handle: T, destroy: Destroy<T>) -> Owned<T> {
        Owned { handle, destroy, context: self.clone() }
    }

    /// Fails if the validation layer has objected since the last call.
    pub fn validated(&self) -> Result<()> {
        self.instance.take_objection().map_or(Ok(()), |message| Err(Error::Validation(message)))
    }
}

impl Deref for Context {
    type Target = ash::Device;

    fn deref(&self) -> &ash::Device {
        &self.device
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: every child held this context, so none is left, and neither field is used again.
        unsafe {
            ManuallyDrop::drop(&mut self.allocator);
            self.device.destroy_device(None);
        }
    }
}

type Destroy<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks>);

/// An object that is destroyed on drop. Whoever submits work keeps its objects until the work ends,
/// and leaks them if it never does.
pub struct Owned<T: Copy> {
    pub handle: T,
    destroy: Destroy<T>,
    context: Arc<Context>,
}

impl<T: Copy> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: the handle is this device's, has one owner, and no pending work uses it.
        unsafe { (self.destroy)(&self.context, self.handle, None) }
    }
}
