//! From a file to DXBC or SPIR-V.

mod debug_lines;
mod detect;
mod fxc;
mod glsl;
mod hlsl;
mod includes;
mod luma;
mod migoto;
mod outline;
mod wgsl;

pub use detect::NameHints;
pub use hlsl::changes_meaning;
pub(crate) use hlsl::unoptimised;
pub use luma::crc_hashes;
pub use migoto::holds_listing;
pub use outline::Outline;

use crate::{Cause, Language, Source, decode_text, read_bytes, sha256, spirv::Unbound, validate};
use d3d11::Stage;
use std::{path::PathBuf, sync::Arc};
use translator::{Dxbc, Interval, Model};

/// What every shader ends up as.
#[derive(Clone, Debug)]
pub(crate) enum Code {
    Dxbc(Arc<Dxbc>),
    Spirv(Arc<Unbound>),
}

impl Code {
    pub fn stage(&self) -> Stage {
        match self {
            Self::Dxbc(dxbc) => dxbc.program.stage,
            Self::Spirv(module) => module.stage,
        }
    }

    fn model(&self) -> Option<Model> {
        match self {
            Self::Dxbc(dxbc) => Some(dxbc.program.model),
            Self::Spirv(_) => None,
        }
    }
}

/// A shader before it is bound.
#[derive(Clone, Debug)]
pub(crate) struct Compiled {
    pub name: String,
    pub language: Language,
    pub sha256: String,
    pub source: Option<Source>,
    pub files: Vec<PathBuf>,
    pub warnings: Vec<String>,
    pub intervals: Vec<Interval>,
    pub code: Code,
    /// The code as its compiler gave it, if binding has moved its members.
    pub written: Option<Code>,
}

impl Compiled {
    pub fn as_written(&self) -> &Code {
        self.written.as_ref().unwrap_or(&self.code)
    }
}

/// What a compiler gives.
#[derive(Default)]
struct Output<T> {
    code: T,
    /// The files read besides the main one.
    included: Vec<PathBuf>,
    warnings: Vec<String>,
}

/// Loads a file. HLSL takes from its `original` the model and the hash that it leaves open.
pub(crate) fn load(source: &Source, original: Option<&Compiled>) -> Result<Compiled, Cause> {
    let bytes = read_bytes(&source.path)?;
    let mut language = detect::language(&source.path, &bytes)?;
    let mut source = source.clone();
    if matches!(language, Language::Dxbc | Language::Spirv) && !source.edits.is_empty() {
        return Err(Cause::EditOfBinary);
    }
    let text = |source: &Source| edited(decode_text(&bytes), &source.edits);
    if source.prefer_listing && language == Language::Hlsl && holds_listing(&source.path) {
        language = Language::Assembly;
    }
    let mut intervals = Vec::new();
    let (code, included, warnings) = match language {
        Language::Dxbc => (container(&bytes, source.ignore_checksum)?, Vec::new(), Vec::new()),
        Language::Assembly => {
            let (code, warnings);
            (code, warnings, intervals) = assemble(&listing(text(&source)?))?;
            (code, Vec::new(), warnings)
        }
        Language::Hlsl => {
            let model = original.and_then(|original| original.code.model());
            let file = original.and_then(|original| original.files.first());
            let guess = luma::define_hash(&mut source, file.map(PathBuf::as_path));
            let mut output = hlsl::compile(text(&source)?, &mut source, model)?;
            output.warnings.extend(guess);
            (container(&output.code, false)?, output.included, output.warnings)
        }
        Language::Glsl | Language::Wgsl | Language::Spirv => {
            let output = match language {
                Language::Glsl => glsl::compile(text(&source)?, &source)?,
                Language::Wgsl => wgsl::compile(&text(&source)?, &source)?,
                _ => Output { code: outside_module(&bytes)?, ..Output::default() },
            };
            let mut module = Unbound::new(output.code, &source, language != Language::Wgsl)?;
            if language == Language::Glsl {
                let text = text(&source)?;
                module.omits_locations = ["in", "out"].map(|it| glsl::omits_locations(&text, it));
                module.unnumbered = glsl::unnumbered(&text);
            }
            source.entry = Some(module.entry.clone());
            (Code::Spirv(Arc::new(module)), output.included, output.warnings)
        }
    };
    let found = code.stage();
    if let Some(wanted) = source.stage.replace(found).filter(|&wanted| wanted != found) {
        return Err(Cause::WrongStage { wanted, found });
    }
    Ok(Compiled {
        name: source.path.display().to_string(),
        language,
        sha256: sha256(&bytes),
        files: [vec![source.path.clone()], included].concat(),
        source: Some(source),
        warnings,
        intervals,
        code,
        written: None,
    })
}

/// The file and line of each instruction of bytecode that was made from text, where they can be had.
pub(crate) fn lines(compiled: &Compiled) -> Option<Vec<Option<(String, u32)>>> {
    let (Code::Dxbc(dxbc), Some(source)) = (compiled.as_written(), &compiled.source) else {
        return None;
    };
    let text = || edited(crate::read_text(&source.path).ok()?, &source.edits).ok();
    let lines = match compiled.language {
        Language::Assembly => {
            let lines = translator::assemble_with_warnings(&listing(text()?)).ok()?.lines;
            Some(lines.into_iter().map(|line| Some((compiled.name.clone(), line as u32))).collect())
        }
        Language::Hlsl => hlsl::lines(text()?, source, dxbc),
        _ => None,
    };
    let Code::Dxbc(bound) = &compiled.code else { return None };
    let prologue = bound.program.instructions.len() - dxbc.program.instructions.len();
    Some([vec![None; prologue], lines?].concat())
}

/// The listing that a text is or holds.
fn listing(text: String) -> String {
    migoto::listing(&text).unwrap_or(text)
}

/// Assembles a listing, and returns its warnings and intervals too.
pub(crate) fn assemble(text: &str) -> Result<(Code, Vec<String>, Vec<Interval>), Cause> {
    let assembly = translator::assemble_with_warnings(text)?;
    let warnings = assembly.warnings.iter().map(ToString::to_string).collect();
    Ok((container(&assembly.bytes, false)?, warnings, assembly.intervals()))
}

/// The one container that the bytes are or hold.
fn container(bytes: &[u8], ignore_checksum: bool) -> Result<Code, Cause> {
    let found = translator::find_containers(bytes);
    let bytes = match &found[..] {
        // The parser can tell best what the bytes are instead.
        [] => bytes,
        [only] => only,
        several => return Err(Cause::Archive(several.len())),
    };
    let parse = if ignore_checksum { Dxbc::parse_ignoring_checksum } else { Dxbc::parse };
    Ok(Code::Dxbc(Arc::new(parse(bytes)?)))
}

/// The words of the one SPIR-V module that the bytes are or spell, which are valid.
fn outside_module(bytes: &[u8]) -> Result<Vec<u32>, Cause> {
    let words = match &detect::spelt_modules(bytes)[..] {
        [] => words(bytes)?,
        [only] => words(only)?,
        several => return Err(Cause::Archive(several.len())),
    };
    validate(&words)?;
    Ok(words)
}

fn words(bytes: &[u8]) -> Result<Vec<u32>, Cause> {
    let (words, []) = bytes.as_chunks() else {
        return Err(Cause::Unreadable("its length is not a multiple of four".into()));
    };
    let is_swapped = bytes.starts_with(&rspirv::spirv::MAGIC_NUMBER.to_be_bytes());
    let read = if is_swapped { u32::from_be_bytes } else { u32::from_le_bytes };
    Ok(words.iter().copied().map(read).collect())
}

pub(crate) fn edited(text: String, edits: &[(String, String)]) -> Result<String, Cause> {
    edits.iter().try_fold(text, |text, (old, new)| match text.matches(old).count() {
        1 => Ok(text.replacen(old, new, 1)),
        count => Err(Cause::Edit { text: old.clone(), count }),
    })
}

/// Each definition as `NAME=VALUE`, for a C preprocessor.
fn definitions(source: &Source) -> Result<Vec<String>, Cause> {
    let define = |(name, value): (&String, &String)| {
        if name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
            return Ok(format!("{name}={}", if value.is_empty() { "1" } else { value }));
        }
        let expected = "a name starts with a letter or an underscore";
        Err(Cause::Define { name: name.clone(), value: value.clone(), expected })
    };
    source.defines.iter().map(define).collect()
}

/// The identifiers and numbers of a text.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|token| !token.is_empty())
}
