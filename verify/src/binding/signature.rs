//! Tells what a shader does with something that it reads or writes.
//!
//! Both sides run with one and the same value in all that is not bound yet, so they compute alike
//! whichever way it is bound. Then one of those gets another value. The values that this changes
//! are its signature, and what stands for it on the other side has nearly the same.

use d3d11::{Register, RegisterClass, Scalar, Semantic, Texel};
use ir::{
    Input, Lane, Memory, Op, Output, Program, Query, Sampling, TRUE, Value,
    eval::{Batch, Columns, Evaluator, Fetched, Lookup, World},
};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use shaders::{MemberScalar, ResourceKind, Shader, Varying};
use std::{
    array,
    hash::{BuildHasher, Hash},
    mem::discriminant,
};

/// Half of the trials have values below 1, and the others values that survive a conversion to integers.
const SCALES: [f32; 6] = [1.0, 1.0, 1.0, 4.0, 8.0, 16.0];
/// Generated words make poor loop counts, and a few turns tell enough.
const STEP_LIMIT: u64 = 4000;

/// The least thing that can be bound.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    /// The word at a byte offset of a constant buffer.
    Word(Register, u32),
    View(Register),
    /// A component, counted from the varying's own first.
    Input(Semantic, u32),
    Output(Semantic, u32),
}

/// Hashes of values, each with its trial.
pub type Signature = FxHashSet<u64>;

/// One side, as far as it is bound.
pub struct Side<'a> {
    shader: &'a Shader,
    program: &'a Program,
    inputs: FxHashMap<Lane, Atom>,
    outputs: FxHashMap<Lane, Atom>,
    /// What each atom stands for, if not for itself; `None` while that is not known.
    pub meanings: FxHashMap<Atom, Option<Atom>>,
}

struct Probe<'a> {
    side: &'a Side<'a>,
    /// The one atom that has another value.
    changed: Option<&'a Atom>,
}

impl<'a> Side<'a> {
    pub fn new(shader: &'a Shader) -> Option<Self> {
        let atoms = |varyings: &[Varying], atom: fn(Semantic, u32) -> Atom| {
            let of = |own: &Varying| {
                let lanes = own.lanes().zip(0..);
                Vec::from_iter(lanes.map(|(lane, nth)| (lane, atom(own.semantic.clone(), nth))))
            };
            varyings.iter().filter(|it| it.is_user()).flat_map(of).collect()
        };
        Some(Self {
            shader,
            program: shader.program().ok()?,
            inputs: atoms(&shader.interface().inputs, Atom::Input),
            outputs: atoms(&shader.interface().outputs, Atom::Output),
            meanings: FxHashMap::default(),
        })
    }

    /// The signature of each atom whose meaning is not known.
    pub fn signatures(&self) -> FxHashMap<&Atom, Signature> {
        let mut evaluator = Evaluator::new(self.program);
        // A texture may be read only in a branch that none of these few trials takes.
        evaluator.skip_nothing();
        evaluator.step_limit = STEP_LIMIT + self.program.nodes.len() as u64;
        let usual = Probe { side: self, changed: None }.values(&mut evaluator);
        let unknown = self.meanings.iter().filter(|it| it.1.is_none()).map(|it| it.0);
        let signature = |atom| {
            let mut values = Probe { side: self, changed: Some(atom) }.values(&mut evaluator);
            values.retain(|value| !usual.contains(value));
            (atom, values)
        };
        unknown.map(signature).collect()
    }
}

/// From 0 for signatures that share nothing, to 1 for the same.
pub fn likeness(a: &Signature, b: &Signature) -> f64 {
    let shared = a.intersection(b).count();
    shared as f64 / (a.len() + b.len() - shared).max(1) as f64
}

impl Probe<'_> {
    /// All that is computed. What is written also counts together with where it goes.
    fn values(&self, evaluator: &mut Evaluator) -> Signature {
        let (program, mut values) = (self.side.program, Signature::default());
        let mut note = |place: u64, words: &[u32]| {
            values.extend(words.iter().enumerate().map(|(at, &it)| hash((place, at, coarse(it)))));
        };
        let batch = Batch { trials: SCALES.len(), teams: 1, team: 1 };
        evaluator.run(batch, self, &mut |value: Value, columns: &mut Columns| {
            let node = &program[value];
            match node.op.writes() {
                Some(Memory::View(view)) => {
                    let place = self.seed(&Atom::View(view));
                    node.operands.iter().skip(1).for_each(|&it| note(place, columns.words(it)));
                }
                None if !matches!(node.op, Op::Initial(_)) => note(0, columns.words(value)),
                _ => {}
            }
        });
        for (output, &(value, _)) in &program.outputs {
            let place = match output {
                Output::Memory(_) => continue,
                Output::Varying(lane) => self.side.outputs.get(lane).map_or(0, |it| self.seed(it)),
                _ => hash(output),
            };
            note(place, evaluator.columns().words(value));
        }
        values
    }

    fn seed(&self, atom: &Atom) -> u64 {
        match self.side.meanings.get(atom) {
            None => hash(atom),
            Some(Some(meaning)) => hash(meaning),
            Some(None) => hash((discriminant(atom), self.changed == Some(atom))),
        }
    }

    fn texel(&self, lane: usize, view: Register, at: impl Hash) -> Texel {
        let seed = hash((self.seed(&Atom::View(view)), at));
        let is_float = self.side.shader.interface().resource(view).is_none_or(|it| match it.kind {
            ResourceKind::Texture { scalar, .. } | ResourceKind::Typed(scalar) => {
                scalar == Scalar::Float
            }
            _ => it.members.iter().all(|it| it.scalar == MemberScalar::Float),
        });
        array::from_fn(|channel| match is_float {
            true => fraction((seed, lane, channel)).to_bits(),
            false => hash((seed, lane, channel)) as u32 % 64,
        })
    }
}

impl World for Probe<'_> {
    fn input(&self, lane: usize, input: Input, _: &[u32]) -> u32 {
        match input {
            Input::Varying(own, _) => {
                self.side.inputs.get(&own).map_or(0, |atom| number(self.seed(atom), lane))
            }
            Input::Position(_) | Input::ClipDistance(_) | Input::CullDistance(_) => {
                number(hash(input), lane)
            }
            Input::IsFrontFace => TRUE,
            Input::BaseVertex | Input::BaseInstance => 0,
            _ => hash((input, lane)) as u32 % 4,
        }
    }

    fn word(&self, lane: usize, memory: Memory, index: u32) -> Option<u32> {
        Some(match memory {
            Memory::View(buffer) if buffer.class == RegisterClass::Constants => {
                number(self.seed(&Atom::Word(buffer, index.wrapping_mul(4))), lane)
            }
            // A port may have an array where the original has a typed buffer.
            Memory::View(view) => {
                let stride = match self.side.shader.interface().resource(view).map(|it| it.kind) {
                    Some(ResourceKind::Structured { stride, .. }) => (stride / 4).max(1),
                    _ => 1,
                };
                let (element, word) = (index / stride, index % stride);
                Probe::texel(self, lane, view, [element, word / 4])[word as usize % 4]
            }
            Memory::Counter(_) | Memory::Shared(_) => 0,
        })
    }

    fn texel(&self, lane: usize, view: Register, address: &[u32]) -> Fetched {
        // A `t#` has a mip in its address, where a `u#` that holds the same has none.
        let at = [0, 1].map(|axis| address.get(axis).copied().unwrap_or(0));
        Fetched { texel: Probe::texel(self, lane, view, at), is_inside: true }
    }

    fn stored(&self, _: Register, texel: Texel) -> Texel {
        texel
    }

    /// It is smooth, so that rounding in the coordinates changes little.
    fn sample(&self, lane: usize, sampling: Sampling, lookup: &Lookup) -> Texel {
        let terms =
            lookup.coordinates.iter().chain(&lookup.reference).zip([1.0, 1.3, 1.7, 2.3, 2.9]);
        let angle: f32 =
            terms.map(|(it, weight)| it.atan() * weight).filter(|it| it.is_finite()).sum();
        let phases = Probe::texel(self, lane, sampling.texture, lookup.offset).map(f32::from_bits);
        phases.map(|phase| (0.5 + 0.4 * (angle + 6.0 * phase).sin()).to_bits())
    }

    fn query(&self, _: usize, view: Register, query: Query, _: u32) -> u32 {
        16 + hash((self.seed(&Atom::View(view)), query)) as u32 % 64
    }
}

fn hash(value: impl Hash) -> u64 {
    let once = FxBuildHasher.hash_one(value);
    FxBuildHasher.hash_one(once ^ once >> 29)
}

fn fraction(key: impl Hash) -> f32 {
    0.1 + (hash(key) % (1 << 20)) as f32 * (0.9 / (1 << 20) as f32)
}

fn number(seed: u64, lane: usize) -> u32 {
    (fraction((seed, lane)) * SCALES[lane]).to_bits()
}

/// A float without its sign and its last bits, in which compilers differ. An integer stays whole.
fn coarse(word: u32) -> u32 {
    if f32::from_bits(word).is_normal() { (word << 1).wrapping_add(1 << 11) >> 12 } else { word }
}
