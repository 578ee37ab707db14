//! Suggests the option that rules out a difference, where the game may never meet it.

use crate::{
    report::{RunReport, Setting, arguments},
    verdict::Note,
};
use d3d11::{Register, RegisterClass, Scalar};
use ir::Op;
use shaders::Shader;

/// The original's and the port's value at the worst sample of each output that differs.
pub fn mismatches(run: &RunReport) -> impl Iterator<Item = (&str, [diff::Value; 2])> {
    run.conclusion.outputs.iter().filter_map(|output| {
        let worst = output.statistics.max_over_tolerance()?;
        Some((&*output.name, [worst.original, worst.port]))
    })
}

/// The inputs of a failure have been simplified, so what is still unusual in them is likely needed.
pub fn of(run: &RunReport, original: &Shader) -> Vec<Note> {
    let Some(generated) = run.generated.as_ref().filter(|it| it.failure.is_some()) else {
        return Vec::new();
    };
    let inputs = &generated.counterexample;
    [inputs.iter().find_map(out_of_range), zero_divisor(run, inputs, original), saturation(run)]
        .into_iter()
        .flatten()
        .collect()
}

/// The name that an option takes, without the member's name that follows it.
fn place(setting: &Setting) -> &str {
    setting.name.split(" (").next().unwrap_or_default()
}

fn out_of_range(setting: &Setting) -> Option<Note> {
    let name = Some(place(setting)).filter(|it| !it.contains(' '))?;
    let floats =
        setting.values.iter().filter(|it| it.scalar == Scalar::Float).map(|it| it.number());
    let view = name.split('.').next()?.parse::<Register>().ok();
    let (what, option) = match view.filter(|it| it.class != RegisterClass::Constants) {
        Some(view) if floats.clone().any(|it| !(0.0..=1.0).contains(&it)) => (
            format!("a texel of {view} outside 0 to 1"),
            format!("--vary {view}=0..1, or its --format"),
        ),
        None if floats.clone().any(|it| it < 0.0) => {
            (format!("a negative {name}"), arguments(["--vary", &format!("{name}=0..inf")]))
        }
        _ => return None,
    };
    Some(Note::RareInput { what, option })
}

fn zero_divisor(run: &RunReport, inputs: &[Setting], original: &Shader) -> Option<Note> {
    let is_finite = mismatches(run).all(|it| it.1.iter().all(|it| it.number().is_finite()));
    let program = original.program().ok()?;
    program.nodes.iter().find_map(|node| {
        let least = match node.op {
            Op::Div | Op::Rcp if !is_finite => "0.001",
            Op::UDiv | Op::URem => "1",
            _ => return None,
        };
        let divisor = &program[*node.operands.last()?];
        let (Op::Constant(buffer), &[vector, lane]) = (divisor.op, &divisor.operands[..]) else {
            return None;
        };
        let lane = "xyzw".chars().nth(program.literal(lane)? as usize)?;
        let name = format!("{buffer}[{}].{lane}", program.literal(vector)?);
        inputs.iter().all(|it| place(it) != name).then(|| Note::RareInput {
            what: format!("a zero in the divisor {name}"),
            option: arguments(["--vary", &format!("{name}={least}..1000")]),
        })
    })
}

fn saturation(run: &RunReport) -> Option<Note> {
    let (output, [original, port]) = mismatches(run).find(|it| it.0.starts_with('o'))?;
    let [original, port] =
        [original, port].map(|it| (it.scalar == Scalar::Float).then(|| it.number()));
    let is_clamped = original?.clamp(0.0, 1.0) == port? || port?.clamp(0.0, 1.0) == original?;
    is_clamped.then(|| Note::Saturated(output.into()))
}
