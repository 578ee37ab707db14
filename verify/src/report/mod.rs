//! What a check found, as data.
