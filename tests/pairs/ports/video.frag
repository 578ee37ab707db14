#version 300 es
precision highp float;
precision highp sampler2D;
layout(std140) uniform Movie { vec4 fade; vec2 chromaScale; };
uniform sampler2D planeY, planeCb, planeCr;
in vec2 uv;
out vec4 color;

const mat3 BT709 = mat3(1.164383, 1.164383, 1.164383, 0.0, -0.213249, 2.112402, 1.792741, -0.532909, 0.0);

void main() {
    vec2 chroma = uv * chromaScale;
    vec3 ycbcr = vec3(texture(planeY, uv).r, texture(planeCb, chroma).r, texture(planeCr, chroma).r);
    color = vec4(BT709 * (ycbcr - vec3(16.0, 128.0, 128.0) / 255.0), 1.0) * fade;
}
