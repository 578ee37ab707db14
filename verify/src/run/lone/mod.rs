//! The values for one shader that runs alone. Everything that is not set is zero.

mod pixel;
mod resources;

use super::{Error, Focus, Job};
use crate::{
    assignment::{Assignment, Cell},
    scene,
};
use d3d11::{Bound, Call, Draw, Pass, Stage, Topology};
use shaders::{Shader, SystemValue, Varying};
use std::{array, collections::BTreeMap, sync::Arc};

/// Each instance up to the one that is asked for has to be drawn.
const MAX_INSTANCE: u32 = 0xFFFF;
/// The largest coordinate of a lone pixel or thread, whose target has to reach it.
const MAX_COORDINATE: u32 = 4095;

/// The words that are set. A later assignment wins.
struct Stated(BTreeMap<Cell, u32>);

impl Stated {
    fn component(&self, input: &Varying, component: usize) -> Option<u32> {
        self.0.get(&Cell::Input(input.semantic.clone(), component as u32)).copied()
    }

    fn input(&self, input: &Varying) -> [u32; 4] {
        array::from_fn(|component| self.component(input, component).unwrap_or(0))
    }
}

impl Job {
    /// One vertex, one pixel, or the groups of threads up to the one that is looked at.
    pub fn of_shader(shader: Shader, set: &[Assignment], mut focus: Focus) -> Result<Self, Error> {
        let mut stated = Stated(BTreeMap::new());
        for assignment in set {
            stated.0.extend(assignment.resolve(shader.interface())?);
        }
        let stage = shader.stage();
        let refuse = |problem: &str| Err(Error::Focus(problem.to_owned()));
        match (stage, focus.pixel, focus.vertex) {
            (_, _, Some(_)) => return refuse("--vertex picks among the vertices of a case"),
            (Stage::Vertex, Some(_), _) => return refuse("a vertex shader alone draws no pixel"),
            (_, Some([x, y]), _) if x.max(y) > MAX_COORDINATE => {
                return refuse(&format!("a shader alone reaches no pixel past {MAX_COORDINATE}"));
            }
            (Stage::Pixel, None, _) => focus.pixel = Some([0; 2]),
            _ => {}
        }

        let pixel = focus.pixel.unwrap_or_default();
        let (setup, bindings) =
            resources::bindings(shader.interface(), &stated, pixel).into_setup();
        let shown = setup.outputs.into_iter().flat_map(|it| {
            let counter = it.counter.map(|id| (format!("{} counter", it.name), id));
            [(it.name, it.resource)].into_iter().chain(counter)
        });
        let (scene, pass_names, shown) = (setup.scene, Vec::new(), shown.collect());
        let mut job = Self { scene, pass_names, shown, focus, lone_pixel: None };
        let bound = Bound { stage, shader: Arc::new(shader), bindings };
        let pass = match stage {
            Stage::Vertex => job.vertex_pass(bound, &stated)?,
            Stage::Pixel => job.pixel_pass(bound, &stated)?,
            Stage::Compute => {
                let [x, y] = pixel;
                let [width, height, _] = bound.shader.interface().threads.unwrap_or([1; 3]);
                let groups = [x / width.max(1) + 1, y / height.max(1) + 1, 1];
                Pass::Dispatch { compute: bound, groups }
            }
            _ => return Err(Error::NotAlone(bound.shader.name().to_owned(), stage)),
        };
        job.scene.passes.push(pass);
        Ok(job)
    }

    fn vertex_pass(
        &mut self,
        bound: Bound<Arc<Shader>>,
        stated: &Stated,
    ) -> Result<Pass<Arc<Shader>>, Error> {
        let inputs = &bound.shader.interface().inputs;
        let [vertex, instance] = [SystemValue::VertexId, SystemValue::InstanceId].map(|system| {
            inputs.iter().find(|it| it.system == Some(system)).map_or(0, |it| stated.input(it)[0])
        });
        if instance > MAX_INSTANCE || vertex == u32::MAX {
            let limits =
                format!("SV_InstanceID ends at {MAX_INSTANCE}, and SV_VertexID at 2^32 - 2");
            return Err(Error::Focus(limits));
        }
        self.focus.vertex = Some([0, instance]);

        let fetched = || inputs.iter().filter(|it| it.system.is_none());
        let attributes = fetched().map(|it| (it.semantic.clone(), it.scalar, 4));
        let record = Vec::from_iter(fetched().flat_map(|it| stated.input(it)));
        let mut stream = scene::stream(&mut self.scene, "vertices", attributes, record.into());
        // The one record serves any vertex ID.
        stream.streams.values_mut().for_each(|it| it.stride = 0);
        let call = Call { instances: instance + 1, ..Call::default() };
        let draw = scene::shaded_only(&mut self.scene, stream, vec![vertex], call);
        let draw = Draw { topology: Topology::PointList, ..draw };
        Ok(Pass::Draw { stages: vec![bound], draw: Box::new(draw) })
    }
}
