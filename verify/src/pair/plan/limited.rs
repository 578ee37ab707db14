//! Keeps generated inputs to what the game can supply.

use super::{ATTRIBUTES, InputBlock, Kind, Plan, Role};
use crate::{
    assignment::Cell,
    limits::{Limits, Values},
    pair::inputs::Inputs,
};
use d3d11::{Format, RegisterClass, Stage};
use shaders::ResourceKind;
use std::collections::BTreeMap;

/// The limits of one source.
#[derive(Default)]
pub struct Supply {
    /// The domain of each word of a record that has one.
    pub domains: BTreeMap<usize, Values>,
    /// The format, and the channel of it, to whose values a word is rounded.
    pub channels: BTreeMap<usize, (Format, usize)>,
    /// The format to whose values each record is rounded.
    format: Option<Format>,
    /// Whether the shader sees blends of its records, as of a triangle's corners.
    is_blended: bool,
}

impl Plan {
    /// The same plan, within some limits.
    pub fn within(mut self, limits: Limits) -> Self {
        for (at, source) in self.sources.iter_mut().enumerate() {
            let register = source.role.register();
            let format = register.and_then(|it| limits.views.get(&it)).copied();
            let is_written = register.is_some_and(|it| it.class == RegisterClass::Unordered);
            // What is only read keeps 32 bits a channel, which every driver has.
            source.supply.format = format.filter(|it| !is_written && !it.is_compressed());
            match (&mut source.role, format.filter(|_| is_written)) {
                (Role::Texture { desc, .. }, Some(format)) => desc.format = format,
                (Role::Buffer { format: own, .. }, Some(format)) => {
                    *own = Some(format);
                    let words = format.block_bytes().div_ceil(4);
                    if words != format.channel_count() || format.block_bytes() < 4 {
                        source.kinds = vec![Kind::Halves; words];
                        self.named.retain(|it| it.source != at || it.column < words);
                        continue;
                    }
                    source.kinds.resize(words, format.scalar().into());
                    self.named.retain(|it| it.source != at || it.column < words);
                }
                _ => {}
            }
            let mut declared =
                self.sides.iter().filter_map(|it| it.interface().resource(register?));
            let is_raw = declared.next().is_some_and(|it| it.kind == ResourceKind::Raw);
            let cell = |column: usize| match register {
                Some(register) => {
                    Some(Cell::Word(register, if is_raw { 0 } else { 4 * column as u32 }))
                }
                None => {
                    let own = self
                        .attributes
                        .iter()
                        .rfind(|it| at == ATTRIBUTES && it.column <= column)?;
                    Some(Cell::Input(own.varying.semantic.clone(), (column - own.column) as u32))
                }
            };
            let domain = |column| Some((column, limits.values.get(&cell(column)?)?.clone()));
            source.supply.domains = (0..source.kinds.len()).filter_map(domain).collect();
            source.supply.is_blended = at == ATTRIBUTES && self.stage == Stage::Pixel;
        }
        Self { limits, ..self }
    }

    /// The nearest inputs that the user allows.
    pub fn confine(&self, mut inputs: Inputs) -> Inputs {
        for (source, bytes) in self.sources.iter().zip(&mut inputs.sources) {
            let Supply { domains, channels, format, .. } = &source.supply;
            if !domains.is_empty() || !channels.is_empty() || format.is_some() {
                let mut words = bytes.words().to_vec();
                source.confine(&mut words);
                *bytes = words.into();
            }
        }
        inputs
    }
}

impl InputBlock {
    /// Brings the words of all records into their domains and format, and sets those that are pinned.
    pub fn confine(&self, words: &mut [u32]) {
        let (Supply { domains, channels, format, is_blended }, stride) =
            (&self.supply, self.kinds.len());
        for (&column, values) in domains {
            let first = Some(words[column]).filter(|_| *is_blended && values.has_gaps());
            for word in words[column..].iter_mut().step_by(stride) {
                *word = values.confine(first.unwrap_or(*word));
            }
        }
        for (&column, &(format, nth)) in channels {
            let Some(channel) = format.channel(nth) else { continue };
            for word in words[column..].iter_mut().step_by(stride) {
                let value = format.clamp_to_range(nth, f32::from_bits(*word));
                *word = channel.decode(channel.encode(value.to_bits()));
            }
        }
        if let Some(format) = format {
            for record in words.chunks_mut(stride) {
                let (mut texel, mut element) = (format.default_texel(), [0; 16]);
                texel[..stride].copy_from_slice(record);
                format.encode(texel, &mut element);
                // The end of a domain may lie between two values of the format.
                for (column, rounded) in
                    format.decode(&element).into_iter().enumerate().take(stride)
                {
                    if domains.get(&column).is_none_or(|it| it.confine(rounded) == rounded) {
                        record[column] = rounded;
                    }
                }
            }
        }
        self.pinned.iter().for_each(|(&at, &bits)| words[at] = bits);
    }
}
