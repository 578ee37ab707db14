//! The numbers of a record, as a shader reads them.

use casefile::{Component, Encoding};
use d3d11::Format;
use ir::{Builder, Op, Value};
use std::ops::Range;

/// The raw word at a byte offset of a record.
pub fn word_at(offset: usize) -> Component {
    Component { first_bit: offset * 8, bits: 32, encoding: Encoding::Uint }
}

/// A channel of an element at a byte offset of a record, unless no field can have its encoding.
pub fn channel_at(format: Format, channel: usize, offset: usize) -> Option<Component> {
    let channel = format.channel(channel)?;
    let encoding = match channel.encoding {
        d3d11::Encoding::Float => Encoding::Float,
        d3d11::Encoding::Unorm => Encoding::Unorm,
        d3d11::Encoding::Snorm => Encoding::Snorm,
        d3d11::Encoding::Uint => Encoding::Uint,
        d3d11::Encoding::Sint => Encoding::Sint,
        _ => return None,
    };
    Some(Component {
        first_bit: offset * 8 + channel.offset as usize,
        bits: channel.bits,
        encoding,
    })
}

fn bits(component: Component) -> Range<usize> {
    component.first_bit..component.first_bit + component.bits as usize
}

pub fn overlap(a: Component, b: Component) -> bool {
    bits(a).start < bits(b).end && bits(b).start < bits(a).end
}

/// Whether a shader reads the same word from both. Whole words are never converted.
pub fn are_alike(a: Component, b: Component) -> bool {
    a.bits == b.bits && (a.encoding == b.encoding || is_word(a) && is_word(b))
}

fn is_word(component: Component) -> bool {
    component.bits == 32 && !matches!(component.encoding, Encoding::Unorm | Encoding::Snorm)
}

/// Whether the word of `wanted` follows from that of `held`.
pub fn holds(held: Component, wanted: Component) -> bool {
    let is_inside = bits(held).start <= bits(wanted).start && bits(wanted).end <= bits(held).end;
    let is_raw = is_word(held) || held.encoding == Encoding::Uint;
    let is_decoded = wanted.bits < 32 && (wanted.encoding != Encoding::Float || wanted.bits == 16);
    is_inside && (are_alike(held, wanted) || is_raw && is_decoded)
}

/// The word of `wanted`, from that of a component which [`holds`] it.
pub fn decode(builder: &mut Builder, word: Value, held: Component, wanted: Component) -> Value {
    if are_alike(held, wanted) {
        return word;
    }
    let offset = (wanted.first_bit - held.first_bit) as u32;
    let [offset, width] = [offset, wanted.bits].map(|it| builder.word(it));
    let is_signed = matches!(wanted.encoding, Encoding::Sint | Encoding::Snorm);
    let code = builder.extract_bits(word, offset, width, is_signed);
    let most = ((1u32 << (wanted.bits - u32::from(is_signed))) - 1) as f32;
    match wanted.encoding {
        Encoding::Uint | Encoding::Sint => code,
        Encoding::Float => builder.op(Op::FromHalf, &[code]),
        Encoding::Unorm => {
            let number = builder.op(Op::FromUint, &[code]);
            builder.with(Op::Div, number, most.to_bits())
        }
        Encoding::Snorm => {
            let number = builder.op(Op::FromInt, &[code]);
            let scaled = builder.with(Op::Div, number, most.to_bits());
            builder.with(Op::Max, scaled, (-1f32).to_bits())
        }
    }
}

/// The word that a shader reads from a component with these bits.
pub fn literal(component: Component, bits: u64) -> u32 {
    match component.encoding {
        _ if is_word(component) => bits as u32,
        Encoding::Uint | Encoding::Sint => component.decode(bits) as i64 as u32,
        _ => (component.decode(bits) as f32).to_bits(),
    }
}
