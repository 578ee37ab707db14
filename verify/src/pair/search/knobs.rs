//! What each knob of a search is among a plan's inputs.

use super::{Watched, space::Scenes, world::Trials};
use crate::pair::{
    inputs::{self, Inputs},
    plan::{ATTRIBUTES, CLIP_W, DEPTH, Kind, Place, Role},
};
use analysis::search::{Knob, Trial};
use d3d11::{Register, Shape, Stage};
use ir::{Input, Memory, Query, eval::World};
use rand::RngExt;
use shaders::SystemValue;

/// Direct3D's limits on the side of a texture, on its depth or layers, and on groups along an axis.
const MAX_SIDE: u32 = 16_384;
const MAX_LAYERS: u32 = 2048;
const MAX_GROUPS: u32 = 65_535;
/// The pixels from the corner at which a square may lie.
const MAX_COORDINATE: f32 = 8190.0;
/// Each vertex before the first takes room in its buffer.
const MAX_VERTEX_ID: u32 = 1 << 17;

/// A column of a source, in all its records or in one.
#[derive(Clone, Copy)]
pub struct Words {
    pub knob: inputs::Knob,
    record: Option<usize>,
}

impl Scenes<'_> {
    /// The words that a knob stands for, unless it is a size or says which invocation is watched.
    pub fn words_of(&self, knob: Knob) -> Option<Words> {
        let (plan, is_pixel) = (self.plan, self.plan.stage == Stage::Pixel);
        let column = |source, column| Words { knob: inputs::Knob { source, column }, record: None };
        let system = |wanted, nth: u8| {
            let own = plan.attributes.iter().filter(|it| it.varying.system == Some(wanted));
            let mut columns = own.flat_map(|it| it.column..it.column + it.varying.width() as usize);
            Some(column(ATTRIBUTES, columns.nth(nth.into())?))
        };
        let place = |place: Place| Some(Words { knob: place.knob(), record: None });
        match knob {
            Knob::Input(Input::Varying(lane, _)) => {
                Some(column(ATTRIBUTES, *self.columns.get(&lane)?))
            }
            Knob::Corner(lane, corner) if is_pixel => Some(Words {
                record: Some(corner.into()),
                ..column(ATTRIBUTES, *self.columns.get(&lane)?)
            }),
            Knob::Input(Input::Position(2)) => Some(column(ATTRIBUTES, DEPTH)),
            Knob::Input(Input::Position(3)) => Some(column(ATTRIBUTES, CLIP_W)),
            Knob::Input(Input::ClipDistance(nth)) => system(SystemValue::ClipDistance, nth),
            Knob::Input(Input::CullDistance(nth)) => system(SystemValue::CullDistance, nth),
            Knob::Input(Input::Layer) => system(SystemValue::RenderTargetArrayIndex, 0),
            Knob::Input(Input::Viewport) => system(SystemValue::ViewportArrayIndex, 0),
            Knob::Input(Input::PrimitiveId) => place(Place::PrimitiveId),
            Knob::Input(Input::BaseVertex) => place(Place::BaseVertex),
            Knob::Input(Input::BaseInstance) => place(Place::BaseInstance),
            Knob::Texel(view, _, channel) => {
                self.words_of(Knob::Column(Memory::View(view), channel.into()))
            }
            Knob::Word(Memory::View(view), index) | Knob::Column(Memory::View(view), index) => {
                let (source, index) = (self.source_at(view)?, index as usize);
                let (own, is_single) = (&plan.sources[source], matches!(knob, Knob::Word(..)));
                let stride = own.kinds.len();
                let is_there = index < stride
                    || matches!(own.role, Role::Buffer { format: None, .. } | Role::Texture { .. });
                let record = is_single.then_some(index / stride % own.records);
                is_there.then_some(Words { record, ..column(source, index % stride) })
            }
            _ => None,
        }
    }

    /// A texel as the word of its source that a trial's sizes make it. Any other knob is itself.
    pub fn placed(&self, trial: &Trial, knob: Knob) -> Option<Knob> {
        let Knob::Texel(view, address, channel) = knob else { return Some(knob) };
        let texel = Trials::new(self, std::slice::from_ref(trial), 1).texel_at(view, &address)?;
        Some(Knob::Word(Memory::View(view), 4 * texel + u32::from(channel)))
    }

    pub fn read(&self, trial: &Trial, knob: Knob) -> Option<u32> {
        let world = || Trials::new(self, std::slice::from_ref(trial), 1);
        match (self.words_of(knob), knob) {
            (Some(Words { knob, record }), _) => {
                let stride = self.plan.sources[knob.source].kinds.len();
                let word =
                    trial.sources[knob.source].words()[record.unwrap_or(0) * stride + knob.column];
                self.plan.is_free(knob).then_some(word)
            }
            (None, Knob::Input(input)) => Some(world().input(0, input, &[0, 0])),
            (None, Knob::Size(view, query)) => Some(world().query(0, view, query, 0)),
            _ => None,
        }
    }

    pub fn holds_floats(&self, knob: Knob) -> bool {
        let words = self.words_of(knob);
        words.map_or(
            matches!(knob, Knob::Input(Input::Position(_) | Input::SamplePosition(_))),
            |it| self.plan.kind(it.knob).is_float(),
        )
    }

    pub fn any_value(&mut self, knob: Knob) -> u32 {
        if let Some(words) = self.words_of(knob) {
            return self.generator.any_word(self.plan.kind(words.knob));
        }
        let most = [4, 16, 70][self.generator.rng.random_range(..3_usize)];
        let whole = self.generator.rng.random_range(0..most);
        if self.holds_floats(knob) { (whole as f32).to_bits() } else { whole }
    }

    pub fn turn(&self, mut watched: Watched, knob: Knob, bits: u32) -> Option<Watched> {
        if let Some(words) = self.words_of(knob) {
            return Some(Watched {
                inputs: self.with_words(&watched.inputs, words, bits)?,
                ..watched
            });
        }
        let before = watched.inputs.clone();
        match knob {
            Knob::Input(input) => self.move_focus(&mut watched, input, bits)?,
            Knob::Size(view, query) => watched.inputs = self.resized(&before, view, query, bits)?,
            _ => return None,
        }
        self.fits(&watched.inputs, &before).then_some(watched)
    }

    fn with_words(
        &self,
        inputs: &Inputs,
        Words { knob, record }: Words,
        bits: u32,
    ) -> Option<Inputs> {
        let (plan, kind, float) = (self.plan, self.plan.kind(knob), f32::from_bits(bits));
        let bits = match kind {
            // A word that either side reads as an integer may have any bits.
            Kind::Mixed | Kind::Unknown => bits,
            Kind::Float if float.is_nan() => f32::NAN.to_bits(),
            Kind::Float if float.is_infinite() => bits,
            _ => Some(bits).filter(|&it| kind.admits(it))?,
        };
        let source = &plan.sources[knob.source];
        let turned = match record.map(|it| it * source.kinds.len() + knob.column) {
            Some(at) if source.pinned.contains_key(&at) => return None,
            Some(at) => {
                let (mut turned, mut words) =
                    (inputs.clone(), inputs.sources[knob.source].words().to_vec());
                words[at] = bits;
                source.confine(&mut words);
                turned.sources[knob.source] = words.into();
                turned
            }
            None => self.with(inputs, knob, bits)?,
        };
        let is_varying = knob.source == ATTRIBUTES && knob.column > CLIP_W && record.is_none();
        Some(if is_varying && !self.reads_w { turned.levelled(plan) } else { turned })
    }

    /// A copy with a knob turned, if it is free or has that value already.
    fn with(&self, inputs: &Inputs, knob: inputs::Knob, bits: u32) -> Option<Inputs> {
        match self.plan.is_free(knob) {
            true => Some(inputs.with(self.plan, knob, bits)),
            false => (inputs.get(knob) == bits).then(|| inputs.clone()),
        }
    }

    /// Watches an invocation that has some value as an input, and makes the scene hold one.
    fn move_focus(
        &self,
        Watched { inputs, focus }: &mut Watched,
        input: Input,
        bits: u32,
    ) -> Option<()> {
        let (plan, threads) = (self.plan, self.plan.threads());
        let mut set = |place: Place, value| {
            *inputs = self.with(inputs, place.knob(), value)?;
            Some(())
        };
        match (plan.stage, input) {
            (Stage::Pixel, Input::Position(axis) | Input::SamplePosition(axis)) => {
                let pixel = Some(f32::from_bits(bits))
                    .filter(|it| (0.0..MAX_COORDINATE).contains(it))?
                    as u32;
                focus[usize::from(axis)] = pixel % 2;
                set(Place::QUADS[usize::from(axis)], pixel / 2)?;
            }
            (Stage::Pixel, Input::IsFrontFace) => set(Place::BackFacing, u32::from(bits == 0))?,
            (Stage::Pixel, Input::SampleIndex) if bits < plan.samples => focus[2] = bits,
            (Stage::Vertex, Input::VertexId)
                if bits < if plan.attributes.is_empty() { 1 << 24 } else { MAX_VERTEX_ID } =>
            {
                focus[0] = focus[0].min(bits);
                set(Place::FirstVertexId, bits - focus[0])?;
            }
            (Stage::Vertex, Input::InstanceId) if bits < MAX_GROUPS => {
                focus[1] = bits;
                let count = if bits < plan.instances(inputs) {
                    inputs.get(plan.instance_count())
                } else {
                    bits + 1
                };
                *inputs = self.with(inputs, plan.instance_count(), count)?;
            }
            (Stage::Compute, Input::LocalIndex) if bits < threads.iter().product() => {
                let local = [
                    bits % threads[0],
                    bits / threads[0] % threads[1],
                    bits / threads[0] / threads[1],
                ];
                (0..3).for_each(|axis| {
                    focus[axis] = focus[axis] / threads[axis] * threads[axis] + local[axis]
                });
            }
            (
                Stage::Compute,
                Input::ThreadId(axis)
                | Input::GroupId(axis)
                | Input::LocalId(axis)
                | Input::GroupCount(axis),
            ) => {
                let (axis, size) = (usize::from(axis), threads[usize::from(axis)]);
                let (group, local) = match input {
                    Input::ThreadId(_) => (bits / size, bits % size),
                    Input::GroupId(_) => (bits, focus[axis] % size),
                    Input::GroupCount(_) => (bits.checked_sub(1)?, focus[axis] % size),
                    _ => (focus[axis] / size, bits),
                };
                focus[axis] = (group < MAX_GROUPS && local < size).then(|| group * size + local)?;
                // The watched group is the last, so that the dispatch is as small as it can be.
                for axis in 0..3 {
                    let (place, group) = (Place::GROUPS[axis], focus[axis] / threads[axis]);
                    *inputs = inputs.with(
                        plan,
                        place.knob(),
                        if plan.is_free(place.knob()) { group } else { 0 },
                    );
                    (group <= inputs.place(place)).then_some(())?;
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn resized(&self, inputs: &Inputs, view: Register, query: Query, size: u32) -> Option<Inputs> {
        let source = self.source_at(view)?;
        let (axis, size, most) = match (self.plan.sources[source].role, query) {
            (Role::Buffer { .. }, Query::Elements) => (0, size, 1 << 22),
            (Role::Buffer { .. }, Query::Words) => {
                (0, size.div_ceil(self.plan.sources[source].kinds.len() as u32), 1 << 22)
            }
            (Role::Texture { desc, .. }, Query::Size(_) | Query::Mips) => {
                let (axis, size) = match query {
                    Query::Size(axis) => (usize::from(axis), size),
                    _ => (0, 1_u32.checked_shl(size.checked_sub(1)?)?),
                };
                match (desc.shape, axis) {
                    (Shape::Cube | Shape::CubeArray, 0 | 1) => (0, size, MAX_SIDE),
                    (Shape::CubeArray, _) => (1, size, MAX_LAYERS / 6),
                    (Shape::D3, _) | (Shape::D1Array, 1) | (_, 2) => (axis, size, MAX_LAYERS),
                    _ => (axis, size, MAX_SIDE),
                }
            }
            _ => return None,
        };
        self.with(
            inputs,
            self.plan.size(source, axis),
            Some(size).filter(|it| (1..=most).contains(it))?,
        )
    }
}
