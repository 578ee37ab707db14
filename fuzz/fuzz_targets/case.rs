//! Any text as a case file, through to its scenes and their replay.

#![no_main]

use dxparity_fuzz::{MANUAL, cases::*, mutate_text};
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

fuzz_target!(|text: &str| {
    read_case(&Folder::new(), text);
});

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate_text(&mut data[..most], size, seed, &[MANUAL, CASES[0].1, CASES[1].1])
        .unwrap_or_else(|| fuzzer_mutate(data, size, most))
});
