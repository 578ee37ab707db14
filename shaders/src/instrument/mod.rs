//! Rewrites lowered modules so that a run tells more than its outputs.
