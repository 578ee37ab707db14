//! Checks two shaders with no case file, on generated inputs.
