//! A decoded program, as plain data that can be edited and encoded again.
//!
//! Instructions sit in one list, and an *instruction number* is a position in it: declarations
//! and the markers of hull phases are not counted.

mod declaration;
mod instruction;
mod lanes;
mod names;
mod operand;

pub use declaration::*;
pub use instruction::*;
pub use names::*;
pub use operand::*;

use crate::Opcode;
use d3d11::Stage;
use std::{fmt, ops::Range};

/// A shader model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Model {
    /// 4 or 5.
    pub major: u8,
    /// 0 or 1.
    pub minor: u8,
}

impl Model {
    /// The model of these numbers, from 4.0 to 5.1.
    pub const fn new(major: u32, minor: u32) -> Option<Self> {
        match (major, minor) {
            (4 | 5, 0 | 1) => Some(Self { major: major as u8, minor: minor as u8 }),
            _ => None,
        }
    }

    /// Whether bindings are ranges in register spaces, as from model 5.1. An operand's first index
    /// is then a [`Slots::id`], and its second the slot within the space.
    pub const fn has_ranges(self) -> bool {
        self.major == 5 && self.minor >= 1
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// What a [`Phase`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PhaseKind {
    /// The whole of any shader but a hull shader; a hull shader's `hs_decls`.
    Main,
    /// `hs_control_point_phase`.
    ControlPoint,
    /// `hs_fork_phase`.
    Fork,
    /// `hs_join_phase`.
    Join,
}

impl PhaseKind {
    /// The opcode that starts such a phase of a hull shader.
    pub const fn opcode(self) -> Opcode {
        match self {
            Self::Main => Opcode::HsDecls,
            Self::ControlPoint => Opcode::HsControlPointPhase,
            Self::Fork => Opcode::HsForkPhase,
            Self::Join => Opcode::HsJoinPhase,
        }
    }
}

/// A part of a program that has declarations of its own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Phase {
    /// What it is.
    pub kind: PhaseKind,
    /// Its declarations, in order.
    pub declarations: Vec<Declaration>,
    /// The number of its first instruction. It runs up to the next phase's.
    pub start: usize,
}

/// The code of a shader.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Program {
    /// Its stage.
    pub stage: Stage,
    /// Its model.
    pub model: Model,
    /// A [`PhaseKind::Main`], which only a hull shader follows with others.
    pub phases: Vec<Phase>,
    /// The instructions of all phases. Subroutines, from `label` to `ret`, come last.
    pub instructions: Vec<Instruction>,
}

impl Program {
    /// The slot that a `t#`, `s#` or `u#` operand names, apart from any run-time index.
    pub fn slot_of(&self, operand: &Operand) -> u32 {
        operand.index(usize::from(self.model.has_ranges()))
    }

    /// A program with nothing in it.
    pub fn new(stage: Stage, model: Model) -> Self {
        let main = Phase { kind: PhaseKind::Main, declarations: Vec::new(), start: 0 };
        Self { stage, model, phases: vec![main], instructions: Vec::new() }
    }

    /// The declarations of all phases.
    pub fn declarations(&self) -> impl Iterator<Item = &Declaration> {
        self.phases.iter().flat_map(|phase| &phase.declarations)
    }

    /// The instruction numbers of the phase at this position.
    pub fn phase_range(&self, phase: usize) -> Range<usize> {
        let end = self.phases.get(phase + 1).map_or(self.instructions.len(), |next| next.start);
        self.phases[phase].start..end
    }

    /// Adds a declaration to the last phase.
    pub fn declare(&mut self, declaration: Declaration) {
        self.phases.last_mut().expect("a program has a phase").declarations.push(declaration);
    }

    /// Starts the phase that `opcode` marks. `hs_decls` marks the one that a program starts with.
    pub(crate) fn start_phase(&mut self, opcode: Opcode) -> Result<(), crate::Fault> {
        if self.stage != Stage::Hull {
            return Err(crate::Fault::PhaseOutsideHull);
        }
        let later = [PhaseKind::ControlPoint, PhaseKind::Fork, PhaseKind::Join];
        if let Some(kind) = later.into_iter().find(|kind| kind.opcode() == opcode) {
            let start = self.instructions.len();
            self.phases.push(Phase { kind, declarations: Vec::new(), start });
        }
        Ok(())
    }

    /// The target as FXC names it, such as `ps_5_0`.
    pub fn profile(&self) -> String {
        let prefix = self.stage.prefix();
        format!("{prefix}_{}_{}", self.model.major, self.model.minor)
    }
}

/// The stages in the order of their numbers in the bytecode.
pub(crate) const STAGES: [Stage; 6] =
    [Stage::Pixel, Stage::Vertex, Stage::Geometry, Stage::Hull, Stage::Domain, Stage::Compute];

pub(crate) fn stage_number(stage: Stage) -> usize {
    STAGES.iter().position(|&listed| listed == stage).expect("every stage is listed")
}
