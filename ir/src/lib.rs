//! One static representation of vertex, pixel and compute shaders, whatever their language.
//!
//! # What a program means
//!
//! A [`Program`] says what one invocation computes. It is a list of [`Node`]s, each an [`Op`] on
//! earlier nodes, and a map from each [`Output`] to the node that it gets. Nodes are interned: the
//! same operation on the same operands is the same [`Value`].
//!
//! **Words.** Nearly every value is an untyped 32-bit word, as in Direct3D's registers, and each
//! operation says how it reads its operands. There are no casts. A *condition* is a word that is all
//! ones or all zeros. A texture read is the only value of four words, which [`Op::Channel`] takes apart.
//!
//! **Arithmetic** is Direct3D 11's. Float operations flush denormals, and [`Op::Min`] and [`Op::Max`]
//! pass over a NaN. Conversions saturate, shifts use the low five bits of their count, and a division
//! by zero gives all ones. [`Op::apply`] computes each.
//!
//! **Undefined results.** Where a language promises less than Direct3D, its front end wraps the
//! result in [`Op::Defined`], with the condition under which it holds and the [`Hazard`] that it
//! runs otherwise. So SPIR-V's `FMin` is a [`Op::Min`] that is defined if neither operand is NaN. An
//! operation on an undefined word is undefined too, but a [`Op::Select`] looks only at the arm that
//! it takes.
//!
//! **Branches** are not nodes. Both arms are computed, and a [`Op::Select`] on the branch's condition
//! stands wherever they leave different values. An early return or a `switch` is a chain of those.
//! A discarded pixel runs on, as Direct3D's helper pixels do; [`Output::Discarded`] tells of it, and
//! later stores are guarded by it.
//!
//! **Memory** that the shader writes has a *state*, which is a value like any other. A store, an
//! atomic or a fence takes a state and gives the next, and a load names the state that it reads. Each
//! [`Memory`] has a chain of its own, since nothing but a barrier orders two of them. Effects also
//! take a *guard*: the condition under which they really happen. Since they stand in the order of the
//! source, an evaluator can ignore states, and apply each effect where its guard holds.
//!
//! **Loops** are regions. A [`Loop`] runs the nodes from its [`Op::Running`] to its [`Op::Repeat`], once
//! and then for as long as the operand of `Repeat` holds. Each [`Variable`] starts at its operand, and
//! takes its `next` value between turns. Nodes outside see a value of the last turn through
//! [`Op::Exit`], and never directly. What does not change from turn to turn stands before the loop.
//! A loop that is not entered has no effects, and its exits have values that nothing selects.
//!
//! **Neighbours.** Derivatives, and samples with an implicit level of detail, read their operands in
//! the other pixels of the quad. They are defined only where [`Op::Converged`] holds.
//!
//! # Making one
//!
//! A front end runs through its shader once with a [`Flow`], which keeps the value of each variable
//! and the path that leads to the present place. A [`Builder`] interns the nodes, and makes only the
//! simplifications that keep every bit. [`Program::rewrite`] replaces inputs, to bind two programs
//! to each other.

#![forbid(unsafe_code)]

mod apply;
mod build;
mod conversion;
mod dump;
mod dxbc;
mod error;
pub mod eval;
mod interface;
mod op;
mod program;
mod range;
mod rounding;
mod spirv;

pub use apply::flushed;
pub use build::{Builder, Flow, Mark, OpenLoop, State};
pub use conversion::Convertible;
pub use dxbc::{from_dxbc, from_dxbc_as_written, from_dxbc_verbatim};
pub use error::Error;
pub use interface::*;
pub use op::*;
pub use program::*;
pub use range::{Floats, Integers, Range, Singularity};
pub use rounding::Rounding;
pub use spirv::{SpirvOptions, from_spirv, from_spirv_verbatim};
