//! Direct3D 11 draws and dispatches as plain data, with DXGI formats and their codecs.
//!
//! A [`Scene`] is a list of resources and the passes that run over them, in Direct3D's own terms.
//! It is generic over what a shader is: a file name in a case, a loaded shader while checking, a
//! SPIR-V [`Module`] for the Vulkan runtime. Nothing here runs anything.

#![forbid(unsafe_code)]

mod bytes;
mod format;
mod module;
mod resource;
mod scene;
mod state;

pub use bytes::*;
pub use format::*;
pub use module::*;
pub use resource::*;
pub use scene::*;
pub use state::*;
