//! Binds inputs and outputs to semantics.

use super::{
    BindError, Binder, BindingReason as Reason, BindingRow, Keys, label, list,
    names::says_semantic, only, stem,
};
use crate::{Varying, spirv::Unbound};
use d3d11::Semantic;

impl Binder<'_> {
    /// The inputs and the outputs.
    pub(super) fn varyings(&mut self, module: &Unbound) -> Result<[Vec<Varying>; 2], BindError> {
        let original = self.original;
        let mut sides = [module.inputs.clone(), module.outputs.clone()];
        let subjects = sides.iter().zip(["in", "out"]).flat_map(|(side, prefix)| {
            side.iter().filter(|own| own.is_user()).map(move |own| keys(own, prefix))
        });
        let subjects: Vec<_> = subjects.collect();
        let mut stated = self.stated(&subjects)?.into_iter().enumerate();

        let theirs = [(&original.inputs, "input"), (&original.outputs, "output")];
        for ((side, (theirs, kind)), omits_locations) in
            sides.iter_mut().zip(theirs).zip(module.omits_locations)
        {
            let theirs: Vec<_> = theirs.iter().filter(|own| own.is_user()).collect();
            let users: Vec<_> = side.iter_mut().filter(|own| own.is_user()).collect();
            let places = places(&users, &theirs);
            let binds: Vec<_> = stated.by_ref().take(users.len()).collect();
            let claimed: Vec<_> =
                binds.iter().filter_map(|(_, target)| target.and_then(semantic)).collect();
            let is_open = |at: usize| binds[at].1.is_none();
            let is_free = |other: &Varying| !claimed.contains(&other.semantic);
            let misfits = |at: usize| {
                is_open(at)
                    && users[at].used != 0
                    && places[at].is_none_or(|it| !is_free(it) || !it.is_like(users[at]))
            };
            // Locations that are stated and fit are what links stages, whatever the names say.
            let named = match omits_locations || (0..users.len()).any(misfits) {
                true => namesakes(&users, &theirs, is_open, is_free),
                false => vec![None; users.len()],
            };
            let places = beside_names(&users, &theirs, &places, &named, is_open, is_free);
            for ((varying, place), (at, target)) in users.into_iter().zip(places).zip(binds) {
                let name = label(&subjects, at);
                let (semantic, reason) = match (target, place) {
                    (Some("none"), _) => (varying.semantic.clone(), Reason::Explicit),
                    (Some(target), _) => {
                        (self.stated_semantic(&name, target, varying, &theirs)?, Reason::Explicit)
                    }
                    (None, Some((place, reason))) => (place.semantic.clone(), reason),
                    (None, None) => (varying.semantic.clone(), Reason::Own),
                };
                if reason == Reason::Own && self.refuses && varying.used != 0 {
                    self.leftovers.push(format!(
                        "{name} (the {kind} at location {}) has no place among: {}; say what it is with \
                         --bind {name}=SEMANTIC, or leave it out with --bind {name}=none",
                        varying.order().0,
                        list(theirs.iter().map(|own| &own.semantic)),
                    ));
                }
                let target = semantic.to_string();
                self.rows.push(BindingRow {
                    name,
                    kind: kind.into(),
                    target,
                    original: None,
                    reason,
                });
                varying.semantic = semantic;
            }
        }
        Ok(sides)
    }

    fn stated_semantic(
        &self,
        name: &str,
        target: &str,
        varying: &Varying,
        theirs: &[&Varying],
    ) -> Result<Semantic, BindError> {
        let is_known = |semantic: &Semantic| {
            !self.refuses
                || *semantic == varying.semantic
                || theirs.iter().any(|own| own.semantic == *semantic)
        };
        semantic(target).filter(is_known).ok_or_else(|| BindError::Target {
            name: name.into(),
            target: target.into(),
            reason: match theirs {
                [] => "expected a semantic such as TEXCOORD1, or `none`".into(),
                _ => format!(
                    "expected `none`, or one of: {}",
                    list(theirs.iter().map(|own| &own.semantic))
                ),
            },
        })
    }
}

fn semantic(text: &str) -> Option<Semantic> {
    text.parse().ok()
}

fn keys(varying: &Varying, prefix: &str) -> Keys {
    let names = varying.name.iter().flat_map(|name| [name.clone(), format!("{prefix}.{name}")]);
    let place = match varying.order() {
        (location, 0) => format!("{prefix}.{location}"),
        (location, component) => format!("{prefix}.{location}.{component}"),
    };
    names.chain([place]).collect()
}

/// The varying that each of a port's is named after, where no other is.
fn namesakes<'a>(
    ours: &[&mut Varying],
    theirs: &[&'a Varying],
    is_open: impl Fn(usize) -> bool,
    is_free: impl Fn(&Varying) -> bool,
) -> Vec<Option<&'a Varying>> {
    let mut found: Vec<Option<&Varying>> = vec![None; ours.len()];
    for is_loose in [false, true] {
        let are_alike = |own: &Varying, other: &Varying| {
            let Some(name) = &own.name else { return false };
            let is_named = other.name.as_ref().is_some_and(|it| stem(it) == stem(name))
                || says_semantic(name, &other.semantic, is_loose);
            // The port may leave out lanes that the original never uses, and pad the rest.
            let has_lanes = other.used >> other.component() >> own.width() == 0;
            is_named
                && (own.is_like(other)
                    || has_lanes
                        && own.scalar == other.scalar
                        && own.width().min(other.width()) >= 3)
        };
        let open: Vec<_> =
            (0..ours.len()).filter(|&at| is_open(at) && found[at].is_none()).collect();
        let free: Vec<_> =
            theirs.iter().filter(|it| is_free(it) && !found.contains(&Some(it))).collect();
        for &at in &open {
            let namesake = only(free.iter().filter(|it| are_alike(ours[at], it)));
            let is_alone = |other: &&&&Varying| {
                only(open.iter().filter(|&&it| are_alike(ours[it], other))).is_some()
            };
            found[at] = namesake.filter(is_alone).map(|it| **it);
        }
    }
    found
}

/// Each varying's namesake, or else its place by location. Where names have upset the order, or a
/// bind has taken that place, it is the only one left that is like it.
fn beside_names<'a>(
    ours: &[&mut Varying],
    theirs: &[&'a Varying],
    places: &[Option<&'a Varying>],
    named: &[Option<&'a Varying>],
    is_open: impl Fn(usize) -> bool,
    is_free: impl Fn(&Varying) -> bool,
) -> Vec<Option<(&'a Varying, Reason)>> {
    let is_upset = named.iter().zip(places).any(|(named, place)| named.is_some() && named != place);
    let left = |own: &Varying| {
        let is_left = |it: &&&Varying| is_free(it) && !named.contains(&Some(it)) && it.is_like(own);
        Vec::from_iter(theirs.iter().filter(is_left).copied())
    };
    let place = |(at, own): (usize, &&mut Varying)| {
        let is_rival = |&it: &usize| {
            is_open(it) && named[it].is_none() && ours[it].used != 0 && ours[it].is_like(own)
        };
        match (named[at], &left(own)[..]) {
            (Some(namesake), _) => Some((namesake, Reason::Name)),
            _ if !is_upset && places[at].is_none_or(&is_free) => {
                places[at].map(|it| (it, Reason::Location))
            }
            (_, &[last]) if only((0..ours.len()).filter(is_rival)) == Some(at) => {
                Some((last, Reason::OnlyOne))
            }
            _ => None,
        }
    };
    ours.iter().enumerate().map(place).collect()
}

/// What each of a port's varyings stands for. With as many on both sides they pair off in order.
/// Otherwise the port omits some, and a location counts the original's.
fn places<'a>(ours: &[&mut Varying], theirs: &[&'a Varying]) -> Vec<Option<&'a Varying>> {
    let rank = |(at, own): (usize, &&mut Varying)| match own.order() {
        _ if ours.len() == theirs.len() => Some(at),
        (location, 0) => Some(location as usize).filter(|&rank| rank < theirs.len()),
        _ => None,
    };
    let ranks: Vec<_> = ours.iter().enumerate().map(rank).collect();
    let ranked = |rank| Some(&*ours[ranks.iter().position(|&own| own == Some(rank))?]);
    let wanted: Vec<_> = (0..theirs.len()).map(ranked).collect();
    let order = declared_order(&wanted, theirs, &mut { MAX_STEPS });
    let order = order.as_deref().unwrap_or(theirs);
    ranks.iter().map(|&rank| Some(order[rank?])).collect()
}

/// Bounds the search for an order of declaration, of which a contrived signature has millions.
const MAX_STEPS: u32 = 10_000;

/// A signature lists by register, but fxc packs a later declaration into an earlier register's
/// spare lanes: `float2 a, float3 b, float2 c` is listed as a, c, b. This finds the first order of
/// declaration that fxc could have packed into this signature, and that has the `wanted` types.
fn declared_order<'a>(
    wanted: &[Option<&Varying>],
    left: &[&'a Varying],
    steps: &mut u32,
) -> Option<Vec<&'a Varying>> {
    let Some((own, later)) = wanted.split_first() else { return Some(Vec::new()) };
    *steps = steps.checked_sub(1)?;
    // Anything in a register that has been opened may come next, or what opens the next one.
    let opener = left.iter().position(|other| other.component() == 0).unwrap_or(left.len());
    let is_next =
        |at: usize| at <= opener && (at == 0 || left[at - 1].location != left[at].location);
    let ty = |varying: &Varying| (varying.width(), varying.scalar);
    let fits = |&at: &usize| is_next(at) && own.is_none_or(|own| ty(own) == ty(left[at]));
    (0..left.len()).filter(fits).find_map(|at| {
        let rest = declared_order(later, &[&left[..at], &left[at + 1..]].concat(), steps)?;
        Some([&[left[at]], &rest[..]].concat())
    })
}
