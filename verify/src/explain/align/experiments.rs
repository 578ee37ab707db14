//! Tries changes to one side, for one that brings its values closer to the other side's.
//!
//! A change at the fault mends all that comes of it. One further on mends less, and one before it
//! spoils values that the sides share.

use super::change::{Change, operand_count};
use super::fit::{Fit, Gain};
use super::replay::{Replay, reach};
use super::{aligned_side::AlignedSide, standing::Known, texels::Texels};
use rustc_hash::{FxHashMap, FxHashSet};
use shaders::dataflow::{Node, Operand, Trace, float, is_common};

/// The nodes that one side's experiments may replay: about a tenth of a second.
const BUDGET: usize = 3 << 20;
/// The most values of the other side that are tried in each place.
const OFFERS: usize = 96;
/// The most times that code may run for each time to be changed alone, as calls of a function are.
const CALLS: usize = 4;

/// A change that gains something.
#[derive(Clone, Copy, Debug)]
pub struct Finding {
    /// The first node that it alters, of those that the difference comes from.
    pub node: usize,
    pub change: Change,
    /// The lane that it is made to, if not to all.
    pub lane: Option<u8>,
    pub gain: Gain,
    /// What it gains, less what it takes to say it.
    pub score: f32,
}

/// The best change to each node, the best of those first.
pub fn experiments(own: &AlignedSide, other: &AlignedSide) -> Vec<Finding> {
    let sources = own.sources();
    let mut experiments = Experiments::new(own.trace, other.trace, &sources);
    sources.iter().for_each(|&node| experiments.try_slips(node));
    // There are many more of these, so they get what is left of the budget.
    let [operands, results] = offers(other, own.trace);
    experiments.tried.clear();
    sources.iter().for_each(|&node| experiments.try_values(node, &operands, &results));

    let (mut findings, mut seen) = (experiments.findings, FxHashSet::default());
    findings.sort_by(|a, b| b.score.total_cmp(&a.score));
    findings.retain(|it| seen.insert(it.node));
    findings
}

/// What the candidates of a side take from outside their own spread, and what they give.
fn offers(half: &AlignedSide, taker: &Trace) -> [Vec<u32>; 2] {
    let (trace, known) = (half.trace, Known::of(taker));
    let nodes = || half.candidates.iter().map(|it| &trace.nodes[it.0]);
    let operands = nodes().flat_map(|node| &node.operands).filter(|operand| {
        operand
            .node()
            .is_none_or(|it| trace.nodes[it].operands.is_empty() || trace.nodes[it].site.loads())
            || known.has(operand.value, trace.slack_of(operand))
    });
    let unmodified = |operand: &Operand| match float(operand.value) {
        Some(number) if operand.is_negated => (-number).to_bits(),
        _ => operand.value.bits,
    };
    let results = nodes().map(|node| node.value).filter(|&value| !is_common(value));
    let distinct = |values: &mut dyn Iterator<Item = u32>| {
        let mut seen = FxHashSet::default();
        values.filter(|&bits| seen.insert(bits)).take(OFFERS).collect()
    };
    [distinct(&mut operands.map(unmodified)), distinct(&mut results.map(|it| it.bits))]
}

struct Experiments<'a> {
    trace: &'a Trace,
    other: &'a Trace,
    replay: Replay<'a>,
    fit: Fit<'a>,
    texels: Texels<'a>,
    sources: FxHashSet<usize>,
    /// The nodes of each piece of code, and the sets of them that have been changed together.
    by_code: FxHashMap<[u32; 2], Vec<usize>>,
    tried: FxHashSet<Vec<usize>>,
    budget: usize,
    findings: Vec<Finding>,
}

impl<'a> Experiments<'a> {
    fn new(trace: &'a Trace, other: &'a Trace, sources: &[usize]) -> Self {
        let mut by_code: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        let computed = trace.nodes.iter().enumerate().filter(|it| !it.1.is_input());
        computed.for_each(|(index, node)| by_code.entry(node.spot.code).or_default().push(index));
        Self {
            trace,
            other,
            replay: Replay::new(trace),
            fit: Fit::new(trace, other),
            texels: Texels::new(trace, other),
            sources: sources.iter().copied().collect(),
            by_code,
            tried: FxHashSet::default(),
            budget: BUDGET,
            findings: Vec::new(),
        }
    }

    /// Changes the code of a node: all of it, its lane, and this one time that it ran.
    fn try_slips(&mut self, index: usize) {
        let node = &self.trace.nodes[index];
        if node.is_input() {
            let theirs = self.other.nodes.iter().take_while(|it| it.is_input());
            let theirs = theirs.filter(|it| it.site == node.site).map(|it| it.value.bits);
            return self.try_all(&[index], true, theirs.map(Change::Input));
        }
        self.try_all(&[index], true, node.in_direct3d.map(Change::Direct3d));
        let Some([whole, lane]) = self.scopes(node) else { return };
        let step =
            whole.iter().copied().filter(|&it| self.trace.nodes[it].spot.step == node.spot.step);
        let (step, count) = (Vec::from_iter(step), whole.len());
        let (width, call) = (step.len(), Some(step).filter(|_| lane.len() <= CALLS));
        for nodes in [whole, lane].into_iter().chain(call) {
            if self.tried.insert(nodes.clone()) {
                let is_whole = nodes.len() == count;
                self.try_all(&nodes, is_whole, Change::all(node, if is_whole { width } else { 1 }));
            }
        }
    }

    /// Gives the code of a node each of some operands, and the node each of some results.
    fn try_values(&mut self, index: usize, operands: &[u32], results: &[u32]) {
        let (trace, node) = (self.trace, &self.trace.nodes[index]);
        if let Some([whole, lane]) = self.scopes(node) {
            let count = whole.len();
            for nodes in [whole, lane, vec![index]] {
                // One value can stand only for an operand that is the same throughout.
                let is_steady = |&at: &usize| {
                    let bits = |it: usize| trace.nodes[it].operands.get(at).map(|it| it.value.bits);
                    nodes.iter().all(|&it| bits(it) == bits(index))
                };
                if self.tried.insert(nodes.clone()) {
                    let steady = (0..operand_count(node)).filter(is_steady);
                    let offered = |at| operands.iter().map(move |&bits| Change::Operand(at, bits));
                    self.try_all(&nodes, nodes.len() == count, steady.flat_map(offered));
                }
            }
        }
        self.try_all(&[index], false, results.iter().copied().map(Change::Result));
    }

    /// All nodes of the same code as one, and those of them in its lane.
    fn scopes(&mut self, node: &Node) -> Option<[Vec<usize>; 2]> {
        let whole = self.by_code.get(&node.spot.code).filter(|_| !node.is_input())?;
        self.budget = self.budget.checked_sub(whole.len())?;
        let lane = whole.iter().filter(|&&it| self.trace.nodes[it].spot.lane == node.spot.lane);
        Some([whole.clone(), lane.copied().collect()])
    }

    /// Makes each change in turn to all of some nodes.
    fn try_all(
        &mut self,
        nodes: &[usize],
        is_whole: bool,
        changes: impl IntoIterator<Item = Change>,
    ) {
        let mut changes = changes.into_iter().peekable();
        if self.budget == 0 || changes.peek().is_none() {
            return;
        }
        let reach = reach(self.trace, nodes);
        self.budget = self.budget.saturating_sub(self.trace.nodes.len() / 4);
        let spot = self.trace.nodes[nodes[0]].spot;
        let lanes =
            |all: &[usize]| all.iter().any(|&it| self.trace.nodes[it].spot.lane != spot.lane);
        let is_vector = !is_whole && self.by_code.get(&spot.code).is_some_and(|all| lanes(all));
        let lane = Some(spot.lane).filter(|_| is_vector && !lanes(nodes));
        for change in changes {
            self.budget = self.budget.saturating_sub(reach.len());
            if self.budget == 0 {
                return;
            }
            let gain = self.gain(nodes, &reach, change);
            let score = gain.bits - change.cost() - f32::from(!is_whole);
            let altered = nodes.iter().filter(|it| self.replay.changed.binary_search(it).is_ok());
            let mut altered = altered.filter(|it| score > 0.0 && self.sources.contains(it));
            self.findings.extend(altered.next().map(|&node| Finding {
                node,
                change,
                lane,
                gain,
                score,
            }));
        }
    }

    fn gain(&mut self, nodes: &[usize], reach: &[usize], change: Change) -> Gain {
        let (texels, mut pending) = (&self.texels, nodes.iter().peekable());
        self.replay.run(reach.iter().copied(), |replay, index, node| {
            if pending.next_if_eq(&&index).is_some() {
                change.result(replay, texels, index)
            } else if replay.disturbs(node) {
                texels.result(index, node, &replay.given(node))
            } else {
                node.value.bits
            }
        });
        self.fit.gain(&self.replay, change)
    }
}
