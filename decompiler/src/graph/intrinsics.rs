//! Finds the intrinsic functions that FXC expanded. They may round in another way than their parts.

use super::{Buffer, Graph, Id, Ids, Intrinsic, Kind, Place, Wide, raise::Raiser};
use crate::Language;
use ir::Op;
use std::f32::consts::{LN_2, LOG2_E};

pub(super) type Found = Option<(Kind, Ids)>;

fn call(function: Intrinsic, operands: &[Id]) -> Found {
    Some((Kind::Call(function), operands.into()))
}

impl Raiser<'_> {
    pub(super) fn intrinsic(&mut self, op: Op, operands: &[Id]) -> Option<Id> {
        let (kind, operands) = match (op, operands) {
            (Op::Exp2, &[x]) => self.power(x),
            (Op::Sqrt, &[x]) => call(Intrinsic::Length, self.squared(x)?),
            (Op::FromInt, &[x]) => self.sign(x),
            (Op::Div, &[sine, cosine]) => {
                let angle = self.operands::<1>(sine, Op::Sin)?;
                call(Intrinsic::Tan, &angle)
                    .filter(|_| self.operands(cosine, Op::Cos) == Some(angle))
            }
            (Op::Dot, _) => self.lane_by_index(operands).or_else(|| self.matrix_dot(operands)),
            (Op::Select, &[test, yes, no]) => {
                self.step(test, yes, no).or_else(|| self.arctangent(test, yes, no))
            }
            (Op::Add, &[a, b]) => {
                self.matrix_sum(a, b).or_else(|| self.sum(a, b)).or_else(|| self.sum(b, a))
            }
            (Op::Mul, &[a, b]) => self.product(a, b).or_else(|| self.product(b, a)),
            (Op::Min, &[a, b]) => self.clamp(a, b),
            _ => None,
        }?;
        Some(self.add(kind, &operands))
    }

    fn sum(&self, a: Id, b: Id) -> Found {
        self.lerp(a, b)
            .or_else(|| self.reflect(a, b))
            .or_else(|| self.arccosine(a, b))
            .or_else(|| self.arctangent_of_positive(a, b))
    }

    /// FXC indexes a vector by a dot product with a row of the identity. An infinite lane then
    /// spoils the others, as it would not in another language.
    fn lane_by_index(&self, operands: &[Id]) -> Found {
        let (vector, row) = operands.split_at(operands.len() / 2);
        let &[index] = &self[row[0]].operands[..] else { return None };
        let is_unit = |(lane, &id): (usize, &Id)| {
            let place =
                Place { buffer: Buffer::Table, offset: 4 * lane as i64, strides: [16, 0, 0] };
            let unit = [0, 1, 2, 3].map(|at| f32::from(at == lane).to_bits());
            (self[id].kind, &self[id].operands[..]) == (Kind::Read(place), &[index])
                && self.resources.table.get(lane) == Some(&unit)
        };
        call(Intrinsic::Element, &[vector, &[index]].concat())
            .filter(|_| self.language == Language::Hlsl && row.iter().enumerate().all(is_unit))
    }

    fn product(&mut self, a: Id, b: Id) -> Found {
        match self.operands(a, Op::Log2) {
            Some([x]) if self.is_float(b, LN_2) => call(Intrinsic::Log, &[x]),
            _ => self
                .normalize(a, b)
                .or_else(|| self.fmod(a, b))
                .or_else(|| self.modulo(a, b))
                .or_else(|| self.smoothstep(a, b))
                .or_else(|| self.arccosine_of_positive(a, b)),
        }
    }

    /// HLSL's `%`, which FXC expands in another way than `fmod`.
    fn modulo(&self, fraction: Id, signed: Id) -> Found {
        let [test, y, opposite] =
            self.operands(signed, Op::Select).filter(|_| self.language == Language::Hlsl)?;
        let [_, product] =
            self.sign_test(test, Op::LessEqual).filter(|_| self.are_opposite(y, opposite))?;
        let [x, _] = self.either(product, Op::Mul).find(|it| it[1] == y)?;
        let [_, scale] = self
            .either(self.operands::<1>(fraction, Op::Fract)?[0], Op::Mul)
            .find(|it| it[0] == x)?;
        let is_reciprocal = match (self.operands(scale, Op::Select), self.operands(scale, Op::Div))
        {
            (Some([same, up, down]), _) => {
                same == test
                    && self.are_opposite(up, down)
                    && self.is_float(up, f32::from_bits(self.literal(y)?).recip())
            }
            (_, Some([one, divisor])) => self.is_float(one, 1.0) && divisor == signed,
            _ => false,
        };
        call(Intrinsic::Modulo, &[x, y]).filter(|_| is_reciprocal)
    }

    /// Elsewhere `clamp` is undefined for bounds in the wrong order.
    fn clamp(&self, raised: Id, high: Id) -> Found {
        let [x, low] = self.operands(raised, Op::Max)?;
        let is_ordered = self[low].range.floats.high <= self[high].range.floats.low;
        call(Intrinsic::Clamp, &[x, low, high]).filter(|_| {
            is_ordered
                || self.language == Language::Hlsl && self[low].is_free() && self[high].is_free()
        })
    }

    /// Where the bounds cannot be told or stated, they are 0 and 1, and the ramp is the operand.
    fn smoothstep(&mut self, square: Id, falling: Id) -> Found {
        let t = self.with_float(self.with_float(falling, Op::Add, 3.0)?, Op::Mul, -2.0)?;
        (self.operands(square, Op::Mul)? == [t, t]).then_some(())?;
        let [ramp] = self.operands(t, Op::Saturate)?;
        let between = self.either(ramp, Op::Mul).find_map(|[scale, offset]| {
            let [one, range] = self.operands(scale, Op::Div)?;
            let [high, low] = self.difference(range)?;
            let [x, same_low] = self.difference(offset)?;
            (self.is_float(one, 1.0) && low == same_low).then_some([low, high, x])
        });
        // Elsewhere the function is undefined for bounds in the wrong order.
        let between = between
            .filter(|_| self.language == Language::Hlsl)
            .or_else(|| self.literal_bounds(ramp));
        call(
            Intrinsic::Smoothstep,
            &between.unwrap_or_else(|| [self.word(0), self.float(1.0), ramp]),
        )
    }

    /// FXC folds the distance between literal bounds into a factor.
    fn literal_bounds(&mut self, ramp: Id) -> Option<[Id; 3]> {
        let number = |id| self.literal(id).map(f32::from_bits);
        let with_number = |id, op| self.either(id, op).find_map(|[a, b]| Some((a, number(b)?)));
        let (offset, scale) = with_number(ramp, Op::Mul)?;
        let (x, low) = with_number(offset, Op::Add).map_or((offset, 0.0), |(x, it)| (x, -it));
        // FXC does that in doubles, on the decimals of the source.
        let decimal = low.to_string().parse::<f64>().ok()?;
        let high = ((decimal + f64::from(scale).recip()) * 1e4).round() / 1e4;
        let is_near = ((high as f32 - low) * scale - 1.0).abs() <= 4.0 * f32::EPSILON;
        (scale > 0.0 && is_near && (high - decimal).recip() as f32 == scale)
            .then(|| [self.float(low), self.float(high as f32), x])
    }
}

impl Graph {
    pub(super) fn difference(&self, id: Id) -> Option<[Id; 2]> {
        self.either(id, Op::Add).find_map(|[a, b]| Some([a, self.operands::<1>(b, Op::Neg)?[0]]))
    }

    /// The vector whose dot product with itself this is.
    fn squared(&self, id: Id) -> Option<&[Id]> {
        let (a, b) = self[id].operands.split_at(self[id].operands.len() / 2);
        (self[id].kind == Kind::Op(Op::Dot) && a == b).then_some(a)
    }

    fn power(&self, exponent: Id) -> Found {
        if let Some(x) = self.with_float(exponent, Op::Mul, LOG2_E) {
            return call(Intrinsic::Exp, &[x]);
        }
        let mut factors = self.either(exponent, Op::Mul);
        factors
            .find_map(|[log, y]| call(Intrinsic::Pow, &[self.operands::<1>(log, Op::Log2)?[0], y]))
    }

    fn normalize(&self, scale: Id, x: Id) -> Found {
        let vector = self.squared(self.operands::<1>(scale, Op::Rsq)?[0])?;
        let lane = vector.iter().position(|&it| it == x)?;
        Some((Kind::Lane(Wide::Normalize, lane as u8), vector.into()))
    }

    fn lerp(&self, step: Id, from: Id) -> Found {
        self.either(step, Op::Mul).find_map(|[t, range]| {
            let [to, _] =
                self.either(range, Op::Add).find(|&[_, it]| self.are_opposite(it, from))?;
            let is_scale =
                self.literal(t).is_some_and(|it| !(0.0..1.0).contains(&f32::from_bits(it)));
            call(Intrinsic::Lerp, &[from, to, t]).filter(|_| !is_scale)
        })
    }

    fn reflect(&self, step: Id, incident: Id) -> Found {
        let [step] = self.operands(step, Op::Neg)?;
        self.either(step, Op::Mul).find_map(|[twice, normal]| {
            let dot = &self[self.with_float(twice, Op::Mul, 2.0)?];
            let (a, b) = dot.operands.split_at(dot.operands.len() / 2);
            [(a, b), (b, a)].into_iter().find_map(|(a, b)| {
                let lane = a.iter().zip(b).position(|pair| pair == (&incident, &normal))?;
                let operands = a.iter().chain(b).copied().collect();
                (dot.kind == Kind::Op(Op::Dot))
                    .then_some((Kind::Lane(Wide::Reflect, lane as u8), operands))
            })
        })
    }

    fn step(&self, test: Id, yes: Id, no: Id) -> Found {
        let operands = self.operands::<2>(test, Op::LessEqual)?;
        call(Intrinsic::Step, &operands)
            .filter(|_| self.is_float(yes, 1.0) && self.is_float(no, 0.0))
    }

    fn sign(&self, sum: Id) -> Found {
        self.either(sum, Op::IAdd).find_map(|[above, below]| {
            let [zero, x] = self.operands(self.operands::<1>(above, Op::INeg)?[0], Op::Less)?;
            let is_sign = self.is_float(zero, 0.0) && self.operands(below, Op::Less)? == [x, zero];
            call(Intrinsic::Sign, &[x]).filter(|_| is_sign)
        })
    }

    /// The value that a condition compares with its own opposite.
    pub(super) fn sign_test(&self, test: Id, op: Op) -> Option<[Id; 2]> {
        self.operands(test, op).filter(|&[a, b]| self.are_opposite(a, b))
    }

    fn fmod(&self, fraction: Id, divisor: Id) -> Found {
        let [test, positive, negative] = self.operands(fraction, Op::Select)?;
        let [_, quotient] = self.sign_test(test, Op::LessEqual)?;
        let by_literal =
            || self.with_float(quotient, Op::Mul, f32::from_bits(self.literal(divisor)?).recip());
        let x = self
            .operands(quotient, Op::Div)
            .filter(|&[_, it]| it == divisor)
            .map(|it| it[0])
            .or_else(by_literal)?;
        let [magnitude] = self.operands(positive, Op::Fract)?;
        let is_fmod = self.are_opposite(positive, negative)
            && self.operands(magnitude, Op::Abs)? == [quotient];
        call(Intrinsic::Fmod, &[x, divisor]).filter(|_| is_fmod)
    }
}
