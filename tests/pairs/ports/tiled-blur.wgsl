@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var blurred: texture_storage_2d<rgba32float, write>;

// Reads the texture directly, and makes each weight from the last.
@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) {
    var sum = vec4(0.0);
    var weight = 1;
    for (var i = 0; i <= 8; i++) {
        sum += f32(weight) * textureLoad(source, vec2(max(i32(id.x) + i - 4, 0), i32(id.y)), 0);
        weight = weight * (8 - i) / (i + 1);
    }
    textureStore(blurred, id.xy, sum / 256.0);
}
