//! A job on Vulkan.

use super::{Error, Holes, Invocation, Job, Output, Report, Row, Step, Word, finished};
use crate::engine::{
    self, Engine, Event, LogPoint, LogPointKind, Place, Probe, Request, Vertices, Watch,
};
use d3d11::Stage;
use shaders::{Interface, SystemValue, Varying};
use translator::Mask;

/// The most invocations that are traced on one pixel, and the words of log for each.
const MAX_OVERDRAW: u32 = 32;
const LOG_WORDS: u32 = 1 << 17;

impl Job {
    /// Runs it on a Vulkan device.
    pub fn on_vulkan(&self, engine: &Engine) -> Result<Report, Error> {
        let capture = self.focus.vertex.is_some();
        let plain = Request { capture, ..Request::new(&self.scene, self.wanted()) };
        let probes = self.probes();
        let traced =
            |&probe| Request { probe: Some(probe), ..Request::new(&self.scene, Vec::new()) };
        let requests: Vec<_> = [plain].into_iter().chain(probes.iter().map(traced)).collect();
        let mut readbacks = engine.run(&requests)?;
        let plain = finished(readbacks.remove(0))?;

        let mut report = Report { engine: "vulkan", ..Report::default() };
        self.credit(engine, &mut report)?;
        report.outputs.extend(plain.vertices.iter().filter_map(|vertices| self.vertex(vertices)));
        self.show(&mut report, &plain.resources, &Holes::new());
        for (probe, log) in probes.iter().zip(readbacks.into_iter().filter_map(|it| it.trace)) {
            let title = self.title(probe.pass, probe.stage, probe.invocation);
            report.traces.extend(
                log.invocations()
                    .iter()
                    .zip(log.are_cut())
                    .map(|(events, is_cut)| trace(&title, &log, events, is_cut)),
            );
        }
        Ok(report)
    }

    fn probes(&self) -> Vec<Probe> {
        let passes = self.scene.passes.iter().enumerate().filter(|_| self.focus.trace);
        let stages =
            passes.flat_map(|(pass, it)| it.stages().iter().map(move |it| (pass, it.stage)));
        let probe = |(pass, stage)| {
            let invocation = self.focus.invocation(stage)?;
            let invocations = if stage == Stage::Pixel { MAX_OVERDRAW } else { 1 };
            Some(Probe {
                pass,
                stage,
                watch: Watch::Results,
                invocation,
                invocations,
                log_words: LOG_WORDS,
            })
        };
        stages.filter_map(probe).collect()
    }

    fn vertex(&self, vertices: &Vertices) -> Option<Output> {
        let at @ [nth, instance, _] = self.focus.invocation(Stage::Vertex)?;
        if nth >= vertices.count() || instance >= vertices.instances() {
            return None;
        }
        let interface = self.scene.passes[vertices.pass].stages()[0].shader.interface();
        let row = |output: &Varying| {
            let word = |place| {
                let mut words = vertices.layout().iter().zip(vertices.record(nth, instance));
                let (_, &bits) = words.find(|(word, _)| (word.place, word.component) == place)?;
                Some(Word::new(output.scalar, bits, None))
            };
            let words = places(output, interface).into_iter().filter_map(word).collect();
            Row { name: output.semantic.to_string(), sample: None, words }
        };
        let rows = interface.outputs.iter().map(row).collect();
        Some(Output { name: self.title(vertices.pass, Stage::Vertex, at), changed: None, rows })
    }
}

/// Where each component of an output is captured.
fn places(output: &Varying, interface: &Interface) -> Vec<(Place, u32)> {
    let place = |(lane, nth): (usize, u32)| match output.system {
        Some(SystemValue::Position) => (Place::Position, lane as u32),
        Some(SystemValue::ClipDistance) => (Place::Clip(nth / 4), nth % 4),
        Some(SystemValue::CullDistance) => (Place::Cull(nth / 4), nth % 4),
        Some(SystemValue::RenderTargetArrayIndex) => (Place::Layer, 0),
        Some(SystemValue::ViewportArrayIndex) => (Place::Viewport, 0),
        _ => (Place::Location(output.location.unwrap_or_default()), lane as u32),
    };
    Mask(output.mask).lanes().zip(interface.distances_before(output)..).map(place).collect()
}

fn trace(title: &str, log: &engine::ProbeLog, events: &[Event], is_cut: bool) -> Invocation {
    let step = |&(site, words): &Event| {
        let LogPoint { kind, scalar, source, .. } = &log.sites()[site];
        let code = match kind {
            LogPointKind::Input(location, _) => format!("input {location}"),
            LogPointKind::System(system) => format!("input {system:?}"),
            LogPointKind::Result(name) => name.clone(),
            _ => return None,
        };
        let words = words.iter().map(|&bits| Word::new(*scalar, bits, None)).collect();
        let place =
            source.as_ref().map_or_else(String::new, |(file, line)| format!("{file}:{line}"));
        Some(Step {
            place,
            code,
            sources: Vec::new(),
            results: vec![Row { name: String::new(), sample: None, words }],
        })
    };
    let steps = events.iter().filter_map(step).collect();
    Invocation { invocation: title.to_owned(), steps, is_cut }
}
