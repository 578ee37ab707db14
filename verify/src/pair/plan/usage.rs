//! Learns what each word of input is from what the bytecode does with it.
//!
//! One pass in program order follows each word through registers to the instructions that give it
//! a type. A wrong guess costs power and never correctness: see `model::screen`.

use super::Kind;
use d3d11::{Register, RegisterClass};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use translator::{
    Declaration, Family, Instruction, Layout, Opcode, Operand, OperandKind, Program, Role,
    ValueType,
};

/// The origins that one register component remembers.
const MAX_ORIGINS: usize = 8;

/// Where words are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Holder {
    /// The `v#`, four words each.
    Inputs,
    /// A buffer's record, or a texture's texel.
    Slot(Register),
}

/// Some words of a holder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Words {
    pub holder: Holder,
    pub first: u32,
    /// The step to each further word that a run-time index may pick; 0 if there is only one.
    pub period: u32,
}

/// What a shader makes of the words that it reads or writes.
#[derive(Debug, Default)]
pub struct Usage {
    pub kinds: BTreeMap<Words, Kind>,
    /// The buffers whose counter is taken from.
    pub consumed: BTreeSet<Register>,
}

/// Where a value came from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    /// Unchanged from an input.
    Copy(Words),
    /// From an input, through integer arithmetic.
    Derived(Words),
    /// From an instruction with a result of this kind.
    Made(Kind),
}

type Origins = Vec<Origin>;
/// The origins of each component of each `r#`, `x#` and `g#`.
type Registers = FxHashMap<(OperandKind, u32, usize), Origins>;

impl Usage {
    pub fn of(program: &Program) -> Self {
        let mut tracker =
            Tracker { program, usage: Self::default(), registers: Registers::default() };
        let mut other_paths: Vec<Registers> = Vec::new();
        for instruction in &program.instructions {
            tracker.follow(instruction);
            match (instruction.opcode, other_paths.last_mut()) {
                (Opcode::If, _) => other_paths.push(tracker.registers.clone()),
                (Opcode::Else, Some(before)) => std::mem::swap(before, &mut tracker.registers),
                (Opcode::Endif, _) => {
                    for (component, origins) in other_paths.pop().into_iter().flatten() {
                        join(tracker.registers.entry(component).or_default(), origins);
                    }
                }
                _ => {}
            }
        }
        tracker.usage
    }

    /// The kinds of a holder's first `len` words. A use of one word outweighs a use of many.
    pub fn kinds_of(&self, holder: Holder, len: usize) -> Vec<Kind> {
        let (mut alone, mut among) = (vec![Kind::Unknown; len], vec![Kind::Unknown; len]);
        for (words, &kind) in self.kinds.iter().filter(|(words, _)| words.holder == holder) {
            let (kinds, step) = match words.period {
                0 => (&mut alone, usize::MAX),
                period => (&mut among, period as usize),
            };
            kinds
                .iter_mut()
                .skip(words.first as usize)
                .step_by(step)
                .for_each(|it| *it = it.and(kind));
        }
        alone
            .into_iter()
            .zip(among)
            .map(|(alone, among)| if alone == Kind::Unknown { among } else { alone })
            .collect()
    }

    /// The words of a holder that are named without a run-time index.
    pub fn named_words(&self, holder: Holder) -> impl Iterator<Item = usize> {
        let own =
            self.kinds.keys().filter(move |words| (words.holder, words.period) == (holder, 0));
        own.map(|words| words.first as usize)
    }
}

fn join(origins: &mut Origins, more: impl IntoIterator<Item = Origin>) {
    for origin in more {
        if origins.len() < MAX_ORIGINS && !origins.contains(&origin) {
            origins.push(origin);
        }
    }
}

struct Tracker<'a> {
    program: &'a Program,
    usage: Usage,
    registers: Registers,
}

impl Tracker<'_> {
    fn follow(&mut self, instruction: &Instruction) {
        let opcode = instruction.opcode.without_feedback();
        let mut passed: [Origins; 4] = Default::default();
        let mut nth = 0;
        for (position, (role, operand)) in instruction.roles().enumerate() {
            for index in (0..3).filter_map(|at| operand.relative(at)) {
                let origins = self.read(index, 0);
                self.note(&origins, Kind::Index);
            }
            let Role::Source(read_as) = role else { continue };
            let kind = use_of(instruction, nth, read_as, operand);
            for lane in self.program.lanes_used(instruction, position).lanes() {
                let origins = self.read(operand, lane);
                self.note(
                    &origins,
                    if kind == Kind::DoubleLow && lane % 2 == 1 { Kind::DoubleHigh } else { kind },
                );
                if opcode == Opcode::Breakc {
                    self.note(&origins, Kind::Count);
                }
                join(
                    &mut passed[lane],
                    origins.into_iter().filter_map(|origin| pass(opcode, kind, origin)),
                );
            }
            nth += 1;
        }

        let role = |wanted| instruction.roles().find(|&(role, _)| role == wanted).map(|(_, it)| it);
        if let Some(memory) = role(Role::Memory) {
            self.store(instruction, memory, &passed);
        }
        for (made, destination) in instruction.destinations() {
            for lane in destination.mask().lanes() {
                let mut origins = match role(Role::Resource) {
                    Some(resource) if matches!(opcode.family(), Family::Load | Family::Sample) => {
                        self.load(instruction, resource, resource.swizzle().get(lane))
                    }
                    _ => passed[lane].clone(),
                };
                match made {
                    ValueType::Float => origins.push(Origin::Made(Kind::Float)),
                    ValueType::Bits if instruction.saturate => {
                        origins.push(Origin::Made(Kind::Float))
                    }
                    ValueType::Int | ValueType::Uint if !is_selection(instruction) => {
                        origins.push(Origin::Made(Kind::Int))
                    }
                    _ => {}
                }
                let own = self
                    .registers
                    .entry((destination.kind, destination.index(0), lane))
                    .or_default();
                if destination.kind != OperandKind::IndexableTemp {
                    own.clear();
                }
                join(own, origins);
            }
        }
    }

    /// Gives a kind to the inputs among `origins`. Only a role reaches back through arithmetic.
    fn note(&mut self, origins: &Origins, kind: Kind) {
        for origin in origins {
            match (*origin, kind) {
                (Origin::Copy(words), _) | (Origin::Derived(words), Kind::Index | Kind::Count) => {
                    self.record(words, kind)
                }
                _ => {}
            }
        }
    }

    fn record(&mut self, words: Words, kind: Kind) {
        let known = self.usage.kinds.entry(words).or_default();
        *known = known.and(kind);
    }

    fn read(&self, operand: &Operand, lane: usize) -> Origins {
        let component = operand.swizzle().get(lane);
        let vector = |holder, at: usize| {
            let first = operand.index(at).wrapping_mul(4).wrapping_add(component as u32);
            let period = if operand.relative(at).is_some() { 4 } else { 0 };
            Origin::Copy(Words { holder, first, period })
        };
        match operand.kind {
            OperandKind::Input => vec![vector(Holder::Inputs, 0)],
            OperandKind::ConstantBuffer => {
                let row = 1 + usize::from(self.program.model.has_ranges());
                self.slot(operand)
                    .map(|(register, _)| vector(Holder::Slot(register), row))
                    .into_iter()
                    .collect()
            }
            kind => self
                .registers
                .get(&(kind, operand.index(0), component))
                .cloned()
                .unwrap_or_default(),
        }
    }

    fn load(&self, instruction: &Instruction, resource: &Operand, component: usize) -> Origins {
        if resource.kind == OperandKind::Shared {
            return self
                .registers
                .get(&(resource.kind, resource.index(0), 0))
                .cloned()
                .unwrap_or_default();
        }
        let filtered =
            (instruction.opcode.family() == Family::Sample).then_some(Origin::Made(Kind::Float));
        self.words(instruction, resource, component)
            .map(Origin::Copy)
            .into_iter()
            .chain(filtered)
            .collect()
    }

    fn store(&mut self, instruction: &Instruction, memory: &Operand, values: &[Origins; 4]) {
        if instruction.opcode == Opcode::ImmAtomicConsume {
            self.usage.consumed.extend(self.slot(memory).map(|(register, _)| register));
        } else if memory.kind == OperandKind::Shared {
            join(
                self.registers.entry((memory.kind, memory.index(0), 0)).or_default(),
                values.concat(),
            );
        } else if instruction.opcode.family() == Family::Atomic {
            let is_counter = instruction.opcode == Opcode::ImmAtomicAlloc;
            if let Some(words) = self.words(instruction, memory, 0).filter(|_| !is_counter) {
                self.record(words, Kind::Int);
            }
        } else {
            for lane in memory.mask().lanes() {
                let Some(words) = self.words(instruction, memory, lane) else { continue };
                for origin in &values[lane] {
                    if let Origin::Made(kind) = *origin {
                        self.record(words, kind);
                    }
                }
            }
        }
    }

    /// The words that one component of a load or a store may be.
    fn words(
        &self,
        instruction: &Instruction,
        operand: &Operand,
        component: usize,
    ) -> Option<Words> {
        let (register, layout) = self.slot(operand)?;
        let address =
            |nth, lane: usize| instruction.sources().nth(nth)?.1.immediate().map(|it| it[lane]);
        let offset = match layout? {
            Layout::Typed { .. } => Some(0),
            Layout::Raw => address(0, 0),
            Layout::Structured { .. } if instruction.opcode.family() == Family::Atomic => {
                address(0, 1)
            }
            Layout::Structured { .. } => address(1, 0),
        };
        let (first, period) = offset.map_or((0, 1), |offset| (offset / 4 + component as u32, 0));
        Some(Words { holder: Holder::Slot(register), first, period })
    }

    /// The first slot of the declaration that an operand names.
    fn slot(&self, operand: &Operand) -> Option<(Register, Option<Layout>)> {
        self.program.declarations().find_map(|declaration| {
            let (class, slots, layout) = match (declaration, operand.kind) {
                (Declaration::ConstantBuffer { slots, .. }, OperandKind::ConstantBuffer) => {
                    (RegisterClass::Constants, slots, None)
                }
                (Declaration::Resource { slots, layout }, OperandKind::Resource) => {
                    (RegisterClass::Resource, slots, Some(*layout))
                }
                (Declaration::Uav { slots, layout, .. }, OperandKind::Uav) => {
                    (RegisterClass::Unordered, slots, Some(*layout))
                }
                _ => return None,
            };
            let register = Register { class, space: slots.space, index: slots.first };
            (slots.id == operand.index(0)).then_some((register, layout))
        })
    }
}

/// Whether it is logic of the kind that FXC selects floats with, and takes their signs with.
fn is_selection(instruction: &Instruction) -> bool {
    let is_float = |mask: u32| {
        matches!(mask << 1, 0 | 0xFFFF_FFFE) || (1e-6..1e6).contains(&f32::from_bits(mask).abs())
    };
    let mut masks = instruction.sources().filter_map(|(_, it)| it.immediate()).flatten();
    matches!(instruction.opcode, Opcode::And | Opcode::Or | Opcode::Xor | Opcode::Not)
        && masks.all(is_float)
}

/// What an instruction takes its `nth` source for.
fn use_of(instruction: &Instruction, nth: usize, read_as: ValueType, operand: &Operand) -> Kind {
    let opcode = instruction.opcode;
    match (opcode, read_as) {
        (Opcode::F16tof32, _) => Kind::Halves,
        _ if is_selection(instruction) => Kind::Unknown,
        (_, ValueType::Float) => Kind::Float,
        (_, ValueType::Double) => Kind::DoubleLow,
        (_, ValueType::Condition) => Kind::Flag,
        (_, ValueType::Bits) if instruction.saturate || operand.negate || operand.absolute => {
            Kind::Float
        }
        (_, ValueType::Bits) => Kind::Unknown,
        _ if nth == 0
            && matches!(
                opcode.family(),
                Family::Load | Family::Store | Family::Atomic | Family::Query
            ) =>
        {
            Kind::Index
        }
        _ => Kind::Int,
    }
}

/// What an instruction's result keeps of the origin of a source that it takes for `kind`.
fn pass(opcode: Opcode, kind: Kind, origin: Origin) -> Option<Origin> {
    match (kind, origin) {
        (Kind::Unknown, _) => Some(origin),
        (Kind::Float, _) if matches!(opcode.family(), Family::Move | Family::Store) => {
            Some(Origin::Made(kind))
        }
        // The upper of two halves is shifted down, and the lower may be masked.
        (Kind::Int, Origin::Copy(_)) if matches!(opcode, Opcode::Ushr | Opcode::And) => {
            Some(origin)
        }
        (Kind::Int, Origin::Copy(words) | Origin::Derived(words)) => Some(Origin::Derived(words)),
        _ => None,
    }
}
