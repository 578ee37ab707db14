//! The values of one variable: listed, sampled, and ordered by simplicity.

use casefile::{Component, Domain, Encoding};
use rand::{Rng, RngExt};
use std::collections::BTreeSet;

/// The values of a domain in a fixed order. A value is its bits; its place is its index.
#[derive(Clone, Debug)]
pub struct Axis {
    pub component: Component,
    values: Values,
    /// The ends of the domain, and the format's special values within it.
    landmarks: Vec<u64>,
    /// The values at and beside the shaders' constants, where a comparison may turn.
    thresholds: Vec<u64>,
    /// The first value and the last, as numbers.
    ends: [f64; 2],
}

#[derive(Clone, Debug)]
enum Values {
    Bits,
    /// In rising order.
    List(Vec<u64>),
    Ranks {
        low: i128,
        high: i128,
        log: bool,
    },
}

/// One random value in this many is a landmark, and as many of the others are a threshold.
const LANDMARK_ODDS: u32 = 8;

impl Axis {
    pub fn new(component: Component, domain: &Domain) -> Self {
        let list = |mut values: Vec<u64>| {
            values.sort_by_key(|&bits| rank(component, bits));
            values.dedup();
            Values::List(values)
        };
        let values = match *domain {
            Domain::All => Values::Bits,
            Domain::Special => list(specials(component)),
            Domain::Set(ref values) => list(values.clone()),
            Domain::Interval { min, max, log } => {
                // Both zeros lie between two zeros, whichever way round they are written.
                let ends = [rank(component, min), rank(component, max)];
                Values::Ranks { low: ends[0].min(ends[1]), high: ends[0].max(ends[1]), log }
            }
        };
        let (landmarks, thresholds, ends) = Default::default();
        let mut axis = Self { component, values, landmarks, thresholds, ends };
        let ends = [axis.nth(0), axis.nth(axis.last())];
        let inside = specials(component).into_iter().filter(|&bits| axis.place(bits).is_some());
        axis.landmarks = inside.chain(ends).collect();
        axis.ends = ends.map(|bits| component.decode(bits));
        axis
    }

    /// Aims an interval's samples at these words too, each read as a float and as an integer.
    pub fn with_thresholds(mut self, constants: &BTreeSet<u32>) -> Self {
        let readings = constants.iter().filter(|_| self.is_interval()).flat_map(|&word| {
            let float = Some(f32::from_bits(word)).filter(|float| float.is_normal());
            [float.map(f64::from), Some(word.cast_signed().into())].into_iter().flatten()
        });
        let signed = readings.flat_map(|value| [value, -value]);
        let places = signed.filter_map(|value| self.place(self.component.encode(value)?));
        let near = places.flat_map(|place| place.saturating_sub(1)..=self.last().min(place + 1));
        self.thresholds = BTreeSet::from_iter(near).into_iter().map(|it| self.nth(it)).collect();
        self
    }

    /// The place of the last value.
    pub fn last(&self) -> u64 {
        match &self.values {
            Values::Bits => mask(self.component),
            Values::List(values) => values.len() as u64 - 1,
            Values::Ranks { low, high, .. } => (high - low) as u64,
        }
    }

    pub fn is_interval(&self) -> bool {
        matches!(self.values, Values::Ranks { .. })
    }

    pub fn nth(&self, place: u64) -> u64 {
        match &self.values {
            Values::Bits => place,
            Values::List(values) => values[place as usize],
            Values::Ranks { low, .. } => unrank(self.component, low + i128::from(place)),
        }
    }

    /// The place of a value, if it is in the domain.
    pub fn place(&self, bits: u64) -> Option<u64> {
        match &self.values {
            Values::Bits => Some(bits),
            Values::List(values) => values.iter().position(|&it| it == bits).map(|it| it as u64),
            &Values::Ranks { low, high, .. } => {
                let rank = rank(self.component, bits);
                (low..=high).contains(&rank).then(|| (rank - low) as u64)
            }
        }
    }

    /// The value of the domain that is nearest to some bits, which may be too many for its format.
    pub fn nearest(&self, bits: u64) -> u64 {
        let bits = bits.min(mask(self.component));
        let wanted = rank(self.component, bits);
        match &self.values {
            Values::Bits => bits,
            Values::List(values) => {
                let distance = |&it: &u64| rank(self.component, it).abs_diff(wanted);
                values.iter().copied().min_by_key(distance).unwrap_or(bits)
            }
            &Values::Ranks { low, high, .. } => unrank(self.component, wanted.clamp(low, high)),
        }
    }

    pub fn random(&self, rng: &mut impl Rng) -> u64 {
        if rng.random_ratio(1, LANDMARK_ODDS) {
            self.landmarks[rng.random_range(0..self.landmarks.len())]
        } else if !self.thresholds.is_empty() && rng.random_ratio(1, LANDMARK_ODDS) {
            self.thresholds[rng.random_range(0..self.thresholds.len())]
        } else if self.is_interval() {
            self.nth(self.place_at(rng.random()))
        } else {
            self.nth(rng.random_range(0..=self.last()))
        }
    }

    /// The places of the landmarks, the thresholds and `count` evenly spread values, in order.
    pub fn probes(&self, count: u32) -> Vec<u64> {
        let spread = (1..=count).map(|step| self.place_at(f64::from(step) / f64::from(count + 1)));
        let aimed = self.landmarks.iter().chain(&self.thresholds);
        let mut places: Vec<_> = spread.chain(aimed.filter_map(|&bits| self.place(bits))).collect();
        places.sort_unstable();
        places.dedup();
        places
    }

    /// The place that lies this part of the way along an interval, on its own scale.
    fn place_at(&self, part: f64) -> u64 {
        let [min, max] = self.ends;
        let value = match self.values {
            Values::Ranks { log: true, .. } => min * (max / min).powf(part),
            _ => min * (1.0 - part) + max * part,
        };
        let is_whole = matches!(self.component.encoding, Encoding::Uint | Encoding::Sint);
        let bits = self.component.encode(if is_whole { value.round() } else { value });
        // An infinite end leaves no scale but that of the bits.
        let by_value = bits.and_then(|bits| self.place(bits)).filter(|_| value.is_finite());
        by_value.unwrap_or(((self.last() as f64 * part) as u64).min(self.last()))
    }

    /// How many values lie between this one and the simplest, if it is in the domain.
    pub fn complexity(&self, bits: u64) -> Option<u64> {
        self.place(bits)?;
        Some(match &self.values {
            Values::List(values) => {
                self.by_size(values).iter().position(|&it| it == bits).unwrap_or(0) as u64
            }
            _ => rank(self.component, bits).abs_diff(self.simplest()) as u64,
        })
    }

    /// The value of this complexity, on the way from the simplest to `bits`.
    pub fn simplified(&self, bits: u64, complexity: u64) -> u64 {
        if let Values::List(values) = &self.values {
            return self.by_size(values)[complexity as usize];
        }
        let way = (rank(self.component, bits) - self.simplest()).signum();
        unrank(self.component, self.simplest() + way * i128::from(complexity))
    }

    fn simplest(&self) -> i128 {
        match self.values {
            Values::Ranks { low, high, .. } => 0.clamp(low, high),
            _ => 0,
        }
    }

    fn by_size(&self, values: &[u64]) -> Vec<u64> {
        let mut values = values.to_vec();
        values.sort_by_key(|&bits| rank(self.component, bits).abs());
        values
    }
}

fn mask(component: Component) -> u64 {
    u64::MAX >> (64 - component.bits)
}

/// The sign bit, or 0 if there is none.
fn sign(component: Component) -> u64 {
    let signed = match component.encoding {
        Encoding::Float => component.bits >= 16,
        Encoding::Snorm | Encoding::Sint => true,
        Encoding::Unorm | Encoding::Uint => false,
    };
    u64::from(signed) << (component.bits - 1)
}

/// Numbers the values of a format in rising order, with +0 at 0.
fn rank(component: Component, bits: u64) -> i128 {
    let sign = sign(component);
    match (bits & sign != 0, component.encoding) {
        (false, _) => bits.into(),
        (true, Encoding::Float) => -1 - i128::from(bits ^ sign),
        (true, _) => i128::from(bits) - 2 * i128::from(sign),
    }
}

fn unrank(component: Component, rank: i128) -> u64 {
    match (rank < 0, component.encoding) {
        (true, Encoding::Float) => (-1 - rank) as u64 | sign(component),
        _ => rank as u64 & mask(component),
    }
}

/// Zeros, ones and their neighbours, and the extremes of the format.
fn specials(component: Component) -> Vec<u64> {
    let (mask, sign) = (mask(component), sign(component));
    let round = [0.0, 0.5, 1.0, 2.0].into_iter().filter_map(|value| component.encode(value));
    let near = |bits: u64| [bits.saturating_sub(1), bits, bits.saturating_add(1)];
    if component.encoding != Encoding::Float {
        let top = mask / 2;
        let values = round.chain([top, top + 1, mask]).flat_map(near);
        return values.filter(|&bits| bits <= mask).collect();
    }
    let exponent_bits = match component.bits {
        64 => 11,
        32 => 8,
        _ => 5,
    };
    let least_normal = 1 << (component.bits - exponent_bits - u32::from(sign != 0));
    let infinity = (mask ^ sign) & !(least_normal - 1);
    let extremes =
        [least_normal - 1, least_normal, infinity - 1, infinity, infinity | least_normal >> 1];
    round.flat_map(near).chain(extremes).flat_map(|bits| [bits, bits | sign]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::SeedableRng;

    const HALF: Component = Component { first_bit: 0, bits: 16, encoding: Encoding::Float };
    const BYTE: Component = Component { first_bit: 0, bits: 8, encoding: Encoding::Sint };

    fn values(axis: &Axis) -> Vec<u64> {
        (0..=axis.last()).map(|place| axis.nth(place)).collect()
    }

    #[test]
    fn an_interval_lists_every_value_in_rising_order() {
        let halves = Axis::new(HALF, &Domain::Interval { min: 0x8002, max: 1, log: false });
        assert_eq!(values(&halves), [0x8002, 0x8001, 0x8000, 0, 1]);
        let bytes = Axis::new(BYTE, &Domain::Interval { min: 0xFE, max: 1, log: false });
        assert_eq!(values(&bytes), [0xFE, 0xFF, 0, 1]);
    }

    #[test]
    fn special_values_hold_the_extremes_of_the_format() {
        let halves = values(&Axis::new(HALF, &Domain::Special));
        for bits in [0x8000, 0x0001, 0x03FF, 0x0400, 0x3C01, 0xBC00, 0x7BFF, 0xFC00, 0x7E00] {
            assert!(halves.contains(&bits), "{bits:#x}");
        }
        let bytes = values(&Axis::new(BYTE, &Domain::Special));
        assert!([0x80, 0xFF, 0, 0x7F].iter().all(|bits| bytes.contains(bits)));
    }

    #[test]
    fn samples_follow_the_scale_of_their_interval() {
        // From 1 to 1024, half of a logarithmic sample lies under 32, and a thirtieth of a linear one.
        for (log, expected) in [(true, 450..600), (false, 50..200)] {
            let axis = Axis::new(HALF, &Domain::Interval { min: 0x3C00, max: 0x6400, log });
            let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
            let sample: Vec<_> = (0..1000).map(|_| HALF.decode(axis.random(&mut rng))).collect();
            assert!(sample.iter().all(|value| (1.0..=1024.0).contains(value)));
            let low = sample.iter().filter(|&&value| value < 32.0).count();
            assert!(expected.contains(&low), "{low}");
        }
    }

    #[test]
    fn values_simplify_toward_zero_without_leaving_the_domain() {
        let negative = Axis::new(HALF, &Domain::Interval { min: 0xC000, max: 0xBC00, log: false });
        assert_eq!(negative.complexity(0xBC05), Some(5));
        assert_eq!(negative.complexity(0), None);
        assert_eq!(negative.simplified(0xBC05, 1), 0xBC01);
    }
}
