//! The processor time of each command on a small and a large input, beside another release's.
//!
//! `cargo bench --bench commands -- OTHER [WORD]` times the rows whose names hold the word. `DXPARITY`
//! names a program to time in the place of the one that is built. It needs Linux.

mod clock;

use dxparity::{d3d11::Scalar, images, translator::Dxbc};
use std::{
    env,
    error::Error,
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// The programs take turns until each has had this long. A turn has enough ticks of the clock to count.
const TOTAL: Duration = Duration::from_millis(1500);
const TURN: Duration = Duration::from_millis(300);

/// Each command's arguments, in a scratch folder. `~` is the checkout.
#[rustfmt::skip]
const ROWS: [(&str, &str); 22] = [
    ("check a pair, small", "check ~/tests/pairs/originals/aces-fitted.dxbc ~/tests/pairs/ports/aces-fitted.wgsl"),
    ("check a pair, large", "check ~/tests/pairs/originals/fxaa.dxbc ~/tests/pairs/ports/fxaa.frag"),
    ("check a case, small", "check plane --port wgsl"),
    ("check a case, large", "check dust"),
    ("sweep, small", "sweep dust --port wgsl --vary particle.POSITION1.x=0.9..1.1"),
    ("sweep, large", "sweep plane --trials 256 --only cameras --only quaternions"),
    ("diff, small", "diff 64-a.exr 64-b.exr"),
    ("diff, large", "diff 2048-a.exr 2048-b.exr"),
    ("bench, small", "bench plane --run below --time 0.001"),
    ("bench, large", "bench dust --time 0.001"),
    ("run, small", "run dust/original/dust.ps.dxbc"),
    ("run, large", "run dust --run tint-1,all-140"),
    ("disasm, small", "disasm dust/original/dust.ps.dxbc"),
    ("disasm, large", "disasm long.dxbc"),
    ("asm, small", "asm short.asm -o out"),
    ("asm, large", "asm long.asm -o out"),
    ("inspect, small", "inspect dust/original/dust.ps.dxbc"),
    ("inspect, large", "inspect long.dxbc"),
    ("lift, small", "lift dust/original/dust.ps.dxbc -o out"),
    ("lift, large", "lift ~/tests/pairs/originals -o out"),
    ("init, small", "init dust/original/dust.vs.dxbc dust/original/dust.ps.dxbc -o out"),
    ("init, large", "init long.dxbc -o out"),
];

fn main() -> Result {
    let mut words = env::args().skip(1).filter(|it| it != "--bench");
    let Some(other) = words.next() else {
        println!("Name the other release's program.");
        return Ok(());
    };
    let own = env::var("DXPARITY").unwrap_or(env!("CARGO_BIN_EXE_dxparity").into());
    let (programs, filter) = ([other, own].map(PathBuf::from), words.next().unwrap_or_default());
    let scratch = tempfile::tempdir()?;
    write_inputs(&programs[0], scratch.path())?;
    println!("{:<22}{:>10}{:>10}{:>8}", "", "other ms", "this ms", "speed");
    for (name, line) in ROWS.into_iter().filter(|it| it.0.contains(&filter)) {
        let [other, own] = race(&programs, line, scratch.path())?;
        println!("{name:<22}{other:>10.1}{own:>10.1}{:>7.2}×", other / own);
    }
    Ok(())
}

fn write_inputs(other: &Path, folder: &Path) -> Result {
    // The older release may not know every key of today's cases.
    for case in ["dust", "plane"] {
        Command::new(other).args(["init", "--example", case]).current_dir(folder).output()?;
    }
    let read = |path| Result::Ok(Dxbc::parse(&fs::read(Path::new(ROOT).join(path))?)?);
    let mut long = read("benches/shaders/terrain.dxbc")?;
    let body = &long.program.instructions[..long.program.instructions.len() - 1];
    long.program.instructions = std::iter::repeat_n(body, 16).flatten().cloned().collect();
    fs::write(folder.join("long.dxbc"), long.to_bytes())?;
    fs::write(folder.join("long.asm"), long.to_string())?;
    fs::write(folder.join("short.asm"), read("corpus/dust/original/dust.ps.dxbc")?.to_string())?;
    for side in [64, 2048] {
        for (name, ulps) in [("a", 0), ("b", 1)] {
            let texel = |at: u32| [(at as f32 * 1e-3).sin().to_bits() + ulps; 4];
            let file = images::write_exr(
                Scalar::Float,
                side,
                &Vec::from_iter((0..side * side).map(texel)),
            );
            fs::write(folder.join(format!("{side}-{name}.exr")), file)?;
        }
    }
    Ok(())
}

/// The mean milliseconds of each program. Its first run fills the driver's cache, and does not count.
fn race(programs: &[PathBuf; 2], line: &str, folder: &Path) -> Result<[f64; 2]> {
    let run = |program: &Path| {
        let out = folder.join("out");
        fs::remove_dir_all(&out).or_else(|_| fs::remove_file(&out)).ok();
        let mut command = Command::new(program);
        command.args(line.split(' ').map(|it| it.replace('~', ROOT))).current_dir(folder);
        Result::Ok(command.stdout(Stdio::null()).stderr(Stdio::null()).status()?.code())
    };
    match [run(&programs[0])?, run(&programs[1])?] {
        [Some(0), Some(0)] | [Some(1), Some(1)] => {}
        codes => return Err(format!("`{line}` exits with {codes:?}").into()),
    }
    let now = || clock::of_children().ok_or("there is no /proc/self/stat");
    let mut spent = [(Duration::ZERO, 0_u32); 2];
    while spent.iter().any(|it| it.0 < TOTAL || it.1 < 3) {
        for (program, (time, runs)) in programs.iter().zip(&mut spent) {
            let start = now()?;
            while now()? - start < TURN {
                run(program)?;
                *runs += 1;
            }
            *time += now()? - start;
        }
    }
    Ok(spent.map(|(time, runs)| time.as_secs_f64() * 1e3 / f64::from(runs)))
}
