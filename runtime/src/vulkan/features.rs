//! The optional parts of Vulkan that the runtime or a shader may need.

use ash::{ext, khr, vk};
use std::ffi::CStr;
use strum::{Display, VariantArray};

/// Declares the feature structures of extensions, which join the chain only where supported.
macro_rules! structures {
    ($($field:ident: $structure:ident = $extension:expr,)*) => {
        /// What a device offers.
        #[derive(Clone, Default)]
        pub struct Features {
            pub extensions: Vec<&'static CStr>,
            core: vk::PhysicalDeviceFeatures,
            v11: vk::PhysicalDeviceVulkan11Features<'static>,
            v12: vk::PhysicalDeviceVulkan12Features<'static>,
            v13: vk::PhysicalDeviceVulkan13Features<'static>,
            $($field: vk::$structure<'static>,)*
        }

        const EXTENSIONS: &[&CStr] =
            &[ext::shader_stencil_export::NAME, ext::shader_viewport_index_layer::NAME, $($extension),*];

        impl Features {
            /// Links the structures, for a query or for creating a device.
            pub fn chain(&mut self) -> vk::PhysicalDeviceFeatures2<'_> {
                let mut chain = vk::PhysicalDeviceFeatures2::default().features(self.core);
                structures!(@link chain, self.v11, self.v12, self.v13);
                $(if self.extensions.contains(&$extension) {
                    structures!(@link chain, self.$field);
                })*
                chain
            }
        }
    };
    (@link $chain:ident, $($structure:expr),*) => {$(
        $structure.p_next = std::ptr::null_mut();
        $chain = $chain.push_next(&mut $structure);
    )*};
}

structures! {
    robustness: PhysicalDeviceRobustness2FeaturesEXT = ext::robustness2::NAME,
    border: PhysicalDeviceCustomBorderColorFeaturesEXT = ext::custom_border_color::NAME,
    clip: PhysicalDeviceDepthClipEnableFeaturesEXT = ext::depth_clip_enable::NAME,
    divisor: PhysicalDeviceVertexAttributeDivisorFeaturesEXT = ext::vertex_attribute_divisor::NAME,
    restart: PhysicalDevicePrimitiveTopologyListRestartFeaturesEXT =
        ext::primitive_topology_list_restart::NAME,
    lines: PhysicalDeviceLineRasterizationFeaturesEXT = ext::line_rasterization::NAME,
    feedback: PhysicalDeviceTransformFeedbackFeaturesEXT = ext::transform_feedback::NAME,
    atomics: PhysicalDeviceShaderAtomicFloatFeaturesEXT = ext::shader_atomic_float::NAME,
    interlock: PhysicalDeviceFragmentShaderInterlockFeaturesEXT = ext::fragment_shader_interlock::NAME,
    clock: PhysicalDeviceShaderClockFeaturesKHR = khr::shader_clock::NAME,
}

macro_rules! features {
    ($($group:ident { $($feature:ident: $field:ident),* })*) => {
        /// A device feature, which prints as Vulkan names it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantArray)]
        #[strum(serialize_all = "camelCase")]
        pub enum Feature {
            $($($feature,)*)*
            #[strum(serialize = "VK_EXT_shader_stencil_export")]
            StencilExport,
            #[strum(serialize = "VK_EXT_shader_viewport_index_layer")]
            ViewportIndexLayer,
        }

        impl Features {
            pub fn has(&self, feature: Feature) -> bool {
                let extension = |name| self.extensions.contains(&name);
                match feature {
                    $($(Feature::$feature => self.$group.$field == vk::TRUE,)*)*
                    Feature::StencilExport => extension(ext::shader_stencil_export::NAME),
                    Feature::ViewportIndexLayer => extension(ext::shader_viewport_index_layer::NAME),
                }
            }
        }
    };
}

features! {
    core {
        IndependentBlend: independent_blend,
        DepthClamp: depth_clamp,
        DepthBiasClamp: depth_bias_clamp,
        DualSrcBlend: dual_src_blend,
        FillModeNonSolid: fill_mode_non_solid,
        WideLines: wide_lines,
        MultiViewport: multi_viewport,
        ImageCubeArray: image_cube_array,
        GeometryShader: geometry_shader,
        TessellationShader: tessellation_shader,
        SampleRateShading: sample_rate_shading,
        SamplerAnisotropy: sampler_anisotropy,
        VertexPipelineStoresAndAtomics: vertex_pipeline_stores_and_atomics,
        FragmentStoresAndAtomics: fragment_stores_and_atomics,
        ShaderTessellationAndGeometryPointSize: shader_tessellation_and_geometry_point_size,
        ShaderImageGatherExtended: shader_image_gather_extended,
        ShaderUniformBufferArrayDynamicIndexing: shader_uniform_buffer_array_dynamic_indexing,
        ShaderSampledImageArrayDynamicIndexing: shader_sampled_image_array_dynamic_indexing,
        ShaderStorageBufferArrayDynamicIndexing: shader_storage_buffer_array_dynamic_indexing,
        ShaderStorageImageArrayDynamicIndexing: shader_storage_image_array_dynamic_indexing,
        ShaderStorageImageReadWithoutFormat: shader_storage_image_read_without_format,
        ShaderStorageImageWriteWithoutFormat: shader_storage_image_write_without_format,
        ShaderClipDistance: shader_clip_distance,
        ShaderCullDistance: shader_cull_distance,
        ShaderFloat64: shader_float64,
        ShaderInt64: shader_int64,
        ShaderInt16: shader_int16,
        ShaderResourceResidency: shader_resource_residency,
        ShaderResourceMinLod: shader_resource_min_lod
    }
    v11 {
        ShaderDrawParameters: shader_draw_parameters,
        StorageBuffer16BitAccess: storage_buffer16_bit_access,
        UniformAndStorageBuffer16BitAccess: uniform_and_storage_buffer16_bit_access,
        StorageInputOutput16: storage_input_output16,
        VariablePointers: variable_pointers
    }
    v12 {
        SamplerMirrorClampToEdge: sampler_mirror_clamp_to_edge,
        ScalarBlockLayout: scalar_block_layout,
        SamplerFilterMinmax: sampler_filter_minmax,
        ShaderFloat16: shader_float16,
        ShaderInt8: shader_int8,
        ShaderBufferInt64Atomics: shader_buffer_int64_atomics,
        ShaderOutputLayer: shader_output_layer,
        ShaderOutputViewportIndex: shader_output_viewport_index,
        DescriptorIndexing: descriptor_indexing,
        RuntimeDescriptorArray: runtime_descriptor_array
    }
    robustness {
        RobustBufferAccess2: robust_buffer_access2,
        RobustImageAccess2: robust_image_access2,
        NullDescriptor: null_descriptor
    }
    border { CustomBorderColorWithoutFormat: custom_border_color_without_format }
    clip { DepthClipEnable: depth_clip_enable }
    divisor {
        VertexAttributeInstanceRateDivisor: vertex_attribute_instance_rate_divisor,
        VertexAttributeInstanceRateZeroDivisor: vertex_attribute_instance_rate_zero_divisor
    }
    restart {
        PrimitiveTopologyListRestart: primitive_topology_list_restart,
        PrimitiveTopologyPatchListRestart: primitive_topology_patch_list_restart
    }
    lines { BresenhamLines: bresenham_lines }
    feedback { TransformFeedback: transform_feedback, GeometryStreams: geometry_streams }
    atomics { ShaderBufferFloat32AtomicAdd: shader_buffer_float32_atomic_add }
    interlock {
        FragmentShaderPixelInterlock: fragment_shader_pixel_interlock,
        FragmentShaderSampleInterlock: fragment_shader_sample_interlock
    }
    clock { ShaderSubgroupClock: shader_subgroup_clock }
}

impl Feature {
    /// Without these, no draw follows Direct3D.
    pub const REQUIRED: &[Self] = &[
        Self::RobustBufferAccess2,
        Self::RobustImageAccess2,
        Self::NullDescriptor,
        Self::ScalarBlockLayout,
        Self::IndependentBlend,
        Self::DepthClamp,
        Self::DepthBiasClamp,
        Self::DepthClipEnable,
    ];
}

impl Features {
    /// Asks a device that implements Vulkan 1.3.
    pub fn of(instance: &ash::Instance, device: vk::PhysicalDevice) -> crate::Result<Self> {
        // SAFETY: the device is this instance's.
        let offered = unsafe { instance.enumerate_device_extension_properties(device) }?;
        let offers =
            |name: &&CStr| offered.iter().any(|it| it.extension_name_as_c_str() == Ok(name));
        let extensions = EXTENSIONS.iter().copied().filter(offers).collect();
        let mut features = Self { extensions, ..Self::default() };
        let mut chain = features.chain();
        // SAFETY: the chain holds only structures of supported extensions.
        unsafe { instance.get_physical_device_features2(device, &mut chain) };
        features.core = chain.features;
        Ok(features)
    }
}
