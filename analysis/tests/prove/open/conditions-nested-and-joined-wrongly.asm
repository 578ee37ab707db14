lt r0, v0, v1
-movc r1, r0.y, cb0[1], cb0[0]
-movc o0, r0.x, r1, cb0[1]
+and r0.x, r0.x, r0.y
+movc o0, r0.x, cb0[0], cb0[1]
