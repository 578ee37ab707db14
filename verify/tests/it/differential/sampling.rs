//! Filtering on both engines, over shapes, formats and samplers.

use super::{check, conclude, referee::Tally, setting};
use crate::ENGINE;
use d3d11::{
    Address, Binding, Contents, Filter, Format, Sampler, Shape, Stage, Texture, TextureDesc,
};
use dxparity_verify::selftest::{Kernel, Output};
use proptest::{array::uniform3, prelude::*, sample::select};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use std::array;
use strum::VariantArray;

const INVOCATIONS: usize = 256;
/// Texels lie in 0..1. Three weights and a level of 8 bits each, and 8-bit arithmetic, add up to this.
const ALLOWED: f32 = 5.0 / 256.0;

const SHAPES: [(Shape, &str, [u32; 3], u32); 7] = [
    (Shape::D1, "texture1d", [8, 1, 1], 1),
    (Shape::D1Array, "texture1darray", [8, 1, 1], 3),
    (Shape::D2, "texture2d", [8, 4, 1], 1),
    (Shape::D2Array, "texture2darray", [4, 8, 1], 3),
    (Shape::D3, "texture3d", [4, 8, 4], 1),
    (Shape::Cube, "texturecube", [4, 4, 1], 6),
    (Shape::CubeArray, "texturecubearray", [4, 4, 1], 12),
];

#[derive(Debug)]
struct Lookup {
    desc: TextureDesc,
    dimension: &'static str,
    sampler: Sampler,
    instruction: String,
    seed: u64,
}

#[test]
fn sampling_agrees() {
    let cases = (setting("DXPARITY_PROGRAMS", 0) / 10).max(2 * SHAPES.len() as u64);
    let one = |number| check(number, lookup(number as usize % SHAPES.len()), compare);
    conclude((0..cases).into_par_iter().map(one).collect());
}

fn lookup(shape: usize) -> impl Strategy<Value = Lookup> {
    use Format::*;
    let (shape, dimension, size, layers) = SHAPES[shape];
    let format = select(&[R32G32B32A32Float, R8G8B8A8Unorm, R16G16Float, B8G8R8A8UnormSrgb][..]);
    let (filters, addresses) =
        (uniform3(select(Filter::VARIANTS)), uniform3(select(Address::VARIANTS)));
    let levels = uniform3(select(&[0.0, 1.0][..]));
    let choices = (format, filters, addresses, levels, uniform3(-8..8), any::<bool>());
    (choices, any::<u64>().no_shrink()).prop_map(move |(choices, seed)| {
        let (format, [min, mag, mip], address, [lod_bias, min_lod, short], [u, v, w], gathers) =
            choices;
        let offset = match shape {
            Shape::Cube | Shape::CubeArray => String::new(),
            Shape::D1 | Shape::D1Array => format!("_aoffimmi({u},0,0)"),
            Shape::D3 => format!("_aoffimmi({u},{v},{w})"),
            _ => format!("_aoffimmi({u},{v},0)"),
        };
        let instruction = match shape {
            Shape::D2 | Shape::D2Array if gathers => {
                format!("gather4{offset} r0, r1, t0.xyzw, s0.y")
            }
            _ => format!("sample_l{offset} r0, r1, t0.xyzw, s0, r2.x"),
        };
        let (border, max_lod) = ([0.25, 0.5, 0.75, 0.125], 2.0 - short);
        let sampler = Sampler {
            min,
            mag,
            mip,
            address,
            border,
            lod_bias,
            min_lod,
            max_lod,
            ..Sampler::default()
        };
        let desc = TextureDesc { shape, format, size, layers, mips: 3, samples: 1 };
        Lookup { desc, dimension, sampler, instruction, seed }
    })
}

fn compare(lookup: &Lookup) -> Result<Tally, String> {
    let Lookup { desc, dimension, sampler, instruction, seed } = lookup;
    let code = format!(
        "dcl_constantbuffer cb0[512], dynamicIndexed
        dcl_sampler s0, mode_default
        dcl_resource_{dimension} (float,float,float,float) t0
        ishl r3.xy, r31.xxxx, l(1, 4, 0, 0)
        mov r1, cb0[r3.x]
        mov r2, cb0[r3.x + 1]
        {instruction}
        store_raw u7.xyzw, r3.y, r0
        ret"
    );
    let output = Output::Words(4 * INVOCATIONS);
    let mut kernel = Kernel::new(Stage::Pixel, INVOCATIONS as u32, output, &code);
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(*seed);
    let places: Vec<_> = (0..INVOCATIONS).map(|_| place(desc.shape, rng)).collect();
    kernel.bind_buffer("cb0", places.as_flattened().iter().map(|x| x.to_bits()).collect(), None);
    let texture = Texture::encode(*desc, |part| {
        let texel = |_| array::from_fn(|_| rng.random::<f32>().to_bits());
        (0..part.size.iter().product()).map(texel).collect()
    });
    kernel.bind_texture("t0", *desc, Contents::Texture(texture));
    kernel.bind("s0", Binding::Sampler(*sampler));

    let expected = kernel.on_cpu(|_, _| {}).map_err(|error| error.to_string())?;
    let (found, _) = kernel.on_vulkan(&ENGINE).map_err(|error| error.to_string())?;
    let [expected, found] =
        [&expected, &found].map(|bytes| bytemuck::cast_slice::<_, [f32; 4]>(bytes.words()));
    for ((expected, found), place) in expected.iter().zip(found).zip(&places) {
        if !expected.iter().zip(found).all(|(a, b)| (a - b).abs() <= ALLOWED) {
            return Err(format!("at {place:?}: expected {expected:?}, found {found:?}"));
        }
    }
    Ok(Tally { compared: 4 * INVOCATIONS as u64, open: 0 })
}

/// Coordinates and then a level, clear of the edges where either texel or mip may be picked.
fn place(shape: Shape, rng: &mut impl RngExt) -> [f32; 8] {
    let mut between = |range, step: f32| (rng.random_range::<i32, _>(range) as f32 + 0.5) * step;
    let mut place: [f32; 8] = array::from_fn(|_| between(-48..80, 1.0 / 32.0));
    place[4] = between(-4..12, 0.25);
    if matches!(shape, Shape::Cube | Shape::CubeArray) {
        // The corners of a cube are the driver's choice, so one coordinate stays near the middle.
        let major = if place[0] < 0.5 { -1.0 } else { 1.0 };
        place[..3].copy_from_slice(&[
            major,
            between(-16..16, 1.0 / 16.0),
            between(-1..1, 1.0 / 64.0),
        ]);
        place[..3].rotate_left(rng.random_range(0..3));
    }
    place
}
