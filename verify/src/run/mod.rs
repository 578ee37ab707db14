//! Runs one side alone, on either engine.
