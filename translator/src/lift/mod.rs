//! Lifts DXBC to SPIR-V for Vulkan 1.3, keeping Direct3D's rules wherever SPIR-V's are looser.
//!
//! ```
//! # use dxparity_translator::{Dxbc, LiftOptions, assemble, lift};
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let bytes = assemble("ps_5_0\n dcl_output o0.xyzw\n mov o0.xyzw, l(0.5, 0, 0, 1.0)\n ret")?;
//! let module = lift(&Dxbc::parse(&bytes)?, &LiftOptions::default())?;
//! assert!(module.words.contains(&0.5f32.to_bits()));
//! # Ok(())
//! # }
//! ```
//!
//! There is one pass and no intermediate form. Each instruction is checked and written at once, a
//! lane at a time, and nothing is folded, fused or reordered. From the bottom up:
//!
//! - `writer` appends words to the sections of the module;
//! - `values` casts and flushes a lane's bits on demand, and `registers` keeps them in SSA form
//!   for as long as there is one path through the code;
//! - `operands` reads and writes registers, through `interface` for a stage's inputs and outputs
//!   and `bindings` for its resources;
//! - `ops` holds the rule for each opcode;
//! - `flow`, `functions` and `stages` give the module its blocks, its functions and its entry point.

mod arrays;
mod bindings;
mod buffers;
mod declarations;
mod error;
mod flow;
mod functions;
mod interface;
mod operands;
mod ops;
mod options;
mod registers;
mod stages;
mod values;
mod writer;

pub use bindings::CLASS_INSTANCES;
pub use error::{Fault, LiftError, Place};
pub use options::{Flush, LiftOptions, Link};

use crate::{Dxbc, PhaseKind, Program};
use arrays::Array;
use buffers::Buffers;
use d3d11::Module;
use error::{Limit, Result};
use writer::Writer;

/// Lifts a shader. Whatever this accepts is valid SPIR-V for Vulkan 1.3.
pub fn lift(dxbc: &Dxbc, options: &LiftOptions) -> std::result::Result<Module, LiftError> {
    Buffers::lend(dxbc.program.instructions.len(), |buffers| lift_in(buffers, dxbc, options))
}

fn lift_in(
    buffers: &mut Buffers,
    dxbc: &Dxbc,
    options: &LiftOptions,
) -> std::result::Result<Module, LiftError> {
    let mut lifter =
        Lifter::new(buffers, dxbc, options).map_err(|fault| LiftError { fault, place: None })?;
    lifter.lift().map_err(|fault| {
        let place = lifter.at.map(|number| Place {
            number,
            byte_offset: dxbc.instruction_offset(number),
            text: dxbc.program.instructions[number].to_string(),
        });
        LiftError { fault, place }
    })
}

/// The state of one translation.
struct Lifter<'a> {
    w: &'a Writer,
    dxbc: &'a Dxbc,
    program: &'a Program,
    options: &'a LiftOptions,
    globals: declarations::Globals<'a>,
    phase: PhaseKind,
    locals: declarations::Locals,
    values: values::Values<'a>,
    registers: &'a mut registers::Registers,
    interface: interface::Interface,
    bindings: bindings::Bindings,
    flow: flow::Flow,
    frame: functions::Frame,
    subroutines: functions::Subroutines,
    hoisted: ops::Hoisted,
    immediate_tables: [Option<Array>; 4],
    sample_positions: Option<Array>,
    /// The number of the instruction being lifted, which an error names.
    at: Option<usize>,
}

impl<'a> Lifter<'a> {
    fn new(buffers: &'a mut Buffers, dxbc: &'a Dxbc, options: &'a LiftOptions) -> Result<Self> {
        let program = &dxbc.program;
        if program.phases.is_empty() {
            return Err(Fault::Declaration("the main phase"));
        }
        let Buffers { writer, registers, forms } = buffers;
        writer.begin(program.instructions.len());
        let w = &*writer;
        let globals = declarations::Globals::new(w, program)?;
        let interface = interface::Interface::new(w, dxbc, &globals, options)?;
        registers.begin(globals.most_temps.max(interface.most_registers()));
        Ok(Self {
            w,
            dxbc,
            program,
            options,
            phase: PhaseKind::Main,
            locals: Default::default(),
            values: values::Values::new(w, options, forms),
            registers,
            interface,
            bindings: bindings::Bindings::new(program)?,
            globals,
            flow: Default::default(),
            frame: Default::default(),
            subroutines: Default::default(),
            hoisted: Default::default(),
            immediate_tables: [None; 4],
            sample_positions: None,
            at: None,
        })
    }

    fn lift(&mut self) -> Result<Module> {
        let model = self.lift_entry()?;
        self.at = None;
        let descriptors = self.bindings.descriptors.finish(self.w);
        Limit::IDS.check(self.w.id_count())?;
        Limit::VARIABLES.check(self.w.variable_count())?;
        Ok(Module {
            stage: self.program.stage,
            words: self.w.finish(model),
            entry: writer::ENTRY.to_owned(),
            descriptors,
            attributes: std::mem::take(&mut self.interface.attributes),
        })
    }

    fn expect_stage(&self, stage: d3d11::Stage) -> Result {
        (self.program.stage == stage).then_some(()).ok_or(Fault::Stage(self.program.stage))
    }
}
