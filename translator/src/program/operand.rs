//! An operand: a register or an immediate, the components it picks, and its modifiers.

use super::{OperandKind, Precision};
use std::num::NonZeroU8;

/// A set of the components x, y, z and w, with x as bit 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mask(pub u8);

impl Mask {
    /// All four components.
    pub const ALL: Self = Self(0b1111);

    /// The first `count` components.
    pub const fn first(count: usize) -> Self {
        Self((1 << count) - 1)
    }

    /// Whether it holds this component.
    #[inline]
    pub const fn has(self, lane: usize) -> bool {
        self.0 >> lane & 1 != 0
    }

    /// How many components it holds.
    #[inline]
    pub const fn count(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Its components, in ascending order.
    #[inline]
    pub fn lanes(self) -> impl DoubleEndedIterator<Item = usize> + Clone {
        Remaining(self.0 & Self::ALL.0)
    }
}

/// The components of a mask that an iteration has not reached.
#[derive(Clone)]
struct Remaining(u8);

impl Iterator for Remaining {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let lowest = NonZeroU8::new(self.0)?.trailing_zeros();
        self.0 &= self.0 - 1;
        // The remainder changes nothing, but spares callers a bounds check.
        Some(lowest as usize % 4)
    }
}

impl DoubleEndedIterator for Remaining {
    fn next_back(&mut self) -> Option<usize> {
        let highest = self.0.checked_ilog2()?;
        self.0 ^= 1 << highest;
        Some(highest as usize)
    }
}

impl FromIterator<usize> for Mask {
    fn from_iter<I: IntoIterator<Item = usize>>(lanes: I) -> Self {
        Self(lanes.into_iter().fold(0, |mask, lane| mask | 1 << lane))
    }
}

impl std::ops::BitOr for Mask {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The component that each lane reads, two bits each, with lane x lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Swizzle(pub u8);

impl Swizzle {
    /// `.xyzw`.
    pub const IDENTITY: Self = Self(0xE4);

    /// The swizzle that reads these components.
    pub const fn new([x, y, z, w]: [usize; 4]) -> Self {
        Self((x | y << 2 | z << 4 | w << 6) as u8)
    }

    /// The component that `lane` reads.
    #[inline]
    pub const fn get(self, lane: usize) -> usize {
        (self.0 >> (2 * lane) & 3) as usize
    }

    /// The component that each lane reads.
    #[inline]
    pub const fn components(self) -> [usize; 4] {
        [self.get(0), self.get(1), self.get(2), self.get(3)]
    }
}

/// Which components an operand has and picks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Selection {
    /// No components, as for a sampler or `null`.
    None,
    /// A register or an immediate of one component, which broadcasts.
    Scalar,
    /// The components written. A four-word immediate has an empty mask.
    Mask(Mask),
    /// The component that each lane reads.
    Swizzle(Swizzle),
    /// One component of four, which broadcasts.
    Select(u8),
}

/// A register or an immediate.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Operand {
    /// The register file.
    pub kind: OperandKind,
    /// The components.
    pub selection: Selection,
    /// Takes the absolute value, before any negation.
    pub absolute: bool,
    /// Negates, as the type of the operand's role.
    pub negate: bool,
    /// The least precision that it needs.
    pub precision: Precision,
    /// Its index may differ between invocations (model 5.1).
    pub non_uniform: bool,
    /// How many indices it has, 0 to 3.
    pub index_count: u8,
    /// The constant part of each index, or an immediate's words. The rest are zero.
    pub words: [u32; 4],
    /// The register that is added to each index. Boxed as a whole, since few operands have any.
    pub relatives: Option<Box<[Option<Operand>; 3]>>,
}

impl Operand {
    /// `null`, from which the decoder starts.
    pub(crate) const BLANK: Self = Self {
        kind: OperandKind::Null,
        selection: Selection::None,
        absolute: false,
        negate: false,
        precision: Precision::Default,
        non_uniform: false,
        index_count: 0,
        words: [0; 4],
        relatives: None,
    };

    /// A register with constant indices, of which there are at most three.
    pub fn register(kind: OperandKind, indices: &[u32], selection: Selection) -> Self {
        let mut words = [0; 4];
        words[..indices.len()].copy_from_slice(indices);
        Self { kind, selection, index_count: indices.len() as u8, words, ..Self::BLANK }
    }

    /// An immediate of one component.
    pub fn scalar(bits: u32) -> Self {
        let empty = Self::register(OperandKind::Immediate32, &[], Selection::Scalar);
        Self { words: [bits, 0, 0, 0], ..empty }
    }

    /// An immediate of four components.
    pub fn vector(words: [u32; 4]) -> Self {
        Self { words, ..Self::register(OperandKind::Immediate32, &[], Selection::Mask(Mask(0))) }
    }

    /// The constant part of an index, or 0 if there is no such index.
    #[inline]
    pub fn index(&self, position: usize) -> u32 {
        self.words[position]
    }

    /// The register that is added to an index. It yields one component.
    #[inline]
    pub fn relative(&self, position: usize) -> Option<&Operand> {
        self.relatives.as_ref()?.get(position)?.as_ref()
    }

    /// Adds a register to one of the three indices.
    pub fn set_relative(&mut self, position: usize, register: Operand) {
        self.relatives.get_or_insert_default()[position] = Some(register);
    }

    /// Whether it is an immediate of either width.
    #[inline]
    pub fn is_immediate(&self) -> bool {
        matches!(self.kind, OperandKind::Immediate32 | OperandKind::Immediate64)
    }

    /// An immediate's words as they are stored: 1 or 4, or for doubles 2 or 4. Otherwise none.
    #[inline]
    pub fn stored_words(&self) -> &[u32] {
        &self.words[..match (self.kind, self.selection) {
            (OperandKind::Immediate32, Selection::Scalar) => 1,
            (OperandKind::Immediate64, Selection::Scalar) => 2,
            (OperandKind::Immediate32 | OperandKind::Immediate64, _) => 4,
            _ => 0,
        }]
    }

    /// The bits that each lane of an immediate reads, after broadcasting and before modifiers.
    #[inline]
    pub fn immediate(&self) -> Option<[u32; 4]> {
        self.is_immediate().then(|| self.swizzle().components().map(|lane| self.words[lane]))
    }

    /// The components that a destination or a declaration covers; none for `null`.
    #[inline]
    pub fn mask(&self) -> Mask {
        match self.selection {
            _ if self.kind == OperandKind::Null => Mask(0),
            Selection::None | Selection::Scalar => Mask(1),
            Selection::Mask(mask) => mask,
            Selection::Swizzle(_) => Mask::ALL,
            Selection::Select(component) => Mask(1 << component),
        }
    }

    /// The component that each lane of a source reads.
    #[inline]
    pub fn swizzle(&self) -> Swizzle {
        match self.selection {
            Selection::Scalar if self.kind == OperandKind::Immediate64 => Swizzle(0x44),
            Selection::None | Selection::Scalar => Swizzle(0),
            Selection::Mask(_) => Swizzle::IDENTITY,
            Selection::Swizzle(swizzle) => swizzle,
            Selection::Select(component) => Swizzle(component * 0x55),
        }
    }
}
