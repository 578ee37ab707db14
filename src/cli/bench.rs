//! `dxparity bench`.

use super::{
    Outcome,
    check::cases_at,
    devices::DeviceArgs,
    output::{Console, Writer},
};
use dxparity::report::bench::{Against, Summary};
use indicatif::{ProgressBar, ProgressIterator};
use runtime::{Clock, Device};
use std::{path::PathBuf, time::Duration};
use verify::{
    bench::{self, Baseline, Comparable, Platform},
    case::Ports,
    engine::Engine,
};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  dxparity bench corpus/dust corpus/plane --save baseline.json
  dxparity bench corpus/dust corpus/plane --baseline baseline.json

Exit codes: 0 equal and as in the baseline, 1 different or changed, 2 error, 3 inconclusive, not comparable or too noisy to tell.")]
pub struct Args {
    /// Case files, and folders that hold them
    #[arg(required = true, value_name = "CASE")]
    paths: Vec<PathBuf>,
    /// Write the results to this file, as a baseline
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Compare the results with this baseline
    #[arg(long, visible_alias = "compare", value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Bench only this port, as in `check`. By default, all that are not expected to differ
    #[arg(long, value_name = "NAME|FILE")]
    port: Vec<String>,
    /// Time only this run. May be repeated
    #[arg(long, value_name = "NAME")]
    run: Vec<String>,
    /// The slowdown that still passes
    #[arg(long, value_name = "PERCENT", default_value = "10", value_parser = percent)]
    threshold: f64,
    /// How long each port may be timed, if its timing does not settle sooner
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = seconds)]
    time: Duration,
    #[command(flatten)]
    device: DeviceArgs,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    let number = number.filter(|number: &f64| number.is_finite() && *number > 0.0);
    number.map(|number| number / 100.0).ok_or("give a percentage above 0")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|number| Duration::try_from_secs_f64(number).ok());
    time.ok_or("give a number of seconds, 0 or more")
}

impl Args {
    pub fn run(self, console: Console) -> Outcome {
        let baseline = self.baseline.as_deref().map(Baseline::read).transpose()?;
        let writer = Writer::protecting(&self.baseline);
        self.check_destination(&writer)?;
        let options = runtime::Options { clock: Clock::Processor, ..self.device.options() };
        let engine = Engine::new(Device::open(&options)?);
        let mut summary = self.measure(&engine);
        if let Some(baseline) = baseline {
            let comparable = Comparable::between(&baseline.platform, &summary.platform);
            for entry in &mut summary.ports {
                entry.comparison = baseline.compare(&entry.record, comparable, self.threshold);
            }
            summary.baseline = Some(Against { platform: baseline.platform, comparable });
        }
        // A baseline with holes must not replace a whole one.
        if let Some(path) = self.save.filter(|_| summary.errors.is_empty()) {
            let records = summary.ports.iter().map(|entry| entry.record.clone()).collect();
            let baseline = Baseline::new(summary.platform.clone(), records);
            let text = serde_json::to_string_pretty(&baseline)? + "\n";
            writer.write(&path, text)?;
            summary.saved = Some(path.display().to_string());
        }
        console.report(summary.verdict(), &summary, &summary)
    }

    /// Only a baseline is ever replaced, so no input of any case can be.
    fn check_destination(&self, writer: &Writer) -> Result<(), String> {
        let Some(path) = &self.save else { return Ok(()) };
        let real = writer.check(path).map_err(|error| error.to_string())?;
        if !real.metadata().is_ok_and(|file| file.len() > 0) {
            return Ok(());
        }
        match Baseline::read(&real) {
            Ok(_) | Err(bench::BaselineError::Version(..)) => Ok(()),
            Err(_) => Err(format!(
                "{} exists and is not a baseline; delete it, or choose another file for --save",
                path.display()
            )),
        }
    }

    fn measure(&self, engine: &Engine) -> Summary {
        let ports =
            if self.port.is_empty() { Ports::Usual } else { Ports::Picked(self.port.clone()) };
        let options = bench::Options { ports, runs: self.run.clone(), time_limit: self.time };
        let mut summary = Summary::new(Platform::of(engine.device().identity()));
        let cases: Vec<_> = self.paths.iter().flat_map(|path| cases_at(path)).collect();
        let bar =
            ProgressBar::new(cases.len() as u64).with_finish(indicatif::ProgressFinish::AndClear);
        for found in cases.into_iter().progress_with(bar.clone()) {
            let added = found.map_err(|failed| failed.error.unwrap_or_default()).and_then(|path| {
                let within = |error: String| format!("{}: {error}", path.display());
                let measured = bench::measure(engine, &path, &options);
                summary.add(measured.map_err(|error| within(error.to_string()))?).map_err(within)
            });
            if let Err(error) = added {
                bar.suspend(|| Console::complain(&error));
                summary.errors.push(error);
            }
        }
        if summary.ports.is_empty() && summary.errors.is_empty() {
            let error = "no port was benched; --port picks one that is left out by default";
            Console::complain(error);
            summary.errors.push(error.into());
        }
        summary
    }
}
