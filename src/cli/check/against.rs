//! Shaders against themselves at a git revision.

use super::{
    Args, Fallible, Progress,
    folders::{command_for, skipped_case},
    options,
    workers::{self, Request},
};
use crate::cli::reports::own_command;
use casefile::PairTerms;
use rayon::prelude::*;
use shaders::{NameHints, Outline, Source, crc_hashes};
use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};
use verify::{
    folders::{Revision, in_copy, shaders_in},
    report::CaseReport,
    verdict::{Evidence, Policy, decide},
};

/// A file of the work tree that may be a shader.
struct Candidate {
    source: Source,
    terms: PairTerms,
    outline: Outline,
    /// Its file at the revision, if it was there.
    past: Option<PathBuf>,
    has_changed: bool,
}

/// Adds a case to `progress` for each shader that has changed or is new, and returns those that
/// are gone.
pub fn check(args: &Args, name: &str, progress: &mut Progress) -> Fallible<Vec<String>> {
    if args.pair.sources.describes_original() {
        return Err("under --against, the original is compiled as the port is; drop the --original- options".into());
    }
    let paths = match (&args.paths[..], &args.project.found) {
        ([], Some(project)) => vec![project.ports.clone()],
        ([], None) => return Err("--against needs the shaders, or folders of them".into()),
        (paths, _) => paths.to_vec(),
    };
    let mut files = Vec::new();
    for path in &paths {
        files.extend(shaders_in(path, args.reports.out.as_deref())?);
    }
    let inside = if paths[0].is_dir() { paths[0].clone() } else { paths[0].with_file_name(".") };
    let revision = Revision::copy(name, &inside, &files)?;
    let trees = [&*revision.root, revision.folder()];
    if let Some(path) = paths.iter().find(|path| in_copy(path, trees) == **path) {
        return Err(format!("{} is outside {}", path.display(), revision.root.display()).into());
    }
    // Two paths to one file may have led to two files.
    let real = |file: PathBuf| fs::canonicalize(&file).unwrap_or(file);
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert([file.clone(), in_copy(file, trees)].map(real)));

    let candidates = files.par_iter().map(|file| Candidate::new(args, &revision, file));
    let mut candidates = candidates.collect::<Result<Vec<_>, _>>()?;
    // A file with no entry point is checked by way of those that include it.
    let included = candidates.iter().flat_map(|it| &it.outline.files[1..]);
    let included: HashSet<_> = included.filter_map(|file| fs::canonicalize(file).ok()).collect();
    candidates.retain(|it| {
        let is_included = fs::canonicalize(&it.source.path).is_ok_and(|it| included.contains(&it));
        !(it.outline.is_library && is_included)
    });

    let mut requests: Vec<_> = candidates.iter().flat_map(|it| it.requests(trees)).collect();
    workers::run(args, &mut requests, progress, |request, case| {
        case.command = command_for(args, &[request.port.as_ref()]);
        *case = renamed(case, &revision, name)?;
        Ok(())
    })?;
    for Candidate { source, .. } in candidates.iter().filter(|it| it.past.is_none()) {
        let why = format!("it is not in {name}");
        progress.add(skipped_case(source.path.display().to_string(), &source.path, why))?;
    }
    let unchanged = candidates.iter().filter(|it| it.past.is_some() && !it.has_changed).count();
    if requests.is_empty() && unchanged > 0 {
        progress.add(unchanged_case(unchanged, name))?;
    }

    let mut gone = Vec::new();
    for path in paths.iter().filter(|path| path.is_dir()) {
        let then = in_copy(path, trees);
        let files = shaders_in(&then, None).unwrap_or_default();
        let files = files.iter().filter_map(|file| Some(path.join(file.strip_prefix(&then).ok()?)));
        gone.extend(files.filter(|it| !it.exists()).map(|it| format!("{name}:{}", it.display())));
    }
    Ok(gone)
}

impl Candidate {
    fn new(args: &Args, revision: &Revision, file: &Path) -> Result<Self, String> {
        // What a project expects or skips concerns the game's shader, and not the port's past.
        let settings = args.terms(&args.names_of(None, file)).settings;
        let mut sources = options::under_typed(options::words(&settings))?.pair.sources;
        sources.past = Some([revision.root.clone(), revision.folder().into()]);
        let past = in_copy(file, [&revision.root, revision.folder()]);
        let [then, source] = sources.pair([&past, file]);
        let (outline, past) = (Outline::of(&source), Some(past).filter(|it| it.is_file()));
        let has_changed = past.is_some() && revision.has_changed(&Outline::of(&then), &outline);
        let terms = PairTerms { settings, ..PairTerms::default() };
        Ok(Self { source, terms, outline, past, has_changed })
    }

    /// One for each shader that the file is compiled to, if it has changed.
    fn requests(&self, trees: [&Path; 2]) -> Vec<Request> {
        let Self { source, terms, outline, past: Some(past), has_changed: true } = self else {
            return Vec::new();
        };
        let request = |(label, words): Variant| {
            let name = format!("{}{label}", source.path.display());
            let mut request =
                Request::new(name, Ok(past.clone()), source.path.clone(), terms.clone());
            request.words.extend(words.into_iter().map(Into::into));
            request.past = Some(trees.map(Into::into));
            request
        };
        let mut requests = Vec::new();
        for (hash, define) in by_hash(source) {
            for (entry, words) in by_entry(source, outline) {
                requests.push(request((hash.clone() + &entry, [&define[..], &words].concat())));
            }
        }
        requests
    }
}

/// One way to compile a file: what it adds to the name of the case, and its options.
type Variant = (String, Vec<String>);

fn by_entry(source: &Source, outline: &Outline) -> Vec<Variant> {
    if outline.entries.len() < 2 || source.entry.is_some() || source.profile.is_some() {
        return vec![Variant::default()];
    }
    let (major, minor) = NameHints::of(&source.path).model.unwrap_or((5, None));
    let variant = |(stage, entry): &(d3d11::Stage, String)| {
        let profile = format!("--profile={}_{major}_{}", stage.prefix(), minor.unwrap_or(0));
        (format!(" ({entry})"), vec![format!("--entry={entry}"), profile])
    };
    outline.entries.iter().map(variant).collect()
}

/// Luma compiles a file once for each hash in its name.
fn by_hash(source: &Source) -> Vec<Variant> {
    let hashes = crc_hashes(&source.path);
    let is_chosen = hashes.iter().any(|(_, it)| source.defines.contains_key(&format!("_{it}")));
    if hashes.len() < 2 || is_chosen {
        return vec![Variant::default()];
    }
    let variant =
        |(hash, digits)| (format!(" ({hash:#010X})"), vec![format!("--define=_{digits}")]);
    hashes.into_iter().map(variant).collect()
}

/// The case with `REVISION:FILE` for each file of the copy, which will soon be gone.
fn renamed(case: &CaseReport, revision: &Revision, name: &str) -> serde_json::Result<CaseReport> {
    let spelt = |text: &str| serde_json::to_string(text).map(|it| it[1..it.len() - 1].to_owned());
    let folder = spelt(&revision.folder().join("").to_string_lossy())?;
    serde_json::from_str(
        &serde_json::to_string(case)?.replace(&folder, &spelt(&format!("{name}:"))?),
    )
}

/// What stands for a check in which the files alone show that nothing has changed.
fn unchanged_case(count: usize, name: &str) -> CaseReport {
    let evidence = Evidence { held: count as u64, ..Evidence::default() };
    let verdict = decide(evidence, &Policy::default()).verdict;
    let title = format!("shaders whose files are as in {name} ({count})");
    CaseReport { verdict, proved: true, command: own_command(), ..CaseReport::new(title) }
}
