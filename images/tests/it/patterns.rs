use crate::desc;
use d3d11::{Format, Scalar, Shape, Texel, TextureDesc};
use dxparity_images::{Generator, Pattern, Tone, heat_map};
use strum::VariantArray;

fn mean(texels: &[Texel]) -> f32 {
    texels.iter().map(|texel| f32::from_bits(texel[0])).sum::<f32>() / texels.len() as f32
}

#[test]
fn every_format_and_shape_gets_varied_texels() {
    let formats = Format::ALL.iter().map(|&format| desc(Shape::D2, format));
    let shapes = Shape::VARIANTS.iter().map(|&shape| desc(shape, Format::R16G16Sint));
    for desc in formats.chain(shapes) {
        let texture = Generator::new(Pattern::Asymmetric, 3).texture(desc).unwrap();
        let texels = texture.decode(desc.layers - 1, 0);
        assert!(texels.iter().any(|texel| *texel != texels[0]), "{desc:?}");
    }
}

#[test]
fn patterns_are_seeded_and_show_a_flip() {
    let desc = TextureDesc::flat(Format::R8G8B8A8Unorm, 32, 32);
    for &pattern in Pattern::VARIANTS {
        let make = |seed| Generator::new(pattern, seed).texture(desc).unwrap();
        assert_eq!(make(1), make(1), "{pattern}");
        assert_eq!(make(1) == make(2), pattern == Pattern::Gradient, "{pattern}");
        let texels = make(1).decode(0, 0).into_owned();
        for flip in [31, 31 * 32, 1023] {
            let is_symmetric = (0..1024).all(|at| texels[at] == texels[at ^ flip]);
            assert_eq!(is_symmetric, pattern == Pattern::Solid, "{pattern}");
        }
    }
}

#[test]
fn mips_and_layers_differ_only_on_request() {
    let desc = TextureDesc { size: [8, 8, 1], ..desc(Shape::D2Array, Format::R32Float) };
    for distinct in [false, true] {
        let generator = Generator {
            distinct_mips: distinct,
            distinct_layers: distinct,
            ..Generator::new(Pattern::Noise, 0)
        };
        let texture = generator.texture(desc).unwrap();
        let is_average = (mean(&texture.decode(1, 0)) - mean(&texture.decode(1, 3))).abs() < 1e-6;
        assert_eq!(
            (is_average, texture.decode(0, 0) == texture.decode(2, 0)),
            (!distinct, !distinct)
        );
    }
}

#[test]
fn a_dim_picture_is_brightened_and_nan_stands_out() {
    let texels = [[1.0 / 256.0, 0.0, 0.0, 1.0], [f32::NAN; 4]].map(|texel| texel.map(f32::to_bits));
    let tone = Tone::fitting(Scalar::Float, &[&texels]);
    assert_eq!(tone.preview(&texels), [[255, 0, 0], [255, 0, 255]]);
}

#[test]
fn a_heat_map_tells_tolerated_from_failed() {
    let deviations = [0.0, 1.0, 1e-9, f32::INFINITY].map(|alpha| [0.0, 0.0, 0.0, alpha]);
    let [none, within, over, infinite] = heat_map(&deviations, |pixel| pixel > 1)[..] else {
        panic!()
    };
    assert_eq!((none, infinite), ([0; 3], [255, 0, 255]));
    assert!(within[2] > within[0] && over[0] > 128 && over[2] < 128);
}
