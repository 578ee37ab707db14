//! The sizes of a trial's resources, and the other terms that only a search changes.
//!
//! A source always has the words of its usual size. A resource of another size repeats them.

use super::{Counter, InputBlock, Kind, Plan, Role};
use crate::pair::inputs::{Inputs, Knob};
use d3d11::{Bytes, Shape, TextureDesc};
use shaders::SystemValue;

/// The columns that each source has among the sizes. Those of instances and samplers follow.
const AXES: usize = 3;
/// The instances of a draw in which either side reads their ID.
pub const USUAL_INSTANCES: u32 = 3;

/// What each size of a source is called, in the order of a texture's coordinates.
pub fn axes(role: Role) -> &'static [&'static str] {
    match role {
        Role::Buffer { .. } => &["elements"],
        Role::Texture { desc, .. } => match desc.shape {
            Shape::D1 | Shape::Cube => &["width"],
            Shape::D1Array => &["width", "layers"],
            Shape::D2 | Shape::D2Multisampled => &["width", "height"],
            Shape::D2Array | Shape::D2MultisampledArray => &["width", "height", "layers"],
            Shape::D3 => &["width", "height", "depth"],
            Shape::CubeArray => &["width", "cubes"],
        },
        _ => &[],
    }
}

impl Plan {
    pub(super) fn add_sizes(&mut self) {
        let of_sources =
            self.sources.iter().flat_map(|it| (0..AXES).map(|axis| axis < axes(it.role).len()));
        let exists =
            of_sources.chain([self.has(SystemValue::InstanceId), !self.samplers.is_empty()]);
        let kinds = exists.map(|it| if it { Kind::Size } else { Kind::Below(1) }).collect();
        self.sources.push(InputBlock::new("sizes", Role::Sizes, kinds, 1));
    }

    /// The knob for one size of a source.
    pub fn size(&self, source: usize, axis: usize) -> Knob {
        Knob { source: self.sources.len() - 1, column: AXES * source + axis }
    }

    /// The knob for the number of instances.
    pub fn instance_count(&self) -> Knob {
        self.size(self.sources.len() - 1, 0)
    }

    /// The knob that makes samplers take single texels and clamp.
    pub fn point_samplers(&self) -> Knob {
        self.size(self.sources.len() - 1, 1)
    }

    pub(super) fn name_of_size(&self, column: usize) -> String {
        let source = &self.sources[column / AXES];
        match source.role {
            Role::Sizes => ["instances", "point_samplers"][column % AXES].into(),
            role => format!("{}.{}", source.name, axes(role).get(column % AXES).unwrap_or(&"size")),
        }
    }

    fn stated(&self, source: usize, axis: usize, inputs: &Inputs) -> Option<u32> {
        Some(inputs.get(self.size(source, axis))).filter(|&it| it != 0)
    }

    pub fn has_odd_sizes(&self, inputs: &Inputs) -> bool {
        let sizes = inputs.sources[self.sources.len() - 1].words();
        let Knob { source, column: end } = self.instance_count();
        (0..end).any(|column| sizes[column] != 0 && self.is_free(Knob { source, column }))
    }

    pub fn instances(&self, inputs: &Inputs) -> u32 {
        match inputs.get(self.instance_count()) {
            0 if self.kind(self.instance_count()) == Kind::Size => USUAL_INSTANCES,
            stated => stated.max(1),
        }
    }

    /// The texture of a source in a trial, given its usual one.
    pub fn sized(&self, source: usize, usual: TextureDesc, inputs: &Inputs) -> TextureDesc {
        let (mut desc, role) = (usual, self.sources[source].role);
        for (axis, &name) in axes(role).iter().enumerate() {
            match (self.stated(source, axis, inputs), name) {
                (None, _) => {}
                (Some(layers), "layers") => desc.layers = layers,
                (Some(cubes), "cubes") => desc.layers = 6 * cubes,
                (Some(side), _) if matches!(desc.shape, Shape::Cube | Shape::CubeArray) => {
                    desc.size = [side, side, 1]
                }
                (Some(size), _) => desc.size[axis] = size,
            }
        }
        let mips = if usual.mips == 1 { 1 } else { desc.full_mips() };
        let most = role.register().and_then(|it| self.state()?.mips.get(&it));
        TextureDesc { mips: most.map_or(mips, |&most| mips.min(most)), ..desc }
    }

    /// The records or texels of a source in a trial.
    pub fn records(&self, source: usize, inputs: &Inputs) -> usize {
        let own = &self.sources[source];
        match own.role {
            Role::Texture { desc, .. } => {
                self.sized(source, desc, inputs).byte_len() / desc.format.block_bytes()
            }
            Role::Buffer { .. } => {
                self.stated(source, 0, inputs).map_or(own.records, |it| it as usize)
            }
            _ => own.records,
        }
    }

    /// All the words of a source in a trial.
    pub fn contents(&self, source: usize, inputs: &Inputs) -> Bytes {
        let words = &inputs.sources[source];
        match self.records(source, inputs) {
            records if records == self.sources[source].records => words.clone(),
            records => {
                let len = records * self.sources[source].kinds.len();
                let mut repeated = words.words().repeat(len.div_ceil(words.words().len()));
                repeated.truncate(len);
                repeated.into()
            }
        }
    }

    /// What the counter of a source starts from.
    pub fn count(&self, source: usize, counter: Counter, inputs: &Inputs) -> u32 {
        match counter {
            Counter::Empty => 0,
            Counter::Full => self.records(source, inputs) as u32,
        }
    }
}
