cs_5_0
dcl_uav_structured u0, 4
dcl_input vThreadIDInGroupFlattened
dcl_tgsm_structured g0, 4, 8
dcl_temps 1
dcl_thread_group 8, 1, 1
store_structured g0.x, vThreadIDInGroupFlattened.x, l(0), l(5)
sync_g_t
ieq r0.x, vThreadIDInGroupFlattened.x, l(1)
if_nz r0.x
store_structured g0.x, l(0), l(0), l(6)
endif
sync_g_t
-ld_structured r0.y, vThreadIDInGroupFlattened.x, l(0), g0.xxxx
+movc r0.y, r0.x, l(6), l(5)
store_structured u0.x, vThreadIDInGroupFlattened.x, l(0), r0.y
