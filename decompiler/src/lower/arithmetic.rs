//! Operators and built-in functions. Where a language promises less than Direct3D and the ranges do
//! not make up for it, a mask or a helper function does.

use super::Lowerer;
use crate::{
    Language::{self, Glsl, Hlsl, Wgsl},
    Result,
    graph::{Id, Intrinsic, Kind, Wide},
    tree::{Expr, Form, Scalar},
};
use ir::{Derivative, Double, Grain, Number, Op, Range};

const INT_END: f32 = 2_147_483_648.0;

pub(super) fn operator(op: Op, is_logic: bool) -> Option<&'static str> {
    Some(match op {
        Op::And if is_logic => "&&",
        Op::Or if is_logic => "||",
        Op::Xor if is_logic => "!=",
        Op::Add | Op::IAdd => "+",
        Op::Mul | Op::IMul => "*",
        Op::Div | Op::UDiv => "/",
        Op::URem => "%",
        Op::And => "&",
        Op::Or => "|",
        Op::Xor => "^",
        Op::Less | Op::ILess | Op::ULess => "<",
        Op::LessEqual => "<=",
        Op::Equal | Op::IEqual => "==",
        _ => return None,
    })
}

/// A function's names in HLSL, WGSL and GLSL.
pub(super) fn function(kind: Kind) -> Option<[&'static str; 3]> {
    use {Intrinsic as I, Kind::Call, Kind::Op as Plain};
    Some(match kind {
        Plain(Op::Min | Op::IMin | Op::UMin) => ["min"; 3],
        Plain(Op::Max | Op::IMax | Op::UMax) => ["max"; 3],
        Plain(Op::Saturate) => ["saturate"; 3],
        Plain(Op::Rsq) => ["rsqrt", "inverseSqrt", "inversesqrt"],
        Plain(Op::Fract) => ["frac", "fract", "fract"],
        Plain(Op::Round) => ["round", "round", "roundEven"],
        Plain(
            op @ (Op::Sqrt
            | Op::Exp2
            | Op::Log2
            | Op::Sin
            | Op::Cos
            | Op::Asin
            | Op::Acos
            | Op::Atan),
        ) => [op.into(); 3],
        Plain(op @ (Op::Floor | Op::Ceil | Op::Trunc)) => [op.into(); 3],
        Plain(Op::Atan2) => ["atan2", "fxc_atan2", "fxc_atan2"],
        Plain(Op::CountBits) => ["countbits", "countOneBits", "bitCount"],
        Plain(Op::ReverseBits) => ["reversebits", "reverseBits", "bitfieldReverse"],
        Plain(Op::LowestBit) => ["firstbitlow", "firstTrailingBit", "findLSB"],
        Plain(Op::HighestBit) => ["firstbithigh", "firstLeadingBit", "findMSB"],
        Plain(Op::UMulHigh) => ["mul_high"; 3],
        Plain(Op::IMulHigh) => ["mul_high_signed"; 3],
        Plain(Op::ToHalf) => ["f32tof16", "to_half", "to_half"],
        Plain(Op::FromHalf) => ["f16tof32", "from_half", "from_half"],
        Plain(Op::Derivative(Derivative { axis, grain })) => match (axis, grain) {
            (0, Grain::Either) => ["ddx", "dpdx", "dFdx"],
            (0, Grain::Coarse) => ["ddx_coarse", "dpdxCoarse", "dFdxCoarse"],
            (0, Grain::Fine) => ["ddx_fine", "dpdxFine", "dFdxFine"],
            (_, Grain::Either) => ["ddy", "dpdy", "dFdy"],
            (_, Grain::Coarse) => ["ddy_coarse", "dpdyCoarse", "dFdyCoarse"],
            (_, Grain::Fine) => ["ddy_fine", "dpdyFine", "dFdyFine"],
        },
        Call(I::Pow) => ["pow"; 3],
        Call(I::Exp) => ["exp"; 3],
        Call(I::Log) => ["log"; 3],
        Call(I::Tan) => ["tan"; 3],
        Call(I::Lerp) => ["lerp", "mix", "mix"],
        Call(I::Clamp) => ["clamp"; 3],
        Call(I::Step) => ["step"; 3],
        Call(I::Smoothstep) => ["smoothstep"; 3],
        Call(I::Sign) => ["sign"; 3],
        Call(I::Fmod) => ["fmod"; 3],
        Call(I::IAbs) => ["abs"; 3],
        _ => return None,
    })
}

impl Lowerer<'_> {
    /// What a pack computes, and a name for it.
    pub(super) fn operation(&mut self, lanes: &[Id]) -> Result<(Expr, Option<String>)> {
        let node = &self.graph[lanes[0]];
        let (operands, float) = (&node.operands[..], Scalar::Float.times(1));
        let (value, hint) = match node.kind {
            Kind::Read(place) => return Ok((self.read(lanes)?, self.name_for(place))),
            Kind::Lane(wide, _) => {
                let (value, hint) = self.wide(wide, operands)?;
                let lane = |&it: &Id| self.graph[it].kind.lane();
                return Ok((value.swizzle(&Vec::from_iter(lanes.iter().map(lane))), hint));
            }
            Kind::Call(Intrinsic::Length) => {
                (Expr::text(float, "length($0)", [self.floats(operands)?]), Some("len"))
            }
            Kind::Op(Op::Dot) => {
                let graph = self.graph;
                let dot = |&id: &Id| {
                    Ok(Expr::text(float, "dot($0, $1)", self.two_vectors(&graph[id].operands)?))
                };
                let value = Expr::construct(lanes.iter().map(dot).collect::<Result<_>>()?);
                let is_square = operands.starts_with(&operands[operands.len() / 2..]);
                (value, is_square.then_some("len_sq"))
            }
            Kind::Call(Intrinsic::Element) => {
                let (vector, index) = operands.split_at(operands.len() - 1);
                (
                    Expr::new(float, Form::Element, [self.floats(vector)?, self.integers(index)?]),
                    None,
                )
            }
            Kind::Op(Op::Input(_)) => (self.input(lanes)?, None),
            Kind::Op(Op::IsMapped) if self.excerpt.is_none() => {
                (self.is_mapped(operands[0])?, Some("is_mapped"))
            }
            Kind::Op(Op::Previous) => (self.vector(operands, Scalar::Uint)?, None),
            Kind::Op(Op::Query(view, query)) => (self.query(view, query)?, Some("count")),
            _ => (self.lanewise(lanes)?, None),
        };
        Ok((value, hint.map(String::from)))
    }

    fn two_vectors(&mut self, operands: &[Id]) -> Result<Vec<Expr>> {
        operands.chunks(operands.len() / 2).map(|it| self.floats(it)).collect()
    }

    fn wide(&mut self, wide: Wide, operands: &[Id]) -> Result<(Expr, Option<String>)> {
        let half = Scalar::Float.times(operands.len() / 2);
        let (value, hint) = match wide {
            Wide::Sample(it) => {
                return Ok((self.sample(it, operands)?, Some(self.texel_name(it.texture))));
            }
            Wide::Texel(it) => return self.texel(it.memory, operands),
            Wide::Size(view) => (self.size(view, operands[0])?, Some("size")),
            Wide::Double(op) => (self.double(op, operands)?, None),
            Wide::Product(it) => (self.product(it, operands)?, Some("transformed")),
            Wide::Normalize => (
                Expr::text(
                    Scalar::Float.times(operands.len()),
                    "normalize($0)",
                    [self.floats(operands)?],
                ),
                Some("dir"),
            ),
            Wide::Cross => (Expr::text(half, "cross($0, $1)", self.two_vectors(operands)?), None),
            Wide::Reflect => (
                Expr::text(half, "reflect($0, $1)", self.two_vectors(operands)?),
                Some("reflected"),
            ),
        };
        Ok((value, hint.map(String::from)))
    }

    fn lanewise(&mut self, lanes: &[Id]) -> Result<Expr> {
        let (node, language) = (&self.graph[lanes[0]], self.language);
        let own = node.scalar.unwrap_or(Scalar::Uint);
        let ty = own.times(lanes.len());
        let mut operands = Vec::new();
        for at in 0..node.operands.len() {
            let column = self.column(lanes, at);
            let scalar = match (node.kind, at) {
                (Kind::Op(Op::Select), 0) => Scalar::Bool,
                (Kind::Op(Op::Pick), 0) | (Kind::Op(Op::Shl | Op::UShr | Op::IShr), 1) => {
                    Scalar::Uint
                }
                (Kind::Op(Op::IEqual), _) => match self.tested_condition(lanes) {
                    Some(condition) => {
                        return Ok(self.vector(&[condition], Scalar::Bool)?.unary("!"));
                    }
                    None => self.integer_type(&node.operands),
                },
                _ => node.wants(at, &self.module.resources).unwrap_or(own),
            };
            operands.push(self.vector(&column, scalar)?);
        }
        // An excerpt may be of a port, which has no helpers.
        let all = |at: usize, test: fn(&Range) -> bool| {
            self.excerpt.is_some()
                || lanes.iter().all(|&it| test(&self.graph[self.graph[it].operands[at]].range))
        };
        let is_exact = |at, test| language == Hlsl || all(at, test);
        let op = match node.kind {
            Kind::Op(op) => op,
            Kind::Call(Intrinsic::IDiv) => Op::Div,
            Kind::Call(Intrinsic::IRem | Intrinsic::Modulo) => Op::URem,
            _ => Op::Undefined,
        };

        let call = match op {
            Op::Div
                if node.kind != Kind::Op(op) && !is_exact(1, |it| it.integers.signed[0] > 0) =>
            {
                "signed_quotient"
            }
            // Vulkan has no remainder of a negative number.
            Op::URem if node.kind == Kind::Call(Intrinsic::IRem) && !is_exact(0, |_| false) => {
                "signed_remainder"
            }
            Op::ToInt
                if !is_exact(0, |it| it.floats.is_finite() && it.floats.magnitude() < INT_END) =>
            {
                "to_int"
            }
            Op::ToUint
                if !is_exact(0, |it| {
                    it.floats.is_finite() && it.floats.low > -1.0 && it.floats.high < INT_END
                }) =>
            {
                "to_uint"
            }
            Op::UDiv if !is_exact(1, |it| it.integers.unsigned[0] > 0) => "quotient",
            Op::URem if !is_exact(1, |it| it.integers.unsigned[0] > 0) => "remainder",
            Op::ToInt | Op::ToUint | Op::FromInt | Op::FromUint => {
                return Ok(Expr::new(ty, Form::Convert, operands));
            }
            Op::Shl | Op::UShr | Op::IShr => {
                let is_short = all(1, |it| it.integers.unsigned[1] < 32);
                return Ok(shift(op, operands, is_short, language));
            }
            Op::Rcp if language == Hlsl && self.module.has_rcp => "rcp",
            Op::Rcp => return Ok(Expr::literal(ty, 1f32.to_bits()).binary("/", operands.remove(0))),
            Op::Select => return Ok(Expr::new(ty, Form::Select, operands)),
            Op::Pick => return Ok(self.pick(operands)),
            _ if let Some(operator) = operator(op, own == Scalar::Bool) => {
                let (second, first) = (operands.remove(1), operands.remove(0));
                return Ok(first.binary(operator, second));
            }
            Op::Atan2 if self.excerpt.is_some() => op.into(),
            _ => function(node.kind).map_or(op.into(), |names| names[language as usize]),
        };
        // Some functions give an `int`, whatever they take.
        let gives_int =
            matches!((call, language), ("sign", Hlsl) | ("bitCount" | "findLSB" | "findMSB", Glsl));
        let result = self.helpers.call(
            language,
            call,
            if gives_int { ty.of(Scalar::Int) } else { ty },
            operands,
        );
        Ok(if gives_int { Expr::new(ty, Form::Convert, [result]) } else { result })
    }

    /// The condition that a lone equality compares with zero.
    fn tested_condition(&self, lanes: &[Id]) -> Option<Id> {
        let [word, zero] =
            self.graph.operands(*lanes.first().filter(|_| lanes.len() == 1)?, Op::IEqual)?;
        (self.graph[word].scalar == Some(Scalar::Bool) && self.graph.literal(zero) == Some(0))
            .then_some(word)
    }

    /// One of several values, from an array of them that a helper function builds.
    fn pick(&mut self, mut operands: Vec<Expr>) -> Expr {
        if operands[0].form == Form::Splat {
            operands[0] = operands[0].operands.remove(0);
        }
        let (ty, count) = (operands[1].ty, operands.len() - 1);
        let list = Vec::from_iter((1..=count).map(|at| format!("${at}"))).join(", ");
        match self.language {
            Hlsl => Expr::text(
                ty,
                format!("{}($0, {list})", self.helpers.hlsl_pick(ty, count)),
                operands,
            ),
            Wgsl => Expr::text(ty, format!("array<$T, {count}>({list})[$0]"), operands),
            Glsl => Expr::text(ty, format!("$T[]({list})[$0]"), operands),
        }
    }

    /// An operation on doubles, each of which is kept as two words.
    fn double(&mut self, op: Double, operands: &[Id]) -> Result<Expr> {
        let language = self.language;
        if language == Wgsl {
            return language.lacks("doubles");
        }
        let words = Scalar::Uint.times(2);
        let mut values = Vec::new();
        for pair in operands.chunks(2) {
            values.push(match (op, language) {
                (Double::From(number), _) => self.vector(pair, number.into())?,
                (_, Hlsl) => Expr::text(
                    words,
                    "asdouble($0, $1)",
                    [
                        self.vector(&pair[..1], Scalar::Uint)?,
                        self.vector(&pair[1..], Scalar::Uint)?,
                    ],
                ),
                _ => Expr::text(words, "packDouble2x32($0)", [self.vector(pair, Scalar::Uint)?]),
            });
        }
        let helper = match (op, language) {
            (Double::To(Number::Int), Glsl) => Some(("double_to_int", Scalar::Int.times(1))),
            (Double::To(Number::Uint), Glsl) => Some(("double_to_uint", Scalar::Uint.times(1))),
            _ => None,
        };
        if let Some((name, ty)) = helper {
            return Ok(self.helpers.call(language, name, ty, values));
        }
        let (text, other) = match op {
            Double::Add => ("$0 + $1", None),
            Double::Mul => ("$0 * $1", None),
            Double::Div => ("$0 / $1", None),
            Double::Fma => ("fma($0, $1, $2)", None),
            Double::Min => ("min($0, $1)", None),
            Double::Max => ("max($0, $1)", None),
            Double::From(_) => ("double($0)", None),
            Double::Less => ("($0 < $1)", Some(Scalar::Bool)),
            Double::LessEqual => ("($0 <= $1)", Some(Scalar::Bool)),
            Double::Equal => ("($0 == $1)", Some(Scalar::Bool)),
            Double::To(number) => ("$T($0)", Some(number.into())),
        };
        Ok(match other {
            Some(scalar) => Expr::text(scalar.times(1), text, values),
            None => Expr::text(
                words,
                format!("{}({text})", self.helpers.words_of_double(language)),
                values,
            ),
        })
    }
}

/// Direct3D and WGSL shift by the low five bits of the count, but WGSL refuses a longer literal.
fn shift(op: Op, mut operands: Vec<Expr>, is_short: bool, language: Language) -> Expr {
    let (mut count, value) = (operands.remove(1), operands.remove(0));
    if count.is_literal() {
        count.each_mut(&mut |it| {
            if let Form::Literal(bits) = &mut it.form {
                *bits %= 32;
            }
        });
    } else if language == Glsl && !is_short {
        let mask = Expr::literal(count.ty, 31);
        count = count.binary("&", mask);
    }
    value.binary(if op == Op::Shl { "<<" } else { ">>" }, count)
}
