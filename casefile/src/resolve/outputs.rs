//! What is read back, and how it is compared. It is the same for every side, and no port can take
//! anything from it.

use super::{Scope, WholeRun, stages::Stages, views::resource_of};
use crate::{
    Channels, Output, Overrides, Reference, Result, Tolerance, VertexOutputs,
    document::{Key, Text},
    formula::Formula,
    limits,
    plan::{Plan, runs::matching},
    syntax::{self, COUNTER, Case, Compare, Measure, NOTHING},
};
use d3d11::{RegisterClass, ResourceId, TextureDesc};
use std::collections::BTreeSet;

/// An output that has no place in a scene yet.
pub struct Wanted {
    pub resource: Text,
    pub frame: usize,
    pub output: Output,
}

pub fn frames(case: &Case, scope: &Scope) -> Result<usize> {
    match (scope.size_or(&case.frames, 1)?, &case.frames) {
        (frames, Some(formula)) if !(1..=limits::FRAMES).contains(&frames) => {
            Err(formula.error(format!("`frames` is from 1 to {}", limits::FRAMES)))
        }
        (frames, _) => Ok(frames),
    }
}

fn output_name(resource: &str, frame: usize, frames: usize) -> String {
    if frame + 1 == frames { resource.to_owned() } else { format!("{resource}@{frame}") }
}

fn listed_frames(scope: &Scope, formula: &Formula, frames: usize) -> Result<Vec<usize>> {
    match scope.whole_list::<usize>(formula)? {
        list if !list.is_empty() && list.iter().all(|&frame| frame < frames) => Ok(list),
        _ => Err(formula.error(format!("the frames of this case are 0 to {}", frames - 1))),
    }
}

fn frame_of(scope: &Scope, table: &Measure, frames: usize) -> Result<usize> {
    let Some(formula) = &table.frame else { return Ok(frames - 1) };
    scope.wholes::<usize, 1>(formula)?;
    Ok(listed_frames(scope, formula, frames)?[0])
}

/// The frame that a measurement is about.
pub fn measured_frame(case: &Case, original: &Scope, table: &Measure) -> Result<usize> {
    frame_of(original, table, frames(case, original)?)
}

/// The resource that a measurement reads, and the name of its output.
pub fn measured_output(case: &Case, original: &Scope, table: &Measure) -> Result<(Text, String)> {
    let resource = measured_resource(table, &written(&Stages::load(original, None)?)?)?;
    let frames = frames(case, original)?;
    let name = output_name(&resource, frame_of(original, table, frames)?, frames);
    Ok((resource, name))
}

fn measured_resource(table: &Measure, written: &[Text]) -> Result<Text> {
    table
        .of
        .as_ref()
        .or(written.first())
        .cloned()
        .ok_or_else(|| table.node.error("this measurement needs `of`"))
}

/// The resources that a side may write, in order.
fn written(stages: &Stages) -> Result<Vec<Text>> {
    let mut names = Vec::new();
    for ((_, pass), staged) in stages.plan.passes.iter().zip(&stages.passes) {
        let depth = pass.depth.iter().filter(|depth| is_written(depth));
        let slots = staged.iter().flat_map(|staged| &staged.slots);
        let unordered = slots
            .filter(|(register, _)| register.class == RegisterClass::Unordered)
            .map(|(_, view)| *view);
        for view in
            pass.targets.iter().map(|it| &it.view).chain(depth.map(|it| &it.view)).chain(unordered)
        {
            names.push(resource_of(view)?.clone());
        }
        names.extend(pass.copy.iter().map(|copy| copy.to.clone()));
    }
    let is_resource = |name: &Text| {
        stages.plan.resources.definition(name).is_some()
            || (&**name != NOTHING && !name.ends_with(COUNTER))
    };
    Ok(distinct(names.into_iter().filter(is_resource)))
}

fn is_written(depth: &syntax::Depth) -> bool {
    depth.write != Some(false) || depth.stencil.is_some()
}

/// The depth buffers that the original only tests against, and that some port writes.
fn spoilt_depth(run: &WholeRun, original: &Plan) -> Vec<Text> {
    let buffers = |plan: &Plan, written: bool| -> Vec<Text> {
        let tables = plan.passes.iter().flat_map(|(_, pass)| &pass.depth);
        tables
            .filter(|it| is_written(it) == written)
            .flat_map(|it| it.view.resource.clone())
            .collect()
    };
    let mut tested = buffers(original, false);
    tested.retain(|name| {
        (run.ports)().iter().any(|plan| buffers(plan, true).iter().any(|own| **own == **name))
    });
    tested
}

fn distinct(names: impl Iterator<Item = Text>) -> Vec<Text> {
    let mut seen = BTreeSet::new();
    names.filter(|name| seen.insert(name.to_string())).collect()
}

/// The outputs of a run, given the original's scope and stages.
pub fn wanted(run: &WholeRun, scope: &Scope, stages: &Stages) -> Result<Vec<Wanted>> {
    let case = run.case;
    let (frames, written) = (frames(case, scope)?, written(stages)?);
    let mut wanted = Vec::new();
    let named = written.iter().chain(case.compare.names()).cloned();
    for resource in distinct(named.chain(spoilt_depth(run, stages.plan))) {
        let table = case.compare.find(&resource);
        if table.is_some_and(|table| table.skip == Some(true)) {
            scope.resource(&resource)?;
            continue;
        }
        let chosen: BTreeSet<_> = match table.and_then(|table| table.frames.as_ref()) {
            None => [frames - 1].into(),
            Some(all) if all.text() == Some("all") => (0..frames).collect(),
            Some(list) => {
                listed_frames(scope, &Formula::read(list)?, frames)?.into_iter().collect()
            }
        };
        let image = table.and_then(|table| table.reference.as_ref());
        if let Some(image) = image.filter(|_| !chosen.contains(&(frames - 1))) {
            return Err(image
                .file
                .error("a reference shows the last frame, so `frames` must list it"));
        }
        for frame in chosen {
            let mut output = compared(case, scope, &resource, table)?;
            output.name = output_name(&resource, frame, frames);
            if let Some(image) = image.filter(|_| frame + 1 == frames) {
                output.reference = reference(run, scope, &resource, image)?;
            }
            wanted.push(Wanted { resource: resource.clone(), frame, output });
        }
    }
    for &table in &run.readers {
        let (resource, frame) =
            (measured_resource(table, &written)?, frame_of(scope, table, frames)?);
        let name = output_name(&resource, frame, frames);
        if wanted.iter().all(|wanted| wanted.output.name != name) {
            let output =
                Output { name, compared: false, ..compared(case, scope, &resource, None)? };
            wanted.push(Wanted { resource, frame, output });
        }
    }
    Ok(wanted)
}

fn compared(
    case: &Case,
    scope: &Scope,
    resource: &Text,
    table: Option<&Compare>,
) -> Result<Output> {
    let all = table.and_then(|table| table.tolerance.as_ref()).or(case.tolerance.as_ref());
    let has_counter =
        scope.plan.resources.buffers.find(resource).is_some_and(|buffer| buffer.counter.is_some());
    Ok(Output {
        name: resource.to_string(),
        resource: ResourceId(0),
        compared: true,
        channels: table.and_then(|table| table.channels).unwrap_or(Channels::ALL),
        tolerance: tolerance(scope, table.and_then(|table| table.rgb.as_ref()).or(all))?,
        alpha_tolerance: tolerance(scope, table.and_then(|table| table.alpha.as_ref()).or(all))?,
        ordered: table.and_then(|table| table.ordered).unwrap_or(!has_counter),
        counter: None,
        reference: None,
    })
}

fn reference(
    run: &WholeRun,
    scope: &Scope,
    resource: &Text,
    table: &syntax::Reference,
) -> Result<Option<Reference>> {
    // An image shows the stated inputs, and no others.
    let is_varied = run.case.focus.is_some() || *scope.overrides != Overrides::default();
    if is_varied || !matching(run.runs, &table.runs)?.contains(&run.index) {
        return Ok(None);
    }
    let (texture, file) = scope.image(&table.file, &table.pin)?;
    let [own, image] = [scope.resource(resource)?.texture(resource)?.0, texture.desc].map(extent);
    if own != image {
        let name = &table.file;
        return Err(name.error(format!("{name} has {image}, but `{resource}` has {own}")));
    }
    Ok(Some(Reference { file, texture, tolerance: tolerance(scope, table.tolerance.as_ref())? }))
}

/// What two textures must share to be compared. Samples lie side by side.
fn extent(desc: TextureDesc) -> String {
    let TextureDesc { size: [width, height, depth], samples, layers, mips, .. } = desc;
    format!("{}×{height}×{depth} samples in {layers} layer(s) and {mips} mip(s)", width * samples)
}

fn tolerance(scope: &Scope, table: Option<&syntax::Tolerance>) -> Result<Option<Tolerance>> {
    let Some(table) = table else { return Ok(None) };
    let limit = |formula: &Option<Formula>| match formula {
        None => Ok(0.0),
        Some(formula) => match scope.reals(formula)?[..] {
            [limit] if limit >= 0.0 && limit.is_finite() => Ok(limit),
            _ => Err(formula.error("a tolerance is one finite number, and not negative".into())),
        },
    };
    Ok(Some(Tolerance {
        absolute: limit(&table.absolute)?,
        relative: limit(&table.relative)?,
        ulps: scope.whole_or(&table.ulps, 0)?,
    }))
}

pub fn vertex_outputs(case: &Case, scope: &Scope) -> Result<Option<VertexOutputs>> {
    match &case.vertex_outputs {
        None => Ok(Some(VertexOutputs::default())),
        Some(table) if table.skip == Some(true) => Ok(None),
        Some(table) => Ok(Some(VertexOutputs {
            tolerance: tolerance(scope, table.tolerance.as_ref())?,
            ignore: table
                .ignore
                .iter()
                .map(|name| name.parse().map_err(|error| name.error(error)))
                .collect::<Result<_>>()?,
        })),
    }
}
