#version 450
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer Counts { uint counts[]; };
layout(binding = 1) writeonly buffer Offsets { uint offsets[]; };
layout(binding = 2) writeonly buffer Totals { uint totals[]; };

shared uint tile[32];

// Each thread adds up what comes before it.
void main() {
    uint lane = gl_LocalInvocationID.x;
    tile[lane] = counts[gl_GlobalInvocationID.x];
    barrier();
    uint sum = 0u;
    for (uint i = 0u; i < lane; i++) sum += tile[i];
    offsets[gl_GlobalInvocationID.x] = sum;
    if (lane == 31u) totals[gl_WorkGroupID.x] = sum + tile[31];
}
