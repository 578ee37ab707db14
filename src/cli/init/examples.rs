//! Cases of the corpus, built into the binary so that an installed one has them too.

use casefile::Draft;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Example {
    /// Instanced billboards that darken what lies behind them
    Dust,
    /// A large textured quad from packed vertices
    Plane,
}

macro_rules! embed {
    ($case:literal: $($file:literal,)*) => {
        vec![$(($file.into(), include_bytes!(concat!("../../../corpus/", $case, "/", $file)).to_vec())),*]
    };
}

impl Example {
    pub fn name(self) -> &'static str {
        match self {
            Self::Dust => "dust",
            Self::Plane => "plane",
        }
    }

    pub fn draft(self) -> Draft {
        let files = match self {
            Self::Dust => embed!("dust":
                "original/dust.hlsl",
                "original/dust.ps.dxbc",
                "original/dust.vs.dxbc",
                "particles.csv",
                "ports/dust.frag",
                "ports/dust.hlsl",
                "ports/dust.vert",
                "ports/dust.wgsl",
                "case.toml",
            ),
            Self::Plane => embed!("plane":
                "mesh.bin",
                "original/plane.hlsl",
                "original/plane.ps.dxbc",
                "original/plane.vs.dxbc",
                "ports/plane.frag",
                "ports/plane.glsl",
                "ports/plane.hlsl",
                "ports/plane.vert",
                "ports/plane.wgsl",
                "case.toml",
            ),
        };
        Draft { files, sources: Vec::new(), assumptions: Vec::new(), has_port: true }
    }
}
