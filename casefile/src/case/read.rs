//! Reads a case file and those that it extends, and checks all that needs no other file.

use super::runs::Layers;
use crate::{
    Error, Mark, Result,
    document::{Key, Node, Text},
    limits,
    resolve::locate,
    syntax,
};
use d3d11::Stage;
use std::{
    collections::{BTreeSet, HashSet},
    path::{Path, PathBuf},
};
use strum::VariantArray;

/// The file laid over all that it extends. Each file is added to `sources`.
pub fn merged(text: &str, path: &Path, sources: &mut Vec<PathBuf>) -> Result<Node> {
    if text.len() > limits::CASE_BYTES {
        let cause =
            format!("a case file may have {} MiB; put data in files", limits::CASE_BYTES >> 20);
        return Err(Error::new(path, None, cause));
    }
    let node = Node::parse(text, path)?;
    match node.get("version") {
        Some(version) if version.spell() != "1" => {
            return Err(
                version.error("this dxparity reads `version = 1`; a newer one may read this case")
            );
        }
        None if sources.is_empty() => {
            return Err(node.error("a case file starts with `version = 1`"));
        }
        _ => sources.push(path.to_owned()),
    }
    let mut base = node.table([]);
    for parent in syntax::Case::read(&node)?.extends {
        if sources.len() >= limits::FILES {
            let most = limits::FILES;
            return Err(
                parent.error(format!("`extends` goes in a circle, or joins over {most} files"))
            );
        }
        let path = locate(&parent)?;
        let text = shaders::read_text(&path).map_err(|error| parent.error(error))?;
        let inherited = merged(&text, &path, sources)?.filter(|key| key != "name");
        base = syntax::Case::overlay(&base, &inherited);
    }
    Ok(syntax::Case::overlay(&base, &node))
}

pub fn default_name(path: &Path) -> String {
    let absolute = std::path::absolute(path).unwrap_or_default();
    let name = match path.file_name() {
        Some(name) if name.eq_ignore_ascii_case(super::FILE_NAME) => {
            absolute.parent().and_then(Path::file_name)
        }
        _ => path.file_stem(),
    };
    name.map_or("case".into(), |name| name.to_string_lossy().into_owned())
}

fn variations<'a>(
    case: &'a syntax::Case,
    runs: &'a [Layers],
) -> impl Iterator<Item = &'a syntax::Resources> {
    let runs = runs.iter().flatten().map(|run| &run.changes);
    runs.chain(case.ports.iter().map(|(_, port)| &port.changes)).map(|changes| &changes.resources)
}

fn defined(resources: &syntax::Resources) -> impl Iterator<Item = &Text> {
    resources.values.names().chain(resources.names())
}

/// Refuses a run or port that sets what nothing uses: with a misspelt name it would vary nothing.
pub fn check_variations(case: &syntax::Case, runs: &[Layers]) -> Result<()> {
    let mut known: HashSet<&str> = defined(&case.resources).map(|name| &**name).collect();
    case.node.mentions(&mut |name| _ = known.insert(name));
    known.extend(case.compare.names().map(|name| &**name));
    match variations(case, runs).flat_map(defined).find(|name| !known.contains(&***name)) {
        Some(name) => Err(name.unknown("value or resource", defined(&case.resources))),
        None => Ok(()),
    }
}

pub fn marks(case: &syntax::Case, runs: &[Layers]) -> Result<Vec<(String, Mark)>> {
    let Some(marks) = &case.marks else { return Ok(Vec::new()) };
    let all = variations(case, runs).chain([&case.resources]).flat_map(defined);
    let stages = Stage::VARIANTS.iter().map(|stage| stage.prefix());
    let mut known: BTreeSet<_> = all.map(|name| &**name).collect();
    stages.for_each(|stage| _ = known.insert(stage));
    let lists = [
        (&marks.documented, Mark::Documented),
        (&marks.stand_in, Mark::StandIn),
        (&marks.control, Mark::Control),
    ];
    let marked =
        lists.into_iter().flat_map(|(names, mark)| names.iter().map(move |name| (name, mark)));
    let checked = marked.map(|(name, mark)| {
        let whole = name.split_once('.').map_or(&**name, |(buffer, _)| buffer);
        match known.contains(whole) || known.contains(&**name) {
            true => Ok((name.to_string(), mark)),
            false => Err(name.unknown("value, resource or stage", &known)),
        }
    });
    checked.collect()
}
