// The test also fails where the root is NaN, whatever the divisor is.
sqrt r2, v0.yzwx
add r2, r2, l(1.0)
ge r1, r2, |v1|
div r0, |v0|, |v1|
movc r0, r1, l(1.0), r0
-mov o0, r0
+max o0, r0, l(0.0) // open
