struct Dissolve { edge_color: vec3f, progress: f32 }
@group(2) @binding(0) var<uniform> dissolve: Dissolve;
@group(2) @binding(1) var albedo: texture_2d<f32>;
@group(2) @binding(2) var albedo_sampler: sampler;

fn permute(x: vec3f) -> vec3f {
    let y = (x * 34.0 + 1.0) * x;
    return y - floor(y / 289.0) * 289.0;
}

fn corner(offset: vec2f, hash: f32) -> f32 {
    let x = 2.0 * fract(hash * 0.024390244) - 1.0;
    let gradient = vec2(x - floor(x + 0.5), abs(x) - 0.5);
    var m = max(0.5 - dot(offset, offset), 0.0);
    m *= m;
    return m * m * (1.79284291 - 0.85373472 * dot(gradient, gradient)) * dot(gradient, offset);
}

fn simplex(v: vec2f) -> f32 {
    let i = floor(v + dot(v, vec2(0.366025404)));
    let x0 = v - i + dot(i, vec2(0.211324865));
    let i1 = select(vec2(0.0, 1.0), vec2(1.0, 0.0), x0.x > x0.y);
    let p = permute(permute(i.y + vec3(0.0, i1.y, 1.0)) + i.x + vec3(0.0, i1.x, 1.0));
    return 130.0 * (corner(x0, p.x) + corner(x0 + 0.211324865 - i1, p.y) + corner(x0 - 0.577350269, p.z));
}

@fragment
fn fragment(@location(0) uv: vec2f) -> @location(0) vec4f {
    let color = textureSample(albedo, albedo_sampler, uv);
    let margin = simplex(fract(uv) * 8.0) * 0.5 + 0.5 - saturate(dissolve.progress) * 0.8;
    if margin < 0.0 {
        discard;
    }
    return vec4(color.rgb + dissolve.edge_color * saturate(1.0 - margin * 10.0), color.a);
}
