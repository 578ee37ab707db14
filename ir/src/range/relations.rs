//! Bounds that follow from how the operands of a float are related, which intervals alone cannot see.

use super::{Floats, Range};
use crate::{Node, Op, Program, Value};

/// Below this size a float has a fraction.
const FRACTIONAL: f32 = 8e6;
/// The squares of a vector that is shorter than this may be flushed to zero.
const SHORTEST: f32 = 1e-15;
/// How far rounding may take a cosine past one.
const COSINE: f32 = 1.0 + 1e-5;
/// The most lanes of a vector.
const LANES: usize = 4;
/// How many operations down the sign of a zero is followed.
const DEPTH: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Divisor {
    Plain(Value),
    RootOf(Value),
}

/// The nodes below one, and their ranges.
pub struct Relations<'a, F> {
    pub program: &'a Program,
    pub range: F,
}

impl<F: Fn(Value) -> Range> Relations<'_, F> {
    /// The least and the greatest number that a node can give, if its shape says so.
    pub fn bounds(&self, node: &Node) -> Option<[f32; 2]> {
        match (node.op, &node.operands[..]) {
            (Op::Add, &[a, b]) => [[a, b], [b, a]]
                .into_iter()
                .find_map(|[a, b]| self.remainder(a, b).or_else(|| self.blend(a, b)))
                .or_else(|| self.cosine(node)),
            (Op::Dot, _) => self.cosine(node),
            (Op::Rcp | Op::Rsq, &[divisor]) => self.reciprocal(divisor),
            _ => None,
        }
    }

    fn floats(&self, value: Value) -> Floats {
        (self.range)(value).floats
    }

    fn parts<const N: usize>(&self, value: Value, op: Op) -> Option<[Value; N]> {
        let node = &self.program[value];
        node.operands[..].try_into().ok().filter(|_| node.op == op)
    }

    /// The operands of an operation that commutes, in both orders.
    fn either_way(&self, value: Value, op: Op) -> impl Iterator<Item = [Value; 2]> + use<F> {
        self.parts(value, op).into_iter().flat_map(|[a, b]| [[a, b], [b, a]])
    }

    fn is(&self, value: Value, number: f32) -> bool {
        self.program.literal(value) == Some(number.to_bits())
    }

    /// The `x` of `-x`.
    fn negated(&self, value: Value) -> Option<Value> {
        let product = || self.either_way(value, Op::Mul).find(|it| self.is(it[1], -1.0));
        self.parts(value, Op::Neg).map(|[it]| it).or_else(|| Some(product()?[0]))
    }

    /// Only a negative zero takes the reciprocal of what is never below zero to minus infinity.
    fn reciprocal(&self, divisor: Value) -> Option<[f32; 2]> {
        let is_positive =
            self.floats(divisor).low >= 0.0 && self.lacks_negative_zero(divisor, DEPTH);
        is_positive.then_some([0.0, f32::INFINITY])
    }

    /// Whether a float is never −0, nor a negative denormal that is flushed to it.
    fn lacks_negative_zero(&self, value: Value, depth: u32) -> bool {
        let (node, is_natural) = (&self.program[value], |it| self.floats(it).low >= 0.0);
        let lacks = |it| depth > 0 && self.lacks_negative_zero(it, depth - 1);
        // A sum with such a number is a multiple of its last bit.
        let is_coarse = |it| self.floats(it).low >= SHORTEST || self.floats(it).high <= -SHORTEST;
        match (node.op, &node.operands[..]) {
            (Op::Abs | Op::Exp2 | Op::FromInt | Op::FromUint, _) => true,
            (Op::Sqrt, &[square]) => lacks(square),
            (Op::Mul, &[a, b]) => {
                a == b || [a, b].into_iter().all(|it| is_natural(it) && lacks(it))
            }
            (Op::Add, &[a, b]) => {
                is_coarse(a)
                    || is_coarse(b)
                    || is_natural(a) && is_natural(b) && (lacks(a) || lacks(b))
            }
            (Op::Dot, lanes) => lanes[..lanes.len() / 2] == lanes[lanes.len() / 2..],
            _ => is_coarse(value),
        }
    }

    /// The `x` and the literal `k` of `x * k`, however the sign and the factor are spelt.
    fn scaled(&self, value: Value) -> (Value, f32) {
        let number = |it| self.program.literal(it).map(f32::from_bits);
        let product = self.either_way(value, Op::Mul).find_map(|[x, k]| Some((x, number(k)?)));
        let quotient =
            || self.parts(value, Op::Div).and_then(|[x, k]| Some((x, number(k)?.recip())));
        match self.negated(value).map(|it| self.scaled(it)) {
            Some((x, factor)) => (x, -factor),
            None => product.or_else(quotient).unwrap_or((value, 1.0)),
        }
    }

    /// `x - y * floor(x / y)`, where `y` is a power of two, so that nothing rounds but the difference.
    /// A fused product leaves out the rounding of `x`, which a large one cannot afford.
    fn remainder(&self, x: Value, rest: Value) -> Option<[f32; 2]> {
        let (whole, y) = self.scaled(rest);
        let ([quotient], y) =
            (self.parts(whole, Op::Floor).or_else(|| self.parts(whole, Op::Trunc))?, -y);
        let is_exact = y >= 1.0 && y.to_bits() << 9 == 0 && y < FRACTIONAL;
        let is_remainder = (quotient, y) == (x, 1.0) || self.scaled(quotient) == (x, y.recip());
        let may_fuse = matches!(self.program[x].op, Op::Add | Op::Mul | Op::Div | Op::Dot)
            || matches!(self.program[x].op, Op::Neg | Op::Select | Op::Defined(_));
        let is_safe = !may_fuse || self.floats(x).magnitude() < FRACTIONAL;
        (is_exact && is_remainder && is_safe).then_some([-y, 2.0 * y])
    }

    /// `a + t * (b - a)` lies between its ends. Rounding cannot take it past zero or one.
    fn blend(&self, a: Value, step: Value) -> Option<[f32; 2]> {
        let b = self.either_way(step, Op::Mul).find_map(|[share, difference]| {
            let mut ends = self.either_way(difference, Op::Add);
            let [b, _] = ends.find(|it| self.negated(it[1]) == Some(a))?;
            let share = self.floats(share);
            (share.low >= 0.0 && share.high <= 1.0).then_some(b)
        })?;
        let ends = self.floats(a).or(self.floats(b));
        let room = (2.0 * ends.magnitude()) * (2.0 * f32::EPSILON) + 2.0 * f32::MIN_POSITIVE;
        let [low, high] = [ends.low - room, ends.high + room];
        Some(match ends.low >= 0.0 {
            true => [low.max(0.0), if ends.high <= 1.0 { high.min(1.0) } else { high }],
            false => [low, high],
        })
    }

    /// The dot product of two vectors that were divided by their lengths.
    fn cosine(&self, node: &Node) -> Option<[f32; 2]> {
        let mut products = Vec::new();
        self.add_products(node, &mut products, LANES)?;
        // The factors of each product may stand in either order.
        let vector = self.lane(products[0][0])?.1;
        for product in &mut products {
            if self.lane(product[0])?.1 != vector {
                product.reverse();
            }
        }
        let is_unit = |side: usize| self.is_unit(products.iter().map(|it| it[side])) == Some(true);
        (is_unit(0) && is_unit(1)).then_some([-COSINE, COSINE])
    }

    /// Adds the factors of each product in a sum, unless it has anything else or too many.
    fn add_products(
        &self,
        node: &Node,
        products: &mut Vec<[Value; 2]>,
        depth: usize,
    ) -> Option<()> {
        match node.op {
            Op::Mul | Op::Dot => {
                let (left, right) = node.operands.split_at(node.operands.len() / 2);
                products.extend(left.iter().zip(right).map(|(&a, &b)| [a, b]));
            }
            Op::Add if depth > 0 => {
                for &operand in &node.operands {
                    self.add_products(&self.program[operand], products, depth - 1)?;
                }
            }
            _ => return None,
        }
        (products.len() <= LANES).then_some(())
    }

    /// A dividend, and what it is divided by.
    fn lane(&self, value: Value) -> Option<(Value, Divisor)> {
        let scaled = |[x, factor]: [Value; 2]| {
            let root = self.parts(factor, Op::Rsq).map(|[it]| Divisor::RootOf(it));
            Some((x, root.or_else(|| self.parts(factor, Op::Rcp).map(|[it]| Divisor::Plain(it)))?))
        };
        let quotient = self.parts(value, Op::Div).map(|[x, it]| (x, Divisor::Plain(it)));
        quotient.or_else(|| self.either_way(value, Op::Mul).find_map(scaled))
    }

    /// Whether these are all the lanes of a vector, over at least its length. With a lane missing, a
    /// NaN in that one could make a maximum pass over the length.
    fn is_unit(&self, lanes: impl Iterator<Item = Value>) -> Option<bool> {
        let lanes = Option::<Vec<_>>::from_iter(lanes.map(|it| self.lane(it)))?;
        let length = lanes[0].1;
        let (square, is_safe) = match length {
            Divisor::RootOf(square) => (square, self.floats(square).low >= SHORTEST * SHORTEST),
            Divisor::Plain(length) => {
                let [square] = self.parts(self.unguarded(length), Op::Sqrt)?;
                (square, self.floats(length).low >= SHORTEST)
            }
        };
        let mut squares = Vec::new();
        self.add_products(&self.program[self.unguarded(square)], &mut squares, LANES)?;
        let mut own = Vec::from_iter(lanes.iter().map(|it| [it.0; 2]));
        own.sort_unstable();
        squares.sort_unstable();
        Some(is_safe && own == squares && lanes.iter().all(|it| it.1 == length))
    }

    /// A value without the constant that is added to it or bounds it, to keep it from zero.
    fn unguarded(&self, value: Value) -> Value {
        let is_guard = |it| self.program.literal(it).is_some_and(|it| f32::from_bits(it) >= 0.0);
        let mut guards = self.either_way(value, Op::Max).chain(self.either_way(value, Op::Add));
        guards.find(|it| is_guard(it[1])).map_or(value, |it| it[0])
    }
}
