-min r0, v0, cb0[0]
-max o0, r0, v1
+max r0, v0, v1
+min o0, r0, cb0[0]
