//! Numbers that pass through JSON without loss.

use d3d11::Scalar;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use std::{borrow::Cow, fmt};

/// A 32-bit value and its type. It prints as `0.5 (0x3f000000)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(into = "ValueJson", try_from = "ValueJson")]
pub struct Value {
    /// What the bits hold.
    pub scalar: Scalar,
    /// The bits.
    pub bits: u32,
}

impl Value {
    /// The number that the bits stand for.
    pub fn number(self) -> f64 {
        match self.scalar {
            Scalar::Float => f32::from_bits(self.bits).into(),
            Scalar::Int => self.bits.cast_signed().into(),
            Scalar::Uint => self.bits.into(),
        }
    }

    /// The shortest decimal that reads back as the same number, or `NaN`, `inf` or `-inf`.
    pub fn decimal(self) -> String {
        match self.scalar {
            Scalar::Float => format!("{:?}", f32::from_bits(self.bits)),
            Scalar::Int | Scalar::Uint => self.number().to_string(),
        }
    }

    /// The bits, as `0x3f000000`.
    pub fn hex(self) -> String {
        format!("{:#010x}", self.bits)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ({})", self.decimal(), self.hex())
    }
}

/// A 32-bit value.
#[derive(Serialize, Deserialize, JsonSchema)]
struct ValueJson {
    /// `float`, `int` or `uint`.
    r#type: String,
    /// The shortest decimal that reads back as the same number, or `NaN`, `inf` or `-inf`.
    decimal: String,
    /// The exact bits.
    hex: String,
}

impl From<Value> for ValueJson {
    fn from(value: Value) -> Self {
        Self { r#type: value.scalar.to_string(), decimal: value.decimal(), hex: value.hex() }
    }
}

impl TryFrom<ValueJson> for Value {
    type Error = String;

    fn try_from(json: ValueJson) -> Result<Self, String> {
        let mut scalars = [Scalar::Float, Scalar::Int, Scalar::Uint].into_iter();
        let scalar = scalars.find(|scalar| scalar.to_string() == json.r#type);
        let bits = json.hex.strip_prefix("0x").and_then(|hex| u32::from_str_radix(hex, 16).ok());
        let value = scalar.zip(bits).map(|(scalar, bits)| Self { scalar, bits });
        value.ok_or_else(|| format!("`{} {}` is not a 32-bit value", json.r#type, json.hex))
    }
}

/// A number that may be infinite or NaN, which JSON holds as `"inf"`, `"-inf"` or `"NaN"`. It prints
/// with three significant digits, or as many as the format's precision says.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(into = "RealJson", try_from = "RealJson")]
pub struct Real(pub f64);

impl fmt::Display for Real {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let decimals = f.precision().unwrap_or(3).saturating_sub(1);
        let rounded: f64 = format!("{:.decimals$e}", self.0).parse().map_err(|_| fmt::Error)?;
        let is_plain = rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs());
        let text = if is_plain { format!("{rounded}") } else { format!("{rounded:e}") };
        f.pad_integral(true, "", &text)
    }
}

/// A number, or `"inf"`, `"-inf"` or `"NaN"`.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
enum RealJson {
    Finite(f64),
    Other(#[schemars(regex(pattern = "^(-?inf|NaN)$"))] String),
}

impl JsonSchema for Real {
    fn schema_name() -> Cow<'static, str> {
        "Real".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        RealJson::json_schema(generator)
    }
}

impl From<Real> for RealJson {
    fn from(Real(number): Real) -> Self {
        if number.is_finite() { Self::Finite(number) } else { Self::Other(number.to_string()) }
    }
}

impl TryFrom<RealJson> for Real {
    type Error = std::num::ParseFloatError;

    fn try_from(json: RealJson) -> Result<Self, Self::Error> {
        match json {
            RealJson::Finite(number) => Ok(Self(number)),
            RealJson::Other(text) => text.parse().map(Self),
        }
    }
}
