-rcp r0.x, v0.x
-round_ni r0.x, r0.x
-mul r0.y, r0.x, l(0.5)
-round_ni r0.y, r0.y
-mad r0.x, r0.y, l(-2.0), r0.x
-ftoi r0.x, r0.x
-itof o0, r0.x
#version 450
layout(location = 0) in vec4 v0;
layout(location = 0) out vec4 o0;
void main() {
    o0 = vec4(int(mod(floor(1.0 / v0.x), 2.0)));
}
