//! Fills textures.

use super::{
    Scope,
    buffer::{check_source, check_work},
    resource::Data,
};
use crate::{
    Component, Encoding, InputFile, Result,
    document::{Key, Node, Text},
    error::Cause,
    formula::{Formula, Inputs},
    limits,
    number::Number,
    record::{FieldType, Packer, Packing},
    syntax::{self, PIN_KEYS, Pin, RAW_KEYS, TEXTURE_SOURCES},
};
use d3d11::{Bytes, Clear, Contents, Format, Shape, Texel, Texture, TextureDesc};
use images::{Generator, ImageError, RawLayout};

const COORDINATES: [&str; 8] = ["x", "y", "z", "u", "v", "w", "layer", "mip"];

impl Scope<'_> {
    pub(super) fn texture(&self, table: &syntax::Texture) -> Result<(Data, Option<InputFile>)> {
        check_source(
            &table.node,
            &TEXTURE_SOURCES,
            &[(&RAW_KEYS, &["file"]), (&PIN_KEYS, &["file"])],
        )?;
        let refuse = |cause: &dyn std::fmt::Display| table.node.error(cause);
        let mut file = None;
        let mut texture = if let Some(name) = &table.file {
            let (bytes, read) = self.store.file(name, &table.pin)?;
            file = Some(read);
            self.texture_file(table, name, &bytes)?
        } else if let Some(from) = &table.from {
            let parent = self.resource(from)?;
            let (desc, contents) = parent.texture(from)?;
            self.recast(table, Texture { desc, bytes: contents.bytes() })?
        } else {
            let desc = self.desc(table, None)?;
            if let Some(pattern) = table.pattern {
                check_texels(desc, &table.node)?;
                generate(Generator::new(pattern, self.whole_or(&table.seed, 0)?), desc)
                    .map_err(|it| refuse(&it))?
            } else if let Some(formula) = &table.texel {
                self.paint(formula, desc)?
            } else if let Some(data) = &table.data {
                self.listed(data, desc)?
            } else {
                return Ok((
                    Data::Texture(
                        desc,
                        Contents::Cleared(desc, self.clear(&table.clear, desc.format)?),
                    ),
                    None,
                ));
            }
        };
        if table.flip_v == Some(true) {
            texture = flipped(&texture).map_err(|cause| refuse(&cause))?;
        }
        Ok((Data::Texture(texture.desc, Contents::Texture(texture)), file))
    }

    /// The picture in an image file.
    pub fn image(&self, name: &Text, pin: &Pin) -> Result<(Texture, InputFile)> {
        let (bytes, file) = self.store.file(name, pin)?;
        Ok((images::read(&bytes).map_err(|error| name.error(format!("{name}: {error}")))?, file))
    }

    /// What a table states, with the rest from `base`.
    fn desc(&self, table: &syntax::Texture, base: Option<TextureDesc>) -> Result<TextureDesc> {
        let mut desc = base.unwrap_or(TextureDesc::flat(Format::R32G32B32A32Float, 1, 1));
        let mut axes = 0;
        match &table.size {
            Some(formula) => {
                let size = self.whole_list(formula)?;
                axes = size.len();
                if !(1..=3).contains(&axes) {
                    return Err(formula.error("a size is one to three numbers".into()));
                }
                desc.size = std::array::from_fn(|axis| size.get(axis).copied().unwrap_or(1));
            }
            None if base.is_none() => return Err(table.node.error("this texture needs a `size`")),
            None => {}
        }
        let layers = self.whole(&table.layers)?;
        let is_cube = matches!(table.shape, Some(Shape::Cube | Shape::CubeArray)) && base.is_none();
        desc.format = table.format.unwrap_or(desc.format);
        desc.layers = layers.unwrap_or(if is_cube { 6 } else { desc.layers });
        desc.samples = self.whole_or(&table.samples, desc.samples)?;
        let shape =
            table.shape.or(base.map(|base| base.shape)).unwrap_or(match (axes, desc.layers > 1) {
                (1, false) => Shape::D1,
                (1, true) => Shape::D1Array,
                (2, false) => Shape::D2,
                (2, true) => Shape::D2Array,
                _ => Shape::D3,
            });
        desc.shape = match shape {
            Shape::D2 if desc.samples > 1 => Shape::D2Multisampled,
            Shape::D2Array if desc.samples > 1 => Shape::D2MultisampledArray,
            shape => shape,
        };
        desc.mips = match &table.mips {
            Some(mips) if mips.text() == Some("all") => desc.full_mips(),
            mips => self.whole_or(&mips.as_ref().map(Formula::read).transpose()?, desc.mips)?,
        };
        desc.validate().map_err(|error| table.node.error(error))?;
        Ok(desc)
    }

    fn texture_file(&self, table: &syntax::Texture, name: &Text, bytes: &[u8]) -> Result<Texture> {
        let refuse = |error: ImageError| name.error(format!("{name}: {error}"));
        if RAW_KEYS.iter().all(|key| table.node.get(key).is_none()) {
            match images::read(bytes) {
                Ok(image) => return self.recast(table, image),
                Err(ImageError::UnknownKind) if table.size.is_some() => {}
                Err(error) => return Err(refuse(error)),
            }
        }
        let offsets = table.offsets.as_ref().map(|offsets| self.whole_list(offsets)).transpose()?;
        let layout = RawLayout {
            offset: self.size_or(&table.offset, 0)?,
            row_alignment: self.size_or(&table.row_alignment, 0)?,
            mip_alignment: self.size_or(&table.mip_alignment, 0)?,
            offsets,
        };
        let desc = self.desc(table, None)?;
        // Padding that is not stated would shear the picture without a word.
        if layout == RawLayout::default() && table.offset.is_none() && bytes.len() > desc.byte_len()
        {
            return Err(name.error(format!(
                "{name} has {} bytes, but the texture takes {}; check `format`, `size` and `mips`, state its \
                 padding with `row_alignment` and `mip_alignment`, or write `offset = 0` to ignore the rest",
                bytes.len(),
                desc.byte_len(),
            )));
        }
        images::read_raw(bytes, desc, &layout).map_err(refuse)
    }

    /// A texture in the format and shape that a table states. Within a family the bits are kept.
    fn recast(&self, table: &syntax::Texture, texture: Texture) -> Result<Texture> {
        let (old, new) = (texture.desc, self.desc(table, Some(texture.desc))?);
        if (TextureDesc { format: old.format, shape: old.shape, ..new }) != old {
            let TextureDesc { size, layers, mips, .. } = old;
            Err(table.node.error(format!(
                "the source has size {size:?}, {layers} layers and {mips} mips; state those or none"
            )))
        } else if old.format.family() == new.format.family() {
            Ok(Texture { desc: new, ..texture })
        } else if old.format.scalar() == new.format.scalar() {
            check_texels(new, &table.node)?;
            Ok(Texture::encode(new, |part| texture.decode(part.layer, part.mip).into_owned()))
        } else {
            Err(table.node.error(format!("{} cannot be converted to {}", old.format, new.format)))
        }
    }

    fn clear(&self, formula: &Option<Formula>, format: Format) -> Result<Clear> {
        let Some(formula) = formula else {
            return Ok(if format.is_depth() {
                Clear::DepthStencil(1.0, 0)
            } else {
                Clear::Color([0; 4])
            });
        };
        let words = texel(format, &self.value(formula)?).map_err(|cause| formula.error(cause))?;
        if !format.is_depth() {
            return Ok(Clear::Color(words));
        }
        match (f32::from_bits(words[0]), u8::try_from(words[1])) {
            (depth @ 0.0..=1.0, Ok(stencil)) => Ok(Clear::DepthStencil(depth, stencil)),
            _ => Err(formula.error("depth is from 0 to 1, and stencil from 0 to 255".into())),
        }
    }

    fn paint(&self, formula: &Formula, desc: TextureDesc) -> Result<Texture> {
        check_work(4 * texel_count(desc), &formula.origin)?;
        let bound = self.of_record(formula, None, &COORDINATES)?;
        let mut parts = Vec::new();
        for part in desc.subresources() {
            let [width, height, depth] = part.size;
            let mut texels = Vec::new();
            for index in 0..width * height * depth {
                let [x, y, z] =
                    [index % width, index / width % height, index / width / height].map(f64::from);
                let [u, v, w] = [(x, width), (y, height), (z, depth)]
                    .map(|(at, size)| (at + 0.5) / f64::from(size));
                let variables = [x, y, z, u, v, w, part.layer.into(), part.mip.into()];
                let value = bound.evaluate(Inputs { record: &[], variables: &variables })?;
                let texel = texel(desc.format, &value).map_err(|cause| formula.error(cause))?;
                texels.extend(std::iter::repeat_n(texel, desc.samples as usize));
            }
            parts.push(texels);
        }
        let mut parts = parts.into_iter();
        Ok(Texture::encode(desc, |_| parts.next().unwrap_or_default()))
    }

    fn listed(&self, data: &Node, desc: TextureDesc) -> Result<Texture> {
        let mut packer = Packer::new(Packing::Tight);
        let added = FieldType::of_format(desc.format)
            .and_then(|kind| packer.add("texel", &kind, None, None).map(drop));
        let layout = added.and_then(|()| packer.finish(None)).map_err(|cause| data.error(cause))?;
        let bytes = self.data(data, &layout, &[&layout.fields[0]])?;
        let [found, expected] = [bytes.len(), desc.byte_len()].map(|bytes| bytes / layout.stride);
        Texture::new(desc, bytes[..].into()).map_err(|_| {
            data.error(format!("the texture has {expected} texels, but `data` gives {found}"))
        })
    }
}

fn texel_count(desc: TextureDesc) -> usize {
    let parts = desc.subresources().map(|part| part.size.map(|it| it as usize));
    parts.map(|[width, height, depth]| width * height * depth).sum::<usize>()
        * desc.samples as usize
}

/// Texels take 16 bytes each while they are worked on, however small their format is.
fn check_texels(desc: TextureDesc, table: &Node) -> Result<()> {
    match texel_count(desc) {
        ..=limits::TEXELS => Ok(()),
        count => Err(table.error(format!(
            "a texture that is generated or converted may have {} texels, not {count}",
            limits::TEXELS
        ))),
    }
}

/// The texel for up to four numbers. One stands for all, except in a depth buffer.
fn texel(format: Format, numbers: &[Number]) -> std::result::Result<Texel, Cause> {
    if !(1..=4).contains(&numbers.len()) {
        return Err(format!("a texel is one to four numbers, not {}", numbers.len()));
    }
    let mut texel = [0; 4];
    for (channel, word) in texel.iter_mut().enumerate() {
        let number = match numbers {
            &[all] if !format.is_depth() => all,
            _ => numbers.get(channel).copied().unwrap_or(f64::from(channel == 3).into()),
        };
        let is_stencil = format.is_depth() && channel == 1;
        let encoding = if is_stencil { Encoding::Uint } else { format.scalar().into() };
        *word = Component::first(32, encoding).store(number)? as u32;
    }
    Ok(texel)
}

/// Only block compression is slower than reading its result from the cache.
fn generate(
    generator: Generator,
    desc: TextureDesc,
) -> std::result::Result<Texture, d3d11::TextureError> {
    if !desc.format.is_compressed() {
        return generator.texture(desc);
    }
    let key = format!("{} {generator:?} {desc:?}", Generator::VERSION);
    let bytes = shaders::cached("patterns", key, || {
        generator.texture(desc).map(|texture| texture.bytes.to_vec())
    })?;
    Texture::new(desc, bytes[..].into())
}

fn flipped(Texture { desc, bytes }: &Texture) -> std::result::Result<Texture, Cause> {
    if desc.format.is_compressed() {
        return Err(format!(
            "{} cannot be flipped without loss; give both sides an uncompressed `format`",
            desc.format
        ));
    }
    let bytes = Bytes::build(bytes.len(), |flipped| {
        for part in desc.subresources() {
            let slice = part.bytes.len() / part.size[2] as usize;
            let row = slice / part.size[1] as usize;
            let rows = bytes[part.bytes.clone()].chunks(slice).flat_map(|slice| slice.rchunks(row));
            flipped[part.bytes]
                .chunks_mut(row)
                .zip(rows)
                .for_each(|(to, from)| to.copy_from_slice(from));
        }
    });
    Ok(Texture { desc: *desc, bytes })
}
