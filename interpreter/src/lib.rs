//! Runs DXBC on the CPU by Direct3D 11's rules.

#![forbid(unsafe_code)]
