//! Places fields in a record.

use super::{Field, FieldType, Layout};
use crate::{error::Cause, limits};
use strum::{Display, VariantArray};

/// The rule that places fields without a stated offset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Packing {
    #[default]
    Tight,
    Cbuffer,
    Std140,
    Std430,
}

/// A layout in the making.
pub struct Packer {
    packing: Packing,
    fields: Vec<Field>,
    end: usize,
    alignment: usize,
    components: usize,
}

impl Packer {
    pub fn new(packing: Packing) -> Self {
        let alignment = if matches!(packing, Packing::Cbuffer | Packing::Std140) { 16 } else { 1 };
        Self { packing, fields: Vec::new(), end: 0, alignment, components: 0 }
    }

    /// Adds a field, which is an array if it has a `count`.
    pub fn add(
        &mut self,
        name: &str,
        kind: &FieldType,
        count: Option<usize>,
        offset: Option<usize>,
    ) -> Result<&mut Field, Cause> {
        let vectors = kind.vectors.saturating_mul(count.unwrap_or(1));
        self.components = self.components.saturating_add(vectors.saturating_mul(kind.lanes.len()));
        if vectors == 0 || self.components > limits::COMPONENTS {
            return Err(format!("a record holds from 1 to {} numbers", limits::COMPONENTS));
        }
        let is_array = count.is_some() || vectors > 1;
        let alignment = match (self.packing, is_array) {
            (Packing::Tight, _) => 1,
            (Packing::Cbuffer, false) if self.end % 16 + kind.bytes <= 16 => kind.scalar_bytes(),
            (Packing::Cbuffer, _) => 16,
            (Packing::Std140, true) => kind.bytes.next_power_of_two().max(16),
            (Packing::Std140 | Packing::Std430, _) => kind.bytes.next_power_of_two(),
        };
        let offset = offset.unwrap_or(self.end.next_multiple_of(alignment));
        let step = kind.bytes.next_multiple_of(alignment);
        // HLSL lets a field into the gap behind an array's last element; GLSL does not.
        let last = if is_array && self.packing != Packing::Cbuffer { step } else { kind.bytes };
        self.end = self.end.max(offset + (vectors - 1) * step + last);
        self.alignment = self.alignment.max(alignment);
        let lanes = |vector| kind.lanes.iter().map(move |lane| lane.moved(offset + vector * step));
        Ok(self.fields.push_mut(Field {
            name: name.to_owned(),
            offset,
            format: kind.format.filter(|_| vectors == 1),
            components: (0..vectors).flat_map(lanes).collect(),
        }))
    }

    pub fn finish(self, stride: Option<usize>) -> Result<Layout, Cause> {
        let bits = self.fields.iter().flat_map(|field| &field.components);
        let needed =
            bits.map(|part| part.first_bit + part.bits as usize).max().unwrap_or(1).div_ceil(8);
        match stride.unwrap_or(self.end.max(1).next_multiple_of(self.alignment)) {
            stride if stride < needed => {
                Err(format!("the fields take {needed} bytes, more than the stride of {stride}"))
            }
            stride => Ok(Layout { stride, fields: self.fields }),
        }
    }
}
