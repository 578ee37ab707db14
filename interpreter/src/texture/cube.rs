//! Cube faces: +X, −X, +Y, −Y, +Z, −Z.

/// For each face, the axis and sign of its normal, of its s, and of its t.
const FRAMES: [[(usize, f64); 3]; 6] = [
    [(0, 1.0), (2, -1.0), (1, -1.0)],
    [(0, -1.0), (2, 1.0), (1, -1.0)],
    [(1, 1.0), (0, 1.0), (2, 1.0)],
    [(1, -1.0), (0, 1.0), (2, -1.0)],
    [(2, 1.0), (0, 1.0), (1, -1.0)],
    [(2, -1.0), (0, -1.0), (1, -1.0)],
];

/// The face that a direction meets, and where, from 0 to 1. Ties go to Z, then Y.
pub fn project(direction: [f64; 3]) -> (u32, [f64; 3]) {
    let [x, y, z] = direction.map(f64::abs);
    let axis = if z >= x && z >= y { 2 } else { usize::from(y >= x) };
    let face = axis as u32 * 2 + u32::from(direction[axis] < 0.0);
    let [major, s, t] = in_frame(face, direction);
    (face, [0.5 + 0.5 * s / major, 0.5 + 0.5 * t / major, 0.0])
}

/// How far the place on `face` moves when `direction` moves by `gradient`.
pub fn project_gradient(face: u32, direction: [f64; 3], gradient: [f64; 3]) -> [f64; 3] {
    let ([major, s, t], [dmajor, ds, dt]) = (in_frame(face, direction), in_frame(face, gradient));
    let quotient_rule = |c: f64, dc: f64| 0.5 * (dc * major - c * dmajor) / (major * major);
    [quotient_rule(s, ds), quotient_rule(t, dt), 0.0]
}

/// The face and texel that a tap lands on when it is one step over one edge of `face`.
pub fn across_edge(face: u32, tap: [i64; 2], size: u32) -> (u32, [u32; 3]) {
    let size = f64::from(size);
    // Lifting the tap just off the edge, rather than to its centre, keeps its place along the edge.
    let [s, t] = tap.map(|c| ((2.0 * c as f64 + 1.0) / size - 1.0).clamp(-1.000_001, 1.000_001));
    let mut direction = [0.0; 3];
    for ((axis, sign), value) in FRAMES[face as usize].into_iter().zip([1.0, s, t]) {
        direction[axis] = sign * value;
    }
    let (face, place) = project(direction);
    (face, place.map(|c| (c * size).min(size - 1.0) as u32))
}

fn in_frame(face: u32, vector: [f64; 3]) -> [f64; 3] {
    FRAMES[face as usize].map(|(axis, sign)| sign * vector[axis])
}
