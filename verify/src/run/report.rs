//! What a run computed.

use crate::Verdict;
use d3d11::Scalar;
use diff::Value;
use interpreter::Undefined;
use runtime::Identity;
use serde::Serialize;
use translator::{Literal, ValueType};

/// What a run computed.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    /// `vulkan` or `cpu`.
    pub engine: &'static str,
    /// The device that ran it, or that rasterised for the CPU.
    pub device: Option<Identity>,
    /// Why Direct3D's values may differ from these, which makes the run inconclusive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The bits of the pixel in the first texture that has it.
    pub pixel: Option<[String; 4]>,
    /// Whether a pixel shader that ran alone dropped its pixel.
    pub discarded: Option<bool>,
    /// Vertices, targets and buffers.
    pub outputs: Vec<Output>,
    /// The first instruction that made a NaN or an infinity. The CPU engine alone knows it.
    pub first_non_finite: Option<Invocation>,
    /// How the results depend on the order of invocations. The CPU engine alone knows it.
    pub hazards: Vec<String>,
    /// What each invocation that was looked at executed.
    pub traces: Vec<Invocation>,
}

impl Report {
    /// "Equal" stands for a run whose values are Direct3D's.
    pub fn verdict(&self) -> Verdict {
        if self.reason.is_some() { Verdict::Inconclusive } else { Verdict::Equal }
    }
}

/// A vertex or a resource.
#[derive(Clone, Debug, Serialize)]
pub struct Output {
    /// What it is called.
    pub name: String,
    /// How many of its elements changed, and how many it has, unless one pixel is looked at.
    pub changed: Option<[usize; 2]>,
    /// A vertex's outputs, the pixel, or the first elements that changed.
    pub rows: Vec<Row>,
}

/// Up to four components.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    /// A semantic, a pixel, a byte offset or an operand.
    pub name: String,
    /// Which of the pixel's samples it is, in a multisampled texture.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sample: Option<u32>,
    /// Its components.
    pub words: Vec<Word>,
}

/// One component.
#[derive(Clone, Debug, Serialize)]
pub struct Word {
    /// Its type and bits.
    #[serde(flatten)]
    pub value: Value,
    /// Why Direct3D leaves it undefined, as far as the CPU engine knows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undefined: Option<String>,
}

/// Steps of one invocation.
#[derive(Clone, Debug, Serialize)]
pub struct Invocation {
    /// Which one it is.
    pub invocation: String,
    /// In order.
    pub steps: Vec<Step>,
    /// Whether it went on after the trace was full.
    pub is_cut: bool,
}

/// An instruction of bytecode, or an operation of SPIR-V.
#[derive(Clone, Debug, Serialize)]
pub struct Step {
    /// Its number in the bytecode, or its file and line, where known.
    pub place: String,
    /// What it says.
    pub code: String,
    /// What it read.
    pub sources: Vec<Row>,
    /// What it gave.
    pub results: Vec<Row>,
}

impl Word {
    pub(super) fn new(scalar: Scalar, bits: u32, undefined: Option<Undefined>) -> Self {
        Self { value: Value { scalar, bits }, undefined: undefined.map(|why| why.to_string()) }
    }

    /// Bits of no declared type, shown as a float if they look like one, an infinity or a usual NaN.
    pub(super) fn untyped(bits: u32, undefined: Option<Undefined>) -> Self {
        let is_float = matches!(Literal::new(bits, ValueType::Bits), Literal::Float(_))
            || matches!(bits << 1 >> 1, 0x7F80_0000 | 0x7FC0_0000);
        Self::new(if is_float { Scalar::Float } else { Scalar::Int }, bits, undefined)
    }
}
