//! `dxparity sweep`.

use super::{
    Fallible, Outcome,
    devices::DeviceArgs,
    output::{Console, Writer},
    reports::{ReportArgs, Reports, own_command},
};
use dxparity::report::{Document, redact_run, terminal::SweepSummary};
use indicatif::{ProgressBar, ProgressStyle};
use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};
use verify::{
    case::Ports,
    engine::Engine,
    sweep::{self, Effort, Monitor, Options, Shard, SweepReport},
};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  dxparity sweep corpus/dust                        the sweeps that the case declares
  dxparity sweep corpus/dust --port clamped         where one port differs, and its simplest failure
  dxparity sweep corpus/dust --vary opacity=0..1 --only vary
  dxparity sweep corpus/plane --shard 2/8 --json > 2.json
  dxparity sweep --merge 1.json 2.json ...          one report from those of all shards

A DOMAIN is `all` (up to 16 bits), `special`, `1,2,3`, `0..6.28` or `log:1..1e6`.
Ctrl-C stops early, and keeps what was found.")]
pub struct Args {
    /// A case file, or its folder
    #[arg(required_unless_present = "merge")]
    case: Option<PathBuf>,
    /// Sweep only this port, whatever the case expects of it. Several files make one port
    #[arg(long, value_name = "NAME|FILE")]
    port: Vec<String>,
    /// Also sweep the ports that run on request
    #[arg(long, conflicts_with = "port")]
    all_ports: bool,
    /// Make only the sweep with this name
    #[arg(long, value_name = "SWEEP")]
    only: Vec<String>,
    /// Give a field or value a domain. One that the case does not sweep joins a new sweep, `vary`
    #[arg(long, value_name = "NAME=DOMAIN")]
    vary: Vec<String>,
    /// Vary the variables of `vary` all at once, as well as one at a time
    #[arg(long, requires = "vary")]
    together: bool,
    /// The run that `vary` starts from [default: the first that uses its variables]
    #[arg(long, requires = "vary")]
    run: Option<String>,
    /// The seed of the random trials
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The random trials of each sweep [default: 2048, or as many as --time allows]
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..))]
    trials: Option<u64>,
    /// Stop making random trials after this long, such as 90, 30s, 5m or 1h
    #[arg(long, value_parser = super::duration)]
    time: Option<Duration>,
    /// Screen trials on targets of at most this width and height
    #[arg(long, default_value_t = 64, value_parser = clap::value_parser!(u32).range(1..=16384))]
    size: u32,
    /// Screen trials at the case's own size
    #[arg(long, conflicts_with = "size")]
    full_size: bool,
    /// Compare vertex outputs alone, which is far faster
    #[arg(long, conflicts_with_all = ["size", "full_size"])]
    vertices_only: bool,
    /// Make only part I of N of the trials
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Where failures are saved, and looked for [default: `failures` beside the case]
    #[arg(long, value_name = "DIR")]
    failures: Option<PathBuf>,
    /// Join the --json reports of all shards instead of sweeping
    #[arg(long, value_name = "REPORT", num_args = 1.., conflicts_with_all = ["case", "shard", "vary", "port", "only"])]
    merge: Vec<PathBuf>,
    #[command(flatten)]
    device: DeviceArgs,
    #[command(flatten)]
    reports: ReportArgs,
}

impl Args {
    pub fn run(self, console: Console) -> Outcome {
        let files = self.reports.start()?;
        let mut report = match &self.case {
            Some(case) => self.sweep(case)?,
            None => {
                SweepReport::merge(self.merge.iter().map(|it| read(it)).collect::<Fallible<_>>()?)?
            }
        };
        report.command = own_command();
        if self.reports.private {
            let claims = report.sweeps.iter_mut().flat_map(|sweep| &mut sweep.claims);
            claims.filter_map(|it| it.failure.as_mut()).for_each(|it| redact_run(&mut it.evidence));
        }
        // A merged report names the files that its shards wrote.
        let saved = if self.merge.is_empty() { save_failures(&mut report) } else { Ok(()) };
        console.salvage(self.write(files, &report).and(saved), SweepSummary(&report))?;
        console.report(report.verdict(), &report, format_args!("{:#}", SweepSummary(&report)))
    }

    fn sweep(&self, case: &Path) -> Fallible<SweepReport> {
        let options = Options {
            ports: Ports::new(&self.port, self.all_ports),
            only: self.only.clone(),
            vary: self.vary.clone(),
            together: self.together,
            run: self.run.clone(),
            effort: match (self.vertices_only, self.full_size) {
                (true, _) => Effort::Vertices,
                (_, true) => Effort::Full,
                _ => Effort::Reduced(self.size),
            },
            seed: self.seed,
            trials: self.trials,
            time: self.time,
            shard: self.shard.unwrap_or(Shard::WHOLE),
            failures: self.failures.clone(),
        };
        if case.is_dir() {
            for other in verify::case::beside(case)? {
                let (folder, other) = (case.display(), other.display());
                writeln!(
                    io::stderr(),
                    "note: {folder} stands for its case.toml; {other} is not swept"
                )
                .ok();
            }
        }
        let engine = Engine::new(self.device.open()?);
        let progress = Progress::start(self.time.is_some() && self.trials.is_none())?;
        let report = sweep::run(&engine, case, &options, &progress);
        progress.bar.finish_and_clear();
        Ok(report?)
    }

    fn write(&self, mut files: Reports, report: &SweepReport) -> Fallible<()> {
        let inputs = report.inputs.iter().map(|input| Path::new(&input.path));
        let writer = Writer::protecting(inputs.chain(self.merge.iter().map(PathBuf::as_path)));
        let mut common = dxparity::report::sweep::as_check(report);
        let merged = self.merge.iter().map(|path| verify::report::Input::read(path));
        common.cases[0].inputs.extend(merged.collect::<Result<Vec<_>, _>>()?);
        files.add(0, &mut common.cases[0])?;
        files.add_maps(report.sweeps.iter().flat_map(|sweep| &sweep.maps));
        let json = serde_json::to_string_pretty(&Document::new(report.verdict(), report))? + "\n";
        files.add_files(&writer, vec![("sweep.json".into(), json.into())])?;
        files.finish(&common)
    }
}

/// Writes the case of each failure. The report names only those that are there afterwards.
fn save_failures(report: &mut SweepReport) -> Fallible<()> {
    let writer = Writer::protecting(report.inputs.iter().map(|input| &input.path));
    let claims = report.sweeps.iter_mut().flat_map(|sweep| &mut sweep.claims);
    let mut result = Ok(());
    for saved in claims.filter_map(|claim| Some(&mut claim.failure.as_mut()?.saved)) {
        // A file is named after its text, so one that exists is this failure, perhaps edited since.
        if let Some(case) = saved.as_ref().filter(|case| !case.path.is_file())
            && let Err(error) = writer.write(&case.path, &case.text)
        {
            *saved = None;
            result = Err(format!("{error}; --failures names another folder").into());
        }
    }
    result
}

fn read(path: &Path) -> Fallible<SweepReport> {
    let document = serde_json::from_str::<Document<SweepReport>>(&shaders::read_text(path)?);
    let foreign = |error| format!("{} is not a report of `sweep --json`: {error}", path.display());
    Ok(document.map_err(foreign)?.body)
}

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// A bar on standard error, if that is a terminal.
struct Progress {
    bar: ProgressBar,
}

impl Progress {
    fn start(is_open_ended: bool) -> Fallible<Self> {
        // A second Ctrl-C does not wait, and ends with the code that shells give the signal.
        ctrlc::set_handler(|| {
            if INTERRUPTED.swap(true, Ordering::Relaxed) {
                std::process::exit(130);
            }
        })?;
        let template = match is_open_ended {
            true => "{spinner} {human_pos} trials in {elapsed}",
            false => "{wide_bar} {human_pos}/{human_len} trials, {eta} left",
        };
        Ok(Self {
            bar: ProgressBar::no_length().with_style(ProgressStyle::with_template(template)?),
        })
    }
}

impl Monitor for Progress {
    fn advance(&self, done: u64, planned: u64) {
        self.bar.set_length(planned);
        self.bar.set_position(done);
    }

    fn is_interrupted(&self) -> bool {
        INTERRUPTED.load(Ordering::Relaxed)
    }
}
