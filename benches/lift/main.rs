//! Container bytes to SPIR-V words, on one thread and in memory, beside vkd3d-shader; then the
//! growth of time and memory with a shader's length.
//!
//! `cargo bench -p dxparity-translator` needs a C compiler, `pkg-config` and libvkd3d-shader. If
//! `DXPARITY_FIXTURES` is set, the shaders under its `dxbc` and `field` folders are measured too. If
//! `DXPARITY` names the program as well, so is its `lift` of each folder, as a whole process.

#[path = "../clock.rs"]
mod clock;

use dxparity_translator::{Dxbc, LiftOptions, lift};
use std::path::{Path, PathBuf};
use std::{env, error::Error, fs, hint::black_box, process::Command, time::Instant};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const BENCHES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../benches");
/// The two sides take turns this often, and each turn goes over the files as many times.
const ROUNDS: usize = 8;

fn main() -> Result {
    if let [_, mode, file] = &env::args().collect::<Vec<_>>()[..]
        && mode == "--peak"
    {
        return print_peak_memory(file.as_ref());
    }
    let scratch = tempfile::tempdir()?;
    let peer = Peer::build(scratch.path())?;
    println!(
        "{:<14}{:>7}{:>14}{:>11}{:>13}{:>8}",
        "", "files", "instructions", "vkd3d µs", "dxparity µs", "speed"
    );
    if let Some(fixtures) = env::var_os("DXPARITY_FIXTURES") {
        for set in ["dxbc", "field"] {
            let mut files = containers(&Path::new(&fixtures).join(set));
            files.retain(|file| peer.times(1, std::slice::from_ref(file)).is_ok());
            race(&peer, set, &files)?;
            if let Some(program) = env::var_os("DXPARITY") {
                race_processes(&peer, program.as_ref(), &files)?;
            }
        }
    }
    for file in containers(&Path::new(BENCHES).join("shaders")) {
        race(
            &peer,
            &file.file_stem().unwrap_or_default().to_string_lossy(),
            std::slice::from_ref(&file),
        )?;
    }
    growth(scratch.path())
}

fn containers(folder: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries
        .map(|entry| entry.into_path())
        .filter(|path| path.extension() == Some("dxbc".as_ref()))
        .collect()
}

/// The driver of vkd3d-shader, in a process of its own since some files crash it.
struct Peer(PathBuf);

impl Peer {
    fn build(folder: &Path) -> Result<Self> {
        let flags =
            output(Command::new("pkg-config").args(["--cflags", "--libs", "libvkd3d-shader"]))?;
        let (source, program) = (Path::new(BENCHES).join("lift/vkd3d.c"), folder.join("vkd3d"));
        output(
            Command::new("cc")
                .args(["-O2", "-o"])
                .args([&program, &source])
                .args(flags.split_whitespace()),
        )?;
        Ok(Self(program))
    }

    /// The least nanoseconds that each file takes.
    fn times(&self, rounds: usize, files: &[PathBuf]) -> Result<Vec<u128>> {
        let mut command = Command::new(&self.0);
        let printed =
            output(command.env("VKD3D_SHADER_DEBUG", "none").arg(rounds.to_string()).args(files))?;
        printed.lines().map(|line| Ok(line.parse()?)).collect()
    }
}

fn output(command: &mut Command) -> Result<String> {
    let output = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{command:?}: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// The nanoseconds to parse and lift. As vkd3d-shader 1.2 does, this passes over the checksum.
fn time(bytes: &[u8]) -> Result<u128> {
    let start = Instant::now();
    black_box(lift(&Dxbc::parse_ignoring_checksum(black_box(bytes))?, &LiftOptions::default())?);
    Ok(start.elapsed().as_nanos())
}

fn race(peer: &Peer, name: &str, files: &[PathBuf]) -> Result {
    let shaders = files.iter().map(fs::read).collect::<std::io::Result<Vec<_>>>()?;
    let (mut theirs, mut ours) = (vec![u128::MAX; files.len()], vec![u128::MAX; files.len()]);
    for _ in 0..ROUNDS {
        for (least, time) in theirs.iter_mut().zip(peer.times(ROUNDS, files)?) {
            *least = time.min(*least);
        }
        for _ in 0..ROUNDS {
            for (least, bytes) in ours.iter_mut().zip(&shaders) {
                *least = time(bytes)?.min(*least);
            }
        }
    }
    let parsed = shaders.iter().flat_map(|bytes| Dxbc::parse_ignoring_checksum(bytes));
    let instructions: usize = parsed.map(|shader| shader.program.instructions.len()).sum();
    let [theirs, ours] = [theirs, ours].map(|times| times.iter().sum::<u128>() as f64 / 1e3);
    println!(
        "{name:<14}{:>7}{instructions:>14}{theirs:>11.0}{ours:>13.0}{:>7.1}×",
        files.len(),
        theirs / ours
    );
    Ok(())
}

/// The processor time in which each side starts, reads the files and writes their modules into a new
/// folder, on one thread.
fn race_processes(peer: &Peer, program: &Path, files: &[PathBuf]) -> Result {
    let folder = tempfile::tempdir()?;
    let copies =
        Vec::from_iter((0..files.len()).map(|it| folder.path().join(format!("{it}.dxbc"))));
    files.iter().zip(&copies).try_for_each(|(file, copy)| fs::copy(file, copy).map(drop))?;
    let now = || clock::of_children().ok_or("there is no /proc/self/stat");
    let mut least = [u128::MAX; 2];
    for side in (0..2 * ROUNDS).map(|it| it % 2) {
        let (outs, start) = (tempfile::tempdir()?, now()?);
        for out in (0..ROUNDS).map(|it| outs.path().join(it.to_string())) {
            let mut command = Command::new([&peer.0, program][side]);
            match side {
                0 => command.arg("-o").arg(out).args(&copies).env("VKD3D_SHADER_DEBUG", "none"),
                _ => command.args(["lift", "-o"]).arg(out).arg(folder.path()),
            };
            output(command.env("RAYON_NUM_THREADS", "1"))?;
        }
        least[side] = least[side].min((now()? - start).as_micros() / ROUNDS as u128);
    }
    let [theirs, ours] = least;
    println!("{:<35}{theirs:>11}{ours:>13}{:>7.1}×", "  as processes", theirs as f64 / ours as f64);
    Ok(())
}

/// Lifts ever longer shaders, made by repeating the body of one.
fn growth(scratch: &Path) -> Result {
    let mut shader = Dxbc::parse(&fs::read(Path::new(BENCHES).join("shaders/terrain.dxbc"))?)?;
    let mut body = std::mem::take(&mut shader.program.instructions);
    body.pop();
    println!("\n{:>12}{:>10}{:>10}{:>12}", "instructions", "ms", "ns each", "peak MiB");
    for copies in [1, 2, 4, 8, 16, 32] {
        shader.program.instructions =
            std::iter::repeat_n(&body, copies).flatten().cloned().collect();
        let (bytes, file) = (shader.to_bytes(), scratch.join("long.dxbc"));
        fs::write(&file, &bytes)?;
        let least =
            (0..ROUNDS).try_fold(u128::MAX, |least, _| time(&bytes).map(|it| it.min(least)))?;
        let peak = output(Command::new(env::current_exe()?).arg("--peak").arg(&file))?;
        let count = shader.program.instructions.len();
        println!(
            "{count:>12}{:>10.2}{:>10}{:>12}",
            least as f64 / 1e6,
            least / count as u128,
            peak.trim()
        );
    }
    Ok(())
}

/// Lifts one file, and prints the most memory that this process has held, where Linux tells.
fn print_peak_memory(file: &Path) -> Result {
    time(&fs::read(file)?)?;
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    if let Some(kibibytes) = peak {
        println!("{:.1}", kibibytes.trim().parse::<f64>()? / 1024.0);
    }
    Ok(())
}
