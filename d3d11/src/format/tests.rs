use super::*;
use crate::{Clear, Shape, Texture, TextureDesc};

fn floats(texel: Texel) -> [f32; 4] {
    texel.map(f32::from_bits)
}

fn red(format: Format) -> Channel {
    format.channel(0).unwrap()
}

fn noise(length: usize) -> Vec<u8> {
    (1..=length as u32)
        .map(|at| (at.wrapping_mul(at).wrapping_mul(0x9E37_79B9) >> 24) as u8)
        .collect()
}

#[test]
fn every_dxgi_number_is_known_once_and_names_parse() {
    for number in 0..=115 {
        let unsupported = table::UNSUPPORTED.iter().filter(|(known, _)| *known == number).count();
        let supported = Format::ALL.iter().filter(|format| format.number() == number).count();
        assert_eq!(unsupported + supported, 1, "{number}");
    }
    for &format in Format::ALL {
        assert_eq!(Format::from_number(format.number()), Ok(format));
        assert_eq!(format!("dxgi_format_{format}").to_lowercase().parse(), Ok(format));
        assert_eq!(format.family().block_bytes(), format.block_bytes());
    }
    assert_eq!("NV12".parse::<Format>(), Err(FormatError::Unsupported("NV12")));
    assert_eq!("RGBA8".parse::<Format>(), Err(FormatError::Unknown("RGBA8".into())));
}

#[test]
fn layouts_match_their_names() {
    let plain = Format::ALL.iter().filter(|format| format.layout().channels != [None; 4]);
    for format in plain {
        let name = format.name().replace("UNORM", "").replace("TYPELESS", "");
        let fields = name.match_indices(char::is_alphabetic).filter_map(|(at, letter)| {
            let digits = name[at + 1..].split(|c: char| !c.is_ascii_digit()).next()?;
            Some((letter, digits.parse::<u32>().ok()?))
        });
        let (mut offset, mut expected) = (0, [None; 4]);
        for (letter, bits) in fields {
            if let Some(index) = ["RD", "GS", "B", "A"].iter().position(|of| of.contains(letter)) {
                expected[index] = Some((offset, bits));
            }
            offset += bits;
        }
        let found = format.layout().channels.map(|at| at.map(|at| (at.offset, at.bits)));
        assert_eq!((found, format.block_bytes() as u32 * 8), (expected, offset), "{format}");
    }
}

#[test]
fn every_code_survives_a_read_and_a_write() {
    let mut channels: Vec<_> =
        Format::ALL.iter().flat_map(|of| of.layout().channels).flatten().collect();
    channels.sort_by_key(|channel| (channel.bits, channel.encoding as u8));
    channels.dedup_by_key(|channel| (channel.bits, channel.encoding));
    for channel in channels {
        for code in (0..=channel.mask()).step_by((channel.mask() as usize >> 16) | 1) {
            let word = channel.decode(code);
            let is_nan = channel.encoding == Encoding::Float && f32::from_bits(word).is_nan();
            let is_lowest = channel.encoding == Encoding::Snorm && code == channel.mask() / 2 + 1;
            if !is_nan && !is_lowest {
                assert_eq!(channel.encode(word), code, "{channel:?}");
            }
        }
    }
}

#[test]
fn conversions_follow_direct3d() {
    use Format::*;
    for (format, value, code) in [
        (R8Unorm, f32::NAN, 0),
        (R8Unorm, 0.5, 128),
        (R8Unorm, 7.0, 255),
        (R8Snorm, -0.5, 0xC0),
        (R8Snorm, -9.0, 0x81),
        (R8G8B8A8UnormSrgb, 0.5, 188),
        (R8G8B8A8UnormSrgb, f32::NAN, 0),
        (R16Float, 70000.0, 0x7BFF),
        (R16Float, f32::NEG_INFINITY, 0xFC00),
        (R16Float, 1.0009, 0x3C00),
        (R16Float, 1.1e-7, 1),
        (R11G11B10Float, -1.0, 0),
        (R11G11B10Float, 1e9, 0x7BF),
        (R11G11B10Float, -f32::NAN, 0x7E0),
        (R10G10B10XrBiasA2Unorm, 1.0, 894),
    ] {
        assert_eq!(red(format).encode(value.to_bits()), code, "{value} as {format}");
    }
    assert_eq!(red(R8Uint).encode(256), 255);
    assert_eq!(red(R8Sint).encode((-129i32).cast_unsigned()), 0x80);
    assert_eq!(floats(R8Snorm.decode(&[0x80])), [-1.0, 0.0, 0.0, 1.0]);
    assert_eq!(R8Sint.decode(&[0xFF]), [u32::MAX, 0, 0, 1]);
    assert_eq!(floats(B8G8R8X8Unorm.decode(&[255, 0, 51, 9])), [0.2, 0.0, 1.0, 1.0]);
    assert_eq!(floats(R8G8B8A8UnormSrgb.decode(&[0, 255, 0, 51])), [0.0, 1.0, 0.0, 0.2]);
    assert_eq!(D24UnormS8Uint.decode(&[255, 255, 255, 7])[..2], [1f32.to_bits(), 7]);
    assert_eq!(
        floats(R9G9B9E5Sharedexp.decode(&0x8001_0100u32.to_le_bytes())),
        [1.0, 0.5, 0.0, 1.0]
    );
}

#[test]
fn a_stated_value_is_rounded_to_nearest_or_refused() {
    let store = |format: Format, value| {
        let mut element = [0xFF; 4];
        red(format).set_value(&mut element, value).map(|()| u32::from_le_bytes(element))
    };
    assert_eq!(store(Format::R16Float, 1.0009), Ok(0xFFFF_3C01));
    assert_eq!(store(Format::R16Float, -65504.0), Ok(0xFFFF_FBFF));
    assert_eq!(store(Format::R16Float, f64::INFINITY), Ok(0xFFFF_7C00));
    assert_eq!(store(Format::R10G10B10A2Uint, 1.0), Ok(0xFFFF_FC01));
    assert_eq!(store(Format::R32Sint, -2.0), Ok(0xFFFF_FFFE));
    for (format, value) in [
        (Format::R16Float, 70000.0),
        (Format::R32Float, 1e39),
        (Format::R11G11B10Float, f64::NEG_INFINITY),
        (Format::R8Unorm, 1.01),
        (Format::R8Unorm, f64::NAN),
        (Format::R8Uint, 0.5),
        (Format::R8Uint, -1.0),
    ] {
        assert!(store(format, value).is_err(), "{value} as {format}");
    }
    let message = store(Format::R8Sint, 128.0).unwrap_err().to_string();
    assert_eq!(message, "128 does not fit 8-bit SINT, which holds whole numbers from -128 to 127");
    let message = store(Format::R32Float, 1e300).unwrap_err().to_string();
    assert!(message.starts_with("1e300 does not fit") && message.ends_with("e38"), "{message}");
}

#[test]
fn whole_images_match_single_texels() {
    for &format in Format::ALL.iter().filter(|format| !format.is_compressed()) {
        let (bytes, step) = (noise(format.image_bytes([5, 3, 2])), format.block_bytes());
        let texels = format.decode_image(&bytes, [5, 3, 2]);
        let encoded = format.encode_image(&texels, [5, 3, 2]);
        for (at, texel) in texels.into_iter().enumerate() {
            assert_eq!(texel, format.decode(&bytes[at * step..]), "{format}");
            let mut element = vec![0xAA; step];
            format.encode(texel, &mut element);
            assert_eq!(element, encoded[at * step..][..step], "{format}");
        }
    }
}

#[test]
fn every_float_format_keeps_a_ramp() {
    let size = [7, 6, 2];
    for &format in Format::ALL.iter().filter(|format| format.scalar() == Scalar::Float) {
        let signed = format.encoding() == Encoding::Snorm || format == Format::Bc6hSf16;
        let value = |at: u32| 0.5 + (at % 7 + at / 7) as f32 / 60.0;
        let green = |value: f32| if signed { -value } else { value * 0.5 };
        let ramp: Vec<_> =
            (0..84).map(value).map(|at| [at, green(at), 0.8, 1.0].map(f32::to_bits)).collect();
        let bytes = format.encode_image(&ramp, size);
        let plain = format.decompressed().decode_image(&format.decompress(&bytes, size), size);
        for decoded in [format.decode_image(&bytes, size), plain] {
            assert_eq!(decoded.len(), ramp.len());
            for (found, wanted) in decoded.into_iter().zip(&ramp) {
                for at in (0..4).filter(|&at| at != 1 || !format.has_stencil()) {
                    let wanted =
                        if format.stored_channels()[at] { *wanted } else { format.default_texel() };
                    let error = (floats(found)[at] - floats(wanted)[at]).abs();
                    assert!(error < 0.045, "{format} channel {at} is off by {error}");
                }
            }
        }
    }
}

#[test]
fn block_formats_keep_their_special_values() {
    let three_colors = [0, 0, 255, 255, 3, 0, 0, 0];
    assert_eq!(Format::Bc1Unorm.decode(&three_colors), [0; 4]);
    for format in [Format::Bc2Unorm, Format::Bc3Unorm] {
        let [r, ..] = floats(format.decode(&[[0; 8], three_colors].concat()));
        assert!((r - 2.0 / 3.0).abs() < 0.01, "{format} always has four colours, but gave {r}");
    }
    for (code, value) in [(0x80, -1.0), (0x81, -1.0), (0, 0.0), (0x7F, 1.0)] {
        let block = [code, code, 0, 0, 0, 0, 0, 0];
        assert_eq!(floats(Format::Bc4Snorm.decode(&block)), [value, 0.0, 0.0, 1.0]);
    }
}

#[test]
fn subresources_tile_the_bytes() {
    let flat = TextureDesc::flat(Format::Bc7UnormSrgb, 2048, 2048);
    assert_eq!(TextureDesc { mips: flat.full_mips(), ..flat }.byte_len(), 5_592_432);
    let desc = TextureDesc { shape: Shape::D2Array, size: [9, 5, 1], layers: 2, mips: 4, ..flat };
    let ends: Vec<_> = desc.subresources().map(|part| part.bytes.end / 16).collect();
    assert_eq!(ends, [6, 7, 8, 9, 15, 16, 17, 18]);

    let depth = TextureDesc::flat(Format::D32FloatS8X24Uint, 2, 1);
    let desc = TextureDesc { shape: Shape::D2Multisampled, samples: 4, ..depth };
    let texture = Texture::cleared(desc, Clear::DepthStencil(0.5, 9));
    assert_eq!(*texture.decode(0, 0), [[0.5f32.to_bits(), 9, 0, 1f32.to_bits()]; 8]);
}

#[test]
fn absurd_textures_are_refused() {
    let flat = TextureDesc::flat(Format::R32G32B32A32Float, 8, 8);
    assert_eq!(TextureDesc { mips: 4, ..flat }.validate(), Ok(()));
    for (desc, message) in [
        (TextureDesc { size: [u32::MAX; 3], ..flat }, "width must be from 1 to 16384"),
        (TextureDesc { size: [8, 0, 1], ..flat }, "height must be from 1 to 16384, not 0"),
        (TextureDesc { size: [16384, 16384, 1], ..flat }, "takes 4294967296 bytes"),
        (TextureDesc { mips: 5, ..flat }, "mip count must be from 1 to 4"),
        (TextureDesc { layers: 2, ..flat }, "layer count must be 1"),
        (TextureDesc { shape: Shape::CubeArray, layers: 7, ..flat }, "six layers"),
        (TextureDesc { shape: Shape::D2Multisampled, samples: 3, ..flat }, "1, 2, 4"),
    ] {
        let error = desc.validate().unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}
