//! What an explanation holds, and how it reads.

use diff::Value;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::fmt::{self, Display, Formatter};
use translator::Literal;

/// Why two sides differ, as far as that can be told. It displays as a few whole lines.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Explanation {
    /// Where in the pipeline the sides part.
    pub location: Option<Location>,
    /// Up to three places where their values part, the likeliest first.
    pub suspects: Vec<Suspect>,
    /// The port's constants that nearly match one of the original's.
    pub near_misses: Vec<NearMiss>,
    /// Where NaNs in the outputs began.
    pub nans: Vec<NanOrigin>,
    /// What else differs, or why no more can be said.
    pub notes: Vec<String>,
}

/// A part of the pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    /// The vertex shader's outputs differ.
    #[strum(to_string = "the vertex stage")]
    Vertex,
    /// A primitive covers the pixel on one side only.
    #[strum(to_string = "coverage")]
    Coverage,
    /// The pixel shader is given other values, by interpolation or by a stage that is not analysed.
    #[strum(to_string = "the pixel shader's inputs")]
    Interpolation,
    /// The pixel shader computes other values.
    #[strum(to_string = "the pixel stage")]
    Pixel,
    /// The pixel shader's values agree, and what becomes of them does not.
    #[strum(to_string = "blending or the depth-stencil test")]
    Blending,
    /// The compute shader computes other values.
    #[strum(to_string = "the compute stage")]
    Compute,
}

/// Where in the pipeline two sides part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Location {
    /// The part of the pipeline.
    pub part: Part,
    /// The name of the pass, if there are several.
    pub pass: Option<String>,
    /// The invocation that was followed, such as `pixel 3,4, drawn by instance 7`.
    pub invocation: String,
}

/// A place in a shader.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Code {
    /// The name of the shader, as the report's list of shaders has it.
    pub shader: String,
    /// The instruction number, in bytecode.
    pub instruction: Option<usize>,
    /// The source file's name and the line, where they are known.
    pub source: Option<(String, u32)>,
    /// The instruction as a listing has it, the line of source, or the name of a SPIR-V operation.
    pub text: String,
}

/// A place where the values of the two sides part.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Suspect {
    /// What the original did there, unless it has nothing like it.
    pub original: Option<Computed>,
    /// What the port did there, unless it has nothing like it.
    pub port: Option<Computed>,
    /// A change there that makes the outputs agree, such as `the port negated the second operand`.
    pub remedy: Option<String>,
    /// The port's line of source with that change, where it is one word.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mended: Option<String>,
    /// What differs there, in whole sentences.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<String>,
}

/// A value, and the code that gave it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Computed {
    /// The code.
    pub code: Code,
    /// The call that led there, if the code is in a function that has several.
    pub caller: Option<Code>,
    /// The step of that code which gave the value, such as `mul`.
    pub operation: String,
    /// The value; none in a stage that is not analysed.
    pub value: Option<Value>,
    /// The values that the code was given.
    pub received: Vec<Value>,
}

/// A float constant of the port that is close to one of the original's, but not the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NearMiss {
    /// The original's constant.
    pub original: Value,
    /// The first place where the original uses it.
    pub original_code: Code,
    /// The port's constant.
    pub port: Value,
    /// The first place where the port uses it.
    pub port_code: Code,
}

/// The operation that made a NaN out of numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NanOrigin {
    /// Whether it is in the port rather than the original.
    pub in_port: bool,
    /// What the NaN does, such as `114 of 140 records vanish`.
    pub effect: String,
    /// The operation, such as `sqrt`.
    pub operation: String,
    /// Where it is.
    pub code: Code,
    /// The values that it was given.
    pub received: Vec<Value>,
    /// The inputs that those values depend on.
    pub inputs: Vec<(String, Value)>,
}

impl Explanation {
    /// Whether there is nothing to say.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// For a port that was explained in another build, whose numbers are not those of its listing.
    pub(crate) fn forget_instructions_of_port(&mut self) {
        let blamed = self.suspects.iter_mut().flat_map(|it| &mut it.port).map(|it| &mut it.code);
        let nans = self.nans.iter_mut().filter(|it| it.in_port).map(|it| &mut it.code);
        blamed.chain(nans).for_each(|it| it.instruction = None);
    }
}

impl Display for Explanation {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        const NEAR_MISSES_SHOWN: usize = 4;
        if let Some(Location { part, pass, invocation }) = &self.location {
            let pass = pass.as_ref().map(|name| format!(" of pass {name}")).unwrap_or_default();
            writeln!(f, "The sides part in {part}{pass}, at {invocation}.")?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "{note}"))?;
        for (rank, suspect) in (1..).zip(&self.suspects) {
            let sides = [("original", &suspect.original), ("port", &suspect.port)];
            let mut label = format!("{rank}.");
            for (side, computed) in sides {
                let Some(Computed { code, caller, operation, value, received }) = computed else {
                    continue;
                };
                writeln!(f, "  {:2} {side:8}  {code}", std::mem::take(&mut label))?;
                if let Some(caller) = caller {
                    writeln!(f, "{:15}called at {caller}", "")?;
                }
                let Some(value) = value else { continue };
                let from = if received.is_empty() { "" } else { " from " };
                let step = if code.source.is_some() && !code.text.starts_with(operation) {
                    format!("`{operation}` ")
                } else {
                    String::new()
                };
                writeln!(f, "{:15}{step}gives {value}{from}{}", "", decimals(received))?;
            }
            suspect.findings.iter().try_for_each(|finding| writeln!(f, "{:5}{finding}", ""))?;
            if let Some(remedy) = &suspect.remedy {
                writeln!(f, "{:5}The outputs would agree here if {remedy}.", "")?;
            }
            if let Some((port, mended)) = suspect.port.as_ref().zip(suspect.mended.as_ref()) {
                writeln!(f, "{0:7}- {1}\n{0:7}+ {mended}", "", port.code.text)?;
            }
        }
        self.near_misses.iter().take(NEAR_MISSES_SHOWN).try_for_each(|it| writeln!(f, "{it}"))?;
        if let Some(more @ 1..) = self.near_misses.len().checked_sub(NEAR_MISSES_SHOWN) {
            writeln!(f, "The JSON report lists {more} more such constants.")?;
        }
        self.nans.iter().try_for_each(|nan| writeln!(f, "{nan}"))
    }
}

impl Code {
    /// Where it is, without what it says.
    pub fn place(&self) -> Option<String> {
        match (&self.source, self.instruction) {
            (Some((file, line)), _) => Some(format!("{file}:{line}")),
            (None, number) => number.map(|number| format!("instruction {number}")),
        }
    }

    /// ` at ` and its place, if it has one.
    pub(super) fn at(&self) -> String {
        self.place().map(|place| format!(" at {place}")).unwrap_or_default()
    }
}

impl Display for Code {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let place = self.place().map(|place| place + " ").unwrap_or_default();
        write!(f, "{place}`{}`", self.text)
    }
}

impl Display for NearMiss {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let [port, original] = [self.port, self.original].map(|value| {
            let literal = Literal::Float(value.bits);
            let meaning = literal.fraction().map_or(literal.to_string(), |it| it.to_string());
            format!("{} ({meaning})", literal.hex())
        });
        let (port_at, original_at) = (self.port_code.at(), self.original_code.at());
        write!(f, "The port has {port}{port_at} where the original has {original}{original_at}.")
    }
}

impl Display for NanOrigin {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let side = if self.in_port { "port" } else { "original" };
        write!(f, "In the {side}, {}: `{}`{}", self.effect, self.operation, self.code.at())?;
        match &self.received[..] {
            [] => write!(f, " made the NaN")?,
            received => write!(f, " received {}", decimals(received))?,
        }
        let inputs =
            self.inputs.iter().map(|(name, value)| format!("{name} = {}", value.decimal()));
        if !self.inputs.is_empty() {
            write!(f, ", from {}", Vec::from_iter(inputs).join(", "))?;
        }
        f.write_str(".")
    }
}

/// The first few values, with commas between them.
fn decimals(values: &[Value]) -> String {
    const SHOWN: usize = 4;
    let shown = values.iter().take(SHOWN).map(|value| value.decimal());
    Vec::from_iter(shown.chain((values.len() > SHOWN).then(|| "…".into()))).join(", ")
}
