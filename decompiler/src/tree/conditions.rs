//! Gives conditions their usual forms: tests of whole vectors, and switches.

use super::{Block, Body, Expr, Form, Scalar, Statement, Switch, each_statement};

/// The fewest tests of one value that make a `switch`.
const MIN_CASES: usize = 3;

impl Expr {
    /// The parts of a chain of one operator.
    fn chain(&self, operator: &'static str) -> Vec<&Self> {
        match self.form == Form::Binary(operator) {
            true => self.operands.iter().flat_map(|it| it.chain(operator)).collect(),
            false => vec![self],
        }
    }

    /// The vector that a comparison tests, and its lanes there.
    fn compared(&self) -> Option<(&Self, &[u8])> {
        let Form::Binary("<" | "<=" | ">" | ">=" | "==" | "!=") = self.form else { return None };
        let Form::Swizzle(lanes) = &self.operands[0].form else { return None };
        Some((&self.operands[0].operands[0], &lanes[..]))
    }

    /// One test of vectors for the same test of several lanes.
    fn of_lanes(tests: &[&Self], operator: &str) -> Option<Self> {
        let mut tests = tests.to_vec();
        tests.sort_by_key(|it| it.compared().map(|it| it.1));
        let (Form::Binary(test), 2..=4) = (&tests[0].form, tests.len()) else { return None };
        let side = |at: usize| {
            let parts = Vec::from_iter(tests.iter().map(|it| it.operands[at].clone()));
            let lane = |it: &Self| match &it.form {
                Form::Swizzle(lanes) if it.operands == parts[0].operands => Some(lanes[0]),
                _ => None,
            };
            match Option::<Vec<_>>::from_iter(parts.iter().map(lane)) {
                _ if parts.iter().all(|it| *it == parts[0]) => {
                    Some(parts[0].clone().splat(parts.len()))
                }
                Some(lanes) => Some(parts[0].operands[0].clone().swizzle(&lanes)),
                None => parts.iter().all(Self::is_literal).then(|| Self::construct(parts.clone())),
            }
        };
        let (name, first) = (if operator == "&&" { "all" } else { "any" }, side(0)?);
        let lanes = Some(first).filter(|it| it.form != Form::Splat)?.binary(test, side(1)?);
        Some(Self::new(Scalar::Bool.times(1), Form::Call(name), [lanes]))
    }

    /// Has each chain of `&&` or `||` run from left to right, with `all` or `any` for tests of one vector.
    pub(super) fn join_tests(&mut self) {
        let Form::Binary(operator @ ("&&" | "||")) = self.form else {
            return self.operands.iter_mut().for_each(Self::join_tests);
        };
        let tests = self.chain(operator);
        let is_same = |a: &&Self, b: &&Self| {
            a.form == b.form && a.compared().zip(b.compared()).is_some_and(|(a, b)| a.0 == b.0)
        };
        let parts = tests.chunk_by(is_same).flat_map(|run| match Self::of_lanes(run, operator) {
            Some(whole) => vec![whole],
            None => run.iter().copied().cloned().collect(),
        });
        let joined = parts.map(|mut part| {
            part.join_tests();
            part
        });
        let whole = joined.reduce(|a, b| a.binary(operator, b)).expect("a chain has parts");
        *self = Self { instruction: self.instruction, ..whole };
    }

    /// Writes a `!=` of floats as the negation of `==`.
    fn negate_equality(&mut self) {
        self.operands.iter_mut().for_each(Self::negate_equality);
        match (&self.form, &self.operands[..]) {
            (Form::Binary("!="), [a, b]) if a.ty.scalar == Scalar::Float => {
                *self = a.clone().binary("==", b.clone()).unary("!");
            }
            (Form::Call("any"), [lanes]) if lanes.form == Form::Unary("!") => {
                *self = Self::new(self.ty, Form::Call("all"), lanes.operands.clone()).unary("!");
            }
            _ => {}
        }
    }

    /// The integer that it compares with constants, and those.
    fn cases(&self) -> Option<(&Self, Vec<u32>)> {
        let tests = self.chain("||");
        let selector = tests[0].operands.first()?;
        let case = |test: &&Self| match (&test.form, &test.operands[..]) {
            (Form::Binary("=="), [own, Self { form: Form::Literal(bits), .. }])
                if own == selector =>
            {
                Some(*bits)
            }
            _ => None,
        };
        let is_integer = matches!(selector.ty.scalar, Scalar::Int | Scalar::Uint);
        Some((selector, tests.iter().map(case).collect::<Option<_>>()?)).filter(|_| is_integer)
    }
}

/// The integer that a chain of `else if` tests, and the constants of each of its arms.
fn chain_of_cases(mut branch: &Statement) -> Option<(Expr, Vec<Vec<u32>>)> {
    let (mut selector, mut cases) = (None, Vec::<Vec<u32>>::new());
    while let Statement::If(test, _, no) = branch
        && let Some((own, mut labels)) = test.cases()
        && *selector.get_or_insert(own) == own
        && !cases.iter().flatten().any(|it| labels.contains(it))
    {
        labels.sort();
        labels.dedup();
        cases.push(labels);
        let [next] = &no[..] else { break };
        branch = next;
    }
    Some((selector?.clone(), cases))
}

impl Body {
    /// Has each inequality of floats hold for a NaN. naga compiles WGSL's `!=` to one that does not.
    pub fn keep_nan_unequal(&mut self) {
        self.each_expression(Expr::negate_equality);
    }

    pub(super) fn form_switches(&mut self) {
        each_statement(&mut self.block, &mut |statement| {
            let Some((selector, labels)) = chain_of_cases(statement) else { return };
            if labels.len() < MIN_CASES || statement.leaves_loop() {
                return;
            }
            let (mut default, mut cases) =
                (vec![std::mem::replace(statement, Statement::Break)], Vec::new());
            for labels in labels {
                let Some(Statement::If(_, yes, no)) = default.pop() else { break };
                cases.push((labels, yes));
                default = no;
            }
            *statement = Statement::Switch(Box::new(Switch { selector, cases, default }));
        });
    }

    /// Gives a variable the opposite of its test, if that is all that is ever read.
    pub(super) fn flip_negated_tests(&mut self) {
        let negated =
            |it: &Expr| it.operands.first()?.as_local().filter(|_| it.form == Form::Unary("!"));
        let mut plain_uses = vec![0; self.locals.len()];
        each_statement(&mut self.block, &mut |statement| {
            statement.assigned().into_iter().for_each(|id| plain_uses[id] += 1);
            for value in statement.expressions_mut() {
                value.each(&mut |it| {
                    it.as_local().into_iter().for_each(|id| plain_uses[id] += 1);
                    negated(it).into_iter().for_each(|id| plain_uses[id] -= 1);
                });
            }
        });
        let mut is_flipped = vec![false; self.locals.len()];
        each_statement(&mut self.block, &mut |statement| {
            for value in statement.expressions_mut() {
                value.each_mut(&mut |it| {
                    if negated(it).is_some_and(|id| is_flipped[id]) {
                        *it = it.operands.remove(0);
                    }
                });
            }
            if let Statement::Declare(id, Some(test)) = statement
                && test.ty.scalar == Scalar::Bool
                && plain_uses[*id] == 0
                && !test.orders_floats()
            {
                (*test, is_flipped[*id]) = (test.clone().unary("!"), true);
            }
        });
    }
}

impl Statement {
    /// Whether it breaks out of the loop around it, as it could not from within a `switch`.
    fn leaves_loop(&self) -> bool {
        let leaves = |block: &Block| block.iter().any(Self::leaves_loop);
        match self {
            Self::If(_, yes, no) => leaves(yes) || leaves(no),
            _ => matches!(self, Self::Break),
        }
    }
}
