//! Signatures: the semantics of a shader's input and output registers.

use super::chunk::Chunk;
use crate::{Fault, Mask, Named, OperandKind, ParseError, Precision, limits, program::named};
use d3d11::{Scalar, Semantic, Stage};

named! {
    /// The system value of a signature element. A tessellation factor's semantic index picks its
    /// edge.
    SignatureValue {
        None = 0 "NONE",
        Position = 1 "POS",
        ClipDistance = 2 "CLIPDST",
        CullDistance = 3 "CULLDST",
        RenderTargetArrayIndex = 4 "RTINDEX",
        ViewportArrayIndex = 5 "VPINDEX",
        VertexId = 6 "VERTID",
        PrimitiveId = 7 "PRIMID",
        InstanceId = 8 "INSTID",
        IsFrontFace = 9 "FFACE",
        SampleIndex = 10 "SAMPLE",
        QuadEdge = 11 "QUADEDGE",
        QuadInside = 12 "QUADINT",
        TriEdge = 13 "TRIEDGE",
        TriInside = 14 "TRIINT",
        LineDetail = 15 "LINEDET",
        LineDensity = 16 "LINEDEN",
        Target = 64 "TARGET",
        Depth = 65 "DEPTH",
        Coverage = 66 "COVERAGE",
        DepthGreaterEqual = 67 "DEPTHGE",
        DepthLessEqual = 68 "DEPTHLE",
        StencilRef = 69 "STENCILREF",
        InnerCoverage = 70 "INNERCOV",
    }
}

/// One semantic of a signature. Several may share a register, under disjoint masks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Element {
    /// The semantic's name, as the source spelled it.
    pub name: String,
    /// The semantic's index.
    pub index: u32,
    /// Its system value. The file leaves this out for a pixel shader's outputs; here it is given.
    pub system_value: SignatureValue,
    /// The type of its components.
    pub scalar: Scalar,
    /// Its register, or [`Element::NO_REGISTER`].
    pub register: u32,
    /// Its components.
    pub mask: Mask,
    /// The components that the shader reads of an input, or writes of an output.
    pub used: Mask,
    /// A geometry shader's output stream.
    pub stream: u32,
    /// The least precision that it needs.
    pub precision: Precision,
}

impl Element {
    /// The register of a value that has one of its own, such as `oDepth`.
    pub const NO_REGISTER: u32 = u32::MAX;

    /// Its semantic.
    pub fn semantic(&self) -> Semantic {
        Semantic::new(&self.name, self.index)
    }
}

/// The signatures of a shader.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signatures {
    /// Its inputs.
    pub inputs: Vec<Element>,
    /// Its outputs.
    pub outputs: Vec<Element>,
    /// What a hull shader writes, and a domain shader reads, once for each patch.
    pub patch_constants: Vec<Element>,
}

/// The semantics that a file stores with no system value.
const KNOWN_BY_NAME: [(&str, SignatureValue); 7] = [
    ("SV_Target", SignatureValue::Target),
    ("SV_Depth", SignatureValue::Depth),
    ("SV_Coverage", SignatureValue::Coverage),
    ("SV_DepthGreaterEqual", SignatureValue::DepthGreaterEqual),
    ("SV_DepthLessEqual", SignatureValue::DepthLessEqual),
    ("SV_StencilRef", SignatureValue::StencilRef),
    ("SV_InnerCoverage", SignatureValue::InnerCoverage),
];

impl SignatureValue {
    /// The register of its own that holds it where it is not in a `v#` or `o#`.
    pub fn own_register(self) -> Option<OperandKind> {
        Some(match self {
            Self::PrimitiveId => OperandKind::PrimitiveId,
            Self::Depth => OperandKind::Depth,
            Self::DepthGreaterEqual => OperandKind::DepthGreaterEqual,
            Self::DepthLessEqual => OperandKind::DepthLessEqual,
            Self::Coverage => OperandKind::OutputCoverage,
            Self::StencilRef => OperandKind::StencilRef,
            _ => return None,
        })
    }

    /// The semantic that HLSL gives it.
    pub fn semantic_name(self) -> Option<&'static str> {
        Some(match self {
            Self::Position => "SV_Position",
            Self::ClipDistance => "SV_ClipDistance",
            Self::CullDistance => "SV_CullDistance",
            Self::RenderTargetArrayIndex => "SV_RenderTargetArrayIndex",
            Self::ViewportArrayIndex => "SV_ViewportArrayIndex",
            Self::VertexId => "SV_VertexID",
            Self::PrimitiveId => "SV_PrimitiveID",
            Self::InstanceId => "SV_InstanceID",
            Self::IsFrontFace => "SV_IsFrontFace",
            Self::SampleIndex => "SV_SampleIndex",
            Self::QuadEdge | Self::TriEdge | Self::LineDetail | Self::LineDensity => {
                "SV_TessFactor"
            }
            Self::QuadInside | Self::TriInside => "SV_InsideTessFactor",
            _ => KNOWN_BY_NAME.iter().find(|(_, value)| *value == self)?.0,
        })
    }
}

/// One of the three signatures.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Part {
    Inputs,
    Outputs,
    PatchConstants,
}

/// The fields that an element has besides the usual ones.
#[derive(Clone, Copy, PartialEq)]
enum Extra {
    Nothing,
    Stream,
    StreamAndPrecision,
}

impl Extra {
    fn element_bytes(self) -> usize {
        match self {
            Self::Nothing => 24,
            Self::Stream => 28,
            Self::StreamAndPrecision => 32,
        }
    }
}

const TAGS: [(&[u8; 4], Part, Extra); 7] = [
    (b"ISGN", Part::Inputs, Extra::Nothing),
    (b"OSGN", Part::Outputs, Extra::Nothing),
    (b"PCSG", Part::PatchConstants, Extra::Nothing),
    (b"OSG5", Part::Outputs, Extra::Stream),
    (b"ISG1", Part::Inputs, Extra::StreamAndPrecision),
    (b"OSG1", Part::Outputs, Extra::StreamAndPrecision),
    (b"PSG1", Part::PatchConstants, Extra::StreamAndPrecision),
];

impl Part {
    /// The stored second mask is what an input reads, but what an output never writes.
    fn flip(self, stage: Stage, mask: u8) -> u8 {
        let is_output =
            self == Self::Outputs || self == Self::PatchConstants && stage == Stage::Hull;
        if is_output { !mask & 15 } else { mask & 15 }
    }
}

impl Signatures {
    pub(crate) fn part_mut(&mut self, part: Part) -> &mut Vec<Element> {
        match part {
            Part::Inputs => &mut self.inputs,
            Part::Outputs => &mut self.outputs,
            Part::PatchConstants => &mut self.patch_constants,
        }
    }

    /// Reads the chunk if it is a signature.
    pub(super) fn read(&mut self, chunk: Chunk, stage: Stage) -> Result<(), ParseError> {
        let Some(&(_, part, extra)) = TAGS.iter().find(|(tag, ..)| **tag == chunk.tag) else {
            return Ok(());
        };
        let records = chunk.records(0, extra.element_bytes())?;
        if records.len() > limits::SIGNATURE_ELEMENTS {
            let limit = limits::SIGNATURE_ELEMENTS;
            return Err(chunk.fault(0, Fault::TooMany { what: "elements", limit }));
        }
        let mut elements = Vec::with_capacity(records.len());
        for at in records {
            elements.push(read_element(chunk, at, part, extra, stage)?);
        }
        *self.part_mut(part) = elements;
        Ok(())
    }

    /// The tag and payload of each chunk.
    pub(super) fn chunks(&self, program: &crate::Program) -> Vec<([u8; 4], Vec<u8>)> {
        let mut parts = vec![(Part::Inputs, &self.inputs), (Part::Outputs, &self.outputs)];
        if matches!(program.stage, Stage::Hull | Stage::Domain) {
            parts.push((Part::PatchConstants, &self.patch_constants));
        }
        let has_streams = program.stage == Stage::Geometry && program.model.major >= 5;
        let chunk = |(part, elements): (Part, &Vec<Element>)| {
            let extra = if elements.iter().any(|element| element.precision != Precision::Default) {
                Extra::StreamAndPrecision
            } else if part == Part::Outputs && has_streams {
                Extra::Stream
            } else {
                Extra::Nothing
            };
            let listed = TAGS.iter().find(|listed| (listed.1, listed.2) == (part, extra));
            (*listed.expect("each form has a tag").0, write(elements, part, extra, program.stage))
        };
        parts.into_iter().map(chunk).collect()
    }
}

fn read_element(
    chunk: Chunk,
    at: usize,
    part: Part,
    extra: Extra,
    stage: Stage,
) -> Result<Element, ParseError> {
    let (stream, at) = if extra == Extra::Nothing { (0, at) } else { (chunk.word(at)?, at + 4) };
    let [_, index, value, scalar, register, masks] = chunk.words(at)?;
    let name = chunk.name(at)?;
    let by_name = || KNOWN_BY_NAME.iter().find(|(known, _)| known.eq_ignore_ascii_case(&name));
    let system_value = match SignatureValue::from_number(value) {
        // With /Gec, a pixel shader's outputs may keep Direct3D 9's names.
        Some(SignatureValue::None) if stage == Stage::Pixel => match by_name() {
            Some(&(_, value)) => value,
            None if part == Part::Inputs => SignatureValue::None,
            None if register == Element::NO_REGISTER => SignatureValue::Depth,
            None => SignatureValue::Target,
        },
        Some(value) => value,
        None => return Err(chunk.fault(at + 8, Fault::Invalid { what: "system value", value })),
    };
    let precision = match extra {
        Extra::StreamAndPrecision => chunk.named(at + 24, "precision")?,
        _ => Precision::Default,
    };
    let mask = masks as u8 & 15;
    Ok(Element {
        name,
        index,
        system_value,
        scalar: match scalar {
            1 => Scalar::Uint,
            2 => Scalar::Int,
            _ => Scalar::Float,
        },
        register,
        mask: Mask(mask),
        used: Mask(part.flip(stage, (masks >> 8) as u8) & mask),
        stream,
        precision,
    })
}

fn write(elements: &[Element], part: Part, extra: Extra, stage: Stage) -> Vec<u8> {
    let names_start = 8 + elements.len() * extra.element_bytes();
    let mut words = vec![elements.len() as u32, 8];
    let mut names = Vec::new();
    for element in elements {
        let known_by_name = element.system_value >= SignatureValue::Target;
        words.extend((extra != Extra::Nothing).then_some(element.stream));
        words.extend([
            (names_start + names.len()) as u32,
            element.index,
            if known_by_name && stage == Stage::Pixel { 0 } else { element.system_value as u32 },
            match element.scalar {
                Scalar::Uint => 1,
                Scalar::Int => 2,
                Scalar::Float => 3,
            },
            element.register,
            u32::from_le_bytes([element.mask.0, part.flip(stage, element.used.0), 0, 0]),
        ]);
        words.extend((extra == Extra::StreamAndPrecision).then_some(element.precision as u32));
        names.extend(element.name.bytes().chain([0]));
    }
    names.resize(names.len().next_multiple_of(4), 0xAB);
    words.into_iter().flat_map(u32::to_le_bytes).chain(names).collect()
}
