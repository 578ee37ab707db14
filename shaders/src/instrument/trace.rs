//! Logs the values that one invocation computes or compares.

use super::{
    LOG,
    arithmetic::arguments,
    controls::{Control, Panel},
};
use crate::spirv::{Editor, Element, FLOAT, UINT, Value, ids};
use d3d11::{Scalar, Stage};
use rspirv::{
    dr::{Instruction, Operand},
    spirv::{BuiltIn, Decoration, GlslStd450Op as Glsl, Op, Scope, StorageClass, Word},
};

/// What a trace logs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Watch {
    /// The inputs that have a location, and a pixel's position.
    Inputs,
    /// The inputs, and each result that is computed rather than moved.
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
    /// `FragCoord`, whose w is 1/w.
    Position,
    /// The result of the instruction or function with this name.
    Result(String),
    /// The lanes of a comparison's left operand, and then of its right.
    Comparison,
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
        source: None,
    };
    editor.rewrite(|editor, _, instruction| tracer.instruction(editor, watch, instruction));
    tracer.source = None;
    tracer.open(editor, panel);
    if watch != Watch::Comparisons {
        tracer.inputs(editor);
    }
    editor.prepend();
    tracer.sites
}

struct Tracer {
    log: Word,
    cursor: Word,
    end: Word,
    sites: Vec<Site>,
    source: Option<(String, u32)>,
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

    fn inputs(&mut self, editor: &mut Editor) {
        if editor.stage() == Stage::Pixel {
            let position = editor.built_in(BuiltIn::FragCoord, FLOAT, 4);
            self.log(editor, SiteKind::Position, &[position]);
        }
        for variable in editor.variables_in(StorageClass::Input) {
            let number = |wanted| editor.number(variable, wanted);
            let (Some(location), component) =
                (number(Decoration::Location), number(Decoration::Component))
            else {
                continue;
            };
            let loaded = editor.load(variable);
            for (location, leaf) in (location..).zip(editor.leaves(loaded)) {
                self.log(editor, SiteKind::Input(location, component.unwrap_or(0)), &[leaf]);
            }
        }
    }

    fn instruction(&mut self, editor: &mut Editor, watch: Watch, instruction: Instruction) {
        match (instruction.class.opcode, &instruction.operands[..]) {
            (Op::NoLine, _) => self.source = None,
            (Op::Line, &[Operand::IdRef(file), Operand::LiteralBit32(line), _]) => {
                let name =
                    editor.module.debug_string_source.iter().find(|it| it.result_id == Some(file));
                self.source =
                    name.map(|it| (it.operands[0].unwrap_literal_string().to_owned(), line));
            }
            _ => {}
        }
        let function = editor.glsl_function(&instruction);
        if watch == Watch::Comparisons {
            for operands in compared(editor, &instruction, function) {
                self.log(editor, SiteKind::Comparison, &operands);
            }
        }
        let result = instruction.result_id.and_then(|id| editor.value(id));
        let result =
            result.filter(|_| watch == Watch::Results && computes(instruction.class.opcode));
        let name = result.map(|_| {
            function.map_or_else(|| instruction.class.opname.to_owned(), |it| format!("{it:?}"))
        });
        editor.code.push(instruction);
        if let Some((result, name)) = result.zip(name) {
            self.log(editor, SiteKind::Result(name), &[result]);
        }
    }

    fn log(&mut self, editor: &mut Editor, kind: SiteKind, values: &[Value]) {
        let words = values.iter().map(|it| it.lanes).sum::<u32>();
        let scalar = match values[0].element {
            Element::Number(scalar) => scalar,
            Element::Bool => Scalar::Uint,
        };
        self.sites.push(Site { kind, scalar, words, source: self.source.clone() });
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

fn computes(op: Op) -> bool {
    !matches!(
        op,
        Op::Load
            | Op::Phi
            | Op::Undef
            | Op::Bitcast
            | Op::CopyObject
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
) -> Vec<[Value; 2]> {
    let op = instruction.class.opcode;
    let values: Vec<_> =
        arguments(instruction).into_iter().filter_map(|id| editor.value(id)).collect();
    let signed = (op as u32 >= Op::SGreaterThan as u32
        && instruction.class.opname.starts_with('S'))
        || matches!(function, Some(Glsl::SMin | Glsl::SMax | Glsl::SClamp));
    let pairs = match (&values[..], function) {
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
    pairs.into_iter().map(|pair| pair.map(|value| editor.cast(value, element(value)))).collect()
}
