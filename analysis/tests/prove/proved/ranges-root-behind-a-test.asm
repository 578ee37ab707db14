frc r0, v0
add r0, r0, l(-0.5)
lt r1, r0, l(0.0)
-max r0, r0, l(0.0)
sqrt r0, r0
movc o0, r1, l(0.0), r0
