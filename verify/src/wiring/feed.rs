//! Gives a port the data that its case would make from the original's generated inputs.

use super::{
    Bounds, Refusal, Result, Run, Step, Wired,
    cell::Cell,
    data::Data,
    reads::{Read, load},
    slots::Slots,
    stage::{draw_of, feeds},
    words::Words,
};
use crate::{
    assignment,
    pair::Rewire,
    scene::{self, fed},
};
use casefile::Setup;
use d3d11::{
    Binding, Bound, BufferView, Bytes, Contents, Draw, Pass, Register, RegisterClass, Scalar,
    Semantic, Stage,
};
use ir::{Builder, Input, Interpolation, Op, Value};
use shaders::{Shader, Varying, feeder, program::absent_channel};
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

/// The most words of a buffer that are followed, which is all that a constant buffer can have.
const MAX_WORDS: usize = 1 << 14;

/// How each thing that a port reads follows from the original's scene.
pub struct Feed {
    shaders: [Arc<Shader>; 2],
    /// The original's buffers in which some words repeat others, or have bits that are always zero.
    narrowed: Vec<(Register, Words)>,
    /// The port's registers that hold what one of the original's does.
    shared: Vec<(Register, Register)>,
    /// The port's own constant buffers, with their names.
    own: Vec<(Register, String, Words)>,
    /// The lanes of the port's [`fed_inputs`], for each vertex.
    inputs: Words,
    /// The vertex shader that hands those to a pixel shader.
    feeder: Option<Bound<Arc<Shader>>>,
}

/// The byte offset and the address of each word in view.
pub fn words_of(read: Read) -> impl Iterator<Item = (u32, [u32; 2])> + use<> {
    let (words, stride) = ((read.view.bytes.len() / 4).min(MAX_WORDS), read.stride.unwrap_or(4));
    (0..words as u32).map(move |at| (4 * at, [at / stride, at % stride]))
}

fn fed_inputs(shader: &Shader) -> impl Iterator<Item = &Varying> + Clone {
    shader.interface().inputs.iter().filter(|it| feeder::is_fed(it))
}

/// What the input layout of a generated scene calls an input.
pub fn element_of(shader: &Shader, input: &Varying) -> Semantic {
    match shader.stage() {
        Stage::Pixel => feeder::input_for(input),
        _ => input.semantic.clone(),
    }
}

impl Feed {
    /// It comes with the original's words that the case fixes.
    pub fn new(
        run: &Run,
        pass: [&Step; 2],
        bounds: Bounds,
        data: &Data,
        wired: &Wired,
    ) -> Result<(Self, BTreeMap<assignment::Cell, u32>)> {
        let (header, port) = (&wired.programs[0].header, &*wired.shaders[1]);
        let (mut fixed, mut narrowed) = (BTreeMap::new(), Vec::new());
        for (register, read) in data.reads() {
            let mut has_repeats = false;
            let words = Words::new(header, |builder| {
                let word = |(offset, address): (u32, [u32; 2])| {
                    let address = address.map(|it| builder.word(it));
                    let plain = load(builder, register, read.stride, address);
                    let value = read.narrowed(builder, address).ok().flatten().unwrap_or(plain);
                    let bits = builder.literal(value);
                    fixed.extend(bits.map(|it| (assignment::Cell::Word(register, offset), it)));
                    has_repeats |= read.is_uniform() && bits.is_none() && value != plain;
                    value
                };
                words_of(read).map(word).collect()
            });
            narrowed.extend(has_repeats.then_some((register, words)));
        }
        for input in fed_inputs(&wired.shaders[0]).filter(|_| port.stage() == Stage::Vertex) {
            let builder = &mut Builder::new(header.clone());
            for (nth, value) in (0..).zip(fetched(run, pass, data, wired, 0, input, builder)) {
                let cell = assignment::Cell::Input(input.semantic.clone(), nth);
                fixed.extend(builder.literal(value).map(|it| (cell, it)));
            }
        }

        let (slots, mut shared, mut own) = (Slots::new(run, bounds, 1), Vec::new(), Vec::new());
        let declared = port.interface().resources.iter().map(|it| it.register);
        for register in declared.chain(bounds[1].bindings.keys().copied()).collect::<BTreeSet<_>>()
        {
            if let Some(theirs) = slots.register(register) {
                shared.push((register, theirs));
            } else if let Some(Binding::Buffer(view)) = bounds[1].bindings.get(&register)
                && let Some(buffer) = run.sides[1].recipes.get(&view.resource)
                && port.interface().resource(register).is_some()
            {
                if register.class != RegisterClass::Constants {
                    return Err(Refusal::OwnBuffer(buffer.name.clone()));
                }
                let read = Read { data, buffer, view, stride: None };
                let words = Words::new(header, |builder| {
                    // The proof has followed each word that the port reads.
                    let word = |(_, address): (u32, [u32; 2])| {
                        let address = address.map(|it| builder.word(it));
                        read.composed(builder, address).unwrap_or_else(|_| builder.word(0))
                    };
                    words_of(read).map(word).collect()
                });
                own.push((register, buffer.name.clone(), words));
            }
        }

        if let Some(input) = fed_inputs(port).find(|it| !it.is_user()) {
            return Err(ir::Error::Unsupported(format!("generating {}", input.semantic)).into());
        }
        let feeds = feeds(pass, bounds, 1)?;
        let inputs = Words::new(header, |builder| {
            let lanes = |input: &Varying| match port.stage() {
                Stage::Vertex => fetched(run, pass, data, wired, 1, input, builder),
                _ => Vec::from_iter(input.lanes().map(|lane| match feeds.get(&lane) {
                    Some(&Some(it)) => {
                        builder.op(Op::Input(Input::Varying(it, Interpolation::Flat)), &[])
                    }
                    _ => builder.word(0),
                })),
            };
            fed_inputs(port).flat_map(lanes).collect()
        });
        let feed = || scene::feeder(&port.interface().inputs, fed_inputs(port));
        let feeder = (port.stage() == Stage::Pixel).then(feed).transpose();
        let feeder = feeder.map_err(|error| Refusal::Case(error.to_string()))?;
        Ok((Self { shaders: wired.shaders.clone(), narrowed, shared, own, inputs, feeder }, fixed))
    }

    /// The original's draw, with the port's inputs in its one stream.
    fn draw(&self, original: &Setup, draw: &Draw, setup: &mut Setup) -> Draw {
        let port = &*self.shaders[1];
        let mut records = self.inputs.of_vertices(original, draw, &self.shaders[0]);
        if let Some(stream) = draw.streams.get(&0).filter(|_| self.feeder.is_some()) {
            let theirs = original.scene.resources[stream.resource.0].contents.bytes();
            for (record, theirs) in
                records.iter_mut().zip(theirs.words().chunks(stream.stride as usize / 4))
            {
                record.splice(..0, theirs[..4].iter().copied());
            }
        }
        let position = self.feeder.as_ref().map(|_| (feeder::position(), Scalar::Float, 4));
        let inputs = fed_inputs(port).map(|it| (element_of(port, it), it.scalar, it.width()));
        let Draw { layout, streams, .. } = fed(
            setup,
            "port_vertices",
            position.into_iter().chain(inputs),
            records.concat().into(),
        );
        Draw { layout, streams, ..draw.clone() }
    }
}

/// The lanes of an input of one side's vertex shader. One that cannot be followed is not read.
fn fetched(
    run: &Run,
    pass: [&Step; 2],
    data: &Data,
    wired: &Wired,
    side: usize,
    input: &Varying,
    builder: &mut Builder,
) -> Vec<Value> {
    let value = |lane| {
        let cell = draw_of(pass[side])
            .and_then(|it| Cell::attribute(run, side, &wired.shaders[side], it, lane).ok()?);
        let value = cell.and_then(|cell| data.read(builder, cell).ok());
        value.unwrap_or_else(|| builder.word(absent_channel(input.scalar, lane.component.into())))
    };
    input.lanes().map(value).collect()
}

fn checked(setup: &Setup) -> &Bound<Arc<Shader>> {
    setup.scene.stages().next_back().expect("a generated scene has a shader")
}

impl Rewire for Feed {
    fn original(&self, setup: &mut Setup) {
        for (register, words) in &self.narrowed {
            let Some(Binding::Buffer(view)) = checked(setup).bindings.get(register) else {
                continue;
            };
            let (id, narrowed) = (view.resource, words.of_constants(setup));
            let contents = &mut setup.scene.resources[id.0].contents;
            let mut all = contents.bytes().words().to_vec();
            all.iter_mut().zip(narrowed).for_each(|(word, narrowed)| *word = narrowed);
            *contents = Contents::Buffer(all.into());
        }
    }

    fn port(&self, original: &Setup) -> Setup {
        let (mut setup, theirs) = (original.clone(), checked(original));
        let shared = self
            .shared
            .iter()
            .filter_map(|(own, it)| Some((*own, theirs.bindings.get(it)?.clone())));
        let mut bindings = BTreeMap::from_iter(shared);
        for (register, name, words) in &self.own {
            let bytes = Bytes::from(words.of_constants(original));
            let (len, id) = (bytes.len(), setup.scene.add(name, Contents::Buffer(bytes)));
            bindings.insert(*register, Binding::Buffer(BufferView::whole(id, len)));
        }
        let own = Bound { stage: theirs.stage, shader: self.shaders[1].clone(), bindings };
        let pass = match &original.scene.passes[0] {
            Pass::Draw { draw, .. } => {
                let draw = Box::new(self.draw(original, draw, &mut setup));
                Pass::Draw { stages: self.feeder.clone().into_iter().chain([own]).collect(), draw }
            }
            &Pass::Dispatch { groups, .. } => Pass::Dispatch { compute: own, groups },
            copy @ Pass::Copy { .. } => copy.clone(),
        };
        setup.scene.passes = vec![pass];
        setup
    }
}
