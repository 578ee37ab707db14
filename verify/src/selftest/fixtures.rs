//! What the table's slots hold. `cb1`, `t30` and `t31` stay unbound.

use super::Kernel;
use d3d11::{
    Address, Binding, BufferView, Bytes, Clear, Comparison, Contents, Filter, Format, Sampler,
    Shape, Texture, TextureDesc,
};

pub fn bind(kernel: &mut Kernel) {
    buffers(kernel);
    textures(kernel);
    samplers(kernel);
}

/// Each holds the words 10 to 17.
fn buffers(kernel: &mut Kernel) {
    let words = || (10..18).collect::<Vec<u32>>();
    for register in ["cb0", "t21", "t22", "u0"] {
        kernel.bind_buffer(register, words(), None);
    }
    kernel.bind_buffer("t20", words(), Some(Format::R32G32Uint));
    let counter = Some(kernel.add(Contents::Buffer(vec![5].into())));
    let view = BufferView::whole(kernel.add(Contents::Buffer(words().into())), 32);
    kernel.bind("u1", Binding::Buffer(BufferView { counter, ..view }));
}

fn textures(kernel: &mut Kernel) {
    let flat = TextureDesc::flat(Format::R32Float, 2, 2);
    for (register, desc) in [
        ("t0", TextureDesc { size: [4, 4, 1], mips: 3, ..flat }),
        ("t1", TextureDesc { shape: Shape::D2Array, layers: 3, ..flat }),
        ("t2", TextureDesc { shape: Shape::D3, size: [2; 3], ..flat }),
        ("t3", TextureDesc { shape: Shape::Cube, layers: 6, ..flat }),
        ("t4", TextureDesc { shape: Shape::CubeArray, layers: 12, ..flat }),
        ("t5", TextureDesc { shape: Shape::D1Array, size: [4, 1, 1], layers: 2, ..flat }),
    ] {
        kernel.bind_texture(register, desc, Contents::Texture(numbered(desc)));
    }
    for (register, desc, value) in [
        ("t6", TextureDesc { shape: Shape::D2Multisampled, samples: 4, ..flat }, 0.5),
        ("u2", TextureDesc { format: Format::R32Uint, ..flat }, 0.0),
    ] {
        let clear = Clear::Color([f32::to_bits(value); 4]);
        kernel.bind_texture(register, desc, Contents::Cleared(desc, clear));
    }
    // Depths of 0.2, 0.4, 0.6 and 0.8; and the codes 0, 128, 255 and 51.
    for (register, desc, words) in [
        ("t7", TextureDesc::flat(Format::R16Unorm, 2, 2), vec![0x6666_3333, 0xCCCC_9999]),
        ("t8", TextureDesc::flat(Format::R8G8B8A8UnormSrgb, 1, 1), vec![0x33FF_8000]),
    ] {
        let texture = Texture { desc, bytes: Bytes::from(words) };
        kernel.bind_texture(register, desc, Contents::Texture(texture));
    }
}

/// Each texel tells its place: x + 10 y + 100 mip + 1000 (z + layer).
fn numbered(desc: TextureDesc) -> Texture {
    Texture::encode(desc, |part| {
        let [width, height, depth] = part.size;
        let texel = |index| {
            let [x, y, z] = [index % width, index / width % height, index / width / height];
            [((x + 10 * y + 100 * part.mip + 1000 * (z + part.layer)) as f32).to_bits(); 4]
        };
        (0..width * height * depth).map(texel).collect()
    })
}

fn samplers(kernel: &mut Kernel) {
    use Address::*;
    let linear = Sampler::default();
    let point = Sampler { min: Filter::Point, mag: Filter::Point, mip: Filter::Point, ..linear };
    for (register, sampler) in [
        ("s0", point),
        ("s1", linear),
        ("s2", Sampler { address: [Wrap, Mirror, Wrap], ..point }),
        ("s3", Sampler { address: [Border, MirrorOnce, Wrap], border: [0.25; 4], ..point }),
        ("s4", Sampler { comparison: Some(Comparison::Less), ..linear }),
        ("s5", Sampler { lod_bias: 1.0, max_lod: 1.0, ..point }),
    ] {
        kernel.bind(register, Binding::Sampler(sampler));
    }
}
