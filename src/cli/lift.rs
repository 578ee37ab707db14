//! `dxparity lift`.

use super::batch::{self, Job, has_extension};
use super::containers::{self, ContainerArgs, Found};
use super::{
    Outcome,
    output::{Console, NewFolder, OwnFiles, WriteError, Writer},
};
use d3d11::{Descriptor, Module};
use indicatif::ProgressBar;
use rayon::prelude::*;
use serde::{Serialize, Serializer};
use std::io::{self, Write};
use std::path::PathBuf;
use translator::{LiftOptions, ParseError};
use verify::Verdict;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  dxparity lift shader.cso -o shader.spv
  dxparity lift dumped/ -o spirv/ --validate     the same tree, of .spv files
  dxparity lift shaders.pak -o spirv/            spirv/shaders.0.spv, spirv/shaders.1.spv, ...

--json gives the descriptor set and binding of each register.")]
pub struct Args {
    /// Bytecode: containers, files that hold some, or folders
    #[arg(required = true, value_name = "FILE|DIR")]
    inputs: Vec<PathBuf>,
    /// The module of a lone shader, or else the folder for all modules
    #[arg(short, long, value_name = "FILE|DIR")]
    out: PathBuf,
    /// Check each module with spirv-val, for Vulkan 1.3
    #[arg(long)]
    validate: bool,
    #[command(flatten)]
    container: ContainerArgs,
}

/// Writes a module under a name within `--out`, or else to `--out` itself, and returns its path.
type Save<'a> = dyn Fn(Option<PathBuf>, &[u8]) -> Result<PathBuf, WriteError> + Sync + 'a;

#[derive(Default, Serialize)]
struct Summary {
    lifted: Vec<Lifted>,
    failed: Vec<String>,
    skipped: Vec<String>,
}

#[derive(Serialize)]
struct Lifted {
    input: String,
    output: String,
    stage: String,
    entry: String,
    #[serde(serialize_with = "serialize_descriptors")]
    descriptors: Vec<Descriptor>,
}

impl Args {
    pub fn run(self, console: Console) -> Outcome {
        let mut summary = Summary::default();
        let jobs = batch::jobs(&self.inputs, &mut summary.failed);
        let writer =
            Writer::protecting(jobs.iter().filter(|job| !is_module(job)).map(|job| &job.input));
        let (own, new) = (OwnFiles::of(&self.out), NewFolder::at(&self.out));
        let save = |name: Option<PathBuf>, bytes: &[u8]| match (name, &new) {
            (Some(name), Some(new)) => new.write(&name, bytes).map(|()| own.path(name)),
            (Some(name), None) => own.write(&writer, &name, bytes).map(|()| own.path(name)),
            (None, _) => writer.write(&self.out, bytes).map(|()| self.out.clone()),
        };
        let progress = ProgressBar::new(jobs.len() as u64);
        let lift = |job| self.lift_file(job, &save);
        let parts: Vec<_> = jobs.par_iter().map(lift).inspect(|_| progress.inc(1)).collect();
        progress.finish_and_clear();
        new.map_or(Ok(()), |it| it.commit(&writer))?;
        for part in parts {
            summary.lifted.extend(part.lifted);
            summary.failed.extend(part.failed);
            summary.skipped.extend(part.skipped);
        }

        match (&summary.lifted[..], &summary.failed[..]) {
            ([], []) => {
                return Err(format!("no shader was found in {}", self.inputs[0].display()).into());
            }
            ([], [only]) => return Err(only.as_str().into()),
            _ => {}
        }
        for error in &summary.failed {
            writeln!(io::stderr(), "error: {error}").ok();
        }
        let Summary { lifted, failed, skipped } = &summary;
        let mut text =
            format!("{} lifted{}", lifted.len(), if self.validate { " and valid" } else { "" });
        for (count, what) in
            [(failed.len(), "failed"), (skipped.len(), "skipped for holding no bytecode")]
        {
            text.extend((count > 0).then(|| format!(", {count} {what}")));
        }
        console.report(
            if failed.is_empty() { Verdict::Equal } else { Verdict::Error },
            &summary,
            text + "\n",
        )
    }

    fn lift_file(&self, job: &Job, save: &Save) -> Summary {
        let mut summary = Summary::default();
        match containers::find(&job.input) {
            Err(containers::Error::Parse(name, ParseError::NotDxbc)) if !job.is_shader => {
                summary.skipped.push(name)
            }
            Err(error) => summary.failed.push(error.to_string()),
            Ok(found) => {
                let lift = |(index, one)| {
                    let name = self.name(job, (found.len() > 1).then_some(index));
                    self.lift_one(one, name, save)
                };
                for result in found.par_iter().enumerate().map(lift).collect::<Vec<_>>() {
                    match result {
                        Ok(lifted) => summary.lifted.push(lifted),
                        Err(error) => summary.failed.push(error),
                    }
                }
            }
        }
        summary
    }

    /// A module's name within `--out`, unless that is the module's own file.
    fn name(&self, job: &Job, index: Option<usize>) -> Option<PathBuf> {
        let names_folder =
            || self.out.is_dir() || self.out.to_string_lossy().ends_with(std::path::is_separator);
        let is_lone = index.is_none() && self.inputs == [job.input.as_path()];
        if is_lone && !names_folder() {
            return None;
        }
        let numbered = index.map(|index| format!("{index}.")).unwrap_or_default();
        Some(job.stem.with_added_extension(numbered + "spv"))
    }

    fn lift_one(
        &self,
        found: &Found,
        within: Option<PathBuf>,
        save: &Save,
    ) -> Result<Lifted, String> {
        let name = &found.name;
        let shader = self.container.parse(found).map_err(|error| error.to_string())?;
        let Module { stage, words, entry, descriptors, .. } =
            translator::lift(&shader, &LiftOptions::default())
                .map_err(|error| format!("{name}: {error}"))?;
        if self.validate {
            shaders::validate(&words).map_err(|error| format!("{name}: {error}"))?;
        }
        let output =
            save(within, bytemuck::cast_slice(&words)).map_err(|error| error.to_string())?;
        Ok(Lifted {
            input: name.clone(),
            output: output.display().to_string(),
            stage: stage.to_string(),
            entry,
            descriptors,
        })
    }
}

fn serialize_descriptors<S: Serializer>(all: &[Descriptor], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(all.iter().map(|it| {
        let (register, kind) = (it.register.to_string(), format!("{:?}", it.kind));
        serde_json::json!({
            "register": register, "set": it.set, "binding": it.binding, "count": it.count, "kind": kind,
        })
    }))
}

/// Whether it is what an earlier run left in a folder that is both input and output.
fn is_module(job: &Job) -> bool {
    !job.is_shader && has_extension(&job.input, &["spv"])
}
