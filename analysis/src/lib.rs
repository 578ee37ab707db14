//! Reasons about two programs of the IR. Nothing here needs Vulkan.

#![forbid(unsafe_code)]

pub mod explain;
pub mod prove;
pub mod rounding;
pub mod search;
