//! Tests of translate.
