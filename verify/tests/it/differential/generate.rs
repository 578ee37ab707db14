//! Strategies for programs.

use super::{
    inputs::SPECIAL,
    program::{Argument, Destination, Operation, Place, Program, Statement, Test},
};
use d3d11::Stage;
use proptest::{
    array::{uniform2, uniform4},
    bool::weighted,
    collection::vec,
    option,
    prelude::*,
    sample::select,
};
use std::array;
use translator::{Family, Mask, Opcode};

const WRITTEN: &[&str] = &["r0", "r1", "r2", "r3", "r0", "r1", "r2", "r3", "x0[1]", "x0[r7.x]"];
const INPUTS: &[&str] = &["r4", "r5", "r6"];
const CONSTANTS: &[&str] =
    &["cb0[1]", "cb0[r7.y + 2]", "cb0[r7.z + 1]", "icb[r7.x]", "icb[r7.w + 1]", "x0[r7.y]"];
const LOADS: &[[&str; 2]] = &[
    ["ld_structured", "r7.z, l(4), t1.wxzy"],
    ["ld_structured", "r7.x, l(0), t1.xyzw"],
    ["ld_raw", "l(72), t0.yzxw"],
    ["ld", "r7.wwww, t2.yxwz"],
    ["ld", "r7.xzxy, t3.xwxy"],
    ["ld_aoffimmi(1,-1,0)", "r7.yxxw, t3.xxxw"],
    ["resinfo_uint", "r7.z, t3.wxyz"],
];

/// Every opcode that computes its results from its sources alone.
pub fn arithmetic() -> impl Iterator<Item = Opcode> {
    use Family::*;
    Opcode::ALL.iter().copied().filter(|opcode| {
        matches!(opcode.family(), Float | Integer | Bitwise | Compare | Convert | Move | Double)
    })
}

/// A program of these statements, which shrinks by first dropping all that it can.
pub fn shrinking(
    stage: Stage,
    statements: impl Strategy<Value = Vec<Statement>>,
) -> impl Strategy<Value = Program> {
    let kept = vec(weighted(1.0), 64);
    (kept, statements, any::<u64>().no_shrink()).prop_map(move |(kept, statements, seed)| {
        let statements = statements.into_iter().zip(kept).filter(|(_, kept)| *kept);
        Program { stage, statements: statements.map(|(statement, _)| statement).collect(), seed }
    })
}

/// The opcode on special values and on random ones, then with each modifier on each source.
pub fn every_modifier(opcode: Opcode) -> Vec<Statement> {
    let variant = |number: usize| {
        let source = |position: usize| {
            let modifier = if number < 2 { 0 } else { number + position };
            Argument {
                place: Place::Register(["r4", "r5", "r6", "r2"][position]),
                swizzle: if number == 1 { [2, 3, 2, 3] } else { [0, 1, 0, 1] },
                negate: modifier & 1 != 0,
                absolute: modifier & 2 != 0,
            }
        };
        let destinations =
            [3, 12].map(|mask| Some(Destination { register: "r0", mask: Mask(mask) }));
        let (saturate, sources) = (number == 6, array::from_fn(source));
        [
            Statement::Operation(Operation { opcode, saturate, destinations, sources }),
            Statement::Log(0),
        ]
    };
    (0..7).flat_map(variant).collect()
}

/// At least 20 instructions, and then a log of the registers.
pub fn statements() -> impl Strategy<Value = Vec<Statement>> {
    let emitting = statement(3).prop_filter_map("emits nothing outside a loop", |statement| {
        (!matches!(statement, Statement::Leave(..))).then_some(statement)
    });
    vec(emitting, 20..28)
        .prop_map(|body| body.into_iter().chain((0..5).map(Statement::Log)).collect())
}

fn statement(depth: u32) -> BoxedStrategy<Statement> {
    let leaving = select(&[Opcode::Breakc, Opcode::Continuec, Opcode::Breakc, Opcode::Retc][..]);
    let simple = prop_oneof![
        30 => operation().prop_map(Statement::Operation),
        2 => (destination(), select(LOADS)).prop_map(|(to, load)| Statement::Load(to, load)),
        2 => (0..4_usize, source(), select(&[30, 29, 0][..]))
            .prop_map(|(lane, from, shift)| Statement::Index { lane, from, shift }),
        1 => (0..5_usize).prop_map(Statement::Log),
        4 => (leaving, test()).prop_map(|(opcode, test)| Statement::Leave(opcode, test)),
    ];
    if depth == 0 {
        return simple.boxed();
    }
    let inner = statement(depth - 1);
    let block = || vec(inner.clone(), 0..5);
    prop_oneof![
        42 => simple,
        2 => (test(), block(), block()).prop_map(|(test, a, b)| Statement::If(test, a, b)),
        2 => (source(), block()).prop_map(|(count, body)| Statement::Loop(count, body)),
        1 => (source(), vec(block(), 1..4)).prop_map(|(on, bodies)| Statement::Switch(on, bodies)),
        1 => (option::of(test()), block()).prop_map(|(test, body)| Statement::Call(test, body)),
    ]
    .boxed()
}

fn operation() -> BoxedStrategy<Operation> {
    // Real shaders are mostly floats, and seldom doubles.
    let weight = |opcode: Opcode| match opcode.family() {
        Family::Double => 1,
        Family::Float | Family::Move => 8,
        _ => 4,
    };
    let opcodes: Vec<_> = arithmetic().flat_map(|opcode| vec![opcode; weight(opcode)]).collect();
    let destinations = uniform2(option::weighted(0.85, destination()));
    (select(opcodes).no_shrink(), weighted(0.15), destinations, uniform4(source()))
        .prop_map(|(opcode, saturate, destinations, sources)| Operation {
            opcode,
            saturate,
            destinations,
            sources,
        })
        .boxed()
}

fn destination() -> impl Strategy<Value = Destination> {
    (select(WRITTEN), 1..16_u8)
        .prop_map(|(register, mask)| Destination { register, mask: Mask(mask) })
}

/// Boxed, as unboxed strategies nest into values that overflow the stack.
fn source() -> BoxedStrategy<Argument> {
    let word = prop_oneof![select(&SPECIAL[..]), (-4.0..4_f32).prop_map(f32::to_bits)].no_shrink();
    let place = prop_oneof![
        3 => select(INPUTS).prop_map(Place::Register),
        9 => select(WRITTEN).prop_map(Place::Register),
        1 => select(CONSTANTS).prop_map(Place::Register),
        1 => uniform4(word.clone()).prop_map(Place::Immediate),
        1 => word.prop_map(|word| Place::Immediate([word; 4])),
    ];
    (place, uniform4(0..4_usize).no_shrink(), weighted(0.2), weighted(0.15))
        .prop_map(|(place, swizzle, negate, absolute)| Argument {
            place,
            swizzle,
            negate,
            absolute,
        })
        .boxed()
}

fn test() -> impl Strategy<Value = Test> {
    (source(), option::weighted(0.7, (0..32_u32).no_shrink()), any::<bool>())
        .prop_map(|(source, bit, nonzero)| Test { source, bit, nonzero })
}
