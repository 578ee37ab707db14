//! Traces a difference to the instruction at fault.
