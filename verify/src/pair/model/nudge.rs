//! Shows which results of the interpreter rounding can move, for the cross-check with the device.

use interpreter::{Observer, Step};
use ir::Op;
use translator::Opcode;

/// Moves each inexact result by a rounding error, in a direction that its operands and a seed decide.
pub struct Nudger(pub u32);

impl Observer for Nudger {
    fn observe(&mut self, step: &mut Step) {
        use Opcode::*;
        let op = match step.opcode {
            Add | Mad => Op::Add,
            Mul => Op::Mul,
            Dp2 | Dp3 | Dp4 => Op::Dot,
            Div => Op::Div,
            Rcp => Op::Rcp,
            Sqrt => Op::Sqrt,
            Rsq => Op::Rsq,
            Exp => Op::Exp2,
            Log => Op::Log2,
            Sincos => Op::Sin,
            _ => return,
        };
        let ulps = op.rounding().map_or(0, |it| it.ulps);
        for result in 0..step.results().len() {
            for lane in step.results()[result].mask.lanes() {
                let bits = step.results()[result].vector.bits[lane];
                let value = f32::from_bits(bits);
                // A saturated result is as exact as its bound.
                if value.is_normal() && value != 1.0 && exact(step, lane) != Some(f64::from(value))
                {
                    let hash = (bits << 1)
                        .wrapping_add(self.0)
                        .wrapping_mul(self.0.wrapping_mul(0x9E37_79B9) | 1);
                    let moved = if hash.wrapping_mul(0x85EB_CA6B) >> 31 == 0 {
                        bits + ulps
                    } else {
                        bits - ulps
                    };
                    step.results_mut()[result].vector.bits[lane] = moved;
                }
            }
        }
    }
}

/// The result without rounding, where double precision can hold it and no part of it is rounded.
fn exact(step: &Step, lane: usize) -> Option<f64> {
    let source = |nth: usize, lane: usize| f64::from(step.sources()[nth].vector.floats()[lane]);
    let product =
        |lane| Some(source(0, lane) * source(1, lane)).filter(|&it| f64::from(it as f32) == it);
    match step.opcode {
        Opcode::Add => Some(source(0, lane) + source(1, lane)),
        Opcode::Mul => product(lane),
        Opcode::Mad => Some(product(lane)? + source(2, lane)),
        Opcode::Dp2 | Opcode::Dp3 | Opcode::Dp4 => {
            step.sources()[0].mask.lanes().map(product).sum()
        }
        Opcode::Div => {
            (source(1, lane).to_bits() << 12 == 0).then(|| source(0, lane) / source(1, lane))
        }
        Opcode::Sqrt | Opcode::Rsq => {
            let root = step.results()[0].vector.floats()[lane];
            (root.to_bits() << 20 == 0).then_some(root.into())
        }
        _ => None,
    }
}
