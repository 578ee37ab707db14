//! Any text, through the assembler, the listing and the lifter.

#![no_main]

use dxparity_fuzz::*;

libfuzzer_sys::fuzz_target!(|text: &str| {
    assemble_text(text).as_ref().and_then(lifted);
});
