//! `dfma`. Direct3D rounds it once, but Vulkan's `Fma` may round twice, as it does on lavapipe 22.3.

use crate::lift::writer::{Arg, Id, UINT, Writer, vector};
use spirv::{GlslStd450Op as Glsl, Op, SelectionControl};

/// The driver's result where it is seen to be fused, and else Boldo and Melquiond's emulation.
/// That needs the product and its error to be in range, so beyond 1e±290 the driver's stands.
pub fn multiply_add(w: &Writer, [a, b, c]: [Id; 3]) -> Id {
    let (d, ty) = (Doubles(w), w.double());
    let fma = |c| w.exact(w.glsl3(Glsl::Fma, ty, [a, b, c]));
    let size = |x| w.glsl(Glsl::FAbs, ty, x);
    // A branch, as lavapipe 22.3 walks every path through an expression that bounds a loop.
    let [header, emulation, end] = [w.id(), w.id(), w.id()];
    w.branch(header);
    w.label(header);
    let (native, (product, error)) = (fma(c), d.product(a, b));
    let loses_error = w.test(Op::FOrdEqual, fma(w.unary(Op::FNegate, ty, product)), 0f64);
    let is_unfused = w.test(Op::LogicalAnd, loses_error, w.test(Op::FOrdNotEqual, error, 0f64));
    let in_range = w.test(Op::FOrdGreaterThan, size(product), 1e-290);
    let needed = w.test(Op::LogicalAnd, is_unfused, in_range);
    w.emit(Op::SelectionMerge, &[end.0, SelectionControl::DONT_FLATTEN.bits()]);
    w.emit(Op::BranchConditional, &[needed.0, emulation.0, end.0]);

    w.label(emulation);
    let (sum, low) = d.sum(c, product);
    let emulated = d.op(Op::FAdd, sum, d.sum_rounded_to_odd(low, error));
    let is_finite = w.test(Op::FOrdLessThan, size(emulated), f64::INFINITY);
    let emulated = w.select(ty, is_finite, emulated, native);
    w.branch(end);
    w.label(end);
    w.result(Op::Phi, ty, &[emulated.0, emulation.0, native.0, header.0])
}

/// Arithmetic that gives each rounded result together with its exact error.
struct Doubles<'a>(&'a Writer);

impl Doubles<'_> {
    fn op(&self, op: Op, a: impl Arg, b: impl Arg) -> Id {
        self.0.exact(self.0.binary(op, self.0.double(), a, b))
    }

    /// Knuth's.
    fn sum(&self, a: Id, b: Id) -> (Id, Id) {
        let sum = self.op(Op::FAdd, a, b);
        let from_b = self.op(Op::FSub, sum, a);
        let from_a = self.op(Op::FSub, sum, from_b);
        (sum, self.op(Op::FAdd, self.op(Op::FSub, a, from_a), self.op(Op::FSub, b, from_b)))
    }

    /// Dekker's, from halves of 26 bits whose products are exact.
    fn product(&self, a: Id, b: Id) -> (Id, Id) {
        let halves = |x| {
            let scaled = self.op(Op::FMul, x, f64::from((1 << 27) + 1));
            let high = self.op(Op::FSub, scaled, self.op(Op::FSub, scaled, x));
            [high, self.op(Op::FSub, x, high)]
        };
        let (product, [a, b]) = (self.op(Op::FMul, a, b), [a, b].map(halves));
        let part = |i: usize, j: usize| self.op(Op::FMul, a[i], b[j]);
        let rest = [part(0, 1), part(1, 0), part(1, 1)].into_iter();
        let first = self.op(Op::FSub, part(0, 0), product);
        (product, rest.fold(first, |error, part| self.op(Op::FAdd, error, part)))
    }

    /// Rounds toward zero, and sets the last bit if that lost anything.
    fn sum_rounded_to_odd(&self, a: Id, b: Id) -> Id {
        let (w, (sum, error)) = (self.0, self.sum(a, b));
        let words = w.bitcast(vector(UINT, 2), sum);
        let [low, high] = [0, 1].map(|index| w.extract(UINT, words, index));
        let is_negative = |x| w.test(Op::FOrdLessThan, x, 0f64);
        let rounded_up = w.test(Op::LogicalNotEqual, is_negative(sum), is_negative(error));
        let step = w.select(UINT, rounded_up, 1, 0);
        let borrow = w.select(UINT, w.test(Op::IEqual, low, 0), step, 0);
        let odd =
            [w.uint(Op::BitwiseOr, w.uint(Op::ISub, low, step), 1), w.uint(Op::ISub, high, borrow)];
        let odd = w.bitcast(w.double(), w.construct(UINT, &odd));
        w.select(w.double(), w.test(Op::FOrdEqual, error, 0f64), sum, odd)
    }
}
