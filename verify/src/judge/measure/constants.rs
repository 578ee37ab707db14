//! How far the constants of two sides are in doubt.

use super::{Trial, stages};
use crate::{engine, judge::Observed};
use ir::Convertible;
use rustc_hash::FxHashMap;
use shaders::{
    Shader,
    instrument::{self, Constants},
};
use std::{
    collections::{BTreeSet, hash_map::Entry},
    sync::Arc,
};
use translator::{Interval, Literal};

const MAGNITUDE: u32 = 0x7FFF_FFFF;

/// Those of each set of shaders that has been asked for.
#[derive(Default)]
pub struct KnownConstants(FxHashMap<[BTreeSet<*const Shader>; 2], Arc<Constants>>);

impl KnownConstants {
    pub fn of(&mut self, trial: Trial) -> Result<Arc<Constants>, engine::Error> {
        let shaders = [trial.original, trial.port]
            .map(|side| stages(&side.setup.scene).map(Arc::as_ptr).collect());
        Ok(match self.0.entry(shaders) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => new.insert(known_constants(trial)?).clone(),
        })
    }
}

fn known_constants(trial: Trial) -> Result<Arc<Constants>, engine::Error> {
    let (original, port) = (magnitudes(trial.original)?, magnitudes(trial.port)?);
    let mut known = Constants { shared: &original & &port, ..Constants::default() };
    // No folding made the bounds at which WGSL clamps a conversion, so they excuse no difference.
    let bounds = Convertible::ALL.into_iter().flat_map(|it| [it.least.abs(), it.greatest()]);
    known.shared.extend(bounds.filter(|&it| it != 0.0).map(f32::to_bits));
    let mut seen = BTreeSet::new();
    for &interval in trial.original.shaders().flat_map(|it| it.intervals()) {
        let Literal::Float(bits) = interval.literal else { continue };
        let size = bits & MAGNITUDE;
        if !interval.is_round {
            known.intervals.extend(Some(size).filter(|it| !port.contains(it)));
        }
        if seen.insert(size) {
            let range = Interval { literal: Literal::Float(size), ..interval }.range();
            let inside = port
                .difference(&original)
                .filter(|&&it| range.contains(&f32::from_bits(it).into()));
            known.lost.extend(inside.map(|&it| (it, size)));
        }
    }
    Ok(Arc::new(known))
}

/// Those of the constants of a side's modules.
fn magnitudes(side: &Observed) -> Result<BTreeSet<u32>, engine::Error> {
    let scene = shaders::lower(&side.setup.scene)?;
    let (mut seen, mut all) = (BTreeSet::new(), BTreeSet::new());
    for module in stages(&scene).filter(|it| seen.insert(Arc::as_ptr(it))) {
        all.extend(instrument::constants(module)?.iter().map(|bits| bits & MAGNITUDE));
    }
    Ok(all)
}
