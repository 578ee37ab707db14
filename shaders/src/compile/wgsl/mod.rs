//! WGSL, through naga; and before that through wesl or naga_oil, where it has their directives.

mod compose;
mod defs;
mod invalid;
mod library;
mod lines;
mod sample_mask;
mod wesl;

use super::Output;
use crate::{
    Cause, Preset, Source,
    spirv::{Editor, choose_entry, undecorated},
};
use d3d11::Stage;
use lines::{Lines, Piece};
use naga::{
    ShaderStage,
    back::{pipeline_constants::process_overrides, spv},
    proc::{BoundsCheckPolicies, BoundsCheckPolicy},
    valid::{Capabilities, ValidationFlags, Validator},
};
use std::{error::Error, fmt::Display, iter, path::PathBuf, thread};

/// naga recurses over expressions, and a long sum is a deep one. Untouched stack costs only
/// address space.
const STACK_BYTES: usize = 1 << 30;

/// Keeps the deepest expression that a file can hold within [`STACK_BYTES`].
const MAX_SOURCE_BYTES: usize = 1 << 20;

/// The stage and name of an entry point.
type Entry = (Stage, String);

/// A module, the texts that its spans point into, and the files imported.
struct Parsed {
    module: naga::Module,
    pieces: Vec<Piece>,
    included: Vec<PathBuf>,
}

pub(super) fn compile(text: &str, source: &Source) -> Result<Output<Vec<u32>>, Cause> {
    with_stack(text, || translate(text, source))
}

/// The files that a source imports, and its entry points.
pub(super) fn outline(text: &str, source: &Source) -> Result<(Vec<PathBuf>, Vec<Entry>), Cause> {
    with_stack(text, || {
        let Parsed { module, included, .. } = parse(text, source)?;
        Ok((included, module.entry_points.iter().filter_map(described).collect()))
    })
}

fn with_stack<T: Send>(text: &str, work: impl Fn() -> Result<T, Cause> + Sync) -> Result<T, Cause> {
    if text.len() > MAX_SOURCE_BYTES {
        return Err(Cause::Unsupported("a WGSL file of over 1 MiB".into()));
    }
    // Imports are yet to be read, so they get the whole stack unless address space is capped.
    let for_text = (STACK_BYTES / 16 + text.len() * 2048).min(STACK_BYTES);
    let wanted = if compose::is_needed(text) { STACK_BYTES } else { for_text };
    thread::scope(|scope| {
        let spawn = |bytes| thread::Builder::new().stack_size(bytes).spawn_scoped(scope, &work);
        let compiler = spawn(wanted).or_else(|_| spawn(for_text));
        let compiler =
            compiler.map_err(|error| refused(format!("no memory to run in: {error}")))?;
        compiler.join().map_err(|_| refused("the compiler crashed"))?
    })
}

fn refused(message: impl Display) -> Cause {
    Cause::Compile { compiler: "naga", messages: message.to_string().trim_end().to_owned() }
}

/// `FILE:LINE: ` for a span, or nothing if it lies in no piece.
fn place(pieces: &[Piece], span: Option<naga::Span>) -> String {
    let within = |piece: &Piece| {
        let before = piece.text.get(..span?.to_range()?.start.checked_sub(piece.start)?)?;
        Some(format!("{}:{}: ", piece.path, piece.line as usize + before.matches('\n').count()))
    };
    pieces.iter().find_map(within).unwrap_or_default()
}

fn parse(text: &str, source: &Source) -> Result<Parsed, Cause> {
    if wesl::is_needed(text, source) {
        return wesl::module(text, source);
    } else if compose::is_needed(text) {
        return compose::module(text, source);
    }
    let path = source.path.display().to_string();
    let parsed = naga::front::wgsl::parse_str(text);
    let module = parsed.map_err(|error| refused(error.emit_to_string_with_path(text, &path)))?;
    let whole = Piece { path, line: 1, text: text.to_owned(), start: 0 };
    Ok(Parsed { module, pieces: vec![whole], included: Vec::new() })
}

fn translate(text: &str, source: &Source) -> Result<Output<Vec<u32>>, Cause> {
    let path = source.path.display().to_string();
    let Parsed { mut module, pieces, included } = parse(text, source)?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
    let info = info.map_err(|error| match wesl::is_needed(text, source) {
        true => {
            let causes =
                iter::successors(Some(error.as_inner() as &dyn Error), |it| (*it).source());
            let causes: Vec<_> = causes.map(ToString::to_string).collect();
            refused(place(&pieces, error.spans().last().map(|it| it.0)) + &causes.join(": "))
        }
        false => refused(error.emit_to_string_with_path(text, &path)),
    })?;
    if let Some((span, problem)) = invalid::find(&module, &info) {
        return Err(refused(place(&pieces, Some(span)) + problem));
    }
    let lines = Lines::renumber(&mut module, &pieces);

    let pipeline = entry(&module, source)?;
    let entry = Some((pipeline.shader_stage, pipeline.entry_point.as_str()));
    let constants = overrides(&module, source)?;
    let (module, info) = process_overrides(&module, &info, entry, &constants).map_err(refused)?;
    let numbered = lines.numbered_text();
    let words = spv::write_vec(&module, &info, &options(&numbered, source), Some(&pipeline));
    let mut editor = Editor::parse(&words.map_err(refused)?)?;
    lines.restore(&mut editor);
    sample_mask::make_arrays(&mut editor);
    Ok(Output { code: editor.finish(), included, warnings: Vec::new() })
}

/// What wgpu asks of naga on a robust device, without its Y flip, which the runtime does for every
/// shader, and without its loop counters. Bevy has wgpu leave the run-time checks out.
fn options<'a>(source_code: &'a str, source: &Source) -> spv::Options<'a> {
    let is_checked = source.preset != Some(Preset::Bevy);
    spv::Options {
        lang_version: (1, 3),
        flags: spv::WriterFlags::DEBUG
            | spv::WriterFlags::LABEL_VARYINGS
            | spv::WriterFlags::CLAMP_FRAG_DEPTH,
        bounds_check_policies: BoundsCheckPolicies {
            index: if is_checked {
                BoundsCheckPolicy::Restrict
            } else {
                BoundsCheckPolicy::Unchecked
            },
            buffer: BoundsCheckPolicy::Unchecked,
            image_load: BoundsCheckPolicy::Unchecked,
            binding_array: BoundsCheckPolicy::Unchecked,
        },
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::Polyfill,
        emit_int_div_checks: is_checked,
        force_loop_bounding: false,
        use_storage_input_output_16: false,
        debug_info: Some(spv::DebugInfo {
            source_code,
            file_name: "",
            language: spv::SourceLanguage::WGSL,
        }),
        ..Default::default()
    }
}

fn described(entry: &naga::EntryPoint) -> Option<Entry> {
    let stage = match entry.stage {
        ShaderStage::Vertex => Stage::Vertex,
        ShaderStage::Fragment => Stage::Pixel,
        ShaderStage::Compute => Stage::Compute,
        _ => return None,
    };
    Some((stage, entry.name.clone()))
}

fn entry(module: &naga::Module, source: &Source) -> Result<spv::PipelineOptions, Cause> {
    let usable = module.entry_points.iter().filter_map(|own| Some((own, described(own)?)));
    let (entries, described): (Vec<_>, Vec<_>) = usable.unzip();
    let chosen = entries[choose_entry(&described, source.entry.as_deref(), source.stage)?];
    Ok(spv::PipelineOptions { shader_stage: chosen.stage, entry_point: chosen.name.clone() })
}

/// The values that definitions give to `override` constants of the same name.
fn overrides(
    module: &naga::Module,
    source: &Source,
) -> Result<naga::back::PipelineConstants, Cause> {
    let stated = |(_, constant): (_, &naga::Override)| {
        let full_name = constant.name.as_ref()?;
        let (name, value) = source.defines.get_key_value(undecorated(full_name))?;
        let number = match value.as_str() {
            "" | "true" => Ok(1.0),
            "false" => Ok(0.0),
            number => number.parse().map_err(|_| Cause::Define {
                name: name.clone(),
                value: value.clone(),
                expected: "an override takes a number, true or false",
            }),
        };
        let key = constant.id.map_or_else(|| full_name.clone(), |id| id.to_string());
        Some(number.map(|number| (key, number)))
    };
    module.overrides.iter().filter_map(stated).collect()
}
