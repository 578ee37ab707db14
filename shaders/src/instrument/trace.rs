//! Logs the values that one invocation computes or compares.

use super::{
    CapturedWord, LOG,
    arithmetic::arguments,
    capture::load_outputs,
    controls::{Control, Panel},
    literals::{Lines, operation},
};
use crate::SystemValue;
use crate::spirv::{Editor, Element, FLOAT, UINT, Value, ids};
use d3d11::{Scalar, Stage};
use rspirv::{
    dr::{Block, Function, Instruction, Operand},
    spirv::{BuiltIn, Capability, Decoration, GlslStd450Op as Glsl, Op, Scope, StorageClass, Word},
};
use rustc_hash::FxHashMap;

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
    /// The result of the instruction or function with this name.
    Result(String, Vec<Argument>),
    /// An output, as the shader returns.
    Output(CapturedWord),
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
    /// On which side of the nearest step of a rounding the left one lies.
    Rounding,
}

/// What a result is computed from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    /// What the site of this number logged last.
    Logged(usize),
    /// The lanes of a constant.
    Literal(Scalar, Vec<u32>),
}

/// A [`Site`] and the words that it logged once.
pub type Event<'a> = (usize, &'a [u32]);

/// The first word of the log counts the traced invocations; then each has `log_words` words, in
/// which an event is its site's number plus one, followed by its words.
pub fn read_log<'a>(sites: &[Site], log: &'a [u32], log_words: u32) -> Vec<Vec<Event<'a>>> {
    let Some((&count, log)) = log.split_first() else { return Vec::new() };
    let events = |mut rest: &'a [u32]| {
        std::iter::from_fn(|| {
            let (&tag, after) = rest.split_first()?;
            let site = (tag as usize).checked_sub(1)?;
            let (words, after) = after.split_at_checked(sites.get(site)?.words as usize)?;
            rest = after;
            Some((site, words))
        })
        .collect()
    };
    log.chunks(log_words as usize).take(count as usize).map(events).collect()
}

/// Robust buffer access drops stores this far out.
const NOWHERE: u32 = 0x1000_0000;

pub fn trace(editor: &mut Editor, panel: Panel, watch: Watch) -> Vec<Site> {
    let mut tracer = Tracer {
        log: editor.storage_words(LOG),
        cursor: editor.private_word(),
        end: editor.private_word(),
        sites: Vec::new(),
        results: FxHashMap::default(),
        lines: Lines::default(),
    };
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
        });
    }
    tracer.open(editor, panel);
    if watch != Watch::Comparisons {
        tracer.inputs(editor, watch != Watch::Results);
    }
    editor.prepend();
    tracer.sites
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
    log: Word,
    cursor: Word,
    end: Word,
    sites: Vec<Site>,
    /// The site of each result that is logged.
    results: FxHashMap<Word, usize>,
    lines: Lines,
}

impl Tracer {
    /// Claims a part of the log if this is a traced invocation.
    fn open(&self, editor: &mut Editor, panel: Panel) {
        let identity = match editor.stage() {
            Stage::Vertex => [BuiltIn::VertexIndex, BuiltIn::InstanceIndex]
                .map(|it| editor.built_in(it, UINT, 1))
                .to_vec(),
            Stage::Pixel => {
                let position = editor.built_in(BuiltIn::FragCoord, FLOAT, 4);
                let pixel = editor.apply(Op::ConvertFToU, UINT, &[position]);
                (0..2).map(|lane| editor.lane(pixel, lane)).collect()
            }
            Stage::Compute => {
                let thread = editor.built_in(BuiltIn::GlobalInvocationId, UINT, 3);
                (0..3).map(|lane| editor.lane(thread, lane)).collect()
            }
            // Every invocation is traced, as far as the log has room.
            Stage::Hull | Stage::Domain | Stage::Geometry => Vec::new(),
        };
        let mut distance = editor.uint(0);
        for (own, control) in
            identity.into_iter().zip([Control::TracedX, Control::TracedY, Control::TracedZ])
        {
            let wanted = panel.read(editor, control);
            let apart = editor.binary(Op::BitwiseXor, own, wanted);
            distance = editor.binary(Op::BitwiseOr, distance, apart);
        }
        let traced = editor.test_with(Op::IEqual, distance, 0);
        let [zero, one, scope] = [0, 1, Scope::Device as u32].map(|word| editor.uint(word));
        let claimed = editor.select(traced, one, zero);
        let counter = editor.word_pointer(StorageClass::StorageBuffer, self.log, &[zero.id]);
        let ty = editor.vector_type(UINT, 1);
        let ticket = Value {
            id: editor.emit(Op::AtomicIAdd, ty, ids(&[counter, scope.id, zero.id, claimed.id])),
            ..zero
        };
        let words = panel.read(editor, Control::LogWords);
        let start = editor.binary(Op::IMul, ticket, words);
        let start = editor.binary(Op::IAdd, start, one);
        let end = editor.binary(Op::IAdd, start, words);
        let end = editor.select(traced, end, zero);
        editor.store(self.cursor, start);
        editor.store(self.end, end);
    }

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
        if watch == Watch::Comparisons {
            for (test, operands) in
                compared(editor, &instruction, editor.glsl_function(&instruction))
            {
                self.log(editor, SiteKind::Comparison(test), &operands);
            }
        }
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
        self.results.insert(result, self.sites.len());
        let leaves = editor.leaves(result);
        self.log(editor, kind, &leaves);
    }

    /// Logs an operand, unless it is known without that or is no number.
    fn argument(&mut self, editor: &mut Editor, id: Word) -> Option<Argument> {
        if let Some(&site) = self.results.get(&id) {
            return Some(Argument::Logged(site));
        }
        if let Some((scalar, words)) = super::literals::lanes(editor, id) {
            return Some(Argument::Literal(scalar, words));
        }
        let leaves = is_plain(editor, id).then(|| editor.leaves(id))?;
        self.log(editor, SiteKind::Operand, &leaves);
        Some(Argument::Logged(self.sites.len() - 1))
    }

    fn log(&mut self, editor: &mut Editor, kind: SiteKind, values: &[Value]) {
        let words = values.iter().map(|it| it.lanes).sum::<u32>();
        let scalar = match values[0].element {
            Element::Number(scalar) => scalar,
            Element::Bool => Scalar::Uint,
        };
        self.sites.push(Site { kind, scalar, words, source: self.lines.current.clone() });
        let (cursor, end) = (editor.load_word(self.cursor), editor.load_word(self.end));
        let next = editor.binary_with(Op::IAdd, cursor, words + 1);
        editor.store(self.cursor, next);
        let (fits, nowhere) = (editor.test(Op::ULessThanEqual, next, end), editor.uint(NOWHERE));
        let base = editor.select(fits, cursor, nowhere);
        let tag = editor.uint(self.sites.len() as u32);
        let mut offset = 0;
        for &value in [tag].iter().chain(values) {
            editor.store_lanes(self.log, base, offset, value);
            offset += value.lanes;
        }
    }
}

/// Whether it is a scalar or vector that instruments understand, or a matrix of 32-bit floats.
fn is_plain(editor: &Editor, id: Word) -> bool {
    let ty = editor.type_of(id).and_then(|ty| editor.global(ty));
    let column = ty.filter(|ty| ty.class.opcode == Op::TypeMatrix).map(|ty| &ty.operands[0]);
    editor.value(id).is_some()
        || column.is_some_and(|it| editor.lanes(it.unwrap_id_ref()).is_some())
}

fn computes(op: Op) -> bool {
    !matches!(
        op,
        Op::Load
            | Op::Phi
            | Op::Undef
            | Op::Bitcast
            | Op::CopyObject
            | Op::Transpose
            | Op::FunctionCall
            | Op::VectorShuffle
            | Op::CompositeConstruct
            | Op::CompositeExtract
            | Op::CompositeInsert
    )
}

/// The pairs of values whose order decides what an instruction gives.
fn compared(
    editor: &mut Editor,
    instruction: &Instruction,
    function: Option<Glsl>,
) -> Vec<(Test, [Value; 2])> {
    let (op, name) = (instruction.class.opcode, instruction.class.opname);
    let values: Vec<_> =
        arguments(instruction).into_iter().filter_map(|id| editor.value(id)).collect();
    let signed = (op as u32 >= Op::SGreaterThan as u32
        && instruction.class.opname.starts_with('S'))
        || matches!(function, Some(Glsl::SMin | Glsl::SMax | Glsl::SClamp));
    let test = match function {
        _ if op == Op::Switch || name.ends_with("Equal") && !name.contains("Than") => {
            Test::Equality
        }
        None | Some(Glsl::Step) => Test::Order,
        _ => Test::Choice,
    };
    let pairs = match (&values[..], function) {
        _ if op == Op::Switch => {
            let selector = editor.value(instruction.operands[0].unwrap_id_ref());
            let cases = instruction.operands.iter().filter_map(|it| match it {
                Operand::LiteralBit32(case) => Some([selector?, editor.uint(*case)]),
                _ => None,
            });
            cases.collect()
        }
        (&[a, b], _)
            if (Op::IEqual as u32..=Op::FUnordGreaterThanEqual as u32).contains(&(op as u32)) =>
        {
            vec![[a, b]]
        }
        (
            &[a, b],
            Some(
                Glsl::Step
                | Glsl::FMin
                | Glsl::FMax
                | Glsl::NMin
                | Glsl::NMax
                | Glsl::SMin
                | Glsl::SMax
                | Glsl::UMin
                | Glsl::UMax,
            ),
        ) => vec![[a, b]],
        (&[x, low, high], Some(Glsl::FClamp | Glsl::NClamp | Glsl::SClamp | Glsl::UClamp)) => {
            vec![[x, low], [x, high]]
        }
        _ => Vec::new(),
    };
    let element = |value: Value| match value.element {
        FLOAT => FLOAT,
        _ if signed => Element::Number(Scalar::Int),
        _ => UINT,
    };
    pairs
        .into_iter()
        .map(|pair| (test, pair.map(|value| editor.cast(value, element(value)))))
        .collect()
}
