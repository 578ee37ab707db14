//! Any files as a frame dump, through to the case that is drafted from it.

#![no_main]

use dxparity_fuzz::{cases::*, mutate_text};
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

fuzz_target!(|text: &str| {
    read_dump(&Folder::new(), text);
});

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate_text(&mut data[..most], size, seed, &[DUMP])
        .unwrap_or_else(|| fuzzer_mutate(data, size, most))
});
