//! The file that keeps a bench's records.

use super::Record;
use runtime::Identity;
use serde::{Deserialize, Serialize};
use std::{
    num::NonZero,
    path::{Path, PathBuf},
};

/// The version of the file's format.
const VERSION: u32 = 1;

/// Records, and where they were taken.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    baseline_version: u32,
    /// Where the records were taken.
    pub platform: Platform,
    /// A record for each port.
    pub ports: Vec<Record>,
}

/// All that results depend on, besides the case.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Platform {
    /// The device's name.
    pub device: String,
    /// The driver's version, in its own words.
    pub driver: String,
    /// The kind of processor, such as `x86_64`.
    pub architecture: String,
    /// The processors that a software rasteriser spreads its work over; none for a GPU.
    pub processors: Option<usize>,
    /// The version of dxparity, whose lifter makes the code that the original runs.
    pub dxparity: String,
}

/// Why a baseline cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum BaselineError {
    #[error("{0}; `dxparity bench --save FILE` writes a baseline")]
    Read(#[from] shaders::ReadError),
    #[error("{0} is not a baseline that `dxparity bench --save` wrote: {1}")]
    Invalid(PathBuf, serde_json::Error),
    #[error("{0} is a baseline of version {1}, and this dxparity reads {VERSION}; save it anew")]
    Version(PathBuf, u32),
    #[error("{0}: the time ratio of port {1} is not a positive interval")]
    Ratio(PathBuf, String),
}

impl Platform {
    /// This machine and this program, with a device.
    pub fn of(device: &Identity) -> Self {
        let processors = std::thread::available_parallelism().ok().map(NonZero::get);
        Self {
            device: device.name.clone(),
            driver: device.driver_version.clone(),
            architecture: std::env::consts::ARCH.into(),
            processors: processors.filter(|_| device.kind == runtime::DeviceKind::Cpu),
            dxparity: env!("CARGO_PKG_VERSION").into(),
        }
    }
}

impl Baseline {
    /// A baseline in the current format.
    pub fn new(platform: Platform, ports: Vec<Record>) -> Self {
        Self { baseline_version: VERSION, platform, ports }
    }

    /// Reads a file.
    pub fn read(path: &Path) -> Result<Self, BaselineError> {
        /// Read alone first, since another version may have other fields.
        #[derive(Deserialize)]
        struct Head {
            baseline_version: u32,
        }
        let text = shaders::read_text(path)?;
        let invalid = |error| BaselineError::Invalid(path.to_owned(), error);
        let Head { baseline_version } = serde_json::from_str(&text).map_err(invalid)?;
        if baseline_version != VERSION {
            return Err(BaselineError::Version(path.to_owned(), baseline_version));
        }
        let baseline: Self = serde_json::from_str(&text).map_err(invalid)?;
        let is_sound = |port: &&Record| {
            [f64::MIN_POSITIVE, port.ratio.low, port.ratio.median, port.ratio.high].is_sorted()
        };
        match baseline.ports.iter().find(|port| !is_sound(port)) {
            Some(port) => Err(BaselineError::Ratio(path.to_owned(), port.name.clone())),
            None => Ok(baseline),
        }
    }

    /// The record of the same port of the same case.
    pub fn find(&self, record: &Record) -> Option<&Record> {
        self.ports.iter().find(|it| (&it.case, &it.name) == (&record.case, &record.name))
    }
}
