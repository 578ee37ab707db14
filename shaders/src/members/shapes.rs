//! Gives each scalar of a member its term.

use super::{Formula, Given, Term, Typed};
use crate::{Member, MemberAxis, MemberScalar};
use d3d11::{MAX_CONSTANT_BYTES, Register, Scalar};

/// A term for each of a member's scalars in their stored order, where there is one.
pub type Terms = Vec<Option<Term>>;

impl MemberScalar {
    /// How its word is read, if it has 32 bits.
    pub fn word(self) -> Option<Scalar> {
        match self {
            Self::Float => Some(Scalar::Float),
            Self::Int => Some(Scalar::Int),
            Self::Uint | Self::Bool => Some(Scalar::Uint),
            Self::Half | Self::Double => None,
        }
    }
}

impl Member {
    /// The same member from a byte offset on, as HLSL would lay it out.
    pub fn packed_at(&self, offset: u32) -> Self {
        let (mut axes, mut size) = (self.axes.clone(), self.scalar.bytes());
        for (nth, axis) in axes.iter_mut().rev().enumerate() {
            let is_lanes = nth == 0 && axis.count <= 4 && axis.stride == size;
            axis.stride = if is_lanes { size } else { size.saturating_add(15) & !15 };
            size = axis.stride.saturating_mul(axis.count);
        }
        Self { offset, axes, ..self.clone() }
    }

    /// The member that lies where its terms do, if they are words that lie as a member's can.
    pub(super) fn moved(&self, terms: &[Option<Term>]) -> Option<(Register, Self)> {
        let word = |at: usize| terms.get(at)?.as_ref()?.word();
        let (register, offset) = word(0)?;
        let (mut axes, mut step) = (self.axes.clone(), 1);
        for axis in axes.iter_mut().rev() {
            axis.stride = word(step).map_or(Some(axis.stride), |it| it.1.checked_sub(offset))?;
            step *= axis.count as usize;
        }
        let moved = Self { offset, axes, ..self.clone() };
        moved.end()?;
        let is_in_order = moved.offsets().is_sorted_by(|a, b| a < b);
        (is_in_order && lying_at(register, &moved) == terms).then_some((register, moved))
    }
}

pub fn lying_at(register: Register, member: &Member) -> Terms {
    member.offsets().into_iter().map(|offset| Some(Term::Word(register, offset))).collect()
}

/// With as many scalars as its namesake, a member takes them in their stored order. Otherwise it
/// takes those with the same indices, so a `vec4` can pad a `float3`, or each element of a `float[8]`.
pub fn of_namesake(own: &Member, register: Register, theirs: &Member) -> Terms {
    let count = |member: &Member| member.axes.iter().map(|it| u64::from(it.count)).product::<u64>();
    if count(own) == count(theirs) {
        return lying_at(register, theirs);
    }
    let mut offsets = vec![Some(theirs.offset)];
    for (nth, axis) in own.axes.iter().enumerate() {
        let MemberAxis { count, stride } =
            *theirs.axes.get(nth).unwrap_or(&MemberAxis { count: 1, stride: 0 });
        let along = |start: Option<u32>| {
            (0..axis.count).map(move |at| start.filter(|_| at < count).map(|it| it + at * stride))
        };
        offsets = offsets.into_iter().flat_map(along).collect();
    }
    offsets.into_iter().map(|offset| Some(Term::Word(register, offset?))).collect()
}

pub fn of_formula(member: &Member, formula: &Formula) -> Result<Terms, String> {
    let numbers = match &formula.value {
        &Given::Start(register, offset) => {
            let packed = member.packed_at(offset);
            return match packed.end() {
                Some(..=MAX_CONSTANT_BYTES) => Ok(lying_at(register, &packed)),
                _ => Err("it would reach past the end of a constant buffer".into()),
            };
        }
        Given::Numbers(numbers) => numbers,
    };
    let scalar =
        member.scalar.word().ok_or("it is not of 32 bits; give its register, as in cb0[2]")?;
    let count = member.offsets().len();
    if ![1, count].contains(&numbers.len()) {
        return Err(format!("it holds {count} numbers, and the formula gives {}", numbers.len()));
    }
    Ok(numbers.iter().cycle().take(count).map(|it| Some(Typed::to(it.clone(), scalar))).collect())
}
