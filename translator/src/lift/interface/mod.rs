//! A stage's inputs and outputs.
//!
//! Each element of a signature is a variable whose `Location` is its register and whose `Component`
//! is its first lane. Clip and cull distances, layer and viewport indices and tessellation factors
//! have such a variable besides their built-in, so that the next stage reads just what was written.

mod builtins;
mod evaluate;
mod inputs;
mod outputs;
mod system;

use super::LiftOptions;
use super::declarations::Globals;
use super::error::{Fault, Result};
use super::registers::INTERFACE_REGISTERS;
use super::writer::{Id, Writer, scalar_type, vector};
use crate::{Dxbc, Element, Mask, SignatureValue};
use d3d11::{Attribute, Scalar, Stage};
use smallvec::SmallVec;
use spirv::{BuiltIn, Capability, Decoration, StorageClass};

/// Patch constants count down from this location, so that both stages agree on theirs whatever
/// their control points take. It is the last that every device has.
const LAST_PATCH_LOCATION: u32 = 29;

/// Lanes of a register that lie next to each other and share a variable.
#[derive(Clone, Copy)]
struct Port {
    register: u32,
    mask: Mask,
    scalar: Scalar,
    stream: u32,
    source: InputSource,
    /// Inputs get theirs when first read.
    variable: Id,
}

#[derive(Clone, Copy, PartialEq)]
enum InputSource {
    Location(u32),
    /// It has only a built-in variable.
    System(SignatureValue),
}

impl Port {
    fn first_lane(self) -> usize {
        self.mask.0.trailing_zeros() as usize
    }

    fn ty(self) -> Id {
        vector(scalar_type(self.scalar), self.mask.count())
    }
}

/// The `v#`, the `o#` or the patch constants of a stage.
struct File {
    class: StorageClass,
    /// How many vertices or control points have these registers, if not just one.
    vertices: Option<u32>,
    is_patch: bool,
    ports: Vec<Port>,
    /// A bit for each register that the signature has.
    registers: u32,
}

impl File {
    fn new(class: StorageClass, vertices: Option<u32>, elements: &[Element]) -> Result<Self> {
        let mut registers = 0;
        for element in in_registers(elements) {
            if element.register >= INTERFACE_REGISTERS || element.stream >= 4 {
                return Err(Fault::Signature(element.register));
            }
            registers |= 1 << element.register;
        }
        Ok(Self {
            class,
            vertices,
            is_patch: false,
            ports: Vec::with_capacity(elements.len()),
            registers,
        })
    }

    /// The lanes of a register that have a port.
    fn taken(&self, register: u32, stream: u32) -> u8 {
        let ports = self.ports.iter().filter(|it| (it.register, it.stream) == (register, stream));
        ports.fold(0, |taken, port| taken | port.mask.0)
    }

    /// Adds a port for each run of lanes in the mask of `port`.
    fn add(&mut self, port: Port) -> Result {
        let mut rest = port.mask.0 & Mask::ALL.0;
        if self.taken(port.register, port.stream) & rest != 0 {
            return Err(Fault::Signature(port.register));
        }
        while rest != 0 {
            let run = rest & !(rest + (1 << rest.trailing_zeros()));
            self.ports.push(Port { mask: Mask(run), ..port });
            rest &= !run;
        }
        Ok(())
    }

    fn has(&self, register: u32) -> bool {
        self.registers.checked_shr(register).is_some_and(|bits| bits & 1 != 0)
    }

    fn each_register(&self) -> impl Iterator<Item = u32> + use<> {
        let registers = self.registers;
        (0..INTERFACE_REGISTERS).filter(move |register| registers >> register & 1 != 0)
    }

    /// Declares the variable of a port that has a location.
    fn declare(&self, w: &Writer, port: Port, location: u32) -> Id {
        let ty = self.vertices.map_or(port.ty(), |count| w.array(port.ty(), count));
        let variable = w.variable(self.class, ty, None);
        w.decorate(variable, Decoration::Location, &[location]);
        if port.first_lane() != 0 {
            w.decorate(variable, Decoration::Component, &[port.first_lane() as u32]);
        }
        if self.is_patch {
            w.decorate(variable, Decoration::Patch, &[]);
        }
        if port.stream != 0 {
            w.require(Capability::GeometryStreams);
            w.decorate(variable, Decoration::Stream, &[port.stream]);
        }
        variable
    }

    fn declare_all(&mut self, w: &Writer) {
        for position in 0..self.ports.len() {
            if let port @ Port { source: InputSource::Location(location), .. } =
                self.ports[position]
            {
                self.ports[position].variable = self.declare(w, port, location);
            }
        }
    }
}

fn in_registers(elements: &[Element]) -> impl Iterator<Item = &Element> + Clone {
    elements.iter().filter(|element| element.register != Element::NO_REGISTER)
}

fn port_of(element: &Element, source: InputSource) -> Port {
    let &Element { register, mask, scalar, .. } = element;
    Port { register, mask, scalar, stream: 0, source, variable: Id::NONE }
}

pub struct Interface {
    inputs: File,
    outputs: File,
    patch: File,
    builtins: SmallVec<[(BuiltIn, StorageClass, Id); 8]>,
    /// The inputs of a vertex shader that have been read.
    pub attributes: Vec<Attribute>,
}

impl Interface {
    pub fn new(w: &Writer, dxbc: &Dxbc, globals: &Globals, options: &LiftOptions) -> Result<Self> {
        let (inputs, mut outputs) =
            (inputs(dxbc, globals, options)?, outputs(dxbc, globals, options)?);
        let is_hull = dxbc.program.stage == Stage::Hull;
        let mut patch = patch_constants(dxbc, if is_hull { &outputs } else { &inputs })?;
        outputs.declare_all(w);
        if is_hull {
            patch.declare_all(w);
        }
        if dxbc.program.stage == Stage::Pixel && options.dual_source {
            for port in outputs.ports.iter().filter(|port| port.register < 2) {
                w.decorate(port.variable, Decoration::Index, &[port.register]);
            }
        }
        Ok(Self { inputs, outputs, patch, builtins: SmallVec::new(), attributes: Vec::new() })
    }

    /// One more than the highest register of any file.
    pub fn most_registers(&self) -> u32 {
        let all = self.inputs.registers | self.outputs.registers | self.patch.registers;
        u32::BITS - all.leading_zeros()
    }
}

fn inputs(dxbc: &Dxbc, globals: &Globals, options: &LiftOptions) -> Result<File> {
    use SignatureValue::{InstanceId, IsFrontFace, Position, PrimitiveId, SampleIndex, VertexId};
    let stage = dxbc.program.stage;
    let vertices = match stage {
        Stage::Hull | Stage::Domain => Some(globals.input_points.max(1)),
        Stage::Geometry => {
            Some(globals.input_primitive.map_or(1, |primitive| primitive.vertices()))
        }
        _ => None,
    };
    let elements = if stage == Stage::Compute { &[] } else { &dxbc.signatures.inputs[..] };
    let upstream = options.upstream.as_ref().filter(|_| stage != Stage::Vertex);
    let mut file = File::new(StorageClass::Input, vertices, elements)?;
    for element in in_registers(elements) {
        let is_built_in = match element.system_value {
            VertexId | InstanceId => stage == Stage::Vertex,
            Position => stage != Stage::Vertex,
            PrimitiveId | IsFrontFace | SampleIndex => stage == Stage::Pixel,
            _ => false,
        };
        if is_built_in {
            file.add(port_of(element, InputSource::System(element.system_value)))?;
        } else if upstream.is_none() {
            file.add(port_of(element, InputSource::Location(element.register)))?;
        }
    }
    for link in upstream.into_iter().flatten() {
        let (register, source) = (link.location, InputSource::Location(link.location));
        if file.taken(register, 0) & link.mask.0 == 0 {
            let (mask, scalar) = (link.mask, link.scalar);
            file.add(Port { register, mask, scalar, stream: 0, source, variable: Id::NONE })?;
        }
    }
    Ok(file)
}

fn outputs(dxbc: &Dxbc, globals: &Globals, options: &LiftOptions) -> Result<File> {
    let stage = dxbc.program.stage;
    let vertices = (stage == Stage::Hull).then_some(globals.output_points.max(1));
    let elements = if stage == Stage::Compute { &[] } else { &dxbc.signatures.outputs[..] };
    let mut file = File::new(StorageClass::Output, vertices, elements)?;
    // The locations of each stream follow those of the stream before.
    let mut starts = [0; 5];
    for stream in 0..4 {
        let own = in_registers(elements).filter(|element| element.stream == stream as u32);
        starts[stream + 1] = starts[stream] + own.map(|it| it.register + 1).max().unwrap_or(0);
    }
    for element in in_registers(elements) {
        let &Element { register, stream, system_value, .. } = element;
        let mut port = Port {
            stream,
            ..port_of(element, InputSource::Location(starts[stream as usize] + register))
        };
        match stage {
            _ if stream != 0 && !globals.several_streams => return Err(Fault::Signature(register)),
            Stage::Pixel if file.taken(register, 0) != 0 => continue,
            Stage::Pixel => {
                // A target gets all four components, so that those left unwritten are always 0.
                port.mask = Mask::ALL;
                if options.dual_source && register == 1 {
                    port.source = InputSource::Location(0);
                }
            }
            _ if system_value == SignatureValue::Position && stream == 0 => {
                port.source = InputSource::System(system_value);
            }
            _ => {}
        }
        file.add(port)?;
    }
    Ok(file)
}

fn patch_constants(dxbc: &Dxbc, control_points: &File) -> Result<File> {
    let tessellates = matches!(dxbc.program.stage, Stage::Hull | Stage::Domain);
    let elements = if tessellates { &dxbc.signatures.patch_constants[..] } else { &[] };
    let mut file = File { is_patch: true, ..File::new(control_points.class, None, elements)? };
    for element in in_registers(elements) {
        let location = LAST_PATCH_LOCATION.checked_sub(element.register);
        let free = location.filter(|&location| control_points.taken(location, 0) == 0);
        let crowded = Fault::Unsupported("over 30 registers of control points and patch constants");
        file.add(port_of(element, InputSource::Location(free.ok_or(crowded)?)))?;
    }
    Ok(file)
}
