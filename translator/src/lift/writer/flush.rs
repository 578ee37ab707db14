//! The code that flushes a denormal. Spelled out at each use, it is two thirds of a module.

use super::{Arg, FLOAT, GLSL, Id, UINT, Writer, head};
use crate::lift::values::{EXPONENT, MANTISSA};
use spirv::{FunctionControl, GlslStd450Op as Glsl, Op};

impl Writer {
    /// The constants that [`Self::flush_bits`] takes.
    pub fn flush_masks(&self) -> [Id; 3] {
        [EXPONENT, MANTISSA, !MANTISSA].map(|mask| mask.id(self))
    }

    /// Clears the mantissa where the exponent is zero. It takes no comparison, which would look
    /// like one of the shader's own to whatever probes the module.
    #[inline(always)]
    #[rustfmt::skip]
    pub fn flush_bits(&self, bits: Id, [exponent, mantissa, rest]: [Id; 3]) -> Id {
        let [and, min, or, result] = std::array::from_fn(|_| self.id().0);
        self.words(&[
            head(Op::BitwiseAnd, 5), UINT.0, and, bits.0, exponent.0,
            head(Op::ExtInst, 7), UINT.0, min, GLSL.0, Glsl::UMin as u32, and, mantissa.0,
            head(Op::BitwiseOr, 5), UINT.0, or, min, rest.0,
            head(Op::BitwiseAnd, 5), UINT.0, result, bits.0, or,
        ]);
        Id(result)
    }

    /// Adds a function that gives a float back flushed.
    #[cold]
    pub fn flush_function(&self) -> Id {
        let (start, id) = (self.position(), self.id());
        let ty = self.intern_type(Op::TypeFunction, &[FLOAT.0, FLOAT.0]);
        self.emit(Op::Function, &[FLOAT.0, id.0, FunctionControl::INLINE.bits(), ty.0]);
        let float = self.result(Op::FunctionParameter, FLOAT, &[]);
        self.label(self.id());
        let bits = self.flush_bits(self.bitcast(UINT, float), self.flush_masks());
        self.emit(Op::ReturnValue, &[self.bitcast(FLOAT, bits).0]);
        self.emit(Op::FunctionEnd, &[]);
        self.file_function(start);
        id
    }
}
