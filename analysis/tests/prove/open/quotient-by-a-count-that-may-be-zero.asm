uge r1, cb0[0], cb0[1]
utof r2, cb0[0]
div r0, |v0|, r2
movc r0, r1, r0, l(1.0)
-mov o0, r0
+max o0, r0, l(0.0) // open
