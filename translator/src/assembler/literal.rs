//! Reads literals, and doubts those that FXC has rounded to six decimals.

use super::parser::{Parsed, Parser};
use crate::{Literal, ValueType};
use std::fmt;

/// A literal that may not have the bits that were meant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    /// Its line, from 1.
    pub line: usize,
    /// The literal as it was written.
    pub text: String,
    /// What it was taken to be.
    pub taken: Literal,
    /// Why that may be wrong.
    pub doubt: Doubt,
}

/// Why a literal may not have the bits that were meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// It has six decimals, and other values round to the same ones.
    Rounded,
    /// As `Rounded`, but it is a number such as 0.500000 that a float holds exactly, and so is
    /// very likely right.
    Round,
    /// It is 0.000000, as FXC prints both zero and any epsilon under 5e-7.
    Zero,
    /// A NaN, whose payload FXC does not print.
    Payload,
    /// An integer where a float is read, so that `l(2)` is 2.8e-45.
    Integer,
}

impl Doubt {
    /// Whether the literal is more likely right than not.
    pub fn is_slight(self) -> bool {
        matches!(self, Self::Round | Self::Zero)
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { line, text, taken, doubt } = self;
        let reason = match doubt {
            Doubt::Rounded | Doubt::Round => "other values print with the same six decimals",
            Doubt::Zero => "any number under 5e-7 prints the same",
            Doubt::Payload => "the listing does not show this NaN's payload",
            Doubt::Integer => "a literal without a point is an integer's bits, not a float",
        };
        write!(
            f,
            "line {line}: {text} was taken as {}, which may not be exact: {reason}",
            taken.hex()
        )
    }
}

/// An unsigned number, in decimal or after `0x`.
pub(crate) fn integer(text: &str) -> Option<u32> {
    wide_integer(text)?.try_into().ok()
}

fn wide_integer(text: &str) -> Option<u64> {
    match hex_digits(text) {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

fn hex_digits(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"))
}

/// An infinity or a NaN, as the C runtimes that FXC has used print them.
fn special(text: &str) -> Option<f64> {
    let lower = text.to_ascii_lowercase();
    let size = match lower.trim_start_matches(['-', '+']).trim_end_matches(['0', 'l']) {
        "1.#inf" | "inf" => f64::INFINITY,
        "1.#ind" | "1.#qnan" | "1.#snan" | "nan" => f64::from_bits(0x7FF8 << 48),
        _ => return None,
    };
    Some(if text.starts_with('-') { -size } else { size })
}

/// The doubt about decimal `text`, given the values on either side of the one that it was read as.
fn rounding(text: &str, value: f64, neighbours: [f64; 2]) -> Option<Doubt> {
    let (_, decimals) = text.split_once('.')?;
    let has_six = decimals.len() == 6 && decimals.bytes().all(|digit| digit.is_ascii_digit());
    let is_shared =
        || neighbours.iter().any(|other| format!("{other:.6}") == format!("{value:.6}"));
    (has_six && is_shared()).then_some(match value * 64.0 {
        0.0 => Doubt::Zero,
        steps if steps.fract() == 0.0 => Doubt::Round,
        _ => Doubt::Rounded,
    })
}

impl<'a> Parser<'a> {
    fn literal_text(&mut self) -> &'a str {
        self.take(|letter| letter.is_ascii_alphanumeric() || "+-.#".contains(letter))
    }

    fn warn(&mut self, text: &str, taken: Literal, doubt: Option<Doubt>) {
        let warning =
            doubt.map(|doubt| Warning { line: self.line(), text: text.into(), taken, doubt });
        self.warnings.extend(warning);
    }

    /// The bits of a 32-bit literal.
    pub(super) fn literal(&mut self, value_type: ValueType) -> Parsed<u32> {
        let text = self.literal_text();
        let (bits, doubt) = word(text, value_type)
            .ok_or_else(|| self.unexpected("a number that fits 32 bits", text))?;
        self.warn(text, Literal::Float(bits), doubt);
        Ok(bits)
    }

    /// The words of a double. FXC's hexadecimal listings give one word at a time.
    pub(super) fn double(&mut self) -> Parsed<Vec<u32>> {
        let text = self.literal_text();
        let invalid = |parser: &Self| parser.unexpected("a double", text);
        let bits = if let Some(digits) = hex_digits(text) {
            let bits = wide_integer(text).ok_or_else(|| invalid(self))?;
            if digits.len() <= 8 {
                return Ok(vec![bits as u32]);
            }
            bits
        } else {
            let digits = text.trim_end_matches(['l', 'L']);
            let finite = || digits.parse().ok().filter(|value: &f64| value.is_finite());
            let value = special(text).or_else(finite).ok_or_else(|| invalid(self))?;
            let doubt = match value.is_nan() {
                true => Some(Doubt::Payload),
                false => rounding(digits, value, [value.next_down(), value.next_up()]),
            };
            self.warn(text, Literal::Double(value.to_bits()), doubt);
            value.to_bits()
        };
        Ok(vec![bits as u32, (bits >> 32) as u32])
    }
}

fn word(text: &str, value_type: ValueType) -> Option<(u32, Option<Doubt>)> {
    let magnitude = text.strip_prefix('-').unwrap_or(text);
    let is_negative = magnitude.len() < text.len();
    if hex_digits(magnitude).is_some() || magnitude.bytes().all(|digit| digit.is_ascii_digit()) {
        let size = integer(magnitude).filter(|&size| !is_negative || size <= 1 << 31)?;
        let is_suspect =
            value_type == ValueType::Float && size != 0 && hex_digits(magnitude).is_none();
        let bits = if is_negative { size.wrapping_neg() } else { size };
        return Some((bits, is_suspect.then_some(Doubt::Integer)));
    }
    if let Some(value) = special(text) {
        let bits =
            u32::from(is_negative) << 31 | if value.is_nan() { 0x7FC0_0000 } else { 0x7F80_0000 };
        return Some((bits, value.is_nan().then_some(Doubt::Payload)));
    }
    let value =
        text.trim_end_matches(['f', 'F']).parse().ok().filter(|value: &f32| value.is_finite())?;
    let doubt =
        match rounding(text, value.into(), [value.next_down(), value.next_up()].map(f64::from)) {
            // FXC prints an untyped zero as `0`, so this was something too small to show.
            Some(_) if value.to_bits() == 0 && value_type != ValueType::Float => {
                Some(Doubt::Rounded)
            }
            doubt => doubt,
        };
    Some((value.to_bits(), doubt))
}
