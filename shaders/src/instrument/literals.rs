//! The constants that a module's code uses, and where its source has them.

use super::{InstrumentError, arithmetic::arguments, open};
use crate::spirv::{Editor, FLOAT};
use d3d11::{Module, Scalar};
use rspirv::{
    dr::{Instruction, Operand},
    spirv::{Op, Word},
};

/// One use of a float constant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UsedLiteral {
    /// Its bits.
    pub bits: u32,
    /// The instruction or function that takes it.
    pub operation: String,
    /// The file and line that `OpLine` gives that.
    pub source: Option<(String, u32)>,
}

/// Each float constant that the code uses, in order. One that is cast from an integer counts.
pub fn literals(module: &Module) -> Result<Vec<UsedLiteral>, InstrumentError> {
    let editor = open(module)?;
    let (mut lines, mut used) = (Lines::default(), Vec::new());
    for instruction in editor.instructions() {
        lines.follow(&editor, instruction);
        let result = instruction.result_id.and_then(|id| editor.value(id));
        let makes_float =
            instruction.class.opcode == Op::Bitcast && result.is_some_and(|it| it.element == FLOAT);
        let constants = arguments(instruction).into_iter().filter_map(|id| lanes(&editor, id));
        let floats = constants.filter(|&(scalar, _)| scalar == Scalar::Float || makes_float);
        used.extend(floats.flat_map(|(_, words)| words).map(|bits| UsedLiteral {
            bits,
            operation: operation(&editor, instruction),
            source: lines.current.clone(),
        }));
    }
    Ok(used)
}

/// The words of a constant that is made of 32-bit numbers, and the type of the first.
fn lanes(editor: &Editor, id: Word) -> Option<(Scalar, Vec<u32>)> {
    let constant = editor.global(id)?;
    if constant.class.opcode != Op::ConstantComposite {
        return Some((editor.lanes(constant.result_type?)?.0, vec![editor.literal(id)?]));
    }
    let parts = arguments(constant).into_iter().map(|part| lanes(editor, part));
    let parts = parts.collect::<Option<Vec<_>>>()?;
    Some((parts.first()?.0, parts.into_iter().flat_map(|(_, words)| words).collect()))
}

/// The name of an instruction, or of the standard function that it calls.
pub fn operation(editor: &Editor, instruction: &Instruction) -> String {
    let function = editor.glsl_function(instruction);
    function.map_or_else(|| instruction.class.opname.to_owned(), |it| format!("{it:?}"))
}

/// Keeps track of `OpLine` on a walk through the code.
#[derive(Default)]
pub struct Lines {
    pub current: Option<(String, u32)>,
}

impl Lines {
    pub fn follow(&mut self, editor: &Editor, instruction: &Instruction) {
        if matches!(instruction.class.opcode, Op::Line | Op::NoLine) {
            self.current = stated_line(editor, instruction);
        }
    }
}

/// The file and line of an `OpLine`.
fn stated_line(editor: &Editor, instruction: &Instruction) -> Option<(String, u32)> {
    let (Op::Line, &[Operand::IdRef(file), Operand::LiteralBit32(line), _]) =
        (instruction.class.opcode, &instruction.operands[..])
    else {
        return None;
    };
    let name = editor.module.debug_string_source.iter().find(|it| it.result_id == Some(file))?;
    Some((name.operands[0].unwrap_literal_string().to_owned(), line))
}
