//! The variables, domains and properties of sweeps.

use super::Case;
use crate::{
    Channels, Component, Condition, Domain, Overrides, Place, Property, PropertyKind, Result, Side,
    Sides, Sweep, Variable,
    document::{FilePlace, Key, Kind, Named, Node, Text},
    formula::Formula,
    record::{component_name, split_component},
    resolve::Scope,
    syntax::{self, Interval},
};
use std::collections::BTreeSet;

/// The widest component whose every bit pattern can be tried.
const EXHAUSTIVE_BITS: u32 = 16;

impl Case {
    /// The sweeps that the case declares. A case with a `[focus]` has one, which varies nothing.
    pub fn sweeps(&self) -> Result<Vec<Sweep>> {
        let Some(focus) = &self.table.focus else {
            return self.table.sweeps.iter().map(|(name, table)| self.sweep(name, table)).collect();
        };
        let scope = self.scope(0, Side::Original, &Overrides::default())?;
        Ok(vec![Sweep {
            name: "focus".into(),
            run: 0,
            variables: Vec::new(),
            together: true,
            records: None,
            shuffle: false,
            properties: self.properties(&focus.properties, &scope, None)?,
        }])
    }

    /// The variables of `NAME=DOMAIN`, where a domain is `all`, `special`, `1,2,3`, `0..6.28` or
    /// `log:1..1e6`.
    pub fn vary(&self, run: usize, text: &str) -> Result<Vec<Variable>> {
        let origin = FilePlace::outside(format!("--vary {text}"));
        let (name, domain) = text.split_once('=').ok_or_else(|| {
            origin.error("expected NAME=DOMAIN, with a domain such as all, special, 1,2,3, 0..1 or log:1..1e6")
        })?;
        let node = |text: &str| Node::new(&origin, Kind::Text(text.trim().into()));
        let range = domain.trim().strip_prefix("log:");
        let domain = match range.unwrap_or(domain).split_once("..") {
            Some((min, max)) => (node(min).under("min").with("max", &node(max)))
                .with("log", &Node::new(&origin, Kind::Bool(range.is_some()))),
            None if ["all", "special"].contains(&domain.trim()) => node(domain),
            None => node(&format!("[{domain}]")),
        };
        let scope = self.scope(run, Side::Original, &Overrides::default())?;
        variables(&scope, &Text::new(&origin, name.trim()), &domain)
    }

    fn sweep(&self, name: &Text, table: &syntax::Sweep) -> Result<Sweep> {
        let run = table.run.as_ref().map_or(Ok(0), |run| self.find_run(run))?;
        let scope = self.scope(run, Side::Original, &Overrides::default())?;
        let mut all = Vec::new();
        for (name, domain) in table.vary.iter() {
            all.extend(variables(&scope, name, domain)?);
        }
        if all.is_empty() {
            return Err(name.error("this sweep varies nothing; add `vary`"));
        }
        let buffers = all.iter().filter_map(|variable| match &variable.place {
            Place::Field { buffer, .. } => Some(Text::new(&name.origin, buffer)),
            Place::Value { .. } => None,
        });
        let distinct: BTreeSet<_> = buffers.clone().map(|buffer| buffer.to_string()).collect();
        let buffer = buffers.clone().next().filter(|_| distinct.len() == 1);
        let mut records = None;
        if let Some(table) = &table.records {
            let cause = "`records` needs a sweep that varies the fields of exactly one buffer";
            let stated = scope.records(buffer.as_ref().ok_or_else(|| table.node.error(cause))?)?;
            let (min, max) =
                (scope.size_or(&table.min, 1)?, scope.size_or(&table.max, stated.count())?);
            if min > max || max.saturating_mul(stated.layout.stride) > crate::limits::BUFFER_BYTES {
                return Err(table
                    .node
                    .error(format!("a buffer cannot have {min} to {max} records")));
            }
            records = (table.min.is_some() || table.max.is_some()).then_some(min..=max);
        }
        Ok(Sweep {
            name: name.to_string(),
            run,
            together: table.together.unwrap_or(false),
            records,
            shuffle: table.records.as_ref().and_then(|records| records.shuffle).unwrap_or(false),
            properties: self.properties(&table.properties, &scope, buffer.as_ref())?,
            variables: all,
        })
    }

    fn properties(
        &self,
        tables: &Named<syntax::Property>,
        scope: &Scope,
        varied: Option<&Text>,
    ) -> Result<Vec<Property>> {
        if tables.is_empty() {
            let (kind, channels) = (PropertyKind::Equal, Channels::ALL);
            return Ok(vec![Property {
                name: kind.to_string(),
                kind,
                sides: Sides::All,
                channels,
                inside: None,
            }]);
        }
        let read = |(name, table): &(Text, syntax::Property)| {
            let kind = table.kind;
            let needs_domain =
                matches!(kind, PropertyKind::OutsideDrawsNothing | PropertyKind::AllEqualsInside);
            if needs_domain && table.inside.is_none() {
                return Err(name
                    .error(format!("`{kind}` needs `inside`, a formula of the buffer's fields")));
            }
            let condition = |text: &Text| -> Result<_> {
                let cause = "say with `of` which buffer's records `inside` is about";
                let buffer = table.of.as_ref().or(varied).ok_or_else(|| text.error(cause))?;
                let formula = Formula::read(&Node::new(&text.origin, Kind::Text((**text).into())))?;
                let formula =
                    scope.of_record(&formula, Some(&scope.records(buffer)?.layout), &[])?;
                Ok(Condition { text: text.to_string(), buffer: buffer.to_string(), formula })
            };
            Ok(Property {
                name: name.to_string(),
                kind,
                sides: self.find_sides(table.side.as_ref(), Sides::All)?,
                channels: table.channels.unwrap_or(Channels::ALL),
                inside: table.inside.as_ref().map(condition).transpose()?,
            })
        };
        tables.iter().map(read).collect()
    }
}

/// A name, place and format for each component that a name stands for.
pub(super) fn places(scope: &Scope, name: &Text) -> Result<Vec<(String, Place, Component)>> {
    let whole = whole_places(scope, name);
    let Some((start, index)) = split_component(name).filter(|_| whole.is_err()) else {
        return whole;
    };
    let all = whole_places(scope, &Text::new(&name.origin, start))?;
    let missing = || name.error(format!("`{start}` has only {} components", all.len()));
    Ok(vec![all.get(index).ok_or_else(missing)?.clone()])
}

fn whole_places(scope: &Scope, name: &Text) -> Result<Vec<(String, Place, Component)>> {
    let Some((start, field)) = name.split_once('.') else {
        let count = scope.named(name)?.len();
        let place = |index| Place::Value { name: name.to_string(), index };
        return Ok((0..count)
            .map(|at| (component_name(name, at, count), place(at), Component::FLOAT))
            .collect());
    };
    let (buffer, record) =
        split_component(start).map_or((start, None), |(name, at)| (name, Some(at)));
    let records = scope.records(&Text::new(&name.origin, buffer))?;
    if record.is_some_and(|record| record >= records.count()) {
        return Err(
            name.error(format!("`{buffer}` has {} records, counted from 0", records.count()))
        );
    }
    let unknown = || Text::new(&name.origin, field).unknown("field", records.layout.names());
    let components = &records.layout.field(field).ok_or_else(unknown)?.components;
    let place = Place::Field { buffer: buffer.to_owned(), record };
    let named =
        |(at, &component)| (component_name(name, at, components.len()), place.clone(), component);
    Ok(components.iter().enumerate().map(named).collect())
}

fn variables(scope: &Scope, name: &Text, domain: &Node) -> Result<Vec<Variable>> {
    let places = places(scope, name)?;
    let count = places.len();
    let variable = |(index, (name, place, component))| {
        Ok(Variable {
            name,
            place,
            component,
            domain: read_domain(scope, domain, component, [index, count])?,
        })
    };
    places.into_iter().enumerate().map(variable).collect()
}

/// The domain of component `index` of `count`.
fn read_domain(
    scope: &Scope,
    node: &Node,
    component: Component,
    [index, count]: [usize; 2],
) -> Result<Domain> {
    let store = |number| component.store(number).map_err(|cause| node.error(cause));
    match node.text() {
        Some("special") => Ok(Domain::Special),
        Some("all") if component.bits <= EXHAUSTIVE_BITS => Ok(Domain::All),
        Some("all") => Err(node.error(format!(
            "a {component} has too many values for \"all\"; give \"special\", a list, or `min` and `max`"
        ))),
        _ if node.is_table() => {
            let interval = Interval::read(node)?;
            let end = |formula| store(scope.exactly(formula, count)?[index]);
            let (min, max, log) = (end(&interval.min)?, end(&interval.max)?, interval.log.unwrap_or(false));
            let (least, greatest) = (component.decode(min), component.decode(max));
            if !(least.is_finite() && greatest.is_finite() && least <= greatest) {
                Err(node.error("`min` and `max` must be finite, and in that order"))
            } else if log && least <= 0.0 && greatest >= 0.0 {
                Err(node.error("a `log` range cannot hold zero"))
            } else {
                Ok(Domain::Interval { min, max, log })
            }
        }
        _ => match scope.value(&Formula::read(node)?)? {
            numbers if numbers.is_empty() => Err(node.error("this domain is empty")),
            numbers => numbers.into_iter().map(store).collect::<Result<_>>().map(Domain::Set),
        },
    }
}
