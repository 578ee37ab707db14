//! Reads and writes dxparity case files.

#![forbid(unsafe_code)]
