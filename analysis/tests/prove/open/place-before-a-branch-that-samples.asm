// exactly
ps_5_0
dcl_constantbuffer cb0[1], immediateIndexed
dcl_sampler s0, mode_default
dcl_resource_texture2d (float,float,float,float) t0
dcl_resource_texture2d (float,float,float,float) t1
dcl_input_ps linear v0.xyzw
dcl_output o0.xyzw
dcl_temps 4
-lt r0.x, v0.z, l(0.99)
+lt r0.x, v0.z, l(0.98) // open
mov o0, cb0[0]
if_nz r0.x
sample o0, v0.xyxx, t0.xyzw, s0
endif
