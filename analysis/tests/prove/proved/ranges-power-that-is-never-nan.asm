log r0, |v0|
mul r0, r0, l(2.2)
exp o0, r0
+exp r0, r0
+max o0, r0, l(0.0)
