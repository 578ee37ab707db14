//! What the declarations of a program, and of each of its phases, come to.

use super::arrays::Array;
use super::error::{Fault, Limit, Result};
use super::registers::INTERFACE_REGISTERS;
use super::writer::Writer;
use crate::{
    Declaration, Domain, InputPrimitive, Interpolation, OperandKind, OutputTopology, Partitioning,
    Phase, Program, TessellatorOutput,
};
use d3d11::Stage;
use rustc_hash::FxHashMap;
use spirv::StorageClass;

/// A `g#`.
#[derive(Clone, Copy)]
pub struct Shared {
    pub register: u32,
    pub words: Array,
    /// The words of a structure; `None` if raw.
    pub stride: Option<u32>,
}

/// What holds for the whole program. Counts that are not declared are 0.
#[derive(Default)]
pub struct Globals<'a> {
    pub most_temps: u32,
    pub immediate_constants: &'a [[u32; 4]],
    pub shared: Vec<Shared>,
    /// The tables of each interface, and the bodies of each table.
    members: FxHashMap<(OperandKind, u32), &'a [u32]>,
    pub early_depth_stencil: bool,
    pub rasterizer_ordered: bool,
    /// The pixel shader runs once for each sample.
    pub per_sample: bool,
    /// Which of `oDepth`, `oDepthGE` and `oDepthLE` is declared.
    pub depth: Option<OperandKind>,
    pub writes_coverage: bool,
    pub writes_stencil: bool,
    pub thread_group: [u32; 3],
    pub input_primitive: Option<InputPrimitive>,
    pub output_topology: Option<OutputTopology>,
    pub max_output_vertices: u32,
    pub geometry_instances: u32,
    pub several_streams: bool,
    pub input_points: u32,
    pub output_points: u32,
    pub domain: Option<Domain>,
    pub partitioning: Option<Partitioning>,
    pub tessellator_output: Option<TessellatorOutput>,
    pub max_tess_factor: Option<u32>,
}

impl<'a> Globals<'a> {
    pub fn new(w: &Writer, program: &'a Program) -> Result<Self> {
        let mut globals = Self::default();
        for declaration in program.declarations() {
            globals.take(w, program.stage, declaration)?;
        }
        Limit::TEMPS.check(globals.most_temps as usize)?;
        Limit::IMMEDIATE_CONSTANTS.check(globals.immediate_constants.len())?;
        Ok(globals)
    }

    /// The tables of an `fp#`, or the bodies of an `ft#`.
    pub fn members(&self, (kind, id): (OperandKind, u32)) -> Result<&'a [u32]> {
        self.members.get(&(kind, id)).copied().ok_or(Fault::Undeclared(kind, id))
    }

    fn take(&mut self, w: &Writer, stage: Stage, declaration: &'a Declaration) -> Result {
        use Declaration as D;
        match *declaration {
            D::Temps(count) => self.most_temps = self.most_temps.max(count),
            D::ImmediateConstantBuffer(_) if !self.immediate_constants.is_empty() => {
                return Err(Fault::Repeated("immediate constant buffer"));
            }
            D::ImmediateConstantBuffer(ref elements) => self.immediate_constants = elements,
            D::SharedRaw { register, bytes } if stage == Stage::Compute => {
                self.share(w, register, bytes, None)?;
            }
            D::SharedStructured { register, stride, count } if stage == Stage::Compute => {
                self.share(w, register, stride.saturating_mul(count), Some(stride_words(stride)?))?;
            }
            D::Interface { id, ref tables, .. } => {
                self.members.insert((OperandKind::Interface, id), tables);
            }
            D::FunctionTable { id, ref bodies } => {
                self.members.insert((OperandKind::FunctionTable, id), bodies);
            }
            D::GlobalFlags(flags) => self.early_depth_stencil |= flags.early_depth_stencil(),
            D::Uav { flags, .. } => self.rasterizer_ordered |= flags.rasterizer_ordered,
            D::Input(ref input) => {
                self.per_sample |= input.system_value == crate::SystemValue::SampleIndex
                    || input.interpolation.is_some_and(is_per_sample);
            }
            D::Output(ref output) if stage == Stage::Pixel => match output.operand.kind {
                OperandKind::OutputCoverage => self.writes_coverage = true,
                OperandKind::StencilRef => self.writes_stencil = true,
                kind @ (OperandKind::Depth
                | OperandKind::DepthGreaterEqual
                | OperandKind::DepthLessEqual) => self.depth = Some(kind),
                _ => {}
            },
            D::ThreadGroup(size) => self.thread_group = size,
            D::InputPrimitive(primitive) => self.input_primitive = Some(primitive),
            D::OutputTopology(topology) => self.output_topology = Some(topology),
            D::MaxOutputVertices(count) => self.max_output_vertices = count,
            D::GeometryInstances(count) => self.geometry_instances = count,
            D::Stream(stream) if stage == Stage::Geometry => self.several_streams |= stream != 0,
            D::InputControlPoints(count) => self.input_points = count,
            D::OutputControlPoints(count) => self.output_points = count,
            D::Domain(domain) => self.domain = Some(domain),
            D::Partitioning(partitioning) => self.partitioning = Some(partitioning),
            D::TessellatorOutput(output) => self.tessellator_output = Some(output),
            D::MaxTessFactor(bits) => self.max_tess_factor = Some(bits),
            _ => {}
        }
        Ok(())
    }

    fn share(&mut self, w: &Writer, register: u32, bytes: u32, stride: Option<u32>) -> Result {
        if bytes < 4 {
            return Err(Fault::Declaration("the size of shared memory"));
        }
        let before: usize = self.shared.iter().map(|shared| shared.words.length as usize).sum();
        Limit::SHARED_BYTES.check((bytes as usize).saturating_add(4 * before))?;
        let words = Array::zeroed(w, StorageClass::Workgroup, bytes / 4, 1);
        self.shared.push(Shared { register, words, stride });
        Ok(())
    }
}

pub fn is_per_sample(interpolation: Interpolation) -> bool {
    matches!(interpolation, Interpolation::LinearSample | Interpolation::NoPerspectiveSample)
}

/// The words of a structure of `stride` bytes.
pub fn stride_words(stride: u32) -> Result<u32> {
    let whole = stride != 0 && stride.is_multiple_of(4);
    whole.then_some(stride / 4).ok_or(Fault::Declaration("the stride of a structure"))
}

/// What holds for one phase.
#[derive(Default)]
pub struct Locals {
    pub temps: u32,
    pub indexable_temps: Vec<(u32, Array)>,
    interpolations: [Option<Interpolation>; INTERFACE_REGISTERS as usize],
}

impl Locals {
    pub fn new(w: &Writer, phase: &Phase) -> Result<Self> {
        let mut locals = Self::default();
        let mut elements = 0usize;
        for declaration in &phase.declarations {
            match *declaration {
                Declaration::Temps(count) => locals.temps = count,
                Declaration::IndexableTemp { register, length, components } => {
                    if length == 0 || !(1..=4).contains(&components) {
                        return Err(Fault::Declaration("the size of an indexable temporary"));
                    }
                    elements = elements.saturating_add(length as usize);
                    Limit::INDEXABLE_TEMPS.check(elements)?;
                    let array = Array::zeroed(w, StorageClass::Private, length, components);
                    locals.indexable_temps.push((register, array));
                }
                Declaration::Input(ref input) if input.operand.kind == OperandKind::Input => {
                    let register = input.operand.index(0) as usize;
                    if let Some(interpolation) = locals.interpolations.get_mut(register) {
                        *interpolation = interpolation.or(input.interpolation);
                    }
                }
                _ => {}
            }
        }
        Ok(locals)
    }

    /// How a pixel shader's `v#` is interpolated. Elements that share a register agree on that.
    pub fn interpolation(&self, register: u32) -> Interpolation {
        self.interpolations[register as usize].unwrap_or(Interpolation::Linear)
    }
}
