//! Follows a line of source back to those that give it its values.
//!
//! A constant, a swizzle or a copy is no operation, so a program has no line for it. The names in the
//! text still lead there.

use diff::Value;

/// The most lines that are followed.
const MAX_LINES: usize = 24;

/// The lines of a file, numbered from 1.
pub struct Lines<'a>(Vec<&'a str>);

impl<'a> Lines<'a> {
    pub fn of(text: &'a str) -> Self {
        Self(text.lines().map(|line| line.split("//").next().unwrap_or(line)).collect())
    }

    pub fn text(&self, line: u32) -> &'a str {
        (line as usize).checked_sub(1).and_then(|at| self.0.get(at)).unwrap_or(&"")
    }

    /// The name of the last function that starts at or before a line.
    pub fn function(&self, line: u32) -> Option<&'a str> {
        (1..=line).rev().find_map(|line| {
            let head = self.text(line).split_once('(')?.0;
            let is_plain = head.chars().all(|it| it.is_alphanumeric() || " \t_@".contains(it));
            let [.., kind, name] = Vec::from_iter(words(head))[..] else { return None };
            (is_plain && !["return", "else"].contains(&kind)).then_some(name)
        })
    }

    /// A line, and then those that last assign the names in it and in them, the nearest first.
    pub fn behind(&self, line: u32) -> Vec<u32> {
        let (mut found, mut next) = (vec![line], 0);
        while let Some(&user) = found.get(next).filter(|_| found.len() < MAX_LINES) {
            let text = self.text(user);
            for name in names(assignment(text).map_or(text, |it| it.1)) {
                let source = (1..user).rev().find(|&it| assigns(self.text(it), name));
                found.extend(source.filter(|it| !found.contains(it)));
            }
            next += 1;
        }
        found
    }
}

/// The words of a line: names with their members, and numbers.
pub fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|it: char| !it.is_alphanumeric() && !"._".contains(it)).filter(|it| !it.is_empty())
}

/// The digits by which a line spells a number, or its negation.
pub fn spellings(line: &str, number: Value) -> impl Iterator<Item = &str> {
    // The sign of an exponent is part of its number.
    let mut last = ' ';
    let ends_word = move |it: char| {
        let is_exponent = "eE".contains(std::mem::replace(&mut last, it)) && "+-".contains(it);
        !it.is_alphanumeric() && !"._".contains(it) && !is_exponent
    };
    let digits = line.split(ends_word).map(|it| it.trim_end_matches(char::is_alphabetic));
    digits
        .filter(move |it| it.parse::<f32>().is_ok_and(|it| f64::from(it) == number.number().abs()))
}

/// Whether a line names a variable or a member.
pub fn mentions(line: &str, name: &str) -> bool {
    words(line).flat_map(|it| it.split('.')).any(|it| it == name)
}

/// The variable or member that an input such as `lights[2].x` belongs to.
pub fn root(input: &str) -> Option<&str> {
    words(input).next()?.split('.').next()
}

/// Whether a line reads that very lane of an input such as `lights[2].x`.
pub fn reads(line: &str, input: &str) -> bool {
    let (stem, lane) = input.rsplit_once('.').unwrap_or((input, ""));
    // WGSL may give an index a suffix.
    let line = line.replace("i]", "]").replace("u]", "]");
    line.match_indices(stem).any(|(at, _)| {
        let lanes = line[at + stem.len()..].strip_prefix('.').and_then(|it| words(it).next());
        lanes.is_some_and(|it| it.len() <= 4 && it.contains(lane))
    })
}

/// Whether a line takes lanes of a vector.
pub fn picks_lanes(line: &str) -> bool {
    let is_swizzle = |it: &str| {
        (1..=4).contains(&it.len())
            && ["xyzw", "rgba"].iter().any(|all| it.chars().all(|c| all.contains(c)))
    };
    words(line).flat_map(|it| it.split('.').skip(1)).any(is_swizzle)
}

/// Whether a line only ends a block, or returns a variable.
pub fn only_returns(line: &str) -> bool {
    words(line).filter(|&it| it != "return").count() <= 1 && !line.contains(['=', '(', '.'])
}

fn names(text: &str) -> impl Iterator<Item = &str> {
    let is_name = |it: &&str| it.starts_with(|it: char| it.is_alphabetic() || it == '_');
    words(text).filter_map(|it| it.split('.').next()).filter(is_name)
}

/// The two sides of an assignment or a `#define`.
fn assignment(line: &str) -> Option<(&str, &str)> {
    if let Some(definition) = line.trim_start().strip_prefix("#define ") {
        return definition.trim_start().split_once([' ', '\t', '(']);
    }
    let (target, value) = line.split_once('=')?;
    let compares = value.starts_with('=') || target.ends_with(['!', '<', '>']);
    (!compares).then_some((target, value))
}

fn assigns(line: &str, name: &str) -> bool {
    // A type stands before the name, or after it and a colon.
    let target = assignment(line).and_then(|it| names(it.0.split([':', '[']).next()?).last());
    target == Some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_lead_to_the_lines_that_last_assign_them() {
        let lines = Lines::of(
            "#define GAIN 2.0
             const LIMIT : f32 = 0.5;
             float2 uv = input.xy; // uv = 1
             float2 other = uv;
             uv.x *= GAIN;
             if (uv.x == LIMIT) {
             return uv.x < LIMIT;",
        );
        assert_eq!(lines.behind(7), [7, 5, 2, 1]);
        assert_eq!(lines.behind(4), [4, 3]);
        assert!(reads(lines.text(3), "input.y") && !reads(lines.text(3), "input.z"));
        assert!(reads("v.a[2i].zw", "a[2].w") && !reads("v.a[2i].zw", "a[1].w"));
        assert!(picks_lanes(lines.text(3)) && !picks_lanes("a.width * 1.0"));
    }
}
