//! Gives branches and loops their usual forms.

use super::{Block, Body, Expr, Form, LocalId, Loop, Scalar, Statement, each_block};
use crate::Language;

/// The characters of the longest branch that becomes a selection.
const SHORT: usize = 48;

impl Statement {
    fn assigns(&self, id: LocalId) -> bool {
        self.any(&mut |it| matches!(it, Self::Assign(target, _) if *target == id))
    }
}

/// Removes the assignments that give a variable the value that it has when the block starts.
fn drop_repeats(block: &mut Block, id: LocalId, value: &Expr) {
    let Some(at) = block.iter().position(|it| it.assigns(id)) else { return };
    match &mut block[at] {
        Statement::Assign(_, own) if own == value => drop(block.remove(at)),
        Statement::If(_, yes, no) => {
            [yes, no].into_iter().for_each(|it| drop_repeats(it, id, value))
        }
        _ => {}
    }
}

/// What an arm that does nothing else gives a variable.
fn default(branch: &Statement, id: LocalId) -> Option<Expr> {
    let Statement::If(_, yes, no) = branch else { return None };
    let is_plain = |arm: &&Block| {
        arm.iter().all(|it| matches!(it, Statement::Assign(_, value) if value.is_trivial()))
    };
    let own = [no, yes].into_iter().find(is_plain)?.iter().find_map(|it| match it {
        Statement::Assign(target, value) if *target == id => Some(value),
        _ => None,
    })?;
    own.locals().into_iter().all(|it| !branch.assigns(it)).then(|| own.clone())
}

impl Body {
    /// Starts a variable with what one arm gives it, so that the arm can go.
    pub(super) fn hoist_defaults(&mut self) {
        each_block(&mut self.block, &mut |block| {
            for at in 0..block.len() {
                let (before, [branch @ Statement::If(..), ..]) = block.split_at_mut(at) else {
                    continue;
                };
                for declaration in before.iter_mut().rev() {
                    let Statement::Declare(id, start @ None) = declaration else { break };
                    *start = default(branch, *id);
                    if let (Some(value), Statement::If(_, yes, no)) = (start, &mut *branch) {
                        [yes, no].into_iter().for_each(|it| drop_repeats(it, *id, value));
                    }
                }
            }
        });
    }

    pub(super) fn simplify_branches(&mut self) {
        let locals = &self.locals;
        each_block(&mut self.block, &mut |block| {
            for mut statement in std::mem::take(block).into_iter().filter(|it| !it.is_idle()) {
                if let Statement::If(test, yes, no) = &mut statement {
                    let is_chain = |arm: &Block| matches!(arm[..], [Statement::If(..)]);
                    if yes.is_empty()
                        || is_chain(yes)
                            && !no.is_empty()
                            && !is_chain(no)
                            && test.operands.first().is_none_or(|it| it.ty.scalar != Scalar::Float)
                    {
                        std::mem::swap(yes, no);
                        *test = test.clone().unary("!");
                    }
                    match (&yes[..], &no[..]) {
                        ([], []) => continue,
                        ([Statement::If(inner, jump, none)], [])
                            if none.is_empty() && matches!(jump[..], [Statement::Break]) =>
                        {
                            let both = test.clone().binary("&&", inner.clone());
                            statement = Statement::If(both, vec![Statement::Break], Block::new());
                        }
                        ([Statement::Assign(id, a)], [Statement::Assign(same, b)])
                            if id == same
                                && !locals[*id].is_pinned
                                && a.length() + b.length() <= SHORT =>
                        {
                            statement = Statement::Assign(
                                *id,
                                Expr::new(a.ty, Form::Select, [test.clone(), a.clone(), b.clone()]),
                            );
                        }
                        _ => {}
                    }
                }
                match (block.last_mut(), statement) {
                    (
                        Some(Statement::Declare(id, start @ None)),
                        Statement::Assign(same, value),
                    ) if *id == same => *start = Some(value),
                    (
                        Some(Statement::If(test, first, none)),
                        Statement::If(same, second, nothing),
                    ) if *test == same
                        && none.is_empty()
                        && nothing.is_empty()
                        && test.is_trivial()
                        && !test
                            .locals()
                            .into_iter()
                            .any(|id| first.iter().any(|it| it.assigns(id))) =>
                    {
                        first.extend(second)
                    }
                    (_, statement) => block.push(statement),
                }
            }
        });
    }

    /// Moves a loop's first test into its head, and makes it a `for` if it counts.
    pub(super) fn shape_loops(&mut self, language: Language) {
        let mut last_reads = vec![0; self.locals.len()];
        let mut loop_ends = Vec::new();
        number(&mut self.block, &mut 0, &mut last_reads, &mut loop_ends);
        let (locals, mut loop_ends) = (&mut self.locals, loop_ends.into_iter());
        shape_in(&mut self.block, &mut |before, own| {
            let end = loop_ends.next().unwrap_or(0);
            let Some(Statement::If(test, yes, no)) = own.body.first() else { return };
            if !matches!((&yes[..], &no[..]), ([Statement::Break], [])) {
                return;
            }
            let mut condition = test.clone().unary("!");
            condition.polish();
            own.body.remove(0);
            let tested = condition.locals();
            own.condition = Some(condition);
            let Some((counter, step)) = take_step(&mut own.body, &tested) else { return };
            own.step = Some(step);
            locals[counter].hint = Some("i".to_owned());
            let back = start_of(counter, before);
            // GLSL has no `precise` in the head of a loop.
            let is_plain = !locals[counter].is_precise || language == Language::Wgsl;
            if let Some(back) = back.filter(|_| last_reads[counter] <= end && is_plain) {
                own.start = Some(before.remove(before.len() - 1 - back));
            }
        });
    }
}

/// How many statements lie between a loop and its counter's declaration, if that can pass them.
fn start_of(counter: LocalId, before: &[Statement]) -> Option<usize> {
    let mut assigned = Vec::new();
    for (back, statement) in before.iter().rev().enumerate() {
        match statement {
            Statement::Declare(id, Some(start)) if *id == counter => {
                return start.locals().iter().all(|it| !assigned.contains(it)).then_some(back);
            }
            Statement::Declare(_, None) => {}
            Statement::Declare(id, Some(value)) | Statement::Assign(id, value)
                if *id != counter && !value.locals().contains(&counter) =>
            {
                assigned.push(*id)
            }
            _ => return None,
        }
    }
    None
}

/// Takes the step of a counter from the end of a loop's body.
fn take_step(body: &mut Block, tested: &[LocalId]) -> Option<(LocalId, Statement)> {
    // The head of a loop cannot see what its body declares.
    let mut later = Vec::from_iter(
        body.iter()
            .filter_map(|it| if let Statement::Declare(id, _) = it { Some(*id) } else { None }),
    );
    for (at, statement) in body.iter().enumerate().rev() {
        let Statement::Assign(id, value) = statement else { break };
        let read = value.locals();
        let is_step = matches!(value.form, Form::Binary(_))
            && value.operands[0].as_local() == Some(*id)
            && value.ty.width == 1;
        if is_step && tested.contains(id) && !read.iter().any(|it| later.contains(it)) {
            return Some((*id, body.remove(at)));
        }
        later.extend(read.into_iter().filter(|it| tested.contains(it)).chain([*id]));
    }
    None
}

/// Notes the last statement that mentions each variable, and where each loop ends, inner ones first.
fn number(block: &mut Block, count: &mut usize, last: &mut [usize], loop_ends: &mut Vec<usize>) {
    for statement in block {
        *count += 1;
        let assigned = statement.assigned();
        statement
            .expressions_mut()
            .into_iter()
            .flat_map(|it| it.locals())
            .chain(assigned)
            .for_each(|it| last[it] = *count);
        statement.blocks_mut().into_iter().for_each(|it| number(it, count, last, loop_ends));
        if let Statement::Loop(_) = statement {
            loop_ends.push(*count);
        }
    }
}

/// Visits each loop, after those in it, with the statements before it.
fn shape_in(block: &mut Block, visit: &mut impl FnMut(&mut Block, &mut Loop)) {
    for mut statement in std::mem::take(block) {
        statement.blocks_mut().into_iter().for_each(|it| shape_in(it, visit));
        if let Statement::Loop(own) = &mut statement {
            visit(block, own);
        }
        block.push(statement);
    }
}
