//! Runs scenes of loaded shaders on Vulkan.
