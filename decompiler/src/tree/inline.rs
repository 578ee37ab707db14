//! Writes a value that is used once where it is used.

use super::{Block, Body, Expr, Form, Local, LocalId, Statement, each_block, each_statement};
use rustc_hash::FxHashMap;

/// The characters that a statement's expressions may grow to.
const LINE: usize = 104;

/// A declaration that could move into a later statement.
struct Candidate {
    at: usize,
    /// The variables that it reads and that change.
    changing: Vec<LocalId>,
}

impl Body {
    /// Removes the values that a language found a way round.
    pub(super) fn drop_unused(&mut self) {
        let mut is_used = vec![false; self.locals.len()];
        drop_unused_in(&mut self.block, &mut is_used);
    }

    pub(super) fn inline(&mut self) {
        let (mut reads, mut is_assigned) =
            (vec![0; self.locals.len()], vec![false; self.locals.len()]);
        each_statement(&mut self.block, &mut |statement| {
            statement.assigned().into_iter().for_each(|it| is_assigned[it] = true);
            statement
                .expressions_mut()
                .into_iter()
                .flat_map(|it| it.locals())
                .for_each(|it| reads[it] += 1);
        });
        each_block(&mut self.block, &mut |block| {
            inline_in(block, &mut self.locals, &reads, &is_assigned)
        });
    }

    /// Puts simultaneous assignments in an order, with a copy where two read each other.
    pub(super) fn order_assignments(&mut self) {
        let mut block = std::mem::take(&mut self.block);
        each_block(&mut block, &mut |block| {
            for statement in std::mem::take(block) {
                match statement {
                    Statement::AssignAll(all) => self.in_order(all, block),
                    statement => block.push(statement),
                }
            }
        });
        self.block = block;
    }

    fn in_order(&mut self, all: Vec<(LocalId, Expr)>, block: &mut Block) {
        let others = |target: LocalId, value: &Expr| {
            Vec::from_iter(value.locals().into_iter().filter(|&it| it != target))
        };
        let mut readers = FxHashMap::<LocalId, usize>::default();
        all.iter()
            .flat_map(|(target, value)| others(*target, value))
            .for_each(|it| *readers.entry(it).or_default() += 1);
        let mut left = std::collections::VecDeque::from(all);
        let mut copies = Vec::new();
        while !left.is_empty() {
            let free =
                left.iter().position(|(target, _)| readers.get(target).is_none_or(|&it| it == 0));
            let Some((target, value)) = left.remove(free.unwrap_or(0)) else { break };
            others(target, &value)
                .into_iter()
                .for_each(|it| _ = readers.entry(it).and_modify(|it| *it -= 1));
            if free.is_some() {
                block.push(Statement::Assign(target, value));
            } else {
                let copy = self.add_local(value.ty, None);
                block.push(Statement::Declare(self.locals.len() - 1, Some(value)));
                copies.push(Statement::Assign(target, copy));
            }
        }
        block.extend(copies);
    }
}

impl Expr {
    /// Whether it only returns or stores a variable, or is that variable.
    fn hands_on(&self, id: LocalId) -> bool {
        match (&self.form, self.operands.last()) {
            (Form::Text(text), Some(last)) => text.ends_with(char::is_numeric) && last.hands_on(id),
            _ => self.as_local() == Some(id),
        }
    }

    fn samples_with(&self, id: LocalId) -> bool {
        self.samples && self.locals().contains(&id)
            || self.operands.iter().any(|it| it.samples_with(id))
    }

    /// Whether a language may skip a part of it.
    fn has_choice(&self) -> bool {
        matches!(self.form, Form::Select | Form::Binary("&&" | "||"))
            || self.operands.iter().any(Self::has_choice)
    }
}

impl Statement {
    /// The variables that it assigns itself.
    pub(super) fn assigned(&self) -> Vec<LocalId> {
        match self {
            Self::Assign(target, _) => vec![*target],
            Self::AssignAll(all) => all.iter().map(|it| it.0).collect(),
            _ => Vec::new(),
        }
    }
}

fn drop_unused_in(block: &mut Block, is_used: &mut [bool]) {
    block.reverse();
    block.retain_mut(|statement| {
        if matches!(statement, Statement::Declare(id, _) if !is_used[*id]) {
            return false;
        }
        statement.blocks_mut().into_iter().for_each(|it| drop_unused_in(it, is_used));
        let assigned = statement.assigned();
        let read = statement.expressions_mut().into_iter().flat_map(|it| it.locals());
        read.chain(assigned).for_each(|it| is_used[it] = true);
        true
    });
    block.reverse();
}

fn inline_in(block: &mut Block, locals: &mut [Local], reads: &[u32], is_assigned: &[bool]) {
    let mut candidates = FxHashMap::<LocalId, Candidate>::default();
    // The last statement so far that assigns each variable.
    let mut changed = FxHashMap::<LocalId, usize>::default();
    let mut done = Vec::<Option<Statement>>::with_capacity(block.len());
    for mut statement in std::mem::take(block) {
        let declared = if let Statement::Declare(id, _) = statement { Some(id) } else { None };

        for value in statement.expressions_mut() {
            let mut length = value.length();
            for id in value.locals() {
                let Some(Candidate { at, changing }) = candidates.remove(&id) else { continue };
                let Some(Statement::Declare(_, Some(own))) = &done[at] else { continue };
                let is_free = !locals[id].is_pinned || at + 1 == done.len() && !value.has_choice();
                let keeps_precise =
                    !locals[id].is_precise || declared.is_some_and(|it| locals[it].is_precise);
                let is_current =
                    changing.iter().all(|it| changed.get(it).is_none_or(|&when| when < at));
                let is_operand = value.operands.iter().any(|it| it.as_local() == Some(id));
                // The parts of a long vector get a line each.
                let parts = value.operands.iter().filter(|_| value.form == Form::Construct);
                let is_part = parts
                    .filter(|it| it.locals().contains(&id))
                    .any(|it| is_operand || it.length() + own.length() <= LINE);
                let fits = length + own.length() <= LINE || is_part || value.hands_on(id);
                // glslang makes invalid code of a branch within the arguments of a sample.
                let is_valid = !own.has_choice() || !value.samples_with(id);
                if is_free && is_valid && keeps_precise && is_current && fits {
                    length += own.length();
                    let Some(Statement::Declare(_, mut own)) = done[at].take() else { continue };
                    value.each_mut(&mut |it| {
                        if let Some(own) = own.take_if(|_| it.as_local() == Some(id)) {
                            *it = own;
                        }
                    });
                    if let Some(declared) = declared {
                        locals[declared].is_pinned |= locals[id].is_pinned;
                        if value.form == Form::Convert
                            && locals[declared].hint.is_none()
                            && is_operand
                        {
                            locals[declared].hint = locals[id].hint.take();
                        }
                    }
                }
            }
        }
        if let Statement::Declare(id, Some(value)) = &statement
            && reads[*id] == 1
            && !is_assigned[*id]
        {
            let changing = value.locals().into_iter().filter(|&it| is_assigned[it]).collect();
            candidates.insert(*id, Candidate { at: done.len(), changing });
        }
        statement.any(&mut |it| {
            changed.extend(it.assigned().into_iter().map(|id| (id, done.len())));
            false
        });
        done.push(Some(statement));
    }
    block.extend(done.into_iter().flatten());
}
