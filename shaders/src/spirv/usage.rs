//! Which textures and samplers are sampled, and which with a comparison.

use super::{Editor, operand_ids};
use rspirv::spirv::{Op, Word};
use rustc_hash::{FxHashMap, FxHashSet};

/// The variables behind one or more sampling instructions.
pub(super) struct Sampling {
    pub ids: FxHashSet<Word>,
    pub compares: bool,
}

pub(super) fn samplings(editor: &Editor) -> Vec<Sampling> {
    let functions = editor.module.functions.iter();
    let parameters: FxHashMap<_, _> =
        functions.map(|own| (own.def_id(), &own.parameters)).collect();
    let mut sources = FxHashMap::<Word, Vec<Word>>::default();
    let mut sampled = Vec::new();
    for instruction in editor.instructions() {
        let mut operands = operand_ids(instruction);
        let result = instruction.result_id.unwrap_or(0);
        match instruction.class.opcode {
            Op::Load | Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject | Op::Image => {
                sources.entry(result).or_default().extend(operands.next());
            }
            Op::SampledImage => sources.entry(result).or_default().extend(operands),
            Op::FunctionCall => {
                for (parameter, argument) in parameters[&operands.next()].iter().zip(operands) {
                    sources.entry(parameter.result_id.unwrap_or(0)).or_default().push(argument);
                }
            }
            _ => {
                let name = instruction.class.opname;
                let samples =
                    ["Sample", "Gather", "QueryLod"].iter().any(|word| name.contains(word));
                if name.starts_with("Image") && samples && name != "ImageQuerySamples" {
                    sampled.extend(operands.next().map(|image| (image, name.contains("Dref"))));
                }
            }
        }
    }
    let trace = |(image, compares)| {
        let (mut ids, mut pending) = (FxHashSet::default(), vec![image]);
        while let Some(id) = pending.pop() {
            if ids.insert(id) {
                pending.extend(sources.get(&id).into_iter().flatten());
            }
        }
        Sampling { ids, compares }
    };
    sampled.into_iter().map(trace).collect()
}
