//! Everything that a sweep varies, and the trials that it makes of it.

use super::{Error, Setting, axis::Axis};
use casefile::{Case, Overrides, Place, Side, Sweep};
use d3d11::Bytes;
use rand::{Rng, RngExt, SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use std::{
    collections::BTreeSet,
    ops::{Range, RangeInclusive},
};

/// One trial: the records of each [`Store`].
pub type Point = Vec<Vec<u8>>;

/// A buffer that varies, or a component of a named value, which counts as one record of one float.
#[derive(Debug)]
pub struct Store {
    pub name: String,
    /// The component of a named value; `None` for a buffer.
    component: Option<usize>,
    pub stride: usize,
}

#[derive(Debug)]
pub struct Dimension {
    pub name: String,
    pub axis: Axis,
    pub store: usize,
    /// The one record that it lives in, if one was named.
    pub record: Option<usize>,
}

#[derive(Debug)]
pub struct Space {
    pub stores: Vec<Store>,
    pub dimensions: Vec<Dimension>,
    /// The run's own values.
    pub base: Point,
    pub together: bool,
    pub records: Option<RangeInclusive<usize>>,
    shuffle: bool,
}

/// Some trials of a space.
#[derive(Clone, Debug)]
pub enum TrialSet {
    /// One variable at these places of its axis, in every record that it lives in.
    Line { dimension: usize, places: Vec<u64> },
    /// The random trials with these numbers.
    Random { seed: u64, numbers: Range<u64> },
}

impl TrialSet {
    pub fn count(&self) -> usize {
        match self {
            Self::Line { places, .. } => places.len(),
            Self::Random { numbers, .. } => (numbers.end - numbers.start) as usize,
        }
    }
}

impl Space {
    /// `constants` are the words in the code of all sides.
    pub fn new(case: &Case, sweep: &Sweep, constants: &BTreeSet<u32>) -> Result<Self, Error> {
        let Sweep { together, shuffle, run, .. } = *sweep;
        let (stores, dimensions, base) = Default::default();
        let mut space =
            Self { stores, dimensions, base, together, records: sweep.records.clone(), shuffle };
        for variable in &sweep.variables {
            let (name, component, record) = match &variable.place {
                Place::Field { buffer, record } => (buffer, None, *record),
                Place::Value { name, index } => (name, Some(*index), None),
            };
            let known =
                space.stores.iter().position(|it| (&it.name, it.component) == (name, component));
            if known.is_none() {
                let (stride, bytes) = match component {
                    Some(index) => {
                        (4, (case.value(run, name)?[index] as f32).to_le_bytes().to_vec())
                    }
                    None => {
                        let records =
                            case.records(run, Side::Original, name, &Overrides::default())?;
                        (records.layout.stride, records.iter().flatten().copied().collect())
                    }
                };
                if bytes.is_empty() {
                    return Err(Error::NoRecords(variable.name.clone()));
                }
                space.stores.push(Store { name: name.clone(), component, stride });
                space.base.push(bytes);
            }
            let axis = Axis::new(variable.component, &variable.domain).with_thresholds(constants);
            let store = known.unwrap_or(space.stores.len() - 1);
            space.dimensions.push(Dimension { name: variable.name.clone(), axis, store, record });
        }
        Ok(space)
    }

    /// The stores that are buffers.
    pub fn buffers(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.stores.len()).filter(|&store| self.stores[store].component.is_none())
    }

    pub fn count(&self, point: &Point, store: usize) -> usize {
        point[store].len() / self.stores[store].stride
    }

    /// Whether each trial is just one record of one buffer.
    pub fn is_one_record(&self) -> bool {
        (self.stores.len(), self.buffers().count()) == (1, 1)
            && self.count(&self.base, 0) == 1
            && self.records.is_none()
    }

    /// Whether random trials reach anything that varying one whole variable at a time does not.
    pub fn has_mixtures(&self) -> bool {
        (self.together && self.dimensions.len() > 1)
            || (self.records.is_some() || self.shuffle)
            || self.dimensions.iter().any(|it| self.records_of(&self.base, it).len() > 1)
    }

    /// The records of a trial that a variable lives in.
    pub fn records_of(&self, point: &Point, dimension: &Dimension) -> Range<usize> {
        let count = self.count(point, dimension.store);
        dimension.record.map_or(0..count, |record| record.min(count)..count.min(record + 1))
    }

    pub fn get(&self, point: &Point, dimension: &Dimension, record: usize) -> u64 {
        let start = record * self.stores[dimension.store].stride;
        dimension.axis.component.get(&point[dimension.store][start..])
    }

    /// The run's own value in a record; added records repeat the run's.
    pub fn own(&self, dimension: &Dimension, record: usize) -> u64 {
        self.get(&self.base, dimension, record % self.count(&self.base, dimension.store))
    }

    pub fn set(&self, point: &mut Point, dimension: &Dimension, record: usize, bits: u64) {
        let start = record * self.stores[dimension.store].stride;
        dimension.axis.component.set(&mut point[dimension.store][start..], bits);
    }

    /// Sets a variable in every record that it lives in.
    pub fn set_all(&self, point: &mut Point, dimension: &Dimension, bits: u64) {
        self.records_of(point, dimension)
            .for_each(|record| self.set(point, dimension, record, bits));
    }

    /// Makes `point` one trial of a source.
    pub fn fill(&self, point: &mut Point, source: &TrialSet, trial: usize) {
        point.clone_from(&self.base);
        match source {
            TrialSet::Line { dimension, places } => {
                let dimension = &self.dimensions[*dimension];
                self.set_all(point, dimension, dimension.axis.nth(places[trial]));
            }
            TrialSet::Random { seed, numbers } => {
                // An odd multiplier keeps the trials of neighbouring seeds far apart.
                let first = seed.wrapping_mul(0xD134_2543_DE82_EF95);
                self.randomise(point, first.wrapping_add(numbers.start + trial as u64));
            }
        }
    }

    pub fn randomise(&self, point: &mut Point, seed: u64) {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let varies = self.records.is_some() || self.shuffle;
        if let Some(store) = self.buffers().next().filter(|_| varies) {
            let mut records: Vec<_> = self.base[store].chunks(self.stores[store].stride).collect();
            if self.shuffle {
                records.shuffle(rng);
            }
            let count = self.records.clone().map_or(records.len(), |range| rng.random_range(range));
            point[store] = records.into_iter().cycle().take(count).flatten().copied().collect();
        }
        for dimension in &self.dimensions[self.choose(rng)] {
            for record in self.records_of(point, dimension) {
                self.set(point, dimension, record, dimension.axis.random(rng));
            }
        }
    }

    /// The variables that one random trial varies.
    pub fn choose(&self, rng: &mut impl Rng) -> Range<usize> {
        match self.dimensions.len() {
            all if self.together || all < 2 => 0..all,
            all => {
                let one = rng.random_range(0..all);
                one..one + 1
            }
        }
    }

    pub fn trial(&self, source: &TrialSet, trial: usize) -> Overrides {
        let mut point = Point::new();
        self.fill(&mut point, source, trial);
        self.overrides(&point)
    }

    pub fn overrides(&self, point: &Point) -> Overrides {
        let mut overrides = Overrides::default();
        for (Store { name, component, .. }, bytes) in self.stores.iter().zip(point) {
            if let Some(index) = *component {
                overrides.values.insert((name.clone(), index), bytemuck::pod_read_unaligned(bytes));
            } else {
                overrides.buffers.insert(name.clone(), Bytes::from(&bytes[..]));
            }
        }
        overrides
    }

    /// The part of some overrides that this space varies.
    pub fn point(&self, overrides: &Overrides) -> Point {
        let given = |Store { name, component, .. }: &Store| match *component {
            Some(index) => {
                Some(overrides.values.get(&(name.clone(), index))?.to_le_bytes().to_vec())
            }
            None => Some(overrides.buffers.get(name)?.to_vec()),
        };
        self.stores
            .iter()
            .zip(&self.base)
            .map(|(it, base)| given(it).unwrap_or(base.clone()))
            .collect()
    }

    /// Each variable of each record, with its bits.
    fn values<'a>(&'a self, point: &'a Point) -> impl Iterator<Item = (&'a Dimension, usize, u64)> {
        self.dimensions.iter().flat_map(move |it| {
            self.records_of(point, it).map(move |record| (it, record, self.get(point, it, record)))
        })
    }

    /// Whether each variable is in its domain, or has one of the run's own values.
    pub fn contains(&self, point: &Point) -> bool {
        self.values(point).all(|(it, _, bits)| {
            let mut own = 0..self.count(&self.base, it.store);
            it.axis.place(bits).is_some() || own.any(|record| self.own(it, record) == bits)
        })
    }

    /// The variables that are not as the run has them.
    pub fn settings(&self, point: &Point) -> Vec<Setting> {
        let changed = self.values(point).filter(|&(it, record, bits)| {
            point[it.store].len() != self.base[it.store].len() || bits != self.own(it, record)
        });
        let setting = |(it, record, bits): (&Dimension, _, _)| Setting {
            variable: it.name.clone(),
            record: (self.records_of(point, it).len() > 1).then_some(record),
            value: super::Number::new(it.axis.component, bits),
        };
        changed.map(setting).collect()
    }
}
