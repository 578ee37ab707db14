//! Finds `dxparity.toml`, and lays the command line over it.

use super::{Args, Fallible, LazyEngine, Subject, options, pair};
use casefile::{PairTerms, Project, Setting};
use shaders::{NameHints, crc_hashes};
use std::{
    env, fs,
    io::{self, Write},
    path::{Path, PathBuf},
};
use verify::{
    case,
    folders::is_same,
    report::{CaseReport, Input},
};

/// Which project file holds further options.
#[derive(clap::Args)]
#[command(next_help_heading = "Projects")]
pub struct ProjectArgs {
    /// The project file [default: the nearest dxparity.toml in or above the folder of the ports]
    #[arg(long, value_name = "FILE")]
    project: Option<PathBuf>,
    /// Take no options from a project file
    #[arg(long, conflicts_with = "project")]
    no_project: bool,
    /// The project that was found.
    #[arg(skip)]
    pub found: Option<Project>,
}

/// The command with the options of its project. One that names the project itself has no paths left.
pub fn adopt(args: Args) -> Fallible<Args> {
    let named = match &args.paths[..] {
        [file] if casefile::has_name(file, Project::FILE_NAME) => Some(file.clone()),
        [folder] if args.against.is_none() && case::find(folder).is_ok_and(|it| it.is_empty()) => {
            Some(folder.join(Project::FILE_NAME)).filter(|file| file.is_file())
        }
        _ => None,
    };
    if named.is_none() && matches!(args.subject()?, Subject::Cases(_)) {
        return match args.project.project {
            Some(_) => {
                Err("--project applies to bare shaders; a case states its own options".into())
            }
            None => Ok(args),
        };
    }
    let ports = args.paths.last().map_or(Path::new("."), PathBuf::as_path);
    let file = args.project.project.clone().or(named.clone()).or_else(|| nearest(ports));
    let Some(file) = file.filter(|_| !args.project.no_project) else { return Ok(args) };

    let project = Project::read(&file, &options::keys())?;
    project.all_settings().try_for_each(options::validate)?;
    writeln!(
        io::stderr(),
        "project: {}",
        dxparity::report::terminal::printable(&file.to_string_lossy())
    )
    .ok();
    let settings = project.settings.iter().filter(|it| args.takes(it));
    let mut args = options::under_typed(options::words(settings))?;
    args.paths.retain(|_| named.is_none());
    args.project.found = Some(project);
    Ok(args)
}

/// The project file in or above a folder, or the folder of a file.
fn nearest(start: &Path) -> Option<PathBuf> {
    let real = fs::canonicalize(start).ok()?;
    let file = real.ancestors().map(|it| it.join(Project::FILE_NAME)).find(|it| it.is_file())?;
    // Reports name each file by way of this path, so a short one serves them best.
    let here = env::current_dir().and_then(fs::canonicalize).unwrap_or_default();
    let from = |(steps, folder): (usize, &Path)| {
        let within = file.strip_prefix(folder).ok().filter(|_| folder.parent().is_some())?;
        Some(PathBuf::from_iter(std::iter::repeat_n("..", steps)).join(within))
    };
    here.ancestors().enumerate().find_map(from).or(Some(dunce::simplified(&file).into()))
}

impl Args {
    fn takes(&self, setting: &Setting) -> bool {
        self.against.is_none() || options::holds_without_original(setting)
    }

    /// What the project says of a pair that goes by these names.
    pub(super) fn terms(&self, names: &[String]) -> PairTerms {
        let mut terms = self.project.found.as_ref().map(|it| it.terms(names)).unwrap_or_default();
        terms.settings.retain(|setting| self.takes(setting));
        terms
    }

    /// The names of a pair in the project: the port's path within the project's ports, alone and
    /// with the stage or hash in its original's name.
    pub(super) fn names_of(&self, original: Option<&Path>, port: &Path) -> Vec<String> {
        let Some(label) = self.project.found.as_ref().and_then(|it| label(&it.ports, port)) else {
            return Vec::new();
        };
        let stage = original.and_then(|it| NameHints::of(it).stage).map(|it| it.to_string());
        let hashes = original.into_iter().flat_map(crc_hashes).map(|(it, _)| format!("{it:#010X}"));
        let parts = stage.into_iter().chain(hashes).map(|part| format!("{label} ({part})"));
        [label.clone()].into_iter().chain(parts).collect()
    }

    /// What a command needs, besides this one's options, to check a port with the same project.
    pub(super) fn project_words(&self, port: &Path) -> Vec<String> {
        let found = self.project.found.as_ref().map(|it| &it.path);
        match (found, nearest(port)) {
            _ if self.project.project.is_some() || self.project.no_project => Vec::new(),
            (Some(found), Some(nearest)) if is_same(found, &nearest) => Vec::new(),
            (Some(found), _) => vec![format!("--project={}", found.display())],
            (None, nearest) => nearest.iter().map(|_| "--no-project".into()).collect(),
        }
    }

    /// Counts the project file among what a case read, and points from an error to the settings
    /// that it names.
    pub(super) fn credit_project(&self, case: &mut CaseReport, settings: &[Setting]) {
        case.inputs.extend(self.project.found.iter().flat_map(|it| Input::read(&it.path)));
        case.error = case.error.take().map(|error| with_places(error, settings));
    }
}

/// A file's path within a folder, with forward slashes. The file itself may be a link.
fn label(folder: &Path, file: &Path) -> Option<String> {
    let real = || Some(fs::canonicalize(file.with_file_name(".")).ok()?.join(file.file_name()?));
    // On Windows, what was typed need not have the letter case that the project knows it by.
    let on_disk = || {
        let [file, folder] = [file, folder].map(|it| fs::canonicalize(it).ok());
        Some(file?.strip_prefix(folder?).ok()?.to_owned())
    };
    let within = match file.strip_prefix(folder) {
        _ if cfg!(windows)
            && let Some(within) = on_disk() =>
        {
            within
        }
        Ok(within) => within.to_owned(),
        Err(_) => real()?.strip_prefix(fs::canonicalize(folder).ok()?).ok()?.to_owned(),
    };
    Some(Vec::from_iter(within.iter().map(|part| part.to_string_lossy())).join("/"))
}

fn with_places(mut error: String, settings: &[Setting]) -> String {
    let is_part = |it: char| it.is_alphanumeric() || it == '_';
    let text = error.clone();
    for setting in settings {
        let Some(word) = setting.word().map(|it| it.to_string_lossy().into_owned()) else {
            continue;
        };
        let is_named = |name: &str| {
            let is_whole = |(at, _)| {
                !text[..at].ends_with(is_part) && !text[at + name.len()..].starts_with(is_part)
            };
            !name.is_empty() && text.match_indices(name).any(is_whole)
        };
        if word.split('=').nth(1).is_some_and(|name| is_named(name.trim())) {
            error += &format!("\n{}", setting.error(format_args!("this states {word}")));
        }
    }
    error
}

/// Checks shader files with the options of their project. Those may be meant for other pairs, so
/// one that names nothing here is left out. What the project expects of the pair does not count.
pub fn check_pair(args: &Args, engine: &LazyEngine, files: &[[&Path; 2]]) -> Fallible<CaseReport> {
    if args.project.found.is_none() {
        return pair::check(args, engine, &args.pair.load(files)?);
    }
    let names = files.iter().flat_map(|[original, port]| args.names_of(Some(original), port));
    let mut settings = args.terms(&Vec::from_iter(names)).settings;
    let checked = without_idle(&mut settings, files).and_then(|()| {
        let own = options::under_typed(options::words(&settings))?;
        pair::check(&own, engine, &own.pair.load(files)?)
    });
    let mut case = checked.map_err(|error| with_places(error.to_string(), &settings))?;
    args.credit_project(&mut case, &settings);
    Ok(case)
}

fn without_idle(settings: &mut Vec<Setting>, files: &[[&Path; 2]]) -> Fallible<()> {
    let mut lenient = options::under_typed(options::words(&*settings))?.pair;
    if lenient.names_resources() {
        lenient.if_present = true;
        let idle = lenient.idle_options(&lenient.load(files)?);
        settings.retain(|setting| !idle.contains(&idle_form(setting)));
    }
    Ok(())
}

/// What a setting is called among the options that apply to nothing.
pub fn idle_form(setting: &Setting) -> String {
    format!("--{} {}", setting.option, setting.target().unwrap_or_default())
}
