ushr r0, cb0[0], l(8)
-iadd r0, r0, l(0x3f800000)
-add o0, r0, l(-1.5)
+utof r0, r0
+mad o0, r0, l(1.1920929e-7), l(-0.5)
