//! The crate's tests, in one binary.

mod containers;
mod listings;
mod public;
mod samples;
