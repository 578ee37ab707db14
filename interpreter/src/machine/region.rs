//! Finds the memory that a load, store or atomic addresses.

use super::{lane::Lane, run::Run};
use crate::{
    Reason, Undefined,
    code::{Handle, Op, RangeKind, Target},
    memory::{Access, Memory, View},
    texture::{Image, Layout, Window},
};
use d3d11::{Format, Register};
use std::ops::Range;

/// What a load, store or atomic addresses.
pub struct Region<'a> {
    /// `None` for shared memory.
    pub register: Option<Register>,
    pub kind: RangeKind,
    pub backing: Backing<'a>,
    span: Range<usize>,
    format: Option<Format>,
    window: Option<&'a Window>,
    pub counter: Option<usize>,
}

#[derive(Clone, Copy)]
pub enum Backing<'a> {
    Unbound,
    Bytes(&'a [u8]),
    Image(&'a Image),
    Store(usize),
}

impl Region<'_> {
    /// The offset within a raw or structured view that an index and a byte offset mean.
    pub fn offset(&self, [first, second]: [u32; 2]) -> u64 {
        match self.kind {
            RangeKind::Structured(stride) => {
                u64::from(first) * u64::from(stride) + u64::from(second)
            }
            _ => first.into(),
        }
    }

    /// Where the `nth` word from an address lies in the backing; `None` if out of bounds.
    pub fn word(&self, address: [u32; 2], nth: usize) -> Result<Option<usize>, Reason> {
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
    pub fn element(&self, address: [u32; 4], format: Format) -> Option<usize> {
        let size = format.block_bytes();
        let (Some(window), RangeKind::Texture(shape)) = (self.window, self.kind) else {
            let index = address[0] as usize;
            return (index < self.span.len() / size).then(|| self.span.start + index * size);
        };
        let (layer, at) = window.locate(Layout::of(shape), address, 0)?;
        Some(window.row_offset(0, layer, at) + at[0] as usize * size)
    }

    /// The format, if it is addressed by elements.
    pub fn typed(&self) -> Option<Format> {
        self.format.filter(|_| matches!(self.kind, RangeKind::Texture(_) | RangeKind::TypedBuffer))
    }
}

pub fn handle(op: &Op) -> &Handle {
    op.resource.as_ref().expect("the opcode table gives every access a resource")
}

impl<'a> Run<'a> {
    pub fn region(&mut self, op: &Op, lane: &Lane) -> Result<Region<'a>, Undefined> {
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

    pub fn access(&self, store: usize, lane: &Lane) -> Access {
        let epoch = if store == Memory::SHARED { self.shared_epoch } else { self.uav_epoch };
        Access { group: lane.group, lane: lane.number, epoch, instruction: lane.next }
    }

    /// What a write goes to, unless it is dropped. Its first `address_sources` say where.
    pub fn writable(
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
    pub fn written_word(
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
}
