// The length leaves z out, so only the port is NaN where the original is infinite.
dcl_globalFlags refactoringAllowed
dp2 r0.w, v0, v0
rsq r0.w, r0.w
mul r0.xyz, v0, r0.w
-mov_sat o0, -r0.z
+dp3_sat o0, r0, l(0.0, 0.0, -1.0, 0.0)
