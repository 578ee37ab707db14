//! Cuts the passes of a batch into submissions that each end soon.
//!
//! Windows resets a GPU that has been busy with one submission for two seconds. What a pass costs
//! depends on its data, so the cut goes by the most that it can cost.

use crate::plan::{Launch, Work};
use d3d11::Stage;
use std::ops::Range;

/// The [`cost`] of one short submission. An instruction is about four words, so this is a tenth of
/// a second for a GPU that runs ten billion instructions a second.
pub const SHORT: u64 = 1 << 32;

/// The most words of SPIR-V that a pass can run through, over all of its invocations. That has no
/// bound if a shader loops or makes geometry.
pub fn cost(work: &Work) -> u64 {
    let product = |factors: &[u64]| factors.iter().fold(1u64, |all, &it| all.saturating_mul(it));
    let costs = work.pipeline.shaders.iter().map(|shader| {
        let invocations = match (&work.launch, shader.module.stage) {
            _ if shader.has_loop => u64::MAX,
            (Launch::Dispatch(groups), _) => {
                product(&groups.map(u64::from)).saturating_mul(shader.threads)
            }
            (Launch::Draw(draw, ..), Stage::Vertex) => draw.call.vertices(),
            // Each vertex may start a triangle that covers the whole target.
            (Launch::Draw(draw, _, output), Stage::Pixel) => {
                let extent = output.area.extent;
                product(&[draw.call.vertices(), extent.width.into(), extent.height.into()])
            }
            _ => u64::MAX,
        };
        invocations.saturating_mul(shader.words.len() as u64)
    });
    costs.fold(0, u64::saturating_add)
}

/// Runs of passes that together cost at most `budget`. A pass that costs more is alone.
pub fn parts(costs: impl IntoIterator<Item = u64>, budget: u64) -> Vec<Range<usize>> {
    let (mut parts, mut spent) = (Vec::<Range<usize>>::new(), 0u64);
    for (index, cost) in costs.into_iter().enumerate() {
        spent = spent.saturating_add(cost);
        match parts.last_mut() {
            Some(part) if spent <= budget => part.end += 1,
            _ => {
                parts.push(index..index + 1);
                spent = cost;
            }
        }
    }
    parts
}

#[test]
fn a_costly_pass_is_alone_unless_there_is_no_limit() {
    let costs = [4, 6, 1, u64::MAX, u64::MAX, 0, 10];
    assert_eq!(parts(costs, 10), [0..2, 2..3, 3..4, 4..5, 5..7]);
    assert_eq!(parts(costs, u64::MAX).len(), 1);
}
