//! A formula's numbers as terms, which say what each is made of.

use super::{Expression, Formula, Number, Value, functions::Function};
use crate::{Component, document::fingerprint};
use smallvec::smallvec;
use std::sync::Arc;

/// The most operations that a term keeps, and the most terms of a formula.
const MAX_SIZE: usize = 512;

/// The name that stands for `a ? b : c`.
const CHOICE: &str = "?";

/// How one number of a record is computed.
#[derive(Clone, Debug)]
pub struct Term {
    /// What it is made of.
    pub form: Form,
    number: Option<Number>,
    key: u64,
    size: usize,
}

/// The outermost step of a [`Term`].
#[derive(Clone, Debug)]
pub enum Form {
    /// A number that mentions nothing.
    Literal,
    /// A component of one of the case's values, with its definition.
    Value(Arc<Term>),
    /// A number of the record that this one is made from.
    Field(Component),
    /// An operator or a function of single numbers, as formulas spell it; `?` for a choice.
    Call(&'static str, Arc<[Term]>),
    /// Anything else, such as an entry of an inverse matrix.
    Opaque,
}

impl Term {
    pub(crate) fn literal(number: Number) -> Self {
        Self { form: Form::Literal, number: Some(number), key: fingerprint(number), size: 1 }
    }

    pub(crate) fn field(component: Component) -> Self {
        Self { form: Form::Field(component), ..Self::unknown() }
    }

    /// One that differs from record to record in a way that is not told.
    pub(crate) fn unknown() -> Self {
        Self { form: Form::Opaque, number: None, key: 0, size: 1 }
    }

    /// This term as the definition of a component of a value. Another name for a value is that value.
    pub(crate) fn named(self, name: &str, index: usize, number: Number) -> Self {
        let (key, size) = (fingerprint((name, index, number)), self.size + 1);
        match self.form {
            Form::Value(_) => self,
            _ if size > MAX_SIZE => Self { form: Form::Opaque, number: Some(number), key, size: 1 },
            _ => Self { form: Form::Value(Arc::new(self)), number: Some(number), key, size },
        }
    }

    /// Whether it is this component of one of the case's values.
    pub fn is_value(&self, name: &str, index: usize) -> bool {
        self.number.is_some_and(|number| self.key == fingerprint((name, index, number)))
    }

    /// What tells it from other terms, if it depends on the case's values and on no record.
    pub fn key(&self) -> Option<u64> {
        (self.number.is_some() && !matches!(self.form, Form::Literal)).then_some(self.key)
    }

    /// Its number, unless that depends on the record or is bare bits.
    pub fn real(&self) -> Option<f64> {
        self.number?.real().ok()
    }

    /// The bits that it leaves in a component, unless they depend on the record.
    pub fn bits(&self, component: Component) -> Option<u64> {
        component.store(self.number?).ok()
    }

    fn call(name: &'static str, parts: Vec<Self>, number: Option<Number>) -> Self {
        if let Some(number) = number.filter(|_| parts.iter().all(|it| it.key().is_none())) {
            return Self::literal(number);
        }
        let key = fingerprint((name, Vec::from_iter(parts.iter().map(|it| it.key))));
        match 1 + parts.iter().map(|it| it.size).sum::<usize>() {
            size @ ..=MAX_SIZE => Self { form: Form::Call(name, parts.into()), number, key, size },
            _ => Self { form: Form::Opaque, number, key, size: 1 },
        }
    }
}

impl Formula {
    /// A term for each of its numbers, given those of its names; `None` if that cannot be told.
    pub fn terms(&self, meanings: &[Vec<Term>]) -> Option<Vec<Term>> {
        terms(&self.expression, meanings)
    }
}

fn terms(expression: &Expression, meanings: &[Vec<Term>]) -> Option<Vec<Term>> {
    let each = |parts: &[Expression]| {
        parts.iter().map(|it| terms(it, meanings)).collect::<Option<Vec<_>>>()
    };
    let all = match expression {
        Expression::Constant(value) => value.iter().copied().map(Term::literal).collect(),
        Expression::Name(index) => meanings[*index].clone(),
        Expression::Variable(_) | Expression::Field(_) => return None,
        Expression::List(items) => each(items)?.concat(),
        Expression::Call(function, arguments) => call(function, &each(arguments)?)?,
        Expression::Choice(parts) => across(&each(&**parts)?, |parts| {
            let known = numbers(&parts)
                .and_then(|it| Some(it[if parts[0].real()? != 0.0 { 1 } else { 2 }]));
            Term::call(CHOICE, parts, known)
        })?,
    };
    (all.len() <= MAX_SIZE).then_some(all)
}

fn call(function: &'static Function, arguments: &[Vec<Term>]) -> Option<Vec<Term>> {
    match (function.name(), arguments) {
        ("pick", [all, indices]) => {
            let index = |it: &Term| usize::try_from(it.number?.integer().ok()?).ok();
            indices.iter().map(|it| all.get(index(it)?).cloned()).collect()
        }
        ("transpose", [all]) => (0..16).map(|at| all.get(at % 4 * 4 + at / 4).cloned()).collect(),
        ("dot", [_, _]) => {
            let [add, multiply] = ["+", "*"].map(|name| Function::find(name, 2).ok());
            let (add, products) = (add?, call(multiply?, arguments)?);
            Some(vec![products.into_iter().reduce(|sum, it| scalar(add, vec![sum, it]))?])
        }
        _ if function.is_componentwise() => across(arguments, |parts| scalar(function, parts)),
        (name, _) => {
            let values = arguments.iter().map(|it| numbers(it)).collect::<Option<Vec<_>>>()?;
            let results = function.call(&values).ok()?;
            let whole = Term::call(name, arguments.concat(), results.first().copied());
            let entry = |(at, &number): (usize, &Number)| match whole.key() {
                Some(key) => {
                    Term { number: Some(number), key: fingerprint((key, at)), ..Term::unknown() }
                }
                None => Term::literal(number),
            };
            Some(results.iter().enumerate().map(entry).collect())
        }
    }
}

fn scalar(function: &'static Function, parts: Vec<Term>) -> Term {
    let values = numbers(&parts).map(|all| Vec::from_iter(all.into_iter().map(|it| smallvec![it])));
    let number = values.and_then(|values| function.call(&values).ok()?.first().copied());
    Term::call(function.name(), parts, number)
}

fn numbers(terms: &[Term]) -> Option<Value> {
    terms.iter().map(|it| it.number).collect()
}

/// Combines lists component by component, where a single term stands for every component.
fn across(lists: &[Vec<Term>], combine: impl Fn(Vec<Term>) -> Term) -> Option<Vec<Term>> {
    let component = |at: usize| {
        let parts = lists.iter().map(|it| it.get(if it.len() == 1 { 0 } else { at }).cloned());
        parts.collect::<Option<_>>().map(&combine)
    };
    (0..lists.iter().map(Vec::len).max()?).map(component).collect()
}
