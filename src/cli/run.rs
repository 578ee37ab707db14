//! `dxparity run`.

use super::{Outcome, devices::DeviceArgs, output::Console, source::SourceArgs};
use casefile::{Case, Side};
use dxparity::report::terminal::RunSummary;
use shaders::Shader;
use std::path::{Path, PathBuf};
use verify::{
    Verdict,
    assignment::Assignment,
    case,
    engine::Engine,
    run::{Error, Focus, Job},
};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  dxparity run shader.cso --set \"cb0[2]=1.5,0x3f800000,7u,-3i\" --pixel 0,0
  dxparity run shader.cso --set tint=1,0.5,0 --set TEXCOORD0=0.25,0.75 --trace
  dxparity run corpus/dust --engine cpu --pixel 256,256
  dxparity run corpus/dust --port clamped --set opacity=1 --vertex 0

A shader runs alone with zero in everything that is not set.
Exit codes: 0 it ran, 2 error, 3 a loop did not end, or the device cannot give Direct3D's answer.")]
pub struct Args {
    /// A shader in any language, or a case file or its folder
    #[arg(value_name = "SHADER|CASE")]
    path: PathBuf,
    /// What runs the shaders [default: vulkan, or cpu to trace bytecode]
    #[arg(long, value_enum, ignore_case = true)]
    engine: Option<EngineKind>,
    /// Set a register, member, input, or value of a case: 'cb0[2]=1.5,0x3f800000,7u,-3i'
    #[arg(long, value_name = "NAME=NUMBERS")]
    set: Vec<Assignment>,
    /// Show this pixel, or this thread of a dispatch
    #[arg(long, value_name = "X,Y", value_parser = |text: &str| pair(text, None))]
    pixel: Option<[u32; 2]>,
    /// Show this vertex of a case's draws, counted from 0
    #[arg(long, value_name = "N[,INSTANCE]", value_parser = |text: &str| pair(text, Some("0")))]
    vertex: Option<[u32; 2]>,
    /// List each instruction that the pixel, thread or vertex executes, with its values
    #[arg(long)]
    trace: bool,
    /// Run this port of a case instead of the original
    #[arg(long, value_name = "NAME|FILE")]
    port: Option<String>,
    /// The run of a case [default: the first]
    #[arg(long, value_name = "NAME")]
    run: Option<String>,
    #[command(flatten)]
    device: DeviceArgs,
    #[command(flatten)]
    source: SourceArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum EngineKind {
    /// The Vulkan device, through the lifter
    Vulkan,
    /// The interpreter, which also finds undefined values, races and the first NaN
    Cpu,
}

impl Args {
    pub fn run(self, console: Console) -> Outcome {
        let focus = Focus { pixel: self.pixel, vertex: self.vertex, trace: self.trace };
        let job = if self.path.is_dir() || case::is_case_file(&self.path) {
            if self.source != SourceArgs::default() {
                return Err("a case says itself how its shaders are compiled and bound".into());
            }
            self.case(focus)?
        } else if self.port.is_some() || self.run.is_some() {
            return Err(format!("--port and --run need a case, not {}", self.path.display()).into());
        } else {
            let shader = Shader::load(&self.source.source(&self.path))?;
            shader.warnings().iter().for_each(|warning| eprintln!("warning: {warning}"));
            Job::of_shader(shader, &self.set, focus)?
        };
        let default =
            if self.trace && job.is_bytecode() { EngineKind::Cpu } else { EngineKind::Vulkan };
        let result = match self.engine.unwrap_or(default) {
            EngineKind::Cpu => job.on_cpu(&|| self.device.open()),
            EngineKind::Vulkan => job.on_vulkan(&Engine::new(self.device.open()?)),
        };
        match result {
            Ok(report) => console.report(report.verdict(), &report, RunSummary(&report)),
            Err(error) if error.is_inconclusive() => {
                let body = serde_json::json!({ "reason": error.to_string() });
                console.report(
                    Verdict::Inconclusive,
                    &body,
                    format_args!("inconclusive: {error}\n"),
                )
            }
            Err(error) => Err(error.into()),
        }
    }

    fn case(&self, focus: Focus) -> Result<Job, Error> {
        let mut case = Case::load(&self.path)?;
        let run = self.run.as_ref().map_or(Ok(0), |name| case.run(name))?;
        let side = match &self.port {
            None => Side::Original,
            Some(file) if case.side(file).is_err() && Path::new(file).is_file() => {
                case.add_port(&[file.into()])?
            }
            Some(name) => case.side(name)?,
        };
        Job::of_case(&case, (run, side), &self.set, focus)
    }
}

/// Two whole numbers, of which the second may have a default.
fn pair(text: &str, default: Option<&str>) -> Result<[u32; 2], &'static str> {
    let (first, second) = text.split_once(',').map_or((text, default), |(a, b)| (a, Some(b)));
    let number = |text: &str| text.trim().parse().ok();
    let pair = number(first).zip(second.and_then(number));
    pair.map(Into::into).ok_or("expected whole numbers from 0, such as 12,34")
}
