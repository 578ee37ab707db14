//! A case that narrows another to one run, one port and one input.

use super::{Case, sweeps::places};
use crate::{
    Channels, Component, Expect, Overrides, Place, Property, Records, Result, Side, Sides,
    document::Text,
    record::from_hex,
    resolve::Scope,
    syntax::{Contents, Focus},
    write::{Toml, inline, key, path_from, quote, rows},
};
use d3d11::Bytes;
use std::path::Path;

impl Case {
    /// For a case that [`Self::save_focus`] wrote, the overrides of its one run. They apply to
    /// whatever is resolved, without being passed.
    pub fn focus(&self) -> Result<Option<Overrides>> {
        Ok(self.table.focus.as_ref().map(|_| self.focused.clone()))
    }

    pub(super) fn narrow_to_focus(&mut self) -> Result<()> {
        let Some(focus) = &self.table.focus else { return Ok(()) };
        let run = self.find_run(&focus.run)?;
        let side = focus.port.as_ref().map(|port| self.find_side(port)).transpose()?;
        self.focused = overrides(focus, &self.scope(run, Side::Original, &Overrides::default())?)?;
        if let Some(Side::Port(port)) = side {
            let port = self.ports.swap_remove(port);
            self.ports = vec![crate::Port { expect: Expect::Equal, on_request: false, ..port }];
        }
        self.ports.retain(|port| port.expect == Expect::Equal);
        self.runs = vec![crate::Run {
            empty: false,
            unchanged: Channels::NONE,
            ..self.runs.swap_remove(run)
        }];
        self.layers = vec![self.layers.swap_remove(run)];
        self.plans = Default::default();
        Ok(())
    }

    /// The text of a case, to be saved in `folder`, that checks one side of one run with overrides.
    pub fn save_focus(
        &self,
        folder: &Path,
        run: usize,
        side: Side,
        overrides: &Overrides,
        property: Option<&Property>,
    ) -> Result<String> {
        let mut toml = Toml::case();
        toml.set("extends", path_from(folder, &self.path));
        let port = if let Side::Port(port) = side { Some(&self.ports[port].name) } else { None };
        if let Some(added) = self.added.iter().find(|added| Some(&added.name) == port) {
            added.write(&mut toml, folder);
        }
        toml.table(&["focus"]).set("run", quote(&self.runs[run].name));
        toml.set_some("port", port.map(quote));
        for ((name, index), value) in &overrides.values {
            let literal = Component::FLOAT.literal(value.to_bits().into());
            toml.set(format!("values.{}", key(&format!("{name}[{index}]"))), literal);
        }
        for name in overrides.buffers.keys() {
            let records = self.records(run, side, name, overrides)?;
            match rows(&records) {
                Some(rows) => toml.set(format!("buffers.{}.rows", key(name)), rows),
                None => toml
                    .set(format!("buffers.{}.hex", key(name)), quote(shaders::hex(&records.bytes))),
            };
        }
        if let Some(property) = property {
            let sides = if side == Side::Original { Sides::One(side) } else { Sides::Ports };
            toml.set(format!("properties.{}", key(&property.name)), describe(property, sides));
        }
        Ok(toml.into())
    }
}

fn describe(property: &Property, sides: Sides) -> String {
    let side = if sides == Sides::Ports { "ports" } else { "original" };
    let mut keys = vec![
        ("kind", quote(property.kind)),
        ("side", quote(side)),
        ("channels", quote(property.channels)),
    ];
    keys.extend(
        property
            .inside
            .iter()
            .flat_map(|it| [("inside", quote(&it.text)), ("of", quote(&it.buffer))]),
    );
    inline(keys)
}

fn overrides(focus: &Focus, scope: &Scope) -> Result<Overrides> {
    let mut overrides = Overrides::default();
    for (name, formula) in focus.values.iter() {
        let places = places(scope, name)?;
        for (number, (_, place, _)) in scope.exactly(formula, places.len())?.into_iter().zip(places)
        {
            let Place::Value { name: value, index } = place else {
                return Err(name.error("this is a field; state its buffer under `buffers`"));
            };
            overrides
                .values
                .insert((value, index), number.float().map_err(|cause| name.error(cause))?);
        }
    }
    for (name, contents) in focus.buffers.iter() {
        overrides.buffers.insert(name.to_string(), bytes(scope, name, contents)?);
    }
    Ok(overrides)
}

fn bytes(scope: &Scope, buffer: &Text, contents: &Contents) -> Result<Bytes> {
    let Records { layout, .. } = scope.records(buffer)?;
    let bytes = match (&contents.rows, &contents.hex) {
        (Some(rows), None) => {
            scope.rows(rows, &layout, &layout.fields.iter().collect::<Vec<_>>())?
        }
        (None, Some(hex)) => from_hex(hex)
            .ok_or_else(|| hex.error("expected two hexadecimal digits for each byte"))?,
        _ => return Err(buffer.error("state either `rows` or `hex`")),
    };
    Ok(bytes[..].into())
}
