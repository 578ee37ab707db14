//! What was bound to what, and why.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::fmt;
use strum::Display;

/// The kind of a member's row in a [`BindingTable`].
pub const MEMBER: &str = "member";

/// How a shader's resources and varyings were bound. It displays as aligned lines.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct BindingTable {
    /// Resources, then inputs, then outputs, then members.
    pub rows: Vec<BindingRow>,
}

impl BindingTable {
    /// Explicit binds that give the same binding without an original.
    pub fn binds(&self) -> crate::Binds {
        let stated = self
            .rows
            .iter()
            .filter(|row| row.reason != BindingReason::Register && row.kind != MEMBER);
        stated.map(|row| (row.name.clone(), row.target.clone())).collect()
    }
}

/// One line of a [`BindingTable`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct BindingRow {
    /// The shader's own name for it, as an explicit bind would spell it.
    pub name: String,
    /// What it is, such as `2d float texture` or `input`.
    pub kind: String,
    /// The register or semantic that it stands for, as an explicit bind would spell it.
    pub target: String,
    /// The original's name for that register, where it has one.
    pub original: Option<String>,
    /// The rule that decided.
    pub reason: BindingReason,
}

/// The rule that bound something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum BindingReason {
    /// DXBC names its own registers.
    #[strum(serialize = "by register")]
    Register,
    /// The user said so.
    #[strum(serialize = "as stated")]
    Explicit,
    /// It has the name that the original's reflection gives.
    #[strum(serialize = "by name")]
    Name,
    /// It has that name but for affixes such as `g_` and `Texture`.
    #[strum(serialize = "by name, without affixes")]
    Affix,
    /// It is a sampler with the name of a texture, which the original reads through one sampler.
    #[strum(serialize = "by its texture")]
    Texture,
    /// No name tells, and this is a guess from what each side does with it.
    #[strum(serialize = "by use")]
    Use,
    /// Such a guess, which the order in which the port declares things does not bear out.
    #[strum(serialize = "by use alone")]
    UseAgainstOrder,
    /// Its use agrees with an order that its language does not promise, such as that of loose uniforms.
    #[strum(serialize = "by an order that is not stated")]
    UnstatedOrder,
    /// It is named after a register.
    #[strum(serialize = "by register name")]
    RegisterName,
    /// Each side had one of its kind left.
    #[strum(serialize = "the only one of its kind")]
    OnlyOne,
    /// Its location gives its place among the original's inputs or outputs.
    #[strum(serialize = "by location")]
    Location,
    /// It stands for nothing in an original, and got a register or semantic of its own.
    #[strum(serialize = "its own")]
    Own,
}

impl BindingReason {
    /// Whether it is a guess that could have followed a swap of two things.
    pub fn is_unconfirmed(self) -> bool {
        matches!(self, Self::UseAgainstOrder | Self::UnstatedOrder)
    }

    /// Whether it departs from offsets and locations on the strength of use.
    pub fn is_by_use(self) -> bool {
        matches!(self, Self::Use | Self::UseAgainstOrder)
    }
}

impl fmt::Display for BindingTable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let target = |row: &BindingRow| match &row.original {
            Some(name) => format!("{} ({name})", row.target),
            None => row.target.clone(),
        };
        let names = self.rows.iter().map(|row| row.name.len()).max().unwrap_or(0);
        let targets = self.rows.iter().map(|row| target(row).len()).max().unwrap_or(0);
        self.rows.iter().try_for_each(|row| {
            let BindingRow { name, kind, reason, .. } = row;
            writeln!(f, "{name:names$} = {:targets$}  {kind}, {reason}", target(row))
        })
    }
}
