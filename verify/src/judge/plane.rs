//! Any output as a picture of RGBA words, so that one comparison serves all of them.

use crate::engine::{Place, Vertices};
use casefile::{Channels, Component, Encoding, Field};
use d3d11::{Bytes, Clear, Contents, Scalar, Semantic, Subresource, Texel, Texture, TextureDesc};
use diff::Background;
use shaders::{Interface, SystemValue};
use std::collections::BTreeSet;

/// One output of one side: a texture's subresource, a buffer's field, or a vertex output.
#[derive(Clone, Debug)]
pub struct Plane {
    /// What reports call it. Sides are matched by it.
    pub name: String,
    /// Where it came from.
    pub origin: PlaneKind,
    /// Texels in a row.
    pub width: u32,
    /// What its words hold.
    pub scalar: Scalar,
    /// The channels that exist and count.
    pub channels: Channels,
    /// Those of them that the shader leaves undefined.
    pub undefined: Channels,
    /// The pixel index and channel of each further sample that is undefined.
    pub holes: BTreeSet<(usize, usize)>,
    words: Bytes,
    /// What it held before the passes: one texel for all, one for each, or none.
    before: Bytes,
}

/// What a [`Plane`] shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PlaneKind {
    /// A subresource. Samples lie side by side, and slices one below another.
    Texture {
        /// An index into the setup's outputs.
        output: usize,
        /// The array layer.
        layer: u32,
        /// The mip level.
        mip: u32,
        /// The samples in each pixel.
        samples: u32,
    },
    /// A field of a buffer: a row for each record, four components to a texel.
    Field {
        /// An index into the setup's outputs.
        output: usize,
    },
    /// A vertex output: a column for each vertex of the draw call, a row for each instance.
    Vertex {
        /// The index of the pass.
        pass: usize,
        /// The output.
        semantic: Semantic,
    },
}

impl Plane {
    /// Its texels, row by row.
    pub fn texels(&self) -> &[Texel] {
        self.words.words().as_chunks().0
    }

    /// Its rows.
    pub fn height(&self) -> u32 {
        (self.texels().len() / self.width.max(1) as usize) as u32
    }

    /// What it held before the passes, if it held anything.
    pub fn background(&self) -> Option<Background<'_>> {
        match self.before.words().as_chunks().0 {
            &[texel] => Some(Background::Uniform(texel)),
            [] => None,
            texels => Some(Background::Pixels(texels)),
        }
    }

    /// The planes of a texture: one for each subresource, and another for its stencil.
    pub fn of_texture(
        name: &str,
        output: usize,
        texture: &Texture,
        before: Option<&Contents>,
    ) -> Vec<Self> {
        let TextureDesc { format, samples, layers, mips, .. } = texture.desc;
        let stored = (0..4)
            .filter(|&channel| format.stored_channels()[channel])
            .map(|channel| 1 << channel)
            .sum();
        let mut planes = Vec::new();
        for subresource @ Subresource { layer, mip, size, .. } in texture.desc.subresources() {
            let mut name = name.to_owned();
            for (what, index, _) in
                [("layer", layer, layers), ("mip", mip, mips)].into_iter().filter(|it| it.2 > 1)
            {
                name += &format!(" {what} {index}");
            }
            let before = match before {
                Some(Contents::Texture(before)) => decoded(before, &subresource),
                Some(&Contents::Cleared(desc, clear)) => cleared(desc, clear),
                _ => Bytes::default(),
            };
            let plane = Self {
                name,
                origin: PlaneKind::Texture { output, layer, mip, samples },
                width: size[0] * samples,
                scalar: format.scalar(),
                channels: Channels(stored),
                undefined: Channels::NONE,
                holes: BTreeSet::new(),
                words: decoded(texture, &subresource),
                before,
            };
            if format.has_stencil() {
                let name = format!("{} stencil", plane.name);
                planes.push(Self { channels: Channels(1), ..plane.clone() });
                planes.push(Self { name, scalar: Scalar::Uint, channels: Channels(2), ..plane });
            } else {
                planes.push(plane);
            }
        }
        planes
    }

    /// The plane of one field, from a buffer's records after and before the passes.
    pub(super) fn of_field(
        name: &str,
        output: usize,
        field: &Field,
        after: &[&[u8]],
        before: &[&[u8]],
    ) -> Self {
        let scalar = match field.components.first().map(|component| component.encoding) {
            Some(Encoding::Uint) | None => Scalar::Uint,
            Some(Encoding::Sint) => Scalar::Int,
            Some(_) => Scalar::Float,
        };
        let texels = |records: &[&[u8]]| {
            let row = |&record| {
                field.components.chunks(4).flat_map(move |four| {
                    std::array::from_fn::<_, 4, _>(|lane| {
                        four.get(lane).map_or(0, |&component| word(component, record))
                    })
                })
            };
            Bytes::from(records.iter().flat_map(row).collect::<Vec<_>>())
        };
        Self {
            name: format!("{name}.{}", field.name),
            origin: PlaneKind::Field { output },
            width: field.components.len().div_ceil(4) as u32,
            scalar,
            channels: Channels((1 << field.components.len().min(4)) - 1),
            undefined: Channels::NONE,
            holes: BTreeSet::new(),
            words: texels(after),
            before: if before.len() == after.len() { texels(before) } else { Bytes::default() },
        }
    }

    /// A plane for each output of a vertex shader.
    pub(super) fn of_vertices(
        pass_name: &str,
        vertices: &Vertices,
        interface: &Interface,
    ) -> Vec<Self> {
        let of_system = |place, name, index, system| {
            let declared = interface
                .outputs
                .iter()
                .find(|it| it.system == Some(system) && system == SystemValue::Position);
            (place, 0, 0xF, declared.map_or(0xF, |it| it.used), Semantic::new(name, index))
        };
        let system = [
            of_system(Place::Position, "SV_Position", 0, SystemValue::Position),
            of_system(Place::Clip(0), "SV_ClipDistance", 0, SystemValue::ClipDistance),
            of_system(Place::Clip(1), "SV_ClipDistance", 1, SystemValue::ClipDistance),
            of_system(Place::Cull(0), "SV_CullDistance", 0, SystemValue::CullDistance),
            of_system(Place::Cull(1), "SV_CullDistance", 1, SystemValue::CullDistance),
            of_system(
                Place::Layer,
                "SV_RenderTargetArrayIndex",
                0,
                SystemValue::RenderTargetArrayIndex,
            ),
            of_system(Place::Viewport, "SV_ViewportArrayIndex", 0, SystemValue::ViewportArrayIndex),
        ];
        let user = interface.outputs.iter().filter(|it| it.system.is_none()).filter_map(|it| {
            Some((
                Place::Location(it.location?),
                it.component(),
                it.mask,
                it.used,
                it.semantic.clone(),
            ))
        });
        let planes = system.into_iter().chain(user).filter_map(
            |(place, first, mask, used, semantic): (_, u32, u8, u8, _)| {
                let columns: [_; 4] = std::array::from_fn(|lane| {
                    let component = first + lane as u32;
                    let mut layout = vertices.layout().iter();
                    layout.position(|word| {
                        (word.place, word.component) == (place, component)
                            && mask >> component & 1 != 0
                    })
                });
                let present: u8 =
                    (0..4).filter(|&lane| columns[lane].is_some()).map(|lane| 1 << lane).sum();
                let scalar = vertices.layout()[columns.into_iter().flatten().next()?].scalar;
                let count = vertices.count() as usize * vertices.instances() as usize;
                let mut words = vec![0; count * 4];
                let mut texels = words.as_chunks_mut().0.iter_mut();
                let lanes = columns.map(|column| column.map_or((0, 0), |at| (at, u32::MAX)));
                vertices.records().for_each(|record| {
                    if let Some(texel) = texels.next() {
                        *texel = lanes.map(|(at, kept)| record[at] & kept);
                    }
                });
                Some(Self {
                    name: format!("{pass_name}vertex {semantic}"),
                    origin: PlaneKind::Vertex { pass: vertices.pass, semantic },
                    width: vertices.count(),
                    scalar,
                    channels: Channels(present),
                    undefined: Channels(present & !(used >> first)),
                    holes: BTreeSet::new(),
                    words: words.into(),
                    before: Bytes::default(),
                })
            },
        );
        planes.collect()
    }
}

fn decoded(texture: &Texture, subresource: &Subresource) -> Bytes {
    let texels = texture.decode(subresource.layer, subresource.mip);
    let words = texels.as_flattened();
    if std::ptr::eq(words, texture.bytes.words()) {
        texture.bytes.clone()
    } else {
        words.to_vec().into()
    }
}

/// The texel that a clear leaves, once the format has rounded it.
fn cleared(desc: TextureDesc, clear: Clear) -> Bytes {
    let one = Texture::cleared(TextureDesc::flat(desc.format, 1, 1), clear);
    one.decode(0, 0).as_flattened().to_vec().into()
}

/// A component as a 32-bit word of its own kind. A double is compared as the nearest float.
fn word(component: Component, record: &[u8]) -> u32 {
    match (component.encoding, component.bits) {
        (Encoding::Uint, _) | (Encoding::Float, 32) => component.get(record) as u32,
        (Encoding::Sint, _) => (component.read(record) as i32).cast_unsigned(),
        _ => (component.read(record) as f32).to_bits(),
    }
}
