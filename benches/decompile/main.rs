//! Decompiles real shaders, and checks each port by proof and on the device.
//!
//! `cargo bench --bench decompile -- --help` lists the options.

mod shaders;

use clap::Parser;
use decompiler::{Language, decompile};
use rand::{SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::Value;
use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::Command,
};
use translator::Dxbc;

const ZERO_BASES: [&str; 2] = ["base_vertex=0", "base_instance=0"];

#[derive(Parser)]
struct Options {
    /// The binary that checks
    #[arg(long, default_value = env!("CARGO_BIN_EXE_dxparity"))]
    binary: PathBuf,
    /// The shaders to take from each of `field` and `dxbc`; every second one is stripped [default: all, both ways]
    #[arg(long)]
    sample: Option<usize>,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Take only this half of `field`
    #[arg(long, value_parser = ["tuning", "held-out"])]
    half: Option<String>,
    /// The languages to write
    #[arg(long, value_delimiter = ',', default_value = "hlsl,wgsl,glsl")]
    languages: Vec<Language>,
    /// Only compile and prove each port, which takes a fraction of the time
    #[arg(long)]
    no_device: bool,
    /// Take only the shaders whose paths have one of these in them
    filters: Vec<String>,
}

/// Whether a port compiles, and is proved.
fn proof(original: &Path, port: &Path, has_zero_bases: bool) -> (&'static str, String) {
    let sides = match verify::pair::load(&[original, port].map(::shaders::Source::new)) {
        Ok(sides) => sides,
        Err(error) => return ("error", error.to_string()),
    };
    let pins = ZERO_BASES.iter().filter(|_| has_zero_bases).map(|it| it.parse().unwrap()).collect();
    let proof = verify::pair::prove(&sides, &verify::pair::Options { pins, ..Default::default() });
    let places = proof.open.iter().map(|place| {
        let sides = [&place.original, &place.port].into_iter().flatten();
        format!(
            "{}: {}",
            place.role,
            Vec::from_iter(sides.map(|it| &*it.expression)).join(" against ")
        )
    });
    let why = proof.obstacle.iter().cloned().chain(places).next().unwrap_or_default();
    (if proof.complete { "proved" } else { "open" }, why)
}

/// What became of a shader, and why if it was not proved.
fn outcome(options: &Options, shader: &Dxbc, language: Language) -> (&'static str, String) {
    let port = match decompile(shader, language.into()) {
        Ok(port) => port,
        Err(error) => return ("refused", error.to_string()),
    };
    let extension = match (language, shader.program.stage) {
        (Language::Hlsl, _) => "hlsl",
        (Language::Wgsl, _) => "wgsl",
        (_, d3d11::Stage::Vertex) => "vert",
        (_, d3d11::Stage::Pixel) => "frag",
        _ => "comp",
    };
    let (folder, name) = (tempfile::tempdir().unwrap(), format!("port.{extension}"));
    fs::write(folder.path().join("original.dxbc"), shader.to_bytes()).unwrap();
    fs::write(folder.path().join(&name), port.source).unwrap();
    if options.no_device {
        let [original, file] = ["original.dxbc", &name].map(|it| folder.path().join(it));
        return proof(&original, &file, port.needs_zero_bases);
    }
    let mut check = Command::new(&options.binary);
    // A proof shares the IR with the decompiler. Pictures make the device run even an exact match.
    check.current_dir(&folder).args(["check", "original.dxbc", &name, "--json", "--out", "report"]);
    check.args(ZERO_BASES.iter().filter(|_| port.needs_zero_bases).map(|it| format!("--set={it}")));
    let report: Value = serde_json::from_slice(&check.output().unwrap().stdout).unwrap_or_default();
    let why = [
        "/error",
        "/cases/0/ports/0/runs/0/reasons/0",
        "/cases/0/ports/0/proofs/0/obstacle",
        "/cases/0/ports/0/proofs/0/open/0/port/expression",
    ];
    let why = why.iter().find_map(|it| report.pointer(it)?.as_str()).unwrap_or_default().to_owned();
    match report["verdict"].as_str() {
        Some("equal") if report["proved"] == true => ("proved", why),
        Some("equal") => ("tested", why),
        Some("inconclusive") => ("inconclusive", why),
        Some("different") => ("different", why),
        _ => ("error", why),
    }
}

fn main() {
    let options = Options::parse_from(std::env::args().filter(|word| word != "--bench"));
    let mut counts = BTreeMap::<_, BTreeMap<_, usize>>::new();
    for folder in ["field", "dxbc"] {
        let mut shaders = shaders::of(folder);
        let half = |path: &PathBuf| {
            ["tuning", "held-out"]
                [crc32fast::hash(path.file_name().unwrap().as_encoded_bytes()) as usize % 2]
        };
        let wanted = options.half.as_ref().filter(|_| folder == "field");
        shaders.retain(|(path, _)| wanted.is_none_or(|it| it == half(path)));
        let filters = &options.filters;
        shaders.retain(|(path, _)| {
            filters.is_empty() || filters.iter().any(|it| path.to_string_lossy().contains(it))
        });
        shaders.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(options.seed));
        for (nth, (path, shader)) in
            shaders.iter().take(options.sample.unwrap_or(usize::MAX)).enumerate()
        {
            let mut forms = vec![(shaders::stripped(shader), ", stripped")];
            forms.extend(matches!(shader.reflection(), Ok(Some(_))).then(|| (shader.clone(), "")));
            for (shader, form) in
                if options.sample.is_some() { &forms[nth % forms.len()..][..1] } else { &forms }
            {
                for &language in &options.languages {
                    let (outcome, why) = outcome(&options, shader, language);
                    *counts
                        .entry((folder, language.to_string(), *form))
                        .or_default()
                        .entry(outcome)
                        .or_default() += 1;
                    if outcome != "proved" {
                        println!("{outcome}: {}{form}, {language}: {why}", path.display());
                    }
                }
            }
        }
    }
    counts.iter().for_each(|((folder, language, form), counts)| {
        println!("{folder}, {language}{form}: {counts:?}")
    });
}
