-itof r0.xy, cb0[0].xyxx
-lt r0.x, r0.y, r0.x
+ilt r0.x, cb0[0].y, cb0[0].x // open
movc o0, r0.x, v0, v1
