// Applies the exposure that `exposure.wgsl` left in its buffer.

@group(0) @binding(0) var hdr: texture_2d<f32>;
@group(0) @binding(1) var<storage, read> state: vec2<f32>;

@fragment
fn fragment(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    let exposed = state.x * textureLoad(hdr, vec2<i32>(position.xy), 0).rgb;
    return vec4(exposed / (exposed + 1.0), 1.0);
}
