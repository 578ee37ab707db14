//! Diffing two 4K RGBA32F images: the statistics beside simply reading both buffers, and the whole
//! `dxparity diff` process beside `idiff`. Needs `idiff` and `oiiotool` from OpenImageIO.

use d3d11::{Format, Scalar, Texel, TextureDesc};
use diff::{Background, Comparison, Tolerance};
use images::{Generator, Pattern};
use rayon::prelude::*;
use std::{error::Error, fs, hint::black_box, path::Path, process::Command, time::Instant};

const WIDTH: u32 = 3840;
const HEIGHT: u32 = 2160;

fn main() -> Result<(), Box<dyn Error>> {
    let desc = TextureDesc::flat(Format::R32G32B32A32Float, WIDTH, HEIGHT);
    let original = Generator::new(Pattern::Spiral, 1).texture(desc)?.decode(0, 0).into_owned();
    let nudge =
        |(at, texel): (usize, &Texel)| texel.map(|word| (word + 1 + at as u32 % 7).max(1 << 23));
    let nudged: Vec<_> = original.iter().enumerate().map(nudge).collect();
    statistics(&original, &nudged);
    processes(&original, &nudged)
}

/// The least time in milliseconds that each of two tasks takes, run in turn.
fn race<A, B>(rounds: usize, first: impl Fn() -> A, second: impl Fn() -> B) -> [f64; 2] {
    fn time<T>(task: impl Fn() -> T) -> f64 {
        let start = Instant::now();
        black_box(task());
        start.elapsed().as_secs_f64() * 1e3
    }
    (0..rounds).fold([f64::MAX; 2], |[a, b], _| [a.min(time(&first)), b.min(time(&second))])
}

fn statistics(original: &[Texel], nudged: &[Texel]) {
    let copy = original.to_vec();
    let exact = Comparison::new(Scalar::Float, WIDTH, original, nudged);
    let tolerances = Tolerance { absolute: 1e-6, relative: 1e-5, ulps: 4 }.into();
    let backgrounds = Some([Background::Uniform([0; 4]); 2]);
    println!("{:<34}{:>10}{:>10}{:>8}", "statistics", "read ms", "diff ms", "speed");
    for (name, comparison) in [
        ("identical", Comparison { port: &copy, ..exact }),
        ("all within tolerance", Comparison { tolerances, ..exact }),
        ("all over tolerance", exact),
        ("the same, with changed pixels", Comparison { backgrounds, ..exact }),
        ("the same, with a histogram", Comparison { histogram: true, ..exact }),
    ] {
        let [read, diff] = race(20, || read(original, comparison.port), || comparison.statistics());
        println!("{name:<34}{read:>10.1}{diff:>10.1}{:>7.0}%", 100.0 * read / diff);
    }
    let small = Comparison::new(Scalar::Float, 8, &original[..64], &nudged[..64]);
    let many = || (0..1000).for_each(|_| drop(black_box(black_box(&small).statistics())));
    println!("an 8x8 pair takes {:.2} microseconds\n", race(20, many, || ())[0]);
}

/// Reads both buffers on all threads.
fn read(a: &[Texel], b: &[Texel]) -> u32 {
    let fold = |(a, b): (&[Texel], &[Texel])| {
        a.as_flattened().iter().zip(b.as_flattened()).fold(0, |all, (a, b)| all | (a ^ b))
    };
    a.par_chunks(1 << 15).zip(b.par_chunks(1 << 15)).map(fold).reduce(|| 0, |a, b| a | b)
}

fn processes(original: &[Texel], nudged: &[Texel]) -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    fs::write(folder.join("original.exr"), images::write_exr(Scalar::Float, WIDTH, original))?;
    fs::write(folder.join("nudged.exr"), images::write_exr(Scalar::Float, WIDTH, nudged))?;
    println!("{:<34}{:>10}{:>10}{:>8}", "EXR files", "idiff ms", "ours ms", "speed");
    let floats = ["none", "rle", "zips", "zip", "piz", "pxr24"].map(|it| ("float", it));
    let halves = ["zip", "piz", "b44", "dwaa"].map(|it| ("half", it));
    for (samples, compression) in floats.into_iter().chain(halves) {
        for (from, to) in [("original.exr", "a.exr"), ("nudged.exr", "b.exr")] {
            run(folder, "oiiotool", &[from, "-d", samples, "--compression", compression, "-o", to]);
        }
        let [idiff, ours] = race(
            3,
            || run(folder, "idiff", &["-fail", "0.5", "-warn", "0.5", "a.exr", "b.exr"]),
            || {
                run(
                    folder,
                    env!("CARGO_BIN_EXE_dxparity"),
                    &["diff", "--absolute=0.5", "a.exr", "b.exr"],
                )
            },
        );
        let name = format!("{samples}, compression {compression}");
        println!("{name:<34}{idiff:>10.0}{ours:>10.0}{:>7.1}x", idiff / ours);
    }
    Ok(())
}

fn run(folder: &Path, program: &str, args: &[&str]) {
    let output = Command::new(program).current_dir(folder).args(args).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    assert!(output.status.success(), "{program} failed: {output:?}");
}
