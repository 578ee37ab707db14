//! The quick pass over many trials, which clears most of them and leaves the rest as suspects.

use super::{
    Error, Sweeper,
    examine::{Scale, restricted},
    look::Look,
    space::TrialSet,
    sweeper::Claim,
};
use crate::judge::{self, Compared, Observed, Ruling, Trial};
use casefile::{Setup, Side, Tolerance};
use std::ops::Range;

/// What a float may be off by without being measured, where the case states no tolerance. Two
/// constants that a listing prints alike can be as close as eight times this.
const SCREEN_ULPS: u32 = 16;
/// The bytes of targets in flight, which should stay in the processor's cache.
const GROUP_BYTES: usize = 4 << 20;

/// What the quick pass saw in each trial.
pub struct Screened {
    /// For each side.
    pub looks: Vec<Vec<Look>>,
    /// For each claim of equality.
    pub gaps: Vec<Vec<Gap>>,
}

/// How far apart the screen finds two sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    /// They pass. Where only the screen's tolerance lets them, they are this many ULP apart.
    Passing(u32),
    Suspect,
}

impl Gap {
    pub const NONE: Self = Self::Passing(0);

    pub fn suspect_if(is_suspect: bool) -> Self {
        if is_suspect { Self::Suspect } else { Self::NONE }
    }
}

/// What a setup states for each of its outputs.
pub fn tolerances(setup: &mut Setup) -> impl Iterator<Item = &mut Option<Tolerance>> {
    let outputs =
        setup.outputs.iter_mut().flat_map(|it| [&mut it.tolerance, &mut it.alpha_tolerance]);
    outputs.chain(setup.vertex_outputs.iter_mut().map(|it| &mut it.tolerance))
}

/// States the screen's tolerance wherever the case states none, so that nothing is measured.
pub fn loosen(setup: &mut Setup) {
    for tolerance in tolerances(setup) {
        tolerance.get_or_insert(Tolerance { ulps: SCREEN_ULPS, ..Tolerance::default() });
    }
}

impl Sweeper<'_> {
    /// `sides` start with the original, and include those of the claims.
    pub(super) fn screen(
        &self,
        source: &TrialSet,
        sides: &[Side],
        equalities: &[&Claim],
    ) -> Result<Screened, Error> {
        let count = source.count();
        let place = |claim: &Claim| sides.iter().position(|&side| side == claim.side).unwrap_or(0);
        let mut looks = vec![vec![Look::default(); count]; sides.len()];
        let mut gaps = vec![vec![Gap::NONE; count]; equalities.len()];
        let packed = if self.packs { self.pack(source, sides)? } else { None };
        if let Some(packed) = &packed {
            for (looks, side) in looks.iter_mut().zip(packed) {
                *looks = side.survives.iter().map(|&survives| Look::drawn(survives)).collect();
            }
            for (gaps, claim) in gaps.iter_mut().zip(equalities) {
                *gaps = packed[0].gaps(&packed[place(claim)]);
            }
            if self.effort == super::Effort::Vertices {
                return Ok(Screened { looks, gaps });
            }
        }
        let setup = |side: usize, trial| match &packed {
            Some(packed) => Ok(self.unpack(&packed[side], trial)),
            None => {
                let mut setup =
                    self.setup(sides[side], &self.space.trial(source, trial), Scale::Swept)?;
                loosen(&mut setup);
                Ok(Some(setup))
            }
        };

        let mut group = 0..0;
        while group.end < count {
            let observed = self.observe_group(&mut group, count, sides.len(), setup)?;
            for (trial, sides) in group.clone().zip(observed.chunks(sides.len())) {
                for (looks, side) in looks.iter_mut().zip(sides) {
                    looks[trial] = side.as_ref().map(Look::of).unwrap_or_default();
                }
                for (gaps, claim) in gaps.iter_mut().zip(equalities) {
                    let (port, channels) = (place(claim), claim.property.channels);
                    let draws = |side: usize| looks[side][trial].changes(channels);
                    gaps[trial] = gaps[trial].max(match (&sides[0], &sides[port]) {
                        (Some(original), Some(port)) => gap(&restricted(original, channels), port),
                        _ => Gap::suspect_if(draws(0) || draws(port)),
                    });
                }
            }
        }
        Ok(Screened { looks, gaps })
    }

    /// Moves `group` on to the next trials, and runs each side of each that has a setup.
    fn observe_group(
        &self,
        group: &mut Range<usize>,
        count: usize,
        sides: usize,
        setup: impl Fn(usize, usize) -> Result<Option<Setup>, Error>,
    ) -> Result<Vec<Option<Observed>>, Error> {
        let (mut setups, mut bytes) = (Vec::new(), 0);
        group.start = group.end;
        while group.end < count && bytes < GROUP_BYTES {
            for side in 0..sides {
                let setup = setup(side, group.end)?;
                bytes += setup.as_ref().map_or(0, output_bytes);
                setups.push(setup);
            }
            group.end += 1;
        }
        // Side by side, so that the pipeline seldom changes.
        let mut order: Vec<_> =
            (0..setups.len()).filter(|&index| setups[index].is_some()).collect();
        order.sort_by_key(|index| index % sides);
        let mut observed = vec![None; setups.len()];
        let queued = order.iter().filter_map(|&index| setups[index].take());
        for (&index, side) in
            order.iter().zip(judge::observe(self.engine, queued, &judge::Options::default())?)
        {
            observed[index] = Some(side);
        }
        Ok(observed)
    }
}

fn gap(original: &Observed, port: &Observed) -> Gap {
    let ruling = Ruling::uncounted(&Trial { original, port }, &judge::Options::default());
    let of_output = |output: &Compared| {
        let comparison = output.comparison();
        let statistics = comparison.statistics();
        let channels = [
            (comparison.tolerances.rgb, &statistics.rgb),
            (comparison.tolerances.alpha, &statistics.alpha),
        ];
        let screened =
            channels.into_iter().filter(|&(it, _)| !output.finding.vertex && is_screen(it));
        let ulps = screened.map(|(_, channel)| channel.max_ulps).max().unwrap_or(0);
        Gap::Passing(ulps).max(Gap::suspect_if(!statistics.is_within_tolerance()))
    };
    differing(&ruling).map(of_output).fold(first_gap(&ruling), Gap::max)
}

/// What a ruling shows before any sample is compared.
pub fn first_gap(ruling: &Ruling) -> Gap {
    Gap::suspect_if(!ruling.misfits.is_empty() || ruling.blind_spot.is_some())
}

/// The outputs that are not the same to the bit.
pub fn differing(ruling: &Ruling) -> impl Iterator<Item = &Compared> {
    ruling.outputs.iter().filter(|it| it.original.texels() != it.port.texels())
}

fn is_screen(tolerance: diff::Tolerance) -> bool {
    tolerance == diff::Tolerance { ulps: SCREEN_ULPS, ..diff::Tolerance::EXACT }
}

fn output_bytes(setup: &Setup) -> usize {
    setup.outputs.iter().map(|it| setup.scene.resources[it.resource.0].contents.byte_len()).sum()
}
