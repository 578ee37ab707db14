ps_5_1
dcl_constantbuffer CB0[2:2][1], immediateIndexed, space=1
dcl_sampler S0[0:0], mode_default, space=0
dcl_resource_texture2d (float,float,float,float) T0[4:7], space=2
dcl_input_ps linear v0.xy
dcl_output o0.xyzw
dcl_temps 2
mov r0.x, CB0[2][0].x
sample_cl_s o0.xyz, r1.x, v0.xyxx, T0[r0.x + 4].xyzw {nonuniform}, S0[0], l(1.0)
check_access_fully_mapped o0.w, r1.x
ret
