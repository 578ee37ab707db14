#version 450

layout(points) in;
layout(triangle_strip, max_vertices = 4) out;

layout(binding = 0) uniform Sparks {
    vec2 extent;
    float cutoff;
};

layout(location = 0) in vec4 place[];
layout(location = 1) in vec3 tint[];
layout(location = 0) out vec3 colour;
layout(location = 1) out vec2 corner;

void emit(vec2 at) {
    corner = at;
    colour = place[0].w * tint[0];
    gl_Position = vec4(place[0].xy + at * (extent * place[0].z), 0.5, 1.0);
    EmitVertex();
}

void main() {
    if (place[0].w > cutoff) {
        emit(vec2(-1.0, -1.0));
        emit(vec2(-1.0, 1.0));
        emit(vec2(1.0, -1.0));
        emit(vec2(1.0, 1.0));
    }
}
