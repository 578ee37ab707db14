//! Follows one difference to the invocation that made it, and into that invocation's code.

use super::align::{self, Alignment, Focus};
use super::shading::{MAX_OVERDRAW, Shading};
use super::{Error, Explanation, Location, Part, records, state, threads};
use super::{describe::Traced, edits::upstream_suspects, passes::Difference};
use crate::engine::Engine;
use crate::judge::{PlaneKind, Trial};
use analysis::explain::Kind;
use d3d11::{Draw, Pass, Stage};
use diff::Value;
use shaders::dataflow::{Site, Trace, agree, gap};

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
                (PlaneKind::Vertex { .. }, _) => (Stage::Vertex, [sample.x, sample.y, 0]),
                (_, Pass::Dispatch { .. }) => (Stage::Compute, [0; 3]),
                (PlaneKind::Texture { samples, .. }, _) => {
                    (Stage::Pixel, [sample.x / samples, sample.y, 0])
                }
                (PlaneKind::Field { .. }, _) => return Err(Error::BufferOfDraw),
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

    /// The invocation on both sides, or else how many times each side runs there.
    pub fn trace(
        &self,
        guide: Option<&Alignment>,
    ) -> Result<Result<Traced<'_>, [usize; 2]>, Error> {
        let [original, port] = &self.sides;
        let traced = |side: &Shading, other: &Shading| {
            // A compiler finds the lines of HLSL while the driver compiles.
            rayon::join(|| side.trace(self.at, other.shader()), || side.shader().lines()).0
        };
        let (own, theirs) = rayon::join(|| traced(original, port), || traced(port, original));
        let mut traced = [own?, theirs?];
        let counts @ [own, theirs] = traced.each_ref().map(Vec::len);
        if own != theirs || own == 0 {
            return Ok(Err(counts));
        }
        let chosen = self.most_different(&traced);
        let traces = traced.each_mut().map(|all| all.swap_remove(chosen));
        let alignment = align::align(&traces, &self.focus(), guide);
        Ok(Ok(Traced {
            sides: &self.sides,
            traces,
            alignment,
            has_all: own < MAX_OVERDRAW as usize,
        }))
    }

    /// Adds what it finds to `explanation`, which keeps what came before an error.
    pub fn effects(
        &self,
        guide: Option<&Alignment>,
        explanation: &mut Explanation,
    ) -> Result<(), Error> {
        explanation.location = Some(self.location(None));
        let bindings = state::bindings(self.sides.each_ref());
        explanation.notes.extend_from_slice(&bindings);
        match self.trace(guide)? {
            Ok(traced) => {
                let mut location = self.location(traced.traces[0].depth);
                location.part = self.diagnose(&traced, explanation).unwrap_or(location.part);
                explanation.location = Some(location);
                explanation.notes.extend(self.merger());
                traced.describe(&self.difference.compared, explanation);
                // Other code could make up for a wrong binding at one pixel, but not at every one.
                if !bindings.is_empty() {
                    explanation.suspects.iter_mut().for_each(|suspect| suspect.remedy = None);
                }
            }
            Err([own, theirs]) => {
                if let (Stage::Pixel, Some(location)) = (self.stage, &mut explanation.location) {
                    location.part = Part::Coverage;
                }
                let what = if self.stage == Stage::Pixel {
                    "Primitives that cover it"
                } else {
                    "Invocations there"
                };
                explanation
                    .notes
                    .push(format!("{what}: {theirs} in the port, and {own} in the original."));
                explanation.notes.extend(self.culled([own, theirs]));
                explanation.notes.extend(self.draws().into_iter().flat_map(state::rasteriser));
                self.look_upstream(explanation);
            }
        }
        Ok(())
    }

    /// Notes what lies behind the first suspect. Returns the part at fault, if not this stage's code.
    fn diagnose(&self, traced: &Traced, explanation: &mut Explanation) -> Option<Part> {
        let Traced { traces, alignment, has_all, .. } = traced;
        let Some(first) = alignment.partings.first() else {
            if self.stage == Stage::Pixel && *has_all && traces.iter().all(|it| it.stray.is_none())
            {
                explanation.notes.extend(self.draws().into_iter().flat_map(state::rasteriser));
                return Some(Part::Blending);
            }
            explanation.notes.push("The traces of that invocation agree.".into());
            return None;
        };
        let sites = [0, 1].map(|side| Some(&*traces[side].nodes[first.nodes[side]?].site));
        if matches!(sites[1], Some(Site::Operation(name, _)) if name == "FMod") {
            explanation.notes.push(Kind::RemainderSign.to_string());
        }
        match (self.stage, sites) {
            (Stage::Vertex, _) => {
                explanation
                    .notes
                    .extend(self.draws().into_iter().flat_map(|it| state::inputs(it, traces)));
            }
            (Stage::Pixel, [Some(Site::Input((a, 3))), Some(Site::Input((b, 3)))])
                if a == b
                    && a.name() == "SV_POSITION"
                    && self.sides[1].shader().dxbc().is_none() =>
            {
                explanation.notes.push(Kind::PositionW.to_string());
            }
            (Stage::Pixel, [Some(Site::Input(a)), Some(Site::Input(b))]) if a == b => {
                self.look_upstream(explanation);
                return Some(Part::Interpolation);
            }
            _ => {}
        }
        None
    }

    /// Whether the side that has fewer primitives on the pixel loses them to culling.
    fn culled(&self, counts: [usize; 2]) -> Option<String> {
        let side = usize::from(counts[1] < counts[0]);
        let unculled = self.sides[side].unculled().filter(|_| self.stage == Stage::Pixel)?;
        let count = unculled.trace(self.at, self.sides[1 - side].shader()).ok()?.len();
        let name = ["original", "port"][side];
        (count > counts[side] && count >= counts[1 - side])
            .then(|| format!("The {name} has {count} there before culling: look at their winding."))
    }

    /// The differences in what becomes of a pixel's outputs.
    fn merger(&self) -> Vec<String> {
        self.draws()
            .filter(|_| self.stage == Stage::Pixel)
            .map(state::output_merger)
            .unwrap_or_default()
    }

    /// For a difference that the pixel shader is only handed.
    fn look_upstream(&self, explanation: &mut Explanation) {
        explanation.suspects = upstream_suspects(self.sides.each_ref());
        let [original, port] = self.sides.each_ref().map(|side| side.scene.passes[0].stages());
        for own in port.iter().filter(|it| Stage::Vertex < it.stage && it.stage < Stage::Pixel) {
            if original.iter().all(|theirs| theirs.shader.sha256() != own.shader.sha256()) {
                let (stage, file) = (own.stage, crate::describe::file_name(own.shader.name()));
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
    fn most_different(&self, traced: &[Vec<Trace>; 2]) -> usize {
        let sample = self.difference.sample;
        let is_shown = |[a, b]: [Value; 2]| gap(a, sample.original).max(gap(b, sample.port)) < 1e-5;
        let apart = |[a, b]: [Value; 2]| match agree(a, b, 0.0) {
            true => 0.0,
            false => (a.number() - b.number()).abs().min(f64::MAX),
        };
        let weight = |&index: &usize| {
            let [own, theirs] = traced.each_ref().map(|all| &all[index]);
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

    fn focus(&self) -> Focus {
        let semantic = match &self.difference.compared.original.origin {
            PlaneKind::Vertex { semantic, .. } => Some(semantic.clone()),
            PlaneKind::Texture { .. } | PlaneKind::Field { .. } => None,
        };
        Focus {
            semantic,
            channel: self.difference.sample.channel,
            is_surely_here: self.merger().is_empty(),
        }
    }
}
