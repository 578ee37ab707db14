//! Rewrites expressions in the way that people write the same thing. Every bit stays.

use super::{Expr, Form, Scalar, opposite};

impl Expr {
    /// The opposite of a number that shows a minus sign.
    fn without_minus(&self) -> Option<Self> {
        let form = match (&self.form, self.ty.scalar) {
            (Form::Unary("-"), _) => return Some(self.operands[0].clone()),
            (Form::Splat, _) => {
                return Some(self.operands[0].without_minus()?.splat(self.ty.width.into()));
            }
            (Form::Construct, _) => {
                let parts = self.operands.iter().map(Self::without_minus);
                return Some(Self::construct(parts.collect::<Option<_>>()?));
            }
            (&Form::Literal(bits), Scalar::Float) if bits >> 31 == 1 => {
                Form::Literal(bits & !(1 << 31))
            }
            (&Form::Literal(bits), Scalar::Int | Scalar::Uint)
                if (-65536..0).contains(&bits.cast_signed()) =>
            {
                Form::Literal(bits.wrapping_neg())
            }
            _ => return None,
        };
        Some(Self::new(self.ty, form, []))
    }

    pub fn polish(&mut self) {
        self.each_mut(&mut |it| {
            while let Some(polished) = it.polished() {
                *it = Self { instruction: it.instruction.or(polished.instruction), ..polished };
            }
        });
    }

    /// The vector and the lane that it is computed from alone.
    fn lone_lane(&self) -> Option<(&Self, u8)> {
        match (&self.form, &self.operands[..]) {
            (Form::Swizzle(lanes), [vector]) if lanes.len() == 1 => Some((vector, lanes[0])),
            (Form::Call(_) | Form::Unary(_), [operand]) => operand.lone_lane(),
            _ => None,
        }
    }

    /// Whether two operands of an operation that commutes read better the other way round. FXC
    /// tends to put what a chain has so far last.
    fn is_reversed(&self) -> bool {
        let [a, b] = &self.operands[..] else { return false };
        let rank = |it: &Self| match (&self.form, &it.form) {
            (Form::Binary("+"), Form::Binary("+" | "-")) => 0,
            (Form::Binary("*"), Form::Binary("*" | "/")) => 0,
            (own, other) if own == other => 0,
            (Form::Binary("+"), Form::Binary("*")) if b.as_local().is_some() => 2,
            (Form::Binary("+"), _) if it.is_literal() => 3,
            _ => 1,
        };
        let lanes = a.lone_lane().zip(b.lone_lane());
        matches!(self.form, Form::Binary("+" | "*" | "|" | "^") | Form::Call("min" | "max"))
            && (rank(b) < rank(a) || lanes.is_some_and(|(a, b)| a.0 == b.0 && b.1 < a.1))
    }

    fn polished(&self) -> Option<Self> {
        let binary = |a: &Self, operator, b: &Self| Some(a.clone().binary(operator, b.clone()));
        match (&self.form, &self.operands[..]) {
            (Form::Binary("+"), [a, b]) if let Some(b) = b.without_minus() => binary(a, "-", &b),
            (Form::Binary("+"), [a, b]) if let Some(a) = a.without_minus() => binary(b, "-", &a),
            (form, [a, b]) if self.is_reversed() => {
                Some(Self::new(self.ty, form.clone(), [b.clone(), a.clone()]))
            }
            (Form::Binary(">>"), [word, count]) if *count == Self::literal(count.ty, 0) => {
                Some(word.clone())
            }

            (&Form::Binary(operator), [a, b]) if a.is_literal() && !b.is_literal() => {
                let mirrored = [
                    ("<", ">"),
                    ("<=", ">="),
                    (">", "<"),
                    (">=", "<="),
                    ("==", "=="),
                    ("!=", "!="),
                    ("&", "&"),
                ];
                binary(b, mirrored.into_iter().find(|it| it.0 == operator)?.1, a)
            }
            (Form::Unary("!"), [test]) => match (&test.form, &test.operands[..]) {
                (Form::Unary("!"), [inner]) => Some(inner.clone()),
                (Form::Binary("=="), [a, b]) => binary(a, "!=", b),
                (Form::Binary("!="), [a, b]) => binary(a, "==", b),
                (Form::Call("all"), [lanes]) if !lanes.orders_floats() => {
                    let opposite = lanes.clone().unary("!").polished()?;
                    Some(Self::new(self.ty, Form::Call("any"), [opposite]))
                }
                // A NaN fails both a comparison of floats and its opposite.
                (&Form::Binary(operator), [a, b]) if a.ty.scalar != Scalar::Float => {
                    binary(a, opposite(operator)?, b)
                }
                _ => None,
            },
            (Form::Select, [test, yes, no]) if test.form == Form::Unary("!") => Some(Self::new(
                self.ty,
                Form::Select,
                [test.operands[0].clone(), no.clone(), yes.clone()],
            )),
            (Form::Select, [test, yes, no])
                if yes.form == Form::Select && yes.operands[0] == *test =>
            {
                Some(Self::new(
                    self.ty,
                    Form::Select,
                    [test.clone(), yes.operands[1].clone(), no.clone()],
                ))
            }
            (Form::Construct, parts) if parts.iter().any(|it| it.form == Form::Construct) => {
                let own = |it: &Self| {
                    if it.form == Form::Construct { it.operands.clone() } else { vec![it.clone()] }
                };
                Some(Self::construct(parts.iter().flat_map(own).collect()))
            }
            (Form::Swizzle(outer), [inner]) => {
                let Form::Swizzle(lanes) = &inner.form else { return None };
                Some(
                    inner.operands[0]
                        .clone()
                        .swizzle(&Vec::from_iter(outer.iter().map(|&it| lanes[usize::from(it)]))),
                )
            }
            (Form::Convert | Form::Bitcast, [inner]) if inner.form == self.form => {
                let (word, is_number) =
                    (&inner.operands[0], |it: &Self| it.ty.scalar != Scalar::Float);
                let keeps_bits = self.form == Form::Bitcast || is_number(self) && is_number(inner);
                (keeps_bits && word.ty == self.ty).then(|| word.clone())
            }
            _ => None,
        }
    }
}
