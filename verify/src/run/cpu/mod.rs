//! A job on the CPU. The interpreter runs every invocation; Vulkan still rasterises, tests and
//! blends, unless the job has nothing of the kind to do.

mod fragments;
mod invocations;
mod pixels;
mod stand_ins;
mod vertices;

use super::{Error, Holes, Job, Report, finished};
use crate::engine::{self, Engine, Request};
use d3d11::{Bound, Bytes, Contents, Pass, Resource, ResourceId, Scene, Stage, Texture};
use invocations::Invocations;
use shaders::Shader;
use std::{cell::OnceCell, sync::Arc};

/// Opens a device, if one turns out to be needed.
type Open<'a> = &'a dyn Fn() -> runtime::Result<runtime::Device>;

/// A job on its way.
struct Cpu<'a> {
    job: &'a Job,
    open: Open<'a>,
    engine: OnceCell<Engine>,
    /// As the passes so far have left them.
    resources: Vec<Resource>,
    holes: Holes,
    report: Report,
}

impl Job {
    /// Runs it on the interpreter. `open` is called only if there is something to rasterise.
    pub fn on_cpu(&self, open: Open) -> Result<Report, Error> {
        let mut cpu = Cpu {
            job: self,
            open,
            engine: OnceCell::new(),
            resources: self.scene.resources.clone(),
            holes: Holes::new(),
            report: Report { engine: "cpu", ..Report::default() },
        };
        self.scene
            .passes
            .iter()
            .enumerate()
            .try_for_each(|(number, pass)| cpu.pass(number, pass))?;
        let Cpu { engine, resources, holes, mut report, .. } = cpu;
        engine.get().map_or(Ok(()), |engine| self.credit(engine, &mut report))?;
        let after: Vec<_> =
            self.wanted().iter().map(|id| resources[id.0].contents.bytes()).collect();
        self.show(&mut report, &after, &holes);
        Ok(report)
    }
}

impl<'a> Cpu<'a> {
    fn pass(&mut self, number: usize, pass: &'a Pass<Arc<Shader>>) -> Result<(), Error> {
        match pass {
            Pass::Copy { from, to } => {
                self.replace(*to, self.resources[from.0].contents.bytes());
                self.holes.insert(*to, self.holes.get(from).cloned().unwrap_or_default());
            }
            Pass::Dispatch { compute, groups } => {
                let mut threads = self.start(number, compute)?;
                threads.dispatch(*groups)?;
                self.finish(threads);
            }
            Pass::Draw { stages, draw } => match (&stages[..], &self.job.lone_pixel) {
                ([_, pixel], Some(lone)) => self.lone_pixel(pixel, draw, lone)?,
                ([vertex], _) => self.draw(number, vertex, None, draw)?,
                ([vertex, pixel], _) if pixel.stage == Stage::Pixel => {
                    self.draw(number, vertex, Some(pixel), draw)?;
                }
                _ => return Err(Error::BeyondCpu("geometry, hull or domain shaders")),
            },
        }
        Ok(())
    }

    fn start(&self, pass: usize, bound: &'a Bound<Arc<Shader>>) -> Result<Invocations<'a>, Error> {
        Invocations::new(self.job, pass, bound, &self.resources)
    }

    /// Keeps what a stage wrote, and what was seen of it.
    fn finish(&mut self, invocations: Invocations) {
        for written in invocations.interpreter.written() {
            self.replace(written.resource, written.bytes().into());
            self.holes.entry(written.resource).or_default().extend(written.undefined());
        }
        invocations.report(&mut self.report);
    }

    fn replace(&mut self, resource: ResourceId, bytes: Bytes) {
        let contents = &mut self.resources[resource.0].contents;
        *contents = match contents.desc() {
            Some(desc) => Contents::Texture(Texture { desc, bytes }),
            None => Contents::Buffer(bytes),
        };
    }

    fn rasterise(
        &self,
        scene: &Scene<Arc<Shader>>,
        read: &[ResourceId],
    ) -> Result<Vec<Bytes>, Error> {
        let engine = match self.engine.get() {
            Some(engine) => engine,
            None => {
                let device = (self.open)().map_err(engine::Error::from)?;
                self.engine.get_or_init(|| Engine::new(device))
            }
        };
        let readback = engine.run(&[Request::new(scene, read.to_vec())])?.remove(0);
        Ok(finished(readback)?.resources)
    }
}
