//! Names a value by how it was computed, leaving out what does nothing.

use super::range::Range;
use std::hash::{DefaultHasher, Hash, Hasher};
use translator::Opcode;

#[derive(Clone, Copy, PartialEq)]
pub struct Value {
    name: u64,
    /// Whether it is the float of that name, negated.
    is_negated: bool,
    pub range: Range,
}

pub fn named(how: impl Hash, range: Range) -> Value {
    let mut hasher = DefaultHasher::new();
    how.hash(&mut hasher);
    Value { name: hasher.finish(), is_negated: false, range }
}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.name, self.is_negated).hash(state);
    }
}

impl Value {
    pub fn negated(self) -> Self {
        Self { is_negated: !self.is_negated, range: self.range.negated(), ..self }
    }

    pub fn absolute(self) -> Self {
        match self.range {
            range if range.low >= 0.0 => self,
            range if range.high <= 0.0 => self.negated(),
            range => named(("abs", self.name), range.absolute()),
        }
    }

    pub fn saturated(self) -> Self {
        let Range { low, high, may_be_nan, .. } = self.range;
        if low >= 0.0 && high <= 1.0 && !may_be_nan {
            self
        } else {
            named(("sat", self), self.range.saturated())
        }
    }

    fn times(self, other: Self) -> Self {
        let range = self.range.combined(other.range, |a, b| a * b);
        let is_negated = self.is_negated != other.is_negated;
        if self.name == other.name {
            let square = named(("square", self.absolute()), Range { low: 0.0, ..range.absolute() });
            return if is_negated { square.negated() } else { square };
        }
        Self {
            is_negated,
            ..named(("mul", self.name.min(other.name), self.name.max(other.name)), range)
        }
    }

    fn plus(self, other: Self) -> Self {
        let terms = [self, other].map(|it| (it.name, it.is_negated));
        named(
            ("add", terms[0].min(terms[1]), terms[0].max(terms[1])),
            self.range.combined(other.range, |a, b| a + b),
        )
    }
}

/// One lane of the `nth` result of an instruction that only computes.
pub fn arithmetic(
    opcode: Opcode,
    nth: usize,
    lane: usize,
    sources: &[[Option<Value>; 4]],
) -> Value {
    use Opcode::*;
    let own: Vec<_> = sources.iter().filter_map(|source| source[lane]).collect();
    let are_small = own.iter().all(|it| it.range.is_small_integer());
    let opcode = match (opcode, &own[..]) {
        (Dp2 | Dp3 | Dp4, _) => {
            let products =
                sources[0].iter().zip(sources[1]).filter_map(|(a, b)| Some(a.zip(b)?.0.times(b?)));
            return products.reduce(Value::plus).unwrap_or_else(|| named(opcode, Range::ANY));
        }
        (Mov, &[x]) => return x,
        (Movc, &[_, a, b]) if a == b => return a,
        (Mul, &[a, b]) => return a.times(b),
        (Add, &[a, b]) => return a.plus(b),
        (Mad, &[a, b, c]) => return a.times(b).plus(c),
        (Max, &[a, b]) | (Min, &[b, a])
            if a.range.low >= b.range.high && !a.range.may_be_nan && !b.range.may_be_nan =>
        {
            return if opcode == Max { a } else { b };
        }
        (Sincos, &[x]) if nth == 1 => {
            return named(("cos", x.absolute()), Range::of(opcode, &[x.range]));
        }
        (Ilt, _) if are_small => Ult,
        (Ige, _) if are_small => Uge,
        (Imin, _) if are_small => Umin,
        (Imax, _) if are_small => Umax,
        (Itof, _) if are_small => Utof,
        (Ishr, [x, _]) if x.range.is_small_integer() => Ushr,
        (Ftoi, [x]) if x.range.low > -1.0 && x.range.high < 2e9 => Ftou,
        (RoundZ, [x]) if x.range.low >= 0.0 => RoundNi,
        _ => opcode,
    };
    let ranges: Vec<_> = own.iter().map(|it| it.range).collect();
    named((opcode, nth, own), Range::of(opcode, &ranges))
}
