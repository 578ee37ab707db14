//! Sorts a module's words into sections, functions and blocks.
//!
//! Instructions stay slices of words, so that damage shows as an error where they are read.

use super::{malformed, unsupported};
use crate::{Error, Span};
use rspirv::spirv::{BuiltIn, Decoration, MAGIC_NUMBER, MemoryModel, Op as Spv};
use rustc_hash::{FxHashMap, FxHashSet};

pub type Id = u32;

/// Numbers within `NonSemantic.Shader.DebugInfo.100`.
const DEBUG_SOURCE: u32 = 35;
const DEBUG_LINE: u32 = 103;

#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    pub op: Spv,
    pub words: &'a [u32],
}

impl<'a> Instruction<'a> {
    /// Its first words, and the rest.
    pub fn split<const N: usize>(self) -> Result<([u32; N], &'a [u32]), Error> {
        let parts = self.words.split_first_chunk().map(|(first, rest)| (*first, rest));
        parts.ok_or_else(|| malformed(format_args!("an Op{:?} is too short", self.op)))
    }
}

pub struct Block<'a> {
    pub label: Id,
    pub body: Vec<Instruction<'a>>,
    pub end: Instruction<'a>,
}

#[derive(Default)]
pub struct Function<'a> {
    pub result: Id,
    pub parameters: Vec<Id>,
    pub blocks: Vec<Block<'a>>,
    /// Where each label is among the blocks.
    pub places: FxHashMap<Id, usize>,
}

/// A decoration, with its first operand.
type Note = (Decoration, Option<u32>);

/// The decorations of an id or of a member.
#[derive(Clone, Copy)]
pub struct Notes<'a>(&'a [Note]);

impl Notes<'_> {
    pub fn has(self, decoration: Decoration) -> bool {
        self.0.iter().any(|it| it.0 == decoration)
    }

    pub fn number(self, decoration: Decoration) -> Option<u32> {
        self.0.iter().find(|it| it.0 == decoration)?.1
    }

    pub fn built_in(self) -> Result<Option<BuiltIn>, Error> {
        let known = |number| BuiltIn::from_u32(number).ok_or_else(|| unsupported("a built-in"));
        self.number(Decoration::BuiltIn).map(known).transpose()
    }
}

#[derive(Default)]
pub struct Parsed<'a> {
    pub entry: Id,
    pub modes: Vec<Instruction<'a>>,
    /// Types, constants and variables.
    pub globals: Vec<Instruction<'a>>,
    pub functions: FxHashMap<Id, Function<'a>>,
    pub glsl: FxHashSet<Id>,
    pub has_kill: bool,
    pub files: Vec<String>,
    notes: FxHashMap<(Id, Option<u32>), Vec<Note>>,
    /// Each non-semantic set, and whether it is the debug information.
    debug_sets: FxHashMap<Id, bool>,
    strings: FxHashMap<Id, &'a [u32]>,
    /// The value of each constant, and the string that names each debug source.
    values: FxHashMap<Id, u32>,
    /// Where each string that names a file is in `files`.
    file_numbers: FxHashMap<Id, u32>,
}

impl<'a> Parsed<'a> {
    pub fn new(words: &'a [u32], entry: &str) -> Result<Self, Error> {
        let mut parsed = Self::default();
        let mut instructions = instructions(words)?.into_iter();
        while let Some(instruction) = instructions.next() {
            if instruction.op == Spv::Function {
                let ([result, id], _) = instruction.split()?;
                let function = parsed.function(&mut instructions)?;
                parsed.functions.insert(id, Function { result, ..function });
            } else {
                parsed.declare(instruction, entry)?;
            }
        }
        parsed.modes.retain(|mode| mode.words.first() == Some(&parsed.entry));
        Ok(parsed)
    }

    pub fn notes(&self, id: Id) -> Notes<'_> {
        Notes(self.notes.get(&(id, None)).map_or(&[], Vec::as_slice))
    }

    /// Whether a pixel shader runs for each sample, as any input that can tell makes it.
    pub fn is_per_sample(&self) -> bool {
        self.notes.values().map(|it| Notes(it)).any(|it| {
            it.has(Decoration::Sample) || matches!(it.built_in(), Ok(Some(BuiltIn::SampleId)))
        })
    }

    pub fn member_notes(&self, id: Id, member: u32) -> Notes<'_> {
        Notes(self.notes.get(&(id, Some(member))).map_or(&[], Vec::as_slice))
    }

    pub fn span(&self, file: Id, line: u32) -> Span {
        let file = self.file_numbers.get(&file).filter(|_| line > 0);
        file.map_or(Span::Unknown, |&file| Span::Line { file, line })
    }

    /// Whether an `OpExtInst` is of a set that has no meaning.
    pub fn is_debug(&self, instruction: Instruction) -> bool {
        instruction.words.get(2).is_some_and(|set| self.debug_sets.contains_key(set))
    }

    pub fn debug_line(&self, instruction: Instruction) -> Option<Span> {
        match *instruction.words {
            [_, _, set, DEBUG_LINE, source, line, ..] if self.debug_sets[&set] => {
                Some(self.span(*self.values.get(&source)?, *self.values.get(&line)?))
            }
            _ => None,
        }
    }

    fn declare(&mut self, instruction: Instruction<'a>, entry: &str) -> Result<(), Error> {
        match (instruction.op, instruction.words) {
            (Spv::MemoryModel, &[_, model]) if model == MemoryModel::Vulkan as u32 => {
                return Err(unsupported("Vulkan's memory model"));
            }
            (Spv::EntryPoint, [_, function, name @ ..]) if text(name) == entry => {
                self.entry = *function;
            }
            (Spv::ExecutionMode | Spv::ExecutionModeId, _) => self.modes.push(instruction),
            (Spv::ExtInstImport, [id, name @ ..]) => match text(name) {
                name if name == "GLSL.std.450" => _ = self.glsl.insert(*id),
                name if name.starts_with("NonSemantic.") => {
                    self.debug_sets.insert(*id, name.contains("Shader.DebugInfo"));
                }
                _ => {}
            },
            (Spv::String, [id, text @ ..]) => _ = self.strings.insert(*id, text),
            (Spv::Decorate, [id, rest @ ..]) => self.decorate((*id, None), rest)?,
            (Spv::MemberDecorate, [id, at, rest @ ..]) => self.decorate((*id, Some(*at)), rest)?,
            (Spv::ExtInst | Spv::ExtInstWithForwardRefsKHR, words)
                if self.is_debug(instruction) =>
            {
                if let &[_, id, _, DEBUG_SOURCE, file, ..] = words {
                    self.values.insert(id, file);
                    self.add_file(file);
                }
            }
            (Spv::Constant, &[_, id, value]) => {
                self.values.insert(id, value);
                self.globals.push(instruction);
            }
            (op, _) if says_nothing(op) => {}
            _ => self.globals.push(instruction),
        }
        Ok(())
    }

    fn decorate(&mut self, target: (Id, Option<u32>), words: &[u32]) -> Result<(), Error> {
        use Decoration::*;
        let decoration = words.first().and_then(|&it| Decoration::from_u32(it));
        match decoration.ok_or_else(|| unsupported("an unknown decoration"))? {
            it @ (RelaxedPrecision | FPRoundingMode | FPFastMathMode | NoSignedWrap
            | NoUnsignedWrap | PerVertexKHR | PerPrimitiveEXT | ExplicitInterpAMD) => {
                Err(unsupported(format_args!("the decoration {it:?}")))
            }
            it => {
                let notes = self.notes.entry(target).or_default();
                if !Notes(notes).has(it) {
                    notes.push((it, words.get(1).copied()));
                }
                Ok(())
            }
        }
    }

    fn add_file(&mut self, id: Id) {
        if let Some(name) = self.strings.remove(&id) {
            self.file_numbers.insert(id, self.files.len() as u32);
            self.files.push(text(name));
        }
    }

    /// Reads up to the end of a function.
    fn function(
        &mut self,
        instructions: &mut impl Iterator<Item = Instruction<'a>>,
    ) -> Result<Function<'a>, Error> {
        let mut function = Function::default();
        let (mut label, mut body) = (None, Vec::new());
        for instruction in instructions {
            self.has_kill |= matches!(instruction.op, Spv::Kill | Spv::TerminateInvocation);
            match (instruction.op, instruction.words, label) {
                (Spv::FunctionEnd, _, None) if !function.blocks.is_empty() => return Ok(function),
                (Spv::FunctionParameter, &[_, id], None) => function.parameters.push(id),
                (Spv::Label, &[id], None) => label = Some(id),
                (Spv::Line, &[file, ..], _) => {
                    self.add_file(file);
                    body.push(instruction);
                }
                (op, _, Some(id)) if rspirv::grammar::reflect::is_block_terminator(op) => {
                    function.places.insert(id, function.blocks.len());
                    let body = std::mem::take(&mut body);
                    function.blocks.push(Block { label: id, body, end: instruction });
                    label = None;
                }
                (_, _, Some(_)) => body.push(instruction),
                (Spv::NoLine | Spv::ExtInst, ..) => {}
                _ => break,
            }
        }
        Err(malformed("a function's blocks are broken"))
    }
}

fn says_nothing(op: Spv) -> bool {
    use Spv::*;
    matches!(op, Nop | Capability | Extension | MemoryModel | EntryPoint | ModuleProcessed)
        || matches!(op, Source | SourceContinued | SourceExtension | Name | MemberName)
        || matches!(op, Line | NoLine | DecorateId | DecorateString | MemberDecorateString)
}

fn instructions(words: &[u32]) -> Result<Vec<Instruction<'_>>, Error> {
    let [MAGIC_NUMBER, _, _, _, _, rest @ ..] = words else {
        return Err(malformed("it has no SPIR-V header"));
    };
    let (mut rest, mut instructions) = (rest, Vec::new());
    while let Some(&first) = rest.first() {
        let Some(([_, words @ ..], later)) = rest.split_at_checked((first >> 16) as usize) else {
            return Err(malformed("an instruction has a wrong length"));
        };
        let op = Spv::from_u32(first & 0xffff).ok_or_else(|| unsupported("an unknown opcode"))?;
        instructions.push(Instruction { op, words });
        rest = later;
    }
    Ok(instructions)
}

fn text(words: &[u32]) -> String {
    let bytes = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0);
    String::from_utf8_lossy(&Vec::from_iter(bytes)).into_owned()
}
