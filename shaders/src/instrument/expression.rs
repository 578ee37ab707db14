//! Lane-wise expressions over [`Value`]s.

use super::editor::{Editor, Element, UINT, Value, ids};
use rspirv::{
    dr::Operand,
    spirv::{Decoration, Op, StorageClass, Word},
};

impl Editor {
    /// An instruction over values, whose result has as many lanes as the first of them.
    pub fn apply(&mut self, op: Op, element: Element, operands: &[Value]) -> Value {
        let lanes = operands[0].lanes;
        let ty = self.vector_type(element, lanes);
        let operands =
            operands.iter().map(|&it| Operand::IdRef(self.splat(it, lanes).id)).collect();
        Value { id: self.emit(op, ty, operands), element, lanes }
    }

    pub fn binary(&mut self, op: Op, a: Value, b: Value) -> Value {
        self.apply(op, a.element, &[a, b])
    }

    pub fn test(&mut self, op: Op, a: Value, b: Value) -> Value {
        self.apply(op, Element::Bool, &[a, b])
    }

    /// [`Self::binary`] with the same word in each lane of the second operand.
    pub fn binary_with(&mut self, op: Op, a: Value, word: u32) -> Value {
        let b = self.filled(a, word);
        self.binary(op, a, b)
    }

    pub fn test_with(&mut self, op: Op, a: Value, word: u32) -> Value {
        let b = self.filled(a, word);
        self.test(op, a, b)
    }

    /// A constant of the same type as `like`.
    pub fn filled(&mut self, like: Value, word: u32) -> Value {
        self.constant(like.element, &vec![word; like.lanes as usize])
    }

    /// Float arithmetic that the driver must not simplify.
    pub fn precise(&mut self, op: Op, a: Value, b: Value) -> Value {
        let result = self.binary(op, a, b);
        self.decorate(result.id, Decoration::NoContraction, None);
        result
    }

    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        let condition = self.splat(condition, yes.lanes);
        self.apply(Op::Select, yes.element, &[condition, yes, no])
    }

    /// The same bits as another element; a Boolean gives 0 or all ones.
    pub fn cast(&mut self, value: Value, element: Element) -> Value {
        match value.element {
            same if same == element => value,
            Element::Bool => {
                let like = Value { element, ..value };
                let (yes, no) = (self.filled(like, !0), self.filled(like, 0));
                self.select(value, yes, no)
            }
            Element::Number(_) => self.apply(Op::Bitcast, element, &[value]),
        }
    }

    pub fn splat(&mut self, value: Value, lanes: u32) -> Value {
        if value.lanes == lanes {
            return value;
        }
        let ty = self.vector_type(value.element, lanes);
        Value {
            id: self.emit(Op::CompositeConstruct, ty, ids(&vec![value.id; lanes as usize])),
            lanes,
            ..value
        }
    }

    pub fn lane(&mut self, value: Value, lane: u32) -> Value {
        if value.lanes == 1 {
            return value;
        }
        let ty = self.vector_type(value.element, 1);
        Value { id: self.extract(value.id, ty, lane), lanes: 1, ..value }
    }

    pub fn extract(&mut self, composite: Word, ty: Word, index: u32) -> Word {
        self.emit(Op::CompositeExtract, ty, vec![Operand::IdRef(composite), index.into()])
    }

    /// The scalars and vectors that make up any composite, in order.
    pub fn leaves(&mut self, id: Word) -> Vec<Value> {
        if let Some(value) = self.value(id) {
            return vec![value];
        }
        let parts = self.type_of(id).and_then(|ty| self.parts(ty)).unwrap_or_default();
        (0..)
            .zip(parts)
            .flat_map(|(index, ty)| {
                let part = self.extract(id, ty, index);
                self.leaves(part)
            })
            .collect()
    }

    pub fn load(&mut self, pointer: Word) -> Word {
        let ty = self.pointee(pointer).unwrap_or_default();
        self.emit(Op::Load, ty, ids(&[pointer]))
    }

    pub fn load_word(&mut self, pointer: Word) -> Value {
        Value { id: self.load(pointer), element: UINT, lanes: 1 }
    }

    pub fn store(&mut self, pointer: Word, value: Value) {
        self.effect(Op::Store, ids(&[pointer, value.id]));
    }

    /// Stores the lanes of `value` in a storage buffer from word `base + offset` on.
    pub fn store_lanes(&mut self, buffer: Word, base: Value, offset: u32, value: Value) {
        let bits = self.cast(value, UINT);
        for lane in 0..bits.lanes {
            let index = self.binary_with(Op::IAdd, base, offset + lane);
            let pointer = self.word_pointer(StorageClass::StorageBuffer, buffer, &[index.id]);
            let word = self.lane(bits, lane);
            self.store(pointer, word);
        }
    }
}
