// exactly
-mul r0.x, v0.x, v1.x
+mul r0.x, v0.x, v1.y // open
mul r1, cb0[0], cb0[1]
mul o0, r0.x, r1
