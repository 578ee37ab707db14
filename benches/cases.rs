//! `dxparity check` on the corpus as a whole process: warm time and peak memory, then ten times the
//! records, pixels and cases; and what a thousand cases leave behind. Needs Linux and GNU `time`.

use dxparity::{
    runtime,
    verify::{Verdict, case, engine::Engine},
};
use std::{error::Error, fs, path::Path, process::Command, time::Instant};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const ROUNDS: usize = 5;

fn main() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let out = scratch.path().join("out").display().to_string();
    println!("{:<28}{:>10}{:>10}{:>10}", "check", "seconds", "CPU", "peak MB");
    for case in ["dust", "plane"] {
        let path = format!("{ROOT}/corpus/{case}");
        measure(case, &[&path])?;
        measure(&format!("{case} --out"), &[&path, "--out", &out])?;
    }

    let extension = |name: &str, case: &str, changes: &str| -> Result<String> {
        let path = scratch.path().join(name);
        let base = serde_json::json!(Path::new(ROOT).join("corpus").join(case).join("case.toml"));
        fs::write(&path, format!("version = 1\nextends = {base}\n{changes}"))?;
        Ok(path.display().to_string())
    };
    let records = fs::read_to_string(format!("{ROOT}/corpus/dust/particles.csv"))?;
    let (header, rows) = records.split_once('\n').ok_or("particles.csv has no records")?;
    fs::write(scratch.path().join("more.csv"), format!("{header}\n{}", rows.repeat(10)))?;
    let more_records = "buffers.particles.csv = 'more.csv'
        measure.sourceRecordCount.expect = 1400
        measure.validHalfRotationRecords.expect = 260
        measure.outOfDomainHalfRotationRecords.expect = 1140";
    measure("dust, 1,400 records", &[&extension("records.toml", "dust", more_records)?])?;
    for case in ["dust", "plane"] {
        let path = extension("pixels.toml", case, "textures.scene.size = [1620, 1620]")?;
        measure(&format!("{case}, 1620x1620"), &[&path])?;
    }
    measure("dust, 10 times", &[format!("{ROOT}/corpus/dust").as_str(); 10])?;
    thousand_cases(scratch.path())
}

/// Checks cases that each have a shader and a texture of their own, so that no cache can hide a leak.
fn thousand_cases(folder: &Path) -> Result<()> {
    const CASE: &str = "version = 1
        textures.scene = { size = [256, 256], pattern = 'gradient' }
        original = { vs = 'fill.wgsl', ps = 'fill.wgsl', draw.count = 3, targets = ['scene'] }
        ports.same = {}";
    const SHADER: &str = "
        @vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
            return vec4f(f32(i / 2u), f32(i % 2u), 0.0, 1.0);
        }
        @fragment fn ps() -> @location(0) vec4f { return vec4f(NUMBER); }";
    fs::write(folder.join("case.toml"), CASE)?;
    let engine = Engine::new(runtime::Device::open(&runtime::Options::default())?);
    println!("\n{:<28}{:>10}{:>10}{:>10}", "cases in one process", "files", "threads", "MB");
    for number in 1..=1000 {
        fs::write(folder.join("fill.wgsl"), SHADER.replace("NUMBER", &number.to_string()))?;
        let report = case::check(&engine, folder, &case::Options::default());
        assert_eq!(report.verdict, Verdict::Equal, "{report:?}");
        if number % 200 == 0 {
            let entries =
                |name| fs::read_dir(Path::new("/proc/self").join(name)).map(Iterator::count);
            let status = fs::read_to_string("/proc/self/status")?;
            let resident = status.split_whitespace().skip_while(|word| *word != "VmRSS:").nth(1);
            let megabytes = resident.ok_or("no VmRSS")?.parse::<f64>()? * 1024.0 / 1e6;
            println!("{number:<28}{:>10}{:>10}{megabytes:>10.0}", entries("fd")?, entries("task")?);
        }
    }
    Ok(())
}

/// Prints the fastest of several runs, of which the first warms the caches, and the largest memory.
fn measure(name: &str, arguments: &[&str]) -> Result<()> {
    let (mut wall, mut cpu, mut peak) = (f64::MAX, f64::MAX, 0.0_f64);
    for round in 0..=ROUNDS {
        let start = Instant::now();
        let mut time = Command::new("time");
        time.args(["-f", "%U %S %M", env!("CARGO_BIN_EXE_dxparity"), "check"]);
        let output = time.args(arguments).output()?;
        let seconds = start.elapsed().as_secs_f64();
        let errors = String::from_utf8(output.stderr)?;
        if !output.status.success() {
            return Err(format!("{name}: {}{errors}", String::from_utf8(output.stdout)?).into());
        }
        let figures = errors.lines().last().unwrap_or_default().split(' ').map(str::parse::<f64>);
        let [user, system, kibibytes] = figures.flatten().collect::<Vec<_>>()[..] else {
            return Err(format!("`time` printed {errors}").into());
        };
        if round > 0 {
            (wall, cpu) = (wall.min(seconds), cpu.min(user + system));
            peak = peak.max(kibibytes * 1024.0 / 1e6);
        }
    }
    println!("{name:<28}{wall:>10.2}{cpu:>10.2}{peak:>10.0}");
    Ok(())
}
