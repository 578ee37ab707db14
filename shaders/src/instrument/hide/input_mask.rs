//! Adds to a value a zero that is made from a built-in input. lavapipe's front end cannot see
//! through that, and its back end, which keeps IEEE 754, removes it again.

use crate::spirv::{Editor, FLOAT, Type, UINT, Value, ids};
use d3d11::Stage;
use rspirv::spirv::{BuiltIn, Op, Word};
use rustc_hash::FxHashMap;

/// A longer array is left in sight, as each of its elements would need code.
const MAX_PARTS: usize = 64;

#[derive(Default)]
pub struct InputMask {
    /// The variable that holds the built-in, once anything is covered.
    seed: Option<Word>,
    blocks: u32,
    /// The zeros of the block in hand, and what has been covered in it.
    zero: Option<Value>,
    lasting_zero: Option<Value>,
    covered: FxHashMap<Word, Word>,
}

impl InputMask {
    /// The same value, under an id that the driver knows nothing about.
    pub fn cover(&mut self, editor: &mut Editor, id: Word) -> Word {
        if let Some(&covered) = self.covered.get(&id) {
            return covered;
        }
        let covered = self.add_zero(editor, id, Self::zero).unwrap_or(id);
        self.covered.insert(id, covered);
        covered
    }

    /// As [`Self::cover`] for numbers, with a zero that the back end cannot remove either.
    pub fn cover_for_good(&mut self, editor: &mut Editor, id: Word) -> Word {
        self.add_zero(editor, id, Self::lasting_zero).unwrap_or(id)
    }

    pub fn end_block(&mut self) {
        (self.zero, self.lasting_zero, self.blocks) = (None, None, self.blocks + 1);
        self.covered.clear();
    }

    /// Reads the built-in, and says whether anything was covered.
    pub fn finish(self, editor: &mut Editor) -> bool {
        let Some(seed) = self.seed else { return false };
        let input = match editor.stage() {
            Stage::Vertex => editor.built_in(BuiltIn::VertexIndex, UINT, 1),
            Stage::Pixel => editor.built_in(BuiltIn::FragCoord, FLOAT, 4),
            Stage::Compute => editor.built_in(BuiltIn::WorkgroupId, UINT, 3),
            _ => editor.built_in(BuiltIn::PrimitiveId, UINT, 1),
        };
        let first = editor.lane(input, 0);
        let word = editor.cast(first, UINT);
        editor.store(seed, word);
        editor.prepend();
        true
    }

    fn add_zero(
        &mut self,
        editor: &mut Editor,
        id: Word,
        zero: fn(&mut Self, &mut Editor) -> Value,
    ) -> Option<Word> {
        let ty = editor.type_of(id)?;
        let bits = match (editor.lanes(ty), editor.ty(ty)) {
            (Some(_), _) => editor.cast(editor.value(id)?, UINT),
            (_, Type::Number { bits: 64, .. }) => editor.halves(id),
            (_, Type::Bool) => {
                let zero = zero(self, editor);
                let never = editor.test_with(Op::INotEqual, zero, 0);
                return Some(editor.binary(Op::LogicalNotEqual, editor.value(id)?, never).id);
            }
            _ => {
                let types = editor.parts(ty).filter(|parts| parts.len() <= MAX_PARTS)?;
                let part = |(index, ty)| {
                    let part = editor.extract(id, ty, index);
                    self.cover(editor, part)
                };
                let parts: Vec<_> = (0..).zip(types).map(part).collect();
                return Some(editor.emit(Op::CompositeConstruct, ty, ids(&parts)));
            }
        };
        // An `or` would leave all ones in sight, and a second `xor` would undo the first.
        // The zero comes first, so that a search for constants ends before it meets one.
        let zero = zero(self, editor);
        let zero = editor.splat(zero, bits.lanes);
        let sum = editor.binary(Op::IAdd, zero, bits).id;
        let is_typed = editor.type_of(sum) == Some(ty);
        Some(if is_typed { sum } else { editor.emit(Op::Bitcast, ty, ids(&[sum])) })
    }

    /// Each block has its own, or the driver would factor it out where two paths join.
    fn zero(&mut self, editor: &mut Editor) -> Value {
        let zero = self.zero.unwrap_or_else(|| {
            let word = self.load_seed(editor);
            let own = editor.binary_with(Op::IAdd, word, self.blocks);
            let count = editor.apply(Op::BitCount, UINT, &[own]);
            editor.binary_with(Op::ShiftRightLogical, count, 6)
        });
        *self.zero.insert(zero)
    }

    /// The last bit of n (n + 1), which is even.
    fn lasting_zero(&mut self, editor: &mut Editor) -> Value {
        let zero = self.lasting_zero.unwrap_or_else(|| {
            let word = self.load_seed(editor);
            let next = editor.binary_with(Op::IAdd, word, 1);
            let even = editor.binary(Op::IMul, word, next);
            editor.binary_with(Op::BitwiseAnd, even, 1)
        });
        *self.lasting_zero.insert(zero)
    }

    fn load_seed(&mut self, editor: &mut Editor) -> Value {
        let seed = *self.seed.get_or_insert_with(|| editor.private_word());
        editor.load_word(seed)
    }
}
