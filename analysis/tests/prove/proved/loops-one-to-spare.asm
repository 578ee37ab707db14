ps_5_0
dcl_constantbuffer cb0[1], immediateIndexed
dcl_sampler s0, mode_default
dcl_resource_texture2d (float,float,float,float) t0
dcl_resource_texture2d (float,float,float,float) t1
dcl_input_ps linear v0.xyzw
dcl_output o0.xyzw
dcl_temps 4
+mov r3, l(0.0)
+mov r1.x, l(0)
+loop
+uge r1.y, r1.x, cb0[0].x
+breakc_nz r1.y
+sample_l r2, r3.xyxx, t1.xyzw, s0, l(0.0)
+add r3, r3, r2
+iadd r1.x, r1.x, l(1)
+endloop
mov r0, l(0.0)
mov r1.x, l(0)
loop
uge r1.y, r1.x, cb0[0].x
breakc_nz r1.y
sample_l r2, r0.xyxx, t0.xyzw, s0, l(0.0)
add r0, r0, r2
iadd r1.x, r1.x, l(1)
endloop
+mov_sat r3, r3
+min r3, r3, l(0.0)
+add r0, r0, r3
mov o0, r0
