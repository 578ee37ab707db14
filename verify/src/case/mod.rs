//! Checks the ports of a case file.
