//! Numbers, lists and formulas: whatever may stand where a number goes.

mod expression;
mod functions;
mod matrix;
mod members;
mod parser;
mod term;

pub use expression::*;
pub use functions::random;
pub use members::member_formula;
pub use term::{Form, Term};

use crate::{
    Result,
    document::{FilePlace, Key, Kind, Node},
    error::Cause,
    number::Number,
};
use schemars::{Schema, SchemaGenerator, json_schema};
use smallvec::{SmallVec, smallvec};

/// A flat list of numbers.
pub type Value = SmallVec<[Number; 4]>;

/// A formula as written, with its names not yet looked up.
#[derive(Clone, Debug)]
pub struct Formula {
    pub origin: FilePlace,
    /// The names that it uses; [`Expression::Name`] is an index into them.
    pub names: Vec<String>,
    expression: Expression,
}

impl Formula {
    /// The formula with each of its names replaced by what it stands for.
    pub fn bind(&self, meanings: &[Expression]) -> Result<BoundFormula> {
        let expression = self.expression.bind(meanings).map_err(|cause| self.error(cause))?;
        Ok(BoundFormula { origin: self.origin.clone(), expression })
    }

    pub fn error(&self, cause: Cause) -> crate::Error {
        self.origin.error(cause)
    }
}

/// A formula that needs nothing more than a record or a texel's coordinates.
#[derive(Clone, Debug)]
pub struct BoundFormula {
    pub origin: FilePlace,
    pub expression: Expression,
}

impl BoundFormula {
    pub fn evaluate(&self, inputs: Inputs) -> Result<Value> {
        self.expression.evaluate(inputs).map_err(|cause| self.origin.error(cause))
    }

    pub fn holds(&self, inputs: Inputs) -> Result<bool> {
        match *self.evaluate(inputs)? {
            [truth] => Ok(truth.real().map_err(|cause| self.origin.error(cause))? != 0.0),
            _ => Err(self.origin.error("a condition must be one number; use all() or any()")),
        }
    }
}

fn read_expression(node: &Node, names: &mut Vec<String>) -> Result<Expression> {
    Ok(match &node.kind {
        &Kind::Bool(value) => Expression::Constant(smallvec![f64::from(value).into()]),
        &Kind::Number(number) => Expression::Constant(smallvec![number]),
        Kind::Text(text) => parser::parse(text, names).map_err(|cause| node.error(cause))?,
        Kind::List(items) => Expression::List(
            items.iter().map(|item| read_expression(item, names)).collect::<Result<_>>()?,
        ),
        Kind::Table(_) => return Err(node.expected("a number, a list or a formula in quotes")),
    })
}

impl Key for Formula {
    fn read(node: &Node) -> Result<Self> {
        let mut names = Vec::new();
        let expression = read_expression(node, &mut names)?;
        Ok(Self { origin: node.origin.clone(), names, expression })
    }

    fn schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["number", "string", "array", "boolean"] })
    }
}

/// A formula of a record's fields that is true or false.
#[derive(Clone, Debug)]
pub struct Condition {
    /// The formula as written.
    pub text: String,
    /// The buffer whose records it is about.
    pub buffer: String,
    pub(crate) formula: BoundFormula,
}

impl Condition {
    /// Whether it is true of a record.
    pub fn holds(&self, record: &[u8]) -> Result<bool> {
        self.formula.holds(Inputs { record, variables: &[] })
    }
}
