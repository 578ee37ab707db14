//! Any files as a frame dump, through to the case that is drafted from it.

#![no_main]

use dxparity_fuzz::cases::*;

libfuzzer_sys::fuzz_target!(|text: &str| {
    read_dump(&Folder::new(), text);
});
