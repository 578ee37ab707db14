//! Watching instructions as they run.

use crate::{Undefined, Vector};
use d3d11::Register;
use translator::{Family, Mask, Opcode, Role, ValueType};

/// Sees each instruction of each invocation. Closures are observers, and `()` ignores everything.
///
/// An invocation's steps arrive in order, but those of a quad or group may interleave.
pub trait Observer {
    /// Called before the results are written, so changing them changes the run.
    fn observe(&mut self, step: &mut Step);
}

impl Observer for () {
    fn observe(&mut self, _: &mut Step) {}
}

impl<F: FnMut(&mut Step)> Observer for F {
    fn observe(&mut self, step: &mut Step) {
        self(step);
    }
}

/// One instruction, as one invocation ran it.
#[derive(Clone, Debug)]
pub struct Step {
    /// The pixel within its quad, the flattened thread within its group, or 0 for a vertex.
    pub lane: u32,
    /// Whether the pixel is uncovered or discarded, and runs only for its neighbours' derivatives.
    pub helper: bool,
    /// Why the invocation's path is undefined, once it has branched or indexed on such a value.
    pub derailed: Option<Undefined>,
    /// The instruction number.
    pub instruction: u32,
    /// Its opcode.
    pub opcode: Opcode,
    /// The way that a conditional instruction went.
    pub branch: Option<Branch>,
    /// What it read from constant buffers and other buffers.
    pub reads: Vec<Read>,
    pub(crate) sources: [Value; 4],
    pub(crate) results: [Value; 2],
    pub(crate) source_count: usize,
    pub(crate) result_count: usize,
}

/// A source or result of a [`Step`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Value {
    /// For a source, after its swizzle and modifiers; for a result, after saturation.
    pub vector: Vector,
    /// The components that the instruction used or wrote. The others mean nothing.
    pub mask: Mask,
}

/// The way that a conditional instruction went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Branch {
    /// Whether the `_z` or `_nz` test held.
    Test(bool),
    /// The number of the `case`, `default` or `endswitch` that a `switch` went to.
    Case(u32),
}

/// Up to four words of a buffer that an instruction read, within the view's bounds or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Read {
    /// The slot of the buffer.
    pub register: Register,
    /// The byte offset of word x within the view.
    pub offset: u64,
    /// The words that were used, before any swizzle.
    pub words: Mask,
    /// The position in [`Step::sources`] of the constant that it is; `None` for an index or a load.
    pub source: Option<usize>,
}

impl Step {
    pub(crate) fn blank() -> Self {
        Self {
            lane: 0,
            helper: false,
            derailed: None,
            instruction: 0,
            opcode: Opcode::Nop,
            branch: None,
            reads: Vec::new(),
            sources: Default::default(),
            results: Default::default(),
            source_count: 0,
            result_count: 0,
        }
    }

    /// One for each of [`translator::Instruction::sources`].
    pub fn sources(&self) -> &[Value] {
        &self.sources[..self.source_count]
    }

    /// One for each of [`translator::Instruction::destinations`]; that of `null` has an empty mask.
    pub fn results(&self) -> &[Value] {
        &self.results[..self.result_count]
    }

    /// The results, to change.
    pub fn results_mut(&mut self) -> &mut [Value] {
        &mut self.results[..self.result_count]
    }

    /// Whether it is float arithmetic that gave a NaN or an infinity of a kind that it was not given.
    pub fn made_non_finite(&self) -> bool {
        let roles = self.opcode.roles();
        let floats = |values: &[Value], roles: &[Role], test: fn(f32) -> bool| {
            values.iter().zip(roles).any(|(value, role)| {
                let (Role::Source(kind) | Role::Destination(kind)) = *role else { return false };
                kind == ValueType::Float
                    && value.mask.lanes().any(|c| test(value.vector.floats()[c]))
            })
        };
        let (result_roles, source_roles) = roles.split_at(self.result_count);
        let made = |test| floats(self.results(), result_roles, test);
        let given = |test| floats(self.sources(), source_roles, test);
        self.opcode.family() != Family::Sample
            && (made(f32::is_nan) && !given(f32::is_nan)
                || made(f32::is_infinite) && !given(f32::is_infinite))
    }
}

/// Records the steps of one lane.
#[derive(Clone, Debug)]
pub struct StepRecorder {
    lane: u32,
    /// The first [`StepRecorder::LIMIT`] steps.
    pub steps: Vec<Step>,
    /// How many more there were.
    pub omitted: u64,
}

impl StepRecorder {
    /// The most steps that are kept, so that a runaway loop does not fill the memory.
    pub const LIMIT: usize = 100_000;

    /// An empty trace of this [`Step::lane`].
    pub fn of_lane(lane: u32) -> Self {
        Self { lane, steps: Vec::new(), omitted: 0 }
    }
}

impl Observer for StepRecorder {
    fn observe(&mut self, step: &mut Step) {
        if step.lane == self.lane {
            if self.steps.len() < Self::LIMIT {
                self.steps.push(step.clone());
            } else {
                self.omitted += 1;
            }
        }
    }
}

/// Keeps the first step outside helper pixels that [made](Step::made_non_finite) a NaN or infinity.
#[derive(Clone, Debug, Default)]
pub struct FirstNonFinite(pub Option<Step>);

impl Observer for FirstNonFinite {
    fn observe(&mut self, step: &mut Step) {
        if self.0.is_none() && !step.helper && step.made_non_finite() {
            self.0 = Some(step.clone());
        }
    }
}
