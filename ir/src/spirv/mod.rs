//! The front end for SPIR-V, with the meaning that Vulkan gives it.
//!
//! It runs through the entry point once, with every call inlined. A composite is the list of its
//! words, a matrix's column by column.

mod arithmetic;
mod composite;
mod control;
mod double;
mod effects;
mod geometry;
mod globals;
mod glsl;
mod image;
mod interface;
mod packing;
mod parse;
mod pointer;
mod types;

use crate::{Error, Flow, Header, Memory, Output, Program, Span, Value};
use d3d11::{Module, Stage};
use parse::{Id, Instruction, Parsed};
use pointer::Pointer;
use rspirv::spirv::{Decoration, MemorySemantics, Op as Spv};
use rustc_hash::FxHashMap;
use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Display,
    ops::{Deref, DerefMut},
    rc::Rc,
};
use types::Type;

/// The most words of one value, and of all variables together.
const MAX_WORDS: usize = 1 << 16;
/// The most instructions and words that are read, with every call inlined.
const MAX_STEPS: usize = 1 << 22;
/// How deep calls, types and branches may nest.
const MAX_DEPTH: usize = 128;

/// How to read a module.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SpirvOptions {
    /// Whether naga made it from WGSL, which defines more than the module says: a discarded pixel
    /// runs on, a shift uses the low bits of its count, and an index is clamped.
    pub is_wgsl: bool,
}

/// The program of a vertex, pixel or compute shader.
pub fn from_spirv(module: &Module, options: SpirvOptions) -> Result<Program, Error> {
    read(module, options, false)
}

/// A [verbatim](Header::is_verbatim) program.
pub fn from_spirv_verbatim(module: &Module, options: SpirvOptions) -> Result<Program, Error> {
    read(module, options, true)
}

fn read(module: &Module, options: SpirvOptions, is_verbatim: bool) -> Result<Program, Error> {
    if !matches!(module.stage, Stage::Vertex | Stage::Pixel | Stage::Compute) {
        return Err(unsupported(format_args!("a {} shader", module.stage)));
    }
    let parsed = Parsed::new(&module.words, &module.entry)?;
    let read = |memories: &BTreeSet<Memory>| {
        let mut reader = Reader::new(module, &parsed, options, memories);
        reader.header().is_verbatim = is_verbatim;
        reader.run()
    };
    // Only following the pointers tells which memories are written.
    let writable = globals::writable(module, &parsed);
    match read(&writable)? {
        (program, written) if written == writable => Ok(program),
        (_, written) => Ok(read(&written)?.0),
    }
}

fn unsupported(what: impl Display) -> Error {
    Error::Unsupported(what.to_string())
}

fn malformed(what: impl Display) -> Error {
    Error::Malformed(what.to_string())
}

fn within(count: usize, limit: usize, what: &'static str) -> Result<(), Error> {
    if count <= limit { Ok(()) } else { Err(Error::TooLarge { what, limit }) }
}

/// What an id stands for.
#[derive(Clone)]
enum Object {
    Data(Rc<Type>, Rc<[Value]>),
    Pointer(Pointer),
    Texel(image::Texel),
    Handle(image::Handle),
}

/// What barriers need to know of a memory.
#[derive(Clone, Copy)]
struct Sharing {
    class: MemorySemantics,
    is_coherent: bool,
}

struct Reader<'a> {
    module: &'a Module,
    parsed: &'a Parsed<'a>,
    is_wgsl: bool,
    flow: Flow,
    types: FxHashMap<Id, Rc<Type>>,
    objects: FxHashMap<Id, Object>,
    /// The ids that have objects, oldest first.
    in_scope: Vec<Id>,
    /// The variable of each output.
    outputs: Vec<(Option<Output>, u32)>,
    /// Where each of those variables was last written.
    output_spans: FxHashMap<u32, Span>,
    sharing: BTreeMap<Memory, Sharing>,
    writable: &'a BTreeSet<Memory>,
    written: BTreeSet<Memory>,
    /// Whether naga's zeroing of workgroup memory, which ends at the first barrier, is under way.
    is_zeroing: bool,
    jumps: control::Jumps,
    steps: usize,
}

impl Deref for Reader<'_> {
    type Target = Flow;

    fn deref(&self) -> &Flow {
        &self.flow
    }
}

impl DerefMut for Reader<'_> {
    fn deref_mut(&mut self) -> &mut Flow {
        &mut self.flow
    }
}

impl<'a> Reader<'a> {
    fn new(
        module: &'a Module,
        parsed: &'a Parsed<'a>,
        SpirvOptions { is_wgsl }: SpirvOptions,
        writable: &'a BTreeSet<Memory>,
    ) -> Self {
        let header = Header { files: parsed.files.clone(), ..Header::new(module.stage) };
        Self {
            module,
            parsed,
            is_wgsl,
            flow: Flow::new(header, writable.iter().copied().collect()),
            types: FxHashMap::default(),
            objects: FxHashMap::default(),
            in_scope: Vec::new(),
            outputs: Vec::new(),
            output_spans: FxHashMap::default(),
            sharing: BTreeMap::new(),
            writable,
            written: BTreeSet::new(),
            is_zeroing: is_wgsl,
            jumps: control::Jumps::default(),
            steps: 0,
        }
    }

    /// The program, and the memories that it writes.
    fn run(mut self) -> Result<(Program, BTreeSet<Memory>), Error> {
        self.read_globals()?;
        self.call(self.parsed.entry, Vec::new())?;
        // What a killed pixel leaves in its outputs does not matter.
        let outputs = self.final_outputs()?;
        self.join_killed();
        self.check_size()?;
        Ok((self.flow.finish(outputs), self.written))
    }

    /// Runs an instruction that does not end its block.
    fn execute(&mut self, instruction: Instruction) -> Result<(), Error> {
        self.spend(instruction.words.len())?;
        match instruction.op {
            Spv::Nop | Spv::NoLine | Spv::LoopMerge | Spv::SelectionMerge => {}
            Spv::Line => {
                let ([file, line], _) = instruction.split()?;
                self.flow.span = self.parsed.span(file, line);
            }
            Spv::ExtInst if self.parsed.is_debug(instruction) => {
                self.flow.span = self.parsed.debug_line(instruction).unwrap_or(self.flow.span);
            }
            Spv::Store => {
                let ([pointer, value], _) = instruction.split()?;
                self.store(&self.pointer(pointer)?, &self.words(value)?)?;
            }
            Spv::CopyMemory => {
                let ([to, from], _) = instruction.split()?;
                let words = self.load(&self.pointer(from)?)?;
                self.store(&self.pointer(to)?, &words)?;
            }
            Spv::DemoteToHelperInvocation => self.discard_here(),
            Spv::ImageWrite => self.write_image(instruction)?,
            Spv::AtomicStore => self.store_atomically(instruction)?,
            Spv::ControlBarrier | Spv::MemoryBarrier => self.synchronise(instruction)?,
            op => {
                let ([ty, id], operands) = instruction.split().map_err(|_| unknown(op))?;
                let ty = self.ty(ty).map_err(|_| unknown(op))?;
                self.flow.is_precise = self.parsed.notes(id).has(Decoration::NoContraction);
                let object = self.result(Instruction { op, words: operands }, id, ty)?;
                self.flow.is_precise = false;
                self.define(id, object)?;
            }
        }
        Ok(())
    }

    /// What an instruction gives. Its words are those after the result's type and id.
    fn result(&mut self, instruction: Instruction, id: Id, ty: Rc<Type>) -> Result<Object, Error> {
        let first = || instruction.split().map(|([first], _)| first);
        let mut words = match instruction.op {
            Spv::Variable => return self.variable(instruction, id, &ty),
            Spv::CopyObject => return self.object(first()?).cloned(),
            Spv::AccessChain | Spv::InBoundsAccessChain => return self.access_chain(instruction),
            Spv::SampledImage | Spv::Image => return self.combine_handles(instruction),
            Spv::ImageTexelPointer => return self.texel_pointer(instruction),
            Spv::Load => match self.object(first()?)? {
                handle @ Object::Handle(_) => return Ok(handle.clone()),
                _ => self.load(&self.pointer(first()?)?)?,
            },
            Spv::Phi => self.phi(id, &ty)?,
            Spv::FunctionCall => {
                let ([function], arguments) = instruction.split()?;
                let arguments = arguments.iter().map(|&it| self.object(it).cloned());
                self.call(function, arguments.collect::<Result<_, _>>()?)?
            }
            Spv::ArrayLength => vec![self.array_length(instruction)?],
            Spv::ExtInst => self.extended(instruction, &ty)?,
            op if is_among(op, Spv::ImageSampleImplicitLod, Spv::ImageQuerySamples) => {
                self.read_image(instruction, ty.size()?)?
            }
            op if is_among(op, Spv::AtomicLoad, Spv::AtomicXor) => vec![self.atomic(instruction)?],
            _ => self.compose(instruction, &ty)?,
        };
        if words.len() != ty.size()? {
            return Err(malformed(format_args!("%{id} does not fit its type")));
        }
        if matches!(
            (instruction.op, words.len()),
            (Spv::VectorShuffle, _) | (Spv::CompositeExtract | Spv::Load, 1)
        ) {
            words.iter_mut().for_each(|it| *it = self.copy(*it));
        }
        Ok(Object::Data(ty, words.into()))
    }

    fn define(&mut self, id: Id, object: Object) -> Result<(), Error> {
        if let Object::Data(_, words) = &object {
            self.spend(words.len())?;
        }
        self.in_scope.push(id);
        match self.objects.insert(id, object) {
            Some(_) => Err(malformed(format_args!("%{id} is defined twice"))),
            None => Ok(()),
        }
    }

    fn object(&self, id: Id) -> Result<&Object, Error> {
        self.objects.get(&id).ok_or_else(|| malformed(format_args!("%{id} is not defined")))
    }

    fn data(&self, id: Id) -> Result<(Rc<Type>, Rc<[Value]>), Error> {
        match self.object(id)? {
            Object::Data(ty, words) => Ok((ty.clone(), words.clone())),
            _ => Err(unsupported("a pointer or a resource that is used as a value")),
        }
    }

    fn words(&self, id: Id) -> Result<Rc<[Value]>, Error> {
        Ok(self.data(id)?.1)
    }

    fn scalar(&self, id: Id) -> Result<Value, Error> {
        match *self.words(id)? {
            [only] => Ok(only),
            _ => Err(malformed(format_args!("%{id} is not a scalar"))),
        }
    }

    fn constant(&self, id: Id) -> Result<u32, Error> {
        self.literal(self.scalar(id)?).ok_or_else(|| unsupported("a computed constant"))
    }

    /// The first of `count` new variables.
    fn allocate(&mut self, count: usize) -> Result<u32, Error> {
        self.spend(count)?;
        let first = self.declare(count as u32);
        within(first as usize + count, MAX_WORDS, "words of variables").map(|()| first)
    }

    fn spend(&mut self, steps: usize) -> Result<(), Error> {
        self.steps += steps + 1;
        within(self.steps, MAX_STEPS, "steps to read")?;
        self.check_size()
    }
}

fn is_among(op: Spv, first: Spv, last: Spv) -> bool {
    (first as u32..=last as u32).contains(&(op as u32))
}

fn unknown(op: Spv) -> Error {
    unsupported(format_args!("Op{op:?}"))
}
