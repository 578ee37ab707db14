//! The devices of a machine, and the choice among them.

use super::{Feature, Instance, features::Features};
use crate::{Adapter, DeviceKind, Error, Identity, Result, Workaround};
use ash::vk;
use rustc_hash::FxHashMap;
use std::ffi::CStr;
use strum::VariantArray;

/// A device that has not been opened.
pub struct Physical {
    pub handle: vk::PhysicalDevice,
    pub identity: Identity,
    pub limits: vk::PhysicalDeviceLimits,
    pub features: Features,
    pub queue_family: u32,
    formats: FxHashMap<vk::Format, vk::FormatProperties>,
    unusable: Vec<String>,
    /// Lower is preferred.
    rank: u8,
}

impl Physical {
    /// Every device, in the loader's order.
    pub fn all(instance: &Instance) -> Result<Vec<Self>> {
        // SAFETY: the instance is alive.
        let handles = unsafe { instance.enumerate_physical_devices() }.unwrap_or_default();
        if handles.is_empty() {
            return Err(Error::NoDriver);
        }
        handles.into_iter().map(|handle| Self::new(instance, handle)).collect()
    }

    fn new(instance: &Instance, handle: vk::PhysicalDevice) -> Result<Self> {
        // SAFETY: the handle is this instance's.
        let (properties, families) = unsafe {
            let families = instance.get_physical_device_queue_family_properties(handle);
            (instance.get_physical_device_properties(handle), families)
        };
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut features = Features::default();
        let mut unusable = Vec::new();
        if properties.api_version >= vk::API_VERSION_1_3 {
            let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
            // SAFETY: driver properties are part of Vulkan 1.3.
            unsafe { instance.get_physical_device_properties2(handle, &mut chain) };
            features = Features::of(instance, handle)?;
            let missing = Feature::REQUIRED.iter().filter(|&&feature| !features.has(feature));
            unusable.extend(missing.map(Feature::to_string));
        } else {
            unusable.push("Vulkan 1.3".into());
        }
        let work = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let queue_family = families.iter().position(|family| family.queue_flags.contains(work));
        if queue_family.is_none() {
            unusable.push("a queue for graphics and compute".into());
        }
        let uncompressed = 1..=vk::Format::D32_SFLOAT_S8_UINT.as_raw();
        let formats = uncompressed.map(vk::Format::from_raw).map(|format| {
            // SAFETY: these are formats of Vulkan 1.0.
            (format, unsafe { instance.get_physical_device_format_properties(handle, format) })
        });
        Ok(Self {
            handle,
            identity: identify(&properties, &driver),
            limits: properties.limits,
            features,
            queue_family: queue_family.unwrap_or(0) as u32,
            formats: formats.collect(),
            unusable,
            rank: match (driver.driver_id, properties.device_type) {
                (vk::DriverId::MESA_LLVMPIPE, _) => 0,
                (_, vk::PhysicalDeviceType::DISCRETE_GPU) => 1,
                _ => 2,
            },
        })
    }

    /// The position of the usable device that `selector` names, or of the preferred one.
    pub fn choose(devices: &[Self], selector: Option<&str>) -> Result<usize> {
        let named = |(number, device): &(usize, &Self)| match selector {
            Some(selector) => device.is_named(*number, devices.len(), selector),
            None => true,
        };
        let candidates = devices.iter().enumerate().filter(named);
        match candidates.min_by_key(|(_, device)| (!device.unusable.is_empty(), device.rank)) {
            Some((number, device)) if device.unusable.is_empty() => Ok(number),
            Some((_, Self { identity, unusable, .. })) => {
                Err(Error::NoDevice(format!("{identity} lacks {}", unusable.join(", "))))
            }
            None => {
                let names: Vec<_> = devices.iter().map(|it| it.identity.name.as_str()).collect();
                let (selector, names) = (selector.unwrap_or_default(), names.join("; "));
                Err(Error::NoDevice(format!("no device matches `{selector}` among: {names}")))
            }
        }
    }

    fn is_named(&self, number: usize, count: usize, selector: &str) -> bool {
        // A larger number is a model, such as 4090.
        if let Ok(wanted) = selector.parse::<usize>()
            && wanted < count.max(100)
        {
            return wanted == number;
        }
        let Identity { name, driver, driver_version, kind, .. } = &self.identity;
        let alias = if self.rank == 0 { "lavapipe" } else { "" };
        let names = format!("{name} {driver} {driver_version} {kind:?} {alias}");
        names.to_lowercase().contains(&selector.to_lowercase())
    }

    pub fn describe(&self, default: bool) -> Adapter {
        let lacks = Feature::VARIANTS.iter().filter(|&&feature| !self.features.has(feature));
        Adapter {
            identity: self.identity.clone(),
            default,
            unusable: self.unusable.clone(),
            lacks: lacks.map(Feature::to_string).collect(),
        }
    }

    /// Fails unless the device has `feature`, which `what` needs.
    pub fn require(&self, feature: Feature, what: impl std::fmt::Display) -> Result<()> {
        match self.features.has(feature) {
            true => Ok(()),
            false => Err(Error::Unsupported(format!("{what} needs the Vulkan feature {feature}"))),
        }
    }

    /// What the device can do with a format.
    pub fn format(&self, format: vk::Format) -> vk::FormatProperties {
        self.formats.get(&format).copied().unwrap_or_default()
    }
}

fn identify(
    properties: &vk::PhysicalDeviceProperties,
    driver: &vk::PhysicalDeviceDriverProperties,
) -> Identity {
    let text = |name: Result<&CStr, _>| name.unwrap_or_default().to_string_lossy().into_owned();
    let version = [vk::api_version_major, vk::api_version_minor, vk::api_version_patch];
    let mut workarounds = Vec::new();
    if driver.driver_id == vk::DriverId::MESA_LLVMPIPE {
        workarounds.extend([Workaround::FoldsZeros, Workaround::FlushesDoubles]);
        // These were seen in release 22 or in 26 alone. The releases between get each treatment
        // that is harmless, which halving a bias is not.
        let release = vk::api_version_major(properties.driver_version);
        workarounds.extend((release < 26).then_some(Workaround::LoopsStopEarly));
        workarounds.extend((release < 26).then_some(Workaround::HelpersLoadZero));
        workarounds.extend((release < 26).then_some(Workaround::FoldsQuotients));
        workarounds.extend((release < 26).then_some(Workaround::StallsOnConstants));
        workarounds.extend((release >= 23).then_some(Workaround::FlushesDoublesInCompute));
        workarounds.extend((release < 23).then_some(Workaround::DepthBiasDoubles));
    }
    if driver.driver_id == vk::DriverId::NVIDIA_PROPRIETARY {
        workarounds.extend([Workaround::DepthBiasDoubles, Workaround::DropsIndexedStores]);
    }
    Identity {
        name: text(properties.device_name_as_c_str()),
        kind: match properties.device_type {
            vk::PhysicalDeviceType::CPU => DeviceKind::Cpu,
            _ => DeviceKind::Gpu,
        },
        driver: text(driver.driver_name_as_c_str()),
        driver_version: text(driver.driver_info_as_c_str()),
        vulkan: version.map(|part| part(properties.api_version).to_string()).join("."),
        workarounds,
    }
}
