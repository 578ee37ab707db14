//! Each feature of the pipeline, against values worked out from Direct3D's rules. The validation
//! layer is on throughout, and shaders are compiled by `glslangValidator`.

mod batching;
mod compute;
mod depth;
mod geometry;
mod input;
mod merger;
mod multisampling;
mod passes;
mod rasterizer;
mod refusals;
mod rig;
mod sampling;
