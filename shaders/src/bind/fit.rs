//! Which registers can feed which of a port's resources.

use crate::{Resource, ResourceKind as Kind, spirv::Slot};
use d3d11::{RegisterClass as Class, Shape};

/// How well a register's resource would feed a slot.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Alike,
    /// They differ, but the same bytes make sense to both.
    Feeds,
}

/// Whether a kind of register can feed the slot at all.
pub fn accepts(slot: &Slot, class: Class) -> bool {
    match slot.kind {
        _ if slot.is_written => class == Class::Unordered,
        Kind::Sampler { .. } => class == Class::Sampler,
        Kind::Texture { .. } | Kind::Typed(_) => {
            matches!(class, Class::Resource | Class::Unordered)
        }
        Kind::Constants { .. } | Kind::Structured { .. } | Kind::Raw => class != Class::Sampler,
    }
}

pub fn fit(slot: &Slot, resource: &Resource) -> Option<Fit> {
    let flat = |shape| match shape {
        Shape::D1Array => Shape::D1,
        Shape::D2Array => Shape::D2,
        Shape::CubeArray => Shape::Cube,
        other => other,
    };
    let alike = match (slot.kind, resource.kind) {
        _ if !accepts(slot, resource.register.class) => return None,
        (Kind::Sampler { comparison }, Kind::Sampler { comparison: theirs }) => {
            comparison == theirs
        }
        (
            Kind::Texture { shape, scalar, compared },
            Kind::Texture { shape: their_shape, scalar: theirs, compared: their_test },
        ) if flat(shape) == flat(their_shape) && scalar == theirs => {
            (shape, compared) == (their_shape, their_test)
        }
        (Kind::Typed(scalar), Kind::Typed(theirs)) if scalar == theirs => true,
        (Kind::Constants { .. }, Kind::Constants { .. })
        | (Kind::Structured { .. } | Kind::Raw, Kind::Structured { .. } | Kind::Raw) => true,
        (Kind::Constants { .. }, Kind::Structured { .. } | Kind::Raw)
        | (Kind::Structured { .. } | Kind::Raw, Kind::Constants { .. } | Kind::Typed(_)) => false,
        _ => return None,
    };
    Some(if alike && slot.class == resource.register.class { Fit::Alike } else { Fit::Feeds })
}
