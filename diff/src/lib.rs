//! Error statistics between two buffers of pixels.

#![forbid(unsafe_code)]
