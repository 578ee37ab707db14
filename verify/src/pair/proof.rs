//! Tries to prove two bare shaders equal, before anything is run.

use super::{
    Error, Options, caveats,
    plan::{self, Place, Plan},
};
use crate::{
    assignment::{Assignment, Cell},
    judge,
    report::{ProofReport, ProofSide, RunReport},
    verdict::{Evidence, Matched, decide},
};
use analysis::prove::{self, Proof};
use d3d11::{RegisterClass, Scalar, Shape, Stage};
use ir::{Access, Builder, Input, Layout, Memory, Op, Program, Value};
use shaders::{Names, Pin, Shader};
use std::{collections::BTreeMap, sync::Arc};

/// What came of matching the code of two shaders.
pub enum Attempt {
    /// They are the same program, so there was nothing to analyse.
    Identical,
    /// One of them cannot be analysed, or they differ in a way that their programs do not show.
    Impossible(ir::Error),
    Made(Box<Made>),
}

pub struct Made {
    /// With the pinned inputs in them.
    pub programs: [Program; 2],
    pub proof: Proof,
    /// The programs before any pin was folded into them, which round wherever the shaders do.
    pub unpinned: Option<[Program; 2]>,
}

impl Attempt {
    pub fn new(sides: &[Arc<Shader>; 2], options: &Options) -> Self {
        match sides[0].is_same_program(&sides[1]) {
            true => Self::Identical,
            false => {
                let arrays = arrays(sides, options);
                Self::of_programs(|it| shaders::programs_with_arrays(it, &arrays), sides, options)
            }
        }
    }

    /// For sides that cannot be proved, the places that would be open if only their programs counted.
    pub fn to_test(sides: &[Arc<Shader>; 2], options: &Options) -> Self {
        Self::of_programs(shaders::programs_to_test, sides, options)
    }

    fn of_programs(
        read: impl Fn([&Shader; 2]) -> Result<[Program; 2], ir::Error>,
        sides: &[Arc<Shader>; 2],
        options: &Options,
    ) -> Self {
        let limits = options.limits_of(sides).ok().filter(|_| !options.limits.is_empty());
        let sides = sides.each_ref().map(|it| &**it);
        let mut programs = match read(sides) {
            Ok(programs) => programs,
            Err(error) => return Self::Impossible(error),
        };
        let has_pins = !options.pins.is_empty();
        let unpinned = has_pins.then(|| programs.clone());
        if has_pins {
            programs = programs.map(|program| pinned(&program, sides, &options.pins));
        }
        if let Some(limits) = limits {
            programs = programs.map(|program| limits.restrict(&program, sides[0]));
        }
        let terms = prove::Options {
            strict: options.policy.strict,
            has_pins,
            ..prove::Options::of(sides, programs.each_ref())
        };
        let proof = prove::prove(programs.each_ref(), &terms);
        Self::Made(Box::new(Made { programs, proof, unpinned }))
    }

    /// Those of both programs.
    pub fn nodes(&self) -> usize {
        let Self::Made(made) = self else { return 0 };
        made.programs.iter().map(|it| it.nodes.len()).sum()
    }

    pub fn matched(&self) -> Matched {
        match self {
            Self::Identical => Matched::Wholly,
            Self::Made(made) if made.proof.is_complete() => Matched::Wholly,
            _ => Matched::Partly,
        }
    }

    /// The result of the stage, if a device could add nothing to it: not even rounding can differ,
    /// the code raises no doubt, and the user asks for nothing that has to be drawn.
    pub fn settle(
        &self,
        sides: &[Arc<Shader>; 2],
        options: &Options,
    ) -> Result<Option<RunReport>, Error> {
        let is_exact = match self {
            Self::Identical => true,
            Self::Impossible(_) => false,
            Self::Made(made) => made.proof.is_complete() && made.proof.is_congruent,
        };
        let stage = sides[0].stage();
        let is_settled = is_exact
            && !(options.pictures || options.mutants)
            && matches!(stage, Stage::Vertex | Stage::Pixel | Stage::Compute)
            && plan::misfits(&sides[0], &sides[1]).is_empty()
            && caveats::of_declarations(sides).next().is_none()
            && sides.iter().all(|side| judge::unstated_input(side).is_none());
        if !is_settled {
            return Ok(None);
        }
        // A pin that cannot be used is an error, whether or not the proof needs it.
        if !options.pins.is_empty() {
            Plan::new(sides.clone(), &options.pins)?;
        }
        let evidence = Evidence { matched: Matched::Wholly, ..Evidence::default() };
        Ok(Some(RunReport::new(format!("the {stage} shader"), decide(evidence, &options.policy))))
    }

    /// Its open places are in the order of the proof's.
    pub fn report(&self, sides: &[Arc<Shader>; 2], options: &Options) -> ProofReport {
        let (programs, proof) = match self {
            Self::Identical => return ProofReport::identical(&sides[1]),
            Self::Impossible(error) => return ProofReport::impossible(&sides[1], error),
            Self::Made(made) => (&made.programs, &made.proof),
        };
        let names = Names::of_pair(sides.each_ref().map(|it| &**it));
        let side =
            |at: usize| ProofSide { shader: &sides[at], program: &programs[at], names: &names[at] };
        let mut report = ProofReport::new(&[0, 1].map(side), proof, options.pictures);
        if !options.pins.is_empty() {
            let pins = Vec::from_iter(options.pins.iter().map(|pin| pin.target.as_str()));
            report.assumptions.push(format!("These keep their set values: {}.", pins.join(", ")));
        }
        let formats = arrays(sides, options).into_iter();
        report.assumptions.extend(formats.map(|(view, format)| format!("{view} holds {format}.")));
        report
    }
}

fn arrays(sides: &[Arc<Shader>; 2], options: &Options) -> shaders::Arrays {
    plan::arrays(sides, &options.limits_of(sides).unwrap_or_default().views)
}

/// A pin that this leaves out only asks more of the proof. The plan refuses those that are wrong.
fn pinned(program: &Program, sides: [&Shader; 2], pins: &[Assignment]) -> Program {
    let (mut words, mut terms) = (BTreeMap::new(), BTreeMap::new());
    for pin in pins {
        if let Ok(place) = pin.target.parse() {
            terms.extend(term(place, pin));
            continue;
        }
        let cells = sides.iter().find_map(|side| pin.resolve(side.interface()).ok());
        words.extend(cells.into_iter().flatten().map(|(cell, bits)| match cell {
            Cell::Word(register, offset) => (Pin::Constant(register, offset), bits),
            Cell::Input(semantic, lane) => (Pin::Input(semantic, lane), bits),
        }));
    }
    shaders::pinned(program, sides, &words).rewrite(|builder, op, operands| {
        let bits = match op {
            Op::Input(input) => *terms.get(&input)?,
            Op::Channel(channel) => texel(builder, operands[0], channel.into(), &words)?,
            _ => return None,
        };
        Some(builder.word(bits))
    })
}

/// What a load from a texture gives, if pins settle it. A pin of the first texel stands for all, and
/// a load outside gives zero, so a channel that is pinned to zero is zero at any address.
fn texel(builder: &Builder, load: Value, channel: u32, words: &BTreeMap<Pin, u32>) -> Option<u32> {
    let node = &builder[load];
    let Op::Load(Access { memory: Memory::View(register), layout: Layout::Texels(shape) }) =
        node.op
    else {
        return None;
    };
    if register.class == RegisterClass::Unordered {
        return None;
    }
    let pinned = |x: u32| words.get(&Pin::Constant(register, x.checked_mul(16)? + channel * 4));
    let address = Vec::from_iter(node.operands[1..].iter().map(|&it| builder.literal(it)));
    if let (Shape::D1, &[Some(x), Some(0)]) = (shape, &address[..])
        && let Some(&bits) = pinned(x)
    {
        return Some(bits);
    }
    let is_own = |pin: &Pin| matches!(*pin, Pin::Constant(of, at) if of == register && at % 16 == channel * 4);
    let is_zero = pinned(0).is_some() && words.iter().all(|(pin, &bits)| bits == 0 || !is_own(pin));
    is_zero.then_some(0)
}

/// The input that a term of the draw or dispatch is, and its bits.
fn term(place: Place, pin: &Assignment) -> Option<(Input, u32)> {
    let value = pin.numbers.first()?.bits(Scalar::Uint)?;
    Some(match place {
        Place::BaseVertex => (Input::BaseVertex, value),
        Place::BaseInstance => (Input::BaseInstance, value),
        Place::BackFacing => (Input::IsFrontFace, if value == 0 { ir::TRUE } else { 0 }),
        _ => return None,
    })
}
