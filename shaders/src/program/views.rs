//! What the format of a typed view does to its loads and stores.

use super::lanes::absent_channel;
use crate::Shader;
use d3d11::{Format, Register};
use ir::{Access, Builder, Error, Layout, Memory, Op, Query, Value};
use std::collections::BTreeMap;

/// Typed buffers that a side reads as arrays, each with its format of 32-bit components.
pub type Arrays = BTreeMap<Register, Format>;

/// The formats that either side asks for.
pub fn formats(sides: [&Shader; 2]) -> Result<BTreeMap<Register, Format>, Error> {
    let mut formats = BTreeMap::new();
    for resource in sides.iter().flat_map(|side| &side.interface().resources) {
        let (register, Some(format)) = (resource.register, resource.format) else { continue };
        if formats.insert(register, format).is_some_and(|other| other != format) {
            return Err(Error::Unsupported(format!("a port that gives {register} another format")));
        }
    }
    Ok(formats)
}

/// A store, or a channel of a load, without the channels that its view's format lacks.
pub fn within_format(
    builder: &mut Builder,
    formats: &BTreeMap<Register, Format>,
    op: Op,
    operands: &[Value],
) -> Option<Value> {
    let format = |access| match access {
        Access { memory: Memory::View(register), layout: Layout::Typed | Layout::Texels(_) } => {
            formats.get(&register)
        }
        _ => None,
    };
    match op {
        Op::Store(access) => {
            let (is_stored, mut operands) = (format(access)?.stored_channels(), operands.to_vec());
            let channels = operands.last_chunk_mut::<4>()?.iter_mut().zip(is_stored);
            channels.filter(|it| !it.1).for_each(|(word, _)| *word = builder.word(0));
            Some(builder.op(op, &operands))
        }
        Op::Channel(channel) => {
            let Op::Load(access) = builder[operands[0]].op else { return None };
            let format = format(access).filter(|it| !it.stored_channels()[usize::from(channel)])?;
            Some(builder.word(absent_channel(format.scalar(), channel.into())))
        }
        _ => None,
    }
}

/// A use of a typed buffer among `arrays`, as a use of its words.
pub fn by_words(
    builder: &mut Builder,
    arrays: &Arrays,
    op: Op,
    operands: &[Value],
) -> Option<Value> {
    let plain = |Access { memory, layout }| {
        let (Memory::View(register), Layout::Typed) = (memory, layout) else { return None };
        let format = *arrays.get(&register)?;
        let stride = format.channel_count() as u32;
        Some((Access { memory, layout: Layout::Words { stride } }, stride, format.scalar()))
    };
    Some(match (op, operands) {
        (Op::Channel(channel), &[texel]) => {
            let (Op::Load(access), &[state, element]) =
                (builder[texel].op, &builder[texel].operands[..])
            else {
                return None;
            };
            let ((access, count, scalar), word) = (plain(access)?, builder.word(channel.into()));
            match u32::from(channel) < count {
                true => builder.op(Op::Load(access), &[state, element, word]),
                false => builder.word(absent_channel(scalar, channel.into())),
            }
        }
        (Op::Store(access), &[state, guard, element, ref words @ ..]) => {
            let (access, count, _) = plain(access)?;
            (0..count).zip(words).fold(state, |state, (nth, &word)| {
                let nth = builder.word(nth);
                builder.op(Op::Store(access), &[state, guard, element, nth, word])
            })
        }
        (Op::Atomic(access, atomic), _) => {
            let (op, first) = (Op::Atomic(plain(access)?.0, atomic), builder.word(0));
            builder.op(op, &[&operands[..3], &[first], &operands[3..]].concat())
        }
        (Op::Query(register, Query::Elements), _) => {
            let count = arrays.get(&register)?.channel_count() as u32;
            let words = builder.op(Op::Query(register, Query::Words), &[]);
            builder.with(Op::UDiv, words, count)
        }
        _ => return None,
    })
}
