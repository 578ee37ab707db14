//! The other side's texels, which stand in for those that a replay reads at other coordinates.

use super::replay::Given;
use rustc_hash::FxHashMap;
use shaders::dataflow::{Node, Trace};

pub struct Texels<'a> {
    theirs: Vec<&'a Node>,
    /// For each read of this side, how many came before it with the same channel and coordinates.
    ranks: FxHashMap<usize, usize>,
}

impl<'a> Texels<'a> {
    pub fn new(trace: &Trace, other: &'a Trace) -> Self {
        const MOST: usize = 256;
        let mut counts = FxHashMap::default();
        let own = trace.nodes.iter().enumerate().filter(|it| it.1.site.reads_texture());
        let ranks = own.map(|(index, node)| {
            let place = Vec::from_iter(node.operands.iter().take(2).map(|it| it.value.bits));
            let count = counts.entry((node.spot.channel, place)).or_insert((0, node.spot.step));
            *count = (count.0 + usize::from(count.1 != node.spot.step), node.spot.step);
            (index, count.0)
        });
        let theirs = other.nodes.iter().filter(|it| it.site.reads_texture()).take(MOST);
        Self { ranks: ranks.collect(), theirs: theirs.collect() }
    }

    /// What any node makes of some operands, as far as that is known.
    pub fn result(&self, index: usize, node: &Node, given: &Given) -> u32 {
        match node.rule {
            Some(rule) => rule.apply(given),
            None if given.iter().zip(&node.operands).all(|(&new, old)| new == old.value.bits) => {
                node.value.bits
            }
            None => self.texel(index, node, given, node.spot.channel).unwrap_or(node.value.bits),
        }
    }

    pub fn texel(&self, index: usize, node: &Node, given: &Given, channel: u8) -> Option<u32> {
        let rank = *self.ranks.get(&index)?;
        let is_there = |read: &&&Node| {
            let mut pairs = given.iter().zip(&node.operands).enumerate();
            // Past the first two, languages order their coordinates differently.
            read.spot.channel == channel
                && pairs.all(|(at, (&new, old))| {
                    at >= 2 && new == old.value.bits
                        || read.operands.get(at).is_some_and(|it| is_same_place(new, it.value.bits))
                })
        };
        let found = self.theirs.iter().filter(is_there).take(rank + 1).last();
        found.map(|read| read.value.bits)
    }
}

/// Whether two coordinates are the same, or would be if one texture were upside down.
fn is_same_place(a: u32, b: u32) -> bool {
    let [x, y] = [a, b].map(f32::from_bits);
    let is_near = |y: f32| (x - y).abs() <= 1e-6 * x.abs().max(1.0);
    a == b || x.is_normal() && y.is_normal() && (is_near(y) || is_near(1.0 - y))
}
