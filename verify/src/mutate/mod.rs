//! Plants small faults in a shader, to measure how strong a check is.
//!
//! A [`Mutation`] changes one instruction, and only a lane that the instruction uses. It keeps the
//! shader valid, but it may still change nothing, as `abs` does to a square.

mod operands;
mod operations;
mod planted;

pub use planted::{Mutant, Planted, plant};

use analysis::prove::{self, Options};
use rand::{SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use shaders::Shader;
use std::fmt;
use translator::{Dxbc, Instruction};

/// A kind of fault.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    /// A float is off by 128 ULP, or an integer by one.
    Constant,
    /// An instruction is swapped for a like one, such as `min` for `max`.
    Opcode,
    /// One lane reads another component.
    Swizzle,
    /// A negation, an absolute value or a saturation is added or dropped.
    Modifier,
    /// A tie goes the other way, as with `<=` for `<`; or a test or its signedness is reversed.
    Comparison,
}

/// One fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mutation {
    /// Its kind.
    pub kind: Kind,
    /// The number of the instruction that it changes.
    pub instruction: usize,
    /// That instruction as it was.
    pub before: Instruction,
    /// That instruction with the fault.
    pub after: Instruction,
}

impl Mutation {
    /// The shader that this was made for, with the fault.
    pub fn apply(&self, original: &Dxbc) -> Dxbc {
        let mut mutant = original.clone();
        mutant.program.instructions[self.instruction] = self.after.clone();
        mutant
    }
}

impl fmt::Display for Mutation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { kind, instruction, before, after } = self;
        write!(f, "{kind} at instruction {instruction}: `{after}` for `{before}`")
    }
}

/// Every fault that can be planted, in the order of the instructions.
pub fn mutations(dxbc: &Dxbc) -> Vec<Mutation> {
    let program = &dxbc.program;
    let mut defined = operands::Defined::inputs(program);
    let mut all = Vec::new();
    for (instruction, before) in program.instructions.iter().enumerate() {
        let by_kind = [
            (Kind::Constant, operands::constants(program, before)),
            (Kind::Opcode, operations::opcodes(before)),
            (Kind::Swizzle, operands::swizzles(program, &defined, before)),
            (Kind::Modifier, operands::modifiers(before)),
            (Kind::Comparison, operations::comparisons(before)),
        ];
        for (kind, faults) in by_kind {
            let mutation = |after| Mutation { kind, instruction, before: before.clone(), after };
            all.extend(faults.into_iter().map(mutation));
        }
        before.destinations().for_each(|(_, written)| defined.add(written));
    }
    all
}

/// Up to `count` of the [`mutations`], each as likely as any other, in the order of the
/// instructions. Those that are proved to change nothing are passed over.
pub fn sample(dxbc: &Dxbc, count: usize, seed: u64) -> Vec<Mutation> {
    let mut all = mutations(dxbc);
    all.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
    let mut all: Vec<_> = all
        .into_iter()
        .filter(|it| !are_proved_equal([dxbc, &it.apply(dxbc)]))
        .take(count)
        .collect();
    all.sort_by_key(|mutation| (mutation.instruction, mutation.kind));
    all
}

/// Whether two shaders are proved to compute the same. Stages that are only ever tested never are.
pub fn are_proved_equal(sides: [&Dxbc; 2]) -> bool {
    let [Ok(original), Ok(mutant)] = sides.map(|it| Shader::from_dxbc("", it.clone())) else {
        return false;
    };
    let sides = [&original, &mutant];
    shaders::programs(sides).is_ok_and(|programs| {
        let options = Options { skips_places: true, ..Options::of(sides, programs.each_ref()) };
        prove::prove(programs.each_ref(), &options).is_complete()
    })
}

fn edited(instruction: &Instruction, edit: impl FnOnce(&mut Instruction)) -> Instruction {
    let mut copy = instruction.clone();
    edit(&mut copy);
    copy
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shader(code: &str) -> Dxbc {
        let text = format!("ps_5_0\ndcl_input_ps linear v0.xyz\ndcl_output o0.xyzw\n{code}\nret");
        Dxbc::parse(&translator::assemble(&text).unwrap()).unwrap()
    }

    fn faults(code: &str, kind: Kind) -> Vec<String> {
        let of_kind = mutations(&shader(code)).into_iter().filter(|it| it.kind == kind);
        of_kind.map(|it| it.after.to_string()).collect()
    }

    #[test]
    fn only_used_lanes_change() {
        let code = "mul o0.y, v0.xzxx, l(9.0, 1.0, 9.0, 9.0)";
        assert_eq!(
            faults(code, Kind::Constant),
            ["mul o0.y, v0.xzxx, l(9.0, 1.0000153, 9.0, 9.0)"]
        );
        assert_eq!(faults(code, Kind::Swizzle), ["mul o0.y, v0.xxxx, l(9.0, 1.0, 9.0, 9.0)"]);
        assert_eq!(faults("dp2 o0.w, v0.xyxx, l(1.0, 2.0, 0, 0)", Kind::Constant).len(), 2);
    }

    #[test]
    fn an_integer_is_off_by_one() {
        assert_eq!(faults("iadd o0.x, v0.x, l(7)", Kind::Constant), ["iadd o0.x, v0.x, l(8)"]);
    }

    #[test]
    fn a_tie_goes_the_other_way() {
        assert_eq!(faults("lt o0.x, v0.x, v0.y", Kind::Comparison), ["ge o0.x, v0.y, v0.x"]);
    }

    #[test]
    fn a_swizzle_never_reads_what_nothing_wrote() {
        assert_eq!(
            faults("mov r0.x, l(1.0)\nmov o0.x, r0.x\nmov r0.y, l(2.0)", Kind::Swizzle),
            [""; 0]
        );
    }

    #[test]
    fn a_fault_that_changes_nothing_is_not_sampled() {
        let sampled = sample(&shader("frc o0.x, v0.x"), usize::MAX, 0);
        let has = |text: &str| sampled.iter().any(|it| it.after.to_string() == text);
        assert!(has("frc o0.x, -v0.x") && !has("frc_sat o0.x, v0.x"));
    }

    #[test]
    fn every_mutant_differs_and_survives_a_container() {
        let original = shader(
            "mad_sat r0.xy, v0.xyxx, -v0.zzzz, l(0.5, 0, 0, 0)\nge r0.z, r0.x, r0.y\nmovc o0, r0.zzzz, r0.xyxy, l(1.0)",
        );
        let all = mutations(&original);
        for &kind in <Kind as strum::VariantArray>::VARIANTS {
            assert!(all.iter().any(|it| it.kind == kind), "{kind}");
        }
        for mutation in all {
            let mutant = mutation.apply(&original);
            assert_ne!(mutant.program, original.program);
            assert_eq!(Dxbc::parse(&mutant.to_bytes()).unwrap().program, mutant.program);
        }
        assert_eq!(sample(&original, 5, 1), sample(&original, 5, 1));
        assert_ne!(sample(&original, 5, 1), sample(&original, 5, 2));
    }
}
