//! The body of the entry point, as statements and expressions.

mod coalesce;
mod conditions;
mod expression;
mod inline;
mod polish;
mod shape;
mod split;

pub use expression::{Expr, Form, Scalar, Type, opposite};

use crate::Language;

/// An index into [`Body::locals`].
pub type LocalId = usize;

/// A variable.
pub struct Local {
    pub ty: Type,
    /// What to call it, if anything suggests a name.
    pub hint: Option<String>,
    pub is_precise: bool,
    /// Whether its value must be computed where it stands: it samples, or it uses written memory.
    pub is_pinned: bool,
}

pub type Block = Vec<Statement>;

pub enum Statement {
    Declare(LocalId, Option<Expr>),
    Assign(LocalId, Expr),
    /// Assignments that all read before any writes. Tidying puts them in an order.
    AssignAll(Vec<(LocalId, Expr)>),
    Do(Expr),
    If(Expr, Block, Block),
    Switch(Box<Switch>),
    Loop(Box<Loop>),
    Break,
}

pub struct Switch {
    pub selector: Expr,
    /// The bits of the constants that lead to each block.
    pub cases: Vec<(Vec<u32>, Block)>,
    pub default: Block,
}

#[derive(Default)]
pub struct Loop {
    /// The declaration and the step of a `for`.
    pub start: Option<Statement>,
    pub step: Option<Statement>,
    pub condition: Option<Expr>,
    pub body: Block,
}

#[derive(Default)]
pub struct Body {
    pub locals: Vec<Local>,
    pub block: Block,
}

impl Statement {
    /// Its own expressions, without those of the blocks in it.
    pub fn expressions_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            Self::Declare(_, Some(it)) | Self::Assign(_, it) | Self::Do(it) | Self::If(it, ..) => {
                vec![it]
            }
            Self::Switch(it) => vec![&mut it.selector],
            Self::AssignAll(all) => all.iter_mut().map(|it| &mut it.1).collect(),
            _ => Vec::new(),
        }
    }

    pub fn blocks_mut(&mut self) -> Vec<&mut Block> {
        match self {
            Self::If(_, yes, no) => vec![yes, no],
            Self::Switch(it) => {
                it.cases.iter_mut().map(|it| &mut it.1).chain([&mut it.default]).collect()
            }
            Self::Loop(it) => vec![&mut it.body],
            _ => Vec::new(),
        }
    }

    /// Whether it, or a statement in it, passes a test.
    pub fn any(&self, test: &mut impl FnMut(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::If(_, yes, no) => yes.iter().chain(no).any(|it| it.any(test)),
                Self::Switch(it) => {
                    it.cases.iter().flat_map(|it| &it.1).chain(&it.default).any(|it| it.any(test))
                }
                Self::Loop(it) => it.body.iter().chain(&it.step).any(|it| it.any(test)),
                _ => false,
            }
    }
}

/// Visits each statement, before those in it.
fn each_statement(block: &mut Block, visit: &mut impl FnMut(&mut Statement)) {
    for statement in block {
        visit(statement);
        statement.blocks_mut().into_iter().for_each(|it| each_statement(it, visit));
    }
}

/// Visits each block, after those in it.
fn each_block(block: &mut Block, visit: &mut impl FnMut(&mut Block)) {
    block.iter_mut().flat_map(Statement::blocks_mut).for_each(|it| each_block(it, visit));
    visit(block);
}

impl Body {
    pub fn add_local(&mut self, ty: Type, hint: Option<String>) -> Expr {
        self.locals.push(Local { ty, hint, is_precise: false, is_pinned: false });
        Expr::local(self.locals.len() - 1, ty)
    }

    /// Turns one statement for each operation into what a person would write.
    pub fn tidy(&mut self, language: Language) {
        self.drop_unused();
        self.inline();
        // Splitting a vector may leave those that it is made from used in parts too.
        for _ in 0..2 {
            if !self.split_vectors() {
                break;
            }
            self.inline();
        }
        self.order_assignments();
        self.coalesce();
        self.form_switches();
        self.hoist_defaults();
        self.coalesce();
        self.simplify_branches();
        self.inline();
        self.each_expression(Expr::polish);
        self.each_expression(Expr::join_tests);
        self.flip_negated_tests();
        // A test of a whole vector may leave that used only once.
        self.inline();
        self.each_expression(Expr::polish);
        self.shape_loops(language);
    }

    fn each_expression(&mut self, rewrite: fn(&mut Expr)) {
        each_statement(&mut self.block, &mut |it| {
            it.expressions_mut().into_iter().for_each(rewrite)
        });
    }

    pub fn statements(&self) -> usize {
        let mut count = 0;
        for statement in &self.block {
            statement.any(&mut |_| {
                count += 1;
                false
            });
        }
        count
    }
}
