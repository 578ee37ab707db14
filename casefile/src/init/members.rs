//! The members that reflection knows of a buffer, as fields.

use crate::write::{Keys, quote};
use shaders::{Member, MemberScalar};
use std::collections::BTreeSet;

/// More members than this would bury the case.
const MOST: usize = 256;

/// A member that a field can describe: vectors that follow each other as a packing places them.
pub struct Shaped<'a> {
    pub name: String,
    pub member: &'a Member,
    pub lanes: u32,
    pub vectors: u32,
}

impl Shaped<'_> {
    pub fn is_float(&self) -> bool {
        matches!(
            self.member.scalar,
            MemberScalar::Float | MemberScalar::Half | MemberScalar::Double
        )
    }

    pub fn is_matrix(&self) -> bool {
        self.is_float()
            && self.lanes >= 3
            && self
                .member
                .axes
                .iter()
                .rev()
                .nth(1)
                .is_some_and(|axis| (3..=4).contains(&axis.count))
    }

    /// Its format and place.
    pub fn keys(&self) -> Keys {
        let (scalar, lanes) = (self.member.scalar, self.lanes);
        Keys::default()
            .with(
                "format",
                quote(if lanes == 1 { scalar.to_string() } else { format!("{scalar}{lanes}") }),
            )
            .unless("count", self.vectors, 1, |count| count)
            .with("offset", self.member.offset)
    }
}

/// All members of a record of at most `bytes`, or nothing if one of them fits no field. With
/// `in_registers`, each vector of an array starts 16 bytes of its own.
pub fn shaped<'a>(
    members: &'a [Member],
    bytes: usize,
    in_registers: bool,
) -> Option<Vec<Shaped<'a>>> {
    let mut names = BTreeSet::new();
    let shape = |member: &'a Member| {
        let Member { name, scalar, axes, .. } = member;
        let (outer, lanes) = match axes.split_last() {
            Some((last, outer))
                if last.stride == scalar.bytes() && (1..=4).contains(&last.count) =>
            {
                (outer, last.count)
            }
            _ => (&axes[..], 1),
        };
        let step = (lanes * scalar.bytes()).next_multiple_of(if in_registers { 16 } else { 1 });
        let vectors = outer.iter().rev().try_fold(1_u32, |vectors, axis| {
            (axis.count == 1 || Some(axis.stride) == vectors.checked_mul(step))
                .then(|| vectors.checked_mul(axis.count))?
        })?;
        let name = crate::write::distinct(if name.is_empty() { "value" } else { name }, &mut names);
        (vectors > 0 && member.end()? as usize <= bytes).then_some(Shaped {
            name,
            member,
            lanes,
            vectors,
        })
    };
    (1..=MOST).contains(&members.len()).then(|| members.iter().map(shape).collect())?
}
