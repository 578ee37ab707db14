#version 450
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform Adaptation { float deltaTime, speedUp, speedDown; };
layout(binding = 1) uniform sampler2D scene;
layout(binding = 2, r32f) uniform image2D adapted;

shared float logs[64];

void main() {
    vec3 color = texelFetch(scene, ivec2(gl_GlobalInvocationID.xy), 0).rgb;
    logs[gl_LocalInvocationIndex] = log2(max(dot(color, vec3(0.2126, 0.7152, 0.0722)), 1e-4));
    barrier();
    if (gl_LocalInvocationIndex != 0u) return;

    // One thread adds them up in order, in base 2.
    float sum = 0.0;
    for (int i = 0; i < 64; i++) sum += logs[i];
    ivec2 tile = ivec2(gl_WorkGroupID.xy);
    float target = exp2(sum / 64.0), last = imageLoad(adapted, tile).r;
    float speed = target > last ? speedUp : speedDown;
    imageStore(adapted, tile, vec4(mix(target, last, exp(-abs(deltaTime * speed)))));
}
