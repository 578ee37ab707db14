#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(push_constant) uniform Level { ivec2 last; };
layout(binding = 0) uniform sampler2D source;
layout(binding = 1, rg32f) uniform writeonly image2D bounds;

float depthAt(ivec2 p) { return texelFetch(source, min(p, max(last, 0)), 0).r; }

void main() {
    ivec2 p = ivec2(gl_GlobalInvocationID.xy);
    vec2 range = vec2(depthAt(p << 1));
    for (int i = 1; i < 4; i++) {
        float depth = depthAt((p << 1) + ivec2(i & 1, i >> 1));
        range = vec2(min(range.x, depth), max(range.y, depth));
    }
    imageStore(bounds, p, vec4(range, 0.0, 0.0));
}
