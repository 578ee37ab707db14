// A typed buffer, a store that may miss its local array, and a barrier for both kinds of memory.
cs_5_0
dcl_globalFlags refactoringAllowed
dcl_resource_buffer (uint,uint,uint,uint) t0
dcl_uav_typed_buffer (uint,uint,uint,uint) u0
dcl_input vThreadIDInGroupFlattened
dcl_input vThreadID.x
dcl_temps 2
dcl_indexableTemp x0[2], 4
dcl_tgsm_structured g0, 4, 4
dcl_thread_group 4, 1, 1
ld r0.xyzw, vThreadID.xxxx, t0.xyzw
mov x0[0].x, r0.y
mov x0[1].x, r0.z
and r0.x, r0.x, l(3)
mov x0[r0.x + 0].x, r0.w
store_structured g0.x, vThreadIDInGroupFlattened.x, l(0), x0[1].x
atomic_iadd u0, l(0), x0[0].x
sync_ugroup_g_t
ld_structured r1.x, l(1), l(0), g0.xxxx
atomic_iadd u0, l(1), r1.x
ret
