//! 4×4 matrices for row vectors, as DirectXMath builds them. `hand` is 1 for left and −1 for right.

use super::{Number, Value, functions::Outcome};
use crate::error::Cause;
use std::array::from_fn;

type Matrix = [[f64; 4]; 4];
type Vector = [f64; 3];

fn numbers<const N: usize>(value: &[Number]) -> Result<[f64; N], Cause> {
    let reals = value.iter().map(|number| number.real()).collect::<Result<Vec<_>, _>>()?;
    reals.try_into().map_err(|_| format!("expected {N} numbers, found {}", value.len()))
}

fn matrix(value: &Value) -> Result<Matrix, Cause> {
    let all = numbers::<16>(value)?;
    Ok(from_fn(|row| from_fn(|column| all[row * 4 + column])))
}

fn finish(matrix: Matrix) -> Outcome {
    if matrix.as_flattened().iter().any(|x| !x.is_finite()) {
        return Err("these arguments give no finite matrix".into());
    }
    Ok(matrix.as_flattened().iter().map(|&x| x.into()).collect())
}

fn dot<const N: usize>(a: [f64; N], b: [f64; N]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn cross(a: Vector, b: Vector) -> Vector {
    from_fn(|n| a[(n + 1) % 3] * b[(n + 2) % 3] - a[(n + 2) % 3] * b[(n + 1) % 3])
}

fn unit(vector: Vector) -> Vector {
    vector.map(|x| x / dot(vector, vector).sqrt())
}

fn transposed(matrix: Matrix) -> Matrix {
    from_fn(|row| from_fn(|column| matrix[column][row]))
}

fn affine(linear: [Vector; 3], [x, y, z]: Vector) -> Outcome {
    let [a, b, c] = linear.map(|[x, y, z]| [x, y, z, 0.0]);
    finish([a, b, c, [x, y, z, 1.0]])
}

fn diagonal(scale: Vector) -> [Vector; 3] {
    from_fn(|row| from_fn(|column| if row == column { scale[row] } else { 0.0 }))
}

pub fn cross_product(values: &[Value]) -> Outcome {
    Ok(cross(numbers(&values[0])?, numbers(&values[1])?).into_iter().map(Number::from).collect())
}

pub fn multiply(values: &[Value]) -> Outcome {
    let columns = match values[1].len() {
        4 => vec![numbers(&values[1])?],
        _ => transposed(matrix(&values[1])?).to_vec(),
    };
    let mut product = Value::new();
    for row in values[0].chunks(4) {
        let row = numbers::<4>(row)?;
        product.extend(columns.iter().map(|&column| Number::from(dot(row, column))));
    }
    Ok(product)
}

pub fn transpose(values: &[Value]) -> Outcome {
    match values[0].len() {
        16 => Ok((0..16).map(|at| values[0][at % 4 * 4 + at / 4]).collect()),
        len => Err(format!("expected 16 numbers, found {len}")),
    }
}

pub fn inverse(values: &[Value]) -> Outcome {
    let matrix = matrix(&values[0])?;
    let cofactor = |row: usize, column: usize| {
        let skip = |at: usize, left_out| at + usize::from(at >= left_out);
        let [a, b, c] = from_fn(|r| from_fn(|c| matrix[skip(r, row)][skip(c, column)]));
        dot(a, cross(b, c)) * if (row + column).is_multiple_of(2) { 1.0 } else { -1.0 }
    };
    let determinant = dot(matrix[0], from_fn(|column| cofactor(0, column)));
    finish(from_fn(|row| from_fn(|column| cofactor(column, row) / determinant)))
}

pub fn identity(_: &[Value]) -> Outcome {
    affine(diagonal([1.0; 3]), [0.0; 3])
}

pub fn translation(values: &[Value]) -> Outcome {
    affine(diagonal([1.0; 3]), numbers(&values[0])?)
}

pub fn scaling(values: &[Value]) -> Outcome {
    let scale = if let [all] = *values[0] { [all.real()?; 3] } else { numbers(&values[0])? };
    affine(diagonal(scale), [0.0; 3])
}

pub fn rotation(values: &[Value]) -> Outcome {
    let axis = unit(numbers(&values[0])?);
    let (sin, cos) = numbers::<1>(&values[1])?[0].sin_cos();
    let turn = |v: Vector| {
        from_fn(|n| v[n] * cos + cross(axis, v)[n] * sin + axis[n] * dot(axis, v) * (1.0 - cos))
    };
    affine(diagonal([1.0; 3]).map(turn), [0.0; 3])
}

pub fn look_at(values: &[Value], hand: f64) -> Outcome {
    let (eye, target): (Vector, Vector) = (numbers(&values[0])?, numbers(&values[1])?);
    let z = unit(from_fn(|n| (target[n] - eye[n]) * hand));
    let x = unit(cross(numbers(&values[2])?, z));
    let axes = [x, cross(z, x), z];
    affine(from_fn(|row| axes.map(|axis| axis[row])), axes.map(|axis| -dot(axis, eye)))
        .map_err(|_| "the eye is at the target, or looks along `up`".into())
}

pub fn perspective(values: &[Value], hand: f64) -> Outcome {
    let [fov_y, aspect, near, far] = numbers(&values.concat())?;
    let height = (fov_y / 2.0).tan().recip();
    // Written so that either plane may be infinite.
    let (scale, bias) = (1.0 / (1.0 - near / far), 1.0 / (1.0 / far - 1.0 / near));
    finish([
        [height / aspect, 0.0, 0.0, 0.0],
        [0.0, height, 0.0, 0.0],
        [0.0, 0.0, scale * hand, hand],
        [0.0, 0.0, bias, 0.0],
    ])
}

pub fn orthographic(values: &[Value], hand: f64) -> Outcome {
    let [width, height, near, far] = numbers(&values.concat())?;
    let scale = [2.0 / width, 2.0 / height, hand / (far - near)];
    affine(diagonal(scale), [0.0, 0.0, near / (near - far)])
}
