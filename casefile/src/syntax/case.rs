//! The top level, its sides and its runs.

use super::{
    Compare, Measure, Numbers, Pass, Property, Resources, Sweep, Tolerance, VertexOutputs,
};
use crate::{
    Channels, Expect, Label, Mark, Result,
    document::{Key, Kind, Named, Node, Text, table},
    formula::Formula,
    number::Number,
};
use schemars::{Schema, SchemaGenerator, json_schema};

table! {
    /// A dxparity case: draws or dispatches, an original, its ports, and what to compare.
    Case {
        /// The version of the format: 1.
        version: Option<Node>,
        /// What reports call the case.
        name: Option<Text>,
        /// What the case is about.
        description: Option<Text>,
        /// Files that this one is laid over.
        extends: Vec<Text>,
        /// Booleans, numbers and strings, copied to the report.
        labels: Named<Label>,
        /// Where the inputs come from.
        marks: Option<Marks>,
        /// The original's passes.
        original: Option<Passes>,
        /// The ports, each stating how it differs from the original.
        ports: Named<Port>,
        /// How many times the passes repeat.
        frames: Numbers,
        /// Variations that are crossed into runs.
        matrix: Named<MatrixAxis>,
        /// Further runs.
        runs: Named<Run>,
        /// The tolerance of every target and buffer; measured by default.
        tolerance: Option<Tolerance>,
        /// How vertex outputs are compared.
        vertex_outputs: Option<VertexOutputs>,
        /// How each resource is compared.
        compare: Named<Compare>,
        /// Named measurements for the report.
        measure: Named<Measure>,
        /// Ranges and properties for `dxparity sweep`.
        sweeps: Named<Sweep>,
        /// One run and port of the extended case.
        focus: Option<Focus>,
        ..resources: Resources,
    }
}

table! {
    /// Names of values, resources, `buffer.field`s and stages.
    Marks {
        /// What is known from the real thing.
        documented: Vec<Text>,
        /// What stands in for something that is not at hand.
        stand_in: Vec<Text>,
        /// What is there to test the test.
        control: Vec<Text>,
    }
}

table! {
    /// One pass, or several and what they share.
    Passes {
        /// Passes by name, in order.
        passes: Named<Pass>,
        ..shared: Pass,
    }
}

table! {
    /// What a port or a run changes.
    Changes {
        /// Inherited keys to drop, such as `gs` or `bind.t1`.
        unset: Vec<Text>,
        ..resources: Resources,
        ..passes: Passes,
    }
}

table! {
    /// The original with changes.
    Port {
        /// The port that it changes; the original by default.
        like: Option<Text>,
        /// The verdict that it should get.
        expect: Option<Expect>,
        /// Whether it runs only when it is named.
        on_request: Option<bool>,
        /// What the port is.
        description: Option<Text>,
        ..changes: Changes,
    }
}

table! {
    /// A variation of the case, checked for every port.
    Run {
        /// What the run is for.
        description: Option<Text>,
        /// How far it can be trusted.
        mark: Option<Mark>,
        /// Whether nothing is expected to be drawn.
        empty: Option<bool>,
        /// The channels that are expected to stay as they were.
        unchanged: Option<Channels>,
        ..changes: Changes,
    }
}

table! {
    /// One input to one run and port, as a sweep saves it.
    Focus {
        /// The run.
        run: Text,
        /// The port; all right ports by default.
        port: Option<Text>,
        /// Components of named values, such as `eye.x`.
        values: Named<Formula>,
        /// The records of buffers.
        buffers: Named<Contents>,
        /// The property that failed.
        properties: Named<Property>,
    }
}

table! {
    /// All records of a buffer.
    Contents or rows {
        /// Each with the numbers of every field.
        rows: Option<Node>,
        /// Their bytes, in hexadecimal.
        hex: Option<Text>,
    }
}

/// An entry of the matrix.
pub enum MatrixAxis {
    /// Settings for the value of its name.
    Values(Vec<Node>),
    Runs(Named<Run>),
}

impl Key for MatrixAxis {
    fn read(node: &Node) -> Result<Self> {
        match &node.kind {
            Kind::Table(_) => Named::read(node).map(Self::Runs),
            Kind::List(items) => Ok(Self::Values(items.to_vec())),
            _ => Err(node.expected("a list of values, or a table of named variations")),
        }
    }

    fn schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [{ "type": "array" }, Named::<Run>::schema(generator)] })
    }

    fn overlay(base: &Node, top: &Node) -> Node {
        if top.is_table() { Named::<Run>::overlay(base, top) } else { top.clone() }
    }
}

impl Key for Label {
    fn read(node: &Node) -> Result<Self> {
        Ok(match &node.kind {
            &Kind::Bool(value) => Self::Bool(value),
            Kind::Text(text) => Self::Text(text.to_string()),
            &Kind::Number(Number::Bits(bits)) => Self::Integer(bits.cast_signed()),
            &Kind::Number(Number::Real(value, _)) if value == value as i64 as f64 => {
                Self::Integer(value as i64)
            }
            &Kind::Number(Number::Real(value, _)) if value.is_finite() => Self::Float(value),
            _ => return Err(node.expected("a boolean, a finite number or a string")),
        })
    }

    fn schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["boolean", "number", "string"] })
    }
}
