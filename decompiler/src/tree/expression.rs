//! Typed expressions.

use super::LocalId;
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Scalar {
    Bool,
    Float,
    Int,
    Uint,
}

/// A scalar or a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub scalar: Scalar,
    pub width: u8,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub ty: Type,
    pub form: Form,
    pub operands: Vec<Expr>,
    /// The instruction that computes it.
    pub instruction: Option<u32>,
    pub reads_neighbours: bool,
    /// Whether it is part of a sample.
    pub samples: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// The bits of a scalar.
    Literal(u32),
    Local(LocalId),
    /// Text of the language, in which `$0` stands for the first operand and `$T` for the type. It
    /// needs no parentheses.
    Text(String),
    /// A function that works lane by lane.
    Call(&'static str),
    Swizzle(SmallVec<[u8; 4]>),
    /// \[vector, index\]
    Element,
    Construct,
    /// A scalar in every lane.
    Splat,
    /// The same number in another type.
    Convert,
    /// The same bits in another type.
    Bitcast,
    Unary(&'static str),
    Binary(&'static str),
    /// A matrix times a vector, or a vector times a matrix.
    Product,
    /// \[condition, if it holds, otherwise\]
    Select,
}

impl From<d3d11::Scalar> for Scalar {
    fn from(scalar: d3d11::Scalar) -> Self {
        match scalar {
            d3d11::Scalar::Float => Self::Float,
            d3d11::Scalar::Int => Self::Int,
            d3d11::Scalar::Uint => Self::Uint,
        }
    }
}

impl Scalar {
    pub fn times(self, width: usize) -> Type {
        Type { scalar: self, width: width as u8 }
    }
}

impl Type {
    pub fn of(self, scalar: Scalar) -> Self {
        Self { scalar, ..self }
    }
}

/// The test of order that holds for numbers where this one does not.
pub fn opposite(operator: &str) -> Option<&'static str> {
    let opposites = [("<", ">="), (">=", "<"), (">", "<="), ("<=", ">")];
    opposites.into_iter().find(|it| it.0 == operator).map(|it| it.1)
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        (self.ty, &self.form, &self.operands) == (other.ty, &other.form, &other.operands)
    }
}

impl Expr {
    pub fn new(ty: Type, form: Form, operands: impl Into<Vec<Self>>) -> Self {
        Self {
            ty,
            form,
            operands: operands.into(),
            instruction: None,
            reads_neighbours: false,
            samples: false,
        }
    }

    pub fn local(id: LocalId, ty: Type) -> Self {
        Self::new(ty, Form::Local(id), [])
    }

    pub fn text(ty: Type, text: impl Into<String>, operands: impl Into<Vec<Self>>) -> Self {
        Self::new(ty, Form::Text(text.into()), operands)
    }

    /// Text whose value is not used.
    pub fn effect(text: impl Into<String>, operands: impl Into<Vec<Self>>) -> Self {
        Self::text(Scalar::Bool.times(1), text, operands)
    }

    /// The same bits in every lane.
    pub fn literal(ty: Type, bits: u32) -> Self {
        Self::new(ty.scalar.times(1), Form::Literal(bits), []).splat(ty.width.into())
    }

    /// One vector of several parts.
    pub fn construct(mut parts: Vec<Self>) -> Self {
        let width = parts.iter().map(|it| usize::from(it.ty.width)).sum();
        match &parts[..] {
            [_] => parts.remove(0),
            _ => Self::new(parts[0].ty.scalar.times(width), Form::Construct, parts),
        }
    }

    pub fn splat(self, width: usize) -> Self {
        if width == 1 { self } else { Self::new(self.ty.scalar.times(width), Form::Splat, [self]) }
    }

    pub fn swizzle(self, lanes: &[u8]) -> Self {
        match lanes {
            _ if lanes.iter().copied().eq(0..self.ty.width) => self,
            [first, rest @ ..] if !rest.is_empty() && rest.iter().all(|it| it == first) => {
                self.swizzle(&[*first]).splat(lanes.len())
            }
            _ => Self::new(self.ty.scalar.times(lanes.len()), Form::Swizzle(lanes.into()), [self]),
        }
    }

    pub fn unary(self, operator: &'static str) -> Self {
        Self::new(self.ty, Form::Unary(operator), [self])
    }

    pub fn binary(self, operator: &'static str, other: Self) -> Self {
        let is_test = matches!(operator, "<" | "<=" | ">" | ">=" | "==" | "!=");
        Self::new(
            if is_test { self.ty.of(Scalar::Bool) } else { self.ty },
            Form::Binary(operator),
            [self, other],
        )
    }

    /// The same bits as another type. A condition is all ones or all zeros.
    pub fn cast(self, to: Scalar) -> Self {
        let ty = self.ty.of(to);
        match (self.ty.scalar, to) {
            (from, _) if from == to => self,
            _ if self.form == Form::Splat => self.only().cast(to).splat(ty.width.into()),
            (Scalar::Bool, Scalar::Float) | (Scalar::Float, Scalar::Bool) => {
                self.cast(Scalar::Uint).cast(to)
            }
            (Scalar::Bool, _) => Self::new(
                ty,
                Form::Select,
                [self, Self::literal(ty, u32::MAX), Self::literal(ty, 0)],
            ),
            (from, Scalar::Bool) => self.binary("!=", Self::literal(ty.of(from), 0)),
            (Scalar::Float, _) | (_, Scalar::Float) => Self::new(ty, Form::Bitcast, [self]),
            _ => Self::new(ty, Form::Convert, [self]),
        }
    }

    fn only(mut self) -> Self {
        self.operands.swap_remove(0)
    }

    pub fn as_local(&self) -> Option<LocalId> {
        match self.form {
            Form::Local(id) => Some(id),
            _ => None,
        }
    }

    pub fn is_literal(&self) -> bool {
        match self.form {
            Form::Splat | Form::Construct => self.operands.iter().all(Self::is_literal),
            _ => matches!(self.form, Form::Literal(_)),
        }
    }

    /// Whether it costs nothing to compute.
    pub fn is_trivial(&self) -> bool {
        let is_free = match &self.form {
            Form::Text(text) => self.operands.is_empty() && !text.contains('('),
            Form::Literal(_) | Form::Local(_) | Form::Swizzle(_) => true,
            Form::Splat | Form::Construct | Form::Unary(_) | Form::Bitcast => true,
            _ => false,
        };
        is_free && self.operands.iter().all(Self::is_trivial)
    }

    /// Whether it tests the order of floats, which a NaN fails either way round.
    pub fn orders_floats(&self) -> bool {
        matches!(self.form, Form::Binary("<" | "<=" | ">" | ">="))
            && self.operands[0].ty.scalar == Scalar::Float
    }

    /// Visits each part, before those in it.
    pub fn each(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        self.operands.iter().for_each(|it| it.each(visit));
    }

    /// Visits each part, after those in it.
    pub fn each_mut(&mut self, visit: &mut impl FnMut(&mut Self)) {
        self.operands.iter_mut().for_each(|it| it.each_mut(visit));
        visit(self);
    }

    pub fn locals(&self) -> Vec<LocalId> {
        let mut locals = Vec::new();
        self.each(&mut |it| locals.extend(it.as_local()));
        locals
    }

    /// About how many characters it takes.
    pub fn length(&self) -> usize {
        let own = match &self.form {
            Form::Text(text) => text.len().saturating_sub(2 * self.operands.len()),
            Form::Call(name) => name.len() + 2 * self.operands.len(),
            Form::Swizzle(lanes) => 1 + lanes.len(),
            Form::Splat | Form::Unary(_) | Form::Element => 1,
            Form::Literal(_) | Form::Local(_) | Form::Binary(_) | Form::Product => 4,
            Form::Construct | Form::Convert | Form::Bitcast | Form::Select => {
                5 + 2 * self.operands.len()
            }
        };
        own + self.operands.iter().map(Self::length).sum::<usize>()
    }
}
