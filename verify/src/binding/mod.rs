//! Loads an original and its port, and binds them to each other.
//!
//! Names and explicit binds come first. What they leave `open` is bound by a `guess`, which compares
//! the `signature` of each use. A check that rests on a guess says so in its verdict.

mod guess;
mod open;
mod signature;

use crate::verdict::{Doubt, Note};
use shaders::{
    BindError, BindingReason, BindingRow, Error, Leftovers, MEMBER, Shader, Source, Varying,
};
use std::{collections::BTreeMap, sync::Arc};

/// A bind of a member is a formula of the original's members.
pub fn load([original, port]: &[Source; 2]) -> Result<[Shader; 2], Error> {
    let (original, unbound) = Shader::load_unbound_pair(original, port)?;
    let port = bind(&original, &unbound, port)?;
    Ok([original, port])
}

/// Binds a port that has been loaded with no binds.
fn bind(original: &Shader, unbound: &Shader, source: &Source) -> Result<Shader, Error> {
    let mut stated = with_formulas(source, unbound, original)?;
    if source.by_name && open::lacks_names(original) {
        // Members are looked for in the port's own layout.
        (stated.by_name, stated.members) = (false, BTreeMap::new());
    }
    let named = unbound.bind_as(&stated, Some(original), Leftovers::Keep);
    let is_stated = |key: &str| source.binds.keys().any(|it| unbound.is_same_member(it, key));
    let guesses = named.map(|it| guess::guesses([original, &it], source.by_name, is_stated));
    let (mut source, mut reasons) = (source.clone(), BTreeMap::new());
    for guess::Guess { key, target, reason } in guesses.unwrap_or_default() {
        reasons.insert(key.clone(), reason);
        source.binds.insert(key, target);
    }
    let source = with_formulas(&source, unbound, original)?;
    Ok(unbound.bind_as(&source, Some(original), Leftovers::Refuse)?.with_reasons(&reasons))
}

/// The source, with the binds that name members of its shader read as formulas.
fn with_formulas(source: &Source, port: &Shader, original: &Shader) -> Result<Source, Error> {
    let mut source = source.clone();
    let of_members =
        source.binds.extract_if(.., |key, target| port.binds_member(key, target, original));
    for (name, target) in Vec::from_iter(of_members) {
        match casefile::member_formula(&target, original.interface()) {
            Ok(formula) => _ = source.members.insert(name, formula),
            Err(reason) => return Err(port.error(BindError::Target { name, target, reason })),
        }
    }
    Ok(source)
}

/// The same port with its members bound by name, if that moves any.
pub fn by_name([original, port]: &[Arc<Shader>; 2]) -> Option<Shader> {
    let source = port.source().filter(|it| !it.binds_members())?;
    let unbound = port.rebind(&BTreeMap::new(), Some(original), Leftovers::Keep).ok()?;
    let rows = port.binding_table().rows.iter().filter(|row| row.reason == BindingReason::Explicit);
    let binds = rows.map(|row| (row.name.clone(), row.target.clone())).collect();
    let named =
        bind(original, &unbound, &Source { by_name: true, binds, ..source.clone() }).ok()?;
    (named.has_moved_members() && guessed(&named, BindingReason::is_unconfirmed).is_none())
        .then_some(named)
}

/// Why a difference may be the binding's fault, and not the port's.
pub fn doubt_of_difference(port: &Shader) -> Option<Doubt> {
    guessed(port, BindingReason::is_by_use).map(Doubt::GuessedBinding)
}

/// The members that would be read from elsewhere if they were bound by name.
pub fn misplaced_members([original, port]: &[Arc<Shader>; 2]) -> Option<Note> {
    let names = port.misplaced_members(original).join(", ");
    (!names.is_empty()).then_some(Note::MisplacedMembers(names))
}

/// The members for which use has found no place.
pub fn own_members(port: &Shader) -> Option<Note> {
    let rows = port.binding_table().rows.iter();
    let own = rows.filter(|row| row.kind == MEMBER && row.reason == BindingReason::Own);
    let names = Vec::from_iter(own.map(|row| &*row.name)).join(", ");
    (!names.is_empty()).then_some(Note::OwnMembers(names))
}

/// Why an agreement may be the binding's doing, and not the port's.
pub fn doubt_of_agreement(port: &Shader) -> Option<Doubt> {
    guessed(port, BindingReason::is_unconfirmed).map(Doubt::ReorderedBinding)
}

/// The options that state what was bound for some reasons.
fn guessed(port: &Shader, is_meant: fn(BindingReason) -> bool) -> Option<String> {
    let option = |row: &BindingRow| ["--bind".into(), format!("{}={}", row.name, row.target)];
    let rows = port.binding_table().rows.iter().filter(|row| is_meant(row.reason));
    Some(crate::report::arguments(rows.flat_map(option))).filter(|it| !it.is_empty())
}

/// An output of a port's vertex shader and the input that it feeds, if they stand for varyings that
/// do not meet in the original. Each stage is checked alone, which would hide that.
pub fn crossed_link(stages: &[[Arc<Shader>; 2]]) -> Option<[&Varying; 2]> {
    let [vertex, pixel] = stages else { return None };
    let by_name = vertex[1].omits_locations(true) && pixel[1].omits_locations(false);
    let place = |own: &Varying, theirs: &[Varying]| {
        theirs.iter().find(|it| it.semantic == own.semantic).map(|it| (it.location, it.component()))
    };
    let inputs = pixel[1].interface().inputs.iter().filter(|it| it.is_user() && it.used != 0);
    let mut links = inputs.filter_map(|input| {
        let feeds = |it: &&Varying| match by_name {
            true => it.name == input.name,
            false => (it.location, it.component()) == (input.location, input.component()),
        };
        Some([vertex[1].interface().outputs.iter().filter(|it| it.is_user()).find(feeds)?, input])
    });
    // By location alone, each stage's own check shows it.
    let is_inferred = |row: &BindingRow| {
        ["input", "output"].contains(&&*row.kind)
            && !matches!(
                row.reason,
                BindingReason::Location | BindingReason::Explicit | BindingReason::Own
            )
    };
    let is_hidden = stages.iter().all(|it| it[1].dxbc().is_none())
        && stages.iter().flat_map(|it| &it[1].binding_table().rows).any(is_inferred);
    links.find(|[output, input]| {
        let [from, to] = [
            place(output, &vertex[0].interface().outputs),
            place(input, &pixel[0].interface().inputs),
        ];
        is_hidden && output.semantic != input.semantic && from != to
    })
}
