mov_sat r0, v0
mov_sat r1, v1
mov_sat r2, cb0[0]
mul r2, r2, l(1.01)
add r1, r1, -r0
-mad o0, r2, r1, r0
+mad_sat o0, r2, r1, r0 // open
