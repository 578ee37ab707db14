//! Finds the inputs of a stage that its case could not make other than they are.
//!
//! A point's w is 1, and ports leave it out. So a position whose w is 1 in every vertex keeps that.
//! A pixel shader's input keeps a value that the vertex shader always gives it.

use super::{Run, Step, cell::Cell, stage::draw_of};
use d3d11::{Scalar, Semantic};
use ir::{Input, Lane, Op, Output};
use shaders::{Shader, program};

impl Run<'_> {
    /// The original's such inputs in the `nth` stage of a pass, each with its lane and its value.
    pub(super) fn steady_inputs(&self, pass: &Step, nth: usize) -> Vec<(Semantic, usize, f32)> {
        let [vertex, own] = [0, nth].map(|it| &*pass.stages()[it].shader);
        let passed = |lane: Lane| {
            let (links, code) = (program::links(vertex, own)?, vertex.program().ok()?);
            let &(value, _) = code.outputs.get(&Output::Varying(*links.get(&lane)?))?;
            match code[value].op {
                Op::Input(Input::Varying(lane, _)) => self.w_of_point(pass, vertex, lane),
                _ => code.literal(value).map(f32::from_bits).filter(|it| it.is_finite()),
            }
        };
        let value = |lane| match nth {
            0 => self.w_of_point(pass, vertex, lane),
            1 => passed(lane),
            _ => None,
        };
        let inputs = own.interface().inputs.iter();
        let floats = inputs.filter(|it| it.is_user() && it.scalar == Scalar::Float);
        let lanes = floats.flat_map(|it| it.lanes().enumerate().map(move |lane| (it, lane)));
        lanes.filter_map(|(it, (at, lane))| Some((it.semantic.clone(), at, value(lane)?))).collect()
    }

    /// 1, if a lane of a vertex shader's input is the w of a position and has no other value.
    fn w_of_point(&self, pass: &Step, vertex: &Shader, lane: Lane) -> Option<f32> {
        let input = vertex.interface().inputs.iter().find(|it| it.lanes().nth(3) == Some(lane))?;
        let cell = Cell::attribute(self, 0, vertex, draw_of(pass)?, lane).ok()??;
        let is_point = input.semantic.to_string().to_uppercase().contains("POSITION")
            && cell.is_regular()
            && !self.is_written(cell.buffer)
            && cell.buffer.records.iter().all(|it| cell.component.read(it) == 1.0);
        is_point.then_some(1.0)
    }
}
