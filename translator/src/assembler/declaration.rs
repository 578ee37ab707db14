//! Reads a declaration.

use super::Problem;
use super::parser::{Parsed, Parser};
use crate::listing::operand::Context;
use crate::{
    Declaration, Dimension, GlobalFlags, InputPrimitive, Interpolation, Layout, Model, Named,
    Opcode, SamplerMode, Slots, SystemValue, UavFlags, ValueType, Varying,
};

impl Parser<'_> {
    pub(super) fn declaration(
        &mut self,
        opcode: Opcode,
        suffixes: &str,
        model: Model,
    ) -> Parsed<Declaration> {
        use {Declaration as D, Opcode::*};
        match (opcode, suffixes) {
            (DclResource | DclResourceRaw | DclResourceStructured, _)
            | (DclUavTyped | DclUavRaw | DclUavStructured, _) => {
                return self.view(opcode, suffixes, model);
            }
            (DclInterface, "_dynamicindexed") => {}
            _ => self.no_suffix(opcode, suffixes)?,
        }
        Ok(match opcode {
            DclGlobalFlags => D::GlobalFlags(self.global_flags()?),
            DclConstantBuffer => {
                let mut slots = self.slots("cb", model)?;
                let size = self.subscript()?;
                let dynamically_indexed = self.eat(",") && self.eat("dynamicIndexed");
                self.eat("immediateIndexed");
                slots.space = self.space(model)?;
                D::ConstantBuffer { slots, size, dynamically_indexed }
            }
            DclSampler => {
                let mut slots = self.slots("s", model)?;
                let has_mode = self.eat(",") && !self.sees("space");
                let mode = if has_mode { self.word()? } else { SamplerMode::Default };
                slots.space = self.space(model)?;
                D::Sampler { slots, mode }
            }
            DclTgsmRaw => D::SharedRaw { register: self.after("g")?, bytes: self.after(",")? },
            DclTgsmStructured => D::SharedStructured {
                register: self.after("g")?,
                stride: self.after(",")?,
                count: self.after(",")?,
            },
            DclInput | DclInputSgv | DclInputSiv | DclInputPs | DclInputPsSgv | DclInputPsSiv => {
                D::Input(self.varying(opcode)?)
            }
            DclOutput | DclOutputSgv | DclOutputSiv => D::Output(self.varying(opcode)?),
            DclIndexRange => {
                let operand = self.operand(Context::Declaration)?;
                self.eat(",");
                D::IndexRange { operand, count: self.number()? }
            }
            DclTemps => D::Temps(self.number()?),
            DclIndexableTemp => D::IndexableTemp {
                register: self.after("x")?,
                length: self.subscript()?,
                components: self.after(",")?,
            },
            DclThreadGroup => D::ThreadGroup([self.number()?, self.after(",")?, self.after(",")?]),
            DclInputPrimitive => D::InputPrimitive(self.input_primitive()?),
            DclOutputTopology => D::OutputTopology(self.word()?),
            DclMaxOutputVertexCount => D::MaxOutputVertices(self.number()?),
            DclGsInstanceCount => D::GeometryInstances(self.number()?),
            DclStream => D::Stream(self.after("m")?),
            DclInputControlPointCount => D::InputControlPoints(self.number_up_to(63)?),
            DclOutputControlPointCount => D::OutputControlPoints(self.number_up_to(63)?),
            DclTessellatorDomain => D::Domain(self.word()?),
            DclTessellatorPartitioning => D::Partitioning(self.word()?),
            DclTessellatorOutputPrimitive => D::TessellatorOutput(self.word()?),
            DclHsMaxTessfactor => {
                self.expect("l(")?;
                let bits = self.literal(ValueType::Float)?;
                self.expect(")")?;
                D::MaxTessFactor(bits)
            }
            DclHsForkPhaseInstanceCount => D::ForkInstances(self.number()?),
            DclHsJoinPhaseInstanceCount => D::JoinInstances(self.number()?),
            DclFunctionBody => D::FunctionBody(self.after("fb")?),
            DclFunctionTable => D::FunctionTable { id: self.after("ft")?, bodies: self.set("fb")? },
            DclInterface => D::Interface {
                id: self.after("fp")?,
                length: self.subscript()?,
                call_sites: self.subscript()?,
                tables: self.set("ft")?,
                dynamically_indexed: !suffixes.is_empty(),
            },
            _ => return Err(self.error(Problem::Mnemonic(opcode.to_string()))),
        })
    }

    pub(super) fn immediate_buffer(&mut self) -> Parsed<Declaration> {
        self.skip_blank_lines();
        self.expect("{")?;
        let row = |parser: &mut Self| {
            parser.expect("{")?;
            let words = parser.list("}", |parser| parser.literal(ValueType::Bits))?;
            words.try_into().map_err(|_| parser.expected("a row of four values before this"))
        };
        self.list("}", row).map(Declaration::ImmediateConstantBuffer)
    }

    fn global_flags(&mut self) -> Parsed<GlobalFlags> {
        let mut flags = 0;
        while !self.at_end_of_line() {
            let bit = GlobalFlags::WORDS.iter().position(|word| self.eat(word));
            let wanted = || format!("one of {}", GlobalFlags::WORDS.join(", "));
            flags |= 1 << bit.ok_or_else(|| self.expected(&wanted()))?;
            self.eat("|");
        }
        Ok(GlobalFlags(flags))
    }

    fn input_primitive(&mut self) -> Parsed<InputPrimitive> {
        let name = self.name().to_ascii_lowercase().replace('_', "");
        let mut primitives = InputPrimitive::all().map(|(_, primitive)| primitive);
        primitives.find(|primitive| primitive.to_string() == name).ok_or_else(|| {
            self.unexpected(
                "point, line, triangle, lineadj, triangleadj or patch1 to patch32",
                &name,
            )
        })
    }

    /// `= {fb0, fb1}`.
    fn set(&mut self, prefix: &str) -> Parsed<Vec<u32>> {
        self.expect("=")?;
        self.expect("{")?;
        self.list("}", |parser| parser.after(prefix))
    }

    /// `t3`, or from model 5.1 `T0[3:5]`.
    fn slots(&mut self, prefix: &str, model: Model) -> Parsed<Slots> {
        let id = self.after(prefix)?;
        if !model.has_ranges() {
            return Ok(Slots::single(id));
        }
        let first = self.after("[")?;
        self.expect(":")?;
        let last = if self.eat("*") { u32::MAX } else { self.number()? };
        self.expect("]")?;
        Ok(Slots { id, first, last, space: 0 })
    }

    fn space(&mut self, model: Model) -> Parsed<u32> {
        self.eat(",");
        if model.has_ranges() && self.eat("space") { self.after("=") } else { Ok(0) }
    }

    /// A `t#` or a `u#`.
    fn view(&mut self, opcode: Opcode, suffixes: &str, model: Model) -> Parsed<Declaration> {
        use Opcode::*;
        let is_uav = matches!(opcode, DclUavTyped | DclUavRaw | DclUavStructured);
        let is_typed = matches!(opcode, DclResource | DclUavTyped);
        let (mut flags, mut dimension) = (UavFlags::default(), None);
        for suffix in suffixes.split('_').skip(1) {
            match (suffix, Dimension::from_word(suffix)) {
                ("glc", _) if is_uav => flags.globally_coherent = true,
                ("rov", _) if is_uav => flags.rasterizer_ordered = true,
                ("opc", _) if is_uav => flags.counter = true,
                (_, Some(named)) if is_typed => dimension = Some(named),
                _ => return Err(self.error(Problem::Suffix(opcode, suffix.to_owned()))),
            }
        }
        let mut layout = match dimension {
            Some(dimension) => self.typed(dimension, is_uav)?,
            None if is_typed => {
                return Err(self.expected("a suffix such as `_texture2d` before this"));
            }
            None => Layout::Raw,
        };
        let mut slots = self.slots(if is_uav { "u" } else { "t" }, model)?;
        if matches!(opcode, DclResourceStructured | DclUavStructured) {
            layout = Layout::Structured { stride: self.after(",")? };
        }
        slots.space = self.space(model)?;
        Ok(match is_uav {
            true => Declaration::Uav { slots, layout, flags },
            false => Declaration::Resource { slots, layout },
        })
    }

    fn typed(&mut self, dimension: Dimension, is_uav: bool) -> Parsed<Layout> {
        self.expect("(")?;
        let mut samples = 0;
        if self.sees_digit() {
            samples = self.number_up_to(if is_uav { 0 } else { 127 })? as u8;
            self.expect(")")?;
            self.expect("(")?;
        }
        Ok(Layout::Typed { dimension, samples, return_types: self.return_types()? })
    }

    fn varying(&mut self, opcode: Opcode) -> Parsed<Varying> {
        use Opcode::*;
        let is_pixel = matches!(opcode, DclInputPs | DclInputPsSgv | DclInputPsSiv);
        let interpolation = is_pixel.then(|| self.interpolation());
        let operand = self.operand(Context::Declaration)?;
        let system_value = match opcode {
            DclInput | DclInputPs | DclOutput => SystemValue::Undefined,
            _ => self.expect(",").and_then(|()| self.word())?,
        };
        let generated = matches!(opcode, DclInputSgv | DclInputPsSgv | DclOutputSgv);
        Ok(Varying { operand, system_value, generated, interpolation })
    }

    fn interpolation(&mut self) -> Interpolation {
        if self.eat("constant") {
            return Interpolation::Constant;
        }
        let linear = self.eat("linear");
        match (self.eat("noperspective"), self.eat("centroid"), self.eat("sample")) {
            (false, false, false) if !linear => Interpolation::Undefined,
            (false, false, false) => Interpolation::Linear,
            (false, true, false) => Interpolation::LinearCentroid,
            (false, _, true) => Interpolation::LinearSample,
            (true, false, false) => Interpolation::NoPerspective,
            (true, true, false) => Interpolation::NoPerspectiveCentroid,
            (true, _, true) => Interpolation::NoPerspectiveSample,
        }
    }
}
