//! Which results the device must log for a module to be retraced.

use super::formulas::formula;
use crate::instrument::arguments;
use crate::spirv::{Editor, Type};
use d3d11::{DescriptorKind, Register};
use rspirv::{
    dr::{Instruction, Operand},
    spirv::{Decoration, Op, StorageClass, Word},
};
use rustc_hash::FxHashMap;

/// The most words of one result that are logged.
const MAX_WORDS: usize = 64;

/// The division of a module's work between the device and the host.
pub(crate) struct Division {
    /// The register of each constant buffer; empty unless all `Uniform` variables are plain ones.
    pub constant_buffers: FxHashMap<Word, Register>,
}

impl Division {
    pub fn new(editor: &Editor) -> Self {
        let register = |variable| {
            let [set, binding] = [Decoration::DescriptorSet, Decoration::Binding]
                .map(|it| editor.number(variable, it));
            let mut descriptors = editor.descriptors.iter();
            let own = descriptors.find(|it| (Some(it.set), Some(it.binding)) == (set, binding))?;
            let is_plain = own.count == 1 && matches!(own.kind, DescriptorKind::UniformBuffer(_));
            is_plain.then_some((variable, own.register))
        };
        let variables = editor.variables_in(StorageClass::Uniform).into_iter();
        Self {
            constant_buffers: variables.map(register).collect::<Option<_>>().unwrap_or_default(),
        }
    }

    /// Whether only the device can be trusted to know an instruction's result.
    pub fn is_logged(&self, editor: &Editor, instruction: &Instruction) -> bool {
        use Op::*;
        let given = arguments(instruction);
        let is_known = match instruction.class.opcode {
            Load => self.is_on_host(editor, given[0]),
            Phi | Undef | CopyObject | CopyLogical | FunctionCall | Select | VectorShuffle
            | CompositeConstruct | CompositeExtract | CompositeInsert => true,
            _ => {
                formula(editor, instruction).is_some_and(|it| !it.is_loose)
                    && given.iter().all(|&id| Self::is_plain(editor, id))
            }
        };
        !is_known && instruction.result_id.is_some_and(|id| Self::is_plain(editor, id))
    }

    /// Whether a value has a few scalars, all of them Booleans or of 32 bits.
    pub fn is_plain(editor: &Editor, id: Word) -> bool {
        let ty = editor.type_of(id).unwrap_or_default();
        (1..=MAX_WORDS).contains(&editor.scalars(ty)) && has_plain_parts(editor, ty)
    }

    /// Whether the host knows what a pointer points to.
    pub fn is_on_host(&self, editor: &Editor, pointer: Word) -> bool {
        use StorageClass::*;
        let ty = editor.type_of(pointer).and_then(|ty| editor.global(ty));
        match ty.and_then(|ty| ty.operands.first()) {
            Some(Operand::StorageClass(Function | Private | Input | Output)) => true,
            Some(Operand::StorageClass(Uniform)) => !self.constant_buffers.is_empty(),
            _ => false,
        }
    }
}

fn has_plain_parts(editor: &Editor, ty: Word) -> bool {
    match editor.ty(ty) {
        Type::Bool | Type::Number { bits: 32, .. } => true,
        _ => editor.parts(ty).is_some_and(|all| all.iter().all(|&it| has_plain_parts(editor, it))),
    }
}
