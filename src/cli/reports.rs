//! The options that write a report to files.

use super::{
    Fallible,
    output::{Pending, WriteError, Writer, destination},
};
use dxparity::report::{File, Folder, Gallery, junit, markdown, redact};
use std::path::{Path, PathBuf};
use verify::{
    report::{CaseReport, Report, command_line},
    sweep::DomainMap,
};

/// The subfolder of `--out` for cases that replay a difference.
const REPLAYS: &str = "replays";

/// Where a report goes besides standard output.
#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Reports")]
pub struct ReportArgs {
    /// Write report.html, report.json, and the pictures of each output to this folder
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Write JUnit XML to this file
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a Markdown summary to this file
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Leave all bytecode and images out of every report, so that it can be shared
    #[arg(long)]
    pub private: bool,
}

impl ReportArgs {
    /// Whether runs should keep their pictures and make histograms.
    pub fn wants_pictures(&self) -> bool {
        self.out.is_some() && !self.private
    }

    pub fn start(&self) -> Fallible<Reports<'_>> {
        check_replaceable(self.junit.as_deref(), "xml", "<?xml")?;
        check_replaceable(self.markdown.as_deref(), "md", "## dxparity")?;
        let mut revealing =
            self.out.iter().flat_map(|out| [Folder::PICTURES, REPLAYS].map(|it| out.join(it)));
        if let Some(folder) = revealing.find(|folder| self.private && folder.exists()) {
            return Err(format!(
                "{} is left from an earlier report, so the folder would not be private; \
                 delete it, or choose another --out",
                folder.display()
            )
            .into());
        }
        let pending = self.out.as_deref().map(Pending::start).transpose()?;
        // A long check should not end without its report.
        for name in ["report.json", "report.html"] {
            pending.iter().try_for_each(|pending| pending.own().check(name.as_ref()))?;
        }
        Ok(Reports { args: self, folder: Folder::default(), pending })
    }

    /// Adds to the reports that another process has started.
    pub fn join(&self) -> Reports<'_> {
        let pending = self.out.as_deref().map(Pending::join);
        Reports { args: self, folder: Folder::default(), pending }
    }
}

/// A case that fails to load has not named its inputs, nor has a port that is left out. So a report
/// replaces only a file that has its `extension` or its `opening`, as no input does.
fn check_replaceable(path: Option<&Path>, extension: &str, opening: &str) -> Result<(), String> {
    let Some(path) = path else { return Ok(()) };
    let real = destination(path);
    let is_filled = real.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
    let is_report = || {
        real.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
            || shaders::read_text(&real).is_ok_and(|text| text.starts_with(opening))
    };
    if is_filled && !is_report() {
        return Err(format!(
            "{} exists and is not a report; delete it, or choose another file",
            path.display()
        ));
    }
    Ok(())
}

/// Report files in the making.
pub struct Reports<'a> {
    args: &'a ReportArgs,
    folder: Folder,
    /// The files for `--out`.
    pending: Option<Pending>,
}

impl Reports<'_> {
    /// Takes the case at `index` in the report as soon as it is checked:
    /// writes and frees its pictures, and under `--private` removes what may not be shared.
    pub fn add(&self, index: usize, case: &mut CaseReport) -> Fallible<()> {
        if self.args.private {
            redact(case);
        }
        if let Some(pending) = &self.pending {
            let writer = Writer::protecting(inputs(case));
            add_replays(pending, &writer, index, case)?;
            self.folder.add_case(index, case, |files| pending.add(&writer, files))?;
        }
        case.drop_pictures();
        Ok(())
    }

    /// Adds the pictures of cases that another process has taken.
    pub fn absorb(&self, gallery: Gallery) {
        self.folder.gallery.absorb(gallery);
    }

    /// The pictures of the cases so far, for the process that writes the reports.
    pub fn into_gallery(self) -> Gallery {
        self.folder.gallery
    }

    /// Takes the domain maps of a sweep.
    pub fn add_maps<'m>(&mut self, maps: impl IntoIterator<Item = &'m DomainMap>) {
        self.folder.maps.extend(maps.into_iter().cloned());
    }

    /// Takes further files for `--out`.
    pub fn add_files(&self, writer: &Writer, files: Vec<File>) -> Result<(), WriteError> {
        self.pending.as_ref().map_or(Ok(()), |pending| pending.add(writer, files))
    }

    /// Writes the reports, once every case has been added.
    pub fn finish(self, report: &Report) -> Fallible<()> {
        let writer = Writer::protecting(report.cases.iter().flat_map(inputs));
        if let Some(pending) = self.pending {
            pending.add(&writer, self.folder.finish(report)?)?;
            pending.commit(&writer)?;
        }
        if let Some(path) = &self.args.junit {
            writer.write(path, junit(report))?;
        }
        if let Some(path) = &self.args.markdown {
            writer.write(path, markdown(report))?;
        }
        Ok(())
    }
}

/// Saves each difference on generated inputs as a case of its own.
fn add_replays(
    pending: &Pending,
    writer: &Writer,
    index: usize,
    case: &mut CaseReport,
) -> Result<(), WriteError> {
    let description = &format!("Generated inputs on which the port of {} differs.", case.name);
    let ports = case.ports.iter_mut().enumerate();
    let runs = ports.flat_map(|(nth, port)| port.runs.iter_mut().map(move |run| (nth, run)));
    for (nth, generated) in runs.filter_map(|(nth, run)| Some((nth, run.generated.as_mut()?))) {
        let Some([original, port]) = &generated.failure else { continue };
        let stage = original.scene.stages().map(|it| it.stage).max();
        let owner = if nth == 0 { String::new() } else { format!("port-{}-", nth + 1) };
        let name = stage.map_or_else(String::new, |it| format!("{}-{owner}{it}", index + 1));
        let within = replay_folder(pending, &name);
        let folder = pending.path(&within);
        let files = casefile::Replay { description, original, port }.files(&folder);
        pending.add(writer, files.into_iter().map(|(name, bytes)| (within.join(name), bytes)))?;
        generated.replay = Some(folder.display().to_string());
    }
    Ok(())
}

/// `replays/NAME`, or if the user has worked in that, the first of `NAME-2`, `NAME-3`… that is free.
fn replay_folder(pending: &Pending, name: &str) -> PathBuf {
    let names = std::iter::once(name.to_owned()).chain((2..).map(|nth| format!("{name}-{nth}")));
    let mut folders = names.map(|name| Path::new(REPLAYS).join(name));
    folders.find(|folder| pending.own().has_all_in(folder)).expect("there is no end of names")
}

fn inputs(case: &CaseReport) -> impl Iterator<Item = &str> {
    case.inputs.iter().map(|input| input.path.as_str())
}

/// This command, less the options that have no bearing on its results.
pub fn own_command() -> String {
    command_line(own_words())
}

/// The arguments of [`own_command`].
pub fn own_words() -> Vec<String> {
    let mut words = super::arguments().skip(1).map(|word| word.to_string_lossy().into_owned());
    let mut kept = Vec::new();
    while let Some(word) = words.next() {
        let is_idle = |option: &str| ["--out", "--junit", "--markdown", "--jobs"].contains(&option);
        if is_idle(&word) {
            words.next();
        } else if word != "--json"
            && !word.split_once('=').is_some_and(|(option, _)| is_idle(option))
        {
            kept.push(word);
        }
    }
    kept
}
