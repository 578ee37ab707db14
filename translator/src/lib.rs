//! Reads, lists and assembles DXBC, and lifts it to SPIR-V with every constant's bits intact.

#![forbid(unsafe_code)]
