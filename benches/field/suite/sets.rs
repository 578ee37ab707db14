//! The sets of checks: slips, which should be different, and right pairs, which should be equal.

use super::{
    faults::Fault,
    fxc::{self, Build},
    library::{Library, Original, keep},
    source_slips,
};
use dxparity::verify::mutate::are_proved_equal;
use shaders::{BindingReason, Shader, Source, read_text};
use std::{
    fmt, fs,
    path::{Path, PathBuf},
};
use translator::Dxbc;

/// The instructions from which a shader is long enough for slips.
const LONG: usize = 120;
/// The slips that one shader gives at most.
const ROUNDS: u64 = 50;
/// The slips in a source that are tried, for one that compiles to other code.
const ATTEMPTS: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Set {
    BytecodeSlips,
    HlslSlips,
    WgslSlips,
    GlslSlips,
    SpirvPairs,
    WgslPairs,
    GlslPairs,
    /// Wicked Engine's source, built with /O3 and with /Od
    UnoptimisedPairs,
    /// The same, built by two releases of FXC
    ReleasePairs,
}

/// One check.
pub struct Trial {
    pub name: String,
    /// What follows `check`.
    pub arguments: Vec<String>,
    /// The line of the slip in the port, or its instruction, where the port keeps that.
    pub place: Option<usize>,
}

impl Set {
    pub fn has_slips(self) -> bool {
        matches!(self, Self::BytecodeSlips | Self::HlslSlips | Self::WgslSlips | Self::GlslSlips)
    }

    /// Its checks, made as they are asked for. Each shader has one before any has two.
    /// `passes` says whether the binary finds a pair equal.
    pub fn trials<'a>(
        self,
        library: &'a Library,
        mut passes: impl FnMut(&Trial) -> bool + 'a,
    ) -> impl Iterator<Item = Trial> + 'a {
        let folders: &[_] = match self {
            Self::BytecodeSlips => &["wickedengine", "directxtk", "bgfx/dxbc"],
            Self::HlslSlips | Self::UnoptimisedPairs | Self::ReleasePairs => &["wickedengine"],
            _ => &["bgfx/dxbc"],
        };
        let (shortest, rounds) = if self.has_slips() { (LONG, ROUNDS) } else { (0, 1) };
        let originals = library.originals(folders, shortest);
        let count = originals.len();
        (0..rounds).flat_map(move |round| (0..count).map(move |at| (round, at))).filter_map(
            move |(round, at)| {
                let (original, root) = (&originals[at], &library.root);
                let seed = original.seed.wrapping_add(round);
                let port = |language| bgfx_port(root, original, language);
                match self {
                    Self::BytecodeSlips => bytecode_slip(original, at + round as usize, seed),
                    Self::HlslSlips => hlsl_slip(root, original, seed),
                    Self::WgslSlips => source_slip(original, &port("wgsl"), seed, &mut passes),
                    Self::GlslSlips => source_slip(original, &port("glsl"), seed, &mut passes),
                    Self::SpirvPairs => Some(bgfx_pair(original, &port("spirv"))),
                    Self::WgslPairs => Some(bgfx_pair(original, &port("wgsl"))),
                    Self::GlslPairs => Some(bgfx_pair(original, &port("glsl"))),
                    Self::UnoptimisedPairs => rebuilt_pair(root, original, Build::Unoptimised),
                    Self::ReleasePairs => rebuilt_pair(root, original, Build::Newer),
                }
            },
        )
    }
}

impl fmt::Display for Set {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(clap::ValueEnum::to_possible_value(self).unwrap().get_name())
    }
}

impl Trial {
    fn new(name: String, sides: [&Path; 2]) -> Self {
        Self { name, arguments: sides.map(|it| it.display().to_string()).into(), place: None }
    }
}

/// The kinds of fault take turns.
fn bytecode_slip(original: &Original, turn: usize, seed: u64) -> Option<Trial> {
    let fault = Fault::ALL[turn % Fault::ALL.len()];
    let slip = fault.plant(&original.dxbc, seed)?;
    let port = keep(&original.name, &slip.apply(&original.dxbc).to_bytes(), "dxbc");
    let name = format!(
        "{}, {fault:?} at instruction {}: `{}` for `{}`",
        original.name, slip.instruction, slip.after, slip.before
    );
    Some(Trial { place: Some(slip.instruction), ..Trial::new(name, [&original.path, &port]) })
}

/// The source of one of Wicked Engine's shaders, and a way to build it or a changed copy.
fn wicked(
    root: &Path,
    original: &Original,
) -> (PathBuf, impl Fn(&Path, Build) -> Option<PathBuf> + use<>) {
    let (folder, stage) = (root.join("wickedengine-source"), original.dxbc.program.stage);
    let source = folder.join(format!("{}.hlsl", original.name));
    (source, move |source: &Path, build| fxc::build(source, &folder, stage, build))
}

fn rebuilt_pair(root: &Path, original: &Original, other: Build) -> Option<Trial> {
    let (source, build) = wicked(root, original);
    let sides = [build(&source, Build::Optimised)?, build(&source, other)?];
    Some(Trial::new(original.name.clone(), [&sides[0], &sides[1]]))
}

/// The slip lies in the shader's own file, since most of what it includes is not used.
fn hlsl_slip(root: &Path, original: &Original, seed: u64) -> Option<Trial> {
    let (source, build) = wicked(root, original);
    let read = |path: &Path| Dxbc::parse(&fs::read(path).unwrap()).unwrap();
    source_slips::slips(&read_text(&source).ok()?, seed).take(ATTEMPTS).find_map(|slip| {
        let right = build(&source, Build::Optimised)?;
        let port = keep(&original.name, slip.text.as_bytes(), "hlsl");
        let wrong = build(&port, Build::Optimised)?;
        let mut trial = Trial::new(describe(original, &slip), [&right, &port]);
        trial.arguments.push(format!("--include={}", source.parent()?.display()));
        trial.place = Some(slip.line as usize);
        (!are_proved_equal([&read(&right), &read(&wrong)])).then_some(trial)
    })
}

/// To call a slip different shows nothing unless the port passes without it. Where it does not pass
/// against the bytecode, the port's own source is the original.
fn source_slip(
    original: &Original,
    port: &Path,
    seed: u64,
    passes: impl FnMut(&Trial) -> bool,
) -> Option<Trial> {
    let controls = [bound_pair(original, port), Some(Trial::new(String::new(), [port; 2]))];
    let mut arguments = controls.into_iter().flatten().find(passes)?.arguments;
    let extension = port.extension()?.to_str()?;
    let text = read_text(port).expect("the port is text");
    let (slip, wrong) = source_slips::slips(&text, seed).take(ATTEMPTS).find_map(|slip| {
        let wrong = keep(&original.name, slip.text.as_bytes(), extension);
        Shader::load(&Source::new(&wrong)).is_ok().then_some((slip, wrong))
    })?;
    arguments[1] = wrong.display().to_string();
    Some(Trial { name: describe(original, &slip), arguments, place: Some(slip.line as usize) })
}

fn describe(original: &Original, slip: &source_slips::Slip) -> String {
    format!("{}:{}, {}: {:.200}", original.name, slip.line, slip.kind, slip.marked.trim_end())
}

fn bgfx_port(root: &Path, original: &Original, language: &str) -> PathBuf {
    let extension = match (language, original.dxbc.program.stage) {
        ("spirv", _) => "spv",
        ("wgsl", _) => "wgsl",
        (_, d3d11::Stage::Vertex) => "vert",
        (_, d3d11::Stage::Pixel) => "frag",
        _ => "comp",
    };
    root.join(format!("bgfx/{language}/{}.{extension}", original.name))
}

/// bgfx strips the names from its bytecode, so the port is bound by use.
fn bgfx_pair(original: &Original, port: &Path) -> Trial {
    let mut trial = Trial::new(original.name.clone(), [&original.path, port]);
    trial.arguments.push("--by-name".into());
    trial
}

/// A guess could follow a slip, so the bindings of the right port are stated.
fn bound_pair(original: &Original, port: &Path) -> Option<Trial> {
    let sources = [Source::new(&original.path), Source { by_name: true, ..Source::new(port) }];
    let [_, bound] = dxparity::verify::pair::load(&sources).ok()?;
    let mut trial = Trial::new(original.name.clone(), [&original.path, port]);
    let rows = bound.binding_table().rows.iter().filter(|row| row.reason != BindingReason::Own);
    let rows = rows.filter(|row| !row.name.ends_with(".sampler"));
    trial.arguments.extend(rows.map(|row| format!("--bind={}={}", row.name, row.target)));
    trial.arguments.push("--if-present".into());
    Some(trial)
}
