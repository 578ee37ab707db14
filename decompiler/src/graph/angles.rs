//! Finds the inverse trigonometric functions, which FXC expands into polynomials.

use super::{Graph, Id, Kind, intrinsics::Found};
use ir::Op;
use std::f32::consts::{FRAC_PI_2, PI};

/// The polynomials of FXC's inverse trigonometric functions, from the constant term up.
const ACOS: [f32; 4] = [1.570_728_8, -0.212_114_4, 0.074_261, -0.018_729_3];
const ATAN: [f32; 5] = [0.999_866, -0.330_299_5, 0.180_141, -0.085_133, 0.020_835_1];

impl Graph {
    /// Whether a value is this polynomial of `x`, in Horner's form.
    fn is_polynomial(&self, id: Id, x: Id, coefficients: &[f32]) -> bool {
        match coefficients {
            [last] => self.is_float(id, *last),
            _ => self.with_float(id, Op::Add, coefficients[0]).is_some_and(|product| {
                let mut factors = self.either(product, Op::Mul);
                factors.any(|[a, b]| b == x && self.is_polynomial(a, x, &coefficients[1..]))
            }),
        }
    }

    /// The condition under which a term turns `angle` into `whole - angle`.
    fn mirrors(&self, term: Id, angle: Id, whole: f32) -> Option<Id> {
        let [test, mirror, zero] = self.operands(term, Op::Select)?;
        let doubled = self.with_float(self.with_float(mirror, Op::Add, whole)?, Op::Mul, -2.0)?;
        let is_same = doubled == angle
            || self.either(doubled, Op::Mul).any(|it| self.operands(angle, Op::Mul) == Some(it));
        (is_same && self.is_float(zero, 0.0)).then_some(test)
    }

    pub(super) fn arccosine(&self, angle: Id, term: Id) -> Found {
        if self.is_float(term, FRAC_PI_2) {
            let x = self.operands::<1>(self.operands::<1>(angle, Op::Neg)?[0], Op::Acos)?;
            return Some((Kind::Op(Op::Asin), x[..].into()));
        }
        let [x, _] = self.sign_test(self.mirrors(term, angle, PI)?, Op::Less)?;
        let [size] = self.operands(angle, Op::Acos)?;
        self.is_magnitude(size, x).then(|| (Kind::Op(Op::Acos), [x][..].into()))
    }

    /// The first step of `acos`, which is all of it where FXC knows that the operand has no sign.
    pub(super) fn arccosine_of_positive(&self, polynomial: Id, root: Id) -> Found {
        let [one, x] = self.difference(self.operands::<1>(root, Op::Sqrt)?[0])?;
        let is_acos = self.is_float(one, 1.0)
            && self.is_magnitude(x, x)
            && self.is_polynomial(polynomial, x, &ACOS);
        is_acos.then(|| (Kind::Op(Op::Acos), [x][..].into()))
    }

    fn is_magnitude(&self, size: Id, x: Id) -> bool {
        size == x && (self[x].range.floats.low >= 0.0 || self[x].kind == Kind::Op(Op::Abs))
            || self.operands(size, Op::Abs).is_some_and(|[it]| it == x || self.are_opposite(it, x))
    }

    /// Whether a value is the angle of `|x|` and `|y|`.
    fn is_first_quadrant(&self, id: Id, y: Id, x: Id) -> bool {
        self.either(id, Op::Add).any(|parts| self.sums_to_first_quadrant(parts, y, x))
    }

    fn sums_to_first_quadrant(&self, [angle, term]: [Id; 2], y: Id, x: Id) -> bool {
        let has_sizes = |id, op| {
            self.either(id, op).any(|[a, b]| self.is_magnitude(a, x) && self.is_magnitude(b, y))
        };
        let is_ratio = |ratio| {
            self.either(ratio, Op::Mul).any(|[scale, least]| {
                let is_scale =
                    |[one, most]: [Id; 2]| self.is_float(one, 1.0) && has_sizes(most, Op::Max);
                has_sizes(least, Op::Min) && self.operands(scale, Op::Div).is_some_and(is_scale)
            })
        };
        let test = self.mirrors(term, angle, FRAC_PI_2).and_then(|it| self.operands(it, Op::Less));
        test.is_some_and(|[a, b]| self.is_magnitude(a, x) && self.is_magnitude(b, y))
            && self.either(angle, Op::Mul).any(|[ratio, polynomial]| {
                let product = self.with_float(polynomial, Op::Add, ATAN[0]);
                let mut squares = product.into_iter().flat_map(|it| self.either(it, Op::Mul));
                is_ratio(ratio)
                    && squares.any(|[square, _]| {
                        self.operands(square, Op::Mul) == Some([ratio; 2])
                            && self.is_polynomial(polynomial, square, &ATAN)
                    })
            })
    }

    /// The first step of `atan`, likewise.
    pub(super) fn arctangent_of_positive(&self, angle: Id, term: Id) -> Found {
        let [one, y] = self.operands(self.mirrors(term, angle, FRAC_PI_2)?, Op::Less)?;
        let is_atan = self.is_float(one, 1.0) && self.sums_to_first_quadrant([angle, term], y, one);
        is_atan.then(|| (Kind::Op(Op::Atan), [y][..].into()))
    }

    pub(super) fn arctangent(&self, test: Id, negated: Id, angle: Id) -> Found {
        (self.operands(negated, Op::Neg)? == [angle]).then_some(())?;
        let least = |test| {
            self.either(self.sign_test(test, Op::Less).map_or(test, |it| it[0]), Op::Min)
                .filter(move |_| self.sign_test(test, Op::Less).is_some())
        };
        if let Some([y, _]) = least(test).find(|&[y, one]| {
            self.is_float(one, 1.0)
                && self.operands(angle, Op::Atan).is_some_and(|[it]| self.is_magnitude(it, y))
        }) {
            return Some((Kind::Op(Op::Atan), [y][..].into()));
        }
        let (turned, x) = self.either(angle, Op::Add).find_map(|[turn, rest]| {
            let [test, half_turn, zero] = self.operands(turn, Op::Select)?;
            let is_turn = self.is_float(half_turn, -PI) && self.is_float(zero, 0.0);
            Some((rest, self.sign_test(test, Op::Less).filter(|_| is_turn)?[0]))
        })?;
        self.either(test, Op::And).find_map(|[below, above]| {
            let [y, _] = least(below).find(|&[_, it]| it == x)?;
            let [_, most] = self.sign_test(above, Op::LessEqual)?;
            let is_atan2 = self.either(most, Op::Max).any(|it| it == [y, x])
                && self.is_first_quadrant(turned, y, x);
            is_atan2.then(|| (Kind::Op(Op::Atan2), [y, x][..].into()))
        })
    }
}
