//! How often an explanation names a planted fault, and how long explaining takes.
//!
//! Faults are drawn uniformly from all that the corpus's originals can have. Each faulty shader is
//! held against the sound one, and every fourth, as the original, against the case's first port.
//! `cargo bench --bench explain -- 100` stops after 100 caught faults instead of 500, and skips
//! the timing of the corpus's wrong ports.

use casefile::{Case, Expect, Setup, Side, Tolerance};
use rand::{SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use shaders::Shader;
use std::{
    collections::BTreeSet,
    error::Error,
    path::Path,
    sync::{Arc, LazyLock},
    time::Instant,
};
use verify::{
    engine::Engine,
    explain::{Explanation, explain},
    judge::{self, Observed, Trial},
    mutate::{Mutation, mutations},
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Stated tolerances spare each fault the nudged runs. A copy of the original is held to nearly
/// its bits, and a port to what the right ones meet.
const COPY: Tolerance = Tolerance { absolute: 0.0, relative: 0.0, ulps: 16 };
const PORT: Tolerance = Tolerance { absolute: 1e-3, relative: 1e-3, ulps: 0 };

/// The first run of a case.
struct Subject {
    original: Observed,
    port: Observed,
}

#[derive(Default)]
struct Tally {
    /// The faults that were the first, second and third suspect, and those that were none.
    ranks: [usize; 4],
    seconds: Vec<f64>,
}

fn main() -> Result<()> {
    let wanted = std::env::args().find_map(|it| it.parse().ok());
    let engine = Engine::new(runtime::Device::open(&runtime::Options::default())?);
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus");
    let files = walkdir::WalkDir::new(corpus).sort_by_file_name().into_iter().flatten();
    let mut subjects = Vec::new();
    for file in files.filter(|it| it.file_name() == "case.toml") {
        let case = Case::load(file.path())?;
        let original = observe(&engine, stated(case.resolve(0, Side::Original)?, COPY))?;
        let port = observe(&engine, case.resolve(0, Side::Port(0))?)?;
        for (index, wrong) in case
            .ports
            .iter()
            .enumerate()
            .filter(|it| wanted.is_none() && it.1.expect == Expect::Different)
        {
            let seconds = time_wrong_port(&engine, &case, index)?.ok_or("a wrong port is equal")?;
            println!("{seconds:5.2} s to explain {} of {}", wrong.name, case.name);
        }
        subjects.push(Subject { original, port });
    }

    let (mut faults, mut seen) = (Vec::new(), BTreeSet::new());
    for subject in &subjects {
        let stages = subject.original.setup.scene.stages();
        for shader in stages.map(|it| &it.shader).filter(|it| seen.insert(it.sha256())) {
            let all = shader.dxbc().map(mutations).unwrap_or_default();
            faults.extend(all.into_iter().map(|mutation| (subject, shader, mutation)));
        }
    }
    faults.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(0));
    println!("{} faults in {} shaders", faults.len(), seen.len());

    let [mut copies, mut ports] = [Tally::default(), Tally::default()];
    for (subject, shader, mutation) in faults {
        if copies.seconds.len() == wanted.unwrap_or(500) {
            break;
        }
        let mut faulty = observe(&engine, planted(&subject.original.setup, shader, &mutation)?)?;
        let fault = (&**shader, &mutation);
        if copies.add(&engine, Trial { original: &subject.original, port: &faulty }, fault)?
            && copies.seconds.len() % 4 == 0
        {
            faulty.setup = Arc::new(stated(Setup::clone(&faulty.setup), PORT));
            ports.add(&engine, Trial { original: &faulty, port: &subject.port }, fault)?;
            if copies.seconds.len() % 100 == 0 {
                copies.print("against bytecode");
                ports.print("against a port");
            }
        }
    }
    Ok(())
}

/// The time that explaining adds to a check, with its pipelines still to be compiled.
fn time_wrong_port(engine: &Engine, case: &Case, port: usize) -> Result<Option<f64>> {
    for run in 0..case.runs.len() {
        let original = &observe(engine, case.resolve(run, Side::Original)?)?;
        let trial =
            Trial { original, port: &observe(engine, case.resolve(run, Side::Port(port))?)? };
        if let Some((_, seconds)) = timed_explanation(engine, trial)? {
            return Ok(Some(seconds));
        }
    }
    Ok(None)
}

/// The explanation of a trial that differs, and the seconds that it took.
fn timed_explanation(engine: &Engine, trial: Trial) -> Result<Option<(Explanation, f64)>> {
    let ruling = judge::judge(engine, &[trial], &judge::Options::default())?.remove(0);
    let start = seconds_used();
    Ok(ruling.differs().then(|| (explain(engine, &trial, &ruling), seconds_used() - start)))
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

impl Tally {
    /// Explains a trial if it differs, and returns whether it does.
    fn add(&mut self, engine: &Engine, trial: Trial, fault: (&Shader, &Mutation)) -> Result<bool> {
        let Some((explanation, seconds)) = timed_explanation(engine, trial)? else {
            return Ok(false);
        };
        self.seconds.push(seconds);
        let rank = rank(&explanation, fault);
        self.ranks[rank.unwrap_or(3)] += 1;
        if rank.is_none() {
            eprintln!("not named: {}", fault.1);
        }
        Ok(true)
    }

    fn print(&mut self, name: &str) {
        self.seconds.sort_by(f64::total_cmp);
        let (Some(slowest), count) = (self.seconds.last(), self.seconds.len()) else { return };
        let share = |places: usize| {
            100.0 * self.ranks[..places].iter().sum::<usize>() as f64 / count as f64
        };
        println!(
            "{name}: {count} caught, {:.1}% named first, {:.1}% among the first three; \
             explained in {:.2} s (median), {slowest:.2} s at most",
            share(1),
            share(3),
            self.seconds[count / 2],
        );
    }
}

fn rank(explanation: &Explanation, (shader, mutation): (&Shader, &Mutation)) -> Option<usize> {
    explanation.suspects.iter().position(|suspect| {
        let mut codes = suspect.original.iter().chain(&suspect.port).map(|it| &it.code);
        codes.any(|code| {
            code.shader == shader.name() && code.instruction == Some(mutation.instruction)
        })
    })
}
