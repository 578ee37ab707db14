//! Makes inputs at random, from a seed.

use super::{Distribution, Inputs, Knob, distribution::IntDistribution};
use crate::pair::plan::{InputBlock, Kind, Plan, Role};
use d3d11::Stage;
use half::f16;
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use std::collections::BTreeSet;

pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

/// NaN, the infinities, and denormals.
const SPECIAL: [u32; 6] =
    [0x7FC0_0000, 0x7F80_0000, 0xFF80_0000, 0x0000_0001, 0x007F_FFFF, 0x8040_0000];

const LARGEST_BLENDED: f32 = 300.0;

pub struct Generator<'a> {
    plan: &'a Plan,
    pub rng: Rng,
    /// The constants of either side that look like floats.
    floats: Vec<f32>,
    ints: Vec<u32>,
    made: usize,
}

/// The distributions of a trial, or of one of its sources.
#[derive(Clone, Copy)]
struct Distributions(Distribution, IntDistribution);

impl<'a> Generator<'a> {
    /// `constants` are the words that the shaders hold, which tell of their thresholds.
    pub fn new(plan: &'a Plan, constants: &BTreeSet<u32>, seed: u64) -> Self {
        let floats = constants.iter().map(|&bits| f32::from_bits(bits));
        let is_likely = |float: &f32| (1e-20..1e20).contains(&float.abs());
        Self {
            plan,
            rng: Rng::seed_from_u64(seed),
            floats: floats.clone().filter(is_likely).collect(),
            ints: floats
                .filter(|it| !is_likely(it) || it.to_bits() << 16 != 0)
                .map(f32::to_bits)
                .collect(),
            made: 0,
        }
    }

    /// Inputs in the next distribution.
    pub fn next(&mut self) -> Inputs {
        self.in_distribution(Distribution::CYCLE[self.made % Distribution::CYCLE.len()])
    }

    pub fn in_distribution(&mut self, distribution: Distribution) -> Inputs {
        let distributions = Distributions(
            distribution,
            IntDistribution::CYCLE[self.made % IntDistribution::CYCLE.len()],
        );
        let is_blended = self.made / Distribution::CYCLE.len() % 2 == 1;
        self.made += 1;
        let plan = self.plan;
        let fill = |source| {
            let distributions = if is_blended && self.rng.random_bool(0.3) {
                self.any_distributions()
            } else {
                distributions
            };
            self.fill(source, distributions).into()
        };
        let inputs = Inputs { sources: plan.sources.iter().map(fill).collect() }.near_an_edge(plan);
        if self.rng.random() { inputs.levelled(self.plan) } else { inputs }
    }

    /// Ordinary inputs, but for a few floats that are NaN, infinite or denormal.
    pub fn special(&mut self) -> Option<Inputs> {
        let plan = self.plan;
        let floats = plan
            .named
            .iter()
            .copied()
            .filter(|&knob| plan.is_free(knob) && plan.kind(knob) == Kind::Float);
        let floats: Vec<_> = floats.collect();
        let (mut inputs, special) =
            (self.in_distribution(Distribution::Unit), SPECIAL[self.made % SPECIAL.len()]);
        // Knobs take turns, so that each of a few meets every special value.
        let turn = (self.made / SPECIAL.len()).checked_rem(floats.len())?;
        inputs = inputs.with(plan, floats[turn], special);
        for _ in 0..floats.len() / 4 {
            inputs = inputs.with(plan, *floats.choose(&mut self.rng)?, special);
        }
        Some(inputs)
    }

    /// The inputs with one knob set anew, or moved by any amount.
    pub fn varied(&mut self, inputs: &Inputs, knob: Knob) -> Inputs {
        let kind = self.plan.kind(knob);
        let (choice, distributions) = (self.rng.random_range(0..8), self.any_distributions());
        if choice < 3 || !kind.is_float() {
            let step = if self.rng.random() { 1 } else { -1 };
            let bits = if choice == 7 {
                inputs.get(knob).wrapping_add_signed(step)
            } else if kind.is_float() && self.rng.random_bool(0.1) {
                // A float that is converted to an integer sets its high bits only up here.
                self.rng.random_range(14f32..32.0).exp2().to_bits()
            } else {
                self.word(kind, distributions)
            };
            return if kind.admits(bits) {
                inputs.with(self.plan, knob, bits)
            } else {
                inputs.clone()
            };
        }
        let sign = if self.rng.random() { 1.0 } else { -1.0 };
        let factor = match choice {
            3 => 0.0,
            4 => -1.0,
            5 => 1.0 + sign * self.rng.random_range(-19f32..0.0).exp2(),
            _ => (sign * self.rng.random_range(1..8) as f32).exp2(),
        };
        let scale = |_, bits| {
            Some((f32::from_bits(bits) * factor + 0.0).to_bits())
                .filter(|&it| kind.admits(it))
                .unwrap_or(bits)
        };
        inputs.with_each(self.plan, &[knob], scale)
    }

    /// A word of a kind, in any distribution.
    pub fn any_word(&mut self, kind: Kind) -> u32 {
        let distributions = self.any_distributions();
        self.word(kind, distributions)
    }

    fn any_distributions(&mut self) -> Distributions {
        let rng = &mut self.rng;
        Distributions(
            Distribution::CYCLE[rng.random_range(..Distribution::CYCLE.len())],
            IntDistribution::CYCLE[rng.random_range(..IntDistribution::CYCLE.len())],
        )
    }

    fn fill(&mut self, source: &InputBlock, distributions: Distributions) -> Vec<u32> {
        let mut words: Vec<_> =
            source.kinds.iter().map(|&kind| self.word(kind, distributions)).collect();
        let is_triangle =
            matches!((source.role, self.plan.stage), (Role::Attributes, Stage::Pixel));
        // Inputs that vary little magnify a texture, and keep to one side of most thresholds.
        let reach = match self.rng.random_range(0..8) {
            0 => Some(0.0),
            1 if !matches!(source.role, Role::Buffer { .. }) => Some(0.0),
            2 | 3 if is_triangle => Some(0.125),
            4 if is_triangle => Some(1.0),
            _ => None,
        };
        for column in
            (0..source.kinds.len()).cycle().take(source.kinds.len() * (source.records - 1))
        {
            let (kind, first) = (source.kinds[column], words[column]);
            words.push(match reach {
                Some(0.0) => first,
                Some(reach) if kind == Kind::Float => (f32::from_bits(first)
                    + reach * self.rng.random_range(-32..=32) as f32 / 32.0)
                    .to_bits(),
                _ => self.word(kind, distributions),
            });
        }
        // Blending a huge value with ordinary ones leaves nothing of them but rounding.
        if reach != Some(0.0) && (is_triangle || matches!(source.role, Role::Texture { .. })) {
            let floats = words
                .iter_mut()
                .zip(source.kinds.iter().cycle())
                .filter(|(_, kind)| **kind == Kind::Float);
            floats.for_each(|(word, _)| {
                *word = f32::from_bits(*word).clamp(-LARGEST_BLENDED, LARGEST_BLENDED).to_bits()
            });
        }
        source.confine(&mut words);
        words
    }

    fn word(&mut self, kind: Kind, Distributions(distribution, ints): Distributions) -> u32 {
        let Self { rng, floats, .. } = self;
        let float = |rng: &mut Rng| distribution.float(rng, floats);
        let is_wild = ints == IntDistribution::Edgy;
        let fills_doubles =
            matches!(distribution, Distribution::Unit | Distribution::Signed | Distribution::Wide);
        let bits = match kind {
            Kind::Mixed if ints == IntDistribution::Small => ints.int(rng, &self.ints),
            Kind::Unknown | Kind::Float | Kind::Mixed => float(rng).to_bits(),
            Kind::Flag if !is_wild => rng.random_range(0..=1),
            Kind::Size => 0,
            Kind::Index | Kind::Count if matches!(ints, IntDistribution::UpTo(_)) => {
                rng.random_range(0..=20)
            }
            Kind::Index | Kind::Count if !is_wild && ints != IntDistribution::Tiny => {
                IntDistribution::Small.int(rng, &[])
            }
            Kind::Int if rng.random_bool(0.15) => IntDistribution::CYCLE
                [rng.random_range(..IntDistribution::CYCLE.len())]
            .int(rng, &self.ints),
            Kind::Flag | Kind::Index | Kind::Count | Kind::Int => ints.int(rng, &self.ints),
            Kind::Halves => {
                let [low, high] =
                    [(); 2].map(|()| f16::from_f32(float(rng).clamp(-65504.0, 65504.0)).to_bits());
                u32::from(high) << 16 | u32::from(low)
            }
            Kind::DoubleLow if fills_doubles => rng.random(),
            Kind::DoubleLow => 0,
            Kind::DoubleHigh => {
                // A zero would be a denormal with its low word.
                let value = Some(float(rng)).filter(|&it| it != 0.0 || !fills_doubles);
                (f64::from(value.unwrap_or(1.0)).to_bits() >> 32) as u32
            }
            // Large terms make large draws, so most are small.
            Kind::Below(bound) => {
                let most = [1, 2, 4, 16, bound, if bound < 32 { bound } else { 2 }]
                    [rng.random_range(..6usize)];
                rng.random_range(..most.min(bound))
            }
            Kind::Fraction => Some(float(rng).abs())
                .filter(|&it| it <= 1.0)
                .unwrap_or_else(|| rng.random())
                .to_bits(),
            Kind::Positive => rng.random_range(-2f32..3.0).exp2().to_bits(),
        };
        if kind == Kind::Mixed || kind.admits(bits) { bits } else { 0 }
    }
}
