//! Output registers, which are kept like temporaries until a vertex, patch or pixel is complete.

use super::inputs::{INPUTS, OUTPUTS, PATCH, Which};
use super::{InputSource, in_registers};
use crate::lift::Lifter;
use crate::lift::error::{Fault, Result};
use crate::lift::operands::{Index, each_lane};
use crate::lift::ops::float::saturate;
use crate::lift::registers::Row;
use crate::lift::values::{Lanes, Value};
use crate::lift::writer::{FLOAT, Id, UINT, scalar_type};
use crate::{Element, Mask, Operand, OperandKind as Kind, OutputTopology, SignatureValue};
use d3d11::Stage;
use smallvec::SmallVec;
use spirv::{BuiltIn, GlslStd450Op as Glsl, Op, StorageClass::Output};

impl Lifter<'_> {
    pub fn write_output(&mut self, operand: &Operand, lanes: Lanes) -> Result {
        let globals = &self.globals;
        let row = match operand.kind {
            Kind::Output if self.writes_patch() => {
                return self.write_rows(PATCH, Row::patch, operand, lanes);
            }
            Kind::Output => return self.write_rows(OUTPUTS, Row::output, operand, lanes),
            kind if globals.depth == Some(kind) => Row::DEPTH,
            Kind::OutputCoverage if globals.writes_coverage => Row::COVERAGE,
            Kind::StencilRef if globals.writes_stencil => Row::STENCIL,
            kind => return Err(Fault::Operand(kind)),
        };
        self.set_row(row, operand.mask(), lanes);
        Ok(())
    }

    fn write_rows(
        &mut self,
        which: Which,
        row: fn(u32) -> Row,
        operand: &Operand,
        lanes: Lanes,
    ) -> Result {
        let mask = operand.mask();
        match self.index(operand, 0)? {
            Index::Fixed(register) if which(&mut self.interface).has(register) => {
                self.set_row(row(register), mask, lanes);
            }
            Index::Fixed(register) => return Err(Fault::Undeclared(operand.kind, register)),
            Index::Computed(index) => {
                for register in which(&mut self.interface).each_register() {
                    let (is_meant, old) =
                        (self.w.test(Op::IEqual, index, register), self.row(row(register), mask));
                    let new = each_lane(mask, |lane| {
                        self.values.select(is_meant, lanes[lane], old[lane])
                    });
                    self.set_row(row(register), mask, new);
                }
            }
        }
        Ok(())
    }

    /// Hands on the vertex of a stream, the control point or the pixel.
    pub fn store_outputs(&mut self, stream: u32) {
        let stage = self.program.stage;
        let point = (stage == Stage::Hull).then(|| self.load_builtin(BuiltIn::InvocationId, UINT));
        self.store_ports(OUTPUTS, Row::output, stream, point);
        match stage {
            Stage::Pixel => self.store_pixel_values(),
            Stage::Vertex | Stage::Domain | Stage::Geometry if stream == 0 => {
                self.store_vertex_values()
            }
            _ => {}
        }
    }

    fn store_ports(&mut self, which: Which, row: fn(u32) -> Row, stream: u32, vertex: Option<Id>) {
        let w = self.w;
        for position in 0..which(&mut self.interface).ports.len() {
            let file = which(&mut self.interface);
            let (mut port, vertices) = (file.ports[position], file.vertices);
            if port.stream != stream {
                continue;
            }
            let pointer = match port.source {
                InputSource::Location(_) => {
                    w.chain(Output, port.ty(), port.variable, vertex.as_slice())
                }
                InputSource::System(_) => {
                    (port.mask, port.scalar) = (Mask::ALL, d3d11::Scalar::Float);
                    self.position(Output, vertices, vertex)
                }
            };
            let lanes = self.row(row(port.register), port.mask);
            let typed = port.mask.lanes().map(|lane| self.values.typed(port.scalar, lanes[lane]));
            let components: SmallVec<[Id; 4]> = typed.collect();
            w.store(pointer, w.construct(scalar_type(port.scalar), &components));
        }
    }

    fn first_lane(&mut self, row: Row, mask: Mask) -> Value {
        self.registers.get(&mut self.values, row, mask.lanes().next().unwrap_or(0))
    }

    fn store_pixel_values(&mut self) {
        if self.globals.depth.is_some() {
            // The viewport's range lies within 0 to 1, and NaN is to give its near end.
            let depth = self.first_lane(Row::DEPTH, Mask(1));
            let depth = saturate(&mut self.values, depth);
            let depth = self.values.float(depth);
            self.store_builtin(BuiltIn::FragDepth, FLOAT, depth);
        }
        if self.globals.writes_coverage {
            let coverage = self.first_lane(Row::COVERAGE, Mask(1));
            let pointer = self.builtin_element((BuiltIn::SampleMask, Output), (UINT, 1), 0);
            self.w.store(pointer, self.values.bits(coverage));
        }
        if self.globals.writes_stencil {
            let reference = self.first_lane(Row::STENCIL, Mask(1));
            let reference = self.values.bits(reference);
            self.store_builtin(BuiltIn::FragStencilRefEXT, UINT, reference);
        }
    }

    /// What the rasteriser takes from a vertex besides its position.
    fn store_vertex_values(&mut self) {
        let stage = self.program.stage;
        let may_be_point = match stage {
            Stage::Domain => self.options.point_size,
            Stage::Geometry => {
                matches!(self.globals.output_topology, Some(OutputTopology::PointList) | None)
            }
            _ => true,
        };
        if may_be_point {
            self.store_builtin(BuiltIn::PointSize, FLOAT, 1f32);
        }
        let elements = in_registers(&self.dxbc.signatures.outputs).filter(|it| it.stream == 0);
        let of = |value| elements.clone().filter(move |element| element.system_value == value);
        self.store_distances(BuiltIn::ClipDistance, of(SignatureValue::ClipDistance));
        self.store_distances(BuiltIn::CullDistance, of(SignatureValue::CullDistance));
        for element in elements.clone() {
            match element.system_value {
                SignatureValue::RenderTargetArrayIndex => {
                    self.store_index(BuiltIn::Layer, element, self.options.layers)
                }
                SignatureValue::ViewportArrayIndex => {
                    self.store_index(BuiltIn::ViewportIndex, element, self.options.viewports)
                }
                SignatureValue::PrimitiveId if stage == Stage::Geometry => {
                    self.store_index(BuiltIn::PrimitiveId, element, None)
                }
                _ => {}
            }
        }
    }

    fn store_distances<'e>(
        &mut self,
        builtin: BuiltIn,
        elements: impl Iterator<Item = &'e Element> + Clone,
    ) {
        let places =
            elements.flat_map(|it| it.mask.lanes().map(|lane| (Row::output(it.register), lane)));
        let count = places.clone().count() as u32;
        for (index, (row, lane)) in (0u32..).zip(places) {
            let distance = self.registers.get(&mut self.values, row, lane);
            // NaN counts as outside.
            let distance =
                self.w.glsl2(Glsl::NMax, FLOAT, self.values.operand(distance), f32::NEG_INFINITY);
            self.w.store(self.builtin_element((builtin, Output), (FLOAT, count), index), distance);
        }
    }

    /// An index into `count` things, past which it selects the first.
    fn store_index(&mut self, builtin: BuiltIn, element: &Element, count: Option<u32>) {
        let (w, index) = (self.w, self.first_lane(Row::output(element.register), element.mask));
        let index = self.values.bits(index);
        match count {
            Some(0 | 1) => {}
            Some(count) => self.store_builtin(
                builtin,
                UINT,
                w.select(UINT, w.test(Op::ULessThan, index, count), index, 0),
            ),
            None => self.store_builtin(builtin, UINT, index),
        }
    }

    /// What a hull shader without a control-point phase does.
    pub fn pass_control_point_through(&mut self) {
        let point = self.load_builtin(BuiltIn::InvocationId, UINT);
        let point = Some(self.w.umin(point, self.globals.input_points.max(1) - 1));
        for register in self.interface.outputs.each_register() {
            let lanes = self.load_register(INPUTS, register, point, Mask::ALL);
            self.set_row(Row::output(register), Mask::ALL, lanes);
        }
        self.store_outputs(0);
    }

    pub fn store_patch_constants(&mut self) {
        use SignatureValue::*;
        const OUTER: (BuiltIn, u32) = (BuiltIn::TessLevelOuter, 4);
        const INNER: (BuiltIn, u32) = (BuiltIn::TessLevelInner, 2);
        let w = self.w;
        self.store_ports(PATCH, Row::patch, 0, Option::None);
        for element in in_registers(&self.dxbc.signatures.patch_constants) {
            let ((builtin, length), index) = match element.system_value {
                QuadEdge | TriEdge => (OUTER, element.index),
                QuadInside | TriInside => (INNER, element.index),
                LineDensity => (OUTER, 0),
                LineDetail => (OUTER, 1),
                _ => continue,
            };
            let factor = self.first_lane(Row::patch(element.register), element.mask);
            let mut factor = self.values.operand(factor);
            if let Some(most) = self.globals.max_tess_factor.map(f32::from_bits) {
                // NaN stays, and culls the patch.
                factor = w.select(FLOAT, w.test(Op::FOrdGreaterThan, factor, most), most, factor);
            }
            w.store(
                self.builtin_element((builtin, Output), (FLOAT, length), index.min(length - 1)),
                factor,
            );
        }
    }
}
