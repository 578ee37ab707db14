//! Trials that are each one instance record go through the vertex stage together, in one draw.
//!
//! That settles their vertex outputs, and shows which of them draw nothing. The others get their
//! setups by slicing the packed buffers, which is much cheaper than resolving the case again.

use super::{
    Effort, Error, Sweeper,
    examine::Scale,
    look::{has_nan, is_position},
    reduce::drop_pixels,
    screen::{Gap, differing, first_gap, loosen},
    space::{Point, TrialSet},
};
use crate::{
    engine::Span,
    judge::{self, Observed, Ruling, Trial},
};
use casefile::{Setup, Side};
use d3d11::{
    Binding, Bytes, Call, Contents, Draw, Pass, RegisterClass, ResourceId, Scene, Stage, Topology,
};
use shaders::{Shader, SystemValue};
use std::sync::Arc;

/// One side of many trials.
pub struct Packed {
    /// One of the trials, without vertex outputs.
    template: Setup,
    /// The buffers that differ among the trials, with a record for each.
    streams: Vec<(ResourceId, Bytes)>,
    vertices: Observed,
    /// Whether trials are the columns of the vertex planes, and not their rows.
    transposed: bool,
    /// For each trial, whether any vertex has a position.
    pub survives: Vec<bool>,
}

impl Sweeper<'_> {
    /// Each of `sides`, of which the original is the first, or `None` if any does not pack.
    pub(super) fn pack(
        &self,
        source: &TrialSet,
        sides: &[Side],
    ) -> Result<Option<Vec<Packed>>, Error> {
        let (count, mut point, mut records) = (source.count(), Point::new(), Vec::new());
        for trial in 0..count {
            self.space.fill(&mut point, source, trial);
            records.extend_from_slice(&point[0]);
        }
        let (last, all) = (self.space.overrides(&point), self.space.overrides(&vec![records]));
        let mut parts = Vec::new();
        for &side in sides {
            let mut one = self.setup(side, &last, Scale::Swept)?;
            loosen(&mut one);
            let all = self.setup(side, &all, Scale::Swept).ok();
            let Some(streams) = all.and_then(|all| streams(&one, &all, count)) else {
                return Ok(None);
            };
            parts.push((one, streams));
        }
        let span = |setup: &Setup| instanced(setup).map(|draw| Span::of(&setup.scene, draw));
        let Some(common) =
            span(&parts[0].0).filter(|span| span.records() * count as u64 <= MAX_VERTICES)
        else {
            return Ok(None);
        };
        if !parts.iter().all(|(one, _)| span(one).as_ref() == Some(&common)) {
            return Ok(None);
        }
        let transposed = !parts.iter().any(|(one, _)| reads(one, SystemValue::VertexId));
        let draws = parts
            .iter()
            .map(|(one, streams)| vertex_pass(one, streams, count, transposed.then_some(&common)));
        let observed = judge::observe(self.engine, draws, &judge::Options::default())?;
        if observed.iter().any(|it| it.cut_off.is_some()) {
            return Ok(None);
        }
        let sides = parts.into_iter().zip(observed).map(|((mut template, streams), vertices)| {
            (template.vertex_outputs, template.files) = (None, Vec::new());
            let mut packed =
                Packed { template, streams, vertices, transposed, survives: vec![false; count] };
            packed.find_survivors();
            packed
        });
        Ok(Some(sides.collect()))
    }

    /// The setup of one packed trial, unless the vertex stage has settled it.
    pub(super) fn unpack(&self, packed: &Packed, trial: usize) -> Option<Setup> {
        (packed.survives[trial] && self.effort != Effort::Vertices).then(|| {
            let mut setup = packed.template.clone();
            for (id, records) in &packed.streams {
                let stride = records.len() / packed.survives.len();
                setup.scene.resources[id.0].contents =
                    Contents::Buffer(records[trial * stride..][..stride].into());
            }
            setup
        })
    }
}

/// The most vertices in one packed draw.
const MAX_VERTICES: u64 = 1 << 18;

impl Packed {
    /// For each trial, how far a port's vertex outputs are from this side's.
    pub fn gaps(&self, port: &Self) -> Vec<Gap> {
        let trial = Trial { original: &self.vertices, port: &port.vertices };
        let ruling = Ruling::uncounted(&trial, &judge::Options::default());
        let mut gaps = vec![first_gap(&ruling); self.survives.len()];
        for output in differing(&ruling) {
            let (comparison, width) = (output.comparison(), output.original.width as usize);
            // Counting is much quicker than finding, and there is seldom anything to find.
            if !comparison.statistics().is_within_tolerance() {
                for (texel, _) in comparison.over_tolerance() {
                    gaps[if self.transposed { texel % width } else { texel / width }] =
                        Gap::Suspect;
                }
            }
        }
        gaps
    }

    fn find_survivors(&mut self) {
        let Some(plane) = self.vertices.planes.iter().find(|it| is_position(it)) else {
            return self.survives.fill(true);
        };
        for (row, positions) in plane.texels().chunks(plane.width.max(1) as usize).enumerate() {
            for (column, position) in positions.iter().enumerate() {
                self.survives[if self.transposed { column } else { row }] |= !has_nan(position);
            }
        }
    }
}

/// The draw of a setup that is one instance, whose vertex stage feeds the rasteriser and no more.
pub fn instanced(setup: &Setup) -> Option<&Draw> {
    let [Pass::Draw { stages, draw }] = &setup.scene.passes[..] else { return None };
    let is_plain = stages.iter().all(|bound| {
        matches!(bound.stage, Stage::Vertex | Stage::Pixel)
            && bound.bindings.keys().all(|register| register.class != RegisterClass::Unordered)
    });
    let has_instance_data = draw.streams.values().any(|stream| stream.step_rate.is_some());
    let is_one = (draw.call.instances, draw.call.first_instance) == (1, 0);
    (is_plain && is_one && has_instance_data && !reads(setup, SystemValue::InstanceId))
        .then_some(draw)
}

fn reads(setup: &Setup, value: SystemValue) -> bool {
    let mut stages = setup.scene.stages();
    stages.any(|it| it.shader.interface().inputs.iter().any(|input| input.system == Some(value)))
}

/// Whether two scenes have the same passes, but for their instance counts.
pub fn same_passes(a: &Scene<Arc<Shader>>, b: &Scene<Arc<Shader>>) -> bool {
    let [a, b] = [a, b].map(|scene| {
        let Ok(mut scene) =
            scene.try_map(|_, it| Ok::<_, std::convert::Infallible>(Arc::as_ptr(&it.shader)));
        for pass in &mut scene.passes {
            if let Pass::Draw { draw, .. } = pass {
                draw.call.instances = 1;
            }
        }
        scene.passes
    });
    a == b
}

/// The buffers in which `all` of the trials differ from the last `one`, if each is per-instance data
/// with a record for each trial, and nothing else differs.
fn streams(one: &Setup, all: &Setup, count: usize) -> Option<Vec<(ResourceId, Bytes)>> {
    let draw = instanced(one).filter(|_| same_passes(&one.scene, &all.scene))?;
    let bindings = || one.scene.passes[0].stages().iter().flat_map(|bound| bound.bindings.values());
    let pairs = one.scene.resources.iter().zip(&all.scene.resources).enumerate();
    let differing = pairs.filter(|(_, (one, all))| one != all).map(|(index, (one, all))| {
        let (Contents::Buffer(record), Contents::Buffer(records)) = (&one.contents, &all.contents)
        else {
            return None;
        };
        let id = ResourceId(index);
        let mut uses = draw.streams.values().filter(|stream| stream.resource == id);
        let is_only_fetched = uses
            .all(|it| it.step_rate.is_some() && it.stride as usize == record.len())
            && draw.indices.is_none_or(|it| it.resource != id)
            && !bindings().any(|it| matches!(it, Binding::Buffer(view) if view.resource == id));
        let is_packed = records.len() == record.len() * count && records.ends_with(record);
        (is_only_fetched && is_packed).then(|| (id, records.clone()))
    });
    differing.collect()
}

/// One draw of every trial's vertices. Software drivers are slow to start an instance, so given the
/// span of its vertices, the draw swaps vertices with instances.
fn vertex_pass(
    one: &Setup,
    streams: &[(ResourceId, Bytes)],
    count: usize,
    span: Option<&Span>,
) -> Setup {
    let mut setup = one.clone();
    drop_pixels(&mut setup);
    // Positions are needed even where no output is compared.
    let mut stages = one.scene.passes[0].stages().iter();
    let outputs = stages.next().into_iter().flat_map(|it| &it.shader.interface().outputs);
    let ignore = outputs.map(|it| it.semantic.clone()).collect();
    let tolerance = Some(casefile::Tolerance::default());
    setup.vertex_outputs.get_or_insert(casefile::VertexOutputs { tolerance, ignore });
    for (id, records) in streams {
        setup.scene.resources[id.0].contents = Contents::Buffer(records.clone());
    }
    let Some(Pass::Draw { draw, .. }) = setup.scene.passes.first_mut() else { return setup };
    for stream in draw.streams.values_mut() {
        let is_instanced = stream.step_rate.is_some();
        if is_instanced && !streams.iter().any(|(id, _)| *id == stream.resource) {
            stream.stride = 0;
        }
        stream.step_rate = (is_instanced != span.is_some()).then_some(1);
    }
    draw.call.instances = count as u32;
    if let Some(span) = span {
        let (instances, first_instance) = (span.vertices, span.first[0]);
        draw.call = Call { count: count as u32, instances, first_instance, ..Call::default() };
        (draw.indices, draw.topology) = (None, Topology::PointList);
    }
    setup
}
