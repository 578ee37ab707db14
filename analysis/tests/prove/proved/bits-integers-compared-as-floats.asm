and r0.x, cb0[0].x, l(0xffff)
-itof r0.x, r0.x
-itof r0.y, cb0[0].y
-lt r0.x, r0.y, r0.x
+ilt r0.x, cb0[0].y, r0.x
movc o0, r0.x, v0, v1
