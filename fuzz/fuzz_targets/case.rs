//! Any text as a case file, through to its scenes and their replay.

#![no_main]

use dxparity_fuzz::cases::*;

libfuzzer_sys::fuzz_target!(|text: &str| {
    read_case(&Folder::new(), text);
});
