//! PNG files.

use crate::{FileKind::Png, ImageError};
use d3d11::{Format, Texture, TextureDesc};
use image::{
    DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder,
    codecs::png::{PngDecoder, PngEncoder},
};
use std::io::Cursor;

/// Deflate packs at most 1032 bytes into one, and a byte holds at most 8 pixels.
const MOST_PIXELS_PER_BYTE: u64 = 1032 * 8;

pub fn read(bytes: &[u8]) -> Result<Texture, ImageError> {
    let decoder = PngDecoder::new(Cursor::new(bytes)).map_err(|error| Png.damaged(error))?;
    let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
    let is_wide = color.bytes_per_pixel() > color.channel_count();
    let format = if is_wide { Format::R16G16B16A16Unorm } else { Format::R8G8B8A8Unorm };
    let desc = TextureDesc::flat(format, width, height);
    desc.validate()?;
    if u64::from(width * height) > bytes.len() as u64 * MOST_PIXELS_PER_BYTE {
        return Err(Png.damaged(format!("it is too short for {width}x{height} pixels")));
    }
    let image = DynamicImage::from_decoder(decoder).map_err(|error| Png.damaged(error))?;
    let image: DynamicImage =
        if is_wide { image.into_rgba16().into() } else { image.into_rgba8().into() };
    Ok(Texture { desc, bytes: image.as_bytes().into() })
}

/// A PNG file of 8-bit RGB pixels, `width` to a row.
///
/// # Panics
/// If the pixels are not one or more whole rows.
pub fn write_png(width: u32, pixels: &[[u8; 3]]) -> Vec<u8> {
    let mut file = Vec::new();
    let height = pixels.len() as u32 / width;
    PngEncoder::new(&mut file)
        .write_image(pixels.as_flattened(), width, height, ExtendedColorType::Rgb8)
        .expect("the pixels are whole rows");
    file
}
