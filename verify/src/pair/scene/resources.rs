//! What a trial puts in each slot.

use crate::{
    pair::{
        inputs::Inputs,
        plan::{InputBlock, Kind, Plan, Role},
    },
    scene::{Bindings, field},
};
use casefile::{Layout, Records, Setup};
use d3d11::{Address, Binding, Comparison, Filter, Register, RegisterClass, Sampler};
use std::{collections::BTreeMap, sync::Arc};

pub fn bindings(plan: &Plan, inputs: &Inputs) -> Bindings {
    let mut own = Bindings::default();
    for (source, InputBlock { name, role, .. }) in plan.sources.iter().enumerate() {
        let words = plan.contents(source, inputs);
        match *role {
            Role::Placement | Role::Attributes | Role::Sizes => {}
            Role::Constants(register) => own.add_buffer((register, name), words, None, None),
            Role::Buffer { register, format, counter } => {
                let start = counter.map(|counter| plan.count(source, counter, inputs));
                own.add_buffer((register, name), words, format, start);
            }
            Role::Texture { register, desc } => {
                own.add_texture((register, name), plan.sized(source, desc, inputs), words);
            }
        }
    }
    samplers(plan, inputs).for_each(|(register, sampler)| own.add_sampler(register, sampler));
    own
}

/// A trial's resources, with the fields of each buffer that may be written, and its slots.
pub fn bind(plan: &Plan, inputs: &Inputs) -> (Setup, BTreeMap<Register, Binding>) {
    let (mut setup, slots) = bindings(plan, inputs).into_setup();
    for source in &plan.sources {
        let written = source.role.register().filter(|it| it.class == RegisterClass::Unordered);
        if let Some(Binding::Buffer(view)) = written.map(|it| &slots[&it]) {
            let layout = Arc::new(layout(&source.kinds));
            let bytes = setup.scene.resources[view.resource.0].contents.bytes();
            setup.records.insert(view.resource, Records { layout, bytes });
        }
    }
    (setup, slots)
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
