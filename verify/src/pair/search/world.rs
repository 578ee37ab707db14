//! What the watched invocations of some trials read. Texels are made only where they are read.

use super::{Watched, space::Scenes, spots::watched_pixel};
use crate::pair::{
    plan::{ATTRIBUTES, CLIP_W, DEPTH, Place, Role},
    scene,
};
use crate::world::{self, kept};
use analysis::search::{Knob, Trial};
use d3d11::{Format, Register, ResourceId, Sampler, Stage, Texel, TextureView};
use interpreter::{Texels, Window};
use ir::{
    Input, Interpolation, Memory, Point, Query, Sampling,
    eval::{Fetched, Lookup, World},
};
use std::cell::OnceCell;

pub struct Trials<'a> {
    scenes: &'a Scenes<'a>,
    team: usize,
    trials: Vec<Scene<'a>>,
}

struct Scene<'a> {
    trial: &'a Trial,
    watched: Watched,
    /// For each source.
    textures: Vec<OnceCell<Repeated<'a>>>,
    samplers: OnceCell<Vec<(Register, Sampler)>>,
}

/// A texture of any size, which repeats the texels of its source.
struct Repeated<'a> {
    window: Window,
    texels: &'a [Texel],
    /// The first texel of each mip of the first layer, and then that of the next layer.
    starts: Vec<usize>,
}

impl Repeated<'_> {
    /// Which texel of the source stands at a place.
    fn number(&self, mip: u32, layer: u32, [x, y, z]: [u32; 3], sample: u32) -> usize {
        let desc = &self.window.desc;
        let [width, height, _] = desc.mip_size(mip);
        let start = layer as usize * self.starts[desc.mips as usize] + self.starts[mip as usize];
        let within = ((z * height + y) * width + x) * desc.samples + sample;
        (start + within as usize) % self.texels.len()
    }
}

impl Texels for Repeated<'_> {
    fn window(&self) -> &Window {
        &self.window
    }

    fn texel(&self, mip: u32, layer: u32, place: [u32; 3], sample: u32) -> Texel {
        kept(self.window.desc.format, self.texels[self.number(mip, layer, place, sample)])
    }
}

/// The same texture, with each texel's number for its value.
struct Numbered<'a>(&'a Repeated<'a>);

impl Texels for Numbered<'_> {
    fn window(&self) -> &Window {
        &self.0.window
    }

    fn texel(&self, mip: u32, layer: u32, place: [u32; 3], sample: u32) -> Texel {
        [self.0.number(mip, layer, place, sample) as u32; 4]
    }
}

impl<'a> Trials<'a> {
    pub fn new(scenes: &'a Scenes<'a>, trials: &'a [Trial], team: usize) -> Self {
        let scene = |trial: &'a Trial| Scene {
            trial,
            watched: trial.into(),
            textures: trial.sources.iter().map(|_| OnceCell::new()).collect(),
            samplers: OnceCell::new(),
        };
        Self { scenes, team, trials: trials.iter().map(scene).collect() }
    }

    fn texture(&self, lane: usize, view: Register) -> Option<&Repeated<'a>> {
        let (plan, source, scene) =
            (self.scenes.plan, self.scenes.source_at(view)?, &self.trials[lane / self.team]);
        let Role::Texture { desc, .. } = plan.sources[source].role else { return None };
        Some(scene.textures[source].get_or_init(|| {
            let desc = plan.sized(source, desc, &scene.watched.inputs);
            let mut starts = vec![0];
            for mip in 0..desc.mips {
                let texels = desc.mip_size(mip).iter().product::<u32>() * desc.samples;
                starts.push(starts[mip as usize] + texels as usize);
            }
            let window = Window { desc, view: TextureView::whole(ResourceId(source), &desc) };
            Repeated { window, texels: scene.trial.sources[source].words().as_chunks().0, starts }
        }))
    }

    /// Which texel of its source the first trial loads at an address.
    pub fn texel_at(&self, view: Register, address: &[u32]) -> Option<u32> {
        Some(Numbered(self.texture(0, view)?).load(address)?[0])
    }

    /// The bytes of a buffer, which repeats those of its source.
    fn buffer_len(&self, lane: usize, source: usize) -> usize {
        let plan = self.scenes.plan;
        4 * plan.records(source, &self.trials[lane / self.team].watched.inputs)
            * plan.sources[source].kinds.len()
    }

    fn format(&self, source: usize) -> Option<Format> {
        match self.scenes.plan.sources[source].role {
            Role::Buffer { format, .. } => format,
            Role::Texture { desc, .. } => Some(desc.format),
            _ => None,
        }
    }

    fn pixel(&self, lane: usize, input: Input, operands: &[u32]) -> Option<u32> {
        let (plan, Watched { inputs, focus }) =
            (self.scenes.plan, &self.trials[lane / self.team].watched);
        let at = watched_pixel(*focus, (self.team > 1).then_some(lane as u32));
        let of_sample =
            |sample| interpreter::sample_position(plan.samples, sample).unwrap_or_default();
        let centre = |axis: usize| (scene::origin(inputs)[axis] + at[axis]) as f32 + 0.5;
        let interpolated = |column, has_perspective, point| {
            let [right, down] = match point {
                Point::Centre | Point::Centroid => [0.0; 2],
                Point::Sample => of_sample(focus[2]),
                Point::NumberedSample => of_sample(operands[0]),
                Point::Offset => [f32::from_bits(operands[0]), f32::from_bits(operands[1])],
            };
            let point = [at[0] as f32 + 0.5 + right, at[1] as f32 + 0.5 + down];
            scene::interpolate(plan, inputs, column, has_perspective, point).to_bits()
        };
        let column = || Some(self.scenes.words_of(Knob::Input(input))?.knob);
        Some(match input {
            Input::Varying(_, Interpolation::Perspective(point)) => {
                interpolated(column()?.column, true, point)
            }
            Input::Varying(_, Interpolation::Screen(point)) => {
                interpolated(column()?.column, false, point)
            }
            Input::ClipDistance(_) | Input::CullDistance(_) => {
                interpolated(column()?.column, true, Point::Centre)
            }
            Input::Position(2) => interpolated(DEPTH, false, Point::Centre),
            Input::Position(3) => interpolated(CLIP_W, true, Point::Centre),
            Input::Position(axis) => centre(axis.into()).to_bits(),
            Input::SamplePosition(axis) => {
                (centre(axis.into()) + of_sample(focus[2])[usize::from(axis)]).to_bits()
            }
            Input::IsFrontFace => inputs.place(Place::BackFacing).wrapping_sub(1),
            Input::SampleIndex => focus[2],
            Input::Coverage => (1 << plan.samples) - 1,
            Input::SampleCount => plan.samples,
            _ => inputs.get(column()?),
        })
    }

    fn vertex(&self, lane: usize, input: Input) -> Option<u32> {
        let Watched { inputs, focus } = &self.trials[lane / self.team].watched;
        let knob = || Some(self.scenes.words_of(Knob::Input(input))?.knob);
        Some(match input {
            Input::Varying(..) => {
                let stride = self.scenes.plan.sources[ATTRIBUTES].kinds.len();
                inputs.sources[ATTRIBUTES].words()[focus[0] as usize * stride + knob()?.column]
            }
            Input::VertexId => inputs.place(Place::FirstVertexId) + focus[0],
            Input::InstanceId => focus[1],
            _ => inputs.get(knob()?),
        })
    }

    fn thread(&self, lane: usize, input: Input) -> Option<u32> {
        let (Watched { inputs, focus }, threads) =
            (&self.trials[lane / self.team].watched, self.scenes.plan.threads());
        let nth = (lane % self.team) as u32;
        let local = match self.team {
            1 => [focus[0] % threads[0], focus[1] % threads[1], focus[2] % threads[2]],
            _ => [nth % threads[0], nth / threads[0] % threads[1], nth / threads[0] / threads[1]],
        };
        let group = |axis: usize| focus[axis] / threads[axis];
        Some(match input {
            Input::ThreadId(axis) => {
                group(axis.into()) * threads[usize::from(axis)] + local[usize::from(axis)]
            }
            Input::GroupId(axis) => group(axis.into()),
            Input::LocalId(axis) => local[usize::from(axis)],
            Input::LocalIndex => local[0] + threads[0] * (local[1] + threads[1] * local[2]),
            Input::GroupCount(axis) => scene::groups(inputs)[usize::from(axis)],
            _ => return None,
        })
    }
}

impl World for Trials<'_> {
    fn input(&self, lane: usize, input: Input, operands: &[u32]) -> u32 {
        let fed = match self.scenes.plan.stage {
            Stage::Pixel => self.pixel(lane, input, operands),
            Stage::Vertex => self.vertex(lane, input),
            _ => self.thread(lane, input),
        };
        fed.unwrap_or(0)
    }

    fn word(&self, lane: usize, memory: Memory, index: u32) -> Option<u32> {
        let (Memory::View(view) | Memory::Counter(view)) = memory else { return None };
        let (plan, source, scene) =
            (self.scenes.plan, self.scenes.source_at(view)?, &self.trials[lane / self.team]);
        let (words, index) = (scene.trial.sources[source].words(), index as usize);
        match (plan.sources[source].role, memory) {
            (Role::Constants(_), _) => words.get(index).copied(),
            (Role::Buffer { counter, .. }, Memory::Counter(_)) => {
                Some(plan.count(source, counter?, &scene.watched.inputs))
            }
            _ => (4 * index < self.buffer_len(lane, source)).then(|| words[index % words.len()]),
        }
    }

    fn texel(&self, lane: usize, view: Register, address: &[u32]) -> Fetched {
        let Some((source, format)) =
            self.scenes.source_at(view).and_then(|it| Some((it, self.format(it)?)))
        else {
            return Fetched::default();
        };
        let (bytes, start) = (
            &self.trials[lane / self.team].trial.sources[source],
            address[0] as usize * format.block_bytes(),
        );
        let found = match self.texture(lane, view) {
            Some(texture) => texture.load(address),
            None => (start < self.buffer_len(lane, source))
                .then(|| format.decode(&bytes[start % bytes.len()..])),
        };
        world::fetched(found, format)
    }

    fn stored(&self, view: Register, texel: Texel) -> Texel {
        self.scenes
            .source_at(view)
            .and_then(|it| self.format(it))
            .map_or(texel, |format| kept(format, texel))
    }

    fn sample(&self, lane: usize, sampling: Sampling, lookup: &Lookup) -> Texel {
        let scene = &self.trials[lane / self.team];
        let samplers = scene
            .samplers
            .get_or_init(|| scene::samplers(self.scenes.plan, &scene.watched.inputs).collect());
        let sampler = samplers.iter().find(|it| it.0 == sampling.sampler);
        let (Some(texture), Some((_, sampler))) = (self.texture(lane, sampling.texture), sampler)
        else {
            return Texel::default();
        };
        world::sample(texture, sampler, sampling, lookup)
    }

    fn query(&self, lane: usize, view: Register, query: Query, mip: u32) -> u32 {
        let Some(source) = self.scenes.source_at(view) else { return 0 };
        let window = self.texture(lane, view).map(Repeated::window);
        world::answer(window, self.buffer_len(lane, source), self.format(source), query, mip)
    }
}
