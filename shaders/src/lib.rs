//! Loads shaders in any supported language, binds them to Direct3D registers and instruments them.

#![forbid(unsafe_code)]
