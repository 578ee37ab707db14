//! Loads, stores and atomics.

use super::{lane::Lane, run::Run};
use crate::{
    Read, Reason, Undefined, Vector,
    code::{Handle, Op, RangeKind, Target},
    memory::{Access, Atomic, Memory, View, word_at},
    texture::{Image, Layout, Window, outside},
};
use d3d11::{Format, Register};
use std::ops::Range;
use translator::{Mask, Opcode};

/// What a load, store or atomic addresses.
struct Region<'a> {
    /// `None` for shared memory.
    register: Option<Register>,
    kind: RangeKind,
    backing: Backing<'a>,
    span: Range<usize>,
    format: Option<Format>,
    window: Option<&'a Window>,
    counter: Option<usize>,
}

#[derive(Clone, Copy)]
enum Backing<'a> {
    Unbound,
    Bytes(&'a [u8]),
    Image(&'a Image),
    Store(usize),
}

impl Region<'_> {
    /// The offset within a raw or structured view that an index and a byte offset mean.
    fn offset(&self, [first, second]: [u32; 2]) -> u64 {
        match self.kind {
            RangeKind::Structured(stride) => {
                u64::from(first) * u64::from(stride) + u64::from(second)
            }
            _ => first.into(),
        }
    }

    /// Where the `nth` word from an address lies in the backing; `None` if out of bounds.
    fn word(&self, address: [u32; 2], nth: usize) -> Result<Option<usize>, Reason> {
        let (start, nth) = (self.offset(address), 4 * nth as u64);
        let end = match self.kind {
            RangeKind::Structured(stride) if u64::from(address[1]) + nth + 4 > stride.into() => {
                return Err(Reason::StructureOffset);
            }
            RangeKind::Structured(stride) => (u64::from(address[0]) + 1) * u64::from(stride),
            _ => start + nth + 4,
        };
        match end <= self.span.len() as u64 {
            _ if !start.is_multiple_of(4) => Err(Reason::Misaligned),
            true => Ok(Some(self.span.start + (start + nth) as usize)),
            false if self.register.is_none() => Err(Reason::SharedAddress),
            false => Ok(None),
        }
    }

    /// Where an element of a typed buffer or a writable texture lies; `None` if out of bounds.
    fn element(&self, address: [u32; 4], format: Format) -> Option<usize> {
        let size = format.block_bytes();
        let (Some(window), RangeKind::Texture(shape)) = (self.window, self.kind) else {
            let index = address[0] as usize;
            return (index < self.span.len() / size).then(|| self.span.start + index * size);
        };
        let (layer, at) = window.locate(Layout::of(shape), address, 0)?;
        Some(window.row_offset(0, layer, at) + at[0] as usize * size)
    }

    /// The format, if it is addressed by elements.
    fn typed(&self) -> Option<Format> {
        self.format.filter(|_| matches!(self.kind, RangeKind::Texture(_) | RangeKind::TypedBuffer))
    }
}

fn handle(op: &Op) -> &Handle {
    op.resource.as_ref().expect("the opcode table gives every access a resource")
}

impl<'a> Run<'a> {
    fn region(&mut self, op: &Op, lane: &Lane) -> Result<Region<'a>, Undefined> {
        let empty = |register, kind| Region {
            register,
            kind,
            backing: Backing::Unbound,
            span: 0..0,
            format: None,
            window: None,
            counter: None,
        };
        if let Target::Shared(position) = handle(op).target {
            let shared = self.code.declared.shared[position];
            let span = shared.start as usize..(shared.start + shared.bytes) as usize;
            let backed = self.stores[Memory::SHARED].bytes.len() >= span.end;
            let region = Region {
                backing: Backing::Store(Memory::SHARED),
                span,
                ..empty(None, shared.kind)
            };
            return backed.then_some(region).ok_or(self.undefined(Reason::SharedAddress));
        }
        let slot = self.reader(lane).slot(handle(op))?;
        let empty = empty(Some(slot.register), slot.kind);
        Ok(match slot.view {
            Some(View::Buffer { bytes, span, format }) => Region {
                backing: Backing::Bytes(bytes),
                span: span.clone(),
                format: *format,
                ..empty
            },
            Some(&View::UavBuffer { store, ref span, format, counter }) => Region {
                backing: Backing::Store(store),
                span: span.clone(),
                format,
                counter,
                ..empty
            },
            Some(View::Texture(image)) => Region { backing: Backing::Image(image), ..empty },
            Some(View::UavTexture { store, window }) => {
                let (backing, format) = (Backing::Store(*store), Some(window.view.format));
                Region { backing, format, window: Some(window), ..empty }
            }
            Some(View::Sampler(_)) | None => empty,
        })
    }

    fn access(&self, store: usize, lane: &Lane) -> Access {
        let epoch = if store == Memory::SHARED { self.shared_epoch } else { self.uav_epoch };
        Access { group: lane.group, lane: lane.number, epoch, instruction: lane.next }
    }

    /// What is loaded, before the resource's swizzle.
    pub fn load(&mut self, op: &Op, lane: &Lane) -> Result<Vector, Undefined> {
        let region = self.region(op, lane)?;
        if let (Backing::Image(image), RangeKind::Texture(shape)) = (region.backing, region.kind) {
            return self.load_texel(op, image, Layout::of(shape));
        }
        match region.typed() {
            Some(format) => Ok(self.load_element(op, lane, &region, format)),
            None if matches!(op.action, Opcode::LdRaw | Opcode::LdStructured) => {
                Ok(self.load_words(op, lane, &region))
            }
            None => Ok(Vector::default()),
        }
    }

    fn offset_address(&self, op: &Op, layout: Layout) -> [u32; 4] {
        let mut address = self.step.sources[0].vector.bits;
        for (c, offset) in address.iter_mut().zip(op.offset).take(layout.axes) {
            *c = c.wrapping_add_signed(offset);
        }
        address
    }

    fn load_texel(&self, op: &Op, image: &Image, layout: Layout) -> Result<Vector, Undefined> {
        let (address, window) = (self.offset_address(op, layout), &image.window);
        let (mip, sample) =
            if op.action == Opcode::LdMs { (0, self.scalar(1)) } else { (address[3], 0) };
        if sample >= window.desc.samples {
            return Err(self.undefined(Reason::SampleIndex));
        }
        Ok(Vector::from(match window.locate(layout, address, mip) {
            Some((layer, at)) => image.texel(mip, layer, at, sample),
            None => outside(window.view.format),
        }))
    }

    fn load_element(&mut self, op: &Op, lane: &Lane, region: &Region, format: Format) -> Vector {
        let address = self.offset_address(op, Layout::LINE);
        if region.kind == RangeKind::TypedBuffer {
            let size = format.block_bytes();
            self.note(region, u64::from(address[0]) * size as u64, Mask::first(size.div_ceil(4)));
        }
        match (region.element(address, format), region.backing) {
            (Some(at), Backing::Bytes(bytes)) => format.decode(&bytes[at..]).into(),
            (Some(at), Backing::Store(store)) => {
                let access = self.access(store, lane);
                self.stores[store].load_element(at, format, access)
            }
            _ => outside(format).into(),
        }
    }

    fn load_words(&mut self, op: &Op, lane: &Lane, region: &Region) -> Vector {
        let address = [self.scalar(0), self.scalar(1)];
        let words = handle(op).components(self.step.results[0].mask);
        self.note(region, region.offset(address), words);
        let mut result = Vector::default();
        for c in words.lanes() {
            (result.bits[c], result.undefined[c]) = match (region.word(address, c), region.backing)
            {
                (Err(reason), _) => (0, Some(self.undefined(reason))),
                (Ok(Some(at)), Backing::Bytes(bytes)) => (word_at(bytes, at), None),
                (Ok(Some(at)), Backing::Store(store)) => {
                    let access = self.access(store, lane);
                    self.stores[store].load_word(at, access)
                }
                _ => (0, None),
            };
        }
        result
    }

    fn note(&mut self, region: &Region, offset: u64, words: Mask) {
        let read = region.register.map(|register| Read { register, offset, words, source: None });
        self.step.reads.extend(read);
    }

    /// What a write goes to, unless it is dropped. Its first `address_sources` say where.
    fn writable(
        &mut self,
        op: &Op,
        lane: &mut Lane,
        address_sources: usize,
    ) -> Option<(Region<'a>, usize)> {
        if lane.helper {
            return None;
        }
        let region = self.region(op, lane).map_err(|why| self.derail(lane, why)).ok()?;
        let Backing::Store(store) = region.backing else { return None };
        if let Some(why) = self.undefined_source(..address_sources) {
            self.stores[store].ruin(why);
        }
        Some((region, store))
    }

    /// A write to an undefined place may have gone anywhere in its store.
    fn written_word(
        &mut self,
        store: usize,
        place: Result<Option<usize>, Reason>,
    ) -> Option<usize> {
        place.unwrap_or_else(|reason| {
            let why = self.undefined(reason);
            self.stores[store].ruin(why);
            None
        })
    }

    pub fn store(&mut self, op: &Op, lane: &mut Lane) {
        let last = op.sources.len() - 1;
        let Some((region, store)) = self.writable(op, lane, last) else { return };
        let (access, mut value) = (self.access(store, lane), self.step.sources[last].vector);
        value.undefined = value.undefined.map(|why| why.map(|why| why.read_at(lane.next)));
        if let Some(format) = region.typed() {
            if let Some(at) = region.element(self.step.sources[0].vector.bits, format) {
                self.stores[store].store_element(at, format, &value, access);
            }
            return;
        }
        for c in handle(op).mask.lanes() {
            let place = region.word([self.scalar(0), self.scalar(1)], c);
            if let Some(at) = self.written_word(store, place) {
                self.stores[store].write(
                    at,
                    &value.bits[c].to_le_bytes(),
                    value.undefined[c],
                    access,
                );
            }
        }
    }

    pub fn atomic(&mut self, op: &Op, lane: &mut Lane) {
        let result = self.try_atomic(op, lane);
        let (word, undefined) = result.unwrap_or((0, Some(self.undefined(Reason::DroppedAtomic))));
        self.step.results[0].vector = Vector { bits: [word; 4], undefined: [undefined; 4] };
    }

    fn try_atomic(&mut self, op: &Op, lane: &mut Lane) -> Option<(u32, Option<Undefined>)> {
        let (region, store) = self.writable(op, lane, op.sources.len().min(1))?;
        let access = self.access(store, lane);
        let returned = op.destinations.iter().any(|destination| destination.mask.count() > 0);
        if op.sources.is_empty() {
            // Allocating returns the count before the step, and consuming the count after it.
            let step = if op.opcode == Opcode::ImmAtomicAlloc { 1 } else { -1 };
            let count = (Atomic::Count, |old: u32| old.wrapping_add_signed(step));
            let (old, undefined) =
                self.stores[region.counter?].update(0, count, None, returned, access);
            return Some((old.wrapping_add_signed(step.min(0)), undefined));
        }
        let address = self.step.sources[0].vector.bits;
        let at = match region.typed() {
            Some(format) => {
                region.element(address, format).filter(|_| format.block_bytes() == 4)?
            }
            None => self.written_word(store, region.word([address[0], address[1]], 0))?,
        };
        let (operation, operand) =
            (operation(op.opcode, self.scalar(1), self.scalar(2)), self.undefined_source(1..));
        Some(self.stores[store].update(at, operation, operand, returned, access))
    }
}

/// `a` is the value, or else the comparand and `b` the value.
fn operation(opcode: Opcode, a: u32, b: u32) -> (Atomic, impl FnOnce(u32) -> u32) {
    use Opcode::*;
    let (atomic, function): (_, fn(u32, u32, u32) -> u32) = match opcode {
        AtomicAnd | ImmAtomicAnd => (Atomic::And, |old, a, _| old & a),
        AtomicOr | ImmAtomicOr => (Atomic::Or, |old, a, _| old | a),
        AtomicXor | ImmAtomicXor => (Atomic::Xor, |old, a, _| old ^ a),
        AtomicIadd | ImmAtomicIadd => (Atomic::Add, |old, a, _| old.wrapping_add(a)),
        AtomicUmin | ImmAtomicUmin => (Atomic::Min, |old, a, _| old.min(a)),
        AtomicUmax | ImmAtomicUmax => (Atomic::Max, |old, a, _| old.max(a)),
        AtomicImin | ImmAtomicImin => {
            (Atomic::SignedMin, |old, a, _| old.cast_signed().min(a.cast_signed()).cast_unsigned())
        }
        AtomicImax | ImmAtomicImax => {
            (Atomic::SignedMax, |old, a, _| old.cast_signed().max(a.cast_signed()).cast_unsigned())
        }
        ImmAtomicExch => (Atomic::Exchange, |_, a, _| a),
        AtomicCmpStore | ImmAtomicCmpExch => {
            (Atomic::Exchange, |old, a, b| if old == a { b } else { old })
        }
        _ => unreachable!("{opcode} is not an atomic on a word"),
    };
    (atomic, move |old| function(old, a, b))
}
