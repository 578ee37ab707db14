//! Logs the values that one invocation computes or compares.

mod comparisons;
mod log;
mod moves;

pub use log::{Event, log_size, read_log};

use super::{
    CapturedWord,
    arithmetic::arguments,
    capture::load_outputs,
    controls::Panel,
    literals::{Lines, operation},
};
use crate::SystemValue;
use crate::spirv::{Editor, Element, FLOAT, Value};
use comparisons::compared;
use d3d11::{Scalar, Stage};
use log::Log;
use moves::{Moves, computes};
use rspirv::{
    dr::{Block, Function, Instruction, Operand},
    spirv::{BuiltIn, Capability, Decoration, Op, StorageClass, Word},
};

/// What a trace logs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Watch {
    /// The inputs, with their slopes in a pixel shader. The shader's own code does not run.
    Inputs,
    /// The inputs, their slopes, and what is read through a sampler.
    Samples,
    /// The inputs, the outputs, and each result that is computed rather than moved.
    Results,
    /// Both operands of each comparison.
    Comparisons,
}

/// A place in the code that logs some words each time it runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    /// What is logged.
    pub kind: SiteKind,
    /// The type of the words. Booleans are unsigned: 0 or all ones.
    pub scalar: Scalar,
    /// How many words.
    pub words: u32,
    /// The file and line that `OpLine` gives it.
    pub source: Option<(String, u32)>,
}

/// What a [`Site`] logs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SiteKind {
    /// An input, from this location and component on.
    Input(u32, u32),
    /// A pixel's system value. Its position is `FragCoord`, whose w is 1/w.
    System(SystemValue),
    /// How the input just logged changes across the quad: along x, along y, and along both.
    Slopes,
    /// A value that was only loaded or moved, which the next result is computed from.
    Operand,
    /// The result of the instruction or function with this name, and the lanes of each argument.
    Result(String, Vec<Vec<Source>>),
    /// An output, as the shader returns.
    Output(CapturedWord),
    /// A zero, as the shader returns without having discarded its pixel.
    End,
    /// The lanes of a comparison's left operand, and then of its right.
    Comparison(Test),
}

/// What a comparison asks of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    /// Which is less.
    Order,
    /// Whether they are equal.
    Equality,
    /// Which to take, as a minimum does; a tie is of no account.
    Choice,
    /// Whether a value lies between the bounds of a clamp, where the operands count as equal.
    Clamp,
    /// On which side of the nearest step of a rounding the left one lies.
    Rounding,
}

/// Where one lane of an argument comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// A site, and a word of what it logged last.
    Logged(usize, usize),
    /// A constant.
    Literal(Scalar, u32),
}

pub fn trace(editor: &mut Editor, panel: Panel, watch: Watch) -> Vec<Site> {
    let mut tracer =
        Tracer { log: Log::new(editor), moves: Moves::default(), lines: Lines::default() };
    if watch == Watch::Inputs {
        empty_entry_point(editor);
    }
    editor.rewrite(|editor, _, instruction| tracer.instruction(editor, watch, instruction));
    tracer.lines = Lines::default();
    if watch == Watch::Results {
        editor.at_each_exit(|editor| {
            for (word, value) in load_outputs(editor) {
                tracer.log(editor, SiteKind::Output(word), &[value]);
            }
            let zero = editor.uint(0);
            tracer.log(editor, SiteKind::End, &[zero]);
            tracer.log.flush(editor);
        });
    }
    tracer.log.open(editor, panel);
    if watch != Watch::Comparisons {
        tracer.inputs(editor, watch != Watch::Results);
    }
    tracer.log.flush(editor);
    editor.prepend();
    tracer.log.sites
}

/// Gives the entry point a function that only returns, so that the driver compiles no other.
fn empty_entry_point(editor: &mut Editor) {
    let (old, new, label) = (editor.entry(), editor.id(), editor.id());
    let plain = |op, id| Instruction::new(op, None, id, Vec::new());
    let module = &mut editor.module;
    let mut definitions = module.functions.iter().filter_map(|function| function.def.clone());
    let def = definitions.find(|def| def.result_id == Some(old));
    module.functions.push(Function {
        def: def.map(|def| Instruction { result_id: Some(new), ..def }),
        parameters: Vec::new(),
        blocks: vec![Block {
            label: Some(plain(Op::Label, Some(label))),
            instructions: vec![plain(Op::Return, None)],
        }],
        end: Some(plain(Op::FunctionEnd, None)),
    });
    module.entry_points[0].operands[1] = Operand::IdRef(new);
    module.execution_modes.iter_mut().for_each(|mode| mode.operands[0] = Operand::IdRef(new));
}

struct Tracer {
    log: Log,
    moves: Moves,
    lines: Lines,
}

impl Tracer {
    fn inputs(&mut self, editor: &mut Editor, with_slopes: bool) {
        let is_pixel = editor.stage() == Stage::Pixel;
        for variable in editor.variables_in(StorageClass::Input) {
            let number = |wanted| editor.number(variable, wanted);
            let (location, component) =
                (number(Decoration::Location), number(Decoration::Component));
            let system = match editor.built_in_of(variable).filter(|_| is_pixel) {
                Some(BuiltIn::FragCoord) => Some(SystemValue::Position),
                Some(BuiltIn::FrontFacing) => Some(SystemValue::IsFrontFace),
                Some(BuiltIn::PrimitiveId) => Some(SystemValue::PrimitiveId),
                Some(BuiltIn::SampleId) => Some(SystemValue::SampleIndex),
                Some(BuiltIn::Layer) => Some(SystemValue::RenderTargetArrayIndex),
                _ if location.is_none() => continue,
                _ => None,
            };
            let varies = with_slopes && is_pixel && !editor.has(variable, Decoration::Flat);
            let loaded = editor.load(variable);
            for (location, leaf) in (location.unwrap_or(0)..).zip(editor.leaves(loaded)) {
                let user = SiteKind::Input(location, component.unwrap_or(0));
                self.log(editor, system.map_or(user, SiteKind::System), &[leaf]);
                if varies && leaf.element == FLOAT {
                    editor.require(Capability::DerivativeControl);
                    let [x, y] =
                        [Op::DPdxFine, Op::DPdyFine].map(|op| editor.apply(op, FLOAT, &[leaf]));
                    let both = editor.apply(Op::DPdyFine, FLOAT, &[x]);
                    self.log(editor, SiteKind::Slopes, &[x, y, both]);
                }
            }
        }
    }

    fn instruction(&mut self, editor: &mut Editor, watch: Watch, instruction: Instruction) {
        self.lines.follow(editor, &instruction);
        // Nothing may come between a merge and its branch.
        let merge =
            editor.code.pop_if(|it| matches!(it.class.opcode, Op::SelectionMerge | Op::LoopMerge));
        if watch == Watch::Comparisons {
            for (test, operands) in
                compared(editor, &instruction, editor.glsl_function(&instruction))
            {
                self.log(editor, SiteKind::Comparison(test), &operands);
            }
        }
        self.moves.follow(editor, &instruction);
        if leaves_block(instruction.class.opcode) {
            self.log.flush(editor);
            self.moves.leave_block();
        }
        editor.code.extend(merge);
        let name = instruction.class.opname;
        let is_watched = match watch {
            Watch::Results => computes(instruction.class.opcode),
            Watch::Samples => name.starts_with("ImageSample") || name.ends_with("Gather"),
            Watch::Inputs | Watch::Comparisons => false,
        };
        let Some(result) = instruction.result_id.filter(|&id| is_watched && is_plain(editor, id))
        else {
            return editor.code.push(instruction);
        };
        let given = if watch == Watch::Results { arguments(&instruction) } else { Vec::new() };
        let given = given.into_iter().filter_map(|id| self.argument(editor, id)).collect();
        let kind = SiteKind::Result(operation(editor, &instruction), given);
        editor.code.push(instruction);
        let leaves = editor.leaves(result);
        let (site, words) = self.log(editor, kind, &leaves);
        self.moves.logged(result, site, words, false);
    }

    /// Logs an operand, unless it is known without that or is no number.
    fn argument(&mut self, editor: &mut Editor, id: Word) -> Option<Vec<Source>> {
        is_plain(editor, id).then_some(())?;
        self.moves.sources(editor, id).or_else(|| {
            let leaves = editor.leaves(id);
            let (site, words) = self.log(editor, SiteKind::Operand, &leaves);
            Some(self.moves.logged(id, site, words, true))
        })
    }

    /// Returns the number of the new site, and its words.
    fn log(&mut self, editor: &mut Editor, kind: SiteKind, values: &[Value]) -> (usize, u32) {
        let words = values.iter().map(|it| it.lanes).sum::<u32>();
        let scalar = match values[0].element {
            Element::Number(scalar) => scalar,
            Element::Bool => Scalar::Uint,
        };
        self.log.add(
            editor,
            Site { kind, scalar, words, source: self.lines.current.clone() },
            values,
        );
        (self.log.sites.len() - 1, words)
    }
}

/// Whether the code after an instruction may run apart from that before it.
fn leaves_block(op: Op) -> bool {
    matches!(op, Op::FunctionCall | Op::DemoteToHelperInvocation)
        || rspirv::grammar::reflect::is_block_terminator(op)
}

/// Whether it is a scalar or vector that instruments understand, or a matrix of 32-bit floats.
fn is_plain(editor: &Editor, id: Word) -> bool {
    let ty = editor.type_of(id).and_then(|ty| editor.global(ty));
    let column = ty.filter(|ty| ty.class.opcode == Op::TypeMatrix).map(|ty| &ty.operands[0]);
    editor.value(id).is_some()
        || column.is_some_and(|it| editor.lanes(it.unwrap_id_ref()).is_some())
}
