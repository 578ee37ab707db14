//! Uses one variable for two where one is copied to the other, and they never hold different
//! values that are both still needed.

use super::{Block, Body, Expr, Form, LocalId, Statement, each_statement};
use std::{cell::Cell, collections::BTreeSet};

/// Where a variable is mentioned. Statements are numbered in the order of the text.
#[derive(Clone, Default)]
struct Life {
    declared: u32,
    block: usize,
    /// The variable that it starts as a copy of.
    source: Option<LocalId>,
    has_start: bool,
    reads: BTreeSet<u32>,
    /// Without its declaration.
    writes: BTreeSet<u32>,
}

/// The numbers that a block takes.
#[derive(Clone, Copy, Default)]
struct Extent {
    outer: usize,
    start: u32,
    end: u32,
    /// The end of the statement that holds it.
    after: u32,
    is_loop: bool,
}

#[derive(Default)]
struct Survey {
    lives: Vec<Life>,
    blocks: Vec<Extent>,
    /// The block of each statement.
    homes: Vec<usize>,
    /// The number, the target and the source of each copy.
    copies: Vec<(u32, LocalId, LocalId)>,
    renamed: Vec<Cell<LocalId>>,
}

impl Body {
    pub(super) fn coalesce(&mut self) {
        let count = self.locals.len();
        let mut survey = Survey {
            lives: vec![Life::default(); count],
            renamed: (0..count).map(Cell::new).collect(),
            ..Survey::default()
        };
        survey.walk(&mut self.block, 0, false);
        for (at, target, source) in survey.copies.clone() {
            let [target, source] = [target, source].map(|it| survey.name(it));
            let [a, b] = [target, source].map(|it| &self.locals[it]);
            if target == source || a.is_pinned || b.is_pinned || a.is_precise != b.is_precise {
                continue;
            }
            let (kept, dropped) = match survey.lives[target].declared == at {
                true if survey.can_continue(source, target) => (source, target),
                false if survey.can_stand_in(target, source, at) => (target, source),
                _ => continue,
            };
            survey.merge(kept, dropped);

            self.locals[kept].hint =
                self.locals[kept].hint.take().or(self.locals[dropped].hint.take());
        }
        let names = Vec::from_iter((0..count).map(|it| survey.name(it)));
        each_statement(&mut self.block, &mut |statement| {
            for value in statement.expressions_mut() {
                value.each_mut(&mut |it| {
                    if let Form::Local(id) = &mut it.form {
                        *id = names[*id];
                    }
                });
            }
            match statement {
                Statement::Assign(id, _) => *id = names[*id],
                Statement::Declare(id, value) if names[*id] != *id => {
                    let unchanged = Expr::local(names[*id], self.locals[*id].ty);
                    *statement = Statement::Assign(names[*id], value.take().unwrap_or(unchanged));
                }
                _ => {}
            }
        });
        // A copy to itself before a `break` shows that the variable is read after the loop.
        super::each_block(&mut self.block, &mut |block| {
            if !matches!(block.last(), Some(Statement::Break)) {
                block.retain(|it| !it.is_idle());
            }
        });
    }
}

impl Statement {
    /// Whether it gives a variable its own value.
    pub(super) fn is_idle(&self) -> bool {
        matches!(self, Self::Assign(id, value) if value.as_local() == Some(*id))
    }
}

impl Survey {
    fn walk(&mut self, block: &mut Block, outer: usize, is_loop: bool) -> usize {
        let own = self.blocks.len();
        self.blocks.push(Extent {
            outer,
            start: self.homes.len() as u32,
            is_loop,
            ..Extent::default()
        });
        for statement in block {
            let at = self.homes.len() as u32;
            self.homes.push(own);
            for id in statement.expressions_mut().into_iter().flat_map(|it| it.locals()) {
                self.lives[id].reads.insert(at);
            }
            match statement {
                Statement::Declare(id, value) => {
                    let (life, source) =
                        (&mut self.lives[*id], value.as_ref().and_then(Expr::as_local));
                    (life.declared, life.block, life.source, life.has_start) =
                        (at, own, source, value.is_some());
                    self.copies.extend(source.map(|it| (at, *id, it)));
                }
                Statement::Assign(id, value) => {
                    self.lives[*id].writes.insert(at);
                    self.copies.extend(value.as_local().map(|it| (at, *id, it)));
                }
                _ => {}
            }
            let is_loop = matches!(statement, Statement::Loop(_));
            let inner = Vec::from_iter(
                statement.blocks_mut().into_iter().map(|it| self.walk(it, own, is_loop)),
            );
            inner.into_iter().for_each(|it| self.blocks[it].after = self.homes.len() as u32);
        }
        self.blocks[own].end = self.homes.len() as u32;
        own
    }

    fn name(&self, mut id: LocalId) -> LocalId {
        while self.renamed[id].get() != id {
            self.renamed[id].set(self.renamed[self.renamed[id].get()].get());
            id = self.renamed[id].get();
        }
        id
    }

    /// Whether a read can follow a write, within the block `top` and before `limit`.
    fn reaches(&self, write: u32, reads: &BTreeSet<u32>, top: usize, limit: u32) -> bool {
        let any = |start: u32, end: u32| reads.range(start..).next().is_some_and(|&it| it < end);
        let (mut block, mut start) = (self.homes[write as usize], write + 1);
        while block != top && block != 0 {
            let own = self.blocks[block];
            if any(if own.is_loop { own.start } else { start }, own.end) {
                return true;
            }
            (block, start) = (own.outer, own.after);
        }
        any(start, limit)
    }

    /// Whether `old` can go on as `new`, which starts as a copy of it.
    fn can_continue(&self, old: LocalId, new: LocalId) -> bool {
        let [old, new] = [old, new].map(|it| &self.lives[it]);
        // What a loop carries is read again in the next turn, or after the loop.
        let mut between =
            std::iter::successors(Some(new.block), |&it| (it != 0).then(|| self.blocks[it].outer));
        between.find(|&it| it == old.block || self.blocks[it].is_loop) == Some(old.block)
            && old.writes.last().is_none_or(|&it| it < new.declared)
            && !new.writes.iter().any(|&it| self.reaches(it, &old.reads, old.block, u32::MAX))
    }

    /// Whether `target` can do the work of `source`, which is copied to it at `copy`.
    fn can_stand_in(&self, target: LocalId, source: LocalId, copy: u32) -> bool {
        let starts_as_target = self.lives[source].source.map(|it| self.name(it)) == Some(target);
        let is_same_copy = |at: &u32| {
            let found = self.copies.binary_search_by_key(at, |it| it.0);
            found.is_ok_and(|nth| [source, target].contains(&self.name(self.copies[nth].2)))
        };
        let [target, source] = [target, source].map(|it| &self.lives[it]);
        let start = Some(source.declared).filter(|_| source.has_start && !starts_as_target);
        source.block == self.homes[copy as usize]
            && target.declared < source.declared
            && source.reads.last() == Some(&copy)
            && source.writes.last().is_none_or(|&it| it < copy)
            && target.writes.range(source.declared..copy).all(is_same_copy)
            && !source
                .writes
                .iter()
                .copied()
                .chain(start)
                .any(|it| self.reaches(it, &target.reads, source.block, copy))
    }

    fn merge(&mut self, kept: LocalId, dropped: LocalId) {
        let Life { declared, reads, writes, has_start, source, .. } =
            std::mem::take(&mut self.lives[dropped]);
        let is_written = has_start && source.map(|it| self.name(it)) != Some(kept);
        self.lives[kept].reads.extend(reads);
        self.lives[kept].writes.extend(writes.into_iter().chain(is_written.then_some(declared)));
        self.renamed[dropped].set(kept);
    }
}
