//! Tests of pairs.
