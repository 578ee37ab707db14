//! The terms of a case's formulas as operations of the IR.
//!
//! Formulas work in 64-bit floats, which hold every 32-bit integer. So an integer stays one here for
//! as long as that is exact, and what is left differs only by rounding.

use super::{Refusal, Result, cell::Cell, decode};
use casefile::{Component, Encoding, Form, Term};
use ir::{Builder, Op, Value};

/// A number of a formula.
#[derive(Clone, Copy)]
pub enum Number<'a> {
    /// One that does not depend on anything that is read.
    Known(&'a Term),
    Float(Value),
    Uint(Value),
    Int(Value),
    /// 1 where a condition holds, and else 0.
    Truth(Value),
}

/// What the terms of a buffer are put in terms of.
pub trait Sources {
    /// The number of a term that is read and not computed.
    fn held<'t>(&self, builder: &mut Builder, term: &'t Term) -> Result<Option<Number<'t>>>;

    /// A word of the record that a cell's is made from.
    fn read_parent(&self, builder: &mut Builder, cell: Cell, own: Component) -> Result<Value>;

    /// The word that a shader reads from a cell in which a term is stored.
    fn stored(&self, builder: &mut Builder, cell: Cell, term: &Term) -> Result<Value> {
        let component = cell.component;
        if let Form::Field(source) = term.form
            && (source.bits, source.encoding) == (component.bits, component.encoding)
        {
            return self.read_parent(builder, cell, source);
        }
        let word = match (self.number(builder, cell, term)?, component.encoding, component.bits) {
            (Number::Known(_), ..) => {
                term.bits(component).map(|bits| builder.word(decode::literal(component, bits)))
            }
            (number, Encoding::Float, 32) => number.float(builder),
            // A case is refused if a number does not fit its field.
            (number, Encoding::Uint | Encoding::Sint, _) => number.integer(builder),
            _ => None,
        };
        word.ok_or_else(|| Refusal::Formula(cell.describe(), "format"))
    }

    fn number<'t>(&self, builder: &mut Builder, cell: Cell, term: &'t Term) -> Result<Number<'t>> {
        if let Some(number) = self.held(builder, term)? {
            return Ok(number);
        }
        let is_constant = matches!(term.form, Form::Literal) || term.key().is_some();
        match &term.form {
            Form::Value(definition) => Ok(match self.number(builder, cell, definition)? {
                Number::Known(_) => Number::Known(term),
                number => number,
            }),
            &Form::Field(source) if source.bits <= 32 => {
                Ok(Number::of(source, self.read_parent(builder, cell, source)?))
            }
            Form::Call(name, parts) => {
                let parts = parts.iter().map(|it| self.number(builder, cell, it));
                let parts = parts.collect::<Result<Vec<_>>>()?;
                if is_constant && parts.iter().all(|it| matches!(it, Number::Known(_))) {
                    return Ok(Number::Known(term));
                }
                call(builder, name, &parts).ok_or_else(|| Refusal::Formula(cell.describe(), name))
            }
            _ if is_constant => Ok(Number::Known(term)),
            _ => Err(Refusal::Data(cell.describe())),
        }
    }
}

impl Number<'_> {
    pub fn of(component: Component, word: Value) -> Self {
        match component.encoding {
            Encoding::Uint => Self::Uint(word),
            Encoding::Sint => Self::Int(word),
            _ => Self::Float(word),
        }
    }

    fn float(self, builder: &mut Builder) -> Option<Value> {
        Some(match self {
            Self::Known(term) => builder.float(term.real()? as f32),
            Self::Float(value) => value,
            Self::Uint(value) => builder.op(Op::FromUint, &[value]),
            Self::Int(value) => builder.op(Op::FromInt, &[value]),
            Self::Truth(holds) => builder.with(Op::And, holds, 1f32.to_bits()),
        })
    }

    /// Its low 32 bits, if it is whole.
    fn integer(self, builder: &mut Builder) -> Option<Value> {
        match self {
            Self::Known(_) => self.literal().map(|bits| builder.word(bits)),
            Self::Float(_) => None,
            Self::Uint(value) | Self::Int(value) => Some(value),
            Self::Truth(holds) => Some(builder.with(Op::And, holds, 1)),
        }
    }

    /// The number, if it is known, whole and not negative.
    fn literal(self) -> Option<u32> {
        let Self::Known(term) = self else { return None };
        let is_whole = term.real().is_none_or(|it| it.fract() == 0.0);
        term.bits(decode::word_at(0)).filter(|_| is_whole).map(|bits| bits as u32)
    }

    fn is_unsigned(self) -> bool {
        matches!(self, Self::Uint(_) | Self::Truth(_)) || self.literal().is_some()
    }

    fn truth(self, builder: &mut Builder) -> Option<Value> {
        Some(match self {
            Self::Known(term) => builder.truth(term.real()? != 0.0),
            Self::Float(value) => {
                let zero = builder.word(0);
                builder.unless(Op::Equal, value, zero)
            }
            Self::Uint(value) | Self::Int(value) => builder.nonzero(value),
            Self::Truth(holds) => holds,
        })
    }
}

fn call<'t>(builder: &mut Builder, name: &str, parts: &[Number<'t>]) -> Option<Number<'t>> {
    use Number::*;
    Some(match (name, parts) {
        ("?", &[test, yes, no]) => {
            let (test, is_whole) = (test.truth(builder)?, yes.is_unsigned() && no.is_unsigned());
            let [yes, no] =
                [yes, no].map(|it| if is_whole { it.integer(builder) } else { it.float(builder) });
            let chosen = builder.op(Op::Select, &[test, yes?, no?]);
            if is_whole { Uint(chosen) } else { Float(chosen) }
        }
        ("not", &[x]) => {
            let holds = x.truth(builder)?;
            Truth(builder.op(Op::Not, &[holds]))
        }
        ("&&" | "||", &[a, b]) => {
            let both = [a.truth(builder)?, b.truth(builder)?];
            Truth(builder.op(if name == "&&" { Op::And } else { Op::Or }, &both))
        }
        ("<" | "<=" | "==" | "!=", &[a, b]) => Truth(compare(builder, name, a, b)?),
        (">", &[a, b]) => Truth(compare(builder, "<", b, a)?),
        (">=", &[a, b]) | ("step", &[b, a]) => Truth(compare(builder, "<=", b, a)?),
        ("bits" | "signed_bits", &[x, first, count]) => {
            let (first, count) = (first.literal()?, count.literal()?);
            let word = x.integer(builder).filter(|_| first.saturating_add(count) <= 32)?;
            let ([offset, width], is_signed) =
                ([first, count].map(|it| builder.word(it)), name != "bits");
            let field = if count == 32 {
                word
            } else {
                builder.extract_bits(word, offset, width, is_signed)
            };
            if is_signed { Int(field) } else { Uint(field) }
        }
        ("asfloat", &[Uint(word)]) => Float(word),
        ("asuint", &[Float(word)]) => Uint(word),
        ("ashalf", &[Uint(word)]) => Float(builder.op(Op::FromHalf, &[word])),
        ("uint", &[x @ (Uint(_) | Int(_))]) => x,
        _ => {
            let floats = parts.iter().map(|it| it.float(builder)).collect::<Option<Vec<_>>>()?;
            Float(arithmetic(builder, name, &floats)?)
        }
    })
}

/// It is `None` where rounding an operand to 32 bits could change the answer.
fn compare(builder: &mut Builder, name: &str, a: Number, b: Number) -> Option<Value> {
    let is_exact = |number: Number| match number {
        Number::Known(term) => term.real().is_some_and(|it| f64::from(it as f32) == it),
        number => matches!(number, Number::Float(_)),
    };
    let is_whole = a.is_unsigned() && b.is_unsigned();
    let [a, b] = [a, b].map(|it| match is_whole {
        true => it.integer(builder),
        false => it.float(builder).filter(|_| is_exact(it)),
    });
    let (a, b) = (a?, b?);
    let [less, equal] = if is_whole { [Op::ULess, Op::IEqual] } else { [Op::Less, Op::Equal] };
    Some(match name {
        "<" => builder.op(less, &[a, b]),
        "<=" if is_whole => builder.unless(less, b, a),
        "<=" => builder.op(Op::LessEqual, &[a, b]),
        "==" => builder.op(equal, &[a, b]),
        _ => builder.unless(equal, a, b),
    })
}

fn arithmetic(builder: &mut Builder, name: &str, parts: &[Value]) -> Option<Value> {
    let op = match (name, parts) {
        ("float", &[x]) => return Some(x),
        ("-", &[a, b]) => return Some(builder.subtract(a, b)),
        ("clamp", &[x, low, high]) => {
            let at_least = builder.op(Op::Max, &[x, low]);
            return Some(builder.op(Op::Min, &[at_least, high]));
        }
        ("lerp", &[a, b, t]) => {
            let range = builder.subtract(b, a);
            let step = builder.op(Op::Mul, &[range, t]);
            return Some(builder.op(Op::Add, &[a, step]));
        }
        ("+", _) => Op::Add,
        ("*", _) => Op::Mul,
        ("/", _) => Op::Div,
        ("negate", _) => Op::Neg,
        ("abs", _) => Op::Abs,
        ("min", _) => Op::Min,
        ("max", _) => Op::Max,
        ("saturate", _) => Op::Saturate,
        ("floor", _) => Op::Floor,
        ("ceil", _) => Op::Ceil,
        ("round", _) => Op::Round,
        ("frac", _) => Op::Fract,
        ("sqrt", _) => Op::Sqrt,
        ("exp2", _) => Op::Exp2,
        ("log2", _) => Op::Log2,
        ("sin", _) => Op::Sin,
        ("cos", _) => Op::Cos,
        _ => return None,
    };
    Some(builder.op(op, parts))
}
