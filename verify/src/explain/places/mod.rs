//! Explains a difference between two bare shaders by the places that their proof leaves open.

mod lines;
mod text;

use super::{
    Code, Computed, Explanation, Location, NanOrigin, Part, SUSPECTS, Suspect, quote,
    shading::Shading, state,
};
use crate::{
    describe::{self, ProofSide},
    engine::Engine,
    judge::Trial,
};
use analysis::{
    explain::{self, Edit, Failures, Kind, NanSource, Step},
    prove::Place,
};
use d3d11::{Scalar, Stage};
use diff::Value;
use ir::{Input, Op, Span};
use shaders::dataflow::Site;

/// Two shaders as the prover had them, and trials on which the device has shown them to differ.
pub struct Case<'a> {
    /// The original and the port.
    pub sides: [ProofSide<'a>; 2],
    /// Where they are not matched.
    pub places: &'a [Place],
    /// The first is the trial that is explained.
    pub failures: Failures<'a>,
    /// Its vertex and instance, in a vertex shader.
    pub focus: [u32; 3],
}

impl Case<'_> {
    /// `None` unless a place accounts for the difference. Nothing is run on the device.
    pub fn explain(&self, engine: &Engine, trial: &Trial) -> Option<Explanation> {
        let programs = self.sides.each_ref().map(|it| it.program);
        let diagnosis = explain::explain(programs, self.places, &self.failures)?;
        let stage = programs[0].header.stage;
        let [original, port] =
            [trial.original, trial.port].map(|it| Shading::new(engine, it, 0, stage).ok());
        let mut explanation = Explanation::of_constants(trial);
        explanation.notes.extend(state::bindings([&original?, &port?]));
        Some(Explanation {
            location: Some(self.location(stage, diagnosis.lane)),
            suspects: self.suspects(&diagnosis.suspects),
            nans: Vec::from_iter(diagnosis.nan.map(|it| self.nan(&it))),
            ..explanation
        })
    }

    fn location(&self, stage: Stage, lane: usize) -> Location {
        let input = |input| self.failures.world.input(lane, input, &[]);
        let (part, invocation) = match stage {
            Stage::Vertex => {
                (Part::Vertex, format!("vertex {} of instance {}", self.focus[0], self.focus[1]))
            }
            Stage::Pixel => {
                let [x, y] = [0, 1].map(|axis| f32::from_bits(input(Input::Position(axis))) as u32);
                (Part::Pixel, format!("pixel ({x}, {y})"))
            }
            _ => {
                let [x, y, z] = [0, 1, 2].map(|axis| input(Input::ThreadId(axis)));
                (Part::Compute, format!("thread ({x}, {y}, {z})"))
            }
        };
        Location { part, pass: None, invocation }
    }

    /// Where there is room, the other lines that may hold the first suspect's fault come last.
    fn suspects(&self, found: &[explain::Suspect]) -> Vec<Suspect> {
        let lines = Vec::from_iter(found.iter().take(SUSPECTS).map(|it| self.lines(it)));
        let others = lines[0]
            .iter()
            .flat_map(|(file, lines)| lines.iter().skip(1).map(move |&line| (file, line)));
        let others = others.map(|(file, line)| Suspect {
            port: Some(Computed {
                code: self.quote(file, line),
                caller: None,
                operation: "swizzle".into(),
                value: None,
                received: Vec::new(),
            }),
            findings: vec!["The first suspect gets lanes from here.".into()],
            ..Suspect::default()
        });
        found
            .iter()
            .zip(&lines)
            .map(|(it, lines)| self.suspect(it, lines.as_ref()))
            .chain(others)
            .take(SUSPECTS)
            .collect()
    }

    fn quote(&self, file: &str, line: u32) -> Code {
        quote::code(
            self.sides[1].shader,
            &Site::Operation(String::new(), Some((file.into(), line))),
        )
    }

    /// `lines` are those of [`Self::lines`].
    fn suspect(&self, found: &explain::Suspect, lines: Option<&(String, Vec<u32>)>) -> Suspect {
        let [original, port] = [0, 1].map(|side| {
            let step = found.steps[side].as_ref()?;

            let (value, received) = values(step);
            let code = match lines.filter(|_| side == 1) {
                Some((file, lines)) => self.quote(file, lines[0]),
                None => self.code(side, step, self.span(found, side)?),
            };
            Some(Computed {
                code,
                caller: (side == 1).then(|| self.caller(step.node)).flatten(),
                operation: self.operation(side, step),
                value,
                received,
            })
        });
        // The source does not show the steps that these edits change, and the kind says more.
        let is_implied =
            matches!(found.kind, Some(Kind::PositionW | Kind::RemainderSign | Kind::FlagAsFloat));
        let edit = found.remedy.zip(found.steps[1].as_ref()).filter(|_| !is_implied);
        let literals = edit.and_then(|(edit, step)| literals(edit, step));
        let compares = edit.is_some_and(|(_, step)| self.sides[1].program[step.node].op.is_test());
        // The original's counter may run over other numbers.
        let constant = literals
            .filter(|_| !matches!(found.kind, Some(Kind::LoopCount | Kind::Offset)))
            .map(|[own, theirs]| {
                let verb = if compares { "compares with" } else { "has" };
                format!(
                    "The port {verb} {} where the original has {}.",
                    own.decimal(),
                    theirs.decimal()
                )
            });
        Suspect {
            findings: found
                .kind
                .map(|it| it.to_string())
                .into_iter()
                .chain(constant)
                .chain(self.expressions(found))
                .collect(),
            remedy: edit.map(|(edit, step)| self.remedy(edit, step)),
            mended: literals
                .zip(port.as_ref())
                .and_then(|(literals, port)| mended(&port.code, literals)),
            original,
            port,
        }
    }

    /// Both sides in their own names, where no edit says more.
    fn expressions(&self, found: &explain::Suspect) -> Option<String> {
        let place = &self.places[found.place];
        let [theirs, ours] =
            [0, 1].map(|side| Some(self.expression(side, place.heads[side]?, &place.nodes[side])));
        let (theirs, ours) =
            theirs.zip(ours).filter(|it| found.remedy.is_none() && it.0 != it.1)?;
        Some(format!("The port has `{ours}` where the original has `{theirs}`."))
    }

    fn remedy(&self, edit: Edit, step: &Step) -> String {
        let (own, operation) = (&self.sides[1].program[step.node], self.operation(1, step));
        let operand = |at: usize| self.expression(1, own.operands[at], &[]);
        match (edit, literals(edit, step)) {
            (_, Some([own, theirs])) => {
                format!("the port had {} for {}", theirs.decimal(), own.decimal())
            }
            (Edit::Operation(op), _) if self.name(0, op) == operation => {
                format!("the port had `{op}` for `{}`", own.op)
            }
            (Edit::Operation(op), _) => {
                format!("the port had `{}` for `{operation}`", self.name(0, op))
            }
            (Edit::Borrowed(at, leaf), _) => {
                let leaf =
                    describe::expression(self.sides[0].program, self.sides[1].names, leaf, &[]);
                format!("the port had `{leaf}` for `{}`", operand(at))
            }
            (Edit::Operand(at, other), _) => {
                format!("the port had `{}` for `{}`", self.expression(1, other, &[]), operand(at))
            }
            (Edit::Bypass(at), _) => {
                format!("the port left this `{operation}` out, and went on with `{}`", operand(at))
            }
            (Edit::Before(at, op), _) => format!("the port took `{op}` of `{}` first", operand(at)),
            (Edit::After(op), _) => format!("the port took `{op}` of the result"),
            (Edit::Limit(op, bits), _) => {
                format!("the port took `{op}` of the result and {}", Op::Literal(bits))
            }
            (Edit::Swap | Edit::Literal(..), _) => {
                format!("the port swapped the last two operands of this `{operation}`")
            }
        }
    }

    fn nan(&self, NanSource { side, step, inputs }: &NanSource) -> NanOrigin {
        let input = |it: &Step| Some((self.expression(*side, it.node, &[]), values(it).0?));
        NanOrigin {
            in_port: *side == 1,
            effect: "an output is NaN".into(),
            operation: self.operation(*side, step),
            code: self.code(*side, step, self.sides[*side].program[step.node].span),
            received: values(step).1,
            inputs: inputs.iter().filter_map(input).collect(),
        }
    }

    fn expression(&self, side: usize, value: ir::Value, focus: &[ir::Value]) -> String {
        describe::expression(self.sides[side].program, self.sides[side].names, value, focus)
    }

    fn operation(&self, side: usize, step: &Step) -> String {
        let program = self.sides[side].program;
        let node = &program[step.node];
        self.name(
            side,
            if let Op::Defined(_) = node.op { program[node.operands[1]].op } else { node.op },
        )
    }

    fn name(&self, side: usize, op: Op) -> String {
        describe::operation(op, self.sides[side].names)
    }

    fn code(&self, side: usize, step: &Step, span: Span) -> Code {
        let ProofSide { shader, names, program } = &self.sides[side];
        // What a compiler adds has no line, but what uses it has.
        let users =
            program.nodes.iter().filter(|it| it.operands.contains(&step.node)).map(|it| it.span);
        let span = [span].into_iter().chain(users).find(|&it| it != Span::Unknown).unwrap_or(span);
        let site = match (span, shader.dxbc()) {
            (Span::Instruction(number), Some(dxbc))
                if let Some(own) = dxbc.program.instructions.get(number as usize) =>
            {
                Site::Instruction(number as usize, own.opcode)
            }
            _ => Site::Operation(
                self.operation(side, step),
                names.line(span).map(|(file, line)| (file.into(), line)),
            ),
        };
        quote::code(shader, &site)
    }
}

fn value((bits, is_float): (u32, bool)) -> Value {
    Value { scalar: if is_float { Scalar::Float } else { Scalar::Int }, bits }
}

/// What a step gave, and what it received.
fn values(step: &Step) -> (Option<Value>, Vec<Value>) {
    (step.words[0].map(value), step.words[1..].iter().flatten().copied().map(value).collect())
}

/// The port's literal and the one that mends it.
fn literals(edit: Edit, step: &Step) -> Option<[Value; 2]> {
    let Edit::Literal(at, bits) = edit else { return None };
    let (own, is_float) = step.words[1 + at]?;
    let own = value((own, is_float && (bits == 0 || f32::from_bits(bits).is_normal())));
    Some([own, Value { bits, ..own }])
}

/// A line of source with another number, if it spells that number once.
fn mended(code: &Code, [own, right]: [Value; 2]) -> Option<String> {
    let line = &code.text;
    let [found] = Vec::from_iter(text::spellings(line, own))[..] else { return None };
    let start = found.as_ptr().addr() - line.as_ptr().addr();
    let keeps_sign = (own.number() < 0.0) == (right.number() < 0.0);
    (code.source.is_some() && keeps_sign && !line.ends_with('…')).then(|| {
        format!(
            "{}{}{}",
            &line[..start],
            right.decimal().trim_start_matches('-'),
            &line[start + found.len()..]
        )
    })
}
