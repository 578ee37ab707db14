//! Names a vertex or a pixel by the records that it came from.

use super::shading::Shading;
use crate::judge::{Plane, PlaneKind};
use d3d11::{Semantic, Topology};

/// Such as `vertex 2 of instance 7 (record 7 of particles)`.
pub fn vertex(shading: &Shading, [vertex, instance, _]: [u32; 3]) -> String {
    format!("vertex {vertex}{}", of_instance(shading, instance))
}

/// Such as `pixel (3, 4), drawn by triangle 1 of instance 7`. `depth` is the traced z and 1/w.
pub fn pixel(shading: &Shading, [x, y, _]: [u32; 3], depth: Option<[f32; 2]>) -> String {
    let drawn = triangle_at(shading, [x, y], depth).map(|[triangle, instance]| {
        format!(", drawn by triangle {triangle}{}", of_instance(shading, instance))
    });
    format!("pixel ({x}, {y}){}", drawn.unwrap_or_default())
}

/// The clip-space positions of a draw, if they were captured.
pub fn positions<'a>(shading: &Shading<'a>) -> Option<&'a Plane> {
    let origin =
        PlaneKind::Vertex { pass: shading.pass, semantic: Semantic::new("SV_Position", 0) };
    shading.observed.planes.iter().find(|plane| plane.origin == origin)
}

fn of_instance(shading: &Shading, instance: u32) -> String {
    let Some(draw) = shading.draw() else { return String::new() };
    let record = draw.streams.values().find_map(|stream| {
        let record = draw.call.first_instance + instance.checked_div(stream.step_rate?)?;
        Some(format!(" (record {record} of {})", shading.scene.resources[stream.resource.0].name))
    });
    match (draw.call.instances, record) {
        (1, None) => String::new(),
        (_, record) => format!(" of instance {instance}{}", record.unwrap_or_default()),
    }
}

/// The triangle and instance that cover a pixel's centre, nearest to the traced depth.
fn triangle_at(shading: &Shading, pixel: [u32; 2], depth: Option<[f32; 2]>) -> Option<[u32; 2]> {
    let (draw, plane) = (shading.draw()?, positions(shading)?);
    let step = match draw.topology {
        _ if shading.scene.passes[0].stages().len() > 2 => return None,
        Topology::TriangleList => 3,
        Topology::TriangleStrip if draw.indices.is_none() => 1,
        _ => return None,
    };
    let viewport = draw.viewport;
    let [x, y] = [0, 1].map(|axis| {
        f64::from(
            2.0 * (pixel[axis] as f32 + 0.5 - viewport.origin[axis]) / viewport.size[axis] - 1.0,
        )
    });
    let [z, reciprocal_w] = depth.unwrap_or_default().map(f64::from);
    let miss = |corners: &[[u32; 4]; 3]| {
        let corners = corners.map(|it| it.map(|bits| f64::from(f32::from_bits(bits))));
        // In homogeneous coordinates, a corner behind the eye needs no clipping.
        let relative = corners.map(|[cx, cy, _, w]| [cx - x * w, cy + y * w]);
        let weights = [0, 1, 2].map(|n| {
            let (a, b) = (relative[(n + 1) % 3], relative[(n + 2) % 3]);
            a[0] * b[1] - a[1] * b[0]
        });
        let sum = |lane: usize| (0..3).map(|n| weights[n] * corners[n][lane]).sum::<f64>();
        let (total, w) = (weights.iter().sum::<f64>(), sum(3));
        let [near, far] = viewport.depth.map(f64::from);
        let is_inside = total / w > 0.0 && weights.iter().all(|weight| weight / total >= -1e-4);
        is_inside.then(|| {
            (near + sum(2) / w * (far - near) - z).abs() + (total / w / reciprocal_w - 1.0).abs()
        })
    };
    let instances = (0..).zip(plane.texels().chunks(plane.width.max(1) as usize));
    let covering = instances.flat_map(|(instance, vertices)| {
        let triangles = (0..).zip(vertices.array_windows().step_by(step));
        triangles
            .filter_map(move |(triangle, corners)| Some((miss(corners)?, [triangle, instance])))
    });
    let nearest = covering.min_by(|a, b| a.0.total_cmp(&b.0))?;
    // The one triangle that a check of two files draws tells nothing.
    (plane.texels().len() > 6 || draw.call.instances > 1).then_some(nearest.1)
}
