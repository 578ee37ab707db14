//! The fixed-function half of a graphics pipeline.

use super::state;
use crate::{
    Error, Result, format,
    vulkan::{Context, Feature, Physical},
};
use ash::vk;
use d3d11::{Blend, DepthStencil, Draw, Format, Topology};

/// How one vertex input is fetched. Each has a binding of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fetch {
    pub location: u32,
    pub format: Format,
    pub stride: u32,
    pub step_rate: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Attachment {
    pub format: Format,
    pub blend: Option<Blend>,
    pub write_mask: u8,
}

/// The state that is compiled into a pipeline, in the formats that the device holds.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Fixed {
    pub fetches: Vec<Fetch>,
    pub restart: bool,
    pub samples: u32,
    pub targets: Vec<Option<Attachment>>,
    pub depth: Option<(Format, DepthStencil)>,
    topology: Topology,
    discard: bool,
    wireframe: bool,
    depth_clip: bool,
    depth_bias: bool,
    alpha_to_coverage: bool,
    sample_mask: u32,
}

/// The state that each draw sets for itself.
const DYNAMIC: &[vk::DynamicState] = &[
    vk::DynamicState::VIEWPORT,
    vk::DynamicState::SCISSOR,
    vk::DynamicState::CULL_MODE,
    vk::DynamicState::FRONT_FACE,
    vk::DynamicState::DEPTH_BIAS,
    vk::DynamicState::BLEND_CONSTANTS,
];

impl Fixed {
    /// The state that depends on no resource.
    pub fn new(device: &Physical, draw: &Draw) -> Result<Self> {
        let rasterizer = &draw.rasterizer;
        if rasterizer.wireframe {
            device.require(Feature::FillModeNonSolid, "wireframe")?;
        }
        if let Topology::PatchList(points @ (0 | 33..)) = draw.topology {
            return Err(Error::Invalid(format!(
                "a patch has 1 to 32 control points, not {points}"
            )));
        }
        Ok(Self {
            samples: 1,
            topology: draw.topology,
            discard: rasterizer.discard,
            wireframe: rasterizer.wireframe,
            depth_clip: rasterizer.depth_clip,
            depth_bias: rasterizer.depth_bias != 0 || rasterizer.slope_scaled_depth_bias != 0.0,
            alpha_to_coverage: draw.alpha_to_coverage,
            sample_mask: draw.sample_mask.unwrap_or(u32::MAX),
            ..Self::default()
        })
    }

    pub(super) fn compile(
        &self,
        context: &Context,
        stages: &[vk::PipelineShaderStageCreateInfo],
        layout: vk::PipelineLayout,
    ) -> Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)> {
        let (bindings, attributes, divisors) = self.vertex_input();
        let mut divisor = vk::PipelineVertexInputDivisorStateCreateInfoEXT::default()
            .vertex_binding_divisors(&divisors);
        let mut input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&bindings)
            .vertex_attribute_descriptions(&attributes);
        if !divisors.is_empty() {
            input = input.push_next(&mut divisor);
        }
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(state::topology(self.topology))
            .primitive_restart_enable(self.restart);
        let points = if let Topology::PatchList(points) = self.topology { points } else { 1 };
        let tessellation =
            vk::PipelineTessellationStateCreateInfo::default().patch_control_points(points.into());
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);

        // Direct3D always clamps depth to the viewport's range, whether or not it clips.
        let mut clip = vk::PipelineRasterizationDepthClipStateCreateInfoEXT::default()
            .depth_clip_enable(self.depth_clip);
        let has = |feature| context.physical.features.has(feature);
        let mut rasterization = vk::PipelineRasterizationStateCreateInfo::default()
            .depth_clamp_enable(true)
            .rasterizer_discard_enable(self.discard)
            .polygon_mode(if self.wireframe {
                vk::PolygonMode::LINE
            } else {
                vk::PolygonMode::FILL
            })
            .depth_bias_enable(self.depth_bias)
            .line_width(if self.samples > 1 && has(Feature::WideLines) { 1.4 } else { 1.0 })
            .push_next(&mut clip);
        let mut lines = vk::PipelineRasterizationLineStateCreateInfoEXT::default()
            .line_rasterization_mode(vk::LineRasterizationModeEXT::BRESENHAM);
        if self.samples == 1 && !self.alpha_to_coverage && has(Feature::BresenhamLines) {
            rasterization = rasterization.push_next(&mut lines);
        }
        let sample_mask = [self.sample_mask];
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::from_raw(self.samples))
            .sample_mask(&sample_mask)
            .alpha_to_coverage_enable(self.alpha_to_coverage);

        let depth_stencil = self.depth_stencil();
        let blends: Vec<_> =
            self.targets.iter().map(|it| it.map(blend).unwrap_or_default()).collect();
        let color = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blends);
        let vulkan = |format: Option<Format>| format.map(format::vulkan).unwrap_or_default();
        let formats: Vec<_> =
            self.targets.iter().map(|it| vulkan(it.map(|it| it.format))).collect();
        let depth = self.depth.map(|(format, _)| format);
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&formats)
            .depth_attachment_format(vulkan(depth))
            .stencil_attachment_format(vulkan(depth.filter(|format| format.has_stencil())));
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(DYNAMIC);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .tessellation_state(&tessellation)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth_stencil)
            .color_blend_state(&color)
            .dynamic_state(&dynamic)
            .layout(layout)
            .push_next(&mut rendering);
        // SAFETY: the modules are valid, and planning checked the state against them and the device.
        unsafe { context.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) }
    }

    fn vertex_input(
        &self,
    ) -> (
        Vec<vk::VertexInputBindingDescription>,
        Vec<vk::VertexInputAttributeDescription>,
        Vec<vk::VertexInputBindingDivisorDescriptionEXT>,
    ) {
        let (mut bindings, mut attributes, mut divisors) = (Vec::new(), Vec::new(), Vec::new());
        for (&Fetch { location, format, stride, step_rate }, binding) in
            self.fetches.iter().zip(0..)
        {
            let input_rate = match step_rate {
                Some(_) => vk::VertexInputRate::INSTANCE,
                None => vk::VertexInputRate::VERTEX,
            };
            let format = format::vulkan(format);
            bindings.push(vk::VertexInputBindingDescription { binding, stride, input_rate });
            attributes.push(vk::VertexInputAttributeDescription {
                location,
                binding,
                format,
                offset: 0,
            });
            if let Some(divisor) = step_rate.filter(|&rate| rate != 1) {
                divisors.push(vk::VertexInputBindingDivisorDescriptionEXT { binding, divisor });
            }
        }
        (bindings, attributes, divisors)
    }

    fn depth_stencil(&self) -> vk::PipelineDepthStencilStateCreateInfo<'_> {
        let mut info = vk::PipelineDepthStencilStateCreateInfo::default();
        let Some((format, DepthStencil { depth_test, depth_write, stencil })) = self.depth else {
            return info;
        };
        if let Some(test) = depth_test {
            info = info
                .depth_test_enable(true)
                .depth_write_enable(depth_write)
                .depth_compare_op(state::compare_op(test));
        }
        if let Some(stencil) = stencil.filter(|_| format.has_stencil()) {
            info = info
                .stencil_test_enable(true)
                .front(state::stencil_face(&stencil, stencil.front))
                .back(state::stencil_face(&stencil, stencil.back));
        }
        info
    }
}

fn blend(target: Attachment) -> vk::PipelineColorBlendAttachmentState {
    let mask = vk::ColorComponentFlags::from_raw(target.write_mask.into());
    let plain = vk::PipelineColorBlendAttachmentState::default().color_write_mask(mask);
    let Some(Blend { color, alpha }) = target.blend else { return plain };
    plain
        .blend_enable(true)
        .src_color_blend_factor(state::blend_factor(color.src))
        .dst_color_blend_factor(state::blend_factor(color.dest))
        .color_blend_op(state::blend_op(color.op))
        .src_alpha_blend_factor(state::blend_factor(alpha.src))
        .dst_alpha_blend_factor(state::blend_factor(alpha.dest))
        .alpha_blend_op(state::blend_op(alpha.op))
}
