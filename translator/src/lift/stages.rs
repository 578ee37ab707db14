//! The entry point of each stage, and its execution modes.

use super::Lifter;
use super::declarations::Locals;
use super::error::{Fault, Limit, Result};
use super::flow::Condition;
use super::functions::Exit;
use super::registers::Row;
use super::writer::{Arg, ENTRY_ID, Id, UINT};
use crate::{
    Declaration, Domain, Family, InputPrimitive, Instruction, Opcode, OperandKind, OutputTopology,
    Partitioning, Phase, PhaseKind, TessellatorOutput,
};
use d3d11::Stage;
use spirv::{
    BuiltIn, Capability, ExecutionMode as Mode, ExecutionModel, MemorySemantics, Op, Scope,
};

impl Lifter<'_> {
    /// Writes the entry point.
    pub fn lift_entry(&mut self) -> Result<ExecutionModel> {
        self.w.begin_function(ENTRY_ID);
        self.enter_phase(0)?;
        let model = match self.program.stage {
            Stage::Vertex => self.main(Exit::Outputs).map(|()| ExecutionModel::Vertex),
            Stage::Hull => self.hull().map(|()| ExecutionModel::TessellationControl),
            Stage::Domain => self.domain().map(|()| ExecutionModel::TessellationEvaluation),
            Stage::Geometry => self.geometry().map(|()| ExecutionModel::Geometry),
            Stage::Pixel => self.pixel().map(|()| ExecutionModel::Fragment),
            Stage::Compute => self.compute().map(|()| ExecutionModel::GLCompute),
        }?;
        self.w.emit(Op::FunctionEnd, &[]);
        self.float_controls();
        Ok(model)
    }

    fn main(&mut self, exit: Exit) -> Result {
        self.body(0..self.program.instructions.len(), exit)
    }

    fn enter_phase(&mut self, position: usize) -> Result {
        let phase = &self.program.phases[position];
        self.at = None;
        self.phase = phase.kind;
        self.locals = Locals::new(self.w, phase)?;
        // A subroutine's registers mean something else in each phase.
        self.subroutines.lifted.clear();
        Ok(())
    }

    fn float_controls(&self) {
        self.w.require(Capability::SignedZeroInfNanPreserve);
        self.w.require(Capability::RoundingModeRTE);
        let widths: &[u32] = if self.w.requires(Capability::Float64) { &[32, 64] } else { &[32] };
        for &width in widths {
            self.w.mode(Mode::SignedZeroInfNanPreserve, &[width]);
            self.w.mode(Mode::RoundingModeRTE, &[width]);
        }
    }

    fn compute(&mut self) -> Result {
        let size = self.globals.thread_group;
        let threads = size.iter().fold(1u32, |threads, &side| threads.saturating_mul(side));
        if !(1..=1024).contains(&threads) {
            return Err(Fault::Declaration("dcl_thread_group"));
        }
        self.w.mode(Mode::LocalSize, &size);
        self.main(Exit::Done)
    }

    fn pixel(&mut self) -> Result {
        let w = self.w;
        w.mode(Mode::OriginUpperLeft, &[]);
        if self.globals.early_depth_stencil {
            w.mode(Mode::EarlyFragmentTests, &[]);
        }
        if let Some(kind) = self.globals.depth {
            w.mode(Mode::DepthReplacing, &[]);
            match kind {
                OperandKind::DepthGreaterEqual => w.mode(Mode::DepthGreater, &[]),
                OperandKind::DepthLessEqual => w.mode(Mode::DepthLess, &[]),
                _ => {}
            }
        }
        if self.globals.writes_stencil {
            w.mode(Mode::StencilRefReplacingEXT, &[]);
        }
        if self.globals.per_sample {
            // The declaration decides, even if the input that asks for it is never read.
            self.load_builtin(BuiltIn::SampleId, UINT);
        }
        let shade = |lifter: &mut Self| {
            lifter.hoist_derivatives()?;
            lifter.main(Exit::Outputs)
        };
        if !self.globals.rasterizer_ordered {
            return shade(self);
        }
        w.require(Capability::FragmentShaderPixelInterlockEXT);
        w.mode(Mode::PixelInterlockOrderedEXT, &[]);
        let function = self.function(shade)?;
        w.emit(Op::BeginInvocationInterlockEXT, &[]);
        self.call(function)?;
        w.emit(Op::EndInvocationInterlockEXT, &[]);
        self.leave()
    }
}

/// Tessellation.
impl Lifter<'_> {
    fn declare_domain(&self) -> Result {
        self.w.require(Capability::Tessellation);
        let mode = match self.globals.domain.ok_or(Fault::Declaration("dcl_tessellator_domain"))? {
            Domain::Isoline => Mode::Isolines,
            Domain::Triangle => Mode::Triangles,
            Domain::Quad => Mode::Quads,
        };
        self.w.mode(mode, &[]);
        let points = self.globals.input_points.max(self.globals.output_points);
        (points <= 32).then_some(()).ok_or(Fault::Declaration("the control point count"))
    }

    fn domain(&mut self) -> Result {
        self.declare_domain()?;
        self.main(Exit::Outputs)
    }

    fn declare_tessellator(&self) -> Result {
        let (partitioning, output) = (self.globals.partitioning, self.globals.tessellator_output);
        let spacing =
            match partitioning.ok_or(Fault::Declaration("dcl_tessellator_partitioning"))? {
                Partitioning::Integer | Partitioning::PowerOfTwo => Mode::SpacingEqual,
                Partitioning::FractionalOdd => Mode::SpacingFractionalOdd,
                Partitioning::FractionalEven => Mode::SpacingFractionalEven,
            };
        self.w.mode(spacing, &[]);
        let output = output.ok_or(Fault::Declaration("dcl_tessellator_output_primitive"))?;
        if output == TessellatorOutput::Point {
            self.w.mode(Mode::PointMode, &[]);
        }
        let counterclockwise = output == TessellatorOutput::TriangleCounterclockwise;
        self.w.mode(if counterclockwise { Mode::VertexOrderCcw } else { Mode::VertexOrderCw }, &[]);
        self.w.mode(Mode::OutputVertices, &[self.globals.output_points.max(1)]);
        Ok(())
    }

    /// Each invocation makes its control point; then the first runs every fork and join phase.
    fn hull(&mut self) -> Result {
        self.declare_domain()?;
        self.declare_tessellator()?;
        let (w, phases) = (self.w, &self.program.phases);
        Limit::PHASES
            .check(phases.iter().fold(0, |sum, phase| instances(phase).saturating_add(sum)))?;
        let mut outside = self.program.instructions.iter().take(self.program.phase_range(0).end);
        if let Some(number) = outside.position(|ins| ins.opcode.family() != Family::Debug) {
            self.at = Some(number);
            return Err(Fault::Nesting("it stands before the first phase, where nothing runs"));
        }
        let mut makers = (0..phases.len()).filter(|&at| phases[at].kind == PhaseKind::ControlPoint);
        match (makers.next(), makers.next()) {
            (_, Some(_)) => return Err(Fault::Repeated("control-point phase")),
            (Some(position), _) => self.run_phase(position, Exit::Outputs)?,
            (None, _) => self.pass_control_point_through(),
        }
        let [group, invocation, semantics] =
            [Scope::Workgroup as u32, Scope::Invocation as u32, MemorySemantics::RELAXED.bits()];
        w.emit(Op::ControlBarrier, &[group, invocation, semantics].map(|word| word.id(w).0));
        let first = w.test(Op::IEqual, self.load_builtin(BuiltIn::InvocationId, UINT), 0);
        self.when(Condition(first, true), |lifter| {
            for (position, phase) in phases.iter().enumerate() {
                if matches!(phase.kind, PhaseKind::Fork | PhaseKind::Join) {
                    lifter.run_phase(position, Exit::Registers)?;
                }
            }
            lifter.store_patch_constants();
            Ok(())
        })?;
        self.leave()
    }

    fn run_phase(&mut self, position: usize, exit: Exit) -> Result {
        self.enter_phase(position)?;
        let range = self.program.phase_range(position);
        if self.program.instructions.get(range.clone()).is_none() {
            return Err(Fault::Declaration("the start of a phase"));
        }
        let function = self.function(|lifter| lifter.body(range, exit))?;
        for instance in 0..instances(&self.program.phases[position]) {
            self.registers.set(Row::PHASE_INSTANCE, 0, self.values.literal(instance as u32));
            self.call(function)?;
        }
        Ok(())
    }
}

fn instances(phase: &Phase) -> usize {
    let declared = phase.declarations.iter().find_map(|declaration| match *declaration {
        Declaration::ForkInstances(count) | Declaration::JoinInstances(count) => Some(count),
        _ => None,
    });
    declared.unwrap_or(1).max(1) as usize
}

/// The geometry stage.
impl Lifter<'_> {
    fn geometry(&mut self) -> Result {
        let (w, globals) = (self.w, &self.globals);
        w.require(Capability::Geometry);
        let input = match globals.input_primitive.ok_or(Fault::Declaration("dcl_inputprimitive"))? {
            InputPrimitive::Point | InputPrimitive::Patch(1) => Mode::InputPoints,
            InputPrimitive::Line | InputPrimitive::Patch(2) => Mode::InputLines,
            InputPrimitive::Triangle | InputPrimitive::Patch(3) => Mode::Triangles,
            InputPrimitive::LineAdjacency | InputPrimitive::Patch(4) => Mode::InputLinesAdjacency,
            InputPrimitive::TriangleAdjacency | InputPrimitive::Patch(6) => {
                Mode::InputTrianglesAdjacency
            }
            InputPrimitive::Patch(_) => {
                return Err(Fault::Unsupported("a geometry shader that takes such patches"));
            }
        };
        let output = match globals.output_topology {
            // A shader without outputs need not declare a topology.
            Some(OutputTopology::PointList) | None => Mode::OutputPoints,
            Some(OutputTopology::LineStrip) => Mode::OutputLineStrip,
            Some(OutputTopology::TriangleStrip) => Mode::OutputTriangleStrip,
            Some(_) => return Err(Fault::Declaration("dcl_outputtopology")),
        };
        if !(1..=1024).contains(&globals.max_output_vertices) {
            return Err(Fault::Declaration("dcl_maxout"));
        }
        if globals.geometry_instances > 32 {
            return Err(Fault::Declaration("dcl_gsinstances"));
        }
        w.mode(input, &[]);
        w.mode(output, &[]);
        w.mode(Mode::OutputVertices, &[globals.max_output_vertices]);
        w.mode(Mode::Invocations, &[globals.geometry_instances.max(1)]);
        self.main(Exit::Done)
    }

    /// `emit` and `cut`, in all their forms.
    pub fn lift_geometry(&mut self, ins: &Instruction) -> Result {
        self.expect_stage(Stage::Geometry)?;
        let (w, several) = (self.w, self.globals.several_streams);
        let stream = match ins.operands.first().map(|operand| (operand.kind, operand.index(0))) {
            None => 0,
            Some((OperandKind::Stream, stream)) if stream == 0 || several && stream < 4 => stream,
            Some((OperandKind::Stream, stream)) => {
                return Err(Fault::Undeclared(OperandKind::Stream, stream));
            }
            Some((kind, _)) => return Err(Fault::Operand(kind)),
        };
        let on_stream = |plain, streamed| match several {
            true => {
                w.require(Capability::GeometryStreams);
                w.emit(streamed, &[stream.id(w).0]);
            }
            false => w.emit(plain, &[]),
        };
        let emits = !matches!(ins.opcode, Opcode::Cut | Opcode::CutStream);
        if emits {
            self.store_outputs(stream);
            on_stream(Op::EmitVertex, Op::EmitStreamVertex);
        }
        if !matches!(ins.opcode, Opcode::Emit | Opcode::EmitStream) {
            on_stream(Op::EndPrimitive, Op::EndStreamPrimitive);
        }
        if emits {
            let count = w.uint(Op::IAdd, self.emitted(), 1);
            self.registers.set(Row::EMITTED, 0, self.values.untyped(count));
            self.leave_if_full()?;
        }
        Ok(())
    }

    fn emitted(&mut self) -> Id {
        let count = self.registers.get(&mut self.values, Row::EMITTED, 0);
        self.values.bits(count)
    }

    /// A geometry shader ends on reaching its declared vertex count.
    pub fn leave_if_full(&mut self) -> Result {
        let full =
            self.w.test(Op::UGreaterThanEqual, self.emitted(), self.globals.max_output_vertices);
        self.when(Condition(full, true), Self::leave)
    }
}
