//! `dxparity check`.

mod against;
mod folders;
mod limits;
pub mod options;
mod pair;
mod progress;
mod project;
mod workers;

use super::{
    Fallible, Outcome,
    devices::DeviceArgs,
    output::Console,
    reports::{ReportArgs, own_command},
};
use dxparity::report::terminal::Summary;
use progress::Progress;
use std::{
    path::{Path, PathBuf},
    time::Duration,
};
use verify::{
    Verdict,
    case::{self, Ports},
    engine::{Engine, LazyEngine},
    report::{CaseReport, Report},
    verdict::Policy,
};

#[derive(clap::Args)]
#[command(
    override_usage = "dxparity check [OPTIONS] ORIGINAL PORT
       dxparity check [OPTIONS] ORIGINAL_VS ORIGINAL_PS PORT [PORT_PS]
       dxparity check [OPTIONS] ORIGINALS/ PORTS/
       dxparity check [OPTIONS] CASE...
       dxparity check [OPTIONS] [dxparity.toml]
       dxparity check [OPTIONS] --against REVISION PATH...",
    args_override_self = true,
    after_help = "Examples:
  dxparity check original.cso port.hlsl             two shaders, on generated inputs
  dxparity check dumped/ ports/                     two folders, paired by name or hash
  dxparity check                                    the project that dxparity.toml describes
  dxparity check --against main shaders/            the shaders that have changed, against their past
  dxparity check corpus/dust corpus/plane --out out cases, with pictures and reports
  dxparity check corpus/dust --port clamped         one of a case's ports
  dxparity check corpus/dust --port mine.wgsl       your own file in its place

Exit codes: 0 equal, 1 different, 2 error, 3 inconclusive."
)]
pub struct Args {
    /// Case files and folders that hold them; or an original and its port; or a folder of each
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Check each shader whose source or includes have changed against itself at this git revision
    #[arg(long, value_name = "REVISION")]
    against: Option<String>,
    /// Check only this port of a case, whatever the case expects of it. Several files make one port
    #[arg(long, value_name = "NAME|FILE")]
    port: Vec<String>,
    /// Also check the ports of a case that run on request
    #[arg(long, conflicts_with = "port")]
    all_ports: bool,
    /// The seed of generated inputs and mutants
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Let differences decide that need NaN, infinite or denormal inputs, or an overflow or underflow
    #[arg(long)]
    strict: bool,
    /// Pass only ports that are proved equal; one that is only tested is inconclusive
    #[arg(long)]
    proof: bool,
    /// Also try generated values in a case, through its wiring, where a port is not proved
    #[arg(long)]
    generate: bool,
    /// Plant small faults in the original, and list those that these inputs would miss
    #[arg(long)]
    mutants: bool,
    /// Search and explain each shader for this long, such as 10 or 2m. A verdict that was reached stands
    #[arg(long, value_name = "SECONDS", value_parser = super::duration)]
    time: Option<Duration>,
    /// Give the verdict and the failing input, but do not look for the cause
    #[arg(long)]
    no_explain: bool,
    #[command(flatten)]
    device: DeviceArgs,
    #[command(flatten)]
    reports: ReportArgs,
    #[command(flatten)]
    pair: pair::PairArgs,
    #[command(flatten)]
    folders: folders::FolderArgs,
    #[command(flatten)]
    project: project::ProjectArgs,
}

/// What the paths stand for.
enum Subject<'a> {
    Cases(Vec<Result<PathBuf, CaseReport>>),
    Pair(Vec<[&'a Path; 2]>),
    Folders(&'a Path, &'a Path),
    Project,
    Past(&'a str),
}

impl Args {
    pub fn run(self, console: Console) -> Outcome {
        if self.folders.worker {
            workers::work(&self, &LazyEngine::new(self.device.options(), false))?;
            return Ok(Verdict::Equal);
        }
        project::adopt(self)?.check(console)
    }

    fn check(self, console: Console) -> Outcome {
        let subject = self.subject()?;
        if !matches!(subject, Subject::Cases(_)) {
            runtime::favour_compile_time();
        }
        let engine = LazyEngine::new(self.device.options(), matches!(subject, Subject::Pair(_)));
        let mut progress = Progress::new(self.reports.start()?);
        let mut unpaired = Vec::new();
        match subject {
            Subject::Cases(cases) => self.check_cases(engine.get()?, cases, &mut progress)?,
            Subject::Pair(stages) => {
                progress.show_if_slow();
                let report = project::check_pair(&self, &engine, &stages)?;
                progress.add(CaseReport { command: own_command(), ..report })?;
            }
            Subject::Folders(originals, ports) => {
                unpaired = folders::check(&self, Some(originals), ports, &mut progress)?;
            }
            Subject::Project => unpaired = folders::check_project(&self, &mut progress)?,
            Subject::Past(revision) => unpaired = against::check(&self, revision, &mut progress)?,
        }
        let device = progress.device.take().or(engine.identity());
        let (cases, reports) = progress.finish();
        let report = Report { unpaired, ..Report::new(own_command(), device, self.seed, cases) };
        let written = match engine.is_lost() {
            true => Err(format!("{}. No report was written", runtime::Error::Lost).into()),
            false => reports.finish(&report),
        };
        console.salvage(written, Summary(&report))?;
        console.report(report.verdict(), &report, format_args!("{:#}", Summary(&report)))
    }

    fn subject(&self) -> Fallible<Subject<'_>> {
        let is_shader = |path: &Path| !path.is_dir() && !case::is_case_file(path);
        let holds_no_case = |path: &Path| {
            case::find(path).is_ok_and(|cases| cases.iter().all(|case| self.is_replay(case, path)))
        };
        let subject = match &self.paths[..] {
            _ if let Some(revision) = &self.against => Subject::Past(revision),
            [] => Subject::Project,
            paths
                if paths.iter().all(|path| is_shader(path))
                    && let Some(stages) = pair::stages(paths) =>
            {
                Subject::Pair(stages)
            }
            [originals, ports] if holds_no_case(originals) && holds_no_case(ports) => {
                Subject::Folders(originals, ports)
            }
            paths => {
                if let Some(shader) = paths.iter().find(|path| path.is_file() && is_shader(path)) {
                    return Err(format!(
                        "{} is not a case file (.toml); give `ORIGINAL PORT`, or `CASE --port FILE`",
                        shader.display()
                    )
                    .into());
                }
                Subject::Cases(paths.iter().flat_map(|path| cases_at(path)).collect())
            }
        };
        match subject {
            Subject::Cases(_) if self.pair != pair::PairArgs::default() => {
                Err("the options for compiling, binding and pinning apply to bare shaders; a case states them in its file".into())
            }
            Subject::Pair(..) | Subject::Folders(..) | Subject::Project | Subject::Past(_) if self.ports() != Ports::Usual => {
                Err("--port and --all-ports choose among the ports of a case file, and none was given".into())
            }
            Subject::Pair(..) | Subject::Folders(..) | Subject::Project | Subject::Past(_) if self.generate => {
                Err("--generate frees the values of a case file, and none was given; bare shaders always get generated inputs".into())
            }
            subject => Ok(subject),
        }
    }

    /// Whether a case that was found in `folder` lies in a folder of reports within it.
    fn is_replay(&self, case: &Path, folder: &Path) -> bool {
        let out = self.reports.out.as_ref().and_then(|out| out.canonicalize().ok());
        let mut between = case.ancestors().take_while(|ancestor| *ancestor != folder);
        out.is_some() && between.any(|ancestor| ancestor.canonicalize().ok() == out)
    }

    fn policy(&self) -> Policy {
        Policy { strict: self.strict, proof: self.proof, ..Policy::default() }
    }

    fn ports(&self) -> Ports {
        Ports::new(&self.port, self.all_ports)
    }

    fn check_cases(
        &self,
        engine: &Engine,
        cases: Vec<Result<PathBuf, CaseReport>>,
        progress: &mut Progress,
    ) -> Fallible<()> {
        let options = case::Options {
            ports: self.ports(),
            pictures: self.reports.wants_pictures(),
            mutants: self.mutants.then_some(self.seed),
            generate: self.generate.then_some(self.seed),
            policy: self.policy(),
            skips_explanations: self.no_explain,
            skips_proofs: false,
            time: self.time,
        };
        progress.expect(cases.len());
        cases.into_iter().try_for_each(|found| {
            progress.add(
                found.map_or_else(|failed| failed, |path| case::check(engine, &path, &options)),
            )
        })
    }
}

/// The cases that a path stands for, or a report of why it stands for none.
pub fn cases_at(path: &Path) -> Vec<Result<PathBuf, CaseReport>> {
    let name = path.display().to_string();
    let error = match case::find(path) {
        Ok(cases) if !cases.is_empty() => return cases.into_iter().map(Ok).collect(),
        Ok(_) => format!("{name} holds no case file; `dxparity init` writes one"),
        Err(error) => error.to_string(),
    };
    vec![Err(CaseReport::failed(name, error))]
}
