//! The geometry, targets and state of a drafted pass.

use super::{Drafter, stand_ins::number};
use crate::{
    Result,
    document::word_for,
    write::{Keys, inline, key, list, quote},
};
use d3d11::{Format, Scalar, Stage, Topology};
use shaders::{Shader, SystemValue, Varying};
use translator::{Declaration, InputPrimitive};

const TARGET_SIZE: [u32; 2] = [256, 256];
/// The side of the square of threads that a dispatch covers, which is that of a stand-in texture.
const THREADS: u32 = 64;
/// A strip of two triangles, then further points for primitives that need more.
const CORNERS: [[f64; 2]; 6] =
    [[-0.9, -0.9], [-0.9, 0.9], [0.9, -0.9], [0.9, 0.9], [0.2, -0.5], [-0.4, 0.3]];

impl Drafter<'_> {
    /// The keys of the pass that runs these shaders, which are in pipeline order.
    pub(super) fn pass(&mut self, shaders: &[Shader]) -> Result<Keys> {
        if let Some(threads) =
            shaders[0].interface().threads.filter(|_| shaders[0].stage() == Stage::Compute)
        {
            let groups = self.dump.and_then(|dump| dump.groups()).unwrap_or_else(|| {
                self.assume("the number of thread groups is a guess");
                [
                    THREADS.div_ceil(threads[0].max(1)),
                    if threads[1] > 1 { THREADS.div_ceil(threads[1]) } else { 1 },
                    1,
                ]
            });
            return Ok(Keys::default().with("dispatch", list(groups)));
        }
        let keys = match self.captured_geometry(&shaders[0])? {
            Some(keys) => keys,
            None => self.geometry(shaders),
        };
        if shaders.len() == 1 {
            self.assume("there is no pixel shader, so only vertex outputs are compared");
            return Ok(keys
                .with("viewport.size", list(TARGET_SIZE))
                .with("rasterizer.discard", true));
        }
        self.assume("nothing is blended, culled or tested against depth, and the viewport covers the target");
        Ok(self.targets(keys, shaders).with("rasterizer.cull", quote("none")))
    }

    fn geometry(&mut self, shaders: &[Shader]) -> Keys {
        let (topology, vertices) = primitive(shaders);
        let vertex_shader = &shaders[0];
        let inputs: Vec<_> =
            vertex_shader.interface().inputs.iter().filter(|input| input.is_user()).collect();
        if vertex_shader.source().is_none() {
            self.assume(
                "there is no vertex shader, so a generated one passes the vertices through",
            );
        }
        if inputs.is_empty() {
            self.assume(format!("{vertices} vertices are drawn"));
            return Keys::default()
                .with_some("topology", word_for(topology).map(quote))
                .with("draw.count", vertices);
        }
        let name = self.start("buffers", "vertices");
        for input in &inputs {
            let width = if input.width() == 1 { String::new() } else { input.width().to_string() };
            let field = input.name.clone().unwrap_or_else(|| input.semantic.to_string());
            self.resources
                .set(format!("fields.{}", key(&field)), quote(format!("{}{width}", input.scalar)));
        }
        let is_position = |input: &Varying| {
            let name = input.name.as_deref().unwrap_or(input.semantic.name());
            input.semantic.index() == 0 && name.to_ascii_uppercase().contains("POS")
        };
        let row = |vertex: usize| {
            let [x, y] = CORNERS[vertex % CORNERS.len()];
            let field = |(index, input): (usize, &&Varying)| {
                let lane = |lane: usize| match number(
                    input.scalar == Scalar::Float,
                    [vertex, index, lane],
                ) {
                    _ if input.scalar == Scalar::Float && is_position(input) => {
                        [x, y, 0.5, 1.0][lane]
                    }
                    number if input.scalar == Scalar::Float => {
                        ((number - 0.25) * 2000.0).round() / 1000.0
                    }
                    number => number,
                };
                list((0..input.width() as usize).map(lane))
            };
            format!("    {},\n", list(inputs.iter().enumerate().map(field)))
        };
        self.resources.set("rows", format!("[\n{}]", (0..vertices).map(row).collect::<String>()));
        self.stand_ins.push(name.clone());
        Keys::default()
            .with("vertex_buffers", list([quote(name)]))
            .with_some("topology", word_for(topology).map(quote))
    }

    fn targets(&mut self, mut keys: Keys, shaders: &[Shader]) -> Keys {
        let size = list(self.dump.and_then(|dump| dump.target_size()).unwrap_or(TARGET_SIZE));
        let pixel_shader = shaders.iter().filter(|shader| shader.stage() == Stage::Pixel);
        let outputs: Vec<_> = pixel_shader.flat_map(|shader| &shader.interface().outputs).collect();
        let mut targets = Vec::new();
        for output in outputs.iter().filter(|output| output.system == Some(SystemValue::Target)) {
            let slot = output.location.unwrap_or_default();
            let name = self.start("textures", &format!("target{slot}"));
            self.resources
                .set("format", quote(Format::of_words(output.scalar, 4)))
                .set("size", &size);
            let view = Keys::default().with("resource", quote(name));
            targets.push(view.unless("slot", slot as usize, targets.len(), |slot| slot).short());
            self.assume("targets have 32 bits for each channel, which hides no difference, and start as zero");
        }
        if targets.is_empty()
            || outputs.iter().any(|output| output.system == Some(SystemValue::Depth))
        {
            let name = self.start("textures", "depth");
            self.resources.set("format", quote("D32_FLOAT")).set("size", &size);
            keys =
                keys.with("depth", inline([("resource", quote(name)), ("test", quote("always"))]));
        }
        keys.with("targets", list(targets))
    }
}

/// The topology that the stage after the vertex shader takes, and enough vertices for it.
fn primitive(shaders: &[Shader]) -> (Topology, usize) {
    let programs = shaders.iter().filter_map(Shader::dxbc).map(|dxbc| &dxbc.program);
    let declared = programs.flat_map(|program| program.declarations()).find_map(|declaration| {
        match *declaration {
            Declaration::InputControlPoints(points) => {
                Some(InputPrimitive::Patch(points.clamp(1, 32) as u8))
            }
            Declaration::InputPrimitive(primitive) => Some(primitive),
            _ => None,
        }
    });
    match declared.unwrap_or(InputPrimitive::Triangle) {
        InputPrimitive::Point => (Topology::PointList, 6),
        InputPrimitive::Line => (Topology::LineStrip, 6),
        InputPrimitive::Triangle => (Topology::TriangleStrip, 4),
        InputPrimitive::LineAdjacency => (Topology::LineStripAdj, 6),
        InputPrimitive::TriangleAdjacency => (Topology::TriangleListAdj, 6),
        InputPrimitive::Patch(points) => (Topology::PatchList(points), points.into()),
    }
}
