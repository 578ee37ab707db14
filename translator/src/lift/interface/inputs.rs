//! Reads of `v#`, control points, patch constants and outputs.

use super::{File, InputSource, Interface, Port};
use crate::lift::Lifter;
use crate::lift::declarations::is_per_sample;
use crate::lift::error::{Fault, Result};
use crate::lift::operands::{Index, each_lane};
use crate::lift::registers::Row;
use crate::lift::values::{Lanes, ZEROS};
use crate::lift::writer::{Id, scalar_type};
use crate::{Interpolation, Mask, Operand, OperandKind as Kind, PhaseKind};
use d3d11::{Attribute, Scalar, Stage};
use spirv::{Capability, Decoration};

/// Picks one of the files of an interface.
pub(super) type Which = fn(&mut Interface) -> &mut File;

pub(super) const INPUTS: Which = |interface| &mut interface.inputs;
pub(super) const OUTPUTS: Which = |interface| &mut interface.outputs;
pub(super) const PATCH: Which = |interface| &mut interface.patch;

impl Lifter<'_> {
    /// Some components of any register that comes from outside the shader, or goes there.
    pub fn read_input(&mut self, operand: &Operand, mask: Mask) -> Result<Lanes> {
        match (operand.kind, self.program.stage) {
            (Kind::Input, _) | (Kind::InputControlPoint, Stage::Hull | Stage::Domain) => {
                self.read_file(INPUTS, operand, mask)
            }
            (Kind::OutputControlPoint, Stage::Hull) => self.read_file(OUTPUTS, operand, mask),
            (Kind::PatchConstant, Stage::Domain) => self.read_file(PATCH, operand, mask),
            (Kind::PatchConstant, Stage::Hull) => self.read_rows(PATCH, Row::patch, operand, mask),
            (Kind::Output, _) if self.writes_patch() => {
                self.read_rows(PATCH, Row::patch, operand, mask)
            }
            (Kind::Output, _) => self.read_rows(OUTPUTS, Row::output, operand, mask),
            (Kind::ForkInstanceId | Kind::JoinInstanceId, Stage::Hull) => {
                Ok([self.row(Row::PHASE_INSTANCE, Mask(1))[0]; 4])
            }
            (kind, _) => {
                let row = self.registers.row_of(kind, 0);
                self.cached(row, mask, |lifter, mask| lifter.load_system(kind, mask))
            }
        }
    }

    pub(super) fn writes_patch(&self) -> bool {
        matches!(self.phase, PhaseKind::Fork | PhaseKind::Join)
    }

    /// What `read` gives for the register that the index at `position` names.
    pub(super) fn read_indexed(
        &mut self,
        which: Which,
        (operand, position): (&Operand, usize),
        mask: Mask,
        mut read: impl FnMut(&mut Self, u32) -> Result<Lanes>,
    ) -> Result<Lanes> {
        match self.index(operand, position)? {
            Index::Fixed(register) if which(&mut self.interface).has(register) => {
                read(self, register)
            }
            Index::Fixed(register) => Err(Fault::Undeclared(operand.kind, register)),
            computed => {
                let registers = which(&mut self.interface).each_register();
                self.pick(computed, registers, mask, read)
            }
        }
    }

    fn read_rows(
        &mut self,
        which: Which,
        row: fn(u32) -> Row,
        operand: &Operand,
        mask: Mask,
    ) -> Result<Lanes> {
        self.read_indexed(which, (operand, 0), mask, |lifter, register| {
            Ok(lifter.row(row(register), mask))
        })
    }

    fn read_file(&mut self, which: Which, operand: &Operand, mask: Mask) -> Result<Lanes> {
        let Some(vertices) = which(&mut self.interface).vertices else {
            return self.read_indexed(which, (operand, 0), mask, |lifter, register| {
                lifter.cached(Row::input(register), mask, |lifter, mask| {
                    Ok(lifter.load_register(which, register, None, mask))
                })
            });
        };
        if operand.index_count != 2 {
            return Err(Fault::Operand(operand.kind));
        }
        let vertex = Some(self.index(operand, 0)?.at_most(self.w, vertices - 1));
        self.read_indexed(which, (operand, 1), mask, |lifter, register| {
            Ok(lifter.load_register(which, register, vertex, mask))
        })
    }

    /// Some lanes of a register. Those that nothing feeds are zero.
    pub(super) fn load_register(
        &mut self,
        which: Which,
        register: u32,
        vertex: Option<Id>,
        mask: Mask,
    ) -> Lanes {
        let mut lanes = ZEROS;
        for position in 0..which(&mut self.interface).ports.len() {
            let port = which(&mut self.interface).ports[position];
            let wanted = Mask(port.mask.0 & mask.0);
            if port.register != register || wanted.0 == 0 {
                continue;
            }
            let loaded = match port.source {
                InputSource::System(value) => {
                    self.load_system_element(which, value, port, vertex, wanted)
                }
                InputSource::Location(location) => {
                    let variable = self.variable(which, position, location);
                    let class = which(&mut self.interface).class;
                    let pointer = self.w.chain(class, port.ty(), variable, vertex.as_slice());
                    self.port_lanes(port, self.w.load(port.ty(), pointer), wanted)
                }
            };
            wanted.lanes().for_each(|lane| lanes[lane] = loaded[lane]);
        }
        lanes
    }

    /// Some lanes of a register, given the value of one of its ports.
    pub(super) fn port_lanes(&mut self, port: Port, value: Id, mask: Mask) -> Lanes {
        each_lane(mask, |lane| {
            let (ty, index) = (scalar_type(port.scalar), lane - port.first_lane());
            self.values.loaded(port.scalar, self.w.component(ty, value, port.mask.count(), index))
        })
    }

    /// The variable of the port at `position`.
    fn variable(&mut self, which: Which, position: usize, location: u32) -> Id {
        let file = which(&mut self.interface);
        let port = file.ports[position];
        if port.variable != Id::NONE {
            return port.variable;
        }
        let variable = file.declare(self.w, port, location);
        file.ports[position].variable = variable;
        match self.program.stage {
            Stage::Pixel => self.declare_interpolation(port, variable),
            Stage::Vertex => self.note_attribute(port, location),
            _ => {}
        }
        variable
    }

    pub(super) fn is_flat(&self, port: Port) -> bool {
        port.scalar != Scalar::Float
            || self.locals.interpolation(port.register) == Interpolation::Constant
    }

    fn declare_interpolation(&self, port: Port, variable: Id) {
        use Interpolation::*;
        let decorate = |decoration| self.w.decorate(variable, decoration, &[]);
        if self.is_flat(port) {
            return decorate(Decoration::Flat);
        }
        let interpolation = self.locals.interpolation(port.register);
        if matches!(interpolation, NoPerspective | NoPerspectiveCentroid | NoPerspectiveSample) {
            decorate(Decoration::NoPerspective);
        }
        if matches!(interpolation, LinearCentroid | NoPerspectiveCentroid) {
            decorate(Decoration::Centroid);
        }
        if is_per_sample(interpolation) {
            self.w.require(Capability::SampleRateShading);
            decorate(Decoration::Sample);
        }
    }

    fn note_attribute(&mut self, port: Port, location: u32) {
        let attributes = &mut self.interface.attributes;
        let mut elements = self.dxbc.signatures.inputs.iter();
        if attributes.iter().all(|attribute| attribute.location != location)
            && let Some(element) =
                elements.find(|it| it.register == port.register && it.mask.0 & port.mask.0 != 0)
        {
            attributes.push(Attribute {
                location,
                semantic: element.semantic(),
                scalar: port.scalar,
            });
        }
    }
}
