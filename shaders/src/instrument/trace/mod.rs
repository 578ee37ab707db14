//! Logs the values that one invocation computes.

mod log;

pub use log::{Event, are_full, log_size, read_log};

use super::{
    controls::Panel,
    literals::{Lines, operation},
};
use crate::SystemValue;
use crate::spirv::{Editor, Element, FLOAT, Type, Value};
use d3d11::{Scalar, Stage};
use log::Log;
use rspirv::{
    dr::{Instruction, Operand},
    spirv::{BuiltIn, Capability, Decoration, LoopControl, Op, StorageClass, Word},
};

/// The most words of one result that are logged.
const MAX_WORDS: usize = 64;

/// What a trace logs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Watch {
    /// The inputs, with their slopes in a pixel shader. The shader's own code does not run.
    Inputs,
    /// The inputs, and each result that is computed rather than moved.
    Results,
}

/// A place in the code that logs some words each time it runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogPoint {
    /// What is logged.
    pub kind: LogPointKind,
    /// The type of the words. Booleans are unsigned: 0 or all ones.
    pub scalar: Scalar,
    /// How many words.
    pub words: u32,
    /// The file and line that `OpLine` gives it.
    pub source: Option<(String, u32)>,
}

/// What a [`LogPoint`] logs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LogPointKind {
    /// An input, from this location and component on.
    Input(u32, u32),
    /// A pixel's system value. Its position is `FragCoord`, whose w is 1/w.
    System(SystemValue),
    /// How the input just logged changes across the quad: along x, along y, and along both.
    Slopes,
    /// The result of the instruction or function with this name.
    Result(String),
}

pub fn trace(editor: &mut Editor, panel: Panel, watch: Watch) -> Vec<LogPoint> {
    let mut tracer = Tracer { log: Log::new(editor), lines: Lines::default() };
    if watch == Watch::Inputs {
        empty_entry_point(editor);
    }
    editor.rewrite(|editor, _, instruction| tracer.instruction(editor, watch, instruction));
    tracer.lines = Lines::default();
    tracer.log.open(editor, panel);
    tracer.inputs(editor, watch);
    tracer.log.flush(editor);
    editor.prepend();
    tracer.log.sites
}

/// Gives the entry point a function that only returns, so that the driver compiles no other.
fn empty_entry_point(editor: &mut Editor) {
    let (new, label) = (editor.id(), editor.id());
    editor.effect(Op::Return, Vec::new());
    let block = editor.block(label);
    editor.procedure(new, vec![block]);
    let module = &mut editor.module;
    module.entry_points[0].operands[1] = Operand::IdRef(new);
    module.execution_modes.iter_mut().for_each(|mode| mode.operands[0] = Operand::IdRef(new));
}

struct Tracer {
    log: Log,
    lines: Lines,
}

impl Tracer {
    fn inputs(&mut self, editor: &mut Editor, watch: Watch) {
        let with_slopes = watch == Watch::Inputs;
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
            for (index, leaf) in (0..).zip(editor.leaves(loaded)) {
                let user =
                    location.map(|it| LogPointKind::Input(it + index, component.unwrap_or(0)));
                let Some(kind) = system.map(LogPointKind::System).or(user) else { continue };
                self.log(editor, kind, &[leaf]);
                if varies && leaf.element == FLOAT {
                    editor.require(Capability::DerivativeControl);
                    let [x, y] =
                        [Op::DPdxFine, Op::DPdyFine].map(|op| editor.apply(op, FLOAT, &[leaf]));
                    let both = editor.apply(Op::DPdyFine, FLOAT, &[x]);
                    self.log(editor, LogPointKind::Slopes, &[x, y, both]);
                }
            }
        }
    }

    fn instruction(&mut self, editor: &mut Editor, watch: Watch, mut instruction: Instruction) {
        self.lines.follow(editor, &instruction);
        // Each unrolled turn would have stores of its own to compile.
        if instruction.class.opcode == Op::LoopMerge {
            instruction.operands.truncate(2);
            instruction.operands.push(LoopControl::DONT_UNROLL.into());
        }
        // Nothing may come between a merge and its branch.
        let merge =
            editor.code.pop_if(|it| matches!(it.class.opcode, Op::SelectionMerge | Op::LoopMerge));
        if leaves_block(instruction.class.opcode) {
            self.log.flush(editor);
        }
        editor.code.extend(merge);
        let is_watched = watch == Watch::Results && computes(instruction.class.opcode);
        let Some(result) = instruction.result_id.filter(|&id| is_watched && is_plain(editor, id))
        else {
            return editor.code.push(instruction);
        };
        let kind = LogPointKind::Result(operation(editor, &instruction));
        editor.code.push(instruction);
        let leaves = editor.leaves(result);
        self.log(editor, kind, &leaves);
    }

    fn log(&mut self, editor: &mut Editor, kind: LogPointKind, values: &[Value]) {
        let words = values.iter().map(|it| it.lanes).sum::<u32>();
        let scalar = match values[0].element {
            Element::Number(scalar) => scalar,
            Element::Bool => Scalar::Uint,
        };
        self.log.add(
            editor,
            LogPoint { kind, scalar, words, source: self.lines.current.clone() },
            values,
        );
    }
}

/// Whether a value has a few scalars, all of them Booleans or of 32 bits.
fn is_plain(editor: &Editor, id: Word) -> bool {
    let ty = editor.type_of(id).unwrap_or_default();
    (1..=MAX_WORDS).contains(&editor.scalars(ty)) && has_plain_parts(editor, ty)
}

fn has_plain_parts(editor: &Editor, ty: Word) -> bool {
    match editor.ty(ty) {
        Type::Bool | Type::Number { bits: 32, .. } => true,
        _ => editor.parts(ty).is_some_and(|all| all.iter().all(|&it| has_plain_parts(editor, it))),
    }
}

/// Whether the code after an instruction may run apart from that before it.
fn leaves_block(op: Op) -> bool {
    matches!(op, Op::FunctionCall | Op::DemoteToHelperInvocation)
        || rspirv::grammar::reflect::is_block_terminator(op)
}

/// Whether an instruction makes a value of its own.
fn computes(op: Op) -> bool {
    use Op::*;
    let copies = matches!(op, Load | Phi | Undef | Bitcast | CopyObject | FunctionCall | Transpose);
    let rearranges =
        matches!(op, VectorShuffle | CompositeConstruct | CompositeExtract | CompositeInsert);
    !copies && !rearranges
}
