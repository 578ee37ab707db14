//! The layouts of buffers, and constants.

use super::{Scope, scope::spread};
use crate::{
    Component, Layout, Records, Result,
    document::{FilePlace, Key, Node, Text},
    formula::Formula,
    limits,
    number::Number,
    record::{FieldType, Packer, Packing, split_component},
    syntax::{Buffer, Constant, ONLY_FIELD},
};
use d3d11::Bytes;
use std::sync::Arc;

/// The byte offset that `c5` or `c5.y` stands for.
fn register_offset(text: &str) -> Option<usize> {
    let (register, lane) = split_component(text).unwrap_or((text, 0));
    let index: u16 = register.strip_prefix('c')?.parse().ok()?;
    (lane < 4).then(|| usize::from(index) * 16 + lane * 4)
}

/// Stores numbers in components, and blames `origin` for one that does not fit.
pub fn store(
    record: &mut [u8],
    components: &[Component],
    numbers: &[Number],
    origin: &FilePlace,
) -> Result<()> {
    for (component, &number) in components.iter().zip(numbers) {
        component.set(record, component.store(number).map_err(|cause| origin.error(cause))?);
    }
    Ok(())
}

/// The zeroed bytes of `count` records.
pub fn allocate(layout: &Layout, count: usize, origin: &FilePlace) -> Result<Vec<u8>> {
    match layout.stride.saturating_mul(count) {
        bytes @ ..=limits::BUFFER_BYTES => Ok(vec![0; bytes]),
        bytes => Err(origin.error(format!(
            "a buffer may have {} MiB, not {bytes} bytes",
            limits::BUFFER_BYTES >> 20
        ))),
    }
}

impl Scope<'_> {
    fn offset(&self, node: &Option<Node>) -> Result<Option<usize>> {
        match node.as_ref().and_then(Node::text).and_then(register_offset) {
            Some(offset) => Ok(Some(offset)),
            None => self.size(&node.as_ref().map(Formula::read).transpose()?),
        }
    }

    /// The layout that a buffer states, or else that of its `source`.
    pub(super) fn layout(
        &self,
        table: &Buffer,
        source: Option<&Arc<Layout>>,
    ) -> Result<Arc<Layout>> {
        let mut packer = Packer::new(table.packing.unwrap_or_default());
        let stride = self.size(&table.stride)?;
        let refuse = |cause| table.node.error(cause);
        match (&table.format, table.fields.is_empty(), source) {
            (Some(_), false, _) => {
                return Err(refuse("state `format` or `fields`, not both".into()));
            }
            (None, true, Some(source)) if stride.is_none() && table.packing.is_none() => {
                return Ok(source.clone());
            }
            (None, true, Some(_)) => {
                return Err(refuse("state the `fields` that are to be packed anew".into()));
            }
            (format, true, _) => {
                let float = FieldType::floats(1);
                packer
                    .add(ONLY_FIELD, format.as_ref().unwrap_or(&float), None, None)
                    .map_err(refuse)?;
            }
            (None, false, _) => {}
        }
        for (name, field) in table.fields.iter() {
            let format = field
                .format
                .as_ref()
                .ok_or_else(|| name.error(format!("`{name}` needs a `format`")))?;
            let (count, offset) = (self.size(&field.count)?, self.offset(&field.offset)?);
            packer.add(name, format, count, offset).map_err(|cause| name.error(cause))?;
        }
        packer.finish(stride).map(Arc::new).map_err(refuse)
    }

    pub(super) fn constants(&self, table: &Node, members: &[(Text, Constant)]) -> Result<Records> {
        let mut packer = Packer::new(Packing::Cbuffer);
        let mut values = Vec::new();
        for (name, member) in members {
            let value = self.value(
                member
                    .value
                    .as_ref()
                    .ok_or_else(|| name.error(format!("`{name}` needs a `value`")))?,
            )?;
            let offset = self.offset(&member.offset)?.or_else(|| register_offset(name));
            let (count, length) = (self.size(&member.count)?, value.len());
            let field = match (&member.format, count) {
                (Some(format), _) => packer.add(name, format, count, offset),
                (None, Some(_)) => Err("an array needs a `format`".into()),
                (None, None) if (1..=4).contains(&length) => {
                    packer.add(name, &FieldType::floats(length), None, offset)
                }
                (None, None) => {
                    let vectors =
                        packer.add(name, &FieldType::floats(4), Some(length.div_ceil(4)), offset);
                    vectors.map(|field| (field.components.truncate(length), field).1)
                }
            };
            let value = field.and_then(|field| spread(value, field.components.len()));
            values.push((value.map_err(|cause| name.error(cause))?, name));
        }
        let layout = packer.finish(None).map_err(|cause| table.error(cause))?;
        let mut record = allocate(&layout, 1, &table.origin)?;
        for (field, (value, name)) in layout.fields.iter().zip(values) {
            store(&mut record, &field.components, &value, &name.origin)?;
        }
        Ok(Records { layout: Arc::new(layout), bytes: Bytes::from(&record[..]) })
    }
}
