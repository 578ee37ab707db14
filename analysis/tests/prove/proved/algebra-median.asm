min r0, v0, v1
max r1, v0, v1
-min r1, r1, cb0[0]
-max o0, r0, r1
+max r0, r0, cb0[0]
+min o0, r0, r1
