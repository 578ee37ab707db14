mov_sat r0, v0
mul r0, r0, l(30000.0)
mov_sat r1, v1
lt r2, cb0[0], cb0[1]
-and r2, r2, l(1.0)
-add r3, r1, -r0
-mad o0, r2, r3, r0
+movc o0, r2, r1, r0
