//! The 32 bits in one lane of a register, and the SPIR-V results that stand for them.
//!
//! DXBC is untyped and flushes denormals at every float operation; SPIR-V is typed and may not
//! flush at all. A [`Value`] remembers each form that it has been converted to, and whether it can
//! be a denormal, so that no cast or flush is emitted twice or for nothing.

use super::writer::{Arg, FLOAT, INT, Id, UINT, Writer};
use super::{Flush, LiftOptions};
use d3d11::Scalar;
use spirv::Op;

pub const SIGN: u32 = 0x8000_0000;
pub const EXPONENT: u32 = 0x7F80_0000;
pub const MANTISSA: u32 = 0x007F_FFFF;

/// An index into [`Values`]. It lasts until [`Values::forget`].
#[derive(Clone, Copy, Debug)]
pub struct Value(u32);

impl Value {
    pub const ZERO: Self = Self(0);
}

/// The lanes of a register. Those that an instruction does not use are zero.
pub type Lanes = [Value; 4];

pub const ZEROS: Lanes = [Value::ZERO; 4];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Any bits.
    Unknown,
    /// Known not to be a denormal.
    Normal,
    /// A float result whose flush has not been emitted yet.
    Owed,
    /// All ones or all zeros.
    Mask,
    Literal(u32),
}

#[derive(Clone, Copy)]
pub struct Forms {
    kind: Kind,
    bits: Id,
    float: Id,
    /// The float as arithmetic sees it, where `float` may be a denormal.
    flushed: Id,
    /// Whether any bit is set.
    truth: Id,
}

impl Forms {
    const fn new(kind: Kind) -> Self {
        Self { kind, bits: Id::NONE, float: Id::NONE, flushed: Id::NONE, truth: Id::NONE }
    }
}

/// The values that the block being written can use.
pub struct Values<'a> {
    pub w: &'a Writer,
    flush: Flush,
    forms: &'a mut Vec<Forms>,
    inlines_flushes: bool,
    /// What the first flush declares: constants if it is inline, and else a function.
    flush_masks: [Id; 3],
    flush_function: Id,
}

/// Making values.
impl<'a> Values<'a> {
    pub fn new(w: &'a Writer, options: &LiftOptions, forms: &'a mut Vec<Forms>) -> Self {
        let (flush, inlines_flushes) = (options.flush, options.inline_flushes);
        let (flush_masks, flush_function) = Default::default();
        let mut values = Self { w, flush, forms, inlines_flushes, flush_masks, flush_function };
        values.forget();
        values
    }

    /// Drops every value, as what follows may be reached without passing their definitions.
    pub fn forget(&mut self) {
        self.forms.clear();
        self.literal(0);
    }

    #[inline]
    fn push(&mut self, forms: Forms) -> Value {
        self.forms.push(forms);
        Value(self.forms.len() as u32 - 1)
    }

    #[inline]
    pub fn literal(&mut self, bits: u32) -> Value {
        self.push(Forms::new(Kind::Literal(bits)))
    }

    /// An integer, or bits of no known type.
    #[inline]
    pub fn untyped(&mut self, bits: Id) -> Value {
        self.push(Forms { bits, ..Forms::new(Kind::Unknown) })
    }

    /// Bits that are not a denormal if `normal`.
    pub fn untyped_if_normal(&mut self, bits: Id, normal: bool) -> Value {
        self.push(Forms { bits, ..Forms::new(if normal { Kind::Normal } else { Kind::Unknown }) })
    }

    /// What was read from an input or a resource, to be passed on untouched.
    pub fn loaded(&mut self, scalar: Scalar, id: Id) -> Value {
        match scalar {
            Scalar::Float => self.push(Forms { float: id, ..Forms::new(Kind::Unknown) }),
            Scalar::Int => self.untyped(self.w.bitcast(UINT, id)),
            Scalar::Uint => self.untyped(id),
        }
    }

    /// A float that cannot be a denormal.
    #[inline]
    pub fn normal(&mut self, float: Id) -> Value {
        self.push(Forms { float, flushed: float, ..Forms::new(Kind::Normal) })
    }

    /// The result of float arithmetic on flushed operands.
    #[inline]
    pub fn computed(&mut self, float: Id) -> Value {
        if self.flush == Flush::Everything { self.owed(float) } else { self.normal(float) }
    }

    /// A float that must be flushed, whatever the driver does to arithmetic.
    #[inline]
    pub fn owed(&mut self, float: Id) -> Value {
        let kind = if self.flush == Flush::Nothing { Kind::Normal } else { Kind::Owed };
        self.push(Forms { float, ..Forms::new(kind) })
    }

    /// All ones where `truth` holds.
    pub fn mask(&mut self, truth: Id) -> Value {
        self.push(Forms { truth, ..Forms::new(Kind::Mask) })
    }

    /// `then` where `truth` holds, else `otherwise`, with its bits untouched.
    pub fn select(&mut self, truth: Id, then: Value, otherwise: Value) -> Value {
        let is_float = |value| match self[value] {
            Forms { kind: Kind::Owed, .. } => true,
            // NVIDIA quiets a signalling NaN that is selected as a float.
            Forms { kind: Kind::Literal(bits), .. } => {
                self.is_normal(value) && bits & !SIGN <= EXPONENT
            }
            Forms { float, .. } => float != Id::NONE && self.is_normal(value),
        };
        let normal = self.is_normal(then) && self.is_normal(otherwise);
        let literals = self.as_literal(then).and(self.as_literal(otherwise));
        if is_float(then) && is_float(otherwise) && literals.is_none() {
            let chosen =
                self.w.select(FLOAT, truth, self.unflushed(then), self.unflushed(otherwise));
            return if normal { self.normal(chosen) } else { self.owed(chosen) };
        }
        let chosen = self.w.select(UINT, truth, self.bits(then), self.bits(otherwise));
        self.untyped_if_normal(chosen, self.is_normal(then) && self.is_normal(otherwise))
    }
}

/// Using values.
impl Values<'_> {
    #[inline]
    pub fn as_literal(&self, value: Value) -> Option<u32> {
        match self[value].kind {
            Kind::Literal(bits) => Some(bits),
            _ => None,
        }
    }

    /// Whether it is an immediate whose magnitude is at least `least`.
    #[inline]
    pub fn is_literal_from(&self, value: Value, least: f32) -> bool {
        self.as_literal(value).is_some_and(|bits| bits & !SIGN >= least.to_bits())
    }

    pub fn is_mask(&self, value: Value) -> bool {
        self[value].kind == Kind::Mask
    }

    /// Whether flushing [`Self::unflushed`] would change nothing.
    #[inline]
    pub fn is_normal(&self, value: Value) -> bool {
        match self[value].kind {
            Kind::Normal | Kind::Mask => true,
            Kind::Literal(bits) => bits & EXPONENT != 0 || bits & MANTISSA == 0,
            Kind::Unknown | Kind::Owed => false,
        }
    }

    /// Its bits, as an unsigned integer.
    #[inline]
    pub fn bits(&mut self, value: Value) -> Id {
        match self[value].bits {
            Id::NONE => self.make_bits(value),
            bits => bits,
        }
    }

    #[inline(never)]
    fn make_bits(&mut self, value: Value) -> Id {
        let (w, forms) = (self.w, self[value]);
        let bits = match forms.kind {
            Kind::Literal(bits) => bits.id(w),
            Kind::Mask => w.select(UINT, forms.truth, u32::MAX, 0),
            Kind::Unknown | Kind::Normal => w.bitcast(UINT, forms.float),
            Kind::Owed => {
                self[value] = self.flushed(value);
                return self.bits(value);
            }
        };
        self[value].bits = bits;
        bits
    }

    /// Its bits, as a float.
    pub fn float(&mut self, value: Value) -> Id {
        let forms = self[value];
        if forms.kind == Kind::Owed {
            return self.operand(value);
        } else if forms.float != Id::NONE {
            return forms.float;
        }
        let float = match forms.kind {
            Kind::Literal(bits) => self.w.constant(FLOAT, bits),
            _ => self.w.bitcast(FLOAT, self.bits(value)),
        };
        self[value].float = float;
        float
    }

    /// Its bits, as a `scalar`.
    pub fn typed(&mut self, scalar: Scalar, value: Value) -> Id {
        match scalar {
            Scalar::Float => self.float(value),
            Scalar::Int => self.w.bitcast(INT, self.bits(value)),
            Scalar::Uint => self.bits(value),
        }
    }

    /// The float that an arithmetic instruction takes it for.
    #[inline]
    pub fn operand(&mut self, value: Value) -> Id {
        match self[value].flushed {
            Id::NONE => self.make_operand(value),
            flushed => flushed,
        }
    }

    #[inline(never)]
    fn make_operand(&mut self, value: Value) -> Id {
        if self[value].kind == Kind::Owed {
            self[value] = self.flushed(value);
        }
        let flushed = if self.is_normal(value) || self.flush == Flush::Nothing {
            self.float(value)
        } else {
            let forms = self.flushed(value);
            if forms.float == Id::NONE { self.w.bitcast(FLOAT, forms.bits) } else { forms.float }
        };
        self[value].flushed = flushed;
        flushed
    }

    /// The float, flushed or not, for an instruction to which that makes no difference.
    #[inline]
    pub fn unflushed(&mut self, value: Value) -> Id {
        if self[value].kind == Kind::Owed { self[value].float } else { self.float(value) }
    }

    /// Whether any bit is set.
    pub fn truth(&mut self, value: Value) -> Id {
        if self[value].truth == Id::NONE {
            self[value].truth = self.w.test(Op::INotEqual, self.bits(value), 0);
        }
        self[value].truth
    }

    /// Emits a flush. Inline code gives bits, and the function a float.
    #[inline(always)]
    fn flushed(&mut self, value: Value) -> Forms {
        let (w, normal) = (self.w, Forms::new(Kind::Normal));
        if self.inlines_flushes {
            let Forms { kind, float, .. } = self[value];
            let bits = if kind == Kind::Owed { w.bitcast(UINT, float) } else { self.bits(value) };
            if self.flush_masks[0] == Id::NONE {
                self.flush_masks = w.flush_masks();
            }
            return Forms { bits: w.flush_bits(bits, self.flush_masks), ..normal };
        }
        if self.flush_function == Id::NONE {
            self.flush_function = w.flush_function();
        }
        let float = w.binary(Op::FunctionCall, FLOAT, self.flush_function, self.unflushed(value));
        Forms { float, flushed: float, ..normal }
    }
}

impl std::ops::Index<Value> for Values<'_> {
    type Output = Forms;

    #[inline]
    fn index(&self, value: Value) -> &Forms {
        &self.forms[value.0 as usize]
    }
}

impl std::ops::IndexMut<Value> for Values<'_> {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Forms {
        &mut self.forms[value.0 as usize]
    }
}
