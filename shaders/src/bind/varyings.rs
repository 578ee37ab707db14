//! Binds inputs and outputs to semantics.

use super::{BindError, Binder, BindingReason as Reason, BindingRow, Keys, label, list};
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
        for (side, (theirs, kind)) in sides.iter_mut().zip(theirs) {
            let theirs: Vec<_> = theirs.iter().filter(|own| own.is_user()).collect();
            let users: Vec<_> = side.iter_mut().filter(|own| own.is_user()).collect();
            let places = places(&users, &theirs);
            let binds: Vec<_> = stated.by_ref().take(users.len()).collect();
            let claimed: Vec<_> =
                binds.iter().filter_map(|(_, target)| target.and_then(semantic)).collect();
            for ((varying, place), (at, target)) in users.into_iter().zip(places).zip(binds) {
                let name = label(&subjects, at);
                let place = place.filter(|place| !claimed.contains(&place.semantic));
                let (semantic, reason) = match (target, place) {
                    (Some("none"), _) => (varying.semantic.clone(), Reason::Explicit),
                    (Some(target), _) => {
                        (self.stated_semantic(&name, target, varying, &theirs)?, Reason::Explicit)
                    }
                    (None, Some(place)) => (place.semantic.clone(), Reason::Location),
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

/// What each of a port's varyings stands for. With as many on both sides they pair off in order.
/// Otherwise the port omits some, and a location counts the original's.
fn places<'a>(ours: &[&mut Varying], theirs: &[&'a Varying]) -> Vec<Option<&'a Varying>> {
    if ours.len() == theirs.len() {
        return declared_order(ours, theirs)
            .unwrap_or_else(|| theirs.to_vec())
            .into_iter()
            .map(Some)
            .collect();
    }
    let counted = |varying: &&mut Varying| match varying.order() {
        (location, 0) => theirs.get(location as usize).copied(),
        _ => None,
    };
    ours.iter().map(counted).collect()
}

/// A signature lists by register, but fxc packs a later declaration into an earlier register's
/// spare lanes: `float2 a, float3 b, float2 c` is listed as a, c, b. This finds the order of
/// declaration that has the port's types, if fxc would have packed one into this signature.
fn declared_order<'a>(ours: &[&mut Varying], theirs: &[&'a Varying]) -> Option<Vec<&'a Varying>> {
    let mut left = theirs.to_vec();
    let mut next = |own: &&mut Varying| {
        // Anything in a register that has been opened may come next, or what opens the next one.
        let opener = left.iter().position(|other| other.component() == 0).unwrap_or(left.len());
        let is_next =
            |at: usize| at <= opener && (at == 0 || left[at - 1].location != left[at].location);
        let has_type = |at: usize| (left[at].width(), left[at].scalar) == (own.width(), own.scalar);
        let at = (0..left.len()).find(|&at| is_next(at) && has_type(at))?;
        Some(left.remove(at))
    };
    ours.iter().map(&mut next).collect()
}
