//! Turns a request into a scene of instrumented modules with their buffers bound.

use super::{
    CutOff, Engine, Error, Probe, ProbeLog, Readback, Request,
    vertices::{Span, Vertices},
    workarounds,
};
use d3d11::{
    Binding, BufferView, Bytes, Contents, Format, Module, Pass, Register, ResourceId, Scene, Stage,
};
use shaders::instrument::{
    CAPTURED, CONTROLS, CUT_OFF, Controls, DENORMAL, Instrumented, Instruments, LOG,
};
use std::sync::Arc;
use translator::LiftOptions;

/// The most words of vertex outputs that one draw may store.
const MAX_CAPTURED_WORDS: u64 = 1 << 25;

pub struct Prepared {
    pub scene: Scene<Arc<Module>>,
    /// The request's resources, then one for each of `extras`.
    pub read: Vec<ResourceId>,
    extras: Vec<Extra>,
}

/// What a buffer of the instruments holds.
enum Extra {
    /// Its last word is set if this happened.
    Flag(CutOff),
    Vertices(usize, Span, Arc<Instrumented>),
    Log(Probe, Arc<Instrumented>),
}

pub fn prepare(engine: &Engine, request: &Request) -> Result<Prepared, Error> {
    let adjust = |options: &mut LiftOptions| options.flush = request.flush;
    let mut prepared = Prepared {
        scene: shaders::lower_with(request.scene, adjust)?,
        read: request.read.clone(),
        extras: Vec::new(),
    };
    let (mut long_loop, mut denormal) = (None, None);
    for pass in 0..prepared.scene.passes.len() {
        for slot in 0..prepared.scene.passes[pass].stages().len() {
            let bound = &prepared.scene.passes[pass].stages()[slot];
            let original = &request.scene.passes[pass].stages()[slot];
            let probe =
                request.probe.filter(|probe| (probe.pass, probe.stage) == (pass, bound.stage));
            let is_vertex = bound.stage == Stage::Vertex;
            let capture = request.capture && is_vertex;
            let instruments = Instruments {
                perturbation: request.perturbation.clone(),
                capture,
                watch: probe.map(|it| it.watch),
                ..workarounds::instruments(engine.device.identity(), original)
            };
            let instrumented = engine.instrument(&bound.shader, instruments)?;
            let span = match &request.scene.passes[pass] {
                Pass::Draw { draw, .. } if capture || (is_vertex && probe.is_some()) => {
                    Some(Span::of(request.scene, draw))
                }
                _ => None,
            };

            let mut controls = Controls {
                nudge: request.nudge,
                order: request.order,
                loop_limit: request.loop_limit,
                ..Controls::default()
            };
            let mut views = Vec::new();
            if let Some(probe) = probe {
                controls.traced =
                    span.as_ref().map_or(probe.invocation, |span| span.built_ins(probe.invocation));
                controls.log_words = probe.log_words;
                let words = shaders::instrument::log_size(probe.invocations, probe.log_words);
                views.push((LOG, prepared.output(words, Extra::Log(probe, instrumented.clone()))));
            }
            if let Some(span) = span.filter(|_| capture) {
                (controls.first, controls.vertices) = (span.first, span.vertices);
                let words = span.records().saturating_mul(instrumented.captured.len() as u64);
                if words > MAX_CAPTURED_WORDS {
                    return Err(Error::TooManyVertices(span.records()));
                }
                views.push((
                    CAPTURED,
                    prepared.output(
                        words.max(1) as usize,
                        Extra::Vertices(pass, span, instrumented.clone()),
                    ),
                ));
            }
            for (register, view, words, cause) in [
                (CUT_OFF, &mut long_loop, 1, CutOff::LongLoop),
                (DENORMAL, &mut denormal, 2, CutOff::DenormalDouble),
            ] {
                if uses(&instrumented.module, register) {
                    let view =
                        view.get_or_insert_with(|| prepared.output(words, Extra::Flag(cause)));
                    views.push((register, view.clone()));
                }
            }
            if uses(&instrumented.module, CONTROLS) {
                views.push((CONTROLS, prepared.buffer(controls.into())));
            }

            let bound = &mut prepared.scene.passes[pass].stages_mut()[slot];
            bound.shader = instrumented.module.clone();
            for register in &instrumented.fetched {
                if let Some(Binding::Buffer(view)) = bound.bindings.get_mut(register) {
                    view.format = Some(Format::R32Uint);
                }
            }
            bound.bindings.extend(
                views.into_iter().map(|(register, view)| (register, Binding::Buffer(view))),
            );
        }
    }
    Ok(prepared)
}

fn uses(module: &Module, register: Register) -> bool {
    module.descriptors.iter().any(|descriptor| descriptor.register == register)
}

impl Prepared {
    fn buffer(&mut self, bytes: Bytes) -> BufferView {
        let len = bytes.len();
        BufferView::whole(self.scene.add("instruments", Contents::Buffer(bytes)), len)
    }

    fn output(&mut self, words: usize, extra: Extra) -> BufferView {
        let view = self.buffer(vec![0; words].into());
        self.read.push(view.resource);
        self.extras.push(extra);
        view
    }

    pub fn read_back(self, mut resources: Vec<Bytes>) -> Readback {
        let extras = resources.split_off(resources.len() - self.extras.len());
        let mut readback = Readback { resources, vertices: Vec::new(), trace: None, cut_off: None };
        for (extra, bytes) in self.extras.into_iter().zip(extras) {
            match extra {
                Extra::Flag(cause) if bytes.words().last() != Some(&0) => {
                    readback.cut_off = Some(cause)
                }
                Extra::Flag(_) => {}
                Extra::Vertices(pass, span, module) => {
                    readback.vertices.push(Vertices { pass, span, module, words: bytes })
                }
                Extra::Log(probe, module) => {
                    readback.trace =
                        Some(ProbeLog { module, log: bytes, log_words: probe.log_words })
                }
            }
        }
        readback
    }
}
