-dcl_immediateConstantBuffer { {1.0, 0, 0, 0}, {2.0, 0, 0, 0}, {4.0, 0, 0, 0}, {8.0, 0, 0, 0}, {16.0, 0, 0, 0}, {0, 0, 0, 0} }
-umin r0.x, cb0[0].x, l(5)
-mov o0, icb[r0.x + 0].xxxx
@group(0) @binding(0) var<uniform> words: vec4u;
@fragment fn main(@location(0) a: vec4f) -> @location(0) vec4f {
    var table = array(1.0, 2.0, 4.0, 8.0, 16.0);
    return vec4f(table[min(words.x, 5u)]);
}
