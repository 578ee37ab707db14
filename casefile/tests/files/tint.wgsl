struct Tint { scale: vec4<f32>, bias: vec4<f32> }

@group(0) @binding(0) var<uniform> tint: Tint;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var filtered: sampler;
@group(0) @binding(3) var<uniform> unused: vec4<f32>;
#ifdef EXTRA
@group(0) @binding(4) var<uniform> extra: vec4<f32>;
#endif

@fragment
fn main(@location(0) uv: vec2<f32>) -> @location(0) vec4<f32> {
    var colour = textureSample(picture, filtered, uv) * tint.scale + tint.bias;
#ifdef EXTRA
    colour += extra;
#endif
    return colour;
}
