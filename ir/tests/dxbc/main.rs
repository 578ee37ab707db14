//! The front end for bytecode, and the evaluator on what it makes.

extern crate dxparity_ir as ir;

mod agreement;
mod damage;
mod evaluator;
mod fixtures;
mod listings;
mod properties;
mod ranges;
mod restored;

use translator::{Dxbc, assemble};

#[track_caller]
fn shader(listing: &str) -> Dxbc {
    Dxbc::parse(&assemble(listing).unwrap_or_else(|error| panic!("{error}"))).unwrap()
}
