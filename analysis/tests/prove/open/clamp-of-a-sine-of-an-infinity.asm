rcp r0, v0
sincos r0, null, r0
mov o0, |r0|
+max o0, |r0|, l(0.0) // open
