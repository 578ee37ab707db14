//! What two shaders take in and put out, and so what has to be generated for them.

mod components;
mod harnessed;
mod kind;
mod limited;
mod misfits;
mod names;
mod placement;
mod resources;
mod sizes;
mod uses;
mod value_kinds;

pub use components::arrays;
pub use kind::Kind;
pub use misfits::misfits;
pub use placement::Place;
pub use resources::MAX_WORDS;

use super::{Error, Harness, inputs::Knob};
use crate::{
    assignment::{Assignment, Cell},
    limits::Limits,
};
use d3d11::{Format, Register, Scalar, Semantic, Stage, TextureDesc};
use shaders::{Member, Shader, SystemValue, Varying, feeder::is_fed};
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};
use translator::{Family, Mask, OperandKind};
use uses::{Holder, Usage};

/// The most vertices that a vertex shader is given in a trial.
const VERTICES: u32 = 12;

/// The inputs and outputs of one stage, for both sides.
pub struct Plan {
    pub stage: Stage,
    /// The original and the port.
    pub sides: [Arc<Shader>; 2],
    /// The first two are [`PLACEMENT`] and [`ATTRIBUTES`], and the last holds the sizes of the others.
    pub sources: Vec<InputBlock>,
    pub attributes: Vec<Attribute>,
    /// Each sampler, and whether it compares.
    pub samplers: Vec<(Register, bool)>,
    pub targets: BTreeMap<u32, Scalar>,
    pub depth: Option<Format>,
    pub samples: u32,
    /// The knobs that the bytecode names; without bytecode, all of them.
    pub named: BTreeSet<Knob>,
    pub limits: Limits,
    /// What a case says of the stage. Both `sides` are then its original.
    pub harness: Option<Arc<Harness>>,
}

/// The source whose words are the [`Place`]s.
pub const PLACEMENT: usize = 0;
/// The source with a record for each vertex. A triangle's start with [`DEPTH`] and [`CLIP_W`].
pub const ATTRIBUTES: usize = 1;
pub const DEPTH: usize = 0;
pub const CLIP_W: usize = 1;

/// Records of words that are generated together.
pub struct InputBlock {
    pub name: String,
    pub role: Role,
    /// The kind of each word of a record.
    pub kinds: Vec<Kind>,
    pub records: usize,
    /// The words that the user has set, by their place among all records.
    pub pinned: BTreeMap<usize, u32>,
    members: Vec<Member>,
    supply: limited::Supply,
}

#[derive(Clone, Copy)]
pub enum Role {
    Placement,
    Attributes,
    Sizes,
    Constants(Register),
    Buffer {
        register: Register,
        format: Option<Format>,
        counter: Option<Counter>,
    },
    /// A record is a texel of four words.
    Texture {
        register: Register,
        desc: TextureDesc,
    },
}

/// What the hidden counter of a buffer starts from.
#[derive(Clone, Copy)]
pub enum Counter {
    Empty,
    /// The number of its records.
    Full,
}

/// An input that comes from a vertex.
pub struct Attribute {
    pub varying: Varying,
    /// Its first word in a record of [`ATTRIBUTES`].
    pub column: usize,
}

impl Role {
    pub fn register(self) -> Option<Register> {
        match self {
            Self::Placement | Self::Attributes | Self::Sizes => None,
            Self::Constants(register)
            | Self::Buffer { register, .. }
            | Self::Texture { register, .. } => Some(register),
        }
    }
}

impl InputBlock {
    fn new(name: impl Into<String>, role: Role, kinds: Vec<Kind>, records: usize) -> Self {
        Self {
            name: name.into(),
            role,
            kinds,
            records,
            pinned: BTreeMap::new(),
            members: Vec::new(),
            supply: limited::Supply::default(),
        }
    }
}

impl Plan {
    pub fn new(sides: [Arc<Shader>; 2], pins: &[Assignment]) -> Result<Self, Error> {
        let stage = sides[0].stage();
        if !matches!(stage, Stage::Vertex | Stage::Pixel | Stage::Compute) {
            return Err(Error::NeedsCase { name: sides[0].name().into(), stage });
        }
        let usages = sides.each_ref().map(|side| Usage::of(side));
        let mut plan = Self {
            stage,
            sides,
            sources: Vec::new(),
            attributes: Vec::new(),
            samplers: Vec::new(),
            targets: BTreeMap::new(),
            depth: None,
            samples: 1,
            named: BTreeSet::new(),
            limits: Limits::default(),
            harness: None,
        };
        if stage == Stage::Pixel {
            plan.add_targets();
        }
        plan.add_placement();
        plan.add_attributes(&usages);
        plan.add_resources(&usages)?;
        if plan.guide().dxbc().is_none() {
            plan.named = plan.knobs().collect();
        }
        plan.add_sizes();
        pins.iter().try_for_each(|pin| plan.pin(pin))?;
        Ok(plan)
    }

    /// The side whose registers the inputs are laid out by: the first that is bytecode.
    pub fn guide(&self) -> &Arc<Shader> {
        self.sides.iter().find(|side| side.dxbc().is_some()).unwrap_or(&self.sides[0])
    }

    /// Every knob that is free to turn.
    pub fn knobs(&self) -> impl Iterator<Item = Knob> {
        let all = self.sources.iter().enumerate().flat_map(|(source, it)| {
            (0..it.kinds.len()).map(move |column| Knob { source, column })
        });
        all.filter(|&knob| self.is_free(knob))
    }

    pub fn is_free(&self, knob: Knob) -> bool {
        self.kind(knob) != Kind::Below(1)
            && !self.sources[knob.source].pinned.contains_key(&knob.column)
    }

    pub fn kind(&self, knob: Knob) -> Kind {
        self.sources[knob.source].kinds[knob.column]
    }

    /// The source that is bound to a register.
    pub fn source_at(&self, register: Register) -> Option<usize> {
        self.sources.iter().position(|source| source.role.register() == Some(register))
    }

    /// The words of one trial's inputs.
    pub fn words(&self) -> usize {
        self.sources.iter().map(|source| source.kinds.len() * source.records).sum()
    }

    pub fn has(&self, system: SystemValue) -> bool {
        let interfaces = self.sides.iter().map(|side| side.interface());
        interfaces
            .flat_map(|it| it.inputs.iter().chain(&it.outputs))
            .any(|it| it.system == Some(system))
    }

    fn add_targets(&mut self) {
        let outputs = self.sides.iter().rev().flat_map(|side| &side.interface().outputs);
        let colours = outputs.filter(|it| it.system == Some(SystemValue::Target));
        self.targets = colours.filter_map(|it| Some((it.location?, it.scalar))).collect();
        // With no colour, only depth shows a discard.
        self.depth = if self.has(SystemValue::StencilRef) {
            Some(Format::D32FloatS8X24Uint)
        } else {
            (self.has(SystemValue::Depth) || self.targets.is_empty()).then_some(Format::D32Float)
        };

        let mut inputs = self.sides.iter().flat_map(|side| &side.interface().inputs);
        let mut code = self
            .sides
            .iter()
            .filter_map(|side| side.dxbc())
            .flat_map(|it| &it.program.instructions);
        let knows_samples = self.has(SystemValue::SampleIndex)
            || self.has(SystemValue::Coverage)
            || inputs.any(|it| it.interpolation.centroid || it.interpolation.sample)
            || code.any(|it| {
                it.opcode.family() == Family::Interpolate
                    || it.operands.iter().any(|it| {
                        matches!(it.kind, OperandKind::Rasterizer | OperandKind::InputCoverage)
                    })
            });
        self.samples = if knows_samples { 4 } else { 1 };
    }

    fn add_attributes(&mut self, usages: &[Usage; 2]) {
        let is_pixel = self.stage == Stage::Pixel;
        let mut kinds = if is_pixel { vec![Kind::Fraction, Kind::Positive] } else { Vec::new() };
        if is_pixel && self.has(SystemValue::Position) {
            self.named.extend([DEPTH, CLIP_W].map(|column| Knob { source: ATTRIBUTES, column }));
        }
        // A pixel shader is fed by register, and a vertex shader by semantic.
        let fed = self.sides.iter().zip(usages).map(|(side, usage)| {
            match is_pixel && !Arc::ptr_eq(side, self.guide()) {
                true => (inputs_beyond(side, self.guide()), usage),
                false => (side.interface().inputs.clone(), usage),
            }
        });
        let mut attributes: Vec<Attribute> = Vec::new();
        let mut named = Vec::new();
        for (inputs, usage) in fed {
            let used = usage.kinds_of(Holder::Inputs, 4 * interpreter::REGISTERS);
            for varying in &inputs {
                let fixed = match varying.system {
                    None => None,
                    Some(SystemValue::ClipDistance | SystemValue::CullDistance) => {
                        Some(Kind::Positive)
                    }
                    Some(SystemValue::RenderTargetArrayIndex | SystemValue::ViewportArrayIndex) => {
                        // Only lifted code sees an index past the one layer or viewport as it was.
                        Some(Kind::Below(if self.sides.iter().all(|it| it.dxbc().is_some()) {
                            16
                        } else {
                            1
                        }))
                    }
                    Some(_) => continue,
                };
                let is_known = attributes.iter().any(|it| it.varying.semantic == varying.semantic);
                let Some(location) = varying.location.filter(|_| !is_known) else { continue };
                attributes.push(Attribute { varying: varying.clone(), column: kinds.len() });
                for component in Mask(varying.mask).lanes() {
                    if varying.used >> component & 1 != 0 {
                        named.push(Knob { source: ATTRIBUTES, column: kinds.len() });
                    }
                    let used =
                        used.get(location as usize * 4 + component).copied().unwrap_or_default();
                    kinds.push(fixed.unwrap_or(refined(varying.scalar, used)));
                }
            }
        }
        let records = match self.stage {
            Stage::Vertex => VERTICES as usize,
            _ => 3,
        };
        self.sources.push(InputBlock::new("vertices", Role::Attributes, kinds, records));
        self.attributes = attributes;
        self.named.extend(named);
    }

    fn pin(&mut self, pin: &Assignment) -> Result<(), Error> {
        if let Ok(place) = pin.target.parse::<Place>() {
            let knob = place.knob();
            let bits = pin.numbers[0]
                .bits(Scalar::Uint)
                .filter(|&it| self.kind(knob).admits(it) && pin.numbers.len() == 1);
            self.sources[PLACEMENT].pinned.insert(
                knob.column,
                bits.ok_or_else(|| pin.refuse("no trial could have that value"))?,
            );
            return Ok(());
        }
        for (cell, bits) in pin.resolve_in(self.sides.each_ref().map(|it| &**it))? {
            let (source, word) = match cell {
                Cell::Word(register, offset) => {
                    self.source_at(register).map(|source| (source, offset as usize / 4))
                }
                Cell::Input(semantic, lane) => {
                    let attribute =
                        self.attributes.iter().find(|it| it.varying.semantic == semantic);
                    attribute.map(|it| (ATTRIBUTES, it.column + lane as usize))
                }
            }
            .ok_or_else(|| {
                pin.refuse("it is not among the generated inputs; a case file can state it")
            })?;
            let own = &mut self.sources[source];
            let words = own.kinds.len() * own.records;
            if word >= words {
                return Err(pin
                    .refuse(format_args!("only {} bytes are generated there", words * 4))
                    .into());
            }
            // An input, or a texture's first texel, stands for all of them.
            let is_all = word < own.kinds.len()
                && matches!(own.role, Role::Attributes | Role::Texture { .. });
            let step = if is_all { own.kinds.len() } else { words };
            own.pinned.extend((word..words).step_by(step).map(|word| (word, bits)));
        }
        Ok(())
    }
}

/// The lanes that a pixel shader in bytecode reads and the guide does not declare, each named by its
/// register. Left unfed they would read as zero, which could make them look harmless.
fn inputs_beyond(side: &Shader, guide: &Shader) -> Vec<Varying> {
    let declared = &guide.interface().inputs;
    let read = side.interface().inputs.iter().filter(|it| side.dxbc().is_some() && is_fed(it));
    let lanes = read.flat_map(|own| Mask(own.used).lanes().map(move |lane| (own, lane)));
    let beyond = |(own, lane): (&Varying, usize)| {
        let mask = 1 << lane;
        let mut sharers = declared.iter().filter(|it| it.location == own.location);
        let name = format!("V{}_{}", own.location?, &"XYZW"[lane..=lane]);
        // The lanes of one register have one type.
        let scalar = sharers.clone().next().unwrap_or(own).scalar;
        let varying =
            Varying { semantic: Semantic::new(&name, 0), mask, used: mask, scalar, ..own.clone() };
        sharers.all(|it| it.mask & mask == 0).then_some(varying)
    };
    lanes.filter_map(beyond).collect()
}

/// The kind of a word whose type the pipeline fixes, and that is `used` as some kind.
fn refined(scalar: Scalar, used: Kind) -> Kind {
    if scalar == Scalar::Float || used == Kind::Unknown { scalar.into() } else { used }
}
