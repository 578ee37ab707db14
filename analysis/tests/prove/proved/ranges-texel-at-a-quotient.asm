ps_5_0
dcl_constantbuffer cb0[1], immediateIndexed
dcl_sampler s0, mode_default
dcl_resource_texture2d (float,float,float,float) t0
dcl_resource_texture2d (float,float,float,float) t1
dcl_input_ps linear v0.xyzw
dcl_output o0.xyzw
dcl_temps 4
div r0, v0, v0.w
sample r0, r0.xyxx, t0.xyzw, s0
-mov o0, |r0|
+max o0, |r0|, l(0.0)
