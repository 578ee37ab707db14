//! Makes slips of the pen in the source of WGSL and GLSL ports, and counts those that are caught.
//! Unlike a mutant of the bytecode, the search knows neither these faults nor the port's code.

use crate::sets::{self, Pair};
use crate::source_slips;
use dxparity::verify::{Verdict, engine::Engine, pair};
use shaders::{Source, read_text};
use std::{collections::BTreeMap, fs};

pub fn measure(engine: &Engine, pairs: &[Pair], count: usize, options: &pair::Options) {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let mut tallies: BTreeMap<&str, BTreeMap<Verdict, u32>> = BTreeMap::new();
    for pair @ Pair { name, sides } in pairs.iter().filter(|it| it.sides[1].dxbc().is_none()) {
        let [original, port] = sides.each_ref().map(|side| side.files()[0].clone());
        let text = read_text(&port).expect("the port is text");
        let checked =
            source_slips::slips(&text, options.seed ^ sets::key(pair)).filter_map(|slip| {
                let path = folder.path().join(name);
                fs::write(&path, &slip.text).expect("the folder can be written");
                // A slip that does not compile or bind is no test.
                let sides = pair::load(&[&original, &path].map(Source::new)).ok()?;
                let verdict =
                    pair::check(engine, &[sides], options).map_or(Verdict::Error, |it| it.verdict);
                if verdict != Verdict::Different {
                    println!("{name}:{}: {verdict}: {}", slip.line, slip.marked);
                }
                Some((slip.kind, verdict))
            });
        for (kind, verdict) in checked.take(count) {
            *tallies.entry(kind).or_default().entry(verdict).or_default() += 1;
        }
    }
    tallies.iter().for_each(|(kind, verdicts)| println!("{kind:10} {verdicts:?}"));
}
