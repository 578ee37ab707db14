//! What was proved of one shader of a port, and the places that are left open.

use super::MarkedSource;
use crate::{
    describe::{self, ProofSide, file_name},
    verdict::Matched,
};
use analysis::prove::{Assumption, Place, Proof, Role};
use ir::Span;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shaders::Shader;
use std::fmt;

/// The result of matching the code of one shader with its original's.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ProofReport {
    /// The port's shader.
    pub shader: String,
    /// `vertex`, `hull`, `domain`, `geometry`, `pixel` or `compute`.
    pub stage: String,
    /// Whether everything is matched. The device can still show that rounding parts the sides.
    pub complete: bool,
    /// Whether the sides do the same operations in the same way, so that not even rounding differs.
    pub exact: bool,
    /// Why the code could not be analysed.
    pub obstacle: Option<String>,
    /// What the matching takes for granted, as sentences.
    pub assumptions: Vec<String>,
    /// Where the sides are not matched.
    pub open: Vec<OpenPlace>,
    /// Whether those are matched too, as long as no value is NaN or infinite. They then need no evidence.
    #[serde(default)]
    pub open_only_for_nan: bool,
    /// The port's code, line by line. Kept only with pictures.
    #[serde(skip)]
    pub sources: Vec<MarkedSource>,
}

/// A place where the sides are not proved to compute the same.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct OpenPlace {
    /// What is computed there, in words.
    pub role: String,
    /// The original's part, if it has one.
    pub original: Option<Excerpt>,
    /// The port's part, if it has one.
    pub port: Option<Excerpt>,
    /// Whether it decided a judged output on an input that ran on the device, or needs no such evidence
    /// because only a NaN keeps it open.
    pub tested: bool,
}

/// One side's part in an open place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Excerpt {
    /// The name of the file and the line, where the shader has them.
    pub source: Option<(String, u32)>,
    /// The number of the instruction, in bytecode.
    pub instruction: Option<u32>,
    /// What it computes, in the shader's own names, with `…` for what does not fit.
    pub expression: String,
}

impl ProofReport {
    /// Describes a proof of an original and its port. [`Self::open`] is in the order of `proof.open`.
    pub fn new(sides: &[ProofSide; 2], proof: &Proof, with_sources: bool) -> Self {
        Self {
            complete: proof.is_complete(),
            exact: proof.is_complete() && proof.is_congruent,
            assumptions: proof.assumptions.iter().map(|&it| sentence(it).into()).collect(),
            open: proof.open.iter().map(|place| OpenPlace::new(sides, place)).collect(),
            open_only_for_nan: proof.open_for_numbers.as_ref().is_some_and(Vec::is_empty),
            sources: if with_sources { MarkedSource::of(&sides[1], &proof.open) } else { vec![] },
            ..Self::blank(sides[1].shader)
        }
    }

    /// For a port that is the very program that its original is.
    pub fn identical(port: &Shader) -> Self {
        Self { complete: true, exact: true, ..Self::blank(port) }
    }

    /// For a port whose code, or whose original's, cannot be analysed.
    pub fn impossible(port: &Shader, why: impl fmt::Display) -> Self {
        Self { obstacle: Some(why.to_string()), ..Self::blank(port) }
    }

    fn blank(port: &Shader) -> Self {
        Self {
            shader: port.name().into(),
            stage: port.stage().to_string(),
            complete: false,
            exact: false,
            obstacle: None,
            assumptions: Vec::new(),
            open: Vec::new(),
            open_only_for_nan: false,
            sources: Vec::new(),
        }
    }
}

fn sentence(assumption: Assumption) -> &'static str {
    match assumption {
        Assumption::FiniteInputs => "The inputs are finite.",
        Assumption::NanAsInDirect3d => "The port's driver treats a NaN as Direct3D does.",
        Assumption::CoarseDerivatives => {
            "The port's driver takes coarse derivatives where the port leaves the choice to it."
        }
        Assumption::IndicesInBounds => "The original indexes its arrays within their bounds.",
        Assumption::NotFused => {
            "The port's driver does not fuse or reorder what only the original marks as precise."
        }
    }
}

impl OpenPlace {
    /// A place that is not yet known to be tested.
    pub fn new(sides: &[ProofSide; 2], place: &Place) -> Self {
        let [original, port] = [0, 1].map(|side| {
            let (ProofSide { program, names, .. }, span) = (&sides[side], place.spans[side]);
            Some(Excerpt {
                expression: describe::expression(
                    program,
                    names,
                    place.heads[side]?,
                    &place.nodes[side],
                ),
                source: names.line(span).map(|(file, line)| (file_name(file), line)),
                instruction: if let Span::Instruction(number) = span { Some(number) } else { None },
            })
        });
        let role = match place.role {
            Role::Value => "a value".into(),
            Role::Undefined(hazard) => format!("what the port may leave undefined, as {hazard}"),
            Role::Output(output) => {
                format!("the output {}", sides[usize::from(port.is_some())].names.output(output))
            }
            Role::Declaration => "the size of a thread group or of shared memory".into(),
            Role::Initial => "what a loop's variable starts from".into(),
            Role::Next => "what a loop's variable is in the next turn".into(),
            Role::Again => "whether a loop takes another turn".into(),
        };
        Self { role, original, port, tested: false }
    }

    /// Where it is in the port, or else in the original: `sky.wgsl:12`, or `instruction 7 of the port`.
    pub fn place(&self) -> Option<String> {
        let sides = [("port", &self.port), ("original", &self.original)];
        sides.into_iter().find_map(|(side, excerpt)| {
            let excerpt = excerpt.as_ref()?;
            let place = excerpt.place()?;
            Some(if excerpt.source.is_some() { place } else { format!("{place} of the {side}") })
        })
    }
}

impl Excerpt {
    /// Such as `sky.wgsl:12`, or `instruction 7`.
    pub fn place(&self) -> Option<String> {
        let line = self.source.as_ref().map(|(file, line)| format!("{file}:{line}"));
        line.or_else(|| Some(format!("instruction {}", self.instruction?)))
    }
}

impl Matched {
    /// That of a port with these proofs. Without any, nothing is proved.
    pub fn of(proofs: &[ProofReport]) -> Self {
        let is_whole = !proofs.is_empty() && proofs.iter().all(|proof| proof.complete);
        if is_whole { Self::Wholly } else { Self::Partly }
    }
}
