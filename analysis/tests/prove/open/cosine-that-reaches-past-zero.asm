dp3 r0.w, v0, v0
max r0.w, r0.w, l(0.0001)
rsq r0.w, r0.w
mul r0.xyz, v0, r0.w
dp3 r1.w, v1, v1
sqrt r1.w, r1.w
add r1.w, r1.w, l(0.0001)
div r1.xyz, v1, r1.w
dp3 r0.x, r0, r1
add r0.x, r0.x, l(0.9)
-mov o0, |r0.x|
+mov o0, r0.x
