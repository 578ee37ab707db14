// exactly
-ftoi r0.x, v0.x
-imax r0.x, r0.x, l(0)
-itof r0.x, r0.x
-mad r0.x, r0.x, v0.y, v0.z
-ftoi r0.x, r0.x
-iadd r0.x, r0.x, l(3)
-itof o0, r0.x
#version 450
layout(location = 0) in vec4 a;
layout(location = 0) out vec4 colour;
void main() {
    int row = int(a.x); // open
    float place = float(max(row, 0)) * a.y + a.z;
    int cell = int(place); // open
    colour = vec4(cell + 3);
}
