//! Scheduling the lanes of a quad or group, and running one instruction.

use super::{ClassInstance, lane::Lane, reader::Reader};
use crate::{
    Error, Observer, Reason, Step, Undefined, Value, Vector, alu,
    code::{Code, Op, takes_gradients},
    memory::{Store, View},
};
use std::array;
use translator::{Family, Opcode, ValueType};

/// One vertex, quad or group on its way.
pub struct Run<'a> {
    pub code: &'a Code,
    pub views: &'a [Vec<(u32, View)>],
    pub stores: &'a mut [Store],
    pub instances: &'a [ClassInstance],
    pub step: &'a mut Step,
    pub observer: &'a mut dyn Observer,
    pub samples: u32,
    pub step_limit: u64,
    pub steps: u64,
    pub shared_epoch: u32,
    pub uav_epoch: u32,
}

/// The first source of an instruction in each pixel of the quad.
pub type Neighbours = [Vector; 4];

impl<'a> Run<'a> {
    /// Each lane runs alone until it needs the others. Then those that are furthest behind take
    /// their instruction together, which in structured flow is how they reconverge.
    pub fn together(&mut self, lanes: &mut [Lane]) -> Result<(), Error> {
        loop {
            lanes.iter_mut().try_for_each(|lane| self.alone(lane))?;
            let waiting = || lanes.iter().filter(|lane| !lane.ended);
            let Some(last) = waiting().min_by(|a, b| a.position().cmp(b.position())) else {
                return Ok(());
            };
            if waiting().all(|lane| lane.helper) {
                return Ok(());
            }
            let (number, calls) = (last.next, last.calls.clone());
            // `==` would call `memcmp`, which is slow on the dangling pointer of an empty `Vec`.
            let here =
                |lane: &Lane| !lane.ended && lane.next == number && lane.calls.iter().eq(&calls);
            let (op, uniform) = (&self.code.ops[number as usize], lanes.iter().all(here));
            let neighbours = takes_gradients(op.opcode).then(|| {
                array::from_fn(|n| self.neighbour(op, number, &lanes[n], here(&lanes[n])))
            });
            for lane in lanes.iter_mut().filter(|lane| here(lane)) {
                if op.opcode == Opcode::Sync && !uniform {
                    self.derail(lane, Undefined::new(Reason::VaryingBarrier, number));
                }
                self.execute(op, lane, neighbours.as_ref())?;
            }
            self.shared_epoch += u32::from(op.barrier.shared);
            self.uav_epoch += u32::from(op.barrier.uav_group || op.barrier.uav_global);
        }
    }

    fn alone(&mut self, lane: &mut Lane) -> Result<(), Error> {
        while !lane.ended {
            match self.code.ops.get(lane.next as usize) {
                Some(op) if op.meets => break,
                Some(op) => self.execute(op, lane, None)?,
                None => lane.leave(),
            }
        }
        Ok(())
    }

    fn neighbour(&mut self, op: &Op, number: u32, lane: &Lane, present: bool) -> Vector {
        let source = &op.sources[0];
        let mut value = Reader { instruction: number, ..self.reader(lane) }.source(source, None);
        if !source.place.survives_varying_flow() {
            let absent = (!present).then(|| Undefined::new(Reason::VaryingDerivative, number));
            value.taint(absent.or(lane.derailed));
        }
        value
    }

    #[inline(always)]
    pub fn reader<'r>(&'r mut self, lane: &'r Lane) -> Reader<'a, 'r> {
        Reader {
            declared: &self.code.declared,
            views: self.views,
            instances: self.instances,
            registers: &lane.registers,
            instruction: lane.next,
            reads: &mut self.step.reads,
        }
    }

    /// From here on the lane could have done anything that the shader can.
    pub fn derail(&mut self, lane: &mut Lane, why: Undefined) {
        let why = *lane.derailed.get_or_insert(why.read_at(self.step.instruction));
        if !lane.helper {
            self.stores.iter_mut().for_each(|store| store.ruin(why));
        }
    }

    fn execute(
        &mut self,
        op: &Op,
        lane: &mut Lane,
        neighbours: Option<&Neighbours>,
    ) -> Result<(), Error> {
        let number = lane.next;
        self.steps += 1;
        if self.steps > self.step_limit {
            return Err(Error::StepLimit { limit: self.step_limit, instruction: number });
        }
        self.begin_step(op, lane);

        let mut next = number + 1;
        let Step { sources, results, .. } = self.step;
        match op.family {
            Family::Double => alu::double::evaluate(op.opcode, sources, &mut results[0]),
            Family::Flow => next = self.flow(op, lane)?,
            Family::Derivative | Family::Interpolate => self.across_quad(op, lane, neighbours),
            Family::Sample | Family::Load | Family::Query => {
                self.read_resource(op, lane, neighbours)
            }
            Family::Store => self.store(op, lane),
            Family::Atomic => self.atomic(op, lane),
            Family::Sync | Family::Debug => {}
            _ => alu::evaluate(op.opcode, sources, results),
        }
        self.finish_results(op);
        self.step.derailed = lane.derailed;
        self.observer.observe(self.step);

        // Both destinations are found before either is written, as one may index the other.
        let mut registers = [Ok(0); 2];
        for (register, destination) in registers.iter_mut().zip(&op.destinations) {
            *register = self.reader(lane).destination(destination);
        }
        for (n, destination) in op.destinations.iter().enumerate() {
            match registers[n] {
                Ok(at) => lane.registers[at].merge(&self.step.results[n].vector, destination.mask),
                Err(why) => self.derail(lane, why),
            }
        }
        lane.next = next;
        Ok(())
    }

    #[inline(always)]
    fn begin_step(&mut self, op: &Op, lane: &Lane) {
        let step = &mut *self.step;
        (step.lane, step.helper, step.instruction) = (lane.number, lane.helper, lane.next);
        (step.opcode, step.branch) = (op.opcode, None);
        (step.source_count, step.result_count) = (op.sources.len(), op.destinations.len());
        step.reads.clear();
        for (result, destination) in step.results.iter_mut().zip(&op.destinations) {
            result.mask = destination.mask;
        }
        for (position, source) in op.sources.iter().enumerate() {
            let vector = self.reader(lane).source(source, Some(position));
            self.step.sources[position] = Value { vector, mask: source.lanes };
        }
    }

    #[inline(always)]
    fn finish_results(&mut self, op: &Op) {
        // The status of a tiled-resource read is not a result to saturate.
        let values = if op.opcode == op.action { 2 } else { 1 };
        let number = self.step.instruction;
        for Value { vector, .. } in self.step.results_mut().iter_mut().take(values) {
            match op.saturate {
                Some(ValueType::Double) => alu::double::saturate(vector),
                Some(ValueType::Float | ValueType::Bits) => {
                    vector.bits = vector.floats().map(|x| alu::float::saturate(x).to_bits());
                }
                _ => {}
            }
            if vector.undefined != [None; 4] {
                vector.undefined = vector.undefined.map(|why| why.map(|why| why.read_at(number)));
            }
        }
    }

    fn read_resource(&mut self, op: &Op, lane: &Lane, neighbours: Option<&Neighbours>) {
        let texel = match op.family {
            Family::Sample => self.sample(op, lane, neighbours),
            Family::Load => self.load(op, lane),
            _ => self.query(op, lane),
        };
        let mut texel = texel.unwrap_or_else(Vector::poisoned);
        texel.taint(self.undefined_source(..));
        let swizzled =
            op.resource.as_ref().map_or(texel, |resource| texel.swizzled(resource.swizzle));
        self.step.results[0].vector = swizzled;
        // The status is opaque, and everything is mapped.
        self.step.results[1].vector = [u32::MAX; 4].into();
    }

    /// Why any used lane of these sources is undefined.
    pub fn undefined_source(
        &self,
        positions: impl std::slice::SliceIndex<[Value], Output = [Value]>,
    ) -> Option<Undefined> {
        let sources = &self.step.sources()[positions];
        let why = sources.iter().find_map(|source| source.vector.undefined_in(source.mask));
        why.map(|why| why.read_at(self.step.instruction))
    }

    /// Undefined from this instruction on.
    pub fn undefined(&self, reason: Reason) -> Undefined {
        Undefined::new(reason, self.step.instruction)
    }

    /// The x of the source at this position.
    pub fn scalar(&self, position: usize) -> u32 {
        self.step.sources[position].vector.bits[0]
    }
}
