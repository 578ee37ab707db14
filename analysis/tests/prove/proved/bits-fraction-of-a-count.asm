and r0, cb0[0], l(255)
-utof r0, r0
-mul r0, r0, l(0.25)
-frc o0, r0
+and r0, r0, l(3)
+utof r0, r0
+mul o0, r0, l(0.25)
