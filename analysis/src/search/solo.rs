//! Lets one invocation of each team run alone, which is a far cheaper guide than the whole team.

use d3d11::{Register, Texel};
use ir::{
    Input, Memory, Query, Sampling,
    eval::{Fetched, Lookup, World},
};

/// A world of teams, with only one lane of each.
pub struct Solo<'a> {
    pub world: Box<dyn World + 'a>,
    pub team: usize,
    pub lane: usize,
}

impl Solo<'_> {
    fn lane(&self, trial: usize) -> usize {
        trial * self.team + self.lane
    }
}

impl World for Solo<'_> {
    fn input(&self, trial: usize, input: Input, operands: &[u32]) -> u32 {
        self.world.input(self.lane(trial), input, operands)
    }

    fn word(&self, trial: usize, memory: Memory, index: u32) -> Option<u32> {
        self.world.word(self.lane(trial), memory, index)
    }

    fn texel(&self, trial: usize, view: Register, address: &[u32]) -> Fetched {
        self.world.texel(self.lane(trial), view, address)
    }

    fn stored(&self, view: Register, texel: Texel) -> Texel {
        self.world.stored(view, texel)
    }

    fn sample(&self, trial: usize, sampling: Sampling, lookup: &Lookup) -> Texel {
        self.world.sample(self.lane(trial), sampling, lookup)
    }

    fn query(&self, trial: usize, view: Register, query: Query, mip: u32) -> u32 {
        self.world.query(self.lane(trial), view, query, mip)
    }
}
