vs_4_0
dcl_immediateConstantBuffer { { 1.0, 0, 3.051851e-5, -1 },
                              { 0.5, 0x7fc00001, 7, -0.0 } }
dcl_constantbuffer cb0[8], dynamicIndexed
dcl_resource_buffer (uint,uint,uint,uint) t2
dcl_input v0.xyz
dcl_input v1.xy
dcl_input_sgv v2.x, vertex_id
dcl_input_sgv v3.x, instance_id
dcl_output_siv o0.xyzw, position
dcl_output o1.xy
dcl_output_siv o2.x, clip_distance
dcl_temps 2
dcl_indexableTemp x0[4], 4
and r0.x, v2.x, l(1)
ld r1.xyzw, v3.xxxx, t2.xyzw
mov x0[r0.x + 1].xyzw, icb[r0.x + 0].xyzw
mad [precise(xy)] o1.xy, -|v1.xyxx|, cb0[r1.x + 2].zwzz, x0[1].xyxx
dp3 r0.y, v0.xyzx, l(0.2126, 0.7152, 0.0722, 0.0)
sincos null, r0.z, r0.y
udiv r1.x, r1.y, r1.z, l(3)
mov o0.xyz, v0.xyzx
utof o0.w, r1.y
sqrt o2.x, r0.z
ret
