//! Pairs the leads of the two sides, and picks the likeliest pairs.

use super::experiments::{Finding, experiments};
use super::leads::{Lead, leads};
use super::{
    Parting,
    aligned_side::AlignedSide,
    likeness::{likeness, read_otherwise},
    remedy::remedy,
};
use crate::explain::SUSPECTS;
use shaders::dataflow::Trace;

// In the unit of a lead's weight.
/// What each point of likeness is worth.
const LIKENESS: f32 = 0.35;
/// What it is worth that a change to one node gives the value of the other.
const PARTNER: f32 = 1.0;
/// What it is worth that two reads of textures differ though their coordinates do not.
const SAME_PLACE: f32 = 4.0;
/// What it costs for two nodes to have the same value, and for a node to have no counterpart.
const SAME: f32 = 0.5;
const ALONE: f32 = 3.0;
/// What it costs to repeat the place of a likelier pair.
const REPEAT: f32 = 7.0;
/// How far a pair may trail the likeliest and still be named, and how far if that has a remedy.
const TRAIL: f32 = 22.0;
const TRAIL_OF_REMEDY: f32 = 10.0;

type Pair<'a> = [Option<&'a Lead>; 2];

/// The places where the traces part, the likeliest first.
pub fn partings(halves: &[AlignedSide; 2]) -> Vec<Parting> {
    let (own, theirs) =
        rayon::join(|| experiments(&halves[0], &halves[1]), || experiments(&halves[1], &halves[0]));
    ranked(halves, &[own, theirs])
}

fn ranked(halves: &[AlignedSide; 2], findings: &[Vec<Finding>; 2]) -> Vec<Parting> {
    let (traces, leads) = (halves.each_ref().map(|half| half.trace), leads(halves, findings));
    let mut pairs = pairs(traces, &leads);
    let best = pairs.iter().map(|it| it.0).fold(f32::MIN, f32::max);
    let mut chosen: Vec<Parting> = Vec::new();
    while chosen.len() < SUSPECTS {
        let has_remedy = chosen.iter().any(|it| it.remedy.is_some());
        let trail = if has_remedy { TRAIL_OF_REMEDY } else { TRAIL };
        let likeliest = pairs.iter().copied().reduce(|a, b| if b.0 > a.0 { b } else { a });
        let Some((_, pair)) = likeliest.filter(|it| it.0 > best - trail) else { break };
        let nodes = pair.map(|lead| Some(lead?.node));
        let remedy = chosen.is_empty().then(|| remedy(traces, findings, nodes)).flatten();
        chosen.push(Parting { nodes, remedy });
        // Each place is named once, so a pair that repeats one goes on as its other half.
        for side in [0, 1] {
            let place = |node: usize| traces[side].nodes[node].site.place();
            let named = nodes[side].map(place);
            let same = leads[side].iter().map(|it| it.node).filter(|&it| Some(place(it)) == named);
            let same = Vec::from_iter(same);
            for (weight, pair) in &mut pairs {
                if pair[side].take_if(|lead| same.contains(&lead.node)).is_some() {
                    *weight -= REPEAT;
                }
            }
        }
        pairs.retain(|(_, pair)| pair.iter().any(Option::is_some));
    }
    chosen
}

/// Each lead with each of the other side's and with none, and the weight of that.
fn pairs<'a>(traces: [&Trace; 2], leads: &'a [Vec<Lead>; 2]) -> Vec<(f32, Pair<'a>)> {
    let bond = |pair: [&Lead; 2]| {
        let nodes = [0, 1].map(|side| &traces[side].nodes[pair[side].node]);
        let gives = |side: usize| {
            let partner = pair[side].finding.and_then(|it| it.gain.partner);
            let step = partner.map(|it| traces[1 - side].nodes[it].spot.step);
            if step == Some(nodes[1 - side].spot.step) { pair[side].trust } else { 0.0 }
        };
        likeness(nodes[0], nodes[1]).map_or(-SAME, |it| LIKENESS * it)
            + SAME_PLACE * f32::from(read_otherwise(nodes[0], nodes[1]))
            + PARTNER * (gives(0) + gives(1))
    };
    let mut pairs = Vec::new();
    for own in &leads[0] {
        let with = |theirs: &'a Lead| {
            (own.weight + theirs.weight + bond([own, theirs]), [Some(own), Some(theirs)])
        };
        pairs.extend(leads[1].iter().map(with));
    }
    pairs.extend(leads[0].iter().map(|it| (it.weight - ALONE, [Some(it), None])));
    pairs.extend(leads[1].iter().map(|it| (it.weight - ALONE, [None, Some(it)])));
    pairs
}
