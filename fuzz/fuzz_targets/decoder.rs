//! Any tokens, through the decoder, the encoder, the listing and the lifter.

#![no_main]

use dxparity_fuzz::*;

libfuzzer_sys::fuzz_target!(|tokens: &[u8]| {
    decode(tokens).as_ref().and_then(lifted);
});
