-dadd r0.xy, cb0[0].xyxy, cb0[0].zwzw
+dadd r0.xy, cb0[0].zwzw, cb0[0].xyxy
dtof o0.x, r0.xyxy
