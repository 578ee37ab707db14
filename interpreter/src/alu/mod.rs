//! Instructions that compute results from their sources alone.

pub mod double;
pub mod float;
mod integer;

use crate::{Value, Vector};
use float::{exactly, flush};
use std::array;
use translator::{Mask, Opcode};

type Sources = [Value; 4];

fn truth(holds: bool) -> u32 {
    if holds { u32::MAX } else { 0 }
}

#[inline(always)]
fn read(bits: u32) -> f32 {
    f32::from_bits(flush(bits))
}

/// Applies a function to the same component of the first `N` sources.
#[inline(always)]
fn words<const N: usize>(sources: &Sources, function: impl Fn([u32; N]) -> u32) -> Vector {
    Vector {
        bits: array::from_fn(|c| function(array::from_fn(|n| sources[n].vector.bits[c]))),
        undefined: array::from_fn(|c| {
            (1..N).fold(sources[0].vector.undefined[c], |why, n| {
                why.or(sources[n].vector.undefined[c])
            })
        }),
    }
}

#[inline(always)]
fn signed<const N: usize>(sources: &Sources, function: impl Fn([i32; N]) -> u32) -> Vector {
    words(sources, |bits| function(bits.map(u32::cast_signed)))
}

#[inline(always)]
fn from_floats<const N: usize>(sources: &Sources, function: impl Fn([f32; N]) -> u32) -> Vector {
    words(sources, |bits| function(bits.map(read)))
}

#[inline(always)]
fn floats<const N: usize>(sources: &Sources, function: impl Fn([f32; N]) -> f32) -> Vector {
    from_floats(sources, |values| flush(function(values).to_bits()))
}

/// For functions too slow to spend on components that are not written.
#[inline(always)]
fn costly(sources: &Sources, mask: Mask, function: impl Fn(f32) -> f32) -> Vector {
    let mut result = sources[0].vector;
    for c in mask.lanes() {
        result.bits[c] = flush(function(read(result.bits[c])).to_bits());
    }
    result
}

#[inline(always)]
fn dot<const N: usize>(sources: &Sources) -> Vector {
    let [a, b] = [&sources[0].vector, &sources[1].vector];
    let product = float::dot(&a.bits.map(read)[..N], &b.bits.map(read)[..N]);
    let undefined = (0..N).find_map(|c| a.undefined[c].or(b.undefined[c]));
    Vector { bits: [product.to_bits(); 4], undefined: [undefined; 4] }
}

/// Only the side that is picked need be defined.
#[inline(always)]
fn select(condition: &Vector, yes: &Vector, no: &Vector) -> Vector {
    let pick = |c: usize| if condition.bits[c] != 0 { yes } else { no };
    Vector {
        bits: array::from_fn(|c| pick(c).bits[c]),
        undefined: array::from_fn(|c| condition.undefined[c].or(pick(c).undefined[c])),
    }
}

/// FXC selects with `and` and `or`, where a defined `absorbing` word hides the other operand.
#[inline(always)]
fn logic(sources: &Sources, absorbing: u32, function: impl Fn([u32; 2]) -> u32) -> Vector {
    let mut result = words(sources, function);
    for c in 0..4 {
        let absorbs = |v: &Value| v.vector.bits[c] == absorbing && v.vector.undefined[c].is_none();
        if result.undefined[c].is_some() && sources[..2].iter().any(absorbs) {
            result.undefined[c] = None;
        }
    }
    result
}

/// Fills in the results of an instruction of the 32-bit arithmetic, logic and move families.
pub fn evaluate(opcode: Opcode, s: &Sources, [first, second]: &mut [Value; 2]) {
    let mask = first.mask;
    let mut both = |function: fn(u32, u32) -> [u32; 2]| {
        second.vector = words(s, |[a, b]| function(a, b)[1]);
        words(s, |[a, b]| function(a, b)[0])
    };
    first.vector = match opcode {
        Opcode::Mov => s[0].vector,
        Opcode::Movc => select(&s[0].vector, &s[1].vector, &s[2].vector),
        Opcode::Swapc => {
            second.vector = select(&s[0].vector, &s[1].vector, &s[2].vector);
            select(&s[0].vector, &s[2].vector, &s[1].vector)
        }

        Opcode::Add => floats(s, |[a, b]| a + b),
        Opcode::Mul => floats(s, |[a, b]| a * b),
        Opcode::Div => floats(s, |[a, b]| a / b),
        Opcode::Mad => floats(s, |[a, b, c]| float::mad(a, b, c)),
        Opcode::Min => floats(s, |[a, b]| float::min(a, b)),
        Opcode::Max => floats(s, |[a, b]| float::max(a, b)),
        Opcode::Dp2 => dot::<2>(s),
        Opcode::Dp3 => dot::<3>(s),
        Opcode::Dp4 => dot::<4>(s),
        Opcode::Rcp => floats(s, |[a]| a.recip()),
        Opcode::Sqrt => floats(s, |[a]| a.sqrt()),
        Opcode::Rsq => costly(s, mask, exactly(|x| x.sqrt().recip())),
        Opcode::Exp => costly(s, mask, exactly(f64::exp2)),
        Opcode::Log => costly(s, mask, exactly(f64::log2)),
        Opcode::Sincos => {
            second.vector = costly(s, second.mask, exactly(f64::cos));
            costly(s, mask, exactly(f64::sin))
        }
        Opcode::Frc => costly(s, mask, float::frc),
        Opcode::RoundNe => costly(s, mask, f32::round_ties_even),
        Opcode::RoundNi => costly(s, mask, f32::floor),
        Opcode::RoundPi => costly(s, mask, f32::ceil),
        Opcode::RoundZ => costly(s, mask, f32::trunc),

        Opcode::Eq => from_floats(s, |[a, b]| truth(a == b)),
        Opcode::Ne => from_floats(s, |[a, b]| truth(a != b)),
        Opcode::Lt => from_floats(s, |[a, b]| truth(a < b)),
        Opcode::Ge => from_floats(s, |[a, b]| truth(a >= b)),
        Opcode::Ieq => words(s, |[a, b]| truth(a == b)),
        Opcode::Ine => words(s, |[a, b]| truth(a != b)),
        Opcode::Ilt => signed(s, |[a, b]| truth(a < b)),
        Opcode::Ige => signed(s, |[a, b]| truth(a >= b)),
        Opcode::Ult => words(s, |[a, b]| truth(a < b)),
        Opcode::Uge => words(s, |[a, b]| truth(a >= b)),

        // Rust's casts truncate, saturate and take NaN to 0, as Direct3D does.
        Opcode::Ftoi => from_floats(s, |[a]| (a as i32).cast_unsigned()),
        Opcode::Ftou => from_floats(s, |[a]| a as u32),
        Opcode::Itof => signed(s, |[a]| (a as f32).to_bits()),
        Opcode::Utof => words(s, |[a]| (a as f32).to_bits()),
        Opcode::F32tof16 => from_floats(s, |[a]| float::to_half(a)),
        Opcode::F16tof32 => words(s, |[a]| float::from_half(a).to_bits()),

        Opcode::Iadd => words(s, |[a, b]| a.wrapping_add(b)),
        Opcode::Ineg => words(s, |[a]| a.wrapping_neg()),
        Opcode::Imad | Opcode::Umad => words(s, |[a, b, c]| a.wrapping_mul(b).wrapping_add(c)),
        Opcode::Imin => signed(s, |[a, b]| a.min(b).cast_unsigned()),
        Opcode::Imax => signed(s, |[a, b]| a.max(b).cast_unsigned()),
        Opcode::Umin => words(s, |[a, b]| a.min(b)),
        Opcode::Umax => words(s, |[a, b]| a.max(b)),
        Opcode::Imul => both(|a, b| {
            integer::halves(
                (i64::from(a.cast_signed()) * i64::from(b.cast_signed())).cast_unsigned(),
            )
        }),
        Opcode::Umul => both(|a, b| integer::halves(u64::from(a) * u64::from(b))),
        Opcode::Udiv => both(integer::divide),
        Opcode::Uaddc => both(|a, b| [a.wrapping_add(b), a.checked_add(b).is_none().into()]),
        Opcode::Usubb => both(|a, b| [a.wrapping_sub(b), (a < b).into()]),
        Opcode::Msad => words(s, |[a, b, c]| integer::masked_differences(a, b, c)),

        Opcode::And => logic(s, 0, |[a, b]| a & b),
        Opcode::Or => logic(s, u32::MAX, |[a, b]| a | b),
        Opcode::Xor => words(s, |[a, b]| a ^ b),
        Opcode::Not => words(s, |[a]| !a),
        Opcode::Ishl => words(s, |[a, b]| a << (b & 31)),
        Opcode::Ushr => words(s, |[a, b]| a >> (b & 31)),
        Opcode::Ishr => signed(s, |[a, b]| (a >> (b & 31)).cast_unsigned()),
        Opcode::Countbits => words(s, |[a]| a.count_ones()),
        Opcode::Bfrev => words(s, |[a]| a.reverse_bits()),
        Opcode::FirstbitHi => words(s, |[a]| integer::first_bit_high(a)),
        Opcode::FirstbitShi => words(s, |[a]| integer::first_bit_signed(a)),
        Opcode::FirstbitLo => words(s, |[a]| integer::first_bit_low(a)),
        Opcode::Ubfe => words(s, |[w, o, a]| integer::extract_unsigned(w, o, a)),
        Opcode::Ibfe => words(s, |[w, o, a]| integer::extract_signed(w, o, a)),
        Opcode::Bfi => words(s, |[w, o, a, b]| integer::insert(w, o, a, b)),

        _ => unreachable!("{opcode} is not 32-bit arithmetic"),
    };
}

/// One component of the first or second result of an instruction that computes in 32 bits from its
/// sources alone. A dot product takes all components of one source, and then of the other.
pub fn scalar(opcode: Opcode, operands: &[u32], is_second: bool, saturates: bool) -> u32 {
    let width = match opcode {
        Opcode::Dp2 => 2,
        Opcode::Dp3 => 3,
        Opcode::Dp4 => 4,
        _ => 1,
    };
    let mut sources = Sources::default();
    for (source, words) in sources.iter_mut().zip(operands.chunks_exact(width)) {
        source.vector.bits[..width].copy_from_slice(words);
    }
    let mut results = [Value { mask: Mask(1), ..Value::default() }; 2];
    evaluate(opcode, &sources, &mut results);
    let bits = results[usize::from(is_second)].vector.bits[0];
    if saturates { float::saturate(f32::from_bits(bits)).to_bits() } else { bits }
}

/// `to - from`, as a derivative is taken.
pub fn difference(to: Vector, from: Vector) -> Vector {
    let mut sources = Sources::default();
    (sources[0].vector, sources[1].vector) = (to, from);
    floats(&sources, |[a, b]| a - b)
}
