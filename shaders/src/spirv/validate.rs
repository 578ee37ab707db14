//! Checks modules with SPIRV-Tools.

use crate::ToolError;

/// Why a module did not pass.
#[derive(Debug, thiserror::Error)]
pub enum ValidateError {
    /// The validator did not run.
    #[error(transparent)]
    Tool(#[from] ToolError),
    /// The validator's message.
    #[error("the SPIR-V is not valid for Vulkan 1.3:\n{0}")]
    Invalid(String),
}

/// Checks a module against the rules of Vulkan 1.3. Scalar block layout is allowed, since
/// Direct3D's packing needs it.
#[cfg(not(feature = "bundled"))]
pub fn validate(words: &[u32]) -> Result<(), ValidateError> {
    use crate::host::{SPIRV_VAL, Workshop};
    let workshop = Workshop::new(&SPIRV_VAL)?;
    workshop.write("module.spv", bytemuck::cast_slice(words))?;
    let ran =
        workshop.run(&["--target-env", "vulkan1.3", "--scalar-block-layout", "module.spv"])?;
    if ran.succeeded { Ok(()) } else { Err(ValidateError::Invalid(ran.messages)) }
}

/// Checks a module against the rules of Vulkan 1.3. Scalar block layout is allowed, since
/// Direct3D's packing needs it.
#[cfg(feature = "bundled")]
pub fn validate(words: &[u32]) -> Result<(), ValidateError> {
    use spirv_tools::{TargetEnv, val, val::Validator};
    let options = val::ValidatorOptions { scalar_block_layout: true, ..Default::default() };
    let validated = val::create(Some(TargetEnv::Vulkan_1_3)).validate(words, Some(options));
    validated.map_err(|error| ValidateError::Invalid(error.to_string()))
}
