//! What the pipeline gives to a vertex, a pixel or a thread.

use super::{Error, shading::Shading};
use crate::engine::{Event, LogPoint, LogPointKind, Span};
use d3d11::{Draw, Semantic};
use ir::{Input, Interpolation, Lane};
use shaders::{Shader, SystemValue};
use std::{array, collections::BTreeMap};

/// The inputs of one invocation. A varying has one value, however it is interpolated.
#[derive(Clone, Default)]
pub struct Invocation(BTreeMap<Input, u32>);

/// One primitive on one pixel.
pub struct Fragment {
    /// The pixel and its neighbours.
    pub quad: [Invocation; 4],
    /// Its z and 1/w, if the shader has them.
    pub depth: Option<[f32; 2]>,
}

fn varying(lane: Lane) -> Input {
    Input::Varying(lane, Interpolation::Flat)
}

impl Invocation {
    pub fn get(&self, input: Input) -> u32 {
        let input = if let Input::Varying(lane, _) = input { varying(lane) } else { input };
        self.0.get(&input).copied().unwrap_or(0)
    }

    /// Each lane of a shader's varyings that it has, by its semantic.
    pub fn varyings<'a>(
        &'a self,
        shader: &'a Shader,
    ) -> impl Iterator<Item = ((&'a Semantic, usize), Input, u32)> {
        let users = shader.interface().inputs.iter().filter(|it| it.is_user());
        let lanes = users.flat_map(|it| {
            it.lanes().enumerate().map(move |(nth, lane)| ((&it.semantic, nth), varying(lane)))
        });
        lanes.filter_map(|(name, input)| Some((name, input, *self.0.get(&input)?)))
    }

    pub fn set(&mut self, input: Input, bits: u32) {
        self.0.insert(input, bits);
    }

    /// A thread, by its ID in a dispatch of `groups`.
    pub fn thread(at: [u32; 3], size: [u32; 3], groups: [u32; 3]) -> Self {
        let local: [u32; 3] = array::from_fn(|axis| at[axis] % size[axis]);
        let along = (0..3).zip(0..).flat_map(|(axis, lane)| {
            [
                (Input::ThreadId(lane), at[axis]),
                (Input::GroupId(lane), at[axis] / size[axis]),
                (Input::LocalId(lane), local[axis]),
                (Input::GroupCount(lane), groups[axis]),
            ]
        });
        let index = local[0] + size[0] * (local[1] + size[1] * local[2]);
        Self(along.chain([(Input::LocalIndex, index)]).collect())
    }
}

impl Shading<'_> {
    /// Some vertices, each by its place in the draw call and its instance.
    pub fn vertices(&self, draw: &Draw, places: &[[u32; 3]]) -> Vec<Invocation> {
        let (span, call) = (Span::of(&self.scene, draw), draw.call);
        let base =
            if draw.indices.is_some() { call.base_vertex.cast_unsigned() } else { call.first };
        let vertex = |&at: &[u32; 3]| {
            let (index, instance) = (span.built_ins(at)[0], at[1]);
            let mut inputs = BTreeMap::from([
                (Input::VertexId, index.wrapping_sub(base)),
                (Input::InstanceId, instance),
                (Input::BaseVertex, base),
                (Input::BaseInstance, call.first_instance),
            ]);
            for input in &self.shader().interface().inputs {
                let element = draw.layout.iter().find(|it| it.semantic == input.semantic);
                let texel = element.map(|it| {
                    interpreter::attribute(draw, &self.scene.resources, it, index, instance)
                });
                inputs.extend(input.lanes().map(varying).zip(texel.into_iter().flatten()));
            }
            Invocation(inputs)
        };
        places.iter().map(vertex).collect()
    }

    /// The primitives on each of some pixels, as the device interpolates them.
    pub fn fragments(&self, pixels: &[[u32; 3]]) -> Result<Vec<Vec<Fragment>>, Error> {
        let moved =
            self.before().map(|it| shaders::moved_inputs(it, self.shader())).unwrap_or_default();
        let target = self.draw().and_then(|it| it.targets.values().next());
        let target = target.and_then(|it| self.scene.resources[it.view.resource.0].contents.desc());
        let samples = target.map_or(1, |it| it.samples);
        let fragments = self.probe(pixels)?.into_iter().zip(pixels).map(|(log, &at)| {
            let all = log.invocations().into_iter();
            all.map(|events| Fragment::new(log.sites(), &events, &moved, at, samples)).collect()
        });
        Ok(fragments.collect())
    }
}

impl Fragment {
    /// From the inputs and their slopes that a pixel logged. `moved` is of [`shaders::moved_inputs`].
    fn new(
        sites: &[LogPoint],
        events: &[Event],
        moved: &[[(u32, u32); 2]],
        [x, y, _]: [u32; 3],
        samples: u32,
    ) -> Self {
        let usual = [(Input::SampleCount, samples), (Input::Coverage, u32::MAX >> (32 - samples))];
        let mut own = Self { quad: array::from_fn(|_| Invocation(usual.into())), depth: None };
        for (at, &(site, words)) in events.iter().enumerate() {
            let slopes = events.get(at + 1).filter(|it| sites[it.0].kind == LogPointKind::Slopes);
            for (nth, &word) in (0..).zip(words) {
                let input = match sites[site].kind {
                    LogPointKind::Input(location, first) => {
                        let moved = moved.iter().find(|[_, to]| *to == (location, first));
                        let (location, first) = moved.map_or((location, first), |[from, _]| *from);
                        varying(Lane { location, component: first as u8 + nth })
                    }
                    LogPointKind::System(SystemValue::Position) => {
                        own.depth = Some([words[2], words[3]].map(f32::from_bits));
                        Input::Position(nth)
                    }
                    LogPointKind::System(SystemValue::IsFrontFace) => Input::IsFrontFace,
                    LogPointKind::System(SystemValue::PrimitiveId) => Input::PrimitiveId,
                    LogPointKind::System(SystemValue::SampleIndex) => Input::SampleIndex,
                    LogPointKind::System(SystemValue::RenderTargetArrayIndex) => Input::Layer,
                    _ => continue,
                };
                let slopes =
                    slopes.map(|it| [0, 1, 2].map(|n| it.1[n * words.len() + usize::from(nth)]));
                for (pixel, invocation) in (0..).zip(&mut own.quad) {
                    let steps = [pixel % 2 - x as i32 % 2, pixel / 2 - y as i32 % 2];
                    let word = slopes.map_or(word, |slopes| neighbour(word, slopes, steps));
                    if let Input::Position(axis @ (0 | 1)) = input {
                        invocation.set(Input::SamplePosition(axis), word);
                    }
                    let is_w = input == Input::Position(3);
                    invocation.set(
                        input,
                        if is_w { f32::from_bits(word).recip().to_bits() } else { word },
                    );
                }
            }
        }
        own
    }
}

/// An input's value some steps along x and y.
fn neighbour(word: u32, slopes: [u32; 3], steps: [i32; 2]) -> u32 {
    let ([along_x, along_y, along_both], [x, y]) =
        (slopes.map(f32::from_bits), steps.map(|it| it as f32));
    match steps {
        [0, 0] => word,
        _ => (f32::from_bits(word) + y * along_y + x * (along_x + y * along_both)).to_bits(),
    }
}
