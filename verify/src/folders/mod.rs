//! Pairs a folder of originals with a folder of ports.
