//! Gathers what trials show, for [`decide`](crate::verdict::decide).

use super::{
    Options, Ruling, Trial, blending::doubt_of_blending, driver_variance::hidden_difference,
};
use crate::{
    engine::{self, Engine},
    verdict::{Doubt, Evidence, Finding, Party, Samples},
};

/// All that trials of the same two sides show: their rulings, whether a difference may be this
/// driver's own, and whether an agreement holds on other drivers. `rulings` are those of `trials`,
/// and may go on with others.
pub fn evidence(
    engine: &Engine,
    trials: &[Trial],
    rulings: &[&Ruling],
    options: &Options,
) -> Result<Evidence, engine::Error> {
    let mut evidence = sum_up(rulings);
    if let ([trial], [ruling], Samples::Differ) = (trials, rulings, evidence.samples)
        && let Some(doubt) = doubt_of_blending(engine, *trial, ruling)?
    {
        evidence.samples = Samples::Unjudged;
        evidence.add([doubt]);
    }
    if !rulings.iter().any(|ruling| ruling.differs()) {
        evidence.add(hidden_difference(engine, trials, options)?);
    }
    Ok(evidence)
}

/// What rulings on the same two sides show by themselves, on this driver.
pub fn sum_up(rulings: &[&Ruling]) -> Evidence {
    let mut outputs: Vec<Finding> = Vec::new();
    for finding in rulings.iter().flat_map(|ruling| &ruling.outputs).map(|output| &output.finding) {
        match outputs.iter_mut().find(|known| known.name == finding.name) {
            Some(known) => known.merge(finding),
            None => outputs.push(finding.clone()),
        }
    }
    let evidence = |samples| Evidence { samples, outputs, ..Evidence::default() };
    if let Some(ruling) = rulings.iter().find(|ruling| ruling.differs()) {
        evidence(Samples::Differ).with(ruling.misfits.clone())
    } else if let Some(doubt) = cut_off(rulings) {
        evidence(Samples::Unjudged).with([doubt])
    } else if rulings.is_empty() {
        evidence(Samples::Unjudged)
    } else {
        evidence(Samples::Agree).with(rulings.iter().find_map(|ruling| ruling.blind_spot.clone()))
    }
}

/// What cut off one side alone, or both in most trials.
fn cut_off(rulings: &[&Ruling]) -> Option<Doubt> {
    let causes = |sides| {
        let all = rulings.iter().map(|ruling| ruling.cut_off);
        all.filter(move |it| it.map(|cause| cause.is_some()) == sides).filter_map(|[a, b]| a.or(b))
    };
    let alone = |sides, side| Some((causes(sides).next()?, Some(side)));
    let (cause, side) = alone([true, false], Party::Original)
        .or_else(|| alone([false, true], Party::Port))
        .or_else(|| Some((causes([true; 2]).nth(rulings.len() / 2)?, None)))?;
    Some(Doubt::CutOff { cause, side })
}
