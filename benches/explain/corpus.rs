//! The corpus: its wrong ports, and faults drawn uniformly from all that its originals can have.

use crate::{Result, tally::Tally};
use casefile::{Case, Expect, Setup, Side, Tolerance};
use rand::{SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use shaders::Shader;
use std::{
    collections::BTreeSet,
    path::Path,
    sync::{Arc, LazyLock},
    time::Instant,
};
use verify::{
    engine::Engine,
    explain::explain,
    judge::{self, Observed, Ruling, Trial},
    mutate::{Mutation, mutations},
};

/// Stated tolerances spare each fault the nudged runs. A copy of the original is held to nearly
/// its bits, and a port to what the right ones meet.
const COPY: Tolerance = Tolerance { absolute: 0.0, relative: 0.0, ulps: 16 };
const PORT: Tolerance = Tolerance { absolute: 1e-3, relative: 1e-3, ulps: 0 };

pub fn against_copies(engine: &Engine, seed: u64, tally: &mut Tally) -> Result<()> {
    measure(engine, Side::Original, COPY, seed, tally)
}

pub fn against_ports(engine: &Engine, seed: u64, tally: &mut Tally) -> Result<()> {
    measure(engine, Side::Port(0), PORT, seed, tally)
}

/// Holds faulty originals against a `sound` side, in the first run of each case.
fn measure(
    engine: &Engine,
    sound: Side,
    tolerance: Tolerance,
    seed: u64,
    tally: &mut Tally,
) -> Result<()> {
    let mut subjects = Vec::new();
    for case in cases()? {
        let original = stated(case.resolve(0, Side::Original)?, tolerance);
        subjects.push((original, observe(engine, case.resolve(0, sound)?)?, case.name));
    }
    let (mut faults, mut seen) = (Vec::new(), BTreeSet::new());
    for subject @ (original, ..) in &subjects {
        let shaders = original.scene.stages().map(|it| &it.shader);
        for shader in shaders.filter(|it| seen.insert(it.sha256())) {
            let all = shader.dxbc().map(mutations).unwrap_or_default();
            faults.extend(all.into_iter().map(|mutation| (subject, shader, mutation)));
        }
    }
    faults.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
    for ((original, port, name), shader, fault) in faults {
        if tally.is_full() {
            break;
        }
        let trial = Trial { original: &observe(engine, planted(original, shader, &fault)?)?, port };
        let Some(ruling) = difference(engine, trial)? else { continue };
        let explanation = explain(engine, &trial, &ruling);
        tally.add(name, format!("{}: {fault}", shader.name()), &explanation, |[code, _]| {
            code.is_some_and(|it| {
                it.shader == shader.name() && it.instruction == Some(fault.instruction)
            })
        });
    }
    Ok(())
}

/// Prints the time that explaining adds to the check of each wrong port, on a device of its own.
pub fn time_wrong_ports() -> Result<()> {
    for case in cases()? {
        let ports = case.ports.iter().enumerate();
        for (index, port) in ports.filter(|it| it.1.expect == Expect::Different) {
            let [passed, used] = time(&crate::engine()?, &case, index)?;
            println!(
                "{passed:5.2} s, {used:5.2} s of processor time: {} of {}",
                port.name, case.name
            );
        }
    }
    Ok(())
}

fn time(engine: &Engine, case: &Case, port: usize) -> Result<[f64; 2]> {
    for run in 0..case.runs.len() {
        let original = &observe(engine, case.resolve(run, Side::Original)?)?;
        let trial =
            Trial { original, port: &observe(engine, case.resolve(run, Side::Port(port))?)? };
        if let Some(ruling) = difference(engine, trial)? {
            let (start, used) = (Instant::now(), seconds_used());
            explain(engine, &trial, &ruling);
            return Ok([start.elapsed().as_secs_f64(), seconds_used() - used]);
        }
    }
    Err("a wrong port is equal".into())
}

fn cases() -> Result<Vec<Case>> {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus");
    let files = walkdir::WalkDir::new(corpus).sort_by_file_name().into_iter().flatten();
    files.filter(|it| it.file_name() == "case.toml").map(|it| Ok(Case::load(it.path())?)).collect()
}

/// The ruling of a trial that differs.
fn difference(engine: &Engine, trial: Trial) -> Result<Option<Ruling>> {
    Ok(judge::judge(engine, &[trial], &judge::Options::default())?.pop().filter(Ruling::differs))
}

/// The processor time of all threads where Linux tells it, and else the time that has passed.
fn seconds_used() -> f64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    let hundredths = std::fs::read_to_string("/proc/self/stat").ok().and_then(|line| {
        let fields = line.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
        fields.map(|it| it.parse::<f64>().ok()).sum::<Option<f64>>()
    });
    hundredths.map_or_else(|| START.elapsed().as_secs_f64(), |it| it / 100.0)
}

fn observe(engine: &Engine, setup: Setup) -> Result<Observed> {
    Ok(judge::observe(engine, [setup], &judge::Options::default())?.remove(0))
}

fn stated(mut setup: Setup, tolerance: Tolerance) -> Setup {
    for output in &mut setup.outputs {
        (output.tolerance, output.alpha_tolerance) = (Some(tolerance), Some(tolerance));
    }
    setup.vertex_outputs.iter_mut().for_each(|it| it.tolerance = Some(tolerance));
    setup
}

fn planted(sound: &Setup, shader: &Shader, mutation: &Mutation) -> Result<Setup> {
    let dxbc = mutation.apply(shader.dxbc().ok_or("the original is not bytecode")?);
    let faulty = Arc::new(Shader::from_dxbc(shader.name(), dxbc)?);
    let mut setup = sound.clone();
    let stages = setup.scene.passes.iter_mut().flat_map(|pass| pass.stages_mut());
    stages
        .filter(|it| it.shader.sha256() == shader.sha256())
        .for_each(|it| it.shader = faulty.clone());
    Ok(setup)
}
