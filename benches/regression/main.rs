//! How far `dxparity bench` can be trusted on this machine: the alarms of reruns with nothing
//! changed, and of reruns with a port that does a quarter more work for the same picture.

use serde_json::Value;
use std::{collections::BTreeMap, error::Error, fs, path::Path, process::Command, time::Instant};

const RERUNS: usize = 20;

fn main() -> Result<(), Box<dyn Error>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folder = tempfile::tempdir()?;
    let (baseline, slower) = (folder.path().join("baseline.json"), folder.path().join("slow.toml"));
    let cases =
        ["corpus/dust", "corpus/plane", "benches/regression/case.toml"].map(|it| root.join(it));
    let case = fs::read_to_string(&cases[2])?;
    fs::write(&slower, case.replace("replace = [", r#"replace = [["= 400", "= 500"], "#))?;
    fs::write(folder.path().join("newton.wgsl"), include_str!("newton.wgsl"))?;

    bench(&cases, "--save", &baseline)?;
    println!("{:<24}{:>14}{:>10}  findings", "port", "factor", "seconds");
    for case in &cases {
        rerun("unchanged", case, &baseline)?;
    }
    rerun("25% more", &slower, &baseline)
}

fn rerun(title: &str, case: &Path, baseline: &Path) -> Result<(), Box<dyn Error>> {
    let (start, mut name) = (Instant::now(), String::new());
    let (mut least, mut most) = (f64::MAX, f64::MIN);
    let mut findings = BTreeMap::<_, usize>::new();
    for _ in 0..RERUNS {
        let report = bench(&[case], "--baseline", baseline)?;
        let port = &report["ports"][0];
        let factor =
            port["factor"]["median"].as_f64().ok_or_else(|| format!("no factor: {report}"))?;
        (least, most) = (least.min(factor), most.max(factor));
        name = format!("{}, {title}", port["case"].as_str().unwrap_or_default());
        let changes = port["changes"].as_array().into_iter().flatten();
        let kinds: Vec<_> = changes.filter_map(|change| change["kind"].as_str()).collect();
        let finding = if kinds.is_empty() { "no alarm".into() } else { kinds.join(" and ") };
        *findings.entry(finding).or_default() += 1;
    }
    let seconds = start.elapsed().as_secs_f64() / RERUNS as f64;
    println!("{name:<24}{least:>6.2} to {most:.2}{seconds:>10.1}  {findings:?}");
    Ok(())
}

fn bench(cases: &[impl AsRef<Path>], option: &str, file: &Path) -> Result<Value, Box<dyn Error>> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dxparity"));
    command.args(["bench", "--json", option]).arg(file).args(cases.iter().map(AsRef::as_ref));
    Ok(serde_json::from_slice(&command.output()?.stdout)?)
}
