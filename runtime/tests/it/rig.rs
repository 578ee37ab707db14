//! Builds small scenes from GLSL, and runs them on one shared device.

pub use d3d11::*;
use dxparity_runtime::{Device, Job, Options};
use std::{
    collections::HashMap,
    process::Command,
    sync::{Arc, LazyLock, Mutex},
};

pub const FLOAT4: Format = Format::R32G32B32A32Float;
pub const UINT4: Format = Format::R32G32B32A32Uint;
pub const CONSTANTS: (&str, DescriptorKind) = ("cb0", DescriptorKind::UniformBuffer(16));

pub type Shader = Bound<Arc<Module>>;

pub fn options() -> Options {
    let selector = std::env::var("DXPARITY_DEVICE").ok();
    Options { selector, ..Options { validate: true, ..Options::default() } }
}

pub static DEVICE: LazyLock<Device> = LazyLock::new(|| Device::open(&options()).unwrap());

/// Binding n is the nth of `descriptors`. A vertex input at location n is the semantic `A`n.
pub fn shader(stage: Stage, descriptors: &[(&str, DescriptorKind)], source: &str) -> Shader {
    static COMPILED: LazyLock<Mutex<HashMap<String, Vec<u32>>>> = LazyLock::new(Mutex::default);
    let words = COMPILED
        .lock()
        .unwrap()
        .entry(source.into())
        .or_insert_with(|| compile(stage, source))
        .clone();
    let descriptors = descriptors.iter().zip(0..).map(|(&(register, kind), binding)| Descriptor {
        set: 0,
        binding,
        register: register.parse().unwrap(),
        count: 1,
        kind,
    });
    let types = source.split(") in ").skip(1).filter(|_| stage == Stage::Vertex);
    let attributes = types.zip(0..).map(|(declaration, location)| Attribute {
        location,
        semantic: Semantic::new("A", location),
        scalar: if declaration.starts_with('u') { Scalar::Uint } else { Scalar::Float },
    });
    let (descriptors, attributes) = (descriptors.collect(), attributes.collect());
    let module = Module { stage, words, entry: "main".into(), descriptors, attributes };
    Bound { stage, shader: Arc::new(module), bindings: Default::default() }
}

fn compile(stage: Stage, source: &str) -> Vec<u32> {
    let extension = ["vert", "tesc", "tese", "geom", "frag", "comp"][stage as usize];
    let folder = tempfile::tempdir().unwrap();
    let (input, output) =
        (folder.path().join(format!("a.{extension}")), folder.path().join("a.spv"));
    let header = "#version 460\n#extension GL_EXT_samplerless_texture_functions : enable\n";
    std::fs::write(&input, format!("{header}{source}")).unwrap();
    let mut command = Command::new("glslangValidator");
    command.args(["--target-env", "vulkan1.1", "-o"]).arg(&output).arg(&input);
    let result = command.output().expect("glslangValidator is installed");
    assert!(result.status.success(), "{}", String::from_utf8_lossy(&result.stdout));
    bytemuck::pod_collect_to_vec(&std::fs::read(output).unwrap())
}

/// One clockwise triangle over the whole viewport, at the depth in `cb0.x`.
pub fn cover() -> Shader {
    let source = "layout(binding = 0) uniform C { float z; };
        void main() {
            gl_Position = vec4(gl_VertexIndex == 2 ? 3 : -1, gl_VertexIndex == 1 ? 3 : -1, z, 1);
        }";
    shader(Stage::Vertex, &[CONSTANTS], source)
}

/// Takes clip positions from `A0`, and passes on the vertex's number.
pub fn positions() -> Shader {
    let source = "layout(location = 0) in vec4 position; layout(location = 0) out vec4 number;
        void main() { gl_Position = position; gl_PointSize = 1; number = vec4(gl_VertexIndex); }";
    shader(Stage::Vertex, &[], source)
}

/// Writes `cb0`.
pub fn paint() -> Shader {
    let source = "layout(binding = 0) uniform C { vec4 c; }; layout(location = 0) out vec4 o;
        void main() { o = c; }";
    shader(Stage::Pixel, &[CONSTANTS], source)
}

/// A pixel shader that writes `expression`.
pub fn pixel(
    descriptors: &[(&str, DescriptorKind)],
    declarations: &str,
    expression: &str,
) -> Shader {
    let main =
        format!("layout(location = 0) out vec4 o; void main() {{ o = vec4({expression}); }}");
    shader(Stage::Pixel, descriptors, &format!("{declarations} {main}"))
}

pub fn bind(mut shader: Shader, register: &str, binding: Binding) -> Shader {
    shader.bindings.insert(register.parse().unwrap(), binding);
    shader
}

pub fn bytes<T: bytemuck::Pod>(values: &[T]) -> Bytes {
    Bytes::from(bytemuck::cast_slice(values))
}

pub fn color(rgba: [f32; 4]) -> Clear {
    Clear::Color(rgba.map(f32::to_bits))
}

#[derive(Clone, Default)]
pub struct Rig {
    pub scene: Scene<Arc<Module>>,
}

impl Rig {
    pub fn buffer<T: bytemuck::Pod>(&mut self, values: &[T]) -> BufferView {
        let id = self.scene.add("data", Contents::Buffer(bytes(values)));
        BufferView::whole(id, size_of_val(values))
    }

    pub fn texture<T: bytemuck::Pod>(&mut self, desc: TextureDesc, values: &[T]) -> TextureView {
        let contents = Contents::Texture(Texture { desc, bytes: bytes(values) });
        TextureView::whole(self.scene.add("picture", contents), &desc)
    }

    pub fn cleared(&mut self, desc: TextureDesc, clear: Clear) -> TextureView {
        TextureView::whole(self.scene.add("target", Contents::Cleared(desc, clear)), &desc)
    }

    /// A target of zeros.
    pub fn target(&mut self, format: Format, width: u32, height: u32) -> TextureView {
        self.cleared(TextureDesc::flat(format, width, height), Clear::Color([0; 4]))
    }

    /// `shader` with these constants in `cb0`.
    pub fn with(&mut self, shader: Shader, constants: [f32; 4]) -> Shader {
        bind(shader, "cb0", Binding::Buffer(self.buffer(&constants)))
    }

    /// Adds a draw of three vertices over all of `target`, and returns it for changes.
    pub fn draw(&mut self, stages: impl Into<Vec<Shader>>, target: &TextureView) -> &mut Draw {
        let desc = self.desc(target);
        let [width, height, _] = desc.mip_size(target.mips.start);
        let mut draw = Draw {
            call: Call { count: 3, instances: 1, ..Call::default() },
            viewport: Viewport::covering(width, height),
            ..Draw::default()
        };
        if target.format.is_depth() {
            draw.depth = Some((target.clone(), DepthStencil::default()));
        } else {
            draw.targets.insert(0, Target { view: target.clone(), blend: None, write_mask: 15 });
        }
        self.scene.passes.push(Pass::Draw { stages: stages.into(), draw: Box::new(draw) });
        self.last()
    }

    /// Fills `target` with one colour.
    pub fn fill(&mut self, target: &TextureView, rgba: [f32; 4]) -> &mut Draw {
        let paint = self.with(paint(), rgba);
        self.draw([cover(), paint], target)
    }

    /// Draws these clip positions with [`positions`] and the stages that follow it.
    pub fn shape(
        &mut self,
        later: &[Shader],
        target: &TextureView,
        vertices: &[[f32; 4]],
    ) -> &mut Draw {
        let resource = self.buffer(vertices).resource;
        let draw = self.draw([&[positions()], later].concat(), target);
        draw.layout.push(element(0, FLOAT4, 0, 0));
        draw.streams.insert(0, Stream { resource, offset: 0, stride: 16, step_rate: None });
        draw.call.count = vertices.len() as u32;
        draw
    }

    pub fn dispatch(&mut self, compute: Shader, groups: [u32; 3]) {
        self.scene.passes.push(Pass::Dispatch { compute, groups });
    }

    pub fn last(&mut self) -> &mut Draw {
        match self.scene.passes.last_mut() {
            Some(Pass::Draw { draw, .. }) => draw,
            _ => panic!("the last pass is no draw"),
        }
    }

    pub fn try_run(&self, id: ResourceId) -> dxparity_runtime::Result<Bytes> {
        Ok(DEVICE.run(&[Job { scene: &self.scene, read: &[id] }])?.remove(0).remove(0))
    }

    /// Runs the scene, and returns one resource.
    pub fn read<T: bytemuck::Pod>(&self, id: ResourceId) -> Vec<T> {
        let bytes = self.try_run(id).unwrap_or_else(|error| panic!("{error}"));
        bytemuck::pod_collect_to_vec(&bytes)
    }

    /// The texels of the first subresource in view.
    pub fn texels(&self, view: &TextureView) -> Vec<[f32; 4]> {
        let texture =
            Texture { desc: self.desc(view), bytes: bytes(&self.read::<u8>(view.resource)) };
        let texels = texture.decode(view.layers.start, view.mips.start);
        texels.iter().map(|texel| texel.map(f32::from_bits)).collect()
    }

    /// A picture of a target: `#` where red is not zero, and a space after each row.
    pub fn picture(&self, view: &TextureView) -> String {
        let marks: Vec<_> =
            self.texels(view).iter().map(|it| if it[0] == 0.0 { '.' } else { '#' }).collect();
        let rows = marks.chunks(self.desc(view).size[0] as usize).map(String::from_iter);
        rows.collect::<Vec<_>>().join(" ")
    }

    fn desc(&self, view: &TextureView) -> TextureDesc {
        self.scene.resources[view.resource.0].contents.desc().unwrap()
    }
}

pub fn element(index: u32, format: Format, slot: u32, offset: u32) -> InputElement {
    InputElement { semantic: Semantic::new("A", index), format, slot, offset }
}

/// The clip position of a point given in the pixels of a 4×4 target.
pub fn at(x: f32, y: f32) -> [f32; 4] {
    [x / 2.0 - 1.0, 1.0 - y / 2.0, 0.5, 1.0]
}

pub fn white() -> Shader {
    pixel(&[], "", "1")
}

#[track_caller]
pub fn assert_near(found: &[f32], expected: &[f32], tolerance: f32) {
    let near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(near && found.len() == expected.len(), "{found:?} is not {expected:?}");
}
