// Where the vector has no length, every lane is NaN.
dcl_globalFlags refactoringAllowed
dp3 r0.w, v0, v0
rsq r0.w, r0.w
mul r0.xyz, v0, r0.w
-mov o0, -r0.z
+dp3 o0, r0, l(0.0, 0.0, -1.0, 0.0)
