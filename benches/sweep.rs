//! Sweeping all 65,536 halves of Dust's angle at 64×64, beside a baseline that reuses its pipelines
//! and buffers but submits, waits for and reads back each draw on its own. Then vertex outputs
//! alone, with the peak memory. `DXPARITY_DEVICE` picks the device. Run it in the project's root.

use casefile::{Case, Side};
use d3d11::{Bytes, Contents, Scalar};
use diff::Comparison;
use runtime::{Device, Job};
use std::{error::Error, fs, hint::black_box, path::Path, time::Instant};
use verify::{
    Verdict,
    case::Ports,
    engine::Engine,
    sweep::{self, Effort, Options},
};

type Fallible<T> = Result<T, Box<dyn Error>>;

const ROUNDS: usize = 3;
/// The baseline draws every nth half.
const BASELINE_STEP: usize = 8;

fn main() -> Fallible<()> {
    let selector = std::env::var("DXPARITY_DEVICE").ok();
    let engine = Engine::new(Device::open(&runtime::Options { selector, ..Default::default() })?);
    let folder = tempfile::tempdir()?;
    let (path, dust) =
        (folder.path().join("case.toml"), fs::canonicalize("corpus/dust/case.toml")?);
    let text = format!(
        "version = 1
         extends = {dust:?}
         textures.scene.size = [64, 64]
         [sweeps.records]
         run = 'tint-1,angle-0'
         together = true
         vary.'particle.POSITION1.x' = {{ min = 0, max = 6.28 }}
         vary.'particle.POSITION0.w' = {{ min = 0.5, max = 2 }}"
    );
    fs::write(&path, text)?;
    println!("{}", engine.device().identity());

    let options = |name: &str| Options {
        ports: Ports::Picked(vec!["wgsl".into()]),
        only: vec![name.into()],
        ..Options::default()
    };
    for trials in [10_000, 100_000, 1_000_000, 10_000_000] {
        let options =
            Options { effort: Effort::Vertices, trials: Some(trials), ..options("records") };
        let rate = swept(&engine, &path, &options)?;
        println!(
            "vertex outputs of {trials:>8} records {rate:>10.0} records/s, peak {}",
            peak_memory()
        );
    }
    let (mut single, mut batched) = (0f64, 0f64);
    for _ in 0..ROUNDS {
        single = single.max(baseline(engine.device(), &Case::load(&path)?)?);
        batched = batched.max(swept(&engine, &path, &options("angle"))?);
    }
    println!("one submission for each draw {single:>10.0} comparisons/s");
    println!(
        "sweep                        {batched:>10.0} comparisons/s, {:.1} times",
        batched / single
    );
    Ok(())
}

/// Trials a second, from loading the case to the report.
fn swept(engine: &Engine, path: &Path, options: &Options) -> Fallible<f64> {
    let start = Instant::now();
    let report = sweep::run(engine, path, options, &())?;
    assert_eq!(report.verdict(), Verdict::Equal, "{:#?}", report.sweeps[0].claims);
    Ok(report.sweeps[0].trials as f64 / start.elapsed().as_secs_f64())
}

/// Comparisons a second. Loading and compiling are not timed.
fn baseline(device: &Device, case: &Case) -> Fallible<f64> {
    let sweep = case.sweeps()?.remove(0);
    let mut sides = Vec::new();
    for side in [Side::Original, case.side("wgsl")?] {
        let setup = case.resolve(sweep.run, side)?;
        let particle = setup.resource("particle").ok_or("Dust has one particle")?;
        let (scene, read) = (shaders::lower(&setup.scene)?, [setup.outputs[0].resource]);
        device.run(&[Job { scene: &scene, read: &read }])?;
        sides.push((scene, particle, read));
    }
    let (halves, start) = ((0..1 << 16).step_by(BASELINE_STEP), Instant::now());
    for half in halves.clone() {
        let mut pictures = Vec::new();
        for (scene, particle, read) in &mut sides {
            let contents = &mut scene.resources[particle.0].contents;
            let mut record = contents.bytes().to_vec();
            sweep.variables[0].component.set(&mut record, half as u64);
            *contents = Contents::Buffer(Bytes::from(&record[..]));
            pictures.push(device.run(&[Job { scene, read }])?.remove(0).remove(0));
        }
        let [original, port] = [0, 1].map(|side| pictures[side].words().as_chunks().0);
        black_box(
            original == port
                || Comparison::new(Scalar::Float, 64, original, port).statistics().is_identical(),
        );
    }
    Ok(halves.len() as f64 / start.elapsed().as_secs_f64())
}

/// The process's largest resident size so far, where the system says.
fn peak_memory() -> String {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    peak.map_or("unknown", str::trim).into()
}
