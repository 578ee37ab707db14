#version 450
layout(binding = 0) uniform Outline { vec4 lineColor; vec2 texel; float depthGain; float lumaGain; };
layout(binding = 1) uniform sampler2D scene;
layout(binding = 2) uniform sampler2D depths;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 fragColor;

void main() {
    vec2 gradient = vec2(0.0);
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            float luma = dot(texture(scene, uv + texel * vec2(x, y)).rgb, vec3(0.3, 0.59, 0.11));
            gradient += luma * vec2(x * (2 - abs(y)), y * (2 - abs(x)));
        }
    }
    vec4 z = textureGather(depths, uv);
    vec2 across = abs(z.xy - z.zw);
    float edge = clamp(length(gradient) * lumaGain + (across.x + across.y) * depthGain, 0.0, 1.0);
    fragColor = vec4(mix(texture(scene, uv).rgb, lineColor.rgb, edge * lineColor.a), edge);
}
