//! Plants faults in ports that are proved, and runs each mutant that is still proved.

use crate::{
    Options, agreement, attempt,
    faults::Fault,
    library::Library,
    pairs,
    referee::{self, Finding},
    source_slips,
};
use dxparity::verify::mutate::{self, Kind, Mutation};
use rand::{SeedableRng, seq::SliceRandom};
use rayon::prelude::*;
use shaders::{Shader, Source, read_text};
use std::{collections::BTreeMap, fs, sync::Arc};
use translator::Dxbc;

/// The most instructions of a real shader, unless the options say otherwise.
const SHORT: usize = 60;
const FALSE_PROOF: &str = "FALSE PROOF";

struct Mutant {
    shader: Shader,
    kind: &'static str,
    description: String,
}

/// It returns the number of false proofs.
pub fn measure(options: &Options, library: &Library) -> usize {
    let mut pairs = pairs::pairs();
    pairs.retain(|it| it.name.contains(&options.only));
    let real = library.originals(&["wickedengine", "directxtk", "bgfx/dxbc"], 0).into_iter();
    let real =
        real.filter(|it| it.dxbc.program.instructions.len() <= options.longest.unwrap_or(SHORT));
    pairs.extend(real.map(|it| {
        let shader = Arc::new(Shader::from_dxbc(&it.name, it.dxbc).expect("the shader loads"));
        pairs::Pair { name: it.name, sides: [shader.clone(), shader] }
    }));

    let outcomes =
        pairs.par_iter().flat_map_iter(|pairs::Pair { name, sides: [original, port] }| {
            let is_proved = attempt([original, port], |it| it.skips_places = true)
                .is_some_and(|it| it.1.is_complete());
            let mutants = match port.dxbc() {
                _ if !is_proved => Vec::new(),
                Some(dxbc) => of_bytecode(dxbc, options),
                None => of_source(original, port, options),
            };
            let outcomes = Vec::from_iter(mutants.iter().map(|mutant| {
                let (outcome, evidence) = try_to_prove(original, mutant);
                if outcome == FALSE_PROOF || (options.verbose && outcome != "open") {
                    println!("{outcome}: {name}: {} {evidence}", mutant.description);
                }
                (mutant.kind, outcome)
            }));
            if options.verbose {
                println!("done: {name}: {} mutants", outcomes.len());
            }
            outcomes
        });
    let mut tallies = BTreeMap::<_, BTreeMap<_, usize>>::new();
    for (kind, outcome) in outcomes.collect::<Vec<_>>() {
        [kind, "all"]
            .into_iter()
            .for_each(|it| *tallies.entry(it).or_default().entry(outcome).or_default() += 1);
    }
    for (kind, tally) in &tallies {
        println!("{kind:10} {} mutants: {tally:?}", tally.values().sum::<usize>());
    }
    tallies.get("all").and_then(|it| it.get(FALSE_PROOF)).copied().unwrap_or(0)
}

fn try_to_prove(original: &Shader, mutant: &Mutant) -> (&'static str, String) {
    let proved = attempt([original, &mutant.shader], |it| it.skips_places = true)
        .filter(|it| it.1.is_complete());
    let Some((programs, proof)) = proved else { return ("open", String::new()) };
    // A front end that passed over the fault would hide it from the evaluator too.
    if let Some((dxbc, program)) = mutant.shader.dxbc().zip(mutant.shader.program().ok())
        && let Err(problem) =
            (0..2).try_for_each(|seed| agreement::agree(dxbc, program, seed).map(drop))
    {
        return (FALSE_PROOF, format!("is misread: {problem}"));
    } else if proof.is_congruent {
        return ("proved, the same program", String::new());
    }
    let dxbc = original.dxbc().expect("originals are bytecode");
    let may_round = mutant.kind != "comparison" || !is_own(original, mutant);
    match referee::judge(dxbc, &programs, &proof, may_round) {
        Finding::Same => ("proved, the same results", String::new()),
        Finding::Untested => ("proved, with no defined result", String::new()),
        Finding::Rounding(evidence) => ("proved, within rounding", evidence),
        Finding::Different(evidence) => (FALSE_PROOF, evidence),
    }
}

/// Whether a mutant was made from the original itself.
fn is_own(original: &Shader, mutant: &Mutant) -> bool {
    let [a, b] = [original, &mutant.shader].map(|it| it.dxbc().map(|it| &it.program.instructions));
    a.zip(b).is_some_and(|(a, b)| a.iter().zip(b).filter(|it| it.0 != it.1).count() == 1)
}

fn of_bytecode(dxbc: &Dxbc, options: &Options) -> Vec<Mutant> {
    let mut all = Vec::new();
    for mutation in mutate::mutations(dxbc) {
        // The other faults are mutations as they stand.
        let derived =
            [("constant", Fault::Constant), ("clamp", Fault::Clamp)].map(|(kind, fault)| {
                let after = fault.derive(&mutation).filter(|it| *it != mutation.after)?;
                Some((kind, Mutation { after, ..mutation.clone() }))
            });
        let kind = match mutation.kind {
            Kind::Constant => "constant",
            Kind::Opcode => "opcode",
            Kind::Swizzle => "swizzle",
            Kind::Modifier => "modifier",
            Kind::Comparison => "comparison",
        };
        all.extend(derived.into_iter().flatten().chain([(kind, mutation)]));
    }
    all.shuffle(&mut rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(options.seed));
    let mutant = |(kind, mutation): (_, Mutation)| {
        let shader = Shader::from_dxbc("mutant", mutation.apply(dxbc)).ok()?;
        Some(Mutant { shader, kind, description: mutation.to_string() })
    };
    all.into_iter().filter_map(mutant).take(options.mutants).collect()
}

/// A slip that does not compile or bind is no test.
fn of_source(original: &Shader, port: &Shader, options: &Options) -> Vec<Mutant> {
    let (folder, file) = (tempfile::tempdir().expect("a temporary folder"), &port.files()[0]);
    let path = folder.path().join(file.file_name().expect("a port is a file"));
    let text = read_text(file).expect("the port is text");
    let mutants = source_slips::slips(&text, options.seed).filter_map(|slip| {
        fs::write(&path, &slip.text).expect("the folder can be written");
        let (_, shader) = Shader::load_pair(original.source()?, &Source::new(&path)).ok()?;
        Some(Mutant {
            shader,
            kind: "source",
            description: format!("line {}: {}", slip.line, slip.marked.trim()),
        })
    });
    mutants.take(options.slips).collect()
}
