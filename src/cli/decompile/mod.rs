//! `dxparity decompile`.

mod entry;

use super::{
    Fallible, Outcome,
    batch::{self, Job},
    containers::{self, ContainerArgs, Found},
    output::{Console, Writer},
};
use d3d11::Stage;
use decompiler::{Language, Options};
use entry::{Entry, summary};
use indicatif::ProgressBar;
use rayon::prelude::*;

use serde_json::json;
use std::{ffi::OsString, path::PathBuf, time::Duration};
use translator::ParseError;
use verify::{Verdict, report::command_line};

/// The extensions that name GLSL, and the stage that each stands for.
const GLSL_STAGES: [(&str, Stage); 3] =
    [("vert", Stage::Vertex), ("frag", Stage::Pixel), ("comp", Stage::Compute)];
const ZERO_BASES: [&str; 4] = ["--set", "base_vertex=0", "--set", "base_instance=0"];

#[derive(clap::Args)]
#[command(after_help = "Examples:
  dxparity decompile shader.cso -o port.hlsl        or port.wgsl, port.frag, port.vert, port.comp
  dxparity decompile dumped/ -o ports/ --to wgsl    named so that `check dumped/ ports/` pairs them

Exit codes are those of the check: 0 equal, 1 different, 2 error, 3 inconclusive.")]
pub struct Args {
    /// Bytecode: a container, a file that holds some, or a folder
    #[arg(value_name = "ORIGINAL|DIR")]
    original: PathBuf,
    /// The port of a lone shader, or else the folder for all ports
    #[arg(short, long, value_name = "FILE|DIR")]
    out: PathBuf,
    /// hlsl, wgsl or glsl [default: by the extension of --out, or hlsl for a folder]
    #[arg(long, value_name = "LANGUAGE", value_parser = language)]
    to: Option<Language>,
    /// Which shader of a file that holds several, from 0
    #[arg(long, value_name = "N")]
    index: Option<usize>,
    /// Put the numbers of its instructions after each statement
    #[arg(long)]
    numbers: bool,
    /// Replace files that exist
    #[arg(long)]
    force: bool,
    /// Pass only ports that are proved equal; one that is only tested is inconclusive
    #[arg(long)]
    proof: bool,
    /// Only write the ports, and exit with 3
    #[arg(long, conflicts_with = "proof")]
    no_check: bool,
    /// Give up on checking a port after this long
    #[arg(long, value_name = "SECONDS", default_value = "300")]
    timeout: std::num::NonZero<u32>,
    /// The Vulkan device of the check: its number in `dxparity devices`, or part of its name
    #[arg(long, value_name = "NUMBER|NAME")]
    device: Option<String>,
    #[command(flatten)]
    container: ContainerArgs,
}

/// A shader to decompile.
struct Task {
    found: Found,
    /// Its file, if that holds no other shader.
    file: Option<PathBuf>,
    /// Its port's place within the output folder, without an extension; `None` for `--out` itself.
    stem: Option<PathBuf>,
}

fn language(name: &str) -> Result<Language, &'static str> {
    let is_glsl = GLSL_STAGES.iter().any(|it| it.0.eq_ignore_ascii_case(name));
    if is_glsl { Ok(Language::Glsl) } else { name.parse().or(Err("expected hlsl, wgsl or glsl")) }
}

impl Args {
    pub fn run(self, console: Console) -> Outcome {
        let is_folder = self.original.is_dir()
            || self.out.is_dir()
            || self.out.to_string_lossy().ends_with(std::path::is_separator);
        let by_name = self.out.extension().and_then(|it| language(it.to_str()?).ok());
        let language = match (self.to, by_name) {
            (to, _) if is_folder => to.unwrap_or(Language::Hlsl),
            (Some(to), Some(named)) if to != named => {
                return Err(format!(
                    "{} is named as {named}, but --to asks for {to}",
                    self.out.display()
                )
                .into());
            }
            (Some(language), _) | (_, Some(language)) => language,
            (None, None) => return Err(
                "end --out in .hlsl, .wgsl, .vert, .frag or .comp, or name the language with --to"
                    .into(),
            ),
        };
        let (tasks, failed) = self.tasks(is_folder)?;
        let writer = Writer::protecting(
            tasks.iter().filter_map(|it| it.file.as_ref()).chain([&self.original]),
        );
        let progress = ProgressBar::new(if is_folder { tasks.len() as u64 } else { 0 });
        let run = |task| self.decompile(task, language, &writer);
        let mut entries: Vec<_> = tasks.par_iter().map(run).inspect(|_| progress.inc(1)).collect();
        progress.finish_and_clear();
        entries.extend(failed.into_iter().map(Entry::failed));
        match &entries[..] {
            [] => Err(format!("no shader was found in {}", self.original.display()).into()),
            [Entry { port: None, error: Some(error), .. }] => Err(error.as_str().into()),
            _ => {
                let verdict = Verdict::of_parts(entries.iter().map(|it| it.verdict));
                let body =
                    json!({ "proved": entries.iter().all(|it| it.proved), "ports": entries });
                console.report(verdict, &body, summary(&entries))
            }
        }
    }

    /// The shaders, and an error for each file that should have held some.
    fn tasks(&self, is_folder: bool) -> Fallible<(Vec<Task>, Vec<String>)> {
        let (mut tasks, mut failed) = (Vec::new(), Vec::new());
        if !is_folder {
            let found = containers::pick(&self.original, self.index)?;
            let file = self.index.is_none().then(|| self.original.clone());
            return Ok((vec![Task { found, file, stem: None }], failed));
        }
        if self.index.is_some() {
            return Err("--index picks one shader, so --out must name a file".into());
        }
        for Job { input, stem, is_shader } in
            batch::jobs(std::slice::from_ref(&self.original), &mut failed)
        {
            match containers::find(&input) {
                Err(containers::Error::Parse(_, ParseError::NotDxbc)) if !is_shader => {}
                Err(error) => failed.push(error.to_string()),
                Ok(all) => {
                    let file = Some(input).filter(|_| all.len() == 1);
                    let stem = |index: usize| {
                        if file.is_some() {
                            stem.clone()
                        } else {
                            stem.with_added_extension(index.to_string())
                        }
                    };
                    tasks.extend(all.into_iter().enumerate().map(|(index, found)| Task {
                        found,
                        file: file.clone(),
                        stem: Some(stem(index)),
                    }));
                }
            }
        }
        Ok((tasks, failed))
    }

    fn decompile(&self, task: &Task, language: Language, writer: &Writer) -> Entry {
        let original = task.found.name.clone();
        let (path, port) = match self.write(task, language, writer) {
            Ok(written) => written,
            Err(error) => return Entry { original, ..Entry::failed(error) },
        };
        let mut options = Vec::<OsString>::new();
        options
            .extend(ZERO_BASES.into_iter().filter(|_| port.needs_zero_bases).map(OsString::from));
        options.extend(self.proof.then(|| "--proof".into()));
        options.extend(self.container.ignore_checksum.then(|| "--ignore-checksum".into()));
        options.extend(self.device.iter().map(|it| format!("--device={it}").into()));
        let command = task.file.as_ref().map(|file| {
            let words = ["check".as_ref(), file.as_os_str(), path.as_os_str()]
                .into_iter()
                .chain(options.iter().map(|it| &**it));
            command_line(words.map(|it| it.to_string_lossy().into_owned()))
        });
        let mut notes = Vec::from_iter(port.needs_zero_bases.then_some(
            "WGSL's vertex and instance indices include the draw's bases, so the port holds only where those are 0",
        ));
        let checked = if self.no_check {
            notes.push("it was not checked");
            Entry { verdict: Verdict::Inconclusive, error: None, ..Entry::failed("") }
        } else {
            let timeout = Duration::from_secs(self.timeout.get().into());
            Entry::checked(task, &path, &options, timeout).unwrap_or_else(Entry::failed)
        };
        Entry { original, port: Some(path), command, notes, ..checked }
    }

    fn write(
        &self,
        task: &Task,
        language: Language,
        writer: &Writer,
    ) -> Fallible<(PathBuf, decompiler::Port)> {
        let (name, shader) = (&task.found.name, self.container.parse(&task.found)?);
        let port = decompiler::decompile(&shader, Options { language, numbers: self.numbers });
        let port = port.map_err(|error| format!("cannot decompile {name}: {error}"))?;
        let of_stage =
            GLSL_STAGES.iter().find(|it| it.1 == shader.program.stage).map_or("glsl", |it| it.0);
        let extension = if language == Language::Glsl {
            of_stage.to_owned()
        } else {
            language.to_string().to_lowercase()
        };
        let path = task.stem.as_ref().map_or_else(
            || self.out.clone(),
            |it| self.out.join(it.with_added_extension(extension)),
        );
        if GLSL_STAGES.iter().any(|it| it.0 != of_stage && batch::has_extension(&path, &[it.0])) {
            return Err(format!(
                "{name} is a {} shader, so end --out in .{of_stage}",
                shader.program.stage
            )
            .into());
        }
        let bytes = port.source.as_bytes();
        if self.force { writer.write(&path, bytes) } else { writer.create(&path, bytes) }?;
        Ok((path, port))
    }
}
