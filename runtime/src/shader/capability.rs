//! The device feature behind each SPIR-V capability.

use crate::{
    Error, Result,
    shader::stage_flag,
    vulkan::{Feature, Physical},
};
use ash::vk::SubgroupFeatureFlags as Subgroups;
use d3d11::Stage;
use spirv::Capability;

/// Fails unless the device can run a module that declares the capability with this number.
pub fn check(device: &Physical, number: u32, stage: Stage) -> Result<()> {
    use Capability::*;
    let unknown = |name| Error::Unsupported(format!("it needs the SPIR-V capability {name}"));
    let capability = Capability::from_u32(number).ok_or_else(|| unknown(number.to_string()))?;
    let what = format_args!("the SPIR-V capability {capability:?}");
    let subgroups = |operations| match device.features.has_subgroups(operations, stage_flag(stage))
    {
        true => Ok(()),
        false => Err(Error::Unsupported(format!("it needs {what} in a {stage} shader"))),
    };
    let feature = match capability {
        Matrix
        | Shader
        | Sampled1D
        | Image1D
        | SampledBuffer
        | ImageBuffer
        | ImageQuery
        | DerivativeControl
        | StorageImageExtendedFormats
        | ShaderNonUniform => return Ok(()),
        // The modes and instructions that use these tell which feature they need.
        SignedZeroInfNanPreserve
        | RoundingModeRTE
        | Int64Atomics
        | AtomicFloat32AddEXT
        | ShaderClockKHR => {
            return Ok(());
        }
        GroupNonUniform => return subgroups(Subgroups::BASIC),
        GroupNonUniformVote => return subgroups(Subgroups::VOTE),
        GroupNonUniformArithmetic => return subgroups(Subgroups::ARITHMETIC),
        GroupNonUniformBallot => return subgroups(Subgroups::BALLOT),
        GroupNonUniformShuffle => return subgroups(Subgroups::SHUFFLE),
        GroupNonUniformShuffleRelative => return subgroups(Subgroups::SHUFFLE_RELATIVE),
        GroupNonUniformQuad => return subgroups(Subgroups::QUAD),
        DemoteToHelperInvocation => Feature::ShaderDemoteToHelperInvocation,
        VulkanMemoryModel => Feature::VulkanMemoryModel,
        VulkanMemoryModelDeviceScope => Feature::VulkanMemoryModelDeviceScope,
        MultiView => Feature::Multiview,
        DotProduct | DotProductInputAll | DotProductInput4x8Bit | DotProductInput4x8BitPacked => {
            Feature::ShaderIntegerDotProduct
        }
        StorageImageWriteWithoutFormat => Feature::ShaderStorageImageWriteWithoutFormat,
        StorageImageReadWithoutFormat => Feature::ShaderStorageImageReadWithoutFormat,
        Geometry => Feature::GeometryShader,
        Tessellation => Feature::TessellationShader,
        GeometryPointSize | TessellationPointSize => {
            Feature::ShaderTessellationAndGeometryPointSize
        }
        Float64 => Feature::ShaderFloat64,
        Float16 => Feature::ShaderFloat16,
        Int64 => Feature::ShaderInt64,
        Int16 => Feature::ShaderInt16,
        Int8 => Feature::ShaderInt8,
        StorageBuffer16BitAccess => Feature::StorageBuffer16BitAccess,
        UniformAndStorageBuffer16BitAccess => Feature::UniformAndStorageBuffer16BitAccess,
        StorageInputOutput16 => Feature::StorageInputOutput16,
        VariablePointers => Feature::VariablePointers,
        VariablePointersStorageBuffer => Feature::VariablePointersStorageBuffer,
        ImageGatherExtended => Feature::ShaderImageGatherExtended,
        ImageCubeArray | SampledCubeArray => Feature::ImageCubeArray,
        SampleRateShading => Feature::SampleRateShading,
        InterpolationFunction => {
            device.require(Feature::SampleRateShading, what)?;
            Feature::ShaderSampleRateInterpolationFunctions
        }
        ClipDistance => Feature::ShaderClipDistance,
        CullDistance => Feature::ShaderCullDistance,
        DrawParameters => Feature::ShaderDrawParameters,
        MultiViewport => Feature::MultiViewport,
        ShaderLayer => Feature::ShaderOutputLayer,
        ShaderViewportIndex => Feature::ShaderOutputViewportIndex,
        ShaderViewportIndexLayerEXT => Feature::ViewportIndexLayer,
        StencilExportEXT => Feature::StencilExport,
        TransformFeedback => Feature::TransformFeedback,
        GeometryStreams => Feature::GeometryStreams,
        SparseResidency => Feature::ShaderResourceResidency,
        MinLod => Feature::ShaderResourceMinLod,
        FragmentShaderPixelInterlockEXT => Feature::FragmentShaderPixelInterlock,
        FragmentShaderSampleInterlockEXT => Feature::FragmentShaderSampleInterlock,
        UniformBufferArrayDynamicIndexing => Feature::ShaderUniformBufferArrayDynamicIndexing,
        SampledImageArrayDynamicIndexing => Feature::ShaderSampledImageArrayDynamicIndexing,
        StorageBufferArrayDynamicIndexing => Feature::ShaderStorageBufferArrayDynamicIndexing,
        StorageImageArrayDynamicIndexing => Feature::ShaderStorageImageArrayDynamicIndexing,
        RuntimeDescriptorArray => Feature::RuntimeDescriptorArray,
        UniformTexelBufferArrayDynamicIndexing => {
            Feature::ShaderUniformTexelBufferArrayDynamicIndexing
        }
        StorageTexelBufferArrayDynamicIndexing => {
            Feature::ShaderStorageTexelBufferArrayDynamicIndexing
        }
        UniformBufferArrayNonUniformIndexing => Feature::ShaderUniformBufferArrayNonUniformIndexing,
        SampledImageArrayNonUniformIndexing => Feature::ShaderSampledImageArrayNonUniformIndexing,
        StorageBufferArrayNonUniformIndexing => Feature::ShaderStorageBufferArrayNonUniformIndexing,
        StorageImageArrayNonUniformIndexing => Feature::ShaderStorageImageArrayNonUniformIndexing,
        UniformTexelBufferArrayNonUniformIndexing => {
            Feature::ShaderUniformTexelBufferArrayNonUniformIndexing
        }
        StorageTexelBufferArrayNonUniformIndexing => {
            Feature::ShaderStorageTexelBufferArrayNonUniformIndexing
        }
        _ => return Err(unknown(format!("{capability:?}"))),
    };
    device.require(feature, what)
}
