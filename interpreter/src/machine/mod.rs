//! Running invocations.

mod access;
mod atomic;
mod flow;
mod interface;
mod lane;
mod query;
mod reader;
mod region;
mod run;
mod sampling;

pub use interface::{ClassInstance, Inputs, Outputs, Quad};

use crate::{
    Error, Hazard, Observer, Reason, Step, Undefined, Written,
    code::{Code, slot},
    memory::Memory,
};
use d3d11::{Binding, Register, Resource, Stage};
use lane::Lane;
use run::Run;
use std::{
    array,
    collections::{BTreeMap, BTreeSet},
};
use translator::Dxbc;

/// A shader that is ready to run, with what is bound to it. Running allocates nothing, except to
/// decode texels for the first time and to keep track of the memory that it writes.
#[derive(Clone)]
pub struct Interpreter {
    /// The most instructions that one vertex, quad or group may run, over all of its invocations.
    pub step_limit: u64,
    /// What each interface slot points at. A slot past these gets its first table, and zeros.
    pub instances: Vec<ClassInstance>,
    code: Code,
    memory: Memory,
    lanes: Vec<Lane>,
    step: Step,
    /// Tells apart the groups since the last binding, where a vertex or pixel counts as one.
    groups_run: u64,
}

impl Interpreter {
    /// A second or two of work.
    pub const DEFAULT_STEP_LIMIT: u64 = 1 << 26;

    /// Prepares a vertex, pixel or compute shader, with nothing bound.
    pub fn new(shader: &Dxbc) -> Result<Self, Error> {
        let code = Code::new(&shader.program)?;
        let lanes = match code.stage {
            Stage::Pixel => 4,
            Stage::Compute => code.declared.group_size.iter().product(),
            _ => 1,
        };
        let mut interpreter = Self {
            step_limit: Self::DEFAULT_STEP_LIMIT,
            instances: Vec::new(),
            lanes: (0..lanes)
                .map(|number| Lane::new(number, code.declared.register_count))
                .collect(),
            code,
            memory: Memory::default(),
            step: Step::blank(),
            groups_run: 0,
        };
        interpreter.bind(&[], &BTreeMap::new())?;
        Ok(interpreter)
    }

    /// Replaces what the slots hold, and forgets earlier writes and hazards. Only UAVs are copied,
    /// and a texture whose bytes were bound before is not decoded again.
    pub fn bind(
        &mut self,
        resources: &[Resource],
        bindings: &BTreeMap<Register, Binding>,
    ) -> Result<(), Error> {
        self.groups_run = 0;
        self.memory.bind(&self.code.declared, resources, bindings)
    }

    /// Binds the same again, for a replay of the runs since the last binding. A read is then also
    /// undefined if a write that comes later could have come first.
    pub fn rewind(
        &mut self,
        resources: &[Resource],
        bindings: &BTreeMap<Register, Binding>,
    ) -> Result<(), Error> {
        let earlier = std::mem::take(&mut self.memory.stores);
        self.bind(resources, bindings)?;
        for (store, earlier) in self.memory.stores.iter_mut().zip(earlier) {
            store.overtaking = earlier.overtaking;
        }
        Ok(())
    }

    /// Runs a vertex shader once.
    pub fn vertex(
        &mut self,
        inputs: &Inputs,
        observer: &mut dyn Observer,
    ) -> Result<Outputs, Error> {
        self.expect(Stage::Vertex)?;
        self.groups_run += 1;
        self.lanes[0].start(self.groups_run, false);
        self.lanes[0].load(inputs);
        self.run(1, observer)?;
        Ok(self.lanes[0].outputs())
    }

    /// Runs a pixel shader on four pixels. Those that are not covered come back as discarded.
    pub fn quad(
        &mut self,
        quad: &Quad,
        observer: &mut dyn Observer,
    ) -> Result<[Outputs; 4], Error> {
        self.expect(Stage::Pixel)?;
        for ((lane, inputs), covered) in self.lanes.iter_mut().zip(&quad.pixels).zip(quad.covered) {
            self.groups_run += 1;
            lane.start(self.groups_run, !covered);
            lane.load(inputs);
            lane.ended = !covered && !self.code.needs_helpers;
        }
        self.run(quad.samples, observer)?;
        Ok(array::from_fn(|pixel| self.lanes[pixel].outputs()))
    }

    /// Runs the group of a compute shader that has this `SV_GroupID`.
    pub fn group(&mut self, id: [u32; 3], observer: &mut dyn Observer) -> Result<(), Error> {
        self.expect(Stage::Compute)?;
        self.groups_run += 1;
        let size = self.code.declared.group_size;
        for lane in &mut self.lanes {
            let flat = lane.number;
            let within = [flat % size[0], flat / size[0] % size[1], flat / size[0] / size[1]];
            let thread = array::from_fn(|c| id[c].wrapping_mul(size[c]).wrapping_add(within[c]));
            lane.start(self.groups_run, false);
            for (slot, [x, y, z]) in [
                (slot::THREAD_ID, thread),
                (slot::GROUP_ID, id),
                (slot::THREAD_IN_GROUP, within),
                (slot::THREAD_FLATTENED, [flat; 3]),
            ] {
                lane.registers[slot] = [x, y, z, 0].into();
            }
        }
        let shared = &mut self.memory.stores[Memory::SHARED];
        shared.reset((0..self.code.declared.shared_bytes).map(|_| 0));
        shared.initially = Some(Undefined::nowhere(Reason::UnwrittenShared));
        self.run(1, observer)
    }

    /// Runs every group of a dispatch, x fastest.
    pub fn dispatch(&mut self, groups: [u32; 3], observer: &mut dyn Observer) -> Result<(), Error> {
        group_ids(groups).try_for_each(|id| self.group(id, observer))
    }

    /// Runs a dispatch from its last group to its first, and the threads of each likewise.
    pub fn dispatch_backwards(
        &mut self,
        groups: [u32; 3],
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        self.lanes.reverse();
        let outcome = group_ids(groups).rev().try_for_each(|id| self.group(id, observer));
        self.lanes.reverse();
        outcome
    }

    /// The resource of each bound UAV, and each counter, as the runs since binding left them.
    pub fn written(&self) -> impl Iterator<Item = Written<'_>> {
        self.memory.written()
    }

    /// How the runs since binding depend on the order of their invocations. After a
    /// [`ReadWrite`](crate::HazardKind::ReadWrite) hazard, only a [replay](Self::rewind) marks all
    /// that is undefined.
    pub fn hazards(&self) -> BTreeSet<Hazard> {
        self.memory.stores.iter().flat_map(|store| &store.hazards).copied().collect()
    }

    fn expect(&self, asked: Stage) -> Result<(), Error> {
        let actual = self.code.stage;
        if actual == asked { Ok(()) } else { Err(Error::WrongStage { actual, asked }) }
    }

    fn run(&mut self, samples: u32, observer: &mut dyn Observer) -> Result<(), Error> {
        let mut run = Run {
            code: &self.code,
            views: &self.memory.views,
            stores: &mut self.memory.stores,
            instances: &self.instances,
            step: &mut self.step,
            observer,
            samples,
            step_limit: self.step_limit,
            steps: 0,
            shared_epoch: 0,
            uav_epoch: 0,
        };
        run.together(&mut self.lanes)
    }
}

fn group_ids([x, y, z]: [u32; 3]) -> impl DoubleEndedIterator<Item = [u32; 3]> {
    (0..z).flat_map(move |z| (0..y).flat_map(move |y| (0..x).map(move |x| [x, y, z])))
}
