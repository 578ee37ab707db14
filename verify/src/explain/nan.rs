//! What a NaN does to an output.

use super::{records, shading::Shading};
use crate::judge::{self, Plane};
use d3d11::Scalar;

/// Such as `114 of 140 records vanish`.
pub fn effect(shading: &Shading, plane: &Plane) -> String {
    let has_nan = |texel: &[u32; 4]| {
        plane.scalar == Scalar::Float && texel.iter().any(|&bits| f32::from_bits(bits).is_nan())
    };
    let (count, all) =
        (plane.texels().iter().filter(|it| has_nan(it)).count(), plane.texels().len());
    let is_position = records::positions(shading).is_some_and(|it| it.name == plane.name);
    match plane.origin {
        _ if is_position && plane.height() > 1 => {
            let instances = plane.texels().chunks(plane.width as usize);
            let lost = instances.filter(|vertices| vertices.iter().all(has_nan)).count();
            match lost {
                0 => format!("{count} of {all} vertices vanish"),
                _ => format!("{lost} of {} records vanish", plane.height()),
            }
        }
        _ if is_position => format!("{count} of {all} vertices vanish"),
        _ if count == 0 => "an output is NaN".into(),
        judge::PlaneKind::Vertex { .. } => format!("{count} of {all} vertices have a NaN output"),
        judge::PlaneKind::Texture { .. } => format!("{count} of {all} pixels are NaN"),
        judge::PlaneKind::Field { .. } => format!("{count} of {all} values are NaN"),
    }
}
