#define_import_path world::fog

#import world::bindings::{view, squared}

fn fog_and_expose(lit: vec3<f32>, world_position: vec3<f32>) -> vec3<f32> {
    let fog = view.fog;
    let ramp = saturate((length(view.eye - world_position) - fog.near) / (fog.far - fog.near));
    let amount = fog.most * pow(ramp, fog.power);
#ifdef WRONG_SQUARED_FOG
    return view.exposure * mix(lit, squared(fog.colour), amount);
#else ifdef WRONG_FOG_AFTER_EXPOSURE
    return mix(view.exposure * lit, fog.colour, amount);
#else
    return view.exposure * mix(lit, fog.colour, amount);
#endif
}
