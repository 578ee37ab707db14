//! The crate's tests, in one binary.

mod containers;
mod damage;
mod lifting;
mod listings;
mod properties;
mod public;
mod samples;
