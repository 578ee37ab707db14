//! Holds the front end and the evaluator to the interpreter, on resources that are made at random.

use d3d11::{
    Binding, BufferView, Comparison, Contents, Format, Register, RegisterClass, Resource,
    ResourceId, Sampler, Shape, Stage, Texel, Texture, TextureDesc, TextureView,
};
use interpreter::{
    Image, Inputs, Interpreter, Outputs, Quad, Reason, Step, Texels, Undefined, Vector, Window,
};
use ir::{
    Input, Level, Memory, Output, Program, Query, Sampling,
    eval::{Batch, Detail, Evaluator, Fetched, Lookup, Observer, Word, World},
};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use std::{array, collections::BTreeMap, fmt};
use translator::{Declaration, Dxbc, Element, Family, Layout, SamplerMode, SignatureValue, Slots};

/// The quads or vertices that run.
const TEAMS: usize = 8;
const BUFFER_WORDS: u32 = 1 << 13;

/// What a shader is given.
struct Scene<'a> {
    shader: &'a Dxbc,
    threads: [u32; 3],
    inputs: Vec<Inputs>,
    resources: Vec<Resource>,
    bindings: BTreeMap<Register, Binding>,
    images: BTreeMap<Register, Image>,
}

/// The components of a signature that have a system value, as register and lane.
fn lanes_of(elements: &[Element], value: SignatureValue) -> impl Iterator<Item = [usize; 2]> {
    let elements = elements.iter().filter(move |it| it.system_value == value);
    elements.flat_map(|it| it.mask.lanes().map(|lane| [it.register as usize, lane]))
}

impl<'a> Scene<'a> {
    fn new(shader: &'a Dxbc, threads: [u32; 3], word: &mut dyn FnMut() -> u32) -> Self {
        let mut inputs = vec![Inputs::default(); 4 * TEAMS];
        for (number, it) in (0..).zip(&mut inputs) {
            it.registers = array::from_fn(|_| array::from_fn(|_| word()));
            use SignatureValue::*;
            let coordinates = [number % 2, number / 2].map(|it| (it as f32 + 0.5).to_bits());
            let system = [(VertexId, [number; 2]), (Position, coordinates), (PrimitiveId, [0; 2])];
            for (value, words) in system.into_iter().chain([(IsFrontFace, [u32::MAX; 2])]) {
                for ([register, lane], word) in
                    lanes_of(&shader.signatures.inputs, value).zip(words)
                {
                    it.registers.get_mut(register).into_iter().for_each(|it| it[lane] = word);
                }
            }
        }
        let (resources, bindings, images) = Default::default();
        let mut scene = Self { shader, threads, inputs, resources, bindings, images };
        for declaration in shader.program.declarations() {
            let (class, slots, layout) = match *declaration {
                Declaration::ConstantBuffer { slots, .. } => {
                    (RegisterClass::Constants, slots, Layout::Raw)
                }
                Declaration::Resource { slots, layout } => (RegisterClass::Resource, slots, layout),
                Declaration::Uav { slots, layout, .. } => (RegisterClass::Unordered, slots, layout),
                Declaration::Sampler { slots, .. } => (RegisterClass::Sampler, slots, Layout::Raw),
                _ => continue,
            };
            let Slots { first, last, space, .. } = slots;
            for index in (first..=last).take(16) {
                let register = Register { class, space, index };
                let binding = match *declaration {
                    Declaration::Sampler { mode, .. } => Binding::Sampler(Sampler {
                        comparison: (mode == SamplerMode::Comparison).then_some(Comparison::Less),
                        lod_bias: index as f32 / 8.0,
                        ..Sampler::default()
                    }),
                    Declaration::ConstantBuffer { size, .. } => {
                        scene.buffer(4 * size.min(4096), None, word)
                    }
                    _ => scene.view(register, layout, word),
                };
                scene.bindings.insert(register, binding);
            }
        }
        scene
    }

    fn add(&mut self, contents: Contents) -> ResourceId {
        self.resources.push(Resource { name: String::new(), contents });
        ResourceId(self.resources.len() - 1)
    }

    fn buffer(
        &mut self,
        words: u32,
        format: Option<Format>,
        word: &mut dyn FnMut() -> u32,
    ) -> Binding {
        let resource =
            self.add(Contents::Buffer(Vec::from_iter((0..words).map(|_| word())).into()));
        let counter = Some(self.add(Contents::Buffer(vec![5_u32].into())));
        Binding::Buffer(BufferView {
            format,
            counter,
            ..BufferView::whole(resource, 4 * words as usize)
        })
    }

    fn view(
        &mut self,
        register: Register,
        layout: Layout,
        word: &mut dyn FnMut() -> u32,
    ) -> Binding {
        let is_written = register.class == RegisterClass::Unordered;
        let (dimension, scalar) = match layout {
            Layout::Raw => return self.buffer(BUFFER_WORDS, None, word),
            Layout::Structured { stride } => return self.buffer(stride / 4 * 67, None, word),
            Layout::Typed { dimension, return_types, .. } => (dimension, return_types[0].scalar()),
        };
        // Atomics need a format of one channel.
        let format = Format::of_words(
            scalar,
            if is_written && register.index.is_multiple_of(2) { 1 } else { 4 },
        );
        let Some(shape) = dimension.shape() else { return self.buffer(256, Some(format), word) };
        let (size, layers, samples) = match shape {
            Shape::D1 => ([8, 1, 1], 1, 1),
            Shape::D1Array => ([8, 1, 1], 3, 1),
            Shape::D2 => ([8, 5, 1], 1, 1),
            Shape::D2Array => ([8, 5, 1], 3, 1),
            Shape::D2Multisampled => ([8, 5, 1], 1, 4),
            Shape::D2MultisampledArray => ([8, 5, 1], 3, 4),
            Shape::D3 => ([8, 5, 3], 1, 1),
            Shape::Cube => ([4, 4, 1], 6, 1),
            Shape::CubeArray => ([4, 4, 1], 12, 1),
        };
        let mips = if is_written || samples > 1 { 1 } else { 3 };
        let desc = TextureDesc { shape, format, size, layers, mips, samples };
        let bytes = Vec::from_iter((0..desc.byte_len() / 4).map(|_| word())).into();
        let contents = Contents::Texture(Texture { desc, bytes });
        let view = TextureView::whole(self.add(contents.clone()), &desc);
        self.images.insert(register, Image::new(Window { desc, view: view.clone() }, &contents));
        Binding::Texture(view)
    }

    /// The resource that holds a memory, and its format if it has one.
    fn backing(&self, memory: Memory) -> (ResourceId, Option<Format>) {
        let (Memory::View(register) | Memory::Counter(register)) = memory else { unreachable!() };
        match &self.bindings[&register] {
            Binding::Buffer(view) if memory == Memory::Counter(register) => {
                (view.counter.unwrap(), None)
            }
            Binding::Buffer(view) => (view.resource, view.format),
            Binding::Texture(view) => (view.resource, Some(view.format)),
            Binding::Sampler(_) => unreachable!(),
        }
    }

    fn words(&self, memory: Memory) -> &[u32] {
        match &self.resources[self.backing(memory).0.0].contents {
            Contents::Buffer(bytes) | Contents::Texture(Texture { bytes, .. }) => bytes.words(),
            Contents::Cleared(..) => unreachable!(),
        }
    }

    fn format(&self, view: Register) -> Format {
        self.backing(Memory::View(view)).1.unwrap()
    }
}

impl World for Scene<'_> {
    fn input(&self, lane: usize, input: Input, _: &[u32]) -> u32 {
        let system = |value, nth: u8| {
            let mut lanes = lanes_of(&self.shader.signatures.inputs, value);
            let [register, component] = lanes.nth(nth.into()).unwrap();
            self.inputs[lane].registers[register][component]
        };
        let [width, height, _] = self.threads;
        let (index, threads) = (lane as u32, self.threads.iter().product::<u32>());
        let (group, index) = ([index / threads, 0, 0], index % threads);
        let local = [index % width, index / width % height, index / width / height];
        match input {
            Input::Varying(it, _) => {
                self.inputs[lane].registers[it.location as usize][it.component as usize]
            }
            Input::Position(nth) => system(SignatureValue::Position, nth),
            Input::ClipDistance(nth) => system(SignatureValue::ClipDistance, nth),
            Input::CullDistance(nth) => system(SignatureValue::CullDistance, nth),
            Input::IsFrontFace => u32::MAX,
            Input::SampleIndex => system(SignatureValue::SampleIndex, 0),
            Input::Layer => system(SignatureValue::RenderTargetArrayIndex, 0),
            Input::Viewport => system(SignatureValue::ViewportArrayIndex, 0),
            Input::VertexId => system(SignatureValue::VertexId, 0),
            Input::InstanceId => system(SignatureValue::InstanceId, 0),
            Input::Coverage | Input::SampleCount => 1,
            Input::InnerCoverage => 0,
            Input::ThreadId(axis) => {
                group[axis as usize] * self.threads[axis as usize] + local[axis as usize]
            }
            Input::GroupId(axis) => group[axis as usize],
            Input::LocalId(axis) => local[axis as usize],
            Input::LocalIndex => index,
            _ => 0,
        }
    }

    fn word(&self, _: usize, memory: Memory, index: u32) -> Option<u32> {
        self.words(memory).get(index as usize).copied()
    }

    fn texel(&self, _: usize, view: Register, address: &[u32]) -> Fetched {
        let format = self.format(view);
        let found = match self.images.get(&view) {
            Some(image) => image.load(address),
            None => {
                let mut elements = self.words(Memory::View(view)).chunks(format.channel_count());
                elements.nth(address[0] as usize).map(|words| {
                    array::from_fn(|at| {
                        words.get(at).copied().unwrap_or(format.default_texel()[at])
                    })
                })
            }
        };
        Fetched { texel: found.unwrap_or(interpreter::outside(format)), is_inside: found.is_some() }
    }

    fn stored(&self, view: Register, texel: Texel) -> Texel {
        let mut element = [0; 16];
        self.format(view).encode(texel, &mut element);
        self.format(view).decode(&element)
    }

    fn sample(&self, _: usize, sampling: Sampling, lookup: &Lookup) -> Texel {
        let Binding::Sampler(sampler) = &self.bindings[&sampling.sampler] else { unreachable!() };
        let Lookup { coordinates, detail, lowest, reference, offset } = *lookup;
        let image = &self.images[&sampling.texture];
        let place = interpreter::Lookup::new(
            image,
            sampling.shape,
            sampler,
            coordinates,
            offset,
            reference,
        );
        let level = match detail {
            Detail::Level(level) => interpreter::Level::Explicit(level),
            Detail::Gradients(gradients, bias) => interpreter::Level::Gradients(gradients, bias),
        };
        match sampling.level {
            Level::Gather(channel) => place.gather(channel.into()),
            Level::Query => array::from_fn(|at| place.lod(level)[at % 2].to_bits()),
            _ => place.sample(level, lowest),
        }
    }

    fn query(&self, _: usize, view: Register, query: Query, mip: u32) -> u32 {
        let (window, words) =
            (|| self.images[&view].window(), self.words(Memory::View(view)).len());
        match query {
            Query::Size(axis) => window().extent(axis.into(), mip),
            Query::Mips => window().desc.mips,
            Query::Samples => window().desc.samples,
            Query::Elements => (words / self.format(view).channel_count()) as u32,
            Query::Words => words as u32,
        }
    }
}

/// A word that the evaluator does not give as the interpreter does.
pub struct Difference {
    pub place: String,
    pub expected: u32,
    pub found: Option<Word>,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} is {:x?}, not {:x}", self.place, self.found, self.expected)
    }
}

/// Counts the words that were compared, and keeps those that differ.
#[derive(Default)]
pub struct Referee {
    pub compared: usize,
    pub differences: Vec<Difference>,
}

impl Referee {
    /// What the interpreter leaves undefined may be anything. The bits of a NaN are free.
    fn compare(&mut self, place: impl fmt::Debug, expected: Option<u32>, found: Option<Word>) {
        let Some(expected) = expected else { return };
        self.compared += 1;
        let are_nan = |bits| [expected, bits].iter().all(|&it| f32::from_bits(it).is_nan());
        if !found
            .is_some_and(|it| it.undefined.is_none() && (it.bits == expected || are_nan(it.bits)))
        {
            self.differences.push(Difference { place: format!("{place:?}"), expected, found });
        }
    }

    fn invocation(&mut self, shader: &Dxbc, evaluator: &Evaluator, lane: usize, outputs: &Outputs) {
        let found = |output| evaluator.output(output, lane);
        if outputs.derailed.is_some() {
            return;
        }
        let discarded = Some(if outputs.discarded { u32::MAX } else { 0 });
        self.compare(
            (lane, Output::Discarded),
            discarded,
            found(Output::Discarded).or(Some(0.into())),
        );
        let word =
            |it: &Vector, at: usize| Some(it.bits[at]).filter(|_| it.undefined[at].is_none());
        let mut expected = vec![
            (Output::Depth, word(&outputs.depth, 0)),
            (Output::Coverage, word(&outputs.coverage, 0)),
            (Output::StencilRef, word(&outputs.stencil_ref, 0)),
        ];
        use SignatureValue as System;
        for value in [System::None, System::Target, System::Position, System::ClipDistance] {
            for (nth, [register, at]) in (0..).zip(lanes_of(&shader.signatures.outputs, value)) {
                let lane = ir::Lane { location: register as u32, component: at as u8 };
                let output = match value {
                    _ if shader.program.stage == Stage::Pixel => Output::Target(lane),
                    System::Position => Output::Position(nth),
                    System::ClipDistance => Output::ClipDistance(nth),
                    _ => Output::Varying(lane),
                };
                expected
                    .push((output, outputs.registers.get(register).and_then(|it| word(it, at))));
            }
        }
        let kept = expected.into_iter().filter(|_| !outputs.discarded);
        kept.for_each(|(output, expected)| self.compare((lane, output), expected, found(output)))
    }

    fn memory(&mut self, scene: &Scene, evaluator: &Evaluator, written: interpreter::Written) {
        let Some(memory) = (scene.bindings.iter())
            .filter(|(register, _)| register.class == RegisterClass::Unordered)
            .flat_map(|(&it, binding)| {
                let counter = matches!(binding, Binding::Buffer(_)).then_some(Memory::Counter(it));
                counter.into_iter().chain([Memory::View(it)])
            })
            .find(|&it| scene.backing(it).0 == written.resource)
        else {
            unreachable!("only a UAV is written");
        };
        let before = scene.words(memory);
        let mut found = Vec::from_iter(before.iter().map(|&it| Word::from(it)));
        let channels = scene.backing(memory).1.map_or(1, Format::channel_count);
        let [width, height, _] =
            scene.resources[written.resource.0].contents.desc().map_or([1; 3], |it| it.size);
        for (cell, change) in evaluator.written(0).iter().filter(|it| it.0.memory == memory) {
            let element = cell.address[0] + width * (cell.address[1] + height * cell.address[2]);
            found[element as usize * channels..][..channels]
                .copy_from_slice(&change.now[..channels]);
        }
        let bytes = written.bytes();
        let mut expected =
            Vec::from_iter(bytes.as_chunks().0.iter().map(|&it| Some(u32::from_le_bytes(it))));
        for (span, _) in written.undefined() {
            expected[span.start / 4..span.end.div_ceil(4).min(before.len())].fill(None);
        }
        (0..before.len())
            .filter(|&at| expected[at] != Some(before[at]) || found[at] != before[at].into())
            .for_each(|at| self.compare((memory, at), expected[at], Some(found[at])))
    }
}

/// Arithmetic may keep the bits of either operand's NaN.
fn free_nans(step: &mut Step) {
    let (family, free) =
        (step.opcode.family(), Undefined::new(Reason::DriverChoice, step.instruction));
    for result in step.results_mut() {
        let Vector { bits, undefined } = &mut result.vector;
        for lane in 0..4 {
            let is_nan = match family {
                Family::Float | Family::Derivative => f32::from_bits(bits[lane]).is_nan(),
                Family::Double => bits[lane | 1] << 1 >> 21 == 0x7FF,
                _ => false,
            };
            undefined[lane] = undefined[lane].or(is_nan.then_some(free));
        }
    }
}

/// How many words were compared, or the first that differs. The seed also picks the kind of words.
pub fn agree(shader: &Dxbc, program: &Program, seed: u64) -> Result<usize, String> {
    let mut random = Random::seed_from_u64(seed);
    let word = &mut || match (seed % 4, random.random_range(0..4)) {
        (0, _) | (1, 0..=2) | (3, 0) => random.random_range(-0.5..2_f32).to_bits(),
        (3, 1) if random.random() => random.random(),
        (3, 1) => [0.0, -0.0, 2.5, 3e9, f32::INFINITY][random.random_range(..5_usize)].to_bits(),
        (3, 2) => random.random_range(-3..3_i32).cast_unsigned(),
        _ => random.random_range(0..5),
    };
    let referee = compare(shader, program, word, &mut ())?;
    referee.differences.first().map_or(Ok(referee.compared), |it| Err(it.to_string()))
}

/// Runs bytecode in the interpreter and a program in the evaluator, on one scene of these words.
pub fn compare(
    shader: &Dxbc,
    program: &Program,
    word: &mut dyn FnMut() -> u32,
    observer: &mut dyn Observer,
) -> Result<Referee, String> {
    let scene = Scene::new(shader, program.header.threads, word);
    let mut interpreter = Interpreter::new(shader).map_err(|error| error.to_string())?;
    interpreter.step_limit = 1 << 17;
    interpreter.bind(&scene.resources, &scene.bindings).map_err(|error| error.to_string())?;
    let (outputs, teams, team) = match program.header.stage {
        Stage::Vertex => {
            let outputs =
                scene.inputs[..TEAMS].iter().map(|it| interpreter.vertex(it, &mut free_nans));
            (outputs.collect(), TEAMS, 1)
        }
        Stage::Pixel => {
            let quads = scene.inputs.as_chunks().0.iter();
            let outputs = quads.map(|&it| interpreter.quad(&Quad::new(it), &mut free_nans));
            (outputs.collect::<Result<Vec<_>, _>>().map(Vec::into_flattened), TEAMS, 4)
        }
        _ => {
            let threads = scene.threads.iter().product::<u32>() as usize;
            let groups = if threads < 64 { 2 } else { 1 };
            (
                interpreter.dispatch([groups, 1, 1], &mut free_nans).map(|()| Vec::new()),
                groups as usize,
                threads,
            )
        }
    };
    // The two run their invocations in different orders.
    let (Ok(outputs), true) = (outputs, interpreter.hazards().is_empty()) else {
        return Ok(Referee::default());
    };

    let (mut evaluator, mut referee) = (Evaluator::new(program), Referee::default());
    evaluator.run(Batch { trials: 1, teams, team }, &scene, observer);
    for (lane, outputs) in outputs.iter().enumerate() {
        referee.invocation(shader, &evaluator, lane, outputs);
    }
    interpreter.written().for_each(|it| referee.memory(&scene, &evaluator, it));
    Ok(referee)
}
