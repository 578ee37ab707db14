//! Buffers, textures and samplers as tables.

use super::{Keys, float, floats, inline, key, list, quote};
use crate::{
    Component, Field, Layout, Records, document::word_for, record::FieldType, syntax::Filtering,
};
use d3d11::{Clear, Sampler, TextureDesc};

/// Buffers up to this size are written out in the case, where they can be read and edited.
const INLINE_BYTES: usize = 16 << 10;

/// The records as `rows`, unless some of their bits lie in no field.
pub fn rows(records: &Records) -> Option<String> {
    let fields = &records.layout.fields;
    let row = |record: &[u8]| {
        let mut rebuilt = vec![0; record.len()];
        let numbers = |field: &Field| {
            field.components.iter().for_each(|part| part.set(&mut rebuilt, part.get(record)));
            let mut numbers: Vec<_> =
                field.components.iter().map(|part| part.literal(part.get(record))).collect();
            if numbers.len() == 1 { numbers.remove(0) } else { list(numbers) }
        };
        let mut parts: Vec<_> = fields.iter().map(numbers).collect();
        let row = if parts.len() == 1 { parts.remove(0) } else { list(parts) };
        (rebuilt == record).then(|| format!("    {row},\n"))
    };
    let is_whole = records.bytes.len().is_multiple_of(records.layout.stride);
    Some(format!(
        "[\n{}]",
        records.iter().map(row).collect::<Option<String>>().filter(|_| is_whole)?
    ))
}

/// The layout of a buffer, and its rows unless it has to come from a file.
pub fn buffer(records: &Records) -> (Vec<(String, String)>, Option<String>) {
    let Layout { stride, fields } = &*records.layout;
    let mut entries = vec![("stride".to_owned(), stride.to_string())];
    for own in fields {
        for (name, keys) in field(own) {
            entries.push((format!("fields.{}", key(&name)), inline(keys.0)));
        }
    }
    (entries, (records.bytes.len() <= INLINE_BYTES).then(|| rows(records)).flatten())
}

/// A field as a vector or a tight array of them, or else as one field for each run of components.
fn field(field: &Field) -> Vec<(String, Keys)> {
    let place = |format: String, first: &Component| {
        Keys::default().with("format", quote(format)).with("offset", first.first_bit / 8)
    };
    if let Some(format) = field.format.filter(|it| {
        FieldType::of_format(*it).is_ok_and(|it| it.lanes.len() == field.components.len())
    }) {
        let keys = Keys::default().with("format", quote(format)).with("offset", field.offset);
        return vec![(field.name.clone(), keys)];
    }
    let follows = |a: &Component, b: &Component| *b == a.moved(a.bits as usize / 8);
    let runs: Vec<_> = field.components.chunk_by(follows).collect();
    let describe = |(index, run): (usize, &&[Component])| {
        let width = if run.len() <= 4 {
            run.len()
        } else if run.len().is_multiple_of(4) {
            4
        } else {
            1
        };
        let format = FieldType::name(run[0], width).unwrap_or_else(|| run[0].to_string());
        let name =
            if runs.len() == 1 { field.name.clone() } else { format!("{}_{index}", field.name) };
        (name, place(format, &run[0]).unless("count", run.len() / width, 1, |count| count))
    };
    runs.iter().enumerate().map(describe).collect()
}

pub fn texture(desc: &TextureDesc) -> Keys {
    let axes = if desc.size[2] > 1 { 3 } else { 2 };
    Keys::default()
        .with("format", quote(desc.format))
        .with("size", list(&desc.size[..axes]))
        .unless("shape", desc.shape, d3d11::Shape::D2, quote)
        .unless("layers", desc.layers, 1, |layers| layers)
        .unless("mips", desc.mips, 1, |mips| mips)
        .unless("samples", desc.samples, 1, |samples| samples)
}

pub fn clear(desc: &TextureDesc, clear: Clear) -> String {
    let encoding = desc.format.scalar().into();
    match clear {
        Clear::DepthStencil(depth, stencil) => list([float(depth), stencil.to_string()]),
        Clear::Color(words) => {
            list(words.map(|word| Component::first(32, encoding).literal(word.into())))
        }
    }
}

pub fn sampler(sampler: &Sampler) -> Keys {
    let base = Sampler::default();
    let anisotropic = sampler.anisotropy > 1;
    let filters = if anisotropic {
        [d3d11::Filter::Linear; 3]
    } else {
        [sampler.min, sampler.mag, sampler.mip]
    };
    Keys::default()
        .with_some(
            "filter",
            word_for(Filtering { filters, anisotropic, reduction: Some(sampler.reduction) })
                .map(quote),
        )
        .with("address", list(sampler.address.map(quote)))
        .unless("max_anisotropy", sampler.anisotropy, 1, |most| most)
        .with_some("comparison", sampler.comparison.map(quote))
        .unless("border", sampler.border, base.border, floats)
        .unless("lod_bias", sampler.lod_bias, base.lod_bias, float)
        .unless("min_lod", sampler.min_lod, base.min_lod, float)
        .unless("max_lod", sampler.max_lod, base.max_lod, float)
}
