//! Holds both engines to a table of Direct3D's answers, so that they cannot be wrong together.

mod fixtures;
mod kernel;
mod table;

pub use kernel::{Kernel, Output};

use crate::{
    Verdict,
    engine::{self, Engine},
};
use d3d11::{Bytes, Stage};
use rayon::prelude::*;
use serde::Serialize;
use std::{array, collections::BTreeSet};
use table::{Row, Sheet};
use translator::{Declaration, Opcode, Operand, OperandKind, Role, Selection, Slots, Swizzle};

/// How an engine did on the table.
#[derive(Clone, Debug, Default, Serialize)]
pub struct SelfTest {
    /// The rows that gave Direct3D's answer, counted once for each way that they were run.
    pub met: usize,
    /// Those that gave another answer.
    pub deviations: Vec<Deviation>,
    /// What the driver is known to be unable to do.
    pub limits: Vec<Limit>,
}

/// A row that did not give Direct3D's answer.
#[derive(Clone, Debug, Serialize)]
pub struct Deviation {
    /// Direct3D's rule.
    pub rule: &'static str,
    /// The stage that it ran in, and where its operands came from.
    pub setting: String,
    /// The code, which leaves its result in `r0`.
    pub code: String,
    /// What the rule allows.
    pub expected: &'static str,
    /// What came out.
    pub found: Vec<String>,
}

/// A part of the table that a driver cannot run, and on which a check says so.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Limit {
    /// What the part is about.
    pub subject: &'static str,
    /// What happens instead.
    pub reason: String,
}

/// One way to run a sheet.
#[derive(Clone, Copy)]
struct Trial<'a> {
    sheet: &'a Sheet,
    stage: Stage,
    /// Whether literals stay in the code, where a driver may fold them by rules of its own.
    literal: bool,
}

/// Runs the table on a Vulkan device.
pub fn on_vulkan(engine: &Engine) -> Result<SelfTest, engine::Error> {
    let sheets = table::sheets();
    let trials: Vec<_> = trials(&sheets).collect();
    let outputs: Vec<_> = trials.par_iter().map(|trial| trial.kernel().on_vulkan(engine)).collect();
    let mut test = SelfTest::default();
    for (trial, output) in trials.into_iter().zip(outputs) {
        match output {
            Ok((bytes, None)) => test.mark(trial, &bytes),
            Ok((_, Some(cause))) => {
                test.note_limit(trial, &format!("{cause}, so such a check is inconclusive"));
            }
            Err(engine::Error::Runtime(runtime::Error::Unsupported(what))) => {
                test.note_limit(
                    trial,
                    &format!("{what}, which this device lacks, so such a check is refused"),
                );
            }
            Err(error) => return Err(error),
        }
    }
    Ok(test)
}

/// Runs the table on the interpreter, and also gives every opcode that it executed.
pub fn on_cpu() -> Result<(SelfTest, BTreeSet<Opcode>), interpreter::Error> {
    let (mut test, mut executed) = (SelfTest::default(), BTreeSet::new());
    for trial in trials(&table::sheets()) {
        let bytes = trial.kernel().on_cpu(|_, step| executed.extend([step.opcode]))?;
        test.mark(trial, &bytes);
    }
    Ok((test, executed))
}

fn trials(sheets: &[Sheet]) -> impl Iterator<Item = Trial<'_>> {
    sheets.iter().flat_map(|sheet| {
        let opaque = sheet.stages.iter().map(move |&stage| Trial { sheet, stage, literal: false });
        let literal = opaque.clone().next_back().map(|trial| Trial { literal: true, ..trial });
        opaque.chain(literal)
    })
}

impl Trial<'_> {
    fn kernel(self) -> Kernel {
        let Sheet { invocations, target, declarations, rows, subroutines, .. } = self.sheet;
        let mut code = vec![declarations.join("\n")];
        for (number, row) in rows.iter().enumerate() {
            code.push(row.instructions.join("\n"));
            code.push(match target {
                Some(_) if self.stage == Stage::Pixel => "mov o0, r0".to_owned(),
                Some(_) => "store_uav_typed u7.xyzw, l(0), r0".to_owned(),
                // Past the first invocation, the address lies outside the buffer.
                None => format!(
                    "imad r31.y, r31.x, l(65536), l({})\nstore_raw u7.{}, r31.y, r0",
                    16 * number,
                    &"xyzw"[..row.width()]
                ),
            });
        }
        let code = format!("{}\nret\n{}", code.join("\n"), subroutines.join("\n"));
        let output = target.map_or(Output::Words(4 * rows.len()), Output::Target);
        let mut kernel = Kernel::new(self.stage, *invocations, output, &code);
        fixtures::bind(&mut kernel);
        if !self.literal {
            hide_literals(&mut kernel);
        }
        kernel
    }
}

/// Moves each literal into `cb13`, so that the device must compute with it.
fn hide_literals(kernel: &mut Kernel) {
    let mut vectors = Vec::new();
    for instruction in &mut kernel.dxbc.program.instructions {
        let is_case = instruction.opcode == Opcode::Case;
        for (role, operand) in instruction.opcode.roles().iter().zip(&mut instruction.operands) {
            if let (Role::Source(_), Some(vector), false) = (role, operand.immediate(), is_case) {
                let place = [13, vectors.len() as u32];
                let whole = Selection::Swizzle(Swizzle::IDENTITY);
                *operand = Operand::register(OperandKind::ConstantBuffer, &place, whole);
                vectors.push(vector);
            }
        }
    }
    let (slots, size) = (Slots::single(13), vectors.len() as u32);
    let declaration = Declaration::ConstantBuffer { slots, size, dynamically_indexed: false };
    kernel.dxbc.program.declare(declaration);
    kernel.bind_buffer("cb13", vectors.into_flattened(), None);
}

impl SelfTest {
    /// "Different" if any row deviates.
    pub fn verdict(&self) -> Verdict {
        match (self.met, self.deviations.len()) {
            (_, 1..) => Verdict::Different,
            (0, _) => Verdict::Inconclusive,
            _ => Verdict::Equal,
        }
    }

    fn mark(&mut self, trial: Trial, output: &Bytes) {
        for (number, row) in trial.sheet.rows.iter().enumerate() {
            let words = match trial.sheet.target {
                Some(format) => format.decode(output),
                None => array::from_fn(|component| output.words()[4 * number + component]),
            };
            if row.accepts(words) {
                self.met += 1;
            } else {
                self.deviations.push(Deviation::new(trial, row, words));
            }
        }
    }

    fn note_limit(&mut self, trial: Trial, reason: &str) {
        let limit = Limit { subject: trial.sheet.name, reason: reason.to_owned() };
        if !self.limits.contains(&limit) {
            self.limits.push(limit);
        }
    }
}

impl Deviation {
    fn new(trial: Trial, row: &Row, words: [u32; 4]) -> Self {
        let operands = if trial.literal { "literal operands" } else { "operands from a buffer" };
        let show = |&bits: &u32| match f32::from_bits(bits) {
            value if value.is_subnormal() || value.is_nan() => format!("{bits:#010x}"),
            value => format!("{value:?} ({bits:#010x})"),
        };
        Self {
            rule: row.rule,
            setting: format!("{} shader, {operands}", trial.stage),
            code: row.instructions.join("; "),
            expected: row.expected,
            found: words[..row.width()].iter().map(show).collect(),
        }
    }
}
