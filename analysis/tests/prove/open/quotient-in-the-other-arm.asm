lt r1, l(0.0), |v1|
div r0, |v0|, |v1|
movc r0, r1, l(1.0), r0
-mov o0, r0
+max o0, r0, l(0.0) // open
