//! Decides whether two sides computed the same thing.
