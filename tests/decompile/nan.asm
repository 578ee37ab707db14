// Zero over zero has to be unequal to all, outlive a product with zero, and stay a NaN as a half.
ps_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer cb0[1], immediateIndexed
dcl_output o0.xyzw
dcl_output o1.x
dcl_temps 2
utof r0.xy, cb0[0].xyxx
div r0.x, r0.x, r0.y
ne r1.x, r0.x, cb0[0].z
and o0.w, r1.x, l(1.0)
mul o0.xyz, r0.xxxx, l(1.0, 0.0, 2.0, 0.0)
f32tof16 r1.y, -r0.x
or o1.x, r1.y, l(0x3c000000)
ret
