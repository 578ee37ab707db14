#version 330
uniform vec2 texel;
uniform sampler2D image;
in vec2 uv;
out vec4 fragColor;

#define REDUCE_MIN (1.0 / 128.0)
#define REDUCE_MUL (1.0 / 8.0)
#define SPAN_MAX 8.0

void main() {
    vec3 luma = vec3(0.299, 0.587, 0.114);
    float lumaNW = dot(textureLod(image, uv + vec2(-1.0, -1.0) * texel, 0.0).rgb, luma);
    float lumaNE = dot(textureLod(image, uv + vec2(1.0, -1.0) * texel, 0.0).rgb, luma);
    float lumaSW = dot(textureLod(image, uv + vec2(-1.0, 1.0) * texel, 0.0).rgb, luma);
    float lumaSE = dot(textureLod(image, uv + vec2(1.0, 1.0) * texel, 0.0).rgb, luma);
    float lumaM = dot(textureLod(image, uv, 0.0).rgb, luma);
    float lumaMin = min(lumaM, min(min(lumaNW, lumaNE), min(lumaSW, lumaSE)));
    float lumaMax = max(lumaM, max(max(lumaNW, lumaNE), max(lumaSW, lumaSE)));

    vec2 dir = vec2(lumaSW + lumaSE - lumaNW - lumaNE, lumaNW + lumaSW - lumaNE - lumaSE);
    float dirReduce = max((lumaNW + lumaNE + lumaSW + lumaSE) * (0.25 * REDUCE_MUL), REDUCE_MIN);
    float rcpDirMin = 1.0 / (min(abs(dir.x), abs(dir.y)) + dirReduce);
    dir = min(vec2(SPAN_MAX), max(vec2(-SPAN_MAX), dir * rcpDirMin)) * texel;

    vec3 rgbA = 0.5 * (textureLod(image, uv - dir / 6.0, 0.0).rgb + textureLod(image, uv + dir / 6.0, 0.0).rgb);
    vec3 rgbB = rgbA * 0.5 + 0.25 * (textureLod(image, uv - dir * 0.5, 0.0).rgb + textureLod(image, uv + dir * 0.5, 0.0).rgb);
    float lumaB = dot(rgbB, luma);
    fragColor = vec4(lumaB < lumaMin || lumaB > lumaMax ? rgbA : rgbB, 1.0);
}
