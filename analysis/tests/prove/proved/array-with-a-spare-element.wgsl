-dcl_indexableTemp x0[6], 4
-mov x0[0].x, v0.x
-mov x0[1].x, v0.y
-mov x0[2].x, v0.z
-mov x0[3].x, v0.w
-mov x0[4].x, l(2.0)
-mov r0.x, cb0[0].x
-mov o0, x0[r0.x + 0].xxxx
@group(0) @binding(0) var<uniform> words: vec4u;
@fragment fn main(@location(0) a: vec4f) -> @location(0) vec4f {
    var all = array(a.x, a.y, a.z, a.w, 2.0, 0.0, 7.0);
    return vec4f(all[words.x]);
}
