//! Weighs each node of a side by what the experiments found, and by what the values suggest.

use super::{aligned_side::AlignedSide, change::Change, experiments::Finding};
use crate::explain::edits::edits;
use rustc_hash::FxHashMap;
use shaders::dataflow::{Site, Trace};

/// The most nodes of a side that are kept.
const LEADS: usize = 64;

// The weights were fitted to planted faults. Their unit is that of a candidate's distance.
/// What the best change to a side is worth, if it can be trusted.
const FINDING: f32 = 10.0;
/// The bits of gain that earn half of that trust, and the part left if outputs still differ.
const HALF_TRUST: f32 = 3.5;
const UNRECONCILED: f32 = 0.8;
/// The bits by which a change may trail the best and keep half its worth.
const HALF_WORTH: f32 = 8.0;
/// What a change gains for each part of the best one's score, and for making all outputs agree.
const SHARE: f32 = 0.3;
const RECONCILES: f32 = 0.6;
/// The part that is left if a node is only handed the other side's result.
const HANDED: f32 = 0.3;
/// The bits by which a change may trail the best and still show where the fault lies before.
const TIE: f32 = 4.0;
/// What it costs to lie elsewhere.
const ASTRAY: f32 = 3.0;
/// What an instruction is worth for being one of the few that the other side's bytecode lacks.
const EDITED: f32 = 8.0;
/// The most that distance costs, and the distance of a node that passes for shared.
const FARTHEST: f32 = 3.5;
const SHARED: f32 = 5.5;

/// A node that may be at fault.
#[derive(Clone, Copy)]
pub struct Lead {
    pub node: usize,
    pub weight: f32,
    /// The best change to it, and how far the changes to its side can be trusted, up to 1.
    pub finding: Option<Finding>,
    pub trust: f32,
}

/// The likeliest nodes of each side. `findings` has the best first.
pub fn leads(halves: &[AlignedSide; 2], findings: &[Vec<Finding>; 2]) -> [Vec<Lead>; 2] {
    let best = findings.each_ref().map(|all| all.first().map_or(0.0, |it| it.score));
    let trust = [0, 1].map(|side| {
        let share = match findings[side].first() {
            Some(finding) if finding.gain.reconciles => 1.0,
            Some(finding) => UNRECONCILED * finding.score / best[0].max(best[1]),
            None => 0.0,
        };
        share * best[side] / (best[side] + HALF_TRUST)
    });
    let tied =
        |side: usize| findings[side].iter().take_while(move |it| it.score >= best[side] - TIE);
    let edits = edits(halves.each_ref().map(|half| &half.trace.code[..]));
    [0, 1].map(|side| {
        // A side's fault is at or before the first of its values that the other side gains.
        let handed = tied(side).filter(|it| matches!(it.change, Change::Result(_)));
        let gained = tied(1 - side).filter_map(|it| it.gain.partner);
        let proven = Vec::from_iter(gained.chain(handed.map(|it| it.node)));
        let lead = |node: usize, distance: f32| {
            let is_edited = match (&*halves[side].trace.nodes[node].site, &edits) {
                (Site::Instruction(number, _), Some(edits)) => {
                    edits[side].binary_search(number).is_ok()
                }
                _ => false,
            };
            let weight = EDITED * f32::from(is_edited) - distance.min(FARTHEST) - distance / 100.0;
            Lead { node, weight, finding: None, trust: trust[side] }
        };
        let candidates = halves[side].rank(&proven, ASTRAY * trust[0].max(trust[1]));
        let mut leads: FxHashMap<_, _> =
            candidates.into_iter().map(|(node, distance)| (node, lead(node, distance))).collect();
        for finding in &findings[side] {
            let own = leads.entry(finding.node).or_insert(lead(finding.node, SHARED));
            own.weight += FINDING * trust[side] * merit(finding, best[side], &halves[side]);
            own.finding = Some(*finding);
        }
        let mut leads = Vec::from_iter(leads.into_values());
        keep_telling(&mut leads, halves[side].trace);
        leads.sort_by(|a, b| b.weight.total_cmp(&a.weight).then(a.node.cmp(&b.node)));
        leads.truncate(LEADS);
        leads
    })
}

/// Drops the nodes of SPIR-V that would tell a reader nothing.
fn keep_telling(leads: &mut Vec<Lead>, trace: &Trace) {
    // Where other code has a line, that without one is the compiler's own.
    let has_line = |it: &Lead| matches!(*trace.nodes[it.node].site, Site::Operation(_, Some(_)));
    let has_lines = leads.iter().any(has_line);
    leads.retain(|lead| match &*trace.nodes[lead.node].site {
        Site::Operation(_, None) if has_lines => false,
        // A branch says no more than its test.
        Site::Operation(name, _) if name == "BranchConditional" => {
            trace.nodes[lead.node].parents().next().is_none()
        }
        _ => true,
    });
}

/// About 1 for the best change to a side.
fn merit(finding: &Finding, best: f32, half: &AlignedSide) -> f32 {
    let merit = (1.0 - SHARE) / (1.0 + (best - finding.score) / HALF_WORTH)
        + SHARE * finding.score / best
        + RECONCILES * f32::from(finding.gain.reconciles);
    // Another result is all that can be tried of a node that has no rule.
    let is_handed = matches!(finding.change, Change::Result(_));
    if is_handed && half.trace.nodes[finding.node].rule.is_some() { HANDED * merit } else { merit }
}
