//! The device feature behind each SPIR-V capability.

use crate::{
    Error, Result,
    vulkan::{Feature, Physical},
};
use spirv::Capability;

/// Fails unless the device can run a module that declares the capability with this number.
pub fn check(device: &Physical, number: u32) -> Result<()> {
    use Capability::*;
    let unknown = |name| Error::Unsupported(format!("it needs the SPIR-V capability {name}"));
    let capability = Capability::from_u32(number).ok_or_else(|| unknown(number.to_string()))?;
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
        | DemoteToHelperInvocation
        | VulkanMemoryModel
        | VulkanMemoryModelDeviceScope
        | MultiView
        | DotProduct
        | DotProductInputAll
        | DotProductInput4x8Bit
        | DotProductInput4x8BitPacked
        | SignedZeroInfNanPreserve
        | RoundingModeRTE
        | GroupNonUniform
        | GroupNonUniformVote
        | GroupNonUniformArithmetic
        | GroupNonUniformBallot
        | GroupNonUniformShuffle
        | GroupNonUniformShuffleRelative
        | GroupNonUniformQuad
        | ShaderNonUniform => return Ok(()),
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
        Int64Atomics => Feature::ShaderBufferInt64Atomics,
        AtomicFloat32AddEXT => Feature::ShaderBufferFloat32AtomicAdd,
        StorageBuffer16BitAccess => Feature::StorageBuffer16BitAccess,
        UniformAndStorageBuffer16BitAccess => Feature::UniformAndStorageBuffer16BitAccess,
        StorageInputOutput16 => Feature::StorageInputOutput16,
        VariablePointers | VariablePointersStorageBuffer => Feature::VariablePointers,
        ImageGatherExtended => Feature::ShaderImageGatherExtended,
        ImageCubeArray | SampledCubeArray => Feature::ImageCubeArray,
        SampleRateShading | InterpolationFunction => Feature::SampleRateShading,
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
        ShaderClockKHR => Feature::ShaderSubgroupClock,
        FragmentShaderPixelInterlockEXT => Feature::FragmentShaderPixelInterlock,
        FragmentShaderSampleInterlockEXT => Feature::FragmentShaderSampleInterlock,
        UniformBufferArrayDynamicIndexing => Feature::ShaderUniformBufferArrayDynamicIndexing,
        SampledImageArrayDynamicIndexing => Feature::ShaderSampledImageArrayDynamicIndexing,
        StorageBufferArrayDynamicIndexing => Feature::ShaderStorageBufferArrayDynamicIndexing,
        StorageImageArrayDynamicIndexing => Feature::ShaderStorageImageArrayDynamicIndexing,
        RuntimeDescriptorArray => Feature::RuntimeDescriptorArray,
        UniformTexelBufferArrayDynamicIndexing
        | StorageTexelBufferArrayDynamicIndexing
        | UniformBufferArrayNonUniformIndexing
        | SampledImageArrayNonUniformIndexing
        | StorageBufferArrayNonUniformIndexing
        | StorageImageArrayNonUniformIndexing
        | UniformTexelBufferArrayNonUniformIndexing
        | StorageTexelBufferArrayNonUniformIndexing => Feature::DescriptorIndexing,
        _ => return Err(unknown(format!("{capability:?}"))),
    };
    device.require(feature, format_args!("the SPIR-V capability {capability:?}"))
}
