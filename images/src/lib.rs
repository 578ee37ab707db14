//! Texture files and generated patterns.

#![forbid(unsafe_code)]
