//! The words of all nodes.

use super::{Undefined, Word};
use crate::{Op, Program, Value};
use std::ops::Range;

/// A column of words for each node, or four for a texel. An atomic's second is what it found.
pub struct Columns {
    /// Each node's first column, and then the number of columns.
    starts: Vec<u32>,
    lanes: usize,
    words: Vec<u32>,
    /// Beside `words`, but stale in a column that has none.
    undefined: Vec<Option<Undefined>>,
    has_undefined: Vec<bool>,
}

/// The columns before some node's.
#[derive(Clone, Copy)]
pub struct Earlier<'a> {
    starts: &'a [u32],
    lanes: usize,
    words: &'a [u32],
}

impl<'a> Earlier<'a> {
    #[inline]
    pub fn words(self, value: Value) -> &'a [u32] {
        &self.words[self.starts[value.index()] as usize * self.lanes..][..self.lanes]
    }
}

impl Columns {
    pub(super) fn new(program: &Program) -> Self {
        let mut starts = vec![0];
        for node in &program.nodes {
            let width = match node.op {
                Op::Sample(_) => 4,
                Op::Load(access) => access.layout.words() as u32,
                Op::Atomic(..) => 2,
                _ => 1,
            };
            starts.push(starts[starts.len() - 1] + width);
        }
        let has_undefined = vec![false; starts[starts.len() - 1] as usize];
        Self { starts, lanes: 0, words: Vec::new(), undefined: Vec::new(), has_undefined }
    }

    pub(super) fn resize(&mut self, lanes: usize) {
        self.lanes = lanes;
        self.words.resize(self.words.len().max(self.has_undefined.len() * lanes), 0);
        self.has_undefined.fill(false);
    }

    /// A node's word in each lane; for a texel, its first.
    #[inline]
    pub fn words(&self, value: Value) -> &[u32] {
        &self.words[self.span(self.first(value))]
    }

    /// A node's words, to change. A texel has a column for each channel, one after another.
    #[inline]
    pub fn words_mut(&mut self, value: Value) -> &mut [u32] {
        let [start, end] = [0, 1].map(|it| self.starts[value.index() + it] as usize * self.lanes);
        &mut self.words[start..end]
    }

    /// A node's words, to change, and what gives those of any node before it.
    #[inline]
    pub fn split_words<'a>(
        &'a mut self,
        value: Value,
    ) -> (&'a mut [u32], impl Fn(Value) -> &'a [u32]) {
        let (starts, lanes) = (&self.starts[..], self.lanes);
        let (words, rest) = self.words.split_at_mut(starts[value.index()] as usize * lanes);
        let earlier = Earlier { starts, lanes, words };
        (&mut rest[..lanes], move |it| earlier.words(it))
    }

    /// A node's word in one lane.
    #[inline]
    pub fn word(&self, value: Value, lane: usize) -> Word {
        let (column, at) = (self.first(value), self.first(value) * self.lanes + lane);
        let undefined = if self.has_undefined[column] { self.undefined[at] } else { None };
        Word { bits: self.words[at], undefined }
    }

    /// Whether a node may be undefined in some lane.
    #[inline]
    pub(super) fn has_undefined(&self, value: Value) -> bool {
        self.has_undefined[self.first(value)]
    }

    /// All columns of a node, one after another, and those before it. They count as defined.
    #[inline]
    pub(super) fn split(&mut self, value: Value) -> (&mut [u32], Earlier<'_>) {
        let own = self.first(value)..self.starts[value.index() + 1] as usize;
        self.has_undefined[own.clone()].fill(false);
        let (words, rest) = self.words.split_at_mut(own.start * self.lanes);
        (
            &mut rest[..own.len() * self.lanes],
            Earlier { starts: &self.starts, lanes: self.lanes, words },
        )
    }

    /// Makes a node a defined zero.
    pub(super) fn clear(&mut self, value: Value) {
        self.split(value).0.fill(0);
    }

    /// Gives a node the `nth` column of another.
    pub(super) fn copy(&mut self, to: Value, from: Value, nth: usize) {
        let (to, from) = (self.first(to), self.first(from) + nth);
        let (start, span) = (to * self.lanes, self.span(from));
        self.words.copy_within(span.clone(), start);
        self.has_undefined[to] = self.has_undefined[from];
        if self.has_undefined[to] {
            self.undefined.copy_within(span, start);
        }
    }

    #[inline]
    pub(super) fn set(&mut self, value: Value, nth: usize, lane: usize, word: Word) {
        let column = self.first(value) + nth;
        self.words[column * self.lanes + lane] = word.bits;
        self.set_undefined(column, lane, word.undefined);
    }

    /// Makes all of a node's words undefined in one lane.
    pub(super) fn spoil(&mut self, value: Value, lane: usize, why: Undefined) {
        for column in self.first(value)..self.starts[value.index() + 1] as usize {
            self.set_undefined(column, lane, Some(why));
        }
    }

    #[inline]
    fn set_undefined(&mut self, column: usize, lane: usize, why: Option<Undefined>) {
        if !self.has_undefined[column] && why.is_some() {
            let span = self.span(column);
            self.undefined.resize(self.words.len(), None);
            self.undefined[span].fill(None);
            self.has_undefined[column] = true;
        }
        if self.has_undefined[column] {
            self.undefined[column * self.lanes + lane] = why;
        }
    }

    #[inline]
    fn first(&self, value: Value) -> usize {
        self.starts[value.index()] as usize
    }

    #[inline]
    fn span(&self, column: usize) -> Range<usize> {
        column * self.lanes..(column + 1) * self.lanes
    }
}
