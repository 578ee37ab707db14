// The first turns do not tell the elements apart, and the port guards its store.
dcl_indexableTemp x0[16], 4
mov x0[0].x, cb0[0].x
mov r0.xy, l(1, 0, 0, 0)
loop
breakc_z r0.x
iadd r0.x, r0.x, l(-1)
mov r0.z, x0[r0.x + 0].x
iadd r0.y, r0.y, r0.z
ult r0.w, r0.z, cb0[1].x
if_nz r0.w
+ult r1.x, r0.x, l(16)
+if_nz r1.x
mov x0[r0.x + 0].x, cb0[r0.z + 0].y
+endif
iadd r0.x, r0.x, l(1)
+ult r1.x, r0.x, l(16)
+if_nz r1.x
mov x0[r0.x + 0].x, cb0[r0.z + 0].z
+endif
iadd r0.x, r0.x, l(1)
endif
endloop
utof o0, r0.y
