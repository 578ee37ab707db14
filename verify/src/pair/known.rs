//! Finds where two shaders may differ in a way that is known.

use super::{advice::mismatches, proof::Attempt};
use crate::{describe::file_name, judge::Observed, report::RunReport};
use analysis::prove::Role;
use d3d11::Scalar;
use ir::{Program, Value};
use shaders::{Known, Names, Shader};
use std::collections::{BTreeMap, BTreeSet};

/// The places that a list names before it stops.
const LISTED: usize = 4;

/// The lines of each kind.
#[derive(Clone, Default)]
pub struct Suspects(BTreeMap<Known, BTreeSet<(String, u32)>>);

impl Suspects {
    /// Those in the open places of a proof, or without one in all of the port.
    pub fn of(sides: [&Shader; 2], attempt: &Attempt) -> Self {
        let mut suspects = Self::default();
        let mut add = |shader, program: &Program, value: Value, kind: Option<Known>| {
            let Some(kind) = kind else { return };
            let line = Names::new(shader).line(program[value].span);
            suspects
                .0
                .entry(kind)
                .or_default()
                .extend(line.map(|(file, line)| (file_name(file), line)));
        };
        // A NaN could meet nearly any operation, so it counts only where the proof blames it.
        let kind = |program, value| Known::at(program, value).filter(|&it| it != Known::Nan);
        match (attempt, sides[1].program()) {
            (Attempt::Made(made), _) => {
                let (programs, proof) = (&made.programs, &made.proof);
                for place in &proof.open {
                    if let (Role::Undefined(hazard), Some(head)) = (place.role, place.heads[1]) {
                        add(sides[1], &programs[1], head, Some(hazard.into()));
                    }
                    for side in (0..2).filter(|&side| sides[side].dxbc().is_none()) {
                        for &value in &place.nodes[side] {
                            add(sides[side], &programs[side], value, kind(&programs[side], value));
                        }
                    }
                }
            }
            (Attempt::Impossible(_), Ok(program)) if sides[1].dxbc().is_none() => {
                program
                    .iter()
                    .for_each(|(value, _)| add(sides[1], program, value, kind(program, value)));
            }
            _ => {}
        }
        suspects
    }

    /// The kinds that may be behind a run's verdict.
    pub fn behind(&self, run: &RunReport) -> BTreeSet<Known> {
        let has_nan = mismatches(run).any(|it| it.1.iter().any(|it| it.number().is_nan()));
        self.0.keys().copied().chain(has_nan.then_some(Known::Nan)).collect()
    }

    /// Whether the code shows a kind.
    pub fn has(&self, kind: Known) -> bool {
        self.0.contains_key(&kind)
    }

    /// Such as `half-rounding at sky.wgsl:40, and nan`.
    pub fn describe(&self, kinds: &BTreeSet<Known>) -> String {
        let describe = |kind: &Known| {
            let lines =
                self.0.get(kind).into_iter().flatten().map(|(file, line)| format!("{file}:{line}"));
            let lines: Vec<_> = lines.collect();
            match lines.len() {
                0 => kind.to_string(),
                1..=LISTED => format!("{kind} at {}", lines.join(", ")),
                all => format!(
                    "{kind} at {} and {} more lines",
                    lines[..LISTED].join(", "),
                    all - LISTED
                ),
            }
        };
        Vec::from_iter(kinds.iter().map(describe)).join(", and ")
    }
}

/// Marks as undefined each sample at which only one side has a NaN.
pub fn leave_out_nans(original: &mut Observed, port: &Observed) {
    let is_nan = |word: u32| f32::from_bits(word).is_nan();
    leave_out(original, port, |scalar, [a, b]| scalar == Scalar::Float && is_nan(a) != is_nan(b));
}

/// The same for each that differs only in which NaN a half is, since Direct3D does not say.
pub fn leave_out_nan_halves(original: &mut Observed, port: &Observed) {
    /// What the original makes of every NaN, but for the sign.
    const QUIET: u32 = 0x7E00;
    const INFINITY: u32 = 0x7C00;
    let are_alike = |[a, b]: [u32; 2]| a == b || (a & 0x7FFF == QUIET && b & 0x7FFF > INFINITY);
    leave_out(original, port, |_, words| {
        words[0] != words[1]
            && [0, 16].into_iter().all(|at| are_alike(words.map(|it| it >> at & 0xFFFF)))
    });
}

fn leave_out(original: &mut Observed, port: &Observed, is_out: impl Fn(Scalar, [u32; 2]) -> bool) {
    for plane in &mut original.planes {
        let Some(theirs) = port.planes.iter().find(|it| it.name == plane.name) else { continue };
        let [own, other] = [&*plane, theirs].map(|it| it.texels().as_flattened());
        let samples = own.iter().zip(other).enumerate();
        let samples = samples.filter(|&(_, (&a, &b))| is_out(plane.scalar, [a, b]));
        let holes = Vec::from_iter(samples.map(|(at, _)| (at / 4, at % 4)));
        plane.holes.extend(holes);
    }
}
