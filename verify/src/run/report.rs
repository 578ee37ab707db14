//! What a run computed.

use super::Job;
use d3d11::{Bytes, Contents, ResourceId, Scalar};
use diff::Value;
use interpreter::Undefined;
use runtime::Identity;
use serde::Serialize;
use std::{array, collections::BTreeMap, ops::Range};
use translator::{Literal, ValueType};

/// The most elements that are listed of one resource.
const MAX_ROWS: usize = 4096;

/// What a run computed.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    /// `vulkan` or `cpu`.
    pub engine: &'static str,
    /// The device that ran it, or that rasterised for the CPU.
    pub device: Option<Identity>,
    /// The bits of the pixel in the first texture that has it.
    pub pixel: Option<[String; 4]>,
    /// Whether a pixel shader that ran alone dropped its pixel.
    pub discarded: Option<bool>,
    /// Vertices, targets and buffers.
    pub outputs: Vec<Output>,
    /// The first instruction that made a NaN or an infinity. The CPU engine alone knows it.
    pub first_non_finite: Option<Trace>,
    /// How the results depend on the order of invocations. The CPU engine alone knows it.
    pub hazards: Vec<String>,
    /// What each invocation that was looked at executed.
    pub traces: Vec<Trace>,
}

/// A vertex or a resource.
#[derive(Clone, Debug, Serialize)]
pub struct Output {
    /// What it is called.
    pub name: String,
    /// How many of its elements changed, and how many it has, unless one pixel is looked at.
    pub changed: Option<[usize; 2]>,
    /// A vertex's outputs, the pixel, or the first elements that changed.
    pub rows: Vec<Row>,
}

/// Up to four components.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    /// A semantic, a pixel, a byte offset or an operand.
    pub name: String,
    /// Its components.
    pub words: Vec<Word>,
}

/// One component.
#[derive(Clone, Debug, Serialize)]
pub struct Word {
    /// Its type and bits.
    #[serde(flatten)]
    pub value: Value,
    /// Why Direct3D leaves it undefined, as far as the CPU engine knows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undefined: Option<String>,
}

/// Steps of one invocation.
#[derive(Clone, Debug, Serialize)]
pub struct Trace {
    /// Which one it is.
    pub invocation: String,
    /// In order.
    pub steps: Vec<Step>,
    /// Whether it went on after the trace was full.
    pub is_cut: bool,
}

/// An instruction of bytecode, or an operation of SPIR-V.
#[derive(Clone, Debug, Serialize)]
pub struct Step {
    /// Its number in the bytecode, or its file and line, where known.
    pub place: String,
    /// What it says.
    pub code: String,
    /// What it read.
    pub sources: Vec<Row>,
    /// What it gave.
    pub results: Vec<Row>,
}

impl Word {
    pub(super) fn new(scalar: Scalar, bits: u32, undefined: Option<Undefined>) -> Self {
        Self { value: Value { scalar, bits }, undefined: undefined.map(|why| why.to_string()) }
    }

    /// Bits of no declared type, shown as a float if they look like one, an infinity or a usual NaN.
    pub(super) fn untyped(bits: u32, undefined: Option<Undefined>) -> Self {
        let is_float = matches!(Literal::new(bits, ValueType::Bits), Literal::Float(_))
            || matches!(bits << 1 >> 1, 0x7F80_0000 | 0x7FC0_0000);
        Self::new(if is_float { Scalar::Float } else { Scalar::Int }, bits, undefined)
    }
}

/// The bytes of each resource that Direct3D leaves undefined.
pub(super) type Holes = BTreeMap<ResourceId, Vec<(Range<usize>, Undefined)>>;

impl Job {
    /// Every resource that a report needs: those that are shown, then a lone pixel's stencil.
    pub(super) fn wanted(&self) -> Vec<ResourceId> {
        let stencil = self.lone_pixel.as_ref().map(|pixel| pixel.depth);
        self.shown.iter().map(|&(_, resource)| resource).chain(stencil).collect()
    }

    /// Adds the final contents of [`Self::wanted`] to a report.
    pub(super) fn show(&self, report: &mut Report, after: &[Bytes], holes: &Holes) {
        let finished = |resource: ResourceId, after| Finished {
            before: &self.scene.resources[resource.0].contents,
            after,
            holes: holes.get(&resource).map_or(&[], Vec::as_slice),
        };
        for ((name, resource), after) in self.shown.iter().zip(after) {
            let resource = finished(*resource, after);
            let output = match self.focus.pixel.filter(|_| resource.before.desc().is_some()) {
                Some(pixel) => {
                    let Some(mut row) = resource.pixel(pixel) else { continue };
                    let hex = |lane: usize| row.words[lane].value.hex();
                    report.pixel.get_or_insert_with(|| array::from_fn(hex));
                    if let Some(desc) = resource.before.desc().filter(|it| it.format.is_depth()) {
                        let stencil = desc.format.has_stencil() && self.lone_pixel.is_none();
                        row.words.truncate(1 + usize::from(stencil));
                    }
                    Output { name: name.clone(), changed: None, rows: vec![row] }
                }
                None => resource.changes(name),
            };
            report.outputs.push(output);
        }
        if let (Some(lone), Some(pixel), Some(after)) =
            (&self.lone_pixel, self.focus.pixel, after.last())
        {
            let depth = finished(lone.depth, after).pixel(pixel);
            report.discarded = depth.map(|row| row.words[1].value.bits == 0);
        }
    }
}

/// A resource, before and after a run.
struct Finished<'a> {
    before: &'a Contents,
    after: &'a Bytes,
    holes: &'a [(Range<usize>, Undefined)],
}

impl Finished<'_> {
    fn hole(&self, byte: usize) -> Option<Undefined> {
        self.holes.iter().find(|(range, _)| range.contains(&byte)).map(|&(_, why)| why)
    }

    /// The first sample of a pixel of the first mip and layer.
    fn pixel(&self, [x, y]: [u32; 2]) -> Option<Row> {
        let desc = self.before.desc().filter(|desc| x < desc.size[0] && y < desc.size[1])?;
        Some(
            self.element((y as usize * desc.size[0] as usize + x as usize) * desc.samples as usize),
        )
    }

    fn element_bytes(&self) -> usize {
        self.before.desc().map_or(16, |desc| desc.format.block_bytes())
    }

    /// A sample of a texture, or four words of a buffer.
    fn element(&self, index: usize) -> Row {
        let at = index * self.element_bytes();
        let Some(desc) = self.before.desc() else {
            let words = self.after.words().iter().enumerate().skip(at / 4).take(4);
            let words = words.map(|(nth, &bits)| Word::untyped(bits, self.hole(4 * nth)));
            return Row { name: format!("byte {at}"), words: words.collect() };
        };
        let (format, [width, height, _]) = (desc.format, desc.size.map(|size| size as usize));
        let word = |(channel, bits)| {
            let hole =
                format.channel(channel).and_then(|it| self.hole(at + it.offset as usize / 8));
            let is_stencil = format.has_stencil() && channel == 1;
            Word::new(if is_stencil { Scalar::Uint } else { format.scalar() }, bits, hole)
        };
        let texel = index / desc.samples as usize;
        let name = match texel < width * height {
            true => format!("{},{}", texel % width, texel / width),
            false => format!("byte {at}"),
        };
        Row {
            name,
            words: format.decode(&self.after[at..]).into_iter().enumerate().map(word).collect(),
        }
    }

    fn changes(&self, name: &str) -> Output {
        let (before, size) = (self.before.bytes(), self.element_bytes());
        let elements = before.chunks(size).zip(self.after.chunks(size)).enumerate();
        let changed = elements.clone().filter(|(_, (before, after))| before != after);
        let rows = changed.clone().take(MAX_ROWS).map(|(index, _)| self.element(index)).collect();
        Output { name: name.to_owned(), changed: Some([changed.count(), elements.len()]), rows }
    }
}
