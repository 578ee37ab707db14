//! Moves each inexact result by a rounding error, to measure what rounding can explain.

use super::{
    arithmetic::{self, Rounding, arguments, rounding},
    controls::{Control, Panel},
};
use crate::spirv::{Editor, Element, FLOAT, UINT, Value, ids, operand_ids};
use rspirv::{
    dr::{Instruction, Operand},
    spirv::{Capability, GlslStd450Op as Glsl, Op, StorageClass, Word},
};
use std::collections::{BTreeMap, BTreeSet};
use translator::Interval;

const MAGNITUDE: u32 = 0x7FFF_FFFF;
/// From here up, no two floats print with the same six decimals.
const SIX_DECIMALS_SUFFICE: f32 = 16.0;

/// What is known of the constants of two sides, by the bits of their magnitudes. Any other moves by
/// one ULP, since two compilers may fold one expression to neighbouring floats.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Constants {
    /// Those that both sides hold, which stay as they are.
    pub shared: BTreeSet<u32>,
    /// Those that only the original holds, as six decimals. They move to the ends of their intervals.
    pub intervals: BTreeSet<u32>,
    /// Those that only the port holds, and that print as a literal of the original's listing, as an
    /// epsilon prints as zero. Each becomes that literal, so that even a hash of it comes out alike.
    pub lost: BTreeMap<u32, u32>,
}

pub fn nudge(editor: &mut Editor, panel: Panel, constants: &Constants) {
    let entries = table_entries(editor, constants);
    editor.rewrite(|editor, _, mut instruction| {
        let mut nudger = Nudger { editor, panel, constants };
        if instruction.result_id.is_some_and(|id| entries.contains(&id)) {
            return editor.intercept(instruction, |editor, entry| {
                Nudger { editor, panel, constants }.across_interval(entry)
            });
        }
        // A phi's or a variable's operands cannot be computed just before it.
        if !matches!(instruction.class.opcode, Op::Phi | Op::Variable) {
            for id in instruction.operands.iter_mut().filter_map(Operand::id_ref_any_mut) {
                *id = nudger.constant(*id).unwrap_or(*id);
            }
        }
        nudger.instruction(instruction);
    });
}

impl Constants {
    fn is_interval(&self, editor: &Editor, id: Word) -> bool {
        editor.literal(id).is_some_and(|bits| self.intervals.contains(&(bits & MAGNITUDE)))
    }
}

/// The loads from tables that hold an interval.
fn table_entries(editor: &Editor, constants: &Constants) -> BTreeSet<Word> {
    let holds_interval = |variable: &Word| {
        let initial =
            editor.global(*variable).and_then(|it| editor.global(operand_ids(it).next()?));
        initial.is_some_and(|it| operand_ids(it).any(|id| constants.is_interval(editor, id)))
    };
    let mut pointers: BTreeSet<_> =
        editor.variables_in(StorageClass::Private).into_iter().filter(holds_interval).collect();
    let mut loads = BTreeSet::new();
    for instruction in editor.instructions() {
        if operand_ids(instruction).next().is_some_and(|id| pointers.contains(&id)) {
            let is_load = instruction.class.opcode == Op::Load;
            if is_load { &mut loads } else { &mut pointers }.extend(instruction.result_id);
        }
    }
    loads
}

struct Nudger<'a> {
    editor: &'a mut Editor,
    panel: Panel,
    constants: &'a Constants,
}

impl Nudger<'_> {
    /// A nudged copy of a constant, if any part of it needs one.
    fn constant(&mut self, id: Word) -> Option<Word> {
        let constant = self.editor.global(id)?;
        if constant.class.opcode == Op::ConstantComposite {
            let (ty, parts) = (constant.result_type?, arguments(constant));
            let nudged: Vec<_> =
                parts.iter().map(|&part| self.constant(part).unwrap_or(part)).collect();
            return (nudged != parts)
                .then(|| self.editor.emit(Op::CompositeConstruct, ty, ids(&nudged)));
        }
        let value = self.editor.value(id)?;
        let listed = self.as_listed(value);
        if self.constants.is_interval(self.editor, listed.unwrap_or(id)) {
            return Some(self.across_interval(listed.unwrap_or(id)));
        }
        if listed.is_some() || value.element != FLOAT {
            return listed;
        }
        self.is_one_sided(id).then(|| self.step(value, &[value], 1, None).id)
    }

    /// The literal of the original's listing that a constant prints as.
    fn as_listed(&mut self, value: Value) -> Option<Word> {
        let bits = self.editor.literal(value.id)?;
        let &listed = self.constants.lost.get(&(bits & MAGNITUDE))?;
        // The bits of many an integer would print as zero.
        let is_float = value.element == FLOAT || listed != 0;
        is_float.then(|| self.editor.filled(value, listed | bits & !MAGNITUDE).id)
    }

    /// Moves a float, which lifted code may hold as an integer, to an end of its interval. A table
    /// may also hold integers and round numbers, which stay.
    fn across_interval(&mut self, id: Word) -> Word {
        let Some(word) = self.editor.value(id) else { return id };
        let up = self.goes_up(&[word]);
        let editor = &mut *self.editor;
        let (float, bits) = (editor.cast(word, FLOAT), editor.cast(word, UINT));
        let radius = Interval::RADIUS as f32;
        let [plus, minus] = [radius, -radius].map(|it| editor.filled(float, it.to_bits()));
        let step = editor.select(up, plus, minus);
        let moved = editor.precise(Op::FAdd, float, step);
        let moved = editor.cast(moved, word.element);
        let size = editor.binary_with(Op::BitwiseAnd, bits, MAGNITUDE);
        let size = editor.binary_with(Op::ISub, size, radius.to_bits());
        let span = SIX_DECIMALS_SUFFICE.to_bits() - radius.to_bits();
        let is_outside = editor.test_with(Op::UGreaterThan, size, span);
        let is_round = self.ends_in_zeros(word, 14);
        let stays = self.editor.binary(Op::LogicalOr, is_outside, is_round);
        self.editor.select(stays, word, moved).id
    }

    fn is_one_sided(&self, id: Word) -> bool {
        let is_shared = |bits| self.constants.shared.contains(&(bits & MAGNITUDE));
        self.editor
            .literal(id)
            .is_some_and(|bits| ir::Rounding::may_have_made(bits) && !is_shared(bits))
    }

    fn instruction(&mut self, mut instruction: Instruction) {
        let op = instruction.class.opcode;
        let kind = rounding(self.editor, &instruction)
            // Lifted code may hold a float immediate as an integer.
            .or_else(|| {
                (op == Op::Bitcast && self.is_one_sided(arguments(&instruction)[0]))
                    .then_some(Rounding::Forward(1))
            });
        let Some(kind) = kind else { return self.editor.code.push(instruction) };
        if let Rounding::Backward(_) = kind {
            let first = instruction.operands.len() - arguments(&instruction).len();
            for (salt, operand) in (1..).zip(&mut instruction.operands[first..]) {
                *operand = Operand::IdRef(self.operand(operand.unwrap_id_ref(), salt));
            }
        }
        let operands: Vec<_> =
            arguments(&instruction).into_iter().filter_map(|id| self.editor.value(id)).collect();
        let Self { panel, constants, .. } = *self;
        self.editor.intercept(instruction, |editor, raw| match editor.value(raw) {
            Some(result) if result.element == FLOAT => {
                Nudger { editor, panel, constants }.result(kind, op, result, &operands).id
            }
            _ => raw,
        });
    }

    fn result(&mut self, kind: Rounding, op: Op, result: Value, operands: &[Value]) -> Value {
        match (kind, operands) {
            (Rounding::Sum, &[a, b]) => {
                let b =
                    if op == Op::FSub { self.editor.apply(Op::FNegate, FLOAT, &[b]) } else { b };
                self.sum(result, a, b)
            }
            (Rounding::Product, &[a, b]) => self.product(result, a, b),
            (Rounding::Quotient, &[a, b]) => {
                let exact = self.ends_in_zeros(b, 23);
                self.step(result, &[a, b], arithmetic::ulps(ir::Op::Div), Some(exact))
            }
            (Rounding::Fraction, &[x]) => {
                let positive = self.editor.test_with(Op::FOrdGreaterThanEqual, x, 0);
                let large = self.editor.test_with(Op::FOrdLessThanEqual, x, (-1f32).to_bits());
                let exact = self.editor.binary(Op::LogicalOr, positive, large);
                self.step(result, &[x], 1, Some(exact))
            }
            (Rounding::MultiplyAdd, &[a, b, c]) => {
                let product = self.multiply(a, b);
                self.add(product, c)
            }
            // In steps, so that an exact one stays exact and a tie that it leads to stays a tie.
            (Rounding::Dot, &[a, b]) => {
                let products = self.multiply(a, b);
                let first = self.editor.lane(products, 0);
                (1..products.lanes).fold(first, |sum, lane| {
                    let product = self.editor.lane(products, lane);
                    self.add(sum, product)
                })
            }
            (Rounding::Power, &[x, y]) => {
                let x = Value { id: self.operand(x.id, 1), ..x };
                let logarithm = self.call(Glsl::Log2, x);
                let exponent = self.multiply(logarithm, y);
                self.call(Glsl::Exp2, exponent)
            }
            (Rounding::Forward(ulps) | Rounding::Backward(ulps), _) => {
                self.step(result, &[result], ulps, None)
            }
            // A rounded result has so few digits only once in 4,096 times.
            (Rounding::Root(ulps), _) => {
                let exact = self.ends_in_zeros(result, 12);
                self.step(result, &[result], ulps, Some(exact))
            }
            (Rounding::Polynomial, _) => {
                let up = self.goes_up(&[result]);
                let error = ir::Op::Asin.rounding().map_or(0.0, |it| it.error(0.0));
                let [plus, minus] =
                    [error, -error].map(|it| self.editor.filled(result, it.to_bits()));
                let error = self.editor.select(up, plus, minus);
                self.editor.binary(Op::FAdd, result, error)
            }
            (Rounding::Derivative(coarse, fine), &[x]) => {
                self.editor.require(Capability::DerivativeControl);
                let [coarse, fine] = [coarse, fine].map(|op| self.editor.apply(op, FLOAT, &[x]));
                let key = self.editor.uint(0);
                let choice = self.goes_up(&[key]);
                self.editor.select(choice, coarse, fine)
            }
            _ => result,
        }
    }

    fn call(&mut self, function: Glsl, x: Value) -> Value {
        let result = self.editor.glsl(function, x);
        self.step(result, &[result], arithmetic::ulps(ir::Op::Log2), None)
    }

    /// Nudges each lane of a scalar, vector or matrix. Equal lanes must not move together.
    fn operand(&mut self, id: Word, salt: u32) -> Word {
        if let Some(value) = self.editor.value(id) {
            if value.element != FLOAT {
                return id;
            }
            let salts: Vec<_> =
                (0..value.lanes).map(|lane| (salt * 4 + lane).wrapping_mul(0x9E37_79B9)).collect();
            let salts = self.editor.constant(UINT, &salts);
            return self.step(value, &[value, salts], 1, None).id;
        }
        let ty = self.editor.type_of(id).unwrap_or_default();
        let Some(columns) = self.editor.parts(ty) else { return id };
        let columns: Vec<_> = (0..)
            .zip(columns)
            .map(|(index, column)| {
                let column = self.editor.extract(id, column, index);
                self.operand(column, salt * 4 + index)
            })
            .collect();
        self.editor.emit(Op::CompositeConstruct, ty, ids(&columns))
    }

    fn add(&mut self, a: Value, b: Value) -> Value {
        let sum = self.editor.precise(Op::FAdd, a, b);
        self.sum(sum, a, b)
    }

    fn sum(&mut self, sum: Value, a: Value, b: Value) -> Value {
        let [gives_b, gives_a] = [(a, b), (b, a)].map(|(taken, left)| {
            let rest = self.editor.precise(Op::FSub, sum, taken);
            self.editor.test(Op::FOrdEqual, rest, left)
        });
        let exact = self.editor.binary(Op::LogicalAnd, gives_a, gives_b);
        // Keys are blind to signs, but a + b and b - a must not move together: their sum would stand still.
        let bits = [a, b].map(|it| self.editor.cast(it, UINT));
        let signs = self.editor.binary(Op::BitwiseXor, bits[0], bits[1]);
        let is_difference = self.editor.binary_with(Op::ShiftRightLogical, signs, 31);
        self.step(sum, &[a, b, is_difference], 1, Some(exact))
    }

    fn multiply(&mut self, a: Value, b: Value) -> Value {
        let product = self.editor.precise(Op::FMul, a, b);
        self.product(product, a, b)
    }

    /// The product of two significands is exact if it loses only zeros: 23 or 24 low bits.
    fn product(&mut self, product: Value, a: Value, b: Value) -> Value {
        let editor = &mut *self.editor;
        let b = editor.splat(b, a.lanes);
        let [first, second, kept] = [a, b, product].map(|float| {
            let bits = editor.cast(float, UINT);
            if float.id == product.id {
                bits
            } else {
                editor.binary_with(Op::BitwiseOr, bits, 1 << 23)
            }
        });
        let low = editor.binary(Op::IMul, first, second);
        // Bit 23 is lost too, unless it is the lowest bit that the result kept.
        let kept = editor.binary_with(Op::ShiftLeftLogical, kept, 31);
        let low = editor.binary_with(Op::ShiftLeftLogical, low, 8);
        let (none_lost, one_kept) =
            (editor.test_with(Op::IEqual, low, 0), editor.test(Op::IEqual, low, kept));
        let exact = editor.binary(Op::LogicalOr, none_lost, one_kept);
        self.step(product, &[a, b], 1, Some(exact))
    }

    fn ends_in_zeros(&mut self, value: Value, count: u32) -> Value {
        let bits = self.editor.cast(value, UINT);
        let fraction = self.editor.binary_with(Op::ShiftLeftLogical, bits, 32 - count);
        self.editor.test_with(Op::IEqual, fraction, 0)
    }

    /// A multiply-shift hash of the keys, blind to their order and their signs.
    fn goes_up(&mut self, keys: &[Value]) -> Value {
        let editor = &mut *self.editor;
        let mut hash = editor.cast(keys[0], UINT);
        for &key in &keys[1..] {
            let key = editor.cast(key, UINT);
            hash = editor.binary(Op::IAdd, hash, key);
        }
        let hash = editor.binary_with(Op::BitwiseAnd, hash, 0x7FFF_FFFF);
        let (multiplier, addend) = (
            self.panel.read(editor, Control::Multiplier),
            self.panel.read(editor, Control::Addend),
        );
        let hash = editor.binary(Op::IMul, hash, multiplier);
        let hash = editor.binary(Op::IAdd, hash, addend);
        editor.test_with(Op::SGreaterThanEqual, hash, 0)
    }

    /// Moves `value` by `ulps`, unless it is exact, zero, infinite, NaN or nearly out of range.
    fn step(&mut self, value: Value, keys: &[Value], ulps: u32, exact: Option<Value>) -> Value {
        let up = self.goes_up(keys);
        let editor = &mut *self.editor;
        let bits = editor.cast(value, UINT);
        let [plus, minus, zero] =
            [ulps, ulps.wrapping_neg(), 0].map(|word| editor.filled(bits, word));
        let step = editor.select(up, plus, minus);
        // Exponents 0, 1, 254 and 255 become 2, 3, 0 and 1, the only ones with six clear top bits.
        let shifted = editor.binary_with(Op::IAdd, bits, 2 << 23);
        let top = editor.binary_with(Op::BitwiseAnd, shifted, 0x7E00_0000);
        let mut stays = editor.test_with(Op::IEqual, top, 0);
        if let Some(exact) = exact {
            stays = editor.apply(Op::LogicalOr, Element::Bool, &[stays, exact]);
        }
        let step = editor.select(stays, zero, step);
        let moved = editor.binary(Op::IAdd, bits, step);
        editor.cast(moved, FLOAT)
    }
}
