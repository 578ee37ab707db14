//! Runs DXBC on the CPU by Direct3D 11's rules.
//!
//! It shares the decoder with the lifter and none of its arithmetic, so that each is a witness for
//! the other. It runs invocations: a vertex, a quad of pixels or a group of threads. Rasterising
//! is left to the caller.
//!
//! An [`Interpreter`] is made once for a shader, [bound](Interpreter::bind) to resources, and then
//! run any number of times. An [`Observer`] sees each instruction as it runs.
//!
//! What Direct3D leaves undefined is carried along as [`Undefined`], component by component. An
//! invocation that branches on such a value could have gone anywhere, so all of its outputs, and
//! all memory that it could have written, are undefined too. What depends on the order of
//! invocations is reported as a [`Hazard`].
//!
//! Where Direct3D allows a choice, `mad` and dot products are unfused and summed from x up, other
//! results are correctly rounded, and coarse derivatives come from the top left pixel.

#![forbid(unsafe_code)]

mod alu;
mod code;
mod error;
mod fetch;
mod machine;
mod memory;
mod observer;
mod texture;
mod value;

pub use alu::scalar;
pub use code::REGISTERS;
pub use error::Error;
pub use fetch::{attribute, fetch_index, fetch_vertex, fetched_record};
pub use machine::{ClassInstance, Inputs, Interpreter, Outputs, Quad};
pub use memory::{Hazard, HazardKind, Written};
pub use observer::{Branch, FirstNonFinite, Observer, Read, Step, StepRecorder, Value};
pub use texture::{Image, Level, Lookup, Texels, Window, outside, sample_position};
pub use value::{Reason, Undefined, Vector};
