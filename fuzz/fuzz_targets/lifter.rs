//! Any tokens that the lifter accepts, through `spirv-val`. Slow: start from the decoder's corpus.

#![no_main]

use dxparity_fuzz::*;

libfuzzer_sys::fuzz_target!(|tokens: &[u8]| {
    decode(tokens).as_ref().map(lifts_validly);
});
