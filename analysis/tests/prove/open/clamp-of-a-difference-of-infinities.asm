log r0, |v0|
log r1, |v1|
add r0, r0, -r1
mov o0, |r0|
+max o0, |r0|, l(0.0) // open
