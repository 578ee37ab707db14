//! Tests a driver against values worked out from Direct3D's rules.
