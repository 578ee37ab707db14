//! What a shader reads and writes, in Direct3D's terms whatever its language.

mod dxbc;
mod moved;

pub use moved::Moved;

use crate::constants;
use d3d11::{Format, Register, Scalar, Semantic, Shape};
use std::fmt;

/// The most members listed for one buffer: as many as a constant buffer has scalars.
pub(crate) const MAX_MEMBERS: usize = 16384;

/// The semantic of a port's varying that stands for nothing in an original.
const OWN_SEMANTIC: &str = "LOCATION";

/// The resources, inputs and outputs of a shader.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Interface {
    /// The resources that its code uses, by register.
    pub resources: Vec<Resource>,
    /// Its inputs, by location and component; those without a location come last.
    pub inputs: Vec<Varying>,
    /// Its outputs, in the same order.
    pub outputs: Vec<Varying>,
    /// The thread-group size of a compute shader.
    pub threads: Option<[u32; 3]>,
}

impl Interface {
    pub(crate) const EMPTY: Self =
        Self { resources: Vec::new(), inputs: Vec::new(), outputs: Vec::new(), threads: None };

    /// The resource that covers a register.
    pub fn resource(&self, register: Register) -> Option<&Resource> {
        self.resources.iter().find(|resource| resource.covers(register))
    }

    /// Where an output starts in the one array that holds all clip distances, or all cull distances.
    pub fn distances_before(&self, output: &Varying) -> u32 {
        let earlier = self.outputs.iter().take_while(|it| it.semantic != output.semantic);
        earlier.filter(|it| it.system == output.system).map(Varying::width).sum()
    }

    /// The member of a constant buffer that a name means: its path, after its buffer's name or not, or
    /// failing that the end of its path. `None` if there is none, and an error if there are several.
    pub fn member_named(&self, name: &str) -> Option<Result<(Register, &Member), String>> {
        let is_path = |(buffer, member): &(&Resource, &Member)| {
            let is_buffer = |outer: &str| {
                outer.parse() == Ok(buffer.register) || buffer.names.iter().any(|it| it == outer)
            };
            let outer = name.strip_suffix(&member.name).and_then(|it| it.strip_suffix('.'));
            name == member.name
                || outer.is_some_and(is_buffer)
                || member.name.is_empty() && buffer.name() == Some(name)
        };
        let mut found: Vec<_> = constants(self).filter(is_path).collect();
        if found.is_empty() {
            found.extend(constants(self).filter(|it| it.1.name.ends_with(&format!(".{name}"))));
        }
        let path =
            |(buffer, member): (&Resource, &Member)| format!("{}.{}", buffer.register, member.name);
        Some(match found[..] {
            [] => return None,
            [(buffer, member)] => Ok((buffer.register, member)),
            [first, second, ..] => {
                Err(format!("`{name}` could be {} or {}; write which", path(first), path(second)))
            }
        })
    }

    /// The resource that goes by a name.
    pub fn resource_named(&self, name: &str) -> Option<&Resource> {
        self.resources.iter().find(|resource| resource.names.iter().any(|own| own == name))
    }
}

/// A buffer, texture or sampler. A combined sampler counts as a texture and a sampler; the latter
/// is named `NAME.sampler`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resource {
    /// What the source calls it, best first: a variable's name, then its block's. Empty if stripped.
    pub names: Vec<String>,
    /// The slot that feeds it; for an array, the first of `count`.
    pub register: Register,
    /// The array length, or 1.
    pub count: u32,
    /// What it is. The register's class tells whether it may be written.
    pub kind: ResourceKind,
    /// The members of a constant buffer, or of one element of a structured buffer, where known.
    pub members: Vec<Member>,
    /// The format that a typed `u#` needs: the one that a port declares, or that atomics work on.
    pub format: Option<Format>,
    /// The components of a typed buffer's or a texture's elements, where reflection tells.
    pub components: Option<u32>,
    /// The samplers that a texture is read through.
    pub samplers: Vec<Register>,
}

impl Resource {
    /// Its name, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.names.first().map(String::as_str)
    }

    /// Whether `register` is one of its slots.
    pub fn covers(&self, register: Register) -> bool {
        let first = self.register;
        (first.class, first.space) == (register.class, register.space)
            && register.index.checked_sub(first.index).is_some_and(|index| index < self.count)
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.name() {
            Some(name) => write!(f, "{} ({name}, {})", self.register, self.kind),
            None => write!(f, "{} ({})", self.register, self.kind),
        }
    }
}

/// The kind of a [`Resource`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ResourceKind {
    /// A constant buffer, or whatever block a port feeds from one.
    Constants {
        /// The bytes that it declares.
        size: u32,
    },
    /// A buffer of equal elements.
    Structured {
        /// The bytes of each element.
        stride: u32,
        /// Whether the view's hidden counter is used.
        counter: bool,
    },
    /// A buffer addressed by byte.
    Raw,
    /// A buffer read through a format.
    Typed(Scalar),
    /// A texture.
    Texture {
        /// Its dimension.
        shape: Shape,
        /// What reading it gives.
        scalar: Scalar,
        /// Whether it is sampled with a comparison.
        compared: bool,
    },
    /// A sampler.
    Sampler {
        /// Whether it compares.
        comparison: bool,
    },
}

impl fmt::Display for ResourceKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Constants { .. } => write!(f, "constant buffer"),
            Self::Structured { .. } => write!(f, "structured buffer"),
            Self::Raw => write!(f, "raw buffer"),
            Self::Typed(scalar) => write!(f, "{scalar} buffer"),
            Self::Texture { shape, scalar, .. } => write!(f, "{shape} {scalar} texture"),
            Self::Sampler { comparison: false } => write!(f, "sampler"),
            Self::Sampler { comparison: true } => write!(f, "comparison sampler"),
        }
    }
}

/// A scalar, vector or matrix in a buffer, or an array of them. Structures are spelt out, as in
/// `lights[2].color`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    /// Its path from the buffer; empty for the element of a buffer of plain values.
    pub name: String,
    /// The byte offset of its first scalar.
    pub offset: u32,
    /// The type of its scalars.
    pub scalar: MemberScalar,
    /// Its array lengths, a matrix's vectors as they lie in memory, then a vector's lanes: outermost
    /// first, and empty for a lone scalar.
    pub axes: Vec<MemberAxis>,
}

impl Member {
    /// The name of a structure's member.
    pub(crate) fn path(structure: &str, member: &str) -> String {
        if structure.is_empty() { member.to_owned() } else { format!("{structure}.{member}") }
    }

    /// The offset just past its last scalar, unless that is past 4 GiB.
    pub fn end(&self) -> Option<u32> {
        self.axes.iter().try_fold(self.offset.checked_add(self.scalar.bytes())?, |end, axis| {
            end.checked_add(axis.count.saturating_sub(1).checked_mul(axis.stride)?)
        })
    }

    /// The byte offset of each of its scalars, in memory order.
    pub fn offsets(&self) -> Vec<u32> {
        self.axes.iter().fold(vec![self.offset], |starts, &MemberAxis { count, stride }| {
            let along = |start| (0..count).map(move |index| start + index * stride);
            starts.into_iter().flat_map(along).collect()
        })
    }
}

/// One dimension of a [`Member`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemberAxis {
    /// Its length.
    pub count: u32,
    /// Bytes from one step to the next.
    pub stride: u32,
}

/// The scalar type of a [`Member`]. A `Bool` takes four bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs, reason = "the variants are HLSL's scalar types")]
pub enum MemberScalar {
    Float,
    Int,
    Uint,
    Bool,
    Half,
    Double,
}

impl MemberScalar {
    /// Its size in a buffer.
    pub const fn bytes(self) -> u32 {
        match self {
            Self::Half => 2,
            Self::Double => 8,
            _ => 4,
        }
    }
}

/// An input or output of up to four lanes. A port's matrices, arrays and blocks are spelt out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Varying {
    /// What a GLSL, WGSL or SPIR-V source calls it.
    pub name: Option<String>,
    /// Its semantic. A port's is the one it was bound to, or else `LOCATION` and its location.
    pub semantic: Semantic,
    /// The system value that the pipeline gives or takes there; `None` for user data.
    pub system: Option<SystemValue>,
    /// Its DXBC register, or a port's own location; a pixel output's target.
    ///
    /// For user outputs, this and the first bit of `mask` are the `Location` and `Component` in
    /// every module that [`lower`](crate::lower) makes of the shader.
    pub location: Option<u32>,
    /// The lanes of that location that it takes: bit 0 is x.
    pub mask: u8,
    /// The lanes of `mask` that the shader reads or writes; in a port, all of them or none.
    pub used: u8,
    /// Its type.
    pub scalar: Scalar,
    /// How a pixel input is interpolated.
    pub interpolation: Interpolation,
}

impl Varying {
    pub(crate) fn own_semantic(location: u32, component: u32) -> Semantic {
        let lane = ["", "_Y", "_Z", "_W"][component as usize % 4];
        Semantic::new(&format!("{OWN_SEMANTIC}{lane}"), location)
    }

    pub(crate) fn has_own_semantic(&self) -> bool {
        self.location.is_some_and(|at| self.semantic == Self::own_semantic(at, self.component()))
    }

    pub(crate) fn order(&self) -> (u32, u32) {
        (self.location.unwrap_or(u32::MAX), self.component())
    }

    /// Whether it is user data, which has a location, rather than a system value.
    pub fn is_user(&self) -> bool {
        self.system.is_none() && self.location.is_some()
    }

    /// Whether it has as many lanes as `other`, and both or neither are floats.
    pub fn is_like(&self, other: &Self) -> bool {
        let shape = |it: &Self| (it.width(), it.scalar == Scalar::Float);
        shape(self) == shape(other)
    }

    /// Its first lane.
    pub fn component(&self) -> u32 {
        self.mask.trailing_zeros() % 8
    }

    /// Its number of lanes.
    pub fn width(&self) -> u32 {
        self.mask.count_ones()
    }
}

/// How a pixel input is interpolated. The default is with perspective, at the pixel's centre.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Interpolation {
    /// Taken from the leading vertex.
    pub flat: bool,
    /// Linear on the screen.
    pub no_perspective: bool,
    /// Evaluated within the covered samples.
    pub centroid: bool,
    /// Evaluated at each sample.
    pub sample: bool,
}

/// A value that the pipeline gives to a shader or takes from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants are Direct3D's names")]
pub enum SystemValue {
    Position,
    ClipDistance,
    CullDistance,
    RenderTargetArrayIndex,
    ViewportArrayIndex,
    VertexId,
    InstanceId,
    PrimitiveId,
    IsFrontFace,
    SampleIndex,
    Target,
    Depth,
    Coverage,
    StencilRef,
    /// Any other, such as a tessellation factor.
    Other,
}
