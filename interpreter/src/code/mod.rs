//! A shader prepared for running: registers laid out in one array, and jumps resolved.

mod declarations;
mod flow;
mod operand;
mod usage;

pub use declarations::{Declarations, Range, RangeKind, slot};
pub use flow::Jump;
pub use operand::{Destination, Handle, Index, Modifier, Place, SourceOperand, Target};

use crate::Error;
use d3d11::Stage;
use translator::{Barrier, Family, InfoType, Instruction, Opcode, Program, Role, ValueType};

/// How many `v#` there are, and how many `o#`.
pub const REGISTERS: usize = 32;

/// A prepared shader.
#[derive(Clone)]
pub struct Code {
    pub stage: Stage,
    pub declared: Declarations,
    pub ops: Vec<Op>,
    /// Whether a pixel needs the rest of its quad.
    pub needs_helpers: bool,
}

/// A prepared instruction.
#[derive(Clone)]
pub struct Op {
    /// As written; [`Self::action`] is its form without tiled-resource feedback.
    pub opcode: Opcode,
    pub action: Opcode,
    pub family: Family,
    /// The type that `_sat` clamps the results as.
    pub saturate: Option<ValueType>,
    pub nonzero: bool,
    pub info_type: InfoType,
    pub barrier: Barrier,
    pub offset: [i32; 3],
    /// Whether invocations wait for each other before it.
    pub meets: bool,
    pub sources: Box<[SourceOperand]>,
    pub destinations: Box<[Destination]>,
    pub resource: Option<Box<Handle>>,
    pub sampler: Option<Box<Handle>>,
    pub jump: Jump,
}

impl Code {
    pub fn new(program: &Program) -> Result<Self, Error> {
        if !matches!(program.stage, Stage::Vertex | Stage::Pixel | Stage::Compute) {
            return Err(Error::UnsupportedStage(program.stage));
        }
        let declared = Declarations::new(program)?;
        let needs_helpers = program.instructions.iter().any(|i| takes_gradients(i.opcode));
        let jumps = flow::jumps(program, &declared)?;
        let ops =
            program.instructions.iter().zip(jumps).zip(0..).map(|((instruction, jump), number)| {
                Op::new(instruction, jump, program.stage, needs_helpers, &declared)
                    .map_err(|problem| Error::Malformed { instruction: number, problem })
            });
        let ops = ops.collect::<Result<_, _>>()?;
        Ok(Self { stage: program.stage, declared, ops, needs_helpers })
    }
}

/// Whether it reads its first source in the neighbouring pixels too.
pub fn takes_gradients(opcode: Opcode) -> bool {
    use Opcode::*;
    opcode.family() == Family::Derivative
        || matches!(
            opcode.without_feedback(),
            Sample | SampleB | SampleC | Lod | EvalSnapped | EvalSampleIndex
        )
}

impl Op {
    fn new(
        instruction: &Instruction,
        jump: Jump,
        stage: Stage,
        needs_helpers: bool,
        declared: &Declarations,
    ) -> Result<Self, &'static str> {
        let opcode = instruction.opcode;
        let pixel_only = takes_gradients(opcode) || opcode == Opcode::Discard;
        if !opcode.is_executable()
            || opcode.family() == Family::Geometry
            || pixel_only && stage != Stage::Pixel
        {
            return Err("does not belong in a shader of this stage");
        }
        if instruction.operands.len() != opcode.roles().len() {
            return Err("has the wrong number of operands");
        }
        let handle = |wanted: &[Role]| {
            let operand = instruction.roles().find(|(role, _)| wanted.contains(role));
            operand.map(|(_, operand)| Handle::new(operand, declared).map(Box::new)).transpose()
        };
        let resource = handle(&[Role::Resource, Role::Memory])?;
        let sampler = handle(&[Role::Sampler])?;
        let kind = resource.as_ref().and_then(|handle| handle.kind(declared));
        let sources = instruction.sources().enumerate().map(|(position, (value_type, operand))| {
            SourceOperand::new(
                operand,
                value_type,
                usage::lanes(instruction, position, kind),
                declared,
            )
        });
        let destinations =
            instruction.destinations().map(|(_, operand)| Destination::new(operand, declared));
        let result_type = instruction.destinations().next().map(|(value_type, _)| value_type);
        Ok(Self {
            opcode,
            action: opcode.without_feedback(),
            family: opcode.family(),
            saturate: result_type.filter(|_| instruction.saturate),
            nonzero: instruction.nonzero,
            info_type: instruction.info_type,
            barrier: instruction.barrier,
            offset: instruction.offset.unwrap_or_default().map(i32::from),
            // Meeting at the end of each turn keeps a quad's pixels in the same turn of a loop.
            meets: takes_gradients(opcode)
                || opcode == Opcode::Endloop && needs_helpers
                || opcode == Opcode::Sync && instruction.barrier.threads,
            sources: sources.collect::<Result<_, _>>()?,
            destinations: destinations.collect::<Result<_, _>>()?,
            resource,
            sampler,
            jump,
        })
    }
}
