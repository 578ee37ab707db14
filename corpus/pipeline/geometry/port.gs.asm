// The geometry shader, by hand: a loop over a table of corners, which the original has unrolled.
//
// Input signature:
//
// Name                 Index   Mask Register SysValue  Format   Used
// -------------------- ----- ------ -------- -------- ------- ------
// POSITION                 0   xyzw        0     NONE   float   xyzw
// COLOR                    0   xyz         1     NONE   float   xyz
//
// Output signature:
//
// Name                 Index   Mask Register SysValue  Format   Used
// -------------------- ----- ------ -------- -------- ------- ------
// SV_Position              0   xyzw        0      POS   float   xyzw
// COLOR                    0   xyz         1     NONE   float   xyz
// TEXCOORD                 0   xy          2     NONE   float   xy
//
gs_5_0
dcl_immediateConstantBuffer { { -1.0, -1.0, 0, 0 }, { -1.0, 1.0, 0, 0 }, { 1.0, -1.0, 0, 0 }, { 1.0, 1.0, 0, 0 } }
dcl_constantbuffer cb0[1], immediateIndexed
dcl_input v[1][0].xyzw
dcl_input v[1][1].xyz
dcl_temps 2
dcl_inputprimitive point
dcl_stream m0
dcl_outputtopology trianglestrip
dcl_output_siv o0.xyzw, position
dcl_output o1.xyz
dcl_output o2.xy
dcl_maxout 4

// r0.x counts the corners: four for a spark that lives, and none for one that does not.
lt r0.y, cb0[0].z, v[0][0].w
and r0.y, r0.y, l(4)
mov r0.x, l(0)
mul r1.xy, cb0[0].xyxx, v[0][0].zzzz
loop
  uge r0.z, r0.x, r0.y
  breakc_nz r0.z
  mad o0.xy, icb[r0.x + 0].xyxx, r1.xyxx, v[0][0].xyxx
  mov o0.zw, l(0, 0, 0.5, 1.0)
  mul o1.xyz, v[0][1].xyzx, v[0][0].wwww
  mov o2.xy, icb[r0.x + 0].xyxx
  emit_stream m0
  iadd r0.x, r0.x, l(1)
endloop
ret
