//! Bytecode that is other bytecode with a few instructions changed, as an edited listing is.

use super::{
    Computed, SUSPECTS, Suspect,
    quote::{self, Site},
    shading::Shading,
};
use d3d11::Stage;
use rustc_hash::FxHashSet;
use shaders::Shader;
use std::{collections::BTreeSet, ops::RangeBounds};

/// A port with more changed instructions was likely compiled anew, which renames registers.
const FEW: usize = 8;

/// The instructions of each side that the other lacks, if both are bytecode and have most in common.
fn shader_edits(shaders: [&Shader; 2]) -> Option<[Vec<usize>; 2]> {
    let code = [shaders[0].dxbc()?, shaders[1].dxbc()?].map(|dxbc| &dxbc.program.instructions);
    let differing = code[0].iter().zip(code[1]).filter(|(a, b)| a != b);
    let is_aligned = code[0].len() == code[1].len() && differing.count() <= FEW;
    let own = [0, 1].map(|side| {
        let theirs: FxHashSet<_> = code[1 - side].iter().collect();
        // In a listing of the same length, an instruction that stands elsewhere too can still be an edit.
        let is_own = |&at: &usize| match is_aligned {
            true => code[0][at] != code[1][at],
            false => !theirs.contains(&code[side][at]),
        };
        Vec::from_iter((0..code[side].len()).filter(is_own))
    });
    (0..2).all(|side| 2 * own[side].len() < code[side].len()).then_some(own)
}

/// The port's changed instructions, if they are few.
pub fn changed_spans(shaders: [&Shader; 2]) -> BTreeSet<ir::Span> {
    let [_, own] = shader_edits(shaders).filter(|it| it[1].len() <= FEW).unwrap_or_default();
    own.into_iter().map(|it| ir::Span::Instruction(it as u32)).collect()
}

/// The edits to some stages, for a difference that cannot be followed into them.
pub fn edited_suspects(sides: [&Shading; 2], stages: impl RangeBounds<Stage>) -> Vec<Suspect> {
    let [original, port] = sides.map(|side| side.scene.passes[0].stages());
    let pairs = original.iter().zip(port).filter(|it| stages.contains(&it.0.stage));
    let all = pairs.flat_map(|(own, theirs)| edits([&own.shader, &theirs.shader]));
    all.take(SUSPECTS).collect()
}

/// Where just one instruction was edited, that is the fault, wherever else it could be made up for.
pub fn put_only_edit_first(shaders: [&Shader; 2], suspects: &mut Vec<Suspect>) {
    let Ok([edit]) = <[_; 1]>::try_from(edits(shaders)) else { return };
    let place = |it: &Suspect| it.port.as_ref().map(|it| it.code.instruction);
    if edit.original.is_some() && edit.port.is_some() {
        let known = suspects.iter().position(|it| place(it) == place(&edit));
        let first = known.map_or(edit, |at| suspects.remove(at));
        suspects.insert(0, first);
        suspects.truncate(SUSPECTS);
    }
}

fn edits(shaders: [&Shader; 2]) -> Vec<Suspect> {
    let numbers = shader_edits(shaders).unwrap_or_default();
    let computed = |side: usize, rank: usize| {
        let number = *numbers[side].get(rank)?;
        let opcode = shaders[side].dxbc()?.program.instructions[number].opcode;
        Some(Computed {
            code: quote::code(shaders[side], &Site::Instruction(number)),
            caller: None,
            operation: opcode.mnemonic().into(),
            value: None,
            received: Vec::new(),
        })
    };
    let suspect = |rank| Suspect {
        original: computed(0, rank),
        port: computed(1, rank),
        ..Suspect::default()
    };
    (0..numbers[0].len().max(numbers[1].len()).min(SUSPECTS)).map(suspect).collect()
}
