//! Case files, from their text to the scenes that they describe.

mod buffers;
mod checks;
mod dump;
mod formulas;
mod mistakes;
mod mutations;
mod mutator;
mod properties;
mod replay;
mod sides;
mod support;
mod textures;
