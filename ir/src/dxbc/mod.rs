//! The front end for Direct3D bytecode.
//!
//! It is exact wherever Direct3D defines the result. A write outside an `x#` changes nothing, and an
//! address drops its lowest two bits; Direct3D leaves both undefined.

mod arithmetic;
mod bindings;
mod control;
mod double;
mod interface;
mod memory;
mod registers;
mod texture;
mod tiled;

use crate::{Error, Flow, Header, Program, Span, Value};
use bindings::Bindings;
use control::Jumps;
use d3d11::Stage;
use interface::Interface;
use registers::Registers;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use translator::{Dxbc, Family, Instruction, Opcode, OperandKind};

/// The most instructions and array elements that are visited, with subroutines inlined.
const MAX_WORK: usize = 1 << 25;

type Result<T = (), E = Error> = std::result::Result<T, E>;

/// The components of a register. Those that an instruction does not write are undefined.
type Lanes = [Value; 4];

/// Runs through a shader once.
struct Reader<'a> {
    code: &'a translator::Program,
    flow: Flow,
    bindings: Bindings,
    interface: Interface,
    registers: Registers,
    /// The first instruction of each subroutine.
    labels: FxHashMap<u32, usize>,
    /// The instruction to read next.
    next: usize,
    jumps: Jumps,
    /// The blocks and calls that are open.
    depth: usize,
    work: usize,
}

/// The program of a vertex, pixel or compute shader. Its spans are instruction numbers.
pub fn from_dxbc(shader: &Dxbc) -> Result<Program> {
    read(shader, Header::new(shader.program.stage))
}

/// A [verbatim](Header::is_verbatim) program.
pub fn from_dxbc_verbatim(shader: &Dxbc) -> Result<Program> {
    read(shader, Header { is_verbatim: true, ..Header::new(shader.program.stage) })
}

/// A program to print, which stays closer to the code. It [keeps repeats](Header::keeps_repeats), and
/// each `x#` that is indexed at run time is a memory with elements of four words. Those follow the
/// `g#` in [`Header::shared`], though threads do not share them, so it must not be run.
pub fn from_dxbc_as_written(shader: &Dxbc) -> Result<Program> {
    read(shader, Header { keeps_repeats: true, ..Header::new(shader.program.stage) })
}

fn read(shader: &Dxbc, mut header: Header) -> Result<Program> {
    let (code, is_as_written) = (&shader.program, header.keeps_repeats);
    if !matches!(code.stage, Stage::Vertex | Stage::Pixel | Stage::Compute) {
        return Err(Error::Unsupported(format!("a {} shader", code.stage)));
    }
    code.instructions.iter().enumerate().try_for_each(check_operands)?;
    let bindings = Bindings::new(code, &mut header)?;
    let memories =
        if is_as_written { registers::indexed_arrays(code, &mut header) } else { BTreeMap::new() };
    let mut written = bindings.written(code)?;
    written.extend(memories.values());
    let mut flow = Flow::new(header, written);
    let interface = Interface::new(shader)?;
    let registers = Registers::new(code, interface.output_registers(), memories, &mut flow)?;
    let labels = code.instructions.iter().zip(1..).filter_map(|(it, after)| {
        let is_label = it.opcode == Opcode::Label && it.operands[0].kind == OperandKind::Label;
        is_label.then(|| (it.operands[0].index(0), after))
    });
    let mut reader = Reader {
        code,
        flow,
        bindings,
        interface,
        registers,
        labels: labels.collect(),
        next: 0,
        jumps: Jumps::default(),
        depth: 0,
        work: 0,
    };
    reader.routine(0).map_err(|error| match (error, reader.flow.span) {
        (Error::Malformed(problem), Span::Instruction(number)) => malformed_at(number, &problem),
        (error, _) => error,
    })?;
    let outputs = reader.outputs();
    Ok(reader.flow.finish(outputs))
}

/// A `Dxbc` can be edited after it was parsed.
fn check_operands((number, instruction): (usize, &Instruction)) -> Result {
    let fits = instruction.operands.len() == instruction.opcode.roles().len()
        && instruction.roles().all(|(role, operand)| role.accepts(operand.kind));
    match fits {
        true => Ok(()),
        false => Err(malformed_at(number as u32, "has operands that its opcode does not take")),
    }
}

fn malformed_at(number: u32, problem: &str) -> Error {
    Error::Malformed(format!("instruction {number} {problem}"))
}

/// What is wrong with the present instruction, as the rest of a sentence about it.
fn malformed(problem: &str) -> Error {
    Error::Malformed(problem.to_owned())
}

fn unsupported(what: &str) -> Error {
    Error::Unsupported(what.to_owned())
}

impl Reader<'_> {
    /// An instruction that is not one of control flow.
    fn execute(&mut self, instruction: &Instruction) -> Result {
        let opcode = instruction.opcode;
        let result = match opcode.family() {
            _ if opcode != opcode.without_feedback() => return self.tiled(instruction),
            _ if opcode == Opcode::CheckAccessFullyMapped => {
                let status = self.source(instruction, 1, 0)?;
                [self.flow.nonzero(status); 4]
            }
            Family::Double => self.double(instruction)?,
            Family::Derivative => self.derivative(instruction)?,
            Family::Interpolate => self.interpolate(instruction)?,
            Family::Sample => self.sample(instruction, None)?,
            Family::Query => self.query(instruction)?,
            Family::Load => self.load(instruction)?,
            Family::Atomic => [self.atomic(instruction)?; 4],
            Family::Store => return self.store(instruction),
            Family::Sync => {
                self.sync(instruction.barrier);
                return Ok(());
            }
            Family::Debug if opcode == Opcode::Abort => return Err(unsupported("`abort`")),
            Family::Debug => return Ok(()),
            family if family.is_arithmetic() => return self.arithmetic(instruction),
            _ => return Err(malformed("does not belong in a shader of this stage")),
        };
        self.write(instruction, &[result])
    }

    fn expect_pixel_stage(&self) -> Result {
        match self.code.stage {
            Stage::Pixel => Ok(()),
            _ => Err(malformed("belongs only in a pixel shader")),
        }
    }

    /// Counts work that may make no new node, so that no shader takes long.
    fn spend(&mut self, work: usize) -> Result {
        self.work += work;
        if self.work > MAX_WORK {
            return Err(Error::TooLarge { what: "steps to read", limit: MAX_WORK });
        }
        self.flow.check_size()
    }
}
