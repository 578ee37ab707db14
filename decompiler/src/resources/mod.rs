//! The buffers, textures and samplers that a shader uses.

mod layouts;
mod views;

pub use views::{View, has_layers};

use crate::{
    Language, Result,
    graph::{Buffer, Place, accesses},
    layout::{DataType, Matrix, Step, Struct},
    names::Names,
    tree::Scalar,
};
use d3d11::{Register, RegisterClass};
use ir::{Layout, Memory, Op, Program, Query};
use std::collections::BTreeMap;
use translator::{Binding, Declaration, Dxbc, Reflection, SamplerMode, Slots, UavFlags};

pub struct Resources {
    pub buffers: BTreeMap<Buffer, Words>,
    pub views: BTreeMap<Register, View>,
    /// The name of each, and whether it compares.
    pub samplers: BTreeMap<Register, (String, bool)>,
    /// Each after those that it holds.
    pub structs: Vec<Struct>,
    /// The rows of the shader's own table of constants.
    pub table: Vec<[u32; 4]>,
    language: Language,
    reflection: Option<Reflection>,
}

/// A buffer that is addressed by the word.
pub struct Words {
    pub name: String,
    /// The bytes of an element, if it has elements.
    pub stride: u32,
    pub is_raw: bool,
    /// Whether it is an array of the entry point.
    pub is_local: bool,
    /// In bytes, or 0 if the shader does not say.
    pub size: u32,
    pub flags: UavFlags,
    /// Until layouts are inferred, only what reflection gives.
    pub ty: Option<DataType>,
    /// The lowest offset that an index is added to.
    array_start: Option<i64>,
    /// The registers of each matrix that it seems to hold, by offset.
    matrices: BTreeMap<i64, u32>,
}

/// What a shader says of one slot.
struct Declared {
    layout: Option<translator::Layout>,
    flags: UavFlags,
    registers: u32,
    compares: bool,
}

fn declared(shader: &Dxbc, register: Register) -> Declared {
    let has = |slots: Slots, class| {
        (class, slots.space) == (register.class, register.space)
            && (slots.first..=slots.last).contains(&register.index)
    };
    let blank =
        Declared { layout: None, flags: UavFlags::default(), registers: 0, compares: false };
    let found = shader.program.declarations().find_map(|declaration| match *declaration {
        Declaration::ConstantBuffer { slots, size, .. } if has(slots, RegisterClass::Constants) => {
            Some(Declared { registers: size, ..blank })
        }
        Declaration::Sampler { slots, mode } if has(slots, RegisterClass::Sampler) => {
            Some(Declared { compares: mode == SamplerMode::Comparison, ..blank })
        }
        Declaration::Resource { slots, layout } if has(slots, RegisterClass::Resource) => {
            Some(Declared { layout: Some(layout), ..blank })
        }
        Declaration::Uav { slots, layout, flags } if has(slots, RegisterClass::Unordered) => {
            Some(Declared { layout: Some(layout), flags, ..blank })
        }
        _ => None,
    });
    found.unwrap_or(blank)
}

/// The name that a slot binds by: that of reflection, or else its own.
fn name(reflection: Option<&Reflection>, register: Register) -> String {
    let is_unique = |own: &Binding| {
        let mut all = reflection.into_iter().flat_map(|it| &it.bindings);
        !all.any(|it| {
            it.register != own.register
                && it.register.class == own.register.class
                && it.name.eq_ignore_ascii_case(&own.name)
        })
    };
    match reflection.and_then(|it| it.binding(register)) {
        Some(binding)
            if binding.count == 1 && !binding.name.contains('[') && is_unique(binding) =>
        {
            binding.name.clone()
        }
        Some(binding) => format!("{register}_{}", binding.name),
        None => register.to_string(),
    }
}

impl Resources {
    pub fn empty(language: Language) -> Self {
        Self {
            buffers: BTreeMap::new(),
            views: BTreeMap::new(),
            samplers: BTreeMap::new(),
            structs: Vec::new(),
            table: Vec::new(),
            language,
            reflection: None,
        }
    }

    pub fn new(
        shader: &Dxbc,
        program: &Program,
        language: Language,
        names: &mut Names,
    ) -> Result<Self> {
        let mut resources = Self {
            table: shader.program.immediate_buffer().to_vec(),
            reflection: shader.reflection()?,
            ..Self::empty(language)
        };
        for node in &program.nodes {
            let mut add =
                |buffer, layout| resources.add_buffer(shader, program, buffer, layout, names);
            match node.op {
                Op::Constant(register) => add(Buffer::Constants(register), None),
                Op::Pick => add(Buffer::Table, None),
                Op::Query(view, Query::Words) => add(Buffer::Memory(Memory::View(view)), None),
                Op::Load(it) | Op::Store(it) | Op::Atomic(it, _) => {
                    if let Layout::Words { stride } = it.layout {
                        if let Memory::Counter(owner) = it.memory {
                            add(Buffer::Memory(Memory::View(owner)), None);
                        }
                        add(Buffer::Memory(it.memory), Some(stride));
                    }
                }
                Op::Sample(it) => {
                    let sampler = || {
                        (
                            names.declared(&name(resources.reflection.as_ref(), it.sampler)),
                            declared(shader, it.sampler).compares,
                        )
                    };
                    resources.samplers.entry(it.sampler).or_insert_with(sampler);
                }
                _ => {}
            }
            resources.note_view(shader, program, node, names)?;
        }
        let mut places = BTreeMap::<_, Vec<_>>::new();
        accesses(program)
            .for_each(|(place, op)| places.entry(place.buffer).or_default().push((place, op)));
        for (buffer, places) in places {
            resources.reflect(shader, buffer, &places);
        }
        Ok(resources)
    }

    fn add_buffer(
        &mut self,
        shader: &Dxbc,
        program: &Program,
        buffer: Buffer,
        stride: Option<u32>,
        names: &mut Names,
    ) {
        if self.buffers.contains_key(&buffer) {
            return;
        }
        let (mut stride, mut is_raw, mut flags) =
            (4 * stride.unwrap_or(1), false, UavFlags::default());
        let is_shared = |it: &&Declaration| {
            matches!(it, Declaration::SharedRaw { .. } | Declaration::SharedStructured { .. })
        };
        let shared = shader.program.declarations().filter(is_shared).count() as u32;
        let is_local = matches!(buffer, Buffer::Memory(Memory::Shared(at)) if at >= shared);
        let (wish, size) = match buffer {
            Buffer::Table => ("table".to_owned(), 16 * self.table.len() as u32),
            Buffer::Constants(register) => (
                name(self.reflection.as_ref(), register),
                16 * declared(shader, register).registers.min(4096),
            ),
            Buffer::Memory(Memory::Shared(at)) => (
                if is_local { format!("array{}", at - shared) } else { format!("shared{at}") },
                4 * program.header.shared[at as usize],
            ),
            Buffer::Memory(Memory::Counter(owner)) => (format!("{owner}_counter"), 4),
            Buffer::Memory(Memory::View(register)) => {
                let own = declared(shader, register);
                (is_raw, flags) = (own.layout == Some(translator::Layout::Raw), own.flags);
                if let Some(translator::Layout::Structured { stride: bytes }) = own.layout {
                    stride = bytes;
                }
                (name(self.reflection.as_ref(), register), 0)
            }
        };
        let (name, matrices) = (names.declared(&wish), BTreeMap::new());
        self.buffers.insert(
            buffer,
            Words {
                name,
                stride,
                is_raw,
                is_local,
                size,
                flags,
                ty: None,
                array_start: None,
                matrices,
            },
        );
    }

    pub fn words(&self, buffer: Buffer) -> &Words {
        &self.buffers[&buffer]
    }

    pub fn view(&self, memory: Memory) -> &View {
        let Memory::View(register) = memory else { unreachable!("only a view has texels") };
        &self.views[&register]
    }

    /// Whether the language addresses a buffer by the byte, and gives it no type.
    pub fn counts_bytes(&self, buffer: Buffer) -> bool {
        self.language == Language::Hlsl && self.buffers.get(&buffer).is_some_and(|it| it.is_raw)
    }

    /// The type of a word, if it is settled.
    pub fn scalar(&self, place: Place) -> Option<Scalar> {
        match &self.words(place.buffer).ty {
            _ if self.counts_bytes(place.buffer) => Some(Scalar::Uint),
            Some(ty) => Some(ty.locate(place)?.vector.scalar),
            None => self.matrix(place).map(|_| Scalar::Float),
        }
    }

    /// Whether two words with the same indices are lanes of one vector, or could be.
    pub fn are_one_vector(&self, a: Place, b: Place) -> bool {
        (a.buffer, a.strides) == (b.buffer, b.strides)
            && match &self.words(a.buffer).ty {
                Some(ty) => {
                    let start =
                        |place: Place| Some(place.offset - 4 * i64::from(ty.locate(place)?.lane));
                    start(a) == start(b)
                }
                None if a.buffer.is_constant() => a.offset >> 4 == b.offset >> 4,
                None => a.offset.abs_diff(b.offset) < 16,
            }
    }

    /// The matrix that holds a word, and the place of its first word.
    pub fn matrix(&self, place: Place) -> Option<(Place, Matrix)> {
        let own = self.words(place.buffer);
        let Some(ty) = &own.ty else {
            let (&offset, &registers) = own.matrices.range(..=place.offset).next_back()?;
            let is_inside = place.offset < offset + 16 * i64::from(registers);
            return is_inside.then_some((Place { offset, ..place }, Matrix::guessed(registers)));
        };
        let path = ty.locate(place)?;
        let Step::Register(matrix, register) = *path.steps.last()? else { return None };
        let within = register.constant * i64::from(matrix.stride) + 4 * i64::from(path.lane);
        (register.factors == [0; 3]).then_some((place.moved(-within), matrix))
    }

    pub fn is_unknown_struct(&self, buffer: Buffer) -> bool {
        let own = self.words(buffer);
        own.ty.is_none() && own.stride > 16
    }

    /// Whether a word is in a stripped constant buffer, before any array.
    pub fn may_be_of_matrix(&self, Place { buffer, offset, .. }: Place) -> bool {
        let own = self.words(buffer);
        matches!(buffer, Buffer::Constants(_))
            && own.ty.is_none()
            && own.array_start.is_none_or(|it| offset < it)
    }

    pub fn add_matrices(&mut self, matrices: BTreeMap<(Buffer, i64), u32>) {
        for ((buffer, offset), registers) in matrices {
            self.buffers.entry(buffer).and_modify(|it| _ = it.matrices.insert(offset, registers));
        }
    }
}
