//! The buffers, textures and samplers of a trial.

use super::output;
use crate::pair::{
    inputs::Inputs,
    plan::{InputBlock, Kind, Plan, Role},
};
use casefile::{Component, Field, Layout, Output, Records, Setup};
use d3d11::{
    Address, Binding, BufferView, Bytes, Comparison, Contents, Filter, Format, Register,
    RegisterClass, Resource, ResourceId, Sampler, Scalar, Texture, TextureDesc, TextureView,
};
use std::{collections::BTreeMap, sync::Arc};

/// What a trial binds.
#[derive(Default)]
pub struct Bindings {
    pub resources: Vec<Resource>,
    pub slots: BTreeMap<Register, Binding>,
}

impl Bindings {
    pub fn new(plan: &Plan, inputs: &Inputs) -> Self {
        let mut own = Self::default();
        for (source, InputBlock { name, role, .. }) in plan.sources.iter().enumerate() {
            let words = &plan.contents(source, inputs);
            let mut buffer =
                || BufferView::whole(own.add(name, Contents::Buffer(words.clone())), words.len());
            let (register, binding) = match *role {
                Role::Placement | Role::Attributes | Role::Sizes => continue,
                Role::Constants(register) => (register, Binding::Buffer(buffer())),
                Role::Buffer { register, format, counter } => {
                    let view = buffer();
                    let counter = counter.map(|counter| {
                        let start = plan.count(source, counter, inputs);
                        own.add(&format!("{name}_counter"), Contents::Buffer(vec![start].into()))
                    });
                    (register, Binding::Buffer(BufferView { format, counter, ..view }))
                }
                Role::Texture { register, desc } => {
                    let desc = plan.sized(source, desc, inputs);
                    let resource = own.add(name, Contents::Texture(texture(desc, words)));
                    (register, Binding::Texture(TextureView::whole(resource, &desc)))
                }
            };
            own.slots.insert(register, binding);
        }
        own.slots
            .extend(samplers(plan, inputs).map(|(register, it)| (register, Binding::Sampler(it))));
        own
    }

    fn add(&mut self, name: &str, contents: Contents) -> ResourceId {
        self.resources.push(Resource { name: name.into(), contents });
        ResourceId(self.resources.len() - 1)
    }
}

/// Adds a trial's resources to an empty setup, with each that may be written as an output.
pub fn bind(plan: &Plan, inputs: &Inputs, setup: &mut Setup) -> BTreeMap<Register, Binding> {
    let Bindings { resources, slots } = Bindings::new(plan, inputs);
    setup.scene.resources = resources;
    for source in &plan.sources {
        let Some(register) =
            source.role.register().filter(|it| it.class == RegisterClass::Unordered)
        else {
            continue;
        };
        match &slots[&register] {
            Binding::Buffer(view) => {
                let (counter, ordered) = (view.counter, view.counter.is_none());
                setup.outputs.push(Output {
                    counter,
                    ordered,
                    ..output(&source.name, view.resource)
                });
                let layout = Arc::new(layout(&source.kinds));
                let bytes = setup.scene.resources[view.resource.0].contents.bytes();
                setup.records.insert(view.resource, Records { layout, bytes });
            }
            Binding::Texture(view) => setup.outputs.push(output(&source.name, view.resource)),
            Binding::Sampler(_) => {}
        }
    }
    slots
}

fn texture(desc: TextureDesc, words: &Bytes) -> Texture {
    if desc.format.block_bytes() == size_of::<d3d11::Texel>() {
        return Texture { desc, bytes: words.clone() };
    }
    let (texels, size) = (words.words().as_chunks().0, desc.format.block_bytes());
    Texture::encode(desc, |part| texels[part.bytes.start / size..part.bytes.end / size].to_vec())
}

pub fn samplers<'a>(
    plan: &'a Plan,
    inputs: &Inputs,
) -> impl Iterator<Item = (Register, Sampler)> + use<'a> {
    let is_point = inputs.get(plan.point_samplers()) != 0;
    let all = plan.samplers.iter().enumerate();
    all.map(move |(nth, &(register, compares))| {
        let stated = plan.state().and_then(|it| it.samplers.get(&register).copied());
        (register, stated.unwrap_or_else(|| sampler(nth, compares, is_point)))
    })
}

/// No two samplers of a trial are alike, so that a wrong slot shows. There are only two sets of
/// them, since lavapipe compiles a shader anew for each.
fn sampler(nth: usize, compares: bool, is_point: bool) -> Sampler {
    let (filter, usual, unusual) = match is_point {
        true => (Filter::Point, Address::Clamp, Address::Wrap),
        false => (Filter::Linear, Address::Wrap, Address::Mirror),
    };
    Sampler {
        min: filter,
        mag: filter,
        mip: filter,
        comparison: compares.then_some(if is_point {
            Comparison::Greater
        } else {
            Comparison::LessEqual
        }),
        address: [0, 1, 2].map(|axis| if nth % 4 == axis + 1 { unusual } else { usual }),
        lod_bias: nth as f32 * 0.1875,
        ..Sampler::default()
    }
}

/// A field for each run of up to four words that are compared alike, named by its byte offset.
fn layout(kinds: &[Kind]) -> Layout {
    let runs =
        kinds.chunk_by(|a, b| a.compared_as() == b.compared_as()).flat_map(|run| run.chunks(4));
    let mut offset = 0;
    let field = |run: &[Kind]| {
        offset += 4 * run.len();
        let offset = offset - 4 * run.len();
        field(format!("at{offset}"), offset, run[0].compared_as(), run.len())
    };
    Layout { stride: kinds.len() * 4, fields: runs.map(field).collect() }
}

pub fn field(name: String, offset: usize, scalar: Scalar, lanes: usize) -> Field {
    let encoding = scalar.into();
    let component = |lane| Component { first_bit: offset * 8 + lane * 32, bits: 32, encoding };
    Field {
        name,
        offset,
        format: Some(Format::of_words(scalar, lanes)),
        components: (0..lanes).map(component).collect(),
    }
}
