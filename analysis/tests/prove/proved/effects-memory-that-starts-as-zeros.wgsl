-cs_5_0
-dcl_uav_structured u0, 4
-dcl_input vThreadIDInGroupFlattened
-dcl_tgsm_structured g0, 4, 8
-dcl_temps 1
-dcl_thread_group 8, 1, 1
-store_structured g0.x, vThreadIDInGroupFlattened.x, l(0), l(0)
-sync_g_t
-imm_atomic_iadd r0.x, g0, l(0, 0, 0, 0), l(1)
-store_structured u0.x, vThreadIDInGroupFlattened.x, l(0), r0.x
@group(0) @binding(0) var<storage, read_write> places: array<u32>;
var<workgroup> counts: array<atomic<u32>, 8>;
@compute @workgroup_size(8)
fn main(@builtin(local_invocation_index) thread: u32) {
    places[thread] = atomicAdd(&counts[0], 1u);
}
