//! Times cases and compares them with a saved baseline.
