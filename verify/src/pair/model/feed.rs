//! What the pipeline puts in the `v#` of one invocation of a trial.

use crate::pair::{
    inputs::Inputs,
    plan::{ATTRIBUTES, Attribute, CLIP_W, DEPTH, Place, Plan},
    scene,
};
use d3d11::{Scalar, Stage};
use translator::{Dxbc, SignatureValue};

/// Each component of a `v#` that is read, and what feeds it.
pub struct Feed(Vec<(usize, usize, From)>);

#[derive(Clone, Copy)]
enum From {
    /// A word of the vertex, or of a triangle's first vertex.
    Column(usize),
    Perspective(usize),
    Screen(usize),
    Constant(u32),
    /// A lane of a system value.
    System(SignatureValue, usize),
}

impl Feed {
    pub fn new(plan: &Plan, dxbc: &Dxbc) -> Self {
        let mut feeds = Vec::new();
        for element in dxbc
            .signatures
            .inputs
            .iter()
            .filter(|it| (it.register as usize) < interpreter::REGISTERS)
        {
            for (lane, component) in element.mask.lanes().enumerate() {
                let feeds_it = |it: &&Attribute| match plan.stage {
                    Stage::Pixel => {
                        it.varying.location == Some(element.register)
                            && it.varying.mask >> component & 1 != 0
                    }
                    _ => it.varying.semantic == element.semantic(),
                };
                let from = match plan.attributes.iter().find(feeds_it) {
                    None => From::System(element.system_value, lane),
                    Some(Attribute { varying, column }) if plan.stage == Stage::Pixel => {
                        let column = column + component - varying.component() as usize;
                        match varying.interpolation {
                            mode if mode.flat => From::Column(column),
                            mode if mode.no_perspective => From::Screen(column),
                            _ => From::Perspective(column),
                        }
                    }
                    Some(it) if lane < it.varying.width() as usize => {
                        From::Column(it.column + lane)
                    }
                    Some(_) if lane < 3 => From::Constant(0),
                    Some(it) => From::Constant(if it.varying.scalar == Scalar::Float {
                        1f32.to_bits()
                    } else {
                        1
                    }),
                };
                feeds.push((element.register as usize, component, from));
            }
        }
        Self(feeds)
    }

    pub fn vertex(
        &self,
        plan: &Plan,
        inputs: &Inputs,
        [vertex, instance]: [u32; 2],
    ) -> interpreter::Inputs {
        let record = &inputs.sources[ATTRIBUTES].words()
            [vertex as usize * plan.sources[ATTRIBUTES].kinds.len()..];
        self.fill(|from| match from {
            From::Column(column) => record[column],
            From::System(SignatureValue::VertexId, _) => {
                inputs.place(Place::FirstVertexId) + vertex
            }
            From::System(SignatureValue::InstanceId, _) => instance,
            _ => 0,
        })
    }

    pub fn has_sample_index(&self) -> bool {
        self.0.iter().any(|it| matches!(it.2, From::System(SignatureValue::SampleIndex, _)))
    }

    /// A sample of a pixel of the square, of the triangle that `scene::draw` makes.
    pub fn pixel(
        &self,
        plan: &Plan,
        inputs: &Inputs,
        at: [u32; 2],
        sample: u32,
    ) -> interpreter::Inputs {
        let words = inputs.sources[ATTRIBUTES].words();
        let centre = |column, has_perspective| {
            scene::interpolate(plan, inputs, column, has_perspective, at.map(|it| it as f32 + 0.5))
                .to_bits()
        };
        let origin = scene::origin(inputs);
        let fed = self.fill(|from| match from {
            From::Column(column) => words[column],
            From::Screen(column) => centre(column, false),
            From::Perspective(column) => centre(column, true),
            From::System(SignatureValue::Position, lane @ (0 | 1)) => {
                ((origin[lane] + at[lane]) as f32 + 0.5).to_bits()
            }
            From::System(SignatureValue::Position, 2) => centre(DEPTH, false),
            From::System(SignatureValue::Position, _) => centre(CLIP_W, true),
            From::System(SignatureValue::IsFrontFace, _) => {
                inputs.place(Place::BackFacing).wrapping_sub(1)
            }
            From::System(SignatureValue::PrimitiveId, _) => inputs.place(Place::PrimitiveId),
            From::System(SignatureValue::SampleIndex, _) => sample,
            _ => 0,
        });
        interpreter::Inputs {
            primitive_id: inputs.place(Place::PrimitiveId),
            coverage: (1 << plan.samples) - 1,
            ..fed
        }
    }

    fn fill(&self, word: impl Fn(From) -> u32) -> interpreter::Inputs {
        let mut inputs = interpreter::Inputs::default();
        for &(register, component, from) in &self.0 {
            inputs.registers[register][component] =
                if let From::Constant(bits) = from { bits } else { word(from) };
        }
        inputs
    }
}
