//! The flags of `fxc.exe` that only steer code generation. Any other could read or write a file.

/// A flag, which is parsed and displayed as `fxc.exe` spells it after the `/`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray,
)]
#[strum(ascii_case_insensitive)]
#[allow(missing_docs, reason = "they are fxc's own names")]
pub enum Flag {
    Od,
    O0,
    O1,
    O2,
    O3,
    Gec,
    Ges,
    Gis,
    Gfa,
    Gfp,
    Gpp,
    Op,
    Vd,
    WX,
    Zi,
    Zpc,
    Zpr,
    #[strum(serialize = "Qstrip_reflect")]
    StripReflection,
    #[strum(serialize = "Qstrip_debug")]
    StripDebug,
}

impl Flag {
    /// Whether it says how far to optimise.
    pub fn is_level(self) -> bool {
        matches!(self, Self::Od | Self::O0 | Self::O1 | Self::O2 | Self::O3)
    }

    /// Its `D3DCOMPILE_` constant.
    pub(crate) fn compile_bits(self) -> u32 {
        match self {
            Self::Zi => 1 << 0,
            Self::Vd => 1 << 1,
            Self::Od => 1 << 2,
            Self::Zpr => 1 << 3,
            Self::Zpc => 1 << 4,
            Self::Gpp => 1 << 5,
            Self::Op => 1 << 8,
            Self::Gfa => 1 << 9,
            Self::Gfp => 1 << 10,
            Self::Ges => 1 << 11,
            Self::Gec => 1 << 12,
            Self::Gis => 1 << 13,
            Self::O0 => 1 << 14,
            Self::O3 => 1 << 15,
            Self::O2 => 1 << 14 | 1 << 15,
            Self::WX => 1 << 18,
            Self::O1 | Self::StripReflection | Self::StripDebug => 0,
        }
    }

    /// Its `D3DCOMPILER_STRIP_` constant.
    pub(crate) fn strip_bits(self) -> u32 {
        match self {
            Self::StripReflection => 1 << 0,
            Self::StripDebug => 1 << 1,
            _ => 0,
        }
    }
}
