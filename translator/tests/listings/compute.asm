cs_5_0
dcl_globalFlags refactoringAllowed | enableDoublePrecisionFloatOps
dcl_resource_structured t0, 16
dcl_resource_raw t1
dcl_uav_typed_texture2d (uint,uint,uint,uint) u0
dcl_uav_structured_opc u1, 8
dcl_uav_raw_glc u2
dcl_input vThreadID.xy
dcl_input vThreadIDInGroupFlattened
dcl_temps 3
dcl_tgsm_raw g0, 64
dcl_tgsm_structured g1, 4, 16
dcl_thread_group 4, 4, 1
ld_structured_indexable(structured_buffer, stride=16)(mixed,mixed,mixed,mixed) r0.xyzw, vThreadID.x, l(0), t0.xyzw
ld_raw r1.xy, l(8), t1.xyxx
dadd r1.xy, r1.xyxy, d(0.1l, 0.0l)
dtof r1.z, r1.xyxy
store_structured g1.x, vThreadIDInGroupFlattened.x, l(0), r1.z
atomic_umax g0, l(4), r0.x
sync_g_t
imm_atomic_cmp_exch r2.x, u0, vThreadID.xyxx, r0.y, r0.z
imm_atomic_alloc r2.y, u1
uaddc r2.z, r2.w, r2.x, r0.w
swapc r0.x, r0.y, r2.w, r2.z, r1.z
bufinfo r0.z, t0.xyzw
store_structured u1.xy, r2.y, l(0), r0.xyxx
store_raw u2.xyz, l(16), r0.xyzx
store_uav_typed u0.xyzw, vThreadID.xyyy, r2.xyzw
ret
