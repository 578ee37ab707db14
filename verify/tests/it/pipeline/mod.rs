//! What lifted shaders do that the interpreter cannot witness: the stages between vertex and pixel,
//! system values, and slots chosen at run time. Each expected value follows from Direct3D's rules.

mod geometry;
mod pixels;
mod slots;
mod tessellation;

use d3d11::*;
use runtime::Job;
use shaders::{Shader, lower_with};
use std::sync::Arc;

const SIDE: u32 = 4;

/// A clockwise triangle over the whole target, with `w` 2. `o1.xy` runs from 0 to 1 across it.
const COVER: &str = "vs_5_0
    dcl_input_sgv v0.x, vertex_id
    dcl_output_siv o0.xyzw, position
    dcl_output o1.xy
    ieq r0.xy, v0.xxxx, l(1, 2, 0, 0)
    and r0.xy, r0.xyxx, l(2.0, 2.0, 0, 0)
    mov o1.xy, r0.xyxx
    mad o0.xyzw, r0.xyxx, l(4.0, -4.0, 0.0, 0.0), l(-2.0, 2.0, 1.0, 2.0)
    ret";

/// Writes `v1`.
const SHOW: &str = "ps_5_0
    dcl_input_ps linear v1.xyzw
    dcl_output o0.xyzw
    mov o0.xyzw, v1.xyzw
    ret";

/// One draw of three vertices into a float target that starts at -1.
struct Rig {
    scene: Scene<Arc<Shader>>,
    stages: Vec<Bound<Arc<Shader>>>,
    draw: Draw,
    /// Whether denormals are flushed as in a check, and not as in a module that `lift` writes.
    inline_flushes: bool,
}

impl Rig {
    fn new(listings: &[&str]) -> Self {
        Self::with_target(listings, TextureDesc::flat(Format::R32G32B32A32Float, SIDE, SIDE))
    }

    fn with_target(listings: &[&str], desc: TextureDesc) -> Self {
        let bound = |listing: &&str| {
            let shader =
                Shader::from_assembly("test", listing).unwrap_or_else(|error| panic!("{error}"));
            Bound { stage: shader.stage(), shader: Arc::new(shader), bindings: Default::default() }
        };
        let mut scene = Scene::default();
        let target =
            scene.add("target", Contents::Cleared(desc, Clear::Color([(-1f32).to_bits(); 4])));
        let view = TextureView::whole(target, &desc);
        let draw = Draw {
            call: Call { count: 3, instances: 1, ..Call::default() },
            viewport: Viewport::covering(SIDE, SIDE),
            targets: [(0, Target { view, blend: None, write_mask: 15 })].into(),
            ..Draw::default()
        };
        Self { scene, stages: listings.iter().map(bound).collect(), draw, inline_flushes: false }
    }

    /// Binds a slot of every stage.
    fn bind(&mut self, register: &str, binding: Binding) {
        for stage in &mut self.stages {
            stage.bindings.insert(register.parse().unwrap(), binding.clone());
        }
    }

    fn buffer<T: bytemuck::Pod>(&mut self, register: &str, values: &[T]) -> ResourceId {
        let id =
            self.scene.add(register, Contents::Buffer(Bytes::from(bytemuck::cast_slice(values))));
        self.bind(register, Binding::Buffer(BufferView::whole(id, size_of_val(values))));
        id
    }

    fn texture<T: bytemuck::Pod>(&mut self, register: &str, desc: TextureDesc, values: &[T]) {
        let bytes = Bytes::from(bytemuck::cast_slice(values));
        let id = self.scene.add(register, Contents::Texture(Texture { desc, bytes }));
        self.bind(register, Binding::Texture(TextureView::whole(id, &desc)));
    }

    /// Runs the draw, and returns a resource.
    fn read<T: bytemuck::Pod>(&self, id: ResourceId) -> Vec<T> {
        let mut scene = self.scene.clone();
        scene
            .passes
            .push(Pass::Draw { stages: self.stages.clone(), draw: Box::new(self.draw.clone()) });
        let scene = lower_with(&scene, |it| it.inline_flushes = self.inline_flushes)
            .unwrap_or_else(|error| panic!("{error}"));
        let results = crate::ENGINE.device().run(&[Job { scene: &scene, read: &[id] }]);
        bytemuck::pod_collect_to_vec(&results.unwrap_or_else(|error| panic!("{error}"))[0][0])
    }

    fn pixels(&self) -> Vec<[f32; 4]> {
        self.read(ResourceId(0))
    }

    /// One channel of the top row.
    fn row(&self, channel: usize) -> Vec<f32> {
        self.pixels()[..SIDE as usize].iter().map(|pixel| pixel[channel]).collect()
    }
}

#[track_caller]
fn assert_near(found: &[f32], expected: &[f32]) {
    let near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4);
    assert!(near && found.len() == expected.len(), "{found:?} is not {expected:?}");
}
