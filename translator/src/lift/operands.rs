//! Reads and writes operands: indices, swizzles, masks and modifiers.

use super::Lifter;
use super::error::{Fault, Limit, Result};
use super::ops::float::saturate;
use super::registers::Row;
use super::values::{Lanes, SIGN, Value, ZEROS};
use super::writer::{Arg, FLOAT, Id, UINT, Writer};
use crate::{Instruction, Mask, Operand, OperandKind as Kind, Role, ValueType};
use spirv::{GlslStd450Op as Glsl, Op};

/// An index of an operand.
#[derive(Clone, Copy)]
pub enum Index {
    Fixed(u32),
    Computed(Id),
}

impl Arg for Index {
    fn id(self, w: &Writer) -> Id {
        match self {
            Self::Fixed(index) => index.id(w),
            Self::Computed(id) => id,
        }
    }
}

impl Index {
    /// The index plus a constant, with wrap-around.
    pub fn offset(self, w: &Writer, by: u32) -> Self {
        match self {
            Self::Fixed(index) => Self::Fixed(index.wrapping_add(by)),
            Self::Computed(_) if by == 0 => self,
            Self::Computed(id) => Self::Computed(w.uint(Op::IAdd, id, by)),
        }
    }

    /// The index, or `last` if that is less.
    pub fn at_most(self, w: &Writer, last: u32) -> Id {
        match self {
            Self::Fixed(index) => index.min(last).id(w),
            Self::Computed(id) => w.umin(id, last),
        }
    }
}

/// The components that the `lanes` of an operand read.
#[inline]
pub fn components_read(operand: &Operand, lanes: Mask) -> Mask {
    let swizzle = operand.swizzle();
    Mask((0..4).fold(0, |mask, lane| mask | (lanes.0 >> lane & 1) << swizzle.get(lane)))
}

/// The lanes of `operand`, given its register's components.
#[inline]
pub fn swizzled(operand: &Operand, components: Lanes) -> Lanes {
    let swizzle = operand.swizzle();
    std::array::from_fn(|lane| components[swizzle.get(lane)])
}

/// What `make` gives for each lane of `mask`.
#[inline]
pub fn each_lane(mask: Mask, mut make: impl FnMut(usize) -> Value) -> Lanes {
    let mut lanes = ZEROS;
    for lane in mask.lanes() {
        lanes[lane] = make(lane);
    }
    lanes
}

/// Reading.
impl Lifter<'_> {
    /// Some lanes of the source at `position`, as its role reads them.
    pub fn source(&mut self, ins: &Instruction, position: usize, lanes: Mask) -> Result<Lanes> {
        let (role, mut read) = (ins.opcode.roles()[position], ZEROS);
        self.read_each(&ins.operands[position], role, lanes, |lane, value| read[lane] = value)?;
        Ok(read)
    }

    /// Gives `take` some lanes of a source. Most are plain temporaries or immediates.
    #[inline(always)]
    pub fn read_each(
        &mut self,
        operand: &Operand,
        role: Role,
        lanes: Mask,
        mut take: impl FnMut(usize, Value),
    ) -> Result {
        let swizzle = operand.swizzle();
        match (operand.kind, operand.absolute || operand.negate) {
            (Kind::Temp, false) => {
                let row = self.temp(operand)?;
                for lane in lanes.lanes() {
                    take(lane, self.registers.get(&mut self.values, row, swizzle.get(lane)));
                }
            }
            (Kind::Immediate32, false) => {
                for lane in lanes.lanes() {
                    take(lane, self.values.literal(operand.words[swizzle.get(lane)]));
                }
            }
            _ => {
                let ty = if let Role::Source(ty) = role { ty } else { ValueType::Bits };
                let read = self.read(operand, ty, lanes)?;
                lanes.lanes().for_each(|lane| take(lane, read[lane]));
            }
        }
        Ok(())
    }

    /// The first lane of a source.
    pub fn scalar(&mut self, ins: &Instruction, position: usize) -> Result<Value> {
        Ok(self.source(ins, position, Mask(1))?[0])
    }

    /// The first lane of a source, as an integer.
    pub fn scalar_bits(&mut self, ins: &Instruction, position: usize) -> Result<Id> {
        let value = self.scalar(ins, position)?;
        Ok(self.values.bits(value))
    }

    fn read(&mut self, operand: &Operand, ty: ValueType, lanes: Mask) -> Result<Lanes> {
        let mask = components_read(operand, lanes);
        let mut components = self.fetch(operand, mask)?;
        if ty != ValueType::Double {
            self.modify(operand, ty, mask, &mut components);
        }
        let mut read = swizzled(operand, components);
        if ty == ValueType::Double {
            const HIGH_WORDS: u8 = 0b1010;
            self.modify(operand, ty, Mask(lanes.0 & HIGH_WORDS), &mut read);
        }
        Ok(read)
    }

    /// Applies the modifiers of `operand` to some of `lanes`.
    #[inline]
    pub fn modify(&mut self, operand: &Operand, ty: ValueType, mask: Mask, lanes: &mut Lanes) {
        if operand.absolute || operand.negate {
            *lanes = std::array::from_fn(|lane| match mask.has(lane) {
                true => self.modified(operand, ty, lanes[lane]),
                false => lanes[lane],
            });
        }
    }

    #[inline(never)]
    fn modified(&mut self, operand: &Operand, ty: ValueType, value: Value) -> Value {
        let (w, values) = (self.w, &mut self.values);
        let apply = |id, absolute: &dyn Fn(Id) -> Id, negate: &dyn Fn(Id) -> Id| {
            let id = if operand.absolute { absolute(id) } else { id };
            if operand.negate { negate(id) } else { id }
        };
        match ty {
            ValueType::Int | ValueType::Uint => {
                let absolute = |id| w.glsl(Glsl::SAbs, UINT, id);
                let bits =
                    apply(values.bits(value), &absolute, &|id| w.unary(Op::SNegate, UINT, id));
                values.untyped(bits)
            }
            ValueType::Double => {
                let absolute = |id| w.uint(Op::BitwiseAnd, id, !SIGN);
                let bits =
                    apply(values.bits(value), &absolute, &|id| w.uint(Op::BitwiseXor, id, SIGN));
                values.untyped(bits)
            }
            ValueType::Float | ValueType::Bits | ValueType::Condition => {
                // NVIDIA takes the result of `FAbs` to be at least zero, though it may be NaN.
                let absolute =
                    |id| w.bitcast(FLOAT, w.uint(Op::BitwiseAnd, w.bitcast(UINT, id), !SIGN));
                let negate = |id| w.unary(Op::FNegate, FLOAT, id);
                let float = apply(values.operand(value), &absolute, &negate);
                values.normal(float)
            }
        }
    }

    /// Some components of the register that an operand names.
    #[inline]
    fn fetch(&mut self, operand: &Operand, mask: Mask) -> Result<Lanes> {
        match operand.kind {
            Kind::Temp => {
                let row = self.temp(operand)?;
                Ok(self.row(row, mask))
            }
            Kind::Immediate32 | Kind::Immediate64 => {
                Ok(each_lane(mask, |lane| self.values.literal(operand.words[lane])))
            }
            Kind::ConstantBuffer => self.read_constants(operand, mask),
            Kind::ImmediateConstantBuffer => self.read_immediate_constants(operand, mask),
            Kind::IndexableTemp => self.read_indexable_temp(operand, mask),
            Kind::This => self.read_this(operand, mask),
            _ => self.read_input(operand, mask),
        }
    }

    #[inline]
    pub fn row(&mut self, row: Row, mask: Mask) -> Lanes {
        each_lane(mask, |lane| self.registers.get(&mut self.values, row, lane))
    }

    /// Some lanes of a row that cannot change. `load` fetches those that are not at hand.
    #[inline]
    pub fn cached(
        &mut self,
        row: Row,
        mask: Mask,
        load: impl FnOnce(&mut Self, Mask) -> Result<Lanes>,
    ) -> Result<Lanes> {
        let mut missing = Mask(0);
        let mut lanes = each_lane(mask, |lane| {
            self.registers.cached(row, lane).unwrap_or_else(|| {
                missing.0 |= 1 << lane;
                Value::ZERO
            })
        });
        if missing.0 != 0 {
            let loaded = load(self, missing)?;
            for lane in missing.lanes() {
                lanes[lane] = self.registers.remember(row, lane, loaded[lane]);
            }
        }
        Ok(lanes)
    }

    /// What `read` gives for the one of `candidates` that `index` equals, or else zeros.
    pub fn pick(
        &mut self,
        index: Index,
        candidates: impl IntoIterator<Item = u32>,
        mask: Mask,
        mut read: impl FnMut(&mut Self, u32) -> Result<Lanes>,
    ) -> Result<Lanes> {
        candidates.into_iter().try_fold(ZEROS, |so_far, candidate| {
            let (lanes, is_meant) =
                (read(self, candidate)?, self.w.test(Op::IEqual, index, candidate));
            Ok(each_lane(mask, |lane| self.values.select(is_meant, lanes[lane], so_far[lane])))
        })
    }

    #[inline]
    pub fn index(&mut self, operand: &Operand, position: usize) -> Result<Index> {
        match operand.relative(position) {
            None => Ok(Index::Fixed(operand.index(position))),
            Some(relative) => self.relative_index(relative, operand.index(position)),
        }
    }

    fn relative_index(&mut self, relative: &Operand, base: u32) -> Result<Index> {
        let [value, ..] = self.read(relative, ValueType::Int, Mask(1))?;
        Ok(Index::Computed(self.values.bits(value)).offset(self.w, base))
    }

    #[inline]
    fn temp(&mut self, operand: &Operand) -> Result<Row> {
        match operand.index(0) {
            _ if operand.relatives.is_some() => Err(Fault::Operand(Kind::Temp)),
            register if register < self.locals.temps => Ok(Row::temp(register)),
            register => self.undeclared_temp(register),
        }
    }

    /// Hand-made bytecode uses more temporaries than it declares, and drivers let it.
    #[cold]
    fn undeclared_temp(&mut self, register: u32) -> Result<Row> {
        Limit::TEMPS.check((register as usize).saturating_add(1))?;
        Ok(self.registers.row_of(Kind::Temp, register))
    }
}

/// Writing.
impl Lifter<'_> {
    /// Writes the destination at `position`, saturating if the instruction says so.
    #[inline]
    pub fn result(&mut self, ins: &Instruction, position: usize, mut lanes: Lanes) -> Result {
        let destination = &ins.operands[position];
        if ins.saturate {
            lanes = each_lane(destination.mask(), |lane| saturate(&mut self.values, lanes[lane]));
        }
        self.write(destination, lanes)
    }

    #[inline(always)]
    pub fn write(&mut self, operand: &Operand, lanes: Lanes) -> Result {
        match operand.kind {
            Kind::Null => {}
            Kind::Temp => {
                let row = self.temp(operand)?;
                self.set_row(row, operand.mask(), lanes);
            }
            Kind::IndexableTemp => self.write_indexable_temp(operand, lanes)?,
            _ => self.write_output(operand, lanes)?,
        }
        Ok(())
    }

    #[inline]
    pub fn set_row(&mut self, row: Row, mask: Mask, lanes: Lanes) {
        for lane in mask.lanes() {
            self.registers.set(row, lane, lanes[lane]);
        }
    }
}
