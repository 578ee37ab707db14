//! What must hold of any image file. The seeded tests and the fuzz target share it.

use d3d11::Texture;
use dxparity_images::read;
use exr::prelude::{self as ex, ReadChannels, ReadLayers, WritableImage};
use std::io::Cursor;

/// Says whether a file is read. What is read is a valid texture, and PIZ agrees with a second decoder.
pub fn read_image(file: &[u8]) -> bool {
    let Ok(texture) = read(file) else { return false };
    Texture::new(texture.desc, texture.bytes.clone()).unwrap();
    if let Some(plain) = without_piz(file) {
        assert!(read(&plain).unwrap() == texture, "the exr crate decodes other texels");
    }
    true
}

/// The same image with no compression, if it is PIZ and the `exr` crate can convert it.
fn without_piz(file: &[u8]) -> Option<Vec<u8>> {
    let meta = ex::MetaData::read_from_buffered(file, false).ok()?;
    meta.headers.first().filter(|header| header.compression == ex::Compression::PIZ)?;
    let channels = ex::read().no_deep_data().largest_resolution_level().all_channels();
    let reader = channels.first_valid_layer().all_attributes().pedantic().non_parallel();
    let mut image = reader.from_buffered(Cursor::new(file)).ok()?;
    image.layer_data.encoding = ex::Encoding::UNCOMPRESSED;
    let mut plain = Cursor::new(Vec::new());
    image.write().non_parallel().to_buffered(&mut plain).ok()?;
    Some(plain.into_inner())
}
