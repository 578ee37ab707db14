// One fragment shader for every world material, which switches on the material's family.
// Each WRONG_ define, here and in the imports, plants a mistake that a case must catch.

#import world::bindings::{Material, Surface, view, mesh, materials, sample_map, squared}
#import world::{character, fog::fog_and_expose, ocean, water}

const UV_SCROLL = 14u;
const HAIR = 20u;
const FLOWING_WATER = 30u;
const OCEAN_SURFACE = 31u;
const OCEAN_REFLECTION = 32u;

fn uv_scroll(material: Material, surface: Surface) -> vec4<f32> {
#ifdef WRONG_ONE_SPEED
    let texel = sample_map(material.first_layer, surface.uv + view.time * material.scroll.x);
#else
    let texel = sample_map(material.first_layer, surface.uv + view.time * material.scroll.xy);
#endif
#ifdef WRONG_SQUARED_MULTIPLIER
    return vec4(squared(material.strength * texel.rgb), texel.a);
#else
    return vec4(material.strength * squared(texel.rgb), texel.a);
#endif
}

@fragment
fn fragment(surface: Surface) -> @location(0) vec4<f32> {
    let material = materials[mesh.material_slot];
    var lit: vec4<f32>;
    switch material.family {
        case UV_SCROLL: { lit = uv_scroll(material, surface); }
        case HAIR: { lit = character::hair(material, surface); }
        case FLOWING_WATER: { lit = water::flowing_water(material, surface); }
        case OCEAN_SURFACE: { lit = ocean::ocean_surface(material, surface); }
        case OCEAN_REFLECTION: {
            // It has a fade of its own in place of the fog.
            return ocean::ocean_reflection(material, surface) * vec4(vec3(view.exposure), 1.0);
        }
        default: { lit = sample_map(material.first_layer, surface.uv); }
    }
    return vec4(fog_and_expose(lit.rgb, surface.world_position), lit.a);
}
