struct Sky { sun: vec3f, turbidity: f32, ground_color: vec3f, intensity: f32 }
@group(0) @binding(0) var<uniform> sky: Sky;

const PI = 3.14159265;
const RAYLEIGH = vec3(0.0464, 0.1085, 0.2648);
const G = 0.76;

fn transmittance(extinction: vec3f, direction: vec3f) -> vec3f {
    let up = max(direction.y, 0.0);
    return exp(-extinction / (up + 0.025 * exp(-11.0 * up)));
}

fn henyey_greenstein(cosine: f32) -> f32 {
    let d = 1.0 + G * G - 2.0 * G * cosine;
    return (1.0 - G * G) / (4.0 * PI) / (d * sqrt(d));
}

@fragment
fn main(@location(0) ray: vec3f) -> @location(0) vec4f {
    let v = ray / max(length(ray), 1e-4);
    let s = sky.sun / max(length(sky.sun), 1e-4);
    let cosine = dot(v, s);
    let mie = clamp(sky.turbidity, 1.0, 10.0) * 0.005;
    let extinction = RAYLEIGH + mie;
    let scattering = RAYLEIGH * (3.0 / (16.0 * PI)) * (1.0 + cosine * cosine) + mie * henyey_greenstein(cosine);
    let air = scattering * (1.0 - transmittance(extinction, v)) / extinction;
    return vec4(mix(air, sky.ground_color, saturate(-20.0 * v.y)) * sky.intensity * transmittance(extinction, s), 1.0);
}
