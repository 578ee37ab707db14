//! Resolves naga_oil's imports and definitions as Bevy does.

use super::{Piece, refused};
use crate::{Cause, Source, compile::includes::directive, read_text, spirv::undecorated};
use naga::valid::Capabilities;
use naga_oil::compose::{
    ComposableModuleDescriptor, Composer, NagaModuleDescriptor, ShaderDefValue,
    preprocess::Preprocessor,
};
use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
};
use walkdir::WalkDir;

/// How far below each folder modules are looked for.
const SEARCH_DEPTH: usize = 8;
/// The longest chain of imports.
const MAX_NESTING: usize = 64;
/// naga_oil moves each module's spans up by its index shifted this far.
const SPAN_SHIFT: usize = 21;
/// Appended to the main source, since entry points have no span to find its start by.
const ANCHOR: &str = "\nfn dxparity_anchor() {}\n";

pub(super) fn is_needed(text: &str) -> bool {
    let mut code = text.lines().map(|line| line.split("//").next().unwrap_or(line));
    code.any(|line| line.contains('#') || line.contains("::") || line.contains("@binding(auto)"))
}

/// The composed module, the texts that its spans point into, and the files imported.
pub(super) fn module(
    text: &str,
    source: &Source,
) -> Result<(naga::Module, Vec<Piece>, Vec<PathBuf>), Cause> {
    let mut composer = Composer::default();
    composer.capabilities = Capabilities::all();
    let mut library = Library::new(source, composer);
    library.import_all(text, 0)?;
    let Library { mut composer, imported, .. } = library;

    let (text, path) = (format!("{text}{ANCHOR}"), source.path.display().to_string());
    let mut shader_defs = definitions(source);
    let composed = composer.make_naga_module(NagaModuleDescriptor {
        source: &text,
        file_path: &path,
        shader_defs: shader_defs.clone(),
        ..Default::default()
    });
    let module = composed.map_err(|error| refused(error.emit_to_string(&composer)))?;

    let preprocessor = Preprocessor::default();
    let main = preprocessor.get_preprocessor_metadata(&text, true).map_err(refused)?;
    shader_defs.extend(main.defines);
    let modules = composer.module_index.iter().map(|(&index, name)| {
        let set = &composer.module_sets[name];
        (index, &set.file_path, &set.sanitized_source)
    });
    let piece = |(index, path, text): (usize, &String, &String)| {
        let text = preprocessor.preprocess(text, &shader_defs).ok()?.preprocessed_source;
        Some(Piece { path: path.clone(), start: start(&module, index, &text)?, text })
    };
    let pieces = modules.chain([(0, &path, &main.cleaned_source)]).filter_map(piece).collect();
    Ok((module, pieces, imported))
}

/// Where a module's text starts among the spans. naga_oil puts a header of unstated length before
/// it, so this goes by where one of its functions is in both.
fn start(module: &naga::Module, index: usize, text: &str) -> Option<usize> {
    module.functions.iter().find_map(|(handle, function)| {
        let span = module.functions.get_span(handle).to_range()?;
        let at = text.find(&format!("fn {}(", undecorated(function.name.as_ref()?)))?;
        let fits =
            span.start >> SPAN_SHIFT == index && text.get(at..at + span.len())?.ends_with('}');
        span.start.checked_sub(at).filter(|_| fits)
    })
}

/// Values that are not booleans or integers are left out: they can only be meant for overrides.
fn definitions(source: &Source) -> HashMap<String, ShaderDefValue> {
    let value = |text: &str| match text {
        "" | "true" => Some(ShaderDefValue::Bool(true)),
        "false" => Some(ShaderDefValue::Bool(false)),
        _ => match text.trim_end_matches('u').parse() {
            Ok(unsigned) => Some(ShaderDefValue::UInt(unsigned)),
            Err(_) => text.trim_end_matches('i').parse().ok().map(ShaderDefValue::Int),
        },
    };
    let stated =
        source.defines.iter().filter_map(|(name, text)| Some((name.clone(), value(text)?)));
    // Bevy defines this for every material. Its value does not matter, as groups play no part.
    [("MATERIAL_BIND_GROUP".into(), ShaderDefValue::UInt(3))].into_iter().chain(stated).collect()
}

/// Finds modules, and adds them to a composer after what they import.
struct Library {
    composer: Composer,
    /// The source's own folder, then the stated ones.
    folders: Vec<PathBuf>,
    /// Files by their `#define_import_path`, gathered when first needed.
    declared: Option<BTreeMap<String, PathBuf>>,
    imported: Vec<PathBuf>,
}

impl Library {
    fn new(source: &Source, composer: Composer) -> Self {
        let own = source.path.parent().filter(|folder| *folder != Path::new(""));
        let folders = [&[own.unwrap_or(Path::new(".")).to_owned()], &source.includes[..]].concat();
        Self { composer, folders, declared: None, imported: Vec::new() }
    }

    /// A module that is not found is left for the composer to report with its place.
    fn import_all(&mut self, text: &str, depth: usize) -> Result<(), Cause> {
        let (_, imports, _) = naga_oil::compose::get_preprocessor_data(text);
        for name in imports.into_iter().map(|import| import.import) {
            if self.composer.contains_module(&name) {
                continue;
            }
            let Some(path) = self.find(&name) else { continue };
            if depth == MAX_NESTING {
                return Err(refused(format!("the imports of {name} form a cycle")));
            }
            let text = read_text(&path)?;
            self.import_all(&text, depth + 1)?;
            let added = self.composer.add_composable_module(ComposableModuleDescriptor {
                source: &text,
                file_path: &path.display().to_string(),
                as_name: Some(name),
                ..Default::default()
            });
            added.map(drop).map_err(|error| refused(error.emit_to_string(&self.composer)))?;
            self.imported.push(path);
        }
        Ok(())
    }

    fn find(&mut self, name: &str) -> Option<PathBuf> {
        if let Some(asset) = name.strip_prefix('"').and_then(|name| name.strip_suffix('"')) {
            // Bevy counts from its assets folder, which is above the source if it is not stated.
            let own = std::path::absolute(&self.folders[0]).ok()?;
            let roots = self.folders.iter().map(AsRef::as_ref).chain(own.ancestors());
            return roots.map(|root: &Path| root.join(asset)).find(|path| path.is_file());
        }
        self.declared.get_or_insert_with(|| declared(&self.folders)).get(name).cloned()
    }
}

/// Where several files declare one name, the earliest folder's shallowest file has it.
fn declared(folders: &[PathBuf]) -> BTreeMap<String, PathBuf> {
    let mut found = BTreeMap::new();
    for folder in folders {
        let walk = WalkDir::new(folder).max_depth(SEARCH_DEPTH).sort_by_file_name().into_iter();
        let is_wgsl = |entry: &walkdir::DirEntry| {
            entry.path().extension().is_some_and(|end| end.eq_ignore_ascii_case("wgsl"))
                && entry.path().is_file()
        };
        let mut files: Vec<_> = walk.flatten().filter(is_wgsl).collect();
        files.sort_by_key(walkdir::DirEntry::depth);
        for file in files {
            let text = read_text(file.path()).unwrap_or_default();
            let name = text.lines().find_map(|line| directive(line, "define_import_path"));
            if let Some(name) = name.and_then(|name| name.split_whitespace().next()) {
                found.entry(name.to_owned()).or_insert(file.into_path());
            }
        }
    }
    found
}
