//! Puts the stages of a run in terms of the variables of a sweep, so that a search can turn those.
//!
//! One invocation stands for each stage: a vertex of the first triangle, a pixel inside that, or a
//! thread. A pixel's program includes those of its vertices. All that does not follow from a variable
//! is as the run has it. That is only a guide: what a search finds there still has to be drawn.

use super::{
    Result, Run, Wired,
    cell::Cell,
    slots::moved,
    stage::{draw_of, links},
    variables::Variables,
};
use crate::world::Views;
use casefile::{Case, Setup, Variable};
use d3d11::{Binding, Draw, Pass, Register, Stage};
use ir::{Builder, Input, Interpolation, Lane, Op, Output, Point, Program, Value};
use std::collections::BTreeMap;

/// The register space that a pixel's program has the vertex stage's slots in, less their own.
const VERTEX_SPACE: u32 = 1 << 31;

/// A stage whose programs read the sweep's variables from [`VARIABLES`](super::VARIABLES). The only
/// varyings that they read are x and y of location 0, which weigh a triangle's second and third vertex.
pub struct Swept {
    /// The original's and the port's.
    pub programs: [Program; 2],
    /// All else that they read.
    pub views: Views,
    /// The corner and the size of the viewport, or the groups of the dispatch.
    pub extent: [[u32; 3]; 2],
}

/// One stage of the original, in one invocation.
#[derive(Clone, Copy)]
struct Invocation<'a> {
    run: &'a Run<'a>,
    variables: &'a Variables<'a>,
    stage: &'a Wired,
}

/// Rewrites `stages[at]`, of all that [`wire`](super::wire) gave.
pub fn sweep(
    case: &Case,
    run: usize,
    port: casefile::Side,
    setups: [&Setup; 2],
    (stages, at): (&[Wired], usize),
    variables: &[Variable],
) -> Result<Swept> {
    let (run, stage) = (&Run::new(case, run, port, setups)?, &stages[at]);
    let own = Invocation { run, variables: &Variables(variables), stage };
    let scene = &setups[0].scene;
    let mut bindings = Vec::from_iter(own.bindings().iter().map(|(&register, it)| (register, it)));
    let programs = if stage.shaders[0].stage() == Stage::Pixel {
        let vertex = Invocation { stage: &stages[at - 1], ..own };
        bindings.extend(vertex.bindings().iter().map(|(&own, it)| (of_vertices(own), it)));
        let links = links(&vertex.stage.shaders[0], &stage.shaders[0])?;
        stage.programs.each_ref().map(|it| own.pixel(it, vertex, &links))
    } else {
        let replace = |builder: &mut Builder, op, operands: &[Value]| {
            own.fetch(builder, op, 0).or_else(|| own.load(builder, op, operands))
        };
        stage.programs.each_ref().map(|it| it.rewrite(replace))
    };
    let extent = match &scene.passes[stage.pass] {
        Pass::Draw { draw, .. } => {
            [draw.viewport.origin, draw.viewport.size].map(|[x, y]| [x as u32, y as u32, 0])
        }
        Pass::Dispatch { groups, .. } => [[0; 3], *groups],
        Pass::Copy { .. } => Default::default(),
    };
    Ok(Swept { programs, views: Views::new(&scene.resources, bindings), extent })
}

fn of_vertices(register: Register) -> Register {
    Register { space: register.space | VERTEX_SPACE, ..register }
}

impl<'a> Invocation<'a> {
    fn bindings(self) -> &'a BTreeMap<Register, Binding> {
        let passes = &self.run.sides[0].setup.scene.passes;
        &passes[self.stage.pass].stages()[self.stage.nth].bindings
    }

    /// A pixel's program, with the original's `vertex` stage run for each corner of its triangle.
    fn pixel(self, program: &Program, vertex: Self, links: &BTreeMap<Lane, Lane>) -> Program {
        let mut builder = Builder::new(program.header.clone());
        let corners = [0, 1, 2].map(|nth| {
            builder.replay(&vertex.stage.programs[0], |builder, op, operands| {
                let own = vertex.fetch(builder, op, nth);
                own.or_else(|| vertex.load(builder, op, operands)).or_else(|| {
                    Some(builder.op(moved(op, |it| Ok(of_vertices(it))).ok()?, operands))
                })
            })
        });
        let outputs = builder.replay(program, |builder, op, operands| {
            let Op::Input(Input::Varying(lane, mode)) = op else {
                return self.load(builder, op, operands);
            };
            let values = corners.each_ref().map(|outputs| {
                let written = links.get(&lane).and_then(|&it| outputs.get(&Output::Varying(it)));
                written.map_or_else(|| builder.word(0), |it| it.0)
            });
            Some(if mode == Interpolation::Flat { values[0] } else { mixed(builder, values) })
        });
        builder.finish(outputs)
    }

    /// A word of a buffer, if it follows from a variable.
    fn load(self, builder: &mut Builder, op: Op, operands: &[Value]) -> Option<Value> {
        let register = match op {
            Op::Constant(register) => register,
            Op::Load(ir::Access { memory: ir::Memory::View(register), .. }) => register,
            _ => return None,
        };
        let Binding::Buffer(view) = self.bindings().get(&register)? else { return None };
        let buffer = self.run.sides[0].recipes.get(&view.resource)?;
        let (address, stride) = super::reads::Read::address(op, operands)?;
        let cell = Cell::loaded(builder, buffer, view, stride, address)?;
        let word = self.variables.read(builder, cell);
        // What a shader has stored there is no longer the variable.
        let is_first = stride.is_none() || matches!(builder[operands[0]].op, Op::Initial(_));
        (is_first && builder.literal(word).is_none()).then_some(word)
    }

    /// An input of the `nth` vertex.
    fn fetch(self, builder: &mut Builder, op: Op, nth: u32) -> Option<Value> {
        let (setup, shader) = (self.run.sides[0].setup, &self.stage.shaders[0]);
        let (Op::Input(input), Some(draw)) = (op, draw_of(&setup.scene.passes[self.stage.pass]))
        else {
            return None;
        };
        let nth = nth.min(draw.call.count.saturating_sub(1));
        let [id, vertex] = interpreter::fetch_index(draw, &setup.scene.resources, nth)?;
        let instance = self.instance(draw);
        Some(match input {
            Input::Varying(lane, _) => match Cell::attribute(self.run, 0, shader, draw, lane) {
                Ok(Some(cell)) => {
                    self.variables.read(builder, cell.of_vertex(draw, vertex, instance))
                }
                _ => builder.word(0),
            },
            Input::VertexId => builder.word(id),
            Input::InstanceId => builder.word(instance),
            _ => builder.word(vertex.wrapping_sub(id)),
        })
    }

    /// The first instance, unless a variable names the record of another.
    fn instance(self, draw: &Draw) -> u32 {
        let mut named = self.variables.named_records().map(|it| it as u32);
        named.find(|&it| it < draw.call.instances).unwrap_or(0)
    }
}

/// A value inside a triangle, given those at its corners.
fn mixed(builder: &mut Builder, [first, others @ ..]: [Value; 3]) -> Value {
    let differing = (0..).zip(others).filter(|it| it.1 != first);
    differing.fold(first, |sum, (component, corner)| {
        let weight =
            Input::Varying(Lane { location: 0, component }, Interpolation::Screen(Point::Centre));
        let step = [builder.subtract(corner, first), builder.op(Op::Input(weight), &[])];
        let part = builder.op(Op::Mul, &step);
        builder.op(Op::Add, &[sum, part])
    })
}
