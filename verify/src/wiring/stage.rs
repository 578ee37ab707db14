//! Rewrites the programs of a pass, and links its stages.

use super::{
    Bounds, Refusal, Result, Run, Step, Wired, cell::Cell, data::Data, reads::Read, slots::Slots,
};
use d3d11::{Binding, Draw, Pass, Register, RegisterClass, Stage};
use ir::{Builder, Input, Lane, Memory, Op, Output, Program, Value};
use shaders::{
    Names,
    program::{self, Outputs, absent_channel},
};
use std::collections::{BTreeMap, BTreeSet};

/// Rewrites one side of one stage.
struct SideWiring<'a> {
    run: &'a Run<'a>,
    pass: [&'a Step; 2],
    bounds: Bounds<'a>,
    side: usize,
    data: &'a Data<'a>,
    slots: Slots<'a>,
    /// For each input of a pixel shader that is fed, the original's lane, if it has one.
    feeds: BTreeMap<Lane, Option<Lane>>,
}

impl Run<'_> {
    pub(super) fn stages(&self, at: usize, pass: [&Step; 2]) -> Result<Vec<Wired>> {
        let wired = (0..pass[0].stages().len()).map(|nth| self.stage(at, pass, nth));
        let mut wired = wired.collect::<Result<Vec<_>>>()?;
        if let [vertex, rest @ ..] = &mut wired[..]
            && vertex.shaders[0].stage() == Stage::Vertex
        {
            let needed = self.needed_varyings(vertex, rest.first())?;
            let is_kept = |output: &Output| !matches!(output, Output::Varying(lane) if !needed.contains(lane));
            for program in &mut vertex.programs {
                *program = program
                    .rewrite_with_outputs(|_, _, _| None, |_, all| all.retain(|it, _| is_kept(it)));
            }
        }
        Ok(wired)
    }

    /// The original's vertex outputs that a pixel shader reads, or that the case compares.
    fn needed_varyings(&self, vertex: &Wired, pixel: Option<&Wired>) -> Result<BTreeSet<Lane>> {
        let (original, terms) = (&vertex.shaders[0], &self.sides[0].setup.vertex_outputs);
        let outputs = original.interface().outputs.iter();
        let compared = outputs
            .filter(|it| terms.as_ref().is_some_and(|own| !own.ignore.contains(&it.semantic)));
        let mut needed = BTreeSet::from_iter(compared.flat_map(|it| it.lanes()));
        if let Some(pixel) = pixel {
            let links = links(original, &pixel.shaders[0])?;
            needed.extend(pixel.programs.iter().flat_map(|it| &it.nodes).filter_map(|node| {
                match node.op {
                    Op::Input(Input::Varying(lane, _)) => links.get(&lane),
                    _ => None,
                }
            }));
        }
        Ok(needed)
    }

    fn stage(&self, at: usize, pass: [&Step; 2], nth: usize) -> Result<Wired> {
        let bounds = pass.map(|it| &it.stages()[nth]);
        let shaders = bounds.map(|it| &*it.shader);
        let programs = [shaders[0].program()?, shaders[1].program()?];
        program::check_effects(shaders)?;
        let fetches = draw_of(pass[0]).filter(|_| bounds[0].stage == Stage::Vertex);
        let data = Data::new(self, bounds, programs[0], fetches);
        let wire = |side| {
            let (slots, feeds) = (Slots::new(self, bounds, side), feeds(pass, bounds, side)?);
            SideWiring { run: self, pass, bounds, side, data: &data, slots, feeds }
                .program(programs)
        };
        let programs = [wire(0)?, wire(1)?];
        Ok(Wired {
            shaders: bounds.map(|it| it.shader.clone()),
            programs,
            given: data.given.take(),
            pass: at,
            nth,
        })
    }
}

/// Whether Direct3D and Vulkan number the vertices of a draw alike.
pub fn starts_at_zero(draw: &Draw) -> bool {
    if draw.indices.is_some() { draw.call.base_vertex == 0 } else { draw.call.first == 0 }
}

pub fn draw_of(pass: &Step) -> Option<&Draw> {
    if let Pass::Draw { draw, .. } = pass { Some(draw) } else { None }
}

pub fn links(before: &shaders::Shader, after: &shaders::Shader) -> Result<BTreeMap<Lane, Lane>> {
    program::links(before, after).ok_or_else(|| Refusal::State("how their stages link".into()))
}

/// Follows each input of a pixel shader to a vertex output, and the original's one of that semantic
/// to the original's pixel shader.
pub fn feeds(
    pass: [&Step; 2],
    bounds: Bounds,
    side: usize,
) -> Result<BTreeMap<Lane, Option<Lane>>> {
    if bounds[0].stage != Stage::Pixel {
        return Ok(BTreeMap::new());
    }
    let vertex = pass.map(|it| &*it.stages()[0].shader);
    let (theirs, ours) =
        (links(vertex[0], &bounds[0].shader)?, links(vertex[side], &bounds[side].shader)?);
    let (places, written) =
        (program::output_places([vertex[0], vertex[side]]), &vertex[0].program()?.outputs);
    let feed = |output: &Lane| {
        let place = places.get(output)?;
        // What the original never writes is not compared, so only its own shader may read it.
        let is_compared = written.contains_key(&Output::Varying(*place)) || side == 0;
        theirs.iter().find(|it| it.1 == place && is_compared).map(|it| *it.0)
    };
    Ok(ours.iter().map(|(&input, output)| (input, feed(output))).collect())
}

impl SideWiring<'_> {
    fn program(&self, programs: [&Program; 2]) -> Result<Program> {
        if self.slots.has_aliases() {
            return Err(ir::Error::Unsupported("a view that is in two slots".into()).into());
        }
        let (mut refusal, mut stray, formats) = (None, None, self.slots.formats());
        let replace = |builder: &mut Builder, op, operands: &[Value]| {
            let wired = self.replace(builder, op, operands).unwrap_or_else(|error| {
                refusal.get_or_insert(error);
                None
            });
            let op = self.slots.op(op).unwrap_or(op);
            let wired = wired.or_else(|| program::within_format(builder, &formats, op, operands));
            Some(wired.unwrap_or_else(|| builder.op(op, operands)))
        };
        let adjust = |builder: &mut Builder, outputs: &mut Outputs| {
            let sides = [0, self.side].map(|side| &*self.bounds[side].shader);
            program::place_outputs(sides, programs[0], outputs);
            program::clamp_depth(builder, outputs);
            let place = |output| match output {
                Output::Memory(memory) => self.slots.memory(memory).map(Output::Memory),
                output => Ok(output),
            };
            let placed = outputs.iter().map(|(&output, &it)| Ok((place(output)?, it)));
            *outputs = placed.collect::<std::result::Result<_, _>>().unwrap_or_else(|register| {
                stray = Some(self.stray(register));
                Outputs::new()
            });
        };
        let program = programs[self.side].rewrite_with_outputs(replace, adjust);
        refusal.or(stray).map_or(Ok(program), Err)
    }

    /// What a node comes to, if that is more than itself in other registers.
    fn replace(&self, builder: &mut Builder, op: Op, operands: &[Value]) -> Result<Option<Value>> {
        if let Op::Input(input) = op {
            return self.input(builder, input, operands);
        }
        let register = match op {
            Op::Constant(register)
            | Op::Load(ir::Access { memory: Memory::View(register), .. }) => {
                Some(register).filter(|it| it.class != RegisterClass::Unordered)
            }
            _ => None,
        };
        let read = register.and_then(|it| self.buffer(it)).zip(Read::address(op, operands));
        let read = read.map(|(read, (address, stride))| (Read { stride, ..read }, address));
        match (self.slots.op(op), read) {
            (Ok(_), Some((read, address))) => read.narrowed(builder, address),
            (Ok(_), None) => Ok(None),
            (Err(_), Some((read, address))) => read.composed(builder, address).map(Some),
            (Err(register), None) => Err(self.stray(register)),
        }
    }

    fn buffer(&self, register: Register) -> Option<Read<'_>> {
        let Binding::Buffer(view) = self.bounds[self.side].bindings.get(&register)? else {
            return None;
        };
        let buffer = self.run.sides[self.side].recipes.get(&view.resource)?;
        Some(Read { data: self.data, buffer, view, stride: None })
    }

    fn input(
        &self,
        builder: &mut Builder,
        input: Input,
        operands: &[Value],
    ) -> Result<Option<Value>> {
        let (shader, Some(draw)) = (&self.bounds[self.side].shader, draw_of(self.pass[self.side]))
        else {
            return Ok(None);
        };
        let call = draw.call;
        Ok(Some(match input {
            Input::Varying(lane, _) if shader.stage() == Stage::Vertex => {
                match Cell::attribute(self.run, self.side, shader, draw, lane)? {
                    Some(cell) => self.data.read(builder, cell)?,
                    None => {
                        let own = shader
                            .interface()
                            .inputs
                            .iter()
                            .find(|it| it.location == Some(lane.location));
                        builder.word(
                            own.map_or(0, |it| absent_channel(it.scalar, lane.component.into())),
                        )
                    }
                }
            }
            Input::Varying(lane, mode) => match self.feeds.get(&lane) {
                Some(&Some(lane)) => builder.op(Op::Input(Input::Varying(lane, mode)), operands),
                Some(None) => return Err(Refusal::Data(Names::new(shader).input(input))),
                None => builder.word(0),
            },
            Input::BaseVertex if starts_at_zero(draw) => builder.word(0),
            Input::BaseInstance => builder.word(call.first_instance),
            Input::InstanceId if call.instances == 1 && self.takes_one_instance() => {
                self.data.given.borrow_mut().insert("one instance".into());
                builder.word(0)
            }
            _ => return Ok(None),
        }))
    }

    /// Whether the port has as constants what the original looks up in a buffer.
    fn takes_one_instance(&self) -> bool {
        let constants =
            self.bounds[1].bindings.iter().filter(|it| it.0.class == RegisterClass::Constants);
        let mut buffers = constants
            .flat_map(|it| it.1.resources())
            .filter_map(|id| self.run.sides[1].recipes.get(&id));
        buffers.any(|it| self.data.indexes_source_of(it))
    }

    fn stray(&self, register: Register) -> Refusal {
        Refusal::Slot(Names::new(&self.bounds[self.side].shader).register(register))
    }
}
