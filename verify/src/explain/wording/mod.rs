//! Puts a diagnosis in the terms of the port's source and the original's names.

mod lines;
mod mended;
mod text;

use super::{
    Code, Computed, Explanation, NanOrigin, NearMiss, SUSPECTS, Suspect, constants,
    edits::put_only_edit_first,
    quote::{self, Site},
};
use crate::describe;
use analysis::explain::{self, Diagnosis, Edit, Kind, NanSource, Step, source};
use d3d11::Scalar;
use diff::Value;
use ir::{Op, Program, Span};
use shaders::{Names, Shader};

/// An original and its port, as they were diagnosed.
pub struct Wording<'a> {
    sides: [Side<'a>; 2],
}

struct Side<'a> {
    shader: &'a Shader,
    program: &'a Program,
    /// The same nodes, of which none reads a copy.
    plain: Program,
    names: Names<'a>,
}

impl<'a> Wording<'a> {
    pub fn new(
        shaders: [&'a Shader; 2],
        programs: [&'a Program; 2],
        [theirs, ours]: [Names<'a>; 2],
    ) -> Self {
        let side = |(side, names): (usize, _)| {
            let (program, mut plain) = (programs[side], programs[side].clone());
            let operands = plain.nodes.iter_mut().flat_map(|it| &mut it.operands);
            operands.for_each(|it| *it = source(program, *it));
            Side { shader: shaders[side], program, plain, names }
        };
        Self { sides: [(0, theirs), (1, ours)].map(side) }
    }

    /// Adds the suspects, and the origin of any NaN.
    pub fn describe(&self, diagnosis: &Diagnosis, explanation: &mut Explanation) {
        explanation.suspects = self.suspects(&diagnosis.suspects);
        explanation.nans.extend(diagnosis.nan.as_ref().map(|it| self.nan(it)));
        if let Some(miss) = near_miss(&diagnosis.suspects[0], &explanation.suspects[0])
            && explanation.near_misses.iter().all(|it| constants::gap(it.port, miss.port) > 0.0)
        {
            explanation.near_misses.insert(0, miss);
        }
        put_only_edit_first(self.sides.each_ref().map(|it| it.shader), &mut explanation.suspects);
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
        let mut seen = Vec::new();
        let is_new = |it: &Suspect| {
            let place = it.port.as_ref().and_then(|it| it.code.place());
            place.is_none()
                || (!seen.contains(&place) && {
                    seen.push(place);
                    true
                })
        };
        found
            .iter()
            .zip(&lines)
            .map(|(it, lines)| self.suspect(it, lines.as_ref()))
            .chain(others)
            .filter(is_new)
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
            mended: edit
                .zip(port.as_ref())
                .and_then(|((edit, step), port)| self.mended(&port.code, edit, step)),
            original,
            port,
        }
    }

    /// Both sides in their own names, where no edit says more.
    fn expressions(&self, found: &explain::Suspect) -> Option<String> {
        let [theirs, ours] =
            [0, 1].map(|side| Some(self.expression(side, found.steps[side].as_ref()?.node)));
        let (theirs, ours) =
            theirs.zip(ours).filter(|it| found.remedy.is_none() && it.0 != it.1)?;
        Some(format!("The port has `{ours}` where the original has `{theirs}`."))
    }

    fn remedy(&self, edit: Edit, step: &Step) -> String {
        let (own, operation) = (&self.sides[1].program[step.node], self.operation(1, step));
        let operand = |at: usize| self.expression(1, own.operands[at]);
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
                let leaf = self.borrowed(leaf);
                format!("the port had `{leaf}` for `{}`", operand(at))
            }
            (Edit::Operand(at, other), _) => {
                format!("the port had `{}` for `{}`", self.expression(1, other), operand(at))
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
        let input = |it: &Step| Some((self.expression(*side, it.node), values(it).0?));
        NanOrigin {
            in_port: *side == 1,
            effect: "an output is NaN".into(),
            operation: self.operation(*side, step),
            code: self.code(*side, step, self.sides[*side].program[step.node].span),
            received: values(step).1,
            inputs: inputs.iter().filter_map(input).collect(),
        }
    }

    fn expression(&self, side: usize, value: ir::Value) -> String {
        let Side { program, plain, names, .. } = &self.sides[side];
        let value = source(program, value);
        describe::expression(plain, names, value, &[value])
    }

    /// What the port calls an input of the original's.
    fn borrowed(&self, leaf: ir::Value) -> String {
        describe::expression(self.sides[0].program, &self.sides[1].names, leaf, &[])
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
        match op {
            Op::Copy => "copy".into(),
            _ => describe::operation(op, &self.sides[side].names),
        }
    }

    fn code(&self, side: usize, step: &Step, span: Span) -> Code {
        let Side { shader, names, program, .. } = &self.sides[side];
        // What a compiler adds has no line, but what uses it has.
        let users =
            program.nodes.iter().filter(|it| it.operands.contains(&step.node)).map(|it| it.span);
        let span = [span].into_iter().chain(users).find(|&it| it != Span::Unknown).unwrap_or(span);
        let site = match (span, shader.dxbc()) {
            (Span::Instruction(number), Some(_)) => Site::Instruction(number as usize),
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
    let (own, is_float) = (*step.words.get(1 + at)?)?;
    let own = value((own, is_float && (bits == 0 || f32::from_bits(bits).is_normal())));
    Some([own, Value { bits, ..own }])
}

/// A constant that is right elsewhere in the shader shows as a near miss only by its remedy.
fn near_miss(found: &explain::Suspect, suspect: &Suspect) -> Option<NearMiss> {
    let [port, original] = literals(found.remedy?, found.steps[1].as_ref()?)?;
    let [original_code, port_code] =
        [suspect.original.as_ref()?, suspect.port.as_ref()?].map(|it| it.code.clone());
    let is_near =
        port.scalar == Scalar::Float && constants::NEAR.contains(&constants::gap(port, original));
    is_near.then_some(NearMiss { original, original_code, port, port_code })
}
