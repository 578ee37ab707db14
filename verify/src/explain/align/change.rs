//! Small changes to an operation, of the kinds by which a port comes to differ.

use super::replay::{Given, MAX_OPERANDS, Replay};
use super::texels::Texels;
use d3d11::Scalar;
use shaders::dataflow::{Node, Origin, Rule, Trace};
use std::ops::Range;
use translator::{Family, Opcode};

const SIGN: u32 = 1 << 31;

/// Operations that are easily taken for each other.
#[rustfmt::skip]
const ALIKE: [&[Opcode]; 12] = {
    use Opcode::*;
    [
        &[Add, Mul, Div, Min, Max],
        &[Sqrt, Rsq, Rcp, Exp, Log],
        &[Frc, RoundNi, RoundPi, RoundZ, RoundNe],
        &[Lt, Ge, Eq, Ne],
        &[Ilt, Ige, Ult, Uge, Ieq, Ine],
        &[Iadd, Imin, Imax, Umin, Umax],
        &[And, Or, Xor],
        &[Ishl, Ishr, Ushr],
        &[Ubfe, Ibfe],
        &[Ftoi, Ftou],
        &[Itof, Utof],
        &[Countbits, FirstbitHi, FirstbitShi, FirstbitLo],
    ]
};

/// One operand, or the lanes of a vector that is one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operands {
    pub first: usize,
    pub count: usize,
}

/// Operands are numbered as a node has them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    /// The operand has the other sign.
    Negate(Operands),
    /// The operand loses its sign.
    Absolute(Operands),
    /// The operand keeps a sign that it lost.
    Signed(Operands),
    /// The result is clamped between 0 and 1 if it was not, and else is not.
    Saturate,
    /// The result is just the operand.
    Skip(usize),
    /// Two operands change places.
    Swap(usize, usize),
    /// Another operation is done.
    Operation(Rule),
    /// A comparison goes the other way if its operands are equal.
    Tie,
    /// The operand is the one that lies beside it.
    Beside(usize, usize),
    /// Another channel of a texture is read.
    Channel(u8),
    /// A factor or the term of a `mad` is left out.
    Omit(usize),
    /// Two lanes of the operand change places.
    Lanes(usize, [u8; 2]),
    /// The operand has these bits.
    Operand(usize, u32),
    /// An input has the bits that it has on the other side.
    Input(u32),
    /// A result has the bits that Direct3D would give it, and not the device's.
    Direct3d(u32),
    /// The result has these bits.
    Result(u32),
}

impl Change {
    /// Those that suit a node of a vector of some width, and need no value from elsewhere.
    pub fn all(node: &Node, width: usize) -> Vec<Self> {
        let mut all = Vec::new();
        for those in signed_operands(node) {
            let is_absolute = node.operands[those.first].is_absolute;
            all.push(Self::Negate(those));
            all.push(if is_absolute { Self::Signed(those) } else { Self::Absolute(those) });
        }
        for (at, operand) in node.operands.iter().enumerate().take(operand_count(node)) {
            all.extend((0..operand.beside.len()).map(|other| Self::Beside(at, other)));
            if operand.origin == Origin::Literal && operand.value.scalar != Scalar::Float {
                let off_by = |step| Self::Operand(at, operand.value.bits.wrapping_add_signed(step));
                all.extend([1, -1].map(off_by));
            }
            let lanes = pairs(if width > 1 && node.rule.is_some() { 4 } else { 0 });
            all.extend(lanes.map(|[a, b]| Self::Lanes(at, [a as u8, b as u8])));
        }
        all.extend(
            (node.value.scalar == Scalar::Float || node.value.bits == 0).then_some(Self::Saturate),
        );
        let channels = (0..4).filter(|&it| it != node.spot.channel && node.site.reads_texture());
        all.extend(channels.map(Self::Channel));
        all.extend(node.rule.into_iter().flat_map(Self::of_rule));
        all
    }

    fn of_rule(rule: Rule) -> Vec<Self> {
        use Opcode::*;
        let count = Some(rule.arity()).filter(|&it| it <= 3).unwrap_or(0);
        let mut all = Vec::from_iter((0..count).map(Self::Skip));
        all.extend(pairs(count).map(|[a, b]| Self::Swap(a, b)));
        let alike = ALIKE.into_iter().filter(|it| it.contains(&rule.opcode)).flatten();
        let others = alike.filter(|&&it| it != rule.opcode).map(|&opcode| Rule { opcode, ..rule });
        all.extend(others.map(Self::Operation));
        match rule.opcode {
            Mad => all.extend((0..3).map(Self::Omit)),
            Sincos | Udiv | Imul | Umul => {
                all.push(Self::Operation(Rule { is_second: !rule.is_second, ..rule }));
            }
            other if other.family() == Family::Compare => all.push(Self::Tie),
            _ => {}
        }
        all
    }

    /// The bits that it takes to pick this change out among its kind, roughly.
    pub fn cost(self) -> f32 {
        match self {
            Self::Input(_) | Self::Direct3d(_) => -2.0,
            Self::Negate(_) | Self::Absolute(_) | Self::Signed(_) | Self::Saturate => 1.0,
            Self::Operand(..) => 4.0,
            Self::Result(_) => 6.0,
            _ => 2.0,
        }
    }

    /// What a node of a replay is with this change.
    pub fn result(self, replay: &Replay, texels: &Texels, index: usize) -> u32 {
        let node = &replay.trace.nodes[index];
        let given = self.operands(replay, index);
        let plain = || texels.result(index, node, &given);
        match (self, node.rule) {
            (Self::Saturate, Some(rule)) => {
                Rule { saturates: !rule.saturates, ..rule }.apply(&given)
            }
            (Self::Saturate, None) => {
                Rule { opcode: Opcode::Mov, is_second: false, saturates: true }.apply(&[plain()])
            }
            (Self::Skip(at), _) => given[at],
            (Self::Operation(rule), _) => rule.apply(&given),
            (Self::Tie, _) if given[0] == given[1] || given[0] | given[1] == SIGN => !plain(),
            (Self::Channel(channel), _) => {
                texels.texel(index, node, &given, channel).unwrap_or(node.value.bits)
            }
            (Self::Input(bits) | Self::Direct3d(bits) | Self::Result(bits), _) => bits,
            _ => plain(),
        }
    }

    fn operands(self, replay: &Replay, index: usize) -> Given {
        let node = &replay.trace.nodes[index];
        let mut given = replay.given(node);
        let is_integer = node.opcode().is_some_and(|it| it.family() == Family::Integer);
        let each = |Operands { first, count }| {
            (first..first + count).zip(node.operands.iter().skip(first))
        };
        match self {
            Self::Negate(those) => each(those).for_each(|(at, _)| {
                given[at] = if is_integer { given[at].wrapping_neg() } else { given[at] ^ SIGN };
            }),
            Self::Absolute(those) => each(those).for_each(|(at, operand)| {
                given[at] = given[at] & !SIGN | if operand.is_negated { SIGN } else { 0 };
            }),
            Self::Signed(those) => each(those).for_each(|(at, operand)| {
                given[at] ^= operand.node().map_or(SIGN, |it| replay.bits(it) & SIGN);
            }),
            Self::Swap(a, b) => given.swap(a, b),
            Self::Omit(at) => given[at] = if at < 2 { 1f32.to_bits() } else { 0 },
            Self::Beside(at, other) => {
                if let Some(operand) = node.operands.get(at)
                    && let Some(&beside) = operand.beside.get(other)
                {
                    given[at] = node.modified(operand, replay.bits(beside));
                }
            }
            Self::Lanes(at, lanes) => {
                if let Some(own) = lanes.iter().position(|&it| it == node.spot.lane)
                    && let Some(sibling) = sibling(replay.trace, index, lanes[1 - own])
                {
                    given[at] = replay.given(sibling)[at];
                }
            }
            Self::Operand(at, bits) => {
                given[at] = node.operands.get(at).map_or(bits, |it| node.modified(it, bits));
            }
            _ => {}
        }
        given
    }
}

/// The operands whose sign might be wrong: each by itself, the vectors of a dot product, and
/// texture coordinates.
fn signed_operands(node: &Node) -> Vec<Operands> {
    let count = operand_count(node);
    let scalars = |range: Range<usize>| range.map(|first| Operands { first, count: 1 });
    match node.opcode() {
        Some(Opcode::Dp2 | Opcode::Dp3 | Opcode::Dp4) => {
            let vectors = [0, count / 2].map(|first| Operands { first, count: count / 2 });
            vectors.into_iter().chain(scalars(0..count)).collect()
        }
        Some(Opcode::Movc) => scalars(1..3).collect(),
        Some(opcode) if opcode.family() == Family::Bitwise => Vec::new(),
        Some(_) => scalars(0..count).collect(),
        None => {
            let vectors = (2..=count.min(3)).map(|count| Operands { first: 0, count });
            vectors.chain(scalars(0..count)).collect()
        }
    }
}

/// The node that the same step makes in another lane.
fn sibling(trace: &Trace, index: usize, lane: u8) -> Option<&Node> {
    let spot = trace.nodes[index].spot;
    let (before, after) = trace.nodes.split_at(index);
    let is_of_step = |it: &&Node| it.spot.step == spot.step;
    let mut step =
        before.iter().rev().take_while(is_of_step).chain(after.iter().take_while(is_of_step));
    step.find(|it| it.spot.code == spot.code && it.spot.lane == lane)
}

/// Each two of some numbers.
fn pairs(count: usize) -> impl Iterator<Item = [usize; 2]> {
    (1..count).flat_map(|b| (0..b).map(move |a| [a, b]))
}

/// How many of a node's operands a change can bear on.
pub fn operand_count(node: &Node) -> usize {
    let reads = if node.site.reads_texture() { node.operands.len() } else { 0 };
    node.rule.map_or(reads, Rule::arity).min(MAX_OPERANDS)
}
