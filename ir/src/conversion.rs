//! The floats that convert to an integer type.

use crate::Op;

/// The floats that an integer type can hold. WGSL clamps to them before it converts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Convertible {
    /// The least of them.
    pub least: f32,
    /// The first float above them.
    pub end: f32,
}

impl Convertible {
    /// Those of [`Op::ToInt`].
    pub const INT: Self = Self { least: -2_147_483_648.0, end: 2_147_483_648.0 };
    /// Those of [`Op::ToUint`].
    pub const UINT: Self = Self { least: 0.0, end: 4_294_967_296.0 };
    /// Those of both.
    pub const ALL: [Self; 2] = [Self::INT, Self::UINT];

    /// Those of a conversion.
    pub fn of(op: Op) -> Self {
        if op == Op::ToInt { Self::INT } else { Self::UINT }
    }

    /// The greatest of them.
    pub fn greatest(self) -> f32 {
        self.end.next_down()
    }

    /// The integer at which each of WGSL's conversions stops.
    pub fn limits() -> [u32; 2] {
        Self::ALL.map(|it| it.greatest() as u32)
    }
}
