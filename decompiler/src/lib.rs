//! Writes the bytecode of a vertex, pixel or compute shader as HLSL, WGSL or GLSL. It does no I/O.
//!
//! The IR is scalar, untyped and has no branches, so most of the work is to bring those back:
//!
//! | Module | Step |
//! |---|---|
//! | `interface`, `resources`, `layout` | Name and type what the shader declares |
//! | `graph` | Restores idioms, infers types, and packs lanes into vectors |
//! | `scopes` | Puts each vector in the innermost branch or loop that needs it |
//! | `lower` | Makes a statement of each vector |
//! | `tree` | Joins statements into expressions, and reuses variables |
//! | `write` | Spells the result in each language |
//!
//! [`Excerpts`] takes one value of any program through the same steps, for reports to quote.
//!
//! ```
//! use dxparity_decompiler::{Language, decompile};
//!
//! let bytes = translator::assemble(
//!     "ps_5_0
//!      dcl_input_ps linear v0.x
//!      dcl_output o0.x
//!      mul_sat o0.x, v0.x, l(0x3b808081)
//!      ret",
//! )?;
//! let port = decompile(&translator::Dxbc::parse(&bytes)?, Language::Wgsl.into())?;
//! assert!(port.source.contains("* (1.0 / 255.0))"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod annotate;
mod excerpt;
mod graph;
mod interface;
mod layout;
mod lower;
mod names;
mod resources;
mod scopes;
mod tree;
mod write;

pub use annotate::register_names;
pub use excerpt::{Excerpts, Named};

use d3d11::Stage;
use interface::Interface;
use names::Names;
use resources::Resources;
use translator::{Declaration, Dxbc, Opcode};

/// A language that ports are written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "UPPERCASE", ascii_case_insensitive)]
pub enum Language {
    /// For FXC, with the original's registers and signatures.
    Hlsl,
    /// For wgpu.
    Wgsl,
    /// For Vulkan.
    Glsl,
}

/// How a port is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// Its language.
    pub language: Language,
    /// Whether a comment after each statement gives the numbers of its instructions.
    pub numbers: bool,
}

impl From<Language> for Options {
    fn from(language: Language) -> Self {
        Self { language, numbers: false }
    }
}

/// A decompiled shader.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Port {
    /// The whole file. Its entry point is `main`.
    pub source: String,
    /// The statements of the entry point.
    pub statements: usize,
    /// Whether it is right only in draws whose base vertex and first instance are 0. WGSL adds
    /// those to its indices, and has no way to read them.
    pub needs_zero_bases: bool,
}

/// Why a shader was not decompiled.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The bytecode is malformed, or the IR cannot hold it.
    #[error(transparent)]
    Bytecode(#[from] ir::Error),
    /// The reflection is damaged.
    #[error(transparent)]
    Reflection(#[from] translator::ParseError),
    /// The language cannot say what the shader does.
    #[error("{language} has no {feature}")]
    Lacks {
        /// The language that was asked for.
        language: Language,
        /// What the shader needs.
        feature: String,
    },
}

type Result<T, E = Error> = std::result::Result<T, E>;

impl Language {
    /// Names what the language lacks, where an opcode alone shows that.
    fn check_features(self, shader: &Dxbc) -> Result<()> {
        for opcode in shader.program.instructions.iter().map(|it| it.opcode) {
            match self {
                Self::Wgsl | Self::Glsl if opcode == Opcode::Fcall => {
                    return self.lacks("class linkage");
                }
                Self::Wgsl | Self::Glsl if opcode != opcode.without_feedback() => {
                    return self.lacks("tiled resources, nor samples that clamp their level");
                }
                Self::Glsl if opcode == Opcode::Dfma => {
                    return self.lacks("multiply-add of doubles that is sure to be fused");
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn lacks<T>(self, feature: impl ToString) -> Result<T> {
        Err(Error::Lacks { language: self, feature: feature.to_string() })
    }
}

/// What a port declares, which every step after the graph looks things up in.
struct Module {
    language: Language,
    stage: Stage,
    /// Such as `ps_5_0`.
    profile: String,
    /// Whether that has `rcp`.
    has_rcp: bool,
    has_early_depth_test: bool,
    threads: [u32; 3],
    interface: Interface,
    resources: Resources,
}

/// Writes a shader in a language. The result has not been compiled or checked.
pub fn decompile(shader: &Dxbc, options: Options) -> Result<Port> {
    let language = options.language;
    language.check_features(shader)?;
    let program = ir::from_dxbc_as_written(shader)?;
    let mut names = Names::new(language, program.header.stage);
    let mut resources = Resources::new(shader, &program, language, &mut names)?;
    let interface = Interface::new(shader, &program, language, &mut names);
    let mut graph = graph::raise(shader, &program, &mut resources, language);
    graph.check_size()?;
    graph.infer_types(&graph.live(), &interface, &resources);
    let mut packs = graph.pack(&interface, &resources);
    resources.infer_layouts(&graph, &packs, language, &mut names)?;
    let scopes = scopes::place(&mut graph, &mut packs);

    let code = &shader.program;
    let is_early = |it: &_| matches!(it, Declaration::GlobalFlags(it) if it.early_depth_stencil());
    let module = Module {
        language,
        stage: code.stage,
        profile: code.profile().to_string(),
        has_rcp: code.model.major >= 5,
        has_early_depth_test: code.declarations().any(is_early),
        threads: program.header.threads,
        interface,
        resources,
    };
    let mut helpers = write::Helpers::default();
    let mut body = lower::body(&module, &graph, &packs, &scopes, &mut helpers)?;
    body.tidy(language);
    if language == Language::Wgsl && graph.may_equate_nan() {
        body.keep_nan_unequal();
    }
    let source = write::file(&module, &body, helpers, names, options.numbers)?;
    let needs_zero_bases = language == Language::Wgsl && module.interface.reads_draw_indices;
    Ok(Port { source, statements: body.statements(), needs_zero_bases })
}
