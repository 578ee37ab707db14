//! Follows one difference to the invocation that made it, and into that invocation's code.

use super::shading::Shading;
use super::trials::{self, Trials};
use super::{Error, Explanation, Location, Part, Wording, changed_spans, nan, records, state};
use super::{edits::edited_suspects, passes::Difference};
use crate::engine::Engine;
use crate::judge::{PlaneKind, Trial};
use analysis::explain::{Hints, REMNANT, SLIGHT, explain};
use d3d11::{Draw, Pass, Stage};
use shaders::Names;

/// The stage that made a difference, on both sides.
pub struct Inquiry<'a> {
    difference: &'a Difference,
    sides: [Shading<'a>; 2],
    stage: Stage,
}

impl<'a> Inquiry<'a> {
    pub fn new(
        engine: &'a Engine,
        trial: &Trial<'a>,
        difference: &'a Difference,
    ) -> Result<Self, Error> {
        let Difference { passes, compared, .. } = difference;
        let stage = match (&compared.original.origin, &trial.original.setup.scene.passes[passes[0]])
        {
            (PlaneKind::Vertex { .. }, _) => Stage::Vertex,
            (_, Pass::Dispatch { .. }) => Stage::Compute,
            (PlaneKind::Texture { .. }, _) => Stage::Pixel,
            (PlaneKind::Field { .. }, _) => return Err(Error::BufferOfDraw),
        };
        let sides = [
            Shading::new(engine, trial.original, passes[0], stage)?,
            Shading::new(engine, trial.port, passes[1], stage)?,
        ];
        Ok(Self { difference, sides, stage })
    }

    /// Adds what it finds to `explanation`, which keeps what came before an error.
    pub fn follow(&self, explanation: &mut Explanation) -> Result<(), Error> {
        let at = trials::places(self.difference, 1)[0];
        explanation.location = Some(self.location(None, at, None));
        let bindings = state::bindings(self.sides.each_ref());
        explanation.notes.extend_from_slice(&bindings);
        let all = match (self.stage, self.draws()) {
            (Stage::Vertex, Some(draws)) => {
                trials::of_vertices(&self.sides, draws, self.difference)
            }
            (Stage::Pixel, _) => match trials::of_pixels(&self.sides, self.difference)? {
                Ok(all) => all,
                Err(counts) => {
                    self.explain_coverage(at, counts, explanation);
                    return Ok(());
                }
            },
            _ => trials::of_threads(&self.sides, self.difference)?,
        };
        let mut trials = Trials::new(&self.sides, all).inspect_err(|_| {
            explanation.suspects = edited_suspects(self.sides.each_ref(), ..);
        })?;
        let trials::Trial { at, depth, .. } = trials.all[0];
        let part = self.part_outside_code(&mut trials, explanation);
        explanation.location = Some(self.location(part, at, depth));
        if part.is_none() {
            self.blame(&trials, explanation);
        }
        explanation.notes.extend(self.merger());
        // Other code could make up for a wrong binding on these inputs, but not on all.
        for suspect in explanation.suspects.iter_mut().filter(|_| !bindings.is_empty()) {
            (suspect.remedy, suspect.mended) = (None, None);
        }
        Ok(())
    }

    /// The part at fault, if it is before or after this stage's code.
    fn part_outside_code(
        &self,
        trials: &mut Trials,
        explanation: &mut Explanation,
    ) -> Option<Part> {
        let inputs = state::inputs(self.sides.each_ref(), &trials.all[0]);
        if self.stage != Stage::Pixel {
            explanation.notes.extend(inputs);
            return None;
        }
        let apart = trials.distances()[0];
        trials.feed(1.0);
        let is_handed_on = apart > SLIGHT && trials.distances()[0] <= REMNANT * apart.min(1.0);
        trials.feed(0.0);
        let is_barely_handed_on = apart == 0.0 && trials.distances()[0] > SLIGHT;
        trials.feed(trials::ROUNDED);
        if is_handed_on || (is_barely_handed_on && self.merger().is_empty()) {
            explanation.notes.extend(inputs);
            self.look_upstream(explanation);
            return Some(Part::Interpolation);
        }
        (apart <= SLIGHT && !self.merger().is_empty()).then_some(Part::Blending)
    }

    fn blame(&self, trials: &Trials, explanation: &mut Explanation) {
        let (shaders, programs) =
            (self.sides.each_ref().map(Shading::shader), trials.programs.each_ref());
        let (hints, failures) =
            (Hints { changed: changed_spans(shaders), ..Hints::default() }, trials.failures());
        let Some(diagnosis) = explain(programs, &failures, &hints) else {
            let state = Vec::from_iter(self.draws().into_iter().flat_map(state::rasteriser));
            explanation.notes.push(format!("On the CPU, the {} shaders agree there.", self.stage));
            explanation.notes.extend(state);
            explanation.suspects = edited_suspects(self.sides.each_ref(), ..);
            return;
        };
        let wording = Wording::new(shaders, programs, shaders.map(Names::new));
        wording.describe(&diagnosis, explanation);
        if self.stage == Stage::Compute {
            let input =
                |axis| failures.worlds[0].input(diagnosis.lane, ir::Input::ThreadId(axis), &[]);
            explanation.location = Some(self.location(None, [0, 1, 2].map(input), None));
        }
        for origin in &mut explanation.nans {
            let (compared, side) = (&self.difference.compared, usize::from(origin.in_port));
            origin.effect =
                nan::effect(&self.sides[side], [&compared.original, &compared.port][side]);
        }
    }

    /// For a pixel that the sides cover with other numbers of primitives.
    fn explain_coverage(
        &self,
        at: [u32; 3],
        counts @ [own, theirs]: [usize; 2],
        explanation: &mut Explanation,
    ) {
        explanation.location = Some(self.location(Some(Part::Coverage), at, None));
        explanation.notes.push(format!(
            "Primitives that cover it: {theirs} in the port, and {own} in the original."
        ));
        explanation.notes.extend(self.culled(at, counts));
        explanation.notes.extend(self.draws().into_iter().flat_map(state::rasteriser));
        self.look_upstream(explanation);
    }

    /// Whether the side that has fewer primitives on the pixel loses them to culling.
    fn culled(&self, at: [u32; 3], counts: [usize; 2]) -> Option<String> {
        let side = usize::from(counts[1] < counts[0]);
        let count = self.sides[side].unculled()?.fragments(&[at]).ok()?[0].len();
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
        explanation.suspects = edited_suspects(self.sides.each_ref(), ..Stage::Pixel);
        let [original, port] = self.sides.each_ref().map(|side| side.scene.passes[0].stages());
        for own in port.iter().filter(|it| Stage::Vertex < it.stage && it.stage < Stage::Pixel) {
            if original.iter().all(|theirs| theirs.shader.sha256() != own.shader.sha256()) {
                let (stage, file) = (own.stage, crate::describe::file_name(own.shader.name()));
                explanation.notes.push(format!(
                    "The cause may be in the {stage} shader {file}, which is not analysed."
                ));
            }
        }
    }

    fn draws(&self) -> Option<[&Draw; 2]> {
        Some([self.sides[0].draw()?, self.sides[1].draw()?])
    }

    /// The `part` is this stage, unless it is given.
    fn location(&self, part: Option<Part>, at: [u32; 3], depth: Option<[f32; 2]>) -> Location {
        let (original, [x, y, z]) = (&self.sides[0], at);
        let (own, invocation) = match self.stage {
            Stage::Vertex => (Part::Vertex, records::vertex(original, at)),
            Stage::Pixel => (Part::Pixel, records::pixel(original, at, depth)),
            _ => (Part::Compute, format!("thread ({x}, {y}, {z})")),
        };
        let names = &original.observed.setup.pass_names;
        Location {
            part: part.unwrap_or(own),
            pass: names.get(original.pass).filter(|_| names.len() > 1).cloned(),
            invocation,
        }
    }
}
