//! Types for buffers that reflection does not describe, from how their words are used.

use super::{DataType, Matrix, Member, Struct};
use crate::tree::Scalar;
use std::collections::BTreeMap;

/// How the words of a constant buffer, or of one element of another buffer, are used.
#[derive(Default)]
pub struct Usage {
    /// By offset.
    pub words: BTreeMap<u32, Word>,
    /// Whether an index picks among the words, so that they must be one array.
    pub is_indexed: bool,
    /// Whether it gets any word but those of constant buffers.
    pub is_computed: bool,
    /// The words that get a literal, which fits any type, and whether each `continues`.
    untyped: Vec<(u32, bool)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Word {
    pub scalar: Scalar,
    pub is_atomic: bool,
    /// Whether it is in one vector with the word before it.
    pub continues: bool,
}

impl Matrix {
    /// One that takes whole registers of a constant buffer.
    pub fn guessed(registers: u32) -> Self {
        Self { registers, lanes: 4, stride: 16, is_row_major: false }
    }
}

impl Word {
    fn ty(self, width: usize) -> DataType {
        if self.is_atomic {
            DataType::Atomic(self.scalar)
        } else {
            DataType::Vector(self.scalar.times(width))
        }
    }

    /// What serves both uses.
    fn and(self, other: Self) -> Self {
        let scalar = match (self.is_atomic, other.is_atomic) {
            (true, false) => self.scalar,
            (false, true) => other.scalar,
            _ if self.scalar == other.scalar => self.scalar,
            _ => Scalar::Uint,
        };
        Self {
            scalar,
            is_atomic: self.is_atomic || other.is_atomic,
            continues: self.continues || other.continues,
        }
    }
}

impl Usage {
    pub fn add(&mut self, offset: u32, word: Word) {
        self.words.entry(offset).and_modify(|it| *it = it.and(word)).or_insert(word);
    }

    pub fn add_untyped(&mut self, offset: u32, continues: bool) {
        self.untyped.push((offset, continues));
    }

    /// Gives each word that only gets literals the type of the one before it.
    pub fn settle(&mut self) {
        for (offset, continues) in std::mem::take(&mut self.untyped) {
            let nearest =
                self.words.range(..=offset).next_back().filter(|it| continues || *it.0 == offset);
            let scalar = nearest.map_or(Scalar::Uint, |it| it.1.scalar);
            self.add(offset, Word { scalar, is_atomic: false, continues });
        }
    }

    /// What serves every use.
    pub fn word(&self) -> Word {
        let unused = Word { scalar: Scalar::Uint, is_atomic: false, continues: false };
        self.words.values().copied().reduce(Word::and).unwrap_or(unused)
    }

    /// A constant buffer, with a member for each register that is read. `matrices` has the
    /// registers of each matrix, by its offset. All from `array_start` on is one array.
    pub fn constants(
        &self,
        name: &str,
        prefix: &str,
        size: u32,
        matrices: &BTreeMap<i64, u32>,
        array_start: Option<i64>,
    ) -> DataType {
        let last = self.words.last_key_value().map_or(0, |(offset, _)| offset / 16);
        let size = size.max(16 * last + 16);
        let end = array_start.map_or(size, |it| it.min((size - 16).into()) as u32);
        let (mut members, mut start) = (Vec::new(), 0);
        while start < end {
            let (row, words) = (start / 16, Vec::from_iter(self.words.range(start..start + 16)));
            let mut add = |name, offset, ty| members.push(Member { name, offset, ty });
            let matrix = matrices.get(&start.into());
            match (matrix, &words[..]) {
                (Some(&registers), _) => add(
                    format!("{prefix}m{row}"),
                    start,
                    DataType::Matrix(Matrix::guessed(registers)),
                ),
                (_, []) => {}
                (_, [(_, first), rest @ ..])
                    if rest.iter().all(|it| it.1.scalar == first.scalar) =>
                {
                    add(format!("{prefix}c{row}"), start, first.ty(4))
                }
                _ => {
                    for run in words.chunk_by(|a, b| a.0 + 4 == *b.0 && a.1.scalar == b.1.scalar) {
                        let lanes = &"xyzw"[*run[0].0 as usize % 16 / 4..][..run.len()];
                        add(format!("{prefix}c{row}_{lanes}"), *run[0].0, run[0].1.ty(run.len()));
                    }
                }
            }
            start += 16 * matrix.unwrap_or(&1);
        }
        if end < size {
            let words = self.words.range(end..);
            let floats = words.clone().filter(|it| it.1.scalar == Scalar::Float).count();
            let scalar = if 4 * floats > 3 * words.count() { Scalar::Float } else { Scalar::Uint };
            let ty =
                DataType::array(DataType::Vector(scalar.times(4)), Some((size - end) / 16), 16);
            members.push(Member { name: format!("{prefix}a{}", end / 16), offset: end, ty });
        }
        DataType::Struct(Struct { name: name.to_owned(), members, size })
    }

    /// An element of a structured buffer or of shared memory.
    pub fn element(&self, name: &str, stride: u32) -> DataType {
        let words = Vec::from_iter(self.words.iter().map(|(&offset, &word)| (offset, word)));
        let runs = words.chunk_by(|(a, x), (b, y)| {
            a + 4 == *b && y.continues && x.scalar == y.scalar && !x.is_atomic && !y.is_atomic
        });
        let member = |run: &[(u32, Word)]| Member {
            name: format!("at{}", run[0].0),
            offset: run[0].0,
            ty: run[0].1.ty(run.len()),
        };
        let mut members = Vec::from_iter(runs.flat_map(|run| run.chunks(4)).map(member));
        match &members[..] {
            _ if stride == 4 => return self.word().ty(1),
            _ if self.is_indexed || members.is_empty() => {
                let ty = DataType::array(self.word().ty(1), Some(stride / 4), 4);
                members = vec![Member { name: "words".to_owned(), offset: 0, ty }];
            }
            _ if stride <= 16
                && words.len() == stride as usize / 4
                && words.iter().all(|it| !it.1.is_atomic && it.1.scalar == words[0].1.scalar) =>
            {
                return words[0].1.ty(words.len());
            }
            _ => {}
        }
        DataType::Struct(Struct { name: format!("{name}_element"), members, size: stride })
    }
}
