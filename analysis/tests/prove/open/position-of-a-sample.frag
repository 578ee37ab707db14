-ps_5_0
-dcl_input_ps_siv linear noperspective v0.xy, position
-dcl_input_ps_sgv constant v1.x, sampleIndex
-dcl_output o0.xyzw
-dcl_temps 1
-utof r0.x, v1.x
-add o0, v0.xyxy, r0.x
#version 450
layout(location = 0) out vec4 color;
void main() {
    // Direct3D's position stays at the centre of the pixel.
    color = gl_FragCoord.xyxy + float(uint(gl_SampleID));
}
