//! A SPIR-V module, described by the Direct3D registers that feed it.

use crate::Shape;
use std::{fmt, str::FromStr};
use strum::{Display, EnumString, VariantArray};

/// A programmable stage, in pipeline order.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, EnumString, VariantArray,
)]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs, reason = "the variants are Direct3D's stages")]
pub enum Stage {
    Vertex,
    Hull,
    Domain,
    Geometry,
    Pixel,
    Compute,
}

impl Stage {
    /// What its profiles start with, such as `ps`.
    pub const fn prefix(self) -> &'static str {
        ["vs", "hs", "ds", "gs", "ps", "cs"][self as usize]
    }

    /// The stage whose profiles start with this.
    pub fn of_prefix(prefix: &str) -> Option<Self> {
        Self::VARIANTS.iter().copied().find(|stage| stage.prefix() == prefix)
    }
}

/// A kind of binding slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RegisterClass {
    /// `b#`, which listings write as `cb#`.
    Constants,
    /// `t#`.
    Resource,
    /// `s#`.
    Sampler,
    /// `u#`.
    Unordered,
}

/// A binding slot of one stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Register {
    /// Which kind of slot.
    pub class: RegisterClass,
    /// The register space, 0 before shader model 5.1.
    pub space: u32,
    /// The slot number.
    pub index: u32,
}

impl Register {
    /// A slot in space 0.
    pub const fn new(class: RegisterClass, index: u32) -> Self {
        Self { class, space: 0, index }
    }
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let prefix = match self.class {
            RegisterClass::Constants => "cb",
            RegisterClass::Resource => "t",
            RegisterClass::Sampler => "s",
            RegisterClass::Unordered => "u",
        };
        write!(f, "{prefix}{}", self.index)?;
        if self.space != 0 {
            write!(f, ",space{}", self.space)?;
        }
        Ok(())
    }
}

/// A text that is not what it should be.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each variant's message describes it")]
pub enum NameError {
    #[error("`{0}` is not a register such as cb0, t3, s1 or u0")]
    Register(String),
    #[error("`{0}` is not a semantic such as TEXCOORD1")]
    Semantic(String),
}

/// A name, and the digits that it ends with.
fn split_number(text: &str) -> (&str, &str) {
    text.split_at(text.trim_end_matches(|c: char| c.is_ascii_digit()).len())
}

impl FromStr for Register {
    type Err = NameError;

    /// Reads `t3` or `t3,space1` in any letter case, and `b0` as well as `cb0`.
    fn from_str(text: &str) -> Result<Self, NameError> {
        let lower = text.to_ascii_lowercase();
        let (slot, space) = lower.split_once(',').unwrap_or((&lower, "space0"));
        let (prefix, index) = split_number(slot.trim());
        let read = || {
            let class = match prefix {
                "b" | "cb" => RegisterClass::Constants,
                "t" => RegisterClass::Resource,
                "s" => RegisterClass::Sampler,
                "u" => RegisterClass::Unordered,
                _ => return None,
            };
            let space = space.trim().strip_prefix("space")?.parse().ok()?;
            Some(Self { class, space, index: index.parse().ok()? })
        };
        read().ok_or_else(|| NameError::Register(text.to_owned()))
    }
}

/// How 32 bits are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display)]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs, reason = "the variants are HLSL's scalar types")]
pub enum Scalar {
    Float,
    Int,
    Uint,
}

/// A valid SPIR-V module with one entry point, and where each thing that it reads comes from.
///
/// Its own set and binding numbers need only be distinct within the module. Stages link by location
/// and component, and a pixel output's location is its target.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Module {
    /// The stage of the entry point.
    pub stage: Stage,
    /// The module.
    pub words: Vec<u32>,
    /// The name of the entry point.
    pub entry: String,
    /// Every resource that the entry point uses.
    pub descriptors: Vec<Descriptor>,
    /// What a vertex shader fetches through the input layout; empty for other stages.
    pub attributes: Vec<Attribute>,
}

/// A resource of a [`Module`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Descriptor {
    /// Its `DescriptorSet` decoration.
    pub set: u32,
    /// Its `Binding` decoration.
    pub binding: u32,
    /// The slot that feeds it; for an array, the first of `count` slots in a row.
    pub register: Register,
    /// The array length, or 1; 0 for an array without bound.
    pub count: u32,
    /// What Vulkan must bind there.
    pub kind: DescriptorKind,
}

/// What Vulkan binds for a [`Descriptor`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DescriptorKind {
    /// A uniform block of this many bytes.
    UniformBuffer(u32),
    /// A storage block.
    StorageBuffer,
    /// A storage block of one word: the counter of the view in the slot.
    Counter,
    /// A typed buffer that is only read.
    UniformTexelBuffer(Scalar),
    /// A typed buffer that may be written.
    StorageTexelBuffer(Scalar),
    /// A texture that is only read.
    SampledImage(Shape, Scalar),
    /// A texture that may be written.
    StorageImage(Shape, Scalar),
    /// A sampler.
    Sampler,
    /// A texture together with the sampler of another slot.
    CombinedImageSampler(Shape, Scalar, Register),
}

/// A semantic such as `TEXCOORD3`. Letter case does not matter to Direct3D, so names are kept in
/// capitals.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Semantic {
    name: String,
    index: u32,
}

impl Semantic {
    /// A name and an index.
    pub fn new(name: &str, index: u32) -> Self {
        Self { name: name.to_ascii_uppercase(), index }
    }

    /// The name, without the index.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The index.
    pub fn index(&self) -> u32 {
        self.index
    }
}

impl fmt::Display for Semantic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.name, self.index)
    }
}

impl FromStr for Semantic {
    type Err = NameError;

    /// Reads a name and its index, which is 0 if it is left out.
    fn from_str(text: &str) -> Result<Self, NameError> {
        let (name, digits) = split_number(text);
        let is_name =
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let index = if digits.is_empty() { Some(0) } else { digits.parse().ok() };
        let semantic = index.filter(|_| is_name).map(|index| Self::new(name, index));
        semantic.ok_or_else(|| NameError::Semantic(text.to_owned()))
    }
}

/// An input of a vertex shader.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Attribute {
    /// Its `Location` decoration.
    pub location: u32,
    /// The element of the input layout that feeds it.
    pub semantic: Semantic,
    /// The type that the shader declares.
    pub scalar: Scalar,
}
