//! Vulkan copies no single samples to or from a buffer, so small shaders move them.

use super::{
    Executor,
    command::{Action, Drawing},
    descriptors::Element,
    image::Image,
    texels::Pending,
};
use crate::{
    Result, format,
    pipeline::{Attachment, Fixed, PipelineKey},
    plan::{ViewKey, rectangle},
    shader::Shader,
    vulkan::{Feature, Slice},
};
use ash::vk::ImageAspectFlags as Aspect;
use d3d11::{
    Call, Comparison, Cull, DepthStencil, Descriptor, DescriptorKind, Draw, Format, Module,
    Rasterizer, Register, RegisterClass, Scalar, Shape, Stage, Stencil, StencilFace, StencilOp,
    Texel, Texture, TextureDesc, Viewport,
};
use std::sync::Arc;

impl Executor {
    pub(super) fn fill_samples(&mut self, image: &Image, texture: &Texture) -> Result<()> {
        let TextureDesc { format, size: [width, height, _], samples, .. } = image.desc;
        let physical = &self.shared.context.physical;
        physical.require(Feature::SampleRateShading, "a multisampled texture with contents")?;
        let draw = Draw {
            call: Call { count: 3, instances: 1, ..Call::default() },
            viewport: Viewport::covering(width, height),
            rasterizer: Rasterizer { cull: Cull::None, ..Rasterizer::default() },
            ..Draw::default()
        };
        let mut fixed = Fixed::new(physical, &draw)?;
        fixed.samples = samples;
        let entry = if format.is_depth() { "put_depth" } else { "put_color" };
        let shaders = vec![
            self.helper(Stage::Vertex, "cover", Scalar::Float)?,
            self.helper(Stage::Pixel, entry, format.scalar())?,
        ];
        self.clear(image, [0; 4]);
        for layer in 0..image.desc.layers {
            let texels = texture.decode(layer, 0);
            let given = self.input.write(bytemuck::cast_slice(&texels), size_of_val(&*texels))?;
            let view = image.view(&layer_view(layer, format::aspects(format)))?;
            // Not every device lets a shader write stencil, so each bit takes a draw of its own.
            let bits = (0..8).map(|bit| 1 << bit).filter(|_| format.has_stencil());
            for bit in [0].into_iter().chain(bits) {
                let mut drawing = Drawing::new(&draw, rectangle([0, 0, width, height]), 1);
                if format.is_depth() {
                    drawing.depth = view;
                    fixed.depth = Some((format, setting(bit)));
                } else {
                    drawing.targets = vec![view];
                    fixed.targets = vec![Some(Attachment { format, blend: None, write_mask: 15 })];
                }
                let elements = [self.constants(&image.desc, bit)?, buffer(given)];
                let key = PipelineKey { shaders: shaders.clone(), fixed: Some(fixed.clone()) };
                self.recorder.barrier();
                self.bind(&key, &elements, Action::Draw(drawing))?.record(&self.recorder);
            }
        }
        Ok(())
    }

    pub(super) fn fetch_samples(&mut self, image: &Image, format: Format) -> Result<Pending> {
        let TextureDesc { format: held, size: [width, height, _], samples, .. } = image.desc;
        let first = if held.is_depth() { Aspect::DEPTH } else { Aspect::COLOR };
        let planes =
            [("take", held.scalar(), first), ("take_stencil", Scalar::Uint, Aspect::STENCIL)];
        let count = image.desc.layer_bytes() / held.block_bytes();
        let mut slices = Vec::new();
        for layer in 0..image.desc.layers {
            let taken = self.output.reserve(count * size_of::<Texel>())?;
            for &(entry, scalar, aspect) in &planes[..1 + usize::from(held.has_stencil())] {
                let view =
                    Element { view: image.view(&layer_view(layer, aspect))?, ..Element::default() };
                let elements = [self.constants(&image.desc, 0)?, buffer(taken), view];
                let shaders = vec![self.helper(Stage::Compute, entry, scalar)?];
                let action = Action::Dispatch([width.div_ceil(8), height.div_ceil(8), samples]);
                self.bind(&PipelineKey { shaders, fixed: None }, &elements, action)?
                    .record(&self.recorder);
                self.recorder.barrier();
            }
            slices.push(taken);
        }
        Ok(Pending { format, stored: Format::of_words(held.scalar(), 4), slices })
    }

    fn constants(&mut self, desc: &TextureDesc, bit: u8) -> Result<Element> {
        let words = [desc.size[0], desc.size[1], desc.samples, bit.into()];
        self.input.write(bytemuck::cast_slice(&words), size_of_val(&words)).map(buffer)
    }

    fn helper(&mut self, stage: Stage, entry: &'static str, scalar: Scalar) -> Result<Arc<Shader>> {
        let module =
            self.helpers.get((entry, scalar), |_| Ok(Arc::new(compile(stage, entry, scalar))))?;
        self.shared.shaders.get(&self.shared.context.physical, module)
    }
}

fn buffer(slice: Slice) -> Element {
    Element { buffer: Some((slice, None)), ..Element::default() }
}

fn layer_view(layer: u32, aspect: Aspect) -> ViewKey {
    let (shape, layers) = (Shape::D2Multisampled, layer..layer + 1);
    ViewKey { shape, mips: 0..1, layers, aspect, channels: [true; 4] }
}

/// Writes depth, and sets one stencil bit.
fn setting(bit: u8) -> DepthStencil {
    let (test, keep) = (Comparison::Always, StencilOp::Keep);
    let face = StencilFace { test, fail: keep, depth_fail: keep, pass: StencilOp::Replace };
    let stencil =
        Stencil { reference: bit, read_mask: 0, write_mask: bit, front: face, back: face };
    DepthStencil { depth_test: Some(test), depth_write: true, stencil: Some(stencil) }
}

/// One entry point of `samples.wgsl`.
fn compile(stage: Stage, entry: &str, scalar: Scalar) -> Module {
    use {DescriptorKind::*, naga::back::spv, naga::valid};
    let name = match scalar {
        Scalar::Float => "f32",
        Scalar::Int => "i32",
        Scalar::Uint => "u32",
    };
    let image = SampledImage(Shape::D2Multisampled, scalar);
    let (shader_stage, used) = match stage {
        Stage::Vertex => (naga::ShaderStage::Vertex, vec![]),
        Stage::Pixel => {
            (naga::ShaderStage::Fragment, vec![(0, UniformBuffer(16)), (1, StorageBuffer)])
        }
        _ => (
            naga::ShaderStage::Compute,
            vec![(0, UniformBuffer(16)), (2, StorageBuffer), (3, image)],
        ),
    };
    let source = include_str!("samples.wgsl").replace("SCALAR", name);
    let module = naga::front::wgsl::parse_str(&source).expect("the source is well-formed");
    let mut validator = valid::Validator::new(Default::default(), Default::default());
    let info = validator.validate(&module).expect("the source is valid");
    let only = spv::PipelineOptions { shader_stage, entry_point: entry.into() };
    let options = spv::Options { lang_version: (1, 3), ..Default::default() };
    let words =
        spv::write_vec(&module, &info, &options, Some(&only)).expect("it has the entry point");
    // Elements are handed over in order, so the register is never looked at.
    let register = Register::new(RegisterClass::Resource, 0);
    let describe = |(binding, kind)| Descriptor { set: 0, binding, register, count: 1, kind };
    let descriptors = used.into_iter().map(describe).collect();
    Module { stage, words, entry: entry.into(), descriptors, attributes: Vec::new() }
}
