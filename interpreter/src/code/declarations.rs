//! What a shader declares, laid out for running.

use crate::Error;
use d3d11::{RegisterClass, Shape};
use std::collections::BTreeMap;
use translator::{Declaration, Layout, OperandKind, Program, Slots};

/// Places in an invocation's one array of registers. The `r#` and then the `x#` come last.
pub mod slot {
    use crate::REGISTERS;

    pub const INPUTS: usize = 0;
    pub const PRIMITIVE_ID: usize = INPUTS + REGISTERS;
    pub const COVERAGE: usize = PRIMITIVE_ID + 1;
    pub const INNER_COVERAGE: usize = COVERAGE + 1;
    pub const THREAD_ID: usize = INNER_COVERAGE + 1;
    pub const GROUP_ID: usize = THREAD_ID + 1;
    pub const THREAD_IN_GROUP: usize = GROUP_ID + 1;
    pub const THREAD_FLATTENED: usize = THREAD_IN_GROUP + 1;
    pub const OUTPUTS: usize = THREAD_FLATTENED + 1;
    pub const DEPTH: usize = OUTPUTS + REGISTERS;
    pub const OUTPUT_COVERAGE: usize = DEPTH + 1;
    pub const STENCIL_REF: usize = OUTPUT_COVERAGE + 1;
    pub const TEMPS: usize = STENCIL_REF + 1;
}

const MAX_TEMPS: u32 = 4096;
const MAX_SHARED_BYTES: u32 = 32 << 10;
const MAX_THREADS: u32 = 1024;

/// A declared slot, or in model 5.1 a range of them.
#[derive(Clone, Copy)]
pub struct Range {
    pub class: RegisterClass,
    pub slots: Slots,
    pub kind: RangeKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RangeKind {
    /// With the declared number of vectors, or 0 for any.
    Constants(u32),
    Sampler,
    Texture(Shape),
    TypedBuffer,
    Raw,
    /// With its stride.
    Structured(u32),
}

/// A `g#`.
#[derive(Clone, Copy)]
pub struct Shared {
    pub register: u32,
    pub kind: RangeKind,
    /// Its place in the group's one block of shared memory.
    pub start: u32,
    pub bytes: u32,
}

#[derive(Clone, Default)]
pub struct Declarations {
    pub has_ranges: bool,
    pub ranges: Vec<Range>,
    pub shared: Vec<Shared>,
    pub shared_bytes: u32,
    /// The first slot and the length of each `x#`.
    pub arrays: BTreeMap<u32, (usize, u32)>,
    /// The register file, first register and length of each `dcl_indexrange`.
    pub index_ranges: Vec<(OperandKind, u32, u32)>,
    pub register_count: usize,
    pub immediate_constants: Vec<[u32; 4]>,
    pub group_size: [u32; 3],
}

impl Declarations {
    pub fn new(program: &Program) -> Result<Self, Error> {
        let mut all =
            Self { has_ranges: program.model.has_ranges(), group_size: [1; 3], ..Self::default() };
        // Hand-made bytecode uses more temporaries than it declares.
        let mut temps = program
            .instructions
            .iter()
            .map(translator::Instruction::temps_needed)
            .max()
            .unwrap_or(0);
        for declaration in program.declarations() {
            let mut range = |class, slots, kind| all.ranges.push(Range { class, slots, kind });
            match *declaration {
                Declaration::ConstantBuffer { slots, size, .. } => {
                    range(RegisterClass::Constants, slots, RangeKind::Constants(size));
                }
                Declaration::Sampler { slots, .. } => {
                    range(RegisterClass::Sampler, slots, RangeKind::Sampler);
                }
                Declaration::Resource { slots, layout } => {
                    range(RegisterClass::Resource, slots, kind_of(layout));
                }
                Declaration::Uav { slots, layout, .. } => {
                    range(RegisterClass::Unordered, slots, kind_of(layout));
                }
                Declaration::SharedRaw { register, bytes } => {
                    all.share(register, RangeKind::Raw, bytes)
                }
                Declaration::SharedStructured { register, stride, count } => {
                    all.share(
                        register,
                        RangeKind::Structured(stride),
                        stride.saturating_mul(count),
                    );
                }
                Declaration::IndexableTemp { register, length, .. } => {
                    all.arrays.insert(register, (slot::TEMPS + temps as usize, length));
                    temps = temps.saturating_add(length);
                }
                Declaration::IndexRange { ref operand, count } => {
                    all.index_ranges.push((operand.kind, operand.index(0), count));
                }
                Declaration::ImmediateConstantBuffer(ref vectors) => {
                    all.immediate_constants.clone_from(vectors);
                }
                Declaration::ThreadGroup(size) => all.group_size = size,
                _ => {}
            }
        }
        let threads = all.group_size.into_iter().fold(1, u32::saturating_mul);
        for (what, count, limit) in [
            ("temporary registers", temps, MAX_TEMPS),
            ("bytes of shared memory", all.shared_bytes, MAX_SHARED_BYTES),
            ("threads in a group", threads, MAX_THREADS),
        ] {
            if count > limit {
                return Err(Error::TooLarge { what, limit });
            }
        }
        all.register_count = slot::TEMPS + temps as usize;
        Ok(all)
    }

    /// The position in [`Self::ranges`] of what instructions call `id`.
    pub fn find(&self, class: RegisterClass, id: u32) -> Option<usize> {
        self.ranges.iter().position(|range| range.class == class && range.slots.id == id)
    }

    fn share(&mut self, register: u32, kind: RangeKind, bytes: u32) {
        self.shared.push(Shared { register, kind, start: self.shared_bytes, bytes });
        self.shared_bytes = self.shared_bytes.saturating_add(bytes);
    }
}

fn kind_of(layout: Layout) -> RangeKind {
    match layout {
        Layout::Typed { dimension, .. } => {
            dimension.shape().map_or(RangeKind::TypedBuffer, RangeKind::Texture)
        }
        Layout::Raw => RangeKind::Raw,
        Layout::Structured { stride } => RangeKind::Structured(stride),
    }
}
