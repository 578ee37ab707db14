//! Proposes values of knobs by running operations backwards.
//!
//! From the value that a node should have, a walk picks one operand at random and works out what that
//! should be, the others staying as they are, until it comes to an input. That is exact where the input
//! is used once, and it crosses masks, roundings and clamps, which give a slope no hold.

use super::{
    Knob, Random,
    relation::{OUTWEIGHED, Reading, Relation, Term, Test, bits, number},
    side::Kind,
    trace::Trace,
};
use d3d11::Scalar;
use ir::{Input, Layout, Memory, Op, Query, TRUE, Value, eval::Cell, flushed};
use rand::{RngExt, seq::IndexedRandom};
use smallvec::{SmallVec, smallvec};

/// The most nodes of one walk.
const FUEL: u32 = 240;

pub struct Inverter<'a> {
    trace: &'a Trace,
    reading: Reading<'a>,
    random: &'a mut Random,
    fuel: u32,
    /// What has been proposed.
    turns: Vec<(Knob, u32)>,
}

/// The knobs that set what a step reads, the one that sets it most surely first.
pub fn knobs(trace: &Trace, value: Value) -> SmallVec<[Knob; 3]> {
    let (program, word) = (&trace.program, |it| trace.word(it));
    let node = &program[value];
    let of_texel = |texel: Value, channel: u8| match program[texel].op {
        Op::Sample(it) => {
            let channel = if let ir::Level::Gather(own) = it.level { own } else { channel };
            smallvec![Knob::Column(Memory::View(it.texture), channel.into())]
        }
        Op::Load(it) => {
            let mut knobs = smallvec![Knob::Column(it.memory, channel.into())];
            if let (Memory::View(view), Layout::Texels(_)) = (it.memory, it.layout) {
                let address = program[texel].address();
                let address = [0, 1, 2, 3].map(|at| address.get(at).map_or(0, |&it| word(it)));
                SmallVec::push(&mut knobs, Knob::Texel(view, address, channel));
            }
            knobs
        }
        _ => SmallVec::new(),
    };
    match node.op {
        Op::Input(input @ Input::Varying(lane, _)) => {
            smallvec![Knob::Input(input), Knob::Corner(lane, 1), Knob::Corner(lane, 2)]
        }
        Op::Input(input) => smallvec![Knob::Input(input)],
        Op::Query(view, query) => smallvec![Knob::Size(view, query)],
        Op::Channel(channel) => of_texel(node.operands[0], channel),
        Op::Constant(view) => {
            let index =
                word(node.operands[0]).saturating_mul(4).saturating_add(word(node.operands[1]));
            smallvec![Knob::Word(Memory::View(view), index)]
        }
        Op::Load(access)
            if matches!(
                (access.memory, access.layout),
                (Memory::View(_), Layout::Words { .. })
            ) =>
        {
            let index = Cell::new(access, node.address().iter().map(|&it| word(it))).address[0];
            smallvec![Knob::Column(access.memory, index), Knob::Word(access.memory, index)]
        }
        _ => SmallVec::new(),
    }
}

/// Turns of knobs that might make a relation hold.
pub fn propose(
    trace: &Trace,
    reading: Reading,
    relation: &Relation,
    random: &mut Random,
) -> Vec<(Knob, u32)> {
    let mut inverter = Inverter { trace, reading, random, fuel: FUEL, turns: Vec::new() };
    inverter.satisfy(relation);
    inverter.turns
}

impl Inverter<'_> {
    fn word(&self, value: Value) -> u32 {
        self.trace.word(value)
    }

    fn is_fixed(&self, value: Value) -> bool {
        !self.trace.is_free(value)
    }

    fn satisfy(&mut self, relation: &Relation) {
        let Relation { terms, test, scalar } = *relation;
        let can_move = |it: &usize| match terms[*it] {
            Term::Node(value) => !self.is_fixed(value),
            Term::Number(_) => false,
            Term::Size { .. } => true,
        };
        let movable = SmallVec::<[_; 2]>::from_iter((0..2).filter(can_move));
        let Some(&at) = movable.choose(self.random) else { return };
        let (values, sign) = (relation.values(self.reading), if at == 0 { -1.0 } else { 1.0 });
        let other = Some(values[1 - at]).filter(|it| it.is_finite()).unwrap_or(0.0);
        let margin = match scalar {
            Scalar::Float if other == 0.0 => self.random.random_range(-5.0..0.0_f64).exp2(),
            Scalar::Float => other.abs() * self.random.random_range(-7.0..0.0_f64).exp2(),
            // Next to its bound, or for an index at its start.
            _ if at == 0 && other > 0.0 && self.random.random() => other,
            _ => 1.0,
        };
        let wanted = match test {
            Test::Equal => other,
            Test::LessEqual if scalar != Scalar::Float => other,
            Test::Less | Test::LessEqual => other + sign * margin,
            Test::Unequal if other == 0.0 || self.random.random() => other + margin,
            Test::Unequal => other - margin,
            Test::Outweighs if at == 0 => other / OUTWEIGHED.sqrt(),
            Test::Outweighs => {
                if self.random.random() {
                    0.0
                } else {
                    other
                }
            }
            Test::IsNan => f64::NAN,
        };
        match terms[at] {
            Term::Node(value) => self.pull(value, bits(wanted, scalar)),
            Term::Size { view, query, mip, unit } => {
                // Room for the other invocations too.
                let room = if query == Query::Mips { 1.0 } else { 5.0 };
                let size = (wanted + room)
                    * f64::from(unit)
                    * mip.map_or(1.0, |it| f64::from(self.word(it)).exp2());
                self.turns.push((Knob::Size(view, query), size as u32));
            }
            Term::Number(_) => {}
        }
    }

    /// Proposes turns that would give a node some bits.
    fn pull(&mut self, value: Value, wanted: u32) {
        if self.fuel == 0 || self.word(value) == wanted {
            return;
        }
        self.fuel -= 1;
        let (program, node) = (&self.trace.program, &self.trace.program[value]);
        let access = if let Op::Channel(_) = node.op { &program[node.operands[0]] } else { node };
        let outside =
            Relation::inside(program, access).into_iter().filter(|it| !it.holds(self.reading));
        Vec::from_iter(outside).iter().for_each(|it| self.satisfy(it));
        let knobs = knobs(self.trace, value);
        if let Some(&first) = knobs.first() {
            let single =
                knobs.get(1).filter(|_| matches!(access.op, Op::Load(_)) && self.random.random());
            return self.turns.push((*single.unwrap_or(&first), wanted));
        }
        if let Some(relation) = Relation::outcome(node, wanted != 0) {
            return self.satisfy(&relation);
        }
        let operands = &node.operands[..];
        match node.op {
            Op::Select => {
                let (taken, other) = if self.word(operands[0]) != 0 { (1, 2) } else { (2, 1) };
                let is_there = self.word(operands[other]) == wanted;
                if is_there || self.is_fixed(operands[taken]) || self.random.random_ratio(1, 6) {
                    self.pull(operands[0], if other == 1 { TRUE } else { 0 });
                    self.pull(operands[other], wanted);
                } else {
                    self.pull(operands[taken], wanted);
                }
            }
            Op::Pick => {
                let nearest =
                    (1..operands.len()).min_by_key(|&at| self.word(operands[at]).abs_diff(wanted));
                let any = self.random.random_range(1..operands.len());
                let at = nearest.filter(|_| self.random.random()).unwrap_or(any);
                self.pull(operands[0], at as u32 - 1);
                self.pull(operands[at], wanted);
            }
            Op::And | Op::Or if self.trace.kind(value) == Kind::Condition => {
                let is_both = (wanted != 0) == (node.op == Op::And);
                let first = self.random.random_range(0..2);
                for at in [first, 1 - first].into_iter().take(1 + usize::from(is_both)) {
                    self.pull(operands[at], if wanted != 0 { TRUE } else { 0 });
                }
            }
            Op::Not if self.trace.kind(value) == Kind::Condition => {
                self.pull(operands[0], if wanted != 0 { 0 } else { TRUE })
            }
            Op::Defined(_) | Op::Index(_) | Op::Exit(_) => self.pull(operands[1], wanted),
            Op::Running(_) | Op::Repeat(_) | Op::Variable(..) => self.pull(operands[0], wanted),
            Op::Load(_) => self.pull_stored(operands[0], wanted),
            _ => self.pull_operand(value, wanted),
        }
    }

    /// Through one of the stores that lead to a state.
    fn pull_stored(&mut self, mut state: Value, wanted: u32) {
        let mut stored = Vec::new();
        while let [first, rest @ ..] = &self.trace.program[state].operands[..] {
            state = match self.trace.program[state].op {
                Op::Select => rest[self.random.random_range(0..2)],
                Op::Exit(_) => rest[0],
                Op::Store(_) | Op::Atomic(..) => {
                    stored.extend(rest.last());
                    *first
                }
                _ => *first,
            };
        }
        if let Some(&word) = stored.choose(self.random) {
            self.pull(word, wanted);
        }
    }

    fn pull_operand(&mut self, value: Value, wanted: u32) {
        let node = &self.trace.program[value];
        let (operands, count) = (&node.operands[..], node.operands.len());
        let movable =
            SmallVec::<[_; 8]>::from_iter((0..count).filter(|&at| !self.is_fixed(operands[at])));
        let Some(&at) = movable.choose(self.random) else { return };
        // No one lane can shorten a vector by more than its own part.
        let (now, halves) = (flushed(self.word(value)), operands.split_at(count / 2));
        if node.op == Op::Dot
            && halves.0 == halves.1
            && flushed(wanted) < now
            && self.random.random()
        {
            let scale = (flushed(wanted).max(0.0) / now).sqrt();
            return halves
                .0
                .iter()
                .for_each(|&it| self.pull(it, (flushed(self.word(it)) * scale).to_bits()));
        }
        let partner = operands[(at + count / 2) % count];
        let (own, mut other) = (self.word(operands[at]), self.word(partner));
        // A factor of zero has to go first.
        if matches!(node.op, Op::Mul | Op::Dot | Op::IMul)
            && other << 1 == 0
            && partner != operands[at]
        {
            other = if node.op == Op::IMul { 1 } else { 0.5_f32.to_bits() };
            self.pull(partner, other);
        }
        let is_square = partner == operands[at];
        let found = match node.op.reads(at, count) {
            Some(Scalar::Float) if node.op.gives_float() => {
                let values = [wanted, self.word(value), own, other].map(flushed);
                self.float_operand(node.op, at, is_square, values).to_bits()
            }
            _ => self.word_operand(node.op, at, [wanted, own, other]),
        };
        // Both operands of a minimum have to rise, and both of a maximum to fall.
        if let Some(arm) = Relation::arm(node, at) {
            let is_least = arm.terms[0] == Term::Node(operands[at]);
            if (number(other, arm.scalar) < number(wanted, arm.scalar)) == is_least {
                self.pull(partner, wanted);
            }
        }
        self.pull(operands[at], found);
    }

    fn float_operand(
        &mut self,
        op: Op,
        at: usize,
        is_square: bool,
        [wanted, now, own, other]: [f32; 4],
    ) -> f32 {
        let part = if self.random.random() { 0.5 } else { self.random.random::<f32>() };
        let found = match op {
            Op::Add if is_square => wanted / 2.0,
            Op::Add => wanted - other,
            Op::Mul if is_square => wanted.abs().sqrt().copysign(own),
            Op::Mul => wanted / other,
            Op::Dot if is_square => (wanted - now + own * own).max(0.0).sqrt().copysign(own),
            Op::Dot => own + (wanted - now) / other,
            Op::Div if at == 0 => wanted * other,
            Op::Div => other / wanted,
            Op::Neg => -wanted,
            Op::Abs => wanted.copysign(own),
            Op::Rcp => wanted.recip(),
            Op::Sqrt => wanted * wanted,
            Op::Rsq => (wanted * wanted).recip(),
            Op::Exp2 => wanted.max(1e-30).log2(),
            Op::Log2 => wanted.exp2(),
            Op::Sin => wanted.clamp(-1.0, 1.0).asin(),
            Op::Cos => wanted.clamp(-1.0, 1.0).acos(),
            Op::Asin => wanted.sin(),
            Op::Acos => wanted.cos(),
            Op::Atan => wanted.tan(),
            Op::Fract => own.floor() + wanted.clamp(0.0, 0.999),
            Op::Floor => wanted.round() + part,
            Op::Ceil => wanted.round() - part,
            Op::Trunc => wanted.round() + part.copysign(wanted),
            Op::Derivative(_) => own + wanted,
            _ => wanted,
        };
        if found.is_finite() || wanted.is_nan() { found } else { part }
    }

    fn word_operand(&mut self, op: Op, at: usize, [wanted, own, other]: [u32; 3]) -> u32 {
        let float = flushed(wanted);
        let rounded = if self.random.random() { float.ceil() } else { float.floor() };
        match (op, at) {
            (Op::IAdd, _) => wanted.wrapping_sub(other),
            (Op::INeg, _) => wanted.wrapping_neg(),
            (Op::IMul, _) => {
                let quotient = f64::from(wanted.cast_signed()) / f64::from(other.cast_signed());
                // An odd factor can be undone exactly, modulo the size of a word.
                let inverse = (0..5).fold(other, |it, _| {
                    it.wrapping_mul(2_u32.wrapping_sub(other.wrapping_mul(it)))
                });
                if other % 2 == 1 && self.random.random() {
                    wanted.wrapping_mul(inverse)
                } else {
                    bits(quotient, Scalar::Int)
                }
            }
            (Op::UDiv, 0) => wanted.wrapping_mul(other),
            (Op::UDiv, _) => other / wanted.max(1),
            (Op::URem, 0) => (own - own % other.max(1)).wrapping_add(wanted),
            (Op::URem, _) => other.wrapping_sub(wanted),
            // Where the mask leaves none of the wanted bits, any that it leaves are nearer than none.
            (Op::And, _) if wanted != 0 && wanted & other == 0 => {
                own & !other | other & other.wrapping_neg()
            }
            (Op::And, _) => own & !other | wanted,
            (Op::Or, _) => own & other | wanted & !other,
            (Op::Xor, _) => wanted ^ other,
            (Op::Not, _) => !wanted,
            (Op::Shl, 0) => {
                wanted.wrapping_shr(other).max(u32::from(wanted != 0))
                    | own & !u32::MAX.wrapping_shr(other)
            }
            (Op::UShr | Op::IShr, 0) => {
                wanted.wrapping_shl(other) | own & !u32::MAX.wrapping_shl(other)
            }
            (Op::Shl | Op::UShr | Op::IShr, _) => self.random.random_range(0..32),
            (Op::ReverseBits, _) => wanted.reverse_bits(),
            (Op::CountBits, _) => u32::MAX.unbounded_shr(32 - wanted.min(32)),
            (Op::LowestBit | Op::HighestBit, _) => 1_u32.unbounded_shl(wanted),
            (Op::ToInt, _) => (wanted.cast_signed() as f32).to_bits(),
            (Op::ToUint, _) => (wanted as f32).to_bits(),
            (Op::FromInt, _) => (rounded as i32).cast_unsigned(),
            (Op::FromUint, _) => rounded as u32,
            (Op::FromHalf, _) => own & !0xFFFF | Op::ToHalf.apply(1, |_| wanted).unwrap_or(0),
            (Op::ToHalf | Op::ToNearestHalf, _) => Op::FromHalf.apply(1, |_| wanted).unwrap_or(0),
            _ => wanted,
        }
    }
}
