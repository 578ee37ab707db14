//! Follows one difference to the invocation that made it, and into that invocation's code.

use super::align::{self, Parting};
use super::edits::{edits, upstream_suspects};
use super::passes::Difference;
use super::shading::{Invocation, MAX_OVERDRAW, Shading};
use super::trace::{Run, Site, Trace, agree, gap, is_nan};
use super::{
    Computed, Error, Explanation, Location, NearMiss, Part, SUSPECTS, Suspect, nan, quote, records,
    state, threads,
};
use crate::engine::Engine;
use crate::judge::{Origin, Trial};
use d3d11::{Draw, Pass, Stage};
use diff::Value;

/// The stage that made a difference, on both sides.
pub struct Inquiry<'a> {
    difference: &'a Difference,
    sides: [Shading<'a>; 2],
    stage: Stage,
    /// The invocation, as a probe names it.
    at: [u32; 3],
}

impl<'a> Inquiry<'a> {
    pub fn new(
        engine: &'a Engine,
        trial: &Trial<'a>,
        difference: &'a Difference,
    ) -> Result<Self, Error> {
        let Difference { passes, sample, compared, .. } = difference;
        let (stage, mut at) =
            match (&compared.original.origin, &trial.original.setup.scene.passes[passes[0]]) {
                (Origin::Vertex { .. }, _) => (Stage::Vertex, [sample.x, sample.y, 0]),
                (_, Pass::Dispatch { .. }) => (Stage::Compute, [0; 3]),
                (Origin::Texture { samples, .. }, _) => {
                    (Stage::Pixel, [sample.x / samples, sample.y, 0])
                }
                (Origin::Field { .. }, _) => return Err(Error::BufferOfDraw),
            };
        let sides = [
            Shading::new(engine, trial.original, passes[0], stage)?,
            Shading::new(engine, trial.port, passes[1], stage)?,
        ];
        if stage == Stage::Compute {
            at = threads::culprit(sides.each_ref(), difference)?;
        }
        Ok(Self { difference, sides, stage, at })
    }

    /// Adds what it finds to `explanation`, which keeps what came before an error.
    pub fn conduct(&'a self, explanation: &mut Explanation) -> Result<(), Error> {
        let [original, port] = &self.sides;
        let location = explanation.location.insert(self.location(None));
        explanation.notes.extend(state::bindings([original, port]));
        let rasteriser = self.draws().map(state::rasteriser).unwrap_or_default();

        let mut traced =
            [original.trace(self.at, port.shader())?, port.trace(self.at, original.shader())?];
        let [own, theirs] = traced.each_ref().map(Vec::len);
        if own != theirs || own == 0 {
            location.part = if self.stage == Stage::Pixel { Part::Coverage } else { location.part };
            let note =
                format!("Invocations there: {theirs} in the port, and {own} in the original.");
            explanation.notes.extend([note].into_iter().chain(rasteriser));
            self.look_upstream(explanation);
            return Ok(());
        }
        let chosen = self.most_different(&traced);
        let pair = traced.each_mut().map(|all| all.swap_remove(chosen));
        *location = self.location(pair[0].trace.depth);

        let draws = self.draws().filter(|_| self.stage == Stage::Pixel);
        let merger = draws.map(state::output_merger).unwrap_or_default();
        let (traces, partings) = self.part_ways(&pair, merger.is_empty())?;
        let first = [0, 1].map(|side| Some(&*traces[side].nodes[partings.first()?[side]?].site));
        match (self.stage, first, self.draws()) {
            (Stage::Vertex, _, Some(draws)) if !partings.is_empty() => {
                explanation.notes.extend(state::inputs(draws, &traces));
            }
            (Stage::Pixel, [Some(Site::Input((a, 3))), Some(Site::Input((b, 3)))], _)
                if a == b && a.name() == "SV_POSITION" && port.shader().dxbc().is_none() =>
            {
                let note =
                    "The w of a pixel's position is w in Direct3D, but 1/w in GLSL and WGSL.";
                explanation.notes.push(note.into());
            }
            (Stage::Pixel, [Some(Site::Input(a)), Some(Site::Input(b))], _) if a == b => {
                location.part = Part::Interpolation;
                self.look_upstream(explanation);
            }
            (Stage::Pixel, ..) if partings.is_empty() && own < MAX_OVERDRAW as usize => {
                location.part = Part::Blending;
                explanation.notes.extend(rasteriser);
            }
            _ if partings.is_empty() => {
                explanation.notes.push("The traces of that invocation agree.".into())
            }
            _ => {}
        }
        explanation.notes.extend(merger);
        self.describe(&traces, &partings, explanation);
        Ok(())
    }

    /// For a difference that the pixel shader is only handed.
    fn look_upstream(&self, explanation: &mut Explanation) {
        explanation.suspects = upstream_suspects(self.sides.each_ref());
        let [original, port] = self.sides.each_ref().map(|side| side.scene.passes[0].stages());
        for own in port.iter().filter(|it| Stage::Vertex < it.stage && it.stage < Stage::Pixel) {
            if original.iter().all(|theirs| theirs.shader.sha256() != own.shader.sha256()) {
                let (stage, file) = (own.stage, quote::file_name(own.shader.name()));
                explanation.notes.push(format!(
                    "The cause may be in the {stage} shader {file}, which is not traced."
                ));
            }
        }
    }

    fn draws(&self) -> Option<[&Draw; 2]> {
        Some([self.sides[0].draw()?, self.sides[1].draw()?])
    }

    fn location(&self, depth: Option<[f32; 2]>) -> Location {
        let (original, at @ [x, y, z]) = (&self.sides[0], self.at);
        let (part, invocation) = match self.stage {
            Stage::Vertex => (Part::Vertex, records::vertex(original, at)),
            Stage::Pixel => (Part::Pixel, records::pixel(original, at, depth)),
            _ => (Part::Compute, format!("thread ({x}, {y}, {z})")),
        };
        let names = &original.observed.setup.pass_names;
        Location {
            part,
            pass: names.get(original.pass).filter(|_| names.len() > 1).cloned(),
            invocation,
        }
    }

    /// Of the invocations on one pixel, the one that gave the sample or else differs most.
    fn most_different(&self, traced: &[Vec<Invocation>; 2]) -> usize {
        let sample = self.difference.sample;
        let is_shown = |[a, b]: [Value; 2]| gap(a, sample.original).max(gap(b, sample.port)) < 1e-5;
        let apart = |[a, b]: [Value; 2]| match agree(a, b, 0.0) {
            true => 0.0,
            false => (a.number() - b.number()).abs().min(f64::MAX),
        };
        let weight = |&index: &usize| {
            let [own, theirs] = traced.each_ref().map(|all| &all[index].trace);
            let pairs = || {
                own.outputs
                    .iter()
                    .filter_map(|(lane, own)| Some([own.value, theirs.outputs.get(lane)?.value]))
            };
            let widest = pairs().map(apart).fold(0.0, f64::max);
            (pairs().any(is_shown), own.is_discarded != theirs.is_discarded, widest.to_bits())
        };
        (0..traced[0].len()).max_by_key(weight).unwrap_or(0)
    }

    /// Aligns the traces with allowance for rounding. If they agree so, and the difference
    /// `must_be_here`, aligns them again with none.
    fn part_ways(
        &self,
        pair: &[Invocation; 2],
        must_be_here: bool,
    ) -> Result<([Trace; 2], Vec<Parting>), Error> {
        let is_edited = edits(self.sides.each_ref().map(Shading::shader)).is_some();
        let exact = || pair.each_ref().map(|it| it.trace.clone());
        let (mut traces, mut runs) = (exact(), pair.each_ref().map(|it| it.run.clone()));
        let side = usize::from(runs[0].is_none());
        if let Some(run) = &mut runs[side] {
            run.borrow_from(&traces[1 - side]);
            traces[side] = run.trace()?;
        }
        for (side, run) in runs.iter().enumerate() {
            let shared =
                traces[1 - side].values().map(|(value, _)| value.bits & !(1 << 31)).collect();
            run.as_ref().map(|run| run.measure_slack(&mut traces[side], &shared)).transpose()?;
        }
        let align = |traces: &[Trace; 2], run: &Option<Run>| match self.differing_outputs(traces) {
            outputs if outputs.is_empty() && traces[0].is_discarded == traces[1].is_discarded => {
                Vec::new()
            }
            outputs => {
                let run = run.as_ref().filter(|_| traces.iter().all(|it| !it.outputs.is_empty()));
                align::partings(traces.each_ref(), &outputs, run.map(|run| (side, run)), is_edited)
            }
        };
        let mut found = align(&traces, &runs[side]);
        if found.is_empty() && must_be_here {
            traces = exact();
            found = align(&traces, &pair[side].run);
        }
        Ok((traces, found))
    }

    /// The nodes of the outputs that differ; where outputs are unknown, those that might be.
    fn differing_outputs(&self, traces: &[Trace; 2]) -> Vec<Parting> {
        if self.stage == Stage::Compute || traces.iter().any(|trace| trace.is_cut) {
            let [own, theirs] = traces.each_ref().map(|trace| trace.ends().into_iter().map(Some));
            return own.map(|it| [it, None]).chain(theirs.map(|it| [None, it])).collect();
        }
        let origin = &self.difference.compared.original.origin;
        let differing = traces[0].outputs.iter().filter_map(|(lane, own)| {
            let theirs = traces[1].outputs.get(lane)?;
            let counts = !matches!(origin, Origin::Vertex { semantic, .. } if *semantic != lane.0);
            let slack = traces[0].slack_of(own) + traces[1].slack_of(theirs);
            (counts && !agree(own.value, theirs.value, slack))
                .then(|| (lane.1, [own.node(), theirs.node()]))
        });
        // Other channels may differ within tolerance. They count only if the sample's own agrees,
        // as when blending carries a difference over from alpha.
        let (own, others): (Vec<_>, _) =
            differing.partition(|it| it.0 == self.difference.sample.channel);
        (if own.is_empty() { others } else { own }).into_iter().map(|it| it.1).collect()
    }

    fn describe(&self, traces: &[Trace; 2], partings: &[Parting], explanation: &mut Explanation) {
        let code = |side: usize, node: usize| {
            quote::code(self.sides[side].shader(), &traces[side].nodes[node].site)
        };
        let computed = |side: usize, node: usize| {
            let made = &traces[side].nodes[node];
            Computed { code: code(side, node), value: Some(made.value), received: made.received() }
        };
        explanation.suspects.extend(partings.iter().map(|&[own, theirs]| Suspect {
            original: own.map(|node| computed(0, node)),
            port: theirs.map(|node| computed(1, node)),
        }));

        explanation.suspects.truncate(SUSPECTS);

        // A constant that is right elsewhere in the shader shows only in a trace.
        if let Some(&[Some(own), Some(theirs)]) = partings.first()
            && let Some([original, port]) =
                align::near_literals(&traces[0].nodes[own], &traces[1].nodes[theirs])
        {
            let (original_code, port_code) = (code(0, own), code(1, theirs));
            explanation.near_misses.retain(|it| gap(it.port, port) > 0.0);
            explanation
                .near_misses
                .insert(0, NearMiss { original, original_code, port, port_code });
        }

        let outputs = self.differing_outputs(traces);
        let nans = [0, 1].map(|side| {
            outputs
                .iter()
                .filter_map(|it| it[side])
                .find(|&it| is_nan(traces[side].nodes[it].value))
        });
        if let [Some(node), None] | [None, Some(node)] = nans {
            let side = usize::from(nans[1].is_some());
            let plane = [&self.difference.compared.original, &self.difference.compared.port][side];
            explanation.nans.extend(nan::origin(
                &self.sides[side],
                &traces[side],
                node,
                plane,
                side == 1,
            ));
        }
        if traces.iter().any(|trace| trace.is_cut) {
            explanation
                .notes
                .push("The invocation runs so long that only its start was traced.".into());
        }
    }
}
