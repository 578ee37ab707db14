//! Runs Direct3D 11 draws and dispatches on headless Vulkan.
