//! Why a verdict is what it is.

use super::Verdict;
use crate::engine::{CutOff, Overdraw};
use analysis::search::Lack;
use casefile::{Channels, PropertyKind};
use d3d11::{Register, Scalar, Semantic};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use shaders::{Known, ResourceKind};
use std::borrow::Cow;

/// One thing that bears on a verdict. In JSON it is its sentence.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Reason {
    #[error(transparent)]
    Difference(#[from] Difference),
    #[error(transparent)]
    Doubt(#[from] Doubt),
    #[error(transparent)]
    Note(#[from] Note),
    #[error("the run `{run}` is skipped: {why}")]
    SkippedRun { run: String, why: String },
    /// A reason that was read back from a report, which keeps only its words.
    #[error("{0}")]
    Recorded(String),
}

/// Something that shows the sides to differ, or a side to break what its case expects.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Difference {
    #[error("the port has no {0}")]
    MissingOutput(String),
    #[error("{output} is {}×{} in the port, not {}×{}", port[0], port[1], original[0], original[1])]
    OutputSize { output: String, original: [u32; 2], port: [u32; 2] },
    #[error("the port does not write {output}.{channels}")]
    UnwrittenChannels { output: String, channels: Channels },
    #[error("{register} is a {port} in the port, not a {original}")]
    ResourceKind { register: Register, original: ResourceKind, port: ResourceKind },
    #[error("the port writes {port} to target {slot}, not {original}")]
    TargetType { slot: u32, original: Scalar, port: Scalar },
    #[error("the port reads {port} from the register in which the original has {original}")]
    InputRegister { original: Semantic, port: Semantic },
    #[error("{0}")]
    Moved(shaders::Moved),
    #[error("only the {side} leaves a pixel unwritten, where the target still holds {cleared}")]
    OneSidedDiscard { side: Party, cleared: f32 },
    #[error(
        "the port's results depend on the order of threads, so it lacks a barrier or an atomic: in another order, {0}"
    )]
    ThreadOrder(Mismatch),
    #[error(
        "only one side asks for a fine derivative: where the others are coarse, as on most GPUs, {0}"
    )]
    FineDerivative(Mismatch),
    #[error(
        "the port indexes outside an array, which this driver forgives: where the index is clamped, {0}"
    )]
    StrayIndex(Mismatch),
    #[error("{differing} of {trials} trials with NaN, infinite or denormal inputs differ")]
    SpecialInputs { differing: usize, trials: usize },

    #[error("the case says that `{run}` is empty, but the original changes {pixels} pixels")]
    NotEmpty { run: String, pixels: u64 },
    #[error(
        "the case says that `{run}` leaves {channels} unchanged, but the original changes {pixels} pixels"
    )]
    NotUnchanged { run: String, channels: Channels, pixels: u64 },
    #[error("{measurement} is {value} in `{run}`; expected {expected}")]
    Measurement { measurement: String, run: String, value: String, expected: String },
    #[error("a NaN reaches {0}")]
    NanWritten(Channels),
    #[error("the passes change {0}")]
    ChannelsChanged(Channels),
    #[error("records outside the domain change {0}")]
    OutsideDraws(Channels),
    #[error(
        "{side} breaks the property `{property}` ({kind}): {}",
        how.as_ref().map_or("the outputs differ".into(), ToString::to_string)
    )]
    Property { side: String, property: String, kind: PropertyKind, how: Option<Box<Reason>> },
}

/// Something that keeps an absence of differences from meaning "equal".
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Doubt {
    #[error("nothing was compared")]
    NothingCompared,
    #[error("neither side wrote anything that Direct3D defines, so nothing was shown")]
    NothingWritten,
    #[error("{cause} in {}: {}", side.map_or("both sides".into(), |it| format!("the {it}")), cause.explanation())]
    CutOff { cause: CutOff, side: Option<Party> },
    #[error(
        "most samples of {output}.{channels} differ, and rounding alone moves them by more than a thousandth, or changes an integer"
    )]
    MostlyUnstable { output: String, channels: Channels },
    #[error("the difference may be rounding alone: {0}")]
    BlendRounding(Overdraw),

    #[error("no difference was found, but --proof asks for a proof, and there is none")]
    NotProved,

    // What the code shows, and no run can.
    #[error("it calls class instances, and only the first class of each interface was run")]
    ClassInstances,
    #[error("it reads inner coverage, which is always 0 without conservative rasterisation")]
    InnerCoverage,
    #[error(
        "the port agrees on this driver, but reads and writes {register}{} without the atomics that the original uses, so its threads may race",
        if *is_counter { ".counter" } else { "" }
    )]
    NoAtomics { register: Register, is_counter: bool },
    #[error(
        "the port agrees on this driver, but shares workgroup memory with no barrier that covers it, so its threads may race"
    )]
    NoBarrier,

    // Of cases.
    #[error("it has no port, so nothing was compared")]
    NoPort,
    #[error("the port is the original: it has no shader, value or state of its own")]
    PortIsOriginal,
    #[error("nothing that is compared shows the work of the {stage} shader {shader}")]
    UnshownShader { stage: String, shader: String },
    #[error("no run changes RGB; add one that does, or state `unchanged = \"rgb\"`")]
    OnlyAlpha,
    #[error("the port agrees on the case's own values, but --generate cannot try others: {0}")]
    NotSearched(String),

    // Of folders.
    #[error("no original has its name or its hash, so it was not checked")]
    NoOriginal,
    #[error(
        "its extension tells no language that can be checked; rename it to .hlsl, .glsl or .wgsl, or compile it to .spv"
    )]
    UnknownExtension,

    // Of bindings.
    #[error(
        "the sides differ, but that may be the fault of bindings that were guessed; if they are right, state them: {0}"
    )]
    GuessedBinding(String),
    #[error(
        "the sides agree with bindings that no name or stated order bears out, so the port may have one thing in the place of another; if they are right, state them: {0}"
    )]
    ReorderedBinding(String),

    // Of generated inputs.
    #[error(
        "the original did not end on any generated input; bound its loops with --set, or write a case"
    )]
    Endless,
    #[error(
        "if it writes only at large coordinates or on rare inputs, state those with --set, or in a case"
    )]
    RareWrites,
    #[error("what is written to {output} is never defined: it depends on {}", causes.join(", or "))]
    UndefinedOutput { output: String, causes: Vec<String> },
    #[error(
        "what instruction {instruction} of the original writes is never defined: it depends on {cause}; a case compares it on this driver all the same"
    )]
    UndefinedWrite { instruction: u32, cause: interpreter::Undefined },
    #[error(
        "the port agrees on this driver, but Direct3D leaves its results undefined: they depend on {0}"
    )]
    UndefinedPort(interpreter::Reason),
    #[error(
        "only the {side} forces early depth and stencil tests, which matters as the shader {effect}; a case with a depth buffer can show it"
    )]
    EarlyTests { side: Party, effect: &'static str },
    #[error(
        "the port makes a promise about the depth that it writes, and the original does not make it; a GPU may rely on it and hide pixels"
    )]
    DepthPromise,
    #[error(
        "only the original asks a texture for its number of samples, and they agree for 4; a case can try another number"
    )]
    SampleCount,
    #[error(
        "no trial showed that {place} {}, so a fault there would have passed; reach it with --set or in a case, or write it as the original does",
        unshown(*lack)
    )]
    Untested { place: String, lack: Lack },
    #[error(
        "the port agrees on this driver, but its result is undefined on ordinary inputs: {place} has {hazard}"
    )]
    UndefinedResult { place: String, hazard: ir::Hazard },
    #[error(
        "the port agrees on this driver, but another may fuse or reorder what only the original marks as precise"
    )]
    NotPrecise,
    #[error("{0}, so only random inputs were tried; a case can state the inputs that matter")]
    Unanalysed(ir::Error),
    #[error(
        "the port has {port} of {semantic} where the original has {original}, so it may draw other pixels; a case can show it"
    )]
    MoreSteering { semantic: String, original: u32, port: u32 },

    // Of sweeps.
    #[error("it fails at the reduced size but not at the case's own; sweep with --full-size")]
    FailsOnlySmall,
    #[error("the sweep was stopped before its end")]
    Stopped,
    #[error("a long loop or a denormal double cut off one side in {0} trial(s)")]
    TrialsCutOff(u64),
    #[error(
        "{trials} trials could not be judged: {}",
        why.as_ref().map_or("long loops or denormal doubles cut off both sides".into(), ToString::to_string)
    )]
    TrialsUnsettled { trials: u64, why: Option<Box<Reason>> },
    #[error("{0}")]
    Spoilt(CutOff),
    #[error("no trial put it to the test")]
    Untried,
    #[error("every right port was skipped")]
    PortsSkipped,
}

/// Something that helps to read a verdict, and does not change it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Note {
    #[error(
        "these shaders are so long that their trials ran on the CPU; --out runs them on the device"
    )]
    NotDrawn,
    #[error("the port lays out its constants in its own way, and is equal with --by-name")]
    EqualByName,
    #[error(
        "the original has {0} at other offsets; if the port has a layout of its own, pass --by-name"
    )]
    MisplacedMembers(String),
    #[error(
        "the original seems to have nothing for {0}, so values were generated; state the game's with --set"
    )]
    OwnMembers(String),
    #[error(
        "the sides treat a NaN differently at {0}, which can change an output where a divisor is exactly zero or an input is not finite; only --strict counts that"
    )]
    DiffersByNan(String),
    #[error("equal but for {kinds}; {options} lets that pass")]
    EqualBut { kinds: String, options: String },
    #[error("this is what differs besides {0}")]
    AlsoKnown(String),
    #[error("accepted: {0}")]
    Accepted(String),
    #[error("this holds only under {0}")]
    Limited(String),
    #[error("these inputs have {what}; if the game never supplies that, state {option}")]
    RareInput { what: String, option: String },
    #[error(
        "one side clamps {0} to 0 to 1; if the game's target does too, state its format, as in --format {0}=R8G8B8A8_UNORM"
    )]
    Saturated(String),
}

fn unshown(lack: Lack) -> String {
    match lack {
        Lack::Effect => "decides an output".into(),
        Lack::Address => "decides an output with an address in range".into(),
        Lack::Outcome(holds) => format!("decides an output where its comparison is {holds}"),
        Lack::Counterpart => "reads nothing that the other side leaves out".into(),
        Lack::Operand => "decides an output by each of its operands".into(),
        Lack::Tie => "decides an output where its comparison ties".into(),
        Lack::Difference => {
            "decides a stable output where the sides differ at it, as they do for some inputs"
                .into()
        }
        Lack::Arm => "decides an output by each of its arms".into(),
        Lack::Entry(nth) => format!("decides an output by entry {nth} of its table"),
    }
}

/// One of the two sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs, reason = "the names say it")]
pub enum Party {
    Original,
    Port,
}

/// A sample on which the sides differ.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{output} holds {port} in the port and {original} in the original")]
#[allow(missing_docs, reason = "the message says it")]
pub struct Mismatch {
    pub output: String,
    pub original: diff::Value,
    pub port: diff::Value,
}

impl Doubt {
    /// Whether a complete proof removes it: it says only that samples showed too little, or it
    /// guesses at a fault from code that the proof has matched.
    pub fn yields_to_proof(&self) -> bool {
        matches!(
            self,
            Self::NothingWritten
                | Self::MostlyUnstable { .. }
                | Self::CutOff { side: None | Some(Party::Original), .. }
                | Self::Endless
                | Self::RareWrites
                | Self::UndefinedOutput { .. }
                | Self::UndefinedWrite { .. }
                | Self::SampleCount
                | Self::InnerCoverage
        )
    }
}

impl Reason {
    /// The kind that a user may accept it as.
    pub fn kind(&self) -> Option<Known> {
        match self {
            Self::Difference(Difference::StrayIndex(_)) | Self::Doubt(Doubt::UndefinedPort(_)) => {
                Some(Known::Undefined)
            }
            Self::Doubt(Doubt::Untested { .. } | Doubt::Unanalysed(_)) => Some(Known::Untested),
            Self::Doubt(Doubt::UndefinedResult { hazard, .. }) => Some((*hazard).into()),
            _ => None,
        }
    }

    /// The verdict that it calls for; none if it only informs. Words alone never let a check pass.
    pub fn verdict(&self) -> Option<Verdict> {
        match self {
            Self::Difference(_) => Some(Verdict::Different),
            Self::Doubt(_) | Self::Recorded(_) => Some(Verdict::Inconclusive),
            Self::Note(_) | Self::SkippedRun { .. } => None,
        }
    }
}

impl Serialize for Reason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Reason {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::Recorded)
    }
}

impl JsonSchema for Reason {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        String::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}
