//! The results of a case's named measurements.

use diff::Real;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::fmt;

/// A named measurement, over all its runs and sides.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct MeasurementReport {
    /// Its place among those of the case file, from 0.
    pub position: usize,
    /// What the case says about it.
    pub description: Option<String>,
    /// The largest of its readings.
    pub value: Figure,
    /// Whether every reading meets its expectation, if it has one.
    pub met: bool,
    /// Its result on each side of each run.
    pub readings: Vec<Reading>,
}

/// A measurement on one side of one run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Reading {
    /// The run's name.
    pub run: String,
    /// `original`, or the port's name.
    pub side: String,
    /// The result.
    pub value: Figure,
    /// The expectation in words, such as `26` or `at most 0.005`.
    pub expected: Option<String>,
    /// Whether the result meets the expectation, if there is one.
    pub met: bool,
}

/// The result of a measurement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Figure {
    /// A whole number, such as a count.
    Whole(i64),
    /// Any other number.
    Number(Real),
    /// Several numbers, such as the channels of a pixel.
    Numbers(Vec<Real>),
}

impl From<&[f64]> for Figure {
    fn from(numbers: &[f64]) -> Self {
        match *numbers {
            [number] if number.fract() == 0.0 && number.abs() < 1e15 => Self::Whole(number as i64),
            [number] => Self::Number(Real(number)),
            _ => Self::Numbers(numbers.iter().copied().map(Real).collect()),
        }
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&match self {
            Self::Whole(number) => number.to_string(),
            Self::Number(number) => format!("{number:.7}"),
            Self::Numbers(numbers) => {
                let numbers: Vec<_> = numbers.iter().map(|number| format!("{number:.7}")).collect();
                format!("[{}]", numbers.join(", "))
            }
        })
    }
}
