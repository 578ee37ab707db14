//! Property-tests the input ranges of a case.
