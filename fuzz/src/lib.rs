//! What the fuzz targets check, which is what the seeded tests check.

#[path = "../../casefile/tests/it/properties.rs"]
pub mod cases;
#[path = "../../translator/tests/it/properties.rs"]
mod properties;

pub use properties::*;
