// An exponent of zero meets the logarithm of zero.
log r0, |v0|
mul r0, r0, cb0[0]
exp o0, r0
+exp r0, r0
+max o0, r0, l(0.0) // open
