//! Doubles: IEEE 754 with denormals kept, each in a pair of components.

use super::Sources;
use crate::{Value, Vector};
use translator::{Mask, Opcode, Role, ValueType};

pub fn get(vector: &Vector, pair: usize) -> f64 {
    f64::from_bits(u64::from(vector.bits[2 * pair + 1]) << 32 | u64::from(vector.bits[2 * pair]))
}

pub fn saturate(vector: &mut Vector) {
    for pair in 0..2 {
        let x = get(vector, pair);
        set(vector, pair, if x > 0.0 { x.min(1.0) } else { 0.0 }.to_bits());
    }
}

fn set(vector: &mut Vector, pair: usize, bits: u64) {
    (vector.bits[2 * pair], vector.bits[2 * pair + 1]) = (bits as u32, (bits >> 32) as u32);
}

fn min(a: f64, b: f64) -> f64 {
    if a < b || b.is_nan() || (a == b && a.is_sign_negative()) { a } else { b }
}

/// A 32-bit source has its values in x and y, and a 32-bit result in the components of its mask.
pub fn evaluate(opcode: Opcode, sources: &Sources, result: &mut Value) {
    let (destination, source_roles) = (opcode.roles()[0], &opcode.roles()[1..]);
    let mut narrow = result.mask.lanes();
    for pair in 0..2 {
        let [a, b, c] = [0, 1, 2].map(|n| get(&sources[n].vector, pair));
        let word = sources[0].vector.bits[pair];
        let truth = |holds| u64::from(super::truth(holds));
        let bits = match opcode {
            Opcode::Dadd => (a + b).to_bits(),
            Opcode::Dmul => (a * b).to_bits(),
            Opcode::Ddiv => (a / b).to_bits(),
            Opcode::Dfma => a.mul_add(b, c).to_bits(),
            Opcode::Drcp => a.recip().to_bits(),
            Opcode::Dmin => min(a, b).to_bits(),
            Opcode::Dmax => (-min(-a, -b)).to_bits(),
            Opcode::Dmov => a.to_bits(),
            Opcode::Dmovc => if word != 0 { b } else { c }.to_bits(),
            Opcode::Ftod => f64::from(f32::from_bits(super::float::flush(word))).to_bits(),
            Opcode::Itod => f64::from(word.cast_signed()).to_bits(),
            Opcode::Utod => f64::from(word).to_bits(),
            Opcode::Deq => truth(a == b),
            Opcode::Dne => truth(a != b),
            Opcode::Dlt => truth(a < b),
            Opcode::Dge => truth(a >= b),
            Opcode::Dtof => super::float::flush((a as f32).to_bits()).into(),
            Opcode::Dtoi => (a as i32).cast_unsigned().into(),
            Opcode::Dtou => (a as u32).into(),
            _ => unreachable!("{opcode} has no double"),
        };
        let unselected = (opcode == Opcode::Dmovc).then_some(if word != 0 { 2 } else { 1 });
        let used = source_roles.iter().enumerate().filter(|&(n, _)| Some(n) != unselected);
        let undefined = used.into_iter().find_map(|(n, role)| {
            let wide = *role == Role::Source(ValueType::Double);
            sources[n].vector.undefined_in(Mask(if wide { 3 << (2 * pair) } else { 1 << pair }))
        });
        if destination == Role::Destination(ValueType::Double) {
            set(&mut result.vector, pair, bits);
            result.vector.undefined[2 * pair..][..2].fill(undefined);
        } else if let Some(c) = narrow.next() {
            (result.vector.bits[c], result.vector.undefined[c]) = (bits as u32, undefined);
        }
    }
}
