lt r0, v0, v1
-movc r1, r0.x, cb0[1], cb0[0]
-movc r2, r0.x, cb0[3], cb0[2]
-movc r1, r0.y, r2, r1
-movc r2, r0.x, cb0[5], cb0[4]
-movc r3, r0.x, cb0[7], cb0[6]
-movc r2, r0.y, r3, r2
-movc o0, r0.z, r2, r1
+and r0, r0, l(1.0)
+dp3 r0.x, r0, l(1.0, 2.0, 4.0, 0)
+ftoi r0.x, r0.x
+mov o0, cb0[r0.x + 0]
