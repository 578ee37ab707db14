//! Words that a case's wiring computes from what the original reads, evaluated on a generated scene.

use super::feed::element_of;
use casefile::Setup;
use d3d11::{Binding, Bytes, Draw, Register, Texel};
use ir::{
    Builder, Header, Input, Lane, Memory, Output, Program, Query, Sampling, Span, Value,
    eval::{Batch, Evaluator, Fetched, Lookup, World},
};
use shaders::Shader;
use std::collections::BTreeMap;

/// The vertices that are evaluated at once.
const BATCH: usize = 1024;

/// A list of words, as the outputs of a program.
pub struct Words(Program);

/// The buffers and vertices of a generated scene. Formulas read nothing else.
#[derive(Default)]
struct Reading<'a> {
    buffers: BTreeMap<Register, Bytes>,
    vertices: &'a [&'a [u32]],
    /// The word of a vertex that each input is.
    columns: BTreeMap<Lane, usize>,
}

impl Words {
    pub fn new(header: &Header, build: impl FnOnce(&mut Builder) -> Vec<Value>) -> Self {
        let mut builder = Builder::new(header.clone());
        let output = |(location, value)| {
            (Output::Varying(Lane { location, component: 0 }), (value, Span::default()))
        };
        let outputs = (0..).zip(build(&mut builder)).map(output).collect();
        Self(builder.finish(outputs))
    }

    /// Those that depend on no vertex.
    pub fn of_constants(&self, setup: &Setup) -> Vec<u32> {
        self.evaluate(&Reading::of(setup), 1).concat()
    }

    /// Those of each record in the stream of a draw of `shader`.
    pub fn of_vertices(&self, setup: &Setup, draw: &Draw, shader: &Shader) -> Vec<Vec<u32>> {
        let Some(stream) = draw.streams.get(&0) else {
            // They are then all alike, and the generated indices count upwards.
            let indices =
                draw.indices.map(|it| setup.scene.resources[it.resource.0].contents.bytes());
            let last = indices.and_then(|it| it.words().last().copied()).unwrap_or(0);
            let records = last as usize + draw.call.base_vertex as usize + 1;
            return vec![
                self.of_constants(setup);
                if self.0.outputs.is_empty() { 0 } else { records }
            ];
        };
        let mut reading = Reading::of(setup);
        for input in &shader.interface().inputs {
            let element = draw.layout.iter().find(|it| it.semantic == element_of(shader, input));
            reading.columns.extend(
                element.into_iter().flat_map(|it| input.lanes().zip(it.offset as usize / 4..)),
            );
        }
        let bytes = setup.scene.resources[stream.resource.0].contents.bytes();
        let records = Vec::from_iter(bytes.words().chunks(stream.stride as usize / 4));
        let mut words = Vec::new();
        for vertices in records.chunks(BATCH) {
            reading.vertices = vertices;
            words.extend(self.evaluate(&reading, vertices.len()));
        }
        words
    }

    fn evaluate(&self, reading: &Reading, lanes: usize) -> Vec<Vec<u32>> {
        let mut evaluator = Evaluator::new(&self.0);
        evaluator.run(Batch { trials: 1, teams: lanes, team: 1 }, reading, &mut ());
        let of_lane = |lane| {
            let words = self.0.outputs.keys().map(|&it| evaluator.output(it, lane));
            words.map(|it| it.map_or(0, |it| it.bits)).collect()
        };
        (0..lanes).map(of_lane).collect()
    }
}

impl Reading<'_> {
    fn of(setup: &Setup) -> Self {
        let bindings = setup.scene.stages().flat_map(|it| &it.bindings);
        let buffers = bindings.filter_map(|(&register, binding)| match binding {
            Binding::Buffer(view) => {
                Some((register, setup.scene.resources[view.resource.0].contents.bytes()))
            }
            _ => None,
        });
        Self { buffers: buffers.collect(), ..Self::default() }
    }
}

impl World for Reading<'_> {
    fn input(&self, lane: usize, input: Input, _: &[u32]) -> u32 {
        let Input::Varying(own, _) = input else { return 0 };
        self.columns.get(&own).map_or(0, |&column| self.vertices[lane][column])
    }

    fn word(&self, _: usize, memory: Memory, index: u32) -> Option<u32> {
        let Memory::View(register) = memory else { return None };
        self.buffers.get(&register)?.words().get(index as usize).copied()
    }

    fn texel(&self, _: usize, _: Register, _: &[u32]) -> Fetched {
        Fetched::default()
    }

    fn stored(&self, _: Register, texel: Texel) -> Texel {
        texel
    }

    fn sample(&self, _: usize, _: Sampling, _: &Lookup) -> Texel {
        Texel::default()
    }

    fn query(&self, _: usize, _: Register, _: Query, _: u32) -> u32 {
        0
    }
}
