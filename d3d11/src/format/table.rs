//! The table of formats, from which everything else about them follows.

use super::{
    Channel,
    Encoding::{self, *},
};

/// How a format lays out one element: a texel, or a block of texels.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub bytes: usize,
    pub block: [u32; 2],
    pub encoding: Encoding,
    /// Which of R, G, B and A are stored.
    pub stored: [bool; 4],
    /// Where they lie, if each has bits of its own.
    pub channels: [Option<Channel>; 4],
}

/// Fields from the lowest bit up. `s` is stencil, which reads as green, and `x` is unused.
const fn plain(order: &[u8], widths: &[u32], encoding: Encoding) -> Layout {
    let mut layout = Layout { block: [1, 1], ..block(0, 0, encoding) };
    let (mut field, mut offset) = (0, 0);
    while field < order.len() {
        let slot = match (order[field], encoding) {
            (b'r', _) => Some((0, encoding)),
            (b'g', _) => Some((1, encoding)),
            (b's', _) => Some((1, Uint)),
            (b'b', _) => Some((2, encoding)),
            (b'a', Srgb | XrBias) => Some((3, Unorm)),
            (b'a', _) => Some((3, encoding)),
            _ => None,
        };
        if let Some((index, encoding)) = slot {
            layout.stored[index] = true;
            layout.channels[index] = Some(Channel { offset, bits: widths[field], encoding });
        }
        offset += widths[field];
        field += 1;
    }
    layout.bytes = offset as usize / 8;
    layout
}

const fn block(bytes: usize, count: usize, encoding: Encoding) -> Layout {
    let stored = [count > 0, count > 1, count > 2, count > 3];
    Layout { bytes, block: [4, 4], encoding, stored, channels: [None; 4] }
}

const SHARED_EXPONENT: Layout = Layout { block: [1, 1], ..block(4, 3, Float) };
const SUBSAMPLED: Layout = Layout { block: [2, 1], ..block(4, 3, Unorm) };

/// Each group is a family, whose members can view each other's bytes.
macro_rules! formats {
    ($({ $($variant:ident = $number:literal, $name:literal, $layout:expr;)+ })+) => {
        /// A DXGI format. Video and palette formats, which shaders cannot read as they are, are
        /// known by name only.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Format {
            $($(#[doc = concat!("`DXGI_FORMAT_", $name, "`")] $variant = $number,)+)+
        }

        impl Format {
            /// Every format.
            pub const ALL: &[Self] = &[$($(Self::$variant,)+)+];

            /// DXGI's name, without `DXGI_FORMAT_`.
            pub const fn name(self) -> &'static str {
                match self {
                    $($(Self::$variant => $name,)+)+
                }
            }

            /// The formats that can view this one's bytes, itself included, the typeless one first.
            pub const fn relatives(self) -> &'static [Self] {
                match self {
                    $($(Self::$variant)|+ => &[$(Self::$variant),+],)+
                }
            }

            pub(super) const fn layout(self) -> &'static Layout {
                match self {
                    $($(Self::$variant => &const { $layout },)+)+
                }
            }
        }
    };
}

formats! {
    {
        R32G32B32A32Typeless = 1, "R32G32B32A32_TYPELESS", plain(b"rgba", &[32; 4], Typeless);
        R32G32B32A32Float = 2, "R32G32B32A32_FLOAT", plain(b"rgba", &[32; 4], Float);
        R32G32B32A32Uint = 3, "R32G32B32A32_UINT", plain(b"rgba", &[32; 4], Uint);
        R32G32B32A32Sint = 4, "R32G32B32A32_SINT", plain(b"rgba", &[32; 4], Sint);
    }
    {
        R32G32B32Typeless = 5, "R32G32B32_TYPELESS", plain(b"rgb", &[32; 3], Typeless);
        R32G32B32Float = 6, "R32G32B32_FLOAT", plain(b"rgb", &[32; 3], Float);
        R32G32B32Uint = 7, "R32G32B32_UINT", plain(b"rgb", &[32; 3], Uint);
        R32G32B32Sint = 8, "R32G32B32_SINT", plain(b"rgb", &[32; 3], Sint);
    }
    {
        R16G16B16A16Typeless = 9, "R16G16B16A16_TYPELESS", plain(b"rgba", &[16; 4], Typeless);
        R16G16B16A16Float = 10, "R16G16B16A16_FLOAT", plain(b"rgba", &[16; 4], Float);
        R16G16B16A16Unorm = 11, "R16G16B16A16_UNORM", plain(b"rgba", &[16; 4], Unorm);
        R16G16B16A16Uint = 12, "R16G16B16A16_UINT", plain(b"rgba", &[16; 4], Uint);
        R16G16B16A16Snorm = 13, "R16G16B16A16_SNORM", plain(b"rgba", &[16; 4], Snorm);
        R16G16B16A16Sint = 14, "R16G16B16A16_SINT", plain(b"rgba", &[16; 4], Sint);
    }
    {
        R32G32Typeless = 15, "R32G32_TYPELESS", plain(b"rg", &[32; 2], Typeless);
        R32G32Float = 16, "R32G32_FLOAT", plain(b"rg", &[32; 2], Float);
        R32G32Uint = 17, "R32G32_UINT", plain(b"rg", &[32; 2], Uint);
        R32G32Sint = 18, "R32G32_SINT", plain(b"rg", &[32; 2], Sint);
    }
    {
        R32G8X24Typeless = 19, "R32G8X24_TYPELESS", plain(b"rgx", &[32, 8, 24], Typeless);
        D32FloatS8X24Uint = 20, "D32_FLOAT_S8X24_UINT", plain(b"rsx", &[32, 8, 24], Float);
        R32FloatX8X24Typeless = 21, "R32_FLOAT_X8X24_TYPELESS", plain(b"rxx", &[32, 8, 24], Float);
        X32TypelessG8X24Uint = 22, "X32_TYPELESS_G8X24_UINT", plain(b"xgx", &[32, 8, 24], Uint);
    }
    {
        R10G10B10A2Typeless = 23, "R10G10B10A2_TYPELESS", plain(b"rgba", &[10, 10, 10, 2], Typeless);
        R10G10B10A2Unorm = 24, "R10G10B10A2_UNORM", plain(b"rgba", &[10, 10, 10, 2], Unorm);
        R10G10B10A2Uint = 25, "R10G10B10A2_UINT", plain(b"rgba", &[10, 10, 10, 2], Uint);
        R10G10B10XrBiasA2Unorm = 89, "R10G10B10_XR_BIAS_A2_UNORM", plain(b"rgba", &[10, 10, 10, 2], XrBias);
    }
    {
        R11G11B10Float = 26, "R11G11B10_FLOAT", plain(b"rgb", &[11, 11, 10], Float);
    }
    {
        R8G8B8A8Typeless = 27, "R8G8B8A8_TYPELESS", plain(b"rgba", &[8; 4], Typeless);
        R8G8B8A8Unorm = 28, "R8G8B8A8_UNORM", plain(b"rgba", &[8; 4], Unorm);
        R8G8B8A8UnormSrgb = 29, "R8G8B8A8_UNORM_SRGB", plain(b"rgba", &[8; 4], Srgb);
        R8G8B8A8Uint = 30, "R8G8B8A8_UINT", plain(b"rgba", &[8; 4], Uint);
        R8G8B8A8Snorm = 31, "R8G8B8A8_SNORM", plain(b"rgba", &[8; 4], Snorm);
        R8G8B8A8Sint = 32, "R8G8B8A8_SINT", plain(b"rgba", &[8; 4], Sint);
    }
    {
        R16G16Typeless = 33, "R16G16_TYPELESS", plain(b"rg", &[16; 2], Typeless);
        R16G16Float = 34, "R16G16_FLOAT", plain(b"rg", &[16; 2], Float);
        R16G16Unorm = 35, "R16G16_UNORM", plain(b"rg", &[16; 2], Unorm);
        R16G16Uint = 36, "R16G16_UINT", plain(b"rg", &[16; 2], Uint);
        R16G16Snorm = 37, "R16G16_SNORM", plain(b"rg", &[16; 2], Snorm);
        R16G16Sint = 38, "R16G16_SINT", plain(b"rg", &[16; 2], Sint);
    }
    {
        R32Typeless = 39, "R32_TYPELESS", plain(b"r", &[32], Typeless);
        D32Float = 40, "D32_FLOAT", plain(b"r", &[32], Float);
        R32Float = 41, "R32_FLOAT", plain(b"r", &[32], Float);
        R32Uint = 42, "R32_UINT", plain(b"r", &[32], Uint);
        R32Sint = 43, "R32_SINT", plain(b"r", &[32], Sint);
    }
    {
        R24G8Typeless = 44, "R24G8_TYPELESS", plain(b"rg", &[24, 8], Typeless);
        D24UnormS8Uint = 45, "D24_UNORM_S8_UINT", plain(b"rs", &[24, 8], Unorm);
        R24UnormX8Typeless = 46, "R24_UNORM_X8_TYPELESS", plain(b"rx", &[24, 8], Unorm);
        X24TypelessG8Uint = 47, "X24_TYPELESS_G8_UINT", plain(b"xg", &[24, 8], Uint);
    }
    {
        R8G8Typeless = 48, "R8G8_TYPELESS", plain(b"rg", &[8; 2], Typeless);
        R8G8Unorm = 49, "R8G8_UNORM", plain(b"rg", &[8; 2], Unorm);
        R8G8Uint = 50, "R8G8_UINT", plain(b"rg", &[8; 2], Uint);
        R8G8Snorm = 51, "R8G8_SNORM", plain(b"rg", &[8; 2], Snorm);
        R8G8Sint = 52, "R8G8_SINT", plain(b"rg", &[8; 2], Sint);
    }
    {
        R16Typeless = 53, "R16_TYPELESS", plain(b"r", &[16], Typeless);
        R16Float = 54, "R16_FLOAT", plain(b"r", &[16], Float);
        D16Unorm = 55, "D16_UNORM", plain(b"r", &[16], Unorm);
        R16Unorm = 56, "R16_UNORM", plain(b"r", &[16], Unorm);
        R16Uint = 57, "R16_UINT", plain(b"r", &[16], Uint);
        R16Snorm = 58, "R16_SNORM", plain(b"r", &[16], Snorm);
        R16Sint = 59, "R16_SINT", plain(b"r", &[16], Sint);
    }
    {
        R8Typeless = 60, "R8_TYPELESS", plain(b"r", &[8], Typeless);
        R8Unorm = 61, "R8_UNORM", plain(b"r", &[8], Unorm);
        R8Uint = 62, "R8_UINT", plain(b"r", &[8], Uint);
        R8Snorm = 63, "R8_SNORM", plain(b"r", &[8], Snorm);
        R8Sint = 64, "R8_SINT", plain(b"r", &[8], Sint);
    }
    {
        A8Unorm = 65, "A8_UNORM", plain(b"a", &[8], Unorm);
    }
    {
        R9G9B9E5Sharedexp = 67, "R9G9B9E5_SHAREDEXP", SHARED_EXPONENT;
    }
    {
        R8G8B8G8Unorm = 68, "R8G8_B8G8_UNORM", SUBSAMPLED;
    }
    {
        G8R8G8B8Unorm = 69, "G8R8_G8B8_UNORM", SUBSAMPLED;
    }
    {
        Bc1Typeless = 70, "BC1_TYPELESS", block(8, 4, Typeless);
        Bc1Unorm = 71, "BC1_UNORM", block(8, 4, Unorm);
        Bc1UnormSrgb = 72, "BC1_UNORM_SRGB", block(8, 4, Srgb);
    }
    {
        Bc2Typeless = 73, "BC2_TYPELESS", block(16, 4, Typeless);
        Bc2Unorm = 74, "BC2_UNORM", block(16, 4, Unorm);
        Bc2UnormSrgb = 75, "BC2_UNORM_SRGB", block(16, 4, Srgb);
    }
    {
        Bc3Typeless = 76, "BC3_TYPELESS", block(16, 4, Typeless);
        Bc3Unorm = 77, "BC3_UNORM", block(16, 4, Unorm);
        Bc3UnormSrgb = 78, "BC3_UNORM_SRGB", block(16, 4, Srgb);
    }
    {
        Bc4Typeless = 79, "BC4_TYPELESS", block(8, 1, Typeless);
        Bc4Unorm = 80, "BC4_UNORM", block(8, 1, Unorm);
        Bc4Snorm = 81, "BC4_SNORM", block(8, 1, Snorm);
    }
    {
        Bc5Typeless = 82, "BC5_TYPELESS", block(16, 2, Typeless);
        Bc5Unorm = 83, "BC5_UNORM", block(16, 2, Unorm);
        Bc5Snorm = 84, "BC5_SNORM", block(16, 2, Snorm);
    }
    {
        B5G6R5Unorm = 85, "B5G6R5_UNORM", plain(b"bgr", &[5, 6, 5], Unorm);
    }
    {
        B5G5R5A1Unorm = 86, "B5G5R5A1_UNORM", plain(b"bgra", &[5, 5, 5, 1], Unorm);
    }
    {
        B8G8R8A8Typeless = 90, "B8G8R8A8_TYPELESS", plain(b"bgra", &[8; 4], Typeless);
        B8G8R8A8Unorm = 87, "B8G8R8A8_UNORM", plain(b"bgra", &[8; 4], Unorm);
        B8G8R8A8UnormSrgb = 91, "B8G8R8A8_UNORM_SRGB", plain(b"bgra", &[8; 4], Srgb);
    }
    {
        B8G8R8X8Typeless = 92, "B8G8R8X8_TYPELESS", plain(b"bgrx", &[8; 4], Typeless);
        B8G8R8X8Unorm = 88, "B8G8R8X8_UNORM", plain(b"bgrx", &[8; 4], Unorm);
        B8G8R8X8UnormSrgb = 93, "B8G8R8X8_UNORM_SRGB", plain(b"bgrx", &[8; 4], Srgb);
    }
    {
        Bc6hTypeless = 94, "BC6H_TYPELESS", block(16, 3, Typeless);
        Bc6hUf16 = 95, "BC6H_UF16", block(16, 3, Float);
        Bc6hSf16 = 96, "BC6H_SF16", block(16, 3, Float);
    }
    {
        Bc7Typeless = 97, "BC7_TYPELESS", block(16, 4, Typeless);
        Bc7Unorm = 98, "BC7_UNORM", block(16, 4, Unorm);
        Bc7UnormSrgb = 99, "BC7_UNORM_SRGB", block(16, 4, Srgb);
    }
    {
        B4G4R4A4Unorm = 115, "B4G4R4A4_UNORM", plain(b"bgra", &[4; 4], Unorm);
    }
}

/// The rest of DXGI's formats.
#[rustfmt::skip]
pub(super) const UNSUPPORTED: &[(u32, &str)] = &[
    (0, "UNKNOWN"), (66, "R1_UNORM"), (100, "AYUV"), (101, "Y410"), (102, "Y416"), (103, "NV12"),
    (104, "P010"), (105, "P016"), (106, "420_OPAQUE"), (107, "YUY2"), (108, "Y210"), (109, "Y216"),
    (110, "NV11"), (111, "AI44"), (112, "IA44"), (113, "P8"), (114, "A8P8"), (130, "P208"),
    (131, "V208"), (132, "V408"),
];
