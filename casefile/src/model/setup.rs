//! One side of one run, ready to execute.

use crate::{Channels, Records};
use d3d11::{ResourceId, Scene, Semantic, Texture};
use shaders::Shader;
use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

/// One side of one run, ready to execute.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    /// The passes of every frame, and the resources that they use.
    pub scene: Scene<Arc<Shader>>,
    /// The name of each pass of the scene.
    pub pass_names: Vec<String>,
    /// What to read back, with the same names in the same order on every side.
    pub outputs: Vec<Output>,
    /// How vertex outputs are compared, unless they are skipped.
    pub vertex_outputs: Option<VertexOutputs>,
    /// The records that each buffer of the scene starts with.
    pub records: BTreeMap<ResourceId, Records>,
    /// Every data and shader file that was read.
    pub files: Vec<InputFile>,
}

impl Setup {
    /// The output with a name.
    pub fn output(&self, name: &str) -> Option<&Output> {
        self.outputs.iter().find(|output| output.name == name)
    }

    /// The resource with a name.
    pub fn resource(&self, name: &str) -> Option<ResourceId> {
        self.scene.resources.iter().position(|resource| resource.name == name).map(ResourceId)
    }
}

/// A resource to read back after the passes.
#[derive(Clone, Debug)]
pub struct Output {
    /// The resource's name, or `NAME@FRAME` for its state after an earlier frame.
    pub name: String,
    /// Where it is in the scene.
    pub resource: ResourceId,
    /// Whether the sides are compared on it; if not, only a measurement reads it.
    pub compared: bool,
    /// The channels that count.
    pub channels: Channels,
    /// The stated tolerance of RGB, of depth, or of a buffer's fields.
    pub tolerance: Option<Tolerance>,
    /// The stated tolerance of alpha.
    pub alpha_tolerance: Option<Tolerance>,
    /// Whether a buffer's records must be in the same order.
    pub ordered: bool,
    /// The buffer that holds the count of an append buffer's records.
    pub counter: Option<ResourceId>,
    /// An image that the original must match too.
    pub reference: Option<Reference>,
}

/// An image from elsewhere.
#[derive(Clone, Debug)]
pub struct Reference {
    /// Its file.
    pub file: InputFile,
    /// Its texels.
    pub texture: Texture,
    /// The stated tolerance.
    pub tolerance: Option<Tolerance>,
}

/// How vertex outputs are compared.
#[derive(Clone, Debug, Default)]
pub struct VertexOutputs {
    /// The stated tolerance.
    pub tolerance: Option<Tolerance>,
    /// The outputs that do not count.
    pub ignore: Vec<Semantic>,
}

/// Stated limits, of which a value must meet one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance {
    /// The largest difference.
    pub absolute: f64,
    /// The largest difference, as a part of the original's magnitude.
    pub relative: f64,
    /// The largest difference, in units in the last place.
    pub ulps: u32,
}

/// A file that a side reads.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct InputFile {
    /// Where it is.
    pub path: PathBuf,
    /// Its SHA-256, in hexadecimal.
    pub sha256: String,
}
