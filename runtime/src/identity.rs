//! Which device and driver gave a result.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::fmt;

/// A device and its driver.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Identity {
    /// The device, such as `NVIDIA H100`.
    pub name: String,
    /// What sort of device it is.
    pub kind: DeviceKind,
    /// The driver, such as `llvmpipe`.
    pub driver: String,
    /// The driver's version, in its own words.
    pub driver_version: String,
    /// The version of Vulkan that it implements.
    pub vulkan: String,
    /// Where this driver needs special treatment.
    pub workarounds: Vec<Workaround>,
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}, {}", self.name, self.driver_version)
    }
}

/// What sort of device it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DeviceKind {
    /// A software rasteriser.
    Cpu,
    /// Anything else.
    Gpu,
}

/// A named departure of a driver from what is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Workaround {
    /// lavapipe 22.3 silently leaves a shader's loops after 65,535 turns in all. The runtime cannot
    /// hide this: callers count turns in the shader.
    LoopsStopEarly,
    /// lavapipe 22.3 and NVIDIA 580 count each unit of depth bias as two steps of a UNORM format, so
    /// the runtime halves the bias.
    DepthBiasDoubles,
    /// lavapipe 22.3 gives helper pixels zero for each load from a storage buffer, which spoils
    /// derivatives at the edges of triangles. Callers fetch such buffers as texels instead.
    HelpersLoadZero,
    /// lavapipe loses NaNs, signs and bits where it simplifies arithmetic on a constant zero, or a
    /// choice between two constants. Callers hide those in the shader.
    FoldsZeros,
    /// LLVM 15, under lavapipe 22.3, may take `0 / 0` for 0. Callers hide the divisor from it.
    FoldsQuotients,
    /// lavapipe 22.3 takes exponential time over a branch that rests on constant buffers alone.
    /// Callers hide where such values come from.
    StallsOnConstants,
    /// lavapipe flushes denormal doubles in a draw. Callers watch for them in the shader.
    FlushesDoubles,
    /// lavapipe 26 flushes them in a dispatch too.
    FlushesDoublesInCompute,
    /// NVIDIA 580 drops a store of all ones over 1.0 in an array, at a computed index. Callers hide
    /// what is stored.
    DropsIndexedStores,
}

/// A device that the loader lists.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Adapter {
    /// Which it is.
    #[serde(flatten)]
    pub identity: Identity,
    /// Whether it is used when none is selected.
    pub default: bool,
    /// What it lacks of the things that every job needs; empty if it can be used.
    pub unusable: Vec<String>,
    /// What it lacks of the things that only some jobs need.
    pub lacks: Vec<String>,
}
