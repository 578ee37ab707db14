// It runs for each sample, yet its position is the pixel's centre. The last sample indexes outside v1 to v3.
ps_5_0
dcl_input_ps_siv linear noperspective v0.xy, position
dcl_input_ps constant v1.x
dcl_input_ps constant v2.x
dcl_input_ps constant v3.x
dcl_input_ps constant v4.x
dcl_input_ps_sgv constant v5.x, sampleIndex
dcl_output o0.xyzw
dcl_temps 1
dcl_indexrange v1.x 3
mov r0.x, v5.x
add o0.z, v[r0.x + 1].x, v4.x
utof o0.w, r0.x
mov o0.xy, v0.xyxx
ret
