// Signed divisions, `fmod` by a constant, a `smoothstep` with literal bounds, and an array after a
// member, whose index has a negative part.
ps_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer cb0[6], dynamicIndexed
dcl_input_ps linear v0.xy
dcl_input_ps constant v1.xy
dcl_output o0.xyzw
dcl_output o1.xyzw
dcl_temps 2
xor r0.x, v1.y, v1.x
imax r0.yz, v1.xxyx, -v1.xxyx
udiv r1.x, r1.y, r0.y, r0.z
ineg r1.zw, r1.xxxy
and r0.x, r0.x, l(0x80000000)
and r0.y, v1.x, l(0x80000000)
movc r0.xy, r0.xyxx, r1.zwzz, r1.xyxx
itof o0.xy, r0.xyxx
mul r0.x, v0.x, l(0.25)
ge r0.y, r0.x, -r0.x
frc r0.x, |r0.x|
movc r0.x, r0.y, r0.x, -r0.x
mul o0.z, r0.x, l(4.0)
add r0.x, v0.y, l(-0.25)
mul_sat r0.x, r0.x, l(4.0)
mad r0.y, r0.x, l(-2.0), l(3.0)
mul r0.x, r0.x, r0.x
mul o0.w, r0.x, r0.y
or r0.x, v1.x, l(-4)
iadd r0.x, r0.x, l(4)
mul o1.xyzw, cb0[0].xyzw, cb0[r0.x + 2].xyzw
ret
