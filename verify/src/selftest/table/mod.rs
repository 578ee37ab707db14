//! The table: values worked out from Direct3D's rules, not recorded from either engine.
//!
//! It is a list of sheets, each of which becomes one shader:
//!
//! ```text
//! [name] STAGE... INVOCATIONS TARGET_FORMAT        the last two are optional
//! dcl_...                                          of the resources in `fixtures`
//! # the rule that the next rows show
//! instruction; instruction => 1.5 7u nan 0.5~1e-6 1.0|2.0
//! label l0 ...                                     subroutines, after the last row
//! ```
//!
//! A row may span lines. After `=>` comes what the first invocation then has in `r0`, from x on: a
//! number as `--set` takes it, any NaN, a float and its allowed error, or a choice of these.

use crate::assignment::Number;
use d3d11::{Format, Scalar, Stage};

const FILES: [&str; 6] = [
    include_str!("float.txt"),
    include_str!("integer.txt"),
    include_str!("flow.txt"),
    include_str!("memory.txt"),
    include_str!("textures.txt"),
    include_str!("pixels.txt"),
];

/// Rows that share their declarations.
pub struct Sheet {
    pub name: &'static str,
    pub stages: Vec<Stage>,
    pub invocations: u32,
    /// The format that the result of its one row passes through, as a render target or a typed UAV.
    pub target: Option<Format>,
    pub declarations: Vec<&'static str>,
    pub rows: Vec<Row>,
    pub subroutines: Vec<&'static str>,
}

pub struct Row {
    pub rule: &'static str,
    pub instructions: Vec<&'static str>,
    pub expected: &'static str,
}

pub fn sheets() -> Vec<Sheet> {
    let sheets = FILES.iter().flat_map(|file| file.split("\n\n\n"));
    sheets.map(|text| Sheet::parse(text).expect("the table is well formed")).collect()
}

impl Sheet {
    fn parse(text: &'static str) -> Option<Self> {
        let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        let (name, settings) = lines.next()?.strip_prefix('[')?.split_once(']')?;
        let settings = || settings.split_whitespace();
        let (mut declarations, mut rows, mut pending) = (Vec::new(), Vec::new(), Vec::new());
        let mut rule = None;
        for line in lines {
            if let Some(text) = line.strip_prefix("# ") {
                rule = Some(text);
            } else if line.starts_with("dcl_") {
                declarations.push(line);
            } else {
                let (code, expected) = line.split_once("=>").unzip();
                pending.extend(code.unwrap_or(line).split(';').map(str::trim));
                if let Some(expected) = expected {
                    let instructions = std::mem::take(&mut pending);
                    rows.push(Row { rule: rule?, instructions, expected: expected.trim() });
                }
            }
        }
        Some(Self {
            name,
            stages: settings().filter_map(|word| word.parse().ok()).collect(),
            invocations: settings().find_map(|word| word.parse().ok()).unwrap_or(1),
            target: Format::ALL.iter().copied().find(|it| settings().any(|word| word == it.name())),
            declarations,
            rows,
            subroutines: pending,
        })
    }
}

impl Row {
    /// How many components of `r0` it states.
    pub fn width(&self) -> usize {
        self.expected.split_whitespace().count()
    }

    pub fn accepts(&self, words: [u32; 4]) -> bool {
        let mut components = self.expected.split_whitespace().zip(words);
        components.all(|(choices, word)| choices.split('|').any(|choice| matches(choice, word)))
    }
}

fn matches(expected: &str, word: u32) -> bool {
    let bits = |text: &str| {
        let number = text.parse::<Number>().ok().and_then(|number| number.bits(Scalar::Float));
        number.expect("the table holds numbers")
    };
    let float = |bits| f64::from(f32::from_bits(bits));
    match expected.split_once('~') {
        Some((value, error)) => (float(word) - float(bits(value))).abs() <= float(bits(error)),
        None if expected == "nan" => float(word).is_nan(),
        None => word == bits(expected),
    }
}

#[test]
fn a_row_accepts_only_what_it_states() {
    let row = Row { rule: "", instructions: Vec::new(), expected: "0.0 nan 1.0~0.25 1u|3u" };
    let right = [0, 0xffc0_0001, 1.25f32.to_bits(), 3];
    assert!(row.accepts(right));
    for (component, wrong) in [(0, 1 << 31), (1, 0x7f80_0000), (2, 0x3fa0_0001), (2, !0), (3, 2)] {
        let mut words = right;
        words[component] = wrong;
        assert!(!row.accepts(words), "{words:x?}");
    }
}
