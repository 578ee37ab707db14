//! Follows the interpreter through a program, and holds Vulkan's log to it.
//!
//! An inexact result is checked against Direct3D's tolerance and then adopted, so that all else
//! can be compared bit for bit. The bits of a computed NaN, the sign of a tie between zeros and a
//! result just below the normal range are the driver's choice: whatever
//! depends on those is left open, and counted.

use super::{inputs::Inputs, program::Program, tolerance};
use crate::ENGINE;
use d3d11::Bytes;
use dxparity_verify::{engine::CutOff, selftest::Kernel};
use interpreter::{Reason, Step, Undefined, Value};
use std::iter::Sum;
use translator::{Family, Instruction, Opcode, ValueType};

const SIGN: u32 = 1 << 31;
/// Stand for any NaN, and for the high word of any double NaN.
const ANY_NAN: u32 = 0x7FCD_EAD5;
const ANY_DOUBLE_NAN: u32 = 0x7FFD_EAD5;

/// Words of results.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub compared: u64,
    pub open: u64,
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |a, b| Self {
            compared: a.compared + b.compared,
            open: a.open + b.open,
        })
    }
}

pub fn compare(program: &Program, inputs: &Inputs) -> Result<Tally, String> {
    let kernel = program.kernel(inputs);
    match kernel.on_vulkan(&ENGINE).map_err(|error| error.to_string())? {
        (_, Some(cause @ CutOff::LongLoop)) => Err(cause.to_string()),
        (log, cut_off) => judge(&kernel, &log, program.log_words(), cut_off.is_some()),
    }
}

/// `log` has `words` words for each invocation. Denormal doubles are left open only in a run that
/// `owned_up` to them.
pub fn judge(kernel: &Kernel, log: &Bytes, words: usize, owned_up: bool) -> Result<Tally, String> {
    // What is left of each log; nothing once the invocation's path is open.
    let mut unread: Vec<_> = log.words().chunks(words).map(Some).collect();
    let (mut tally, mut failure) = (Tally::default(), None);
    let observe = |invocation: u32, step: &mut Step| {
        let instruction = &kernel.dxbc.program.instructions[step.instruction as usize];
        let unread = &mut unread[invocation as usize];
        unread.take_if(|_| step.derailed.is_some());
        let Some(unread) = unread else {
            tally.open += if step.opcode == Opcode::StoreRaw { 4 } else { 0 };
            return;
        };
        let found = &unread[..unread.len().min(8)];
        let agrees = match step.opcode {
            Opcode::StoreRaw => check_entry(step, unread.split_off(..4).unwrap(), &mut tally),
            opcode if tolerance::is_inexact(opcode) => adopt(step, found),
            _ => true,
        };
        if !agrees && failure.is_none() {
            let bits = |values: &[Value]| Vec::from_iter(values.iter().map(|it| it.vector.bits));
            let (sources, results) = (bits(step.sources()), bits(step.results()));
            failure = Some(format!(
                "invocation {invocation}, at `{instruction}`\n  sources {sources:08x?}\n  \
                 results {results:08x?}\n  logged  {found:08x?}"
            ));
        }
        leave_choices_open(instruction, step, owned_up && has_denormal_double(instruction, step));
    };
    kernel.on_cpu(observe).map_err(|error| error.to_string())?;
    let went_on = unread.iter().position(|rest| rest.is_some_and(|it| it[0] != Kernel::UNTOUCHED));
    let went_on = went_on.map(|invocation| format!("invocation {invocation} logged too much"));
    failure.or(went_on).map_or(Ok(tally), Err)
}

fn check_entry(step: &Step, entry: &[u32], tally: &mut Tally) -> bool {
    let Value { vector, mask } = step.sources()[1];
    let defined = mask.lanes().filter(|&lane| vector.undefined[lane].is_none());
    tally.compared += defined.clone().count() as u64;
    tally.open += (mask.count() - defined.clone().count()) as u64;
    defined.into_iter().all(|lane| match vector.bits[lane] {
        ANY_NAN => f32::from_bits(entry[lane]).is_nan(),
        ANY_DOUBLE_NAN => (entry[lane] & !SIGN, entry[lane & 2]) > (0x7FF0_0000, 0),
        bits => entry[lane] == bits,
    })
}

/// The next entries of the log hold the results.
fn adopt(step: &mut Step, entries: &[u32]) -> bool {
    let (opcode, sources) = (step.opcode, [0, 1].map(|n| step.sources().get(n).copied()));
    let results = step.results_mut().iter_mut().filter(|result| result.mask.count() > 0);
    results.zip(entries.chunks(4)).all(|(Value { vector, mask }, entry)| {
        mask.lanes().zip(entry).all(|(lane, &found)| {
            let operands = sources.map(|source| source.map_or(0, |it| it.vector.bits[lane]));
            let allowed = vector.undefined[lane].is_some()
                || tolerance::allows(opcode, operands, vector.bits[lane], found);
            vector.bits[lane] = if allowed { found } else { vector.bits[lane] };
            allowed
        })
    })
}

fn leave_choices_open(instruction: &Instruction, step: &mut Step, is_void: bool) {
    let open = Some(Undefined::new(Reason::DriverChoice, step.instruction));
    let depends: [bool; 4] =
        std::array::from_fn(|lane| is_void || depends_on_choice(instruction, step, lane));
    let is_modified = instruction.sources().any(|(_, it)| it.negate || it.absolute);
    let computes = step.opcode.family() != Family::Move
        && !matches!(step.opcode, Opcode::Dmov | Opcode::Dmovc);
    for ((value_type, _), Value { vector, .. }) in
        instruction.destinations().zip(step.results_mut())
    {
        for (lane, is_open) in depends.into_iter().enumerate() {
            let bits = vector.bits[lane];
            match value_type {
                _ if is_open => vector.undefined[lane] = open,
                _ if !(computes || is_modified) => {}
                ValueType::Double if lane % 2 == 1 && double(vector.bits, lane).is_nan() => {
                    (vector.undefined[lane - 1], vector.bits[lane]) = (open, ANY_DOUBLE_NAN);
                }
                ValueType::Float if f32::from_bits(bits).is_nan() => vector.bits[lane] = ANY_NAN,
                ValueType::Bits if !computes && f32::from_bits(bits).is_nan() => {
                    vector.bits[lane] = ANY_NAN;
                }
                _ => {}
            }
        }
    }
}

/// Whether this lane of the result rests on bits that the driver chose.
fn depends_on_choice(instruction: &Instruction, step: &Step, lane: usize) -> bool {
    let source = |position: usize| step.sources()[position].vector;
    let product =
        |lane| (0..2).map(|position| f64::from(source(position).floats()[lane])).product();
    let is_tie = match step.opcode {
        Opcode::F32tof16 => return source(0).floats()[lane].is_nan(),
        Opcode::Mul | Opcode::Mad => rounds_up_to_normal(product(lane)),
        Opcode::Dp2 | Opcode::Dp3 | Opcode::Dp4 => {
            step.sources()[0].mask.lanes().any(|lane| rounds_up_to_normal(product(lane)))
        }
        Opcode::Dtof => {
            [0, 2].iter().any(|&pair| rounds_up_to_normal(double(source(0).bits, pair)))
        }
        Opcode::Min | Opcode::Max => {
            let [a, b] = [0, 1].map(|position| source(position).bits[lane]);
            (a | b) & 0x7F80_0000 == 0 && (a ^ b) & SIGN != 0
        }
        Opcode::Dmin | Opcode::Dmax => {
            [0, 1].iter().all(|&position| double(source(position).bits, lane) == 0.0)
        }
        _ => false,
    };
    let reads_nan_bits =
        instruction.sources().zip(step.sources()).any(|((read, operand), value)| {
            let is_chosen = |lane: usize| {
                let bits = value.vector.bits[lane];
                let is_integer = read != ValueType::Double;
                let bits = if is_integer && operand.negate { bits.wrapping_neg() } else { bits };
                matches!(bits & !SIGN, ANY_NAN | ANY_DOUBLE_NAN)
            };
            match read {
                ValueType::Float | ValueType::Bits | ValueType::Condition => false,
                _ if step.opcode.family() == Family::Double => value.mask.lanes().any(is_chosen),
                _ => is_chosen(lane),
            }
        });
    is_tie || reads_nan_bits
}

fn has_denormal_double(instruction: &Instruction, step: &Step) -> bool {
    let sources = instruction.sources().zip(step.sources());
    let operands = sources.chain(instruction.destinations().zip(step.results()));
    let operands = operands.filter(|((value_type, _), _)| *value_type == ValueType::Double);
    let mut doubles =
        operands.flat_map(|(_, it)| it.mask.lanes().map(|lane| double(it.vector.bits, lane)));
    doubles.any(f64::is_subnormal)
}

/// A driver may flush before it rounds, or after.
fn rounds_up_to_normal(exact: f64) -> bool {
    exact.abs() < f32::MIN_POSITIVE.into() && (exact as f32).is_normal()
}

/// The double that a lane is part of.
fn double(bits: [u32; 4], lane: usize) -> f64 {
    f64::from_bits(u64::from(bits[lane | 1]) << 32 | u64::from(bits[lane & 2]))
}
