//! `dfma`. Direct3D rounds it once, but Vulkan's `Fma` may round twice: lavapipe 22.3 always does,
//! and release 26 where both factors are constants.

use crate::lift::writer::{Arg, Id, UINT, Writer, vector};
use spirv::{GlslStd450Op as Glsl, Op};

/// Boldo and Melquiond's emulation, on operands that are scaled to keep the product and its error
/// in range.
pub fn multiply_add(w: &Writer, [a, b, c]: [Id; 3]) -> Id {
    let (d, ty) = (Doubles(w), w.double());
    let roots = [a, b].map(|factor| d.root_of_scale(factor));
    let root = d.op(Op::FMul, roots[0], roots[1]);
    let (product, error) =
        d.product(d.twice(Op::FMul, a, roots[0]), d.twice(Op::FMul, b, roots[1]));
    let (sum, low) = d.sum(d.addend(c, root), product);
    let scaled = d.op(Op::FAdd, sum, d.sum_rounded_to_odd(low, error));
    let emulated = d.twice(Op::FDiv, scaled, root);

    // The driver's result stands where a factor is zero or not finite, or the addend dwarfs the
    // product, and where it is a denormal, which scaling back would round a second time.
    let is_finite = w.test(Op::FOrdLessThan, d.size(scaled), f64::INFINITY);
    let applies = w.test(Op::LogicalAnd, is_finite, w.test(Op::FOrdNotEqual, product, 0f64));
    let is_normal = w.test(Op::FOrdGreaterThanEqual, d.size(emulated), f64::MIN_POSITIVE);
    let rounded_once = w.test(Op::LogicalOr, is_normal, w.test(Op::FOrdEqual, emulated, 0f64));
    let native = w.exact(w.glsl3(Glsl::Fma, ty, [a, b, c]));
    w.select(ty, w.test(Op::LogicalAnd, applies, rounded_once), emulated, native)
}

/// Arithmetic that gives each rounded result together with its exact error.
struct Doubles<'a>(&'a Writer);

impl Doubles<'_> {
    fn op(&self, op: Op, a: impl Arg, b: impl Arg) -> Id {
        self.0.exact(self.0.binary(op, self.0.double(), a, b))
    }

    fn size(&self, x: Id) -> Id {
        self.0.glsl(Glsl::FAbs, self.0.double(), x)
    }

    /// Applies a factor twice, as its square may be out of range.
    fn twice(&self, op: Op, x: Id, root: Id) -> Id {
        self.op(op, self.op(op, x, root), root)
    }

    /// The power of two whose square brings `x` within 2^±374.
    fn root_of_scale(&self, x: Id) -> Id {
        let (w, ty, size) = (self.0, self.0.double(), self.size(x));
        let is_large = w.test(Op::FOrdGreaterThan, size, 2f64.powi(350));
        let is_small = w.test(Op::FOrdLessThan, size, 2f64.powi(-350));
        w.select(ty, is_large, 2f64.powi(-350), w.select(ty, is_small, 2f64.powi(350), 1f64))
    }

    /// The addend on the product's scale. One that would vanish there must still break a tie.
    fn addend(&self, c: Id, root: Id) -> Id {
        let (w, ty, least) = (self.0, self.0.double(), 2f64.powi(-900));
        let scaled = self.twice(Op::FMul, c, root);
        let sign = w.select(ty, w.test(Op::FOrdLessThan, c, 0f64), -least, least);
        let is_tiny = w.test(Op::FOrdLessThan, self.size(scaled), least);
        let vanishes = w.test(Op::LogicalAnd, is_tiny, w.test(Op::FOrdNotEqual, c, 0f64));
        w.select(ty, vanishes, sign, scaled)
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
