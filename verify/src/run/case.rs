//! One side of a case, with stated changes.

use super::{Error, Focus, Job};
use crate::assignment::{Assignment, Cell};
use casefile::{Case, Overrides, Side};
use d3d11::{Binding, Bound, Bytes, Contents, Pass, ResourceId, Scalar};
use shaders::Shader;
use std::{collections::BTreeSet, sync::Arc};

/// Bits, and the byte of a buffer that they go to.
type Patch = Vec<(ResourceId, usize, u32)>;

impl Job {
    /// One side of one run. An assignment names a value of the case, or else words of a buffer.
    pub fn of_case(
        case: &Case,
        (run, side): (usize, Side),
        set: &[Assignment],
        focus: Focus,
    ) -> Result<Self, Error> {
        let (mut overrides, mut of_buffers) = (Overrides::default(), Vec::new());
        for assignment in set {
            let (name, lanes) = assignment.split_lanes();
            let Ok(value) = case.value(run, name) else {
                of_buffers.push(assignment);
                continue;
            };
            let lanes = lanes.unwrap_or_else(|| (0..value.len()).collect());
            let has_room = assignment.numbers.len() <= lanes.len();
            if !has_room || lanes.iter().any(|&lane| lane >= value.len()) {
                return Err(assignment.refuse(format!("it holds {}", value.len())).into());
            }
            for (lane, number) in lanes.into_iter().zip(&assignment.numbers) {
                let bits = number.bits(Scalar::Float).unwrap_or_default();
                overrides.values.insert((name.to_owned(), lane), f32::from_bits(bits));
            }
        }
        let setup = case.resolve_with(run, side, &overrides)?;
        let shown =
            setup.outputs.into_iter().map(|output| (output.name, output.resource)).collect();
        let (scene, pass_names) = (setup.scene, setup.pass_names);
        let mut job = Self { scene, pass_names, shown, focus, lone_pixel: None };
        of_buffers.into_iter().try_for_each(|assignment| job.patch(assignment))?;
        job.check_focus()?;
        Ok(job)
    }

    fn patch(&mut self, assignment: &Assignment) -> Result<(), Error> {
        let stages = self.scene.stages();
        let patches: BTreeSet<_> = stages.filter_map(|bound| place(assignment, bound)).collect();
        let refuse = |problem| Err(assignment.refuse(problem).into());
        let patch = match Vec::from_iter(patches).as_slice() {
            [patch] => patch.clone(),
            [] => {
                return refuse(
                    "it is no value of the case, and lies in no buffer that a shader reads",
                );
            }
            _ => {
                return refuse(
                    "the shaders find it in different buffers; set a member, or a value of the case",
                );
            }
        };
        for (resource, at, bits) in patch {
            let contents = &mut self.scene.resources[resource.0].contents;
            let old = contents.bytes();
            *contents = Contents::Buffer(Bytes::build(old.len(), |new| {
                new.copy_from_slice(&old);
                new[at..at + 4].copy_from_slice(&bits.to_le_bytes());
            }));
        }
        Ok(())
    }

    fn check_focus(&self) -> Result<(), Error> {
        let refuse = |problem: String| Err(Error::Focus(problem));
        let Focus { pixel, vertex, trace } = self.focus;
        let calls = || {
            self.scene.passes.iter().filter_map(|pass| match pass {
                Pass::Draw { draw, .. } => Some(draw.call),
                _ => None,
            })
        };
        if let Some([nth, instance]) = vertex
            && !calls().any(|call| nth < call.count && instance < call.instances)
        {
            return refuse(format!("no draw has a vertex {nth} in an instance {instance}"));
        }
        let dispatches = self.scene.passes.iter().any(|it| matches!(it, Pass::Dispatch { .. }));
        let sizes =
            self.shown.iter().filter_map(|(_, id)| self.scene.resources[id.0].contents.desc());
        let sizes: Vec<_> = sizes.map(|desc| desc.size).collect();
        match (pixel, sizes.first()) {
            (Some([x, y]), Some([width, height, _]))
                if sizes.iter().all(|it| x >= it[0] || y >= it[1]) =>
            {
                refuse(format!("pixel {x},{y} lies outside the output, which is {width}x{height}"))
            }
            (None, _) if trace && vertex.is_none() && !dispatches => {
                refuse("--trace follows one invocation: add --pixel X,Y or --vertex N".into())
            }
            _ => Ok(()),
        }
    }
}

/// Where an assignment's words lie, if this stage reads them all from untyped buffers.
fn place(assignment: &Assignment, bound: &Bound<Arc<Shader>>) -> Option<Patch> {
    let word = |(cell, bits)| {
        let Cell::Word(register, offset) = cell else { return None };
        let Binding::Buffer(view) = bound.bindings.get(&register)? else { return None };
        let at = view.bytes.start + offset as usize;
        (view.format.is_none() && at + 4 <= view.bytes.end).then_some((view.resource, at, bits))
    };
    assignment.resolve(bound.shader.interface()).ok()?.into_iter().map(word).collect()
}
