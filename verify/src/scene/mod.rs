//! Builds the scene around a shader that has no case.
//!
//! A check of two shaders fills it with generated values, and `run` with stated ones. They only say
//! how large each resource is and what it holds.

mod bindings;
mod draw;

pub use bindings::Bindings;
pub use draw::*;

use casefile::{Channels, Output};
use d3d11::ResourceId;

/// An output that is compared in all its channels.
pub fn output(name: &str, resource: ResourceId) -> Output {
    Output {
        name: name.into(),
        resource,
        compared: true,
        channels: Channels::ALL,
        tolerance: None,
        alpha_tolerance: None,
        ordered: true,
        counter: None,
        reference: None,
    }
}
