//! Which variables an instruction reaches, and which are sampled or written.

use super::{Editor, operand_ids};
use rspirv::{
    dr::Instruction,
    spirv::{Op, Word},
};
use rustc_hash::{FxHashMap, FxHashSet};

/// The variables behind one or more sampling instructions.
pub(super) struct Sampling {
    pub ids: FxHashSet<Word>,
    pub compares: bool,
}

pub(super) fn samplings(editor: &Editor) -> Vec<Sampling> {
    let origins = Origins::new(editor);
    let sampling = |instruction: &Instruction| {
        let name = instruction.class.opname;
        let samples = ["Sample", "Gather", "QueryLod"].iter().any(|word| name.contains(word));
        let samples = name.starts_with("Image") && samples && name != "ImageQuerySamples";
        let image = operand_ids(instruction).next().filter(|_| samples)?;
        Some(Sampling { ids: origins.of(image), compares: name.contains("Dref") })
    };
    editor.instructions().filter_map(sampling).collect()
}

/// Every id on the way from a variable to a store or an atomic operation.
pub(super) fn written(editor: &Editor) -> FxHashSet<Word> {
    let origins = Origins::new(editor);
    let writes = |instruction: &&Instruction| match instruction.class.opcode {
        Op::Store | Op::CopyMemory | Op::ImageWrite => true,
        op => op != Op::AtomicLoad && instruction.class.opname.starts_with("Atomic"),
    };
    let targets = editor.instructions().filter(writes).filter_map(|it| operand_ids(it).next());
    targets.flat_map(|id| origins.of(id)).collect()
}

/// What each pointer, image and sampler is made from.
pub(crate) struct Origins(FxHashMap<Word, Vec<Word>>);

impl Origins {
    pub fn new(editor: &Editor) -> Self {
        let functions = editor.module.functions.iter();
        let parameters: FxHashMap<_, _> =
            functions.map(|own| (own.def_id(), &own.parameters)).collect();
        let mut sources = FxHashMap::<Word, Vec<Word>>::default();
        for instruction in editor.instructions() {
            let mut operands = operand_ids(instruction);
            let result = instruction.result_id.unwrap_or(0);
            match instruction.class.opcode {
                Op::Load
                | Op::AccessChain
                | Op::InBoundsAccessChain
                | Op::CopyObject
                | Op::Image
                | Op::ImageTexelPointer => {
                    sources.entry(result).or_default().extend(operands.next());
                }
                Op::SampledImage => sources.entry(result).or_default().extend(operands),
                Op::FunctionCall => {
                    for (parameter, argument) in parameters[&operands.next()].iter().zip(operands) {
                        sources.entry(parameter.result_id.unwrap_or(0)).or_default().push(argument);
                    }
                }
                _ => {}
            }
        }
        Self(sources)
    }

    /// Every id on the way from variables to `id`.
    pub fn of(&self, id: Word) -> FxHashSet<Word> {
        let (mut ids, mut pending) = (FxHashSet::default(), vec![id]);
        while let Some(id) = pending.pop() {
            if ids.insert(id) {
                pending.extend(self.0.get(&id).into_iter().flatten());
            }
        }
        ids
    }
}
