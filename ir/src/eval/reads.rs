//! Inputs, constants, sizes and samples.

use super::{Detail, Evaluator, Lookup, UNSAMPLED, World, arithmetic::derivative};
use crate::{Derivative, Grain, Level, Memory, Op, Sampling, Value, flushed};
use smallvec::SmallVec;
use std::array;

impl Evaluator<'_> {
    pub(super) fn read(&mut self, value: Value, world: &dyn World) {
        let node = &self.program[value];
        let (results, earlier) = self.columns.split(value);
        let columns =
            SmallVec::<[_; 2]>::from_iter(node.operands.iter().map(|&it| earlier.words(it)));
        for (lane, result) in results.iter_mut().enumerate() {
            let operands = [0, 1].map(|at| columns.get(at).map_or(0, |it| it[lane]));
            *result = match node.op {
                Op::Input(input) => world.input(lane, input, &operands[..columns.len()]),
                Op::Query(view, query) => world.query(lane, view, query, operands[0]),
                Op::Constant(buffer) => {
                    let index = operands[0].saturating_mul(4).saturating_add(operands[1]);
                    world.word(lane, Memory::View(buffer), index).unwrap_or(0)
                }
                op => unreachable!("{op} reads no word"),
            };
        }
    }

    pub(super) fn sample(&mut self, value: Value, sampling: Sampling, world: &dyn World) {
        let (operands, batch) = (&self.program[value].operands, self.batch);
        let needed = self.needy_lanes(value);
        self.lookups += needed.len() as u64;
        let (results, earlier) = self.columns.split(value);
        let columns = SmallVec::<[_; 16]>::from_iter(operands.iter().map(|&it| earlier.words(it)));
        let (rest, offsets) = columns.split_at(columns.len() - sampling.offsets());
        let (rest, reference) = rest.split_at(rest.len() - usize::from(sampling.compares));
        let (rest, lowest) = rest.split_at(rest.len() - usize::from(sampling.clamps));
        let axes = sampling.axes();
        let (coordinates, level) = rest.split_at(
            rest.len()
                - match sampling.level {
                    Level::Implicit | Level::Explicit => 1,
                    Level::Gradients => 2 * axes,
                    Level::Gather(_) | Level::Query => 0,
                },
        );
        results.fill(UNSAMPLED.to_bits());
        for lane in needed {
            let floats = |columns: &[&[u32]]| -> [f32; 4] {
                array::from_fn(|at| columns.get(at).map_or(0.0, |it| flushed(it[lane])))
            };
            let gradient = |axis| {
                let along = Derivative { axis, grain: Grain::Coarse };
                let change = |it: &&[u32]| derivative(it, along, batch.team, lane);
                array::from_fn(|at| coordinates[..axes].get(at).map_or(0.0, change))
            };
            let lookup = Lookup {
                coordinates: floats(coordinates),
                detail: match sampling.level {
                    Level::Implicit | Level::Query => {
                        Detail::Gradients([0, 1].map(gradient), floats(level)[0])
                    }
                    Level::Gradients => {
                        Detail::Gradients([&level[..axes], &level[axes..]].map(floats), 0.0)
                    }
                    Level::Explicit | Level::Gather(_) => Detail::Level(floats(level)[0]),
                },
                lowest: if sampling.clamps { floats(lowest)[0] } else { f32::MIN },
                reference: sampling.compares.then(|| floats(reference)[0]),
                offset: array::from_fn(|at| offsets.get(at).map_or(0, |it| it[lane].cast_signed())),
            };
            for (channel, word) in world.sample(lane, sampling, &lookup).into_iter().enumerate() {
                results[channel * batch.lanes() + lane] = word;
            }
        }
    }
}
