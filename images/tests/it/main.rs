//! Files and patterns through the public interface.

mod files;
mod openexr;
mod patterns;
mod properties;

use d3d11::{Format, Shape, TextureDesc};

/// A small texture of this shape, with odd sizes and every mip.
fn desc(shape: Shape, format: Format) -> TextureDesc {
    let (size, layers, samples) = match shape {
        Shape::D1 => ([9, 1, 1], 1, 1),
        Shape::D1Array => ([9, 1, 1], 2, 1),
        Shape::D2 => ([9, 6, 1], 1, 1),
        Shape::D2Array => ([9, 6, 1], 3, 1),
        Shape::D2Multisampled => ([9, 6, 1], 1, 4),
        Shape::D2MultisampledArray => ([9, 6, 1], 2, 2),
        Shape::D3 => ([9, 6, 5], 1, 1),
        Shape::Cube => ([9, 9, 1], 6, 1),
        Shape::CubeArray => ([9, 9, 1], 12, 1),
    };
    TextureDesc { shape, format, size, layers, mips: if samples > 1 { 1 } else { 4 }, samples }
}
