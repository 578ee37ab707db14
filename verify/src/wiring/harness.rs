//! Gathers what a search of one stage keeps of its case: all but the values.

use super::{
    Refusal, Result, Run, Step, Wired,
    data::Data,
    feed::{Feed, words_of},
    stage::{draw_of, starts_at_zero},
    unlinked,
};
use crate::{
    assignment,
    limits::{self, Limit, Limits},
    pair::{Harness, Place, SIDE, State},
};
use casefile::Channels;
use d3d11::{
    Binding, Draw, Pass, Register, RegisterClass, ResourceId, Sampler, Stage, TextureDesc,
};
use ir::{Access, Input, Memory, Op, Output, Program};
use std::collections::BTreeMap;

/// The texels of a texture that keeps its size in any case, and of one that the sides read in
/// different ways. Hundreds of trials each hold a copy.
const TEXELS: (usize, usize) = (1 << 12, 1 << 16);
/// The most bytes of a buffer that keeps its size.
const BUFFER_BYTES: usize = 1 << 16;
/// The most threads of a dispatch that keeps its size.
const THREADS: u64 = 1 << 10;
const LANES: [char; 4] = ['x', 'y', 'z', 'w'];

/// Works out the state of one stage.
struct StateBuilder<'a> {
    run: &'a Run<'a>,
    wired: &'a Wired,
    state: State,
}

impl Run<'_> {
    pub(super) fn harness(&self, wired: &Wired) -> Result<(Harness, Option<Refusal>)> {
        let pass = self.sides.each_ref().map(|it| &it.setup.scene.passes[wired.pass]);
        let bounds = pass.map(|it| &it.stages()[wired.nth]);
        let fetches = draw_of(pass[0]).filter(|_| bounds[0].stage == Stage::Vertex);
        let data = Data::new(self, bounds, wired.shaders[0].program()?, fetches);
        let (feed, mut fixed) = Feed::new(self, pass, bounds, &data, wired)?;
        let unlinked = self.unlinked(bounds, &data, wired).map(Refusal::Unlinked);
        fixed.extend(unlinked.iter().flat_map(|_| unlinked::constants(&data, wired)));

        let mut state_builder =
            StateBuilder { run: self, wired, state: State { fixed, ..State::default() } };
        state_builder.add_slots(&bounds[0].bindings)?;
        for (semantic, nth, number) in self.steady_inputs(pass[0], wired.nth) {
            state_builder.limit(Limit::vary, format!("{semantic}.{}={number}", LANES[nth]));
        }
        match (pass[0], fetches) {
            (_, Some(draw)) => state_builder.add_vertices(draw)?,
            (Pass::Draw { draw, .. }, _) => state_builder.add_targets(draw),
            (Pass::Dispatch { groups, .. }, _) => state_builder.add_groups(*groups),
            (Pass::Copy { .. }, _) => {}
        }
        // The code may need another format than the view has, which it then gets.
        let (mut state, original) = (state_builder.state, &*wired.shaders[0]);
        state.limits.retain(|it| Limits::of(std::slice::from_ref(it), [original; 2]).is_ok());
        let names = self.names(pass[0], wired, &data);
        let (shaders, rewire) = (wired.shaders.clone(), Box::new(feed));
        Ok((Harness { shaders, state, names, rewire }, unlinked))
    }

    /// What the case calls each word that the original reads.
    fn names(&self, pass: &Step, wired: &Wired, data: &Data) -> BTreeMap<assignment::Cell, String> {
        let mut names = BTreeMap::new();
        for (register, read) in data.reads() {
            let record = read.buffer.records.layout.stride as u32;
            let offsets = words_of(read).map(|it| it.0);
            let offsets = offsets.take_while(|&it| read.stride.is_none() || it < record);
            names.extend(
                offsets.map(|it| (assignment::Cell::Word(register, it), read.word(it).describe())),
            );
        }
        for (&register, binding) in &pass.stages()[wired.nth].bindings {
            let Binding::Texture(view) = binding else { continue };
            let name = &self.sides[0].resource(view.resource).name;
            names.extend((0..).zip("rgba".chars()).map(|(nth, channel)| {
                (assignment::Cell::Word(register, 4 * nth), format!("{name}.{channel}"))
            }));
        }
        for input in &wired.shaders[0].interface().inputs {
            names.extend((0..).zip(input.lanes()).filter_map(|(nth, lane)| {
                let name = data.attribute(lane)?.describe();
                Some((assignment::Cell::Input(input.semantic.clone(), nth), name))
            }));
        }
        names
    }
}

impl StateBuilder<'_> {
    fn limit(&mut self, read: fn(&str) -> std::result::Result<Limit, String>, text: String) {
        self.state.limits.extend(read(&text));
    }

    fn reads(&self, input: Input) -> bool {
        let programs = self.wired.shaders.iter().filter_map(|it| it.program().ok());
        programs.flat_map(|it| &it.nodes).any(|it| it.op == Op::Input(input))
    }

    fn add_slots(&mut self, bindings: &BTreeMap<Register, Binding>) -> Result<()> {
        let declared = self.wired.shaders[0].interface().resources.iter().map(|it| it.register);
        for register in declared.filter(|it| !bindings.contains_key(it)) {
            match register.class {
                RegisterClass::Sampler => {
                    _ = self.state.samplers.insert(register, Sampler::default())
                }
                _ => _ = self.state.unbound.insert(register),
            }
        }
        for (&register, binding) in bindings {
            let format = match binding {
                Binding::Sampler(sampler) => {
                    self.state.samplers.insert(register, *sampler);
                    continue;
                }
                Binding::Buffer(view) => {
                    let bytes = Some(view.bytes.len()).filter(|&it| it <= BUFFER_BYTES);
                    self.state.buffers.extend(bytes.map(|it| (register, it)));
                    view.format
                }
                Binding::Texture(view) => {
                    let resource = self.run.sides[0].resource(view.resource);
                    let Some(desc) = resource.contents.desc() else { continue };
                    let (size, layers) = (desc.mip_size(view.mips.start), view.layers.len() as u32);
                    self.add_texture(
                        register,
                        TextureDesc { size, layers, ..desc },
                        &resource.name,
                    )?;
                    self.state.mips.insert(register, view.mips.len() as u32);
                    Some(view.format)
                }
            };
            format.into_iter().for_each(|it| self.limit(Limit::format, format!("{register}={it}")));
            if let Some(id) =
                binding.resources().next().filter(|_| register.class == RegisterClass::Unordered)
            {
                self.add_tolerance(register.to_string().replace(',', "_"), id);
            }
        }
        Ok(())
    }

    /// A port that reads a texture in its own way may be right for the case's size alone.
    fn add_texture(&mut self, register: Register, desc: TextureDesc, name: &str) -> Result<()> {
        let texels: usize = desc.size.iter().chain([&desc.layers]).map(|&it| it as usize).product();
        let [theirs, ours] = self.wired.programs.each_ref().map(|it| accesses(it, register));
        let is_alike =
            theirs.iter().all(|it| ours.contains(it)) && ours.iter().all(|it| theirs.contains(it));
        if texels <= if is_alike { TEXELS.0 } else { TEXELS.1 } {
            self.state.textures.insert(register, desc);
        } else if !is_alike {
            return Err(Refusal::LargeTexture(name.into(), TEXELS.1));
        }
        Ok(())
    }

    fn add_tolerance(&mut self, name: String, resource: ResourceId) {
        let mut outputs = self.run.sides[0].setup.outputs.iter();
        let stated = outputs.find(|it| it.resource == resource);
        self.state.tolerances.extend(stated.map(|it| (name, [it.tolerance, it.alpha_tolerance])));
    }

    fn add_vertices(&mut self, draw: &Draw) -> Result<()> {
        let (interface, call) = (self.wired.shaders[0].interface(), draw.call);
        for element in &draw.layout {
            self.state.attributes.insert(element.semantic.clone(), element.format);
            for (channel, lane) in LANES.iter().enumerate().filter(|_| element.format.is_narrow()) {
                let Some([min, max]) = limits::range(element.format, channel) else { continue };
                self.limit(Limit::vary, format!("{}.{lane}={min}..{max}", element.semantic));
            }
        }
        self.state.places.push((Place::BaseInstance, [call.first_instance; 2]));
        self.state.places.extend(starts_at_zero(draw).then_some((Place::BaseVertex, [0; 2])));
        self.state.instances = self.reads(Input::InstanceId).then_some(call.instances.max(1));
        self.state.vertices = self.reads(Input::VertexId).then(|| self.vertex_ids(draw).max(1));

        let terms = self.run.sides[0].setup.vertex_outputs.as_ref();
        self.state.vertex_tolerance = terms.and_then(|it| it.tolerance);
        for output in interface.outputs.iter().filter(|it| it.is_user()) {
            let is_kept =
                |lane| self.wired.programs[0].outputs.contains_key(&Output::Varying(lane));
            if !output.lanes().any(is_kept) {
                self.limit(Limit::ignore, output.semantic.to_string());
            } else if terms.is_none_or(|it| it.ignore.contains(&output.semantic)) {
                return Err(Refusal::Entangled(output.semantic.clone()));
            }
        }
        Ok(())
    }

    /// One more than the greatest vertex ID of a draw.
    fn vertex_ids(&self, draw: &Draw) -> u32 {
        let Some(indices) = draw.indices else {
            return draw.call.first.saturating_add(draw.call.count);
        };
        let bytes = self.run.sides[0].resource(indices.resource).contents.bytes();
        let all = bytes
            .get(indices.offset..)
            .unwrap_or_default()
            .chunks_exact(indices.format.block_bytes());
        let drawn = all.skip(draw.call.first as usize).take(draw.call.count as usize);
        // An index of all ones cuts a strip.
        let ids = drawn.filter(|it| it.iter().any(|&byte| byte != 0xFF));
        ids.map(|it| indices.format.decode(it)[0] + 1).max().unwrap_or(0)
    }

    fn add_targets(&mut self, draw: &Draw) {
        let (origin, size) = (draw.viewport.origin, draw.viewport.size);
        for (axis, place) in Place::QUADS.into_iter().enumerate() {
            let last = ((origin[axis] + size[axis]) as u32).saturating_sub(SIDE) / 2;
            self.state.places.push((place, [last.min((origin[axis] as u32).div_ceil(2)), last]));
        }
        let outputs = &self.run.sides[0].setup.outputs;
        for slot in self.wired.shaders[0].interface().outputs.iter().filter_map(|it| it.location) {
            let name = format!("o{slot}");
            let Some(target) = draw.targets.get(&slot) else {
                if !(slot == 0 && draw.alpha_to_coverage)
                    && draw.targets.values().all(|it| it.blend.is_none())
                {
                    self.limit(Limit::ignore, name);
                }
                continue;
            };
            self.add_tolerance(name.clone(), target.view.resource);
            // Blending reads channels that the target does not keep.
            let (format, is_mixed) =
                (target.view.format, target.blend.is_some() || draw.alpha_to_coverage);
            if !is_mixed || format.channel_count() == 4 {
                self.limit(Limit::format, format!("{name}={format}"));
            }
            // A later pass may read what the case does not compare.
            let is_last = self.wired.pass + 1 == self.run.sides[0].setup.scene.passes.len();
            let output = outputs.iter().find(|it| is_last && it.resource == target.view.resource);
            let kept = target.write_mask & output.map_or(Channels::ALL, |it| it.channels).0;
            let lost = (0..if is_mixed { 3 } else { 4 }).filter(|it| kept >> it & 1 == 0);
            let lost = String::from_iter(lost.map(|it| LANES[it]));
            if !lost.is_empty() {
                self.limit(Limit::ignore, format!("{name}.{lost}"));
            }
        }
        draw.depth.iter().for_each(|it| self.add_tolerance("depth".into(), it.0.resource));
    }

    fn add_groups(&mut self, groups: [u32; 3]) {
        let threads = self.wired.programs[0].header.threads;
        let all =
            groups.iter().chain(&threads).fold(1, |all: u64, &it| all.saturating_mul(it.into()));
        for (place, count) in Place::GROUPS.into_iter().zip(groups) {
            let more = count.saturating_sub(1);
            self.state.places.push((place, [if all <= THREADS { more } else { 0 }, more]));
        }
    }
}

/// The operations by which a program reads a texture, or asks for its size.
fn accesses(program: &Program, texture: Register) -> Vec<Op> {
    let is_access = |op: &Op| match *op {
        Op::Sample(it) => it.texture == texture,
        Op::Query(view, _) | Op::Load(Access { memory: Memory::View(view), .. }) => view == texture,
        _ => false,
    };
    program.nodes.iter().map(|it| it.op).filter(is_access).collect()
}
