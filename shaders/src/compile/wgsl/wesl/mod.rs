//! Links WESL into WGSL as Bevy does.

mod conditions;
mod modules;
mod places;

use super::{Parsed, defs, refused};
use crate::{Cause, Source};
use modules::Modules;
use rustc_hash::FxHashSet;
use wesl::{CompileOptions, Diagnostic, Error, ImportError, syntax::TranslationUnit};

use crate::spirv::MANGLING;

pub(super) fn is_needed(text: &str, source: &Source) -> bool {
    source.path.extension().is_some_and(|end| end.eq_ignore_ascii_case("wesl"))
        || text.lines().any(|line| line.starts_with("import ") && line.contains("::"))
}

pub(super) fn module(text: &str, source: &Source) -> Result<Parsed, Cause> {
    // naga validates, and the linker would take a module that is reached twice for a clash.
    let options = CompileOptions { validate: false, ..CompileOptions::default() };
    let mut modules = Modules::new(text, source);
    let mut linked = link(&mut modules, &options)?;
    let mut seen = FxHashSet::default();
    // Only what is imported can be there twice. A name that a file declares twice is naga's to refuse.
    linked.global_declarations.retain(|declaration| {
        let name = places::name(declaration).filter(|name| name.contains(MANGLING));
        name.is_none_or(|name| seen.insert((name, declaration.span().range())))
    });

    let (text, pieces) = places::print(&linked, &modules);
    let parsed = naga::front::wgsl::parse_str(&text).map_err(|error| {
        let place = super::place(&pieces, error.labels().next().map(|(span, _)| span));
        refused(format!("{place}{}", error.emit_to_string_with_path(&text, "as linked")))
    })?;
    Ok(Parsed { module: parsed, pieces, included: modules.imported() })
}

/// The linker stops at the first constant that is missing, so it is run until none is.
fn link(modules: &mut Modules, options: &CompileOptions) -> Result<TranslationUnit, Cause> {
    let mut missing = Vec::new();
    loop {
        let linked = wesl::compile(&Modules::root(), &*modules, &*modules, options);
        let linked = linked.map_err(Diagnostic::from);
        if let Err(diagnostic) = &linked
            && let Error::ImportError(ImportError::MissingDecl(path, name)) = &*diagnostic.error
            && modules::is_constants(path)
            && !missing.contains(name)
        {
            modules.define(name, 1);
            missing.push(name.clone());
        } else if missing.is_empty() {
            return linked.map(|it| it.syntax).map_err(|it| unlinked(&it, modules));
        } else {
            return Err(defs::lacking(missing));
        }
    }
}

fn unlinked(Diagnostic { error, detail }: &Diagnostic<Error>, modules: &Modules) -> Cause {
    let refusal = |messages| Cause::Compile { compiler: "wesl", messages };
    let before = || detail.source.as_ref()?.get(..detail.span?.range().start);
    let line = before().map(|before| format!(":{}", before.matches('\n').count() + 1));
    let place =
        detail.display_name.as_ref().map(|it| format!("{it}{}: ", line.unwrap_or_default()));
    let message = match &**error {
        Error::ImportError(ImportError::MissingDecl(path, name)) => {
            return refusal(format!("{} does not declare `{name}`", modules.describe(path)));
        }
        Error::ResolveError(wesl::ResolveError::ModuleNotFound(path, why)) => {
            format!("cannot import {}: {why}", modules.describe(path))
        }
        error => error.to_string(),
    };
    refusal(place.unwrap_or_default() + &message)
}
