//! The slips that a porter makes, planted in bytecode.

use dxparity::verify::mutate::{self, Kind, Mutation};
use rand::{SeedableRng, seq::SliceRandom};
use translator::{Dxbc, Instruction, Opcode};

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// A float is off by 0.2%.
    Constant,
    /// An integer is off by one.
    Integer,
    /// One lane reads another component.
    Lane,
    /// A saturation, or a `min` or `max` with a literal, is dropped.
    Clamp,
    /// A tie goes the other way.
    Tie,
}

/// How far [`mutate`] moves a float.
const PLANTED_ULPS: u32 = 128;

impl Fault {
    pub const ALL: [Self; 5] = [Self::Constant, Self::Integer, Self::Lane, Self::Clamp, Self::Tie];

    /// One fault of this kind, other than those that are proved to change nothing.
    pub fn plant(self, dxbc: &Dxbc, seed: u64) -> Option<Mutation> {
        let own = |it: Mutation| Some(Mutation { after: self.derive(&it)?, ..it });
        let mut faults: Vec<_> = mutate::mutations(dxbc).into_iter().filter_map(own).collect();
        faults.shuffle(&mut rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(seed));
        faults.into_iter().find(|it| !mutate::are_proved_equal([dxbc, &it.apply(dxbc)]))
    }

    /// The instruction with this fault, at the site of a mutation that is of a like kind.
    pub fn derive(self, Mutation { kind, before, after, .. }: &Mutation) -> Option<Instruction> {
        let mut faulty = after.clone();
        let fits = match (self, kind) {
            (Self::Constant, Kind::Constant) => {
                let (right, wrong) = changed_word(before, &mut faulty)?;
                let is_float = right.abs_diff(*wrong) == PLANTED_ULPS;
                *wrong = (f32::from_bits(right) * 1.002).to_bits();
                is_float
            }
            (Self::Integer, Kind::Constant) => {
                let (right, wrong) = changed_word(before, &mut faulty)?;
                right.wrapping_add(1) == *wrong
            }
            (Self::Lane, Kind::Swizzle) => true,
            (Self::Clamp, Kind::Modifier) => before.saturate && !after.saturate,
            (Self::Clamp, Kind::Opcode) => {
                use Opcode::*;
                let limit = before.operands.iter().position(|it| it.is_immediate())?;
                faulty.operands.remove(limit);
                faulty.opcode = Mov;
                // `mov` would take an integer's sign for a float's.
                matches!(before.opcode, Min | Max)
                    || (matches!(before.opcode, Imin | Imax | Umin | Umax)
                        && !faulty.operands[1].negate)
            }
            (Self::Tie, Kind::Comparison) => before.operands != after.operands,
            _ => false,
        };
        fits.then_some(faulty)
    }
}

/// The word of a literal as it was, and its place in the changed instruction.
fn changed_word<'a>(
    before: &Instruction,
    after: &'a mut Instruction,
) -> Option<(u32, &'a mut u32)> {
    let right = before.operands.iter().flat_map(|operand| operand.words);
    let wrong = after.operands.iter_mut().flat_map(|operand| &mut operand.words);
    right.zip(wrong).find(|(right, wrong)| *right != **wrong)
}
