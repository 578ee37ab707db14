#version 450
// Dust in GLSL. The blocks carry the names of the original's, and so bind to the same bytes.

layout(set = 0, binding = 0, std140, row_major) uniform Frame {
    mat4 clipFromWorld;
    vec4 eyeAndFade;
    vec4 right;
    vec4 up;
};
layout(set = 0, binding = 1, std140) uniform Material {
    vec4 tintAndOpacity;
    vec4 layerAlpha;
    vec4 layerSize;
};

layout(location = 0) in vec4 uvCorner;
layout(location = 1) in vec4 particle;
layout(location = 2) in vec4 spin;
layout(location = 3) in vec4 cell;
layout(location = 4) in vec4 fade;
layout(location = 0) out vec2 uv;
layout(location = 1) out float strength;

void main() {
    int layer = int(step(0.5, spin.w) + step(1.5, spin.w));
    // Not a slip: the original uses the angle as a sine, and loses the quads above 1.
    float cosine = sqrt(1.0 - spin.x * spin.x);
    vec3 across = cosine * right.xyz + spin.x * up.xyz;
    vec3 along = cosine * up.xyz - spin.x * right.xyz;
    vec2 corner = layerSize[layer] * particle.w * uvCorner.zw;
    gl_Position = clipFromWorld * vec4(particle.xyz + corner.x * across + corner.y * along, 1.0);

    uv = cell.xy + cell.zw * uvCorner.xy;
    vec2 factors = vec2(layerAlpha[layer] * fade.x, (distance(eyeAndFade.xyz, particle.xyz) - fade.y) * fade.z);
    factors = clamp(factors, 0.0, 1.0);
    strength = eyeAndFade.w * factors.x * factors.y;
}
