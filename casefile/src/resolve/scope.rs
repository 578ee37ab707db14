//! Evaluates formulas against the values of one side, in one frame.

use super::{Store, resource::Loaded};
use crate::{
    Layout, Overrides, Result,
    document::{FilePlace, Key, Kind, Node, Text},
    error::{Cause, unknown},
    formula::{BoundFormula, Expression, Formula, Inputs, Value},
    limits,
    number::Number,
    plan::Plan,
};
use smallvec::smallvec;
use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    ops::BitOr,
    sync::Arc,
};

/// What something changes with, beyond its definition.
#[derive(Clone, Copy, Default)]
pub struct Depends {
    pub on_frame: bool,
    pub on_overrides: bool,
}

impl BitOr for Depends {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            on_frame: self.on_frame | other.on_frame,
            on_overrides: self.on_overrides | other.on_overrides,
        }
    }
}

/// The values and resources of one side of one run, in one frame. Each is worked out when it is
/// first needed.
pub struct Scope<'a> {
    pub store: &'a Store,
    pub plan: Arc<Plan>,
    pub overrides: Arc<Overrides>,
    pub frame: usize,
    values: RefCell<HashMap<String, (Value, Depends)>>,
    pub(super) resources: RefCell<HashMap<String, Arc<Loaded>>>,
    depth: Cell<usize>,
}

impl<'a> Scope<'a> {
    pub fn new(store: &'a Store, plan: Arc<Plan>, overrides: Arc<Overrides>) -> Self {
        let (values, resources, depth) = Default::default();
        Self { store, plan, overrides, frame: 0, values, resources, depth }
    }

    pub fn in_frame(&self, frame: usize) -> Self {
        let mut resources = self.resources.borrow().clone();
        resources.retain(|_, loaded| !loaded.depends.on_frame);
        Self {
            frame,
            resources: resources.into(),
            ..Self::new(self.store, self.plan.clone(), self.overrides.clone())
        }
    }

    /// Works on a definition that another one refers to.
    pub(super) fn nested<T>(
        &self,
        origin: &FilePlace,
        name: &str,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if self.depth.get() == limits::NESTING {
            let most = limits::NESTING;
            return Err(origin
                .error(format!("`{name}` is defined by itself, or through over {most} others")));
        }
        self.depth.update(|depth| depth + 1);
        let result = work();
        self.depth.update(|depth| depth - 1);
        result
    }

    /// What a name in a formula stands for, if anything.
    pub(super) fn look_up(&self, name: &str) -> Result<Option<(Value, Depends)>> {
        let Some(formula) = self.plan.resources.values.find(name) else {
            let (number, on_frame) = match name {
                "frame" => (self.frame as f64, true),
                "pi" => (std::f64::consts::PI, false),
                "inf" => (f64::INFINITY, false),
                "nan" => (f64::NAN, false),
                _ => return Ok(None),
            };
            return Ok(Some((smallvec![number.into()], Depends { on_frame, on_overrides: false })));
        };
        if let Some(known) = self.values.borrow().get(name) {
            return Ok(Some(known.clone()));
        }
        let mut value = self.nested(&formula.origin, name, || self.value(formula))?;
        let mut depends = Depends::default();
        for used in &formula.names {
            depends = depends | self.look_up(used)?.unwrap_or_default().1;
        }
        for ((_, index), &number) in
            self.overrides.values.iter().filter(|((own, _), _)| own == name)
        {
            let missing = || formula.error(format!("`{name}` has no component {index} to vary"));
            *value.get_mut(*index).ok_or_else(missing)? = f64::from(number).into();
            depends.on_overrides = true;
        }
        self.values.borrow_mut().insert(name.to_owned(), (value.clone(), depends));
        Ok(Some((value, depends)))
    }

    /// One of the case's values.
    pub fn named(&self, name: &Text) -> Result<Value> {
        let values = &self.plan.resources.values;
        let found = self.look_up(name)?.filter(|_| values.find(name).is_some());
        Ok(found.ok_or_else(|| name.unknown("value", values.names()))?.0)
    }

    /// Looks up the names of a formula: with `local` first, and then among the values.
    pub fn bind(
        &self,
        formula: &Formula,
        local: impl Fn(&str) -> Option<Expression>,
    ) -> Result<BoundFormula> {
        self.bind_among(formula, local, Vec::new)
    }

    fn bind_among<'n>(
        &self,
        formula: &Formula,
        local: impl Fn(&str) -> Option<Expression>,
        local_names: impl Fn() -> Vec<&'n str>,
    ) -> Result<BoundFormula> {
        let meaning = |name: &String| {
            if let Some(meaning) = local(name) {
                return Ok(meaning);
            }
            let (value, _) = self.look_up(name)?.ok_or_else(|| {
                let values = self.plan.resources.values.names().map(|name| name.to_string());
                let known = local_names().into_iter().map(String::from).chain(values);
                formula.error(unknown("name", name, known.chain(["pi".into(), "frame".into()])))
            })?;
            Ok(Expression::Constant(value))
        };
        formula.bind(&formula.names.iter().map(meaning).collect::<Result<Vec<_>>>()?)
    }

    /// Binds a formula that sees the fields of a record, and some [`Inputs::variables`].
    pub fn of_record(
        &self,
        formula: &Formula,
        layout: Option<&Layout>,
        variables: &[&str],
    ) -> Result<BoundFormula> {
        let local = |name: &str| {
            let field = layout.and_then(|layout| layout.field(name));
            let variable = variables.iter().position(|own| *own == name).map(Expression::Variable);
            field.map(|field| Expression::Field(field.components.clone())).or(variable)
        };
        let names = || {
            layout.into_iter().flat_map(Layout::names).chain(variables.iter().copied()).collect()
        };
        self.bind_among(formula, local, names)
    }

    pub fn value(&self, formula: &Formula) -> Result<Value> {
        self.bind(formula, |_| None)?.evaluate(Inputs::default())
    }

    /// `count` numbers, for which a single one may stand.
    pub fn exactly(&self, formula: &Formula, count: usize) -> Result<Value> {
        spread(self.value(formula)?, count).map_err(|cause| formula.error(cause))
    }

    pub fn reals(&self, formula: &Formula) -> Result<Vec<f64>> {
        reals(&self.value(formula)?).map_err(|cause| formula.error(cause))
    }

    pub fn floats_or<const N: usize>(
        &self,
        formula: &Option<Formula>,
        default: [f32; N],
    ) -> Result<[f32; N]> {
        let Some(formula) = formula else { return Ok(default) };
        let mut floats = default;
        for (float, number) in floats.iter_mut().zip(self.exactly(formula, N)?) {
            *float = number.float().map_err(|cause| formula.error(cause))?;
        }
        Ok(floats)
    }

    pub fn float_or(&self, formula: &Option<Formula>, default: f32) -> Result<f32> {
        Ok(self.floats_or(formula, [default])?[0])
    }

    pub fn whole_list<T: TryFrom<i64>>(&self, formula: &Formula) -> Result<Vec<T>> {
        let whole = |number: Number| {
            T::try_from(number.integer()?).map_err(|_| format!("{number} is out of range here"))
        };
        let numbers = self.value(formula)?.into_iter().map(whole);
        numbers.collect::<std::result::Result<_, Cause>>().map_err(|cause| formula.error(cause))
    }

    pub fn wholes<T: TryFrom<i64>, const N: usize>(&self, formula: &Formula) -> Result<[T; N]> {
        let list = self.whole_list(formula)?;
        list.try_into().map_err(|list: Vec<T>| formula.error(miscount(N, list.len())))
    }

    pub fn whole<T: TryFrom<i64>>(&self, formula: &Option<Formula>) -> Result<Option<T>> {
        formula.as_ref().map(|formula| self.wholes(formula).map(|[whole]| whole)).transpose()
    }

    pub fn whole_or<T: TryFrom<i64>>(&self, formula: &Option<Formula>, default: T) -> Result<T> {
        Ok(self.whole(formula)?.unwrap_or(default))
    }

    /// A count or an offset. It has 32 bits, so that sums and products of two cannot overflow.
    pub fn size(&self, formula: &Option<Formula>) -> Result<Option<usize>> {
        Ok(self.whole::<u32>(formula)?.map(|size| size as usize))
    }

    pub fn size_or(&self, formula: &Option<Formula>, default: usize) -> Result<usize> {
        Ok(self.size(formula)?.unwrap_or(default))
    }

    /// Adds the numbers in nested lists of any length to `numbers`, each with its place.
    pub fn flatten<'n>(
        &self,
        node: &'n Node,
        numbers: &mut Vec<(Number, &'n FilePlace)>,
    ) -> Result<()> {
        match &node.kind {
            Kind::List(items) => {
                return items.iter().try_for_each(|item| self.flatten(item, numbers));
            }
            &Kind::Number(number) => numbers.push((number, &node.origin)),
            _ => numbers.extend(
                self.value(&Formula::read(node)?)?.into_iter().map(|it| (it, &node.origin)),
            ),
        }
        match numbers.len() {
            ..=limits::LISTED => Ok(()),
            _ => Err(node
                .error(format!("a list may have {} numbers; put them in a file", limits::LISTED))),
        }
    }
}

/// A value of `count` numbers, for which a single one may stand.
pub fn spread(value: Value, count: usize) -> std::result::Result<Value, Cause> {
    match *value {
        _ if value.len() == count => Ok(value),
        [one] => Ok(smallvec![one; count]),
        _ => Err(miscount(count, value.len())),
    }
}

pub fn miscount(expected: usize, found: usize) -> Cause {
    format!("expected {expected} number{}, found {found}", if expected == 1 { "" } else { "s" })
}

pub fn reals(value: &Value) -> std::result::Result<Vec<f64>, Cause> {
    let real = |number: &Number| number.real().or_else(|_| number.float().map(f64::from));
    value.iter().map(real).collect()
}
