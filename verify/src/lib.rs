//! Verdicts, generated inputs, sweeps and explanations.

#![forbid(unsafe_code)]

pub mod assignment;
pub mod bench;
mod binding;
pub mod case;
mod describe;
pub mod engine;
pub mod explain;
pub mod folders;
pub mod inspect;
pub mod judge;
pub mod limits;
pub mod mutate;
pub mod pair;
mod reach;
pub mod report;
pub mod run;
mod scene;
pub mod selftest;
mod shrink;
pub mod sweep;
pub mod verdict;
pub mod wiring;
mod world;

pub use verdict::Verdict;
