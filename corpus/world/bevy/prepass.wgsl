// The depth pass of hair.

#import world::bindings::{Surface, materials}
#import world::character::hair_coverage

#ifdef WRONG_HALF_CUTOFF
const CUTOFF = 0.5;
#else
const CUTOFF = 30.0 / 255.0;
#endif

@fragment
fn fragment(surface: Surface) {
    if hair_coverage(materials[#{MATERIAL_SLOT}], surface) < CUTOFF {
        discard;
    }
}
