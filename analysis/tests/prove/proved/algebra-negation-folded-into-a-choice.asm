lt r0, v0, v1
-movc r0, r0, l(-0.4), l(-0.0)
-mad o0, r0, cb0[0], cb0[1]
+movc r0, r0, l(0.4), l(0.0)
+mul r0, r0, cb0[0]
+add o0, cb0[1], -r0
