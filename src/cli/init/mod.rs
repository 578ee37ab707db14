//! `dxparity init`.

mod examples;
mod project;

use super::{
    Fallible, Outcome,
    output::{Console, Writer},
    source::PairSourceArgs,
};
use casefile::{Draft, Dump, FILE_NAME, Init, Project};
use examples::Example;
use serde_json::json;
use std::path::{Path, PathBuf};
use verify::{Verdict, report::command_line};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  dxparity init water.vs.dxbc water.ps.dxbc --port water.wgsl -o water
  dxparity init FrameAnalysis-2024-05-01-120000 --draw 412 -o draw-412
  dxparity init dumped/ ports/
  dxparity init --example dust")]
pub struct Args {
    /// The original's shaders; a 3Dmigoto frame dump: its folder, or any file of one draw; or folders of originals and of ports
    #[arg(value_name = "FILE|DUMP", required_unless_present = "example")]
    inputs: Vec<PathBuf>,
    /// A shader of the port
    #[arg(long, value_name = "FILE")]
    port: Vec<PathBuf>,
    /// The number of the dump's draw
    #[arg(long, value_name = "NUMBER")]
    draw: Option<String>,
    /// Where the dump's shaders are [default: ShaderCache, beside the dump]
    #[arg(long, value_name = "DIR")]
    shaders: Vec<PathBuf>,
    /// Write out a case of the corpus instead
    #[arg(long, value_name = "NAME", conflicts_with_all = ["inputs", "port", "draw", "shaders"])]
    example: Option<Example>,
    /// The case's folder, or its .toml file [default: the current folder, or the example's name]
    #[arg(short, long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// Replace files that exist, and keep each that had other contents as NAME.bak
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    sources: PairSourceArgs,
}

impl Args {
    pub fn run(self, console: Console) -> Outcome {
        let out = self
            .out
            .clone()
            .or(self.example.map(|example| example.name().into()))
            .unwrap_or_default();
        let is_file =
            out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        let folders = self.folders();
        let file_name = if folders.is_some() { Project::FILE_NAME } else { FILE_NAME };
        let case = if is_file { out } else { out.join(file_name) };
        let folder = case.parent().unwrap_or(Path::new(""));
        let Draft { files, sources, assumptions, has_port } = match (self.example, folders) {
            (Some(example), _) => example.draft(),
            (_, Some([originals, ports])) => project::draft(originals, ports, folder)?,
            _ => self.draft(folder)?,
        };

        let place = |name: PathBuf| {
            if name == Path::new(file_name) { case.clone() } else { folder.join(name) }
        };
        let files: Vec<_> = files.into_iter().map(|(name, bytes)| (place(name), bytes)).collect();
        let writer = Writer::protecting(self.inputs.iter().chain(&sources));
        let mut existing = Vec::new();
        for (path, _) in files.iter().rev() {
            existing.extend(writer.check(path)?.exists().then(|| path.display().to_string()));
        }
        if !existing.is_empty() && !self.force {
            let (verb, them) =
                if existing.len() == 1 { ("exists", "it") } else { ("exist", "all of them") };
            return Err(format!(
                "{} {verb}; choose another place with -o, or replace {them} with --force",
                existing.join(", ")
            )
            .into());
        }
        let backups =
            files.iter().filter_map(|(path, bytes)| writer.back_up(path, bytes).transpose());
        let backups = backups.collect::<Result<Vec<_>, _>>()?;
        let backups = Vec::from_iter(backups.iter().map(|it| it.display().to_string()));
        files.iter().try_for_each(|(path, bytes)| writer.write(path, bytes))?;

        let mut words = vec!["check".to_owned(), case.display().to_string()];
        if folders.is_some() && !case.ends_with(file_name) {
            words.insert(1, "--project".into());
        }
        words.extend(["--port", "YOUR_PORT"].map(String::from).into_iter().filter(|_| !has_port));
        let mut text = format!("Wrote {}.", case.display());
        if !assumptions.is_empty() {
            text += &assumptions
                .iter()
                .fold(" It assumes that:".into(), |all: String, one| all + "\n  - " + one);
        }
        if !backups.is_empty() {
            text += &format!("\nKept what it replaced as {}.", backups.join(", "));
        }
        text += &format!("\nNext: {}\n", command_line(words));
        let paths: Vec<_> = files.iter().map(|(path, _)| path.display().to_string()).collect();
        let body = json!({ "case": case.display().to_string(), "files": paths, "assumptions": assumptions, "backups": backups });
        console.report(Verdict::Equal, &body, text)
    }

    /// The folders of originals and of ports, if that is what the inputs are.
    fn folders(&self) -> Option<[&Path; 2]> {
        let [originals, ports] = &self.inputs[..] else { return None };
        let is_case = self.draw.is_some() || !self.port.is_empty() || !self.shaders.is_empty();
        (!is_case && originals.is_dir() && ports.is_dir()).then_some([originals, ports])
    }

    fn draft(&self, folder: &Path) -> Fallible<Draft> {
        let (dumps, files): (Vec<_>, Vec<_>) =
            self.inputs.iter().partition(|path| path.is_dir() || Dump::draw_of(path).is_some());
        let draw = |path: &Path| {
            Dump::draw_of(path).map(|draw| path.with_file_name(draw)).unwrap_or(path.into())
        };
        let mut dump = match dumps[..] {
            [] if self.draw.is_none() && self.shaders.is_empty() => None,
            [] => return Err("--draw and --shaders need a frame dump".into()),
            // A shell pattern such as 000412-* names every file of one draw.
            [first, ..] if dumps.iter().all(|it| draw(it) == draw(first)) => {
                Some(Dump::open(first, self.draw.as_deref())?)
            }
            _ => return Err("a case is drafted from one draw of one frame dump".into()),
        };
        dump.iter_mut().for_each(|dump| _ = dump.shader_folders.splice(..0, self.shaders.clone()));
        let files: Vec<_> = files
            .iter()
            .map(|path| [self.sources.original(path), self.sources.port(path)])
            .collect();
        let port: Vec<_> = self.port.iter().map(|path| self.sources.port(path)).collect();
        Ok(Init { files: &files, port: &port, dump: dump.as_ref() }.draft(folder)?)
    }
}
