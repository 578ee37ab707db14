// The domain shader, by hand: the four corners are weighted, where the original interpolates twice.
//
// Patch Constant signature:
//
// Name                 Index   Mask Register SysValue  Format   Used
// -------------------- ----- ------ -------- -------- ------- ------
// SV_TessFactor            0   x           0 QUADEDGE   float
// SV_TessFactor            1   x           1 QUADEDGE   float
// SV_TessFactor            2   x           2 QUADEDGE   float
// SV_TessFactor            3   x           3 QUADEDGE   float
// SV_InsideTessFactor      0   x           4  QUADINT   float
// SV_InsideTessFactor      1   x           5  QUADINT   float
//
// Input signature:
//
// Name                 Index   Mask Register SysValue  Format   Used
// -------------------- ----- ------ -------- -------- ------- ------
// POSITION                 0   xyz         0     NONE   float   xyz
//
// Output signature:
//
// Name                 Index   Mask Register SysValue  Format   Used
// -------------------- ----- ------ -------- -------- ------- ------
// SV_Position              0   xyzw        0      POS   float   xyzw
// COLOR                    0   xyz         1     NONE   float   xyz
//
ds_5_0
dcl_input_control_point_count 4
dcl_tessellator_domain domain_quad
dcl_constantbuffer cb0[5], immediateIndexed
dcl_input vDomain.xy
dcl_input vicp[4][0].xyz
dcl_output_siv o0.xyzw, position
dcl_output o1.xyz
dcl_temps 3

// r1 holds the weight of each corner.
mov r0.zw, vDomain.xxxy
add r0.xy, l(1.0, 1.0, 0, 0), -vDomain.xyxx
mul r1.xyzw, r0.xzxz, r0.yyww
mul r2.xyz, r1.xxxx, vicp[0][0].xyzx
mad r2.xyz, r1.yyyy, vicp[1][0].xyzx, r2.xyzx
mad r2.xyz, r1.zzzz, vicp[2][0].xyzx, r2.xyzx
mad r2.xyz, r1.wwww, vicp[3][0].xyzx, r2.xyzx

// The weights of opposite corners multiply to the bump.
mul r0.x, r1.x, r1.w
mul r0.x, r0.x, l(16.0)
mad r2.y, r0.x, cb0[4].y, r2.y
mov o1.xy, vDomain.xyxx
mov o1.z, r0.x

mad r1.xyzw, r2.xxxx, cb0[0].xyzw, cb0[3].xyzw
mad r1.xyzw, r2.yyyy, cb0[1].xyzw, r1.xyzw
mad o0.xyzw, r2.zzzz, cb0[2].xyzw, r1.xyzw
ret
