//! Maps what is undefined in a trial onto the planes that the judge compares.

use super::{Definedness, Invocation};
use crate::{
    judge::{Observed, Plane, PlaneKind},
    pair::{inputs::Inputs, scene},
};
use d3d11::{ResourceId, Stage};
use interpreter::{Outputs, Reason, Undefined};
use std::{collections::BTreeSet, ops::Range};
use translator::Dxbc;

/// What is undefined in one trial.
#[derive(Default)]
pub struct Screened {
    pub reasons: BTreeSet<Reason>,
    /// The instructions that its longest invocation ran, at most.
    pub steps: u64,
    pub(super) results: Definedness,
    pub(super) invocations: Vec<(Invocation, Outputs)>,
    pub(super) memory: Vec<(ResourceId, Range<usize>)>,
    /// Whether any result may be affected.
    pub(super) is_ruined: bool,
}

impl Screened {
    /// Whether an output has a counter, and any of its records or that counter is undefined.
    fn spoils_list(&self, output: &casefile::Output) -> bool {
        let is_of_list = |id: ResourceId| id == output.resource || Some(id) == output.counter;
        !output.ordered && (self.is_ruined || self.memory.iter().any(|it| is_of_list(it.0)))
    }

    /// Marks the undefined samples among the planes of the original. `dxbc` is the side that was
    /// screened; what a port leaves unwritten is its fault, and stays in.
    pub fn punch(&self, observed: &mut Observed, inputs: &Inputs, dxbc: &Dxbc, is_original: bool) {
        let counts = |why: Option<Undefined>| {
            why.is_some_and(|why| is_original || why.reason() != Reason::Unwritten)
        };
        let setup = observed.setup.clone();
        for plane in &mut observed.planes {
            let mut holes = Vec::new();
            let mut punch = |pixels: Range<usize>, channels: &mut dyn Iterator<Item = usize>| {
                channels
                    .for_each(|channel| holes.extend(pixels.clone().map(|pixel| (pixel, channel))));
            };
            let whole = 0..plane.texels().len();
            match plane.origin.clone() {
                // Not even the length of such a list is known.
                PlaneKind::Field { output } if self.spoils_list(&setup.outputs[output]) => {
                    plane.undefined = plane.channels
                }
                _ if self.is_ruined => punch(whole, &mut (0..4)),
                PlaneKind::Vertex { semantic, .. } => {
                    let element =
                        dxbc.signatures.outputs.iter().find(|it| it.semantic() == semantic);
                    for ((Invocation { at: [vertex, instance] }, outputs), element) in
                        self.invocations.iter().zip(element.into_iter().cycle())
                    {
                        let pixel = (instance * plane.width + vertex) as usize;
                        let undefined = outputs.registers
                            [element.register as usize % interpreter::REGISTERS]
                            .undefined;
                        punch(
                            pixel..pixel + 1,
                            &mut element
                                .mask
                                .lanes()
                                .enumerate()
                                .filter(|&(_, lane)| counts(undefined[lane]))
                                .map(|it| it.0),
                        );
                    }
                }
                PlaneKind::Texture { output, samples, .. }
                    if dxbc.program.stage == Stage::Pixel
                        && !setup.outputs[output].name.starts_with('u') =>
                {
                    let slot = setup.outputs[output]
                        .name
                        .strip_prefix('o')
                        .and_then(|it| it.parse::<usize>().ok());
                    let declares = |kind| {
                        dxbc.signatures.outputs.iter().any(|it| {
                            it.register == translator::Element::NO_REGISTER && it.scalar == kind
                        })
                    };
                    let is_written = |slot: usize| {
                        dxbc.signatures.outputs.iter().any(|it| it.register as usize == slot)
                    };
                    let [left, top] = scene::origin(inputs);
                    for (Invocation { at: [x, y] }, outputs) in &self.invocations {
                        let undefined = match slot {
                            _ if outputs.derailed.is_some() => [outputs.derailed; 4],
                            _ if outputs.discarded => continue,
                            Some(slot) if is_written(slot) => outputs.registers[slot].undefined,
                            None if declares(d3d11::Scalar::Float) => {
                                [outputs.depth.undefined[0], None, None, None]
                            }
                            _ => continue,
                        };
                        let first = ((top + y) * plane.width + (left + x) * samples) as usize;
                        punch(
                            first..first + samples as usize,
                            &mut (0..4).filter(|&lane| counts(undefined[lane])),
                        );
                    }
                }
                PlaneKind::Texture { output, .. } | PlaneKind::Field { output } => {
                    let output = &setup.outputs[output];
                    for (resource, bytes) in &self.memory {
                        if *resource == output.resource {
                            holes_in_memory(plane, &setup, output, bytes, &mut punch);
                        }
                    }
                }
            }
            plane.holes.extend(holes);
        }
    }
}

/// Punches the samples of a plane that hold some bytes of a buffer or texture.
fn holes_in_memory(
    plane: &Plane,
    setup: &casefile::Setup,
    output: &casefile::Output,
    bytes: &Range<usize>,
    punch: &mut impl FnMut(Range<usize>, &mut dyn Iterator<Item = usize>),
) {
    let pixels = plane.texels().len();
    match (&setup.scene.resources[output.resource.0].contents, &plane.origin) {
        (d3d11::Contents::Texture(texture), &PlaneKind::Texture { layer, .. }) => {
            let size = texture.desc.format.block_bytes();
            let [first, end] = [bytes.start / size, bytes.end.div_ceil(size)]
                .map(|texel| texel.saturating_sub(layer as usize * pixels).min(pixels));
            punch(first..end, &mut (0..4));
        }
        _ => {
            let layout = &setup.records[&output.resource].layout;
            let Some(field) =
                layout.fields.iter().find(|it| plane.name.rsplit('.').next() == Some(&it.name))
            else {
                return;
            };
            for byte in (bytes.start / 4 * 4..bytes.end).step_by(4) {
                let lane =
                    (byte % layout.stride).checked_sub(field.offset).map(|within| within / 4);
                punch(
                    byte / layout.stride..byte / layout.stride + 1,
                    &mut lane.into_iter().filter(|&it| it < field.components.len()),
                );
            }
        }
    }
}
