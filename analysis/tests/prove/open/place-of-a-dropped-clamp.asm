// exactly
-dp3_sat r0.x, v0.xyzx, v1.xyzx
+dp3 r0.x, v0.xyzx, v1.xyzx // open
mul o0.xy, r0.x, cb0[0].xyxx
add o0.zw, r0.x, cb0[1].xxxy
