//! Shows that a fault changes nothing.
//!
//! Each value is named by how it was computed, with what is known to do nothing left out: the
//! absolute value of a square, the saturation of a fraction, a result that nothing reads. Programs
//! whose effects then have the same names compute the same, up to the sign of a zero. Programs with
//! other names may still do so.

mod range;
mod value;

use range::Range;
use rustc_hash::FxHashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use translator::{
    Dxbc, Family, Instruction, Opcode, Operand, OperandKind, Role, SignatureValue, ValueType,
};
use value::{Value, arithmetic, named};

/// A digest of all that a shader does.
pub fn meaning(dxbc: &Dxbc) -> u64 {
    let mut walk = Walk { dxbc, temps: Temps::default(), era: 0, effects: DefaultHasher::new() };
    let mut other_paths = Vec::new();
    for (number, instruction) in dxbc.program.instructions.iter().enumerate() {
        walk.run(number, instruction);
        match (instruction.opcode, other_paths.last_mut()) {
            (Opcode::If, _) => other_paths.push((walk.temps.clone(), walk.era)),
            (Opcode::Else, Some((temps, era))) => {
                std::mem::swap(temps, &mut walk.temps);
                std::mem::swap(era, &mut walk.era);
            }
            (Opcode::Endif, _) => walk.merge(number, other_paths.pop().unwrap_or_default()),
            (Opcode::Discard | Opcode::Nop | Opcode::Retc, _) if number < walk.main_end() => {}
            (Opcode::Ret, _) if number < walk.main_end() => {}
            (opcode, _)
                if opcode.family() == Family::Flow || opcode.family() == Family::Geometry =>
            {
                walk.forget(number, opcode)
            }
            _ => {}
        }
    }
    walk.effects.finish()
}

type Temps = FxHashMap<(u32, usize), Value>;

struct Walk<'a> {
    dxbc: &'a Dxbc,
    temps: Temps,
    /// Names what is in the temporaries that are not listed.
    era: usize,
    effects: DefaultHasher,
}

impl Walk<'_> {
    /// Where the subroutines start, whose returns hand their temporaries on.
    fn main_end(&self) -> usize {
        let code = &self.dxbc.program.instructions;
        code.iter().position(|it| it.opcode == Opcode::Label).unwrap_or(code.len())
    }

    fn run(&mut self, number: usize, instruction: &Instruction) {
        let program = &self.dxbc.program;
        let operands = instruction.roles().enumerate();
        let sources = operands.filter_map(|(position, (role, operand))| {
            let Role::Source(read_as) = role else { return None };
            let used = program.lanes_used(instruction, position);
            Some(
                [0, 1, 2, 3]
                    .map(|lane| used.has(lane).then(|| self.read(number, operand, lane, read_as))),
            )
        });
        let sources: Vec<_> = sources.collect();
        let family = instruction.opcode.family();
        let is_arithmetic = family.is_arithmetic();
        let others: Vec<_> = instruction
            .roles()
            .filter(|(role, _)| !matches!(role, Role::Source(_) | Role::Destination(_)))
            .map(|(_, it)| (it, self.indices(number, it)))
            .collect();
        let Instruction { opcode, nonzero, info_type, barrier, offset, payload, .. } = instruction;
        let whole = named(
            (number, opcode, nonzero, info_type, barrier, offset, payload, &sources, others),
            Range::ANY,
        );
        if !is_arithmetic
            && !matches!(
                family,
                Family::Sample | Family::Load | Family::Query | Family::Derivative | Family::Double
            )
        {
            whole.hash(&mut self.effects);
        }

        let mut writes = Vec::new();
        for (nth, (_, destination)) in instruction.destinations().enumerate() {
            for lane in destination.mask().lanes() {
                let value = match is_arithmetic {
                    true => arithmetic(*opcode, nth, lane, &sources),
                    false => named(
                        (whole, nth, lane),
                        if family == Family::Sample { Range::FINITE } else { Range::ANY },
                    ),
                };
                writes.push((
                    destination,
                    self.indices(number, destination),
                    lane,
                    if instruction.saturate { value.saturated() } else { value },
                ));
            }
        }
        for (destination, indices, lane, value) in writes {
            match destination.kind {
                OperandKind::Temp => _ = self.temps.insert((destination.index(0), lane), value),
                _ => (number, destination, indices, lane, value).hash(&mut self.effects),
            }
        }
    }

    fn indices(&self, number: usize, operand: &Operand) -> Vec<Value> {
        (0..3)
            .filter_map(|at| operand.relative(at))
            .map(|index| self.read(number, index, 0, ValueType::Int))
            .collect()
    }

    fn temp(temps: &Temps, era: usize, place: (u32, usize)) -> Value {
        temps.get(&place).copied().unwrap_or_else(|| named((era, place), Range::ANY))
    }

    fn read(&self, number: usize, operand: &Operand, lane: usize, read_as: ValueType) -> Value {
        use OperandKind::*;
        let component = operand.swizzle().get(lane);
        let place = (operand.kind, operand.words, component, self.indices(number, operand));
        let system = || {
            let mut inputs = self.dxbc.signatures.inputs.iter();
            inputs
                .find(|it| {
                    it.register == operand.index(0)
                        && it.mask.has(component)
                        && operand.relatives.is_none()
                })
                .map(|it| it.system_value)
        };
        let value = match operand.kind {
            Immediate32 | Immediate64 => {
                named(operand.words[component], Range::exactly(operand.words[component]))
            }
            Temp => Self::temp(&self.temps, self.era, (operand.index(0), component)),
            ThreadId | ThreadGroupId | ThreadIdInGroup | ThreadIdInGroupFlattened => {
                named(place, Range::up_to(1 << 26))
            }
            Input
                if system() == Some(SignatureValue::Position)
                    && component < 2
                    && self.dxbc.program.stage == d3d11::Stage::Pixel =>
            {
                named(place, Range::floats(0.0, 16384.0))
            }
            Input | ConstantBuffer => named(place, Range::FINITE),
            // Each write to an array is an effect, so its contents are the same if all effects are.
            _ => named((place, number), Range::ANY),
        };
        if matches!(read_as, ValueType::Float | ValueType::Bits) {
            let value = if operand.absolute { value.absolute() } else { value };
            if operand.negate { value.negated() } else { value }
        } else if operand.absolute || operand.negate {
            named((value, read_as, operand.absolute, operand.negate), Range::ANY)
        } else {
            value
        }
    }

    /// Joins the two paths of an `if`.
    fn merge(&mut self, number: usize, (other, era): (Temps, usize)) {
        let places: Vec<_> = self.temps.keys().chain(other.keys()).copied().collect();
        let join = |place| {
            let (a, b) = (Self::temp(&self.temps, self.era, place), Self::temp(&other, era, place));
            (place, if a == b { a } else { named((number, a, b), a.range.or(b.range)) })
        };
        self.temps = places.into_iter().map(join).collect();
        self.era = if self.era == era { era } else { number + 1 };
    }

    /// At a jump every temporary counts as an effect, and where one may land nothing is known of them.
    fn forget(&mut self, number: usize, opcode: Opcode) {
        let mut temps: Vec<_> = self.temps.iter().collect();
        temps.sort_by_key(|(place, _)| **place);
        temps.hash(&mut self.effects);
        if !matches!(opcode, Opcode::Breakc | Opcode::Continuec | Opcode::Break | Opcode::Continue)
        {
            (self.temps, self.era) = (Temps::default(), number + 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn same(a: &str, b: &str) -> bool {
        let [a, b] = [a, b].map(|code| {
            let text = format!(
                "ps_5_0\ndcl_input_ps linear v0.xyz\ndcl_output o0.x\n{}\nret",
                code.replace("; ", "\n")
            );
            meaning(&Dxbc::parse(&translator::assemble(&text).unwrap()).unwrap())
        });
        a == b
    }

    #[test]
    fn what_does_nothing_is_left_out() {
        assert!(same(
            "mul r0.x, v0.x, v0.x; sqrt o0.x, r0.x",
            "mul r0.x, v0.x, v0.x; sqrt o0.x, |r0.x|"
        ));
        assert!(same("frc o0.x, v0.x", "frc_sat o0.x, v0.x"));
        assert!(same(
            "mul r0.x, v0.x, v0.y; mov o0.x, |r0.x|",
            "mul r0.x, -v0.x, v0.y; mov o0.x, |r0.x|"
        ));
        assert!(same("mov r0.xy, v0.xyxx; mov o0.x, r0.x", "mov r0.xy, v0.xzxx; mov o0.x, r0.x"));
    }

    #[test]
    fn what_may_matter_is_kept() {
        assert!(!same("sqrt o0.x, v0.x", "sqrt o0.x, |v0.x|"));
        assert!(!same("rcp r0.x, v0.x; frc o0.x, r0.x", "rcp r0.x, v0.x; frc_sat o0.x, r0.x"));
        let branch = |test: &str| {
            format!("mov r0.x, l(1.0); if_{test} v0.z; mov r0.x, v0.y; endif; mov o0.x, r0.x")
        };
        assert!(!same(&branch("z"), &branch("nz")));
        assert!(!same(&branch("z"), &branch("z").replace("o0.x, r0.x", "o0.x, |r0.x|")));
        let turns = |value: &str| {
            format!(
                "mov r0.x, l(1.0); loop; mov o0.x, {value}; breakc_nz v0.z; mov r0.x, v0.y; endloop"
            )
        };
        assert!(!same(&turns("r0.x"), &turns("|r0.x|")));
    }
}
