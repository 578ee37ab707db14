//! Statements, and the names of their variables.

use super::{INDENT, expression::Printer, wrap::wrapped};
use crate::{
    Language::{self, Hlsl, Wgsl},
    names::{Names, snake_case},
    tree::{Body, Expr, Form, Local, LocalId, Loop, Scalar, Statement, Switch},
};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

struct Writer<'a> {
    body: &'a Body,
    printer: Printer<'a>,
    is_assigned: Vec<bool>,
    /// How often each variable is read that starts as a derivative or as a sample that takes one.
    neighbourly: FxHashMap<LocalId, usize>,
    numbers: bool,
    text: String,
}

/// The text of the entry point's body.
pub fn write(body: &Body, language: Language, mut names: Names, numbers: bool) -> String {
    let mut is_assigned = vec![false; body.locals.len()];
    let mut orderings = vec![false; body.locals.len()];
    let mut locals = vec![String::new(); body.locals.len()];
    let mut neighbourly = FxHashMap::default();
    let mut visit = |statement: &Statement| {
        for id in statement.value().into_iter().flat_map(Expr::locals) {
            neighbourly.entry(id).and_modify(|reads| *reads += 1);
        }
        let head = if let Statement::Loop(it) = statement { it.start.as_ref() } else { None };
        match head.unwrap_or(statement) {
            Statement::Declare(id, value) => {
                locals[*id] = name(&body.locals[*id], value.as_ref(), &mut names);
                neighbourly
                    .extend(value.as_ref().is_some_and(reads_neighbours).then_some((*id, 0)));
                orderings[*id] = value.as_ref().is_some_and(Expr::orders_floats);
            }
            Statement::Assign(id, _) => is_assigned[*id] = true,
            _ => {}
        }
        false
    };
    body.block.iter().for_each(|it| _ = it.any(&mut visit));
    let printer = Printer { language, names: &locals, orderings: &orderings };
    let mut writer =
        Writer { body, printer, is_assigned, neighbourly, numbers, text: String::new() };
    writer.block(&body.block, 1);
    writer.text
}

fn reads_neighbours(value: &Expr) -> bool {
    value.reads_neighbours || value.operands.iter().any(reads_neighbours)
}

/// The name of the member that a value only converts.
fn converted_member(value: &Expr) -> Option<String> {
    let (Form::Convert, [Expr { form: Form::Text(path), .. }]) = (&value.form, &value.operands[..])
    else {
        return None;
    };
    let member = path.rsplit('.').next().filter(|it| !it.contains(['(', ')', '[']))?;
    Some(format!("{}_{}", snake_case(member), value.ty.scalar))
}

fn name(local: &Local, start: Option<&Expr>, names: &mut Names) -> String {
    match (local.hint.clone().or_else(|| converted_member(start?)), local.ty.scalar) {
        (Some(hint), _) => names.fresh(&hint),
        (_, Scalar::Bool) => names.numbered("test"),
        (_, Scalar::Float) if local.ty.width == 1 => names.numbered("f"),
        (_, Scalar::Float) => names.numbered("v"),
        _ => names.numbered("n"),
    }
}

/// Numbers, with each run as its ends: `3, 5-8`.
fn ranges(numbers: BTreeSet<u32>) -> String {
    let numbers = Vec::from_iter(numbers);
    let runs = numbers.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    Vec::from_iter(runs).join(", ")
}

impl Writer<'_> {
    fn line<'e>(&mut self, depth: usize, text: &str, parts: impl IntoIterator<Item = &'e Expr>) {
        self.text += &INDENT.repeat(depth);
        self.text += text;
        let mut numbers = BTreeSet::new();
        for part in parts.into_iter().filter(|_| self.numbers) {
            part.each(&mut |it| numbers.extend(it.instruction));
        }
        if !numbers.is_empty() {
            self.text += &format!("  // {}", ranges(numbers));
        }
        self.text.push('\n');
    }

    fn block(&mut self, block: &[Statement], depth: usize) {
        for statement in block {
            match statement {
                Statement::If(test, yes, no) => self.branch(test, yes, no, depth),
                Statement::Switch(own) => self.switch(own, depth),
                Statement::Loop(own) => self.repeat(own, depth),
                _ => self.line(
                    depth,
                    &wrapped(self.simple(statement) + ";", depth),
                    statement.value(),
                ),
            }
        }
    }

    /// A statement that has no blocks, without its semicolon.
    fn simple(&self, statement: &Statement) -> String {
        let (printer, language) = (&self.printer, self.printer.language);
        match statement {
            Statement::Declare(id, value) => {
                let (local, name) = (&self.body.locals[*id], &printer.names[*id]);
                let (ty, start) =
                    (language.type_name(local.ty), value.as_ref().map(|it| printer.assigned(it)));
                match (language, start) {
                    (Wgsl, Some(start)) => format!(
                        "{} {name} = {start}",
                        if self.is_assigned[*id] { "var" } else { "let" }
                    ),
                    (Wgsl, None) => format!("var {name}: {ty}"),
                    (_, start) => {
                        let start = start.map_or_else(String::new, |it| format!(" = {it}"));
                        format!(
                            "{}{ty} {name}{start}",
                            if local.is_precise { "precise " } else { "" }
                        )
                    }
                }
            }
            Statement::Assign(id, value) => {
                let (name, is_own) = (&printer.names[*id], |it: &Expr| it.as_local() == Some(*id));
                match (&value.form, &value.operands[..]) {
                    (Form::Binary(operator @ ("+" | "-")), [a, b])
                        if is_own(a)
                            && b.form == Form::Literal(1)
                            && b.ty.scalar != Scalar::Float =>
                    {
                        format!("{name}{operator}{operator}")
                    }
                    (Form::Binary(operator), [a, b])
                        if is_own(a) && value.ty.scalar != Scalar::Bool =>
                    {
                        format!("{name} {operator}= {}", printer.right_operand(operator, b))
                    }
                    (Form::Binary(operator @ ("+" | "*" | "&" | "|" | "^")), [a, b])
                        if is_own(b) =>
                    {
                        format!("{name} {operator}= {}", printer.right_operand(operator, a))
                    }
                    _ => format!("{name} = {}", printer.assigned(value)),
                }
            }
            Statement::Do(effect) => printer.text(effect),
            _ => "break".to_owned(),
        }
    }

    /// A condition, as `if` and `while` take it.
    fn condition(&self, test: &Expr) -> String {
        let text = self.printer.text(test);
        if self.printer.language == Wgsl { text } else { format!("({text})") }
    }

    fn branch<'s>(
        &mut self,
        mut test: &'s Expr,
        mut yes: &'s [Statement],
        mut no: &'s [Statement],
        depth: usize,
    ) {
        if let ([jump @ (Statement::Break | Statement::Do(Expr { form: Form::Text(_), .. }))], []) =
            (yes, no)
            && jump.value().is_none_or(|it| it.operands.is_empty())
        {
            let (head, jump) = (self.condition(test), self.simple(jump));
            let text = if self.printer.language == Wgsl {
                format!("if {head} {{ {jump}; }}")
            } else {
                format!("if {head} {jump};")
            };
            return self.line(depth, &text, [test]);
        }
        let is_forced = self.printer.language == Hlsl && self.may_branch(yes, no);
        let mut lead = if is_forced { "[branch] if" } else { "if" };
        loop {
            self.line(depth, &format!("{lead} {} {{", self.condition(test)), [test]);
            self.block(yes, depth + 1);
            let [Statement::If(next, a, b)] = no else { break };
            (test, yes, no, lead) =
                (next, a, b, if is_forced { "} else [branch] if" } else { "} else if" });
        }
        if !no.is_empty() {
            self.line(depth, "} else {", []);
            self.block(no, depth + 1);
        }
        self.line(depth, "}", []);
    }

    /// Whether two arms need `[branch]`, without which FXC runs both. It cannot do so if they store.
    /// It must if they take derivatives, or alone use one, which FXC 10 would move into them.
    fn may_branch(&self, yes: &[Statement], no: &[Statement]) -> bool {
        let mut reads = FxHashMap::<LocalId, usize>::default();
        let mut decides = |statement: &Statement| {
            let mut is_last_read = |id| {
                let count = reads.entry(id).or_default();
                *count += 1;
                self.neighbourly.get(&id) == Some(count)
            };
            let is_assigned =
                matches!(statement, Statement::Assign(id, _) if self.neighbourly.contains_key(id));
            matches!(statement, Statement::Do(_))
                || is_assigned
                || statement.value().is_some_and(|it| {
                    reads_neighbours(it) || it.locals().into_iter().any(&mut is_last_read)
                })
        };
        !yes.iter().chain(no).any(|it| it.any(&mut decides))
    }

    fn switch(&mut self, Switch { selector, cases, default }: &Switch, depth: usize) {
        let is_wgsl = self.printer.language == Wgsl;
        self.line(depth, &format!("switch {} {{", self.condition(selector)), [selector]);
        let arms = cases.iter().map(|(labels, block)| {
            let labels =
                labels.iter().map(|&it| self.printer.text(&Expr::literal(selector.ty, it)));
            (
                format!(
                    "case {}",
                    Vec::from_iter(labels).join(if is_wgsl { ", " } else { ": case " })
                ),
                block,
            )
        });

        for (head, block) in Vec::from_iter(arms.chain([("default".to_owned(), default)])) {
            if let [] | [Statement::Assign(..) | Statement::Do(_)] = &block[..] {
                let only = String::from_iter(block.iter().map(|it| self.simple(it) + "; "));
                let text = if is_wgsl {
                    format!("{head}: {{ {only}}}")
                } else {
                    format!("{head}: {only}break;")
                };
                self.line(depth + 1, &text, block.first().and_then(Statement::value));
                continue;
            }
            self.line(depth + 1, &format!("{head}: {{"), []);
            self.block(block, depth + 2);
            if !is_wgsl {
                self.line(depth + 2, "break;", []);
            }
            self.line(depth + 1, "}", []);
        }
        self.line(depth, "}", []);
    }

    fn repeat(&mut self, own: &Loop, depth: usize) {
        let language = self.printer.language;
        let head = match (&own.condition, &own.step) {
            (Some(test), Some(step)) => {
                let start = own.start.as_ref().map_or_else(String::new, |it| self.simple(it));
                format!(
                    "for ({start}; {}; {})",
                    self.printer.loop_condition(test),
                    self.simple(step)
                )
            }
            (Some(test), None) if language == Wgsl => {
                format!("while {}", self.printer.loop_condition(test))
            }
            (Some(test), None) => format!("while ({})", self.printer.loop_condition(test)),
            (None, _) if language == Wgsl => "loop".to_owned(),
            (None, _) => "while (true)".to_owned(),
        };
        let parts =
            own.start.iter().chain(&own.step).filter_map(Statement::value).chain(&own.condition);
        self.line(
            depth,
            &format!("{}{head} {{", if language == Hlsl { "[loop] " } else { "" }),
            parts,
        );
        self.block(&own.body, depth + 1);
        self.line(depth, "}", []);
    }
}

impl Statement {
    fn value(&self) -> Option<&Expr> {
        match self {
            Self::Declare(_, Some(it)) | Self::Assign(_, it) | Self::Do(it) | Self::If(it, ..) => {
                Some(it)
            }
            _ => None,
        }
    }
}
