//! A source for each buffer and texture that either side uses.

use super::{
    Counter, InputBlock, Kind, Plan, Role,
    components::components,
    refined,
    uses::{Holder, Usage},
};
use crate::pair::{Error, inputs::Knob};
use d3d11::{Format, Register, RegisterClass, Scalar, Shape, TextureDesc};
use shaders::{Member, MemberScalar, Resource, ResourceKind};

/// The slots that are filled of an array, which may be unbounded. The others read as zero.
const ARRAY_SLOTS: u32 = 8;
/// The words of a buffer, as far as its threads need them.
const BUFFER_WORDS: usize = 1 << 14;
/// The words at the start of a raw buffer that may each have a kind of their own.
const RAW_RECORD_WORDS: usize = 64;
/// One more than the faces of a cube, which is written as an array.
pub const WRITTEN_LAYERS: u32 = 7;
/// The most words of one trial.
pub const MAX_WORDS: usize = 1 << 22;

impl Plan {
    /// The original's buffers of elements that the port reads as arrays.
    pub fn strided(&self) -> Vec<Register> {
        let [original, port] = self.sides.each_ref().map(|it| it.interface());
        let is_strided = |own: &&Resource| {
            matches!(own.kind, ResourceKind::Structured { .. } | ResourceKind::Typed(_))
                && port.resource(own.register).is_some_and(|it| {
                    matches!(it.kind, ResourceKind::Structured { .. } | ResourceKind::Raw)
                })
        };
        original.resources.iter().filter(is_strided).map(|it| it.register).collect()
    }

    pub(super) fn add_resources(&mut self, usages: &[Usage; 2]) -> Result<(), Error> {
        let sides = self.sides.clone();
        for first in sides.iter().flat_map(|side| &side.interface().resources) {
            for nth in 0..first.count.min(ARRAY_SLOTS) {
                let register =
                    Register { index: first.register.index.saturating_add(nth), ..first.register };
                if self.source_at(register).is_some()
                    || self.samplers.iter().any(|it| it.0 == register)
                {
                    continue;
                }
                let declared = sides.iter().zip(usages).filter_map(|(side, usage)| {
                    Some((side.interface().resource(register)?, usage))
                });
                self.add_resource(register, &Views(declared.collect()));
                if self.words() > MAX_WORDS {
                    return Err(Error::TooLarge {
                        name: sides[0].name().into(),
                        bytes: MAX_WORDS * 4,
                    });
                }
            }
        }
        Ok(())
    }

    fn add_resource(&mut self, register: Register, views: &Views) {
        let first = views.0[0].0;
        let threads = self.threads();
        let stated = views.resources().find_map(|it| it.format);
        let buffer = |kinds: Vec<Kind>, format, words_per_thread: usize| {
            let group = threads.iter().product::<u32>() as usize;
            let words = ((3 * group + 1).max(67) * words_per_thread).min(BUFFER_WORDS);
            let records = words.div_ceil(kinds.len());
            let counts = views
                .resources()
                .any(|it| matches!(it.kind, ResourceKind::Structured { counter: true, .. }));
            let consumes =
                views.0.iter().any(|(resource, usage)| usage.consumed.contains(&resource.register));
            let counter = counts.then_some(if consumes { Counter::Full } else { Counter::Empty });
            (Role::Buffer { register, format, counter }, kinds, records)
        };
        let (role, kinds, records) = match first.kind {
            ResourceKind::Sampler { .. } => {
                let compares = views
                    .resources()
                    .any(|it| it.kind == ResourceKind::Sampler { comparison: true });
                return self.samplers.push((register, compares));
            }
            _ if register.class == RegisterClass::Constants => {
                let size = |it: &Resource| match it.kind {
                    ResourceKind::Constants { size } => size,
                    _ => it.members.iter().filter_map(Member::end).max().unwrap_or(0),
                };
                let vectors = views.resources().map(size).max().unwrap_or(0).div_ceil(16).max(1);
                (Role::Constants(register), views.kinds(vectors as usize * 4), 1)
            }
            ResourceKind::Constants { size: stride } | ResourceKind::Structured { stride, .. } => {
                let words = stride.div_ceil(4).max(1) as usize;
                buffer(views.kinds(words), None, words)
            }
            ResourceKind::Raw => {
                let last = views.named_words().filter(|&word| word < RAW_RECORD_WORDS).max();
                buffer(views.kinds(last.map_or(1, |last| (last + 1).next_multiple_of(4))), None, 4)
            }
            ResourceKind::Typed(scalar) => {
                let format =
                    stated.unwrap_or(Format::of_words(scalar, components(&self.sides, register)));
                let words = format.block_bytes().div_ceil(4);
                let is_packed = words != format.channel_count() || format.block_bytes() < 4;
                let kinds =
                    if is_packed { vec![Kind::Halves; words] } else { views.typed(scalar, words) };
                buffer(kinds, Some(format), words)
            }
            ResourceKind::Texture { shape, scalar, .. } => {
                let compared = views
                    .resources()
                    .any(|it| matches!(it.kind, ResourceKind::Texture { compared: true, .. }));
                let format = stated.unwrap_or(if compared {
                    Format::R32Float
                } else {
                    Format::of_words(scalar, components(&self.sides, register))
                });
                let mut desc = texture(register, shape, format, threads);
                // Only a storage image states a format, and that has one mip even where it is only read.
                desc.mips = if stated.is_some() { 1 } else { desc.mips };
                let kinds = if compared { vec![Kind::Fraction; 4] } else { views.typed(scalar, 4) };
                (Role::Texture { register, desc }, kinds, desc.byte_len() / format.block_bytes())
            }
        };
        let source = self.sources.len();
        let columns: Vec<_> = match role {
            Role::Constants(_) => views.named_words().filter(|&word| word < kinds.len()).collect(),
            _ if kinds.len() == 1 => vec![0],
            _ => views.named_words().map(|word| word % kinds.len()).collect(),
        };
        self.named.extend(columns.into_iter().map(|column| Knob { source, column }));
        let members = views.resources().map(|it| &it.members).find(|it| !it.is_empty());
        let name = register.to_string().replace(',', "_");
        self.sources.push(InputBlock {
            members: members.cloned().unwrap_or_default(),
            ..InputBlock::new(name, role, kinds, records)
        });
    }
}

/// What each side that has a slot declares there, and how it uses its inputs; the original first.
struct Views<'a>(Vec<(&'a Resource, &'a Usage)>);

impl Views<'_> {
    fn resources(&self) -> impl Iterator<Item = &Resource> {
        self.0.iter().map(|&(resource, _)| resource)
    }

    fn named_words(&self) -> impl Iterator<Item = usize> {
        self.0
            .iter()
            .flat_map(|(resource, usage)| usage.named_words(Holder::Slot(resource.register)))
    }

    /// The original's use decides, then what it declares, then the same of the port: a port that
    /// misreads a word must get the values that show it.
    fn kinds(&self, len: usize) -> Vec<Kind> {
        let mut kinds = vec![Kind::Unknown; len];
        for (resource, usage) in &self.0 {
            let used = usage.kinds_of(Holder::Slot(resource.register), len);
            for ((kind, used), declared) in
                kinds.iter_mut().zip(used).zip(declared(&resource.members, len))
            {
                *kind = match (*kind, used, declared) {
                    (Kind::Unknown, Kind::Unknown, _) | (Kind::Unknown, _, Kind::Below(_)) => {
                        declared
                    }
                    (Kind::Unknown | Kind::Mixed, Kind::Mixed, Kind::Int | Kind::Float) => declared,
                    (Kind::Unknown, ..) => used,
                    (known, ..) => known,
                };
            }
        }
        kinds
    }

    fn typed(&self, scalar: Scalar, len: usize) -> Vec<Kind> {
        let kind = |used| match refined(scalar, used) {
            // What is stored in an integer format is compared as an integer.
            Kind::Float if scalar != Scalar::Float => Kind::Unknown,
            kind => kind,
        };
        self.kinds(len).into_iter().map(kind).collect()
    }
}

fn declared(members: &[Member], len: usize) -> Vec<Kind> {
    let mut kinds = vec![Kind::Unknown; len];
    for member in members.iter().filter(|it| it.end().is_some_and(|end| end as usize <= len * 4)) {
        for word in member.offsets().into_iter().map(|offset| offset as usize / 4) {
            kinds[word] = member.scalar.into();
            if member.scalar == MemberScalar::Double {
                kinds[word + 1] = Kind::DoubleHigh;
            }
        }
    }
    kinds
}

/// Sizes differ from axis to axis and from slot to slot, so that a wrong one shows. Random trials
/// all have these, since lavapipe compiles a shader anew for each kind of texture.
fn texture(register: Register, shape: Shape, format: Format, threads: [u32; 3]) -> TextureDesc {
    let is_written = register.class == RegisterClass::Unordered;
    let [width, height] = if is_written {
        [(threads[0] * 2).clamp(12, 96) + 1 + register.index % 3, (threads[1] * 2).clamp(6, 24) + 1]
    } else {
        [[16, 8], [8, 16], [8, 4], [4, 8]][register.index as usize % 4]
    };
    let (size, layers) = match shape {
        Shape::D1 => ([width, 1, 1], 1),
        Shape::D1Array => ([width, 1, 1], 3),
        Shape::D2 | Shape::D2Multisampled => ([width, height, 1], 1),
        Shape::D2Array if is_written => ([width, height, 1], WRITTEN_LAYERS),
        Shape::D2Array | Shape::D2MultisampledArray => ([width, height, 1], 3),
        Shape::D3 => ([width.div_ceil(2), height.div_ceil(2), (threads[2] * 2).clamp(3, 5)], 1),
        Shape::Cube => ([4, 4, 1], 6),
        Shape::CubeArray => ([4, 4, 1], 12),
    };
    let is_multisampled = matches!(shape, Shape::D2Multisampled | Shape::D2MultisampledArray);
    let desc = TextureDesc {
        shape,
        format,
        size,
        layers,
        mips: 1,
        samples: if is_multisampled { 4 } else { 1 },
    };
    TextureDesc { mips: if is_written || is_multisampled { 1 } else { desc.full_mips() }, ..desc }
}
