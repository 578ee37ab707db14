// The depth pass of hair.

#import world::bindings::{Surface, mesh, materials}
#import world::character::hair_coverage

#ifdef WRONG_HALF_CUTOFF
const CUTOFF = 0.5;
#else
const CUTOFF = 30.0 / 255.0;
#endif

@fragment
fn fragment(surface: Surface) {
    if hair_coverage(materials[mesh.material_slot], surface) < CUTOFF {
        discard;
    }
}
