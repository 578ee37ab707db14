//! Code that runs as a vertex, pixel or compute shader alike, and on either engine.

use crate::engine::{self, CutOff, Engine, Request};
use d3d11::{
    Binding, Bound, BufferView, Bytes, Call, Clear, Contents, Cull, Draw, Format, Pass, Rasterizer,
    Register, RegisterClass, ResourceId, Scene, Stage, Target, TextureDesc, TextureView, Topology,
    Viewport,
};
use interpreter::{Inputs, Interpreter, Quad, Step};
use shaders::Shader;
use std::{
    array,
    collections::BTreeMap,
    sync::{Arc, LazyLock},
};
use translator::{Dxbc, assemble};

/// The view that a kernel leaves its results in.
const RESULTS: Register = Register::new(RegisterClass::Unordered, 7);
/// The most threads in a group.
const GROUP: u32 = 64;

/// Covers the target at a depth of 0.25 and a clip w of 2, and passes on its device coordinates.
static COVER: LazyLock<Arc<Shader>> = LazyLock::new(|| {
    let text = "vs_5_0
        dcl_input_sgv v0.x, vertex_id
        dcl_output_siv o0.xyzw, position
        dcl_output o1.xy
        ieq r0.xy, v0.xxxx, l(1, 2, 0, 0)
        movc r0.xy, r0.xyxx, l(3.0), l(-1.0)
        add o0.xy, r0.xyxx, r0.xyxx
        mov o0.zw, l(0, 0, 0.5, 2.0)
        mov o1.xy, r0.xyxx
        ret";
    Arc::new(Shader::from_assembly("cover", text).expect("the listing is well formed"))
});

/// Some invocations of a piece of code, each of which finds its number in `r31.x`.
///
/// Pixels are numbered along rows of two, so that each four in turn make a quad.
#[derive(Clone)]
pub struct Kernel {
    /// The shader.
    pub dxbc: Dxbc,
    invocations: u32,
    scene: Scene<Arc<Shader>>,
    bindings: BTreeMap<Register, Binding>,
    /// `u7`, or the render target.
    output: ResourceId,
    target: Option<Format>,
}

/// Where a kernel's results go.
#[derive(Clone, Copy)]
pub enum Output {
    /// To the raw buffer `u7`, which starts as this many words of [`Kernel::UNTOUCHED`].
    Words(usize),
    /// To one black texel: a pixel shader's `o0`, or else the texture `u7`.
    Target(Format),
}

impl Kernel {
    /// What the words of `u7` hold until they are written.
    pub const UNTOUCHED: u32 = 0xCDCD_CDCD;

    /// Assembles `code`, which has its own declarations and its own `ret`.
    ///
    /// # Panics
    /// If the code is not well formed.
    pub fn new(stage: Stage, invocations: u32, output: Output, code: &str) -> Self {
        let prologue = match stage {
            Stage::Vertex => "vs_5_0
                dcl_input_sgv v0.x, vertex_id
                dcl_output_siv o0.xyzw, position
                mov o0, l(0)
                mov r31.x, v0.x"
                .to_owned(),
            Stage::Pixel => "ps_5_0
                dcl_input_ps_siv linear noperspective v0.xyzw, position
                dcl_input_ps linear v1.xy
                ftou r31.xy, v0.xyxx
                imad r31.x, r31.y, l(2), r31.x"
                .to_owned(),
            _ => format!(
                "cs_5_0
                dcl_input vThreadID.x
                dcl_thread_group {}, 1, 1
                mov r31.x, vThreadID.x",
                invocations.min(GROUP)
            ),
        };
        let (declaration, contents, target) = match output {
            Output::Words(count) => {
                ("dcl_uav_raw u7", Contents::Buffer(vec![Self::UNTOUCHED; count].into()), None)
            }
            Output::Target(format) => {
                let black =
                    Contents::Cleared(TextureDesc::flat(format, 1, 1), Clear::Color([0; 4]));
                let is_pixel = stage == Stage::Pixel;
                let typed = "dcl_uav_typed_texture2d (float,float,float,float) u7";
                (if is_pixel { "dcl_output o0.xyzw" } else { typed }, black, Some(format))
            }
        };
        let listing = format!("{prologue}\n{declaration}\n{code}");
        let bytes = assemble(&listing).unwrap_or_else(|error| panic!("{error}\n{listing}"));
        let dxbc = Dxbc::parse(&bytes).expect("an assembled shader parses");

        let (mut scene, mut bindings) = (Scene::default(), BTreeMap::new());
        let resource = scene.add("results", contents);
        let view = match output {
            Output::Words(count) => Binding::Buffer(BufferView::whole(resource, 4 * count)),
            Output::Target(format) => Binding::Texture(target_view(resource, format)),
        };
        if target.is_none() || stage != Stage::Pixel {
            bindings.insert(RESULTS, view);
        }
        Self { dxbc, invocations, scene, bindings, output: resource, target }
    }

    /// Adds a resource that is bound to no slot.
    pub fn add(&mut self, contents: Contents) -> ResourceId {
        self.scene.add("fixture", contents)
    }

    /// Fills a slot, such as `t3`.
    pub fn bind(&mut self, register: &str, binding: Binding) {
        self.bindings.insert(register.parse().expect("a register's name"), binding);
    }

    /// Binds a new buffer, typed if it has a format.
    pub fn bind_buffer(&mut self, register: &str, words: Vec<u32>, format: Option<Format>) {
        let len = 4 * words.len();
        let view = BufferView::whole(self.add(Contents::Buffer(words.into())), len);
        self.bind(register, Binding::Buffer(BufferView { format, ..view }));
    }

    /// Binds a new texture.
    pub fn bind_texture(&mut self, register: &str, desc: TextureDesc, contents: Contents) {
        let view = TextureView::whole(self.add(contents), &desc);
        self.bind(register, Binding::Texture(view));
    }

    /// The bytes of its output after a run on Vulkan, and what cut that off.
    pub fn on_vulkan(&self, engine: &Engine) -> Result<(Bytes, Option<CutOff>), engine::Error> {
        let shader = Arc::new(Shader::from_dxbc("kernel", self.dxbc.clone())?);
        let bound = Bound { stage: shader.stage(), shader, bindings: self.bindings.clone() };
        let scene = Scene { passes: vec![self.pass(bound)], ..self.scene.clone() };
        let mut readback = engine.run(&[Request::new(&scene, vec![self.output])])?.remove(0);
        Ok((readback.resources.remove(0), readback.cut_off))
    }

    fn pass(&self, bound: Bound<Arc<Shader>>) -> Pass<Arc<Shader>> {
        let [width, height] = self.size();
        let mut draw = Box::new(Draw {
            call: Call { count: 3, instances: 1, ..Call::default() },
            viewport: Viewport::covering(width, height),
            rasterizer: Rasterizer { cull: Cull::None, ..Rasterizer::default() },
            ..Draw::default()
        });
        match bound.stage {
            Stage::Vertex => {
                (draw.topology, draw.call.count) = (Topology::PointList, self.invocations);
                draw.rasterizer.discard = true;
                Pass::Draw { stages: vec![bound], draw }
            }
            Stage::Pixel => {
                draw.targets.extend(self.target.map(|format| {
                    (
                        0,
                        Target {
                            view: target_view(self.output, format),
                            blend: None,
                            write_mask: 15,
                        },
                    )
                }));
                let cover = Bound {
                    stage: Stage::Vertex,
                    shader: COVER.clone(),
                    bindings: BTreeMap::new(),
                };
                Pass::Draw { stages: vec![cover, bound], draw }
            }
            _ => {
                Pass::Dispatch { compute: bound, groups: [self.invocations.div_ceil(GROUP), 1, 1] }
            }
        }
    }

    fn size(&self) -> [u32; 2] {
        [self.invocations.min(2), self.invocations.div_ceil(2)]
    }

    /// The bytes of its output after a run on the CPU. `observe` gets each step, with the number
    /// of its invocation.
    pub fn on_cpu(
        &self,
        mut observe: impl FnMut(u32, &mut Step),
    ) -> Result<Bytes, interpreter::Error> {
        let mut interpreter = Interpreter::new(&self.dxbc)?;
        interpreter.bind(&self.scene.resources, &self.bindings)?;
        let stage = self.dxbc.program.stage;
        let together = match stage {
            Stage::Vertex => 1,
            Stage::Pixel => 4,
            _ => GROUP,
        };
        for first in (0..self.invocations).step_by(together as usize) {
            let observer = &mut |step: &mut Step| observe(first + step.lane, step);
            match stage {
                Stage::Vertex => {
                    let mut inputs = Inputs::default();
                    inputs.registers[0][0] = first;
                    interpreter.vertex(&inputs, observer)?;
                }
                Stage::Pixel => {
                    let [pixel, ..] = interpreter.quad(&self.quad(first), observer)?;
                    if let Some(format) = self.target {
                        let color = if pixel.discarded { [0; 4] } else { pixel.registers[0].bits };
                        return Ok(Bytes::build(format.block_bytes(), |to| {
                            format.encode(color, to)
                        }));
                    }
                }
                _ => interpreter.group([first / GROUP, 0, 0], observer)?,
            }
        }
        let mut written = interpreter.written();
        Ok(written.find(|it| it.resource == self.output).expect("u7 is bound").bytes().into())
    }

    /// What [`COVER`] gives the four pixels from number `first` on.
    fn quad(&self, first: u32) -> Quad {
        let numbers: [u32; 4] = array::from_fn(|pixel| first + pixel as u32);
        let [width, height] = self.size().map(|size| size as f32);
        let pixels = numbers.map(|number| {
            let [x, y] = [number % 2, number / 2].map(|corner| corner as f32 + 0.5);
            let mut inputs = Inputs::default();
            inputs.registers[0] = [x, y, 0.25, 2.0].map(f32::to_bits);
            inputs.registers[1] =
                [2.0 * x / width - 1.0, 1.0 - 2.0 * y / height, 0.0, 0.0].map(f32::to_bits);
            inputs
        });
        Quad { covered: numbers.map(|number| number < self.invocations), ..Quad::new(pixels) }
    }
}

fn target_view(resource: ResourceId, format: Format) -> TextureView {
    TextureView::whole(resource, &TextureDesc::flat(format, 1, 1))
}
