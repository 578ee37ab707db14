//! The differences that porters have names for.

use super::{edits::counters, trace::Trace};
use ir::{Hazard, Input, Op, Program, Value};

/// A sort of difference. Each displays as a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Kind {
    #[strum(to_string = "The loop takes another number of turns.")]
    LoopCount,
    #[strum(to_string = "The sides sample at different levels of detail.")]
    LevelOfDetail,
    #[strum(to_string = "The sides sample with different offsets.")]
    Offset,
    #[strum(to_string = "The sides read different textures, or through different samplers.")]
    Resource,
    #[strum(to_string = "The input has another interpolation mode.")]
    Interpolation,
    #[strum(to_string = "The sides store to different addresses.")]
    StoreAddress,
    #[strum(to_string = "One side has y flipped.")]
    FlippedY,
    #[strum(to_string = "The w of a pixel's position is w in Direct3D, but 1/w in GLSL and WGSL.")]
    PositionW,
    #[strum(to_string = "An integer is divided by zero, for which Direct3D gives all ones.")]
    DivisionByZero,
    #[strum(to_string = "Direct3D rounds a half toward zero, and the port to the nearest.")]
    HalfRounding,
    #[strum(
        to_string = "GLSL's `mod` has the sign of its divisor, and HLSL's `fmod` that of its dividend."
    )]
    RemainderSign,
    #[strum(to_string = "One side tests a word as an integer, and the other as a float.")]
    FlagAsFloat,
    #[strum(to_string = "The port's language leaves this undefined: it is {0}.")]
    Undefined(Hazard),
}

/// How many steps back from a suspect its operations count.
const REACH: usize = 3;

/// That of the original's and the port's node, which were computed in these events.
pub fn of(
    traces: &[Trace; 2],
    nodes: [Option<Value>; 2],
    events: [Option<u32>; 2],
) -> Option<Kind> {
    let programs = traces.each_ref().map(|it| it.program);
    if counters(programs[1]).contains(&nodes[1]?) {
        return Some(Kind::LoopCount);
    } else if addresses_store(programs[1], nodes[1]?) {
        return Some(Kind::StoreAddress);
    }
    let events = [traces[0].source(events[0]?), traces[1].source(events[1]?)];
    let (x, y) = (&traces[0][events[0]], &traces[1][events[1]]);
    // The operations that make the two values, and those that they read.
    let ops = [0, 1].map(|side| {
        let (trace, mut all, mut start) = (&traces[side], vec![events[side]], 0);
        for _ in 0..REACH {
            let earlier =
                all[start..].iter().flat_map(|&it| &trace[it].operands).map(|&it| trace.source(it));
            let earlier = Vec::from_iter(earlier.take(64));
            start = all.len();
            all.extend(earlier);
        }
        Vec::from_iter(all.into_iter().map(|it| trace[it].op))
    });
    let near = |side: usize| ops[side].iter().copied();
    let word = |side: usize, at: usize| {
        Some(traces[side][*traces[side][events[side]].operands.get(at)?].word())
    };
    let only = |side: usize, is: &dyn Fn(Op) -> bool| near(side).any(is) && !near(1 - side).any(is);
    let differs = |operands: std::ops::Range<usize>| {
        operands.into_iter().any(|at| word(0, at) != word(1, at))
    };
    let is_mirrored = [0.0, 1.0].iter().any(|sum| {
        x.beside(y)
            .map(|it| it.map(f32::from_bits))
            .all(|[a, b]| (a + b - sum).abs() <= 1e-5 * a.abs().max(b.abs()))
    });
    let mode_of = |side: usize| {
        near(side).filter_map(|op| {
            if let Op::Input(Input::Varying(lane, mode)) = op { Some((lane, mode)) } else { None }
        })
    };
    Some(match (x.op, y.op) {
        (Op::Sample(a), Op::Sample(b)) if (a.texture, a.sampler) != (b.texture, b.sampler) => {
            Kind::Resource
        }
        (Op::Sample(a), Op::Sample(b))
            if a.level != b.level || differs(a.coordinates()..a.coordinates() + 1) =>
        {
            Kind::LevelOfDetail
        }
        (Op::Sample(a), Op::Sample(b))
            if a == b && differs(x.operands.len() - a.offsets()..x.operands.len()) =>
        {
            Kind::Offset
        }
        (Op::Store(access), Op::Store(_))
            if differs(2..x.operands.len() - access.layout.words()) =>
        {
            Kind::StoreAddress
        }
        _ if mode_of(0).any(|a| mode_of(1).any(|b| a.0 == b.0 && a.1 != b.1)) => {
            Kind::Interpolation
        }
        _ if only(1, &|op| op == Op::ToNearestHalf) => Kind::HalfRounding,
        (Op::UDiv | Op::URem, _) if word(0, 1) == Some(0) => Kind::DivisionByZero,
        _ if only(1, &|op| op == Op::Rcp)
            && near(0).any(|op| op == Op::Input(Input::Position(3))) =>
        {
            Kind::PositionW
        }
        _ if only(1, &|op| op == Op::Floor) && has_remainder(programs[0]) => Kind::RemainderSign,
        (Op::IEqual, Op::Equal) | (Op::Equal, Op::IEqual) => Kind::FlagAsFloat,
        _ if is_mirrored && near(0).chain(near(1)).any(is_vertical) => Kind::FlippedY,
        _ => return None,
    })
}

/// Whether a program has `fmod` as FXC spells it.
fn has_remainder(program: &Program) -> bool {
    program.nodes.iter().any(|it| it.op == Op::Fract && program[it.operands[0]].op == Op::Abs)
}

/// Whether a node is used for nothing but the addresses of stores.
fn addresses_store(program: &Program, node: Value) -> bool {
    let mut users = program.nodes.iter().filter(|it| it.operands.contains(&node)).peekable();
    let addresses = |user: &ir::Node| match user.op {
        Op::Store(access) => {
            user.operands[2..user.operands.len() - access.layout.words()].contains(&node)
        }
        _ => false,
    };
    users.peek().is_some() && users.all(addresses)
}

fn is_vertical(op: Op) -> bool {
    match op {
        Op::Input(Input::Varying(lane, _)) => lane.component == 1,
        Op::Derivative(derivative) => derivative.axis == 1,
        _ => op == Op::Input(Input::Position(1)),
    }
}
