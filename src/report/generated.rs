//! The inputs on which two shaders differ, or else what the generated ones covered.

use std::fmt;
use verify::report::{Generated, Setting, command_line, path_argument};

/// The items that a line lists before it only counts the rest.
const LISTED: usize = 12;

/// Whole lines.
pub struct GeneratedText<'a>(pub &'a Generated);

impl fmt::Display for GeneratedText<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let generated = self.0;
        if generated.failure.is_some()
            || !generated.counterexample.is_empty()
            || generated.replay.is_some()
        {
            let sizes = if generated.stretched { ", on resources of odd sizes" } else { "" };
            match &generated.counterexample[..] {
                [] => writeln!(f, "input: all 0{sizes}")?,
                _ => writeln!(f, "input, all else being 0{sizes}:")?,
            }
            generated
                .counterexample
                .iter()
                .take(LISTED)
                .try_for_each(|it| writeln!(f, "  {}", setting(it)))?;
            if let more @ 1.. = generated.counterexample.len().saturating_sub(LISTED) {
                writeln!(f, "  and {more} more")?;
            }
            for base in generated.counterexample.iter().filter(|it| it.name.starts_with("base_")) {
                writeln!(f, "if your draws have no {0}, say so with --set {0}=0", base.name)?;
            }
            return generated.replay.iter().try_for_each(|path| {
                writeln!(f, "replay: {}", command_line(["check", &path_argument(path)]))
            });
        }
        if generated.original.shader.is_empty() {
            return Ok(());
        }
        write!(f, "{} trials", generated.trials)?;
        if generated.original.instructions > 0 && generated.original.never_ran.is_empty() {
            write!(f, " ran all {} instructions of the original", generated.original.instructions)?;
        }
        match generated.endless {
            0 => writeln!(f)?,
            endless => writeln!(f, "; {endless} more were dropped, as the original did not end")?,
        }
        for (side, coverage) in [("original", &generated.original), ("port", &generated.port)] {
            let runs = coverage.never_ran.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
                [first, .., last] => format!("{first}-{last}"),
                _ => run[0].to_string(),
            });
            list(
                f,
                &format!("instructions of the {side} that never ran"),
                &runs.collect::<Vec<_>>(),
            )?;
            list(f, &format!("tests of the {side} that went only one way"), &coverage.one_sided)?;
        }
        list(f, "inputs that never mattered", &generated.idle_inputs)?;
        list(f, "left out as undefined", &generated.undefined)?;
        if generated.special_differences > 0 {
            let Generated { special_differences, special_trials, .. } = generated;
            writeln!(
                f,
                "{special_differences} of {special_trials} trials with NaN, infinite or denormal inputs differ; --strict lets them decide"
            )?;
        }
        Ok(())
    }
}

fn list(f: &mut fmt::Formatter, title: &str, items: &[String]) -> fmt::Result {
    match items.split_at(items.len().min(LISTED)) {
        ([], _) => Ok(()),
        (all, []) => writeln!(f, "{title}: {}", all.join(", ")),
        (first, rest) => writeln!(f, "{title}: {} and {} more", first.join(", "), rest.len()),
    }
}

fn setting(Setting { name, values, records }: &Setting) -> String {
    let more = if *records > values.len() { ", …" } else { "" };
    let values: Vec<_> = values.iter().map(|it| it.decimal()).collect();
    format!("{name} = {}{more}", values.join(", "))
}
