//! What some invocations of a stage read in a scene.

use super::{invocations::Invocation, shading::Shading};
use crate::world::Views;
use d3d11::{Register, Texel};
use ir::{
    Input, Memory, Query, Sampling,
    eval::{Fetched, Lookup, World},
};

/// The resources of a stage, and the invocation of each lane.
pub struct Reading {
    pub lanes: Vec<Invocation>,
    views: Views,
}

impl Reading {
    pub fn new(shading: &Shading) -> Self {
        let bindings = shading.bound().bindings.iter().map(|(&register, it)| (register, it));
        Self { lanes: Vec::new(), views: Views::new(&shading.scene.resources, bindings) }
    }
}

impl World for Reading {
    fn input(&self, lane: usize, input: Input, _: &[u32]) -> u32 {
        self.lanes[lane].get(input)
    }

    fn word(&self, _: usize, memory: Memory, index: u32) -> Option<u32> {
        self.views.word(memory, index)
    }

    fn texel(&self, _: usize, view: Register, address: &[u32]) -> Fetched {
        self.views.texel(view, address)
    }

    fn stored(&self, view: Register, texel: Texel) -> Texel {
        self.views.stored(view, texel)
    }

    fn sample(&self, _: usize, sampling: Sampling, lookup: &Lookup) -> Texel {
        self.views.sample(sampling, lookup)
    }

    fn query(&self, _: usize, view: Register, query: Query, mip: u32) -> u32 {
        self.views.query(view, query, mip)
    }
}
