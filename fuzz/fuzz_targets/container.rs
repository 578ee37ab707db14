//! Any file, through the search for containers, reflection, the listing and the lifter.

#![no_main]

use dxparity_fuzz::*;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    read_file(file).iter().for_each(|shader| drop(lifted(shader)));
});
