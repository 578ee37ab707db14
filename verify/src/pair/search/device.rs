//! Watches the comparisons of SPIR-V on the device.

use super::watcher::{Seen, Sighting, Site, Watcher, Whereabouts};
use crate::{
    engine::{self, Engine, Probe, Request, SiteKind, Watch},
    pair::{
        Error,
        inputs::{Inputs, Knob},
        plan::{Plan, Role},
        scene::{self, Stager},
    },
};
use d3d11::Stage;
use shaders::{
    Shader,
    instrument::{self, Instruments},
};
use std::sync::Arc;

/// The runs that may be spent.
const RUNS: usize = 700;
/// The knobs that are tried for their effect.
const KNOBS: usize = 160;
const LOG_WORDS: u32 = 4096;
/// Steering cares little for the late turns of a loop.
const LOOP_LIMIT: u32 = 256;

pub struct DeviceWatcher<'a> {
    engine: &'a Engine,
    plan: &'a Plan,
    stager: &'a Stager<'a>,
    shader: &'a Arc<Shader>,
    sites: Vec<engine::Site>,
    runs: usize,
}

impl<'a> DeviceWatcher<'a> {
    /// `None` if the shader compares nothing, which saves building a pipeline.
    pub fn new(
        engine: &'a Engine,
        plan: &'a Plan,
        stager: &'a Stager<'a>,
        shader: &'a Arc<Shader>,
        any: &Inputs,
    ) -> Result<Option<Self>, Error> {
        let module = stager.module(shader, any)?;
        let instruments = Instruments { watch: Some(Watch::Comparisons), ..Instruments::default() };
        let sites =
            instrument::instrument(&module, &instruments).map_err(engine::Error::from)?.sites;
        Ok((!sites.is_empty()).then_some(Self { engine, plan, stager, shader, sites, runs: 0 }))
    }

    fn probe(&self, inputs: &Inputs) -> Probe {
        let [x, y] = match self.plan.stage {
            Stage::Pixel => scene::origin(inputs),
            _ => [0, self.plan.instances - 1],
        };
        Probe {
            pass: 0,
            stage: self.plan.stage,
            watch: Watch::Comparisons,
            invocation: [x, y, 0],
            invocations: 1,
            log_words: LOG_WORDS,
        }
    }
}

impl Watcher for DeviceWatcher<'_> {
    fn sight(&mut self, inputs: &[Inputs]) -> Result<Vec<Sighting>, Error> {
        self.runs += inputs.len();
        let setups: Vec<_> = inputs
            .iter()
            .map(|it| scene::with_shader(&self.stager.setup(it), self.shader))
            .collect();
        let requests = setups.iter().zip(inputs).map(|(setup, inputs)| Request {
            probe: Some(self.probe(inputs)),
            loop_limit: LOOP_LIMIT,
            ..Request::new(&setup.scene, Vec::new())
        });
        let sighting = |readback: engine::Readback| {
            let mut sighting = Sighting::default();
            let Some(trace) = readback.trace else { return sighting };
            for (number, words) in trace.invocations().into_iter().flatten() {
                let site = &trace.sites()[number];
                let SiteKind::Comparison(test) = site.kind else { continue };
                let (left, right) = words.split_at(words.len() / 2);
                for (lane, (&left, &right)) in left.iter().zip(right).enumerate() {
                    sighting.add(Seen::new(
                        (number * 4 + lane) as u32,
                        test,
                        site.scalar,
                        [left, right],
                    ));
                }
            }
            sighting
        };
        Ok(self.engine.run(&requests.collect::<Vec<_>>())?.into_iter().map(sighting).collect())
    }

    /// Those that the original names, and then the constants that only the port may read.
    fn knobs(&mut self, _: &Inputs) -> Vec<Knob> {
        let plan = self.plan;
        let is_unnamed_constant = |knob: &Knob| {
            !plan.named.contains(knob)
                && matches!(plan.sources[knob.source].role, Role::Constants(_))
        };
        let named = plan.named.iter().copied().filter(|&knob| plan.is_free(knob));
        named.chain(plan.knobs().filter(is_unnamed_constant)).take(KNOBS).collect()
    }

    fn is_spent(&self) -> bool {
        self.runs > RUNS
    }

    fn whereabouts(&self, site: Site) -> Whereabouts {
        match &self.sites[site as usize / 4].source {
            Some((_, line)) => Whereabouts::Line(*line),
            None => Whereabouts::Comparison(site / 4 + 1),
        }
    }
}
