//! What can go wrong.

use ash::vk;
use std::{fmt::Display, time::Duration};

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

const GET_DRIVER: &str = if cfg!(windows) {
    "install the current driver for your graphics card from its maker, which includes Vulkan. With \
     no GPU, install the Vulkan Runtime from vulkan.lunarg.com and a Windows build of Mesa's lavapipe"
} else if cfg!(target_os = "macos") {
    "install the Vulkan SDK from vulkan.lunarg.com, which includes a driver"
} else {
    "install a driver, such as lavapipe, which needs no GPU: `apt install mesa-vulkan-drivers`"
};

const GET_LAYER: &str = if cfg!(target_os = "linux") {
    "`apt install vulkan-validationlayers`"
} else {
    "install the Vulkan SDK"
};

const WATCHDOG: &str = if cfg!(windows) {
    ". Windows also resets a GPU that takes two seconds over one draw or dispatch; make that smaller, \
     or use lavapipe"
} else {
    ""
};

/// Why a device did not open, or a job did not run.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The system has no Vulkan loader.
    #[error("Vulkan is not installed ({0}); {GET_DRIVER}")]
    NoLoader(String),
    /// The loader found no driver.
    #[error(
        "no Vulkan driver was found; {GET_DRIVER}. VK_DRIVER_FILES, if set, must name a driver's manifest"
    )]
    NoDriver,
    /// No device is both selected and usable.
    #[error("{0}; `dxparity devices` lists the devices, and --device picks one")]
    NoDevice(String),
    /// Validation was asked for, and the layer is absent.
    #[error(
        "the Vulkan validation layer is not installed; {GET_LAYER}, or unset DXPARITY_VALIDATE"
    )]
    NoValidationLayer,
    /// The scene breaks a rule of Direct3D.
    #[error("{0}")]
    Invalid(String),
    /// The scene is sound, but this device cannot run it.
    #[error("{0}, which this device lacks; try another with --device, or a newer driver")]
    Unsupported(String),
    /// The validation layer objected.
    #[error("the Vulkan validation layer reports: {0}")]
    Validation(String),
    /// The device did not finish in time, and cannot be used again.
    #[error(
        "the device did not finish within {0:?}; a shader may loop without end, or the work is too \
         large for this device"
    )]
    TimedOut(Duration),
    /// The driver gave up, and the device cannot be used again.
    #[error(
        "the device was lost; a shader may loop without end, or the driver has a fault{WATCHDOG}"
    )]
    Lost,
    /// Memory ran out.
    #[error("the device is out of memory ({0}); use smaller targets, textures or buffers")]
    Memory(String),
    /// Any other failure of a Vulkan call.
    #[error("the Vulkan driver failed: {0}")]
    Driver(vk::Result),
}

impl Error {
    /// Names the part of the scene that is at fault.
    pub(crate) fn within(self, place: impl Display) -> Self {
        match self {
            Self::Invalid(message) => Self::Invalid(format!("{place}: {message}")),
            Self::Unsupported(message) => Self::Unsupported(format!("{place}: {message}")),
            other => other,
        }
    }
}

impl From<vk::Result> for Error {
    fn from(result: vk::Result) -> Self {
        match result {
            vk::Result::ERROR_DEVICE_LOST => Self::Lost,
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => {
                Self::Memory(result.to_string())
            }
            _ => Self::Driver(result),
        }
    }
}

impl From<gpu_allocator::AllocationError> for Error {
    fn from(error: gpu_allocator::AllocationError) -> Self {
        Self::Memory(error.to_string())
    }
}
