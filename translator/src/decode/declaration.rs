//! Decodes a declaration.

use super::{Tokens, bits, flag, named, return_types};
use crate::{
    Declaration, Fault, GlobalFlags, InputPrimitive, Layout, Model, Opcode, Operand, OperandKind,
    Slots, SystemValue, UavFlags, Varying,
};

impl Tokens<'_> {
    pub(super) fn declaration(
        &mut self,
        opcode: Opcode,
        token: u32,
        model: Model,
    ) -> Result<Declaration, Fault> {
        use {Declaration as D, Opcode::*};
        let control = |count| bits(token, 11, count);
        Ok(match opcode {
            DclGlobalFlags => D::GlobalFlags(GlobalFlags(control(9) as u16)),
            DclConstantBuffer => {
                let operand = self.register(OperandKind::ConstantBuffer)?;
                let size = if model.has_ranges() { self.next()? } else { operand.index(1) };
                let slots = self.slots(&operand, model)?;
                D::ConstantBuffer { slots, size, dynamically_indexed: flag(token, 11) }
            }
            DclSampler => {
                let operand = self.register(OperandKind::Sampler)?;
                let mode = named(control(4), "sampler mode")?;
                D::Sampler { slots: self.slots(&operand, model)?, mode }
            }
            DclResource | DclResourceRaw | DclResourceStructured => {
                let operand = self.register(OperandKind::Resource)?;
                let layout = self.layout(opcode, token)?;
                D::Resource { slots: self.slots(&operand, model)?, layout }
            }
            DclUavTyped | DclUavRaw | DclUavStructured => {
                let operand = self.register(OperandKind::Uav)?;
                let layout = self.layout(opcode, token)?;
                let flags = UavFlags {
                    globally_coherent: flag(token, 16),
                    rasterizer_ordered: flag(token, 17),
                    counter: flag(token, 23),
                };
                D::Uav { slots: self.slots(&operand, model)?, layout, flags }
            }
            DclTgsmRaw => D::SharedRaw {
                register: self.register(OperandKind::Shared)?.index(0),
                bytes: self.next()?,
            },
            DclTgsmStructured => D::SharedStructured {
                register: self.register(OperandKind::Shared)?.index(0),
                stride: self.next()?,
                count: self.next()?,
            },
            DclInput | DclInputSgv | DclInputSiv | DclInputPs | DclInputPsSgv | DclInputPsSiv => {
                D::Input(self.varying(opcode, token)?)
            }
            DclOutput | DclOutputSgv | DclOutputSiv => D::Output(self.varying(opcode, token)?),
            DclIndexRange => D::IndexRange { operand: self.declared()?, count: self.next()? },
            DclTemps => D::Temps(self.next()?),
            DclIndexableTemp => D::IndexableTemp {
                register: self.next()?,
                length: self.next()?,
                components: self.next()?,
            },
            DclThreadGroup => D::ThreadGroup([self.next()?, self.next()?, self.next()?]),
            DclInputPrimitive => {
                let found = InputPrimitive::all().find(|&(number, _)| number == control(6));
                let invalid = Fault::Invalid { what: "primitive", value: control(6) };
                D::InputPrimitive(found.ok_or(invalid)?.1)
            }
            DclOutputTopology => D::OutputTopology(named(control(7), "topology")?),
            DclMaxOutputVertexCount => D::MaxOutputVertices(self.next()?),
            DclGsInstanceCount => D::GeometryInstances(self.next()?),
            DclStream => D::Stream(self.register(OperandKind::Stream)?.index(0)),
            DclInputControlPointCount => D::InputControlPoints(control(6)),
            DclOutputControlPointCount => D::OutputControlPoints(control(6)),
            DclTessellatorDomain => D::Domain(named(control(2), "domain")?),
            DclTessellatorPartitioning => D::Partitioning(named(control(3), "partitioning")?),
            DclTessellatorOutputPrimitive => D::TessellatorOutput(named(control(3), "primitive")?),
            DclHsMaxTessfactor => D::MaxTessFactor(self.next()?),
            DclHsForkPhaseInstanceCount => D::ForkInstances(self.next()?),
            DclHsJoinPhaseInstanceCount => D::JoinInstances(self.next()?),
            DclFunctionBody => D::FunctionBody(self.next()?),
            DclFunctionTable => {
                let (id, count) = (self.next()?, self.next()?);
                D::FunctionTable { id, bodies: self.take(count)?.collect() }
            }
            DclInterface => {
                let (id, call_sites, counts) = (self.next()?, self.next()?, self.next()?);
                let tables = self.take(counts & 0xFFFF)?.collect();
                let dynamically_indexed = flag(token, 11);
                D::Interface { id, length: counts >> 16, call_sites, tables, dynamically_indexed }
            }
            _ => return Err(Fault::Invalid { what: "declaration", value: opcode as u32 }),
        })
    }

    /// An operand, decoded out of line since declarations are few.
    #[inline(never)]
    fn declared(&mut self) -> Result<Operand, Fault> {
        self.operand()
    }

    fn register(&mut self, kind: OperandKind) -> Result<Operand, Fault> {
        match self.declared()? {
            operand if operand.kind == kind => Ok(operand),
            operand => Err(Fault::WrongOperand { position: 0, kind: operand.kind }),
        }
    }

    /// Reads the register space, which is a binding's last word.
    fn slots(&mut self, operand: &Operand, model: Model) -> Result<Slots, Fault> {
        let [id, first, last, _] = operand.words;
        Ok(match model.has_ranges() {
            true => Slots { id, first, last, space: self.next()? },
            false => Slots::single(id),
        })
    }

    fn layout(&mut self, opcode: Opcode, token: u32) -> Result<Layout, Fault> {
        Ok(match opcode {
            Opcode::DclResourceRaw | Opcode::DclUavRaw => Layout::Raw,
            Opcode::DclResourceStructured | Opcode::DclUavStructured => {
                Layout::Structured { stride: self.next()? }
            }
            _ => Layout::Typed {
                dimension: named(bits(token, 11, 5), "dimension")?,
                samples: if opcode == Opcode::DclResource { bits(token, 16, 7) as u8 } else { 0 },
                return_types: return_types(self.next()?)?,
            },
        })
    }

    fn varying(&mut self, opcode: Opcode, token: u32) -> Result<Varying, Fault> {
        use Opcode::*;
        let operand = self.declared()?;
        let system_value = match opcode {
            DclInput | DclInputPs | DclOutput => SystemValue::Undefined,
            _ => named(self.next()? & 0xFFFF, "system value")?,
        };
        let interpolation = match opcode {
            DclInputPs | DclInputPsSgv | DclInputPsSiv => {
                Some(named(bits(token, 11, 4), "interpolation mode")?)
            }
            _ => None,
        };
        let generated = matches!(opcode, DclInputSgv | DclInputPsSgv | DclOutputSgv)
            && system_value != SystemValue::Undefined;
        Ok(Varying { operand, system_value, generated, interpolation })
    }
}
