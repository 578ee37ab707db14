//! Runs planned jobs, many to a submission.

mod clock;
mod command;
mod descriptors;
mod image;
mod objects;
mod parts;
mod samples;
mod texels;

pub use clock::{Clock, processor_time};

use crate::{
    Result, Timing,
    cache::Cache,
    pipeline::{self, Pipeline, PipelineKey, Pipelines},
    plan::{Launch, Progress, SamplerKey, Slot, Work},
    shader::Shaders,
    vulkan::{Arena, Context, Owned, Recorder},
};
use ash::vk;
use command::{Action, Command, Drawing};
use d3d11::{Module, Scalar};
use descriptors::{Descriptors, Element};
use gpu_allocator::MemoryLocation;
use image::Images;
use objects::{Objects, Uploads};
use std::{sync::Arc, time::Duration};

/// What all executors of a device share.
pub struct Shared {
    pub context: Arc<Context>,
    pub shaders: Shaders,
    pub pipelines: Pipelines,
    pub time_limit: Duration,
    pub short_submissions: bool,
    /// Only [`Clock::Processor`] where that works.
    pub clock: Clock,
}

/// All that one thread needs to run jobs.
pub struct Executor {
    shared: Arc<Shared>,
    recorder: Recorder,
    /// What the device only reads.
    input: Arena,
    /// What it writes.
    output: Arena,
    images: Images,
    descriptors: Descriptors,
    samplers: Cache<SamplerKey, Owned<vk::Sampler>>,
    /// The shaders that move single samples, by entry point and type.
    helpers: Cache<(&'static str, Scalar), Arc<Module>>,
    uploads: Uploads,
    staged: texels::Staged,
    /// Kept until the submission that uses them ends.
    pipelines: Vec<Arc<Pipeline>>,
    timing: Timing,
}

/// A draw or dispatch of a batch.
struct Pass {
    /// Its place in its job's step. One barrier serves all passes of a round.
    round: usize,
    cost: u64,
    command: Command,
}

impl Executor {
    /// A batch ends after the job that takes it past either of these.
    const BATCH_BYTES: usize = 8 << 20;
    const BATCH_JOBS: usize = 256;
    const KEPT_SAMPLERS: usize = 256;

    pub fn new(shared: &Arc<Shared>) -> Result<Self> {
        let context = &shared.context;
        Ok(Self {
            shared: shared.clone(),
            recorder: Recorder::new(context)?,
            input: Arena::new(context, MemoryLocation::CpuToGpu),
            output: Arena::new(context, MemoryLocation::GpuToCpu),
            images: Images::default(),
            descriptors: Descriptors::new(context),
            samplers: Cache::default(),
            helpers: Cache::default(),
            uploads: Uploads::default(),
            staged: Cache::default(),
            pipelines: Vec::new(),
            timing: Timing::default(),
        })
    }

    /// Takes every job through all of its steps.
    pub fn run(&mut self, jobs: &mut [Progress]) -> Result<Timing> {
        let mut unfinished: Vec<_> = jobs.iter_mut().collect();
        loop {
            unfinished.retain_mut(|job| job.advance());
            if unfinished.is_empty() {
                return Ok(std::mem::take(&mut self.timing));
            }
            let mut done = 0;
            while done < unfinished.len() {
                done += self.batch(&mut unfinished[done..])?;
            }
        }
    }

    /// Runs the step in hand of the first few jobs together, and returns how many.
    fn batch(&mut self, jobs: &mut [&mut Progress]) -> Result<usize> {
        self.recorder.begin()?;
        let (mut passes, mut staged) = (Vec::new(), Vec::new());
        for job in jobs.iter().take(Self::BATCH_JOBS) {
            let objects = self.stage(job)?;
            for (round, work) in job.step().enumerate() {
                let command = self.command(work, &objects)?;
                passes.push(Pass { round, cost: parts::cost(work), command });
            }
            staged.push(objects);
            if self.input.used() + self.output.used() + self.images.used() > Self::BATCH_BYTES {
                break;
            }
        }
        self.recorder.barrier();
        passes.sort_by_key(|pass| pass.round);
        let budget = if self.shared.short_submissions { parts::SHORT } else { u64::MAX };
        for part in parts::parts(passes.iter().map(|pass| pass.cost), budget) {
            if part.start > 0 {
                self.submit()?;
                self.recorder.begin()?;
            }
            self.record(&passes[part])?;
        }
        let downloads = jobs.iter().zip(&staged).map(|(job, objects)| self.download(job, objects));
        let downloads = downloads.collect::<Result<Vec<_>>>()?;
        self.recorder.barrier();
        self.submit()?;

        let count = downloads.len();
        for (job, downloads) in jobs.iter_mut().zip(downloads) {
            downloads.into_iter().for_each(|download| download.store(&self.output, job));
        }
        self.reset()?;
        Ok(count)
    }

    fn record(&mut self, passes: &[Pass]) -> Result<()> {
        let rounds = |recorder: &Recorder| {
            for round in passes.chunk_by(|a, b| a.round == b.round) {
                round.iter().for_each(|pass| pass.command.record(recorder));
                recorder.barrier();
            }
        };
        let Shared { clock, time_limit, .. } = *self.shared;
        match clock {
            Clock::Device => self.recorder.timed(rounds),
            Clock::Processor => {
                self.timing.device += clock::on_processor(&mut self.recorder, time_limit, rounds)?;
            }
        }
        Ok(())
    }

    /// Runs what has been recorded, which holds one call of [`Self::record`].
    fn submit(&mut self) -> Result<()> {
        self.recorder.submit(self.shared.time_limit)?;
        if self.shared.clock == Clock::Device {
            self.timing.device += self.recorder.timed_duration()?;
        }
        Ok(())
    }

    fn reset(&mut self) -> Result<()> {
        self.descriptors.reset()?;
        self.uploads.clear();
        self.staged.retain(|_| false);
        self.pipelines.clear();
        self.input.reset();
        self.output.reset();
        self.images.reset();
        self.samplers.trim(Self::KEPT_SAMPLERS, |_| 1);
        Ok(())
    }

    fn command(&mut self, work: &Work, objects: &Objects) -> Result<Command> {
        let elements = work.slots.iter().map(|slot| self.element(slot, work, objects));
        let elements = elements.collect::<Result<Vec<_>>>()?;
        let action = match &work.launch {
            Launch::Dispatch(groups) => Action::Dispatch(*groups),
            Launch::Draw(draw, input, output) => {
                let buffer = |used: usize| objects.buffer(&work.uses[used]);
                let view = |used: usize| objects.view(&work.uses[used]);
                let mut drawing = Drawing::new(draw, output.area, output.layers);
                (drawing.scissor, drawing.depth_bias) = (output.scissor, output.depth_bias);
                drawing.indices = input.indices.map(|(used, kind)| (buffer(used), kind));
                for stream in &input.streams {
                    drawing.streams.push(match *stream {
                        Some((used, offset)) => buffer(used).after(offset),
                        None => self.input.write(&[], 16)?,
                    });
                }
                for target in &output.targets {
                    drawing.targets.push(target.map(view).transpose()?.unwrap_or_default());
                }
                drawing.depth = output.depth.map(view).transpose()?.unwrap_or_default();
                Action::Draw(drawing)
            }
        };
        self.bind(&work.pipeline, &elements, action)
    }

    /// Joins an action to its pipeline and descriptors.
    fn bind(&mut self, key: &PipelineKey, elements: &[Element], action: Action) -> Result<Command> {
        let Shared { context, pipelines, .. } = &*self.shared;
        let pipeline = pipelines.get(context, key, &mut self.timing.compile)?;
        let sets = self.descriptors.write(&pipeline, &key.shaders, elements)?;
        self.pipelines.push(pipeline.clone());
        Ok(Command { pipeline, sets, action })
    }

    fn element(&mut self, slot: &Slot, work: &Work, objects: &Objects) -> Result<Element> {
        let mut element = Element::default();
        if let Some(key) = slot.sampler {
            let create = |key: &SamplerKey| pipeline::sampler(&self.shared.context, &key.0);
            element.sampler = self.samplers.get(key, create)?.handle;
        }
        match slot.resource.map(|used| &work.uses[used]) {
            Some(used) if used.view.is_some() => element.view = objects.view(used)?,
            Some(used) => element.buffer = Some((objects.buffer(used), slot.format)),
            None => {
                let zeros = slot.zeros.map(|size| self.input.write(&[], size.max(16) as usize));
                element.buffer = zeros.transpose()?.map(|zeros| (zeros, None));
            }
        }
        Ok(element)
    }
}
