//! Error statistics between two buffers of pixels.
//!
//! A *sample* is one channel of one pixel. NaN equals NaN and −0 equals +0, and both are counted.
//! NaN or infinity against anything else deviates by infinity, and is over every tolerance.
//!
//! ```
//! use d3d11::Scalar;
//! use dxparity_diff::{Comparison, Tolerance};
//!
//! let original = [[0.5, 0.5, 0.5, 1.0].map(f32::to_bits)];
//! let port = [[0.5, 0.75, 0.5, 1.0].map(f32::to_bits)];
//! let comparison = Comparison {
//!     tolerances: Tolerance::absolute(0.1).into(),
//!     ..Comparison::new(Scalar::Float, 1, &original, &port)
//! };
//! let statistics = comparison.statistics();
//! assert_eq!((statistics.pixels_over_tolerance, statistics.rgb.max_deviation()), (1, 0.25));
//! ```

#![forbid(unsafe_code)]

mod comparison;
mod statistics;
mod tolerance;
mod value;

pub use comparison::{Background, Comparison};
pub use statistics::{Bin, Census, ChannelStatistics, Sample, Sides, Statistics};
pub use tolerance::{Deviation, Tolerance, Tolerances};
pub use value::{Real, Value};
