//! Settles the type of each buffer: that of reflection where it serves, and else an inferred one.

use super::{Resources, Words};
use crate::{
    Language, Result,
    graph::{Buffer, Graph, Id, Kind, Packs, Place, Wide},
    layout::{DataType, Packing, Struct, Usage, Word},
    names::{Names, snake_case},
    tree::Scalar,
};
use ir::{Atomic, Memory, Op};
use std::collections::BTreeMap;
use translator::{Dxbc, Operand, OperandKind};

fn packing(buffer: Buffer, language: Language) -> Packing {
    match (buffer, language) {
        (Buffer::Constants(_), Language::Hlsl) | (Buffer::Table, _) => Packing::Stated,
        (Buffer::Constants(_), _) => Packing::Uniform,
        (Buffer::Memory(Memory::Shared(_)), _) | (_, Language::Hlsl) => Packing::Tight,
        _ => Packing::Storage,
    }
}

/// Whether a word can stand in source as a float.
fn is_plain_float(bits: u32) -> bool {
    bits == 0 || f32::from_bits(bits).is_normal()
}

/// The offsets that bytecode adds indices to in a constant buffer. A place's offset may be past
/// them, since it takes in the 3 of `weights[i + 3]`, where `i` may be negative.
fn array_bases(shader: &Dxbc, buffer: Buffer) -> impl Iterator<Item = i64> {
    let code = &shader.program;
    let at = 1 + usize::from(code.model.has_ranges());
    let is_indexed = move |it: &&Operand| {
        matches!(buffer, Buffer::Constants(register)
            if it.kind == OperandKind::ConstantBuffer && it.relative(at).is_some() && code.slot_of(it) == register.index)
    };
    let operands = code.instructions.iter().flat_map(|it| &it.operands);
    operands.filter(is_indexed).map(move |it| 16 * i64::from(it.index(at)))
}

impl Resources {
    /// Takes a buffer's type from reflection, if it holds every place that the shader uses.
    pub(super) fn reflect(&mut self, shader: &Dxbc, buffer: Buffer, places: &[(Place, Op)]) {
        let (packing, Some(own)) = (packing(buffer, self.language), self.buffers.get_mut(&buffer))
        else {
            return;
        };
        let indexed = places.iter().filter(|(place, _)| place.indices() > 0 || place.offset < 0);
        let starts = indexed.map(|(place, _)| place.offset.max(0) / 16 * 16);
        own.array_start = starts.chain(array_bases(shader, buffer)).min();
        own.ty = self.reflection.as_ref().and_then(|reflection| {
            let described = |register| reflection.buffer(register);
            let mut ty = match buffer {
                Buffer::Constants(register) => DataType::of_constants(described(register)?),
                Buffer::Memory(Memory::View(register)) if !own.is_raw => DataType::array(
                    DataType::of_element(described(register)?, own.stride)?,
                    None,
                    own.stride,
                ),
                _ => return None,
            };
            for (place, _) in places.iter().filter(|(_, op)| matches!(op, Op::Atomic(..))) {
                ty.make_atomic(place.offset)?;
            }
            let holds_all =
                |ty: &DataType| places.iter().all(|(place, _)| ty.locate(*place).is_some());
            packing.fit(&ty).filter(|fitted| holds_all(&ty) && holds_all(fitted))
        });
    }

    /// Gives the other buffers types, and names every struct and member.
    pub fn infer_layouts(
        &mut self,
        graph: &Graph,
        packs: &Packs,
        language: Language,
        names: &mut Names,
    ) -> Result<()> {
        let mut usages = self.usages(graph, packs);
        if !usages.contains_key(&Buffer::Table) {
            self.buffers.remove(&Buffer::Table);
        }
        for (&buffer, own) in &mut self.buffers {
            let mut ty = own.ty.take().unwrap_or_else(|| {
                let ty = own.inferred(
                    buffer,
                    &usages.remove(&buffer).unwrap_or_default(),
                    &self.table,
                    language,
                );
                packing(buffer, language).fit(&ty).filter(|_| !own.is_local).unwrap_or(ty)
            });
            match (&mut ty, buffer) {
                (DataType::Struct(block), Buffer::Constants(_)) => {
                    block
                        .members
                        .iter_mut()
                        .for_each(|it| name_structs(&mut it.ty, &mut self.structs, names));
                    own.name_block(block, language, names);
                }
                (ty, _) => name_structs(ty, &mut self.structs, names),
            }
            own.ty = Some(ty);
        }
        let is_placed = |place: Place| {
            self.counts_bytes(place.buffer)
                || self.words(place.buffer).ty.as_ref().is_some_and(|it| it.locate(place).is_some())
        };
        match graph.live().into_iter().filter_map(|id| graph[id].place()).all(is_placed) {
            true => Ok(()),
            false => {
                Err(ir::Error::Malformed("an address lies outside its buffer".to_owned()).into())
            }
        }
    }

    fn usages(&self, graph: &Graph, packs: &Packs) -> BTreeMap<Buffer, Usage> {
        let mut usages = BTreeMap::<Buffer, Usage>::new();
        for id in graph.live() {
            let node = &graph[id];
            let (place, scalar) = match node.kind {
                Kind::Read(place) => (place, node.scalar),
                Kind::Lane(Wide::Product(it), _) => (it.matrix, node.scalar),
                Kind::Write(place) => {
                    let word = node.operands[place.indices()];
                    (place, graph[word].scalar.filter(|_| graph.literal(word).is_none()))
                }
                Kind::Atomic(place, Atomic::IMin | Atomic::IMax) => (place, Some(Scalar::Int)),
                Kind::Atomic(place, _) => (place, Some(Scalar::Uint)),
                _ => continue,
            };
            let stride =
                if place.buffer.is_constant() { 1 << 16 } else { self.words(place.buffer).stride };
            let offset = place.offset.rem_euclid(stride.into()) as u32;
            let usage = usages.entry(place.buffer).or_default();
            usage.is_indexed |= place.strides.iter().any(|it| it % stride != 0);
            // A store of several words shows a vector only if it takes them from one.
            let source = |id: Id| {
                let word = graph[id].operands.get(place.indices()).map(|&it| graph.unmodified(it));
                word.filter(|&it| !graph[it].is_free()).map(|it| packs.of(it))
            };
            let follows =
                |&it: &Id| graph[it].place() == Some(place.moved(-4)) && source(it) == source(id);
            let continues = packs.lanes(packs.of(id)).iter().any(follows);
            usage.is_computed |= matches!(node.kind, Kind::Write(_))
                && !graph[node.operands[place.indices()]]
                    .place()
                    .is_some_and(|it| it.buffer.is_constant());
            let is_atomic = matches!(node.kind, Kind::Atomic(..));
            match scalar {
                _ if place.offset < 0 && place.buffer.is_constant() => {}
                None => usage.add_untyped(offset, continues),
                Some(Scalar::Bool) => {
                    usage.add(offset, Word { scalar: Scalar::Uint, is_atomic, continues })
                }
                Some(scalar) => usage.add(offset, Word { scalar, is_atomic, continues }),
            }
        }
        usages.values_mut().for_each(Usage::settle);
        usages
    }
}

impl Words {
    fn inferred(
        &self,
        buffer: Buffer,
        usage: &Usage,
        table: &[[u32; 4]],
        language: Language,
    ) -> DataType {
        match buffer {
            Buffer::Constants(register) => {
                // Only WGSL reaches members through the buffer's name.
                let prefix =
                    if language == Language::Wgsl { String::new() } else { format!("{register}_") };
                usage.constants(&self.name, &prefix, self.size, &self.matrices, self.array_start)
            }
            Buffer::Table => {
                let are_floats = usage.words.values().any(|it| it.scalar == Scalar::Float)
                    && table.as_flattened().iter().all(|&it| is_plain_float(it));
                let scalar = match usage.word().scalar {
                    _ if are_floats => Scalar::Float,
                    Scalar::Int => Scalar::Int,
                    _ => Scalar::Uint,
                };
                let width = usage.words.keys().map(|it| it % 16 / 4 + 1).max().unwrap_or(4);
                DataType::array(
                    DataType::Vector(scalar.times(width as usize)),
                    Some(table.len() as u32),
                    16,
                )
            }
            Buffer::Memory(Memory::Counter(_)) => DataType::Atomic(Scalar::Uint),
            _ if self.is_local => {
                let width = usage.words.keys().map(|it| it / 4 + 1).max().unwrap_or(1);
                // FXC takes an array that is full of constants for a part of their buffer, at times wrongly.
                let spare = u32::from(language == Language::Hlsl && !usage.is_computed);
                DataType::array(
                    DataType::Vector(usage.word().scalar.times(width as usize)),
                    Some(self.size / 16 + spare),
                    16,
                )
            }
            Buffer::Memory(memory) => {
                let length =
                    matches!(memory, Memory::Shared(_)).then_some((self.size / self.stride).max(1));
                DataType::array(usage.element(&self.name, self.stride), length, self.stride)
            }
        }
    }

    /// Names a constant buffer's members. In WGSL its variable and its type need a name each.
    fn name_block(&mut self, block: &mut Struct, language: Language, names: &mut Names) {
        block.name.clone_from(&self.name);
        let mut members = names.members();
        let scope = if language == Language::Wgsl { &mut members } else { &mut *names };
        block.members.iter_mut().for_each(|it| it.name = scope.declared(&it.name));
        if language == Language::Wgsl {
            match snake_case(&self.name) {
                lower if lower != self.name => self.name = names.declared(&lower),
                lower => block.name = names.declared(&(lower[..1].to_uppercase() + &lower[1..])),
            }
        }
    }
}

/// Gives the structs in a type legal names, and lists those that are new.
fn name_structs(ty: &mut DataType, structs: &mut Vec<Struct>, names: &mut Names) {
    ty.each_struct(&mut |own| {
        let mut members = names.members();
        own.members.iter_mut().for_each(|it| it.name = members.declared(&it.name));
        match structs.iter().find(|it| it.members == own.members) {
            Some(same) => own.name.clone_from(&same.name),
            None => {
                own.name = names.declared(&own.name);
                structs.push(own.clone());
            }
        }
    });
}
