//! Where the results of the evaluator stand among the judge's planes.

use crate::{
    judge::{Plane, PlaneKind, Ruling, Spot},
    pair::{
        inputs::Inputs,
        plan::{Plan, Role},
        scene,
    },
};
use analysis::search::Sample;
use casefile::Setup;
use d3d11::{Shape, Stage};
use ir::{Memory, Output, eval::Cell};
use shaders::SystemValue;

/// The planes of one trial.
pub struct Layout<'a> {
    pub plan: &'a Plan,
    pub inputs: &'a Inputs,
    /// The original's.
    pub setup: &'a Setup,
    pub ruling: &'a Ruling,
    /// Whether a whole quad is watched.
    pub is_quad: bool,
}

/// What of a plane a result goes to.
#[derive(Clone, Copy)]
enum Part {
    /// A pixel and its channel.
    Sample(usize, usize),
    /// It decides a pixel without standing in it, as a discard does.
    Pixel(usize),
    /// The records of a list are sorted, and its counter is their number.
    Anywhere,
}

impl Layout<'_> {
    /// The sample that holds a result of the team at `focus`, if one does.
    pub fn spot(&self, focus: [u32; 3], sample: Sample) -> Option<Spot> {
        self.parts(focus, sample).find_map(|(output, part)| match part {
            Part::Sample(pixel, channel) => Some(Spot { output, pixel, channel }),
            _ => None,
        })
    }

    /// Whether that result was judged, and not set aside.
    pub fn has_judged(&self, focus: [u32; 3], sample: Sample) -> bool {
        self.parts(focus, sample).any(|(output, part)| {
            let compared = &self.ruling.outputs[output];
            let plane = &compared.original;
            let counts = |pixel, channel| {
                plane.channels.contains(channel)
                    && !plane.undefined.contains(channel)
                    && !plane.holes.contains(&(pixel, channel))
                    && !compared.set_apart.contains(&(pixel, channel))
                    && compared.comparison().allows(pixel, channel)
            };
            match part {
                Part::Sample(pixel, channel) => channel < 4 && counts(pixel, channel),
                Part::Pixel(pixel) => (0..4).any(|channel| counts(pixel, channel)),
                Part::Anywhere => plane.undefined != plane.channels,
            }
        })
    }

    fn parts(&self, focus: [u32; 3], sample: Sample) -> impl Iterator<Item = (usize, Part)> {
        self.ruling.outputs.iter().enumerate().filter_map(move |(at, compared)| {
            let part = match sample {
                Sample::Output(output, nth) => {
                    self.of_output(&compared.original, focus, output, nth as u32)
                }
                Sample::Cell(cell, nth) => self.of_cell(&compared.original, cell, nth),
            };
            Some((at, part?))
        })
    }

    fn of_output(&self, plane: &Plane, focus: [u32; 3], output: Output, nth: u32) -> Option<Part> {
        let declared = &self.plan.sides[0].interface().outputs;
        let (varying, channel) = match output {
            Output::Varying(lane) => {
                let own = declared.iter().find(|it| it.lanes().any(|own| own == lane));
                (own, own.map(|it| usize::from(lane.component) - it.component() as usize))
            }
            Output::Position(lane) => (
                declared.iter().find(|it| it.system == Some(SystemValue::Position)),
                Some(lane.into()),
            ),
            Output::Target(lane) => (None, Some(lane.component.into())),
            Output::Depth if plane.name == "depth" => (None, Some(0)),
            _ => (None, None),
        };
        let [x, y] = watched_pixel(focus, self.is_quad.then_some(nth));
        let pixel = match (&plane.origin, output) {
            (PlaneKind::Vertex { semantic, .. }, _)
                if varying.is_none_or(|it| it.semantic == *semantic) =>
            {
                y * plane.width + x
            }
            (PlaneKind::Texture { .. }, Output::Target(lane))
                if plane.name != format!("o{}", lane.location) =>
            {
                return None;
            }
            (PlaneKind::Texture { samples, .. }, _) if self.plan.stage == Stage::Pixel => {
                let [left, top] = scene::origin(self.inputs);
                (top + y) * plane.width + (left + x) * samples + focus[2].min(samples - 1)
            }
            _ => return None,
        } as usize;
        Some(channel.map_or(Part::Pixel(pixel), |channel| Part::Sample(pixel, channel)))
    }

    fn of_cell(&self, plane: &Plane, Cell { memory, address }: Cell, nth: usize) -> Option<Part> {
        let (Memory::View(view) | Memory::Counter(view)) = memory else { return None };
        let (PlaneKind::Texture { output, .. } | PlaneKind::Field { output }) = plane.origin else {
            return None;
        };
        let at = self.plan.source_at(view)?;
        let (source, output) = (&self.plan.sources[at], &self.setup.outputs[output]);
        let ([x, y, z, _], width) = (address.map(|it| it as usize), plane.width as usize);
        match (source.role, &plane.origin) {
            _ if output.name != source.name => None,
            _ if !output.ordered => Some(Part::Anywhere),
            (Role::Texture { desc, .. }, &PlaneKind::Texture { layer, .. }) => {
                let height = self.plan.sized(at, desc, self.inputs).size[1] as usize;
                let (own, pixel) = match desc.shape {
                    Shape::D1Array => (y, x),
                    Shape::D3 => (0, (z * height + y) * width + x),
                    _ => (z, y * width + x),
                };
                (own == layer as usize).then_some(Part::Sample(pixel, nth))
            }
            (role, _) => {
                let stride = source.kinds.len();
                let word = match role {
                    Role::Buffer { format: Some(format), .. } if nth < format.channel_count() => {
                        let bytes = format.block_bytes();
                        (x * bytes + nth * bytes / format.channel_count()) / 4
                    }
                    _ => x,
                };
                let mut fields = self.setup.records[&output.resource].layout.fields.iter();
                let field = fields.find(|it| plane.name.rsplit('.').next() == Some(&it.name))?;
                let lane = (word % stride).checked_sub(field.offset / 4)?;
                (lane < field.components.len()).then_some(Part::Sample(word / stride, lane))
            }
        }
    }
}

/// The pixel within the square that is watched, or that one of its quad.
pub fn watched_pixel([x, y, _]: [u32; 3], nth: Option<u32>) -> [u32; 2] {
    nth.map_or([x, y], |it| [x - x % 2 + it % 2, y - y % 2 + it / 2 % 2])
}
