//! Carries partings over to other traces of the same code.

use super::{Alignment, Nodes, Parting, aligned_side::AlignedSide};
use shaders::dataflow::agree;

/// The most lanes and turns of one piece of code that are looked at.
const TURNS: usize = 16;

/// The partings of a guide among the nodes of `halves`, if the first shows in their values.
pub fn follow(guide: &Alignment, halves: &[AlignedSide; 2]) -> Option<Vec<Parting>> {
    let sources = halves.each_ref().map(AlignedSide::sources);
    let node = |side: usize, index: usize| &halves[side].trace.nodes[index];
    let like = |side: usize, nodes: Nodes| {
        let Some(own) = nodes[side].map(|it| &guide.traces[side].nodes[it]) else {
            return vec![None];
        };
        let is_like = |&it: &usize| {
            node(side, it).spot.code == own.spot.code && node(side, it).site == own.site
        };
        let mut like = Vec::from_iter(sources[side].iter().copied().filter(is_like).take(TURNS));
        like.sort_by_key(|&it| node(side, it).spot.lane != own.spot.lane);
        if like.is_empty() { vec![None] } else { like.into_iter().map(Some).collect() }
    };
    let shows = |nodes: &Nodes| match *nodes {
        [Some(own), Some(theirs)] => !agree(node(0, own).value, node(1, theirs).value, 0.0),
        nodes => {
            (0..2).any(|side| halves[side].candidates.iter().any(|it| Some(it.0) == nodes[side]))
        }
    };
    let moved = |parting: &Parting| {
        let [own, theirs] = [0, 1].map(|side| like(side, parting.nodes));
        let mut pairs = own.iter().flat_map(|&own| theirs.iter().map(move |&theirs| [own, theirs]));
        // Two nodes with one value would tell nothing, but either may be at fault by itself.
        let nodes =
            pairs.find(shows).or([[None, theirs[0]], [own[0], None]].into_iter().find(shows))?;
        Some(Parting { nodes, remedy: parting.remedy.clone() })
    };
    let (first, rest) = guide.partings.split_first()?;
    Some([moved(first)?].into_iter().chain(rest.iter().filter_map(moved)).collect())
}
