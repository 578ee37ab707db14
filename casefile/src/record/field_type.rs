//! The formats that a field can have.

use super::{Component, Encoding, Encoding::*};
use crate::{
    Result,
    document::{Key, Node, Text},
    error::Cause,
};
use d3d11::Format;
use schemars::{Schema, SchemaGenerator, json_schema};
use std::str::FromStr;

/// Each name comes before any that it starts with.
const SCALARS: [(&str, u32, Encoding); 14] = [
    ("float", 32, Float),
    ("half", 16, Float),
    ("double", 64, Float),
    ("int16", 16, Sint),
    ("uint16", 16, Uint),
    ("int8", 8, Sint),
    ("uint8", 8, Uint),
    ("int", 32, Sint),
    ("uint", 32, Uint),
    ("bool", 32, Uint),
    ("unorm16", 16, Unorm),
    ("snorm16", 16, Snorm),
    ("unorm8", 8, Unorm),
    ("snorm8", 8, Snorm),
];

/// A vector, or a matrix of them.
#[derive(Clone, Debug)]
pub struct FieldType {
    /// The components of one vector.
    pub lanes: Vec<Component>,
    /// The size of one vector.
    pub bytes: usize,
    /// How many vectors there are.
    pub vectors: usize,
    /// The DXGI format of one vector, if there is one.
    pub format: Option<Format>,
}

impl FieldType {
    /// A vector of 32-bit floats.
    pub fn floats(width: usize) -> Self {
        Self::vector(Component::FLOAT, width)
    }

    fn vector(scalar: Component, width: usize) -> Self {
        let size = scalar.bits as usize / 8;
        let channels = "RGBA".chars().take(width).map(|letter| format!("{letter}{}", scalar.bits));
        Self {
            lanes: (0..width).map(|lane| scalar.moved(lane * size)).collect(),
            bytes: size * width,
            vectors: 1,
            format: format!("{}_{}", channels.collect::<String>(), scalar.encoding).parse().ok(),
        }
    }

    /// The channels of a DXGI format, as they are stored.
    pub fn of_format(format: Format) -> std::result::Result<Self, Cause> {
        let lane = |channel: d3d11::Channel| {
            let encoding = match channel.encoding {
                d3d11::Encoding::Float => Float,
                d3d11::Encoding::Unorm | d3d11::Encoding::Srgb => Unorm,
                d3d11::Encoding::Snorm => Snorm,
                d3d11::Encoding::Sint => Sint,
                _ => Uint,
            };
            Component { first_bit: channel.offset as usize, bits: channel.bits, encoding }
        };
        let lanes: Vec<_> = (0..4).filter_map(|index| format.channel(index)).map(lane).collect();
        if lanes.is_empty() || format.is_compressed() {
            return Err(format!("the channels of {format} cannot be stated one by one"));
        }
        Ok(Self { lanes, bytes: format.block_bytes(), vectors: 1, format: Some(format) })
    }

    /// The alignment of its scalars.
    pub fn scalar_bytes(&self) -> usize {
        let is_packed = self.lanes.iter().any(|lane| !lane.bits.is_multiple_of(8));
        if is_packed { self.bytes } else { self.lanes[0].bits as usize / 8 }
    }

    /// The name of a vector of `width` such scalars, if it has one.
    pub fn name(scalar: Component, width: usize) -> Option<String> {
        let same = |own: &&(&str, u32, Encoding)| (own.1, own.2) == (scalar.bits, scalar.encoding);
        let (name, ..) = SCALARS.iter().find(same)?;
        Some(match width {
            1 => (*name).to_owned(),
            _ if name.ends_with(|letter: char| letter.is_ascii_digit()) => {
                format!("{name}x{width}")
            }
            _ => format!("{name}{width}"),
        })
    }

    fn of_shader_type(text: &str) -> Option<Self> {
        let &(name, bits, encoding) = SCALARS.iter().find(|(name, ..)| text.starts_with(name))?;
        let shape = &text[name.len()..];
        let (vectors, width) = match *shape.strip_prefix('x').unwrap_or(shape).as_bytes() {
            [] => (1, 1),
            [width @ b'1'..=b'4'] => (1, width - b'0'),
            [vectors @ b'1'..=b'4', b'x', width @ b'1'..=b'4'] => (vectors - b'0', width - b'0'),
            _ => return None,
        };
        let vector = Self::vector(Component::first(bits, encoding), width.into());
        Some(Self { vectors: vectors.into(), ..vector })
    }
}

impl FromStr for FieldType {
    type Err = Cause;

    fn from_str(text: &str) -> std::result::Result<Self, Cause> {
        match (Self::of_shader_type(&text.trim().to_ascii_lowercase()), text.parse()) {
            (Some(found), _) => Ok(found),
            (None, Ok(format)) => Self::of_format(format),
            (None, Err(_)) => Err(format!(
                "`{text}` is not a format; write a type such as float3, half4, uint or unorm8x4, \
                 or a DXGI name such as R16G16_SNORM"
            )),
        }
    }
}

impl Key for FieldType {
    fn read(node: &Node) -> Result<Self> {
        Text::read(node)?.parse().map_err(|cause| node.error(cause))
    }

    fn schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "examples": ["float4", "half2", "uint", "R8G8B8A8_UNORM"] })
    }
}

/// A DXGI format, by its name or as the shader type that it stores.
impl Key for Format {
    fn read(node: &Node) -> Result<Self> {
        let text = Text::read(node)?;
        text.parse().or_else(|error| {
            let vector = text.parse::<FieldType>().ok().filter(|found| found.vectors == 1);
            vector.and_then(|found| found.format).ok_or_else(|| node.error(error))
        })
    }

    fn schema(_: &mut SchemaGenerator) -> Schema {
        let names: Vec<_> = Self::ALL.iter().map(|format| format.name()).collect();
        json_schema!({ "type": "string", "examples": names })
    }
}
