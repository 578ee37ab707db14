//! Listings of each stage, written as `disasm` writes them.

use dxparity_translator::{Dxbc, assemble};

pub const VERTEX: &str = include_str!("../listings/vertex.asm");
pub const PIXEL: &str = include_str!("../listings/pixel.asm");
pub const ALL: [&str; 8] = [
    VERTEX,
    PIXEL,
    include_str!("../listings/compute.asm"),
    include_str!("../listings/geometry.asm"),
    include_str!("../listings/hull.asm"),
    include_str!("../listings/domain.asm"),
    include_str!("../listings/ranges.asm"),
    include_str!("../listings/classes.asm"),
];

#[track_caller]
pub fn container(listing: &str) -> Vec<u8> {
    assemble(listing).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
pub fn shader(listing: &str) -> Dxbc {
    Dxbc::parse(&container(listing)).unwrap()
}
