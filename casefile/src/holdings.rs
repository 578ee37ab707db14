//! Finds which stages a shader file holds.

use shaders::{Error, Language, Shader, Source};

/// Loads one file as each of the `candidates`, and returns the shaders that it holds with their
/// places among them. A stated entry point is tried first; failing that, the file's own is taken.
///
/// A stage that is there but does not load is an error, lest it go unchecked.
pub fn held(
    candidates: &[Source],
    load: impl Fn(&Source) -> Result<Shader, Error>,
) -> Result<Vec<(usize, Shader)>, Error> {
    let mut found = Vec::new();
    for (at, source) in candidates.iter().enumerate().filter(|(_, it)| it.entry.is_some()) {
        match load(source) {
            Err(error) if error.cause.is_absence() => {}
            loaded => found.push((at, loaded?)),
        }
    }
    let named: Vec<_> = found.iter().map(|(_, shader)| Some(shader.stage())).collect();
    let (mut only_stage, mut broken, mut absent) = (None, None, None);
    for (at, source) in candidates.iter().enumerate() {
        let is_settled = source.entry.is_some() && named.contains(&source.stage);
        if is_settled || only_stage.is_some_and(|stage| source.stage != Some(stage)) {
            continue;
        }
        match load(&Source { entry: None, ..source.clone() }) {
            Ok(shader) => {
                only_stage = is_main(&shader).then(|| shader.stage());
                found.push((at, shader));
            }
            Err(error) if error.cause.is_absence() => absent = absent.or(Some(error)),
            Err(error) => broken = broken.or(Some(error)),
        }
    }
    match (broken.filter(|_| only_stage.is_none()), absent.filter(|_| found.is_empty())) {
        (Some(error), _) | (_, Some(error)) => Err(error),
        (None, None) => Ok(found),
    }
}

/// Whether a file states the stage of each entry point.
pub fn is_module(language: Option<Language>) -> bool {
    matches!(language, Some(Language::Wgsl | Language::Spirv))
}

/// The `main` of HLSL or GLSL is compiled as whatever it is asked to be, so the first stage that
/// works is its only one.
fn is_main(shader: &Shader) -> bool {
    let entry = shader.source().and_then(|source| source.entry.as_deref());
    !is_module(Some(shader.language())) && entry.is_none_or(|entry| entry == "main")
}
