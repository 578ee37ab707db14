//! Faults in what an instruction does.

use super::edited;
use translator::{Instruction, Opcode};

pub fn opcodes(instruction: &Instruction) -> Vec<Instruction> {
    use Opcode::*;
    let swapped = |a, b| vec![edited(instruction, |it| it.operands.swap(a, b))];
    let like = match instruction.opcode {
        Add | Div => Mul,
        Mul => Add,
        Min => Max,
        Max => Min,
        Dp2 => Mul,
        Dp3 => Dp2,
        Dp4 => Dp3,
        Exp => Log,
        Log => Exp,
        Sqrt | Rcp => Rsq,
        Rsq => Rcp,
        Frc | RoundZ | RoundNe | RoundPi => RoundNi,
        RoundNi => RoundZ,
        DerivRtx => DerivRty,
        DerivRty => DerivRtx,
        DerivRtxCoarse => DerivRtyCoarse,
        DerivRtyCoarse => DerivRtxCoarse,
        DerivRtxFine => DerivRtyFine,
        DerivRtyFine => DerivRtxFine,
        Ftoi => Ftou,
        Ftou => Ftoi,
        Itof => Utof,
        Utof => Itof,
        Iadd | Imin => Imax,
        Imax => Imin,
        Umin => Umax,
        Umax => Umin,
        Ineg => Not,
        Not => Ineg,
        And | Xor => Or,
        Or => And,
        Ishl | Ishr => Ushr,
        Ushr => Ishl,
        Ubfe => Ibfe,
        Ibfe => Ubfe,
        Countbits | FirstbitHi | FirstbitShi | Bfrev => FirstbitLo,
        FirstbitLo => FirstbitHi,
        Uaddc => Usubb,
        Usubb => Uaddc,
        Dadd | Ddiv => Dmul,
        Dmul => Dadd,
        Dmin => Dmax,
        Dmax => Dmin,
        AtomicIadd | AtomicAnd | AtomicXor => AtomicOr,
        AtomicOr => AtomicAnd,
        AtomicImin => AtomicImax,
        AtomicImax => AtomicImin,
        AtomicUmin => AtomicUmax,
        AtomicUmax => AtomicUmin,
        // These have no like opcode, but giving their operands other roles is another operation.
        Sincos | Udiv | Imul | Umul => return swapped(0, 1),
        Mad | Imad | Umad | Movc if instruction.operands[2] != instruction.operands[3] => {
            return swapped(2, 3);
        }
        _ => return Vec::new(),
    };
    vec![edited(instruction, |it| it.opcode = like)]
}

pub fn comparisons(instruction: &Instruction) -> Vec<Instruction> {
    use Opcode::*;
    let with = |opcode| edited(instruction, |it| it.opcode = opcode);
    // The bytecode has no `<=` or `>`: `a <= b` is `b >= a`, and `a > b` is `b < a`.
    let mirrored = |opcode| edited(&with(opcode), |it| it.operands.swap(1, 2));
    match instruction.opcode {
        Lt => vec![mirrored(Ge)],
        Ge => vec![mirrored(Lt)],
        Dlt => vec![mirrored(Dge)],
        Dge => vec![mirrored(Dlt)],
        Ilt => vec![mirrored(Ige), with(Ult)],
        Ige => vec![mirrored(Ilt), with(Uge)],
        Ult => vec![mirrored(Uge), with(Ilt)],
        Uge => vec![mirrored(Ult), with(Ige)],
        Eq => vec![with(Ge)],
        Ne => vec![with(Lt)],
        Deq => vec![with(Dge)],
        Dne => vec![with(Dlt)],
        Ieq => vec![with(Ige)],
        Ine => vec![with(Ilt)],
        opcode if opcode.has_test() => vec![edited(instruction, |it| it.nonzero ^= true)],
        _ => Vec::new(),
    }
}
