//! Any file as a DDS, KTX2, PNG or EXR image.

#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    dxparity_fuzz::images::read_image(file);
});
