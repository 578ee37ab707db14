//! Gives registers and semantics to the shaders that have none.

mod table;

pub use table::{BindingReason, BindingRow, BindingTable};

/// What becomes of a port's resource or varying that no rule binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leftovers {
    /// It is an error that lists the candidates.
    Refuse,
    /// It gets a register or semantic that the original does not use, for a case file to fill.
    Keep,
}
