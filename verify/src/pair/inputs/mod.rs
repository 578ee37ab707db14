//! The inputs of one trial.

mod constants;
mod distribution;
mod generator;

pub use constants::Constants;
pub use distribution::Distribution;
pub use generator::{Generator, Rng};

use super::plan::{ATTRIBUTES, CLIP_W, Place, Plan};
use super::scene::SIDE;
use d3d11::{Bytes, Stage};

/// The most pixels of the target of a random trial. Most only move its square away from the corner.
pub const USUAL_PIXELS: u32 = 1 << 14;

/// One word of every record of a source: what a search turns. All vertices or texels then agree,
/// so that neither interpolation nor filtering blurs the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Knob {
    pub source: usize,
    pub column: usize,
}

/// The words of each of a plan's sources.
#[derive(Clone, Debug, PartialEq)]
pub struct Inputs {
    pub sources: Vec<Bytes>,
}

impl Inputs {
    /// A knob's word in the first record.
    pub fn get(&self, knob: Knob) -> u32 {
        self.sources[knob.source].words()[knob.column]
    }

    /// A knob's word in each record.
    pub fn column<'a>(&'a self, plan: &Plan, knob: Knob) -> impl Iterator<Item = u32> + use<'a> {
        let stride = plan.sources[knob.source].kinds.len();
        self.sources[knob.source].words()[knob.column..].iter().step_by(stride).copied()
    }

    pub fn place(&self, place: Place) -> u32 {
        self.get(place.knob())
    }

    /// A copy with one knob turned.
    pub fn with(&self, plan: &Plan, knob: Knob, bits: u32) -> Self {
        self.with_each(plan, &[knob], |_, _| bits)
    }

    /// A copy with each word of some knobs changed. Knobs of one source come together.
    pub fn with_each(
        &self,
        plan: &Plan,
        knobs: &[Knob],
        mut change: impl FnMut(Knob, u32) -> u32,
    ) -> Self {
        let mut changed = self.clone();
        for knobs in knobs.chunk_by(|a, b| a.source == b.source) {
            let source = &plan.sources[knobs[0].source];
            let mut words = changed.sources[knobs[0].source].words().to_vec();
            for &knob in knobs {
                words[knob.column..]
                    .iter_mut()
                    .step_by(source.kinds.len())
                    .for_each(|word| *word = change(knob, *word));
            }
            source.confine(&mut words);
            changed.sources[knobs[0].source] = words.into();
        }
        changed
    }

    /// The same, except that a pixel shader's square lies so near one edge that its target is small.
    fn near_an_edge(self, plan: &Plan) -> Self {
        let [x, y] = Place::QUADS.map(|place| self.place(place));
        let (place, near, far) = if x > y { (Place::QuadY, y, x) } else { (Place::QuadX, x, y) };
        self.with(plan, place.knob(), near % (USUAL_PIXELS / (2 * far + SIDE) / 2).max(1))
    }

    /// The same, except that an input which all vertices agree on reaches each pixel exactly.
    pub fn levelled(&self, plan: &Plan) -> Self {
        match plan.stage {
            Stage::Pixel => {
                self.with(plan, Knob { source: ATTRIBUTES, column: CLIP_W }, 2f32.to_bits())
            }
            _ => self.clone(),
        }
    }
}
